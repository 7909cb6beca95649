// SPDX-License-Identifier: GPL-2.0
/*
 * The loop that drives a channel.
 *
 * An interrupt only sets a flag, and LIO only adds a command to a list; both then
 * queue the engine's work. That work does all that has come up in one pass: it
 * polls the CQ and starts the commands that have arrived, collects those that LIO
 * has finished, and posts all their data and responses as one chain.
 *
 * The work is bound to one CPU. The tick, a sweep and the teardown also run a pass,
 * from other threads and under the same lock. A lone command skips the second pass: the
 * thread that completes it in LIO posts its answer.
 */

#include "srpt.h"
#include "engine/lane.h"

#define SRPT_POLL_BUDGET	128
#define SRPT_LOGOUT_WAIT	(HZ / 2)
#define SRPT_FLUSH_WAIT		(5 * HZ)
/* Not every adapter raises Last WQE Reached when a QP has done with a shared queue. */
#define SRPT_LAST_WQE_WAIT	(HZ / 2)

/* With this many commands open, the adapter may delay an interrupt to gather completions. */
#define SRPT_MODERATE_FROM	24
#define SRPT_MODERATE_COUNT	8
#define SRPT_MODERATE_USECS	8

static bool srpt_engine_covers_all(const struct srpt_drain *drain, const struct srpt_cmd *cmd)
{
	return true;
}

static void srpt_engine_writes_ended(struct srpt_drain *drain)
{
	struct srpt_engine *engine = container_of(drain, struct srpt_engine, last_writes);

	engine->params.notify(engine->params.owner);
}

/* Stops taking IUs and aborts every command, without answering any. */
static void srpt_engine_stop_locked(struct srpt_engine *engine)
{
	struct srpt_rx *rx, *next;

	if (engine->state != SRPT_ENGINE_RUNNING)
		return;
	WRITE_ONCE(engine->state, SRPT_ENGINE_STOPPED);
	if (!engine->rq->srq)
		engine->rq->qp = NULL;

	list_for_each_entry_safe(rx, next, &engine->backlog, node)
		srpt_rq_put(engine->rq, rx);
	INIT_LIST_HEAD(&engine->backlog);
	engine->last_writes.covers = srpt_engine_covers_all;
	engine->last_writes.done = srpt_engine_writes_ended;
	srpt_drain_abort(&engine->last_writes, engine, SRPT_ABORT_SILENTLY);
	srpt_drain_await(&engine->last_writes, engine, SRPT_UNTIL_WRITTEN);

	srpt_engine_kick(engine);
	engine->params.notify(engine->params.owner);
}

/* Stops the engine. If this is its first error, the channel's teardown will report it. */
static __printf(4, 5)
void srpt_engine_stop_on_error(struct srpt_engine *engine, enum srpt_cause cause, s64 got,
			       const char *fmt, ...)
{
	va_list args;

	if (!engine->failure.cause && !engine->stopped_on_purpose) {
		srpt_fail_limit(&engine->failure, cause, got, SRPT_NO_NUMBER);
		va_start(args, fmt);
		vsnprintf(engine->failure.detail, sizeof(engine->failure.detail), fmt, args);
		va_end(args);
	}
	srpt_engine_stop_locked(engine);
}

/* Sends a T_LOGOUT after a protocol error. No initiator acts on it, but a capture shows it. */
static void srpt_engine_log_out(struct srpt_engine *engine, enum srpt_logout_reason reason)
{
	u32 len = srpt_logout_build(srpt_tx_to_cpu(&engine->sq, &engine->logout), reason);

	srpt_sq_add_send(&engine->sq, &engine->logout, len);
	srpt_sq_signal(&engine->sq);
	engine->logout_seq = engine->sq.head;
}

static const char *srpt_wc_hint(enum ib_wc_status status)
{
	switch (status) {
	case IB_WC_RETRY_EXC_ERR:
		return "the host or the path to it is gone; check its cable, port and power";
	case IB_WC_RNR_RETRY_EXC_ERR:
		return "the initiator posted no buffer for our response";
	case IB_WC_REM_ACCESS_ERR:
		return "the initiator gave a bad key or address, or took its memory back early";
	case IB_WC_LOC_LEN_ERR:
		return "the initiator sent a longer IU than it asked for at login";
	default:
		return "look for errors from the adapters on both hosts";
	}
}

