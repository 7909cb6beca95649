// SPDX-License-Identifier: GPL-2.0
/*
 * Reliable connections: the requester and the responder of each request, in one
 * step. A request that cannot run yet stays at the head of its queue and the
 * worker comes back to it.
 */
#include <linux/jiffies.h>

#include "swib.h"

#define SWIB_BATCH		256	/* requests, before others get the wire */
#define SWIB_RETRY_STEP_MS	20
#define SWIB_RNR_FOR_EVER	7
#define SWIB_MIN_PAYLOAD	512

/* In place of a completion status: the request has not run. */
#define SWIB_LATER		(-1)

/* What one turn of the worker knows. The wire is held throughout. */
struct swib_turn {
	struct swib_qp *qp;
	struct swib_qp *peer;		/* NULL until it has been reached */
	u32 reads;
};

/* Too large for the stack; the wire mutex covers them. */
static struct swib_span swib_local[SWIB_MAX_SGE], swib_remote[SWIB_MAX_SGE];

/* The far QP, if a request would reach it and its answer would come back. */
static struct swib_qp *swib_rc_find_peer(struct swib_qp *qp)
{
	struct swib_port *port = qp->port, *far;
	struct swib_qp *peer;

	far = swib_port_route(port, qp->attr.ah_attr.ib.dlid);
	if (!far || port->state != IB_PORT_ACTIVE || far->state != IB_PORT_ACTIVE)
		return NULL;

	peer = xa_load(&swib_qps, qp->attr.dest_qp_num);
	if (!peer || (peer->state != IB_QPS_RTS && peer->state != IB_QPS_RTR) ||
	    peer->port != far || peer->attr.dest_qp_num != qp->ibqp.qp_num ||
	    peer->attr.ah_attr.ib.dlid != port->lid ||
	    !swib_pkeys_match(port->pkeys[qp->attr.pkey_index],
			      far->pkeys[peer->attr.pkey_index]))
		return NULL;

	if (unlikely(peer->state == IB_QPS_RTR) && !peer->run.established) {
		peer->run.established = true;
		swib_qp_event(peer, IB_EVENT_COMM_EST);
	}
	return peer;
}

static noinline int swib_rc_no_answer(struct swib_qp *qp)
{
	if (!qp->run.retrying) {
		qp->run.retrying = true;
		qp->run.retry_deadline = jiffies +
			msecs_to_jiffies(READ_ONCE(swib_settings.retry_ms));
	}
	if (time_after_eq(jiffies, qp->run.retry_deadline))
		return IB_WC_RETRY_EXC_ERR;

	swib_qp_wake(qp, msecs_to_jiffies(SWIB_RETRY_STEP_MS));
	return SWIB_LATER;
}

/* As on a real fabric, posting a receive does not cut the wait short. */
static noinline int swib_rc_not_ready(struct swib_qp *qp)
{
	unsigned long wait = msecs_to_jiffies(READ_ONCE(swib_settings.rnr_ms));

	if (qp->attr.rnr_retry != SWIB_RNR_FOR_EVER &&
	    qp->run.rnr_tries++ >= qp->attr.rnr_retry)
		return IB_WC_RNR_RETRY_EXC_ERR;

	swib_count(swib_qp_dev(qp), SWIB_RNR_WAITS, 1);
	qp->run.rnr_waiting = true;
	qp->run.rnr_until = jiffies + wait;
	swib_qp_wake(qp, wait);
	return SWIB_LATER;
}

static noinline bool swib_rc_rnr_over(struct swib_qp *qp)
{
	long left = qp->run.rnr_until - jiffies;

	qp->run.rnr_waiting = left > 0;
	if (left > 0)
		swib_qp_wake(qp, left);
	return left <= 0;
}

/* The responder refuses a request that has no receive to report it through. */
static noinline int swib_rc_nak(struct swib_qp *peer, enum ib_event_type event,
				enum ib_wc_status status)
{
	swib_qp_fail(peer);
	swib_qp_event(peer, event);
	return status;
}

