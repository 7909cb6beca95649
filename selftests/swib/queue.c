// SPDX-License-Identifier: GPL-2.0
/*
 * The consumer's end of the work queues. Posting copies the request and wakes
 * the worker; the memory that it names is not touched until the worker runs, so
 * a buffer reused too early is noticed.
 */
#include <linux/log2.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "swib.h"

int swib_ring_alloc(struct swib_ring *ring, u32 depth, u32 max_sge,
		    size_t slot_bytes)
{
	ring->depth = depth;
	ring->max_sge = max_sge;
	ring->mask = roundup_pow_of_two(max(depth, 1U)) - 1;
	ring->stride = ALIGN(slot_bytes, sizeof(u64));
	spin_lock_init(&ring->lock);
	ring->slots = kvmalloc_array(ring->mask + 1, ring->stride, GFP_KERNEL);
	return ring->slots ? 0 : -ENOMEM;
}

void swib_ring_free(struct swib_ring *ring)
{
	kvfree(ring->slots);
}

void swib_ring_reset(struct swib_ring *ring)
{
	swib_wire_assert_held();

	spin_lock_irq(&ring->lock);
	ring->taken = ring->posted;
	atomic_set(&ring->freed, ring->posted);
	spin_unlock_irq(&ring->lock);
}

static bool swib_ring_full(const struct swib_ring *ring, u32 posted)
{
	return posted - atomic_read(&ring->freed) >= ring->depth;
}

/* Hand the slots up to @posted to the worker and return how many are new. */
static u32 swib_ring_publish(struct swib_ring *ring, u32 posted)
{
	u32 n = posted - ring->posted;

	/* Pairs with the acquire in swib_ring_peek(). */
	smp_store_release(&ring->posted, posted);
	return n;
}

static noinline __cold int swib_refuse(struct swib_qp *qp, int error,
				       const char *what)
{
	swib_misuse(swib_qp_dev(qp), "QP %u: %s", qp->ibqp.qp_num, what);
	return error;
}

static int swib_send_set_inline(struct swib_qp *qp, struct swib_send *send,
				const struct ib_send_wr *wr)
{
	u32 habit = swib_qp_dev(qp)->limits.inline_habit;
	void *data = send->sge;
	int i;

	if (wr->opcode == IB_WR_RDMA_READ)
		return swib_refuse(qp, -EINVAL, "an RDMA READ cannot be inline");

	for (i = 0; i < wr->num_sge; i++) {
		const struct ib_sge *sge = &wr->sg_list[i];

		if (sge->length > qp->max_inline - send->length)
			return swib_refuse(qp, -ENOMEM, "too much inline data");
		if (!qp->user)
			memcpy(data + send->length,
			       (void *)(unsigned long)sge->addr, sge->length);
		else if (copy_from_user_nofault(data + send->length,
						u64_to_user_ptr(sge->addr),
						sge->length))
			return -EFAULT;
		send->length += sge->length;
	}
	if (qp->ibqp.qp_type != IB_QPT_RC)
		return 0;

	swib_count(swib_qp_dev(qp), SWIB_INLINE_SENDS, 1);
	if (unlikely(habit == SWIB_INLINE_SENDS_NOTHING))
		send->length = 0;
	else if (unlikely(habit == SWIB_INLINE_LOSES_TAIL) && send->length > 32)
		memset(data + 32, 0xff, send->length - 32);
	return 0;
}

static int swib_send_set_data(struct swib_qp *qp, struct swib_send *send,
			      const struct ib_send_wr *wr)
{
	u64 length = 0;
	int i;

	if (unlikely((u32)wr->num_sge > qp->sq.max_sge))
		return swib_refuse(qp, -EINVAL, "too many entries in a send");

	send->num_sge = wr->num_sge;
	if (wr->send_flags & IB_SEND_INLINE)
		return swib_send_set_inline(qp, send, wr);

	if (unlikely(!wr->num_sge) && wr->sg_list && wr->opcode == IB_WR_RDMA_WRITE)
		send->num_sge = swib_qp_dev(qp)->limits.empty_takes_sge;
	for (i = 0; i < send->num_sge; i++) {
		send->sge[i] = wr->sg_list[i];
		length += wr->sg_list[i].length;
	}
	if (unlikely(length > SWIB_MAX_MESSAGE))
		return swib_refuse(qp, -EINVAL, "the message is too long");
	send->length = length;
	return 0;
}

static int swib_send_set_rc(struct swib_qp *qp, struct swib_send *send,
			    const struct ib_send_wr *wr)
{
	switch (wr->opcode) {
	case IB_WR_RDMA_READ:
		if (unlikely(wr->num_sge > swib_qp_dev(qp)->limits.max_sge_rd))
			return swib_refuse(qp, -EINVAL,
					   "too many entries in an RDMA READ");
		fallthrough;
	case IB_WR_RDMA_WRITE:
		send->rdma.addr = rdma_wr(wr)->remote_addr;
		send->rdma.rkey = rdma_wr(wr)->rkey;
		fallthrough;
	case IB_WR_SEND:
	case IB_WR_SEND_WITH_IMM:
	case IB_WR_SEND_WITH_INV:
		return swib_send_set_data(qp, send, wr);
	case IB_WR_REG_MR:
		send->reg.iova = reg_wr(wr)->mr->iova;
		send->reg.length = reg_wr(wr)->mr->length;
		send->reg.key = reg_wr(wr)->key;
		send->reg.access = reg_wr(wr)->access;
		return 0;
	case IB_WR_LOCAL_INV:
		return 0;
	default:
		return -EOPNOTSUPP;
	}
}

