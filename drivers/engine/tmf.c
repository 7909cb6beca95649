// SPDX-License-Identifier: GPL-2.0
/*
 * Task management.
 *
 * Linux reuses a command's tag and memory on any answer to an abort or a reset, so
 * the answer waits until the session's own commands have been freed. Of other
 * hosts' commands it waits only for those in the backend: a dead host must not
 * hold up the reset that takes its disk over.
 *
 * LIO cannot take I/O back from a backend either; it would only wait, as we do. It
 * is called just for what a reset means to the device: reservations, unit
 * attentions, and the commands of other fabrics.
 */

#include "srpt.h"
#include "engine/lane.h"
#include "engine/lio.h"

static bool srpt_tmf_covers(const struct srpt_drain *drain, const struct srpt_cmd *cmd)
{
	const struct srpt_cmd *tmf = container_of(drain, struct srpt_cmd, sweep.drain);

	if (cmd->iu.opcode != SRPT_OP_CMD)
		return false;
	if (tmf->iu.function == SRPT_TMF_ABORT_TASK)
		return cmd->iu.tag == tmf->iu.task_tag;
	/* To its sender a LUN is a number, whichever disk that meant when a command arrived. */
	if (cmd->iu.lun == tmf->iu.lun && cmd->engine->params.group == tmf->engine->params.group)
		return true;
	return tmf->sweep.disk && cmd->disk_id == tmf->disk_id;
}

/* Another channel gets its credits back only in an RSP, so its commands are answered. */
static enum srpt_step_result srpt_tmf_abort_siblings(struct srpt_cmd *tmf)
{
	struct srpt_engine *engine = NULL;

	while ((engine = srpt_engine_group_next(tmf->engine->params.group, engine))) {
		if (engine == tmf->engine)
			continue;
		mutex_lock(&engine->lock);
		/* What arrived before the request may not have been polled yet. */
		if (engine->state == SRPT_ENGINE_RUNNING) {
			set_bit(SRPT_ENGINE_CQ_FIRED, &engine->flags);
			srpt_engine_run(engine);
		}
		srpt_drain_abort(&tmf->sweep.drain, engine, SRPT_ABORT_WITH_STATUS);
		mutex_unlock(&engine->lock);
	}
	return SRPT_STEP_DONE;
}

static enum srpt_abort srpt_tmf_abort_how(const struct srpt_cmd *tmf, const struct srpt_lane *lane)
{
	struct srpt_mapping mapping;

	/* Its earlier commands were aborted when the request arrived, and later ones stay. */
	if (lane->engine == tmf->engine)
		return SRPT_NOT_ABORTED;
	/* Without TAS, a host learns of a reset from its unit attention. LIO raises no other. */
	if (tmf->iu.function == SRPT_TMF_LUN_RESET &&
	    lane->engine->params.group != tmf->engine->params.group &&
	    srpt_lio_still_mapped(tmf, &mapping) && !mapping.tas)
		return SRPT_ABORT_SILENTLY;
	return SRPT_ABORT_WITH_STATUS;
}

static enum srpt_step_result srpt_tmf_abort_disk(struct srpt_cmd *tmf)
{
	srpt_sweep_abort_lanes(tmf, srpt_tmf_abort_how);
	return SRPT_STEP_DONE;
}

/* Reads count too. LIO's reset would otherwise wait for them, asleep on a system workqueue. */
static enum srpt_step_result srpt_tmf_await_backend(struct srpt_cmd *tmf)
{
	return srpt_sweep_await_lanes(tmf, SRPT_UNTIL_EXECUTED, false);
}

static enum srpt_step_result srpt_tmf_reset_device(struct srpt_cmd *tmf)
{
	if (srpt_lio_reset(tmf))
		return SRPT_STEP_PENDING;
	tmf->result.code = SRPT_RSP_FAILED;
	return SRPT_STEP_DONE;
}

static bool srpt_tmf_await_engine(struct srpt_cmd *tmf, struct srpt_engine *engine)
{
	bool drained;

	mutex_lock(&engine->lock);
	drained = srpt_drain_await(&tmf->sweep.drain, engine, SRPT_UNTIL_FREED);
	mutex_unlock(&engine->lock);
	return drained;
}

static enum srpt_step_result srpt_tmf_await_channel(struct srpt_cmd *tmf)
{
	return srpt_tmf_await_engine(tmf, tmf->engine) ? SRPT_STEP_DONE : SRPT_STEP_PENDING;
}

static enum srpt_step_result srpt_tmf_await_session(struct srpt_cmd *tmf)
{
	struct srpt_sweep *sweep = &tmf->sweep;

