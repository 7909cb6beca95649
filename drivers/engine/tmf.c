// SPDX-License-Identifier: GPL-2.0
/*
 * Task management.
 *
 * Linux reuses a command's tag and memory on any answer to an abort or a reset.
 * So the affected commands are marked, which keeps them from starting anything
 * new, and the answer waits until each of them has been freed, wherever it was.
 *
 * LIO cannot take I/O back from a backend either; it would only wait, as we do.
 * So ABORT TASK is done here alone, and LIO is called just for what a reset
 * means to the device: other hosts' commands, reservations, unit attentions.
 */

#include <target/target_core_fabric.h>

#include "srpt.h"
#include "engine/lio.h"
#include "engine/tmf.h"

/* A waiting request sleeps in its work item, so these must not share a workqueue with logins. */
static struct workqueue_struct *srpt_tmf_wq;

int srpt_tmfs_init(void)
{
	srpt_tmf_wq = alloc_workqueue("srpt_tmf", WQ_UNBOUND | WQ_MEM_RECLAIM, WQ_MAX_ACTIVE);
	return srpt_tmf_wq ? 0 : -ENOMEM;
}

void srpt_tmfs_exit(void)
{
	destroy_workqueue(srpt_tmf_wq);
}

static bool srpt_tmf_covers(const struct srpt_cmd *tmf, const struct srpt_cmd *cmd)
{
	if (cmd->state == SRPT_CMD_IDLE || cmd->iu.opcode != SRPT_OP_CMD)
		return false;
	if (tmf->iu.function == SRPT_TMF_ABORT_TASK)
		return cmd->iu.tag == tmf->iu.task_tag && !cmd->answered;
	return cmd->iu.lun == tmf->iu.lun;
}

/*
 * Aborts the commands on @engine that @tmf applies to. Without @all, it takes only
 * those that LIO has aborted. Returns whether any aborted command has yet to end.
 */
static bool srpt_tmf_sweep(const struct srpt_cmd *tmf, struct srpt_engine *engine, bool all)
{
	/* Another channel gets its credits back only in an RSP, so answer its commands. */
	enum srpt_abort how = engine == tmf->engine ? SRPT_ABORT_SILENTLY : SRPT_ABORT_WITH_STATUS;
	struct srpt_cmd *cmd;
	bool found = false;

	lockdep_assert_held(&engine->lock);
	list_for_each_entry(cmd, &engine->commands, engine_node) {
		if (!srpt_tmf_covers(tmf, cmd))
			continue;
		if (!cmd->abort &&
		    (all || READ_ONCE(cmd->se_cmd.transport_state) & CMD_T_ABORTED)) {
			srpt_cmd_abort(cmd, how);
			srpt_engine_kick(engine);
		}
		found |= !!cmd->abort;
	}
	return found;
}

static void srpt_tmf_wait(const struct srpt_cmd *tmf, struct srpt_engine *engine)
{
	unsigned int progress;

	mutex_lock(&engine->lock);
	while (srpt_tmf_sweep(tmf, engine, false)) {
		progress = engine->progress;
		mutex_unlock(&engine->lock);
		/* An idle wait, so that a stalled backend is not reported as a hung task. */
		wait_event_idle(engine->wait, READ_ONCE(engine->progress) != progress);
		mutex_lock(&engine->lock);
	}
	mutex_unlock(&engine->lock);
}

static void srpt_tmf_reset_device(struct srpt_cmd *tmf)
{
	DECLARE_COMPLETION_ONSTACK(done);

	tmf->tmf_done = &done;
	tmf->se_cmd.tag = tmf->iu.tag;
	if (target_submit_tmr(&tmf->se_cmd, tmf->engine->params.se_sess, tmf->sense, tmf->iu.lun,
			      NULL, TMR_LUN_RESET, GFP_KERNEL, 0, 0))
		tmf->result.code = SRPT_RSP_FAILED;
	else
		wait_for_completion_state(&done, TASK_IDLE);
}

