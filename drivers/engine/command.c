// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a command; srpt_states.h draws its states.
 *
 * LIO reads the CDB before the data is fetched, but executes the command only once
 * all of it is here, and releases the command before any of the answer is sent.
 * The buffers are the engine's from first to last.
 *
 * Whatever happens to a command (success, failure, abort, a flush, a failed post),
 * it ends in srpt_cmd_free(), once, after its last work request. Its credit goes
 * back in its own RSP or, if it gets none, in the next.
 *
 * Everything here runs under the engine's lock.
 */

#include <linux/slab.h>
#include <scsi/scsi_common.h>
#include <scsi/scsi_proto.h>

#include "srpt.h"
#include "engine/command.h"
#include "engine/lane.h"
#include "engine/lio.h"

static struct kmem_cache *srpt_cmd_cache;

int srpt_cmds_init(void)
{
	srpt_cmd_cache = KMEM_CACHE(srpt_cmd, SLAB_HWCACHE_ALIGN);
	return srpt_cmd_cache ? 0 : -ENOMEM;
}

void srpt_cmds_exit(void)
{
	kmem_cache_destroy(srpt_cmd_cache);
}

static void srpt_cmd_keep_idle(struct srpt_engine *engine, struct srpt_cmd *cmd)
{
	cmd->next_idle = engine->idle;
	engine->idle = cmd;
}

static noinline int srpt_cmds_grow(struct srpt_engine *engine)
{
	int node = srpt_engine_node(engine);
	struct srpt_cmd *cmd;

	if (engine->nr_contexts == engine->max_contexts)
		return -EBUSY;
	engine->counters[SRPT_COUNT_ALLOCATIONS]++;
	cmd = kmem_cache_alloc_node(srpt_cmd_cache, GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN, node);
	if (!cmd)
		return -ENOMEM;
	if (srpt_tx_alloc(&cmd->tx, engine->cache.ibdev, node)) {
		kmem_cache_free(srpt_cmd_cache, cmd);
		return -ENOMEM;
	}
	cmd->engine = engine;
	list_add(&cmd->engine_node, &engine->commands);
	srpt_cmd_keep_idle(engine, cmd);
	engine->nr_contexts++;
	return 0;
}

int srpt_cmds_reserve(struct srpt_engine *engine)
{
	int ret = 0;

	while (!ret && engine->nr_contexts < SRPT_MIN_CONTEXTS)
		ret = srpt_cmds_grow(engine);
	return ret;
}

void srpt_cmds_trim(struct srpt_engine *engine, u32 keep)
{
	struct srpt_cmd *cmd;

	while (engine->nr_contexts > keep && engine->idle) {
		cmd = engine->idle;
		engine->idle = cmd->next_idle;
		list_del(&cmd->engine_node);
		srpt_tx_free(&cmd->tx, engine->cache.ibdev);
		kmem_cache_free(srpt_cmd_cache, cmd);
		engine->nr_contexts--;
	}
}

/* Returns NULL if all commands are in use. One is freed by a later completion. */
struct srpt_cmd *srpt_cmd_alloc(struct srpt_engine *engine)
{
	struct srpt_cmd *cmd;

	if (unlikely(!engine->idle) && srpt_cmds_grow(engine))
		return NULL;
	cmd = engine->idle;
	engine->idle = cmd->next_idle;
	memset_startat(cmd, 0, state);
	engine->nr_active++;
	engine->used = true;
	return cmd;
}

static inline void srpt_cmd_queue(struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	struct srpt_engine *engine = cmd->engine;

	srpt_cmd_set_state(cmd, state);
	list_add_tail(&cmd->node, &engine->sending);
	if (engine->unposted == &engine->sending)
		engine->unposted = &cmd->node;
}

/* Queues an RDMA of the buffer's first @len bytes, to or from @descs. */
static void srpt_cmd_set_xfer(struct srpt_cmd *cmd, const struct srpt_wire_desc *descs, u32 len,
			      bool fetch)
{
	struct srpt_engine *engine = cmd->engine;

	cmd->xfer = (struct srpt_xfer){
		.desc = descs,
		.chunk = cmd->buffer.chunks,
		.left = len,
		.fetch = fetch,
	};
	cmd->device_owns = cmd->buffer.needs_sync && !(fetch && engine->sq.reads);
	if (cmd->device_owns)
		srpt_buffer_to_device(&engine->cache, &cmd->buffer);
}

