/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An engine is the data path of one channel. It knows a QP and a LIO session, and
 * nothing of connection management or configuration.
 */
#ifndef SRPT_ENGINE_H
#define SRPT_ENGINE_H

#include <linux/hashtable.h>
#include <linux/kref.h>
#include <linux/llist.h>
#include <linux/wait.h>

#include "srpt_wire.h"
#include "engine/adapter.h"
#include "engine/pool.h"
#include "engine/rq.h"
#include "engine/sq.h"
#include "report/failure.h"

#define SRPT_ENGINE_TICK	HZ

/*
 * RUNNING -> STOPPED: no new command starts, and none is answered.
 * STOPPED -> DETACHED: the QP and CQ are gone. Backends may still have commands.
 */
enum srpt_engine_state {
	SRPT_ENGINE_RUNNING,
	SRPT_ENGINE_STOPPED,
	SRPT_ENGINE_DETACHED,
};

/* Bits that interrupt handlers set. */
enum srpt_engine_flag {
	SRPT_ENGINE_CQ_FIRED,
	SRPT_ENGINE_LAST_WQE,
	SRPT_ENGINE_CQ_BROKEN,
};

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
	/* Covers the fields below. */
	spinlock_t lock;
	struct list_head engines;
	u64 last_rank;
};

struct srpt_engine_params {
	struct srpt_adapter *adapter;
	struct srpt_engine_group *group;
	struct se_session *se_sess;
	/*
	 * Called under the engine's lock when the first IU arrives, when the engine
	 * stops, and after that whenever a command ends.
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

/* The channel holds a reference, and so does a task management function that is waiting. */
struct srpt_engine {
	struct srpt_engine_params params;
	struct srpt_affinity affinity;
	u32 qp_num;
	struct kref kref;
	struct list_head group_node;
	u64 group_rank;
	wait_queue_head_t wait;		/* woken when @progress changes */

	/* Interrupt handlers and LIO use these, without the lock. */
	struct work_struct work;
	struct llist_head finished;	/* commands that LIO has released */
	unsigned long flags;
	int qp_event;			/* a fatal enum ib_event_type, plus 1 */

	/* Covers the fields below, the queues, and every command that is not in LIO. */
	struct mutex lock;
	enum srpt_engine_state state;
	struct ib_qp *qp;
	struct ib_cq *cq;
	struct srpt_sq sq;
	struct srpt_rq *rq;
	struct srpt_cache cache;

	int credits;			/* the initiator's; negative if it has sent too much */
	int credits_owed;		/* not yet returned; the next SRP_RSP carries them */
	int overdraft;			/* how many IUs it may send beyond its credits */

	struct list_head backlog;	/* received IUs that wait for a free command */
	struct list_head sending;	/* commands, in the order of their work requests */
	struct list_head *unposted;	/* the first of those with something left to post */
	struct srpt_cmd *idle;		/* a stack of commands for reuse */
	struct list_head commands;	/* all that are allocated, idle or not */
	struct list_head lanes;
	DECLARE_HASHTABLE(tags, 7);	/* commands that have not been answered */
	u32 nr_contexts;		/* the length of @commands */
	u32 max_contexts;
	u32 nr_active;			/* commands that are not idle */
	bool used;			/* A command has arrived since the last tick. */
	u32 nr_held;
	u32 nr_tmfs;
	u32 buffer_bytes;
	bool want_signal;		/* The last work request of this pass must be signalled. */
	unsigned int progress;

	unsigned long last_heard;	/* the time of the last completion */
	bool received_iu;
	bool probed;			/* A probe has been sent since @last_heard. */
	bool moderated;			/* The CQ's interrupts are being moderated. */
	bool stopped_on_purpose;	/* Errors from then on are not reported. */
	u64 logout_seq;			/* the work request of the T_LOGOUT, or 0 */
	struct srpt_tx logout;
	struct srpt_failure failure;	/* the first error */

	u64 counters[SRPT_NR_COUNTERS];
	struct ib_wc wcs[16];
};

extern struct workqueue_struct *srpt_engine_wq;

/* Queues the engine's work. From any context. */
static inline void srpt_engine_kick(struct srpt_engine *engine)
{
	queue_work_on(engine->affinity.cpu, srpt_engine_wq, &engine->work);
}

static inline int srpt_engine_node(const struct srpt_engine *engine)
{
	return engine->cache.node;
}

/* Wakes whoever sleeps on @engine->wait for a command to end or a send to complete. */
static inline void srpt_engine_wake(struct srpt_engine *engine)
{
	WRITE_ONCE(engine->progress, engine->progress + 1);
	wake_up_all(&engine->wait);
}

/*
 * Posts receive buffers if too few are posted. The initiator may send one IU for
 * each credit, and an I_LOGOUT without one. An error on a shared queue is not
 * returned, since any channel's next pass will try again.
 */
static inline int srpt_engine_repost(struct srpt_engine *engine)
{
	int ret;

	if (!srpt_rq_short(engine->rq, max(engine->credits, 0) + 1))
		return 0;
	engine->counters[SRPT_COUNT_RECV_POSTS]++;
	ret = srpt_rq_post(engine->rq);
	return engine->rq->srq ? 0 : ret;
}

/* setup.c */
int srpt_engines_init(void);
void srpt_engines_exit(void);
struct srpt_engine *srpt_engine_create(const struct srpt_engine_params *params);
int srpt_engine_start(struct srpt_engine *engine);
void srpt_engine_detach(struct srpt_engine *engine);
void srpt_engine_destroy(struct srpt_engine *engine);
void srpt_engine_put(struct srpt_engine *engine);

/* engine.c */
void srpt_engine_work(struct work_struct *work);
void srpt_engine_run(struct srpt_engine *engine);
void srpt_engine_tick(struct srpt_engine *engine, unsigned int timeout_secs);
void srpt_engine_stop(struct srpt_engine *engine);
void srpt_engine_finish_logout(struct srpt_engine *engine);
void srpt_engine_flush(struct srpt_engine *engine);
bool srpt_engine_may_write(struct srpt_engine *engine);
bool srpt_engine_idle(struct srpt_engine *engine);
void srpt_engine_add_counters(const struct srpt_engine *engine, u64 *sums);

/* group.c */
void srpt_engine_group_init(struct srpt_engine_group *group, u64 id);
void srpt_engine_group_join(struct srpt_engine *engine);
void srpt_engine_group_leave(struct srpt_engine *engine);
struct srpt_engine *srpt_engine_group_next(struct srpt_engine_group *group,
					   struct srpt_engine *prev);

#endif /* SRPT_ENGINE_H */
