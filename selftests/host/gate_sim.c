// SPDX-License-Identifier: GPL-2.0
/*
 * Three gateways run the real gate, record and state machine, on a model of the DLM that
 * delivers its answers in any order. They are killed, also inside a commit, whose last
 * write may land long after; their state I/O fails; they stop, start and give up.
 *
 * Whatever happens, a write is admitted only under the newest record, the record changes
 * only while no write is under way, and a change that was acknowledged is never lost.
 */

#include <setjmp.h>

#include "cluster/gate.h"
#include "ram_store.h"
#include "wire.h"

#define NR_NODES	3
#define SERIAL		"disk"

#define INSIST(condition)							\
	do {									\
		if (!(condition)) {						\
			fprintf(stderr, "# line %d: %s\n", __LINE__, #condition);	\
			abort();						\
		}								\
	} while (0)

#define for_each_node(pos) for (struct node *pos = nodes; pos < nodes + NR_NODES; pos++)

/* A handle, as the lock manager has it. */
struct lock {
	enum srpt_lock_mode mode, wanted;
	u64 arrival;
	bool told;			/* that it blocks another */
	/* What is on its way to the gateway. */
	bool answered, blocking;
	enum srpt_lock_result result;
	struct srpt_lock_value value;
};

struct node {
	struct srpt_gate gate;
	bool alive, admitting, refusing, may_compare, wants_compare;
	struct lock locks[SRPT_NR_HANDLES];
	u32 nr_writes, nr_compares;
	u32 nr_queued, nr_taken;	/* changes, each of which registers one more key */
	u32 generation;			/* of its copy */
	struct srpt_slot slot;
	struct srpt_record scratch;
	struct ram_store ram;
};

static struct node nodes[NR_NODES];
static u8 medium[RAM_BYTES], other_medium[RAM_BYTES];
static struct srpt_lock_value gate_value;
static u64 arrivals;
static u32 newest;			/* the highest generation that any gateway has adopted */
static u32 failure_odds;		/* one in so many, or 0 */
static bool strict;
static jmp_buf killed;

/* A write of a commit that failed, or whose gateway died. */
static struct {
	u32 offset, len;
	u8 bytes[SRPT_STORE_ALIGN];
} straggler;

static struct {
	u32 acknowledged, writes, compares, deaths, stragglers, cancels;
} seen;

static bool misfortune(void)
{
	return failure_odds && !random_below(failure_odds);
}

static bool is_comparer(int id)
{
	return id == SRPT_COMPARER;
}

static struct lock *first_waiter(bool comparers)
{
	struct lock *first = NULL;

	for_each_node(node) {
		for (int id = 0; id < SRPT_NR_HANDLES; id++) {
			struct lock *lock = &node->locks[id];

			if (is_comparer(id) == comparers && lock->wanted > lock->mode &&
			    (!first || lock->arrival < first->arrival))
				first = lock;
		}
	}
	return first;
}

static void answer(struct lock *lock, enum srpt_lock_result result)
{
	INSIST(!lock->answered);
	lock->answered = true;
	lock->result = result;
	lock->value = gate_value;
}

/* Grants the first waiter of one of the two locks, or tells those that are in its way. */
static void grant(bool comparers)
{
	struct lock *waiter = first_waiter(comparers);
	bool blocked = false;

	for_each_node(node) {
		for (int id = 0; waiter && id < SRPT_NR_HANDLES; id++) {
			struct lock *lock = &node->locks[id];

			if (is_comparer(id) != comparers || !lock->mode ||
			    (lock->mode == SRPT_LOCK_SHARED && waiter->wanted == SRPT_LOCK_SHARED))
				continue;
			lock->blocking |= !lock->told;
			lock->told = true;
			blocked = true;
		}
	}
	if (!waiter || blocked)
		return;
	waiter->mode = waiter->wanted;
	waiter->told = false;
	answer(waiter, SRPT_LOCK_GRANTED);
}

static struct node *node_of(struct srpt_gate *gate)
{
	return (struct node *)gate;
}

static void op_convert(struct srpt_gate *gate, enum srpt_handle_id id, enum srpt_lock_mode mode)
{
	struct lock *lock = &node_of(gate)->locks[id];

	INSIST(lock->wanted == lock->mode && !lock->mode != !mode);
	if (misfortune()) {
		answer(lock, SRPT_LOCK_FAILED);
		return;
	}
	lock->wanted = mode;
	lock->arrival = ++arrivals;
	if (mode)
		return;
	if (id == SRPT_WRITER)
		gate_value = gate->handles[id].value;
	lock->mode = mode;
	answer(lock, SRPT_LOCK_GRANTED);
}

static void op_cancel(struct srpt_gate *gate, enum srpt_handle_id id)
{
	struct lock *lock = &node_of(gate)->locks[id];

	if (lock->wanted == lock->mode)
		return;
	lock->wanted = lock->mode;
	answer(lock, SRPT_LOCK_CANCELLED);
	seen.cancels++;
}

static enum srpt_fault op_load(struct srpt_gate *gate, struct srpt_record *record, bool *uneven)
{
	struct node *node = node_of(gate);
	enum srpt_fault fault = srpt_store_load(&node->ram.store, &node->slot, SERIAL, record);

	*uneven = node->slot.uneven;
	return misfortune() ? SRPT_FAULT_IO : fault;
}

static void land_straggler(void)
{
	memcpy(medium + straggler.offset, straggler.bytes, straggler.len);
	seen.stragglers += !!straggler.len;
	straggler.len = 0;
}

/* The gate is made for one write that goes astray before a commit has settled the record. */
static bool unlucky_write(struct srpt_store *store, u32 offset, u32 len)
{
	const struct srpt_slot *slot = NULL;

	for_each_node(node)
		if (store == &node->ram.store)
			slot = &node->slot;
	if (straggler.len || !slot || slot->uneven || !gate_value.sequence ||
	    !failure_odds || random_below(failure_odds) >= 3)
		return ram_write(store, offset, len);
	if (random_below(2)) {
		memcpy(straggler.bytes, store->buffer, len);
		straggler.offset = offset;
		straggler.len = len;
	} else {
		memcpy(medium + offset, store->buffer, random_below(600));
	}
	if (random_below(2))
		longjmp(killed, 1);
	return false;
}

static enum srpt_fault op_commit(struct srpt_gate *gate, const struct srpt_record *record)
{
	enum srpt_fault fault;

	for_each_node(node)
		INSIST(!node->nr_writes && !node->admitting);
	fault = srpt_store_commit(&node_of(gate)->ram.store, &node_of(gate)->slot, SERIAL, record);
	if (misfortune())
		longjmp(killed, 1);
	return fault;
}

static void op_adopt(struct srpt_gate *gate, struct srpt_record *record)
{
	INSIST(!node_of(gate)->admitting && record->generation >= newest);
	newest = record->generation;
	node_of(gate)->generation = newest;
	record->generation = 0;
}

static void op_open(struct srpt_gate *gate)
{
	node_of(gate)->refusing = gate->fault;
	node_of(gate)->admitting = !gate->fault;
}

static bool op_drain(struct srpt_gate *gate)
{
	node_of(gate)->admitting = false;
	return !node_of(gate)->nr_writes;
}

static bool op_wants_update(struct srpt_gate *gate)
{
	return node_of(gate)->nr_queued;
}

static void op_begin_update(struct srpt_gate *gate)
{
	node_of(gate)->nr_taken = node_of(gate)->nr_queued;
	node_of(gate)->nr_queued = 0;
}

static bool op_change(struct srpt_gate *gate, struct srpt_record *record)
{
	struct node *node = node_of(gate);
	struct srpt_reserve_cmd cmd = { .nexus.port = 1 + (node - nodes), .cdb = { 0x5f, 6 },
					.list[15] = 1, .list_len = 24 };
	bool changes = false;

	INSIST(record->generation >= newest);
	for (u32 i = 0; i < node->nr_taken; i++) {
		INSIST(!srpt_reserve_check(record, &cmd, &changes) && changes);
		srpt_reserve_apply(record, &cmd);
	}
	return changes;
}

static void op_end_update(struct srpt_gate *gate, enum srpt_fault fault)
{
	seen.acknowledged += fault ? 0 : node_of(gate)->nr_taken;
	INSIST(newest >= seen.acknowledged);
}

static bool op_wants_compare(struct srpt_gate *gate)
{
	return node_of(gate)->wants_compare;
}

static void start_compare(struct node *node)
{
	node->wants_compare = !node->may_compare;
	if (!node->may_compare)
		return;
	for_each_node(other) {
		INSIST(other == node || !other->nr_compares);
		INSIST(!strict || (!other->nr_writes && !other->admitting));
	}
	node->nr_compares++;
	seen.compares++;
}

static void op_open_compare(struct srpt_gate *gate)
{
	node_of(gate)->may_compare = true;
	start_compare(node_of(gate));
}

static bool op_drain_compare(struct srpt_gate *gate)
{
	node_of(gate)->may_compare = false;
	return !node_of(gate)->nr_compares;
}

static const struct srpt_gate_ops ops = {
	op_convert, op_cancel, op_load, op_commit, op_adopt, op_open, op_drain, op_wants_update,
	op_begin_update, op_change, op_end_update, op_wants_compare, op_open_compare,
	op_drain_compare,
};

/* As after its fence. A lock whose writer dies, or that nobody is left to keep, says nothing. */
static void remove_node(struct node *node)
{
	bool keeper = false;

	for_each_node(other)
		keeper |= other != node && other->alive;
	if (node->locks[SRPT_WRITER].mode || !keeper)
		gate_value = (struct srpt_lock_value){};
	memset(node, 0, offsetof(struct node, scratch));
}

static void start_node(struct node *node, u8 *device)
{
	struct srpt_store *store = ram_store_init(&node->ram, device);

	INSIST(!srpt_store_open(store));
	INSIST(!srpt_store_claim(store, "san", SERIAL, &node->slot, &node->scratch));
	store->write = unlucky_write;
	node->gate = (struct srpt_gate){ .ops = &ops, .uuid = store->uuid,
					 .scratch = &node->scratch, .strict = strict };
	node->alive = true;
}

static void run(struct node *node)
{
	if (setjmp(killed)) {
		seen.deaths++;
		remove_node(node);
		return;
	}
	srpt_gate_run(&node->gate);
	if (srpt_gate_stopped(&node->gate)) {
		INSIST(!node->nr_writes && !node->nr_compares);
		remove_node(node);
	}
}

/* A call that a lock blocks can come late, but never before the grant that it is about. */
static void deliver(struct node *node, enum srpt_handle_id id)
{
	struct lock *lock = &node->locks[id];

	if (lock->answered) {
		lock->answered = false;
		srpt_gate_answer(&node->gate, id, lock->result, &lock->value);
	} else if (lock->blocking) {
		lock->blocking = false;
		srpt_gate_blocking(&node->gate, id);
	}
}

static void ask(struct node *node)
{
	u32 what = random_below(40);

	if (what < 20 && node->admitting) {
		INSIST(node->generation == newest);
		for_each_node(other)
			INSIST(!strict || !other->nr_compares);
		node->nr_writes++;
		seen.writes++;
	} else if (what == 20 || what == 21) {
		node->nr_queued += !node->gate.stopping;
	} else if (what == 22) {
		node->nr_queued = 0;
	} else if (what == 23) {
		start_compare(node);
	} else if (what == 24 && misfortune()) {
		node->gate.stopping = true;
	} else if (what == 25 && misfortune()) {
		seen.deaths++;
		remove_node(node);
	}
}

/* Without @busy, nothing new is asked for. */
static void step(bool busy)
{
	struct node *node = &nodes[random_below(NR_NODES)];
	u32 what = random_below(20);

	if (what < 4) {
		grant(what & 1);
		return;
	}
	if (busy && !random_below(300))
		land_straggler();
	if (!node->alive) {
		if (busy && what == 4)
			start_node(node, medium);
		return;
	}
	if (what < 13)
		deliver(node, what % SRPT_NR_HANDLES);
	else if (what < 15 && busy)
		ask(node);
	else if (what == 15)
		srpt_gate_tick(&node->gate);
	else if (what < 18)
		node->nr_writes -= !!node->nr_writes;
	else
		node->nr_compares -= !!node->nr_compares;
	if (node->alive && (!busy || random_below(3)))
		run(node);
}

static void settle(void)
{
	failure_odds = 0;
	for (int i = 0; i < 3000; i++)
		step(false);
}

static void format(u8 *device, u8 uuid)
{
	static struct ram_store ram;

	ram_store_init(&ram, device)->uuid[0] = uuid;
	INSIST(!srpt_store_format(&ram.store));
}

FIXTURE(gates) {};
FIXTURE_VARIANT(gates) { bool strict; };
FIXTURE_VARIANT_ADD(gates, normal) { false };
FIXTURE_VARIANT_ADD(gates, strict) { true };

FIXTURE_SETUP(gates)
{
	strict = variant->strict;
}

FIXTURE_TEARDOWN(gates)
{
}

TEST_F(gates, any_order_and_any_failure)
{
	format(medium, 1);
	for (int round = 0; round < 40; round++) {
		failure_odds = round % 4 ? 40 : 0;
		for (int i = 0; i < 8000; i++)
			step(true);
		/* Once the failures end, all that was asked for is done, and all gateways serve. */
		settle();
		for_each_node(node) {
			ASSERT_TRUE(!node->alive || (node->admitting && !node->nr_queued &&
						     !node->wants_compare && !node->gate.stopping &&
						     node->generation == newest));
		}
	}
	TH_LOG("%u changes, %u writes, %u compares, %u deaths, %u late writes, %u cancels",
	       seen.acknowledged, seen.writes, seen.compares, seen.deaths, seen.stragglers,
	       seen.cancels);
	EXPECT_TRUE(seen.acknowledged > 300 && seen.writes > 1000 && seen.compares > 100);
	EXPECT_TRUE(seen.deaths > 10 && seen.stragglers > 5 && seen.cancels > 10);
}

static void change_through(struct node *node)
{
	node->nr_queued++;
	settle();
}

static void start_pair(void)
{
	format(medium, 1);
	start_node(&nodes[0], medium);
	start_node(&nodes[1], medium);
	change_through(&nodes[0]);
}

TEST(a_stuck_write_pauses_all_until_the_writer_gives_up)
{
	start_pair();
	nodes[1].nr_writes = 100000;
	change_through(&nodes[0]);
	EXPECT_TRUE(!nodes[0].admitting && !nodes[1].admitting && newest == 1);
	nodes[0].nr_queued = 0;
	settle();
	EXPECT_TRUE(nodes[0].admitting && !nodes[1].admitting);
}

/* It lands on the copy that would win a tie. */
TEST(a_dead_writers_commit_loses_to_the_next)
{
	struct node *dead = &nodes[1];

	start_pair();
	memcpy(other_medium, medium, sizeof(medium));
	dead->ram.medium = other_medium;
	change_through(dead);
	remove_node(dead);
	nodes[0].gate.fault = SRPT_FAULT_NONE;
	gate_value = (struct srpt_lock_value){};
	seen.acknowledged = 1;
	newest = 1;

	nodes[0].nr_queued = 5;
	settle();
	memcpy(medium + 2 * (size_t)SRPT_COPY_BYTES, other_medium + 2 * (size_t)SRPT_COPY_BYTES,
	       SRPT_COPY_BYTES);
	change_through(&nodes[0]);
	EXPECT_EQ(nodes[0].generation, 7);
}

TEST(another_device_is_refused)
{
	start_pair();
	format(other_medium, 2);
	start_node(&nodes[2], other_medium);
	change_through(&nodes[2]);
	EXPECT_EQ(nodes[2].gate.fault, SRPT_FAULT_OTHER_DEVICE);
	EXPECT_TRUE(nodes[2].refusing && nodes[0].admitting && newest == 1);
}

TEST(an_old_copy_is_refused)
{
	start_pair();
	memcpy(other_medium, medium, sizeof(medium));
	change_through(&nodes[1]);
	start_node(&nodes[2], other_medium);
	change_through(&nodes[2]);
	EXPECT_EQ(nodes[2].gate.fault, SRPT_FAULT_STALE);
	EXPECT_TRUE(nodes[2].refusing && nodes[0].admitting && newest == 2);
}

TEST(so_is_a_device_that_goes_back_in_time_while_the_lock_says_nothing)
{
	start_pair();
	memcpy(other_medium, medium, sizeof(medium));
	change_through(&nodes[1]);
	memcpy(medium, other_medium, sizeof(medium));
	gate_value = (struct srpt_lock_value){};
	change_through(&nodes[0]);
	EXPECT_EQ(nodes[0].gate.fault, SRPT_FAULT_STALE);
	EXPECT_EQ(nodes[1].gate.fault, SRPT_FAULT_STALE);
}

TEST(a_commit_without_the_lock_is_noticed)
{
	struct node *outsider = &nodes[2];
	struct srpt_record *record = &outsider->scratch;

	start_pair();
	start_node(outsider, medium);
	outsider->alive = false;
	ASSERT_EQ(srpt_store_load(&outsider->ram.store, &outsider->slot, SERIAL, record), 0);
	record->sequence += 2;
	ASSERT_EQ(srpt_store_commit(&outsider->ram.store, &outsider->slot, SERIAL, record), 0);
	change_through(&nodes[0]);
	EXPECT_EQ(nodes[0].gate.fault, SRPT_FAULT_OUTSIDER);
	EXPECT_EQ(seen.acknowledged, 1);
}

TEST_HARNESS_MAIN
