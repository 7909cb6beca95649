// SPDX-License-Identifier: GPL-2.0
/*
 * Receive queues. A buffer is posted (the adapter's), held (a request's, from
 * its completion until its response is built, since descriptors and immediate
 * data are used in place) or free (waiting to be posted with others).
 *
 * The queue owns the memory throughout, and frees it once no QP can use it, so
 * nothing depends on seeing every flush.
 *
 * A backend uses immediate data in place only if it is aligned. To pad the IU for that
 * costs a page, so a channel's own queue receives it in two parts: a small head, and
 * a body that starts with the data. A list of descriptors that runs over from the head
 * is put together again in the body.
 */

#include <linux/mm.h>
#include <linux/slab.h>

#include "srpt.h"
#include "srpt_wire.h"
#include "engine/rq.h"

/* With less room than a sector, immediate data is never worth using in place. */
#define SRPT_MIN_PAGED_BYTES	512

static bool srpt_iu_worth_aligning(u32 iu_bytes, u32 imm_offset)
{
	return imm_offset && iu_bytes >= imm_offset + SRPT_MIN_PAGED_BYTES;
}

/* The scatter entries that a receive of a channel's own queue has. */
u32 srpt_rq_nr_sges(const struct ib_device *ibdev, u32 iu_bytes, u32 imm_offset)
{
	return srpt_iu_worth_aligning(iu_bytes, imm_offset) ?
	       clamp_t(u32, ibdev->attrs.max_recv_sge, 1, 2) : 1;
}

static u32 srpt_rq_body_bytes(const struct srpt_rq *rq)
{
	return max_t(u32, rq->iu_bytes - rq->head_bytes,
		     min_t(u32, rq->iu_bytes, SRPT_MAX_HEADER_BYTES));
}

/* We write to a body when we join it with its head. */
static enum dma_data_direction srpt_rq_body_dir(const struct srpt_rq *rq)
{
	return rq->head_bytes ? DMA_BIDIRECTIONAL : DMA_FROM_DEVICE;
}

static u32 srpt_rq_stride(const struct srpt_rq *rq)
{
	return ALIGN(rq->pad_bytes + srpt_rq_body_bytes(rq), SRPT_IMM_ALIGN);
}

/* Where a page is larger than a buffer, several are cut from it. The first owns the page. */
static bool srpt_rx_owns_pages(const struct srpt_rq *rq, const struct srpt_rx *rx)
{
	return (rx - rq->bufs) % (PAGE_ALIGN(srpt_rq_stride(rq)) / srpt_rq_stride(rq)) == 0;
}

static void srpt_rx_free_memory(struct srpt_rq *rq, struct srpt_rx *rx)
{
	kfree(rx->head);
	if (!rx->paged)
		kfree(rx->body);
	else if (srpt_rx_owns_pages(rq, rx))
		free_pages_exact(rx->body - rq->pad_bytes, srpt_rq_stride(rq));
}

static void srpt_rx_unmap_body(struct srpt_rq *rq, struct srpt_rx *rx)
{
	ib_dma_unmap_single(rq->ibdev, rx->sges[1].addr, srpt_rq_body_bytes(rq),
			    srpt_rq_body_dir(rq));
}

static int srpt_rx_map(struct srpt_rq *rq, struct srpt_rx *rx, u32 lkey)
{
	u64 addr = ib_dma_map_single(rq->ibdev, rx->body, srpt_rq_body_bytes(rq),
				     srpt_rq_body_dir(rq));

	if (ib_dma_mapping_error(rq->ibdev, addr))
		return -ENOMEM;
	rx->sges[1] = (struct ib_sge){ addr, rq->iu_bytes - rq->head_bytes, lkey };
	if (!rx->head)
		return 0;

	addr = ib_dma_map_single(rq->ibdev, rx->head, rq->head_bytes, DMA_FROM_DEVICE);
	if (ib_dma_mapping_error(rq->ibdev, addr)) {
		srpt_rx_unmap_body(rq, rx);
		return -ENOMEM;
	}
	rx->sges[0] = (struct ib_sge){ addr, rq->head_bytes, lkey };
	return 0;
}

static int srpt_rx_init(struct srpt_rq *rq, struct srpt_rx *rx, u32 lkey, bool paged, int node)
{
	void *memory;

	if (!paged)
		memory = kmalloc_node(rq->iu_bytes, SRPT_GFP, node);
	else if (srpt_rx_owns_pages(rq, rx))
		memory = alloc_pages_exact(srpt_rq_stride(rq), SRPT_GFP);
	else
		memory = rx[-1].body - rq->pad_bytes + srpt_rq_stride(rq);
	if (!memory)
		return -ENOMEM;
	rx->body = memory + rq->pad_bytes;
	rx->iu = rx->body;
	rx->paged = paged;
	if (rq->head_bytes)
		rx->head = kmalloc_node(rq->head_bytes, SRPT_GFP, node);
	if ((rq->head_bytes && !rx->head) || srpt_rx_map(rq, rx, lkey)) {
		srpt_rx_free_memory(rq, rx);
		return -ENOMEM;
	}

	rx->wr = (struct ib_recv_wr){
		.next = rq->free,
		.wr_id = (uintptr_t)rx,
		.sg_list = rx->head ? rx->sges : rx->sges + 1,
		.num_sge = rx->head ? 2 : 1,
	};
	rq->free = &rx->wr;
	rq->nr_free++;
	return 0;
}

