// SPDX-License-Identifier: GPL-2.0
/* The worker behind each QP, and what RC and UD share: completing and flushing. */
#include "swib.h"

/* It has a thread of its own: a workqueue's would save some consumers their wake-ups. */
struct kthread_worker swib_worker;

static DEFINE_MUTEX(swib_wire_mutex);

void swib_wire_lock(void)
{
	mutex_lock(&swib_wire_mutex);
}

/* Raises the interrupts for whatever completed while the wire was held. */
void swib_wire_unlock(void)
{
	swib_cq_signal_all();
	mutex_unlock(&swib_wire_mutex);
}

void swib_wire_assert_held(void)
{
	lockdep_assert_held(&swib_wire_mutex);
}

void swib_qp_event(struct swib_qp *qp, enum ib_event_type type)
{
	struct ib_event event = {
		.device = qp->ibqp.device,
		.element.qp = &qp->ibqp,
		.event = type,
	};

	if (!qp->ibqp.event_handler)
		return;

	/* Real adapters call from an interrupt: the handler must not sleep. */
	local_bh_disable();
	qp->ibqp.event_handler(&event, qp->ibqp.qp_context);
	local_bh_enable();
}

/* Move @qp to the error state. Its requests are flushed a little later. */
void swib_qp_fail(struct swib_qp *qp)
{
	swib_wire_assert_held();

	spin_lock_irq(&qp->own_rq.lock);
	WRITE_ONCE(qp->state, IB_QPS_ERR);
	spin_unlock_irq(&qp->own_rq.lock);
	qp->run.stalled = false;
	kthread_mod_delayed_work(&swib_worker, &qp->work, 0);
}

static bool swib_send_signalled(const struct swib_qp *qp,
				const struct swib_send *send)
{
	return send->flags & IB_SEND_SIGNALED || qp->signal_all;
}

/* Retire @send, the oldest request. A failure completes even if unsignalled. */
void swib_send_complete(struct swib_qp *qp, const struct swib_send *send,
			enum ib_wc_status status)
{
	static const u8 opcodes[] = {
		[IB_WR_SEND] = IB_WC_SEND,
		[IB_WR_SEND_WITH_IMM] = IB_WC_SEND,
		[IB_WR_SEND_WITH_INV] = IB_WC_SEND,
		[IB_WR_RDMA_WRITE] = IB_WC_RDMA_WRITE,
		[IB_WR_RDMA_READ] = IB_WC_RDMA_READ,
		[IB_WR_LOCAL_INV] = IB_WC_LOCAL_INV,
		[IB_WR_REG_MR] = IB_WC_REG_MR,
	};
	struct ib_wc *wc;

	qp->sq.taken++;
	if (!status && !swib_send_signalled(qp, send))
		return;
	if (unlikely(send->wr_id <= U32_MAX) && swib_qp_dev(qp)->limits.small_wr_ids_lost)
		return;

	wc = swib_cq_add(qp, false, send->wr_id, status);
	if (!wc)
		return;
	if (!status) {
		wc->opcode = opcodes[send->opcode];
		wc->byte_len = send->length;
	}
	swib_cq_commit(qp->ibqp.send_cq, status);
}

/*
 * Unlike an adapter, swib flushes unsignalled key operations without a
 * completion, so that tests can log hosts out in mid-I/O. The target's tests
 * lose nothing: it registers memory only on iWARP.
 */
static void swib_flush_sends(struct swib_qp *qp)
{
	const struct swib_send *send;
	bool for_key;

	while ((send = swib_ring_peek(&qp->sq))) {
		for_key = send->opcode == IB_WR_REG_MR ||
			  send->opcode == IB_WR_LOCAL_INV;
		if (for_key && !swib_send_signalled(qp, send))
			qp->sq.taken++;
		else
			swib_send_complete(qp, send, IB_WC_WR_FLUSH_ERR);
	}
}

static void swib_flush_recvs(struct swib_qp *qp)
{
	const struct swib_recv *recv;

	while ((recv = swib_ring_peek(&qp->own_rq))) {
		qp->own_rq.taken++;
		if (swib_cq_add(qp, true, recv->wr_id, IB_WC_WR_FLUSH_ERR))
			swib_cq_commit(qp->ibqp.recv_cq, true);
	}

	if (qp->ibqp.srq && !qp->run.last_wqe_reported && swib_qp_dev(qp)->limits.last_wqe) {
		qp->run.last_wqe_reported = true;
		swib_qp_event(qp, IB_EVENT_QP_LAST_WQE_REACHED);
	}
}

void swib_qp_work(struct kthread_work *work)
{
	struct swib_qp *qp = container_of(work, struct swib_qp, work.work);

	swib_wire_lock();
	if (likely(qp->state == IB_QPS_RTS)) {
		if (likely(qp->ibqp.qp_type == IB_QPT_RC))
			swib_rc_run(qp);
		else
			swib_ud_run(qp);
	}
	if (unlikely(qp->state == IB_QPS_SQE || qp->state == IB_QPS_ERR))
		swib_flush_sends(qp);
	if (unlikely(qp->state == IB_QPS_ERR))
		swib_flush_recvs(qp);
	swib_wire_unlock();
}

static void swib_srq_fail(struct ib_srq *ibsrq)
{
	struct ib_event event = {
		.device = ibsrq->device,
		.element.srq = ibsrq,
		.event = IB_EVENT_SRQ_ERR,
	};

	if (!to_swib_srq(ibsrq)->failed && ibsrq->event_handler)
		ibsrq->event_handler(&event, ibsrq->srq_context);
	to_swib_srq(ibsrq)->failed = true;
}

void swib_break(struct swib_dev *dev, bool only_srqs)
{
	struct ib_event fatal = { .device = &dev->ibdev, .event = IB_EVENT_DEVICE_FATAL };
	struct swib_qp *qp;
	unsigned long i;

	swib_wire_lock();
	xa_for_each(&swib_qps, i, qp) {
		if (swib_qp_dev(qp) != dev || qp->ibqp.qp_type != IB_QPT_RC ||
		    (only_srqs && !qp->ibqp.srq))
			continue;
		swib_qp_fail(qp);
		if (!only_srqs)
			continue;
		swib_srq_fail(qp->ibqp.srq);
		swib_qp_event(qp, IB_EVENT_QP_FATAL);
	}
	if (!only_srqs) {
		WRITE_ONCE(dev->dead, true);
		for (i = 0; i < SWIB_PORTS; i++)
			swib_link_down(&dev->ports[i]);
		ib_dispatch_event(&fatal);
	}
	swib_wire_unlock();
}

void swib_stall_set(struct swib_slot *slot, enum swib_stall stall)
{
	struct swib_qp *qp;
	unsigned long qpn;

	swib_wire_lock();
	WRITE_ONCE(slot->stall, stall);
	xa_for_each(&swib_qps, qpn, qp) {
		if (swib_qp_dev(qp)->slot != slot || !qp->run.stalled)
			continue;
		qp->run.stalled = false;
		kthread_mod_delayed_work(&swib_worker, &qp->work, 0);
	}
	swib_wire_unlock();
}

unsigned int swib_stall_count(struct swib_slot *slot)
{
	unsigned int count = 0;
	struct swib_qp *qp;
	unsigned long qpn;

	swib_wire_lock();
	xa_for_each(&swib_qps, qpn, qp)
		count += swib_qp_dev(qp)->slot == slot && qp->run.stalled;
	swib_wire_unlock();
	return count;
}
