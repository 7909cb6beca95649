/* SPDX-License-Identifier: GPL-2.0 */
/* Building requests, and reading responses. A test may change any byte before sending. */
#ifndef INITIATOR_IU_H
#define INITIATOR_IU_H

#include "../rawrc/rawrc_abi.h"
#include "bytes.h"

#define BLOCK	512U

enum { OP_TSK_MGMT = 0x01, OP_CMD = 0x02, OP_I_LOGOUT = 0x03 };
enum { SIMPLE = 0, HEAD_OF_QUEUE = 1, ORDERED = 2, ACA = 4 };
enum { ABORT_TASK = 0x01, ABORT_TASK_SET = 0x02, CLEAR_TASK_SET = 0x04, LUN_RESET = 0x08 };
enum { GOOD = 0x00, CHECK_CONDITION = 0x02, BUSY = 0x08, CONFLICT = 0x18, TASK_ABORTED = 0x40 };
enum { RSPVALID = 1, SNSVALID = 2, DOOVER = 4, DOUNDER = 8, DIOVER = 0x10, DIUNDER = 0x20 };
/* Offsets in a CMD. */
enum { AT_FORMATS = 5, AT_ATTRIBUTE = 29, AT_EXTRA_CDB = 31, AT_CDB = 32, AT_DESC = 48 };

enum direction { OUT, IN };

struct iu {
	size_t len;
	u8 bytes[RAWRC_MAX_SEND_BYTES];
};

struct desc {
	u64 address;
	u32 rkey;
	u32 len;
};

struct cdb {
	u8 bytes[16];
};

#define CDB(...) ((struct cdb){ { __VA_ARGS__ } })

struct rsp {
	u64 tag;
	int delta;
	u8 flags;
	u8 status;
	int code;		/* -1 for none */
	u32 residual;
	u32 sense;		/* key << 16 | ASC << 8 | ASCQ */
	u32 sense_len;
};

/* READ(10) or WRITE(10). */
struct cdb cdb_rw(enum direction dir, u32 lba, u32 bytes);

void iu_header(struct iu *iu, u8 opcode, u64 tag, size_t len);
void iu_cmd(struct iu *iu, u64 tag, u8 lun, struct cdb cdb);
void iu_tsk_mgmt(struct iu *iu, u64 tag, u8 lun, u8 function, u64 task);
u64 iu_tag(const struct iu *iu);

/* These append to a CMD, and must come in the order of the wire. */
void iu_extra_cdb(struct iu *iu, const u8 *bytes, size_t len);
void iu_direct(struct iu *iu, enum direction dir, struct desc desc);
/* The IU gets the first @count of @entries. */
void iu_indirect(struct iu *iu, enum direction dir, struct desc table, u32 total,
		 const struct desc *entries, u8 count);
void iu_immediate(struct iu *iu, size_t offset, const u8 *data, u32 len);

void desc_put(u8 *to, struct desc desc);
/* Dies if the RSP breaks a rule. */
void rsp_parse(struct rsp *rsp, const u8 *bytes, size_t len);

#endif
