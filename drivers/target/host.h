/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_HOST_H
#define SRPT_HOST_H

#include "engine/engine.h"
#include "target/acl.h"

static_assert(SRPT_LABEL_BYTES >= SRPT_ADDR_BYTES);

/* One initiator machine, over all its ports and our targets. Under srpt_mutex. */
struct srpt_host {
	struct list_head node;		/* in srpt_hosts */
	struct hlist_node hash_node;
	char name[SRPT_LABEL_BYTES];	/* a label, an ACL's name or an address */
	struct list_head sessions;
	struct srpt_account account;
	unsigned int nr_charged;	/* sessions whose buffers @account pays for */
	struct srpt_consumer consumer;
	u64 counters[SRPT_NR_COUNTERS];	/* the sums of the sessions that have been freed */
};

/* Of the hosts that have no session, the one that left first comes first. */
extern struct list_head srpt_hosts;

struct srpt_host *srpt_host_of(const struct srpt_acl *acl, const char *peer);
struct srpt_host *srpt_host_join(const struct srpt_acl *acl, const char *peer,
				 struct list_head *session_node);
void srpt_host_move(struct srpt_host *from, struct srpt_host *to, struct list_head *session_node);
void srpt_host_leave(struct srpt_host *host, struct list_head *session_node, const u64 *counters);
void srpt_hosts_exit(void);

#endif /* SRPT_HOST_H */
