// SPDX-License-Identifier: GPL-2.0
/* SRP information units. Requests are judged by the parser that the module uses. */
#include "evidence.h"
#include "fields.h"

#define KNOWN_FORMATS		(SRPT_LOGIN_FORMAT_DIRECT | SRPT_LOGIN_FORMAT_INDIRECT)
#define MAX_PLAUSIBLE_BYTES	(1U << 20)
/* Linux holds back one credit, and WinOF two. */
#define MIN_CREDITS		3
#define AER_REQ_BYTES		36
#define MAX_SENSE_BYTES		252

#define TAG MEMBER("tag", AS_BYTES, srpt_wire_header, tag)

/* An IU has no signature. It can only have its opcode, its length and zeroes in reserved bytes. */
static const struct shape {
	u8 opcode;
	u8 len;
	bool fixed;		/* nothing follows */
	u64 reserved;		/* bit N stands for byte N */
} shapes[] = {
	{ SRPT_OP_LOGIN_REQ, sizeof(struct srpt_wire_login_req), false, 0xc8f100fe },
	{ SRPT_OP_LOGIN_RSP, sizeof(struct srpt_wire_login_rsp), false, 0xf811003e },
	{ SRPT_OP_LOGIN_REJ, sizeof(struct srpt_wire_login_rej), false, 0xfcff001e },
	{ SRPT_OP_CMD, sizeof(struct srpt_wire_cmd), false, 0x500f001c },
	{ SRPT_OP_TSK_MGMT, sizeof(struct srpt_wire_tsk_mgmt), false, 0xff00b00f00fc },
	{ SRPT_OP_RSP, sizeof(struct srpt_wire_rsp), false, 0x33003000c },
	{ SRPT_OP_AER_REQ, AER_REQ_BYTES, false, 0xf300f000c },
	{ SRPT_OP_I_LOGOUT, sizeof(struct srpt_wire_header), true, 0xfe },
	{ SRPT_OP_T_LOGOUT, sizeof(struct srpt_wire_header), true, 0x7c },
	{ SRPT_OP_CRED_REQ, sizeof(struct srpt_wire_header), true, 0x0c },
	{ SRPT_OP_CRED_RSP, sizeof(struct srpt_wire_header), true, 0xfe },
	{ SRPT_OP_AER_RSP, sizeof(struct srpt_wire_header), true, 0xfe },
};

static bool fits(const struct shape *shape, const u8 *bytes, size_t len)
{
	if (bytes[0] != shape->opcode || (shape->fixed ? len != shape->len : len < shape->len))
		return false;
	for (size_t i = 0; i < shape->len; i++)
		if (shape->reserved >> i & 1 && bytes[i])
			return false;
	return true;
}

/* Opcode 0 and zeroes would fit much else, so the values must make sense too. */
static bool is_login_req(const u8 *bytes, size_t len, bool rdma_cm)
{
	struct srpt_login_req req;
	enum srpt_cause cause = srpt_login_parse(bytes, len, rdma_cm, &req);

	return cause != SRPT_CAUSE_SHORT_REQUEST && cause != SRPT_CAUSE_BAD_OPCODE &&
	       req.max_it_iu && req.max_it_iu < MAX_PLAUSIBLE_BYTES && req.formats &&
	       !(req.formats & ~(KNOWN_FORMATS | KNOWN_FORMATS << 8)) &&
	       req.target.ext | req.target.guid;
}

static bool is_rdma_login_req(const u8 *bytes, size_t len)
{
	return len == sizeof(struct srpt_wire_login_req_rdma) && is_login_req(bytes, len, true);
}

static size_t descriptor_bytes(u8 format, u8 count)
{
	if (format == SRPT_FORMAT_INDIRECT)
		return sizeof(struct srpt_wire_indirect) + count * sizeof(struct srpt_wire_desc);
	if (format == SRPT_FORMAT_IMMEDIATE)
		return sizeof(__be32);
	return format == SRPT_FORMAT_DIRECT ? sizeof(struct srpt_wire_desc) : 0;
}

static size_t cmd_len(const struct srpt_wire_cmd *cmd)
{
	return sizeof(*cmd) + (cmd->extra_cdb & 0xfc) +
	       descriptor_bytes(cmd->formats >> 4, cmd->out_count) +
	       descriptor_bytes(cmd->formats & 0x0f, cmd->in_count);
}

