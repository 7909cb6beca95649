// SPDX-License-Identifier: GPL-2.0
/*
 * The send queue: work requests are added to a chain and posted together.
 *
 * ib_post_send() copies a request, so one scratch area serves every command, and a
 * transfer of any size needs only a cursor. Requests complete in order, so the
 * completion or flush of request N stands for all before it, and few are signalled.
 *
 * Whoever added a request must keep its memory until srpt_sq.done has reached that
 * request's number. After a failed post it may never do so; the engine then destroys
 * the QP before it frees anything.
 */

#include <linux/slab.h>
#include <rdma/rw.h>

#include "srpt.h"
#include "srpt_trace.h"
#include "srpt_wire.h"
#include "engine/sq.h"

#define SRPT_BATCH_WRS		64
#define SRPT_BATCH_SGES		256
/* A registered READ: invalidate, register, read. */
#define SRPT_WRS_PER_READ	3
/* Ask for a completion after this much data: to get buffers back, or to start the writes. */
#define SRPT_SIGNAL_SENT_BYTES		SZ_2M
#define SRPT_SIGNAL_FETCHED_BYTES	SZ_256K

struct srpt_sq_batch {
	struct ib_rdma_wr wrs[SRPT_BATCH_WRS];
	struct ib_sge sges[SRPT_BATCH_SGES];
};

struct srpt_sq_read {
	struct rdma_rw_ctx ctx;
	struct scatterlist sg;
	u64 seq;		/* of the READ itself, after its registration */
};

struct srpt_sq_reads {
	u32 head, tail;
	u64 latest;		/* the highest request that has completed */
	struct srpt_sq_read ring[SRPT_REGISTERED_READS];
};

int srpt_sq_init(struct srpt_sq *sq, bool register_reads, int node)
{
	sq->batch = kmalloc_node(sizeof(*sq->batch), SRPT_GFP, node);
	if (register_reads)
		sq->reads = kzalloc_node(sizeof(*sq->reads), SRPT_GFP, node);
	return sq->batch && (sq->reads || !register_reads) ? 0 : -ENOMEM;
}

void srpt_sq_free(struct srpt_sq *sq)
{
	kfree(sq->reads);
	kfree(sq->batch);
}

void srpt_sq_attach(struct srpt_sq *sq, struct ib_qp *qp, const struct ib_qp_cap *cap)
{
	const struct ib_device_attr *attrs = &qp->device->attrs;
	u32 read_sge = attrs->max_sge_rd ?: cap->max_send_sge;

	sq->qp = qp;
	sq->lkey = qp->pd->local_dma_lkey;
	sq->size = cap->max_send_wr;
	sq->max_inline = cap->max_inline_data;
	sq->max_write_sge = cap->max_send_sge;
	/* Some adapters need two of the entries that they report for the READ itself. */
	sq->max_read_sge = min(read_sge > 3 ? read_sge - 2 : read_sge, cap->max_send_sge);
	/* An adapter that states this limit is slower above it. */
	sq->max_read_sge = min_not_zero(sq->max_read_sge, attrs->max_sgl_rd);
	/*
	 * A full queue must have a signalled request in it. On iWARP every request
	 * is signalled: siw lends the pages of an unsignalled one to TCP, which goes
	 * on reading them after a later request has completed.
	 */
	sq->signal_interval = sq->reads ? 1 : min(SRPT_SIGNAL_INTERVAL, sq->size / 4);
}

static void srpt_sq_release_reads(struct srpt_sq *sq, u64 up_to)
{
	struct srpt_sq_reads *reads = sq->reads;
	struct srpt_sq_read *read;

	for (; reads->tail != reads->head; reads->tail++) {
		read = &reads->ring[reads->tail % SRPT_REGISTERED_READS];
		if (read->seq > up_to)
			break;
		rdma_rw_ctx_destroy(&read->ctx, sq->qp, sq->qp->port, &read->sg, 1,
				    DMA_FROM_DEVICE);
	}
}

