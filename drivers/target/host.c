// SPDX-License-Identifier: GPL-2.0
/* Which host a session belongs to. A host outlives its sessions, and so do its counters. */

#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/slab.h>

#include "srpt.h"
#include "target/host.h"

/* Under open access any address can log in, so only this many are remembered afterwards. */
#define SRPT_MAX_ABSENT_HOSTS	1024

LIST_HEAD(srpt_hosts);

static DEFINE_HASHTABLE(srpt_host_table, 8);
static unsigned int srpt_nr_absent_hosts;

/* The name never comes from the login, or a peer could invent a new host for each session. */
static const char *srpt_host_name(const struct srpt_acl *acl, const char *peer)
{
	if (!acl->named || srpt_acl_is_shared(acl))
		return peer;
	return *acl->label ? acl->label : acl->se_acl.initiatorname;
}

/* Finds or makes the host of a session that @acl admits from @peer. NULL if memory is short. */
struct srpt_host *srpt_host_of(const struct srpt_acl *acl, const char *peer)
{
	const char *name = srpt_host_name(acl, peer);
	u32 key = jhash(name, strlen(name), 0);
	struct srpt_host *host;

	hash_for_each_possible(srpt_host_table, host, hash_node, key)
		if (!strcmp(host->name, name))
			return host;

	host = kzalloc(sizeof(*host), GFP_KERNEL);
	if (!host)
		return NULL;
	strscpy(host->name, name, sizeof(host->name));
	INIT_LIST_HEAD(&host->sessions);
	srpt_account_init(&host->account);
	srpt_consumer_init(&host->consumer, host->name);
	list_add_tail(&host->node, &srpt_hosts);
	hash_add(srpt_host_table, &host->hash_node, key);
	srpt_nr_absent_hosts++;
	return host;
}

/* Adds a session that @acl has admitted from @peer to its host. Returns NULL if memory is short. */
struct srpt_host *srpt_host_join(const struct srpt_acl *acl, const char *peer,
				 struct list_head *session_node)
{
	struct srpt_host *host;

	lockdep_assert_held(&srpt_mutex);
	host = srpt_host_of(acl, peer);
	if (!host)
		return NULL;
	srpt_nr_absent_hosts -= list_empty(&host->sessions);
	list_add_tail(session_node, &host->sessions);
	return host;
}

static void srpt_hosts_forget(unsigned int keep)
{
	struct srpt_host *host, *next;

	list_for_each_entry_safe(host, next, &srpt_hosts, node) {
		if (srpt_nr_absent_hosts <= keep)
			return;
		if (!list_empty(&host->sessions) || host->nr_charged)
			continue;
		list_del(&host->node);
		hash_del(&host->hash_node);
		srpt_stats_forget_consumer(&host->consumer);
		kfree(host);
		srpt_nr_absent_hosts--;
	}
}

static void srpt_host_note_departure(struct srpt_host *host)
{
	if (!list_empty(&host->sessions))
		return;
	list_move_tail(&host->node, &srpt_hosts);
	srpt_nr_absent_hosts++;
}

/* Gives a session to another host, when its ACL has got another label. */
void srpt_host_move(struct srpt_host *from, struct srpt_host *to, struct list_head *session_node)
{
	lockdep_assert_held(&srpt_mutex);
	srpt_nr_absent_hosts -= list_empty(&to->sessions);
	list_move_tail(session_node, &to->sessions);
	srpt_host_note_departure(from);
}

/* Takes a session that has no channel left from its host, which keeps its @counters. */
void srpt_host_leave(struct srpt_host *host, struct list_head *session_node, const u64 *counters)
{
	int i;

	lockdep_assert_held(&srpt_mutex);
	for (i = 0; i < SRPT_NR_COUNTERS; i++)
		host->counters[i] += counters[i];
	list_del(session_node);
	srpt_host_note_departure(host);
	srpt_hosts_forget(SRPT_MAX_ABSENT_HOSTS);
}

void srpt_hosts_exit(void)
{
	srpt_hosts_forget(0);
}
