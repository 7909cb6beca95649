/* SPDX-License-Identifier: GPL-2.0 */
/*
 * SRP information units (IUs) as they lie on the wire. Tags are opaque: they
 * are echoed and compared, never converted.
 */
#ifndef SRPT_LAYOUT_H
#define SRPT_LAYOUT_H

#include "srpt_types.h"

enum srpt_opcode {
	SRPT_OP_LOGIN_REQ	= 0x00,
	SRPT_OP_TSK_MGMT	= 0x01,
	SRPT_OP_CMD		= 0x02,
	SRPT_OP_I_LOGOUT	= 0x03,
	SRPT_OP_CRED_RSP	= 0x41,
	SRPT_OP_AER_RSP		= 0x42,
	SRPT_OP_T_LOGOUT	= 0x80,
	SRPT_OP_CRED_REQ	= 0x81,
	SRPT_OP_AER_REQ		= 0x82,
	SRPT_OP_LOGIN_RSP	= 0xc0,
	SRPT_OP_RSP		= 0xc1,
	SRPT_OP_LOGIN_REJ	= 0xc2,
};

enum srpt_rej_code {
	SRPT_REJ_CANNOT_ESTABLISH	= 0x00010000,
	SRPT_REJ_NO_RESOURCES		= 0x00010001,
	SRPT_REJ_IU_TOO_LARGE		= 0x00010002,
	SRPT_REJ_CANNOT_ASSOCIATE	= 0x00010003,
	SRPT_REJ_FORMAT			= 0x00010004,
	SRPT_REJ_NO_MULTICHANNEL	= 0x00010005,
	SRPT_REJ_CHANNEL_LIMIT		= 0x00010006,
};

enum srpt_logout_reason {
	SRPT_LOGOUT_NO_REASON		= 0,
	SRPT_LOGOUT_IDLE		= 1,
	SRPT_LOGOUT_BAD_OPCODE		= 2,
	SRPT_LOGOUT_STRAY_RESPONSE	= 3,
	SRPT_LOGOUT_DISPLACED		= 4,
	SRPT_LOGOUT_BAD_OUT_FORMAT	= 6,
	SRPT_LOGOUT_BAD_IN_FORMAT	= 7,
	SRPT_LOGOUT_BAD_LENGTH		= 8,
};

/* Bits of the format masks in the login IUs. */
#define SRPT_LOGIN_FORMAT_DIRECT	0x0002
#define SRPT_LOGIN_FORMAT_INDIRECT	0x0004

/* The flags byte of LOGIN_REQ and LOGIN_RSP. */
#define SRPT_LOGIN_MULTICHANNEL_MASK	0x03
#define SRPT_LOGIN_IMMEDIATE		0x80

enum srpt_login_action {
	SRPT_ACTION_SINGLE	= 0,
	SRPT_ACTION_MULTIPLE	= 1,
};

enum srpt_login_result {
	SRPT_RESULT_FIRST	= 0,
	SRPT_RESULT_REPLACED	= 1,
	SRPT_RESULT_ADDED	= 2,
};

/* Descriptor format codes of a CMD. They differ from the login's bits. */
enum srpt_format {
	SRPT_FORMAT_NONE	= 0,
	SRPT_FORMAT_DIRECT	= 1,
	SRPT_FORMAT_INDIRECT	= 2,
	SRPT_FORMAT_IMMEDIATE	= 3,
};

enum srpt_task_attr {
	SRPT_TASK_SIMPLE	= 0,
	SRPT_TASK_HEAD		= 1,
	SRPT_TASK_ORDERED	= 2,
	SRPT_TASK_ACA		= 4,
};

enum srpt_tmf_function {
	SRPT_TMF_ABORT_TASK	= 0x01,
	SRPT_TMF_ABORT_TASK_SET	= 0x02,
	SRPT_TMF_CLEAR_TASK_SET	= 0x04,
	SRPT_TMF_LUN_RESET	= 0x08,
	SRPT_TMF_CLEAR_ACA	= 0x40,
};

/* The last byte of an RSP's response data. */
enum srpt_rsp_code {
	SRPT_RSP_DONE		= 0,
	SRPT_RSP_INVALID_FIELD	= 2,
	SRPT_RSP_NOT_SUPPORTED	= 4,
	SRPT_RSP_FAILED		= 5,
};

