// SPDX-License-Identifier: GPL-2.0
/*
 * Repeats a login, I/O of every kind and a logout, and has the kernel fail one
 * allocation in each round: the first, the second, and so on to the last.
 *
 * The injector lets a given amount pass and then fails what does not fit. It
 * counts pages or bytes and not calls. Each round lets one more page pass, or as
 * many more bytes as a tracepoint shows that the failed allocation had.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "steps.h"

#define TRACING		"/sys/kernel/tracing"
#define MEMORY_BYTES	(256 * KIB)
#define TABLE		(MEMORY_BYTES - 4 * KIB)

static const char *injector;
static unsigned int refused, failed;

static bool counts_pages(void)
{
	return !strcmp(injector, "fail_page_alloc");
}

static const char *control(const char *name)
{
	static char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", injector, name);
	return path;
}

static void trace_failures(const char *event)
{
	char path[128];

	snprintf(path, sizeof(path), TRACING "/events/kmem/%s/filter", event);
	rig_put(path, "ptr == 0");
	snprintf(path, sizeof(path), TRACING "/events/kmem/%s/enable", event);
	rig_put(path, "1");
}

/* kmalloc() is charged the size of its cache. */
static u64 kmalloc_size(u64 bytes)
{
	u64 size = 8;

	if (bytes > 64 && bytes <= 96)
		return 96;
	if (bytes > 128 && bytes <= 192)
		return 192;
	while (size < bytes)
		size *= 2;
	return size;
}

static u64 failed_size(void)
{
	const char *key = "bytes_req=";
	const char *trace = rig_get(TRACING "/trace"), *found = strstr(trace, key);
	u64 value = found ? strtoull(found + strlen(key), NULL, 10) : 0;

	return !found || strstr(trace, " kmalloc: ") ? kmalloc_size(value) : value;
}

/* A command may fail, but not hang, and not end its channel without a word. */
static bool attempt(struct channel *ch, const struct iu *iu)
{
	struct rsp rsp;

	do {
		if (ch->disconnected)
			return false;
		channel_send(ch, iu);
		if (!channel_receive(ch, &rsp, PATIENCE_MS)) {
			REQUIRE(ch->disconnected, "a command hangs");
			failed++;
			return false;
		}
		REQUIRE(ch->credits == ch->granted, "a credit is lost");
	} while (UNIT_ATTENTION(rsp));
	failed += rsp.status != GOOD || rsp.code > 0;
	return rsp.status == GOOD;
}

/* Whatever is acknowledged must be right. */
static void write_and_check(struct channel *ch, const struct iu *write, u32 len, u32 seed)
{
	if (!attempt(ch, write))
		return;
	memset(ch->memory, POISON, len);
	if (attempt(ch, transfer(ch, 0, IN, 0, 0, len)))
		REQUIRE(pattern_is(ch->memory, len, seed), "an acknowledged write is lost");
}

static void use(struct channel *ch, u32 seed)
{
	struct iu *iu;

	pattern_fill(ch->memory, 128 * KIB, seed);
	write_and_check(ch, transfer(ch, 0, OUT, 0, 0, 128 * KIB), 128 * KIB, seed);

	pattern_fill(ch->memory, 4 * KIB, ++seed);
	iu = command(ch, 0, cdb_rw(OUT, 0, 4 * KIB));
	iu_immediate(iu, ch->login.imm_offset, ch->memory, 4 * KIB);
	write_and_check(ch, iu, 4 * KIB, seed);

	pattern_fill(ch->memory, 4 * KIB, ++seed);
	iu = command(ch, 0, cdb_rw(OUT, 0, 4 * KIB));
	add_table(ch, iu, OUT, TABLE, 1, 4 * KIB, 0);
	write_and_check(ch, iu, 4 * KIB, seed);

	attempt(ch, command_with(ch, 0, CDB(0x12, 0, 0, 0, 36), IN, 0, 36));
	attempt(ch, management(ch, 0, LUN_RESET, 0));
}

static void visit(void (*work)(struct channel *ch, u32 seed), u32 seed)
{
	struct login login = rig_login(HOST_A);
	struct channel ch;

	login.memory_bytes = MEMORY_BYTES;
	channel_request(&ch, &login);
	if (channel_answer(&ch, PATIENCE_MS) == RAWRC_REP) {
		REQUIRE(channel_accept(&ch, true), "the adapter refuses the REP's terms");
		work(&ch, seed);
	} else {
		REQUIRE(ch.answer.type == RAWRC_REJ, "the login gets no answer");
		refused++;
	}
	channel_close(&ch);
	UNTIL(!*rig_get("/proc/driver/ib_srpt/channels"));
}

/* Lets @amount pass, and then fails @times allocations; "-1" is all of them. */
static void inject(u64 amount, const char *times)
{
	char text[24];

	/* Through the shrinker, this empties the pool. */
	rig_put("/proc/sys/vm/drop_caches", "2");
	fclose(fopen(TRACING "/trace", "w"));
	snprintf(text, sizeof(text), "%lu", amount);
	rig_put(control("space"), text);
	rig_put(control("times"), times);
	rig_put(control("probability"), "100");
}

/* A buffer falls back on smaller chunks, so one failure alone need not end its command. */
static void use_without_pages(struct channel *ch, u32 seed)
{
	make_ready(ch, 0);
	inject(0, "-1");
	attempt(ch, transfer(ch, 0, IN, 0, 0, 128 * KIB));
	rig_put(control("probability"), "0");
	use(ch, seed);
}

/* Returns the amount for the next round, or 0 if this one had all it needed. */
static u64 round_with(u64 amount)
{
	u64 next;

	inject(amount, "1");
	visit(use, 4 * amount);
	rig_put(control("probability"), "0");

	if (strtol(rig_get(control("times")), NULL, 10))
		return 0;
	if (counts_pages())
		return amount + 1;
	next = amount - strtoull(rig_get(control("space")), NULL, 10);
	next += failed_size() + 1;
	return next > amount ? next : amount + 1;
}

int main(int argc, char **argv)
{
	unsigned int rounds = 0;

	REQUIRE(argc == 2, "Usage: srp_starve failslab|fail_page_alloc");
	injector = argv[1];
	trace_failures("kmalloc");
	trace_failures("kmem_cache_alloc");
	for (u64 amount = 1; (amount = round_with(amount));)
		rounds++;
	if (counts_pages())
		visit(use_without_pages, 0);
	rig_put(TRACING "/events/kmem/enable", "0");
	printf("# %u allocations failed: %u logins refused, %u commands failed\n", rounds, refused,
	       failed);
	REQUIRE(rounds > 10 && refused + failed, "the failures did not reach the driver");

	refused = 0;
	failed = 0;
	visit(use, 0);
	REQUIRE(!refused && !failed, "the target has not recovered");
	return 0;
}
