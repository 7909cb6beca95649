// SPDX-License-Identifier: GPL-2.0
/*
 * A disk whose reservations are on a state device, as selftests/guest/lib/cluster.sh sets
 * it up. "Here" is $SRP_PATH, whose backend can be stalled. "There" is $OTHER_PATH: another
 * target of this machine, or another gateway. $SHARED_DISK is its folder in srpt_cluster.
 */
#include "cases.h"

enum { SHARED, REFERENCE };	/* The second LUN is an ordinary one, and is only here. */
enum { REGISTER, RESERVE, RELEASE, CLEAR, PREEMPT, PREEMPT_AND_ABORT, REGISTER_ANYWAY };
enum { RESERVE_6 = 0x16, RELEASE_6 };

#define KEY_A		0xa
#define KEY_B		0xb
#define LBA		4096
#define LEN		(4 * KIB)
#define CLEARED		0x062a03
#define PREEMPTED	0x062a05
#define BAD_RELEASE	0x052604

static char *disk_file(const char *name)
{
	static char path[256];

	snprintf(path, sizeof(path), "%s/%s", rig_env("SHARED_DISK"), name);
	return path;
}

static bool state_has(const char *text)
{
	return strstr(rig_get(disk_file("state")), text);
}

/* Unlike TEST UNIT READY, this waits for the gate, and so sees the newest record. */
static struct iu *reserve_in(struct channel *ch, u8 lun, u8 action)
{
	return command_with(ch, lun, CDB(0x5e, action, [7] = 2), IN, 0, BLOCK);
}

static struct rsp once(struct channel *ch, const struct iu *iu)
{
	return await(ch, submit(ch, iu));
}

/* Unlike expect_good(), this allows less data than was asked for. */
static void expect_data(struct rsp rsp)
{
	REQUIRE(rsp.status == GOOD, "status %#x, sense %06x", rsp.status, rsp.sense);
}

static struct channel *ready(struct channel *ch)
{
	exchange(ch, reserve_in(ch, SHARED, 0));
	return ch;
}

static struct channel *here(enum host host)
{
	return ready(rig_host(host));
}

static struct channel *there(enum host host)
{
	struct login login = rig_login(host);

	login_parse(&login, rig_env("OTHER_PATH"));
	return ready(rig_connect(&login));
}

static struct rsp out(struct channel *ch, u8 lun, u8 action, u8 type, u64 key, u64 other_key)
{
	struct iu *iu = reserve_out(ch, lun, action, key, other_key);

	iu->bytes[AT_CDB + 2] = type;
	return exchange(ch, iu);
}

/* It has its data on arrival. */
static struct iu *small_write(struct channel *ch, u8 lun, u32 lba)
{
	return immediate(ch, lun, cdb_rw(OUT, lba, BLOCK), ch->memory, BLOCK);
}

static u8 try_write(struct channel *ch)
{
	return exchange(ch, transfer(ch, SHARED, OUT, LBA + 64, 0, BLOCK)).status;
}

/* Host A has the reservation through @a, and host B is registered through @b. */
static void reserve_for_both(struct channel *a, struct channel *b)
{
	expect_good(out(a, SHARED, REGISTER, 0, 0, KEY_A));
	expect_good(out(b, SHARED, REGISTER, 0, 0, KEY_B));
	expect_good(out(a, SHARED, RESERVE, 5, KEY_A, 0));
}

/* Returns the tag of a write of @seed that is in the backend until the gate is opened. */
static u64 stall_write(struct channel *ch, u32 seed)
{
	u64 tag;

	pattern_fill(ch->memory, LEN, seed);
	rig_gate(true);
	tag = submit(ch, transfer(ch, SHARED, OUT, LBA, 0, LEN));
	UNTIL(rig_at_gate());
	return tag;
}

FIXTURE(shared) {};

FIXTURE_SETUP(shared)
{
	rig_begin();
	rig_put(disk_file("clear"), "1");
}

FIXTURE_TEARDOWN(shared)
{
	rig_end();
	EXPECT_EQ(rig_sum("sessions", "channels", ""), 0);
}

