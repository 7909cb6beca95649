// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: srp_soak FAULTS SEED
 *
 * Three hosts write to three disks, which fault_soak_hosts.sh has cut from
 * /dev/ram0. In each round their writes are held up somewhere, and meet one fault.
 * The RAM disk is read directly, when the fault has been answered and again when
 * all is quiet. That shows a write that lands late, on another disk, or not at all.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "steps.h"

#define HOSTS		3
#define DISKS		3
#define DISK_SPACING	(4 * MIB)
/* A host owns this many slots on each disk, and writes each number once in a round. */
#define SLOTS		6
#define SLOT_BYTES	(16 * KIB)
#define DISK_BYTES	(HOSTS * SLOTS * SLOT_BYTES)
#define COUNTER_LBA	(DISK_BYTES / BLOCK)
#define TABLES		(SLOTS * SLOT_BYTES)
/* How long an answer gets to come too early. */
#define TEMPTATION_MS	30
#define NO_ANSWER	0xff
/* The first kinds of fault, which one host causes to the others. */
#define NR_TAKEOVERS	3

struct write {
	struct channel *ch;
	u64 tag;
	int host, disk;
	u32 offset, len, seed;
	u8 status;
	bool ended;	/* The fault's answer promises that it can no longer land. */
};

struct image {
	u8 disks[DISKS][DISK_BYTES];
} __attribute__((aligned(4096)));

static const enum host ids[HOSTS] = { HOST_A, HOST_B, HOST_READ_ONLY };
static struct channel *channels[HOSTS][2];
static struct write writes[HOSTS * SLOTS];
static struct image before, at_answer, after;
static unsigned int seed, nr_landed, nr_ended;
static u32 counters[DISKS];
static int ram;
/* This host sends no writes in this round, so no stalled RDMA delays its request. Or -1. */
static int bystander;

#define for_each_write(w) for (struct write *w = writes; w < writes + COUNT(writes); w++)

static unsigned int roll(unsigned int limit)
{
	return (rand_r(&seed) >> 4) % limit;
}

static void take_image(struct image *image)
{
	for (int disk = 0; disk < DISKS; disk++)
		REQUIRE(pread(ram, image->disks[disk], DISK_BYTES, (off_t)disk * DISK_SPACING) ==
			DISK_BYTES, "reading /dev/ram0: %m");
}

static void release(void)
{
	rig_stall(false);
	rig_gate(false);
}

/* Host B comes through a target of its own. */
static struct channel *log_in(int host)
{
	return ids[host] == HOST_B ? rig_host_elsewhere(HOST_B) : rig_host(ids[host]);
}

static void map(int host, int number, int disk)
{
	rig_map(ids[host] == HOST_B ? "SECOND_TPG" : "TPG", ids[host], number, disk);
}

/* Puts something before a write that it has to wait for. Returns how many commands that took. */
static int obstruct(struct channel *ch, int disk)
{
	struct iu *iu;

	switch (roll(8)) {
	case 0:
		iu = transfer(ch, disk, IN, COUNTER_LBA, SCRATCH, BLOCK);
		iu->bytes[AT_ATTRIBUTE] = ORDERED;
		submit(ch, iu);
		return 1;
	case 1:
		/* A buffer counts at its stated length. */
		for (int i = 0; i < 3; i++)
			submit(ch, command_with(ch, disk, cdb_rw(IN, COUNTER_LBA, BLOCK), IN,
						SCRATCH, 16 * MIB));
		return 3;
	default:
		return 0;
	}
}

static void send_write(struct write *w, u32 slot)
{
	struct cdb cdb = cdb_rw(OUT, w->offset / BLOCK, w->len);
	struct desc data = channel_desc(w->ch, slot * SLOT_BYTES, w->len);
	u8 *memory = w->ch->memory + slot * SLOT_BYTES;
	u32 table = TABLES + 16 * slot;
	struct iu *iu = command(w->ch, w->disk, cdb);

	pattern_fill(memory, w->len, w->seed);
	if (w->len <= 4 * KIB && roll(2)) {
		iu_immediate(iu, w->ch->login.imm_offset, memory, w->len);
	} else if (roll(4)) {
		iu_direct(iu, OUT, data);
	} else {
		desc_put(w->ch->memory + table, data);
		iu_indirect(iu, OUT, channel_desc(w->ch, table, 16), w->len, &data, 0);
	}
	w->tag = submit(w->ch, iu);
}

