// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "steps.h"

static u32 pattern_word(size_t index, u32 seed)
{
	return (index + 1) * 2654435761U ^ seed * 0x01010101U;
}

void pattern_fill(u8 *bytes, size_t len, u32 seed)
{
	for (size_t i = 0; i < len / 4; i++)
		memcpy(bytes + 4 * i, &(u32){ pattern_word(i, seed) }, 4);
}

bool pattern_is(const u8 *bytes, size_t len, u32 seed)
{
	for (size_t i = 0; i < len / 4; i++)
		if (memcmp(bytes + 4 * i, &(u32){ pattern_word(i, seed) }, 4))
			return false;
	return true;
}

bool all_bytes(const u8 *bytes, size_t len, u8 value)
{
	return !len || (bytes[0] == value && !memcmp(bytes, bytes + 1, len - 1));
}

static struct iu *next_iu(void)
{
	static struct iu ius[8];
	static size_t used;

	return &ius[used++ % COUNT(ius)];
}

struct iu *command(struct channel *ch, u8 lun, struct cdb cdb)
{
	struct iu *iu = next_iu();

	iu_cmd(iu, ++ch->last_tag, lun, cdb);
	return iu;
}

struct iu *command_with(struct channel *ch, u8 lun, struct cdb cdb, enum direction dir,
			u32 offset, u32 len)
{
	struct iu *iu = command(ch, lun, cdb);

	iu_direct(iu, dir, channel_desc(ch, offset, len));
	return iu;
}

struct iu *transfer(struct channel *ch, u8 lun, enum direction dir, u32 lba, u32 offset,
		    u32 len)
{
	return command_with(ch, lun, cdb_rw(dir, lba, len), dir, offset, len);
}

struct iu *immediate(struct channel *ch, u8 lun, struct cdb cdb, const u8 *data, u32 len)
{
	struct iu *iu = command(ch, lun, cdb);

	iu_immediate(iu, ch->login.imm_offset, data, len);
	return iu;
}

struct iu *reserve_out(struct channel *ch, u8 lun, u8 action, u64 key, u64 other_key)
{
	u8 list[24] = {};

	put_be(list, 0, 8, key);
	put_be(list, 8, 8, other_key);
	return immediate(ch, lun, CDB(0x5f, action, 5, [8] = sizeof(list)), list, sizeof(list));
}

struct iu *compare_and_write(struct channel *ch, u8 lun, u32 lba, u32 from, u32 to)
{
	struct cdb cdb = CDB(0x89, [13] = 1);
	u8 blocks[2 * BLOCK] = {};

	put_be(cdb.bytes, 2, 8, lba);
	put_be(blocks, 0, 4, from);
	put_be(blocks, BLOCK, 4, to);
	return immediate(ch, lun, cdb, blocks, sizeof(blocks));
}

struct iu *management(struct channel *ch, u8 lun, u8 function, u64 task)
{
	struct iu *iu = next_iu();

	iu_tsk_mgmt(iu, ++ch->last_tag, lun, function, task);
	return iu;
}

void add_table(struct channel *ch, struct iu *iu, enum direction dir, u32 table,
	       u32 entries, u32 piece, u8 count)
{
	struct desc first[255] = {};

	for (u32 i = 0; i < entries; i++) {
		struct desc desc = channel_desc(ch, (entries - 1 - i) * piece, piece);

		desc_put(ch->memory + table + 16 * i, desc);
		if (i < count)
			first[i] = desc;
	}
	iu_indirect(iu, dir, channel_desc(ch, table, 16 * entries), entries * piece, first,
		    count);
}

u64 submit(struct channel *ch, const struct iu *iu)
{
	channel_send(ch, iu);
	return iu_tag(iu);
}

struct rsp next_rsp(struct channel *ch)
{
	struct rsp rsp;

	REQUIRE(channel_receive(ch, &rsp, PATIENCE_MS), "no RSP; disconnected %d, T_LOGOUT %d",
		ch->disconnected, ch->logout);
	return rsp;
}

struct rsp await(struct channel *ch, u64 tag)
{
	struct rsp rsp = next_rsp(ch);

	REQUIRE(rsp.tag == tag, "an RSP with tag %#lx and status %#x, expected tag %#lx", rsp.tag,
		rsp.status, tag);
	return rsp;
}

