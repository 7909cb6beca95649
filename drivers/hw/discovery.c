// SPDX-License-Identifier: GPL-2.0
/* The Device Management agent of a port, and the capability bit that announces it. */

#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

#include "srpt.h"
#include "srpt_wire.h"
#include "hw/discovery.h"

#define SRPT_MAX_DM_REPLIES	256
/* Subnet managers ignore a burst of traps, so changes are announced together. */
#define SRPT_ANNOUNCE_DELAY	HZ

static void srpt_dm_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	struct srpt_discovery *discovery = agent->context;

	rdma_destroy_ah(wc->send_buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(wc->send_buf);
	atomic_dec(&discovery->replies);
}

static bool srpt_dm_reply(struct srpt_discovery *discovery, struct ib_mad_agent *agent,
			  struct ib_mad_recv_wc *request)
{
	struct ib_mad_send_buf *reply;
	struct srpt_wire_dm_mad *mad;
	bool answered;
	u16 pkey;

	if (ib_get_cached_pkey(agent->device, agent->port_num, request->wc->pkey_index, &pkey))
		return false;
	reply = ib_create_send_mad(agent, request->wc->src_qp, request->wc->pkey_index, 0,
				   IB_MGMT_DEVICE_HDR, IB_MGMT_DEVICE_DATA, GFP_KERNEL,
				   IB_MGMT_BASE_VERSION);
	if (IS_ERR(reply))
		return false;

	mad = reply->mad;
	mutex_lock(&discovery->lock);
	answered = srpt_dm_answer(&discovery->unit, pkey, request->recv_buf.mad, request->mad_len,
				  mad);
	mutex_unlock(&discovery->lock);
	if (!answered)
		goto free_reply;
	srpt_discovery_dbg("%s:%u: LID %#x, P_Key %#06x asks for attribute %#06x, modifier %#x: status %#06x\n",
			   dev_name(&agent->device->dev), agent->port_num, request->wc->slid, pkey,
			   be16_to_cpu(mad->header.attr), be32_to_cpu(mad->header.modifier),
			   be16_to_cpu(mad->header.status));

	reply->ah = ib_create_ah_from_wc(agent->qp->pd, request->wc, request->recv_buf.grh,
					 agent->port_num);
	if (IS_ERR(reply->ah))
		goto free_reply;
	if (!ib_post_send_mad(reply, NULL))
		return true;

	rdma_destroy_ah(reply->ah, RDMA_DESTROY_AH_SLEEPABLE);
free_reply:
	ib_free_send_mad(reply);
	return false;
}

/* A query that cannot be answered now is dropped; its sender will repeat it. */
static void srpt_dm_received(struct ib_mad_agent *agent, struct ib_mad_send_buf *sent,
			     struct ib_mad_recv_wc *request)
{
	struct srpt_discovery *discovery = agent->context;

	if (atomic_inc_return(&discovery->replies) > SRPT_MAX_DM_REPLIES ||
	    !srpt_dm_reply(discovery, agent, request))
		atomic_dec(&discovery->replies);
	ib_free_recv_mad(request);
}

static int srpt_discovery_set_bit(struct srpt_discovery *discovery, bool on)
{
	struct ib_port_modify change = {
		.set_port_cap_mask = on ? IB_PORT_DEVICE_MGMT_SUP : 0,
		.clr_port_cap_mask = on ? 0 : IB_PORT_DEVICE_MGMT_SUP,
	};

	return ib_modify_port(discovery->ibdev, discovery->port_num, 0, &change);
}

/* srp_daemon rescans a port only when its capabilities change, so toggle the bit. */
static void srpt_discovery_announce(struct work_struct *work)
{
	struct srpt_discovery *discovery = container_of(work, struct srpt_discovery, announce.work);

	srpt_discovery_set_bit(discovery, false);
	srpt_discovery_set_bit(discovery, true);
}

/* This fails on a virtual function. Its targets cannot be discovered, but still take logins. */
static void srpt_discovery_start(struct srpt_discovery *discovery)
{
	struct ib_mad_reg_req wanted = {
		.mgmt_class = SRPT_DM_CLASS,
		.mgmt_class_version = SRPT_DM_VERSION,
	};
	struct ib_mad_agent *agent;
	int ret;

	__set_bit(SRPT_MAD_GET, wanted.method_mask);
	__set_bit(SRPT_MAD_SET, wanted.method_mask);
	agent = ib_register_mad_agent(discovery->ibdev, discovery->port_num, IB_QPT_GSI, &wanted, 0,
				      srpt_dm_sent, srpt_dm_received, discovery, 0);
	ret = IS_ERR(agent) ? PTR_ERR(agent) : srpt_discovery_set_bit(discovery, true);
	if (!ret)
		discovery->agent = agent;
	else if (!IS_ERR(agent))
		ib_unregister_mad_agent(agent);
	discovery->unavailable = ret;
	srpt_discovery_dbg("%s:%u: starting Device Management: %d\n",
			   dev_name(&discovery->ibdev->dev), discovery->port_num, ret);
}

void srpt_discovery_init(struct srpt_discovery *discovery, struct ib_device *ibdev, u32 port_num)
{
	discovery->ibdev = ibdev;
	discovery->port_num = port_num;
	discovery->unavailable = !rdma_protocol_ib(ibdev, port_num);
	mutex_init(&discovery->lock);
	INIT_DELAYED_WORK(&discovery->announce, srpt_discovery_announce);
	discovery->unit = (struct srpt_dm_unit){
		.vendor = ibdev->attrs.vendor_id,
		.device = ibdev->attrs.vendor_part_id,
		.device_version = ibdev->attrs.hw_ver,
		.send_size = srpt_max_req_size,
		.read_depth = min_t(u32, ibdev->attrs.max_qp_init_rd_atom, SRPT_MAX_READ_DEPTH),
	};
}

/*
 * Advertises @services, which came from kvcalloc() and now belong to the port.
 * Their listeners must be up already.
 */
void srpt_discovery_set(struct srpt_discovery *discovery, struct srpt_dm_service *services,
			u32 nr_services)
{
	struct srpt_dm_unit *unit = &discovery->unit;
	const struct srpt_dm_service *old = unit->services;
	bool changed = nr_services != unit->nr_services ||
		       (nr_services && memcmp(services, old, nr_services * sizeof(*old)));
	/* Initiators never drop a target by themselves, so a removal is not announced. */
	bool announce = changed && nr_services >= unit->nr_services;

	mutex_lock(&discovery->lock);
	unit->services = services;
	unit->nr_services = nr_services;
	unit->change_id += changed;
	mutex_unlock(&discovery->lock);
	kvfree(old);
	if (changed)
		srpt_discovery_dbg("%s:%u: advertising %u targets\n",
				   dev_name(&discovery->ibdev->dev), discovery->port_num,
				   nr_services);

	if (!discovery->agent) {
		if (nr_services)
			srpt_discovery_start(discovery);
	} else if (!nr_services) {
		cancel_delayed_work_sync(&discovery->announce);
		srpt_discovery_set_bit(discovery, false);
		ib_unregister_mad_agent(discovery->agent);
		discovery->agent = NULL;
	} else if (announce) {
		mod_delayed_work(srpt_control_wq, &discovery->announce, SRPT_ANNOUNCE_DELAY);
	}
}

void srpt_discovery_stop(struct srpt_discovery *discovery)
{
	srpt_discovery_set(discovery, NULL, 0);
}

const char *srpt_discovery_state(const struct srpt_discovery *discovery)
{
	if (discovery->agent)
		return "on";
	return discovery->unavailable ? "unavailable" : "off";
}
