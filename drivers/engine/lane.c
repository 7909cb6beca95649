// SPDX-License-Identifier: GPL-2.0
/*
 * A lane is one channel's traffic to one LUN. It decides when a command may
 * start, and calls the backend from a work item of its own.
 *
 * That work runs on the engine's CPU, normally in the same thread straight
 * after it. If the backend sleeps, the workqueue starts another thread, and
 * polling and the other lanes go on.
 *
 * A command is held only while another of its own lane has started, and is let
 * in when one of those ends. So no LUN waits for another, or for another
 * channel; the price is that each lane may exceed the memory limits by one
 * command.
 */

#include <linux/blkdev.h>
#include <linux/slab.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "engine/lane.h"

#define SRPT_CHANNEL_BUFFER_BYTES	SZ_64M

struct srpt_lane {
	/* Under the engine's lock. */
	struct list_head node;
	struct srpt_engine *engine;
	u64 lun;
	u32 nr_joined;		/* commands, whether held or started */
	u32 nr_started;
	u32 nr_ordered;		/* started commands with the ORDERED attribute */
	struct list_head held;

	struct work_struct work;
	/* Covers the fields below. A command's node is empty once it has left @ready. */
	spinlock_t lock;
	struct list_head ready;
	u32 nr_ready;
};

/* Separate from srpt_engine_wq, so that sleeping backends cannot use up its workers. */
static struct workqueue_struct *srpt_lane_wq;

int srpt_lanes_init(void)
{
	srpt_lane_wq = alloc_workqueue("srpt_lane", WQ_PERCPU | WQ_MEM_RECLAIM, WQ_MAX_ACTIVE);
	return srpt_lane_wq ? 0 : -ENOMEM;
}

void srpt_lanes_exit(void)
{
	destroy_workqueue(srpt_lane_wq);
}

static inline void srpt_lane_unready(struct srpt_lane *lane, struct srpt_cmd *cmd)
{
	list_del_init(&cmd->node);
	lane->nr_ready--;
}

static void srpt_lane_work(struct work_struct *work)
{
	struct srpt_lane *lane = container_of(work, struct srpt_lane, work);
	struct srpt_cmd *cmd;
	struct blk_plug plug;
	u32 more;

	blk_start_plug(&plug);
	do {
		spin_lock(&lane->lock);
		cmd = list_first_entry_or_null(&lane->ready, struct srpt_cmd, node);
		if (cmd)
			srpt_lane_unready(lane, cmd);
		more = lane->nr_ready;
		spin_unlock(&lane->lock);
		if (cmd)
			target_submit(&cmd->se_cmd);
	} while (more);
	blk_finish_plug(&plug);
}

static noinline struct srpt_lane *srpt_lane_alloc(struct srpt_engine *engine)
{
	struct srpt_lane *lane;

	engine->counters[SRPT_COUNT_ALLOCATIONS]++;
	lane = kzalloc_node(sizeof(*lane), GFP_KERNEL | __GFP_NOWARN, srpt_engine_node(engine));
	if (!lane)
		return NULL;
	lane->engine = engine;
	INIT_LIST_HEAD(&lane->held);
	INIT_LIST_HEAD(&lane->ready);
	INIT_WORK(&lane->work, srpt_lane_work);
	spin_lock_init(&lane->lock);
	list_add_tail(&lane->node, &engine->lanes);
	return lane;
}

void srpt_lanes_free(struct srpt_engine *engine)
{
	struct srpt_lane *lane, *next;

	list_for_each_entry_safe(lane, next, &engine->lanes, node) {
		cancel_work_sync(&lane->work);
		kfree(lane);
	}
}

/* An empty lane is reused, so there are never more lanes than commands. */
static struct srpt_lane *srpt_lane_join(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane, *found = NULL;

	list_for_each_entry(lane, &cmd->engine->lanes, node) {
		if (lane->lun == cmd->iu.lun) {
			found = lane;
			break;
		}
		if (!lane->nr_joined)
			found = lane;
	}
	found = found ?: srpt_lane_alloc(cmd->engine);
	if (!found)
		return NULL;
	found->lun = cmd->iu.lun;
	found->nr_joined++;
	return found;
}