/* The QP is in the error state, and about to be destroyed, which takes its registrations. */
void srpt_sq_detach(struct srpt_sq *sq)
{
	struct srpt_sq_reads *reads = sq->reads;
	struct srpt_sq_read *read;
	u32 i;

	/* If the flush has failed, a READ may be under way. So no entry is unmapped yet. */
	for (i = reads ? reads->tail : 0; reads && i != reads->head; i++) {
		read = &reads->ring[i % SRPT_REGISTERED_READS];
		rdma_rw_ctx_destroy(&read->ctx, sq->qp, sq->qp->port, &read->sg, 0,
				    DMA_FROM_DEVICE);
	}
	sq->qp = NULL;
}

/* The QP has been destroyed, so all requests count as done. */
void srpt_sq_abandon(struct srpt_sq *sq, struct ib_device *ibdev)
{
	struct srpt_sq_reads *reads = sq->reads;

	for (; reads && reads->tail != reads->head; reads->tail++)
		ib_dma_unmap_sg(ibdev, &reads->ring[reads->tail % SRPT_REGISTERED_READS].sg, 1,
				DMA_FROM_DEVICE);
	sq->done = sq->head;
}

/*
 * siw completes a request as soon as it has sent it, even while an earlier READ
 * still awaits its data. So a READ counts as done only on its own completion.
 */
static noinline void srpt_sq_complete_unordered(struct srpt_sq *sq, u64 seq)
{
	struct srpt_sq_reads *reads = sq->reads;
	u32 i;

	for (i = reads->tail; i != reads->head; i++) {
		if (reads->ring[i % SRPT_REGISTERED_READS].seq == seq) {
			srpt_sq_release_reads(sq, seq);
			break;
		}
	}
	reads->latest = max(reads->latest, seq);
	seq = reads->latest;
	if (reads->tail != reads->head)
		seq = min(seq, reads->ring[reads->tail % SRPT_REGISTERED_READS].seq - 1);
	sq->done = max(sq->done, seq);
}

void srpt_sq_complete(struct srpt_sq *sq, const struct ib_wc *wc)
{
	if (unlikely(sq->reads))
		srpt_sq_complete_unordered(sq, srpt_wr_id_to_seq(wc->wr_id));
	else
		sq->done = max(sq->done, srpt_wr_id_to_seq(wc->wr_id));
}

void srpt_sq_post(struct srpt_sq *sq)
{
	if (!sq->first)
		return;
	trace_srpt_post_send(sq->channel, srpt_wr_id_to_seq(sq->first->wr_id), sq->head);
	if (likely(!sq->error))
		sq->error = ib_post_send(sq->qp, sq->first, NULL);
	sq->posts++;
	sq->first = NULL;
	sq->last = NULL;
	sq->nr_wrs = 0;
	sq->nr_sges = 0;
}

static void srpt_sq_signal_last(struct srpt_sq *sq)
{
	sq->last->send_flags |= IB_SEND_SIGNALED;
	sq->unsignalled = 0;
	sq->unsignalled_bytes = 0;
}

static void srpt_sq_link(struct srpt_sq *sq, struct ib_send_wr *wr)
{
	wr->wr_id = srpt_seq_to_wr_id(++sq->head);
	if (sq->last)
		sq->last->next = wr;
	else
		sq->first = wr;
	sq->last = wr;
}

/* Adds a request with no scatter entries yet, and room for SRPT_MAX_SGE. */
static inline struct ib_rdma_wr *srpt_sq_add(struct srpt_sq *sq, enum ib_wr_opcode opcode)
{
	struct ib_rdma_wr *wr;

	if (unlikely(sq->nr_wrs == SRPT_BATCH_WRS || sq->nr_sges > SRPT_BATCH_SGES - SRPT_MAX_SGE))
		srpt_sq_post(sq);

	wr = &sq->batch->wrs[sq->nr_wrs++];
	*wr = (struct ib_rdma_wr){
		.wr.opcode = opcode,
		.wr.sg_list = &sq->batch->sges[sq->nr_sges],
	};
	srpt_sq_link(sq, &wr->wr);
	if (++sq->unsignalled >= sq->signal_interval)
		srpt_sq_signal_last(sq);
	return wr;
}

