// SPDX-License-Identifier: GPL-2.0
/*
 * Aborts, resets and relogins, against a command in each place where it can wait.
 * Needs the software InfiniBand adapter, and the trace event srpt_cmd_abort, which
 * shows that the command was caught where the case meant it to be.
 */
#include <fcntl.h>

#include "cases.h"

#define OLD	1
#define NEW	2
#define LBA	8192
#define LEN	(4 * KIB)
#define TABLE	(512 * KIB)
/* The victim's memory is at 0. */
#define OTHERS	(64 * KIB)

struct place {
	u8 lun;
	const char *state;	/* as the trace names it */
	/* Sends any commands that are to be in the way, then the victim; returns its tag. */
	u64 (*reach)(struct channel *ch);
	bool stalls;		/* the adapter is what holds it, not the gate */
	bool free_to_go;	/* an abort need not wait for the gate */
	bool may_write;		/* the backend has its data */
	bool may_send;		/* some of its RDMA WRITEs have been posted */
};

static u64 write_victim(struct channel *ch, u8 lun)
{
	pattern_fill(ch->memory, LEN, NEW);
	return submit(ch, transfer(ch, lun, OUT, LBA, 0, LEN));
}

/* A buffer counts at its stated length, so these take the channel's 64 MiB. */
static u64 reach_buffers(struct channel *ch)
{
	u64 tag;

	for (int i = 0; i < 4; i++)
		submit(ch, command_with(ch, LUN_GATED, cdb_rw(IN, 0, BLOCK), IN, OTHERS, 16 * MIB));
	tag = write_victim(ch, LUN_GATED);
	UNTIL(rig_count("buffer_waits") && rig_at_gate() == 4);
	return tag;
}

static u64 reach_order(struct channel *ch)
{
	struct iu *iu = transfer(ch, LUN_GATED, IN, 0, OTHERS, BLOCK);

	iu->bytes[AT_ATTRIBUTE] = ORDERED;
	submit(ch, iu);
	UNTIL(rig_at_gate() == 1);
	return write_victim(ch, LUN_GATED);
}

static u64 reach_table_fetch(struct channel *ch)
{
	struct iu *iu = command(ch, LUN_RAM, cdb_rw(IN, LBA, LEN));

	add_table(ch, iu, IN, TABLE, 8, LEN / 8, 0);
	return submit(ch, iu);
}

static u64 reach_data_fetch(struct channel *ch)
{
	return write_victim(ch, LUN_RAM);
}

/* With immediate data it goes straight to the lane, whose worker is asleep. */
static u64 reach_lane(struct channel *ch)
{
	struct iu *iu;

	submit(ch, transfer(ch, LUN_SLEEPY, OUT, 2 * LBA, OTHERS, LEN));
	UNTIL(rig_at_gate());
	pattern_fill(ch->memory, LEN, NEW);
	iu = command(ch, LUN_SLEEPY, cdb_rw(OUT, LBA, LEN));
	iu_immediate(iu, ch->login.imm_offset, ch->memory, LEN);
	return submit(ch, iu);
}

static u64 reach_backend_write(struct channel *ch)
{
	u64 tag = write_victim(ch, LUN_GATED);

	UNTIL(rig_at_gate() == 1);
	return tag;
}

static u64 reach_backend_read(struct channel *ch)
{
	u64 tag = submit(ch, transfer(ch, LUN_GATED, IN, LBA, 0, LEN));

	UNTIL(rig_at_gate() == 1);
	return tag;
}

/* It needs 64 requests, and the send queue has room for 16. */
static u64 reach_send_queue(struct channel *ch)
{
	struct iu *iu = command(ch, LUN_RAM, cdb_rw(IN, LBA, LEN));
	u64 waits = rig_count("sq_waits");

	add_table(ch, iu, IN, TABLE, 64, LEN / 64, 64);
	submit(ch, iu);
	UNTIL(rig_count("sq_waits") > waits);
	return iu_tag(iu);
}

static const struct place buffers = { LUN_GATED, "held", reach_buffers, .free_to_go = true };
static const struct place order = { LUN_GATED, "held", reach_order, .free_to_go = true };
static const struct place table_fetch = {
	LUN_RAM, "fetching_table", reach_table_fetch, .stalls = true
};

static const struct place data_fetch = {
	LUN_RAM, "fetching_data", reach_data_fetch, .stalls = true
};

static const struct place lane = { LUN_SLEEPY, "executing", reach_lane, .free_to_go = true };
static const struct place backend_write = {
	LUN_GATED, "executing", reach_backend_write, .may_write = true
};

static const struct place backend_read = {
	LUN_GATED, "executing", reach_backend_read, .may_write = false
};

static const struct place send_queue = {
	LUN_RAM, "responding", reach_send_queue, .stalls = true, .may_send = true
};

static void hold(const struct place *place, bool held)
{
	if (place->stalls)
		rig_stall(held);
	else
		rig_gate(held);
}

static bool traced_abort(u64 tag, const char *state)
{
	static char text[64 * KIB];
	static size_t len;
	int fd = open("/sys/kernel/tracing/trace_pipe", O_RDONLY | O_NONBLOCK);
	char wanted[64];
	ssize_t got;

	REQUIRE(fd >= 0, "trace_pipe: %m");
	while ((got = read(fd, text + len, sizeof(text) - 1 - len)) > 0)
		len += got;
	close(fd);
	/* The target holds a tag in memory order. */
	snprintf(wanted, sizeof(wanted), "tag=0x%lx state=%s", (u64)htobe64(tag), state);
	return strstr(text, wanted);
}