static noinline void srpt_engine_wc_error(struct srpt_engine *engine, const struct ib_wc *wc)
{
	/* A flush is the effect of an earlier error or a disconnect, so it is not reported. */
	if (wc->status == IB_WC_WR_FLUSH_ERR) {
		trace_srpt_wc_flush(engine->params.channel, wc);
		engine->counters[SRPT_COUNT_FLUSHES]++;
		srpt_engine_stop_locked(engine);
		return;
	}
	trace_srpt_wc_error(engine->params.channel, wc);
	srpt_engine_stop_on_error(engine, SRPT_CAUSE_TRANSPORT_ERROR, wc->status,
				  "a %s failed with status %d (%s): %s",
				  srpt_wc_is_send(wc) ? "send" : "receive", wc->status,
				  ib_wc_status_msg(wc->status), srpt_wc_hint(wc->status));
}

/* Handles an IU that ends the channel: an I_LOGOUT, or one that breaks the protocol. */
static noinline void srpt_engine_last_iu(struct srpt_cmd *cmd, enum srpt_verdict verdict)
{
	struct srpt_engine *engine = cmd->engine;
	const struct srpt_iu *iu = &cmd->iu;

	if (verdict == SRPT_IU_FATAL)
		srpt_engine_stop_on_error(engine, SRPT_CAUSE_PROTOCOL_ERROR, iu->logout_reason,
					  "the initiator sent a malformed IU (opcode %#04x, %u bytes): %s",
					  iu->opcode, cmd->rx->len,
					  srpt_logout_reason_name(iu->logout_reason));
	else if (iu->opcode == SRPT_OP_CMD)
		srpt_engine_stop_on_error(engine, SRPT_CAUSE_PROTOCOL_ERROR, -1,
					  "the initiator used tag %#llx for two commands at once",
					  iu->tag);

	if (verdict == SRPT_IU_FATAL || iu->opcode != SRPT_OP_I_LOGOUT) {
		srpt_engine_log_out(engine, iu->logout_reason);
	} else {
		engine->stopped_on_purpose = true;
		srpt_engine_stop_locked(engine);
	}
	srpt_cmd_free(cmd);
}

/* Starts the request in @rx. Returns false if no command is free for it yet. */
static inline bool srpt_engine_dispatch(struct srpt_engine *engine, struct srpt_rx *rx, bool late)
{
	struct srpt_cmd *cmd = srpt_cmd_alloc(engine);
	enum srpt_verdict verdict;

	if (unlikely(!cmd))
		return false;
	cmd->rx = rx;
	verdict = srpt_iu_parse(rx->iu, rx->len, engine->params.imm_offset, &cmd->iu);
	if (cmd->iu.imm && rx->iu == rx->head)
		cmd->iu.imm = rx->body;

	if (likely(verdict != SRPT_IU_FATAL && cmd->iu.opcode == SRPT_OP_CMD &&
		   !srpt_cmd_find(engine, cmd->iu.tag)))
		srpt_cmd_start(cmd, verdict, late);
	else if (verdict != SRPT_IU_FATAL && cmd->iu.opcode == SRPT_OP_TSK_MGMT)
		srpt_tmf_start(cmd);
	else
		srpt_engine_last_iu(cmd, verdict);
	return true;
}

static noinline void srpt_engine_dispatch_backlog(struct srpt_engine *engine)
{
	struct srpt_rx *rx;

	while ((rx = list_first_entry_or_null(&engine->backlog, struct srpt_rx, node))) {
		list_del(&rx->node);
		if (!srpt_engine_dispatch(engine, rx, true)) {
			list_add(&rx->node, &engine->backlog);
			break;
		}
	}
}