static void swib_rc_describe(struct ib_wc *wc, const struct swib_send *send)
{
	wc->byte_len = send->length;
	if (send->opcode == IB_WR_SEND_WITH_IMM) {
		wc->wc_flags = IB_WC_WITH_IMM;
		wc->ex.imm_data = send->imm_data;
	} else if (send->opcode == IB_WR_SEND_WITH_INV) {
		wc->wc_flags = IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = send->invalidate_rkey;
	}
}

static int swib_rc_send(struct swib_turn *turn, const struct swib_send *send)
{
	struct swib_qp *peer = turn->peer;
	const struct swib_recv *recv = swib_ring_peek(peer->rq);
	enum ib_wc_status status;
	u32 length = send->length;
	struct ib_wc *wc;

	if (unlikely(peer->ibqp.srq && to_swib_srq(peer->ibqp.srq)->failed))
		return swib_rc_nak(peer, IB_EVENT_QP_FATAL, IB_WC_REM_OP_ERR);
	if (unlikely(!recv))
		return swib_rc_not_ready(turn->qp);

	turn->qp->run.rnr_tries = 0;
	peer->rq->taken++;
	status = swib_map_recv(peer, recv, length, swib_remote);
	if (unlikely(send->opcode == IB_WR_SEND_WITH_INV) && !status &&
	    !swib_mr_invalidate(peer, send->invalidate_rkey))
		status = IB_WC_LOC_ACCESS_ERR;

	if (!READ_ONCE(swib_settings.copy_payload))
		length = min(length, swib_local[0].length);
	if (likely(!status))
		swib_copy(swib_remote, 0, swib_local, length);

	wc = swib_cq_add(peer, true, recv->wr_id, status);
	if (unlikely(!wc))
		return IB_WC_REM_OP_ERR;
	swib_rc_describe(wc, send);
	swib_cq_commit(peer->ibqp.recv_cq,
		       status || (send->flags & IB_SEND_SOLICITED));
	if (likely(!status))
		return IB_WC_SUCCESS;

	swib_qp_fail(peer);
	return status == IB_WC_LOC_PROT_ERR ? IB_WC_REM_OP_ERR :
					      IB_WC_REM_INV_REQ_ERR;
}

static bool swib_rc_wants_copy(const struct swib_send *send)
{
	return READ_ONCE(swib_settings.copy_payload) ||
	       send->length < SWIB_MIN_PAYLOAD;
}

static u32 swib_rc_bytes_moved(const struct swib_turn *turn, const struct swib_send *send)
{
	return min(send->length, swib_qp_dev(turn->qp)->limits.truncates_above);
}

static int swib_rc_write(struct swib_turn *turn, const struct swib_send *send)
{
	if ((!send->length && swib_qp_dev(turn->peer)->limits.empty_write_fails) ||
	    !swib_map_remote(turn->peer, send, IB_ACCESS_REMOTE_WRITE,
			     swib_remote))
		return swib_rc_nak(turn->peer, IB_EVENT_QP_ACCESS_ERR,
				   IB_WC_REM_ACCESS_ERR);

	swib_count(swib_qp_dev(turn->qp), SWIB_RDMA_WRITES, 1);
	if (swib_rc_wants_copy(send))
		swib_copy(swib_remote, 0, swib_local, swib_rc_bytes_moved(turn, send));
	return IB_WC_SUCCESS;
}