static void srpt_cmd_fetch(struct srpt_cmd *cmd, enum srpt_cmd_state state,
			   const struct srpt_wire_desc *descs, u32 len)
{
	srpt_cmd_set_xfer(cmd, descs, len, true);
	srpt_cmd_queue(cmd, state);
}

/* Queues @cmd->result, behind the data if there is any. */
void srpt_cmd_respond(struct srpt_cmd *cmd)
{
	srpt_cmd_queue(cmd, SRPT_CMD_RESPONDING);
}

/* Sets the result of a command that moved none of its data. */
static void srpt_cmd_set_status(struct srpt_cmd *cmd, u8 status)
{
	cmd->result = (struct srpt_result){ .status = status };
	if (cmd->iu.dir != SRPT_DIR_NONE) {
		cmd->result.residual = cmd->iu.data_len;
		cmd->result.residual_flag = cmd->iu.dir == SRPT_DIR_IN ? SRPT_RSP_DIUNDER :
									 SRPT_RSP_DOUNDER;
	}
}

static void srpt_cmd_respond_busy(struct srpt_cmd *cmd)
{
	srpt_cmd_set_status(cmd, SAM_STAT_BUSY);
	srpt_cmd_respond(cmd);
}

/* ILLEGAL REQUEST, INVALID FIELD IN COMMAND INFORMATION UNIT */
static void srpt_cmd_respond_illegal(struct srpt_cmd *cmd, bool with_code)
{
	srpt_cmd_set_status(cmd, SAM_STAT_CHECK_CONDITION);
	scsi_build_sense_buffer(0, cmd->sense, ILLEGAL_REQUEST, 0x0e, 0x03);
	cmd->result.sense_len = srpt_sense_len(cmd->sense);
	cmd->result.has_code = with_code;
	cmd->result.code = SRPT_RSP_INVALID_FIELD;
	srpt_cmd_respond(cmd);
}

static void srpt_cmd_execute(struct srpt_cmd *cmd)
{
	srpt_cmd_set_state(cmd, SRPT_CMD_EXECUTING);
	srpt_lane_submit(cmd);
}

/* All descriptors are here. Have LIO read the CDB, then fetch the data if there is any. */
static inline void srpt_cmd_prepare(struct srpt_cmd *cmd)
{
	switch (srpt_lio_prepare(cmd)) {
	case SRPT_LIO_READY:
		srpt_cmd_execute(cmd);
		break;
	case SRPT_LIO_NEEDS_DATA:
		srpt_cmd_fetch(cmd, SRPT_CMD_FETCHING_DATA, cmd->iu.descs, cmd->se_cmd.data_length);
		break;
	case SRPT_LIO_FAILED:
		INIT_LIST_HEAD(&cmd->node);
		srpt_cmd_set_state(cmd, SRPT_CMD_EXECUTING);
		break;
	case SRPT_LIO_CLOSED:
		srpt_cmd_respond_busy(cmd);
		break;
	}
}

static u32 srpt_cmd_table_bytes(const struct srpt_cmd *cmd)
{
	return cmd->iu.nr_descs * sizeof(*cmd->table);
}

/* Called once the lane has admitted the command. */
static inline void srpt_cmd_begin(struct srpt_cmd *cmd)
{
	if (likely(!cmd->iu.table))
		srpt_cmd_prepare(cmd);
	else if (srpt_buffer_get(&cmd->engine->cache, &cmd->buffer, srpt_cmd_table_bytes(cmd), 0))
		srpt_cmd_respond_busy(cmd);
	else
		srpt_cmd_fetch(cmd, SRPT_CMD_FETCHING_TABLE, cmd->iu.table,
			       srpt_cmd_table_bytes(cmd));
}

