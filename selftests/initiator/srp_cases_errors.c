// SPDX-License-Identifier: GPL-2.0
/* IUs that break the rules, in the order of the table in Documentation/conformance.rst. */
#include <sys/stat.h>

#include "cases.h"

#define TABLE (64 * KIB)

static struct channel *small_channel(u8 flags)
{
	struct login login = rig_login(HOST_A);

	login.flags = flags;
	login.iu_len = 600;
	login.memory_bytes = 4 * KIB;
	return rig_connect(&login);
}

/* On a new channel. The descriptors in @iu are never followed. */
static void expect_logout(const struct iu *iu, int reason)
{
	struct channel *ch = small_channel(LOGIN_IMMEDIATE);

	submit(ch, iu);
	expect_end(ch, reason);
	channel_close(ch);
}

static void expect_logout_for(u8 opcode, size_t len, int reason)
{
	struct iu iu;

	iu_header(&iu, opcode, 1, len);
	expect_logout(&iu, reason);
}

static struct iu *with_formats(u8 formats, size_t len)
{
	static struct iu iu;

	iu_header(&iu, OP_CMD, 1, len);
	iu.bytes[AT_FORMATS] = formats;
	return &iu;
}

TEST_F(rig, an_IU_shorter_than_its_fixed_part)
{
	u64 before = rig_sum("journal", "count", "cause=protocol_error");

	expect_logout_for(OP_CMD, 0, 8);
	expect_logout_for(OP_I_LOGOUT, 15, 8);
	expect_logout_for(OP_CMD, 47, 8);
	expect_logout_for(OP_TSK_MGMT, 47, 8);
	UNTIL(rig_sum("journal", "count", "cause=protocol_error") == before + 4);
}

TEST_F(rig, an_IU_longer_than_the_receive_buffer)
{
	expect_logout(with_formats(0, 9000), -1);
}

TEST_F(rig, an_IU_longer_than_needed_with_reserved_bits_set)
{
	static const u8 reserved[] = { 2, 3, 4, 16, 17, 18, 19, 28, 30 };
	struct channel *ch = rig_host(HOST_A);
	struct iu *iu = transfer(ch, LUN_RAM, IN, 0, 0, BLOCK);

	write_pattern(ch, LUN_RAM, 0, BLOCK, 1);
	for (size_t i = 0; i < COUNT(reserved); i++)
		iu->bytes[reserved[i]] = 0xff;
	iu->bytes[AT_ATTRIBUTE] = 0xf8;
	iu->bytes[AT_EXTRA_CDB] = 0x03;
	memset(iu->bytes + iu->len, 0xff, ch->max_it_iu - iu->len);
	iu->len = ch->max_it_iu;
	expect_good(exchange(ch, iu));
	ASSERT_TRUE(pattern_is(ch->memory, BLOCK, 1));

	iu = management(ch, LUN_RAM, ABORT_TASK, 0);
	memset(iu->bytes + 1, 0xff, 7);
	memset(iu->bytes + 40, 0xff, 60);
	iu->len = 100;
	expect_code(exchange(ch, iu), 0);
}

TEST_F(rig, an_opcode_that_no_initiator_sends_on_a_channel)
{
	static const u8 opcodes[] = { 0x00, 0x04, 0x80, 0x81, 0x82, 0xc0, 0xc1, 0xc2 };

	for (size_t i = 0; i < COUNT(opcodes); i++)
		expect_logout_for(opcodes[i], 64, 2);
}

TEST_F(rig, a_response_to_no_request)
{
	expect_logout_for(0x41, 16, 3);
	expect_logout_for(0x42, 16, 3);
}

TEST_F(rig, a_bad_descriptor_format)
{
	struct channel *ch = small_channel(0);

	submit(ch, with_formats(0x30, 100));
	expect_end(ch, 6);
	expect_logout(with_formats(0x40, 100), 6);
	expect_logout(with_formats(0x04, 100), 7);
	expect_logout(with_formats(0x03, 100), 7);
}

