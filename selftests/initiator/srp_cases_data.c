// SPDX-License-Identifier: GPL-2.0
/* Well-formed commands: descriptors, CDBs, task attributes and residuals. */
#include "cases.h"

#define TABLE (512 * KIB)

/* Each direction is checked against a direct descriptor in the other. */
static void check_table(struct __test_metadata *_metadata, u32 entries, u32 piece, u8 count)
{
	struct channel *ch = rig_host(HOST_A);
	u32 len = entries * piece;
	const u8 *medium;
	struct iu *iu;

	pattern_fill(ch->memory, len, entries);
	iu = command(ch, LUN_RAM, cdb_rw(OUT, 8, len));
	add_table(ch, iu, OUT, TABLE, entries, piece, count);
	expect_good(exchange(ch, iu));
	medium = read_blocks(ch, LUN_RAM, 8, len);
	for (u32 i = 0; i < entries; i++) {
		ASSERT_EQ(memcmp(medium + i * piece, ch->memory + (entries - 1 - i) * piece, piece),
			  0);
	}

	memset(ch->memory, POISON, len + BLOCK);
	iu = command(ch, LUN_RAM, cdb_rw(IN, 8, len));
	add_table(ch, iu, IN, TABLE + 4, entries, piece, count);
	expect_good(exchange(ch, iu));
	ASSERT_TRUE(pattern_is(ch->memory, len, entries));
	ASSERT_TRUE(all_bytes(ch->memory + len, BLOCK, POISON));
}

TEST_F(rig, a_table_wholly_in_the_IU)
{
	check_table(_metadata, 255, BLOCK, 255);
}

TEST_F(rig, a_table_partly_in_the_IU)
{
	check_table(_metadata, 300, BLOCK, 12);
}

TEST_F(rig, a_table_not_in_the_IU_of_pieces_that_split_blocks)
{
	check_table(_metadata, 512, 37, 0);
}

TEST_F(rig, a_table_of_4096_entries)
{
	check_table(_metadata, 4096, 16, 1);
}

TEST_F(rig, empty_entries_are_skipped_and_a_whole_table_is_not_fetched)
{
	struct channel *ch = rig_host(HOST_A);
	struct desc entries[] = {
		{}, channel_desc(ch, 0, 100), {}, {}, channel_desc(ch, 100, BLOCK - 100), {},
	};
	struct iu *iu = command(ch, LUN_RAM, cdb_rw(OUT, 0, BLOCK));

	pattern_fill(ch->memory, BLOCK, 1);
	iu_indirect(iu, OUT, (struct desc){ .len = 16 * COUNT(entries) }, BLOCK, entries,
		    COUNT(entries));
	expect_good(exchange(ch, iu));
	expect_pattern(ch, LUN_RAM, 0, BLOCK, 1);
}

TEST_F(rig, the_count_of_a_direct_descriptor_is_ignored)
{
	struct channel *ch = rig_host(HOST_A);
	struct iu *iu = transfer(ch, LUN_RAM, IN, 0, 3, BLOCK);

	write_pattern(ch, LUN_RAM, 0, BLOCK, 2);
	iu->bytes[6] = 0xff;
	iu->bytes[7] = 0xff;
	expect_good(exchange(ch, iu));
	ASSERT_TRUE(pattern_is(ch->memory + 3, BLOCK, 2));
}