static struct srpt_rq *srpt_rq_alloc(struct ib_pd *pd, u32 size, u32 iu_bytes, u32 imm_offset,
				     u32 nr_sges, int node)
{
	bool paged = srpt_iu_worth_aligning(iu_bytes, imm_offset);
	struct srpt_rq *rq;

	rq = kvzalloc_node(struct_size(rq, bufs, size), SRPT_GFP, node);
	if (!rq)
		return NULL;
	rq->ibdev = pd->device;
	rq->iu_bytes = iu_bytes;
	if (nr_sges > 1)
		rq->head_bytes = imm_offset;
	else if (paged)
		rq->pad_bytes = ALIGN(imm_offset, SRPT_IMM_ALIGN) - imm_offset;
	spin_lock_init(&rq->lock);

	for (; rq->size < size; rq->size++) {
		if (srpt_rx_init(rq, &rq->bufs[rq->size], pd->local_dma_lkey, paged, node)) {
			srpt_rq_destroy(rq);
			return NULL;
		}
	}
	return rq;
}

/* Every buffer starts free. Returns NULL if memory is short. */
struct srpt_rq *srpt_rq_create(struct ib_pd *pd, u32 size, u32 iu_bytes, u32 imm_offset,
			       int node)
{
	return srpt_rq_alloc(pd, size, iu_bytes, imm_offset,
			     srpt_rq_nr_sges(pd->device, iu_bytes, imm_offset), node);
}

/* The adapter also moves the queue's QPs to the error state, which ends their channels. */
static void srpt_rq_event(struct ib_event *event, void *context)
{
	struct srpt_rq *rq = context;

	if (event->event == IB_EVENT_SRQ_ERR)
		WRITE_ONCE(rq->failed, true);
}

/*
 * Every buffer starts posted. They are padded for the Linux initiator, and in one
 * piece, since other channels have their immediate data elsewhere.
 */
struct srpt_rq *srpt_rq_create_shared(struct ib_pd *pd, u32 size, u32 iu_bytes, int node)
{
	struct ib_srq_init_attr attr = {
		.event_handler = srpt_rq_event,
		.attr = { .max_wr = size, .max_sge = 1 },
		.srq_type = IB_SRQT_BASIC,
	};
	struct srpt_rq *rq;
	struct ib_srq *srq;

	rq = srpt_rq_alloc(pd, size, iu_bytes, SRPT_LINUX_IMM_OFFSET, 1, node);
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
		if (rx->head)
			ib_dma_unmap_single(rq->ibdev, rx->sges[0].addr, rq->head_bytes,
					    DMA_FROM_DEVICE);
		srpt_rx_unmap_body(rq, rx);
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

/* It includes the room that joining takes. */
static u32 srpt_rx_body_used(const struct srpt_rq *rq, const struct srpt_rx *rx)
{
	return min(rx->len, srpt_rq_body_bytes(rq));
}

static noinline void srpt_rx_join(const struct srpt_rq *rq, struct srpt_rx *rx, u32 bytes)
{
	memmove(rx->body + rq->head_bytes, rx->body, bytes - rq->head_bytes);
	memcpy(rx->body, rx->head, rq->head_bytes);
	rx->iu = rx->body;
}

/* Takes the IU, which is not empty, from the adapter. */
static inline void srpt_rx_to_cpu(const struct srpt_rq *rq, struct srpt_rx *rx)
{
	u32 header_bytes;

	rx->iu = rx->head ?: rx->body;
	if (rx->head)
		ib_dma_sync_single_for_cpu(rq->ibdev, rx->sges[0].addr, rq->head_bytes,
					   DMA_FROM_DEVICE);
	if (rx->len <= rq->head_bytes)
		return;
	ib_dma_sync_single_for_cpu(rq->ibdev, rx->sges[1].addr, srpt_rx_body_used(rq, rx),
				   srpt_rq_body_dir(rq));
	if (!rx->head)
		return;
	header_bytes = srpt_iu_header_bytes(rx->head);
	if (header_bytes > rq->head_bytes)
		srpt_rx_join(rq, rx, min(header_bytes, rx->len));
}

static inline void srpt_rx_to_device(const struct srpt_rq *rq, const struct srpt_rx *rx)
{
	if (rx->head)
		ib_dma_sync_single_for_device(rq->ibdev, rx->sges[0].addr, rq->head_bytes,
					      DMA_FROM_DEVICE);
	if (rx->len > rq->head_bytes)
		ib_dma_sync_single_for_device(rq->ibdev, rx->sges[1].addr,
					      srpt_rx_body_used(rq, rx), srpt_rq_body_dir(rq));
}

/* Takes the buffer of a receive completion. If the receive failed, its length is 0. */
struct srpt_rx *srpt_rq_take(struct srpt_rq *rq, const struct ib_wc *wc)
{
	struct srpt_rx *rx = (struct srpt_rx *)(uintptr_t)wc->wr_id;
	bool crowded;

	rx->len = wc->status == IB_WC_SUCCESS ? min(wc->byte_len, rq->iu_bytes) : 0;
	if (likely(rx->len))
		srpt_rx_to_cpu(rq, rx);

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
		srpt_rx_to_device(rq, rx);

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
