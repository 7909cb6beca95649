// SPDX-License-Identifier: GPL-2.0
/* Decoding a login request, and the one place where one is refused. */

#include <rdma/ib_cm.h>

#include "srpt.h"
#include "login/request.h"
#include "report/journal.h"

static atomic_t srpt_last_request;

/* Called from the CM's handler, since the private data exists only there. */
enum srpt_cause srpt_request_decode(struct srpt_request *request,
				    const struct srpt_cm_request *received)
{
	const struct srpt_origin *origin = &received->origin;
	struct srpt_failure *failure = &request->failure;
	struct srpt_endpoints *ends = &request->ends;
	struct srpt_login_req *iu = &request->iu;
	enum srpt_cause cause;

	memset(request, 0, sizeof(*request));
	request->id = atomic_inc_return(&srpt_last_request);
	request->cm = received->ops;
	request->cm_id = received->id;
	request->origin = *origin;
	request->offer = received->offer;
	cause = srpt_login_parse(received->data, received->len, origin->rdma_cm, iu);

	ends->initiator = iu->initiator;
	ends->target_id = iu->target;
	srpt_origin_peer(origin, ends->peer);
	snprintf(ends->port, sizeof(ends->port), "%s:%u", dev_name(&origin->ibdev->dev),
		 origin->port_num);
	srpt_cm_dbg("channel %u: REQ received from %s: responder resources %u, initiator depth %u; %s tag %#llx, initiator 0x%016llx%016llx, target 0x%016llx%016llx, IU length %u, formats %#06x, action %u, immediate data %s at %u\n",
		    request->id, ends->peer, request->offer.responder_resources,
		    request->offer.initiator_depth, srpt_opcode_name(iu->opcode), iu->tag,
		    iu->initiator.ext, iu->initiator.guid, iu->target.ext, iu->target.guid,
		    iu->max_it_iu, iu->formats, iu->action, iu->immediate ? "wanted" : "unwanted",
		    iu->imm_offset);

	switch (cause) {
	case SRPT_CAUSE_SHORT_REQUEST:
		return srpt_fail_limit(failure, cause, received->len, origin->rdma_cm ?
				       sizeof(struct srpt_wire_login_req_rdma) :
				       sizeof(struct srpt_wire_login_req));
	case SRPT_CAUSE_BAD_OPCODE:
		srpt_fail_limit(failure, cause, iu->opcode, SRPT_OP_LOGIN_REQ);
		srpt_failure_add_detail(failure, "%#04x", iu->opcode);
		return cause;
	case SRPT_CAUSE_BAD_ACTION:
		return srpt_fail_limit(failure, cause, iu->action, SRPT_ACTION_MULTIPLE);
	case SRPT_CAUSE_IU_TOO_SMALL:
		return srpt_fail_limit(failure, cause, iu->max_it_iu, SRPT_MIN_IT_IU_BYTES);
	default:
		return cause;
	}
}

/* Reports @request->failure first, so that the journal has it when the initiator is told. */
void srpt_request_refuse(const struct srpt_request *request)
{
	const struct srpt_cause_info *info = &srpt_causes[request->failure.cause];
	struct srpt_wire_login_rej rej;

	srpt_report(&request->ends, &request->failure);
	srpt_cm_dbg("channel %u: REJ sent: reason %u (%s); LOGIN_REJ tag %#llx, reason 0x%08x (%s), for %s\n",
		    request->id, IB_CM_REJ_CONSUMER_DEFINED,
		    srpt_cm_rej_name(IB_CM_REJ_CONSUMER_DEFINED), request->iu.tag, info->rej_code,
		    srpt_rej_code_name(info->rej_code), info->key);
	srpt_login_rej_build(&rej, request->iu.tag, request->failure.cause);
	if (request->port)
		atomic64_inc(&request->port->rejects);
	request->cm->reject(request->cm_id, &rej);
}
