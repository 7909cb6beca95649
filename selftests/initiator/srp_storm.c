// SPDX-License-Identifier: GPL-2.0
/* Loads that no well-behaved host makes, on the target that SRP_PATH leads to. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "steps.h"

static const char usage[] =
	"Usage: srp_storm ius COUNT SEED     send mutated IUs to host B's LUN 0\n"
	"       srp_storm logins COUNT SEED  send logins that must be refused\n"
	"       srp_storm busy CHANNELS      write on each until the target ends them\n"
	"       srp_storm churn 0            log in and out until killed\n"
	"       srp_storm sessions COUNT     print what each login took, in ns, and stay\n"
	"       srp_storm channels COUNT     likewise, as channels of one session\n";

#define MEMORY_BYTES	(64 * KIB)
#define TABLE		(60 * KIB)
#define LOGINS_AT_ONCE	50

static u32 below(u32 limit)
{
	return random() % limit;
}

static struct login small_login(enum host host)
{
	struct login login = rig_login(host);

	login.memory_bytes = MEMORY_BYTES;
	return login;
}

static struct iu *valid_iu(struct channel *ch)
{
	enum direction direction = below(2) ? IN : OUT;
	u32 len = BLOCK << below(5);
	struct iu *iu;

	switch (below(7)) {
	case 0:
		return transfer(ch, 0, direction, below(64), 0, len);
	case 1:
	case 2:
		iu = command(ch, 0, cdb_rw(direction, below(64), len));
		add_table(ch, iu, direction, TABLE, 4, len / 4, below(5));
		return iu;
	case 3:
		iu = command(ch, 0, cdb_rw(OUT, below(64), len));
		iu_immediate(iu, ch->login.imm_offset, ch->memory, len);
		return iu;
	case 4:
		return management(ch, 0, below(2) ? ABORT_TASK : LUN_RESET, ch->last_tag);
	case 5:
		return command_with(ch, 0, CDB(below(256), below(4), below(256), 0, below(256)),
				    direction, 0, len);
	default:
		return command(ch, 0, CDB(below(256)));
	}
}

static void mutate(struct iu *iu)
{
	static const u8 edges[] = { 0, 1, 2, 3, 0x10, 0x20, 0x7f, 0x80, 0xfc, 0xff };
	u32 reach = iu->len < 128 ? iu->len : 128;

	for (u32 changes = 1 + below(3); changes; changes--) {
		u8 *byte = &iu->bytes[below(reach)];

		if (below(2))
			*byte ^= 1 << below(8);
		else
			*byte = below(2) ? edges[below(COUNT(edges))] : below(256);
	}
	if (!below(32))
		iu->len = below(iu->len + 64);
}

static void storm_ius(unsigned long count)
{
	struct login login = small_login(HOST_B);
	unsigned long good = 0, ended = 0;
	struct channel *ch = NULL;
	struct rsp rsp;

	for (unsigned long i = 0; i < count; i++) {
		struct iu *iu;

		ch = ch ?: rig_connect(&login);
		iu = valid_iu(ch);
		mutate(iu);
		channel_send(ch, iu);
		if (channel_receive(ch, &rsp, PATIENCE_MS)) {
			REQUIRE(rsp.tag == iu_tag(iu), "IU %lu: its tag is not echoed", i);
			REQUIRE(ch->credits == ch->granted, "IU %lu: a credit is lost", i);
			good += rsp.status == GOOD;
			continue;
		}
		REQUIRE(ch->disconnected, "IU %lu gets no answer, and its channel stays", i);
		channel_close(ch);
		ch = NULL;
		ended++;
	}
	printf("# %lu IUs: %lu served, %lu failed, %lu ended their channel\n", count, good,
	       count - good - ended, ended);
	REQUIRE(good && ended && good + ended < count, "the mutations lack variety");
}

static struct login bad_login(void)
{
	struct login login = small_login(HOST_B);

	switch (below(6)) {
	case 0:
		login.opcode = 1 + below(255);
		break;
	case 1:
		login.iu_len = below(2) ? below(64) : 8277 + below(1 << 30);
		break;
	case 2:
		login.flags |= 2;
		break;
	case 3:
		login.target[below(2)] ^= 1 + random();
		break;
	case 4:
		login.cm.responder_resources = 0;
		break;
	default:
		login.initiator[1] ^= 1 + random();
	}
	return login;
}

static void storm_logins(unsigned long count)
{
	struct channel *batch[LOGINS_AT_ONCE];

	while (count) {
		size_t size = count < COUNT(batch) ? count : COUNT(batch);

		for (size_t i = 0; i < size; i++) {
			struct login login = bad_login();

			batch[i] = rig_request(&login);
		}
		for (size_t i = 0; i < size; i++) {
			int answer = channel_answer(batch[i], PATIENCE_MS);

			REQUIRE(answer == RAWRC_REJ && batch[i]->reason,
				"a bad login gets event %d and no LOGIN_REJ", answer);
			channel_close(batch[i]);
		}
		count -= size;
	}
}

static void keep_busy(unsigned long count)
{
	struct channel **channels = calloc(count, sizeof(void *));
	struct login login = small_login(HOST_A);
	struct rsp rsp;
	bool any;

	REQUIRE(channels, "out of memory");
	for (size_t i = 0; i < count; i++)
		channels[i] = i ? rig_sibling(channels[0]) : rig_connect(&login);
	do {
		any = false;
		for (size_t i = 0; i < count; i++) {
			struct channel *ch = channels[i];

			while (channel_receive(ch, &rsp, 0))
				REQUIRE(rsp.status == GOOD || UNIT_ATTENTION(rsp), "a write failed");
			while (!ch->disconnected && ch->credits > 0)
				submit(ch, transfer(ch, 0, OUT, 0, 0, 16 * KIB));
			any |= !ch->disconnected;
		}
	} while (any);
	free(channels);
}

/* The target comes and goes, so any answer will do, or none. */
static void churn(void)
{
	struct login login = small_login(HOST_A);
	struct channel ch;
	struct rsp rsp;

	for (;;) {
		channel_request(&ch, &login);
		if (channel_answer(&ch, 500) == RAWRC_REP && channel_accept(&ch, true)) {
			submit(&ch, transfer(&ch, 0, OUT, 0, 0, 16 * KIB));
			while (channel_receive(&ch, &rsp, below(50)))
				;
		}
		channel_close(&ch);
	}
}

