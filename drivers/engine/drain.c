// SPDX-License-Identifier: GPL-2.0
/*
 * Draining: aborting a set of commands, wherever they wait, and learning when they
 * have ended. A relogin, every task management function and PREEMPT AND ABORT do
 * it this way.
 *
 * A waiter is an entry in the engine's list, which the last of its commands
 * completes. No thread sleeps, so any number can wait.
 */

#include "srpt.h"
#include "engine/command.h"

/* Returns whether the set has a command, even one that had been aborted before. */
bool srpt_drain_abort(const struct srpt_drain *drain, struct srpt_engine *engine,
		      enum srpt_abort how)
{
	struct srpt_cmd *cmd;
	bool found = false;

	lockdep_assert_held(&engine->lock);
	list_for_each_entry(cmd, &engine->commands, engine_node) {
		if (cmd->state == SRPT_CMD_IDLE || !drain->covers(drain, cmd))
			continue;
		srpt_cmd_abort(cmd, how);
		found = true;
	}
	if (found)
		srpt_engine_kick(engine);
	return found;
}

/* An aborted command never enters SRPT_CMD_EXECUTING, so once false this stays false. */
static bool srpt_drain_awaits(const struct srpt_drain *drain, const struct srpt_cmd *cmd)
{
	if (cmd->state == SRPT_CMD_IDLE || !cmd->abort || cmd->abort_number > drain->last_abort)
		return false;
	if (drain->goal != SRPT_UNTIL_FREED && cmd->state != SRPT_CMD_EXECUTING)
		return false;
	if (drain->goal == SRPT_UNTIL_WRITTEN && srpt_cdb_preserves_medium(cmd->iu.cdb))
		return false;
	return drain->covers(drain, cmd);
}

/**
 * srpt_drain_await() - wait for the commands of a set that have been aborted
 * @drain: the set
 * @engine: whose commands, in any state
 * @goal: how far they must come
 *
 * Context: under the engine's lock.
 * Return: true if there is nothing to wait for. If not, @drain->done() is called
 * once, under the engine's lock.
 */
bool srpt_drain_await(struct srpt_drain *drain, struct srpt_engine *engine,
		      enum srpt_drain_goal goal)
{
	const struct srpt_cmd *cmd;

	lockdep_assert_held(&engine->lock);
	drain->goal = goal;
	drain->last_abort = engine->nr_aborted;
	drain->nr_cmds = 0;
	list_for_each_entry(cmd, &engine->commands, engine_node)
		drain->nr_cmds += srpt_drain_awaits(drain, cmd);
	if (drain->nr_cmds)
		list_add_tail(&drain->node, &engine->drains);
	return !drain->nr_cmds;
}

/* Called just before an aborted command leaves SRPT_CMD_EXECUTING, and before it is freed. */
void srpt_drains_advance(const struct srpt_cmd *cmd)
{
	bool in_backend = cmd->state == SRPT_CMD_EXECUTING;
	struct srpt_drain *drain, *next;

	list_for_each_entry_safe(drain, next, &cmd->engine->drains, node) {
		if (in_backend && drain->goal == SRPT_UNTIL_FREED)
			continue;
		if (!srpt_drain_awaits(drain, cmd) || --drain->nr_cmds)
			continue;
		list_del(&drain->node);
		drain->done(drain);
	}
}
