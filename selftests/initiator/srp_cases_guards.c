// SPDX-License-Identifier: GPL-2.0
/* The guards around LIO: COMPARE AND WRITE, protection information and reservations. */
#include "cases.h"

#define COUNTER	100
#define RESERVE_6	CDB(0x16)
#define RELEASE_6	CDB(0x17)

static void clear_counter(struct channel *ch, u8 lun)
{
	u8 zeros[BLOCK] = {};

	expect_good(exchange(ch, immediate(ch, lun, cdb_rw(OUT, COUNTER, BLOCK), zeros, BLOCK)));
}

/* Both are at the disk before either can read it. */
static void race(struct __test_metadata *_metadata, struct channel *a, struct channel *b)
{
	make_ready(a, LUN_GATED);
	make_ready(b, LUN_GATED);
	clear_counter(a, LUN_GATED);
	for (u32 round = 0; round < 3; round++) {
		u64 before = rig_count("commands");
		int winners;

		rig_gate(true);
		submit(a, compare_and_write(a, LUN_GATED, COUNTER, round, round + 1));
		submit(b, compare_and_write(b, LUN_GATED, COUNTER, round, round + 1));
		UNTIL(rig_count("commands") == before + 2 && rig_at_gate());
		expect_silence(a, 30);
		rig_gate(false);
		winners = !next_rsp(a).status + !next_rsp(b).status;
		ASSERT_EQ(winners, 1);
	}
}

static struct rsp try_counter(struct channel *ch, u8 lun)
{
	return await(ch, submit(ch, compare_and_write(ch, lun, COUNTER, 0, 0)));
}

TEST_F(rig, one_COMPARE_AND_WRITE_wins_after_a_conflict)
{
	struct channel *a = rig_host(HOST_A), *b = rig_host(HOST_B);

	make_ready(a, LUN_GATED);
	expect_good(exchange(b, command(b, LUN_GATED, RESERVE_6)));
	ASSERT_EQ(try_counter(a, LUN_GATED).status, CONFLICT);
	expect_good(exchange(b, command(b, LUN_GATED, RELEASE_6)));
	race(_metadata, a, b);
}

TEST_F(rig, one_COMPARE_AND_WRITE_wins_after_a_unit_attention)
{
	struct channel *a = rig_host(HOST_A), *b = rig_host(HOST_B);

	expect_code(exchange(a, management(a, LUN_GATED, LUN_RESET, 0)), 0);
	ASSERT_TRUE(UNIT_ATTENTION(try_counter(a, LUN_GATED)));
	race(_metadata, a, b);
}

TEST_F(rig, one_COMPARE_AND_WRITE_wins_after_an_ALUA_state)
{
	struct channel *a = rig_host(HOST_A), *b = rig_host(HOST_B);
	struct rsp rsp;

	rig_put(rig_env("GATED_ALUA_STATE"), "2");
	rsp = exchange(a, compare_and_write(a, LUN_GATED, COUNTER, 0, 0));
	rig_put(rig_env("GATED_ALUA_STATE"), "0");
	expect_sense(rsp, 0x02040b);
	race(_metadata, a, b);
}

/* The second would hang if the first had kept the device's semaphore. */
TEST_F(rig, a_COMPARE_AND_WRITE_whose_read_fails_ends_quietly)
{
	struct channel *ch = rig_host(HOST_A);

	make_ready(ch, LUN_BROKEN);
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(try_counter(ch, LUN_BROKEN).status, CHECK_CONDITION);
}

TEST_F(rig, what_would_spoil_protection_information_is_refused)
{
	struct channel *ch = rig_host(HOST_A);
	struct iu *iu;

	clear_counter(ch, LUN_PROTECTED);
	expect_sense(try_counter(ch, LUN_PROTECTED), BAD_FIELD_IN_CDB);
	for (enum direction dir = OUT; dir <= IN; dir++) {
		iu = transfer(ch, LUN_PROTECTED, dir, COUNTER, 0, BLOCK);
		iu->bytes[AT_CDB + 1] = 1 << 5;		/* WRPROTECT or RDPROTECT */
		expect_sense(exchange(ch, iu), BAD_FIELD_IN_CDB);
	}
	ASSERT_TRUE(all_bytes(read_blocks(ch, LUN_PROTECTED, COUNTER, BLOCK), BLOCK, 0));
}

TEST_F(rig, a_protected_disk_takes_transfers_of_no_blocks)
{
	struct channel *ch = rig_host(HOST_A);

	for (enum direction dir = OUT; dir <= IN; dir++) {
		struct iu *iu = command(ch, LUN_PROTECTED, cdb_rw(dir, COUNTER, 0));

		expect_good(exchange(ch, iu));
	}
}

static u8 status_of_read(struct channel *ch)
{
	return exchange(ch, transfer(ch, LUN_SPARE, IN, 0, 0, BLOCK)).status;
}

static void close_and_wait(struct channel *ch, u64 left)
{
	channel_close(ch);
	UNTIL(rig_count("queue_depth") == left * ch->granted);
}

TEST_F(rig, RESERVE_6_lasts_as_long_as_the_session)
{
	struct channel *first = rig_host(HOST_A), *second = rig_sibling(first);
	struct channel *other = rig_host(HOST_B);

	expect_good(exchange(first, command(first, LUN_SPARE, RESERVE_6)));
	close_and_wait(first, 2);
	ASSERT_EQ(status_of_read(other), CONFLICT);
	ASSERT_EQ(status_of_read(second), GOOD);
	close_and_wait(second, 1);
	ASSERT_EQ(status_of_read(other), GOOD);
}

/* proto_hosts.sh has given the second target an ACL for a whole subnet. */
TEST_F(rig, hosts_that_may_share_an_ACL_cannot_reserve)
{
	struct channel *ch = rig_host_elsewhere(HOST_WITHOUT_LUNS);

	expect_sense(exchange(ch, reserve_out(ch, LUN_SPARE, PR_REGISTER, 0, 1)), BAD_OPCODE);
	expect_sense(exchange(ch, command(ch, LUN_SPARE, RESERVE_6)), BAD_OPCODE);
	write_pattern(ch, LUN_SPARE, 0, BLOCK, 1);
}

TEST_HARNESS_MAIN