static size_t rsp_len(const struct srpt_wire_rsp *rsp)
{
	return sizeof(*rsp) + (size_t)be32_to_cpu(rsp->response_len) + be32_to_cpu(rsp->sense_len);
}

size_t iu_expected_len(const u8 *bytes, size_t len)
{
	if (len < sizeof(struct srpt_wire_header))
		return 0;
	if (is_rdma_login_req(bytes, len))
		return len;
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		if (!fits(&shapes[i], bytes, len))
			continue;
		if (bytes[0] == SRPT_OP_LOGIN_REQ && !is_login_req(bytes, len, false))
			return 0;
		if (bytes[0] == SRPT_OP_CMD)
			return cmd_len((const void *)bytes);
		return bytes[0] == SRPT_OP_RSP ? rsp_len((const void *)bytes) : shapes[i].len;
	}
	return 0;
}

bool iu_is_evident(const u8 *bytes, size_t len)
{
	const struct srpt_wire_login_rsp *login_rsp = (const void *)bytes;
	const struct srpt_wire_login_rej *login_rej = (const void *)bytes;
	const struct srpt_wire_tsk_mgmt *tsk_mgmt = (const void *)bytes;
	const struct srpt_wire_cmd *cmd = (const void *)bytes;
	const struct srpt_wire_rsp *rsp = (const void *)bytes;

	if (is_rdma_login_req(bytes, len))
		return true;
	switch (bytes[0]) {
	case SRPT_OP_LOGIN_REQ:
		return is_login_req(bytes, len, false);
	case SRPT_OP_LOGIN_RSP:
		return login_rsp->max_it_iu && be16_to_cpu(login_rsp->formats) & KNOWN_FORMATS;
	case SRPT_OP_LOGIN_REJ:
		return be32_to_cpu(login_rej->reason) >> 4 == SRPT_REJ_CANNOT_ESTABLISH >> 4;
	case SRPT_OP_TSK_MGMT:
		return len == sizeof(*tsk_mgmt) &&
		       !str_eq(srpt_tmf_name(tsk_mgmt->function), "unknown");
	case SRPT_OP_CMD:
		return cmd->formats &&
		       (cmd_len(cmd) == len || srpt_cdb_dir(cmd->cdb) != SRPT_DIR_NONE);
	case SRPT_OP_RSP:
		return rsp_len(rsp) == len || (rsp->flags & SRPT_RSP_SNSVALID && rsp->sense_len &&
					       be32_to_cpu(rsp->sense_len) <= MAX_SENSE_BYTES);
	default:
		/* The others are 16 bytes that a GID or a checksum could fit as well. */
		return false;
	}
}

void iu_login_req(struct evidence *evidence, struct finding *listing, const u8 *bytes,
		  bool rdma_cm)
{
	size_t len = rdma_cm ? sizeof(struct srpt_wire_login_req_rdma) :
			       sizeof(struct srpt_wire_login_req);
	struct srpt_login_req req;
	enum srpt_cause cause = srpt_login_parse(bytes, len, rdma_cm, &req);

	finding_field(listing, "tag", "0x%016llx", (u64)be64_to_cpu(req.tag));
	finding_field(listing, "initiator port ID", "0x%016llx%016llx", req.initiator.ext,
		      req.initiator.guid);
	finding_field(listing, "target port ID", "0x%016llx%016llx", req.target.ext,
		      req.target.guid);
	finding_field(listing, "largest IU asked for", "%u", req.max_it_iu);
	finding_field(listing, "formats", "0x%04x", req.formats);
	finding_field(listing, "multichannel action", "%u", req.action);
	if (req.immediate)
		finding_field(listing, "immediate data offset", "%u", req.imm_offset);

	if (cause == SRPT_CAUSE_BAD_ACTION)
		event_add_plain(evidence, "login-action");
	else if (cause == SRPT_CAUSE_IU_TOO_SMALL)
		event_add_plain(evidence, "login-iu-too-small");
}

