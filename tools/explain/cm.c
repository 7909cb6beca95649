// SPDX-License-Identifier: GPL-2.0
/* Connection management: lists each message, and holds a REP against its REQ. */
#include "codes.h"
#include "evidence.h"
#include "fields.h"

enum cm_attr { CM_REQ = 0x10, CM_MRA, CM_REJ, CM_REP, CM_RTU, CM_DREQ, CM_DREP };

/* Offsets from the start of the MAD. */
enum {
	CM_ATTR			= 16,
	CM_LOCAL_ID		= 24,
	CM_REMOTE_ID		= 28,
	CM_IDS_END		= 32,
	REQ_SERVICE_ID		= 32,
	REQ_RESPONDER		= 59,
	REQ_DEPTH		= 63,
	REQ_TRANSPORT		= 67,
	REQ_LOCAL_GID		= 80,
	REQ_REMOTE_GID		= 96,
	REQ_PRIVATE		= 164,
	REP_RESPONDER		= 48,
	REP_DEPTH		= 49,
	REP_ACK_DELAY		= 50,
	REP_PRIVATE		= 60,
	REJ_MESSAGE		= 32,
	REJ_REASON		= 34,
	REJ_PRIVATE		= 108,
};

/* The RDMA CM's service IDs end in a port; its address header precedes the login. */
#define RDMA_CM_SERVICE		0x0106
#define RDMA_CM_HEADER_BYTES	36
#define REJ_OF_REQ		0
#define REJ_OF_REP		1
/* Adapters report 15 or 16. Above this, one lost packet outlasts a disk timeout. */
#define MAX_SANE_ACK_DELAY	21

static const struct wire_field req_fields[] = {
	FIELD("communication ID", AS_HEX, CM_LOCAL_ID, 4),
	FIELD("service ID", AS_HEX, REQ_SERVICE_ID, 8),
	FIELD("CA GUID", AS_HEX, 40, 8),
	FIELD("QPN", AS_HEX, 56, 3),
	FIELD("PSN", AS_HEX, 68, 3),
	FIELD("responder resources", AS_DECIMAL, REQ_RESPONDER, 1),
	FIELD("initiator depth", AS_DECIMAL, REQ_DEPTH, 1),
	{ "transport (0 is RC)", AS_DECIMAL, REQ_TRANSPORT, 1, 1, 2 },
	{ "flow control", AS_DECIMAL, 67, 1, 0, 1 },
	{ "remote CM timeout", AS_TIMEOUT, 67, 1, 3, 5 },
	{ "local CM timeout", AS_TIMEOUT, 71, 1, 3, 5 },
	{ "retries", AS_DECIMAL, 71, 1, 0, 3 },
	{ "RNR retries", AS_DECIMAL, 74, 1, 0, 3 },
	{ "CM retries", AS_DECIMAL, 75, 1, 4, 4 },
	FIELD("P_Key", AS_HEX, 72, 2),
	{ "MTU", AS_MTU, 74, 1, 4, 4 },
	FIELD("sender's LID", AS_HEX, 76, 2),
	FIELD("receiver's LID", AS_HEX, 78, 2),
	FIELD("sender's GID", AS_GID, REQ_LOCAL_GID, 16),
	FIELD("receiver's GID", AS_GID, REQ_REMOTE_GID, 16),
	{ "rate code", AS_DECIMAL, 115, 1, 0, 6 },
	{ "service level", AS_DECIMAL, 118, 1, 4, 4 },
	{ "subnet-local", AS_DECIMAL, 118, 1, 3, 1 },
	{ "ACK timeout", AS_TIMEOUT, 119, 1, 3, 5 },
	{}
};

static const struct wire_field id_fields[] = {
	FIELD("communication ID", AS_HEX, CM_LOCAL_ID, 4),
	FIELD("peer's communication ID", AS_HEX, CM_REMOTE_ID, 4),
	{}
};

static const struct wire_field rep_fields[] = {
	FIELD("CA GUID", AS_HEX, 52, 8),
	FIELD("QPN", AS_HEX, 36, 3),
	FIELD("PSN", AS_HEX, 44, 3),
	FIELD("responder resources", AS_DECIMAL, REP_RESPONDER, 1),
	FIELD("initiator depth", AS_DECIMAL, REP_DEPTH, 1),
	{ "ACK delay", AS_TIMEOUT, REP_ACK_DELAY, 1, 3, 5 },
	{ "failover", AS_DECIMAL, 50, 1, 1, 2 },
	{ "flow control", AS_DECIMAL, 50, 1, 0, 1 },
	{ "RNR retries", AS_DECIMAL, 51, 1, 5, 3 },
	{ "SRQ", AS_DECIMAL, 51, 1, 4, 1 },
	{}
};

