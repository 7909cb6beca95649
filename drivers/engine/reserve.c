// SPDX-License-Identifier: GPL-2.0
/*
 * PERSISTENT RESERVE OUT. LIO keeps the reservations; what is added here is the
 * abort in PREEMPT AND ABORT, which must also reach the commands that LIO has not
 * seen, and the hosts that hold no reservation.
 *
 * These commands take turns on a disk, so the registrations that are read before
 * one runs are those that it acts on.
 */

#include <scsi/scsi_proto.h>

#include "srpt.h"
#include "engine/lane.h"
#include "engine/lio.h"

#define SRPT_PREEMPT		0x04
#define SRPT_PREEMPT_AND_ABORT	0x05

static u8 srpt_reserve_action(const struct srpt_cmd *cmd)
{
	return cmd->iu.cdb[1] & 0x1f;
}

static bool srpt_preempt_covers(const struct srpt_drain *drain, const struct srpt_cmd *cmd)
{
	const struct srpt_cmd *preempt = container_of(drain, struct srpt_cmd, sweep.drain);

	return cmd != preempt && cmd->iu.opcode == SRPT_OP_CMD && cmd->disk_id == preempt->disk_id;
}

/* Returns false if the parameter list is too short, which LIO will refuse. */
static bool srpt_preempt_key(struct srpt_cmd *cmd, u64 *key)
{
	__be64 keys[2];		/* the sender's own, and the one to preempt */

	if (cmd->iu.dir != SRPT_DIR_OUT || cmd->iu.data_len < sizeof(keys))
		return false;
	if (cmd->iu.imm)
		memcpy(keys, cmd->iu.imm, sizeof(keys));
	else
		sg_copy_to_buffer(cmd->buffer.chunks->sg, cmd->buffer.nents, keys, sizeof(keys));
	*key = be64_to_cpu(keys[1]);
	return true;
}

/* A lane that is made later has only commands that the closed disk holds back. */
static enum srpt_step_result srpt_preempt_mark_lanes(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane = NULL;
	u64 key;
	bool valid = srpt_preempt_key(cmd, &key);

	while ((lane = srpt_disk_next_lane(cmd->sweep.disk, lane)))
		lane->preempted = valid && srpt_lio_preempts(cmd, key, lane->se_acl);
	return SRPT_STEP_DONE;
}

/* srpt_cmd_finished() wakes the sweep. */
static enum srpt_step_result srpt_reserve_execute(struct srpt_cmd *cmd)
{
	u8 action = srpt_reserve_action(cmd);
	bool executing;
	u64 key;

	if ((action == SRPT_PREEMPT || action == SRPT_PREEMPT_AND_ABORT) &&
	    srpt_preempt_key(cmd, &key) && !key)
		srpt_lio_adopt_reservation(cmd);

	mutex_lock(&cmd->engine->lock);
	executing = !cmd->abort && srpt_cmd_execute(cmd);
	mutex_unlock(&cmd->engine->lock);
	return executing ? SRPT_STEP_PENDING : SRPT_STEP_DONE;
}

static bool srpt_reserve_succeeded(const struct srpt_cmd *cmd)
{
	return cmd->outcome != SRPT_OUTCOME_NONE && cmd->se_cmd.scsi_status == SAM_STAT_GOOD;
}

/* A status that the host does not expect does less harm than a command that never ends. */
static enum srpt_abort srpt_preempt_how(const struct srpt_cmd *cmd, const struct srpt_lane *lane)
{
	return lane->preempted ? SRPT_ABORT_WITH_STATUS : SRPT_NOT_ABORTED;
}

static enum srpt_step_result srpt_preempt_abort(struct srpt_cmd *cmd)
{
	if (srpt_reserve_succeeded(cmd))
		srpt_sweep_abort_lanes(cmd, srpt_preempt_how);
	return SRPT_STEP_DONE;
}

static enum srpt_step_result srpt_preempt_await_writes(struct srpt_cmd *cmd)
{
	if (!srpt_reserve_succeeded(cmd))
		return SRPT_STEP_DONE;
	return srpt_sweep_await_lanes(cmd, SRPT_UNTIL_WRITTEN, true);
}

static enum srpt_step_result srpt_reserve_finish(struct srpt_cmd *cmd)
{
	srpt_sweep_finish(cmd, srpt_cmd_answer);
	return SRPT_STEP_PENDING;
}

static const srpt_step srpt_reserve_steps[] = {
	srpt_sweep_await_turn,
	srpt_reserve_execute,
	srpt_sweep_end_turn,
	srpt_reserve_finish,
};

static const srpt_step srpt_preempt_steps[] = {
	srpt_sweep_await_turn,
	srpt_preempt_mark_lanes,
	srpt_reserve_execute,
	srpt_preempt_abort,
	srpt_preempt_await_writes,
	srpt_sweep_end_turn,
	srpt_reserve_finish,
};

/* Called under the engine's lock, when the command has its data. */
void srpt_reserve_start(struct srpt_cmd *cmd)
{
	bool aborts = srpt_reserve_action(cmd) == SRPT_PREEMPT_AND_ABORT;

	cmd->sweeping = true;
	cmd->sweep.disk = cmd->lane->disk;
	cmd->sweep.drain.covers = srpt_preempt_covers;
	srpt_sweep_queue_turn(cmd, aborts);
	srpt_sweep_start(cmd, aborts ? srpt_preempt_steps : srpt_reserve_steps);
}
