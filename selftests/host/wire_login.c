// SPDX-License-Identifier: GPL-2.0
/* From a login request to the numbers in its reply. */

#include "wire.h"

#define MAD_BYTES		256
#define REQ_RESPONDER_RESOURCES	59
#define REQ_INITIATOR_DEPTH	63
#define REQ_PRIVATE_DATA	164
#define REP_INITIATOR_DEPTH	49

static const struct srpt_limits roomy = {
	.max_it_iu = 8276,
	.max_ti_iu = 256,
	.credits = 64,
	.max_reads_issued = 128,
	.max_reads_served = 128,
};

static void read_mad(struct __test_metadata *_metadata, const char *path, u8 *mad)
{
	char text[4 * MAD_BYTES] = "", *at = text, *end;
	FILE *file = fopen(path, "r");
	int i;

	ASSERT_NE(file, NULL)
		TH_LOG("cannot open %s: run this from the top of the tree", path);
	ASSERT_GT(fread(text, 1, sizeof(text) - 1, file), 0);
	ASSERT_EQ(fclose(file), 0);
	for (i = 0; i < MAD_BYTES; i++, at = end) {
		mad[i] = (u8)strtoul(at, &end, 16);
		ASSERT_NE(end, at);
	}
}

static void read_captured(struct __test_metadata *_metadata, struct srpt_login_req *req,
			  struct srpt_read_depths *offer)
{
	u8 mad[MAD_BYTES];

	read_mad(_metadata, "selftests/fixtures/cm-req.hex", mad);
	offer->responder_resources = mad[REQ_RESPONDER_RESOURCES];
	offer->initiator_depth = mad[REQ_INITIATOR_DEPTH];
	ASSERT_EQ(srpt_login_parse(mad + REQ_PRIVATE_DATA, MAD_BYTES - REQ_PRIVATE_DATA, false,
				   req), SRPT_CAUSE_NONE);
}

TEST(captured_request_is_read)
{
	struct srpt_read_depths offer;
	struct srpt_login_req req;

	read_captured(_metadata, &req, &offer);
	ASSERT_EQ(req.tag, 0);
	ASSERT_EQ(req.max_it_iu, 260);
	ASSERT_EQ(req.formats, 0x0006);
	ASSERT_EQ(req.action, SRPT_ACTION_SINGLE);
	ASSERT_FALSE(req.immediate);
	ASSERT_EQ(req.initiator.ext, 0);
	ASSERT_EQ(req.initiator.guid, 0x00066a00a0005b37);
	ASSERT_EQ(req.target.ext, 0x2000020453000011);
	ASSERT_EQ(req.target.guid, 0x00045381300030b2);
}

TEST(captured_request_gets_the_depth_that_it_offered)
{
	struct srpt_wire_login_rsp rsp;
	struct srpt_read_depths offer;
	struct srpt_login_req req;
	struct srpt_login_params terms;
	u8 refused[MAD_BYTES];

	read_captured(_metadata, &req, &offer);
	read_mad(_metadata, "selftests/fixtures/cm-rep.hex", refused);
	ASSERT_EQ(refused[REP_INITIATOR_DEPTH], 7);

	ASSERT_EQ(srpt_login_negotiate(&req, &offer, &roomy, &terms), SRPT_CAUSE_NONE);
	ASSERT_EQ(terms.depths.initiator_depth, 4);
	ASSERT_EQ(terms.depths.responder_resources, 0);

	srpt_login_rsp_build(&rsp, req.tag, &terms, SRPT_RESULT_FIRST);
	ASSERT_EQ(get_be(&rsp, 0, 4), 0xc0000000);
	ASSERT_EQ(get_be(&rsp, 4, 4), 64);
	ASSERT_EQ(get_be(&rsp, 8, 8), 0);
	ASSERT_EQ(get_be(&rsp, 16, 4), 260);
	ASSERT_EQ(get_be(&rsp, 20, 4), 256);
	ASSERT_EQ(get_be(&rsp, 24, 2), 0x0006);
	ASSERT_EQ(get_be(&rsp, 26, 1), 0);
}

static u32 at_most(u32 a, u32 b)
{
	return a < b ? a : b;
}

/* As an adapter does with a read depth. */
static u32 round_up_to_power_of_two(u32 n)
{
	u32 power = 1;

	while (power < n)
		power *= 2;
	return n ? power : 0;
}

static void check_depths(struct __test_metadata *_metadata, struct srpt_read_depths offer,
			 const struct srpt_limits *limits)
{
	const struct srpt_login_req req = { .max_it_iu = SRPT_MIN_IT_IU_BYTES };
	u32 may_issue = at_most(offer.responder_resources, limits->max_reads_issued);
	u32 may_serve = at_most(offer.initiator_depth, limits->max_reads_served);
	struct srpt_login_params terms;

	ASSERT_EQ(srpt_login_negotiate(&req, &offer, limits, &terms), may_issue ?
		  SRPT_CAUSE_NONE : SRPT_CAUSE_NO_READ_RESOURCES);
	ASSERT_TRUE(round_up_to_power_of_two(terms.depths.initiator_depth) <= may_issue &&
		    round_up_to_power_of_two(terms.depths.responder_resources) <= may_serve)
		TH_LOG("offer %u/%u and limits %u/%u gave %u/%u", offer.responder_resources,
		       offer.initiator_depth, limits->max_reads_issued, limits->max_reads_served,
		       terms.depths.initiator_depth, terms.depths.responder_resources);
	/* Nor does it stay safe by giving away more than the rounding needs. */
	ASSERT_TRUE(!may_issue ||
		    2U * terms.depths.initiator_depth > at_most(may_issue, SRPT_MAX_READ_DEPTH));
}

