/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_LANE_H
#define SRPT_LANE_H

#include <linux/hrtimer.h>

#include "engine/command.h"

struct srpt_worker {
	struct work_struct work;
	struct srpt_lane *lane;
	struct srpt_worker *next_idle;
};

/* Its engine holds a reference, and so does each worker and each sweep that is at it. */
struct srpt_lane {
	struct srpt_engine *engine;	/* The lane holds references to these two. */
	struct srpt_disk *disk;
	const struct se_node_acl *se_acl;	/* only to be compared */
	bool passthrough;		/* The backend reads CDBs itself. */
	struct kref kref;

	/* Under the engine's lock. */
	struct hlist_node hash_node;
	bool used;			/* A command has arrived since the last tick. */
	u32 nr_started;
	u32 nr_ordered;			/* started commands with the ORDERED attribute */
	u32 nr_held;
	struct list_head held;
	struct srpt_claim claim;
	struct srpt_pass *pass;		/* if its disk is shared */

	/* Under the disk's lock. */
	struct list_head disk_node;
	bool retired;			/* Its engine has let go of it, and must not be kicked. */

	/* Belongs to the sweep that has the disk's turn. */
	bool preempted;

	/* Covers the fields below. A command's node is empty once it has left @ready. */
	spinlock_t lock;
	struct list_head ready;
	struct srpt_worker *idle_workers;
	bool worker_queued;		/* and has not begun to run */
	u32 submit_ns;			/* the CPU time that the backend has lately taken for one */
	unsigned long busy_helpers;	/* a bit for each that is queued or running */
	struct srpt_worker helpers[SRPT_MAX_HELPERS];	/* by the engine's helper CPUs */

	struct hrtimer throttle_timer;	/* fires when a limit lets its first held command start */
	struct srpt_meter meter;
};

struct srpt_mapping;

/* lane.c */
struct srpt_lane *srpt_lane_create(struct srpt_engine *engine, const struct srpt_mapping *mapping);
void srpt_lane_put(struct srpt_lane *lane);
void srpt_lanes_tick(struct srpt_engine *engine);
void srpt_lanes_retire(struct srpt_engine *engine);

static inline struct srpt_lane *srpt_lane_find(struct srpt_engine *engine, u32 disk_id)
{
	struct srpt_lane *lane;

	hash_for_each_possible(engine->lanes, lane, hash_node, disk_id)
		if (lane->disk->id == disk_id)
			return lane;
	return NULL;
}

/* admission.c */
bool srpt_lane_enter(struct srpt_cmd *cmd);
void srpt_lane_unhold(struct srpt_cmd *cmd);
void srpt_lane_leave(struct srpt_cmd *cmd);
void srpt_lane_admit_held(struct srpt_lane *lane);
void srpt_lanes_review(struct srpt_engine *engine);

/* worker.c */
int srpt_workers_init(struct srpt_lane *lane);
void srpt_workers_free(struct srpt_lane *lane);
void srpt_lane_submit(struct srpt_cmd *cmd);
bool srpt_lane_withdraw(struct srpt_cmd *cmd);

#endif /* SRPT_LANE_H */