/* A queue of writes waits in the backend, whose buffers must not be received into. */
static void check_immediate(struct __test_metadata *_metadata, u16 offset, bool srq)
{
	struct login login = rig_login(HOST_A);
	struct channel *chs[2];
	u8 data[8 * KIB];

	rig_attrib("use_srq", srq);
	rig_attrib("queue_depth", 8);
	login.imm_offset = offset;
	login.iu_len = offset + sizeof(data);
	chs[0] = rig_connect(&login);
	chs[1] = rig_sibling(chs[0]);
	ASSERT_EQ(rig_count("srq"), 2 * srq);
	make_ready(chs[0], LUN_GATED);
	make_ready(chs[0], LUN_RAM);

	rig_gate(true);
	for (u32 i = 0; i < 14; i++) {
		u32 len = sizeof(data) >> i % 5;
		struct iu *iu = command(chs[i % 2], LUN_GATED, cdb_rw(OUT, 16 * i, len));

		pattern_fill(data, len, offset + i);
		iu_immediate(iu, offset, data, len);
		submit(chs[i % 2], iu);
	}
	UNTIL(rig_at_gate() == 14);
	for (u32 i = 0; i < 64; i++) {
		struct iu *iu = command(chs[i % 2], LUN_RAM, cdb_rw(OUT, 0, BLOCK));

		iu_immediate(iu, offset, data, BLOCK);
		expect_good(exchange(chs[i % 2], iu));
	}
	rig_gate(false);
	for (u32 i = 0; i < 14; i++)
		expect_good(next_rsp(chs[i % 2]));

	ASSERT_EQ(rig_count("immediate_writes"), 14 + 64);
	for (u32 i = 0; i < 14; i++)
		expect_pattern(chs[0], LUN_GATED, 16 * i, sizeof(data) >> i % 5, offset + i);
}

TEST_F(rig, immediate_data)
{
	check_immediate(_metadata, 68, false);
}

TEST_F(rig, immediate_data_at_an_odd_offset)
{
	check_immediate(_metadata, 53, false);
}

TEST_F(rig, immediate_data_with_an_SRQ)
{
	check_immediate(_metadata, 68, true);
}

TEST_F(rig, immediate_data_with_an_SRQ_at_another_offset)
{
	check_immediate(_metadata, 84, true);
}

/* WRITE SAME(32) is the only long CDB that LIO serves. */
TEST_F(rig, a_CDB_of_32_bytes)
{
	struct channel *ch = rig_host(HOST_A);
	struct iu *iu = command(ch, LUN_GATED, CDB(0x7f, [7] = 0x18, [9] = 0x0d));
	u8 rest[16] = { [3] = 41, [15] = 2 };

	write_pattern(ch, LUN_GATED, 40, BLOCK, 3);
	write_pattern(ch, LUN_GATED, 43, BLOCK, 3);
	pattern_fill(ch->memory, BLOCK, 4);
	iu_extra_cdb(iu, rest, sizeof(rest));
	iu_direct(iu, OUT, channel_desc(ch, 0, BLOCK));
	expect_good(exchange(ch, iu));
	for (u32 lba = 40; lba <= 43; lba++)
		expect_pattern(ch, LUN_GATED, lba, BLOCK, lba == 41 || lba == 42 ? 4 : 3);
}

TEST_F(rig, the_longest_extra_CDB_moves_the_descriptor)
{
	struct channel *ch = rig_host(HOST_A);
	struct iu *iu = command(ch, LUN_RAM, cdb_rw(IN, 0, BLOCK));
	u8 rest[252] = {};

	write_pattern(ch, LUN_RAM, 0, BLOCK, 5);
	iu_extra_cdb(iu, rest, sizeof(rest));
	iu_direct(iu, IN, channel_desc(ch, 0, BLOCK));
	expect_good(exchange(ch, iu));
	ASSERT_TRUE(pattern_is(ch->memory, BLOCK, 5));

	iu = command(ch, LUN_RAM, CDB(0x7f, [7] = 252, [8] = 0x77));
	iu_extra_cdb(iu, rest, sizeof(rest));
	expect_sense(exchange(ch, iu), 0x052000);
}

static u64 submit_as(struct channel *ch, u8 attribute, struct iu *iu)
{
	iu->bytes[AT_ATTRIBUTE] = attribute;
	return submit(ch, iu);
}

TEST_F(rig, ORDERED_waits_its_turn_and_HEAD_OF_QUEUE_does_not)
{
	struct channel *ch = rig_host(HOST_A);
	u64 write, ordered, simple, head;

	make_ready(ch, LUN_GATED);
	pattern_fill(ch->memory, BLOCK, 6);
	rig_gate(true);
	write = submit_as(ch, SIMPLE, transfer(ch, LUN_GATED, OUT, 50, 0, BLOCK));
	ordered = submit_as(ch, ORDERED, transfer(ch, LUN_GATED, IN, 50, BLOCK, BLOCK));
	simple = submit_as(ch, SIMPLE, command(ch, LUN_GATED, CDB(0)));
	head = submit_as(ch, HEAD_OF_QUEUE, command(ch, LUN_GATED, CDB(0)));
	expect_good(await(ch, head));
	UNTIL(rig_at_gate() == 1);
	expect_silence(ch, 100);
	rig_gate(false);
	expect_good(await(ch, write));
	expect_good(await(ch, ordered));
	expect_good(await(ch, simple));
	ASSERT_TRUE(pattern_is(ch->memory + BLOCK, BLOCK, 6));
}

