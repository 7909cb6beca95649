/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_SWEEP_H
#define SRPT_SWEEP_H

#include "engine/disk.h"
#include "engine/drain.h"

enum srpt_step_result {
	SRPT_STEP_DONE,		/* Go on with the next step. */
	SRPT_STEP_PENDING,	/* Go on with it after srpt_sweep_wake(). */
	SRPT_STEP_AGAIN,	/* Call this step again after srpt_sweep_wake(). */
};

typedef enum srpt_step_result (*srpt_step)(struct srpt_cmd *cmd);
/* How the sweep of @cmd aborts commands in @lane. SRPT_NOT_ABORTED spares them. */
typedef enum srpt_abort (*srpt_abort_policy)(const struct srpt_cmd *cmd,
					     const struct srpt_lane *lane);

/* The progress of a request that acts on other commands. Only its work uses it. */
struct srpt_sweep {
	struct work_struct work;
	const srpt_step *next_step;
	struct srpt_disk *disk;
	struct srpt_turn turn;
	struct srpt_drain drain;
	/* Where a wait has got to. The sweep holds a reference to it. */
	struct srpt_lane *lane;
	struct srpt_engine *engine;
	unsigned long resets_before;	/* LIO's count for the device when the turn began */
};

int srpt_sweeps_init(void);
void srpt_sweeps_exit(void);

void srpt_sweep_start(struct srpt_cmd *cmd, const srpt_step *steps);
void srpt_sweep_wake(struct srpt_cmd *cmd);
void srpt_sweep_queue_turn(struct srpt_cmd *cmd, bool closes);
void srpt_sweep_abort_lanes(struct srpt_cmd *cmd, srpt_abort_policy how);
enum srpt_step_result srpt_sweep_await_lanes(struct srpt_cmd *cmd, enum srpt_drain_goal goal,
					     bool only_preempted);
void srpt_sweep_finish(struct srpt_cmd *cmd, void (*answer)(struct srpt_cmd *cmd));

/* Steps. */
enum srpt_step_result srpt_sweep_await_turn(struct srpt_cmd *cmd);
enum srpt_step_result srpt_sweep_end_turn(struct srpt_cmd *cmd);

/* tmf.c and reserve.c start sweeps. */
void srpt_tmf_start(struct srpt_cmd *tmf);
void srpt_reserve_start(struct srpt_cmd *cmd);

#endif /* SRPT_SWEEP_H */
