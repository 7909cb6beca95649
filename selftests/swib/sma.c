// SPDX-License-Identifier: GPL-2.0
/*
 * The subnet management agent: what a subnet manager needs to bring a port up.
 * M_Keys are stored and not checked.
 */
#include <rdma/ib_smi.h>

#include "swib.h"

#define SWIB_SMP_VERSION	1
#define SWIB_CLIENT_REREGISTER	0x80
#define SWIB_RESPONSE_TIME	18	/* 4.096 us << 18 = 1 s */

#define SWIB_BAD_ATTRIBUTE	IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB
#define SWIB_BAD_VALUE		IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE

static void swib_get_node_info(struct swib_port *port, struct ib_node_info *info)
{
	*info = (struct ib_node_info){
		.base_version = IB_MGMT_BASE_VERSION,
		.class_version = SWIB_SMP_VERSION,
		.node_type = RDMA_NODE_IB_CA,
		.num_ports = SWIB_PORTS,
		.sys_guid = port->dev->ibdev.node_guid,
		.node_guid = port->dev->ibdev.node_guid,
		.port_guid = port->guid,
		.partition_cap = cpu_to_be16(SWIB_PKEYS),
		.local_port_num = port->num,
		.vendor_id = { SWIB_VENDOR_ID >> 16, SWIB_VENDOR_ID >> 8 & 0xff,
			       SWIB_VENDOR_ID & 0xff },
	};
}

static void swib_get_port_info(struct swib_port *port, u8 arrival_port,
			       struct ib_port_info *info)
{
	*info = (struct ib_port_info){
		.mkey = port->mkey,
		.gid_prefix = port->gid_prefix,
		.lid = cpu_to_be16(port->lid),
		.sm_lid = cpu_to_be16(port->sm_lid),
		.cap_mask = cpu_to_be32(port->cap_mask),
		.local_port_num = arrival_port,
		.link_width_enabled = IB_WIDTH_1X | IB_WIDTH_4X,
		.link_width_supported = IB_WIDTH_1X | IB_WIDTH_4X,
		.link_width_active = IB_WIDTH_4X,
		.linkspeed_portstate = IB_SPEED_SDR << 4 | port->state,
		.portphysstate_linkdown = swib_port_phys_state(port) << 4 |
					  IB_PORT_PHYS_STATE_POLLING,
		.linkspeedactive_enabled = IB_SPEED_SDR << 4 | IB_SPEED_SDR,
		.neighbormtu_mastersmsl = SWIB_MTU << 4 | port->sm_sl,
		.vlcap_inittype = 1 << 4,		/* VL0 only */
		.operationalvl_pei_peo_fpi_fpo = 1 << 4,
		.inittypereply_mtucap = SWIB_MTU,
		.guid_cap = 1,
		.clientrereg_resv_subnetto = port->subnet_timeout,
		.resv_resptimevalue = SWIB_RESPONSE_TIME,
	};
}

static u16 swib_set_port_state(struct swib_port *port, enum ib_port_state state)
{
	switch (state) {
	case IB_PORT_NOP:
		return 0;
	case IB_PORT_DOWN:
		/* The link trains again at once. */
		if (port->far)
			swib_link_up(port, port->far);
		return 0;
	case IB_PORT_ARMED:
	case IB_PORT_ACTIVE:
		if (port->state != state - 1 && port->state != state)
			return SWIB_BAD_VALUE;
		swib_port_set_state(port, state);
		return 0;
	default:
		return SWIB_BAD_VALUE;
	}
}

static u16 swib_set_port_info(struct swib_port *port,
			      const struct ib_port_info *info)
{
	u16 lid = be16_to_cpu(info->lid), sm_lid = be16_to_cpu(info->sm_lid);
	struct swib_port old = *port;

	if (lid >= be16_to_cpu(IB_MULTICAST_LID_BASE))
		return SWIB_BAD_VALUE;

	WRITE_ONCE(port->gid_prefix, info->gid_prefix);
	port->mkey = info->mkey;
	port->lid = lid;
	port->sm_lid = sm_lid;
	port->sm_sl = info->neighbormtu_mastersmsl & 0xf;
	port->subnet_timeout = info->clientrereg_resv_subnetto & 0x1f;

	if (port->gid_prefix != old.gid_prefix)
		swib_port_event(port, IB_EVENT_GID_CHANGE);
	if (lid != old.lid)
		swib_port_event(port, IB_EVENT_LID_CHANGE);
	if (sm_lid != old.sm_lid)
		swib_port_event(port, IB_EVENT_SM_CHANGE);
	if (info->clientrereg_resv_subnetto & SWIB_CLIENT_REREGISTER)
		swib_port_event(port, IB_EVENT_CLIENT_REREGISTER);

	return swib_set_port_state(port, info->linkspeed_portstate & 0xf);
}

static u16 swib_sma_port_info(struct swib_port *arrival,
			      const struct ib_smp *in, struct ib_smp *out)
{
	u32 num = be32_to_cpu(in->attr_mod) & 0xff ?: arrival->num;
	struct swib_port *port;
	u16 status = 0;

	if (num > SWIB_PORTS)
		return SWIB_BAD_VALUE;

	port = &arrival->dev->ports[num - 1];
	if (in->method == IB_MGMT_METHOD_SET)
		status = swib_set_port_info(port, (const void *)in->data);
	swib_get_port_info(port, arrival->num, (void *)out->data);
	return status;
}