TEST_F(shared, a_reservation_holds_through_the_other_port_at_once)
{
	struct channel *a = here(HOST_A), *b = there(HOST_B);

	for (int i = 0; i < 10; i++) {
		ASSERT_EQ(try_write(b), GOOD);
		expect_good(out(a, SHARED, REGISTER, 0, 0, KEY_A + i));
		expect_good(out(a, SHARED, RESERVE, 1, KEY_A + i, 0));
		ASSERT_EQ(try_write(b), CONFLICT);
		expect_data(once(b, reserve_in(b, SHARED, 0)));
		ASSERT_EQ(get_be(b->memory, 8, 8), (u64)KEY_A + i);
		expect_good(out(a, SHARED, REGISTER, 0, KEY_A + i, 0));
	}
}

TEST_F(shared, preempt_and_abort_waits_for_the_victims_write_and_ends_its_others)
{
	struct channel *a = here(HOST_A), *b = there(HOST_B);
	u64 stalled, waiting, preemption;
	struct rsp rsp;

	reserve_for_both(a, b);
	stalled = stall_write(a, 1);
	preemption = submit(b, reserve_out(b, SHARED, PREEMPT_AND_ABORT, KEY_B, KEY_A));
	UNTIL(state_has("this gateway's writes"));
	pattern_fill(a->memory + LEN, LEN, 2);
	waiting = submit(a, transfer(a, SHARED, OUT, LBA, LEN, LEN));
	expect_good(once(a, command(a, SHARED, CDB(0))));
	expect_silence(b, 300);

	rig_gate(false);
	expect_good(await(b, preemption));
	for (int i = 0; i < 2; i++) {
		rsp = next_rsp(a);
		ASSERT_TRUE(rsp.tag == stalled || rsp.tag == waiting);
		ASSERT_TRUE(rsp.tag == stalled || rsp.status == TASK_ABORTED);
	}
	expect_sense(once(a, transfer(a, SHARED, OUT, LBA, LEN, LEN)), PREEMPTED);
	EXPECT_EQ(once(a, transfer(a, SHARED, OUT, LBA, LEN, LEN)).status, CONFLICT);
	expect_pattern(b, SHARED, LBA, LEN, 1);
	expect_full_depth(a);
}

TEST_F(shared, a_change_that_cannot_have_the_gate_is_busy_and_does_nothing)
{
	struct channel *a = here(HOST_A), *b = there(HOST_B);
	u64 stalled = stall_write(a, 3), change, read;

	change = submit(b, reserve_out(b, SHARED, REGISTER, 0, KEY_B));
	UNTIL(state_has("this gateway's writes"));
	read = submit(a, transfer(a, SHARED, IN, 0, LEN, BLOCK));
	EXPECT_EQ(await(b, change).status, BUSY);
	EXPECT_EQ(await(a, read).status, BUSY);
	rig_gate(false);
	expect_good(await(a, stalled));
	expect_data(once(b, reserve_in(b, SHARED, 0)));
	EXPECT_EQ(get_be(b->memory, 4, 4), 0);
}

TEST_F(shared, a_command_at_the_gate_can_be_aborted_or_lose_its_channel)
{
	struct channel *a = here(HOST_A), *other = here(HOST_B), *b = there(HOST_B);
	u64 stalled = stall_write(a, 4), change, tag, nr_open;

	change = submit(b, reserve_out(b, SHARED, REGISTER, 0, KEY_B));
	UNTIL(state_has("this gateway's writes"));
	tag = submit(other, small_write(other, SHARED, LBA));
	expect_code(once(other, management(other, SHARED, ABORT_TASK, tag)), 0);
	submit(other, small_write(other, SHARED, LBA));
	expect_good(once(other, command(other, SHARED, CDB(0))));
	nr_open = rig_sum("sessions", "channels", "");
	channel_close(other);
	UNTIL(rig_sum("sessions", "channels", "") < nr_open);
	rig_gate(false);
	expect_good(await(a, stalled));
	expect_good(await(b, change));
	expect_pattern(a, SHARED, LBA, LEN, 4);
}

/* Sends a write to each of @count blocks from @lba on, and returns once they have all arrived. */
static void queue_writes(struct channel *ch, u32 lba, u32 count, u32 seed)
{
	pattern_fill(ch->memory, count * BLOCK, seed);
	for (u32 i = 0; i < count; i++)
		submit(ch, immediate(ch, SHARED, cdb_rw(OUT, lba + i, BLOCK),
				     ch->memory + i * BLOCK, BLOCK));
	expect_good(once(ch, command(ch, SHARED, CDB(0))));
}