void iu_login_rsp(struct evidence *evidence, struct finding *listing, const u8 *bytes)
{
	static const struct wire_field fields[] = {
		TAG,
		MEMBER("request limit", AS_SIGNED, srpt_wire_login_rsp, credits),
		MEMBER("largest IU to the target", AS_DECIMAL, srpt_wire_login_rsp, max_it_iu),
		MEMBER("largest IU from the target", AS_DECIMAL, srpt_wire_login_rsp, max_ti_iu),
		MEMBER("formats", AS_HEX, srpt_wire_login_rsp, formats),
		MEMBER("flags", AS_HEX, srpt_wire_login_rsp, flags),
		{}
	};
	const struct srpt_wire_login_rsp *rsp = (const void *)bytes;

	fields_list(listing, fields, bytes, sizeof(*rsp));
	if ((int32_t)be32_to_cpu(rsp->credits) < MIN_CREDITS)
		event_add_plain(evidence, "login-credits");
	if (!(be16_to_cpu(rsp->formats) & KNOWN_FORMATS))
		event_add_plain(evidence, "login-formats");
	if (be32_to_cpu(rsp->max_ti_iu) < sizeof(struct srpt_wire_rsp))
		event_add_plain(evidence, "login-rsp-size");
}

void iu_login_rej(struct evidence *evidence, struct finding *listing, const u8 *bytes)
{
	static const struct wire_field fields[] = {
		TAG,
		MEMBER("SRP reason", AS_HEX, srpt_wire_login_rej, reason),
		MEMBER("formats", AS_HEX, srpt_wire_login_rej, formats),
		{}
	};
	const struct srpt_wire_login_rej *rej = (const void *)bytes;

	fields_list(listing, fields, bytes, sizeof(*rej));
	event_add_code(evidence, "login-rejected", be32_to_cpu(rej->reason), NULL);
}

static void check_cmd(struct evidence *evidence, enum srpt_verdict verdict,
		      const struct srpt_iu *iu)
{
	if (verdict == SRPT_IU_BAD_ATTR)
		event_add_plain(evidence, "cmd-attribute");
	else if (verdict == SRPT_IU_ILLEGAL)
		event_add_plain(evidence, "cmd-illegal");
	else if (verdict == SRPT_IU_FATAL && iu->logout_reason == SRPT_LOGOUT_BAD_LENGTH)
		event_add_plain(evidence, "cmd-length");
	else if (verdict == SRPT_IU_FATAL)
		event_add_plain(evidence, "cmd-format");
}

static void decode_cmd(struct evidence *evidence, struct finding *listing, const u8 *bytes,
		       size_t len)
{
	static const struct wire_field fields[] = {
		TAG,
		MEMBER("LUN field", AS_BYTES, srpt_wire_cmd, lun),
		MEMBER("CDB", AS_BYTES, srpt_wire_cmd, cdb),
		{ "task attribute", AS_DECIMAL, offsetof(struct srpt_wire_cmd, task_attr), 1, 0,
		  3 },
		{ "data-out format", AS_DECIMAL, offsetof(struct srpt_wire_cmd, formats), 1, 4, 4 },
		{ "data-in format", AS_DECIMAL, offsetof(struct srpt_wire_cmd, formats), 1, 0, 4 },
		{}
	};
	size_t needed = cmd_len((const void *)bytes);
	enum srpt_verdict verdict;
	struct srpt_iu iu;
	enum srpt_dir dir;

	/* The login, which gives the offset of immediate data, is not at hand: assume the least. */
	verdict = srpt_iu_parse(bytes, len, needed, &iu);
	fields_list(listing, fields, bytes, len);
	check_cmd(evidence, verdict, &iu);
	if (verdict != SRPT_IU_VALID || !iu.data_len)
		return;
	finding_field(listing, "data", "%u bytes %s the target", iu.data_len,
		      iu.dir == SRPT_DIR_OUT ? "to" : "from");
	finding_field(listing, "descriptors", "%u%s", iu.nr_descs,
		      iu.table ? ", to be fetched from the initiator" : "");
	dir = srpt_cdb_dir(iu.cdb);
	if (dir != SRPT_DIR_NONE && dir != iu.dir)
		event_add_plain(evidence, "cmd-direction");
}

static void decode_tsk_mgmt(struct finding *listing, const u8 *bytes, size_t len)
{
	static const struct wire_field fields[] = {
		TAG,
		MEMBER("tag of the task", AS_BYTES, srpt_wire_tsk_mgmt, task_tag),
		{}
	};
	struct srpt_iu iu;

	srpt_iu_parse(bytes, len, 0, &iu);
	fields_list(listing, fields, bytes, len);
	finding_field(listing, "LUN", "%llu", iu.lun);
	finding_field(listing, "function", "0x%02x (%s)", iu.function, srpt_tmf_name(iu.function));
}

