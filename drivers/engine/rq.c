// SPDX-License-Identifier: GPL-2.0
/*
 * Receive queues. A buffer is posted (the adapter's), held (a request's, from
 * its completion until its response is built, since descriptors and immediate
 * data are used in place) or free (waiting to be posted with others).
 *
 * The queue owns the memory throughout, and frees it once no QP can use it, so
 * nothing depends on seeing every flush.
 */

#include <linux/mm.h>
#include <linux/slab.h>

#include "srpt.h"
#include "srpt_wire.h"
#include "engine/rq.h"

/* With less room than a sector, immediate data is never worth using in place. */
#define SRPT_MIN_PAGED_BYTES	512

static u32 srpt_rq_stride(const struct srpt_rq *rq)
{
	return ALIGN(rq->pad_bytes + rq->iu_bytes, SRPT_IMM_ALIGN);
}

/* Where a page is larger than a buffer, several are cut from it. The first owns the page. */
static bool srpt_rx_owns_pages(const struct srpt_rq *rq, const struct srpt_rx *rx)
{
	return (rx - rq->bufs) % (PAGE_ALIGN(srpt_rq_stride(rq)) / srpt_rq_stride(rq)) == 0;
}

static void srpt_rx_free_memory(struct srpt_rq *rq, struct srpt_rx *rx)
{
	if (!rx->paged)
		kfree(rx->iu);
	else if (srpt_rx_owns_pages(rq, rx))
		free_pages_exact(rx->iu - rq->pad_bytes, srpt_rq_stride(rq));
}

static int srpt_rx_init(struct srpt_rq *rq, struct srpt_rx *rx, u32 lkey, bool paged, int node)
{
	void *memory;

	if (!paged)
		memory = kmalloc_node(rq->iu_bytes, SRPT_GFP, node);
	else if (srpt_rx_owns_pages(rq, rx))
		memory = alloc_pages_exact(srpt_rq_stride(rq), SRPT_GFP);
	else
		memory = rx[-1].iu - rq->pad_bytes + srpt_rq_stride(rq);
	if (!memory)
		return -ENOMEM;
	rx->iu = memory + rq->pad_bytes;
	rx->paged = paged;

	rx->sge.addr = ib_dma_map_single(rq->ibdev, rx->iu, rq->iu_bytes, DMA_FROM_DEVICE);
	if (ib_dma_mapping_error(rq->ibdev, rx->sge.addr)) {
		srpt_rx_free_memory(rq, rx);
		return -ENOMEM;
	}
	rx->sge.length = rq->iu_bytes;
	rx->sge.lkey = lkey;
	rx->wr = (struct ib_recv_wr){
		.next = rq->free,
		.wr_id = (uintptr_t)rx,
		.sg_list = &rx->sge,
		.num_sge = 1,
	};
	rq->free = &rx->wr;
	rq->nr_free++;
	return 0;
}

/* Every buffer starts free. Returns NULL if memory is short. */
struct srpt_rq *srpt_rq_create(struct ib_pd *pd, u32 size, u32 iu_bytes, u32 imm_offset,
			       int node)
{
	bool paged = imm_offset && iu_bytes >= imm_offset + SRPT_MIN_PAGED_BYTES;
	struct srpt_rq *rq;

	rq = kvzalloc_node(struct_size(rq, bufs, size), SRPT_GFP, node);
	if (!rq)
		return NULL;
	rq->ibdev = pd->device;
	rq->iu_bytes = iu_bytes;
	rq->pad_bytes = paged ? ALIGN(imm_offset, SRPT_IMM_ALIGN) - imm_offset : 0;
	spin_lock_init(&rq->lock);

	for (; rq->size < size; rq->size++) {
		if (srpt_rx_init(rq, &rq->bufs[rq->size], pd->local_dma_lkey, paged, node)) {
			srpt_rq_destroy(rq);
			return NULL;
		}
	}
	return rq;
}

/* The adapter also moves the queue's QPs to the error state, which ends their channels. */
static void srpt_rq_event(struct ib_event *event, void *context)
{
	struct srpt_rq *rq = context;

	if (event->event == IB_EVENT_SRQ_ERR)
		WRITE_ONCE(rq->failed, true);
}

/* Every buffer starts posted. They are laid out for the Linux initiator. */
struct srpt_rq *srpt_rq_create_shared(struct ib_pd *pd, u32 size, u32 iu_bytes, int node)
{
	struct ib_srq_init_attr attr = {
		.event_handler = srpt_rq_event,
		.attr = { .max_wr = size, .max_sge = 1 },
		.srq_type = IB_SRQT_BASIC,
	};
	struct srpt_rq *rq;
	struct ib_srq *srq;

