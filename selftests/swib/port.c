// SPDX-License-Identifier: GPL-2.0
/* Ports and the links between them. */
#include <rdma/iw_cm.h>

#include "swib.h"

#define SWIB_DEFAULT_PREFIX	0xfe80000000000000ULL

void swib_port_init(struct swib_dev *dev, u8 num)
{
	dev->ports[num - 1] = (struct swib_port){
		.dev = dev,
		.num = num,
		.guid = cpu_to_be64(dev->slot->node_guid + num),
		.state = IB_PORT_DOWN,
		.cap_mask = IB_PORT_TRAP_SUP | IB_PORT_SYS_IMAGE_GUID_SUP |
			    IB_PORT_CAP_MASK_NOTICE_SUP | IB_PORT_CLIENT_REG_SUP,
		.gid_prefix = cpu_to_be64(SWIB_DEFAULT_PREFIX),
		.pkeys = { IB_DEFAULT_PKEY_FULL },
	};
}

void swib_port_event(struct swib_port *port, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &port->dev->ibdev,
		.element.port_num = port->num,
		.event = type,
	};

	swib_wire_assert_held();

	/* The core handles events later, holding no reference to the device. */
	if (port->dev->registered)
		ib_dispatch_event(&event);
}

void swib_port_set_state(struct swib_port *port, enum ib_port_state state)
{
	bool was_active = port->state == IB_PORT_ACTIVE;
	bool active = state == IB_PORT_ACTIVE;

	port->state = state;
	if (active != was_active)
		swib_port_event(port, active ? IB_EVENT_PORT_ACTIVE :
					       IB_EVENT_PORT_ERR);
}

u8 swib_port_phys_state(const struct swib_port *port)
{
	return port->far ? IB_PORT_PHYS_STATE_LINK_UP :
			   IB_PORT_PHYS_STATE_POLLING;
}

/* The port that @dlid names as seen from @port: itself, the far one or none. */
struct swib_port *swib_port_route(struct swib_port *port, u16 dlid)
{
	if (!port->far || !dlid)
		return NULL;
	if (dlid == port->lid)
		return port;
	return dlid == port->far->lid ? port->far : NULL;
}

void swib_link_up(struct swib_port *a, struct swib_port *b)
{
	a->far = b;
	b->far = a;
	swib_port_set_state(a, IB_PORT_INIT);
	swib_port_set_state(b, IB_PORT_INIT);

	/* No switch is there to report the link, so prompt a sweep this way. */
	swib_sma_send_trap(a);
	swib_sma_send_trap(b);
}

void swib_link_down(struct swib_port *port)
{
	struct swib_port *far = port->far;

	if (!far)
		return;

	port->far = NULL;
	far->far = NULL;
	swib_port_set_state(port, IB_PORT_DOWN);
	swib_port_set_state(far, IB_PORT_DOWN);
}

static int swib_query_port(struct ib_device *ibdev, swib_port_num num,
			   struct ib_port_attr *attr)
{
	struct swib_port *port = to_swib_port(ibdev, num);

	swib_wire_lock();
	*attr = (struct ib_port_attr){
		.subnet_prefix = be64_to_cpu(port->gid_prefix),
		.state = port->state,
		.phys_state = swib_port_phys_state(port),
		.port_cap_flags = port->cap_mask,
		.lid = port->lid,
		.sm_lid = port->sm_lid,
		.sm_sl = port->sm_sl,
		.subnet_timeout = port->subnet_timeout,
		.max_mtu = SWIB_MTU,
		.active_mtu = SWIB_MTU,
		.max_msg_sz = SWIB_MAX_MESSAGE,
		.gid_tbl_len = 1,
		.pkey_tbl_len = SWIB_PKEYS,
		.max_vl_num = 1,
		.active_width = IB_WIDTH_4X,
		.active_speed = IB_SPEED_SDR,
	};
	swib_wire_unlock();
	return 0;
}

static int swib_modify_port(struct ib_device *ibdev, swib_port_num num, int mask,
			    struct ib_port_modify *modify)
{
	struct swib_port *port = to_swib_port(ibdev, num);
	u32 cap_mask;

	if (mask)
		return -EOPNOTSUPP;

	swib_wire_lock();
	cap_mask = (port->cap_mask | modify->set_port_cap_mask) &
		   ~modify->clr_port_cap_mask;
	if (!port->dev->limits.dm_bit)
		cap_mask &= ~IB_PORT_DEVICE_MGMT_SUP;
	if (cap_mask != port->cap_mask) {
		port->cap_mask = cap_mask;
		swib_sma_send_trap(port);
	}
	swib_wire_unlock();
	return 0;
}

static int swib_get_port_immutable(struct ib_device *ibdev, swib_port_num num,
				   struct ib_port_immutable *immutable)
{
	immutable->gid_tbl_len = 1;
	if (to_swib_dev(ibdev)->limits.iwarp) {
		immutable->core_cap_flags = RDMA_CORE_PORT_IWARP;
		return 0;
	}
	immutable->pkey_tbl_len = SWIB_PKEYS;
	immutable->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
	immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	return 0;
}

static int swib_query_gid(struct ib_device *ibdev, swib_port_num num, int index,
			  union ib_gid *gid)
{
	struct swib_port *port = to_swib_port(ibdev, num);

	if (index)
		return -EINVAL;

	gid->global.subnet_prefix = READ_ONCE(port->gid_prefix);
	gid->global.interface_id = port->guid;
	return 0;
}

static int swib_query_pkey(struct ib_device *ibdev, swib_port_num num, u16 index,
			   u16 *pkey)
{
	if (index >= SWIB_PKEYS)
		return -EINVAL;

	*pkey = READ_ONCE(to_swib_port(ibdev, num)->pkeys[index]);
	return 0;
}

static int swib_iw_listen(struct iw_cm_id *id, int backlog)
{
	return id->local_addr.ss_family == AF_INET ? 0 : -EAFNOSUPPORT;
}

static int swib_iw_unlisten(struct iw_cm_id *id)
{
	return 0;
}

const struct ib_device_ops swib_port_ops = {
	.iw_create_listen = swib_iw_listen,
	.iw_destroy_listen = swib_iw_unlisten,
	.query_port = swib_query_port,
	.modify_port = swib_modify_port,
	.get_port_immutable = swib_get_port_immutable,
	.query_gid = swib_query_gid,
	.query_pkey = swib_query_pkey,
};
