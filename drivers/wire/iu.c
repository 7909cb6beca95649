// SPDX-License-Identifier: GPL-2.0
/* The IUs of an open channel: requests in, responses out. */

#include "srpt_wire.h"

#define SRPT_EXTRA_CDB_MASK	0xfc
#define SRPT_TASK_ATTR_MASK	0x07
#define SRPT_VARIABLE_CDB	0x7f
#define SRPT_RESPONSE_BYTES	4

static_assert(sizeof(struct srpt_wire_tsk_mgmt) <= sizeof(struct srpt_wire_cmd), "TSK_MGMT");

static enum srpt_verdict srpt_iu_fatal(struct srpt_iu *iu, enum srpt_logout_reason reason)
{
	iu->logout_reason = reason;
	return SRPT_IU_FATAL;
}

/* Like scsilun_to_int(): four big-endian 16-bit levels, the first least significant. */
static u64 srpt_lun_read(const u8 *lun)
{
	u64 raw;

	memcpy(&raw, lun, sizeof(raw));
	if (!raw)
		return 0;
	return (u64)(lun[0] << 8 | lun[1]) | (u64)(lun[2] << 8 | lun[3]) << 16 |
	       (u64)(lun[4] << 8 | lun[5]) << 32 | (u64)(lun[6] << 8 | lun[7]) << 48;
}

static size_t srpt_desc_bytes(u8 format, u8 count)
{
	switch (format) {
	case SRPT_FORMAT_DIRECT:
		return sizeof(struct srpt_wire_desc);
	case SRPT_FORMAT_INDIRECT:
		return sizeof(struct srpt_wire_indirect) + count * sizeof(struct srpt_wire_desc);
	case SRPT_FORMAT_IMMEDIATE:
		return sizeof(__be32);
	default:
		return 0;
	}
}

static inline size_t srpt_cmd_header_bytes(const struct srpt_wire_cmd *cmd)
{
	return sizeof(*cmd) + (cmd->extra_cdb & SRPT_EXTRA_CDB_MASK) +
	       srpt_desc_bytes(cmd->formats >> 4, cmd->out_count) +
	       srpt_desc_bytes(cmd->formats & 0x0f, cmd->in_count);
}

bool srpt_table_valid(const struct srpt_wire_desc *descs, u32 nr_descs, u32 data_len)
{
	u64 sum = 0;
	u32 i;

	for (i = 0; i < nr_descs; i++)
		sum += be32_to_cpu(descs[i].length);
	return sum == data_len;
}

static bool srpt_indirect_parse(const struct srpt_wire_indirect *indirect, u8 count,
				struct srpt_iu *iu)
{
	u32 table_bytes = be32_to_cpu(indirect->table.length);

	iu->data_len = be32_to_cpu(indirect->length);
	iu->nr_descs = table_bytes / sizeof(struct srpt_wire_desc);
	if (!table_bytes || table_bytes % sizeof(struct srpt_wire_desc) ||
	    iu->nr_descs < count || iu->nr_descs > SRPT_MAX_TABLE_ENTRIES)
		return false;

	if (iu->nr_descs > count) {
		iu->table = &indirect->table;
		return true;
	}
	iu->descs = (const struct srpt_wire_desc *)(indirect + 1);
	return srpt_table_valid(iu->descs, iu->nr_descs, iu->data_len);
}

/* The descriptor at @desc is known to lie within the IU. */
static bool srpt_buffer_parse(const u8 *desc, u8 format, u8 count, struct srpt_iu *iu)
{
	if (format == SRPT_FORMAT_DIRECT) {
		iu->descs = (const struct srpt_wire_desc *)desc;
		iu->nr_descs = 1;
		iu->data_len = be32_to_cpu(iu->descs->length);
	} else if (format == SRPT_FORMAT_INDIRECT &&
		   !srpt_indirect_parse((const struct srpt_wire_indirect *)desc, count, iu)) {
		return false;
	}
	return iu->data_len <= SRPT_MAX_TRANSFER_BYTES;
}

static bool srpt_task_attr_valid(u8 attr)
{
	return attr <= SRPT_TASK_ORDERED || attr == SRPT_TASK_ACA;
}

static enum srpt_verdict srpt_cmd_parse(const u8 *data, size_t len, u32 imm_offset,
					struct srpt_iu *iu)
{
	const struct srpt_wire_cmd *cmd = (const struct srpt_wire_cmd *)data;
	u8 out = cmd->formats >> 4, in = cmd->formats & 0x0f;
	size_t extra_cdb = cmd->extra_cdb & SRPT_EXTRA_CDB_MASK;
	size_t start = sizeof(*cmd) + extra_cdb, end;

	if (out > SRPT_FORMAT_IMMEDIATE || (out == SRPT_FORMAT_IMMEDIATE && !imm_offset))
		return srpt_iu_fatal(iu, SRPT_LOGOUT_BAD_OUT_FORMAT);
	if (in > SRPT_FORMAT_INDIRECT)
		return srpt_iu_fatal(iu, SRPT_LOGOUT_BAD_IN_FORMAT);

	end = srpt_cmd_header_bytes(cmd);
	if (end > len)
		return srpt_iu_fatal(iu, SRPT_LOGOUT_BAD_LENGTH);

	if (out == SRPT_FORMAT_IMMEDIATE) {
		__be32 imm_len;

		memcpy(&imm_len, data + start, sizeof(imm_len));
		iu->data_len = be32_to_cpu(imm_len);
		if (end > imm_offset || (u64)imm_offset + iu->data_len > len)
			return srpt_iu_fatal(iu, SRPT_LOGOUT_BAD_LENGTH);
		iu->imm = data + imm_offset;
	}

