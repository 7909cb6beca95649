// SPDX-License-Identifier: GPL-2.0
/*
 * A command of a shared disk meets the gate when it has its data, just before LIO would
 * get it. Its lane's pass remembers whether plain reads and writes may go through, so
 * these cost one comparison, and a write a count. Any other command takes the share's lock.
 *
 * To close, the gate raises the share's epoch and then takes each engine's lock. Whatever
 * passed before that has been counted, and whatever comes later sees the new epoch.
 */

#include <linux/slab.h>
#include <scsi/scsi_proto.h>

#include "srpt.h"
#include "cluster/private.h"
#include "engine/lane.h"
#include "engine/lio.h"
#include "login/channel.h"

enum srpt_decision {
	SRPT_LET_IN,
	SRPT_LET_WAIT,
	SRPT_TURN_AWAY,
};

static struct se_session *srpt_pass_session(const struct srpt_pass *pass)
{
	return pass->lane->engine->params.se_sess;
}

/* Gives the pass the nexus of its session through @port. Returns false if memory is short. */
static bool srpt_pass_bind(struct srpt_pass *pass, u16 port)
{
	struct se_session *se_sess = srpt_pass_session(pass);
	const struct srpt_channel *channel = se_sess->fabric_sess_ptr;
	const struct srpt_nexus_id id = {
		.initiator = channel->request.iu.initiator,
		.acl = srpt_name_digest(se_sess->se_node_acl->initiatorname),
		.port = port,
	};
	struct srpt_nexus *nexus = srpt_nexus_get(pass->share, &id);

	if (!nexus)
		return false;
	if (pass->nexus)
		srpt_nexus_put(pass->share, pass->nexus);
	pass->nexus = nexus;
	pass->nr_aborts = nexus->nr_aborts;
	return true;
}

/* A lane gets it at once, so that a PREEMPT AND ABORT finds even its first command. */
int srpt_pass_create(struct srpt_lane *lane)
{
	struct srpt_pass *pass = kzalloc(sizeof(*pass), SRPT_GFP);
	struct srpt_share *share = READ_ONCE(lane->disk->share);
	const struct srpt_link *link;

	if (!pass)
		return -ENOMEM;
	pass->share = share;
	pass->lane = lane;
	INIT_LIST_HEAD(&pass->waiting);

	mutex_lock(&share->lock);
	link = srpt_share_find_link(share, srpt_pass_session(pass)->se_tpg);
	if (srpt_pass_bind(pass, link ? link->port_number : 0)) {
		list_add_tail(&pass->node, &share->passes);
		lane->pass = pass;
	}
	mutex_unlock(&share->lock);
	if (lane->pass)
		return 0;
	kfree(pass);
	return -ENOMEM;
}

/* The lane has no command. Its disk keeps the share. */
void srpt_pass_free(struct srpt_lane *lane)
{
	struct srpt_pass *pass = lane->pass;

	mutex_lock(&pass->share->lock);
	list_del(&pass->node);
	srpt_nexus_put(pass->share, pass->nexus);
	mutex_unlock(&pass->share->lock);
	lane->pass = NULL;
	kfree(pass);
}

static void srpt_pass_remember(struct srpt_pass *pass, bool holds_writes)
{
	static const u8 read[16] = { READ_10 }, write[16] = { WRITE_10 };
	const struct srpt_record *record = &pass->share->record;
	const struct srpt_nexus *nexus = pass->nexus;

	pass->epoch = pass->share->epoch;
	pass->may_read = !nexus->attentions && !srpt_reserve_conflicts(record, &nexus->id, read);
	pass->may_write = pass->may_read && !holds_writes &&
			  !srpt_reserve_conflicts(record, &nexus->id, write);
}

/* LIO keeps these apart on one machine, and the comparer's lock does so between machines. */
static enum srpt_decision srpt_pass_decide_compare(struct srpt_share *share, struct srpt_cmd *cmd)
{
	if (!share->may_compare) {
		WRITE_ONCE(share->wants_compare, true);
		srpt_share_kick(share);
		return SRPT_LET_WAIT;
	}
	share->nr_compares++;
	cmd->passage.compares = true;
	return SRPT_LET_IN;
}

static enum srpt_decision srpt_pass_decide(struct srpt_pass *pass, struct srpt_cmd *cmd)
{
	struct srpt_share *share = pass->share;
	const struct srpt_link *link = srpt_share_find_link(share, srpt_pass_session(pass)->se_tpg);
	bool clustered = srpt_resource_clustered(share->resource), holds_writes;
	bool compares = cmd->iu.cdb[0] == COMPARE_AND_WRITE;

