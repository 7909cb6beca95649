// SPDX-License-Identifier: GPL-2.0
/* This machine's place in its cluster, which all clustered resources share. */

#include <linux/module.h>

#include "srpt.h"
#include "cluster/private.h"

/* Held while joining and leaving, and covers these three. */
static DEFINE_MUTEX(srpt_join_lock);
static const struct srpt_locker *srpt_joined_locker;
static char srpt_joined_name[SRPT_NAME_BYTES];
static unsigned int srpt_nr_joined;

/* Covers these two. Nothing is taken under it. */
static DEFINE_SPINLOCK(srpt_members_lock);
static struct srpt_members srpt_members;
static bool srpt_members_known;

/* Whether a gateway may be lost and not fenced yet, so that no write must start. */
bool srpt_members_changing(void)
{
	return !READ_ONCE(srpt_members_known);
}

/* Returns false if they are changing. @members then has the last that were known. */
bool srpt_members_get(struct srpt_members *members)
{
	bool known;

	spin_lock(&srpt_members_lock);
	*members = srpt_members;
	known = srpt_members_known;
	spin_unlock(&srpt_members_lock);
	return known;
}

/* Says who this gateway is and which others are alive. @gateway then points into @members. */
void srpt_gateway_init(struct srpt_gateway *gateway, const struct srpt_resource *resource,
		       struct srpt_members *members)
{
	*gateway = (struct srpt_gateway){ .node = resource->node_name };
	if (!srpt_resource_clustered(resource))
		return;
	if (srpt_members_get(members) && members->count) {
		gateway->members = members->ids;
		gateway->nr_members = members->count;
	}
	gateway->node_id = members->own_id;
}

static void srpt_members_changed(const struct srpt_members *members)
{
	struct srpt_share *share;

	spin_lock(&srpt_members_lock);
	if (members)
		srpt_members = *members;
	WRITE_ONCE(srpt_members_known, !!members);
	spin_unlock(&srpt_members_lock);

	mutex_lock(&srpt_cluster_lock);
	list_for_each_entry(share, &srpt_shares, node) {
		if (!srpt_resource_clustered(share->resource))
			continue;
		mutex_lock(&share->lock);
		WRITE_ONCE(share->epoch, share->epoch + 1);
		if (members)
			srpt_share_tick_now(share);
		mutex_unlock(&share->lock);
	}
	mutex_unlock(&srpt_cluster_lock);
}

static const char *srpt_join_failure(int error)
{
	switch (error) {
	case -ENOTCONN:
	case -EUNATCH:
		return "dlm_controld is not running; start it, and corosync, before this resource";
	case -EBADR:
		return "the cluster has another name; give the cluster_name of corosync.conf";
	case -EEXIST:
		return "something else has joined the lockspace srpt; 'dlm_tool ls' shows it";
	default:
		return "cannot join the lockspace srpt; see the log of dlm_controld";
	}
}

static const char *srpt_cluster_join(const char *name)
{
	const struct srpt_locker *locker = symbol_request(srpt_dlm_locker);
	int ret;

	if (!locker)
		return "cannot load ib_srpt_dlm or the kernel's dlm; install both, or use failover";
	spin_lock(&srpt_members_lock);
	srpt_members = (struct srpt_members){};
	WRITE_ONCE(srpt_members_known, false);
	spin_unlock(&srpt_members_lock);

	ret = locker->join(name, srpt_members_changed);
	if (ret) {
		pr_warn("cannot join the cluster %s (%d)\n", name, ret);
		symbol_put(srpt_dlm_locker);
		return srpt_join_failure(ret);
	}
	srpt_joined_locker = locker;
	strscpy(srpt_joined_name, name, sizeof(srpt_joined_name));
	return NULL;
}

/* Gives the resource its locker, or returns why it cannot. This can sleep without limit. */
const char *srpt_members_join(struct srpt_resource *resource)
{
	const char *failure = NULL;

	if (!srpt_resource_clustered(resource)) {
		resource->locker = &srpt_local_locker;
		return NULL;
	}
	mutex_lock(&srpt_join_lock);
	if (!srpt_nr_joined)
		failure = srpt_cluster_join(resource->cluster_name);
	else if (strcmp(srpt_joined_name, resource->cluster_name))
		failure = srpt_join_failure(-EBADR);
	if (!failure) {
		srpt_nr_joined++;
		resource->locker = srpt_joined_locker;
	}
	mutex_unlock(&srpt_join_lock);
	return failure;
}

void srpt_members_leave(struct srpt_resource *resource)
{
	resource->locker = NULL;
	if (!srpt_resource_clustered(resource))
		return;
	mutex_lock(&srpt_join_lock);
	if (!--srpt_nr_joined) {
		srpt_joined_locker->leave();
		symbol_put(srpt_dlm_locker);
	}
	mutex_unlock(&srpt_join_lock);
}