	iu->lun = srpt_lun_read(cmd->lun);
	iu->cdb = data + offsetof(struct srpt_wire_cmd, cdb);
	iu->task_attr = cmd->task_attr & SRPT_TASK_ATTR_MASK;

	if (!srpt_task_attr_valid(iu->task_attr))
		return SRPT_IU_BAD_ATTR;
	/* LIO has no bidirectional commands. */
	if (out && in)
		return SRPT_IU_ILLEGAL;
	if (iu->cdb[0] == SRPT_VARIABLE_CDB && iu->cdb[7] + 8U > sizeof(cmd->cdb) + extra_cdb)
		return SRPT_IU_ILLEGAL;
	if (!srpt_buffer_parse(data + start, out | in, out ? cmd->out_count : cmd->in_count, iu))
		return SRPT_IU_ILLEGAL;

	if (iu->data_len) {
		iu->dir = out ? SRPT_DIR_OUT : SRPT_DIR_IN;
	} else {
		iu->descs = NULL;
		iu->table = NULL;
		iu->imm = NULL;
		iu->nr_descs = 0;
	}
	return SRPT_IU_VALID;
}

/*
 * How much of an IU srpt_iu_parse() and the users of its result may read, if it is that
 * long. Immediate data does not count. @data has at least the fixed part of a CMD.
 */
u32 srpt_iu_header_bytes(const void *data)
{
	const struct srpt_wire_cmd *cmd = data;
	size_t bytes = cmd->opcode == SRPT_OP_CMD ? srpt_cmd_header_bytes(cmd) : sizeof(*cmd);

	/* Only a command with two buffers is longer, and it is refused unread. */
	return bytes < SRPT_MAX_HEADER_BYTES ? bytes : SRPT_MAX_HEADER_BYTES;
}

/**
 * srpt_iu_parse() - check and decode an IU that arrived on an open channel
 * @data: the IU
 * @len: the byte count of its receive completion
 * @imm_offset: where immediate data starts, or 0 if none was granted
 * @iu: the result. Only @iu->opcode and @iu->tag mean anything for an IU that
 *	is not valid.
 *
 * Return: what to do with the IU.
 */
enum srpt_verdict srpt_iu_parse(const void *data, size_t len, u32 imm_offset,
				struct srpt_iu *iu)
{
	const struct srpt_wire_tsk_mgmt *tsk = data;
	const struct srpt_wire_header *header = data;

	*iu = (struct srpt_iu){};
	if (len < sizeof(*header))
		return srpt_iu_fatal(iu, SRPT_LOGOUT_BAD_LENGTH);
	iu->opcode = header->opcode;
	iu->tag = header->tag;

	switch (iu->opcode) {
	case SRPT_OP_CMD:
		if (len < sizeof(struct srpt_wire_cmd))
			return srpt_iu_fatal(iu, SRPT_LOGOUT_BAD_LENGTH);
		return srpt_cmd_parse(data, len, imm_offset, iu);
	case SRPT_OP_TSK_MGMT:
		if (len < sizeof(*tsk))
			return srpt_iu_fatal(iu, SRPT_LOGOUT_BAD_LENGTH);
		iu->lun = srpt_lun_read(tsk->lun);
		iu->function = tsk->function;
		iu->task_tag = tsk->task_tag;
		return SRPT_IU_VALID;
	case SRPT_OP_I_LOGOUT:
		return SRPT_IU_VALID;
	case SRPT_OP_CRED_RSP:
	case SRPT_OP_AER_RSP:
		/* We send no request that these could answer. */
		return srpt_iu_fatal(iu, SRPT_LOGOUT_STRAY_RESPONSE);
	default:
		return srpt_iu_fatal(iu, SRPT_LOGOUT_BAD_OPCODE);
	}
}

u32 srpt_rsp_build(void *buf, u64 tag, u32 credits, const struct srpt_result *result,
		   const u8 *sense)
{
	struct srpt_wire_rsp *rsp = buf;
	u32 len = sizeof(*rsp);
	u8 *bytes = buf;

	*rsp = (struct srpt_wire_rsp){
		.opcode = SRPT_OP_RSP,
		.credits = cpu_to_be32(credits),
		.tag = tag,
		.flags = result->residual_flag,
		.status = result->status,
	};
	if (result->residual_flag & (SRPT_RSP_DOOVER | SRPT_RSP_DOUNDER))
		rsp->out_residual = cpu_to_be32(result->residual);
	else if (result->residual_flag)
		rsp->in_residual = cpu_to_be32(result->residual);

	if (result->has_code) {
		rsp->flags |= SRPT_RSP_RSPVALID;
		rsp->response_len = cpu_to_be32(SRPT_RESPONSE_BYTES);
		memset(bytes + len, 0, SRPT_RESPONSE_BYTES);
		len += SRPT_RESPONSE_BYTES;
		bytes[len - 1] = result->code;
	}
	if (result->sense_len) {
		u32 room = SRPT_MAX_RSP_BYTES - len;
		u32 sense_len = result->sense_len < room ? result->sense_len : room;

		rsp->flags |= SRPT_RSP_SNSVALID;
		rsp->sense_len = cpu_to_be32(sense_len);
		memcpy(bytes + len, sense, sense_len);
		len += sense_len;
		while (len % 4)
			bytes[len++] = 0;
	}
	return len;
}

u32 srpt_logout_build(void *buf, enum srpt_logout_reason reason)
{
	struct srpt_wire_header *logout = buf;

	*logout = (struct srpt_wire_header){
		.opcode = SRPT_OP_T_LOGOUT,
		.reason = cpu_to_be32(reason),
	};
	return sizeof(*logout);
}
