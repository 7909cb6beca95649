// SPDX-License-Identifier: GPL-2.0
/*
 * When a command may start. srpt_lane_admit() alone decides that; what it refuses
 * is held in its lane. Held commands are tried again when one of the lane ends, on
 * each tick, and when the disk, the budget or a throttle calls srpt_engine_review().
 *
 * Everything here runs under the engine's lock. Unless something has to wait, a limit is
 * set or an allowance has to grow, it writes nothing that another channel reads.
 */

#include "srpt.h"
#include "engine/meter.h"

/* LIO is never told that a command is ORDERED; srpt_lio_prepare() says why. */
static bool srpt_lane_in_order(const struct srpt_lane *lane, const struct srpt_cmd *cmd)
{
	if (unlikely(cmd->iu.task_attr == SRPT_TASK_ORDERED))
		return !lane->nr_started;
	return !lane->nr_ordered || cmd->iu.task_attr == SRPT_TASK_HEAD;
}

static inline bool srpt_lane_admit(struct srpt_lane *lane, struct srpt_cmd *cmd)
{
	struct srpt_claim *claim = &lane->claim;

	if (!srpt_lane_in_order(lane, cmd))
		return false;
	if (unlikely(READ_ONCE(lane->disk->closed)) && !srpt_cdb_checks_path(cmd->iu.cdb))
		return false;
	if (unlikely(READ_ONCE(cmd->engine->consumer->throttle.active) ||
		     READ_ONCE(lane->disk->throttle.active)) && !srpt_throttles_pass(cmd))
		return false;
	if (unlikely(claim->used + cmd->cost > claim->allowance) &&
	    !srpt_claim_grow(claim, cmd->cost))
		return false;

	claim->used += cmd->cost;
	claim->peak = max(claim->peak, claim->used);
	lane->nr_started++;
	lane->nr_ordered += cmd->iu.task_attr == SRPT_TASK_ORDERED;
	cmd->started = true;
	return true;
}

/*
 * Whether @cmd goes before the commands that are held. A path check does, or a
 * host would give up a path that is merely busy. And what no limit applies to, such
 * as a reservation command, does not queue behind a command that waits for one.
 */
static bool srpt_lane_overtakes(const struct srpt_lane *lane, const struct srpt_cmd *cmd)
{
	const struct srpt_cmd *held = list_first_entry(&lane->held, struct srpt_cmd, node);
	bool exempt = held->ticket.due && !srpt_cdb_does_io(cmd->iu.cdb);

	if (cmd->iu.task_attr == SRPT_TASK_HEAD)
		return true;
	if (cmd->iu.task_attr == SRPT_TASK_ORDERED ||
	    !(exempt || srpt_cdb_checks_path(cmd->iu.cdb)))
		return false;
	list_for_each_entry(held, &lane->held, node)
		if (held->iu.task_attr == SRPT_TASK_ORDERED)
			return false;
	return true;
}

/* Returns true if the command, which has its lane, may start now. Otherwise it is held. */
bool srpt_lane_enter(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane = cmd->lane;
	bool first = likely(!lane->nr_held) || srpt_lane_overtakes(lane, cmd);

	lane->used = true;
	srpt_meter_arrived(cmd);
	if (first && likely(srpt_lane_admit(lane, cmd)))
		return true;

	if (first)
		list_add(&cmd->node, &lane->held);
	else
		list_add_tail(&cmd->node, &lane->held);
	WRITE_ONCE(lane->nr_held, lane->nr_held + 1);
	cmd->engine->nr_held++;
	if (READ_ONCE(lane->claim.awaited))
		cmd->engine->counters[SRPT_COUNT_BUFFER_WAITS]++;
	return false;
}

static void srpt_lane_remove_held(struct srpt_lane *lane, struct srpt_cmd *cmd)
{
	list_del(&cmd->node);
	WRITE_ONCE(lane->nr_held, lane->nr_held - 1);
	cmd->engine->nr_held--;
}

/* Takes a held command out of its lane, for good. */
void srpt_lane_unhold(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane = cmd->lane;

	srpt_lane_remove_held(lane, cmd);
	srpt_meter_ended(cmd);
	if (lane->nr_held)
		srpt_engine_review(cmd->engine);
	else
		srpt_claim_cancel(&lane->claim);
}

void srpt_lane_admit_held(struct srpt_lane *lane)
{
	struct srpt_cmd *cmd;

	while ((cmd = list_first_entry_or_null(&lane->held, struct srpt_cmd, node)) &&
	       srpt_lane_admit(lane, cmd)) {
		srpt_lane_remove_held(lane, cmd);
		lane->engine->now = ktime_get_ns();
		srpt_cmd_begin(cmd);
	}
}

/* Called when a command that had started has returned its buffer. */
void srpt_lane_leave(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane = cmd->lane;

	lane->nr_started--;
	lane->nr_ordered -= cmd->iu.task_attr == SRPT_TASK_ORDERED;
	lane->claim.used -= cmd->cost;
	if (unlikely(READ_ONCE(srpt_nr_waiting_claims)))
		srpt_claim_yield(&lane->claim);
	if (unlikely(lane->nr_held))
		srpt_lane_admit_held(lane);
}

void srpt_lanes_review(struct srpt_engine *engine)
{
	struct srpt_lane *lane;
	int bucket;

	hash_for_each(engine->lanes, bucket, lane, hash_node) {
		srpt_lane_admit_held(lane);
		/* The command that it was granted for has started without it. */
		if (!lane->nr_held && READ_ONCE(lane->claim.granted))
			srpt_claim_cancel(&lane->claim);
		srpt_claim_yield(&lane->claim);
	}
}