const char *cm_message_name(u16 attr)
{
	static const char *const names[] = { "REQ", "MRA", "REJ", "REP", "RTU", "DREQ", "DREP" };

	return attr >= CM_REQ && attr <= CM_DREP ? names[attr - CM_REQ] : NULL;
}

static bool through_rdma_cm(const struct mad *req)
{
	return read_be(req->bytes + REQ_SERVICE_ID, 6) == RDMA_CM_SERVICE;
}

/* The LOGIN_REQ in @req, or NULL if it is cut off or is another protocol's. */
static const u8 *login_req_of(const struct mad *req)
{
	bool rdma_cm = through_rdma_cm(req);
	size_t start = REQ_PRIVATE + (rdma_cm ? RDMA_CM_HEADER_BYTES : 0);
	struct srpt_login_req login;
	enum srpt_cause cause;

	if (req->len <= start)
		return NULL;
	cause = srpt_login_parse(req->bytes + start, req->len - start, rdma_cm, &login);
	if (cause == SRPT_CAUSE_SHORT_REQUEST || cause == SRPT_CAUSE_BAD_OPCODE ||
	    !(login.target.ext | login.target.guid))
		return NULL;
	return req->bytes + start;
}

static const struct srpt_wire_login_rsp *login_rsp_of(const struct mad *rep)
{
	const struct srpt_wire_login_rsp *rsp = (const void *)(rep->bytes + REP_PRIVATE);

	if (rep->len < REP_PRIVATE + offsetof(typeof(*rsp), reserved2))
		return NULL;
	return rsp->opcode == SRPT_OP_LOGIN_RSP ? rsp : NULL;
}

static const u8 *login_rej_of(const struct mad *rej)
{
	if (rej->len < REJ_PRIVATE + offsetof(struct srpt_wire_login_rej, reserved3))
		return NULL;
	return rej->bytes[REJ_PRIVATE] == SRPT_OP_LOGIN_REJ ? rej->bytes + REJ_PRIVATE : NULL;
}

static void decode_req(struct evidence *evidence, const struct mad *req, struct finding *listing)
{
	const u8 *login = login_req_of(req);
	struct finding *finding;

	fields_list(listing, req_fields, req->bytes, req->len);
	if (through_rdma_cm(req) && req->len >= REQ_SERVICE_ID + 8) {
		finding_field(listing, "RDMA CM port", "%llu",
			      read_be(req->bytes + REQ_SERVICE_ID + 6, 2));
	} else if (req->len >= REQ_PRIVATE) {
		fabric_saw_gid(evidence, req->bytes + REQ_LOCAL_GID);
		fabric_saw_gid(evidence, req->bytes + REQ_REMOTE_GID);
	}
	if (!login) {
		if (req->len == MAD_BYTES)
			say_certain(listing, "Its private data is no SRP LOGIN_REQ.");
		return;
	}
	iu_login_req(evidence->report, listing, login, through_rdma_cm(req));
	if (req->bytes[REQ_RESPONDER])
		return;
	finding = report_add(evidence->report, LEVEL_ERROR, "req-no-reads",
			     "the REQ offers 0 responder resources");
	say_certain(finding,
		    "That permits no RDMA READ, which is how a target fetches written data.");
	say_next(finding, "Make the initiator offer at least 1; Linux offers 4.");
}

static void decode_rep(struct report *report, const struct mad *rep, struct finding *listing)
{
	__autofree char *duration = NULL;
	unsigned int delay = rep->bytes[REP_ACK_DELAY] >> 3;
	struct finding *finding;

	fields_list(listing, rep_fields, rep->bytes, rep->len);
	if (login_rsp_of(rep))
		iu_login_rsp(report, listing, rep->bytes + REP_PRIVATE);
	if (delay <= MAX_SANE_ACK_DELAY)
		return;
	duration = timeout_text(delay);
	finding = report_add(report, LEVEL_WARNING, "rep-ack-delay",
			     "the REP's ACK delay %u means %s", delay, duration);
	say_certain(finding,
		    "Current Linux makes that its ACK timeout, so one lost packet stalls the connection that long. It does not cause a REJ.");
	say_next(finding, "Have the target send its adapter's own ACK delay.");
}

