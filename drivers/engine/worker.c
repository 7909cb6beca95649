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
 *
 * A backend that copies or encrypts keeps that CPU busy without sleeping. A worker then
 * takes one command at a time, so that answers leave in between, and calls helpers
 * on other CPUs. A command belongs to nobody until it is taken, so none waits for a
 * helper whose CPU has other work.
 */

#include <linux/blkdev.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "srpt.h"
#include "engine/lane.h"
#include "engine/lio.h"

/* A backend that computes this long for a command is worth waking another CPU for. */
#define SRPT_HEAVY_NS	(10 * NSEC_PER_USEC)

static void srpt_worker_run(struct work_struct *work);
static void srpt_helper_run(struct work_struct *work);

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
	struct srpt_worker *helper;

	for (helper = lane->helpers; helper < lane->helpers + SRPT_MAX_HELPERS; helper++) {
		INIT_WORK(&helper->work, srpt_helper_run);
		helper->lane = lane;
	}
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

static bool srpt_lane_heavy(const struct srpt_lane *lane)
{
	return lane->submit_ns >= SRPT_HEAVY_NS && lane->engine->affinity.nr_helpers;
}

/*
 * Helpers take only reads and writes. LIO goes on using a SYNCHRONIZE CACHE that it has
 * answered early, so the engine must not run meanwhile.
 */
static bool srpt_lane_wants_help(struct srpt_lane *lane)
{
	const struct srpt_cmd *cmd = list_first_entry_or_null(&lane->ready, struct srpt_cmd, node);

	return cmd && cmd->se_cmd.se_cmd_flags & SCF_SCSI_DATA_CDB;
}

static noinline void srpt_lane_call_helper(struct srpt_lane *lane)
{
	const struct srpt_affinity *affinity = &lane->engine->affinity;
	unsigned int i = ffz(lane->busy_helpers);

	lockdep_assert_held(&lane->lock);
	if (i == affinity->nr_helpers || !srpt_lane_wants_help(lane))
		return;
	__set_bit(i, &lane->busy_helpers);
	kref_get(&lane->kref);
	queue_work_on(affinity->helpers[i], lane->disk->wq, &lane->helpers[i].work);
}

/* An interrupt can spoil any one measurement, so it takes three to make a lane heavy. */
static void srpt_lane_weigh(struct srpt_lane *lane, u64 batch_ns, u32 count)
{
	u32 each_ns = min_t(u64, div_u64(batch_ns, count), 2 * SRPT_HEAVY_NS);

	lane->submit_ns = (3 * lane->submit_ns + each_ns) / 4;
}

/* Called with the lane's lock held and a command ready. The lock is dropped meanwhile. */
static void srpt_worker_submit_batch(struct srpt_lane *lane, bool heavy)
{
	unsigned long nr_sleeps = current->nvcsw;
	/* One command at a time needs no help, so it does not pay for the clock. */
	bool weighed = heavy || !list_is_singular(&lane->ready);
	u64 began = weighed ? local_clock() : 0;
	struct blk_plug plug;
	struct srpt_cmd *cmd;
	u32 count = 0;

	blk_start_plug(&plug);
	do {
		cmd = list_first_entry(&lane->ready, struct srpt_cmd, node);
		list_del_init(&cmd->node);
		srpt_lane_call_worker(lane);
		if (unlikely(heavy))
			srpt_lane_call_helper(lane);
		spin_unlock(&lane->lock);
		srpt_lio_submit(cmd);
		count++;
		spin_lock(&lane->lock);
		/* After a sleep, make way for the workers of the disk's other lanes. */
	} while (!list_empty(&lane->ready) && !heavy && current->nvcsw == nr_sleeps);

	if (weighed && current->nvcsw == nr_sleeps)
		srpt_lane_weigh(lane, local_clock() - began, count);
	spin_unlock(&lane->lock);
	blk_finish_plug(&plug);
	spin_lock(&lane->lock);
}

static void srpt_helper_run(struct work_struct *work)
{
	struct srpt_worker *helper = container_of(work, struct srpt_worker, work);
	struct srpt_lane *lane = helper->lane;

	spin_lock(&lane->lock);
	if (srpt_lane_wants_help(lane))
		srpt_worker_submit_batch(lane, true);
	__clear_bit(helper - lane->helpers, &lane->busy_helpers);
	if (srpt_lane_heavy(lane))
		srpt_lane_call_helper(lane);
	spin_unlock(&lane->lock);
	srpt_lane_put(lane);
}

static void srpt_worker_run(struct work_struct *work)
{
	struct srpt_worker *worker = container_of(work, struct srpt_worker, work);
	struct srpt_lane *lane = worker->lane;

	spin_lock(&lane->lock);
	lane->worker_queued = false;
	if (!list_empty(&lane->ready))
		srpt_worker_submit_batch(lane, srpt_lane_heavy(lane));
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