/* Returns when all of them have arrived. Most go to @disk, which the fault is for. */
static void send_writes(int disk)
{
	u64 commands = rig_count("commands");
	unsigned int holds = roll(8) ? 1 + roll(3) : 0;

	rig_gate(holds & 1);
	rig_stall(holds & 2);
	for_each_write(w) {
		u32 index = w - writes;

		*w = (struct write){
			.ch = channels[index / SLOTS][roll(2)],
			.host = index / SLOTS,
			.disk = roll(2) ? disk : (int)roll(DISKS),
			.offset = index * SLOT_BYTES,
			.len = BLOCK * (1 + roll(roll(2) ? 8 : SLOT_BYTES / BLOCK)),
			.seed = rand_r(&seed),
			.status = NO_ANSWER,
		};
		if (w->host == bystander)
			continue;
		commands += obstruct(w->ch, w->disk) + 1;
		send_write(w, index % SLOTS);
	}
	UNTIL(rig_count("commands") == commands);
}

/* Returns false if no answer comes in time. */
static bool receive(struct channel *ch, struct rsp *rsp, unsigned int ms)
{
	if (!channel_receive(ch, rsp, ms))
		return false;
	for_each_write(w)
		if (w->ch == ch && w->tag == rsp->tag)
			w->status = rsp->status;
	return true;
}

/* If the request has to wait for whatever holds the writes, that is released. */
static struct rsp answer_to(struct channel *ch, u64 tag)
{
	struct rsp rsp = {};

	while (rsp.tag != tag && receive(ch, &rsp, TEMPTATION_MS))
		;
	if (rsp.tag != tag)
		release();
	while (rsp.tag != tag)
		REQUIRE(receive(ch, &rsp, PATIENCE_MS), "the request gets no answer");
	return rsp;
}

static void settle(void)
{
	struct rsp rsp;

	release();
	for (int i = 0; i < 2 * HOSTS; i++) {
		struct channel *ch = channels[i / 2][i % 2];

		while (ch->credits < ch->granted)
			REQUIRE(receive(ch, &rsp, PATIENCE_MS), "a command gets no answer");
	}
}

/* The target has promised that these writes are over. -1 stands for every host or disk. */
static void ended(int host, int disk)
{
	take_image(&at_answer);
	for_each_write(w)
		w->ended = (host < 0 || w->host == host) && (disk < 0 || w->disk == disk);
}

static void manage(int host, int disk, u8 function)
{
	struct channel *ch = channels[host][roll(2)];

	send_writes(disk);
	expect_code(answer_to(ch, submit(ch, management(ch, disk, function, 0))), 0);
	ended(function == ABORT_TASK_SET ? host : -1, disk);
}

static void reset(int host, int disk)
{
	manage(host, disk, LUN_RESET);
}

static void task_set(int host, int disk)
{
	manage(host, disk, roll(2) ? ABORT_TASK_SET : CLEAR_TASK_SET);
}

static void abort_one(int host, int disk)
{
	struct write *w = writes + host * SLOTS + roll(SLOTS);

	send_writes(disk);
	expect_code(answer_to(w->ch, submit(w->ch, management(w->ch, w->disk, ABORT_TASK, w->tag))),
		    0);
	take_image(&at_answer);
	w->ended = true;
}

static void preempt(int host, int disk)
{
	int victim = (host + 1 + roll(HOSTS - 1)) % HOSTS, holder = roll(HOSTS + 1);
	struct channel *ch;

	for (int i = 0; i < HOSTS; i++) {
		ch = channels[i][0];
		expect_good(exchange(ch, reserve_out(ch, disk, PR_REGISTER, 0, i + 1)));
		if (i == holder)
			expect_good(exchange(ch, reserve_out(ch, disk, PR_RESERVE, i + 1, 0)));
	}
	send_writes(disk);
	ch = channels[host][roll(2)];
	expect_good(answer_to(ch, submit(ch, reserve_out(ch, disk, PR_PREEMPT_AND_ABORT, host + 1,
							 victim + 1))));
	ended(victim, disk);
	settle();
	expect_good(exchange(ch, reserve_out(ch, disk, PR_CLEAR, host + 1, 0)));
}

static void relogin(int host, int disk)
{
	struct channel **own = channels[host], *ch;

	send_writes(disk);
	ch = rig_request(&own[0]->login);
	if (channel_answer(ch, TEMPTATION_MS) != RAWRC_REP) {
		release();
		REQUIRE(channel_answer(ch, PATIENCE_MS) == RAWRC_REP, "the relogin is not accepted");
	}
	ended(host, -1);
	REQUIRE(channel_accept(ch, true), "the adapter refuses the REP's terms");
	release();
	channel_close(own[0]);
	channel_close(own[1]);
	for_each_write(w)
		if (w->host == host)
			w->ch = NULL;
	own[0] = ch;
	own[1] = rig_sibling(ch);
	UNTIL(!rig_sum("channels", "session", "state=closing"));
}

