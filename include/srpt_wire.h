/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parsing, negotiating and building SRP IUs: pure functions over bytes, for
 * the module, the tools and the tests alike. Every length, count and sum that
 * a peer supplies is checked here, and callers rely on that.
 */
#ifndef SRPT_WIRE_H
#define SRPT_WIRE_H

#include "srpt_causes.h"
#include "srpt_layout.h"
#include "srpt_names.h"

#define SRPT_MAX_TRANSFER_BYTES	(16U << 20)
#define SRPT_MAX_TABLE_ENTRIES	4096U
#define SRPT_MAX_READ_DEPTH	16U
#define SRPT_MAX_SENSE_BYTES	96U
#define SRPT_MAX_RSP_BYTES	(36U + SRPT_MAX_SENSE_BYTES)
/* A CMD with one direct descriptor. */
#define SRPT_MIN_IT_IU_BYTES	64U
/* A CMD with an immediate data descriptor. */
#define SRPT_MIN_IMM_OFFSET	52U
/* What the Linux initiator asks for unless it is tuned. */
#define SRPT_LINUX_IMM_OFFSET	68U
#define SRPT_LINUX_IT_IU_BYTES	(SRPT_LINUX_IMM_OFFSET + 8192U)
/* A CMD with the longest CDB and as many descriptors as it can count. */
#define SRPT_MAX_HEADER_BYTES \
	(sizeof(struct srpt_wire_cmd) + 252 + sizeof(struct srpt_wire_indirect) + \
	 255 * sizeof(struct srpt_wire_desc))

struct srpt_port_id {
	u64 ext;
	u64 guid;
};

static inline bool srpt_port_id_equal(struct srpt_port_id a, struct srpt_port_id b)
{
	return a.ext == b.ext && a.guid == b.guid;
}

/* Converts between revision 10's order, which has the GUID first, and today's. */
static inline struct srpt_port_id srpt_port_id_flip(struct srpt_port_id id)
{
	return (struct srpt_port_id){ .ext = id.guid, .guid = id.ext };
}

struct srpt_login_req {
	u64 tag;
	struct srpt_port_id initiator;
	struct srpt_port_id target;
	u32 max_it_iu;
	u16 formats;
	u16 imm_offset;
	u8 opcode;
	u8 action;
	bool immediate;
};

/*
 * The RDMA READ numbers of a CM message, as its sender wrote them: how many
 * READs it serves at once, and how many it issues. Linux swaps the pair before
 * a CM handler sees it.
 */
struct srpt_read_depths {
	u8 responder_resources;
	u8 initiator_depth;
};

/* What this target and its adapter can do. */
struct srpt_limits {
	u32 max_it_iu;
	u32 max_ti_iu;
	u32 credits;
	u32 max_reads_issued;
	u32 max_reads_served;
};

/* The negotiated parameters, which the REP and its LOGIN_RSP carry. */
struct srpt_login_params {
	struct srpt_read_depths depths;
	u16 imm_offset;		/* 0: no immediate data */
	u32 max_it_iu;
	u32 max_ti_iu;
	u32 credits;
};

/* Returns a cause to refuse, if any. Even then it fills as much of @req as it can. */
enum srpt_cause srpt_login_parse(const void *data, size_t len, bool rdma_cm,
				 struct srpt_login_req *req);
enum srpt_cause srpt_login_negotiate(const struct srpt_login_req *req,
				     const struct srpt_read_depths *offer,
				     const struct srpt_limits *limits,
				     struct srpt_login_params *params);
void srpt_login_rsp_build(struct srpt_wire_login_rsp *rsp, u64 tag,
			  const struct srpt_login_params *params, enum srpt_login_result result);
void srpt_login_rej_build(struct srpt_wire_login_rej *rej, u64 tag, enum srpt_cause cause);

enum srpt_dir {
	SRPT_DIR_NONE,
	SRPT_DIR_OUT,	/* to the target */
	SRPT_DIR_IN,	/* to the initiator */
};

enum srpt_verdict {
	SRPT_IU_VALID,
	SRPT_IU_ILLEGAL,	/* move no data; answer ILLEGAL REQUEST */
	SRPT_IU_BAD_ATTR,	/* move no data; answer "invalid field" */
	SRPT_IU_FATAL,		/* log out with @logout_reason */
};

/*
 * A parsed IU. The pointers lead into the bytes that were parsed. A valid CMD
 * with data has @data_len above 0 and exactly one of @descs, @table and @imm.
 */
struct srpt_iu {
	u64 tag;
	u64 lun;				/* as scsilun_to_int() gives it */
	u64 task_tag;				/* TSK_MGMT */
	const u8 *cdb;				/* as long as its opcode implies */
	const struct srpt_wire_desc *descs;	/* lengths sum to @data_len */
	const struct srpt_wire_desc *table;	/* where to fetch @nr_descs entries */
	const u8 *imm;
	u32 nr_descs;
	u32 data_len;
	u8 opcode;
	u8 dir;
	u8 task_attr;
	u8 function;				/* TSK_MGMT */
	u8 logout_reason;
};

u32 srpt_iu_header_bytes(const void *data);
enum srpt_verdict srpt_iu_parse(const void *data, size_t len, u32 imm_offset,
				struct srpt_iu *iu);
bool srpt_table_valid(const struct srpt_wire_desc *descs, u32 nr_descs, u32 data_len);

/* The outcome of a CMD or TSK_MGMT. All zero is GOOD status. */
struct srpt_result {
	u32 residual;
	u8 residual_flag;	/* 0 or one of SRPT_RSP_D[IO]{OVER,UNDER} */
	u8 status;
	u8 sense_len;
	bool has_code;
	u8 code;
};

/* Writes at most SRPT_MAX_RSP_BYTES to @buf, and returns how many. */
u32 srpt_rsp_build(void *buf, u64 tag, u32 credits, const struct srpt_result *result,
		   const u8 *sense);
u32 srpt_logout_build(void *buf, enum srpt_logout_reason reason);

/* The way a block command's data goes; SRPT_DIR_NONE if none or not known. */
enum srpt_dir srpt_cdb_dir(const u8 *cdb);
/* Whether the command is known to leave any kind of medium as it is. */
bool srpt_cdb_preserves_medium(const u8 *cdb);
/* READ or WRITE, of 6, 10, 12 or 16 bytes. */
bool srpt_cdb_moves_blocks(const u8 *cdb);
/* Those, and the others that keep a medium busy, such as UNMAP and SYNCHRONIZE CACHE. */
bool srpt_cdb_does_io(const u8 *cdb);
/* TEST UNIT READY, INQUIRY and the few others that multipath software sends to every path. */
bool srpt_cdb_checks_path(const u8 *cdb);
/* SAM has these neither report a unit attention as their status nor fail for one. */
bool srpt_cdb_ignores_attention(const u8 *cdb);
/* RESERVE or PERSISTENT RESERVE OUT. */
bool srpt_cdb_reserves(const u8 *cdb);

#endif /* SRPT_WIRE_H */