	while ((sweep->engine = srpt_engine_group_next(tmf->engine->params.group, sweep->engine)))
		if (!srpt_tmf_await_engine(tmf, sweep->engine))
			return SRPT_STEP_AGAIN;
	return SRPT_STEP_DONE;
}

static void srpt_tmf_respond(struct srpt_cmd *tmf)
{
	srpt_tmf_dbg("channel %u: %s tag %#llx answered with code %u\n",
		     tmf->engine->params.channel, srpt_tmf_name(tmf->iu.function), tmf->iu.tag,
		     tmf->result.code);
	tmf->result.has_code = true;
	srpt_cmd_respond(tmf);
}

static enum srpt_step_result srpt_tmf_finish(struct srpt_cmd *tmf)
{
	if (tmf->sweep.disk)
		srpt_disk_put(tmf->sweep.disk);
	srpt_sweep_finish(tmf, srpt_tmf_respond);
	return SRPT_STEP_PENDING;
}

static const srpt_step srpt_abort_task[] = {
	srpt_tmf_await_channel,
	srpt_tmf_finish,
};

static const srpt_step srpt_abort_task_set[] = {
	srpt_tmf_abort_siblings,
	srpt_tmf_await_session,
	srpt_tmf_finish,
};

static const srpt_step srpt_clear_task_set[] = {
	srpt_tmf_abort_siblings,
	srpt_tmf_abort_disk,
	srpt_tmf_await_backend,
	srpt_tmf_await_session,
	srpt_tmf_finish,
};

/* The disk opens again before the wait for the session, which its peer could drag out. */
static const srpt_step srpt_lun_reset[] = {
	srpt_tmf_abort_siblings,
	srpt_sweep_await_turn,
	srpt_tmf_abort_disk,
	srpt_tmf_await_backend,
	srpt_tmf_reset_device,
	srpt_share_reset,
	srpt_sweep_end_turn,
	srpt_tmf_await_session,
	srpt_tmf_finish,
};

/* Starts a function for a whole LUN. Without a disk, it still ends the session's commands. */
static void srpt_tmf_start_lun(struct srpt_cmd *tmf, bool mapped)
{
	const srpt_step *steps = srpt_abort_task_set;

	if (mapped)
		tmf->sweep.disk = srpt_disk_get(tmf->disk_id);
	if (!tmf->sweep.disk) {
		tmf->result.code = SRPT_RSP_FAILED;
	} else if (tmf->iu.function == SRPT_TMF_CLEAR_TASK_SET) {
		steps = srpt_clear_task_set;
	} else if (tmf->iu.function == SRPT_TMF_LUN_RESET) {
		steps = srpt_lun_reset;
		srpt_sweep_queue_turn(tmf, true);
	}
	srpt_drain_abort(&tmf->sweep.drain, tmf->engine, SRPT_ABORT_SILENTLY);
	srpt_sweep_start(tmf, steps);
}

/* Called under the engine's lock. */
void srpt_tmf_start(struct srpt_cmd *tmf)
{
	struct srpt_engine *engine = tmf->engine;
	struct srpt_mapping mapping;
	bool mapped;

	trace_srpt_tmf_receive(engine->params.channel, &tmf->iu);
	srpt_tmf_dbg("channel %u: %s (%#x) tag %#llx, LUN %llu, task %#llx\n",
		     engine->params.channel, srpt_tmf_name(tmf->iu.function), tmf->iu.function,
		     tmf->iu.tag, tmf->iu.lun, tmf->iu.task_tag);
	mapped = srpt_lio_lookup(engine->params.se_sess, tmf->iu.lun, &mapping);
	tmf->disk_id = mapping.disk_id;
	tmf->sweep.disk = NULL;
	tmf->sweep.drain.covers = srpt_tmf_covers;

	switch (tmf->iu.function) {
	case SRPT_TMF_ABORT_TASK:
		engine->counters[SRPT_COUNT_ABORTS]++;
		if (!mapped)
			tmf->result.code = SRPT_RSP_FAILED;
		if (srpt_drain_abort(&tmf->sweep.drain, engine, SRPT_ABORT_SILENTLY))
			srpt_sweep_start(tmf, srpt_abort_task);
		else
			srpt_tmf_respond(tmf);
		break;
	case SRPT_TMF_ABORT_TASK_SET:
	case SRPT_TMF_CLEAR_TASK_SET:
		engine->counters[SRPT_COUNT_ABORTS]++;
		srpt_tmf_start_lun(tmf, mapped);
		break;
	case SRPT_TMF_LUN_RESET:
		engine->counters[SRPT_COUNT_RESETS]++;
		srpt_tmf_start_lun(tmf, mapped);
		break;
	default:
		tmf->result.code = SRPT_RSP_NOT_SUPPORTED;
		srpt_tmf_respond(tmf);
	}
}
