// SPDX-License-Identifier: GPL-2.0
/* Grouping channels into sessions, counting them, and fencing those that were replaced. */

#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/slab.h>

#include "srpt.h"
#include "login/session.h"

/* Closing channels do not count against a host's limit, until there are this many times it. */
#define SRPT_CLOSING_FACTOR	4

LIST_HEAD(srpt_sessions);
LIST_HEAD(srpt_channels);

static DEFINE_HASHTABLE(srpt_session_table, 10);
static DEFINE_HASHTABLE(srpt_host_table, 8);
static unsigned int srpt_nr_channels;
static u64 srpt_last_session;

static u64 srpt_session_key(const struct srpt_channel *channel, const struct srpt_target *target)
{
	return channel->req.initiator.ext ^ hash_64(channel->req.initiator.guid, 32) ^
	       (uintptr_t)target;
}

/*
 * Whether @channel is a login to the nexus of @session. The local port is part of
 * that, since Linux shows one ID to every port. A host that merely claims the
 * ID, from elsewhere and through another ACL, does not displace its owner.
 */
static bool srpt_session_same_nexus(const struct srpt_session *session,
				    const struct srpt_channel *channel,
				    const struct srpt_target *target, const char *acl_name)
{
	return session->target == target && session->port == channel->port &&
	       srpt_port_id_equal(session->initiator, channel->req.initiator) &&
	       (!strcmp(session->se_acl->initiatorname, acl_name) ||
		!strcmp(session->peer, channel->party.peer));
}

/* The session of the nexus that has open channels. There is one at most. */
static struct srpt_session *srpt_session_find(const struct srpt_channel *channel,
					      const struct srpt_target *target,
					      const char *acl_name)
{
	struct srpt_session *session;

	hash_for_each_possible(srpt_session_table, session, hash_node,
			       srpt_session_key(channel, target))
		if (session->nr_open && srpt_session_same_nexus(session, channel, target, acl_name))
			return session;
	return NULL;
}

static u32 srpt_host_key(const struct srpt_channel *channel, const struct srpt_target *target)
{
	return jhash(channel->party.peer, strlen(channel->party.peer), hash_ptr(target, 32));
}

static struct srpt_host *srpt_host_find(const struct srpt_channel *channel,
					const struct srpt_target *target)
{
	struct srpt_host *host;

	hash_for_each_possible(srpt_host_table, host, hash_node, srpt_host_key(channel, target))
		if (host->target == target && !strcmp(host->peer, channel->party.peer))
			return host;
	return NULL;
}

/**
 * srpt_session_check() - whether there is room for an authorised login
 * @channel: the login
 * @target: its target
 * @acl_name: its ACL
 * @count: gets the number of channels that stands in the way
 * @limit: gets the limit on that number
 *
 * Return: a cause to refuse, or SRPT_CAUSE_NONE.
 */
enum srpt_cause srpt_session_check(const struct srpt_channel *channel,
				   const struct srpt_target *target, const char *acl_name,
				   unsigned int *count, unsigned int *limit)
{
	const struct srpt_session *old = srpt_session_find(channel, target, acl_name);
	const struct srpt_host *host = srpt_host_find(channel, target);
	const struct srpt_channel *other;
	unsigned int replaced = 0;

	lockdep_assert_held(&srpt_mutex);
	*count = host ? host->nr_open : 0;
	*limit = target->config.max_channels;

	if (old && channel->req.action == SRPT_ACTION_SINGLE) {
		/* Logins are worked on side by side, so a later one may have got here first. */
		if ((s32)(old->first_channel - channel->id) > 0)
			return SRPT_CAUSE_SUPERSEDED;
		list_for_each_entry(other, &old->channels, session_node) {
			replaced += srpt_channel_is_open(other);
			*count -= srpt_channel_is_open(other) && other->host == host;
		}
	}
	if (*count >= *limit)
		return SRPT_CAUSE_HOST_CHANNEL_LIMIT;

	*count = host ? host->nr_channels - host->nr_open : 0;
	*limit = SRPT_CLOSING_FACTOR * max(*limit, 32U);
	if (*count >= *limit)
		return SRPT_CAUSE_OLD_CHANNELS_BUSY;

	*count = srpt_nr_channels - replaced;
	*limit = srpt_max_channels;
	return *count >= *limit ? SRPT_CAUSE_CHANNEL_LIMIT : SRPT_CAUSE_NONE;
}

static struct srpt_session *srpt_session_alloc(struct srpt_channel *channel,
					       struct srpt_target *target)
{
	struct srpt_session *session = kzalloc(sizeof(*session), GFP_KERNEL);

