// SPDX-License-Identifier: GPL-2.0
/*
 * Connecting through the RDMA CM. The QP is not the CM's, or the CM would answer
 * the REP by itself.
 */
#include <linux/nsproxy.h>
#include <rdma/rdma_cm.h>

#include "rawrc.h"

#define RAWRC_RESOLVE_MS	20000

static int rawrc_rdma_event(struct rdma_cm_id *id, struct rdma_cm_event *cm)
{
	const struct rdma_conn_param *param = &cm->param.conn;
	struct rawrc_event event = { .status = cm->status };

	switch (cm->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		event.type = RAWRC_RESOLVED;
		break;
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
	case RDMA_CM_EVENT_ESTABLISHED:		/* iWARP has no third step */
		event.type = RAWRC_REP;
		/* Linux has swapped the pair, except on iWARP. */
		event.responder_resources = param->initiator_depth;
		event.initiator_depth = param->responder_resources;
		if (rdma_protocol_iwarp(id->device, id->port_num))
			swap(event.responder_resources, event.initiator_depth);
		event.srq = param->srq;
		break;
	case RDMA_CM_EVENT_REJECTED:
		event.type = RAWRC_REJ;
		break;
	case RDMA_CM_EVENT_DISCONNECTED:
		event.type = RAWRC_DISCONNECTED;
		break;
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:
		return 0;
	default:
		event.type = RAWRC_CM_ERROR;
		break;
	}
	rawrc_event_add(id->context, &event, param->private_data, param->private_data_len);
	return 0;
}

static int rawrc_rdma_resolved(struct rawrc_conn *conn)
{
	struct rawrc_event event = { .timeout_ms = 2 * RAWRC_RESOLVE_MS };

	return rawrc_event_wait(conn, &event) ?: event.type == RAWRC_RESOLVED ? 0 : -EHOSTUNREACH;
}

static int rawrc_rdma_connect(struct rawrc_conn *conn, const struct rawrc_connect *args)
{
	struct rdma_conn_param param = {
		.private_data = args->private_data,
		.private_data_len = args->private_len,
		.responder_resources = args->responder_resources,
		.initiator_depth = args->initiator_depth,
		.flow_control = 1,
		.retry_count = args->retries,
		.rnr_retry_count = args->rnr_retries,
	};
	struct sockaddr_storage source = {}, destination = {};
	struct rdma_cm_id *id;
	int ret;

	memcpy(&source, args->source, sizeof(args->source));
	memcpy(&destination, args->destination, sizeof(args->destination));
	id = rdma_create_id(current->nsproxy->net_ns, rawrc_rdma_event, conn, RDMA_PS_TCP,
			    IB_QPT_RC);
	if (IS_ERR(id))
		return PTR_ERR(id);
	conn->id = id;
	ret = rdma_resolve_addr(id, source.ss_family ? (struct sockaddr *)&source : NULL,
				(struct sockaddr *)&destination, RAWRC_RESOLVE_MS) ?:
	      rawrc_rdma_resolved(conn) ?: rdma_resolve_route(id, RAWRC_RESOLVE_MS) ?:
	      rawrc_rdma_resolved(conn) ?:
	      rawrc_use_device(conn, dev_name(&id->device->dev), id->port_num) ?:
	      rawrc_queue_create(conn);
	if (ret)
		return ret;
	param.qp_num = conn->qp->qp_num;
	return rdma_connect(id, &param);
}

static int rawrc_rdma_qp_attr(void *id, struct ib_qp_attr *attr, int *mask)
{
	return rdma_init_qp_attr(id, attr, mask);
}

static int rawrc_rdma_confirm(void *cm_id)
{
	struct rdma_cm_id *id = cm_id;
	int ret;

	if (rdma_protocol_iwarp(id->device, id->port_num))
		return 0;
	rdma_lock_handler(id);
	ret = rdma_accept(id, NULL);
	rdma_unlock_handler(id);
	return ret;
}

static int rawrc_rdma_reject(void *id, u8 reason)
{
	return rdma_reject(id, NULL, 0, reason);
}

static int rawrc_rdma_disconnect(void *id, const struct rawrc_farewell *farewell)
{
	return rdma_disconnect(id);
}

static void rawrc_rdma_destroy(void *id)
{
	rdma_destroy_id(id);
}

const struct rawrc_cm_ops rawrc_rdma_ops = {
	.connect = rawrc_rdma_connect,
	.qp_attr = rawrc_rdma_qp_attr,
	.confirm = rawrc_rdma_confirm,
	.reject = rawrc_rdma_reject,
	.disconnect = rawrc_rdma_disconnect,
	.destroy = rawrc_rdma_destroy,
};