static void decode_rej(struct report *report, const struct mad *rej, struct finding *listing)
{
	static const char *const messages[] = { "REQ", "REP", "neither REQ nor REP", "reserved" };
	u32 reason = read_be(rej->bytes + REJ_REASON, 2);

	if (rej->len < REJ_REASON + 2)
		return;
	finding_field(listing, "message refused", "%s", messages[rej->bytes[REJ_MESSAGE] >> 6]);
	finding_field(listing, "reason", "%u (%s)", reason, srpt_cm_rej_name(reason));
	if (login_rej_of(rej))
		iu_login_rej(report, listing, login_rej_of(rej));
	else if (reason != CM_REJ_CONSUMER || rej->bytes[REJ_MESSAGE] >> 6 != REJ_OF_REP)
		report_cm_rej(report, reason);
}

/* Each check_*() returns whether it found a reason for the initiator to refuse. */

static bool check_depths(struct report *report, const struct exchange *exchange)
{
	unsigned int offered = exchange->req.bytes[REQ_RESPONDER];
	unsigned int claimed = exchange->rep.bytes[REP_DEPTH];
	unsigned int wanted = exchange->req.bytes[REQ_DEPTH];
	unsigned int granted = exchange->rep.bytes[REP_RESPONDER];
	struct finding *finding;

	if (exchange->req.len <= REQ_DEPTH || exchange->rep.len <= REP_DEPTH)
		return false;
	if (granted > wanted) {
		finding = report_add(report, LEVEL_NOTE, "rep-responder-resources",
				     "the REP's responder resources %u exceed the REQ's initiator depth %u",
				     granted, wanted);
		say_certain(finding,
			    "That is more than was asked for, and harmless: nobody READs from an SRP target.");
	}
	if (claimed <= offered)
		return false;
	finding = report_add(report, LEVEL_ERROR, "rep-initiator-depth",
			     "the REP's initiator depth %u exceeds the REQ's responder resources %u",
			     claimed, offered);
	say_evidence(finding, "the REQ on line %zu and the REP on line %zu", exchange->req.line,
		     exchange->rep.line);
	say_certain(finding,
		    "The target claims %u concurrent RDMA READs where the initiator offered to serve %u. A REP's initiator depth must not exceed the REQ's responder resources.",
		    claimed, offered);
	say_likely(finding,
		   "An initiator whose adapter cannot serve %u fails to set up its queue pair, and answers with an empty REJ, reason 28.",
		   claimed);
	say_next(finding,
		 "Have the target answer with an initiator depth of at most %u, and give its queue pair the same number.",
		 offered);
	return true;
}

static bool check_terms(struct report *report, const struct srpt_login_req *req,
			const struct srpt_wire_login_rsp *rsp)
{
	u32 granted = be32_to_cpu(rsp->max_it_iu);
	size_t before = report_problems(report);
	struct finding *finding;

	if (rsp->tag != req->tag) {
		finding = report_add(report, LEVEL_ERROR, "login-tag",
				     "the LOGIN_RSP does not echo the LOGIN_REQ's tag");
		say_certain(finding,
			    "A response carries the 8 bytes of its request's tag unchanged.");
		say_next(finding, "Have the target copy the tag.");
	}
	if (granted < req->max_it_iu) {
		finding = report_add(report, LEVEL_ERROR, "login-iu-length",
				     "the LOGIN_RSP grants IUs of %u bytes where %u were asked for",
				     granted, req->max_it_iu);
		say_certain(finding,
			    "A target that cannot take the length must refuse with 0x00010002. Linux does not adopt a smaller answer.");
		say_likely(finding,
			   "The first large request overruns the target's buffer and ends the connection.");
		say_next(finding,
			 "Raise the target's limit, or add max_it_iu_size=%u to add_target.",
			 granted);
	}
	if (rsp->flags & SRPT_LOGIN_IMMEDIATE && !req->immediate) {
		finding = report_add(report, LEVEL_WARNING, "login-immediate",
				     "the LOGIN_RSP grants immediate data that was not asked for");
		say_certain(finding, "Without a request there is no agreed offset for the data.");
		say_next(finding, "Have the target set that flag only when the LOGIN_REQ does.");
	}
	return report_problems(report) > before;
}

