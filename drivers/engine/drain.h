/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_DRAIN_H
#define SRPT_DRAIN_H

#include <linux/list.h>

struct srpt_cmd;
struct srpt_engine;

/* What becomes of a command's response once it has been aborted. */
enum srpt_abort {
	SRPT_NOT_ABORTED,
	SRPT_ABORT_WITH_STATUS,	/* An RSP says TASK ABORTED, and returns its credit. */
	SRPT_ABORT_SILENTLY,	/* It gets no RSP. */
};

/* How far an aborted command must have come. Only the last depends on the peer. */
enum srpt_drain_goal {
	SRPT_UNTIL_WRITTEN,	/* It cannot change a medium. */
	SRPT_UNTIL_EXECUTED,	/* No backend has it. */
	SRPT_UNTIL_FREED,	/* Nor does the adapter, so the initiator may reuse its memory. */
};

/* A set of one engine's commands, and a wait for their end. Used under that engine's lock. */
struct srpt_drain {
	/* Whether @cmd is in the set. This must not change once @cmd has been aborted. */
	bool (*covers)(const struct srpt_drain *drain, const struct srpt_cmd *cmd);
	void (*done)(struct srpt_drain *drain);

	struct list_head node;
	enum srpt_drain_goal goal;
	u64 last_abort;		/* Commands that were aborted after this one do not count. */
	u32 nr_cmds;		/* that it still waits for */
};

bool srpt_drain_abort(const struct srpt_drain *drain, struct srpt_engine *engine,
		      enum srpt_abort how);
bool srpt_drain_await(struct srpt_drain *drain, struct srpt_engine *engine,
		      enum srpt_drain_goal goal);
void srpt_drains_advance(const struct srpt_cmd *cmd);

#endif /* SRPT_DRAIN_H */
