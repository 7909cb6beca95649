// SPDX-License-Identifier: GPL-2.0
/* Stalled disks and greedy hosts stop nobody else. The times need a guest with an exact clock. */
#include <time.h>

#include "cases.h"

#define RESERVE_BYTES	(48 * MIB)
#define PIECE		(512 * KIB)
#define SAMPLES		5

static u64 now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* @len is a multiple of PIECE, or less than it. Every piece is the same memory. */
static u64 submit_large(struct channel *ch, u8 lun, enum direction dir, u32 len)
{
	struct desc entries[16 * MIB / PIECE];
	u32 count = len / PIECE;
	struct iu *iu;

	if (!count)
		return submit(ch, transfer(ch, lun, dir, 0, 0, len));
	for (u32 i = 0; i < count; i++)
		entries[i] = channel_desc(ch, 0, PIECE);
	iu = command(ch, lun, cdb_rw(dir, 0, len));
	iu_indirect(iu, dir, (struct desc){ .len = 16 * count }, len, entries, count);
	return submit(ch, iu);
}

static void connect_greedy(struct channel **channels, int count)
{
	for (int i = 0; i < count; i++)
		channels[i] = i ? rig_sibling(channels[0]) : rig_host(HOST_A);
	for (int lun = LUN_MANY; lun < LUN_MANY + NR_MANY; lun++)
		make_ready(channels[0], lun);
	make_ready(channels[0], LUN_RAM);
	/* Or reads of the files would not reach the gate. */
	rig_put("/proc/sys/vm/drop_caches", "1");
}

static void expect_ceiling(void)
{
	u64 bytes = rig_sum("pool", "bytes", "swib0");

	REQUIRE(bytes <= rig_sum("pool", "limit_bytes", "swib0") + RESERVE_BYTES,
		"the pool has grown to %lu MiB", bytes / MIB);
}

/* The gate is closed, so that all 32 reads hold their buffers at once. */
static void expect_useful_depth(struct channel *ch)
{
	u64 waits = rig_count("buffer_waits"), commands;

	make_ready(ch, LUN_GATED);
	commands = rig_count("commands");
	for (int i = 0; i < 32; i++)
		submit(ch, transfer(ch, LUN_GATED, IN, 0, 0, 32 * KIB));
	UNTIL(rig_count("commands") == commands + 32);
	REQUIRE(rig_count("buffer_waits") == waits, "some of 32 reads wait for buffers");
}

static void fill_memory(int nr_channels, int each, u32 len)
{
	struct channel *greedy[32];
	u64 commands;

	rig_attrib("max_channels", 64);
	connect_greedy(greedy, nr_channels);
	commands = rig_count("commands");
	rig_gate(true);
	for (int i = 0; i < nr_channels; i++) {
		for (int n = 0; n < each * NR_MANY; n++, commands++)
			submit_large(greedy[i], LUN_MANY + n % NR_MANY, IN, len);
		UNTIL(rig_count("commands") == commands);
		expect_ceiling();
	}
	REQUIRE(rig_count("buffer_waits"), "the limit was not reached");
	expect_useful_depth(rig_host(HOST_B));
	/* Even the greedy host can use its healthy disk. */
	expect_good(await(greedy[0], submit_large(greedy[0], LUN_RAM, IN, 64 * KIB)));
}

/* That is the most that LIO reads from a file at once. */
TEST_F(rig, reads_of_8_MiB_from_stalled_disks_stay_under_the_ceiling)
{
	fill_memory(32, 1, 8 * MIB);
}

TEST_F(rig, and_so_do_many_of_512_KiB)
{
	fill_memory(16, 7, PIECE);
}

struct cost {
	u64 login_us, read_us;
};

/* The sums over a few logins of host B, and over its first reads of a ramdisk. */
static struct cost measure(void)
{
	struct cost cost = {};

	for (int i = 0; i < SAMPLES; i++) {
		u64 channels = rig_count("queue_depth"), began = now_us();
		struct channel *ch = rig_host(HOST_B);

		cost.login_us += now_us() - began;
		make_ready(ch, LUN_RAM);
		began = now_us();
		for (int j = 0; j < 20; j++)
			expect_good(exchange(ch, transfer(ch, LUN_RAM, IN, 0, 0, 4 * KIB)));
		cost.read_us += now_us() - began;
		channel_close(ch);
		UNTIL(rig_count("queue_depth") == channels);
	}
	return cost;
}

/* 16 channels leave 63 reads each in eight stalled files, and an abort for each. */
static void pile_up(struct channel **greedy)
{
	connect_greedy(greedy, 16);
	rig_gate(true);
	for (u32 i = 0; i < 16; i++) {
		u64 first = greedy[i]->last_tag + 1;

		/* They lie too far apart for one to read ahead to the next. */
		for (u32 n = 0; n < 63; n++)
			submit(greedy[i], transfer(greedy[i], LUN_MANY + i % NR_MANY, IN,
						   (1007 - i * 63 - n) * 64 + 8, 0, BLOCK));
		UNTIL(rig_at_gate() >= 63 * (i + 1));
		for (u32 n = 0; n < 63; n++)
			submit(greedy[i], management(greedy[i], LUN_MANY + i % NR_MANY, ABORT_TASK,
						     first + n));
	}
	UNTIL(rig_count("aborts") == 1008);
}

