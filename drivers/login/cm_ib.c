// SPDX-License-Identifier: GPL-2.0
/* The InfiniBand CM. A listener's ID has no context; a connection's has its channel. */

#include <linux/hash.h>
#include <rdma/ib_cm.h>

#include "srpt.h"
#include "login/cm.h"

#define SRPT_PSN_MASK		0xffffff

/* The QP needs its starting PSN before the REP is sent. Derive it from the random comm ID. */
static u32 srpt_ib_psn(const struct ib_cm_id *id)
{
	return hash_32(be32_to_cpu(id->local_id), 32) & SRPT_PSN_MASK;
}

static int srpt_ib_qp_attr(void *id, struct ib_qp_attr *attr, int *mask)
{
	int ret = ib_cm_init_qp_attr(id, attr, mask);

	attr->rq_psn = srpt_ib_psn(id);
	return ret;
}

static int srpt_ib_accept(void *id, struct ib_qp *qp, const struct srpt_read_depths *depths,
			  const struct srpt_wire_login_rsp *rsp)
{
	struct ib_cm_rep_param rep = {
		.qp_num = qp->qp_num,
		.starting_psn = srpt_ib_psn(id),
		.private_data = rsp,
		.private_data_len = sizeof(*rsp),
		.responder_resources = depths->responder_resources,
		.initiator_depth = depths->initiator_depth,
		.flow_control = 1,
		.rnr_retry_count = SRPT_RNR_RETRY_FOREVER,
		.srq = !!qp->srq,
	};

	return ib_send_cm_rep(id, &rep);
}

static void srpt_ib_reject(void *id, const struct srpt_wire_login_rej *rej)
{
	ib_send_cm_rej(id, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0, rej, sizeof(*rej));
}

static void srpt_ib_send_mra(void *id)
{
	ib_prepare_cm_mra(id);
}

static void srpt_ib_establish(void *id)
{
	ib_cm_notify(id, IB_EVENT_COMM_EST);
}

static void srpt_ib_disconnect(void *id)
{
	if (ib_send_cm_dreq(id, NULL, 0))
		ib_send_cm_drep(id, NULL, 0);
}

void srpt_ib_destroy_id(void *id)
{
	ib_destroy_cm_id(id);
}

static const struct srpt_cm_ops srpt_ib_ops = {
	.qp_attr = srpt_ib_qp_attr,
	.accept = srpt_ib_accept,
	.reject = srpt_ib_reject,
	.send_mra = srpt_ib_send_mra,
	.establish = srpt_ib_establish,
	.disconnect = srpt_ib_disconnect,
	.destroy = srpt_ib_destroy_id,
};

static int srpt_ib_request(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	const struct ib_cm_req_event_param *req = &event->param.req_rcvd;
	const struct sa_path_rec *path = req->primary_path;
	struct srpt_cm_request request = {
		.ops = &srpt_ib_ops,
		.id = id,
		.origin = {
			.ibdev = id->device,
			.port_num = req->port,
			.has_path = true,
			.pkey = be16_to_cpu(path->pkey),
		},
		/* The CM swaps these two before it calls us. Swap them back. */
		.offer.responder_resources = req->initiator_depth,
		.offer.initiator_depth = req->responder_resources,
		.data = event->private_data,
		.len = IB_CM_REQ_PRIVATE_DATA_SIZE,
	};

	memcpy(&request.origin.peer_gid, &path->dgid, sizeof(path->dgid));
	srpt_cm_dbg("IB CM REQ from %pI6, LID %#x, on %s:%u: comm ID %#x, service ID 0x%016llx, CA GUID 0x%016llx, QPN %#x, PSN %#x, P_Key %#06x, MTU %d, SL %u, retries %u, RNR retries %u, CM timeouts %u/%u, SRQ %u\n",
		    &path->dgid, be32_to_cpu(sa_path_get_dlid(req->primary_path)),
		    dev_name(&id->device->dev), req->port, be32_to_cpu(id->remote_id),
		    be64_to_cpu(id->service_id), be64_to_cpu(req->remote_ca_guid), req->remote_qpn,
		    req->starting_psn, request.origin.pkey, ib_mtu_enum_to_int(path->mtu), path->sl,
		    req->retry_count, req->rnr_retry_count, req->local_cm_response_timeout,
		    req->remote_cm_response_timeout, req->srq);

	if (req->qp_type != IB_QPT_RC) {
		ib_send_cm_rej(id, IB_CM_REJ_INVALID_TRANSPORT_TYPE, NULL, 0, NULL, 0);
		return -EPROTO;
	}
	/* The channel outlives this handler, because destroying the ID waits for it. */
	id->context = srpt_channel_request(&request);
	return id->context ? 0 : -ECONNREFUSED;
}

/* Returning an error makes the CM destroy the ID, so only a refused request returns one. */
static int srpt_ib_event(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	switch (event->event) {
	case IB_CM_REQ_RECEIVED:
		return srpt_ib_request(id, event);
	case IB_CM_SIDR_REQ_RECEIVED:
		return -EPROTO;
	case IB_CM_RTU_RECEIVED:
	case IB_CM_USER_ESTABLISHED:
		srpt_channel_event(id->context, SRPT_EVENT_ESTABLISHED, 0);
		break;
	case IB_CM_DREQ_RECEIVED:
		srpt_channel_event(id->context, SRPT_EVENT_DISCONNECTED, 0);
		break;
	case IB_CM_REJ_RECEIVED:
		srpt_channel_event(id->context, SRPT_EVENT_REJECTED, event->param.rej_rcvd.reason);
		break;
	case IB_CM_REP_ERROR:
		srpt_channel_event(id->context, SRPT_EVENT_TIMED_OUT, 0);
		break;
	case IB_CM_MRA_RECEIVED:
		srpt_cm_dbg("MRA received: comm ID %#x, service timeout %u\n",
			    be32_to_cpu(id->remote_id), event->param.mra_rcvd.service_timeout);
		break;
	default:
		srpt_cm_dbg("IB CM event %d needs nothing: comm ID %#x\n", event->event,
			    be32_to_cpu(id->remote_id));
		break;
	}
	return 0;
}

void *srpt_ib_listen(struct ib_device *ibdev, u64 service_id)
{
	struct ib_cm_id *id = ib_create_cm_id(ibdev, srpt_ib_event, NULL);
	int ret;

	if (IS_ERR(id))
		return id;
	ret = ib_cm_listen(id, cpu_to_be64(service_id));
	if (ret) {
		ib_destroy_cm_id(id);
		return ERR_PTR(ret);
	}
	return id;
}