	if (!link || link->refusal || link->contested || share->admission == SRPT_REFUSING)
		return SRPT_TURN_AWAY;
	/* The LUN has been made again with another port number. */
	if (link->port_number != pass->nexus->id.port && !srpt_pass_bind(pass, link->port_number))
		return SRPT_TURN_AWAY;
	/* A host would give up a path that only pauses, so these make do with the last record. */
	if (srpt_cdb_checks_path(cmd->iu.cdb))
		return SRPT_LET_IN;
	/* The abort is about to be carried out, and must find the command waiting. */
	if (!link->claimed || pass->nr_aborts != pass->nexus->nr_aborts)
		return SRPT_LET_WAIT;

	holds_writes = clustered && srpt_members_changing();
	/* A strict one goes in while the gate is closed to all else. */
	if (share->strict && compares)
		return holds_writes ? SRPT_LET_WAIT : srpt_pass_decide_compare(share, cmd);
	if (share->admission == SRPT_PAUSING)
		return SRPT_LET_WAIT;
	srpt_pass_remember(pass, holds_writes);
	if (cmd->passage.writes && holds_writes)
		return SRPT_LET_WAIT;
	return clustered && compares ? srpt_pass_decide_compare(share, cmd) : SRPT_LET_IN;
}

static void srpt_pass_uncount(struct srpt_pass *pass, struct srpt_cmd *cmd)
{
	struct srpt_share *share = pass->share;

	cmd->past_gate = false;
	if (cmd->passage.writes && !--pass->nr_writes && unlikely(pass->draining)) {
		pass->draining = false;
		if (atomic_dec_and_test(&share->nr_draining))
			srpt_share_kick(share);
	}
	if (likely(!cmd->passage.compares))
		return;
	mutex_lock(&share->lock);
	if (!--share->nr_compares && !share->may_compare)
		srpt_share_kick(share);
	mutex_unlock(&share->lock);
}

/* Unless the command is @plain, the seam looks at it before it runs. */
static inline void srpt_pass_let_in(struct srpt_pass *pass, struct srpt_cmd *cmd, bool plain)
{
	enum srpt_lio_step step = srpt_lio_prepare(cmd);

	cmd->past_gate = true;
	cmd->passage.since = jiffies;
	pass->nr_writes += cmd->passage.writes;
	if (!plain && step == SRPT_LIO_READY)
		srpt_seam_insert(cmd);
	if (unlikely(!srpt_cmd_hand_over(cmd, step))) {
		srpt_pass_uncount(pass, cmd);
		srpt_cmd_respond_busy(cmd);
	}
}

static enum srpt_decision srpt_pass_ask(struct srpt_pass *pass, struct srpt_cmd *cmd)
{
	enum srpt_decision decision;

	mutex_lock(&pass->share->lock);
	decision = srpt_pass_decide(pass, cmd);
	mutex_unlock(&pass->share->lock);
	if (decision == SRPT_TURN_AWAY) {
		cmd->passage.refused = true;
		cmd->passage.writes = false;
	}
	return decision;
}

/* Called in place of srpt_cmd_execute(). */
void srpt_pass_enter(struct srpt_cmd *cmd)
{
	const u8 *cdb = cmd->iu.cdb;
	struct srpt_pass *pass;
	bool writes;

	/* The lane is older than the disk's share. */
	if (unlikely(!cmd->lane->pass) && srpt_pass_create(cmd->lane)) {
		srpt_cmd_respond_busy(cmd);
		return;
	}
	pass = cmd->lane->pass;
	/* PERSISTENT RESERVE OUT waits for the gate to drain, so it must not count as a write. */
	writes = !srpt_cdb_preserves_medium(cdb) && cdb[0] != PERSISTENT_RESERVE_OUT;
	cmd->passage = (struct srpt_passage){ .writes = writes };

	if (likely(pass->epoch == READ_ONCE(pass->share->epoch) && srpt_cdb_moves_blocks(cdb) &&
		   (writes ? pass->may_write : pass->may_read))) {
		srpt_pass_let_in(pass, cmd, true);
	} else if (srpt_pass_ask(pass, cmd) != SRPT_LET_WAIT) {
		srpt_pass_let_in(pass, cmd, false);
	} else {
		cmd->passage.since = jiffies;
		srpt_cmd_set_state(cmd, SRPT_CMD_AT_GATE);
		list_add_tail(&cmd->node, &pass->waiting);
	}
}

/* Called once LIO has released a command that had passed the gate. */
void srpt_pass_leave(struct srpt_cmd *cmd)
{
	if (unlikely(cmd->iu.cdb[0] == INQUIRY))
		srpt_seam_finish(cmd);
	srpt_pass_uncount(cmd->lane->pass, cmd);
}

