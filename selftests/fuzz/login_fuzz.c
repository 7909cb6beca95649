// SPDX-License-Identifier: GPL-2.0
/* Any private data, offer and adapter: a refusal, or a reply that breaks no promise. */
#include "fuzz.h"
#include "srpt_wire.h"

struct settings {
	u8 rdma_cm;
	u8 responder_resources;
	u8 initiator_depth;
	u8 max_reads_issued;
	u8 max_reads_served;
	u8 credits;
	__be16 max_it_iu;
	__be16 max_ti_iu;
};

/* Where the fields lie in each CM's form of the request. */
static const struct layout {
	size_t len, opcode, tag, iu_len, flags, imm_offset, initiator;
} layouts[] = {
	{ 64, 0, 8, 16, 26, 28, 32 },
	{ 56, 11, 0, 12, 10, 48, 16 },
};

static void check_refusal(const struct srpt_login_req *req, enum srpt_cause cause)
{
	struct srpt_wire_login_rej rej;

	srpt_login_rej_build(&rej, req->tag, cause);
	assert(fuzz_be(&rej, 0, 4) == 0xc2000000);
	assert(fuzz_be(&rej, 4, 4) == (cause == SRPT_CAUSE_IU_TOO_LARGE ? 0x10002 : 0x10000));
	assert(!memcmp((u8 *)&rej + 8, &req->tag, 8));
	assert(fuzz_be(&rej, 24, 2) == 0x0006);
	assert(srpt_causes[cause].key[0]);
}

static void check_depths(const struct settings *set, struct srpt_read_depths depths)
{
	u8 issued = depths.initiator_depth, served = depths.responder_resources;

	assert(issued && !(issued & (issued - 1)));
	assert(issued <= set->responder_resources && issued <= set->max_reads_issued);
	assert(served <= set->initiator_depth && served <= set->max_reads_served);
}

static void check_reply(const u8 *iu, const struct layout *at, const struct srpt_login_req *req,
			const struct srpt_limits *limits, const struct srpt_login_params *terms)
{
	u64 asked = fuzz_be(iu, at->iu_len, 4);
	struct srpt_wire_login_rsp rsp;

	assert(iu[at->opcode] == 0 && (iu[at->flags] & 3) < 2 && asked >= 64);
	assert(req->initiator.ext == fuzz_be(iu, at->initiator, 8));
	assert(req->initiator.guid == fuzz_be(iu, at->initiator + 8, 8));
	assert(req->target.ext == fuzz_be(iu, at->initiator + 16, 8));
	assert(req->target.guid == fuzz_be(iu, at->initiator + 24, 8));

	srpt_login_rsp_build(&rsp, req->tag, terms, 0);
	assert(fuzz_be(&rsp, 0, 4) == 0xc0000000 && fuzz_be(&rsp, 4, 4) == limits->credits);
	assert(fuzz_be(&rsp, 8, 8) == fuzz_be(iu, at->tag, 8));
	assert(fuzz_be(&rsp, 16, 4) >= asked && fuzz_be(&rsp, 16, 4) <= limits->max_it_iu);
	assert(fuzz_be(&rsp, 20, 4) >= SRPT_MAX_RSP_BYTES);
	assert(fuzz_be(&rsp, 26, 1) == (terms->imm_offset ? 0x80 : 0));
	if (terms->imm_offset) {
		assert(iu[at->flags] & 0x80);
		assert(terms->imm_offset == fuzz_be(iu, at->imm_offset, 2));
		assert(terms->imm_offset >= 52 && terms->imm_offset < asked);
	}
}

static void login(const u8 *iu, size_t len, const struct settings *set)
{
	const struct layout *at = &layouts[set->rdma_cm & 1];
	struct srpt_read_depths offer = { set->responder_resources, set->initiator_depth };
	struct srpt_limits limits = {
		.max_it_iu = be16_to_cpu(set->max_it_iu),
		.max_ti_iu = be16_to_cpu(set->max_ti_iu),
		.credits = set->credits,
		.max_reads_issued = set->max_reads_issued,
		.max_reads_served = set->max_reads_served,
	};
	struct srpt_login_req req;
	struct srpt_login_params terms;
	enum srpt_cause cause;

	cause = srpt_login_parse(iu, len, set->rdma_cm & 1, &req);
	assert((cause == SRPT_CAUSE_SHORT_REQUEST) == (len < at->len));
	if (!cause)
		cause = srpt_login_negotiate(&req, &offer, &limits, &terms);
	if (cause) {
		check_refusal(&req, cause);
		return;
	}
	check_depths(set, terms.depths);
	check_reply(iu, at, &req, &limits, &terms);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t len)
{
	struct settings settings;
	u8 *iu = fuzz_split(data, &len, &settings, sizeof(settings));

	if (iu)
		login(iu, len, &settings);
	free(iu);
	return 0;
}