static u16 swib_sma_pkeys(struct swib_port *port, const struct ib_smp *in,
			  struct ib_smp *out)
{
	const __be16 *wanted = (const void *)in->data;
	__be16 *reply = (void *)out->data;
	bool changed = false;
	unsigned int i;

	/* The whole table is one block. */
	BUILD_BUG_ON(sizeof(port->pkeys) != sizeof(in->data));
	if (be32_to_cpu(in->attr_mod) & 0xffff)
		return SWIB_BAD_VALUE;

	for (i = 0; i < SWIB_PKEYS; i++) {
		if (in->method == IB_MGMT_METHOD_SET &&
		    port->pkeys[i] != be16_to_cpu(wanted[i])) {
			WRITE_ONCE(port->pkeys[i], be16_to_cpu(wanted[i]));
			changed = true;
		}
		reply[i] = cpu_to_be16(port->pkeys[i]);
	}
	if (changed)
		swib_port_event(port, IB_EVENT_PKEY_CHANGE);
	return 0;
}

/* Fill the zeroed data of @out and return the MAD status. */
static u16 swib_sma_answer(struct swib_port *port, const struct ib_smp *in,
			   struct ib_smp *out)
{
	if (in->class_version != SWIB_SMP_VERSION)
		return IB_MGMT_MAD_STATUS_BAD_VERSION;

	switch (in->attr_id) {
	case IB_SMP_ATTR_NODE_DESC:
		memcpy(out->data, port->dev->ibdev.node_desc, sizeof(out->data));
		return 0;
	case IB_SMP_ATTR_NODE_INFO:
		swib_get_node_info(port, (void *)out->data);
		return 0;
	case IB_SMP_ATTR_GUID_INFO:
		memcpy(out->data, &port->guid, sizeof(port->guid));
		return in->attr_mod ? SWIB_BAD_VALUE : 0;
	case IB_SMP_ATTR_PORT_INFO:
		return swib_sma_port_info(port, in, out);
	case IB_SMP_ATTR_PKEY_TABLE:
		return swib_sma_pkeys(port, in, out);
	case IB_SMP_ATTR_SL_TO_VL_TABLE:
		return 0;	/* every SL maps to VL0 */
	default:
		return SWIB_BAD_ATTRIBUTE;
	}
}

static int swib_process_mad(struct ib_device *ibdev, int flags, swib_port_num num,
			    const struct ib_wc *wc, const struct ib_grh *grh,
			    const struct ib_mad *in_mad, struct ib_mad *out_mad,
			    size_t *out_size, u16 *out_pkey_index)
{
	const struct ib_smp *in = (const void *)in_mad;
	bool directed = in->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
	struct ib_smp *out = (void *)out_mad;

	/* Plain success passes a MAD on to the agent registered for it. */
	if (!directed && in->mgmt_class != IB_MGMT_CLASS_SUBN_LID_ROUTED)
		return IB_MAD_RESULT_SUCCESS;
	if (in->method == IB_MGMT_METHOD_TRAP_REPRESS)
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;
	if ((in->method != IB_MGMT_METHOD_GET &&
	     in->method != IB_MGMT_METHOD_SET) ||
	    in->attr_id == IB_SMP_ATTR_SM_INFO)
		return IB_MAD_RESULT_SUCCESS;

	*out = *in;
	memset(out->data, 0, sizeof(out->data));
	out->method = IB_MGMT_METHOD_GET_RESP;

	swib_wire_lock();
	out->status = cpu_to_be16(swib_sma_answer(to_swib_port(ibdev, num), in,
						  out));
	swib_wire_unlock();

	if (directed)
		out->status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

/* Send trap 144, "capabilities changed", once. */
void swib_sma_send_trap(struct swib_port *port)
{
	static u64 tid;
	struct ib_smp smp = {
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED,
		.class_version = SWIB_SMP_VERSION,
		.method = IB_MGMT_METHOD_TRAP,
		.tid = cpu_to_be64(++tid),
		.attr_id = IB_SMP_ATTR_NOTICE,
	};
	const struct ib_mad_notice_attr notice = {
		.generic_type = IB_NOTICE_TYPE_INFO,
		.prod_type_lsb = IB_NOTICE_PROD_CA,
		.trap_num = IB_NOTICE_TRAP_CAP_MASK_CHG,
		.issuer_lid = cpu_to_be16(port->lid),
		.details.ntc_144.lid = cpu_to_be16(port->lid),
		.details.ntc_144.new_cap_mask = cpu_to_be32(port->cap_mask),
	};
	const struct swib_span span = {
		.offset = (unsigned long)&smp,
		.length = sizeof(smp),
	};
	const struct swib_datagram dg = {
		.av.dlid = port->sm_lid,
		.data = &span,
		.length = sizeof(smp),
	};

	memcpy(smp.data, &notice, sizeof(smp.data));
	swib_ud_transmit(port, &dg);
}

const struct ib_device_ops swib_sma_ops = {
	.process_mad = swib_process_mad,
};