TEST_F(rig, the_ACA_attribute_is_refused)
{
	struct channel *ch = rig_host(HOST_A);

	make_ready(ch, LUN_RAM);
	expect_sense(await(ch, submit_as(ch, ACA, command(ch, LUN_RAM, CDB(0)))), 0x052400);
	expect_full_depth(ch);
}

static void check_read_residual(struct __test_metadata *_metadata, u32 buffer, u8 flag,
				u32 residual)
{
	struct channel *ch = rig_host(HOST_A);
	u32 moved = buffer < 2 * BLOCK ? buffer : 2 * BLOCK;
	struct rsp rsp;

	for (int lun = LUN_RAM; lun <= LUN_GATED; lun++) {
		write_pattern(ch, lun, 0, 2 * BLOCK, 7);
		memset(ch->memory, POISON, 4 * BLOCK);
		rsp = exchange(ch, command_with(ch, lun, cdb_rw(IN, 0, 2 * BLOCK), IN, 0, buffer));
		ASSERT_EQ(rsp.status, GOOD);
		ASSERT_EQ(rsp.flags, flag);
		ASSERT_EQ(rsp.residual, residual);
		ASSERT_TRUE(pattern_is(ch->memory, moved, 7));
		ASSERT_TRUE(all_bytes(ch->memory + moved, 4 * BLOCK - moved, POISON));
	}
}

TEST_F(rig, a_read_into_a_larger_buffer_reports_UNDER)
{
	check_read_residual(_metadata, 3 * BLOCK, DIUNDER, BLOCK);
}

TEST_F(rig, a_read_into_a_smaller_buffer_reports_OVER_and_stays_inside_it)
{
	check_read_residual(_metadata, 700, DIOVER, 324);
	check_read_residual(_metadata, 0, DIOVER, 2 * BLOCK);
}

TEST_F(rig, a_write_whose_buffer_does_not_match_reports_it_and_writes_nothing)
{
	struct channel *ch = rig_host(HOST_A);
	struct cdb cdb = cdb_rw(OUT, 0, 2 * BLOCK);
	struct rsp over, under;

	write_pattern(ch, LUN_RAM, 0, 4 * BLOCK, 8);
	over = exchange(ch, command_with(ch, LUN_RAM, cdb, OUT, 0, 700));
	under = exchange(ch, command_with(ch, LUN_RAM, cdb, OUT, 0, 3 * BLOCK));
	expect_sense(over, WRONG_BUFFER);
	expect_sense(under, WRONG_BUFFER);
	expect_pattern(ch, LUN_RAM, 0, 4 * BLOCK, 8);
	if (rig_old_lio())
		SKIP(return, "it is refused, but this kernel's LIO counts no residual");
	ASSERT_EQ(over.flags, SNSVALID | DOOVER);
	ASSERT_EQ(over.residual, 324);
	ASSERT_EQ(under.flags, SNSVALID | DOUNDER);
	ASSERT_EQ(under.residual, BLOCK);
}

TEST_F(rig, a_blocked_backend_stalls_only_its_own_commands)
{
	struct channel *ch = rig_host(HOST_A);
	u64 stuck;

	make_ready(ch, LUN_SLEEPY);
	rig_gate(true);
	stuck = submit(ch, transfer(ch, LUN_SLEEPY, OUT, 4096, 0, 4 * KIB));
	UNTIL(rig_at_gate());
	write_pattern(ch, LUN_RAM, 0, 64 * KIB, 9);
	expect_pattern(ch, LUN_RAM, 0, 64 * KIB, 9);
	rig_gate(false);
	expect_good(await(ch, stuck));
}

TEST_HARNESS_MAIN