TEST_F(rig, a_part_that_runs_past_the_end)
{
	struct iu *iu = with_formats(0, 51);

	iu->bytes[AT_EXTRA_CDB] = 4;
	expect_logout(iu, 8);
	expect_logout(with_formats(0x10, 63), 8);
	iu = with_formats(0x02, 68 + 2 * 16 - 1);
	iu->bytes[7] = 2;
	expect_logout(iu, 8);

	iu = with_formats(0x30, 68 + BLOCK - 1);
	put_be(iu->bytes, AT_DESC, 4, BLOCK);
	expect_logout(iu, 8);
	put_be(iu->bytes, AT_DESC, 4, 0xffffffff - 60);
	expect_logout(iu, 8);
}

TEST_F(rig, immediate_data_that_overlaps_its_descriptor)
{
	struct iu *iu = with_formats(0x30, 200);

	iu->bytes[AT_EXTRA_CDB] = 20;
	put_be(iu->bytes, AT_DESC + 20, 4, 16);
	expect_logout(iu, 8);
}

/* Has @spoil damage a good command of two blocks in four pieces, in each direction. */
static void expect_illegal(struct __test_metadata *_metadata,
			   void (*spoil)(struct channel *ch, struct iu *iu), u8 count)
{
	struct channel *ch = rig_host(HOST_A);

	write_pattern(ch, LUN_RAM, 0, 2 * BLOCK, 2);
	for (enum direction direction = OUT; direction <= IN; direction++) {
		struct iu *iu = command(ch, LUN_RAM, cdb_rw(direction, 0, 2 * BLOCK));
		bool reversed;

		memset(ch->memory, POISON, 2 * BLOCK);
		add_table(ch, iu, direction, TABLE, 4, BLOCK / 2, count);
		spoil(ch, iu);
		reversed = iu->bytes[AT_CDB] == cdb_rw(direction == IN ? OUT : IN, 0, 0).bytes[0];
		expect_sense(exchange(ch, iu), reversed ? WRONG_BUFFER : BAD_FIELD_IN_IU);
		ASSERT_EQ(ch->credits, ch->granted);
		ASSERT_TRUE(all_bytes(ch->memory, 2 * BLOCK, POISON));
	}
	expect_pattern(ch, LUN_RAM, 0, 2 * BLOCK, 2);
}

