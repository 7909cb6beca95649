// SPDX-License-Identifier: GPL-2.0
/* An adapter as the RDMA core sees it: its attributes and stateless objects. */
#include <linux/module.h>
#include <linux/ratelimit.h>

#include "swib.h"

#define SWIB_MAX_OBJECTS	BIT(20)
#define SWIB_ACK_DELAY		12	/* 4.096 us << 12 = 17 ms */

/* Report that a consumer broke a rule that real adapters also have. */
void swib_misuse(struct swib_dev *dev, const char *fmt, ...)
{
	struct va_format vaf = { .fmt = fmt };
	va_list args;

	swib_count(dev, SWIB_MISUSES, 1);
	if (!READ_ONCE(swib_settings.log_misuse))
		return;

	va_start(args, fmt);
	vaf.va = &args;
	pr_err_ratelimited("%s: misuse: %pV\n", dev->slot->name, &vaf);
	va_end(args);
}

static int swib_query_device(struct ib_device *ibdev,
			     struct ib_device_attr *attr, struct ib_udata *udata)
{
	const struct swib_limits *limits = &to_swib_dev(ibdev)->limits;
	u16 moderation = limits->cq_moderation ? U16_MAX : 0;

	*attr = (struct ib_device_attr){
		.sys_image_guid = ibdev->node_guid,
		.vendor_id = SWIB_VENDOR_ID,
		.device_cap_flags = IB_DEVICE_MEM_MGT_EXTENSIONS |
				    IB_DEVICE_PORT_ACTIVE_EVENT |
				    IB_DEVICE_RC_RNR_NAK_GEN |
				    IB_DEVICE_SYS_IMAGE_GUID,
		.max_mr_size = U64_MAX,
		.page_size_cap = PAGE_SIZE,
		.max_fast_reg_page_list_len = SWIB_MAX_MR_PAGES,
		.max_qp = SWIB_MAX_OBJECTS,
		.max_cq = SWIB_MAX_OBJECTS,
		.max_mr = SWIB_MAX_OBJECTS,
		.max_pd = SWIB_MAX_OBJECTS,
		.max_ah = SWIB_MAX_OBJECTS,
		.max_mcast_grp = SWIB_MAX_OBJECTS,
		.max_mcast_qp_attach = SWIB_MAX_OBJECTS,
		.max_total_mcast_qp_attach = SWIB_MAX_OBJECTS,
		.max_qp_wr = limits->max_qp_wr,
		.max_send_sge = limits->max_send_sge,
		.max_recv_sge = limits->max_recv_sge,
		.max_sge_rd = limits->max_sge_rd,
		.max_sgl_rd = limits->max_sgl_rd,
		.max_cqe = limits->max_cqe,
		.max_qp_rd_atom = limits->max_qp_rd_atom,
		.max_qp_init_rd_atom = limits->max_qp_init_rd_atom,
		.max_res_rd_atom = limits->max_qp_rd_atom * SWIB_MAX_OBJECTS,
		.max_srq = limits->max_srq,
		.max_srq_wr = limits->max_srq ? limits->max_srq_wr : 0,
		.max_srq_sge = limits->max_srq ? limits->max_recv_sge : 0,
		.max_pkeys = SWIB_PKEYS,
		.local_ca_ack_delay = SWIB_ACK_DELAY,
		.cq_caps.max_cq_moderation_count = moderation,
		.cq_caps.max_cq_moderation_period = moderation,
	};
	swib_offer_dma_lkey(attr);
	return 0;
}

static int swib_modify_device(struct ib_device *ibdev, int mask,
			      struct ib_device_modify *modify)
{
	if (mask & ~IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;

	swib_wire_lock();
	if (mask)
		memcpy(ibdev->node_desc, modify->node_desc,
		       sizeof(ibdev->node_desc));
	swib_wire_unlock();
	return 0;
}

/* A PD and a user context are only identities, which the core allocates. */
static int swib_pd_nop(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static int swib_alloc_ucontext(struct ib_ucontext *context,
			       struct ib_udata *udata)
{
	return 0;
}

static void swib_ucontext_nop(struct ib_ucontext *context)
{
}

static const struct ib_device_ops swib_dev_ops = {
	.owner = THIS_MODULE,
	.uverbs_abi_ver = 1,

	.query_device = swib_query_device,
	.modify_device = swib_modify_device,
	.alloc_pd = swib_pd_nop,
	.dealloc_pd = swib_pd_nop,
	.alloc_ucontext = swib_alloc_ucontext,
	.dealloc_ucontext = swib_ucontext_nop,
	/* Lets the adapter go while a process has it open. */
	.disassociate_ucontext = swib_ucontext_nop,

	INIT_RDMA_OBJ_SIZE(ib_pd, swib_pd, ibpd),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, swib_ucontext, ibucontext),
};

struct swib_dev *swib_dev_alloc(struct swib_slot *slot)
{
	static const struct ib_device_ops * const ops[] = {
		&swib_dev_ops, &swib_port_ops, &swib_sma_ops, &swib_cq_ops,
		&swib_mr_ops, &swib_qp_ops, &swib_queue_ops, &swib_ud_ops,
	};
	struct ib_device *ibdev;
	struct swib_dev *dev;
	unsigned int i;

	dev = ib_alloc_device(swib_dev, ibdev);
	if (!dev)
		return NULL;

	dev->slot = slot;
	dev->counters = slot->counters;
	dev->limits = slot->limits;
	for (i = 1; i <= SWIB_PORTS; i++)
		swib_port_init(dev, i);

	ibdev = &dev->ibdev;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->node_guid = cpu_to_be64(slot->node_guid);
	ibdev->phys_port_cnt = SWIB_PORTS;
	ibdev->num_comp_vectors = dev->limits.comp_vectors;
	ibdev->local_dma_lkey = SWIB_DMA_LKEY;
	ibdev->uverbs_cmd_mask |= SWIB_USER_COMMANDS;
	strscpy(ibdev->node_desc, slot->name, sizeof(ibdev->node_desc));
	for (i = 0; i < ARRAY_SIZE(ops); i++)
		ib_set_device_ops(ibdev, ops[i]);
	ibdev->ops.driver_id = dev->limits.driver_id;
	return dev;
}
