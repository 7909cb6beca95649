// SPDX-License-Identifier: GPL-2.0
/*
 * Completion queues and their interrupts. A CQ holds exactly as many entries as
 * were asked for. Its handler runs in a hard interrupt on its vector's CPU,
 * after the batch of requests that filled it.
 */
#include <linux/log2.h>
#include <linux/slab.h>

#include "swib.h"

/* CQs with entries not yet signalled; empty whenever the wire is free. */
static LIST_HEAD(swib_fresh_cqs);

static void swib_cq_interrupt(void *arg)
{
	struct swib_cq *cq = arg;

	if (cq->serves_rc)
		swib_count(to_swib_dev(cq->ibcq.device), SWIB_INTERRUPTS, 1);
	if (cq->ibcq.comp_handler)
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
}

static void swib_cq_near_interrupt(struct irq_work *work)
{
	swib_cq_interrupt(container_of(work, struct swib_cq, near_interrupt));
}

static void swib_cq_fire(struct swib_cq *cq)
{
	if (!atomic_xchg(&cq->armed, 0))
		return;

	/* Busy is fine: the handler has yet to run. ENXIO: the CPU is offline. */
	if (cq->cpu == smp_processor_id() ||
	    smp_call_function_single_async(cq->cpu, &cq->far_interrupt) == -ENXIO)
		irq_work_queue(&cq->near_interrupt);
}

static enum hrtimer_restart swib_cq_timer(struct hrtimer *timer)
{
	swib_cq_fire(container_of(timer, struct swib_cq, timer));
	return HRTIMER_NORESTART;
}

static void swib_cq_signal(struct swib_cq *cq)
{
	int armed = atomic_read(&cq->armed);

	if (!armed || (armed == IB_CQ_SOLICITED && !cq->fresh_solicited))
		return;

	if (cq->moderation_us) {
		if (cq->head - READ_ONCE(cq->tail) < cq->moderation_count) {
			swib_count(to_swib_dev(cq->ibcq.device),
				   SWIB_HELD_INTERRUPTS, 1);
			if (!hrtimer_is_queued(&cq->timer))
				hrtimer_start(&cq->timer,
					      cq->moderation_us * NSEC_PER_USEC,
					      HRTIMER_MODE_REL);
			return;
		}
		hrtimer_try_to_cancel(&cq->timer);
	}
	swib_cq_fire(cq);
}

void swib_cq_signal_all(void)
{
	struct swib_cq *cq, *next;

	if (list_empty(&swib_fresh_cqs))
		return;

	/* Heads before armed; pairs with swib_req_notify_cq(). */
	smp_mb();

	/* The interrupts of one batch come before the softirqs that they raise. */
	local_bh_disable();
	list_for_each_entry_safe(cq, next, &swib_fresh_cqs, fresh) {
		swib_cq_signal(cq);
		cq->fresh_solicited = false;
		list_del_init(&cq->fresh);
	}
	local_bh_enable();
}

static noinline void swib_cq_overrun(struct swib_cq *cq, struct swib_qp *qp)
{
	struct ib_event event = {
		.device = cq->ibcq.device,
		.element.cq = &cq->ibcq,
		.event = IB_EVENT_CQ_ERR,
	};

	if (!cq->overrun) {
		cq->overrun = true;
		swib_misuse(swib_qp_dev(qp), "QP %u overran a CQ of %d entries",
			    qp->ibqp.qp_num, cq->ibcq.cqe);
		if (cq->ibcq.event_handler)
			cq->ibcq.event_handler(&event, cq->ibcq.cq_context);
	}
	if (qp->state != IB_QPS_ERR) {
		swib_qp_fail(qp);
		swib_qp_event(qp, IB_EVENT_QP_FATAL);
	}
}

/**
 * swib_cq_add() - start the completion of the request just taken from a queue
 * @qp: the QP that it belongs to
 * @recv: whether it is a receive
 * @wr_id: its ID
 * @status: its outcome
 *
 * Context: the wire is held.
 * Return: the entry, to finish and then swib_cq_commit(); NULL on an overrun,
 * which fails @qp and is permanent.
 */
