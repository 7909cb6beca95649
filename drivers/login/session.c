// SPDX-License-Identifier: GPL-2.0
/* Grouping channels into sessions, and finding the session that a login joins or replaces. */

#include <linux/hashtable.h>
#include <linux/slab.h>

#include "srpt.h"
#include "cluster/cluster.h"
#include "login/quota.h"
#include "login/session.h"

LIST_HEAD(srpt_sessions);
LIST_HEAD(srpt_channels);

static DEFINE_HASHTABLE(srpt_session_table, 10);
static u64 srpt_last_session;

static u64 srpt_session_key(const struct srpt_request *request, const struct srpt_target *target)
{
	return request->iu.initiator.ext ^ hash_64(request->iu.initiator.guid, 32) ^
	       (uintptr_t)target;
}

/*
 * Whether @request is a login to the I_T nexus of @session. The local port is
 * part of the nexus, because Linux uses one initiator port ID on every path. So
 * is the ACL or the address: a stranger who claims the ID from elsewhere, and
 * gets in through another ACL, must not displace its owner.
 */
static bool srpt_session_same_nexus(const struct srpt_session *session,
				    const struct srpt_request *request,
				    const struct srpt_target *target)
{
	return session->target == target && session->port == request->port &&
	       srpt_port_id_equal(session->initiator, request->iu.initiator) &&
	       (!strcmp(session->se_acl->initiatorname, request->ends.acl) ||
		!strcmp(session->peer, request->ends.peer));
}

/* At most one session of a nexus has open channels. */
static struct srpt_session *srpt_session_find(const struct srpt_request *request,
					      const struct srpt_target *target)
{
	struct srpt_session *session;

	lockdep_assert_held(&srpt_mutex);
	hash_for_each_possible(srpt_session_table, session, hash_node,
			       srpt_session_key(request, target))
		if (session->nr_open && srpt_session_same_nexus(session, request, target))
			return session;
	return NULL;
}

/* Returns the cause for which an authorised login cannot have a channel, if any. */
enum srpt_cause srpt_session_check(struct srpt_request *request, const struct srpt_target *target)
{
	const struct srpt_session *replaced = NULL;

	if (request->iu.action == SRPT_ACTION_SINGLE)
		replaced = srpt_session_find(request, target);
	/* Logins are handled in parallel, so a later one may have got here first. */
	if (replaced && (s32)(replaced->first_channel - request->id) > 0)
		return srpt_fail(&request->failure, SRPT_CAUSE_SUPERSEDED);
	return srpt_quota_check(request, target, replaced);
}

/* Tells the session's engines whether other hosts can get in through its ACL. */
void srpt_session_check_sharing(struct srpt_session *session)
{
	bool shared = srpt_acl_is_shared(to_srpt_acl(session->se_acl));

	/* A registration can be older than the ACL's present sources, or have been restored. */
	if (shared && !session->engines.shares_acl && srpt_lio_registered(session->se_acl))
		pr_warn_ratelimited("the hosts of the ACL %s share one registration, and cannot fence each other; give each host an ACL of its own\n",
				    session->se_acl->initiatorname);
	WRITE_ONCE(session->engines.shares_acl, shared);
}

static struct srpt_session *srpt_session_alloc(struct srpt_channel *channel,
					       struct srpt_target *target)
{
	struct srpt_session *session = kzalloc(sizeof(*session), GFP_KERNEL);
	const struct srpt_request *request = &channel->request;

	if (!session)
		return NULL;
	session->se_acl = channel->se_sess->se_node_acl;
	session->host = srpt_host_join(to_srpt_acl(session->se_acl), request->ends.peer,
				       &session->host_node);
	if (!session->host) {
		kfree(session);
		return NULL;
	}
	session->charged = session->host;
	session->charged->nr_charged++;
	srpt_host_update_limits(session->host);
	srpt_engine_group_init(&session->engines, ++srpt_last_session, &target->config.drained);
	session->target = target;
	session->port = request->port;
	session->initiator = request->iu.initiator;
	strscpy(session->peer, request->ends.peer, sizeof(session->peer));
	session->first_channel = request->id;
	session->started = ktime_get_boottime_seconds();
	INIT_LIST_HEAD(&session->channels);
	list_add_tail(&session->node, &srpt_sessions);
	list_add_tail(&session->target_node, &target->sessions);
	hash_add(srpt_session_table, &session->hash_node, srpt_session_key(request, target));
	srpt_session_check_sharing(session);
	return session;
}