TEST_F(shared, of_two_full_queues_at_the_gate_one_is_aborted_and_one_served)
{
	struct channel *a = here(HOST_A), *served = here(HOST_B), *aborted = rig_sibling(a);
	struct channel *b = there(HOST_B);
	u32 count = served->granted - 2, lba = LBA + 128;
	u64 stalled, change;

	write_pattern(a, SHARED, lba + count, count * BLOCK, 5);
	stalled = stall_write(served, 6);
	change = submit(b, reserve_out(b, SHARED, REGISTER, 0, KEY_B));
	UNTIL(state_has("this gateway's writes"));
	queue_writes(served, lba, count, 7);
	queue_writes(aborted, lba + count, count, 8);
	expect_code(once(a, management(a, SHARED, ABORT_TASK_SET, 0)), 0);
	for (u32 i = 0; i < count; i++)
		ASSERT_EQ(next_rsp(aborted).status, TASK_ABORTED);

	rig_gate(false);
	expect_good(await(served, stalled));
	expect_good(await(b, change));
	for (u32 i = 0; i < count; i++)
		expect_good(next_rsp(served));
	expect_pattern(a, SHARED, lba, count * BLOCK, 7);
	expect_pattern(a, SHARED, lba + count, count * BLOCK, 5);
	expect_full_depth(aborted);
}

TEST_F(shared, a_write_at_the_gate_does_not_follow_its_number_to_another_disk)
{
	struct channel *a = here(HOST_A), *other = here(HOST_B), *b = there(HOST_B);
	u64 stalled, change;
	struct rsp rsp;

	write_pattern(a, SHARED, 0, BLOCK, 9);
	write_pattern(a, REFERENCE, 0, BLOCK, 10);
	stalled = stall_write(a, 11);
	change = submit(b, reserve_out(b, SHARED, REGISTER, 0, KEY_B));
	UNTIL(state_has("this gateway's writes"));
	queue_writes(other, 0, 1, 12);
	rig_map("TPG", HOST_B, SHARED, REFERENCE);
	rig_gate(false);
	rsp = next_rsp(other);
	rig_map("TPG", HOST_B, SHARED, SHARED);
	make_ready(other, REFERENCE);

	expect_sense(rsp, NO_SUCH_LUN);
	expect_good(await(a, stalled));
	expect_good(await(b, change));
	expect_pattern(a, SHARED, 0, BLOCK, 9);
	expect_pattern(a, REFERENCE, 0, BLOCK, 10);
}

TEST_F(shared, reserve_6_ends_on_a_reset_elsewhere_and_with_its_session)
{
	struct channel *a = here(HOST_A), *b = there(HOST_B), *sibling;
	struct rsp rsp;

	expect_good(once(a, command(a, SHARED, CDB(RESERVE_6))));
	ASSERT_EQ(try_write(b), CONFLICT);
	expect_code(once(b, management(b, SHARED, LUN_RESET, 0)), 0);
	ASSERT_EQ(try_write(b), GOOD);
	do
		rsp = once(a, reserve_in(a, SHARED, 0));
	while (rsp.status == TASK_ABORTED);
	/* An old LIO tells only the host that asked for the reset. */
	if (rig_old_lio())
		expect_data(rsp);
	else
		expect_sense(rsp, WAS_RESET);

	expect_good(once(a, command(a, SHARED, CDB(RESERVE_6))));
	sibling = rig_sibling(a);
	channel_close(a);
	ASSERT_EQ(try_write(sibling), GOOD);
	ASSERT_EQ(try_write(b), CONFLICT);
	channel_close(sibling);
	UNTIL(try_write(b) == GOOD);
}

TEST_F(shared, request_sense_takes_a_unit_attention)
{
	struct channel *a = here(HOST_A), *b = there(HOST_B);

	reserve_for_both(a, b);
	expect_good(out(a, SHARED, CLEAR, 0, KEY_A, 0));
	UNTIL(!once(b, command_with(b, SHARED, CDB(0x03, [4] = 96), IN, 0, 96)).status &&
	      b->memory[2]);
	EXPECT_EQ(b->memory[2] << 16 | get_be(b->memory, 12, 2), CLEARED);
	expect_data(once(b, reserve_in(b, SHARED, 0)));
}