static struct channel *connect_victim(const struct place *place)
{
	struct channel *ch;

	rig_attrib("queue_depth", 8);
	rig_attrib("srp_sq_size", 16);
	ch = rig_host(HOST_A);
	write_pattern(ch, place->lun, LBA, LEN, OLD);
	memset(ch->memory, POISON, LEN);
	/* Unlike any in the trace of an earlier case. */
	ch->last_tag = now_ms() << 16;
	return ch;
}

static u64 reach(struct channel *ch, const struct place *place)
{
	u64 before = rig_count("commands"), first = ch->last_tag, victim;

	hold(place, true);
	victim = place->reach(ch);
	UNTIL(rig_count("commands") == before + victim - first);
	return victim;
}

/* What may be true of the victim's memory once it can do no more. */
static void check_memory(struct __test_metadata *_metadata, const struct channel *ch,
			 const struct place *place)
{
	/* The table runs backwards, so the first bytes would be the last to arrive. */
	ASSERT_TRUE(pattern_is(ch->memory, LEN, NEW) ||
		    all_bytes(ch->memory, place->may_send ? LEN / 2 : LEN, POISON));
}

static void check_medium(struct channel *ch, const struct place *place)
{
	expect_pattern(ch, place->lun, LBA, LEN, place->may_write ? NEW : OLD);
}

enum how { BY_ABORT, BY_RESET, BY_RESET_ON_SIBLING };

static void take_back(struct __test_metadata *_metadata, const struct place *place, enum how how)
{
	struct channel *ch = connect_victim(place);
	struct channel *asker = how == BY_RESET_ON_SIBLING ? rig_sibling(ch) : ch;
	u64 victim = reach(ch, place), tmf;
	int others = ch->granted - ch->credits - 1;

	tmf = submit(asker, management(asker, place->lun, how ? LUN_RESET : ABORT_TASK, victim));
	UNTIL(traced_abort(victim, place->state));
	if (how != BY_ABORT || !place->free_to_go) {
		expect_silence(asker, 100);
		hold(place, false);
	}
	expect_code(await(asker, tmf), 0);

	/* From here on Linux uses the memory for something else. */
	ASSERT_TRUE(!rig_at_gate() || (how == BY_ABORT && place->free_to_go));
	check_memory(_metadata, ch, place);
	memset(ch->memory, 0x3c, LEN);
	hold(place, false);

	for (int i = 0; how == BY_ABORT && i < others; i++) {
		struct rsp rsp = next_rsp(ch);

		ASSERT_TRUE(rsp.tag != victim && rsp.status == GOOD);
	}
	for (int i = 0; how == BY_RESET_ON_SIBLING && i <= others; i++) {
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
	bool writing = place->may_write || place == &lane;

	/* While RDMA is stalled the old QP stays up, so that data could still be fetched. */
	if (!place->stalls)
		channel_control(old, RAWRC_VANISH, 0);
	ch = rig_request(&old->login);
	UNTIL(traced_abort(victim, place->state));
	if (writing) {
		ASSERT_EQ(channel_answer(ch, 100), RAWRC_NOTHING);
		hold(place, false);
	}
	ASSERT_EQ(channel_answer(ch, PATIENCE_MS), RAWRC_REP);
	ASSERT_TRUE(!writing || !rig_at_gate());
	ASSERT_EQ(ch->flags & 3, 1);
	ASSERT_TRUE(channel_accept(ch, true));
	hold(place, false);

	UNTIL(!rig_sum("channels", "session", "state=closing"));
	check_medium(ch, place);
}

FIXTURE(waiting) {};
RIG_SETUP_AND_TEARDOWN(waiting)

FIXTURE_VARIANT(waiting) {
	const struct place *place;
};

FIXTURE_VARIANT_ADD(waiting, buffers) { &buffers };
FIXTURE_VARIANT_ADD(waiting, order) { &order };
FIXTURE_VARIANT_ADD(waiting, table_fetch) { &table_fetch };
FIXTURE_VARIANT_ADD(waiting, data_fetch) { &data_fetch };
FIXTURE_VARIANT_ADD(waiting, lane) { &lane };
FIXTURE_VARIANT_ADD(waiting, backend_write) { &backend_write };
FIXTURE_VARIANT_ADD(waiting, backend_read) { &backend_read };
FIXTURE_VARIANT_ADD(waiting, send_queue) { &send_queue };

TEST_F(waiting, abort)
{
	take_back(_metadata, variant->place, BY_ABORT);
}

TEST_F(waiting, reset)
{
	take_back(_metadata, variant->place, BY_RESET);
}

TEST_F(waiting, reset_from_another_channel)
{
	take_back(_metadata, variant->place, BY_RESET_ON_SIBLING);
}

TEST_F(waiting, relogin)
{
	log_in_over(_metadata, variant->place);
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

TEST_F(rig, a_reset_waits_for_the_write_of_another_host_and_tells_it)
{
	struct channel *ch = connect_victim(&backend_write), *other = rig_host(HOST_B);
	u64 write = reach(ch, &backend_write), tmf;

	tmf = submit(other, management(other, LUN_GATED, LUN_RESET, 0));
	UNTIL(rig_count("resets") == 1);
	expect_silence(other, 500);
	rig_gate(false);
	expect_code(await(other, tmf), 0);
	ASSERT_EQ(rig_at_gate(), 0);
	ASSERT_EQ(await(ch, write).status, TASK_ABORTED);
	expect_sense(await(ch, submit(ch, command(ch, LUN_GATED, CDB(0)))), 0x062903);
	expect_full_depth(ch);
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