void srpt_lane_leave(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane = cmd->lane;

	lane->nr_joined--;
	if (!cmd->started)
		return;
	lane->nr_started--;
	lane->nr_ordered -= cmd->iu.task_attr == SRPT_TASK_ORDERED;
	cmd->engine->buffer_bytes -= cmd->iu.data_len;
}

/* LIO is never told that a command is ORDERED; srpt_lio_prepare() says why. */
static bool srpt_lane_in_order(const struct srpt_lane *lane, const struct srpt_cmd *cmd)
{
	return cmd->iu.task_attr == SRPT_TASK_HEAD ||
	       (cmd->iu.task_attr != SRPT_TASK_ORDERED && !lane->nr_ordered);
}

static bool srpt_lane_has_memory(const struct srpt_cmd *cmd)
{
	const struct srpt_engine *engine = cmd->engine;

	return engine->buffer_bytes + cmd->iu.data_len <= SRPT_CHANNEL_BUFFER_BYTES &&
	       !srpt_cache_exhausted(&engine->cache);
}

static inline bool srpt_lane_try_start(struct srpt_lane *lane, struct srpt_cmd *cmd)
{
	if (lane->nr_started && !(srpt_lane_in_order(lane, cmd) && srpt_lane_has_memory(cmd)))
		return false;
	cmd->started = true;
	lane->nr_started++;
	lane->nr_ordered += cmd->iu.task_attr == SRPT_TASK_ORDERED;
	cmd->engine->buffer_bytes += cmd->iu.data_len;
	return true;
}

/*
 * Returns true if the command may start now. Otherwise it is held in its lane or,
 * if there was no memory for a lane, its lane is NULL.
 */
bool srpt_lane_enter(struct srpt_cmd *cmd)
{
	bool head = cmd->iu.task_attr == SRPT_TASK_HEAD;
	struct srpt_lane *lane = srpt_lane_join(cmd);

	cmd->lane = lane;
	if (unlikely(!lane))
		return false;
	if ((head || list_empty(&lane->held)) && srpt_lane_try_start(lane, cmd))
		return true;

	if (head)
		list_add(&cmd->node, &lane->held);
	else
		list_add_tail(&cmd->node, &lane->held);
	cmd->engine->nr_held++;
	if (!srpt_lane_has_memory(cmd))
		cmd->engine->counters[SRPT_COUNT_BUFFER_WAITS]++;
	return false;
}

void srpt_lane_unhold(struct srpt_cmd *cmd)
{
	list_del(&cmd->node);
	cmd->engine->nr_held--;
}

/* Admits and returns the first held command, if it may start now. */
struct srpt_cmd *srpt_lane_admit_next(struct srpt_lane *lane)
{
	struct srpt_cmd *cmd = list_first_entry_or_null(&lane->held, struct srpt_cmd, node);

	if (!cmd || !srpt_lane_try_start(lane, cmd))
		return NULL;
	srpt_lane_unhold(cmd);
	return cmd;
}

void srpt_lane_submit(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane = cmd->lane;
	bool first;

	spin_lock(&lane->lock);
	first = !lane->nr_ready++;
	list_add_tail(&cmd->node, &lane->ready);
	spin_unlock(&lane->lock);
	if (first)
		queue_work_on(lane->engine->affinity.cpu, srpt_lane_wq, &lane->work);
}

/* Takes a command back from @ready. Returns false if it has already gone to LIO. */
bool srpt_lane_withdraw(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane = cmd->lane;
	bool waiting;

	spin_lock(&lane->lock);
	waiting = !list_empty(&cmd->node);
	if (waiting)
		srpt_lane_unready(lane, cmd);
	spin_unlock(&lane->lock);
	return waiting;
}