#define SRPT_RSP_RSPVALID	0x01
#define SRPT_RSP_SNSVALID	0x02
#define SRPT_RSP_DOOVER		0x04
#define SRPT_RSP_DOUNDER	0x08
#define SRPT_RSP_DIOVER		0x10
#define SRPT_RSP_DIUNDER	0x20

struct srpt_wire_port_id {
	__be64 ext;
	__be64 guid;
} __packed;

struct srpt_wire_login_req {
	u8 opcode;
	u8 reserved1[7];
	u64 tag;
	__be32 max_it_iu;
	u8 reserved2[4];
	__be16 formats;
	u8 flags;
	u8 reserved3;
	__be16 imm_offset;
	u8 reserved4[2];
	struct srpt_wire_port_id initiator;
	struct srpt_wire_port_id target;
} __packed;

/* The RDMA CM's address header leaves room for only 56 bytes. */
struct srpt_wire_login_req_rdma {
	u64 tag;
	__be16 formats;
	u8 flags;
	u8 opcode;
	__be32 max_it_iu;
	struct srpt_wire_port_id initiator;
	struct srpt_wire_port_id target;
	__be16 imm_offset;
	u8 reserved[6];
} __packed;

struct srpt_wire_login_rsp {
	u8 opcode;
	u8 reserved1[3];
	__be32 credits;
	u64 tag;
	__be32 max_it_iu;
	__be32 max_ti_iu;
	__be16 formats;
	u8 flags;
	u8 reserved2[25];
} __packed;

struct srpt_wire_login_rej {
	u8 opcode;
	u8 reserved1[3];
	__be32 reason;
	u64 tag;
	u8 reserved2[8];
	__be16 formats;
	u8 reserved3[6];
} __packed;

/* How every IU on an open channel starts, and the whole of a logout. */
struct srpt_wire_header {
	u8 opcode;
	u8 reserved[3];
	__be32 reason;
	u64 tag;
} __packed;

struct srpt_wire_desc {
	__be64 address;
	__be32 rkey;
	__be32 length;
} __packed;

struct srpt_wire_indirect {
	struct srpt_wire_desc table;
	__be32 length;
} __packed;

/* Followed by the rest of the CDB, the data-out and the data-in descriptor. */
struct srpt_wire_cmd {
	u8 opcode;
	u8 reserved1[4];
	u8 formats;
	u8 out_count;
	u8 in_count;
	u64 tag;
	u8 reserved2[4];
	u8 lun[8];
	u8 reserved3;
	u8 task_attr;
	u8 reserved4;
	u8 extra_cdb;
	u8 cdb[16];
} __packed;

struct srpt_wire_tsk_mgmt {
	u8 opcode;
	u8 reserved1[7];
	u64 tag;
	u8 reserved2[4];
	u8 lun[8];
	u8 reserved3[2];
	u8 function;
	u8 reserved4;
	u64 task_tag;
	u8 reserved5[8];
} __packed;

/* Followed by the response data, then the sense data. */
struct srpt_wire_rsp {
	u8 opcode;
	u8 reserved1[3];
	__be32 credits;
	u64 tag;
	u8 reserved2[2];
	u8 flags;
	u8 status;
	__be32 out_residual;
	__be32 in_residual;
	__be32 sense_len;
	__be32 response_len;
} __packed;

static_assert(sizeof(struct srpt_wire_login_req) == 64, "LOGIN_REQ");
static_assert(sizeof(struct srpt_wire_login_req_rdma) == 56, "RDMA CM LOGIN_REQ");
static_assert(sizeof(struct srpt_wire_login_rsp) == 52, "LOGIN_RSP");
static_assert(sizeof(struct srpt_wire_login_rej) == 32, "LOGIN_REJ");
static_assert(sizeof(struct srpt_wire_header) == 16, "logout");
static_assert(sizeof(struct srpt_wire_indirect) == 20, "indirect descriptor");
static_assert(sizeof(struct srpt_wire_cmd) == 48, "CMD");
static_assert(sizeof(struct srpt_wire_tsk_mgmt) == 48, "TSK_MGMT");
static_assert(sizeof(struct srpt_wire_rsp) == 36, "RSP");

#endif /* SRPT_LAYOUT_H */
