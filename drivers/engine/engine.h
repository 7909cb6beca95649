/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An engine is the data path of one channel. It knows a QP and a LIO session, and
 * nothing of connection management or configuration.
 */
#ifndef SRPT_ENGINE_H
#define SRPT_ENGINE_H

#include <linux/xarray.h>
#include <target/target_core_base.h>

#include "srpt_wire.h"
#include "engine/adapter.h"
#include "engine/budget.h"
#include "engine/stats.h"
#include "report/failure.h"

#define SRPT_ENGINE_TICK	HZ

enum srpt_counter {
	SRPT_COUNT_COMMANDS,
	SRPT_COUNT_READS,
	SRPT_COUNT_WRITES,
	SRPT_COUNT_READ_BYTES,
	SRPT_COUNT_WRITE_BYTES,
	SRPT_COUNT_IMMEDIATE_WRITES,
	SRPT_COUNT_ERRORS,
	SRPT_COUNT_ABORTS,
	SRPT_COUNT_RESETS,
	SRPT_COUNT_FLUSHES,
	SRPT_COUNT_SEND_POSTS,
	SRPT_COUNT_SEND_WRS,
	SRPT_COUNT_SEND_COMPLETIONS,
	SRPT_COUNT_RECV_POSTS,
	SRPT_COUNT_SQ_WAITS,
	SRPT_COUNT_BUFFER_WAITS,
	SRPT_COUNT_ALLOCATIONS,
	SRPT_NR_COUNTERS
};

/* The engines of one session. A LUN RESET on one of them must reach them all. */
struct srpt_engine_group {
	u64 id;			/* never 0, never reused */
	/* Its ACL can admit other hosts, and LIO would take them all for one registrant. */
	bool shares_acl;
	const u32 *drained;		/* its target's attribute */
	struct xarray resized_luns;	/* the host's numbers of those that it must be told of */
	/* Covers the fields below. */
	spinlock_t lock;
	struct list_head engines;
	u64 last_rank;
};

struct srpt_engine_params {
	struct srpt_adapter *adapter;
	struct srpt_engine_group *group;
	struct srpt_account *host;	/* what its buffers are charged to */
	struct se_session *se_sess;
	struct srpt_cpus cpus;
	/*
	 * Called under the engine's lock when the first IU arrives, when the engine
	 * stops, and after that when its last write and its last command end.
	 */
	void (*notify)(void *owner);
	void *owner;
	u32 channel;
	u32 port_num;
	u32 max_it_iu;
	u32 imm_offset;
	/* These two are upper bounds. The engine lowers them to what the adapter allows. */
	u32 credits;
	u32 sq_size;
	bool share_rq;
};

/* What an engine got from its adapter, and how busy it is. */
struct srpt_engine_info {
	struct srpt_affinity affinity;
	u32 qp_num;
	u32 queue_depth;
	u32 sq_size;
	u32 max_sge;
	u32 max_inline;
	bool shares_rq;
	int credits;		/* that the initiator has now */
	u32 nr_active;
};

struct srpt_engine;

/* setup.c */
int srpt_engines_init(void);
void srpt_engines_exit(void);
struct srpt_engine *srpt_engine_create(const struct srpt_engine_params *params);
int srpt_engine_start(struct srpt_engine *engine);
void srpt_engine_detach(struct srpt_engine *engine);
void srpt_engine_destroy(struct srpt_engine *engine);

/* engine.c */
void srpt_engine_tick(struct srpt_engine *engine, unsigned int timeout_secs,
		      unsigned int poll_usecs);
void srpt_engine_stop(struct srpt_engine *engine);
void srpt_engine_finish_logout(struct srpt_engine *engine);
void srpt_engine_flush(struct srpt_engine *engine);

/* status.c */
struct ib_qp *srpt_engine_qp(const struct srpt_engine *engine);
bool srpt_engine_running(const struct srpt_engine *engine);
bool srpt_engine_received_iu(const struct srpt_engine *engine);
const struct srpt_failure *srpt_engine_failure(const struct srpt_engine *engine);
bool srpt_engine_may_write(struct srpt_engine *engine);
bool srpt_engine_idle(struct srpt_engine *engine);
void srpt_engine_get_info(const struct srpt_engine *engine, struct srpt_engine_info *info);
void srpt_engine_add_counters(const struct srpt_engine *engine, u64 *sums);

/* group.c */
void srpt_engine_group_init(struct srpt_engine_group *group, u64 id, const u32 *drained);
void srpt_engine_group_exit(struct srpt_engine_group *group);

/* notice.c */
int srpt_notice_resize(struct srpt_engine_group *group, u64 lun);

/* lio.c */
void srpt_lio_pass_reserves(struct se_session *from, struct se_session *to);
bool srpt_lio_registered(struct se_node_acl *se_acl);

/* The fabric's callbacks for commands. None of them fails or waits, and most run in interrupts. */
int srpt_lio_write_pending(struct se_cmd *se_cmd);
int srpt_lio_queue_data_in(struct se_cmd *se_cmd);
int srpt_lio_queue_status(struct se_cmd *se_cmd);
void srpt_lio_queue_tm_rsp(struct se_cmd *se_cmd);
void srpt_lio_aborted_task(struct se_cmd *se_cmd);
int srpt_lio_check_stop_free(struct se_cmd *se_cmd);
void srpt_lio_release_cmd(struct se_cmd *se_cmd);
int srpt_lio_get_cmd_state(struct se_cmd *se_cmd);

#endif /* SRPT_ENGINE_H */
