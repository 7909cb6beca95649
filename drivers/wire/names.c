// SPDX-License-Identifier: GPL-2.0
/* Names for the numbers on the wire. */

#include "srpt_layout.h"
#include "srpt_names.h"

/* A table of these ends with a NULL name. */
struct srpt_name {
	u32 number;
	const char *name;
};

static const char *srpt_name_find(const struct srpt_name *table, u32 number)
{
	for (; table->name; table++)
		if (table->number == number)
			return table->name;
	return "unknown";
}

const char *srpt_rej_code_name(u32 code)
{
	static const struct srpt_name names[] = {
		{ SRPT_REJ_CANNOT_ESTABLISH, "cannot establish channel" },
		{ SRPT_REJ_NO_RESOURCES, "no resources" },
		{ SRPT_REJ_IU_TOO_LARGE, "IU length too large" },
		{ SRPT_REJ_CANNOT_ASSOCIATE, "cannot associate channel with nexus" },
		{ SRPT_REJ_FORMAT, "descriptor format unsupported" },
		{ SRPT_REJ_NO_MULTICHANNEL, "multichannel unsupported" },
		{ SRPT_REJ_CHANNEL_LIMIT, "channel limit reached" },
		{}
	};

	return srpt_name_find(names, code);
}

const char *srpt_cm_rej_name(u32 reason)
{
	static const struct srpt_name names[] = {
		{ 1, "no QP available" },
		{ 2, "no EE context available" },
		{ 3, "no resources" },
		{ 4, "timeout" },
		{ 5, "unsupported request" },
		{ 6, "bad communication ID" },
		{ 7, "bad communication instance" },
		{ 8, "nobody listens on that service ID" },
		{ 9, "bad transport type" },
		{ 10, "stale connection" },
		{ 11, "no such RDC" },
		{ 12, "bad GID" },
		{ 13, "bad LID" },
		{ 14, "bad service level" },
		{ 15, "bad traffic class" },
		{ 16, "bad hop limit" },
		{ 17, "bad packet rate" },
		{ 18, "bad alternate GID" },
		{ 19, "bad alternate LID" },
		{ 20, "bad alternate service level" },
		{ 21, "bad alternate traffic class" },
		{ 22, "bad alternate hop limit" },
		{ 23, "bad alternate packet rate" },
		{ 24, "port and CM redirected" },
		{ 25, "port redirected" },
		{ 26, "bad MTU" },
		{ 27, "too few responder resources" },
		{ 28, "consumer reject" },
		{ 29, "bad RNR retry count" },
		{ 30, "duplicate communication ID" },
		{ 31, "bad class version" },
		{ 32, "bad flow label" },
		{ 33, "bad alternate flow label" },
		{ 35, "vendor option unsupported" },
		{}
	};

	return srpt_name_find(names, reason);
}

const char *srpt_logout_reason_name(u32 reason)
{
	static const struct srpt_name names[] = {
		{ SRPT_LOGOUT_NO_REASON, "no reason given" },
		{ SRPT_LOGOUT_IDLE, "idle channel reclaimed" },
		{ SRPT_LOGOUT_BAD_OPCODE, "invalid opcode" },
		{ SRPT_LOGOUT_STRAY_RESPONSE, "response with no request outstanding" },
		{ SRPT_LOGOUT_DISPLACED, "displaced by a new login" },
		{ SRPT_LOGOUT_BAD_OUT_FORMAT, "bad data-out format" },
		{ SRPT_LOGOUT_BAD_IN_FORMAT, "bad data-in format" },
		{ SRPT_LOGOUT_BAD_LENGTH, "wrong length for the IU type" },
		{}
	};

	return srpt_name_find(names, reason);
}

const char *srpt_opcode_name(u32 opcode)
{
	static const struct srpt_name names[] = {
		{ SRPT_OP_LOGIN_REQ, "LOGIN_REQ" },
		{ SRPT_OP_TSK_MGMT, "TSK_MGMT" },
		{ SRPT_OP_CMD, "CMD" },
		{ SRPT_OP_I_LOGOUT, "I_LOGOUT" },
		{ SRPT_OP_CRED_RSP, "CRED_RSP" },
		{ SRPT_OP_AER_RSP, "AER_RSP" },
		{ SRPT_OP_T_LOGOUT, "T_LOGOUT" },
		{ SRPT_OP_CRED_REQ, "CRED_REQ" },
		{ SRPT_OP_AER_REQ, "AER_REQ" },
		{ SRPT_OP_LOGIN_RSP, "LOGIN_RSP" },
		{ SRPT_OP_RSP, "RSP" },
		{ SRPT_OP_LOGIN_REJ, "LOGIN_REJ" },
		{}
	};

	return srpt_name_find(names, opcode);
}

const char *srpt_tmf_name(u32 function)
{
	static const struct srpt_name names[] = {
		{ SRPT_TMF_ABORT_TASK, "ABORT TASK" },
		{ SRPT_TMF_ABORT_TASK_SET, "ABORT TASK SET" },
		{ SRPT_TMF_CLEAR_TASK_SET, "CLEAR TASK SET" },
		{ SRPT_TMF_LUN_RESET, "LOGICAL UNIT RESET" },
		{ SRPT_TMF_CLEAR_ACA, "CLEAR ACA" },
		{}
	};

	return srpt_name_find(names, function);
}