static noinline void srpt_cmd_table_fetched(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;
	u32 bytes = srpt_cmd_table_bytes(cmd);

	engine->counters[SRPT_COUNT_ALLOCATIONS]++;
	cmd->table = kvmalloc(bytes, GFP_KERNEL | __GFP_NOWARN);
	if (!cmd->table) {
		srpt_cmd_respond_busy(cmd);
		return;
	}
	sg_copy_to_buffer(cmd->buffer.chunks->sg, cmd->buffer.nents, cmd->table, bytes);
	srpt_buffer_put(&engine->cache, &cmd->buffer);
	cmd->iu.descs = cmd->table;

	if (srpt_table_valid(cmd->table, cmd->iu.nr_descs, cmd->iu.data_len))
		srpt_cmd_prepare(cmd);
	else
		srpt_cmd_respond_illegal(cmd, false);
}

/* Starts a command. @cmd->iu is a CMD whose tag is not in use. */
void srpt_cmd_start(struct srpt_cmd *cmd, enum srpt_verdict verdict)
{
	struct srpt_engine *engine = cmd->engine;

	trace_srpt_cmd_receive(engine->params.channel, &cmd->iu);
	engine->counters[SRPT_COUNT_COMMANDS]++;
	hash_add(engine->tags, &cmd->tag_node, cmd->iu.tag);

	if (unlikely(verdict != SRPT_IU_VALID))
		srpt_cmd_respond_illegal(cmd, verdict == SRPT_IU_BAD_ATTR);
	else if (likely(srpt_lane_enter(cmd)))
		srpt_cmd_begin(cmd);
	else if (cmd->lane)
		srpt_cmd_set_state(cmd, SRPT_CMD_HELD);
	else
		srpt_cmd_respond_busy(cmd);
}

/* Called once LIO has released the command. */
void srpt_cmd_finished(struct srpt_cmd *cmd)
{
	u64 *counters = cmd->engine->counters;
	u32 len;

	/* LIO aborted it for another host's reset, and emulate_tas says to send no status. */
	if (unlikely(cmd->outcome == SRPT_OUTCOME_NONE && !cmd->abort))
		cmd->abort = SRPT_ABORT_SILENTLY;

	len = srpt_lio_result(cmd);
	if (len && likely(!cmd->abort))
		srpt_cmd_set_xfer(cmd, cmd->iu.descs, len, false);
	srpt_cmd_respond(cmd);

	if (unlikely(cmd->abort || cmd->result.status) ||
	    !(cmd->se_cmd.se_cmd_flags & SCF_SCSI_DATA_CDB))
		return;
	if (cmd->iu.dir == SRPT_DIR_IN) {
		counters[SRPT_COUNT_READS]++;
		counters[SRPT_COUNT_READ_BYTES] += len;
	} else if (cmd->iu.dir == SRPT_DIR_OUT) {
		counters[SRPT_COUNT_WRITES]++;
		counters[SRPT_COUNT_WRITE_BYTES] += cmd->se_cmd.data_length;
		counters[SRPT_COUNT_IMMEDIATE_WRITES] += !!cmd->iu.imm;
	}
}

/* Frees the tag for the initiator to use again, and the receive buffer. */
static void srpt_cmd_release_request(struct srpt_cmd *cmd)
{
	if (!hlist_unhashed(&cmd->tag_node))
		__hlist_del(&cmd->tag_node);
	srpt_rq_put(cmd->engine->rq, cmd->rx);
	cmd->engine->credits_owed++;
	cmd->answered = true;
}

static void srpt_cmd_add_rsp(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;
	u32 len, credits;
	int ret;

	if (unlikely(cmd->abort))
		srpt_cmd_set_status(cmd, SAM_STAT_TASK_ABORTED);
	srpt_cmd_release_request(cmd);
	credits = engine->credits_owed;
	engine->credits += credits;
	engine->credits_owed = 0;
	ret = srpt_engine_repost(engine);
	if (unlikely(ret))
		engine->sq.error = engine->sq.error ?: ret;

	if (unlikely(cmd->result.status))
		engine->counters[SRPT_COUNT_ERRORS]++;
	trace_srpt_cmd_respond(engine->params.channel, cmd->iu.tag, &cmd->result, credits,
			       engine->sq.head + 1);
	len = srpt_rsp_build(srpt_tx_to_cpu(&engine->sq, &cmd->tx), cmd->iu.tag, credits,
			     &cmd->result, cmd->sense);
	srpt_sq_add_send(&engine->sq, &cmd->tx, len);
}

