// SPDX-License-Identifier: GPL-2.0
/*
 * The RDMA CM, for RoCE, iWARP and IPoIB.
 *
 * Listeners are normally bound to a port number and no address. They then need no
 * adapter, and survive whatever happens to adapters and addresses; the login checks
 * which address a request was for.
 */

#include <net/ipv6.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#include "srpt.h"
#include "login/cm.h"

#define SRPT_LISTEN_BACKLOG	256
/* How many RDMA READs at once ib_srp serves, and the kernel's target issues. */
#define SRPT_IWARP_READ_DEPTH	4

static int srpt_rdma_qp_attr(void *id, struct ib_qp_attr *attr, int *mask)
{
	return rdma_init_qp_attr(id, attr, mask);
}

static int srpt_rdma_accept(void *id, struct ib_qp *qp, const struct srpt_read_depths *depths,
			    const struct srpt_wire_login_rsp *rsp)
{
	struct rdma_conn_param param = {
		.private_data = rsp,
		.private_data_len = sizeof(*rsp),
		.responder_resources = depths->responder_resources,
		.initiator_depth = depths->initiator_depth,
		.flow_control = 1,
		.rnr_retry_count = SRPT_RNR_RETRY_FOREVER,
		.srq = !!qp->srq,
		.qp_num = qp->qp_num,
	};
	int ret;

	rdma_lock_handler(id);
	ret = rdma_accept(id, &param);
	rdma_unlock_handler(id);
	return ret;
}

static void srpt_rdma_reject(void *id, const struct srpt_wire_login_rej *rej)
{
	rdma_reject(id, rej, sizeof(*rej), IB_CM_REJ_CONSUMER_DEFINED);
}

static void srpt_rdma_establish(void *cm_id)
{
	struct rdma_cm_id *id = cm_id;

	if (rdma_cap_ib_cm(id->device, id->port_num))
		rdma_notify(id, IB_EVENT_COMM_EST);
}

static void srpt_rdma_disconnect(void *id)
{
	rdma_disconnect(id);
}

void srpt_rdma_destroy_id(void *id)
{
	rdma_destroy_id(id);
}

/* There is no @send_mra: the RDMA CM answers a repeated REQ with an MRA by itself. */
static const struct srpt_cm_ops srpt_rdma_ops = {
	.qp_attr = srpt_rdma_qp_attr,
	.accept = srpt_rdma_accept,
	.reject = srpt_rdma_reject,
	.establish = srpt_rdma_establish,
	.disconnect = srpt_rdma_disconnect,
	.destroy = srpt_rdma_destroy_id,
};

/* Returns the port number. */
static u16 srpt_sockaddr_read(const struct sockaddr_storage *from, struct in6_addr *addr)
{
	const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)from;
	const struct sockaddr_in *v4 = (const struct sockaddr_in *)from;

	if (from->ss_family == AF_INET6) {
		*addr = v6->sin6_addr;
		return ntohs(v6->sin6_port);
	}
	ipv6_addr_set_v4mapped(v4->sin_addr.s_addr, addr);
	return ntohs(v4->sin_port);
}

static int srpt_rdma_request(struct rdma_cm_id *id, const struct rdma_conn_param *param)
{
	const struct rdma_addr *addr = &id->route.addr;
	struct srpt_cm_request request = {
		.ops = &srpt_rdma_ops,
		.id = id,
		.origin = { .ibdev = id->device, .port_num = id->port_num, .rdma_cm = true },
		/* The CM swaps these two before it calls us. Swap them back. */
		.offer.responder_resources = param->initiator_depth,
		.offer.initiator_depth = param->responder_resources,
		.data = param->private_data,
		.len = param->private_data ? param->private_data_len : 0,
	};
	struct srpt_origin *origin = &request.origin;

	/* iWARP drivers differ on whose depths they report, and some give their own maximum. */
	if (rdma_protocol_iwarp(id->device, id->port_num))
		request.offer.responder_resources = min_t(u8, param->initiator_depth,
							  SRPT_IWARP_READ_DEPTH);
	/* To the CM, src_addr is always the local end, even of an incoming connection. */
	origin->local_port = srpt_sockaddr_read(&addr->src_addr, &origin->local_ip);
	srpt_sockaddr_read(&addr->dst_addr, &origin->peer_ip);
	if (rdma_protocol_ib(id->device, id->port_num) && id->route.path_rec) {
		origin->has_path = true;
		origin->pkey = be16_to_cpu(id->route.path_rec->pkey);
		memcpy(&origin->peer_gid, &id->route.path_rec->dgid, sizeof(origin->peer_gid));
	}
	srpt_cm_dbg("RDMA CM REQ from %pISpc to %pISpc on %s:%u: QPN %#x, retries %u, RNR retries %u, SRQ %u, %zu bytes of private data\n",
		    &addr->dst_addr, &addr->src_addr, dev_name(&id->device->dev), id->port_num,
		    param->qp_num, param->retry_count, param->rnr_retry_count, param->srq,
		    request.len);

	/* The channel outlives this handler, because destroying the ID waits for it. */
	id->context = srpt_channel_request(&request);
	return id->context ? 0 : -ECONNREFUSED;
}

