// SPDX-License-Identifier: GPL-2.0
/*
 * Memory regions, key checks and copying. A key is an index into swib_mrs above
 * one byte that the consumer may change at each fast registration.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <rdma/ib_umem.h>

#include "swib.h"

#define SWIB_KEY_SHIFT		8
#define SWIB_MR_INDEXES		XA_LIMIT((SWIB_DMA_LKEY >> SWIB_KEY_SHIFT) + 1, \
					 U32_MAX >> SWIB_KEY_SHIFT)

/* The MRs of both adapters. An MR found here lasts while the wire is held. */
static DEFINE_XARRAY_ALLOC(swib_mrs);
static u32 swib_next_mr;

static struct swib_mr *to_swib_mr(struct ib_mr *ibmr)
{
	return container_of(ibmr, struct swib_mr, ibmr);
}

static struct swib_mr *swib_mr_find(struct swib_qp *qp, u32 key)
{
	struct swib_mr *mr = xa_load(&swib_mrs, key >> SWIB_KEY_SHIFT);

	return mr && mr->ibmr.pd == qp->ibqp.pd ? mr : NULL;
}

/* Hardware reaches physical memory only: no vmalloc area, so no stack. */
static bool swib_map_linear(struct swib_qp *qp, u64 addr, u32 length,
			    struct swib_span *span)
{
	u64 end = (unsigned long)high_memory;

	if (unlikely(!ib_uses_virt_dma(qp->ibqp.device)))
		addr = swib_dma_to_virt(qp->ibqp.device, addr, length);
	*span = (struct swib_span){ .offset = addr, .length = length };
	return addr >= PAGE_OFFSET && addr < end && length <= end - addr;
}

static bool swib_map_key(struct swib_qp *qp, u32 key, u64 addr, u32 length,
			 int access, struct swib_span *span)
{
	const struct swib_mr *mr = swib_mr_find(qp, key);

	if (!mr || !mr->valid || mr->key != key || (access & ~mr->access))
		return false;
	if (!mr->pages)
		return swib_map_linear(qp, addr, length, span);
	if (addr < mr->iova || length > mr->length ||
	    addr - mr->iova > mr->length - length)
		return false;

	span->pages = mr->pages;
	span->offset = offset_in_page(mr->iova) + (addr - mr->iova);
	span->length = length;
	return true;
}

static __always_inline bool swib_map_sge(struct swib_qp *qp,
					 const struct ib_sge *sge, int access,
					 struct swib_span *span)
{
	bool ok;

	if (likely(sge->lkey == SWIB_DMA_LKEY && !qp->user))
		ok = swib_map_linear(qp, sge->addr, sge->length, span);
	else
		ok = swib_map_key(qp, sge->lkey, sge->addr, sge->length, access,
				  span);
	if (likely(ok))
		return true;

	if (!sge->length) {
		*span = (struct swib_span){};
		return true;
	}
	swib_misuse(swib_qp_dev(qp), "QP %u: key %#x does not grant %u bytes at %#llx",
		    qp->ibqp.qp_num, sge->lkey, sge->length, sge->addr);
	return false;
}

/* Check the local memory of a send request and describe it in @spans. */
bool swib_map_send(struct swib_qp *qp, struct swib_send *send,
		   struct swib_span *spans)
{
	int access = send->opcode == IB_WR_RDMA_READ ? IB_ACCESS_LOCAL_WRITE : 0;
	u32 i;

	if (send->flags & IB_SEND_INLINE) {
		spans[0] = (struct swib_span){
			.offset = (unsigned long)send->sge,
			.length = send->length,
		};
		return true;
	}

	for (i = 0; i < send->num_sge; i++)
		if (!swib_map_sge(qp, &send->sge[i], access, &spans[i]))
			return false;
	return true;
}

/* The same for as much of a receive as a message of @length bytes needs. */
enum ib_wc_status swib_map_recv(struct swib_qp *qp,
				const struct swib_recv *recv, u32 length,
				struct swib_span *spans)
{
	u32 i;

	for (i = 0; length; i++) {
		if (i == recv->num_sge)
			return IB_WC_LOC_LEN_ERR;
		if (!swib_map_sge(qp, &recv->sge[i], IB_ACCESS_LOCAL_WRITE,
				  &spans[i]))
			return IB_WC_LOC_PROT_ERR;
		length -= min(length, spans[i].length);
	}
	return IB_WC_SUCCESS;
}

/* Check an RDMA request on behalf of @qp, its responder. */
bool swib_map_remote(struct swib_qp *qp, const struct swib_send *send,
		     int access, struct swib_span *span)
{
	if (!(qp->attr.qp_access_flags & access))
		return false;
	return !send->length || swib_map_key(qp, send->rdma.rkey,
					     send->rdma.addr, send->length,
					     access, span);
}

struct swib_cursor {
	const struct swib_span *span;
	u32 done;
};

/* The memory at @cursor; @length is cut to what is contiguous there. */
static __always_inline void *swib_cursor_get(struct swib_cursor *cursor,
					     u32 *length)
{
	unsigned long offset;

	while (cursor->done >= cursor->span->length)
		cursor->done -= cursor->span++->length;

	*length = min(*length, cursor->span->length - cursor->done);
	offset = cursor->span->offset + cursor->done;
	if (!cursor->span->pages)
		return (void *)offset;

	*length = min_t(u32, *length, PAGE_SIZE - offset_in_page(offset));
	return cursor->span->pages[offset >> PAGE_SHIFT] + offset_in_page(offset);
}

