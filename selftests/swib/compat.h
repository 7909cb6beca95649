/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the lab's kernels. Kbuild looks it up in their headers. */
#ifndef SWIB_COMPAT_H
#define SWIB_COMPAT_H

#include <linux/iommu.h>
#include <rdma/ib_verbs.h>

#ifndef SWIB_HAVE_UMEM_GET_VA
#define ib_umem_get_va ib_umem_get
#endif

/* The last argument of create_cq. */
#ifdef SWIB_CQ_TAKES_BUNDLE
#define swib_cq_udata uverbs_attr_bundle
#else
#define swib_cq_udata ib_udata
#endif

/* The type of a port's number in ib_device_ops. */
#ifdef SWIB_HAVE_WIDE_PORTS
#define swib_port_num u32
#else
#define swib_port_num u8
#endif

#ifndef INIT_CSD
#define INIT_CSD(csd, handler, data) \
	(*(csd) = (call_single_data_t){ .func = (handler), .info = (data) })
#endif

#ifndef SWIB_HAVE_IS_DMA_DOMAIN
#define iommu_is_dma_domain(domain) ((domain)->type == IOMMU_DOMAIN_DMA)
#endif

#ifdef SWIB_HAVE_KERNEL_CAP_FLAGS
#define swib_offer_dma_lkey(attr) ((attr)->kernel_cap_flags |= IBK_LOCAL_DMA_LKEY)
#else
#define swib_offer_dma_lkey(attr) ((attr)->device_cap_flags |= IB_DEVICE_LOCAL_DMA_LKEY)
#endif

#ifdef SWIB_HAVE_SGT_APPEND
#define swib_for_each_umem_page(umem, iter) for_each_sgtable_page(&(umem)->sgt_append.sgt, iter, 0)
#else
#define swib_for_each_umem_page(umem, iter) \
	for_each_sg_page((umem)->sg_head.sgl, iter, (umem)->sg_nents, 0)
#endif

/* Linux 5.11 gave these to the core: it also enables the commands that a driver has verbs for. */
#ifdef SWIB_HAVE_CREATE_USER_AH
#define SWIB_USER_COMMANDS (BIT_ULL(IB_USER_VERBS_CMD_POST_SEND) | \
			    BIT_ULL(IB_USER_VERBS_CMD_POST_RECV) | \
			    BIT_ULL(IB_USER_VERBS_CMD_POST_SRQ_RECV) | \
			    BIT_ULL(IB_USER_VERBS_CMD_POLL_CQ) | \
			    BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ))
#else
#define SWIB_USER_COMMANDS U64_MAX
#define IB_QP_ATTR_STANDARD_BITS GENMASK(20, 0)
#endif

#endif /* SWIB_COMPAT_H */
