// SPDX-License-Identifier: GPL-2.0
/*
 * Datagrams: QP0, QP1, UD QPs and multicast. One that cannot be delivered is
 * dropped, and its send succeeds all the same.
 */
#include <linux/slab.h>

#include "swib.h"

#define SWIB_GRH_VERSION	(6U << 28)
#define SWIB_GRH_NEXT_HEADER	0x1b
#define SWIB_QKEY_FROM_QP	BIT(31)

struct swib_member {
	struct list_head entry;
	struct swib_qp *qp;
	union ib_gid mgid;
};

/* The wire mutex covers these. */
static LIST_HEAD(swib_members);
static struct swib_span swib_source[SWIB_MAX_SGE], swib_sink[SWIB_MAX_SGE];

/* The index of the P_Key under which @qp accepts @dg, or -1. */
static int swib_ud_admit(const struct swib_qp *qp, const struct swib_datagram *dg)
{
	const u16 *pkeys = qp->port->pkeys;
	int i;

	if (qp->ibqp.qp_type == IB_QPT_SMI)
		return 0;
	if (qp->port->state < IB_PORT_ARMED || dg->qkey != qp->attr.qkey)
		return -1;

	if (qp->ibqp.qp_type == IB_QPT_UD) {
		i = qp->attr.pkey_index;
		return swib_pkeys_match(dg->pkey, pkeys[i]) ? i : -1;
	}
	for (i = 0; i < SWIB_PKEYS; i++)
		if (swib_pkeys_match(dg->pkey, pkeys[i]))
			return i;
	return -1;
}

/* Every receive begins with room for a GRH, whether or not there is one. */
static void swib_ud_scatter(const struct swib_port *from,
			    const struct swib_datagram *dg)
{
	const struct ib_grh grh = {
		.version_tclass_flow = cpu_to_be32(SWIB_GRH_VERSION),
		.paylen = cpu_to_be16(dg->length),
		.next_hdr = SWIB_GRH_NEXT_HEADER,
		.sgid.global = { from->gid_prefix, from->guid },
		.dgid = dg->av.dgid,
	};
	const struct swib_span header = {
		.offset = (unsigned long)&grh,
		.length = sizeof(grh),
	};

	if (dg->av.global)
		swib_copy(swib_sink, 0, &header, sizeof(grh));
	swib_copy(swib_sink, sizeof(grh), dg->data, dg->length);
}

static void swib_ud_deliver(const struct swib_port *from, struct swib_qp *qp,
			    const struct swib_datagram *dg)
{
	u32 length = sizeof(struct ib_grh) + dg->length;
	u16 permissive = be16_to_cpu(IB_LID_PERMISSIVE);
	const struct swib_recv *recv;
	enum ib_wc_status status;
	struct ib_wc *wc;
	int pkey_index;

	if (qp->state < IB_QPS_RTR || qp->state == IB_QPS_ERR)
		return;
	if (qp->ibqp.qp_type == IB_QPT_SMI && !swib_qp_dev(qp)->registered)
		return;
	pkey_index = swib_ud_admit(qp, dg);
	recv = swib_ring_peek(qp->rq);
	if (pkey_index < 0 || !recv)
		return;

	qp->rq->taken++;
	status = swib_map_recv(qp, recv, length, swib_sink);
	if (!status)
		swib_ud_scatter(from, dg);

	wc = swib_cq_add(qp, true, recv->wr_id, status);
	if (!wc)
		return;
	wc->byte_len = length;
	wc->src_qp = dg->src_qpn;
	wc->slid = dg->av.dlid == permissive ? permissive : from->lid;
	wc->sl = dg->av.sl;
	wc->pkey_index = pkey_index;
	wc->port_num = qp->port->num;
	wc->wc_flags = dg->av.global ? IB_WC_GRH : 0;
	swib_cq_commit(qp->ibqp.recv_cq, status || dg->solicited);
}

static void swib_ud_multicast(struct swib_port *port,
			      const struct swib_datagram *dg)
{
	struct swib_member *member;

	list_for_each_entry(member, &swib_members, entry) {
		const struct swib_port *to = member->qp->port;

		if (to && (to == port || to == port->far) &&
		    !memcmp(&member->mgid, &dg->av.dgid, sizeof(member->mgid)))
			swib_ud_deliver(port, member->qp, dg);
	}
}

static struct swib_qp *swib_ud_find(struct swib_port *port,
				    const struct swib_datagram *dg)
{
	struct swib_port *to;
	struct swib_qp *qp;

	/* Only QP0 talks to QP0, and only it may leave the LID out. */
	if (!dg->src_qpn != !dg->dest_qpn)
		return NULL;
	if (!dg->src_qpn && dg->av.dlid == be16_to_cpu(IB_LID_PERMISSIVE))
		to = port->far;
	else
		to = swib_port_route(port, dg->av.dlid);
	if (!to)
		return NULL;

	if (dg->dest_qpn < ARRAY_SIZE(to->mad_qp))
		return to->mad_qp[dg->dest_qpn];
	qp = xa_load(&swib_qps, dg->dest_qpn);
	return qp && qp->ibqp.qp_type == IB_QPT_UD && qp->port == to ? qp : NULL;
}

void swib_ud_transmit(struct swib_port *port, const struct swib_datagram *dg)
{
	struct swib_qp *qp;

	swib_wire_assert_held();

	if (dg->src_qpn && port->state != IB_PORT_ACTIVE)
		return;
	if (dg->dest_qpn == IB_MULTICAST_QPN) {
		swib_ud_multicast(port, dg);
		return;
	}

	qp = swib_ud_find(port, dg);
	if (qp)
		swib_ud_deliver(port, qp, dg);
}