/* Copy @length bytes to @skip bytes into @to. Both lists are long enough. */
void swib_copy(const struct swib_span *to, u32 skip,
	       const struct swib_span *from, u32 length)
{
	struct swib_cursor dst = { to, skip }, src = { from, 0 };

	while (length) {
		u32 n = length;
		void *out = swib_cursor_get(&dst, &n);
		const void *in = swib_cursor_get(&src, &n);

		memcpy(out, in, n);
		dst.done += n;
		src.done += n;
		length -= n;
	}
}

bool swib_mr_register(struct swib_qp *qp, const struct swib_send *send)
{
	struct swib_mr *mr = swib_mr_find(qp, send->reg.key);

	if (!mr || !mr->fast_reg || mr->valid) {
		swib_misuse(swib_qp_dev(qp), "QP %u: key %#x is not free to register",
			    qp->ibqp.qp_num, send->reg.key);
		return false;
	}

	mr->key = send->reg.key;
	mr->access = send->reg.access;
	mr->iova = send->reg.iova;
	mr->length = send->reg.length;
	mr->valid = true;
	return true;
}

bool swib_mr_invalidate(struct swib_qp *qp, u32 key)
{
	struct swib_mr *mr = swib_mr_find(qp, key);

	if (!mr || !mr->fast_reg || (mr->valid && mr->key != key))
		return false;

	mr->valid = false;
	return true;
}

static void swib_mr_free(struct swib_mr *mr)
{
	ib_umem_release(mr->umem);
	kvfree(mr->pages);
	kfree(mr);
}

static struct swib_mr *swib_mr_alloc(struct ib_pd *pd, size_t max_pages)
{
	struct swib_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL);

	if (!mr)
		return NULL;

	mr->ibmr.pd = pd;
	mr->max_pages = max_pages;
	if (!max_pages)
		return mr;

	mr->pages = kvcalloc(max_pages, sizeof(*mr->pages), GFP_KERNEL);
	if (!mr->pages) {
		kfree(mr);
		return NULL;
	}
	return mr;
}

/* Give @mr its key and make it reachable, or free it. */
static struct ib_mr *swib_mr_publish(struct swib_mr *mr)
{
	int ret = xa_alloc_cyclic(&swib_mrs, &mr->index, mr, SWIB_MR_INDEXES,
				  &swib_next_mr, GFP_KERNEL);

	if (ret < 0) {
		swib_mr_free(mr);
		return ERR_PTR(ret);
	}

	mr->ibmr.lkey = mr->index << SWIB_KEY_SHIFT;
	mr->ibmr.rkey = mr->ibmr.lkey;
	if (!mr->fast_reg) {
		swib_wire_lock();
		mr->key = mr->ibmr.lkey;
		mr->valid = true;
		swib_wire_unlock();
	}
	return &mr->ibmr;
}

static struct ib_mr *swib_get_dma_mr(struct ib_pd *pd, int access)
{
	struct swib_mr *mr = swib_mr_alloc(pd, 0);

	if (!mr)
		return ERR_PTR(-ENOMEM);

	mr->access = access;
	return swib_mr_publish(mr);
}

static struct ib_mr *swib_reg_user_mr(struct ib_pd *pd, u64 start, u64 length,
				      u64 iova, int access,
#ifdef SWIB_MR_TAKES_DMAH
				      struct ib_dmah *dmah,
#endif
				      struct ib_udata *udata)
{
	struct sg_page_iter iter;
	struct ib_umem *umem;
	struct swib_mr *mr;

	umem = ib_umem_get_va(pd->device, start, length, access);
	if (IS_ERR(umem))
		return ERR_CAST(umem);

	mr = swib_mr_alloc(pd, ib_umem_num_pages(umem));
	if (!mr) {
		ib_umem_release(umem);
		return ERR_PTR(-ENOMEM);
	}

	swib_for_each_umem_page(umem, &iter)
		mr->pages[mr->nr_pages++] = page_address(sg_page_iter_page(&iter));
	mr->umem = umem;
	mr->access = access;
	mr->iova = iova;
	mr->length = length;
	return swib_mr_publish(mr);
}

static struct ib_mr *swib_alloc_mr(struct ib_pd *pd, enum ib_mr_type type,
				   u32 max_pages)
{
	struct swib_mr *mr;

	if (type != IB_MR_TYPE_MEM_REG || !max_pages ||
	    max_pages > SWIB_MAX_MR_PAGES)
		return ERR_PTR(-EINVAL);

	mr = swib_mr_alloc(pd, max_pages);
	if (!mr)
		return ERR_PTR(-ENOMEM);

	mr->fast_reg = true;
	return swib_mr_publish(mr);
}

static int swib_mr_add_page(struct ib_mr *ibmr, u64 addr)
{
	struct swib_mr *mr = to_swib_mr(ibmr);

	if (unlikely(mr->nr_pages == mr->max_pages))
		return -ENOMEM;

	if (unlikely(!ib_uses_virt_dma(ibmr->device)))
		addr = swib_dma_to_virt(ibmr->device, addr, 1);
	mr->pages[mr->nr_pages++] = (void *)(unsigned long)addr;
	return 0;
}

static int swib_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents,
			  unsigned int *offset)
{
	if (ibmr->page_size != PAGE_SIZE)
		return -EINVAL;

	to_swib_mr(ibmr)->nr_pages = 0;
	return ib_sg_to_pages(ibmr, sg, nents, offset, swib_mr_add_page);
}

static int swib_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct swib_mr *mr = to_swib_mr(ibmr);

	swib_wire_lock();
	xa_erase(&swib_mrs, mr->index);
	swib_wire_unlock();
	swib_mr_free(mr);
	return 0;
}

const struct ib_device_ops swib_mr_ops = {
	.get_dma_mr = swib_get_dma_mr,
	.reg_user_mr = swib_reg_user_mr,
	.alloc_mr = swib_alloc_mr,
	.map_mr_sg = swib_map_mr_sg,
	.dereg_mr = swib_dereg_mr,
};