#define ILLEGAL(name, count, ...)						\
	static void spoil_##name(struct channel *ch __attribute__((unused)),	\
				 struct iu *iu __attribute__((unused)))		\
	{									\
		__VA_ARGS__;							\
	}									\
	TEST_F(rig, name)							\
	{									\
		expect_illegal(_metadata, spoil_##name, count);			\
	}

#define TABLE_LENGTH(value)	put_be(iu->bytes, AT_DESC + 12, 4, value)
#define TOTAL(value)		put_be(iu->bytes, AT_DESC + 16, 4, value)
#define ENTRY(index, value)	put_be(iu->bytes, AT_DESC + 32 + 16 * (index), 4, value)
#define FETCHED(index, value)	put_be(ch->memory, TABLE + 12 + 16 * (index), 4, value)

ILLEGAL(a_table_of_no_length, 0, TABLE_LENGTH(0))
ILLEGAL(a_table_length_that_is_no_multiple_of_16, 4, TABLE_LENGTH(65))
ILLEGAL(a_table_shorter_than_its_count, 4, TABLE_LENGTH(48))
ILLEGAL(a_table_of_4097_entries, 4, TABLE_LENGTH(16 * 4097))
ILLEGAL(entries_that_do_not_sum_to_the_total, 4, ENTRY(3, 255))
ILLEGAL(entries_whose_sum_wraps_to_the_total, 4, ENTRY(0, 0x80000100), ENTRY(1, 0x80000100))
ILLEGAL(fetched_entries_that_do_not_sum_to_the_total, 1, FETCHED(3, 257))
ILLEGAL(fetched_entries_whose_sum_wraps, 0, FETCHED(0, 0x80000100), FETCHED(1, 0x80000100))
ILLEGAL(a_transfer_over_16_MiB, 4, ENTRY(3, 16 * MIB + 1 - 768), TOTAL(16 * MIB + 1))
ILLEGAL(a_long_CDB_that_the_IU_does_not_hold, 4, iu->bytes[AT_CDB] = 0x7f, iu->bytes[39] = 24)
ILLEGAL(a_direction_that_contradicts_the_opcode, 4, iu->bytes[AT_CDB] ^= 0x28 ^ 0x2a)

TEST_F(rig, a_bidirectional_command)
{
	struct channel *ch = rig_host(HOST_A);
	struct iu *iu = command_with(ch, LUN_RAM, CDB(0x53, [8] = 1), OUT, 0, BLOCK);

	write_pattern(ch, LUN_RAM, 0, BLOCK, 3);
	memset(ch->memory, POISON, 2 * BLOCK);
	iu_direct(iu, IN, channel_desc(ch, BLOCK, BLOCK));
	expect_sense(exchange(ch, iu), BAD_FIELD_IN_IU);
	ASSERT_TRUE(all_bytes(ch->memory, 2 * BLOCK, POISON));
	expect_pattern(ch, LUN_RAM, 0, BLOCK, 3);
	expect_full_depth(ch);
}

TEST_F(rig, a_reserved_task_attribute)
{
	struct channel *ch = rig_host(HOST_A);

	write_pattern(ch, LUN_RAM, 0, BLOCK, 4);
	for (u8 attribute = 3; attribute <= 7; attribute += attribute == 3 ? 2 : 1) {
		struct iu *iu = transfer(ch, LUN_RAM, OUT, 0, 0, BLOCK);
		struct rsp rsp;

		iu->bytes[AT_ATTRIBUTE] = attribute;
		rsp = exchange(ch, iu);
		ASSERT_EQ(rsp.code, 2);
		ASSERT_EQ(rsp.status, CHECK_CONDITION);
		ASSERT_EQ(rsp.sense, BAD_FIELD_IN_IU);
	}
	expect_pattern(ch, LUN_RAM, 0, BLOCK, 4);
}

TEST_F(rig, functions_other_than_aborts_and_LUN_RESET_are_not_supported)
{
	struct channel *ch = rig_host(HOST_A);

	for (unsigned int function = 0; function < 256; function++)
		if (function != ABORT_TASK && function != ABORT_TASK_SET &&
		    function != CLEAR_TASK_SET && function != LUN_RESET)
			expect_code(exchange(ch, management(ch, LUN_RAM, function, 0)), 4);
	expect_full_depth(ch);
}

TEST_F(rig, ABORT_TASK_for_a_tag_not_in_progress)
{
	struct channel *ch = rig_host(HOST_A);

	make_ready(ch, LUN_RAM);
	expect_code(exchange(ch, management(ch, LUN_RAM, ABORT_TASK, ch->last_tag)), 0);
	expect_code(exchange(ch, management(ch, LUN_RAM, ABORT_TASK, ch->last_tag + 1)), 0);
	expect_full_depth(ch);
}

TEST_F(rig, an_unknown_LUN)
{
	struct channel *ch = rig_host(HOST_A);
	struct iu *iu = command(ch, LUN_UNMAPPED, CDB(0));

	expect_sense(exchange(ch, iu), 0x052500);
	memset(iu->bytes + 20, 0xff, 8);
	expect_sense(exchange(ch, iu), 0x052500);
	expect_code(exchange(ch, management(ch, LUN_UNMAPPED, ABORT_TASK, 0)), 5);
	expect_code(exchange(ch, management(ch, LUN_UNMAPPED, LUN_RESET, 0)), 5);
	expect_full_depth(ch);
}

/* A host whose LUN 0 has been taken away must not be handed other data for its disk's. */
TEST_F(rig, an_unmapped_LUN_0_answers_only_the_scan)
{
	struct login login = rig_login(HOST_WITHOUT_LUNS);
	struct channel *ch;
	char acl[256];

	snprintf(acl, sizeof(acl), "%s/acls/0x%016x%016lx", rig_env("TPG"), HOST_WITHOUT_LUNS,
		 login.initiator[1]);
	ASSERT_EQ(mkdir(acl, 0755), 0);
	ch = rig_connect(&login);
	expect_sense(exchange(ch, transfer(ch, 0, IN, 0, 0, BLOCK)), 0x052500);
	expect_sense(exchange(ch, command_with(ch, 0, CDB(0x25), IN, 0, 8)), 0x052500);
	expect_sense(exchange(ch, command(ch, 0, CDB(0))), 0x052500);
	ASSERT_EQ(exchange(ch, transfer(ch, 0, OUT, 0, 0, BLOCK)).status, CHECK_CONDITION);

	expect_good(exchange(ch, command_with(ch, 0, CDB(0x12, [4] = 36), IN, 0, 36)));
	ASSERT_EQ(ch->memory[0], 0x3f);
	ASSERT_EQ(exchange(ch, command_with(ch, 0, CDB(0xa0, [8] = 2), IN, 0, BLOCK)).status, GOOD);
	ASSERT_EQ(rmdir(acl), 0);
}

TEST_F(rig, a_tag_that_is_in_use)
{
	struct channel *ch = rig_host(HOST_A);

	write_pattern(ch, LUN_RAM, 0, BLOCK, 5);
	make_ready(ch, LUN_GATED);
	rig_gate(true);
	ch->last_tag = submit(ch, transfer(ch, LUN_GATED, IN, 0, 0, BLOCK)) - 1;
	submit(ch, transfer(ch, LUN_RAM, OUT, 0, 0, BLOCK));
	expect_end(ch, 0);
	expect_pattern(rig_host(HOST_B), LUN_RAM, 0, BLOCK, 5);
}

static struct channel *overdraw(int beyond)
{
	struct channel *ch;

	rig_attrib("queue_depth", 4);
	ch = rig_host(HOST_A);
	make_ready(ch, LUN_GATED);
	rig_gate(true);
	while (ch->credits > -beyond)
		submit(ch, transfer(ch, LUN_GATED, IN, 0, 0, BLOCK));
	return ch;
}

TEST_F(rig, eight_requests_without_credit_are_served)
{
	struct channel *ch = overdraw(8);

	UNTIL(rig_at_gate() == 12);
	rig_gate(false);
	for (int i = 0; i < 12; i++)
		expect_good(next_rsp(ch));
	expect_full_depth(ch);
}

TEST_F(rig, a_ninth_request_without_credit)
{
	expect_end(overdraw(9), 0);
}

TEST_F(rig, a_bad_key_or_address)
{
	write_pattern(rig_host(HOST_B), LUN_RAM, 0, BLOCK, 6);
	for (int i = 0; i < 3; i++) {
		struct channel *ch = small_channel(0);
		struct desc bad = channel_desc(ch, i == 1 ? 64 * KIB : 0, i == 2 ? 16 : BLOCK);
		struct iu *iu = command(ch, LUN_RAM, cdb_rw(i == 1 ? IN : OUT, 0, BLOCK));

		make_ready(ch, LUN_RAM);
		bad.rkey ^= i == 1 ? 0 : 0x55;
		if (i == 2)
			iu_indirect(iu, OUT, bad, BLOCK, NULL, 0);
		else
			iu_direct(iu, i == 1 ? IN : OUT, bad);
		submit(ch, iu);
		expect_end(ch, -1);
	}
	expect_pattern(rig_host(HOST_B), LUN_RAM, 0, BLOCK, 6);
}

TEST_HARNESS_MAIN