/*
 * Adds the command's RDMA and its RSP to the send queue. If they do not all fit,
 * it adds what does and returns false; the command then stays first in line.
 */
bool srpt_cmd_post(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;

	if (cmd->xfer.left && likely(!cmd->abort) && !srpt_sq_add_xfer(&engine->sq, &cmd->xfer))
		return false;

	if (cmd->state == SRPT_CMD_RESPONDING && likely(cmd->abort != SRPT_ABORT_SILENTLY)) {
		if (!srpt_sq_has_room(&engine->sq, 1))
			return false;
		srpt_cmd_add_rsp(cmd);
	}
	if (cmd->state != SRPT_CMD_RESPONDING || unlikely(cmd->abort))
		engine->want_signal = true;
	cmd->seq = engine->sq.head;
	return true;
}

/* Called when all the work requests that the command posted have completed. */
void srpt_cmd_wrs_completed(struct srpt_cmd *cmd)
{
	if (cmd->device_owns) {
		srpt_buffer_to_cpu(&cmd->engine->cache, &cmd->buffer);
		cmd->device_owns = false;
	}

	if (cmd->state == SRPT_CMD_RESPONDING) {
		srpt_cmd_free(cmd);
	} else if (cmd->state == SRPT_CMD_FETCHING_TABLE) {
		if (cmd->abort)
			srpt_cmd_respond(cmd);
		else
			srpt_cmd_table_fetched(cmd);
	} else if (likely(!cmd->abort)) {
		srpt_cmd_execute(cmd);
	} else {
		INIT_LIST_HEAD(&cmd->node);
		srpt_cmd_set_state(cmd, SRPT_CMD_EXECUTING);
		srpt_lio_cancel(cmd);
	}
}

/*
 * Keeps the command from starting any RDMA or backend I/O. What it has already
 * started runs to its end. The command is not freed here, so the caller may be
 * walking any list. The caller must kick the engine afterwards.
 */
void srpt_cmd_abort(struct srpt_cmd *cmd, enum srpt_abort how)
{
	bool first = !cmd->abort;

	cmd->abort = max(cmd->abort, how);
	cmd->engine->want_signal = true;
	if (!first)
		return;

	trace_srpt_cmd_abort(cmd->engine->params.channel, cmd->iu.tag, cmd->state);
	if (cmd->state == SRPT_CMD_HELD) {
		srpt_lane_unhold(cmd);
		srpt_cmd_respond(cmd);
	} else if (cmd->state == SRPT_CMD_EXECUTING && srpt_lane_withdraw(cmd)) {
		srpt_lio_cancel(cmd);
	}
}

void srpt_cmd_free(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;
	struct srpt_lane *lane = cmd->lane;

	if (unlikely(!cmd->answered))
		srpt_cmd_release_request(cmd);
	srpt_buffer_put(&engine->cache, &cmd->buffer);
	if (unlikely(cmd->table))
		kvfree(cmd->table);
	if (unlikely(cmd->sense[0] || cmd->se_cmd.scsi_sense_length))
		memset(cmd->sense, 0, sizeof(cmd->sense));
	if (likely(lane))
		srpt_lane_leave(cmd);

	srpt_cmd_set_state(cmd, SRPT_CMD_IDLE);
	srpt_cmd_keep_idle(engine, cmd);
	engine->nr_active--;
	if (unlikely(cmd->abort)) {
		srpt_engine_wake(engine);
		if (engine->state != SRPT_ENGINE_RUNNING)
			engine->params.notify(engine->params.owner);
	}

	while (unlikely(engine->nr_held) && lane && (cmd = srpt_lane_admit_next(lane)))
		srpt_cmd_begin(cmd);
}