struct ib_wc *swib_cq_add(struct swib_qp *qp, bool recv, u64 wr_id,
			  enum ib_wc_status status)
{
	struct swib_cq *cq = to_swib_cq(recv ? qp->ibqp.recv_cq :
					       qp->ibqp.send_cq);
	/* Pairs with the release in swib_poll_cq(). */
	u32 used = cq->head - smp_load_acquire(&cq->tail);
	struct swib_cqe *cqe = &cq->ring[cq->head & cq->mask];

	if (unlikely(used >= cq->ibcq.cqe || cq->overrun)) {
		swib_cq_overrun(cq, qp);
		return NULL;
	}

	if (qp->ibqp.qp_type == IB_QPT_RC)
		swib_count(swib_qp_dev(qp), recv ? SWIB_RECV_COMPLETIONS :
						   SWIB_SEND_COMPLETIONS, 1);

	/* A failed request's opcode is undefined: do not let it be relied on. */
	*cqe = (struct swib_cqe){
		.wc.wr_id = wr_id,
		.wc.status = status,
		.wc.opcode = status ? 0xff : IB_WC_RECV,
		.wc.qp = &qp->ibqp,
		.sq_freed = qp->sq.taken,
		.recv = recv,
	};
	return &cqe->wc;
}

void swib_cq_commit(struct ib_cq *ibcq, bool solicited)
{
	struct swib_cq *cq = to_swib_cq(ibcq);

	/* Pairs with the acquire in swib_poll_cq(). */
	smp_store_release(&cq->head, cq->head + 1);
	cq->fresh_solicited |= solicited;
	if (list_empty(&cq->fresh))
		list_add_tail(&cq->fresh, &swib_fresh_cqs);
}

static void swib_cqe_free_slots(const struct swib_cqe *cqe)
{
	struct swib_qp *qp = to_swib_qp(cqe->wc.qp);

	if (cqe->recv)
		atomic_inc(&qp->rq->freed);
	else
		atomic_set(&qp->sq.freed, cqe->sq_freed);
}

static int swib_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc)
{
	struct swib_cq *cq = to_swib_cq(ibcq);
	unsigned long flags;
	u32 head, tail;
	int n = 0;

	if (READ_ONCE(cq->head) == READ_ONCE(cq->tail))
		return 0;

	spin_lock_irqsave(&cq->lock, flags);
	/* Pairs with the release in swib_cq_commit(). */
	head = smp_load_acquire(&cq->head);
	for (tail = cq->tail; n < max && tail != head; tail++) {
		const struct swib_cqe *cqe = &cq->ring[tail & cq->mask];

		wc[n++] = cqe->wc;
		swib_cqe_free_slots(cqe);
	}
	/* Pairs with the acquire in swib_cq_add(). */
	smp_store_release(&cq->tail, tail);
	spin_unlock_irqrestore(&cq->lock, flags);
	return n;
}

/* Remove the entries of a QP that is being reset or destroyed. */
void swib_cq_purge(struct ib_cq *ibcq, struct swib_qp *qp)
{
	struct swib_cq *cq = to_swib_cq(ibcq);
	u32 from, to;

	swib_wire_assert_held();

	spin_lock_irq(&cq->lock);
	for (from = cq->tail, to = from; from != cq->head; from++) {
		const struct swib_cqe *cqe = &cq->ring[from & cq->mask];

		if (cqe->wc.qp == &qp->ibqp)
			swib_cqe_free_slots(cqe);
		else
			cq->ring[to++ & cq->mask] = *cqe;
	}
	WRITE_ONCE(cq->head, to);
	spin_unlock_irq(&cq->lock);
}

