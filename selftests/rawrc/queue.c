// SPDX-License-Identifier: GPL-2.0
/*
 * A connection's QP, its messages and its registered memory. The peer gets a key
 * to that memory alone, so no descriptor that a test makes up can reach further.
 */
#include <linux/vmalloc.h>

#include "rawrc.h"

#define RAWRC_SEND_TIMEOUT	(60 * HZ)

struct rawrc_receive {
	struct ib_cqe cqe;
	u8 data[RAWRC_RECEIVE_BYTES];
};

struct rawrc_send {
	struct ib_cqe cqe;
	u8 data[];
};

static bool rawrc_succeeded(struct rawrc_conn *conn, const struct ib_wc *wc)
{
	if (wc->status != IB_WC_SUCCESS && !atomic_xchg(&conn->failed, 1)) {
		struct rawrc_event event = { .type = RAWRC_QP_ERROR, .status = wc->status };

		rawrc_event_add(conn, &event, NULL, 0);
	}
	return wc->status == IB_WC_SUCCESS;
}

static int rawrc_receive_post(struct rawrc_conn *conn, struct rawrc_receive *receive)
{
	struct ib_sge sge = {
		.addr = (uintptr_t)receive->data,
		.length = sizeof(receive->data),
		.lkey = conn->pd->local_dma_lkey,
	};
	struct ib_recv_wr wr = { .wr_cqe = &receive->cqe, .sg_list = &sge, .num_sge = 1 };

	return ib_post_recv(conn->qp, &wr, NULL);
}

static void rawrc_received(struct ib_cq *cq, struct ib_wc *wc)
{
	struct rawrc_receive *receive = container_of(wc->wr_cqe, struct rawrc_receive, cqe);
	struct rawrc_event event = { .type = RAWRC_MESSAGE };
	struct rawrc_conn *conn = cq->cq_context;

	if (!rawrc_succeeded(conn, wc))
		return;
	rawrc_event_add(conn, &event, receive->data, wc->byte_len);
	if (!atomic_read(&conn->failed))
		rawrc_receive_post(conn, receive);
}

static void rawrc_send_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct rawrc_conn *conn = cq->cq_context;

	rawrc_succeeded(conn, wc);
	if (wc->wr_cqe != &conn->registered)
		kfree(container_of(wc->wr_cqe, struct rawrc_send, cqe));
	atomic_dec(&conn->sends);
	wake_up(&conn->wait);
}

static int rawrc_post(struct rawrc_conn *conn, struct ib_send_wr *wr)
{
	int ret;

	if (!wait_event_timeout(conn->wait, atomic_read(&conn->sends) < RAWRC_SENDS,
				RAWRC_SEND_TIMEOUT))
		return -ETIMEDOUT;
	wr->send_flags = IB_SEND_SIGNALED;
	wr->wr_cqe->done = rawrc_send_done;
	atomic_inc(&conn->sends);
	ret = ib_post_send(conn->qp, wr, NULL);
	if (ret)
		atomic_dec(&conn->sends);
	return ret;
}

int rawrc_queue_send(struct rawrc_conn *conn, const void __user *data, size_t len)
{
	struct ib_sge sge = { .length = len, .lkey = conn->pd->local_dma_lkey };
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = &sge, .num_sge = !!len };
	struct rawrc_send *send;
	int ret = -EFAULT;

	if (len > RAWRC_MAX_SEND_BYTES)
		return -EMSGSIZE;
	send = kmalloc(struct_size(send, data, len), GFP_KERNEL);
	if (!send)
		return -ENOMEM;
	sge.addr = (uintptr_t)send->data;
	wr.wr_cqe = &send->cqe;
	if (!copy_from_user(send->data, data, len))
		ret = rawrc_post(conn, &wr);
	if (ret)
		kfree(send);
	return ret;
}

static int rawrc_queue_move(struct rawrc_conn *conn, enum ib_qp_state state)
{
	struct ib_qp_attr attr = { .qp_state = state };
	int mask = 0;
	int ret = conn->cm->qp_attr(conn->id, &attr, &mask);

	if (ret)
		return ret;
	/* Before the REP, the CMs grant the peer nothing. */
	if (state != IB_QPS_RTS) {
		attr.qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE;
		mask |= IB_QP_ACCESS_FLAGS;
	}
	return ib_modify_qp(conn->qp, &attr, mask);
}

static void rawrc_queue_event(struct ib_event *event, void *context)
{
}