	if (!session)
		return NULL;
	srpt_nexus_init(&session->nexus, ++srpt_last_session);
	session->target = target;
	session->port = channel->port;
	session->se_acl = channel->se_sess->se_node_acl;
	session->initiator = channel->req.initiator;
	strscpy(session->peer, channel->party.peer, sizeof(session->peer));
	session->first_channel = channel->id;
	session->started = ktime_get_boottime_seconds();
	INIT_LIST_HEAD(&session->channels);
	list_add_tail(&session->node, &srpt_sessions);
	hash_add(srpt_session_table, &session->hash_node, srpt_session_key(channel, target));
	return session;
}

static struct srpt_host *srpt_host_get(struct srpt_channel *channel, struct srpt_target *target)
{
	struct srpt_host *host = srpt_host_find(channel, target);

	if (!host) {
		host = kzalloc(sizeof(*host), GFP_KERNEL);
		if (!host)
			return NULL;
		host->target = target;
		strscpy(host->peer, channel->party.peer, sizeof(host->peer));
		hash_add(srpt_host_table, &host->hash_node, srpt_host_key(channel, target));
	}
	host->nr_channels++;
	return host;
}

static void srpt_host_put(struct srpt_host *host)
{
	if (--host->nr_channels)
		return;
	hash_del(&host->hash_node);
	kfree(host);
}

/* Puts a channel that has its LIO session into a session, closing any that it replaces. */
int srpt_session_join(struct srpt_channel *channel, struct srpt_target *target)
{
	struct se_node_acl *se_acl = channel->se_sess->se_node_acl;
	struct srpt_session *old = srpt_session_find(channel, target, se_acl->initiatorname);
	/* The channels of a session must all see the same LUNs. */
	bool add = old && channel->req.action == SRPT_ACTION_MULTIPLE && old->se_acl == se_acl;
	struct srpt_session *session;
	struct srpt_host *host;

	lockdep_assert_held(&srpt_mutex);
	host = srpt_host_get(channel, target);
	if (!host)
		return -ENOMEM;
	session = add ? old : srpt_session_alloc(channel, target);
	if (!session) {
		srpt_host_put(host);
		return -ENOMEM;
	}

	if (old && !add)
		srpt_session_close(old, SRPT_CAUSE_SUPERSEDED);
	channel->result = add ? SRPT_RESULT_ADDED : old ? SRPT_RESULT_REPLACED : SRPT_RESULT_FIRST;
	channel->session = session;
	channel->host = host;
	list_add_tail(&channel->session_node, &session->channels);
	list_add_tail(&channel->node, &srpt_channels);
	session->nr_open++;
	host->nr_open++;
	target->nr_channels++;
	srpt_nr_channels++;
	return 0;
}

void srpt_session_channel_closed(struct srpt_channel *channel)
{
	channel->session->nr_open--;
	channel->host->nr_open--;
}

/* After this the channel may not touch its session or its target. */
void srpt_session_leave(struct srpt_channel *channel)
{
	struct srpt_session *session = channel->session;

	lockdep_assert_held(&srpt_mutex);
	list_del(&channel->session_node);
	list_del(&channel->node);
	srpt_host_put(channel->host);
	srpt_nr_channels--;
	WRITE_ONCE(session->target->nr_channels, session->target->nr_channels - 1);
	if (!list_empty(&session->channels))
		return;
	list_del(&session->node);
	hash_del(&session->hash_node);
	kfree(session);
}

void srpt_session_close(struct srpt_session *session, enum srpt_cause cause)
{
	struct srpt_channel *channel;

	list_for_each_entry(channel, &session->channels, session_node)
		srpt_channel_close(channel, cause);
}

/* Calls @visit for each channel of @channel's nexus, old sessions included, while it is true. */
static bool srpt_nexus_all(const struct srpt_channel *channel,
			   bool (*visit)(struct srpt_channel *other))
{
	const struct srpt_session *own = channel->session;
	struct srpt_session *session;
	struct srpt_channel *other;

	lockdep_assert_held(&srpt_mutex);
	hash_for_each_possible(srpt_session_table, session, hash_node,
			       srpt_session_key(channel, own->target)) {
		if (!srpt_session_same_nexus(session, channel, own->target,
					     own->se_acl->initiatorname))
			continue;
		list_for_each_entry(other, &session->channels, session_node)
			if (!visit(other))
				return false;
	}
	return true;
}

static bool srpt_no_late_write(struct srpt_channel *other)
{
	return srpt_channel_is_open(other) || other->harmless;
}

/*
 * Whether no write from a closed channel of the nexus can still land. Until then
 * the initiator must not be let in to repeat that write, and go on to newer ones.
 */
bool srpt_session_fenced(const struct srpt_channel *channel)
{
	return srpt_nexus_all(channel, srpt_no_late_write);
}

static bool srpt_kick_if_fencing(struct srpt_channel *other)
{
	if (other->state == SRPT_CHANNEL_FENCING)
		srpt_channel_kick(other);
	return true;
}

void srpt_session_wake_fencing(const struct srpt_channel *channel)
{
	srpt_nexus_all(channel, srpt_kick_if_fencing);
}
