/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of an engine. Only drivers/engine includes this. */
#ifndef SRPT_ENGINE_PRIVATE_H
#define SRPT_ENGINE_PRIVATE_H

#include <linux/hashtable.h>
#include <linux/kref.h>
#include <linux/llist.h>
#include <linux/wait.h>

#include "engine/drain.h"
#include "engine/engine.h"
#include "engine/pool.h"
#include "engine/rq.h"
#include "engine/sq.h"

/* The most buffer space that one command is charged: its data and its descriptor table. */
#define SRPT_MAX_CMD_COST \
	(SRPT_BUFFER_COST(SRPT_MAX_TRANSFER_BYTES) + \
	 SRPT_BUFFER_COST(SRPT_MAX_TABLE_ENTRIES * sizeof(struct srpt_wire_desc)))

/*
 * RUNNING -> STOPPED: no new command starts, and none is answered.
 * STOPPED -> DETACHED: the QP and CQ are gone. Backends may still have commands.
 */
enum srpt_engine_state {
	SRPT_ENGINE_RUNNING,
	SRPT_ENGINE_STOPPED,
	SRPT_ENGINE_DETACHED,
};

/* Bits that are set without the lock. */
enum srpt_engine_flag {
	SRPT_ENGINE_CQ_FIRED,
	SRPT_ENGINE_LAST_WQE,
	SRPT_ENGINE_CQ_BROKEN,
	SRPT_ENGINE_REVIEW,
};

/* The channel holds a reference, and so does each lane and each sweep that is at it. */
struct srpt_engine {
	struct srpt_engine_params params;
	struct srpt_affinity affinity;
	u32 qp_num;
	struct kref kref;
	struct list_head group_node;
	u64 group_rank;
	wait_queue_head_t wait;		/* woken after each pass of a stopped engine */

	/* Interrupt handlers and LIO use these, without the lock. */
	struct work_struct work;
	struct delayed_work retry_work;	/* kicks it when a buffer could not be mapped */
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
	struct srpt_consumer *consumer;	/* whose figures and limits its commands belong to */
	u64 now;			/* ktime_get_ns() when the present batch began */

	int credits;			/* the initiator's; negative if it has sent too much */
	int credits_owed;		/* not yet returned; the next SRP_RSP carries them */
	int overdraft;			/* how many IUs it may send beyond its credits */

	struct list_head backlog;	/* received IUs that wait for a free command */
	struct list_head sending;	/* commands, in the order of their work requests */
	struct list_head *unposted;	/* the first of those with something left to post */
	struct srpt_cmd *idle;		/* a stack of commands for reuse */
	struct list_head commands;	/* all that are allocated, idle or not */
	DECLARE_HASHTABLE(lanes, 4);	/* by disk */
	DECLARE_HASHTABLE(tags, 7);	/* commands that have not been answered */
	u32 nr_contexts;		/* the length of @commands */
	u32 max_contexts;
	u32 nr_active;			/* commands that are not idle */
	bool used;			/* A command has arrived since the last tick. */
	u32 nr_held;
	bool want_signal;		/* The last work request of this pass must be signalled. */

	struct list_head drains;	/* that wait for its commands */
	struct srpt_drain last_writes;	/* what a relogin waits for */
	u64 nr_aborted;

	u32 poll_usecs;
	ktime_t poll_until;
	unsigned long last_heard;	/* the time of the last completion */
	bool received_iu;
	bool probed;			/* A probe has been sent since @last_heard. */
	bool refused_reserve;		/* That has been logged. */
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

/* Has the engine look at its held commands and its allowances again. From any context. */
static inline void srpt_engine_review(struct srpt_engine *engine)
{
	if (!test_and_set_bit(SRPT_ENGINE_REVIEW, &engine->flags))
		srpt_engine_kick(engine);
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

/* Whether exactly one request awaits its answer. */
static inline bool srpt_engine_has_one_open(const struct srpt_engine *engine)
{
	/* Without the lock, the answer is only a hint. */
	return engine->params.credits - data_race(engine->credits + engine->credits_owed) == 1;
}

/* setup.c */
void srpt_engine_put(struct srpt_engine *engine);

/* engine.c */
void srpt_engine_work(struct work_struct *work);
void srpt_engine_run(struct srpt_engine *engine);
bool srpt_engine_answer_now(struct srpt_cmd *cmd);

/* group.c */
void srpt_engine_group_join(struct srpt_engine *engine);
void srpt_engine_group_leave(struct srpt_engine *engine);
struct srpt_engine *srpt_engine_group_next(struct srpt_engine_group *group,
					   struct srpt_engine *prev);

#endif /* SRPT_ENGINE_PRIVATE_H */