/* Answers each DREQ, and keeps the channel's memory. */
static void outstay(struct channel *channels, size_t count)
{
	static const struct rawrc_farewell nothing;
	struct rsp rsp;

	for (size_t i = 0;; i = (i + 1) % count) {
		if (channels[i].disconnected)
			usleep(10000);
		else if (!channel_receive(&channels[i], &rsp, 10) && channels[i].disconnected)
			channel_control(&channels[i], RAWRC_DISCONNECT, (uintptr_t)&nothing);
	}
}

static void stay_idle(unsigned long count, bool one_session)
{
	struct login login = rig_login(HOST_A);
	struct channel *ch = NULL;
	struct timespec start, end;

	login_parse(&login, rig_env("SRP_PATH"));
	login.memory_bytes = 4 * KIB;
	for (size_t i = 0; i < count; i++) {
		login.initiator[0] += !one_session;
		clock_gettime(CLOCK_MONOTONIC, &start);
		ch = rig_connect(&login);
		clock_gettime(CLOCK_MONOTONIC, &end);
		printf("%ld\n",
		       (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
		login.flags |= one_session ? LOGIN_MULTIPLE : 0;
	}
	fflush(stdout);
	if (one_session && count)
		outstay(ch - (count - 1), count);
	pause();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[1] : "";
	unsigned long count = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;

	srandom(argc > 3 ? strtoul(argv[3], NULL, 10) : 1);
	if (!strcmp(mode, "ius")) {
		storm_ius(count);
	} else if (!strcmp(mode, "logins")) {
		storm_logins(count);
	} else if (!strcmp(mode, "busy")) {
		keep_busy(count);
	} else if (!strcmp(mode, "churn")) {
		churn();
	} else if (!strcmp(mode, "sessions") || !strcmp(mode, "channels")) {
		stay_idle(count, *mode == 'c');
	} else {
		fputs(usage, stderr);
		return 2;
	}
	return 0;
}