static void list_sense(struct finding *listing, const u8 *sense, size_t len)
{
	/* Descriptor format, then fixed format. */
	if (len >= 4 && (sense[0] & 0x7e) == 0x72)
		finding_field(listing, "sense key/ASC/ASCQ", "%02x/%02x/%02x", sense[1] & 0x0f,
			      sense[2], sense[3]);
	else if (len >= 14)
		finding_field(listing, "sense key/ASC/ASCQ", "%02x/%02x/%02x", sense[2] & 0x0f,
			      sense[12], sense[13]);
}

static void decode_rsp(struct evidence *evidence, struct finding *listing, const u8 *bytes,
		       size_t len)
{
	static const struct wire_field fields[] = {
		TAG,
		MEMBER("request limit delta", AS_SIGNED, srpt_wire_rsp, credits),
		MEMBER("flags", AS_HEX, srpt_wire_rsp, flags),
		MEMBER("SCSI status", AS_HEX, srpt_wire_rsp, status),
		MEMBER("data-out residual", AS_DECIMAL, srpt_wire_rsp, out_residual),
		MEMBER("data-in residual", AS_DECIMAL, srpt_wire_rsp, in_residual),
		MEMBER("sense length", AS_DECIMAL, srpt_wire_rsp, sense_len),
		MEMBER("response length", AS_DECIMAL, srpt_wire_rsp, response_len),
		{}
	};
	const struct srpt_wire_rsp *rsp = (const void *)bytes;
	u32 response_len = be32_to_cpu(rsp->response_len);

	fields_list(listing, fields, bytes, len);
	if (response_len && !(rsp->flags & SRPT_RSP_RSPVALID))
		event_add_plain(evidence, "rsp-stray-length");
	if (rsp->flags & (rsp->flags >> 1) & (SRPT_RSP_DOOVER | SRPT_RSP_DIOVER))
		event_add_plain(evidence, "rsp-residual");
	if (rsp_len(rsp) > len) {
		event_add_plain(evidence, "rsp-length");
		return;
	}
	if (response_len >= 4)
		finding_field(listing, "response code", "%u", bytes[sizeof(*rsp) + 3]);
	if (rsp->flags & SRPT_RSP_SNSVALID)
		list_sense(listing, bytes + sizeof(*rsp) + response_len,
			   be32_to_cpu(rsp->sense_len));
}

static void decode_logout_or_request(struct evidence *evidence, struct finding *listing,
				     const u8 *bytes)
{
	const struct srpt_wire_header *header = (const void *)bytes;
	u32 number = be32_to_cpu(header->reason);

	if (header->opcode == SRPT_OP_T_LOGOUT) {
		finding_field(listing, "reason", "%u (%s)", number,
			      srpt_logout_reason_name(number));
		event_add_words(evidence, "target-logout", "", srpt_logout_reason_name(number));
	} else if (header->opcode == SRPT_OP_CRED_REQ || header->opcode == SRPT_OP_AER_REQ) {
		finding_field(listing, "request limit delta", "%d", (int32_t)number);
		event_add_words(evidence, "target-request", srpt_opcode_name(header->opcode), "");
	}
}

void iu_decode(struct evidence *evidence, const u8 *bytes, size_t len, const char *form)
{
	const struct srpt_wire_header *header = (const void *)bytes;
	bool rdma_cm = is_rdma_login_req(bytes, len);
	u8 opcode = rdma_cm ? SRPT_OP_LOGIN_REQ : header->opcode;
	struct report *report = evidence->report;
	struct finding *listing;

	listing = report_add(report, LEVEL_NOTE, "iu", "SRP %s on line %zu",
			     srpt_opcode_name(opcode), report->line);
	say_evidence(listing, "%zu bytes %s", len, form);
	say_likely(listing,
		   "An IU has no signature; the opcode, length and reserved bytes fit this one.");
	if (opcode == SRPT_OP_LOGIN_REQ)
		iu_login_req(evidence, listing, bytes, rdma_cm);
	else if (opcode == SRPT_OP_LOGIN_RSP)
		iu_login_rsp(evidence, listing, bytes);
	else if (opcode == SRPT_OP_LOGIN_REJ)
		iu_login_rej(evidence, listing, bytes);
	else if (opcode == SRPT_OP_CMD)
		decode_cmd(evidence, listing, bytes, len);
	else if (opcode == SRPT_OP_TSK_MGMT)
		decode_tsk_mgmt(listing, bytes, len);
	else if (opcode == SRPT_OP_RSP)
		decode_rsp(evidence, listing, bytes, len);
	else
		decode_logout_or_request(evidence, listing, bytes);
}