int rawrc_queue_create(struct rawrc_conn *conn)
{
	/* One more of each for the drain. */
	struct ib_qp_init_attr attr = {
		.event_handler = rawrc_queue_event,
		.cap = {
			.max_send_wr = RAWRC_SENDS + 1,
			.max_recv_wr = RAWRC_RECEIVES + 1,
			.max_send_sge = 1,
			.max_recv_sge = 1,
		},
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
		.port_num = conn->port,
	};
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;

	/* Software adapters take kernel addresses, so nothing here maps or syncs messages. */
	if (!ib_uses_virt_dma(conn->device))
		return -EOPNOTSUPP;
	pd = ib_alloc_pd(conn->device, 0);
	if (IS_ERR(pd))
		return PTR_ERR(pd);
	conn->pd = pd;
	cq = ib_alloc_cq(conn->device, conn, RAWRC_SENDS + RAWRC_RECEIVES + 2, 0,
			 IB_POLL_WORKQUEUE);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	conn->cq = cq;
	attr.send_cq = cq;
	attr.recv_cq = cq;
	qp = ib_create_qp(pd, &attr);
	if (IS_ERR(qp))
		return PTR_ERR(qp);
	conn->qp = qp;
	return 0;
}

static int rawrc_memory_create(struct rawrc_conn *conn, u32 pages)
{
	struct scatterlist *sg;
	struct ib_mr *mr;
	int i;

	conn->memory = vmalloc_user(pages * PAGE_SIZE);
	if (!conn->memory || sg_alloc_table(&conn->pages, pages, GFP_KERNEL))
		return -ENOMEM;
	for_each_sgtable_sg(&conn->pages, sg, i)
		sg_set_page(sg, vmalloc_to_page(conn->memory + i * PAGE_SIZE), PAGE_SIZE, 0);
	if (ib_dma_map_sg(conn->device, conn->pages.sgl, pages, DMA_BIDIRECTIONAL) != pages)
		return -EIO;

	mr = ib_alloc_mr(conn->pd, IB_MR_TYPE_MEM_REG, pages);
	if (IS_ERR(mr))
		return PTR_ERR(mr);
	conn->mr = mr;
	return ib_map_mr_sg(mr, conn->pages.sgl, pages, NULL, PAGE_SIZE) == pages ? 0 : -EINVAL;
}

static int rawrc_memory_register(struct rawrc_conn *conn)
{
	struct ib_reg_wr wr = {
		.wr = { .opcode = IB_WR_REG_MR, .wr_cqe = &conn->registered },
		.mr = conn->mr,
		.key = conn->mr->rkey,
		.access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE,
	};

	return rawrc_post(conn, &wr.wr);
}

static int rawrc_receives_create(struct rawrc_conn *conn)
{
	int i, ret = 0;

	conn->receives = kmalloc_array(RAWRC_RECEIVES, sizeof(*conn->receives), GFP_KERNEL);
	if (!conn->receives)
		return -ENOMEM;
	for (i = 0; !ret && i < RAWRC_RECEIVES; i++) {
		conn->receives[i].cqe.done = rawrc_received;
		ret = rawrc_receive_post(conn, &conn->receives[i]);
	}
	return ret;
}

/* Takes the REP at its word, as initiators do: only the adapter may object. */
int rawrc_queue_start(struct rawrc_conn *conn, struct rawrc_accept *args)
{
	int ret = 0;

	if (conn->receives || !args->memory_bytes || args->memory_bytes > RAWRC_MAX_MEMORY_BYTES)
		return -EINVAL;
	if (!rdma_protocol_iwarp(conn->device, conn->port))
		ret = rawrc_queue_move(conn, IB_QPS_INIT) ?: rawrc_queue_move(conn, IB_QPS_RTR) ?:
		      rawrc_queue_move(conn, IB_QPS_RTS);
	ret = ret ?: rawrc_receives_create(conn) ?:
	      rawrc_memory_create(conn, PFN_UP(args->memory_bytes)) ?: rawrc_memory_register(conn);
	if (ret)
		return ret;
	args->address = conn->mr->iova;
	args->rkey = conn->mr->rkey;
	/* Publishes the memory to mmap(). */
	smp_store_release(&conn->ready, true);
	return 0;
}

int rawrc_queue_fail(struct rawrc_conn *conn)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	return ib_modify_qp(conn->qp, &attr, IB_QP_STATE);
}

void rawrc_queue_destroy(struct rawrc_conn *conn)
{
	atomic_set(&conn->failed, 1);
	if (conn->receives)
		ib_drain_qp(conn->qp);
	if (conn->qp)
		ib_destroy_qp(conn->qp);
	if (conn->cq)
		ib_free_cq(conn->cq);
	if (conn->mr)
		ib_dereg_mr(conn->mr);
	if (conn->pd)
		ib_dealloc_pd(conn->pd);
	sg_free_table(&conn->pages);
	vfree(conn->memory);
	kfree(conn->receives);
}