struct rsp exchange(struct channel *ch, const struct iu *iu)
{
	struct rsp rsp;
	int tries = 64;

	do {
		rsp = await(ch, submit(ch, iu));
	} while (UNIT_ATTENTION(rsp) && --tries);
	return rsp;
}

void expect_good(struct rsp rsp)
{
	REQUIRE(rsp.status == GOOD && !rsp.flags, "tag %#lx: status %#x, flags %#x, sense %06x",
		rsp.tag, rsp.status, rsp.flags, rsp.sense);
}

void expect_sense(struct rsp rsp, u32 sense)
{
	REQUIRE(rsp.status == CHECK_CONDITION && rsp.sense == sense && rsp.code < 0,
		"tag %#lx: status %#x, code %d, sense %06x, expected sense %06x", rsp.tag,
		rsp.status, rsp.code, rsp.sense, sense);
}

void expect_code(struct rsp rsp, int code)
{
	REQUIRE(rsp.status == GOOD && rsp.flags == RSPVALID && rsp.code == code,
		"tag %#lx: status %#x, flags %#x, code %d, expected code %d", rsp.tag, rsp.status,
		rsp.flags, rsp.code, code);
}

void expect_silence(struct channel *ch, unsigned int ms)
{
	struct rsp rsp = {};

	REQUIRE(!channel_receive(ch, &rsp, ms), "an RSP with tag %#lx and status %#x is not due",
		rsp.tag, rsp.status);
	REQUIRE(!ch->disconnected && !ch->qp_failed && ch->logout < 0, "the channel has ended");
}

void expect_end(struct channel *ch, int logout)
{
	struct rsp rsp;

	REQUIRE(!channel_receive(ch, &rsp, PATIENCE_MS), "an RSP in place of a disconnect");
	REQUIRE(ch->disconnected, "no disconnect");
	/* Messages and the CM's events reach us by different ways. */
	if (ch->logout < 0 && logout >= 0)
		UNTIL(!channel_receive(ch, &rsp, 0) && ch->logout >= 0);
	REQUIRE(ch->logout == logout, "T_LOGOUT reason %d, expected %d", ch->logout, logout);
}

void expect_full_depth(struct channel *ch)
{
	REQUIRE(ch->credits == ch->granted, "%d of %d credits", ch->credits, ch->granted);
	make_ready(ch, LUN_RAM);
	for (int i = 0; i < ch->granted; i++)
		submit(ch, command(ch, LUN_RAM, CDB(0)));
	for (int i = 0; i < ch->granted; i++)
		expect_good(next_rsp(ch));
	REQUIRE(ch->credits == ch->granted, "%d of %d credits", ch->credits, ch->granted);
}

void make_ready(struct channel *ch, u8 lun)
{
	expect_good(exchange(ch, command(ch, lun, CDB(0))));
}

void write_pattern(struct channel *ch, u8 lun, u32 lba, u32 len, u32 seed)
{
	pattern_fill(ch->memory + SCRATCH, len, seed);
	expect_good(exchange(ch, transfer(ch, lun, OUT, lba, SCRATCH, len)));
}

const u8 *read_blocks(struct channel *ch, u8 lun, u32 lba, u32 len)
{
	memset(ch->memory + SCRATCH, POISON, len);
	expect_good(exchange(ch, transfer(ch, lun, IN, lba, SCRATCH, len)));
	return ch->memory + SCRATCH;
}

void expect_pattern(struct channel *ch, u8 lun, u32 lba, u32 len, u32 seed)
{
	REQUIRE(pattern_is(read_blocks(ch, lun, lba, len), len, seed),
		"LUN %u, block %u does not hold pattern %u", lun, lba, seed);
}

const u8 *designator(struct channel *ch, u8 lun, u8 kind)
{
	struct rsp rsp = exchange(ch, command_with(ch, lun, CDB(0x12, 1, 0x83, 2), IN, 0, BLOCK));
	const u8 *page = ch->memory;

	REQUIRE(rsp.status == GOOD, "no VPD page 0x83: sense %06x", rsp.sense);
	for (size_t at = 4; at < 4 + get_be(page, 2, 2) && at < BLOCK; at += 4 + page[at + 3])
		if ((page[at + 1] & 0x3f) == kind)
			return page + at;
	die("LUN %u has no designator of kind %#x", lun, kind);
}