static noinline int swib_send_set_ud(struct swib_qp *qp, struct swib_send *send,
				     const struct ib_send_wr *wr)
{
	const struct ib_ud_wr *ud = ud_wr(wr);

	/* ib_drain_sq() posts an RDMA WRITE whatever the QP's type. */
	if (READ_ONCE(qp->state) == IB_QPS_ERR)
		return 0;
	if (wr->opcode != IB_WR_SEND)
		return -EOPNOTSUPP;

	send->ud.av = container_of(ud->ah, struct swib_ah, ibah)->av;
	send->ud.qpn = ud->remote_qpn;
	send->ud.qkey = ud->remote_qkey;
	send->ud.pkey_index = ud->pkey_index;
	return swib_send_set_data(qp, send, wr);
}

static int swib_send_add(struct swib_qp *qp, u32 posted,
			 const struct ib_send_wr *wr)
{
	struct swib_send *send = swib_ring_slot(&qp->sq, posted);

	if (unlikely(READ_ONCE(qp->state) < IB_QPS_RTS))
		return swib_refuse(qp, -EINVAL, "a send was posted before RTS");
	if (unlikely(swib_ring_full(&qp->sq, posted)))
		return swib_refuse(qp, -ENOMEM, "the send queue is full");

	send->wr_id = wr->wr_id;
	send->opcode = wr->opcode;
	send->flags = wr->send_flags;
	send->imm_data = wr->ex.imm_data;
	send->length = 0;
	if (likely(qp->ibqp.qp_type == IB_QPT_RC))
		return swib_send_set_rc(qp, send, wr);
	return swib_send_set_ud(qp, send, wr);
}

static int swib_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			  const struct ib_send_wr **bad_wr)
{
	struct swib_qp *qp = to_swib_qp(ibqp);
	unsigned long flags;
	u32 posted, n;
	int ret = 0;

	if (unlikely(READ_ONCE(swib_qp_dev(qp)->dead)) && ibqp->qp_type == IB_QPT_RC) {
		*bad_wr = wr;
		return -EIO;
	}

	spin_lock_irqsave(&qp->sq.lock, flags);
	for (posted = qp->sq.posted; wr; wr = wr->next, posted++) {
		ret = swib_send_add(qp, posted, wr);
		if (unlikely(ret)) {
			*bad_wr = wr;
			break;
		}
	}
	n = swib_ring_publish(&qp->sq, posted);
	if (ibqp->qp_type == IB_QPT_RC) {
		swib_count(swib_qp_dev(qp), SWIB_SEND_POSTS, 1);
		swib_count(swib_qp_dev(qp), SWIB_SEND_WRS, n);
	}
	/* Under the lock: the completion may be what lets the QP be destroyed. */
	swib_qp_wake(qp, 0);
	spin_unlock_irqrestore(&qp->sq.lock, flags);
	return ret;
}

static int swib_recv_add(struct swib_dev *dev, struct swib_ring *rq, u32 posted,
			 const struct ib_recv_wr *wr)
{
	struct swib_recv *recv = swib_ring_slot(rq, posted);
	int i;

	if (unlikely(swib_ring_full(rq, posted))) {
		swib_misuse(dev, "a receive queue of %u is full", rq->depth);
		return -ENOMEM;
	}
	if (unlikely((u32)wr->num_sge > rq->max_sge)) {
		swib_misuse(dev, "too many entries in a receive");
		return -EINVAL;
	}

	recv->wr_id = wr->wr_id;
	recv->num_sge = wr->num_sge;
	for (i = 0; i < wr->num_sge; i++)
		recv->sge[i] = wr->sg_list[i];
	return 0;
}

/* @qp is NULL for an SRQ. */
static __always_inline int swib_rq_post(struct swib_dev *dev,
					struct swib_ring *rq, struct swib_qp *qp,
					const struct ib_recv_wr *wr,
					const struct ib_recv_wr **bad_wr)
{
	unsigned long flags;
	u32 posted, n;
	int ret = 0;

	spin_lock_irqsave(&rq->lock, flags);
	for (posted = rq->posted; wr; wr = wr->next, posted++) {
		ret = swib_recv_add(dev, rq, posted, wr);
		if (unlikely(ret)) {
			*bad_wr = wr;
			break;
		}
	}
	n = swib_ring_publish(rq, posted);
	if (!qp || qp->ibqp.qp_type == IB_QPT_RC) {
		swib_count(dev, SWIB_RECV_POSTS, 1);
		swib_count(dev, SWIB_RECV_WRS, n);
	}
	/* swib_qp_fail() takes this lock: it sees the request, or we see ERR. */
	if (qp && unlikely(READ_ONCE(qp->state) == IB_QPS_ERR))
		swib_qp_wake(qp, 0);
	spin_unlock_irqrestore(&rq->lock, flags);
	return ret;
}

static int swib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr)
{
	struct swib_qp *qp = to_swib_qp(ibqp);

	if (unlikely(ibqp->srq || READ_ONCE(qp->state) == IB_QPS_RESET)) {
		*bad_wr = wr;
		return swib_refuse(qp, -EINVAL,
				   "a receive was posted in RESET or beside an SRQ");
	}
	return swib_rq_post(swib_qp_dev(qp), &qp->own_rq, qp, wr, bad_wr);
}

static int swib_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			      const struct ib_recv_wr **bad_wr)
{
	return swib_rq_post(to_swib_dev(ibsrq->device), &to_swib_srq(ibsrq)->rq,
			    NULL, wr, bad_wr);
}

const struct ib_device_ops swib_queue_ops = {
	.post_send = swib_post_send,
	.post_recv = swib_post_recv,
	.post_srq_recv = swib_post_srq_recv,
};