TEST_F(shared, both_ports_report_the_same_groups)
{
	struct channel *ports[] = { here(HOST_A), there(HOST_A) };

	for (u32 i = 0; i < COUNT(ports); i++) {
		struct channel *ch = ports[i];

		EXPECT_EQ(get_be(designator(ch, SHARED, 0x14), 6, 2), 10 + i);
		EXPECT_EQ(get_be(designator(ch, SHARED, 0x15), 6, 2), 10 + i);
		expect_good(once(ch, command_with(ch, SHARED, CDB(0x12, [4] = 36), IN, 0, 36)));
		EXPECT_EQ(get_be(ch->memory, 5, 2) & 0x3010, 0x1010);
		expect_data(once(ch, command_with(ch, SHARED, CDB(0xa3, 10, [9] = 99), IN, 0, 99)));
		EXPECT_EQ(get_be(ch->memory, 0, 8), 0x00000018000b000aULL);
		EXPECT_EQ(get_be(ch->memory, 12, 8), 0x0000000a000b000bULL);
	}
}

/* Before the race, one has been refused for a unit attention, and one for a conflict. */
TEST_F(shared, of_racing_compares_one_wins)
{
	struct channel *a = here(HOST_A), *b = there(HOST_B), *asker = rig_old_lio() ? b : a;
	struct rsp rsp;
	u64 tags[2];
	int wins;

	memset(a->memory, 0, BLOCK);
	expect_good(exchange(a, transfer(a, SHARED, OUT, LBA, 0, BLOCK)));
	expect_code(once(asker, management(asker, SHARED, LUN_RESET, 0)), 0);
	/* Another gateway may learn of the reset only when this has arrived, and aborts it. */
	do
		rsp = once(b, compare_and_write(b, SHARED, LBA, 0, 1));
	while (rsp.status == TASK_ABORTED);
	expect_sense(rsp, WAS_RESET);
	expect_good(exchange(a, command(a, SHARED, CDB(RESERVE_6))));
	ASSERT_EQ(once(b, compare_and_write(b, SHARED, LBA, 0, 1)).status, CONFLICT);
	expect_good(exchange(a, command(a, SHARED, CDB(RELEASE_6))));

	for (u32 count = 0; count < 40; count++) {
		tags[1] = submit(b, compare_and_write(b, SHARED, LBA, count, count + 1));
		tags[0] = submit(a, compare_and_write(a, SHARED, LBA, count, count + 1));
		wins = !await(a, tags[0]).status + !await(b, tags[1]).status;
		ASSERT_EQ(wins, 1);
	}
	EXPECT_EQ(get_be(read_blocks(b, SHARED, LBA, BLOCK), 0, 4), 40);
}

TEST_F(shared, a_compare_waits_for_one_that_is_stalled)
{
	struct channel *a = here(HOST_A), *b = there(HOST_B);
	u64 first, second;

	memset(a->memory, 0, BLOCK);
	expect_good(exchange(a, transfer(a, SHARED, OUT, LBA, 0, BLOCK)));
	rig_gate(true);
	first = submit(a, compare_and_write(a, SHARED, LBA, 0, 1));
	UNTIL(rig_at_gate());
	second = submit(b, compare_and_write(b, SHARED, LBA, 0, 2));
	expect_silence(b, 500);
	rig_gate(false);
	expect_good(await(a, first));
	expect_sense(await(b, second), 0x0e1d00);
}

/* Only with compare_and_write = "strict". */
TEST_F(shared, no_write_comes_between_the_halves_of_a_strict_compare)
{
	struct channel *a = here(HOST_A), *b = there(HOST_B);
	u64 compare, write;

	memset(a->memory, 0, BLOCK);
	expect_good(exchange(a, transfer(a, SHARED, OUT, LBA, 0, BLOCK)));
	rig_gate(true);
	compare = submit(a, compare_and_write(a, SHARED, LBA, 0, 1));
	UNTIL(rig_at_gate());
	ASSERT_TRUE(state_has("paused"));
	pattern_fill(b->memory, LEN, 7);
	write = submit(b, transfer(b, SHARED, OUT, LBA, 0, LEN));
	expect_silence(b, 500);
	rig_gate(false);
	expect_good(await(a, compare));
	expect_good(await(b, write));
	expect_pattern(a, SHARED, LBA, LEN, 7);
}

