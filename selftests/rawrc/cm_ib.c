// SPDX-License-Identifier: GPL-2.0
/* Connecting through the InfiniBand CM, on a path that needs no subnet administrator. */
#include <rdma/ib_cache.h>
#include <rdma/ib_cm.h>

#include "rawrc.h"

#define RAWRC_PACKET_LIFE	18
#define RAWRC_MRA_TIMEOUT	22

static int rawrc_ib_event(struct ib_cm_id *id, const struct ib_cm_event *cm)
{
	const struct ib_cm_rep_event_param *rep = &cm->param.rep_rcvd;
	struct rawrc_event event = {};
	size_t len = 0;

	switch (cm->event) {
	case IB_CM_REP_RECEIVED:
		event.type = RAWRC_REP;
		/* Linux has swapped the pair. */
		event.responder_resources = rep->initiator_depth;
		event.initiator_depth = rep->responder_resources;
		event.ack_delay = rep->target_ack_delay;
		event.srq = rep->srq;
		len = IB_CM_REP_PRIVATE_DATA_SIZE;
		break;
	case IB_CM_REJ_RECEIVED:
		event.type = RAWRC_REJ;
		event.status = cm->param.rej_rcvd.reason;
		len = IB_CM_REJ_PRIVATE_DATA_SIZE;
		break;
	case IB_CM_MRA_RECEIVED:
		event.type = RAWRC_MRA;
		break;
	case IB_CM_DREQ_RECEIVED:
	case IB_CM_DREP_RECEIVED:
		event.type = RAWRC_DISCONNECTED;
		break;
	case IB_CM_REQ_ERROR:
	case IB_CM_DREQ_ERROR:
		event.type = RAWRC_CM_ERROR;
		event.status = -ETIMEDOUT;
		break;
	default:
		return 0;
	}
	rawrc_event_add(id->context, &event, cm->private_data, len);
	return 0;
}

static int rawrc_ib_path(const struct rawrc_conn *conn, const struct rawrc_connect *args,
			 struct sa_path_rec *path)
{
	struct ib_port_attr port;
	int ret = ib_query_port(conn->device, conn->port, &port);

	if (ret)
		return ret;
	*path = (struct sa_path_rec){
		.rec_type = SA_PATH_REC_TYPE_IB,
		.reversible = 1,
		.pkey = cpu_to_be16(args->pkey),
		.mtu = IB_MTU_2048,
		.rate = IB_RATE_2_5_GBPS,
		.packet_life_time = RAWRC_PACKET_LIFE,
	};
	sa_path_set_slid(path, port.lid);
	sa_path_set_dlid(path, args->dlid);
	memcpy(&path->dgid, args->dgid, sizeof(path->dgid));
	return rdma_query_gid(conn->device, conn->port, 0, &path->sgid);
}

static int rawrc_ib_connect(struct rawrc_conn *conn, const struct rawrc_connect *args)
{
	struct sa_path_rec path;
	struct ib_cm_req_param req = {
		.primary_path = &path,
		.service_id = cpu_to_be64(args->service_id),
		.qp_type = args->unreliable ? IB_QPT_UC : IB_QPT_RC,
		.starting_psn = get_random_u32() & 0xffffff,
		.private_data = args->private_data,
		.private_data_len = args->private_len,
		.responder_resources = args->responder_resources,
		.initiator_depth = args->initiator_depth,
		.remote_cm_response_timeout = args->cm_timeout,
		.local_cm_response_timeout = args->cm_timeout,
		.max_cm_retries = args->cm_retries,
		.flow_control = 1,
		.retry_count = args->retries,
		.rnr_retry_count = args->rnr_retries,
	};
	struct ib_cm_id *id;
	int ret;

	ret = rawrc_use_device(conn, args->device, args->port) ?:
	      rawrc_ib_path(conn, args, &path) ?: rawrc_queue_create(conn);
	if (ret)
		return ret;
	id = ib_create_cm_id(conn->device, rawrc_ib_event, conn);
	if (IS_ERR(id))
		return PTR_ERR(id);
	conn->id = id;
	req.qp_num = conn->qp->qp_num;
	return ib_send_cm_req(id, &req);
}

static int rawrc_ib_qp_attr(void *id, struct ib_qp_attr *attr, int *mask)
{
	return ib_cm_init_qp_attr(id, attr, mask);
}

static int rawrc_ib_confirm(void *id)
{
	return ib_send_cm_rtu(id, NULL, 0);
}

static int rawrc_ib_reject(void *id, u8 reason)
{
	return ib_send_cm_rej(id, reason, NULL, 0, NULL, 0);
}

static int rawrc_ib_delay(void *id)
{
#ifdef RAWRC_HAVE_PREPARE_MRA
	return ib_prepare_cm_mra(id);
#else
	return ib_send_cm_mra(id, RAWRC_MRA_TIMEOUT, NULL, 0);
#endif
}

static int rawrc_ib_disconnect(void *id, const struct rawrc_farewell *farewell)
{
	return ib_send_cm_dreq(id, farewell->data, sizeof(farewell->data));
}

static void rawrc_ib_destroy(void *id)
{
	ib_destroy_cm_id(id);
}

const struct rawrc_cm_ops rawrc_ib_ops = {
	.connect = rawrc_ib_connect,
	.qp_attr = rawrc_ib_qp_attr,
	.confirm = rawrc_ib_confirm,
	.reject = rawrc_ib_reject,
	.delay = rawrc_ib_delay,
	.disconnect = rawrc_ib_disconnect,
	.destroy = rawrc_ib_destroy,
};
