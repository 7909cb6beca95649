// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "iu.h"

struct cdb cdb_rw(enum direction dir, u32 lba, u32 bytes)
{
	struct cdb cdb = CDB(dir == IN ? 0x28 : 0x2a);

	put_be(cdb.bytes, 2, 4, lba);
	put_be(cdb.bytes, 7, 2, bytes / BLOCK);
	return cdb;
}

static u8 *iu_append(struct iu *iu, size_t len)
{
	REQUIRE(iu->len + len <= sizeof(iu->bytes), "the IU is too long to build");
	iu->len += len;
	return memset(iu->bytes + iu->len - len, 0, len);
}

void iu_header(struct iu *iu, u8 opcode, u64 tag, size_t len)
{
	iu->len = 0;
	iu_append(iu, len);
	iu->bytes[0] = opcode;
	put_be(iu->bytes, 8, 8, tag);
}

u64 iu_tag(const struct iu *iu)
{
	return get_be(iu->bytes, 8, 8);
}

void iu_cmd(struct iu *iu, u64 tag, u8 lun, struct cdb cdb)
{
	iu_header(iu, OP_CMD, tag, 48);
	iu->bytes[21] = lun;
	memcpy(iu->bytes + AT_CDB, cdb.bytes, sizeof(cdb.bytes));
}

void iu_tsk_mgmt(struct iu *iu, u64 tag, u8 lun, u8 function, u64 task)
{
	iu_header(iu, OP_TSK_MGMT, tag, 48);
	iu->bytes[21] = lun;
	iu->bytes[30] = function;
	put_be(iu->bytes, 32, 8, task);
}

void iu_extra_cdb(struct iu *iu, const u8 *bytes, size_t len)
{
	iu->bytes[AT_EXTRA_CDB] = len;
	memcpy(iu_append(iu, len), bytes, len);
}

void desc_put(u8 *to, struct desc desc)
{
	put_be(to, 0, 8, desc.address);
	put_be(to, 8, 4, desc.rkey);
	put_be(to, 12, 4, desc.len);
}

static void iu_format(struct iu *iu, enum direction dir, u8 format, u8 count)
{
	iu->bytes[AT_FORMATS] |= dir == OUT ? format << 4 : format;
	iu->bytes[dir == OUT ? 6 : 7] = count;
}

void iu_direct(struct iu *iu, enum direction dir, struct desc desc)
{
	iu_format(iu, dir, 1, 0);
	desc_put(iu_append(iu, 16), desc);
}

void iu_indirect(struct iu *iu, enum direction dir, struct desc table, u32 total,
		 const struct desc *entries, u8 count)
{
	iu_format(iu, dir, 2, count);
	desc_put(iu_append(iu, 16), table);
	put_be(iu_append(iu, 4), 0, 4, total);
	while (count--)
		desc_put(iu_append(iu, 16), *entries++);
}

/* Linux leaves stale bytes between the descriptor and the data. */
void iu_immediate(struct iu *iu, size_t offset, const u8 *data, u32 len)
{
	size_t gap;

	iu_format(iu, OUT, 3, 0);
	put_be(iu_append(iu, 4), 0, 4, len);
	gap = offset > iu->len ? offset - iu->len : 0;
	memset(iu_append(iu, gap), 0xee, gap);
	memcpy(iu_append(iu, len), data, len);
}

static u32 sense_parse(const u8 *sense, u32 len)
{
	REQUIRE(len >= 8 && len == 8U + sense[7], "%u bytes of sense are not whole", len);
	if ((sense[0] & 0x7e) == 0x72)
		return get_be(sense, 1, 3) & 0x0fffff;
	REQUIRE((sense[0] & 0x7e) == 0x70 && len >= 14, "sense of format %#x", sense[0]);
	return (sense[2] & 0x0f) << 16 | get_be(sense, 12, 2);
}

void rsp_parse(struct rsp *rsp, const u8 *bytes, size_t len)
{
	u64 out, in, response_len, used;

	REQUIRE(len >= 36, "an RSP of %zu bytes", len);
	out = get_be(bytes, 20, 4);
	in = get_be(bytes, 24, 4);
	response_len = get_be(bytes, 32, 4);
	*rsp = (struct rsp){
		.tag = get_be(bytes, 8, 8),
		.delta = (int32_t)get_be(bytes, 4, 4),
		.flags = bytes[18],
		.status = bytes[19],
		.code = -1,
		.residual = out | in,
		.sense_len = get_be(bytes, 28, 4),
	};
	used = 36 + response_len + rsp->sense_len;

	REQUIRE(!get_be(bytes, 1, 3) && !get_be(bytes, 16, 2) && rsp->flags < 0x40,
		"an RSP has SOLNT or reserved bits set");
	REQUIRE(rsp->delta > 0, "an RSP returns %d credits", rsp->delta);
	REQUIRE(used <= len && len < used + 4 && !get_be(bytes, used, len - used),
		"an RSP of %zu bytes states %zu, or its padding is not zero", len, (size_t)used);
	REQUIRE(response_len == (rsp->flags & RSPVALID ? 4 : 0) &&
		!rsp->sense_len == !(rsp->flags & SNSVALID) &&
		!out == !(rsp->flags & (DOOVER | DOUNDER)) &&
		!in == !(rsp->flags & (DIOVER | DIUNDER)) &&
		__builtin_popcount(rsp->flags >> 2) <= 1,
		"RSP flags %#x disagree with its lengths and residuals", rsp->flags);
	REQUIRE(rsp->status != CHECK_CONDITION || rsp->sense_len, "CHECK CONDITION with no sense");

	if (response_len)
		rsp->code = get_be(bytes, 36, 4);
	if (rsp->sense_len)
		rsp->sense = sense_parse(bytes + 36 + response_len, rsp->sense_len);
}
