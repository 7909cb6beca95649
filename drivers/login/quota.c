// SPDX-License-Identifier: GPL-2.0
/* The limits on channels: attrib/max_channels for each peer, and srpt_max_channels for all. */

#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/slab.h>

#include "srpt.h"
#include "login/quota.h"

/*
 * A closed channel lasts while a backend has its commands. Those do not count
 * against max_channels, but a peer may have only this many times as many.
 */
#define SRPT_CLOSING_FACTOR	4

/* The channels that one peer address has on one target. Under srpt_mutex. */
struct srpt_quota {
	struct hlist_node hash_node;
	struct srpt_target *target;
	char peer[SRPT_ADDR_BYTES];
	unsigned int nr_open;
	unsigned int nr_channels;	/* open and closed */
};

static DEFINE_HASHTABLE(srpt_quotas, 8);
static unsigned int srpt_nr_channels;

static u32 srpt_quota_key(const char *peer, const struct srpt_target *target)
{
	return jhash(peer, strlen(peer), hash_ptr(target, 32));
}

static struct srpt_quota *srpt_quota_find(const char *peer, const struct srpt_target *target)
{
	struct srpt_quota *quota;

	lockdep_assert_held(&srpt_mutex);
	hash_for_each_possible(srpt_quotas, quota, hash_node, srpt_quota_key(peer, target))
		if (quota->target == target && !strcmp(quota->peer, peer))
			return quota;
	return NULL;
}

/**
 * srpt_quota_check() - see whether there is room for one more channel
 * @request: an authorised login
 * @target: its target
 * @replaced: the session that the login will close, or NULL
 *
 * Context: under srpt_mutex.
 * Return: SRPT_CAUSE_NONE, or the cause that is now in @request->failure.
 */
enum srpt_cause srpt_quota_check(struct srpt_request *request, const struct srpt_target *target,
				 const struct srpt_session *replaced)
{
	const struct srpt_quota *quota = srpt_quota_find(request->ends.peer, target);
	unsigned int nr_closed = quota ? quota->nr_channels - quota->nr_open : 0;
	unsigned int nr_open = quota ? quota->nr_open : 0, nr_all = srpt_nr_channels;
	unsigned int limit = target->config.max_channels;
	const struct srpt_channel *other;

	if (replaced) {
		nr_all -= replaced->nr_open;
		list_for_each_entry(other, &replaced->channels, session_node)
			nr_open -= srpt_channel_is_open(other) && other->quota == quota;
	}
	if (nr_open >= limit)
		return srpt_fail_limit(&request->failure, SRPT_CAUSE_HOST_CHANNEL_LIMIT, nr_open,
				       limit);

	limit = SRPT_CLOSING_FACTOR * max(limit, 32U);
	if (nr_closed >= limit)
		return srpt_fail_limit(&request->failure, SRPT_CAUSE_OLD_CHANNELS_BUSY, nr_closed,
				       limit);

	limit = READ_ONCE(srpt_max_channels);
	if (nr_all >= limit)
		return srpt_fail_limit(&request->failure, SRPT_CAUSE_CHANNEL_LIMIT, nr_all, limit);
	return SRPT_CAUSE_NONE;
}

/* Counts a new, open channel. Returns NULL if memory is short. */
struct srpt_quota *srpt_quota_charge(const struct srpt_request *request, struct srpt_target *target)
{
	const char *peer = request->ends.peer;
	struct srpt_quota *quota = srpt_quota_find(peer, target);

	if (!quota) {
		quota = kzalloc(sizeof(*quota), GFP_KERNEL);
		if (!quota)
			return NULL;
		quota->target = target;
		strscpy(quota->peer, peer, sizeof(quota->peer));
		hash_add(srpt_quotas, &quota->hash_node, srpt_quota_key(peer, target));
	}
	quota->nr_open++;
	quota->nr_channels++;
	srpt_nr_channels++;
	return quota;
}

void srpt_quota_channel_closed(struct srpt_quota *quota)
{
	quota->nr_open--;
}

/* Stops counting a closed channel. */
void srpt_quota_uncharge(struct srpt_quota *quota)
{
	srpt_nr_channels--;
	if (--quota->nr_channels)
		return;
	hash_del(&quota->hash_node);
	kfree(quota);
}
