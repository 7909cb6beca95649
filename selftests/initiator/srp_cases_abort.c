// SPDX-License-Identifier: GPL-2.0
/* A host's own aborts, resets and relogins, against a command in each place where it can wait. */
#include "cases.h"
#include "places.h"

/* What may be true of the victim's memory once it can do no more. */
static void check_memory(struct __test_metadata *_metadata, const struct channel *ch,
			 const struct place *place)
{
	/* The table runs backwards, so the first bytes would be the last to arrive. */
	ASSERT_TRUE(pattern_is(ch->memory, LEN, NEW) ||
		    all_bytes(ch->memory, place->may_send ? LEN / 2 : LEN, POISON));
}

static void take_back(struct __test_metadata *_metadata, const struct place *place, u8 function,
		      bool on_sibling)
{
	struct channel *ch = connect_victim(place);
	struct channel *asker = on_sibling ? rig_sibling(ch) : ch;
	u64 victim = reach(ch, place), tmf;
	int others = ch->granted - ch->credits - 1;
	bool at_once = function == ABORT_TASK && place->free_to_go;

	tmf = submit(asker, management(asker, place->lun, function, victim));
	UNTIL(traced_abort(victim, place->state));
	if (!at_once) {
		expect_silence(asker, 100);
		hold(place, false);
	}
	expect_code(await(asker, tmf), 0);

	/* From here on Linux uses the memory for something else. */
	ASSERT_TRUE(!rig_at_gate() || at_once);
	check_memory(_metadata, ch, place);
	memset(ch->memory, 0x3c, LEN);
	hold(place, false);

	for (int i = 0; function == ABORT_TASK && i < others; i++) {
		struct rsp rsp = next_rsp(ch);

		ASSERT_TRUE(rsp.tag != victim && rsp.status == GOOD);
	}
	for (int i = 0; on_sibling && i <= others; i++) {
		ASSERT_EQ(next_rsp(ch).status, TASK_ABORTED);
	}
	expect_silence(ch, 30);

	ch->last_tag = victim - 1;
	check_medium(ch, place);
	ASSERT_TRUE(all_bytes(ch->memory, LEN, 0x3c));
	expect_full_depth(ch);
	ASSERT_EQ(asker->credits, asker->granted);
}

/* The host crashes, and logs in again. */
static void log_in_over(struct __test_metadata *_metadata, const struct place *place)
{
	struct channel *old = connect_victim(place), *ch;
	u64 victim = reach(old, place);

	/* While RDMA is stalled the old QP stays up, so that data could still be fetched. */
	if (!place->stalls)
		channel_control(old, RAWRC_VANISH, 0);
	ch = rig_request(&old->login);
	UNTIL(traced_abort(victim, place->state));
	if (place->may_write) {
		ASSERT_EQ(channel_answer(ch, 100), RAWRC_NOTHING);
		hold(place, false);
	}
	ASSERT_EQ(channel_answer(ch, PATIENCE_MS), RAWRC_REP);
	ASSERT_TRUE(!place->may_write || !rig_at_gate());
	ASSERT_EQ(ch->flags & 3, 1);
	ASSERT_TRUE(channel_accept(ch, true));
	hold(place, false);

	UNTIL(!rig_sum("channels", "session", "state=closing"));
	check_medium(ch, place);
}

FIXTURE(waiting) {};
RIG_SETUP_AND_TEARDOWN(waiting)

FIXTURE_VARIANT_EACH_PLACE(waiting);

TEST_F(waiting, abort)
{
	take_back(_metadata, variant->place, ABORT_TASK, false);
}

TEST_F(waiting, reset)
{
	take_back(_metadata, variant->place, LUN_RESET, false);
}

TEST_F(waiting, reset_from_another_channel)
{
	take_back(_metadata, variant->place, LUN_RESET, true);
}

TEST_F(waiting, relogin)
{
	log_in_over(_metadata, variant->place);
}

TEST_F(rig, ABORT_TASK_SET_takes_back_a_write_that_waits_for_its_data)
{
	take_back(_metadata, &data_fetch, ABORT_TASK_SET, false);
}

TEST_F(rig, ABORT_TASK_SET_waits_for_the_backend_and_covers_every_channel)
{
	take_back(_metadata, &backend_write, ABORT_TASK_SET, true);
}

TEST_F(rig, CLEAR_TASK_SET_takes_back_held_commands)
{
	take_back(_metadata, &order, CLEAR_TASK_SET, false);
}

TEST_F(rig, a_response_that_is_on_its_way_precedes_the_answer_to_the_abort)
{
	struct channel *ch = connect_victim(&data_fetch);
	u64 victim, tmf;

	rig_stall(true);
	victim = submit(ch, transfer(ch, LUN_RAM, IN, LBA, 0, LEN));
	UNTIL(rig_count("reads") == 1);
	tmf = submit(ch, management(ch, LUN_RAM, ABORT_TASK, victim));
	UNTIL(rig_count("aborts") == 1);
	rig_stall(false);
	expect_good(await(ch, victim));
	expect_code(await(ch, tmf), 0);
	expect_full_depth(ch);
}

TEST_F(rig, a_reset_leaves_other_LUNs_alone)
{
	struct channel *ch = connect_victim(&backend_write);
	u64 write = reach(ch, &backend_write);

	expect_code(exchange(ch, management(ch, LUN_RAM, LUN_RESET, 0)), 0);
	rig_gate(false);
	expect_good(await(ch, write));
}

TEST_F(rig, an_ORDERED_command_is_served_after_a_reset_has_aborted_another)
{
	struct channel *ch = connect_victim(&backend_read);
	u64 tmf;
	struct iu *iu;

	reach(ch, &backend_read);
	tmf = submit(ch, management(ch, LUN_GATED, LUN_RESET, 0));
	expect_silence(ch, 200);
	rig_gate(false);
	expect_code(await(ch, tmf), 0);
	iu = transfer(ch, LUN_GATED, IN, LBA, 0, LEN);
	iu->bytes[AT_ATTRIBUTE] = ORDERED;
	expect_good(exchange(ch, iu));
}

TEST_F(rig, credits_survive_aborts_and_resets_that_race_with_commands)
{
	struct channel *ch = connect_victim(&data_fetch);

	for (u32 round = 0; round < 100; round++) {
		u64 tmf;

		while (ch->credits > 1)
			submit(ch, transfer(ch, round % 2, ch->credits % 2, 0, 0, LEN));
		tmf = submit(ch, management(ch, round % 2, round % 3 ? ABORT_TASK : LUN_RESET,
					    ch->last_tag - round % 7));
		while (ch->credits < ch->granted) {
			struct rsp rsp = next_rsp(ch);

			ASSERT_TRUE(rsp.tag > tmf - ch->granted && rsp.tag <= tmf);
			ASSERT_EQ(rsp.code, rsp.tag == tmf ? 0 : -1);
		}
	}
	expect_full_depth(ch);
}

TEST_F(rig, a_relogin_that_must_wait_gets_an_MRA)
{
	struct channel *old = connect_victim(&backend_write), *ch;

	reach(old, &backend_write);
	ch = rig_request(&old->login);
	UNTIL(channel_answer(ch, 100) == RAWRC_NOTHING && ch->delayed);
	rig_gate(false);
	ASSERT_EQ(channel_answer(ch, PATIENCE_MS), RAWRC_REP);
}

TEST_HARNESS_MAIN
