// SPDX-License-Identifier: GPL-2.0
/*
 * A sweep carries out a request that reaches beyond its own channel: a task
 * management function or a PERSISTENT RESERVE OUT. It is a list of steps, run by a
 * work item that holds one engine's lock at a time. A step that has to wait returns,
 * and whatever it waits for queues the work again, exactly once.
 */

#include "srpt.h"
#include "engine/lane.h"
#include "engine/lio.h"

static struct workqueue_struct *srpt_sweep_wq;

int srpt_sweeps_init(void)
{
	srpt_sweep_wq = alloc_workqueue("srpt_sweep", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return srpt_sweep_wq ? 0 : -ENOMEM;
}

void srpt_sweeps_exit(void)
{
	destroy_workqueue(srpt_sweep_wq);
}

/* From any context. */
void srpt_sweep_wake(struct srpt_cmd *cmd)
{
	queue_work(srpt_sweep_wq, &cmd->sweep.work);
}

static void srpt_sweep_work(struct work_struct *work)
{
	struct srpt_cmd *cmd = container_of(work, struct srpt_cmd, sweep.work);
	enum srpt_step_result result;

	/* The last step answers the command, which may be freed before that step returns. */
	do
		result = (*cmd->sweep.next_step++)(cmd);
	while (result == SRPT_STEP_DONE);
	if (result == SRPT_STEP_AGAIN)
		cmd->sweep.next_step--;
}

static void srpt_sweep_drained(struct srpt_drain *drain)
{
	srpt_sweep_wake(container_of(drain, struct srpt_cmd, sweep.drain));
}

static void srpt_sweep_granted(struct srpt_turn *turn)
{
	srpt_sweep_wake(container_of(turn, struct srpt_cmd, sweep.turn));
}

/* Called under the engine's lock, with the sweep's disk and its drain's covers() set. */
void srpt_sweep_start(struct srpt_cmd *cmd, const srpt_step *steps)
{
	struct srpt_sweep *sweep = &cmd->sweep;

	INIT_WORK(&sweep->work, srpt_sweep_work);
	sweep->next_step = steps;
	sweep->drain.done = srpt_sweep_drained;
	sweep->lane = NULL;
	sweep->engine = NULL;
	srpt_cmd_set_state(cmd, SRPT_CMD_MANAGING);
	srpt_sweep_wake(cmd);
}

/* The sweep's steps must then include srpt_sweep_await_turn() and srpt_sweep_end_turn(). */
void srpt_sweep_queue_turn(struct srpt_cmd *cmd, bool closes)
{
	cmd->sweep.turn = (struct srpt_turn){ .granted = srpt_sweep_granted, .closes = closes };
	srpt_disk_queue_turn(cmd->sweep.disk, &cmd->sweep.turn);
}

enum srpt_step_result srpt_sweep_await_turn(struct srpt_cmd *cmd)
{
	struct srpt_mapping mapping;

	if (!srpt_disk_await_turn(cmd->sweep.disk, &cmd->sweep.turn))
		return SRPT_STEP_AGAIN;
	if (srpt_lio_still_mapped(cmd, &mapping))
		cmd->sweep.resets_before = mapping.resets;
	return SRPT_STEP_DONE;
}

enum srpt_step_result srpt_sweep_end_turn(struct srpt_cmd *cmd)
{
	struct srpt_sweep *sweep = &cmd->sweep;
	struct srpt_mapping mapping;

	/* srpt_lio_reset_elsewhere() must not take this turn's reset for another fabric's. */
	if (sweep->turn.closes && srpt_lio_still_mapped(cmd, &mapping) &&
	    mapping.resets != sweep->resets_before)
		WRITE_ONCE(sweep->disk->own_resets, sweep->disk->own_resets + 1);
	srpt_disk_end_turn(sweep->disk, &sweep->turn);
	return SRPT_STEP_DONE;
}

/* Aborts the commands that the sweep covers, in each lane of its disk. */
void srpt_sweep_abort_lanes(struct srpt_cmd *cmd, srpt_abort_policy how)
{
	struct srpt_lane *lane = NULL;
	enum srpt_abort abort;

	while ((lane = srpt_disk_next_lane(cmd->sweep.disk, lane))) {
		abort = how(cmd, lane);
		if (!abort)
			continue;
		mutex_lock(&lane->engine->lock);
		srpt_drain_abort(&cmd->sweep.drain, lane->engine, abort);
		mutex_unlock(&lane->engine->lock);
	}
}

/* Waits for the aborted commands in the disk's lanes, one lane after the other. */
enum srpt_step_result srpt_sweep_await_lanes(struct srpt_cmd *cmd, enum srpt_drain_goal goal,
					     bool only_preempted)
{
	struct srpt_sweep *sweep = &cmd->sweep;
	bool drained = true;

	while (drained && (sweep->lane = srpt_disk_next_lane(sweep->disk, sweep->lane))) {
		if (only_preempted && !sweep->lane->preempted)
			continue;
		mutex_lock(&sweep->lane->engine->lock);
		drained = srpt_drain_await(&sweep->drain, sweep->lane->engine, goal);
		mutex_unlock(&sweep->lane->engine->lock);
	}
	return drained ? SRPT_STEP_DONE : SRPT_STEP_AGAIN;
}

/* Ends the sweep by calling @answer under the engine's lock. */
void srpt_sweep_finish(struct srpt_cmd *cmd, void (*answer)(struct srpt_cmd *cmd))
{
	struct srpt_engine *engine = cmd->engine;

	/* Without its last command, the engine could be freed under mutex_unlock(). */
	kref_get(&engine->kref);
	mutex_lock(&engine->lock);
	answer(cmd);
	srpt_engine_kick(engine);
	mutex_unlock(&engine->lock);
	srpt_engine_put(engine);
}
