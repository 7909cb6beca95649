// SPDX-License-Identifier: GPL-2.0
/* The login IUs, and the negotiation that turns a request into a reply. */

#include "srpt_wire.h"

/*
 * We serve every format that has a bit, and ignore unknown bits (iPXE sends its
 * mask in the wrong byte order), so no login is refused for its formats.
 */
#define SRPT_FORMATS (SRPT_LOGIN_FORMAT_DIRECT | SRPT_LOGIN_FORMAT_INDIRECT)

static struct srpt_port_id srpt_port_id_read(const struct srpt_wire_port_id *id)
{
	return (struct srpt_port_id){ be64_to_cpu(id->ext), be64_to_cpu(id->guid) };
}

static void srpt_login_from_rdma(struct srpt_wire_login_req *iu,
				 const struct srpt_wire_login_req_rdma *packed)
{
	iu->opcode = packed->opcode;
	iu->tag = packed->tag;
	iu->max_it_iu = packed->max_it_iu;
	iu->formats = packed->formats;
	iu->flags = packed->flags;
	iu->imm_offset = packed->imm_offset;
	iu->initiator = packed->initiator;
	iu->target = packed->target;
}

enum srpt_cause srpt_login_parse(const void *data, size_t len, bool rdma_cm,
				 struct srpt_login_req *req)
{
	struct srpt_wire_login_req_rdma packed = {};
	struct srpt_wire_login_req iu = {};
	size_t need = rdma_cm ? sizeof(packed) : sizeof(iu);

	/* Even a short request may hold the tag that the refusal must echo. */
	if (len)
		memcpy(rdma_cm ? (void *)&packed : (void *)&iu, data, len < need ? len : need);
	if (rdma_cm)
		srpt_login_from_rdma(&iu, &packed);

	*req = (struct srpt_login_req){
		.tag = iu.tag,
		.initiator = srpt_port_id_read(&iu.initiator),
		.target = srpt_port_id_read(&iu.target),
		.max_it_iu = be32_to_cpu(iu.max_it_iu),
		.formats = be16_to_cpu(iu.formats),
		.imm_offset = be16_to_cpu(iu.imm_offset),
		.opcode = iu.opcode,
		.action = iu.flags & SRPT_LOGIN_MULTICHANNEL_MASK,
		.immediate = iu.flags & SRPT_LOGIN_IMMEDIATE,
	};

	if (len < need)
		return SRPT_CAUSE_SHORT_REQUEST;
	if (req->opcode != SRPT_OP_LOGIN_REQ)
		return SRPT_CAUSE_BAD_OPCODE;
	if (req->action > SRPT_ACTION_MULTIPLE)
		return SRPT_CAUSE_BAD_ACTION;
	if (req->max_it_iu < SRPT_MIN_IT_IU_BYTES)
		return SRPT_CAUSE_IU_TOO_SMALL;
	return SRPT_CAUSE_NONE;
}

/*
 * The largest power of two within all three bounds, or 0. Adapters round a read
 * depth up to a power of two, which could take any other number above the offer.
 */
static u8 srpt_depth_within(u32 offered, u32 adapter, u32 wanted)
{
	u32 depth = wanted;

	while (depth > offered || depth > adapter)
		depth /= 2;
	return depth;
}

enum srpt_cause srpt_login_negotiate(const struct srpt_login_req *req,
				     const struct srpt_read_depths *offer,
				     const struct srpt_limits *limits,
				     struct srpt_login_params *params)
{
	*params = (struct srpt_login_params){
		.depths.initiator_depth = srpt_depth_within(offer->responder_resources,
							    limits->max_reads_issued,
							    SRPT_MAX_READ_DEPTH),
		/* No initiator READs from a target, but an iWARP handshake may do so once. */
		.depths.responder_resources = srpt_depth_within(offer->initiator_depth,
								limits->max_reads_served, 1),
		.max_it_iu = req->max_it_iu,
		/* This must not depend on the request: Linux keeps it across reconnects. */
		.max_ti_iu = limits->max_ti_iu > SRPT_MAX_RSP_BYTES ?
			     limits->max_ti_iu : SRPT_MAX_RSP_BYTES,
		.credits = limits->credits,
	};

	/* Linux ignores a smaller length in the answer, so we can only refuse. */
	if (req->max_it_iu > limits->max_it_iu)
		return SRPT_CAUSE_IU_TOO_LARGE;
	if (!params->depths.initiator_depth)
		return SRPT_CAUSE_NO_READ_RESOURCES;

	if (req->immediate && req->imm_offset >= SRPT_MIN_IMM_OFFSET &&
	    req->imm_offset < req->max_it_iu)
		params->imm_offset = req->imm_offset;
	return SRPT_CAUSE_NONE;
}

void srpt_login_rsp_build(struct srpt_wire_login_rsp *rsp, u64 tag,
			  const struct srpt_login_params *params, enum srpt_login_result result)
{
	*rsp = (struct srpt_wire_login_rsp){
		.opcode = SRPT_OP_LOGIN_RSP,
		.credits = cpu_to_be32(params->credits),
		.tag = tag,
		.max_it_iu = cpu_to_be32(params->max_it_iu),
		.max_ti_iu = cpu_to_be32(params->max_ti_iu),
		.formats = cpu_to_be16(SRPT_FORMATS),
		.flags = result | (params->imm_offset ? SRPT_LOGIN_IMMEDIATE : 0),
	};
}

void srpt_login_rej_build(struct srpt_wire_login_rej *rej, u64 tag, enum srpt_cause cause)
{
	*rej = (struct srpt_wire_login_rej){
		.opcode = SRPT_OP_LOGIN_REJ,
		.reason = cpu_to_be32(srpt_causes[cause].rej_code),
		.tag = tag,
		.formats = cpu_to_be16(SRPT_FORMATS),
	};
}
