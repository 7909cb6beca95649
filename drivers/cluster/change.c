// SPDX-License-Identifier: GPL-2.0
/*
 * The changes that hosts and the administrator ask of a shared disk. Each waits in the
 * share's list until the gate's next update makes it, or its time is up.
 */

#include <linux/slab.h>
#include <scsi/scsi_proto.h>

#include "srpt.h"
#include "cluster/private.h"
#include "engine/lane.h"

/* A reservation command or a LUN RESET. */
struct srpt_host_change {
	struct srpt_change change;
	struct srpt_cmd *cmd;
	struct srpt_reserve_cmd reserve;
};

struct srpt_admin_change {
	struct srpt_change change;
	const char *node;
	struct completion done;
};

/* Ends each change with @answer or, if that is GOOD, with its own. */
void srpt_changes_end(struct list_head *changes, enum srpt_status answer)
{
	struct srpt_change *change;

	while ((change = list_first_entry_or_null(changes, struct srpt_change, node))) {
		list_del(&change->node);
		change->answer = answer ?: change->answer;
		change->done(change);
	}
}

static void srpt_change_submit(struct srpt_share *share, struct srpt_change *change)
{
	bool running;

	change->deadline = jiffies + SRPT_GATE_WAIT;
	mutex_lock(&share->lock);
	running = share->phase == SRPT_RUNNING && !share->fault;
	if (running) {
		list_add_tail(&change->node, &share->changes);
		srpt_share_kick(share);
	}
	mutex_unlock(&share->lock);
	if (!running) {
		change->answer = SRPT_STATUS_NOT_READY;
		change->done(change);
	}
}

static struct srpt_host_change *srpt_host_change_alloc(struct srpt_cmd *cmd)
{
	struct srpt_host_change *host = kzalloc(sizeof(*host), SRPT_GFP);

	if (host)
		host->cmd = cmd;
	return host;
}

static u64 srpt_cmd_session(const struct srpt_cmd *cmd)
{
	return cmd->engine->params.group->id;
}

static bool srpt_is_reserve_6(const struct srpt_reserve_cmd *reserve)
{
	return reserve->cdb[0] != PERSISTENT_RESERVE_OUT && srpt_cdb_reserves(reserve->cdb);
}

static bool srpt_reserve_make(struct srpt_change *change, struct srpt_share *share,
			      struct srpt_record *record)
{
	struct srpt_host_change *host = container_of(change, struct srpt_host_change, change);
	bool changes;

	change->answer = srpt_reserve_check(record, &host->reserve, &changes);
	if (changes)
		srpt_reserve_apply(record, &host->reserve);
	if (!change->answer && srpt_is_reserve_6(&host->reserve) && record->type == SRPT_RESERVE_6)
		share->reserver = srpt_cmd_session(host->cmd);
	return changes;
}

static void srpt_reserve_done(struct srpt_change *change)
{
	struct srpt_host_change *host = container_of(change, struct srpt_host_change, change);

	srpt_seam_complete(host->cmd, change->answer);
	kfree(host);
}

/* Completes the command, now or later. One that changes nothing is answered from the copy. */
void srpt_share_reserve(struct srpt_cmd *cmd, const struct srpt_reserve_cmd *reserve)
{
	struct srpt_share *share = cmd->lane->pass->share;
	struct srpt_host_change *host;
	enum srpt_status answer;
	bool changes;

	mutex_lock(&share->lock);
	answer = srpt_reserve_check(&share->record, reserve, &changes);
	/* The nexus holds it through an earlier session, with which it is about to end. */
	changes |= !answer && srpt_is_reserve_6(reserve) && share->record.type == SRPT_RESERVE_6 &&
		   share->reserver != srpt_cmd_session(cmd);
	mutex_unlock(&share->lock);

	host = changes ? srpt_host_change_alloc(cmd) : NULL;
	if (!host) {
		srpt_seam_complete(cmd, changes ? SRPT_STATUS_BUSY : answer);
		return;
	}
	host->reserve = *reserve;
	host->change.make = srpt_reserve_make;
	host->change.done = srpt_reserve_done;
	srpt_change_submit(share, &host->change);
}

