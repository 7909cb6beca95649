// SPDX-License-Identifier: GPL-2.0
/* Creating, changing and destroying QPs and SRQs. Sizes are never rounded up. */
#include "swib.h"

#define SWIB_QP_NUMBERS		XA_LIMIT(2, IB_MULTICAST_QPN - 1)

/*
 * The QPs of both adapters, by number; QP0 and QP1 hang off their ports. A QP
 * found in either place lasts while the wire is held.
 */
DEFINE_XARRAY_ALLOC(swib_qps);
static u32 swib_next_qp;

static bool swib_qp_is_special(const struct swib_qp *qp)
{
	return qp->ibqp.qp_type == IB_QPT_SMI || qp->ibqp.qp_type == IB_QPT_GSI;
}

static int swib_qp_check_caps(const struct swib_limits *limits,
			      const struct ib_qp_init_attr *init)
{
	const struct ib_qp_cap *cap = &init->cap;
	u32 wrs = max(cap->max_send_wr, cap->max_recv_wr);

	if (cap->max_inline_data > limits->max_inline)
		return -EINVAL;

	switch (init->qp_type) {
	case IB_QPT_RC:
		if (wrs > limits->max_qp_wr ||
		    cap->max_send_sge > limits->max_send_sge ||
		    cap->max_recv_sge > limits->max_recv_sge)
			return -EINVAL;
		return wrs > limits->enomem_above_wr ? -ENOMEM : 0;
	case IB_QPT_SMI:
	case IB_QPT_GSI:
	case IB_QPT_UD:
		if (wrs > SWIB_MAX_WR ||
		    max(cap->max_send_sge, cap->max_recv_sge) > SWIB_MAX_SGE)
			return -EINVAL;
		return 0;
	default:
		return -EOPNOTSUPP;
	}
}

static u32 swib_inline_granted(const struct swib_limits *limits, u32 asked)
{
	if (limits->inline_habit == SWIB_INLINE_GRANTS_NONE)
		return 0;
	return limits->inline_habit == SWIB_INLINE_GRANTS_ALL ? limits->max_inline : asked;
}

static int swib_rq_alloc(struct swib_ring *rq, u32 depth, u32 max_sge)
{
	return swib_ring_alloc(rq, depth, max_sge, sizeof(struct swib_recv) +
			       max_sge * sizeof(struct ib_sge));
}

static int swib_qp_publish(struct swib_qp *qp, u32 port_num)
{
	int ret;

	if (swib_qp_is_special(qp)) {
		qp->ibqp.qp_num = qp->ibqp.qp_type == IB_QPT_GSI;
		qp->port = to_swib_port(qp->ibqp.device, port_num);
		swib_wire_lock();
		qp->port->mad_qp[qp->ibqp.qp_num] = qp;
		swib_wire_unlock();
		return 0;
	}

	/* Cyclic, so that a stale connection does not find a new QP. */
	ret = xa_alloc_cyclic(&swib_qps, &qp->ibqp.qp_num, qp, SWIB_QP_NUMBERS,
			      &swib_next_qp, GFP_KERNEL);
	return min(ret, 0);
}

static int swib_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init,
			  struct ib_udata *udata)
{
	struct swib_qp *qp = to_swib_qp(ibqp);
	struct ib_qp_cap *cap = &init->cap;
	size_t data_bytes;
	int ret;

	if (init->create_flags)
		return -EOPNOTSUPP;
	if (init->qp_type == IB_QPT_RC && READ_ONCE(swib_qp_dev(qp)->dead))
		return -EIO;
	if (init->srq) {
		cap->max_recv_wr = 0;
		cap->max_recv_sge = 0;
	}
	ret = swib_qp_check_caps(&swib_qp_dev(qp)->limits, init);
	if (ret)
		return ret;

	if (init->qp_type == IB_QPT_RC)
		cap->max_inline_data = swib_inline_granted(&swib_qp_dev(qp)->limits,
							   cap->max_inline_data);
	data_bytes = max_t(size_t, cap->max_inline_data,
			   cap->max_send_sge * sizeof(struct ib_sge));
	ret = swib_ring_alloc(&qp->sq, cap->max_send_wr, cap->max_send_sge,
			      sizeof(struct swib_send) + data_bytes);
	if (ret)
		return ret;
	ret = swib_rq_alloc(&qp->own_rq, cap->max_recv_wr, cap->max_recv_sge);
	if (ret)
		goto free_sq;

	qp->rq = init->srq ? &to_swib_srq(init->srq)->rq : &qp->own_rq;
	qp->max_inline = cap->max_inline_data;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	qp->user = udata;
	qp->attr.cap = *cap;
	kthread_init_delayed_work(&qp->work, swib_qp_work);
	if (init->qp_type == IB_QPT_RC) {
		to_swib_cq(init->send_cq)->serves_rc = true;
		to_swib_cq(init->recv_cq)->serves_rc = true;
	}