static void srpt_sq_add_sge(struct srpt_sq *sq, u64 addr, u32 len)
{
	sq->batch->sges[sq->nr_sges++] = (struct ib_sge){
		.addr = addr,
		.length = len,
		.lkey = sq->lkey,
	};
	sq->last->num_sge++;
}

/*
 * Finds where the transfer goes on in the peer's memory, and returns how many bytes
 * are contiguous there. The loop stays within the table, because the descriptors
 * were checked to cover the whole transfer.
 */
static u32 srpt_xfer_remote(struct srpt_xfer *xfer, u64 *address, u32 *rkey)
{
	while (xfer->desc_offset == be32_to_cpu(xfer->desc->length)) {
		xfer->desc++;
		xfer->desc_offset = 0;
	}
	*address = be64_to_cpu(xfer->desc->address) + xfer->desc_offset;
	*rkey = be32_to_cpu(xfer->desc->rkey);
	return min(xfer->left, be32_to_cpu(xfer->desc->length) - xfer->desc_offset);
}

static u32 srpt_xfer_local(const struct srpt_xfer *xfer, u32 limit)
{
	return min(limit, xfer->chunk->sg->length - xfer->chunk_offset);
}

static void srpt_xfer_advance(struct srpt_xfer *xfer, u32 len)
{
	xfer->left -= len;
	xfer->desc_offset += len;
	xfer->chunk_offset += len;
	if (xfer->chunk_offset == xfer->chunk->sg->length) {
		xfer->chunk = xfer->chunk->next;
		xfer->chunk_offset = 0;
	}
}

static bool srpt_sq_add_rdma(struct srpt_sq *sq, struct srpt_xfer *xfer)
{
	u32 max_sge = xfer->fetch ? sq->max_read_sge : sq->max_write_sge;
	struct ib_rdma_wr *wr;
	u32 left, len;

	if (!srpt_sq_has_room(sq, 1))
		return false;
	wr = srpt_sq_add(sq, xfer->fetch ? IB_WR_RDMA_READ : IB_WR_RDMA_WRITE);
	left = srpt_xfer_remote(xfer, &wr->remote_addr, &wr->rkey);
	do {
		len = srpt_xfer_local(xfer, left);
		srpt_sq_add_sge(sq, xfer->chunk->dma + xfer->chunk_offset, len);
		srpt_xfer_advance(xfer, len);
		sq->unsignalled_bytes += len;
		left -= len;
	} while (left && --max_sge);
	return true;
}

/* rdma_rw maps the pages for itself, so the pool's mapping is not involved. */
static noinline bool srpt_sq_add_registered_read(struct srpt_sq *sq, struct srpt_xfer *xfer)
{
	struct srpt_sq_reads *reads = sq->reads;
	struct srpt_sq_read *read = &reads->ring[reads->head % SRPT_REGISTERED_READS];
	struct ib_send_wr *wr;
	u32 len, rkey;
	u64 address;
	int ret;

	if (reads->head - reads->tail == SRPT_REGISTERED_READS ||
	    !srpt_sq_has_room(sq, SRPT_WRS_PER_READ))
		return false;

	len = srpt_xfer_local(xfer, srpt_xfer_remote(xfer, &address, &rkey));
	/* rdma_rw gives an entry one registration, which on cxgb4 may hold few pages. */
	len = min_t(u32, len, SRPT_LARGE_BYTES);
	sg_init_one(&read->sg, page_address(sg_page((struct scatterlist *)xfer->chunk->sg)) +
		    xfer->chunk_offset, len);
	memset(&read->ctx, 0, sizeof(read->ctx));
	ret = rdma_rw_ctx_init(&read->ctx, sq->qp, sq->qp->port, &read->sg, 1, 0, address, rkey,
			       DMA_FROM_DEVICE);
	if (ret < 0) {
		sq->error = sq->error ?: ret;
		return false;
	}

	for (wr = rdma_rw_ctx_wrs(&read->ctx, sq->qp, sq->qp->port, NULL, NULL); wr; wr = wr->next)
		srpt_sq_link(sq, wr);
	srpt_sq_signal_last(sq);
	read->seq = sq->head;
	reads->head++;
	srpt_xfer_advance(xfer, len);
	return true;
}