TEST(no_offer_and_limit_yield_a_depth_above_either)
{
	struct srpt_limits limits = roomy;
	u32 offered, limit;

	/* Each direction exhaustively, with the other one drawn at random. */
	for (offered = 0; offered < 256; offered++) {
		for (limit = 0; limit < 300; limit++) {
			limits.max_reads_issued = limit;
			limits.max_reads_served = random_below(300);
			check_depths(_metadata,
				     (struct srpt_read_depths){ offered, random_below(256) },
				     &limits);
			limits.max_reads_issued = random_below(1U << random_below(32));
			limits.max_reads_served = limit;
			check_depths(_metadata,
				     (struct srpt_read_depths){ random_below(256), offered },
				     &limits);
		}
	}
}

TEST(no_request_and_limit_yield_sizes_that_cannot_be_kept)
{
	const struct srpt_read_depths offer = { .responder_resources = 4 };
	struct srpt_limits limits = roomy;
	struct srpt_login_req req;
	struct srpt_login_params terms;
	enum srpt_cause cause;
	int i;

	for (i = 0; i < 200000; i++) {
		req = (struct srpt_login_req){
			.max_it_iu = 64 + random_below(1U << random_below(32)),
			.imm_offset = random_below(1U << random_below(17)),
			.immediate = random_below(2),
		};
		limits.max_it_iu = random_below(1U << random_below(22));
		limits.max_ti_iu = random_below(1025);
		limits.credits = 3 + random_below(1022);

		cause = srpt_login_negotiate(&req, &offer, &limits, &terms);
		ASSERT_EQ(cause, req.max_it_iu > limits.max_it_iu ?
			  SRPT_CAUSE_IU_TOO_LARGE : SRPT_CAUSE_NONE);
		if (cause)
			continue;
		ASSERT_EQ(terms.max_it_iu, req.max_it_iu);
		ASSERT_EQ(terms.max_ti_iu, limits.max_ti_iu < 132 ? 132 : limits.max_ti_iu);
		ASSERT_EQ(terms.credits, limits.credits);
		ASSERT_EQ(terms.imm_offset, req.immediate && req.imm_offset >= 52 &&
			  req.imm_offset < req.max_it_iu ? req.imm_offset : 0);
	}
}

TEST(rdma_cm_request_is_read)
{
	struct srpt_login_req req;
	u8 iu[56] = "tagtagta";

	put_be(iu, 8, 2, 0x0006);
	put_be(iu, 10, 1, 0x81);
	put_be(iu, 12, 4, 8260);
	put_be(iu, 16, 8, 1);
	put_be(iu, 24, 8, 2);
	put_be(iu, 32, 8, 3);
	put_be(iu, 40, 8, 4);
	put_be(iu, 48, 2, 68);

	ASSERT_EQ(srpt_login_parse(iu, sizeof(iu), true, &req), SRPT_CAUSE_NONE);
	ASSERT_EQ(memcmp(&req.tag, "tagtagta", 8), 0);
	ASSERT_TRUE(req.immediate && req.imm_offset == 68 && req.action == SRPT_ACTION_MULTIPLE);
	ASSERT_EQ(req.max_it_iu, 8260);
	ASSERT_TRUE(srpt_port_id_equal(req.initiator, (struct srpt_port_id){ 1, 2 }));
	ASSERT_TRUE(srpt_port_id_equal(req.target, (struct srpt_port_id){ 3, 4 }));
	ASSERT_EQ(srpt_login_parse(iu, sizeof(iu) - 1, true, &req), SRPT_CAUSE_SHORT_REQUEST);
}

static void check_refusal(struct __test_metadata *_metadata, const u8 *iu, size_t len,
			  enum srpt_cause cause)
{
	struct srpt_wire_login_rej rej;
	struct srpt_login_req req;

	ASSERT_EQ(srpt_login_parse(iu, len, false, &req), cause);
	srpt_login_rej_build(&rej, req.tag, cause);
	ASSERT_EQ(get_be(&rej, 0, 8), 0xc200000000010000);
	ASSERT_EQ(get_be(&rej, 8, 8), get_be(iu, 8, 8));
	ASSERT_EQ(get_be(&rej, 24, 2), 0x0006);
}

TEST(malformed_requests_are_refused_with_their_tag)
{
	u8 iu[64] = {};

	put_be(iu, 8, 8, 0x0102030405060708);
	put_be(iu, 16, 4, 63);
	check_refusal(_metadata, iu, sizeof(iu), SRPT_CAUSE_IU_TOO_SMALL);
	put_be(iu, 16, 4, 64);
	check_refusal(_metadata, iu, sizeof(iu) - 1, SRPT_CAUSE_SHORT_REQUEST);
	iu[26] = 2;
	check_refusal(_metadata, iu, sizeof(iu), SRPT_CAUSE_BAD_ACTION);
	iu[0] = SRPT_OP_CMD;
	check_refusal(_metadata, iu, sizeof(iu), SRPT_CAUSE_BAD_OPCODE);
}

TEST_HARNESS_MAIN