	ret = swib_qp_publish(qp, init->port_num);
	if (ret)
		goto free_rq;
	return 0;

free_rq:
	swib_ring_free(&qp->own_rq);
free_sq:
	swib_ring_free(&qp->sq);
	return ret;
}

/* Outstanding requests and unpolled completions vanish. */
static void swib_qp_reset(struct swib_qp *qp)
{
	WRITE_ONCE(qp->state, IB_QPS_RESET);
	swib_cq_purge(qp->ibqp.send_cq, qp);
	swib_cq_purge(qp->ibqp.recv_cq, qp);
	swib_ring_reset(&qp->sq);
	swib_ring_reset(&qp->own_rq);
	memset(&qp->run, 0, sizeof(qp->run));
}

static int swib_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct swib_qp *qp = to_swib_qp(ibqp);

	/* The MAD layer does not wait for a handler that will post a receive. */
	if (swib_qp_is_special(qp))
		flush_work(&ibqp->recv_cq->work);

	swib_wire_lock();
	if (swib_qp_is_special(qp))
		qp->port->mad_qp[ibqp->qp_num] = NULL;
	else
		xa_erase(&swib_qps, ibqp->qp_num);
	swib_qp_reset(qp);
	swib_wire_unlock();

	kthread_cancel_delayed_work_sync(&qp->work);
	swib_ring_free(&qp->own_rq);
	swib_ring_free(&qp->sq);
	return 0;
}

static bool swib_qp_attr_ok(struct swib_qp *qp, const struct ib_qp_attr *attr,
			    int mask)
{
	struct swib_dev *dev = swib_qp_dev(qp);

	if ((mask & IB_QP_MAX_QP_RD_ATOMIC) &&
	    attr->max_rd_atomic > dev->limits.max_qp_init_rd_atom) {
		swib_misuse(dev, "QP %u would issue %u RDMA READs at once; the limit is %u",
			    qp->ibqp.qp_num, attr->max_rd_atomic,
			    dev->limits.max_qp_init_rd_atom);
		return false;
	}
	if ((mask & IB_QP_MAX_DEST_RD_ATOMIC) &&
	    attr->max_dest_rd_atomic > dev->limits.max_qp_rd_atom) {
		swib_misuse(dev, "QP %u would serve %u RDMA READs at once; the limit is %u",
			    qp->ibqp.qp_num, attr->max_dest_rd_atomic,
			    dev->limits.max_qp_rd_atom);
		return false;
	}
	if ((mask & IB_QP_PORT) &&
	    !rdma_is_port_valid(&dev->ibdev, attr->port_num))
		return false;
	if ((mask & IB_QP_PKEY_INDEX) && attr->pkey_index >= SWIB_PKEYS)
		return false;
	return !(mask & IB_QP_PATH_MTU) ||
	       (attr->path_mtu >= IB_MTU_256 && attr->path_mtu <= SWIB_MTU);
}

static void swib_qp_store_attr(struct swib_qp *qp, const struct ib_qp_attr *attr,
			       int mask)
{
	if (mask & IB_QP_ACCESS_FLAGS)
		qp->attr.qp_access_flags = attr->qp_access_flags;
	if (mask & IB_QP_PKEY_INDEX)
		qp->attr.pkey_index = attr->pkey_index;
	if (mask & IB_QP_PORT)
		qp->attr.port_num = attr->port_num;
	if (mask & IB_QP_QKEY)
		qp->attr.qkey = attr->qkey;
	if (mask & IB_QP_AV)
		qp->attr.ah_attr = attr->ah_attr;
	if (mask & IB_QP_PATH_MTU)
		qp->attr.path_mtu = attr->path_mtu;
	if (mask & IB_QP_TIMEOUT)
		qp->attr.timeout = attr->timeout;
	if (mask & IB_QP_RETRY_CNT)
		qp->attr.retry_cnt = attr->retry_cnt;
	if (mask & IB_QP_RNR_RETRY)
		qp->attr.rnr_retry = attr->rnr_retry;
	if (mask & IB_QP_RQ_PSN)
		qp->attr.rq_psn = attr->rq_psn;
	if (mask & IB_QP_SQ_PSN)
		qp->attr.sq_psn = attr->sq_psn;
	if (mask & IB_QP_MIN_RNR_TIMER)
		qp->attr.min_rnr_timer = attr->min_rnr_timer;
	if (mask & IB_QP_MAX_QP_RD_ATOMIC)
		qp->attr.max_rd_atomic = attr->max_rd_atomic;
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		qp->attr.max_dest_rd_atomic = attr->max_dest_rd_atomic;
	if (mask & IB_QP_DEST_QPN)
		qp->attr.dest_qp_num = attr->dest_qp_num;

	/* The reference behind this pointer is the core's. */
	qp->attr.ah_attr.grh.sgid_attr = NULL;
	if (mask & IB_QP_PORT)
		qp->port = to_swib_port(qp->ibqp.device, attr->port_num);
}