/* Only for two gateways. The host gives up on a write here, and goes on there. */
TEST_F(shared, an_abandoned_write_cannot_overwrite_a_later_one)
{
	struct channel *a = here(HOST_A), *again = there(HOST_A);
	u64 later;

	stall_write(a, 5);
	channel_close(a);
	UNTIL(state_has("this gateway's writes"));
	/* A host waits for fast_io_fail_tmo, in which the pause reaches the other gateway. */
	sleep(1);
	pattern_fill(again->memory, LEN, 6);
	later = submit(again, transfer(again, SHARED, OUT, LBA, 0, LEN));
	expect_silence(again, 1000);
	rig_gate(false);
	expect_good(await(again, later));
	expect_pattern(again, SHARED, LBA, LEN, 6);
}

#define NR_NEXUSES	4
#define SEED		3	/* Its first 200 commands reach every type of reservation. */

/* What a host can find out about a disk. */
struct sight {
	u32 attentions;		/* a bit for the qualifier of each 2Ah, and bit 0 for any other */
	u64 keys;		/* four bits for each key, which count its registrations */
	u64 holder;
	u8 type;
	u8 statuses[3];		/* of PERSISTENT RESERVE IN, a read and a write */
};

static struct sight look(struct channel *ch, u8 lun, bool closely)
{
	struct sight sight = {};
	struct rsp rsp;

	/* A victim's gateway aborts what has arrived by the time that it reads the record. */
	do {
		rsp = once(ch, reserve_in(ch, lun, 0));
		if (UNIT_ATTENTION(rsp))
			sight.attentions |= rsp.sense >> 8 == 0x062a ? 1 << (rsp.sense & 0xff) : 1;
	} while (UNIT_ATTENTION(rsp) || rsp.status == TASK_ABORTED);
	sight.statuses[0] = rsp.status;
	for (u32 at = 8; !rsp.status && at < 8 + get_be(ch->memory, 4, 4); at += 8)
		sight.keys += 1ULL << 4 * get_be(ch->memory, at, 8);
	if (!closely)
		return sight;
	if (!once(ch, reserve_in(ch, lun, 1)).status && get_be(ch->memory, 4, 4)) {
		sight.holder = get_be(ch->memory, 8, 8);
		sight.type = ch->memory[21];
	}
	sight.statuses[1] = once(ch, transfer(ch, lun, IN, 0, 0, BLOCK)).status;
	sight.statuses[2] = once(ch, small_write(ch, lun, 0)).status;
	return sight;
}

static bool same_sight(struct sight a, struct sight b)
{
	return a.attentions == b.attentions && a.keys == b.keys && a.holder == b.holder &&
	       a.type == b.type && !memcmp(a.statuses, b.statuses, sizeof(a.statuses));
}

struct move {
	u8 action;		/* or the opcode of RESERVE(6) or RELEASE(6) */
	u8 type;
	u64 key, other_key;
	u64 own_key;		/* what the nexus has registered */
	u8 held;		/* the type of the reservation */
};

static struct rsp play(struct channel *ch, u8 lun, const struct move *move)
{
	if (move->action >= RESERVE_6)
		return once(ch, command(ch, lun, CDB(move->action)));
	return out(ch, lun, move->action, move->type, move->key, move->other_key);
}

/* These are the differences that Documentation/conformance.rst lists. */
static bool may_differ(const struct move *move, struct rsp ours, struct rsp lio)
{
	if (move->action >= RESERVE_6)
		return move->own_key && move->held >= 5 && !ours.status && lio.status == CONFLICT;
	if (!move->own_key)
		return move->action >= RESERVE && move->action <= CLEAR &&
		       ours.status == CONFLICT && lio.status == CHECK_CONDITION;
	if (move->action != RELEASE)
		return false;
	if (move->key != move->own_key)
		return ours.status == CONFLICT && !lio.status;
	return ours.sense == BAD_RELEASE && lio.status == CONFLICT;
}

