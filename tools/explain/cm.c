// SPDX-License-Identifier: GPL-2.0
/* Connection management: lists each message, and checks a REP against its REQ. */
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
#define CM_REJ_CONSUMER		28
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

	fields_list(listing, req_fields, req->bytes, req->len);
	if (through_rdma_cm(req) && req->len >= REQ_SERVICE_ID + 8) {
		finding_field(listing, "RDMA CM port", "%llu",
			      read_be(req->bytes + REQ_SERVICE_ID + 6, 2));
	} else if (req->len >= REQ_PRIVATE) {
		event_add_plain(evidence, "one-subnet");
		fabric_saw_gid(evidence, req->bytes + REQ_LOCAL_GID);
		fabric_saw_gid(evidence, req->bytes + REQ_REMOTE_GID);
	}
	if (!login) {
		if (req->len == MAD_BYTES)
			say_certain(listing, "Its private data is no SRP LOGIN_REQ.");
		return;
	}
	iu_login_req(evidence, listing, login, through_rdma_cm(req));
	if (!req->bytes[REQ_RESPONDER])
		event_add_plain(evidence, "req-no-reads");
}

static void decode_rep(struct evidence *evidence, const struct mad *rep, struct finding *listing)
{
	unsigned int delay = rep->bytes[REP_ACK_DELAY] >> 3;
	__autofree char *number = xasprintf("%u", delay);
	__autofree char *duration = timeout_text(delay);

	fields_list(listing, rep_fields, rep->bytes, rep->len);
	if (login_rsp_of(rep))
		iu_login_rsp(evidence, listing, rep->bytes + REP_PRIVATE);
	if (delay > MAX_SANE_ACK_DELAY)
		event_add_words(evidence, "rep-ack-delay", number, duration);
}

static void decode_rej(struct evidence *evidence, const struct mad *rej, struct finding *listing)
{
	static const char *const messages[] = { "REQ", "REP", "neither REQ nor REP", "reserved" };
	u32 reason = read_be(rej->bytes + REJ_REASON, 2);

	if (rej->len < REJ_REASON + 2)
		return;
	finding_field(listing, "message refused", "%s", messages[rej->bytes[REJ_MESSAGE] >> 6]);
	finding_field(listing, "reason", "%u (%s)", reason, srpt_cm_rej_name(reason));
	if (login_rej_of(rej))
		iu_login_rej(evidence, listing, login_rej_of(rej));
	else if (reason != CM_REJ_CONSUMER || rej->bytes[REJ_MESSAGE] >> 6 != REJ_OF_REP)
		event_add_code(evidence, "cm-rejected", reason, NULL);
}

/* Each check_*() returns whether it found a reason for the initiator to refuse. */

static bool check_depths(struct evidence *evidence, const struct exchange *exchange)
{
	unsigned int offered = exchange->req.bytes[REQ_RESPONDER];
	unsigned int claimed = exchange->rep.bytes[REP_DEPTH];
	unsigned int wanted = exchange->req.bytes[REQ_DEPTH];
	unsigned int granted = exchange->rep.bytes[REP_RESPONDER];
	struct finding *finding;

	if (exchange->req.len <= REQ_DEPTH || exchange->rep.len <= REP_DEPTH)
		return false;
	if (granted > wanted)
		event_add_numbers(evidence, "rep-responder-resources", granted, wanted);
	if (claimed <= offered)
		return false;
	finding = event_add_numbers(evidence, "rep-initiator-depth", claimed, offered);
	if (!finding || finding->count > 1)
		return true;
	say_evidence(finding, "the REQ on line %zu and the REP on line %zu", exchange->req.line,
		     exchange->rep.line);
	return true;
}