/* The READs of one turn count as in flight together, up to the QP's depth. */
static int swib_rc_read(struct swib_turn *turn, const struct swib_send *send)
{
	struct swib_qp *qp = turn->qp, *peer = turn->peer;

	if (unlikely(!qp->attr.max_rd_atomic)) {
		swib_misuse(swib_qp_dev(qp), "QP %u: RDMA READ with a read depth of 0",
			    qp->ibqp.qp_num);
		return IB_WC_LOC_QP_OP_ERR;
	}
	if (turn->reads < qp->attr.max_rd_atomic)
		turn->reads++;
	if (unlikely(turn->reads > peer->attr.max_dest_rd_atomic)) {
		swib_misuse(swib_qp_dev(qp),
			    "QP %u issued %u RDMA READs at once; its peer serves %u",
			    qp->ibqp.qp_num, turn->reads,
			    peer->attr.max_dest_rd_atomic);
		return swib_rc_nak(peer, IB_EVENT_QP_REQ_ERR,
				   IB_WC_REM_INV_REQ_ERR);
	}
	if (!swib_map_remote(peer, send, IB_ACCESS_REMOTE_READ, swib_remote))
		return swib_rc_nak(peer, IB_EVENT_QP_ACCESS_ERR,
				   IB_WC_REM_ACCESS_ERR);

	swib_count(swib_qp_dev(qp), SWIB_RDMA_READS, 1);
	if (swib_rc_wants_copy(send))
		swib_copy(swib_local, 0, swib_remote, swib_rc_bytes_moved(turn, send));
	return IB_WC_SUCCESS;
}

static int swib_rc_invalidate(struct swib_qp *qp, const struct swib_send *send)
{
	if (likely(swib_mr_invalidate(qp, send->invalidate_rkey)))
		return IB_WC_SUCCESS;

	swib_misuse(swib_qp_dev(qp), "QP %u: key %#x cannot be invalidated",
		    qp->ibqp.qp_num, send->invalidate_rkey);
	return IB_WC_MW_BIND_ERR;
}

/* Return a completion status, or SWIB_LATER. */
static int swib_rc_execute(struct swib_turn *turn, struct swib_send *send)
{
	struct swib_qp *qp = turn->qp;

	if (send->opcode == IB_WR_REG_MR)
		return swib_mr_register(qp, send) ? IB_WC_SUCCESS :
						    IB_WC_MW_BIND_ERR;
	if (send->opcode == IB_WR_LOCAL_INV)
		return swib_rc_invalidate(qp, send);

	if (!swib_map_send(qp, send, swib_local))
		return IB_WC_LOC_PROT_ERR;

	if (!turn->peer) {
		turn->peer = swib_rc_find_peer(qp);
		if (unlikely(!turn->peer))
			return swib_rc_no_answer(qp);
		qp->run.retrying = false;
	}

	if (send->opcode == IB_WR_RDMA_WRITE)
		return swib_rc_write(turn, send);
	if (send->opcode == IB_WR_RDMA_READ)
		return swib_rc_read(turn, send);
	return swib_rc_send(turn, send);
}

static bool swib_rc_held(enum swib_stall stall, const struct swib_send *send)
{
	return stall == SWIB_STALL_ALL || send->opcode == IB_WR_RDMA_READ ||
	       send->opcode == IB_WR_RDMA_WRITE;
}

void swib_rc_run(struct swib_qp *qp)
{
	enum swib_stall stall = swib_qp_dev(qp)->slot->stall;
	struct swib_turn turn = { .qp = qp };
	unsigned int budget = SWIB_BATCH;
	struct swib_send *send;
	int status;

	if (unlikely(qp->run.rnr_waiting) && !swib_rc_rnr_over(qp))
		return;

	while (qp->state == IB_QPS_RTS && (send = swib_ring_peek(&qp->sq))) {
		if (unlikely(stall) && swib_rc_held(stall, send)) {
			qp->run.stalled = true;
			return;
		}
		if (unlikely(!budget--)) {
			swib_qp_wake(qp, 0);
			return;
		}

		status = swib_rc_execute(&turn, send);
		if (unlikely(status == SWIB_LATER))
			return;
		swib_send_complete(qp, send, status);
		if (unlikely(status))
			swib_qp_fail(qp);
	}
}