	rq = srpt_rq_create(pd, size, iu_bytes, SRPT_LINUX_IMM_OFFSET, node);
	if (!rq)
		return NULL;
	attr.srq_context = rq;
	srq = ib_create_srq(pd, &attr);
	if (IS_ERR(srq))
		goto destroy;
	rq->srq = srq;
	if (srpt_rq_post(rq))
		goto destroy;
	return rq;

destroy:
	srpt_rq_destroy(rq);
	return NULL;
}

/* The QPs that used the queue must have been destroyed. */
void srpt_rq_destroy(struct srpt_rq *rq)
{
	struct srpt_rx *rx;

	if (rq->srq)
		ib_destroy_srq(rq->srq);
	/* Backwards, so that a page is freed after all its buffers have been unmapped. */
	for (rx = rq->bufs + rq->size; rx-- > rq->bufs;) {
		ib_dma_unmap_single(rq->ibdev, rx->sge.addr, rq->iu_bytes, DMA_FROM_DEVICE);
		srpt_rx_free_memory(rq, rx);
	}
	kvfree(rq);
}

static void srpt_rq_lock(struct srpt_rq *rq) __acquires(&rq->lock)
{
	if (rq->srq)
		spin_lock(&rq->lock);
	else
		__acquire(&rq->lock);
}

static void srpt_rq_unlock(struct srpt_rq *rq) __releases(&rq->lock)
{
	if (rq->srq)
		spin_unlock(&rq->lock);
	else
		__release(&rq->lock);
}

/*
 * Requests that wait for a slow backend must not use up a queue that other channels
 * need. Once half of its buffers are held, a request is copied and its buffer freed.
 */
static noinline struct srpt_rx *srpt_rx_swap_for_copy(struct srpt_rq *rq, struct srpt_rx *rx)
{
	struct srpt_rx *copy;

	copy = kvmalloc(sizeof(*copy) + rx->len, SRPT_GFP);
	if (!copy)
		return rx;
	*copy = (struct srpt_rx){ .iu = copy + 1, .len = rx->len, .copy = true };
	memcpy(copy->iu, rx->iu, rx->len);
	srpt_rq_put(rq, rx);
	return copy;
}

/* Takes the buffer of a receive completion. If the receive failed, its length is 0. */
struct srpt_rx *srpt_rq_take(struct srpt_rq *rq, const struct ib_wc *wc)
{
	struct srpt_rx *rx = (struct srpt_rx *)(uintptr_t)wc->wr_id;
	bool crowded;

	rx->len = wc->status == IB_WC_SUCCESS ? min(wc->byte_len, rq->iu_bytes) : 0;
	if (likely(rx->len))
		ib_dma_sync_single_for_cpu(rq->ibdev, rx->sge.addr, rx->len, DMA_FROM_DEVICE);

	srpt_rq_lock(rq);
	rq->nr_held++;
	crowded = rq->srq && rq->nr_held > rq->size / 2;
	srpt_rq_unlock(rq);
	return unlikely(crowded) ? srpt_rx_swap_for_copy(rq, rx) : rx;
}

void srpt_rq_put(struct srpt_rq *rq, struct srpt_rx *rx)
{
	if (unlikely(rx->copy)) {
		kvfree(rx);
		return;
	}
	if (likely(rx->len))
		ib_dma_sync_single_for_device(rq->ibdev, rx->sge.addr, rx->len, DMA_FROM_DEVICE);

	srpt_rq_lock(rq);
	rx->wr.next = rq->free;
	rq->free = &rx->wr;
	WRITE_ONCE(rq->nr_free, rq->nr_free + 1);
	rq->nr_held--;
	srpt_rq_unlock(rq);
}

/* Posts all free buffers at once. Those that the adapter refuses stay free. */
int srpt_rq_post(struct srpt_rq *rq)
{
	const struct ib_recv_wr *refused = NULL;
	u32 nr_free = 0;
	int ret = 0;

	srpt_rq_lock(rq);
	if (!rq->free || !(rq->srq || rq->qp))
		goto unlock;

	ret = rq->srq ? ib_post_srq_recv(rq->srq, rq->free, &refused) :
			ib_post_recv(rq->qp, rq->free, &refused);
	if (likely(!ret))
		rq->free = NULL;
	else if (refused)
		rq->free = (struct ib_recv_wr *)refused;
	for (refused = rq->free; refused; refused = refused->next)
		nr_free++;
	WRITE_ONCE(rq->nr_free, nr_free);
unlock:
	srpt_rq_unlock(rq);
	return ret;
}
