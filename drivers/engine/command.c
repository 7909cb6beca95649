// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a command; srpt_states.h draws its states.
 *
 * It belongs to a disk from the moment it arrives. LIO gets it only when all of its
 * data is here, and releases it before any of the answer is sent, so nothing in LIO
 * waits for the peer. The buffers are the engine's from first to last.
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
#include "engine/meter.h"
#include "engine/notice.h"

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
	cmd = kmem_cache_alloc_node(srpt_cmd_cache, SRPT_GFP | __GFP_ZERO, node);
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

/* Returns NULL if memory is short. A command is freed by a later completion. */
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
	cmd->times.queued = engine->now;
	list_add_tail(&cmd->node, &engine->sending);
	if (engine->unposted == &engine->sending)
		engine->unposted = &cmd->node;
}

/* Queues an RDMA of the buffer's first @len bytes, to or from @descs. */
static void srpt_cmd_set_xfer(struct srpt_cmd *cmd, const struct srpt_wire_desc *descs, u32 len,
			      bool fetch)
{
	cmd->xfer = (struct srpt_xfer){
		.desc = descs,
		.chunk = cmd->buffer.chunks,
		.left = len,
		.fetch = fetch,
	};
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

void srpt_cmd_respond_busy(struct srpt_cmd *cmd)
{
	srpt_cmd_set_status(cmd, SAM_STAT_BUSY);
	srpt_cmd_respond(cmd);
}

void srpt_cmd_respond_sense(struct srpt_cmd *cmd, u8 key, u8 asc, u8 ascq)
{
	srpt_cmd_set_status(cmd, SAM_STAT_CHECK_CONDITION);
	scsi_build_sense_buffer(0, cmd->sense, key, asc, ascq);
	cmd->result.sense_len = srpt_sense_len(cmd->sense);
	srpt_cmd_respond(cmd);
}

static void srpt_cmd_respond_invalid(struct srpt_cmd *cmd, bool with_code)
{
	/* INVALID FIELD IN COMMAND INFORMATION UNIT */
	srpt_cmd_respond_sense(cmd, ILLEGAL_REQUEST, 0x0e, 0x03);
	cmd->result.has_code = with_code;
	cmd->result.code = SRPT_RSP_INVALID_FIELD;
}

/* What follows srpt_lio_prepare(), which returned @step. Returns as srpt_cmd_execute() does. */
bool srpt_cmd_hand_over(struct srpt_cmd *cmd, enum srpt_lio_step step)
{
	if (unlikely(step == SRPT_LIO_CLOSED))
		return false;
	srpt_cmd_set_state(cmd, SRPT_CMD_EXECUTING);
	cmd->lane->meter.nr_in_backend++;
	if (likely(step == SRPT_LIO_READY))
		srpt_lane_submit(cmd);
	else
		INIT_LIST_HEAD(&cmd->node);
	return true;
}

/* Gives LIO a command that has all its data. Returns false if the LIO session is stopping. */
bool srpt_cmd_execute(struct srpt_cmd *cmd)
{
	return srpt_cmd_hand_over(cmd, srpt_lio_prepare(cmd));
}

static inline void srpt_cmd_data_arrived(struct srpt_cmd *cmd)
{
	if (unlikely(READ_ONCE(cmd->lane->disk->share)))
		srpt_pass_enter(cmd);
	else if (unlikely(cmd->iu.cdb[0] == PERSISTENT_RESERVE_OUT))
		srpt_reserve_start(cmd);
	else if (unlikely(!srpt_cmd_execute(cmd)))
		srpt_cmd_respond_busy(cmd);
}

/* All descriptors are here. Fetch the data, if there is any to fetch. */
static inline void srpt_cmd_get_data(struct srpt_cmd *cmd)
{
	if (cmd->iu.dir != SRPT_DIR_OUT || cmd->iu.imm)
		srpt_cmd_data_arrived(cmd);
	else if (srpt_buffer_get(&cmd->engine->cache, &cmd->buffer, cmd->iu.data_len,
				 srpt_lio_fetch_flags(cmd)))
		srpt_cmd_respond_busy(cmd);
	else
		srpt_cmd_fetch(cmd, SRPT_CMD_FETCHING_DATA, cmd->iu.descs, cmd->iu.data_len);
}

static u32 srpt_cmd_table_bytes(const struct srpt_cmd *cmd)
{
	return cmd->iu.nr_descs * sizeof(*cmd->table);
}

/* Called once the lane has admitted the command. */
void srpt_cmd_begin(struct srpt_cmd *cmd)
{
	if (likely(!cmd->iu.table))
		srpt_cmd_get_data(cmd);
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
	cmd->table = kvmalloc(bytes, SRPT_GFP);
	if (!cmd->table) {
		srpt_cmd_respond_busy(cmd);
		return;
	}
	sg_copy_to_buffer(cmd->buffer.chunks->sg, cmd->buffer.nents, cmd->table, bytes);
	srpt_buffer_put(&engine->cache, &cmd->buffer);
	cmd->iu.descs = cmd->table;

	if (srpt_table_valid(cmd->table, cmd->iu.nr_descs, cmd->iu.data_len))
		srpt_cmd_get_data(cmd);
	else
		srpt_cmd_respond_invalid(cmd, false);
}

/* A scan starts at LUN 0, so LIO answers these there even if it is not mapped. */
static bool srpt_cmd_is_scan(const struct srpt_cmd *cmd)
{
	u8 opcode = cmd->iu.cdb[0];

	return !cmd->iu.lun &&
	       (opcode == INQUIRY || opcode == REPORT_LUNS || opcode == REQUEST_SENSE);
}

/* Ties the command to the disk that its LUN number means now, and asks for admission. */
static inline void srpt_cmd_join_disk(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;
	struct srpt_mapping mapping;

	if (unlikely(!srpt_lio_lookup(engine->params.se_sess, cmd->iu.lun, &mapping)) &&
	    !srpt_cmd_is_scan(cmd)) {
		/* LOGICAL UNIT NOT SUPPORTED */
		srpt_cmd_respond_sense(cmd, ILLEGAL_REQUEST, 0x25, 0x00);
		return;
	}
	if (unlikely(srpt_notices_pending(engine->params.group)) && srpt_notice_deliver(cmd))
		return;
	cmd->lane = srpt_lane_find(engine, mapping.disk_id) ?: srpt_lane_create(engine, &mapping);
	if (unlikely(!cmd->lane)) {
		srpt_cmd_respond_busy(cmd);
		return;
	}
	cmd->disk_id = mapping.disk_id;
	cmd->resets = mapping.resets - READ_ONCE(cmd->lane->disk->own_resets);
	cmd->cost = SRPT_BUFFER_COST(cmd->iu.data_len);
	if (unlikely(cmd->iu.table))
		cmd->cost += SRPT_BUFFER_COST(srpt_cmd_table_bytes(cmd));

	if (likely(srpt_lane_enter(cmd)))
		srpt_cmd_begin(cmd);
	else
		srpt_cmd_set_state(cmd, SRPT_CMD_HELD);
}

/**
 * srpt_cmd_start() - start a command
 * @cmd: its IU is a CMD whose tag is not in use
 * @verdict: the parser's, on that IU
 * @late: The IU had to wait for a free command. It belonged to no disk meanwhile, and
 *	may have missed a reset or a new mapping, so the initiator must send it again.
 */
void srpt_cmd_start(struct srpt_cmd *cmd, enum srpt_verdict verdict, bool late)
{
	struct srpt_engine *engine = cmd->engine;

	trace_srpt_cmd_receive(engine->params.channel, &cmd->iu);
	engine->counters[SRPT_COUNT_COMMANDS]++;
	hash_add(engine->tags, &cmd->tag_node, cmd->iu.tag);
	cmd->disk_id = SRPT_NO_DEVICE;

	if (unlikely(verdict != SRPT_IU_VALID))
		srpt_cmd_respond_invalid(cmd, verdict == SRPT_IU_BAD_ATTR);
	else if (unlikely(late))
		srpt_cmd_respond_busy(cmd);
	else
		srpt_cmd_join_disk(cmd);
}

/* Called once LIO has released the command. */
void srpt_cmd_finished(struct srpt_cmd *cmd)
{
	cmd->lane->meter.nr_in_backend--;
	if (unlikely(cmd->abort))
		srpt_drains_advance(cmd);
	if (likely(!cmd->sweeping && !cmd->past_gate)) {
		srpt_cmd_answer(cmd);
	} else if (cmd->past_gate) {
		srpt_pass_leave(cmd);
		srpt_cmd_answer(cmd);
	} else {
		srpt_cmd_set_state(cmd, SRPT_CMD_MANAGING);
		srpt_sweep_wake(cmd);
	}
}

/* Queues LIO's answer to the command. */
void srpt_cmd_answer(struct srpt_cmd *cmd)
{
	u64 *counters = cmd->engine->counters;
	u32 len;

	/* LIO aborted it for another host, and emulate_tas says to send no status. */
	if (unlikely(cmd->outcome == SRPT_OUTCOME_NONE && !cmd->abort)) {
		cmd->abort = SRPT_ABORT_SILENTLY;
		cmd->abort_number = ++cmd->engine->nr_aborted;
	}

	len = srpt_lio_result(cmd);
	if (len && likely(!cmd->abort))
		srpt_cmd_set_xfer(cmd, cmd->iu.descs, len, false);
	srpt_cmd_respond(cmd);
	srpt_meter_executed(cmd);

	if (unlikely(cmd->abort || cmd->result.status) ||
	    !(cmd->se_cmd.se_cmd_flags & SCF_SCSI_DATA_CDB))
		return;
	if (cmd->iu.dir == SRPT_DIR_IN) {
		counters[SRPT_COUNT_READS]++;
		counters[SRPT_COUNT_READ_BYTES] += len;
		srpt_meter_moved(cmd, SRPT_STAT_READS, SRPT_STAT_READ_BYTES, len);
	} else if (cmd->iu.dir == SRPT_DIR_OUT) {
		counters[SRPT_COUNT_WRITES]++;
		counters[SRPT_COUNT_WRITE_BYTES] += cmd->se_cmd.data_length;
		counters[SRPT_COUNT_IMMEDIATE_WRITES] += !!cmd->iu.imm;
		srpt_meter_moved(cmd, SRPT_STAT_WRITES, SRPT_STAT_WRITE_BYTES,
				 cmd->se_cmd.data_length);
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
	if (likely(cmd->started))
		srpt_meter_ended(cmd);
}

/*
 * Whether a status other than GOOD is one that an administrator should act on. Hosts
 * get others in normal use: they probe for LUNs and features, contend for reservations
 * and locks, and are told of changes.
 */
static noinline bool srpt_cmd_failed(const struct srpt_cmd *cmd)
{
	struct scsi_sense_hdr sense;

	if (!scsi_normalize_sense(cmd->sense, cmd->result.sense_len, &sense))
		return cmd->result.status != SAM_STAT_RESERVATION_CONFLICT &&
		       cmd->result.status != SAM_STAT_TASK_ABORTED;

	switch (sense.sense_key) {
	case NOT_READY:
		/* These are an ALUA state, or a drive without a medium. */
		return sense.asc != 0x04 && sense.asc != 0x3a;
	case ILLEGAL_REQUEST:
		/* This is a malformed IU, whose CDB may be missing. */
		return sense.asc == 0x0e || srpt_cdb_moves_blocks(cmd->iu.cdb);
	case MEDIUM_ERROR:
	case HARDWARE_ERROR:
	case DATA_PROTECT:
	case COPY_ABORTED:
	case ABORTED_COMMAND:
		return true;
	default:
		return false;
	}
}

static void srpt_cmd_add_rsp(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;
	u32 len, credits;
	int ret;

	if (unlikely(cmd->abort)) {
		srpt_cmd_set_status(cmd, SAM_STAT_TASK_ABORTED);
	} else if (unlikely(cmd->result.status) && srpt_cmd_failed(cmd)) {
		engine->counters[SRPT_COUNT_ERRORS]++;
		srpt_meter_failed(cmd);
	}
	srpt_cmd_release_request(cmd);
	credits = engine->credits_owed;
	engine->credits += credits;
	engine->credits_owed = 0;
	ret = srpt_engine_repost(engine);
	if (unlikely(ret))
		engine->sq.error = engine->sq.error ?: ret;

	trace_srpt_cmd_respond(engine->params.channel, cmd->iu.tag, &cmd->result, credits,
			       engine->sq.head + 1);
	len = srpt_rsp_build(srpt_tx_to_cpu(&engine->sq, &cmd->tx), cmd->iu.tag, credits,
			     &cmd->result, cmd->sense);
	srpt_sq_add_send(&engine->sq, &cmd->tx, len);
	if (unlikely(cmd->times.sample_weight))
		srpt_sq_signal(&engine->sq);
}

/* Returns false if the buffer cannot be mapped yet. The engine is then kicked again. */
static noinline bool srpt_cmd_map(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;

	/* rdma_rw maps a registered READ for itself. */
	if (cmd->buffer.mapped || (cmd->xfer.fetch && engine->sq.reads))
		return true;
	if (!srpt_buffer_map(&engine->cache, &cmd->buffer,
			     cmd->xfer.fetch ? DMA_FROM_DEVICE : DMA_TO_DEVICE))
		return true;
	if (!engine->cache.mapped_bytes)
		queue_delayed_work(srpt_engine_wq, &engine->retry_work, 1);
	return false;
}

static inline bool srpt_cmd_add_xfer(struct srpt_cmd *cmd)
{
	return (likely(!cmd->buffer.transient) || srpt_cmd_map(cmd)) &&
	       srpt_sq_add_xfer(&cmd->engine->sq, &cmd->xfer);
}

/*
 * Adds the command's RDMA and its RSP to the send queue. If they do not all fit,
 * it adds what does and returns false; the command then stays first in line.
 */
bool srpt_cmd_post(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;

	if (cmd->xfer.left && likely(!cmd->abort) && !srpt_cmd_add_xfer(cmd))
		return false;

	if (cmd->state == SRPT_CMD_RESPONDING && likely(cmd->abort != SRPT_ABORT_SILENTLY)) {
		if (!srpt_sq_has_room(&engine->sq, 1))
			return false;
		srpt_cmd_add_rsp(cmd);
	}
	if (cmd->state != SRPT_CMD_RESPONDING || unlikely(cmd->abort || cmd->buffer.mapped))
		engine->want_signal = true;
	cmd->seq = engine->sq.head;
	return true;
}

/* Called when all the work requests that the command posted have completed. */
void srpt_cmd_wrs_completed(struct srpt_cmd *cmd)
{
	srpt_meter_transferred(cmd);
	if (unlikely(cmd->buffer.mapped))
		srpt_buffer_unmap(&cmd->engine->cache, &cmd->buffer);

	if (cmd->state == SRPT_CMD_RESPONDING)
		srpt_cmd_free(cmd);
	else if (unlikely(cmd->abort))
		srpt_cmd_respond(cmd);
	else if (unlikely(cmd->state == SRPT_CMD_FETCHING_TABLE))
		srpt_cmd_table_fetched(cmd);
	else
		srpt_cmd_data_arrived(cmd);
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

	cmd->abort_number = ++cmd->engine->nr_aborted;
	trace_srpt_cmd_abort(cmd->engine->params.channel, cmd->iu.tag, cmd->state);
	if (cmd->state == SRPT_CMD_HELD) {
		srpt_lane_unhold(cmd);
		srpt_cmd_respond(cmd);
	} else if (cmd->state == SRPT_CMD_AT_GATE) {
		list_del(&cmd->node);
		srpt_cmd_respond(cmd);
	} else if (cmd->state == SRPT_CMD_EXECUTING && srpt_lane_withdraw(cmd)) {
		srpt_lio_cancel(cmd);
	} else if (cmd->past_gate) {
		srpt_pass_abandon(cmd);
	}
}

void srpt_cmd_free(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;

	if (unlikely(!cmd->answered))
		srpt_cmd_release_request(cmd);
	srpt_buffer_put(&engine->cache, &cmd->buffer);
	if (unlikely(cmd->table))
		kvfree(cmd->table);
	if (unlikely(cmd->sense[0] || cmd->se_cmd.scsi_sense_length))
		memset(cmd->sense, 0, sizeof(cmd->sense));
	if (unlikely(cmd->abort))
		srpt_drains_advance(cmd);

	srpt_cmd_set_state(cmd, SRPT_CMD_IDLE);
	srpt_cmd_keep_idle(engine, cmd);
	if (!--engine->nr_active && unlikely(engine->state != SRPT_ENGINE_RUNNING))
		engine->params.notify(engine->params.owner);
	if (likely(cmd->started))
		srpt_lane_leave(cmd);
}
