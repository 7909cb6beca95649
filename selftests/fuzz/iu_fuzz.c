// SPDX-License-Identifier: GPL-2.0
/*
 * Any bytes on an open channel. What the parser calls valid must be safe to
 * use as the driver uses it, with no further check.
 */
#include "fuzz.h"
#include "srpt_wire.h"

struct settings {
	u8 imm_offset;
	/* The outcome to build a response for. */
	u8 residual_flag;
	u8 sense_len;
	u8 has_code;
};

struct input {
	const u8 *bytes;
	size_t len;
};

static void check_inside(struct input in, const void *part, u64 len)
{
	const u8 *start = part;

	assert(start >= in.bytes && (u64)(start - in.bytes) + len <= in.len);
}

static u64 table_sum(const void *table, u32 entries)
{
	u64 sum = 0;

	for (size_t i = 0; i < entries; i++)
		sum += fuzz_be(table, 16 * i + 12, 4);
	return sum;
}

/* The tail of the input stands in for the table that RDMA would fetch. */
static void check_external_table(struct input in, const struct srpt_iu *iu)
{
	size_t len = (size_t)16 * iu->nr_descs;
	const void *table;

	check_inside(in, iu->table, 16);
	assert(fuzz_be(iu->table, 12, 4) == len);
	if (len > in.len)
		return;
	table = in.bytes + in.len - len;
	assert(srpt_table_valid(table, iu->nr_descs, iu->data_len) ==
	       (table_sum(table, iu->nr_descs) == iu->data_len));
}

static void check_data(struct input in, const struct srpt_iu *iu, u32 imm_offset)
{
	assert(!!iu->descs + !!iu->table + !!iu->imm == !!iu->data_len);
	assert(iu->data_len <= SRPT_MAX_TRANSFER_BYTES && iu->nr_descs <= SRPT_MAX_TABLE_ENTRIES);
	if (!iu->data_len)
		assert(iu->dir == SRPT_DIR_NONE);
	else
		assert(iu->dir == (in.bytes[5] >> 4 ? SRPT_DIR_OUT : SRPT_DIR_IN));

	if (iu->descs) {
		check_inside(in, iu->descs, (u64)16 * iu->nr_descs);
		assert(table_sum(iu->descs, iu->nr_descs) == iu->data_len);
	} else if (iu->table) {
		check_external_table(in, iu);
	} else if (iu->imm) {
		assert(imm_offset && iu->imm == in.bytes + imm_offset && iu->dir == SRPT_DIR_OUT);
		check_inside(in, iu->imm, iu->data_len);
	}
}

static void check_command(struct input in, const struct srpt_iu *iu, u32 imm_offset)
{
	size_t supplied = 16 + (in.bytes[31] & 0xfc);

	assert(iu->cdb == in.bytes + 32);
	check_inside(in, iu->cdb, supplied);
	assert(iu->cdb[0] != 0x7f || iu->cdb[7] + 8U <= supplied);
	assert(iu->task_attr <= 2 || iu->task_attr == 4);
	assert(!(in.bytes[5] >> 4) || !(in.bytes[5] & 0x0f));
	assert(srpt_cdb_dir(iu->cdb) != SRPT_DIR_OUT || !srpt_cdb_preserves_medium(iu->cdb));
	check_data(in, iu, imm_offset);
}

static void check_response(const u8 *request, u64 tag, const struct settings *set)
{
	static const u8 flags[] = { 0, 0x04, 0x08, 0x10, 0x20 };
	static const u8 sense[SRPT_MAX_SENSE_BYTES];
	struct srpt_result result = {
		.residual = 1,
		.residual_flag = flags[set->residual_flag % ARRAY_SIZE(flags)],
		.sense_len = set->sense_len,
		.has_code = set->has_code & 1,
	};
	u8 rsp[SRPT_MAX_RSP_BYTES];
	u32 len = srpt_rsp_build(rsp, tag, 1, &result, sense);

	assert(len <= sizeof(rsp) && len % 4 == 0);
	assert(36 + fuzz_be(rsp, 28, 4) + fuzz_be(rsp, 32, 4) <= len);
	assert(fuzz_be(rsp, 8, 8) == fuzz_be(request, 8, 8));
	assert(fuzz_be(rsp, 20, 4) == !!(rsp[18] & 0x0c));
	assert(fuzz_be(rsp, 24, 4) == !!(rsp[18] & 0x30));
	assert(!!fuzz_be(rsp, 28, 4) == !!(rsp[18] & 0x02));
	assert(fuzz_be(rsp, 32, 4) == (rsp[18] & 0x01 ? 4 : 0));
}

/* The engine keeps only an IU's header in one piece, so the parser must read no more. */
static void check_header(struct input in, u32 imm_offset, enum srpt_verdict verdict)
{
	struct srpt_iu iu;
	size_t len;
	u8 *header;

	if (in.len < sizeof(struct srpt_wire_cmd))
		return;
	len = srpt_iu_header_bytes(in.bytes);
	assert(len <= SRPT_MAX_HEADER_BYTES);
	if (len >= in.len)
		return;
	header = malloc(len);
	assert(header);
	assert(srpt_iu_parse(memcpy(header, in.bytes, len), in.len, imm_offset, &iu) == verdict);
	free(header);
}

static void receive(struct input in, const struct settings *set)
{
	/* Negotiation grants no other offsets. */
	u32 imm_offset = set->imm_offset >= SRPT_MIN_IMM_OFFSET ? set->imm_offset : 0;
	struct srpt_iu iu;
	enum srpt_verdict verdict = srpt_iu_parse(in.bytes, in.len, imm_offset, &iu);

	check_header(in, imm_offset, verdict);
	if (verdict == SRPT_IU_FATAL) {
		assert(iu.logout_reason && srpt_logout_reason_name(iu.logout_reason));
		return;
	}
	assert(in.len >= 16 && iu.opcode == in.bytes[0] && iu.opcode >= 1 && iu.opcode <= 3);
	assert(iu.opcode == SRPT_OP_I_LOGOUT || in.len >= 48);
	assert(iu.opcode == SRPT_OP_CMD || verdict == SRPT_IU_VALID);
	if (iu.opcode == SRPT_OP_CMD && verdict == SRPT_IU_VALID)
		check_command(in, &iu, imm_offset);
	check_response(in.bytes, iu.tag, set);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t len)
{
	struct settings settings;
	u8 *bytes = fuzz_split(data, &len, &settings, sizeof(settings));

	if (bytes)
		receive((struct input){ bytes, len }, &settings);
	free(bytes);
	return 0;
}
