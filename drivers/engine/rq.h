/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_RQ_H
#define SRPT_RQ_H

#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

/* Immediate data starts on such a boundary. No backend asks for more, whatever the page size. */
#define SRPT_IMM_ALIGN		SZ_4K
/* Reposts are saved up until there are this many. */
#define SRPT_REPOST_BATCH	16U

/* A receive buffer. Its address is the wr_id, so bit 0 of that is clear. */
struct srpt_rx {
	struct ib_recv_wr wr;
	struct ib_sge sges[2];	/* the head, if it has one, and the body */
	struct list_head node;	/* in the engine's backlog */
	void *head;
	void *body;
	void *iu;		/* whichever of the two has all but the immediate data */
	u32 len;		/* of the IU that is in it */
	bool paged;		/* It is not from a slab, so a backend may use it in place. */
	bool copy;		/* It is a copy of a shared queue's buffer. */
};

/* A channel's receive queue, or one that several channels share. */
struct srpt_rq {
	struct ib_device *ibdev;
	struct ib_qp *qp;	/* only if not shared; NULL when nothing may be posted */
	struct ib_srq *srq;	/* NULL if not shared */
	unsigned int users;	/* of a shared queue; under the adapter's lock */
	u32 size;
	u32 iu_bytes;
	/* Either of these aligns the immediate data. */
	u32 head_bytes;		/* of the IU, which are received apart from the rest */
	u32 pad_bytes;		/* before an IU that is received in one piece */
	bool failed;		/* The adapter has reported an error on the shared queue. */

	/* Covers the fields below if the queue is shared. If not, its engine's lock does. */
	spinlock_t lock;
	struct ib_recv_wr *free;
	u32 nr_free;
	u32 nr_held;

	struct srpt_rx bufs[];
};

u32 srpt_rq_nr_sges(const struct ib_device *ibdev, u32 iu_bytes, u32 imm_offset);
struct srpt_rq *srpt_rq_create(struct ib_pd *pd, u32 size, u32 iu_bytes, u32 imm_offset,
			       int node);
struct srpt_rq *srpt_rq_create_shared(struct ib_pd *pd, u32 size, u32 iu_bytes, int node);
void srpt_rq_destroy(struct srpt_rq *rq);

struct srpt_rx *srpt_rq_take(struct srpt_rq *rq, const struct ib_wc *wc);
void srpt_rq_put(struct srpt_rq *rq, struct srpt_rx *rx);
int srpt_rq_post(struct srpt_rq *rq);

/* Whether it is time for srpt_rq_post(). A private queue needs @wanted buffers posted. */
static inline bool srpt_rq_short(const struct srpt_rq *rq, u32 wanted)
{
	u32 nr_free = READ_ONCE(rq->nr_free);

	if (rq->srq)
		return nr_free >= min(SRPT_REPOST_BATCH, rq->size / 4);
	return nr_free && rq->size - rq->nr_held - nr_free < wanted;
}

#endif /* SRPT_RQ_H */
