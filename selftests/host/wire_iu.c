// SPDX-License-Identifier: GPL-2.0
/* Commands in, responses out. */

#include "wire.h"

#define IMM_OFFSET 68

static u8 bytes[8192];
static struct srpt_iu iu;

/* A READ(10) or WRITE(10) of LUN 3 with no descriptor yet. */
static void start_cmd(u8 out_format, u8 in_format, u8 count)
{
	memset(bytes, 0, sizeof(bytes));
	bytes[0] = SRPT_OP_CMD;
	bytes[5] = out_format << 4 | in_format;
	bytes[out_format ? 6 : 7] = count;
	bytes[21] = 3;
	bytes[32] = out_format ? 0x2a : 0x28;
}

/* Returns the IU's length. Entry N is 512 bytes times N + 1. */
static size_t indirect_cmd(u32 entries, u8 present)
{
	u32 i;

	start_cmd(0, SRPT_FORMAT_INDIRECT, present);
	put_be(bytes, 60, 4, 16ULL * entries);
	put_be(bytes, 64, 4, 256ULL * entries * (entries + 1));
	for (i = 0; i < present; i++)
		put_be(bytes, 68 + 16 * i + 12, 4, 512ULL * (i + 1));
	return 68 + 16 * present;
}

static enum srpt_verdict parse(size_t len)
{
	return srpt_iu_parse(bytes, len, IMM_OFFSET, &iu);
}

static void expect_logout(struct __test_metadata *_metadata, size_t len, u8 reason)
{
	ASSERT_EQ(parse(len), SRPT_IU_FATAL);
	ASSERT_EQ(iu.logout_reason, reason);
}

TEST(direct_descriptor_ignores_its_count)
{
	int count;

	for (count = 0; count < 256; count += 85) {
		start_cmd(0, SRPT_FORMAT_DIRECT, count);
		put_be(bytes, 60, 4, 4096);
		ASSERT_EQ(parse(64), SRPT_IU_VALID);
		ASSERT_TRUE(iu.lun == 3 && iu.dir == SRPT_DIR_IN && iu.nr_descs == 1);
		ASSERT_EQ(iu.data_len, 4096);
		expect_logout(_metadata, 63, SRPT_LOGOUT_BAD_LENGTH);
	}
}

TEST(indirect_table_is_used_in_place_or_fetched)
{
	ASSERT_EQ(parse(indirect_cmd(255, 255)), SRPT_IU_VALID);
	ASSERT_TRUE((const u8 *)iu.descs == bytes + 68 && !iu.table && iu.nr_descs == 255);
	ASSERT_EQ(parse(indirect_cmd(20, 12)), SRPT_IU_VALID);
	ASSERT_TRUE((const u8 *)iu.table == bytes + 48 && !iu.descs && iu.nr_descs == 20);
	expect_logout(_metadata, indirect_cmd(3, 3) - 1, SRPT_LOGOUT_BAD_LENGTH);
}

TEST(inconsistent_table_moves_no_data)
{
	static const u32 table_bytes[] = { 0, 32, 49, 16 * (SRPT_MAX_TABLE_ENTRIES + 1) };
	size_t i, len;

	for (i = 0; i < ARRAY_SIZE(table_bytes); i++) {
		len = indirect_cmd(3, 3);
		put_be(bytes, 60, 4, table_bytes[i]);
		ASSERT_EQ(parse(len), SRPT_IU_ILLEGAL);
	}

	/* These lengths give the total only if their sum wraps. */
	len = indirect_cmd(2, 2);
	put_be(bytes, 80, 4, 0xffffffff);
	put_be(bytes, 96, 4, 1537);
	ASSERT_EQ(parse(len), SRPT_IU_ILLEGAL);
}

TEST(transfer_limit_is_exact)
{
	start_cmd(SRPT_FORMAT_DIRECT, 0, 0);
	put_be(bytes, 60, 4, 16 << 20);
	ASSERT_EQ(parse(64), SRPT_IU_VALID);
	put_be(bytes, 60, 4, (16 << 20) + 1);
	ASSERT_EQ(parse(64), SRPT_IU_ILLEGAL);
}

TEST(immediate_data_must_be_granted_and_present)
{
	start_cmd(SRPT_FORMAT_IMMEDIATE, 0, 0);
	put_be(bytes, 48, 4, 512);
	ASSERT_EQ(parse(IMM_OFFSET + 512), SRPT_IU_VALID);
	ASSERT_TRUE(iu.imm == bytes + IMM_OFFSET && iu.data_len == 512 && iu.dir == SRPT_DIR_OUT);
	expect_logout(_metadata, IMM_OFFSET + 511, SRPT_LOGOUT_BAD_LENGTH);

	ASSERT_EQ(srpt_iu_parse(bytes, IMM_OFFSET + 512, 0, &iu), SRPT_IU_FATAL);
	ASSERT_EQ(iu.logout_reason, SRPT_LOGOUT_BAD_OUT_FORMAT);

	/* A longer CDB pushes the descriptor into the data. */
	bytes[31] = 20;
	expect_logout(_metadata, IMM_OFFSET + 512, SRPT_LOGOUT_BAD_LENGTH);

	start_cmd(0, SRPT_FORMAT_IMMEDIATE, 0);
	expect_logout(_metadata, IMM_OFFSET + 512, SRPT_LOGOUT_BAD_IN_FORMAT);
}