/* Puts a channel that has its LIO session into a session, and closes any that it replaces. */
int srpt_session_join(struct srpt_channel *channel, struct srpt_target *target)
{
	const struct srpt_request *request = &channel->request;
	struct srpt_session *old = srpt_session_find(request, target);
	/* All channels of a session must see the same LUNs, and so have the same ACL. */
	bool add = old && request->iu.action == SRPT_ACTION_MULTIPLE &&
		   old->se_acl == channel->se_sess->se_node_acl;
	struct srpt_session *session;
	struct srpt_quota *quota;

	quota = srpt_quota_charge(request, target);
	if (!quota)
		return -ENOMEM;
	session = add ? old : srpt_session_alloc(channel, target);
	if (!session) {
		srpt_quota_channel_closed(quota);
		srpt_quota_uncharge(quota);
		return -ENOMEM;
	}

	if (old && !add)
		srpt_session_close(old, SRPT_CAUSE_SUPERSEDED);
	channel->result = add ? SRPT_RESULT_ADDED : old ? SRPT_RESULT_REPLACED : SRPT_RESULT_FIRST;
	channel->session = session;
	channel->quota = quota;
	list_add_tail(&channel->session_node, &session->channels);
	list_add_tail(&channel->node, &srpt_channels);
	session->nr_open++;
	target->nr_channels++;
	return 0;
}

void srpt_session_channel_closed(struct srpt_channel *channel)
{
	channel->session->nr_open--;
	srpt_quota_channel_closed(channel->quota);
}

/* A RESERVE(6) that was made on this closed channel lasts while the session has an open one. */
void srpt_session_keep_reserves(const struct srpt_channel *channel)
{
	struct srpt_channel *other;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(other, &channel->session->channels, session_node) {
		if (srpt_channel_is_open(other)) {
			srpt_lio_pass_reserves(channel->se_sess, other->se_sess);
			return;
		}
	}
}

/* After this the channel must not touch its session or its target. */
void srpt_session_leave(struct srpt_channel *channel)
{
	struct srpt_session *session = channel->session;
	struct srpt_target *target = session->target;

	lockdep_assert_held(&srpt_mutex);
	list_del(&channel->session_node);
	list_del(&channel->node);
	srpt_quota_uncharge(channel->quota);
	if (list_empty(&session->channels)) {
		list_del(&session->node);
		list_del(&session->target_node);
		hash_del(&session->hash_node);
		srpt_session_leave_host(session);
		srpt_engine_group_exit(&session->engines);
		srpt_shares_end_session(session->engines.id);
		kfree(session);
	}
	/* Last, because srpt_drop_tpg() frees the target as soon as it sees 0. */
	smp_store_release(&target->nr_channels, target->nr_channels - 1);
}

void srpt_session_close(struct srpt_session *session, enum srpt_cause cause)
{
	struct srpt_channel *channel;

	list_for_each_entry(channel, &session->channels, session_node)
		srpt_channel_close(channel, cause);
}

/*
 * Calls @visit for each channel of @channel's I_T nexus, in replaced sessions too,
 * until it returns false. Returns whether it never did.
 */
static bool srpt_nexus_all(const struct srpt_channel *channel,
			   bool (*visit)(struct srpt_channel *other))
{
	const struct srpt_target *target = channel->session->target;
	struct srpt_session *session;
	struct srpt_channel *other;

	lockdep_assert_held(&srpt_mutex);
	hash_for_each_possible(srpt_session_table, session, hash_node,
			       srpt_session_key(&channel->request, target)) {
		if (!srpt_session_same_nexus(session, &channel->request, target))
			continue;
		list_for_each_entry(other, &session->channels, session_node)
			if (!visit(other))
				return false;
	}
	return true;
}

static bool srpt_no_late_write(struct srpt_channel *other)
{
	return srpt_channel_is_open(other) || other->writes_ended;
}

/*
 * Whether no write from a closed channel of @channel's nexus can still reach a
 * disk. Until then the initiator must not be let in: it would repeat that write,
 * go on to newer ones, and the old one could land on top of them.
 */
bool srpt_session_old_writes_ended(const struct srpt_channel *channel)
{
	return srpt_nexus_all(channel, srpt_no_late_write);
}

static bool srpt_kick_if_waiting(struct srpt_channel *other)
{
	if (other->state == SRPT_CHANNEL_WAITING)
		srpt_channel_kick(other);
	return true;
}

/* Has the logins that wait for @channel's writes look again. */
void srpt_session_wake_relogins(const struct srpt_channel *channel)
{
	srpt_nexus_all(channel, srpt_kick_if_waiting);
}