static void srpt_engine_received(struct srpt_engine *engine, struct srpt_rx *rx)
{
	if (unlikely(engine->state != SRPT_ENGINE_RUNNING)) {
		srpt_rq_put(engine->rq, rx);
		return;
	}
	if (unlikely(rx->copy))
		engine->counters[SRPT_COUNT_ALLOCATIONS]++;
	if (unlikely(!engine->received_iu)) {
		WRITE_ONCE(engine->received_iu, true);
		engine->params.notify(engine->params.owner);
	}

	/* Old initiators send a few IUs beyond their credits, so @overdraft more are served. */
	if (unlikely(--engine->credits + engine->credits_owed < -engine->overdraft)) {
		srpt_engine_stop_on_error(engine, SRPT_CAUSE_PROTOCOL_ERROR, -1,
					  "the initiator has %d requests open with %u credits; lower its queue size or raise attrib/queue_depth",
					  engine->params.credits - engine->credits -
					  engine->credits_owed, engine->params.credits);
		srpt_engine_log_out(engine, SRPT_LOGOUT_NO_REASON);
		srpt_rq_put(engine->rq, rx);
	} else if (unlikely(!list_empty(&engine->backlog) ||
			    !srpt_engine_dispatch(engine, rx, false))) {
		list_add_tail(&rx->node, &engine->backlog);
	}
}

/* Takes the next step for each command whose work requests have all completed. */
static void srpt_engine_retire(struct srpt_engine *engine)
{
	struct srpt_cmd *cmd;

	while (engine->sending.next != engine->unposted) {
		cmd = list_first_entry(&engine->sending, struct srpt_cmd, node);
		if (cmd->seq > engine->sq.done)
			break;
		list_del(&cmd->node);
		srpt_cmd_wrs_completed(cmd);
	}
}

/* An error aborts all commands first, so the buffer of a flushed READ is never written out. */
static void srpt_engine_completion(struct srpt_engine *engine, const struct ib_wc *wc)
{
	if (unlikely(wc->status != IB_WC_SUCCESS))
		srpt_engine_wc_error(engine, wc);

	if (srpt_wc_is_send(wc)) {
		trace_srpt_wc_send(engine->params.channel, wc);
		engine->counters[SRPT_COUNT_SEND_COMPLETIONS]++;
		srpt_sq_complete(&engine->sq, wc);
		/* Retire now, so that the IUs behind this in the CQ reuse cache-hot commands. */
		srpt_engine_retire(engine);
	} else if (likely(wc->wr_id)) {
		srpt_engine_received(engine, srpt_rq_take(engine->rq, wc));
	}
}

/* Whether to poll again in place of arming the CQ, as poll_usecs asks of a busy channel. */
static noinline bool srpt_engine_keeps_polling(struct srpt_engine *engine, bool completions)
{
	ktime_t now = ktime_get();

	if (completions && engine->nr_active)
		engine->poll_until = ktime_add_us(now, engine->poll_usecs);
	return engine->state == SRPT_ENGINE_RUNNING && ktime_before(now, engine->poll_until);
}

/* To poll again it queues its work, so that the CPU's workers and other channels go first. */
static void srpt_engine_poll(struct srpt_engine *engine)
{
	const int batch = ARRAY_SIZE(engine->wcs);
	int i, count, total = 0;

	do {
		count = ib_poll_cq(engine->cq, batch, engine->wcs);
		if (count > 0)
			engine->now = ktime_get_ns();
		for (i = 0; i < count; i++)
			srpt_engine_completion(engine, &engine->wcs[i]);
		total += count;
	} while (count == batch && total < SRPT_POLL_BUDGET);

	if (total > 0) {
		engine->last_heard = jiffies;
		engine->probed = false;
	}
	if (unlikely(count < 0)) {
		srpt_engine_stop_on_error(engine, SRPT_CAUSE_TRANSPORT_ERROR, -1,
					  "polling the adapter failed with error %d", count);
	} else if (count == batch ||
		   (unlikely(engine->poll_usecs) && srpt_engine_keeps_polling(engine, total)) ||
		   ib_req_notify_cq(engine->cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS) > 0) {
		set_bit(SRPT_ENGINE_CQ_FIRED, &engine->flags);
		srpt_engine_kick(engine);
	}
}

static void srpt_engine_collect(struct srpt_engine *engine)
{
	struct srpt_cmd *cmd, *next;

	if (llist_empty(&engine->finished))
		return;
	engine->now = ktime_get_ns();
	llist_for_each_entry_safe(cmd, next, llist_reverse_order(llist_del_all(&engine->finished)),
				  finished_node)
		srpt_cmd_finished(cmd);
}