/* Called when a command is aborted that the backend has already. */
void srpt_pass_abandon(struct srpt_cmd *cmd)
{
	struct srpt_share *share = cmd->lane->pass->share;

	if (!cmd->passage.writes || cmd->engine->state == SRPT_ENGINE_RUNNING)
		return;
	mutex_lock(&share->lock);
	srpt_share_tick_now(share);
	mutex_unlock(&share->lock);
}

/*
 * Calls @visit for each pass, under its engine's lock. A pass that is made meanwhile
 * is left out, and has no command that was admitted before the walk began.
 */
static void srpt_passes_visit(struct srpt_share *share,
			      void (*visit)(struct srpt_pass *pass, void *data), void *data)
{
	struct srpt_lane *lane;
	struct srpt_pass *pass;
	LIST_HEAD(left);

	mutex_lock(&share->visit_lock);
	mutex_lock(&share->lock);
	list_splice_init(&share->passes, &left);
	while ((pass = list_first_entry_or_null(&left, struct srpt_pass, node))) {
		list_move_tail(&pass->node, &share->passes);
		lane = pass->lane;
		kref_get(&lane->kref);
		mutex_unlock(&share->lock);

		mutex_lock(&lane->engine->lock);
		if (lane->pass)
			visit(lane->pass, data);
		mutex_unlock(&lane->engine->lock);
		srpt_lane_put(lane);
		mutex_lock(&share->lock);
	}
	mutex_unlock(&share->lock);
	mutex_unlock(&share->visit_lock);
}

static void srpt_pass_drain(struct srpt_pass *pass, void *unused)
{
	if (pass->nr_writes && !pass->draining) {
		pass->draining = true;
		atomic_inc(&pass->share->nr_draining);
	}
}

/* The share has stopped admitting. It is kicked when nr_draining returns to 0. */
void srpt_passes_drain(struct srpt_share *share)
{
	srpt_passes_visit(share, srpt_pass_drain, NULL);
}

/* The gate has drained, so of those that LIO has, none can write. Returns if it aborted any. */
static bool srpt_pass_carry_out_abort(struct srpt_pass *pass)
{
	struct srpt_cmd *cmd;
	bool due;

	mutex_lock(&pass->share->lock);
	due = pass->nr_aborts != pass->nexus->nr_aborts;
	pass->nr_aborts = pass->nexus->nr_aborts;
	mutex_unlock(&pass->share->lock);
	if (!due)
		return false;
	list_for_each_entry(cmd, &pass->lane->engine->commands, engine_node)
		if (cmd->state > SRPT_CMD_IDLE && cmd->state < SRPT_CMD_EXECUTING &&
		    cmd->lane == pass->lane)
			srpt_cmd_abort(cmd, SRPT_ABORT_WITH_STATUS);
	return true;
}

static void srpt_pass_age_writes(const struct srpt_pass *pass, struct srpt_write_ages *ages)
{
	const struct srpt_engine *engine = pass->lane->engine;
	const struct srpt_cmd *cmd;
	unsigned long oldest = 0;

	list_for_each_entry(cmd, &engine->commands, engine_node)
		if (cmd->past_gate && cmd->lane == pass->lane && cmd->passage.writes)
			oldest = max(oldest, jiffies - cmd->passage.since + 1);
	ages->any = max(ages->any, oldest);
	if (engine->state != SRPT_ENGINE_RUNNING)
		ages->abandoned = max(ages->abandoned, oldest);
}

static void srpt_pass_review(struct srpt_pass *pass, void *ages)
{
	bool answered = srpt_pass_carry_out_abort(pass);
	struct srpt_cmd *cmd, *next;

	list_for_each_entry_safe(cmd, next, &pass->waiting, node) {
		if (srpt_pass_ask(pass, cmd) != SRPT_LET_WAIT) {
			list_del(&cmd->node);
			srpt_pass_let_in(pass, cmd, false);
		} else if (time_after_eq(jiffies, cmd->passage.since + SRPT_GATE_WAIT)) {
			list_del(&cmd->node);
			srpt_cmd_respond_busy(cmd);
		}
		answered |= cmd->state == SRPT_CMD_RESPONDING;
	}
	if (answered)
		srpt_engine_kick(pass->lane->engine);
	if (pass->nr_writes)
		srpt_pass_age_writes(pass, ages);
}

/* Aborts what a new record says to, and lets in or ends the commands that wait. */
void srpt_passes_review(struct srpt_share *share, struct srpt_write_ages *ages)
{
	srpt_passes_visit(share, srpt_pass_review, ages);
}