/* Returning an error makes the CM destroy the ID, so only a refused request returns one. */
static int srpt_rdma_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return srpt_rdma_request(id, &event->param.conn);
	if (!id->context)
		return 0;

	switch (event->event) {
	case RDMA_CM_EVENT_ESTABLISHED:
		srpt_channel_event(id->context, SRPT_EVENT_ESTABLISHED, 0);
		break;
	case RDMA_CM_EVENT_REJECTED:
		srpt_channel_event(id->context, SRPT_EVENT_REJECTED, abs(event->status));
		break;
	case RDMA_CM_EVENT_UNREACHABLE:
	case RDMA_CM_EVENT_CONNECT_ERROR:
		srpt_channel_event(id->context, SRPT_EVENT_TIMED_OUT, 0);
		break;
	case RDMA_CM_EVENT_DISCONNECTED:
	case RDMA_CM_EVENT_ADDR_CHANGE:
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		srpt_channel_event(id->context, SRPT_EVENT_DISCONNECTED, 0);
		break;
	default:
		srpt_cm_dbg("RDMA CM event \"%s\" needs nothing\n", rdma_event_msg(event->event));
		break;
	}
	return 0;
}

static struct rdma_cm_id *srpt_rdma_bind(const struct in6_addr *addr, int ifindex, u16 port)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} local;
	struct rdma_cm_id *id;
	int ret;

	memset(&local, 0, sizeof(local));
	if (ipv6_addr_v4mapped(addr)) {
		local.v4.sin_family = AF_INET;
		local.v4.sin_port = htons(port);
		local.v4.sin_addr.s_addr = addr->s6_addr32[3];
	} else {
		local.v6.sin6_family = AF_INET6;
		local.v6.sin6_port = htons(port);
		local.v6.sin6_addr = *addr;
		local.v6.sin6_scope_id = ifindex;
	}

	id = rdma_create_id(&init_net, srpt_rdma_event, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return id;
	ret = rdma_set_afonly(id, 1) ?: rdma_bind_addr(id, &local.any);
	if (ret) {
		rdma_destroy_id(id);
		return ERR_PTR(ret);
	}
	return id;
}

void *srpt_rdma_listen(const struct in6_addr *addr, int ifindex, u16 port)
{
	struct rdma_cm_id *id = srpt_rdma_bind(addr, ifindex, port);
	int ret;

	if (IS_ERR(id))
		return id;
	ret = rdma_listen(id, SRPT_LISTEN_BACKLOG);
	if (ret) {
		rdma_destroy_id(id);
		return ERR_PTR(ret);
	}
	return id;
}

/* Asks the CM which port a local address belongs to. */
int srpt_rdma_locate(const struct in6_addr *addr, int ifindex, struct srpt_port_ref *ref)
{
	struct rdma_cm_id *id = srpt_rdma_bind(addr, ifindex, 0);
	int ret = -ENODEV;

	if (IS_ERR(id))
		return PTR_ERR(id);
	/* Binding to a loopback address succeeds, but chooses no device. */
	if (id->device) {
		*ref = (struct srpt_port_ref){ .num = id->port_num };
		strscpy(ref->device, dev_name(&id->device->dev), sizeof(ref->device));
		ret = 0;
	}
	rdma_destroy_id(id);
	return ret;
}