static bool check_login_rsp(struct evidence *evidence, const struct srpt_login_req *req,
			    const struct srpt_wire_login_rsp *rsp)
{
	bool unasked_immediate = rsp->flags & SRPT_LOGIN_IMMEDIATE && !req->immediate;
	u32 granted = be32_to_cpu(rsp->max_it_iu);

	if (rsp->tag != req->tag)
		event_add_plain(evidence, "login-tag");
	if (granted < req->max_it_iu)
		event_add_numbers(evidence, "login-iu-length", granted, req->max_it_iu);
	if (unasked_immediate)
		event_add_plain(evidence, "login-immediate");
	return rsp->tag != req->tag || granted < req->max_it_iu || unasked_immediate;
}

static bool check_login(struct evidence *evidence, const struct exchange *exchange)
{
	const struct srpt_wire_login_rsp *rsp = login_rsp_of(&exchange->rep);
	const u8 *bytes = login_req_of(&exchange->req);
	struct srpt_login_req req;

	if (!bytes || exchange->rep.len <= REP_PRIVATE)
		return false;
	if (exchange->rep.bytes[REP_PRIVATE] != SRPT_OP_LOGIN_RSP) {
		event_add_code(evidence, "rep-not-srp", exchange->rep.bytes[REP_PRIVATE], NULL);
		return true;
	}
	srpt_login_parse(bytes, exchange->req.bytes + exchange->req.len - bytes,
			 through_rdma_cm(&exchange->req), &req);
	return rsp && check_login_rsp(evidence, &req, rsp);
}

static void report_rejected_rep(struct evidence *evidence, const struct exchange *exchange,
				bool explained)
{
	const struct mad *rej = &exchange->rej;
	const char *key = "rep-rejected";

	if (rej->bytes[REJ_MESSAGE] >> 6 != REJ_OF_REP || login_rej_of(rej) ||
	    read_be(rej->bytes + REJ_REASON, 2) != CM_REJ_CONSUMER)
		return;
	if (explained)
		key = "rep-rejected/explained";
	else if (exchange->req.len && exchange->rep.len)
		key = "rep-rejected/unexplained";
	evidence->report->line = rej->line;
	event_add_numbers(evidence, key, exchange->comm_id, exchange->rep.line);
}

static void check_exchange(struct evidence *evidence, const struct exchange *exchange)
{
	struct report *report = evidence->report;
	size_t line = report->line;
	bool explained;

	report->line = exchange->rep.line;
	explained = check_depths(evidence, exchange);
	explained |= check_login(evidence, exchange);
	report_rejected_rep(evidence, exchange, explained);
	report->line = line;
}

/* Messages come in any order. When the ring is full, its oldest entry is checked and reused. */
static struct exchange *exchange_of(struct evidence *evidence, u32 comm_id)
{
	struct exchange *exchange;

	for (size_t i = 0; i < evidence->nr_exchanges && i < MAX_EXCHANGES; i++)
		if (evidence->exchanges[i].comm_id == comm_id)
			return &evidence->exchanges[i];
	exchange = &evidence->exchanges[evidence->nr_exchanges++ % MAX_EXCHANGES];
	check_exchange(evidence, exchange);
	*exchange = (struct exchange){ .comm_id = comm_id };
	return exchange;
}

/* A quoted copy of a message may be shorter than the first. */
static void keep_longer(struct mad *kept, const struct mad *mad)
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
		keep_longer(&exchange_of(evidence, local_id)->req, mad);
		return;
	}
	fields_list(listing, id_fields, mad->bytes, mad->len);
	if (attr == CM_REP) {
		decode_rep(evidence, mad, listing);
		keep_longer(&exchange_of(evidence, remote_id)->rep, mad);
	} else if (attr == CM_REJ) {
		bool of_req = mad->bytes[REJ_MESSAGE] >> 6 == REJ_OF_REQ;

		decode_rej(evidence, mad, listing);
		keep_longer(&exchange_of(evidence, of_req ? remote_id : local_id)->rej, mad);
	}
}

void cm_conclude(struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->nr_exchanges && i < MAX_EXCHANGES; i++)
		check_exchange(evidence, &evidence->exchanges[i]);
}
