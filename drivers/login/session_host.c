// SPDX-License-Identifier: GPL-2.0
/* Keeping a session with the host that its ACL names, and that host's limits with its ACLs. */

#include <linux/kernel.h>

#include "srpt.h"
#include "login/session.h"

/*
 * Gives the host the lowest limits of the ACLs that its sessions came in through. One
 * without sessions keeps its throttle as it is, so that a relogin clears no debt.
 */
void srpt_host_update_limits(struct srpt_host *host)
{
	const struct srpt_session *session;
	struct srpt_rates lowest = {};
	const struct srpt_rates *own;

	lockdep_assert_held(&srpt_mutex);
	if (list_empty(&host->sessions))
		return;
	list_for_each_entry(session, &host->sessions, host_node) {
		own = &to_srpt_acl(session->se_acl)->limits;
		lowest.max_iops = min_not_zero(lowest.max_iops, own->max_iops);
		lowest.max_bytes_per_sec = min_not_zero(lowest.max_bytes_per_sec,
							own->max_bytes_per_sec);
	}
	srpt_throttle_set(&host->consumer.throttle, &lowest);
}

/* The session has no channel left. Its host may be freed if it was the last. */
void srpt_session_leave_host(struct srpt_session *session)
{
	bool last = list_is_singular(&session->host->sessions);

	session->charged->nr_charged--;
	srpt_host_leave(session->host, &session->host_node, session->counters);
	if (!last)
		srpt_host_update_limits(session->host);
}

static void srpt_session_move(struct srpt_session *session, struct srpt_host *host)
{
	struct srpt_host *old = session->host;
	struct srpt_channel *channel;

	list_for_each_entry(channel, &session->channels, session_node)
		if (channel->engine)
			srpt_engine_set_consumer(channel->engine, &host->consumer);
	srpt_host_move(old, host, &session->host_node);
	session->host = host;
	srpt_host_update_limits(old);
}

/* Applies a change of @acl's attributes. If memory is short, a session stays with its host. */
void srpt_sessions_follow_acl(struct srpt_target *target, const struct srpt_acl *acl)
{
	struct srpt_session *session;
	struct srpt_host *host;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(session, &target->sessions, target_node) {
		if (session->se_acl != &acl->se_acl)
			continue;
		host = srpt_host_of(acl, session->peer);
		if (host && host != session->host)
			srpt_session_move(session, host);
		srpt_host_update_limits(session->host);
	}
}
