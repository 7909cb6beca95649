/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_SQ_H
#define SRPT_SQ_H

#include <rdma/ib_verbs.h>

#include "srpt_attrs.h"
#include "srpt_layout.h"
#include "engine/pool.h"

/* With more than this in a request, ionic refuses an entry of 64 KiB. */
#define SRPT_MAX_SGE		8U
/* The most RDMA READs under way at once on iWARP, where each needs a memory registration. */
#define SRPT_REGISTERED_READS	16U
/* At most this many work requests lie between two signalled ones. */
#define SRPT_SIGNAL_INTERVAL	64U

/* How far a transfer between a buffer and the peer's descriptors has come. */
struct srpt_xfer {
	const struct srpt_wire_desc *desc;
	const struct srpt_chunk *chunk;
	u32 desc_offset;
	u32 chunk_offset;
	u32 left;
	bool fetch;	/* RDMA READ, not WRITE */
};

/* A mapped buffer for an IU that we send. */
struct srpt_tx {
	void *iu;
	u64 dma;
};

/* Used under its engine's lock. Work requests are numbered from 1. */
struct srpt_sq {
	struct ib_qp *qp;	/* NULL when nothing may be posted */
	u64 head;		/* the last request that was added */
	u64 done;		/* the last that is known to be complete */
	u32 size;
	u32 unsignalled;
	u32 unsignalled_bytes;
	u32 signal_interval;
	u32 lkey;
	u32 max_inline;
	u32 max_write_sge;
	u32 max_read_sge;
	int error;		/* of the first failed post, after which none is tried */

	/* What has been added since the last post. */
	struct ib_send_wr *first, *last;
	struct srpt_sq_batch *batch;
	u32 nr_wrs;
	u32 nr_sges;

	struct srpt_sq_reads *reads;	/* only where READs need registration */
	u32 channel;			/* for tracing */
	u64 posts;
};

int srpt_sq_init(struct srpt_sq *sq, bool register_reads, int node);
void srpt_sq_attach(struct srpt_sq *sq, struct ib_qp *qp, const struct ib_qp_cap *cap);
void srpt_sq_detach(struct srpt_sq *sq);
void srpt_sq_abandon(struct srpt_sq *sq, struct ib_device *ibdev);
void srpt_sq_free(struct srpt_sq *sq);

bool srpt_sq_add_xfer(struct srpt_sq *sq, struct srpt_xfer *xfer);
void srpt_sq_add_send(struct srpt_sq *sq, const struct srpt_tx *tx, u32 len);
void srpt_sq_signal(struct srpt_sq *sq);
void srpt_sq_probe(struct srpt_sq *sq);
void srpt_sq_post(struct srpt_sq *sq);
void srpt_sq_complete(struct srpt_sq *sq, const struct ib_wc *wc);

int srpt_tx_alloc(struct srpt_tx *tx, struct ib_device *ibdev, int node);
void srpt_tx_free(struct srpt_tx *tx, struct ib_device *ibdev);

/* Takes @tx back from the adapter, which has finished with it, to write an IU there. */
static inline void *srpt_tx_to_cpu(const struct srpt_sq *sq, const struct srpt_tx *tx)
{
	ib_dma_sync_single_for_cpu(sq->qp->device, tx->dma, SRPT_MAX_RSP_BYTES, DMA_TO_DEVICE);
	return tx->iu;
}

/* Entries that are kept free for srpt_sq_signal() and for a T_LOGOUT. */
#define SRPT_SQ_RESERVE		2U

static inline bool srpt_sq_has_room(const struct srpt_sq *sq, u32 nr_wrs)
{
	return sq->head - sq->done + nr_wrs + SRPT_SQ_RESERVE <= sq->size;
}

/*
 * The opcode of a failed completion is undefined, so sends have bit 0 of the wr_id
 * set. They have the top bit too: other consumers' IDs are kernel addresses, and
 * bnxt_re keeps a small number for itself.
 */
static inline u64 srpt_seq_to_wr_id(u64 seq)
{
	return BIT_ULL(63) | seq << 1 | 1;
}

static inline u64 srpt_wr_id_to_seq(u64 wr_id)
{
	return (wr_id & ~BIT_ULL(63)) >> 1;
}

static inline bool srpt_wc_is_send(const struct ib_wc *wc)
{
	return wc->wr_id & 1;
}

#endif /* SRPT_SQ_H */
