// SPDX-License-Identifier: GPL-2.0
/* Logins that succeed, multichannel, and logouts. Refusals are in refusal_*.sh. */
#include "cases.h"

static u64 live_channels(void)
{
	return rig_sum("sessions", "channels", "");
}

static void expect_io(struct channel *ch, u32 seed)
{
	write_pattern(ch, LUN_RAM, 0, 8 * KIB, seed);
	expect_pattern(ch, LUN_RAM, 0, 8 * KIB, seed);
}

TEST_F(rig, the_REP_never_exceeds_the_offered_read_depth)
{
	static const u8 offers[][2] = { { 1, 1 }, { 2, 2 }, { 3, 2 }, { 7, 4 }, { 100, 16 } };
	struct login login = rig_login(HOST_A);

	for (size_t i = 0; i < COUNT(offers); i++) {
		struct channel *ch;

		login.cm.responder_resources = offers[i][0];
		login.cm.initiator_depth = i;
		ch = rig_request(&login);
		ASSERT_EQ(channel_answer(ch, PATIENCE_MS), RAWRC_REP);
		ASSERT_EQ(ch->answer.initiator_depth, offers[i][1]);
		ASSERT_LT(ch->answer.ack_delay, 20);
		channel_close(ch);
	}
}

TEST_F(rig, IU_lengths_from_64_to_the_limit_get_one_response_length)
{
	static const u32 lengths[] = { 64, 260, 8276 };
	struct login login = rig_login(HOST_A);

	for (size_t i = 0; i < COUNT(lengths); i++) {
		struct channel *ch;

		login.iu_len = lengths[i];
		ch = rig_connect(&login);
		ASSERT_EQ(ch->max_ti_iu, 256);
		expect_io(ch, i);
	}
}

TEST_F(rig, no_required_format_is_refused)
{
	struct login login = rig_login(HOST_A);

	login.formats = 0xffff;
	expect_io(rig_connect(&login), 1);
	login.formats = 0;
	expect_io(rig_connect(&login), 2);
}

TEST_F(rig, solicited_notification_is_neither_offered_nor_used)
{
	struct login login = rig_login(HOST_A);
	struct channel *ch;
	struct iu *iu;

	login.flags |= 0x70;
	ch = rig_connect(&login);
	ASSERT_EQ(ch->flags & 0x10, 0);
	iu = command(ch, LUN_RAM, CDB(0));
	iu->bytes[1] = 0x06;
	expect_good(exchange(ch, iu));
}

TEST_F(rig, immediate_data_is_granted_only_where_it_fits)
{
	static const u16 offsets[][2] = { { 0, 0 }, { 51, 0 }, { 52, 0x80 }, { 8260, 0 } };
	struct login login = rig_login(HOST_A);

	for (size_t i = 0; i < COUNT(offsets); i++) {
		login.imm_offset = offsets[i][0];
		ASSERT_EQ(rig_connect(&login)->flags & LOGIN_IMMEDIATE, offsets[i][1]);
	}
}

TEST_F(rig, revision_10_order_names_the_same_host_and_target)
{
	struct channel *first = rig_host(HOST_B), *second;
	struct login old = first->login;

	old.initiator[0] = first->login.initiator[1];
	old.initiator[1] = first->login.initiator[0];
	old.target[0] = first->login.target[1];
	old.target[1] = first->login.target[0];
	second = rig_connect(&old);
	ASSERT_EQ(second->flags & 3, 1);
	expect_end(first, -1);
	expect_io(second, 3);
}

TEST_F(rig, action_1_adds_a_channel_and_action_0_ends_them_all)
{
	struct channel *first = rig_host(HOST_A), *second = rig_sibling(first);
	struct channel *other = rig_host(HOST_B), *again;

	ASSERT_EQ(first->flags & 3, 0);
	ASSERT_EQ(second->flags & 3, 2);
	ASSERT_EQ(other->flags & 3, 0);
	write_pattern(first, LUN_RAM, 0, BLOCK, 4);
	expect_pattern(second, LUN_RAM, 0, BLOCK, 4);

	again = rig_host(HOST_A);
	ASSERT_EQ(again->flags & 3, 1);
	expect_end(first, -1);
	expect_end(second, -1);
	expect_io(again, 5);
	expect_io(other, 6);
}

TEST_F(rig, two_channels_may_use_one_tag)
{
	struct channel *first = rig_host(HOST_A), *second = rig_sibling(first);
	u64 tag;

	make_ready(first, LUN_GATED);
	rig_gate(true);
	tag = submit(first, transfer(first, LUN_GATED, IN, 0, 0, BLOCK));
	second->last_tag = tag - 1;
	submit(second, transfer(second, LUN_GATED, IN, 0, 0, BLOCK));
	UNTIL(rig_at_gate() == 2);
	rig_gate(false);
	expect_good(await(first, tag));
	expect_good(await(second, tag));
}

TEST_F(rig, a_command_may_overtake_the_RTU)
{
	struct login login = rig_login(HOST_A);
	struct channel *ch = rig_request(&login);

	ASSERT_EQ(channel_answer(ch, PATIENCE_MS), RAWRC_REP);
	ASSERT_TRUE(channel_accept(ch, false));
	expect_io(ch, 7);
	UNTIL(rig_sum("channels", "commands", "state=live") >= 2);
}

/* A CM that is told of the first IU just before a DREQ holds the ID for over a minute. */
TEST_F(rig, a_disconnect_straight_after_the_first_command_frees_the_channel)
{
	struct login login = rig_login(HOST_A);

	rig_attrib("queue_depth", 3);
	login.memory_bytes = 4 * KIB;
	for (u64 began = now_ms(); now_ms() - began < 3000;) {
		struct channel *ch = rig_request(&login);

		ASSERT_EQ(channel_answer(ch, PATIENCE_MS), RAWRC_REP);
		ASSERT_TRUE(channel_accept(ch, true));
		await(ch, submit(ch, command(ch, LUN_RAM, CDB(0))));
		channel_close(ch);
	}
}

TEST_F(rig, I_LOGOUT_ends_its_channel_alone_with_no_reply)
{
	struct channel *ch = rig_host(HOST_A), *sibling = rig_sibling(ch);
	u64 records = rig_sum("journal", "count", "event=lost");
	struct iu iu;

	make_ready(ch, LUN_GATED);
	rig_gate(true);
	/* It costs no credit, so it must get through when there is none. */
	while (ch->credits)
		submit(ch, transfer(ch, LUN_GATED, IN, 0, 0, BLOCK));
	iu_header(&iu, OP_I_LOGOUT, 0, 16);
	submit(ch, &iu);
	expect_end(ch, -1);
	rig_gate(false);
	UNTIL(live_channels() == 1 && !rig_sum("channels", "session", "state=closing"));
	ASSERT_EQ(rig_sum("journal", "count", "event=lost"), records);
	expect_io(sibling, 8);
}

TEST_F(rig, a_DREQ_is_answered_with_or_without_an_I_LOGOUT_in_it)
{
	for (int opcode = 0; opcode <= OP_I_LOGOUT; opcode += OP_I_LOGOUT) {
		struct rawrc_farewell farewell = { { opcode } };
		struct channel *ch = rig_host(HOST_A);

		make_ready(ch, LUN_RAM);
		channel_control(ch, RAWRC_DISCONNECT, (uintptr_t)&farewell);
		expect_end(ch, -1);
		UNTIL(!live_channels());
	}
}

TEST_HARNESS_MAIN