static bool check_login(struct report *report, const struct exchange *exchange)
{
	const struct srpt_wire_login_rsp *rsp = login_rsp_of(&exchange->rep);
	const u8 *bytes = login_req_of(&exchange->req);
	struct srpt_login_req req;
	struct finding *finding;

	if (!bytes || exchange->rep.len <= REP_PRIVATE)
		return false;
	if (exchange->rep.bytes[REP_PRIVATE] != SRPT_OP_LOGIN_RSP) {
		finding = report_add(report, LEVEL_ERROR, "rep-not-srp",
				     "the REP to an SRP login carries no LOGIN_RSP");
		say_certain(finding, "Its private data starts with 0x%02x, not 0xc0.",
			    exchange->rep.bytes[REP_PRIVATE]);
		say_likely(finding, "Another service listens on that service ID or port.");
		say_next(finding, "Compare the add_target line with the target's login_info file.");
		return true;
	}
	srpt_login_parse(bytes, exchange->req.bytes + exchange->req.len - bytes,
			 through_rdma_cm(&exchange->req), &req);
	return rsp && check_terms(report, &req, rsp);
}

static void report_rejected_rep(struct report *report, const struct exchange *exchange,
				bool explained)
{
	const struct mad *rej = &exchange->rej;
	struct finding *finding;

	if (rej->bytes[REJ_MESSAGE] >> 6 != REJ_OF_REP || login_rej_of(rej) ||
	    read_be(rej->bytes + REJ_REASON, 2) != CM_REJ_CONSUMER)
		return;
	report->line = rej->line;
	finding = report_add(report, LEVEL_ERROR, "rep-rejected",
			     "the initiator rejected the REP to REQ 0x%08x, with reason 28",
			     exchange->comm_id);
	say_certain(finding,
		    "The target accepted the login, and the initiator gave up afterwards. Linux sends this REJ whenever it drops a half-open connection, so the reason names no cause.");
	if (explained) {
		say_likely(finding, "The cause is the error in the REP on line %zu.",
			   exchange->rep.line);
		say_next(finding, "Correct that first.");
	} else if (exchange->req.len && exchange->rep.len) {
		say_likely(finding,
			   "The REP fits the REQ, so the initiator failed by itself: it ran out of memory, or was interrupted.");
		say_next(finding, "Read the initiator's kernel log.");
	} else {
		say_likely(finding,
			   "The REP's initiator depth exceeds the REQ's responder resources.");
		say_next(finding, "Paste the REQ and the REP too, so that they can be compared.");
	}
}

static void judge(struct report *report, const struct exchange *exchange)
{
	size_t line = report->line;
	bool explained;

	report->line = exchange->rep.line;
	explained = check_depths(report, exchange);
	explained |= check_login(report, exchange);
	report_rejected_rep(report, exchange, explained);
	report->line = line;
}

/* The messages may be pasted in any order. The oldest exchange makes way. */
static struct exchange *exchange_of(struct evidence *evidence, u32 comm_id)
{
	struct exchange *exchange;

	for (size_t i = 0; i < evidence->nr_exchanges && i < MAX_EXCHANGES; i++)
		if (evidence->exchanges[i].comm_id == comm_id)
			return &evidence->exchanges[i];
	exchange = &evidence->exchanges[evidence->nr_exchanges++ % MAX_EXCHANGES];
	judge(evidence->report, exchange);
	*exchange = (struct exchange){ .comm_id = comm_id };
	return exchange;
}

/* A quoted copy of a message may be shorter than the first. */
static void keep(struct mad *kept, const struct mad *mad)
{
	if (mad->len > kept->len)
		*kept = *mad;
}

void cm_decode(struct evidence *evidence, const struct mad *mad, struct finding *listing)
{
	u32 remote_id = read_be(mad->bytes + CM_REMOTE_ID, 4);
	u32 local_id = read_be(mad->bytes + CM_LOCAL_ID, 4);
	u16 attr = read_be(mad->bytes + CM_ATTR, 2);

	if (mad->len < CM_IDS_END)
		return;
	if (attr == CM_REQ) {
		decode_req(evidence, mad, listing);
		keep(&exchange_of(evidence, local_id)->req, mad);
		return;
	}
	fields_list(listing, id_fields, mad->bytes, mad->len);
	if (attr == CM_REP) {
		decode_rep(evidence->report, mad, listing);
		keep(&exchange_of(evidence, remote_id)->rep, mad);
	} else if (attr == CM_REJ) {
		bool of_req = mad->bytes[REJ_MESSAGE] >> 6 == REJ_OF_REQ;

		decode_rej(evidence->report, mad, listing);
		keep(&exchange_of(evidence, of_req ? remote_id : local_id)->rej, mad);
	}
}

void cm_conclude(struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->nr_exchanges && i < MAX_EXCHANGES; i++)
		judge(evidence->report, &evidence->exchanges[i]);
}