static void srpt_tmf_reset(struct srpt_cmd *tmf)
{
	struct srpt_engine_group *group = tmf->engine->params.group;
	struct srpt_engine *engine = NULL;

	while ((engine = srpt_engine_group_next(group, engine))) {
		if (engine == tmf->engine)
			continue;
		/* What arrived before the reset may not have been polled yet. */
		mutex_lock(&engine->lock);
		if (engine->state == SRPT_ENGINE_RUNNING) {
			set_bit(SRPT_ENGINE_CQ_FIRED, &engine->flags);
			srpt_engine_run(engine);
		}
		srpt_tmf_sweep(tmf, engine, true);
		mutex_unlock(&engine->lock);
	}

	srpt_tmf_reset_device(tmf);

	while ((engine = srpt_engine_group_next(group, engine)))
		srpt_tmf_wait(tmf, engine);
}

static void srpt_tmf_respond(struct srpt_cmd *tmf)
{
	srpt_tmf_dbg("channel %u: %s tag %#llx answered with code %u\n",
		     tmf->engine->params.channel, srpt_tmf_name(tmf->iu.function), tmf->iu.tag,
		     tmf->result.code);
	tmf->result.has_code = true;
	srpt_cmd_respond(tmf);
}

static void srpt_tmf_work(struct work_struct *work)
{
	struct srpt_cmd *tmf = container_of(work, struct srpt_cmd, tmf_work);
	struct srpt_engine *engine = tmf->engine;

	if (tmf->iu.function == SRPT_TMF_LUN_RESET)
		srpt_tmf_reset(tmf);
	else
		srpt_tmf_wait(tmf, engine);

	mutex_lock(&engine->lock);
	engine->nr_tmfs--;
	srpt_tmf_respond(tmf);
	srpt_engine_kick(engine);
	mutex_unlock(&engine->lock);
	srpt_engine_put(engine);
}

/* Returns false, with the response code set, if the request can be answered at once. */
static bool srpt_tmf_begin(struct srpt_cmd *tmf)
{
	struct srpt_engine *engine = tmf->engine;
	bool reset = tmf->iu.function == SRPT_TMF_LUN_RESET;
	bool mapped;

	if (!reset && tmf->iu.function != SRPT_TMF_ABORT_TASK) {
		tmf->result.code = SRPT_RSP_NOT_SUPPORTED;
		return false;
	}
	engine->counters[reset ? SRPT_COUNT_RESETS : SRPT_COUNT_ABORTS]++;

	/* Commands for a LUN that has just been unmapped must still be waited for. */
	mapped = srpt_lio_lun_mapped(engine->params.se_sess, tmf->iu.lun);
	if (!mapped)
		tmf->result.code = SRPT_RSP_FAILED;
	return srpt_tmf_sweep(tmf, engine, true) || (reset && mapped);
}

/*
 * Returns false if the request would have to wait, and SRPT_MAX_TMFS already do. An
 * early answer would let the initiator reuse memory, so the caller ends the channel.
 */
bool srpt_tmf_start(struct srpt_cmd *tmf)
{
	struct srpt_engine *engine = tmf->engine;

	trace_srpt_tmf_receive(engine->params.channel, &tmf->iu);
	srpt_tmf_dbg("channel %u: %s (%#x) tag %#llx, LUN %llu, task %#llx\n",
		     engine->params.channel, srpt_tmf_name(tmf->iu.function), tmf->iu.function,
		     tmf->iu.tag, tmf->iu.lun, tmf->iu.task_tag);

	if (!srpt_tmf_begin(tmf)) {
		srpt_tmf_respond(tmf);
		return true;
	}
	if (engine->nr_tmfs == SRPT_MAX_TMFS)
		return false;

	engine->nr_tmfs++;
	kref_get(&engine->kref);
	srpt_cmd_set_state(tmf, SRPT_CMD_MANAGING);
	INIT_WORK(&tmf->tmf_work, srpt_tmf_work);
	queue_work(srpt_tmf_wq, &tmf->tmf_work);
	return true;
}