static int swib_qp_change(struct swib_qp *qp, const struct ib_qp_attr *attr,
			  int mask)
{
	enum ib_qp_state state = mask & IB_QP_STATE ? attr->qp_state : qp->state;

	if (state > IB_QPS_ERR || state == IB_QPS_SQD ||
	    !ib_modify_qp_is_ok(qp->state, state, qp->ibqp.qp_type, mask) ||
	    !swib_qp_attr_ok(qp, attr, mask))
		return -EINVAL;

	swib_qp_store_attr(qp, attr, mask);
	if (state == IB_QPS_RESET)
		swib_qp_reset(qp);
	else if (state == IB_QPS_ERR)
		swib_qp_fail(qp);
	else
		WRITE_ONCE(qp->state, state);
	return 0;
}

static int swib_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			  struct ib_udata *udata)
{
	int ret;

	if (mask & ~IB_QP_ATTR_STANDARD_BITS)
		return -EOPNOTSUPP;
	if (to_swib_dev(ibqp->device)->limits.rts_fails && ibqp->qp_type == IB_QPT_RC &&
	    mask & IB_QP_STATE && attr->qp_state == IB_QPS_RTS)
		return -EIO;

	swib_wire_lock();
	ret = swib_qp_change(to_swib_qp(ibqp), attr, mask);
	swib_wire_unlock();
	return ret;
}

static int swib_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			 struct ib_qp_init_attr *init)
{
	struct swib_qp *qp = to_swib_qp(ibqp);

	swib_wire_lock();
	*attr = qp->attr;
	attr->qp_state = qp->state;
	attr->cur_qp_state = qp->state;
	swib_wire_unlock();

	*init = (struct ib_qp_init_attr){
		.qp_context = ibqp->qp_context,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.cap = attr->cap,
		.sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR :
						IB_SIGNAL_REQ_WR,
		.qp_type = ibqp->qp_type,
		.port_num = attr->port_num,
	};
	return 0;
}

static int swib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init,
			   struct ib_udata *udata)
{
	struct swib_dev *dev = to_swib_dev(ibsrq->device);
	const struct ib_srq_attr *attr = &init->attr;
	int ret;

	if (!dev->limits.max_srq || init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	if (!attr->max_wr || attr->max_wr > dev->limits.max_srq_wr ||
	    attr->max_sge > dev->limits.max_recv_sge)
		return -EINVAL;
	if (!atomic_add_unless(&dev->srqs, 1, dev->limits.max_srq))
		return -ENOMEM;

	ret = swib_rq_alloc(&to_swib_srq(ibsrq)->rq, attr->max_wr, attr->max_sge);
	if (ret)
		atomic_dec(&dev->srqs);
	return ret;
}

static int swib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	swib_ring_free(&to_swib_srq(ibsrq)->rq);
	atomic_dec(&to_swib_dev(ibsrq->device)->srqs);
	return 0;
}

#ifndef SWIB_CORE_ALLOCATES_QP

/* Before Linux 5.15 a driver allocates its QPs, and the core fills them in afterwards. */
static struct ib_qp *swib_alloc_qp(struct ib_pd *pd, struct ib_qp_init_attr *init,
				   struct ib_udata *udata)
{
	struct swib_qp *qp = kzalloc(sizeof(*qp), GFP_KERNEL);
	int ret;

	if (!qp)
		return ERR_PTR(-ENOMEM);
	qp->ibqp.device = pd->device;
	qp->ibqp.qp_type = init->qp_type;
	ret = swib_create_qp(&qp->ibqp, init, udata);
	if (!ret)
		return &qp->ibqp;
	kfree(qp);
	return ERR_PTR(ret);
}

static int swib_free_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	swib_destroy_qp(ibqp, udata);
	kfree(to_swib_qp(ibqp));
	return 0;
}

#endif

const struct ib_device_ops swib_qp_ops = {
#ifdef SWIB_CORE_ALLOCATES_QP
	.create_qp = swib_create_qp,
	.destroy_qp = swib_destroy_qp,
	INIT_RDMA_OBJ_SIZE(ib_qp, swib_qp, ibqp),
#else
	.create_qp = swib_alloc_qp,
	.destroy_qp = swib_free_qp,
#endif
	.modify_qp = swib_modify_qp,
	.query_qp = swib_query_qp,
	.create_srq = swib_create_srq,
	.destroy_srq = swib_destroy_srq,

	INIT_RDMA_OBJ_SIZE(ib_srq, swib_srq, ibsrq),
};