static void srpt_engine_send(struct srpt_engine *engine)
{
	struct srpt_sq *sq = &engine->sq;
	struct srpt_cmd *cmd;

	while (engine->unposted != &engine->sending) {
		cmd = list_entry(engine->unposted, struct srpt_cmd, node);
		if (unlikely(!srpt_cmd_post(cmd))) {
			engine->counters[SRPT_COUNT_SQ_WAITS]++;
			break;
		}
		engine->unposted = cmd->node.next;
		/* It had nothing to post and no completion is due, so run again to retire it. */
		if (unlikely(cmd->seq == sq->done))
			srpt_engine_kick(engine);
	}

	if (engine->want_signal || engine->nr_held || !list_empty(&engine->backlog)) {
		srpt_sq_signal(sq);
		engine->want_signal = false;
	}
	srpt_sq_post(sq);
}

static noinline void srpt_engine_check_errors(struct srpt_engine *engine, int post_error)
{
	int event = READ_ONCE(engine->qp_event) - 1;

	if (post_error)
		srpt_engine_stop_on_error(engine, SRPT_CAUSE_TRANSPORT_ERROR, -1,
					  "the adapter refused a work request with error %d",
					  post_error);
	else
		srpt_engine_stop_on_error(engine, SRPT_CAUSE_TRANSPORT_ERROR, -1,
					  "the adapter reported: %s", ib_event_msg(event));
}

/*
 * One pass. It polls only if SRPT_ENGINE_CQ_FIRED is set. Otherwise the CQ is
 * armed, and the next completion will interrupt.
 */
void srpt_engine_run(struct srpt_engine *engine)
{
	int error;

	lockdep_assert_held(&engine->lock);
	if (test_and_clear_bit(SRPT_ENGINE_CQ_FIRED, &engine->flags) && engine->cq)
		srpt_engine_poll(engine);
	srpt_engine_collect(engine);
	srpt_engine_retire(engine);
	if (unlikely(!list_empty(&engine->backlog)))
		srpt_engine_dispatch_backlog(engine);
	if (unlikely(test_bit(SRPT_ENGINE_REVIEW, &engine->flags)) &&
	    test_and_clear_bit(SRPT_ENGINE_REVIEW, &engine->flags))
		srpt_lanes_review(engine);
	srpt_engine_send(engine);

	error = srpt_engine_repost(engine) ?: engine->sq.error;
	if (unlikely(error || READ_ONCE(engine->qp_event)))
		srpt_engine_check_errors(engine, error);
	if (unlikely(engine->state != SRPT_ENGINE_RUNNING))
		wake_up_all(&engine->wait);
}

void srpt_engine_work(struct work_struct *work)
{
	struct srpt_engine *engine = container_of(work, struct srpt_engine, work);

	mutex_lock(&engine->lock);
	srpt_engine_run(engine);
	mutex_unlock(&engine->lock);
}

/**
 * srpt_engine_answer_now() - answer a finished command without queueing the engine's work
 * @cmd: LIO has just released it
 *
 * That pays if it is the only one open, since no other answer could share its post.
 *
 * Context: a thread that holds no lock. It does not wait for the engine or for memory.
 * Return: false if the command must go through the list of finished ones.
 */
bool srpt_engine_answer_now(struct srpt_cmd *cmd)
{
	struct srpt_engine *engine = cmd->engine;

	if (!mutex_trylock(&engine->lock))
		return false;
	if (engine->state != SRPT_ENGINE_RUNNING || !srpt_engine_has_one_open(engine)) {
		mutex_unlock(&engine->lock);
		return false;
	}
	engine->now = max(engine->now, cmd->times.released);
	srpt_cmd_finished(cmd);
	srpt_engine_send(engine);
	if (unlikely(engine->sq.error))
		srpt_engine_kick(engine);
	mutex_unlock(&engine->lock);
	return true;
}