static void remap(int host, int disk)
{
	send_writes(disk);
	map(host, disk, (disk + 1 + roll(DISKS - 1)) % DISKS);
	settle();
	map(host, disk, disk);
}

static void race(int host, int disk)
{
	struct channel *a = channels[host][0], *b = channels[(host + 1) % HOSTS][1];
	u32 from = counters[disk]++;
	u64 tag_a, tag_b;
	int winners;

	if (roll(2)) {
		expect_good(exchange(b, command(b, disk, CDB(0x16))));
		REQUIRE(exchange(a, compare_and_write(a, disk, COUNTER_LBA, from, 0)).status ==
			CONFLICT, "a reservation does not stop COMPARE AND WRITE");
		expect_good(exchange(b, command(b, disk, CDB(0x17))));
	}
	send_writes(disk);
	tag_a = submit(a, compare_and_write(a, disk, COUNTER_LBA, from, from + 1));
	tag_b = submit(b, compare_and_write(b, disk, COUNTER_LBA, from, from + 1));
	winners = !answer_to(a, tag_a).status;
	winners += !answer_to(b, tag_b).status;
	REQUIRE(winners == 1, "%d hosts have won one COMPARE AND WRITE", winners);
}

static void check_write(const struct write *w)
{
	u8 *old = before.disks[w->disk] + w->offset;
	const u8 *now = after.disks[w->disk] + w->offset;
	bool landed = pattern_is(now, w->len, w->seed);

	REQUIRE(!w->ended || !memcmp(now, at_answer.disks[w->disk] + w->offset, w->len),
		"late write: host %d, disk %d, status %#x", w->host, w->disk, w->status);
	REQUIRE(landed || w->status != GOOD, "lost write: host %d, disk %d", w->host, w->disk);
	REQUIRE(!landed || w->status == GOOD || w->status == TASK_ABORTED || w->status == NO_ANSWER,
		"a write has landed that got status %#x", w->status);
	if (landed)
		memcpy(old, now, w->len);
	nr_landed += landed;
	nr_ended += w->ended && !landed;
}

/* What the writes do not explain must be as it was. */
static void check_round(void)
{
	settle();
	take_image(&after);
	for_each_write(w)
		check_write(w);
	for (int disk = 0; disk < DISKS; disk++)
		REQUIRE(!memcmp(before.disks[disk], after.disks[disk], DISK_BYTES),
			"misplaced or torn write on disk %d", disk);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*cause)(int host, int disk);
	} kinds[] = {
		{ "reset", reset }, { "preemption", preempt }, { "task set", task_set },
		{ "remapping", remap }, { "race", race }, { "relogin", relogin },
		{ "abort", abort_one },
	};
	unsigned int faults;

	REQUIRE(argc == 3, "Usage: srp_soak FAULTS SEED");
	faults = strtoul(argv[1], NULL, 10);
	seed = strtoul(argv[2], NULL, 10);
	ram = open("/dev/ram0", O_RDONLY | O_DIRECT);
	REQUIRE(ram >= 0, "/dev/ram0: %m");
	for (int host = 0; host < HOSTS; host++) {
		channels[host][0] = log_in(host);
		channels[host][1] = rig_sibling(channels[host][0]);
	}
	take_image(&before);

	for (unsigned int n = 1; n <= faults; n++) {
		int kind = n <= COUNT(kinds) ? n - 1 : roll(COUNT(kinds)), host = roll(HOSTS);
		char line[64];

		for (int i = 0; i < HOSTS * DISKS; i++)
			make_ready(channels[i / DISKS][0], i % DISKS);
		snprintf(line, sizeof(line), "<7>soak: fault %u: %s\n", n, kinds[kind].name);
		rig_put("/dev/kmsg", line);
		bystander = kind < NR_TAKEOVERS && roll(4) ? host : -1;
		kinds[kind].cause(host, roll(DISKS));
		check_round();
	}
	printf("# %u faults: %u writes landed, and %u were kept from it\n", faults, nr_landed,
	       nr_ended);
	REQUIRE(nr_landed && nr_ended, "the faults have caught no write");
	rig_end();
	return 0;
}
