// SPDX-License-Identifier: GPL-2.0
/*
 * Taking a lane's commands to the backend, which may sleep.
 *
 * Workers run on the disk's workqueue and on the engine's CPU, normally in the
 * engine's thread and straight after it. Whenever commands are ready, one worker
 * is queued. A per-CPU workqueue starts it only when the running one ends or
 * sleeps. So a backend that does not sleep gets all the commands from one worker
 * under one plug, and one that sleeps gets a thread for each, up to
 * SRPT_DISK_WORKERS.
 */

#include <linux/blkdev.h>
#include <linux/slab.h>

#include "srpt.h"
#include "engine/lane.h"
#include "engine/lio.h"

struct srpt_worker {
	struct work_struct work;
	struct srpt_lane *lane;
	struct srpt_worker *next_idle;
};

static void srpt_worker_run(struct work_struct *work);

static void srpt_worker_keep_idle(struct srpt_lane *lane, struct srpt_worker *worker)
{
	worker->next_idle = lane->idle_workers;
	lane->idle_workers = worker;
}

static noinline int srpt_workers_grow(struct srpt_lane *lane, gfp_t gfp)
{
	struct srpt_worker *worker = kmalloc(sizeof(*worker), gfp);

	if (!worker)
		return -ENOMEM;
	INIT_WORK(&worker->work, srpt_worker_run);
	worker->lane = lane;
	srpt_worker_keep_idle(lane, worker);
	return 0;
}

int srpt_workers_init(struct srpt_lane *lane)
{
	spin_lock_init(&lane->lock);
	INIT_LIST_HEAD(&lane->ready);
	return srpt_workers_grow(lane, SRPT_GFP);
}

/* All are idle, since one that is queued or running holds a reference to the lane. */
void srpt_workers_free(struct srpt_lane *lane)
{
	struct srpt_worker *worker;

	while ((worker = lane->idle_workers)) {
		lane->idle_workers = worker->next_idle;
		kfree(worker);
	}
}

/* If no worker can be had, one is running, and it calls this again before it ends. */
static inline void srpt_lane_call_worker(struct srpt_lane *lane)
{
	struct srpt_worker *worker;

	lockdep_assert_held(&lane->lock);
	if (lane->worker_queued || list_empty(&lane->ready))
		return;
	if (unlikely(!lane->idle_workers) && srpt_workers_grow(lane, GFP_NOWAIT | __GFP_NOWARN))
		return;
	worker = lane->idle_workers;
	lane->idle_workers = worker->next_idle;
	lane->worker_queued = true;
	kref_get(&lane->kref);
	queue_work_on(lane->engine->affinity.cpu, lane->disk->wq, &worker->work);
}

/* Called with the lane's lock held and a command ready. The lock is dropped meanwhile. */
static inline void srpt_worker_submit_batch(struct srpt_lane *lane)
{
	unsigned long nr_sleeps = current->nvcsw;
	struct blk_plug plug;
	struct srpt_cmd *cmd;
	bool more;

	blk_start_plug(&plug);
	do {
		cmd = list_first_entry(&lane->ready, struct srpt_cmd, node);
		list_del_init(&cmd->node);
		more = !list_empty(&lane->ready);
		srpt_lane_call_worker(lane);
		spin_unlock(&lane->lock);
		srpt_lio_submit(cmd);
		/* After a sleep, make way for the workers of the disk's other lanes. */
		if (!more || current->nvcsw != nr_sleeps)
			goto unplug;
		spin_lock(&lane->lock);
	} while (!list_empty(&lane->ready));
	spin_unlock(&lane->lock);
unplug:
	blk_finish_plug(&plug);
	spin_lock(&lane->lock);
}

static void srpt_worker_run(struct work_struct *work)
{
	struct srpt_worker *worker = container_of(work, struct srpt_worker, work);
	struct srpt_lane *lane = worker->lane;

	spin_lock(&lane->lock);
	lane->worker_queued = false;
	if (!list_empty(&lane->ready))
		srpt_worker_submit_batch(lane);
	srpt_worker_keep_idle(lane, worker);
	srpt_lane_call_worker(lane);
	spin_unlock(&lane->lock);
	srpt_lane_put(lane);
}

/* Has a worker submit a command that LIO has prepared. */
void srpt_lane_submit(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane = cmd->lane;

	spin_lock(&lane->lock);
	list_add_tail(&cmd->node, &lane->ready);
	srpt_lane_call_worker(lane);
	spin_unlock(&lane->lock);
}

/* Takes a command back from the workers. Returns false if one has taken it to LIO already. */
bool srpt_lane_withdraw(struct srpt_cmd *cmd)
{
	struct srpt_lane *lane = cmd->lane;
	bool waiting;

	spin_lock(&lane->lock);
	waiting = !list_empty(&cmd->node);
	list_del_init(&cmd->node);
	spin_unlock(&lane->lock);
	return waiting;
}
