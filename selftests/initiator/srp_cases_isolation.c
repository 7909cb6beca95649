// SPDX-License-Identifier: GPL-2.0
/*
 * One host never sees another's data or the kernel's, and never writes through a
 * read-only mapping. Needs the odd LUNs, and a kernel that does not zero allocations.
 */
#include <sys/mman.h>

#include "cases.h"

#define SECRET	0x53
#define KEPT	7
#define REGION	(32 * KIB)

static const u32 sizes[] = { BLOCK, 4 * KIB, 8 * KIB, 12 * KIB, 64 * KIB, 200 * KIB };

/* Leaves the secret in the target's pool, and in pages that the kernel has free. */
static void spread_secret(struct __test_metadata *_metadata)
{
	struct channel *ch = rig_host(HOST_A);
	void *pages = mmap(NULL, 16 * MIB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_NE(pages, MAP_FAILED);
	memset(pages, SECRET, 16 * MIB);
	memset(ch->memory, SECRET, SCRATCH);
	make_ready(ch, LUN_GATED);
	/* All at once, so that each has a buffer of its own. */
	rig_gate(true);
	for (u32 i = 0; i < 24; i++)
		submit(ch, transfer(ch, LUN_GATED, OUT, 1024 * i, 0, i % 2 ? 8 * KIB : 64 * KIB));
	UNTIL(rig_at_gate() == 24);
	rig_gate(false);
	for (u32 i = 0; i < 24; i++)
		expect_good(next_rsp(ch));
	channel_close(ch);
	UNTIL(rig_sum("pool", "bytes", "") == rig_sum("pool", "idle_bytes", ""));
	munmap(pages, 16 * MIB);
}

/* The LUN has no data, so all that is said to have arrived must be zeros. */
static void check_reads(struct __test_metadata *_metadata, u8 lun, u8 status)
{
	struct channel *ch;
	u64 allocations;

	spread_secret(_metadata);
	allocations = rig_sum("pool", "allocations", "");
	ch = rig_host(HOST_B);
	for (size_t i = 0; i <= COUNT(sizes); i++) {
		u32 len = i < COUNT(sizes) ? sizes[i] : MIB, moved;
		struct rsp rsp;

		/* So far it got the other host's buffers. The last read needs new ones too. */
		ASSERT_EQ(rig_sum("pool", "allocations", ""), allocations);
		memset(ch->memory, POISON, len);
		rsp = exchange(ch, transfer(ch, lun, IN, 0, 0, len));
		ASSERT_EQ(rsp.status, lun == LUN_SHORT_FILE && rsp.status ?
			  CHECK_CONDITION : status);
		moved = len - rsp.residual;
		ASSERT_EQ(moved, rsp.status ? 0 : len);
		ASSERT_TRUE(all_bytes(ch->memory, moved, 0));
		ASSERT_TRUE(all_bytes(ch->memory + moved, len - moved, POISON));
	}
}

TEST_F(rig, a_read_of_a_null_ramdisk_returns_zeros)
{
	check_reads(_metadata, LUN_NULL_RAM, GOOD);
}

TEST_F(rig, a_read_of_null_blk_returns_zeros)
{
	check_reads(_metadata, LUN_NULL_BLK, GOOD);
}

TEST_F(rig, a_read_past_the_end_of_a_file_returns_zeros_or_nothing)
{
	check_reads(_metadata, LUN_SHORT_FILE, GOOD);
}

TEST_F(rig, a_failed_read_returns_nothing)
{
	check_reads(_metadata, LUN_FAILING, CHECK_CONDITION);
}

TEST_F(rig, short_answers_to_other_commands_hold_no_stale_bytes)
{
	/* Each allows 4 KiB, or as much as it can. */
	static const struct cdb cdbs[] = {
		{ { 0x03, [4] = 255 } }, { { 0x12, [3] = 16 } }, { { 0x12, 1, 0x80, 16 } },
		{ { 0x12, 1, 0x83, 16 } }, { { 0x1a, 0, 0x3f, 0, 255 } }, { { 0x25 } },
		{ { 0x5a, 0, 0x3f, [7] = 16 } }, { { 0x5e, [7] = 16 } }, { { 0x5e, 3, [7] = 16 } },
		{ { 0x84, 3, [12] = 16 } }, { { 0x9e, 0x10, [12] = 16 } }, { { 0xa0, [8] = 16 } },
		{ { 0xa3, 0x0a, [8] = 16 } }, { { 0xa3, 0x0c, [8] = 16 } }, { { 0x00 } },
	};
	static const u8 luns[] = { LUN_RAM, LUN_GATED, LUN_PASSED, LUN_UNMAPPED };
	static const u8 secret[] = { SECRET, SECRET, SECRET, SECRET };
	unsigned int answers = 0;
	struct channel *ch;

	spread_secret(_metadata);
	ch = rig_host(HOST_B);
	for (size_t i = 0; i < COUNT(cdbs) * COUNT(luns); i++) {
		struct rsp rsp;
		u32 moved;

		memset(ch->memory, POISON, 4 * KIB);
		rsp = exchange(ch, command_with(ch, luns[i % COUNT(luns)], cdbs[i / COUNT(luns)],
						IN, 0, 4 * KIB));
		moved = 4 * KIB - (rsp.flags & DIUNDER ? rsp.residual : 0);
		ASSERT_EQ(memmem(ch->memory, moved, secret, sizeof(secret)), NULL)
			TH_LOG("command %zu", i);
		ASSERT_TRUE(all_bytes(ch->memory + moved, 4 * KIB - moved, POISON));
		answers += moved > 0;
	}
	ASSERT_GE(answers, 30);
}

/* Immediate data is used in place, in buffers that another host has filled. */
TEST_F(rig, a_short_write_takes_no_stale_bytes_from_a_shared_queue_to_the_medium)
{
	static const struct cdb cdbs[] = {
		{ { 0x2a, [8] = 1 } }, { { 0x41, [8] = 1 } }, { { 0x89, [13] = 1 } },
		{ { 0x2e, [8] = 1 } },
	};
	struct channel *a, *b;
	u8 data[2 * BLOCK];

	rig_attrib("use_srq", 1);
	a = rig_host(HOST_A);
	/* One of two channels is on the queue of B's. */
	rig_sibling(a);
	b = rig_host(HOST_B);
	memset(data, SECRET, sizeof(data));
	for (int i = 0; i < 100; i++) {
		struct iu *iu = command(a, LUN_SPARE, cdb_rw(OUT, 0, sizeof(data)));

		iu_immediate(iu, 68, data, sizeof(data));
		expect_good(exchange(a, iu));
	}

	for (size_t i = 0; i < 2 * COUNT(cdbs); i++) {
		u8 lun = i % 2 ? LUN_GATED : LUN_PASSED;
		struct iu *iu = command(b, lun, cdbs[i / 2]);

		memset(b->memory, 0, BLOCK);
		expect_good(exchange(b, transfer(b, lun, OUT, 0, 0, BLOCK)));
		iu_immediate(iu, 68, b->memory, 100);
		exchange(b, iu);
		ASSERT_TRUE(all_bytes(read_blocks(b, lun, 0, BLOCK), BLOCK, 0))
			TH_LOG("command %zu", i);
	}
}

/* For one block at address 0, in the layout of the opcode's group. */
static struct cdb one_block(u8 opcode, u8 flags)
{
	static const u8 length_at[] = { 4, 8, 8, 8, 13, 9, 8, 8 };
	struct cdb cdb = CDB(opcode, flags);

	cdb.bytes[length_at[opcode >> 5]] = 1;
	return cdb;
}

static void try_every_direction(struct channel *ch, u8 lun, struct cdb cdb)
{
	struct iu *iu;

	exchange(ch, command(ch, lun, cdb));
	exchange(ch, command_with(ch, lun, cdb, IN, 0, BLOCK));
	exchange(ch, command_with(ch, lun, cdb, OUT, 4 * KIB, BLOCK));
	/* A descriptor of no bytes. */
	iu = command(ch, lun, cdb);
	iu_immediate(iu, 68, ch->memory, 0);
	exchange(ch, iu);
}

/* The debug kernel's checkers object to LIO's own code on two paths. */
static bool on_debug_kernel(void)
{
	return !strcmp(rig_env("SRPT_KERNEL"), "debug");
}

static bool is_mode_sense(unsigned int opcode)
{
	return opcode == 0x1a || opcode == 0x5a;
}

static void check_read_only(struct __test_metadata *_metadata, u8 lun)
{
	struct channel *owner = rig_host(HOST_A), *ch = rig_host(HOST_READ_ONLY);

	write_pattern(owner, lun, 0, REGION, KEPT);
	expect_pattern(ch, lun, 0, REGION, KEPT);
	expect_sense(exchange(ch, transfer(ch, lun, OUT, 0, 0, BLOCK)), WRITE_PROTECTED);

	/* Above 0xbf all is vendor specific, and alike. One pair has a case of its own. */
	for (unsigned int opcode = 0; opcode <= 0xc0; opcode++)
		if (lun != LUN_PASSED || !is_mode_sense(opcode))
			try_every_direction(ch, lun, one_block(opcode, 0));
	/* WRITE SAME with NDOB, UNMAP, or both: it then needs no data. */
	for (u8 flags = 1; flags <= 9; flags += flags == 1 ? 7 : 1) {
		try_every_direction(ch, lun, one_block(0x41, flags));
		try_every_direction(ch, lun, one_block(0x93, flags));
	}
	for (int direction = OUT; direction <= IN + 1; direction++) {
		struct iu *iu = command(ch, lun, CDB(0x7f, [7] = 0x18, [9] = 0x0d));

		iu_extra_cdb(iu, (u8[16]){ [15] = 1 }, 16);
		if (direction <= IN)
			iu_direct(iu, direction, channel_desc(ch, 0, BLOCK));
		ASSERT_EQ(exchange(ch, iu).status, CHECK_CONDITION);
	}
	expect_pattern(owner, lun, 0, REGION, KEPT);
}

TEST_F(rig, no_opcode_in_any_direction_writes_to_a_read_only_ramdisk)
{
	check_read_only(_metadata, LUN_RAM);
}

TEST_F(rig, no_opcode_in_any_direction_writes_to_a_read_only_block_device)
{
	check_read_only(_metadata, LUN_GATED);
}

TEST_F(rig, no_opcode_in_any_direction_writes_to_a_read_only_passthrough)
{
	if (!strcmp(rig_env("SRPT_KERNEL"), "newest"))
		SKIP(return, "this kernel's scsi_debug cannot be sent every opcode");
	check_read_only(_metadata, LUN_PASSED);
}

TEST_F(rig, MODE_SENSE_in_any_direction_does_not_write_to_a_read_only_passthrough)
{
	struct channel *owner, *ch;

	if (on_debug_kernel())
		SKIP(return, "the debug kernel reports LIO's own code for this command");
	owner = rig_host(HOST_A);
	ch = rig_host(HOST_READ_ONLY);
	write_pattern(owner, LUN_PASSED, 0, REGION, KEPT);
	try_every_direction(ch, LUN_PASSED, one_block(0x1a, 0));
	try_every_direction(ch, LUN_PASSED, one_block(0x5a, 0));
	expect_pattern(owner, LUN_PASSED, 0, REGION, KEPT);
}

TEST_F(rig, passthrough_commands_that_write_without_data_need_a_writable_mapping)
{
	struct channel *owner = rig_host(HOST_A), *ch = rig_host(HOST_READ_ONLY);
	struct cdb zero_block = one_block(0x93, 0x01);

	write_pattern(owner, LUN_PASSED, 0, BLOCK, KEPT);
	expect_sense(exchange(ch, command(ch, LUN_PASSED, CDB(0x04))), WRITE_PROTECTED);
	expect_sense(exchange(ch, command(ch, LUN_PASSED, CDB(0x48, 1))), WRITE_PROTECTED);
	expect_sense(exchange(ch, command(ch, LUN_PASSED, zero_block)), WRITE_PROTECTED);
	expect_pattern(owner, LUN_PASSED, 0, BLOCK, KEPT);

	expect_good(exchange(owner, command(owner, LUN_PASSED, zero_block)));
	ASSERT_TRUE(all_bytes(read_blocks(owner, LUN_PASSED, 0, BLOCK), BLOCK, 0));
}

/* Sent to LUN_SPARE, it copies block 0 from there to LUN_RAM. */
static struct rsp extended_copy(struct channel *ch)
{
	u8 list[16 + 2 * 32 + 28] = { [1] = 0x18, [3] = 64, [11] = 28 };
	u8 *segment = list + 16 + 2 * 32;

	for (size_t i = 0; i < 2; i++) {
		u8 *device = list + 16 + 32 * i;

		device[0] = 0xe4;
		memcpy(device + 4, designator(ch, i ? LUN_RAM : LUN_SPARE, 0x03), 20);
		put_be(device, 29, 3, BLOCK);
	}
	segment[0] = 0x02;
	put_be(segment, 2, 2, 24);
	put_be(segment, 6, 2, 1);
	put_be(segment, 10, 2, 1);
	memcpy(ch->memory, list, sizeof(list));
	return exchange(ch, command_with(ch, LUN_SPARE, CDB(0x83, [13] = sizeof(list)), OUT, 0,
					 sizeof(list)));
}

TEST_F(rig, EXTENDED_COPY_does_not_write_to_a_read_only_mapping)
{
	struct channel *owner = rig_host(HOST_A), *ch = rig_host(HOST_READ_ONLY);

	write_pattern(owner, LUN_RAM, 0, BLOCK, KEPT);
	write_pattern(ch, LUN_SPARE, 0, BLOCK, KEPT + 1);
	expect_sense(extended_copy(ch), WRITE_PROTECTED);
	expect_pattern(owner, LUN_RAM, 0, BLOCK, KEPT);
}

/* Without this, the case above could pass with a copy that never works. */
TEST_F(rig, EXTENDED_COPY_writes_to_a_writable_mapping)
{
	struct channel *owner;

	if (on_debug_kernel())
		SKIP(return, "the debug kernel reports LIO's own code for this command");
	owner = rig_host(HOST_A);
	write_pattern(owner, LUN_RAM, 0, BLOCK, KEPT);
	write_pattern(owner, LUN_SPARE, 0, BLOCK, KEPT + 1);
	expect_good(extended_copy(owner));
	expect_pattern(owner, LUN_RAM, 0, BLOCK, KEPT + 1);
}

TEST_HARNESS_MAIN