static int swib_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	u32 habit = to_swib_dev(ibcq->device)->limits.missed_habit;
	struct swib_cq *cq = to_swib_cq(ibcq);

	if ((flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED)
		atomic_cmpxchg(&cq->armed, 0, IB_CQ_SOLICITED);
	else
		atomic_set(&cq->armed, IB_CQ_NEXT_COMP);

	/* Armed before head; pairs with swib_cq_signal_all(). */
	smp_mb();
	if (READ_ONCE(cq->head) == READ_ONCE(cq->tail))
		return 0;
	if (habit == SWIB_MISSED_INTERRUPTS) {
		preempt_disable();
		swib_cq_fire(cq);
		preempt_enable();
		return 0;
	}
	if (!(flags & IB_CQ_REPORT_MISSED_EVENTS))
		return 0;
	if (habit == SWIB_MISSED_STAYS_UNARMED)
		atomic_set(&cq->armed, 0);
	return 1;
}

static int swib_modify_cq(struct ib_cq *ibcq, u16 count, u16 period_us)
{
	struct swib_cq *cq = to_swib_cq(ibcq);

	if (!to_swib_dev(ibcq->device)->limits.cq_moderation)
		return -EOPNOTSUPP;

	swib_wire_lock();
	cq->moderation_count = count;
	cq->moderation_us = period_us;
	swib_wire_unlock();
	return 0;
}

static int swib_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			  struct swib_cq_udata *udata)
{
	struct swib_dev *dev = to_swib_dev(ibcq->device);
	struct swib_cq *cq = to_swib_cq(ibcq);
	/* The MAD layer does not fit its CQ to the adapter. */
	bool for_mads = !READ_ONCE(dev->registered) &&
			ibcq->poll_ctx == IB_POLL_UNBOUND_WORKQUEUE;

	if (attr->flags)
		return -EOPNOTSUPP;
	if (!attr->cqe || (attr->cqe > dev->limits.max_cqe && !for_mads) ||
	    attr->comp_vector >= dev->limits.comp_vectors)
		return -EINVAL;

	cq->mask = roundup_pow_of_two(attr->cqe) - 1;
	cq->ring = kvmalloc_array(cq->mask + 1, sizeof(*cq->ring), GFP_KERNEL);
	if (!cq->ring)
		return -ENOMEM;

	ibcq->cqe = attr->cqe;
	cq->cpu = cpumask_local_spread(attr->comp_vector, NUMA_NO_NODE);
	spin_lock_init(&cq->lock);
	INIT_LIST_HEAD(&cq->fresh);
	init_irq_work(&cq->near_interrupt, swib_cq_near_interrupt);
	INIT_CSD(&cq->far_interrupt, swib_cq_interrupt, cq);
#ifdef SWIB_HAVE_HRTIMER_SETUP
	hrtimer_setup(&cq->timer, swib_cq_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL);
#else
	hrtimer_init(&cq->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	cq->timer.function = swib_cq_timer;
#endif
	return 0;
}

static void swib_cq_nop(void *unused)
{
}

/* The CQ has no QP left, so only an interrupt already raised can reach it. */
static int swib_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct swib_cq *cq = to_swib_cq(ibcq);

	if (ibcq->poll_ctx != IB_POLL_DIRECT) {
		hrtimer_cancel(&cq->timer);
		irq_work_sync(&cq->near_interrupt);
		/*
		 * Once the CPU has taken its interrupts, a grace period outlasts
		 * the handler, and a softirq poller that is about to re-arm.
		 */
		smp_call_function_single(cq->cpu, swib_cq_nop, NULL, true);
		synchronize_rcu_expedited();
	}

	/* That handler may have queued the poller after the core stopped it. */
	if (ibcq->poll_ctx == IB_POLL_WORKQUEUE ||
	    ibcq->poll_ctx == IB_POLL_UNBOUND_WORKQUEUE)
		cancel_work_sync(&ibcq->work);

	kvfree(cq->ring);
	return 0;
}

const struct ib_device_ops swib_cq_ops = {
	.create_cq = swib_create_cq,
	.modify_cq = swib_modify_cq,
	.destroy_cq = swib_destroy_cq,
	.poll_cq = swib_poll_cq,
	.req_notify_cq = swib_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_cq, swib_cq, ibcq),
};