/* Adds as much of @xfer as there is room for, and says whether that was all. */
bool srpt_sq_add_xfer(struct srpt_sq *sq, struct srpt_xfer *xfer)
{
	bool registered = unlikely(sq->reads) && xfer->fetch;

	while (xfer->left)
		if (!(registered ? srpt_sq_add_registered_read(sq, xfer) :
				   srpt_sq_add_rdma(sq, xfer)))
			return false;

	if (xfer->fetch && sq->unsignalled_bytes >= SRPT_SIGNAL_FETCHED_BYTES)
		srpt_sq_signal(sq);
	return true;
}

/* The caller has checked for room. */
void srpt_sq_add_send(struct srpt_sq *sq, const struct srpt_tx *tx, u32 len)
{
	struct ib_rdma_wr *wr = srpt_sq_add(sq, IB_WR_SEND);

	if (len <= sq->max_inline) {
		wr->wr.send_flags |= IB_SEND_INLINE;
		srpt_sq_add_sge(sq, (uintptr_t)tx->iu, len);
	} else {
		ib_dma_sync_single_for_device(sq->qp->device, tx->dma, len, DMA_TO_DEVICE);
		srpt_sq_add_sge(sq, tx->dma, len);
	}
	if (sq->unsignalled_bytes >= SRPT_SIGNAL_SENT_BYTES)
		srpt_sq_signal_last(sq);
}

/* An RDMA WRITE of no bytes needs no key, and the peer's software never sees it. */
static void srpt_sq_add_empty(struct srpt_sq *sq)
{
	struct ib_rdma_wr *wr = srpt_sq_add(sq, IB_WR_RDMA_WRITE);

	/* irdma reads the first entry of any list that it is given. */
	wr->wr.sg_list = NULL;
	/* Some iWARP hardware treats STag 0 specially, so its own empty messages use 1. */
	wr->rkey = !!sq->reads;
	srpt_sq_signal_last(sq);
}

/* Makes sure that a completion will come for everything added so far. */
void srpt_sq_signal(struct srpt_sq *sq)
{
	if (!sq->unsignalled || !sq->qp)
		return;
	if (sq->last)
		srpt_sq_signal_last(sq);
	else
		srpt_sq_add_empty(sq);
}

/* Tests that the peer is alive, by making sure that it has a request to acknowledge. */
void srpt_sq_probe(struct srpt_sq *sq)
{
	if (sq->head == sq->done)
		srpt_sq_add_empty(sq);
	else
		srpt_sq_signal(sq);
}

int srpt_tx_alloc(struct srpt_tx *tx, struct ib_device *ibdev, int node)
{
	tx->iu = kzalloc_node(SRPT_MAX_RSP_BYTES, SRPT_GFP, node);
	if (!tx->iu)
		return -ENOMEM;
	tx->dma = ib_dma_map_single(ibdev, tx->iu, SRPT_MAX_RSP_BYTES, DMA_TO_DEVICE);
	if (ib_dma_mapping_error(ibdev, tx->dma)) {
		kfree(tx->iu);
		tx->iu = NULL;
		return -ENOMEM;
	}
	return 0;
}

void srpt_tx_free(struct srpt_tx *tx, struct ib_device *ibdev)
{
	if (!tx->iu)
		return;
	ib_dma_unmap_single(ibdev, tx->dma, SRPT_MAX_RSP_BYTES, DMA_TO_DEVICE);
	kfree(tx->iu);
}