/* Whether @dg is a CM message that a test has asked to lose. */
static bool swib_ud_lose(struct swib_slot *slot, const struct swib_datagram *dg)
{
	struct ib_mad_hdr hdr;
	const struct swib_span span = {
		.offset = (unsigned long)&hdr,
		.length = sizeof(hdr),
	};
	unsigned int message;

	if (dg->dest_qpn != 1 || dg->length < sizeof(hdr))
		return false;

	swib_copy(&span, 0, dg->data, sizeof(hdr));
	message = be16_to_cpu(hdr.attr_id) - SWIB_CM_FIRST_ATTR;
	return hdr.mgmt_class == IB_MGMT_CLASS_CM && message < SWIB_CM_ATTRS &&
	       atomic_dec_if_positive(&slot->drop[message]) >= 0;
}

static enum ib_wc_status swib_ud_send(struct swib_qp *qp, struct swib_send *send)
{
	u16 pkey_index = qp->ibqp.qp_type == IB_QPT_GSI ? send->ud.pkey_index :
							  qp->attr.pkey_index;
	const struct swib_datagram dg = {
		.av = send->ud.av,
		.data = swib_source,
		.length = send->length,
		.src_qpn = qp->ibqp.qp_num,
		.dest_qpn = send->ud.qpn,
		.qkey = send->ud.qkey & SWIB_QKEY_FROM_QP ? qp->attr.qkey :
							    send->ud.qkey,
		.pkey = pkey_index < SWIB_PKEYS ? qp->port->pkeys[pkey_index] : 0,
		.solicited = send->flags & IB_SEND_SOLICITED,
	};

	if (send->length > SWIB_MTU_BYTES)
		return IB_WC_LOC_LEN_ERR;
	if (!swib_map_send(qp, send, swib_source))
		return IB_WC_LOC_PROT_ERR;

	if (!swib_ud_lose(swib_qp_dev(qp)->slot, &dg))
		swib_ud_transmit(qp->port, &dg);
	return IB_WC_SUCCESS;
}

void swib_ud_run(struct swib_qp *qp)
{
	u32 budget = qp->sq.depth;
	struct swib_send *send;

	/* Whoever posts beyond the budget meanwhile queues the worker again. */
	while (budget-- && qp->state == IB_QPS_RTS &&
	       (send = swib_ring_peek(&qp->sq))) {
		enum ib_wc_status status = swib_ud_send(qp, send);

		if (status)
			WRITE_ONCE(qp->state, IB_QPS_SQE);
		swib_send_complete(qp, send, status);
	}
}

static struct swib_member *swib_member_find(struct ib_qp *ibqp,
					    const union ib_gid *mgid)
{
	struct swib_member *member;

	list_for_each_entry(member, &swib_members, entry)
		if (&member->qp->ibqp == ibqp &&
		    !memcmp(&member->mgid, mgid, sizeof(*mgid)))
			return member;
	return NULL;
}

static int swib_attach_mcast(struct ib_qp *ibqp, union ib_gid *mgid, u16 mlid)
{
	struct swib_member *member = kzalloc(sizeof(*member), GFP_KERNEL);

	if (!member)
		return -ENOMEM;

	member->qp = to_swib_qp(ibqp);
	member->mgid = *mgid;
	swib_wire_lock();
	list_add_tail(&member->entry, &swib_members);
	swib_wire_unlock();
	return 0;
}

static int swib_detach_mcast(struct ib_qp *ibqp, union ib_gid *mgid, u16 mlid)
{
	struct swib_member *member;

	swib_wire_lock();
	member = swib_member_find(ibqp, mgid);
	if (member)
		list_del(&member->entry);
	swib_wire_unlock();

	if (!member)
		return -EINVAL;
	kfree(member);
	return 0;
}

static int swib_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
			  struct ib_udata *udata)
{
	const struct rdma_ah_attr *attr = init->ah_attr;

	container_of(ibah, struct swib_ah, ibah)->av = (struct swib_av){
		.dgid = rdma_ah_read_grh(attr)->dgid,
		.dlid = rdma_ah_get_dlid(attr),
		.sl = rdma_ah_get_sl(attr),
		.global = rdma_ah_get_ah_flags(attr) & IB_AH_GRH,
	};
	return 0;
}

/* The MAD layer asks, to match an RMPP answer to its request. */
static int swib_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	const struct swib_av *av = &container_of(ibah, struct swib_ah, ibah)->av;
	union ib_gid dgid = av->dgid;

	*attr = (struct rdma_ah_attr){ .type = ibah->type };
	rdma_ah_set_dlid(attr, av->dlid);
	rdma_ah_set_sl(attr, av->sl);
	if (av->global)
		rdma_ah_set_grh(attr, &dgid, 0, 0, 0, 0);
	return 0;
}

static int swib_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	return 0;
}

const struct ib_device_ops swib_ud_ops = {
	.create_ah = swib_create_ah,
#ifdef SWIB_HAVE_CREATE_USER_AH
	.create_user_ah = swib_create_ah,
#endif
	.query_ah = swib_query_ah,
	.destroy_ah = swib_destroy_ah,
	.attach_mcast = swib_attach_mcast,
	.detach_mcast = swib_detach_mcast,

	INIT_RDMA_OBJ_SIZE(ib_ah, swib_ah, ibah),
};