static bool srpt_reset_make(struct srpt_change *change, struct srpt_share *share,
			    struct srpt_record *record)
{
	srpt_reserve_reset(record);
	share->own_resets++;
	return true;
}

static void srpt_reset_done(struct srpt_change *change)
{
	struct srpt_host_change *host = container_of(change, struct srpt_host_change, change);

	if (change->answer)
		host->cmd->result.code = SRPT_RSP_FAILED;
	srpt_sweep_wake(host->cmd);
	kfree(host);
}

/* Takes the reset to the other gateways, and ends a RESERVE(6). */
enum srpt_step_result srpt_share_reset(struct srpt_cmd *tmf)
{
	struct srpt_share *share = READ_ONCE(tmf->sweep.disk->share);
	struct srpt_host_change *host;

	if (!share || tmf->result.code)
		return SRPT_STEP_DONE;
	host = srpt_host_change_alloc(tmf);
	if (!host) {
		tmf->result.code = SRPT_RSP_FAILED;
		return SRPT_STEP_DONE;
	}
	host->change.make = srpt_reset_make;
	host->change.done = srpt_reset_done;
	srpt_change_submit(share, &host->change);
	return SRPT_STEP_PENDING;
}

static const char *srpt_change_node(struct srpt_change *change)
{
	return container_of(change, struct srpt_admin_change, change)->node;
}

static void srpt_admin_done(struct srpt_change *change)
{
	complete(&container_of(change, struct srpt_admin_change, change)->done);
}

/* Returns -ENOENT if @make has set an answer, which it does for a node that it cannot find. */
static int srpt_admin_change(struct srpt_share *share, const char *node,
			     bool (*make)(struct srpt_change *change, struct srpt_share *share,
					  struct srpt_record *record))
{
	struct srpt_admin_change admin = {
		.change = { .make = make, .done = srpt_admin_done },
		.node = node,
	};

	init_completion(&admin.done);
	srpt_change_submit(share, &admin.change);
	wait_for_completion(&admin.done);
	switch (admin.change.answer) {
	case SRPT_STATUS_GOOD:
		return 0;
	case SRPT_STATUS_BUSY:
		return -EBUSY;
	case SRPT_STATUS_NOT_READY:
		return -EIO;
	default:
		return -ENOENT;
	}
}

static bool srpt_clear_make(struct srpt_change *change, struct srpt_share *share,
			    struct srpt_record *record)
{
	srpt_reserve_clear(record);
	return true;
}

int srpt_share_clear(struct srpt_share *share)
{
	return srpt_admin_change(share, NULL, srpt_clear_make);
}

static bool srpt_prefer_make(struct srpt_change *change, struct srpt_share *share,
			     struct srpt_record *record)
{
	const char *node = srpt_change_node(change);
	const struct srpt_record_port *port;
	bool known = !*node;

	srpt_for_each_record_port(port, record)
		known |= !strcmp(port->node, node);
	if (!known)
		change->answer = SRPT_STATUS_BAD_PARAMETER;
	if (!known || !strcmp(record->preferred, node))
		return false;
	strscpy(record->preferred, node, sizeof(record->preferred));
	return true;
}

/* With "" for @node, no gateway is preferred. */
int srpt_share_prefer(struct srpt_share *share, const char *node)
{
	return srpt_admin_change(share, node, srpt_prefer_make);
}

static bool srpt_forget_make(struct srpt_change *change, struct srpt_share *share,
			     struct srpt_record *record)
{
	if (srpt_record_forget_node(record, srpt_change_node(change)))
		return true;
	change->answer = SRPT_STATUS_BAD_PARAMETER;
	return false;
}

int srpt_share_forget_node(struct srpt_share *share, const char *node)
{
	return srpt_admin_change(share, node, srpt_forget_make);
}