static void srpt_engine_watch_peer(struct srpt_engine *engine, unsigned int timeout_secs)
{
	/* Allow for the tick that sends the probe, or sees the timeout, coming late. */
	unsigned long limit = timeout_secs * HZ - SRPT_ENGINE_TICK;
	unsigned long silence = jiffies - engine->last_heard;

	if (engine->probed && silence >= limit) {
		srpt_engine_stop_on_error(engine, SRPT_CAUSE_PEER_TIMEOUT, silence / HZ, "%u",
					  timeout_secs);
	} else if (silence >= (limit - SRPT_ENGINE_TICK) / 3) {
		srpt_sq_probe(&engine->sq);
		engine->probed = true;
	} else if (silence >= SRPT_ENGINE_TICK) {
		/* The last commands of a burst keep their buffers until something is signalled. */
		srpt_sq_signal(&engine->sq);
	}
	srpt_sq_post(&engine->sq);
}

static void srpt_engine_moderate(struct srpt_engine *engine)
{
	bool busy = engine->params.credits - engine->credits >= SRPT_MODERATE_FROM;

	if (busy != engine->moderated &&
	    !rdma_set_cq_moderation(engine->cq, busy ? SRPT_MODERATE_COUNT : 0,
				    busy ? SRPT_MODERATE_USECS : 0))
		engine->moderated = busy;
}

/**
 * srpt_engine_tick() - give idle memory back, and check that the peer is alive
 * @engine: the engine of a live channel
 * @timeout_secs: how long the peer may stay silent
 * @poll_usecs: from now on, how long to poll after a completion before arming the CQ
 *
 * Context: the channel's work, every SRPT_ENGINE_TICK. Takes the engine's lock.
 */
void srpt_engine_tick(struct srpt_engine *engine, unsigned int timeout_secs,
		      unsigned int poll_usecs)
{
	mutex_lock(&engine->lock);
	engine->poll_usecs = poll_usecs;
	srpt_lanes_tick(engine);
	set_bit(SRPT_ENGINE_CQ_FIRED, &engine->flags);
	srpt_engine_run(engine);
	if (engine->state == SRPT_ENGINE_RUNNING) {
		srpt_engine_watch_peer(engine, timeout_secs);
		srpt_engine_moderate(engine);
	}
	srpt_cache_trim(&engine->cache);
	/* Free commands only after a whole idle tick, so that a steady load never allocates. */
	if (!engine->used)
		srpt_cmds_trim(engine, SRPT_MIN_CONTEXTS);
	engine->used = false;
	mutex_unlock(&engine->lock);
}

/**
 * srpt_engine_stop() - stop serving the channel
 * @engine: in any state
 *
 * When this returns, no further command will be handed to a backend, and none will
 * be answered. Errors that follow are not reported.
 *
 * Context: takes the engine's lock. May be called under srpt_mutex.
 */
void srpt_engine_stop(struct srpt_engine *engine)
{
	mutex_lock(&engine->lock);
	if (engine->state == SRPT_ENGINE_RUNNING)
		engine->stopped_on_purpose = true;
	srpt_engine_stop_locked(engine);
	mutex_unlock(&engine->lock);
}

/**
 * srpt_engine_finish_logout() - give a T_LOGOUT a moment to leave before the disconnect
 * @engine: a stopped engine
 *
 * Context: sleeps for up to SRPT_LOGOUT_WAIT.
 */
void srpt_engine_finish_logout(struct srpt_engine *engine)
{
	wait_event_timeout(engine->wait, READ_ONCE(engine->sq.done) >= engine->logout_seq,
			   SRPT_LOGOUT_WAIT);
}

/**
 * srpt_engine_flush() - move the QP to the error state, and collect the flushes
 * @engine: a stopped engine
 *
 * Context: sleeps for a bounded time. The peer need not answer.
 */
void srpt_engine_flush(struct srpt_engine *engine)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };
	struct srpt_sq *sq = &engine->sq;

	if (ib_modify_qp(engine->qp, &attr, IB_QP_STATE))
		return;

	mutex_lock(&engine->lock);
	engine->want_signal = true;
	srpt_engine_run(engine);
	mutex_unlock(&engine->lock);

	wait_event_timeout(engine->wait,
			   READ_ONCE(sq->done) == READ_ONCE(sq->head) || READ_ONCE(sq->error),
			   SRPT_FLUSH_WAIT);
	if (engine->rq->srq)
		wait_event_timeout(engine->wait, test_bit(SRPT_ENGINE_LAST_WQE, &engine->flags),
				   SRPT_LAST_WQE_WAIT);
}