TEST(long_cdb_must_be_all_there)
{
	start_cmd(0, 0, 0);
	bytes[32] = 0x7f;
	bytes[39] = 24;
	bytes[31] = 16;
	ASSERT_EQ(parse(64), SRPT_IU_VALID);
	bytes[31] = 12;
	ASSERT_EQ(parse(64), SRPT_IU_ILLEGAL);
}

TEST(every_opcode_has_its_verdict)
{
	int opcode;

	for (opcode = 0; opcode < 256; opcode++) {
		start_cmd(0, 0, 0);
		bytes[0] = opcode;
		if (opcode >= SRPT_OP_TSK_MGMT && opcode <= SRPT_OP_I_LOGOUT) {
			ASSERT_EQ(parse(48), SRPT_IU_VALID);
		} else if (opcode == SRPT_OP_CRED_RSP || opcode == SRPT_OP_AER_RSP) {
			expect_logout(_metadata, 48, SRPT_LOGOUT_STRAY_RESPONSE);
		} else {
			expect_logout(_metadata, 48, SRPT_LOGOUT_BAD_OPCODE);
		}
		expect_logout(_metadata, 15, SRPT_LOGOUT_BAD_LENGTH);
	}
}

static void check_within(struct __test_metadata *_metadata, const u8 *base, size_t len,
			 const void *part, size_t part_len)
{
	ASSERT_TRUE(!part ||
		    ((const u8 *)part >= base && (const u8 *)part + part_len <= base + len));
}

TEST(no_accepted_command_points_outside_itself)
{
	int round, changes, accepted = 0;
	size_t len;
	u8 *copy;

	for (round = 0; round < 100000; round++) {
		len = indirect_cmd(1 + random_below(5), random_below(6)) + random_below(40);
		if (random_below(2))
			bytes[5] = random_below(4) << 4 | random_below(2);
		for (changes = (int)random_below(4); changes; changes--)
			bytes[random_below(len)] = random_below(1U << random_below(9));
		copy = malloc(len);
		ASSERT_NE(copy, NULL);
		memcpy(copy, bytes, len);

		if (srpt_iu_parse(copy, len, IMM_OFFSET, &iu) == SRPT_IU_VALID) {
			check_within(_metadata, copy, len, iu.descs,
				     iu.nr_descs * sizeof(*iu.descs));
			check_within(_metadata, copy, len, iu.table, sizeof(*iu.table));
			check_within(_metadata, copy, len, iu.imm, iu.data_len);
			ASSERT_EQ(!!iu.descs + !!iu.table + !!iu.imm, !!iu.data_len);
			accepted += !!iu.data_len;
		}
		free(copy);
	}
	ASSERT_GT(accepted, 10000);
}

TEST(response_carries_only_what_its_flags_name)
{
	struct srpt_result result = { .residual = 512, .residual_flag = SRPT_RSP_DIUNDER };

	memset(bytes, 0xff, sizeof(bytes));
	ASSERT_EQ(srpt_rsp_build(bytes, 0, 5, &result, NULL), 36);
	ASSERT_EQ(get_be(bytes, 0, 8), 0xc100000000000005);
	ASSERT_EQ(get_be(bytes, 16, 4), 0x2000);
	ASSERT_EQ(get_be(bytes, 20, 8), 512);
	ASSERT_EQ(get_be(bytes, 28, 8), 0);

	result.residual_flag = SRPT_RSP_DOOVER;
	srpt_rsp_build(bytes, 0, 5, &result, NULL);
	ASSERT_EQ(get_be(bytes, 20, 8), 512ULL << 32);
}

TEST(sense_follows_the_response_code_and_is_cut_to_fit)
{
	struct srpt_result result = { .status = 2, .sense_len = 96, .has_code = true, .code = 2 };
	u8 sense[96];

	memset(sense, 0x70, sizeof(sense));
	ASSERT_EQ(srpt_rsp_build(bytes, 0, 1, &result, sense), 132);
	ASSERT_EQ(get_be(bytes, 18, 2), 0x0302);
	ASSERT_EQ(get_be(bytes, 28, 4), 92);
	ASSERT_EQ(get_be(bytes, 32, 4), 4);
	ASSERT_EQ(get_be(bytes, 36, 4), 2);
	ASSERT_EQ(memcmp(bytes + 40, sense, 92), 0);

	result = (struct srpt_result){ .status = 2, .sense_len = 18 };
	ASSERT_EQ(srpt_rsp_build(bytes, 0, 1, &result, sense), 56);
	ASSERT_EQ(get_be(bytes, 28, 4), 18);
	ASSERT_EQ(get_be(bytes, 52, 4), 0x70700000);
}

TEST(no_command_with_data_out_passes_for_harmless)
{
	u8 cdb[16] = {};
	int opcode;

	for (opcode = 0; opcode < 256; opcode++) {
		cdb[0] = opcode;
		ASSERT_TRUE(srpt_cdb_dir(cdb) != SRPT_DIR_OUT || !srpt_cdb_preserves_medium(cdb))
			TH_LOG("opcode %#x", opcode);
	}
	cdb[0] = 0x04;	/* FORMAT UNIT needs no data */
	ASSERT_FALSE(srpt_cdb_preserves_medium(cdb));
}

TEST_HARNESS_MAIN
