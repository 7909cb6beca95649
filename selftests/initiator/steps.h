/* SPDX-License-Identifier: GPL-2.0 */
/* What many cases do on a channel. A step that does not go as it says ends the case. */
#ifndef INITIATOR_STEPS_H
#define INITIATOR_STEPS_H

#include "rig.h"

#define POISON		0xa5
/* A channel's memory: the steps keep to its last quarter. */
#define SCRATCH		(768 * KIB)
#define SCRATCH_BYTES	(256 * KIB)

#define BAD_FIELD_IN_IU	0x050e03
#define BAD_OPCODE	0x052000
#define BAD_FIELD_IN_CDB 0x052400
/* For a buffer that does not suit the CDB. */
#define WRONG_BUFFER	(rig_old_lio() ? BAD_FIELD_IN_CDB : BAD_FIELD_IN_IU)
#define NO_SUCH_LUN	0x052500
#define WAS_RESET	0x062903
#define WRITE_PROTECTED	0x072700
#define UNIT_ATTENTION(rsp) ((rsp).sense >> 16 == 0x06)

/* Data that differs with the seed and, at any distance, with the position. */
void pattern_fill(u8 *bytes, size_t len, u32 seed);
bool pattern_is(const u8 *bytes, size_t len, u32 seed);
bool all_bytes(const u8 *bytes, size_t len, u8 value);

/* A CMD with a new tag and no descriptor. It lasts until the next but seven. */
struct iu *command(struct channel *ch, u8 lun, struct cdb cdb);
/* The same with a direct descriptor of the channel's memory. */
struct iu *command_with(struct channel *ch, u8 lun, struct cdb cdb, enum direction dir,
			u32 offset, u32 len);
struct iu *transfer(struct channel *ch, u8 lun, enum direction dir, u32 lba, u32 offset,
		    u32 len);
/* A CMD that carries its data. */
struct iu *immediate(struct channel *ch, u8 lun, struct cdb cdb, const u8 *data, u32 len);
/* A PERSISTENT RESERVE OUT, of the type "write exclusive, registrants only". */
enum { PR_RESERVE = 1, PR_CLEAR = 3, PR_PREEMPT = 4, PR_PREEMPT_AND_ABORT = 5, PR_REGISTER = 6 };
struct iu *reserve_out(struct channel *ch, u8 lun, u8 action, u64 key, u64 other_key);
/* A COMPARE AND WRITE that takes the counter in block @lba from @from to @to. */
struct iu *compare_and_write(struct channel *ch, u8 lun, u32 lba, u32 from, u32 to);
struct iu *management(struct channel *ch, u8 lun, u8 function, u64 task);

/*
 * Puts a table of @entries pieces at @table, and adds its descriptor with @count
 * of them to @iu. The pieces are the memory from 0 to @entries * @piece, last first.
 */
void add_table(struct channel *ch, struct iu *iu, enum direction dir, u32 table,
	       u32 entries, u32 piece, u8 count);

/* Sends, and returns the tag. */
u64 submit(struct channel *ch, const struct iu *iu);
struct rsp next_rsp(struct channel *ch);
/* The next RSP, which must have this tag. */
struct rsp await(struct channel *ch, u64 tag);
/* Sends, again after a unit attention, and returns the answer. */
struct rsp exchange(struct channel *ch, const struct iu *iu);

void expect_good(struct rsp rsp);
void expect_sense(struct rsp rsp, u32 sense);
void expect_code(struct rsp rsp, int code);
void expect_silence(struct channel *ch, unsigned int ms);
/* A disconnect, after a T_LOGOUT with this reason or, for -1, none; and no RSP. */
void expect_end(struct channel *ch, int logout);
/* The initiator has all its credits, and can use them all at once. */
void expect_full_depth(struct channel *ch);

/* Takes the LUN's unit attentions. */
void make_ready(struct channel *ch, u8 lun);
void write_pattern(struct channel *ch, u8 lun, u32 lba, u32 len, u32 seed);
/* Returns the data, which lasts until the next step. */
const u8 *read_blocks(struct channel *ch, u8 lun, u32 lba, u32 len);
void expect_pattern(struct channel *ch, u8 lun, u32 lba, u32 len, u32 seed);
/* From VPD page 0x83, by association << 4 | type. The page stays at the start of memory. */
const u8 *designator(struct channel *ch, u8 lun, u8 kind);

#endif