TEST_F(rig, a_thousand_sleeping_commands_and_waiting_aborts_cost_others_under_twice)
{
	struct channel *greedy[16];
	struct cost idle, busy;

	rig_attrib("queue_depth", 128);
	measure();
	idle = measure();
	pile_up(greedy);
	busy = measure();
	printf("# a login takes %lu us, against %lu when idle; a read %lu us, against %lu\n",
	       busy.login_us / SAMPLES, idle.login_us / SAMPLES, busy.read_us / SAMPLES / 20,
	       idle.read_us / SAMPLES / 20);
	ASSERT_LE(busy.login_us, 2 * idle.login_us);
	ASSERT_LE(busy.read_us, 2 * idle.read_us);

	rig_gate(false);
	for (int i = 0; i < 16; i++) {
		for (int n = 0; n < 63; n++)
			expect_code(next_rsp(greedy[i]), 0);
		ASSERT_EQ(greedy[i]->credits, greedy[i]->granted);
	}
}

/* The adapter is stalled, so each abort waits for an RDMA READ until the peer times out. */
TEST_F(rig, waiting_aborts_delay_no_login_and_no_timeout)
{
	struct channel *greedy[32];

	rig_attrib("max_channels", 64);
	connect_greedy(greedy, 32);
	rig_stall(true);
	for (int i = 0; i < 32; i++) {
		u64 first = greedy[i]->last_tag + 1;

		for (int n = 0; n < 16; n++)
			submit(greedy[i], transfer(greedy[i], LUN_RAM, OUT, 0, 0, BLOCK));
		/* An abort is answered at once if the READ has not been posted yet. */
		expect_silence(greedy[i], 100);
		for (int n = 0; n < 16; n++)
			submit(greedy[i], management(greedy[i], LUN_RAM, ABORT_TASK, first + n));
	}
	UNTIL(rig_count("aborts") == 512);
	make_ready(rig_host(HOST_B), LUN_RAM);
	ASSERT_EQ(rig_sum("sessions", "channels", ""), 33);
	rig_attrib("peer_timeout_secs", 3);
	for (int i = 0; i < 32; i++)
		expect_end(greedy[i], -1);
}

TEST_F(rig, commands_asleep_on_many_channels_and_disks_delay_no_other_disk)
{
	struct channel *greedy[32], *other;

	rig_attrib("max_channels", 64);
	connect_greedy(greedy, 32);
	other = rig_host(HOST_B);
	rig_gate(true);
	/* Three LUN numbers lead to each disk. */
	for (u32 n = 0; n < 32 * 3 * NR_MANY; n++)
		submit(greedy[n % 32], transfer(greedy[n % 32], LUN_MANY + n / 32, IN,
						(1007 - n) * 64 + 8, 0, BLOCK));
	UNTIL(rig_at_gate() >= 512);
	read_blocks(other, LUN_RAM, 0, BLOCK);
}

TEST_F(rig, a_flush_that_was_answered_early_delays_no_other_disk_and_no_logout)
{
	struct channel *ch = rig_host(HOST_A);

	make_ready(ch, LUN_RAM);
	write_pattern(ch, LUN_BUFFERED, 4096, 4 * KIB, 1);
	UNTIL(!rig_count("active"));
	rig_gate(true);
	expect_good(exchange(ch, command(ch, LUN_BUFFERED, CDB(0x35, 2))));
	UNTIL(rig_at_gate() && !rig_count("active"));
	read_blocks(ch, LUN_RAM, 0, BLOCK);
	expect_pattern(ch, LUN_BUFFERED, 4096, 4 * KIB, 1);
	channel_close(ch);
	UNTIL(!*rig_get("/proc/driver/ib_srpt/channels"));
}

/* Run with srpt_pool_mib=1. The times would show a waiter that only a tick has woken. */
TEST_F(rig, commands_of_every_size_share_a_tiny_pool)
{
	static const u32 sizes[] = {
		BLOCK, 4 * KIB, 12 * KIB, 256 * KIB, PIECE, 2 * MIB, 16 * MIB
	};
	struct channel *channels[] = { rig_host(HOST_A), rig_host(HOST_B), NULL };
	unsigned int seed = 1;
	u64 began;

	channels[2] = rig_sibling(channels[0]);
	for (int i = 0; i < 6; i++)
		make_ready(channels[i % 3], i / 3);
	began = now_ms();
	for (int round = 0; round < 10; round++) {
		for (int i = 0; i < 36; i++)
			submit_large(channels[i % 3], rand_r(&seed) % 2, rand_r(&seed) % 2,
				     sizes[rand_r(&seed) % (COUNT(sizes) - (i > 2))]);
		for (int i = 0; i < 36; i++) {
			expect_good(next_rsp(channels[i % 3]));
			expect_ceiling();
		}
	}
	printf("# took %lu ms\n", now_ms() - began);
	ASSERT_GT(rig_count("buffer_waits"), 0);
	ASSERT_LT(now_ms() - began, 5000);
}

TEST_HARNESS_MAIN