static struct move random_move(u64 own_key, u8 held, bool has_reserve_6)
{
	static const u8 types[] = { 1, 3, 5, 6, 7, 8 };
	static const u8 actions[] = {
		REGISTER, REGISTER, REGISTER_ANYWAY, REGISTER_ANYWAY, RESERVE, RESERVE, RESERVE,
		RELEASE, RELEASE, PREEMPT, PREEMPT, PREEMPT_AND_ABORT, CLEAR, RESERVE_6, RELEASE_6,
	};
	struct move move = { .own_key = own_key, .held = held };

	move.action = actions[random() % COUNT(actions)];
	if (own_key && !held && random() % 2)
		move.action = RESERVE;
	/* Under RESERVE(6) nearly everything conflicts, so it should not last. */
	if (has_reserve_6 && random() % 3)
		move.action = RELEASE_6;
	move.type = held && random() % 2 ? held : types[random() % COUNT(types)];
	move.key = random() % 6 ? own_key : (u64)random() % 4;
	move.other_key = random() % 4;
	/* LIO is no reference for this, since it keeps one holder where all registrants hold. */
	if (held >= 7 && (move.action == PREEMPT || move.action == PREEMPT_AND_ABORT))
		move.action = RELEASE;
	return move;
}

static u64 own_key(struct channel *ch, u16 port)
{
	if (once(ch, reserve_in(ch, SHARED, 3)).status)
		return 0;
	for (u32 at = 8; at < 8 + get_be(ch->memory, 4, 4); at += 48)
		if (get_be(ch->memory, at + 18, 2) == port &&
		    get_be(ch->memory, at + 32, 8) == ch->login.initiator[0])
			return get_be(ch->memory, at, 8);
	return 0;
}

/* Two hosts through both ports stand for four hosts of one LIO. */
TEST_F(shared, random_commands_get_the_answers_of_lio)
{
	struct channel *ours[NR_NEXUSES] = { here(HOST_A), here(HOST_B), there(HOST_A),
					     there(HOST_B) };
	struct channel *lio[NR_NEXUSES] = { ours[0], ours[1], rig_host(HOST_READ_ONLY),
					    rig_host(HOST_WITHOUT_LUNS) };
	const char *seed = getenv("SRPT_SEED");
	u32 types_seen = 0, attentions_seen = 0;
	bool has_reserve_6 = false;
	u8 held = 0;

	srandom(seed ? strtoul(seed, NULL, 0) : SEED);
	for (int step = 0; step < strtol(rig_env("NR_STEPS"), NULL, 10); step++) {
		int n = random() % NR_NEXUSES, watcher = random() % NR_NEXUSES;
		struct move move = random_move(own_key(ours[n], 10 + n / 2), held, has_reserve_6);
		struct rsp got = play(ours[n], SHARED, &move);
		struct rsp want = play(lio[n], REFERENCE, &move);

		REQUIRE((got.status == want.status && got.sense == want.sense) ||
			may_differ(&move, got, want),
			"step %d, action %u, type %u under %u, keys %lx %lx of %lx: %x %06x, not %x %06x",
			step, move.action, move.type, held, move.key, move.other_key, move.own_key,
			got.status, got.sense, want.status, want.sense);
		for (int i = 0; i < NR_NEXUSES; i++) {
			struct sight a = look(ours[i], SHARED, i == watcher);
			struct sight b = look(lio[i], REFERENCE, i == watcher);

			REQUIRE(same_sight(a, b),
				"step %d, action %u by %d, type %u under %u: nexus %d sees attentions %x, keys %lx, type %u, not %x, %lx, %u",
				step, move.action, n, move.type, held, i, a.attentions, a.keys,
				a.type, b.attentions, b.keys, b.type);
			held = i == watcher ? a.type : held;
			has_reserve_6 = a.statuses[0] == CONFLICT;
			attentions_seen |= a.attentions;
		}
		types_seen |= 1 << held;
	}
	TH_LOG("reservation types %#x, unit attentions %#x", types_seen, attentions_seen);
	EXPECT_GE(__builtin_popcount(types_seen), 5);
	EXPECT_EQ(attentions_seen, 0x38);
}

TEST_HARNESS_MAIN
