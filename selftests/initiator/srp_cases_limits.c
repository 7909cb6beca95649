// SPDX-License-Identifier: GPL-2.0
/* The limits in Documentation/security.rst. Needs the software InfiniBand adapter. */
#include "cases.h"

#define PIECE (512 * KIB)

/* Every entry is the same memory. */
static struct iu *largest(struct channel *ch, enum direction direction)
{
	struct iu *iu = command(ch, LUN_RAM, cdb_rw(direction, 0, 16 * MIB));
	struct desc entries[16 * MIB / PIECE];

	for (size_t i = 0; i < COUNT(entries); i++)
		entries[i] = channel_desc(ch, 0, PIECE);
	iu_indirect(iu, direction, (struct desc){ .len = 16 * COUNT(entries) }, 16 * MIB, entries,
		    COUNT(entries));
	return iu;
}

TEST_F(rig, a_transfer_of_16_MiB)
{
	struct channel *ch = rig_host(HOST_A);
	u32 last = (16 * MIB - PIECE) / BLOCK;

	pattern_fill(ch->memory, PIECE, 1);
	expect_good(exchange(ch, largest(ch, OUT)));
	expect_pattern(ch, LUN_RAM, last, SCRATCH_BYTES, 1);
	write_pattern(ch, LUN_RAM, last, SCRATCH_BYTES, 2);
	expect_good(exchange(ch, largest(ch, IN)));
	ASSERT_TRUE(pattern_is(ch->memory, SCRATCH_BYTES, 2));
}

TEST_F(rig, the_Block_Limits_page_states_that_limit)
{
	struct channel *ch = rig_host(HOST_A);
	struct iu *iu = command_with(ch, LUN_RAM, CDB(0x12, 1, 0xb0, 0, 64), IN, 0, 64);

	ASSERT_EQ(exchange(ch, iu).status, GOOD);
	ASSERT_EQ(get_be(ch->memory, 8, 4), 16 * MIB / BLOCK);
}

TEST_F(rig, a_host_that_withholds_its_data_pins_an_eighth_and_stops_nobody)
{
	struct channel *ch = rig_host(HOST_A), *other;
	u64 before, limit = rig_sum("pool", "limit_bytes", "swib0");

	make_ready(ch, LUN_RAM);
	before = rig_count("commands");
	rig_stall(true);
	while (ch->credits)
		submit(ch, largest(ch, OUT));
	UNTIL(rig_count("commands") == before + ch->granted);
	ASSERT_LE(rig_sum("pool", "bytes", "") - rig_sum("pool", "idle_bytes", ""), limit / 8);

	other = rig_host(HOST_B);
	expect_good(exchange(other, immediate(other, LUN_RAM, cdb_rw(OUT, 0, 4 * KIB),
					      other->memory, 4 * KIB)));
	channel_close(ch);
	UNTIL(rig_sum("pool", "bytes", "") == rig_sum("pool", "idle_bytes", ""));
}

TEST_F(rig, as_many_aborts_may_wait_as_there_are_credits)
{
	struct channel *ch = rig_host(HOST_A);
	u64 read;

	make_ready(ch, LUN_GATED);
	rig_gate(true);
	read = submit(ch, transfer(ch, LUN_GATED, IN, 0, 0, BLOCK));
	UNTIL(rig_at_gate() == 1);
	while (ch->credits)
		submit(ch, management(ch, LUN_GATED, ABORT_TASK, read));
	UNTIL(rig_count("aborts") == ch->granted - 1U);
	rig_gate(false);
	for (int i = 1; i < ch->granted; i++)
		expect_code(next_rsp(ch), 0);
	expect_full_depth(ch);
}

static struct login frugal_login(void)
{
	struct login login = rig_login(HOST_A);

	rig_attrib("queue_depth", 3);
	login.iu_len = 64;
	login.flags = 0;
	login.memory_bytes = 4 * KIB;
	return login;
}

static void expect_refusal(struct __test_metadata *_metadata, const struct login *login, u32 code)
{
	struct channel *ch = rig_request(login);

	ASSERT_EQ(channel_answer(ch, PATIENCE_MS), RAWRC_REJ);
	ASSERT_EQ(ch->reason, code);
}

TEST_F(rig, a_host_gets_32_channels_and_a_relogin_gets_them_again)
{
	struct login login = frugal_login();

	for (int round = 0; round < 2; round++) {
		struct channel *first = rig_connect(&login), *last = first;

		for (int i = 1; i < 32; i++)
			last = rig_sibling(first);
		expect_refusal(_metadata, &last->login, 0x00010006);
		make_ready(last, LUN_RAM);
	}
}

TEST_F(rig, a_host_may_leave_128_channels_behind_a_blocked_backend)
{
	struct login login = frugal_login();

	make_ready(rig_connect(&login), LUN_GATED);
	rig_gate(true);
	for (unsigned int i = 1; i <= 128; i++) {
		struct channel *ch = rig_connect(&login);

		submit(ch, transfer(ch, LUN_GATED, IN, 0, 0, BLOCK));
		UNTIL(rig_at_gate() == i);
		channel_close(ch);
	}
	UNTIL(!rig_sum("sessions", "channels", ""));
	expect_refusal(_metadata, &login, 0x00010001);
}

TEST_F(rig, a_host_that_vanishes_is_freed_within_the_timeout)
{
	struct channel *ch;
	u64 began;

	rig_attrib("peer_timeout_secs", 3);
	ch = rig_host(HOST_A);
	make_ready(ch, LUN_RAM);
	channel_control(ch, RAWRC_VANISH, 0);
	began = now_ms();
	expect_end(ch, -1);
	/* Far below the default of 30 s, with room for a slow guest. */
	ASSERT_LT(now_ms() - began, 20000);
}

TEST_HARNESS_MAIN
