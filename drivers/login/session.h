/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_SESSION_H
#define SRPT_SESSION_H

#include "login/channel.h"

/*
 * One initiator port logged in to one target through one local port. A relogin
 * makes a new session, and the old one lasts until its channels have gone.
 * Everything here is under srpt_mutex.
 */
struct srpt_session {
	struct list_head node;		/* in srpt_sessions */
	struct hlist_node hash_node;
	struct srpt_nexus nexus;	/* its ID numbers the session */
	struct srpt_target *target;
	struct srpt_port *port;
	struct se_node_acl *se_acl;
	struct srpt_port_id initiator;
	char peer[SRPT_ADDR_BYTES];
	u32 first_channel;
	time64_t started;
	struct list_head channels;	/* never empty */
	unsigned int nr_open;
	u64 counters[SRPT_NR_COUNTERS];	/* of the channels that have gone */
};

/* One peer address on one target: what the channel limit applies to. */
struct srpt_host {
	struct hlist_node hash_node;
	struct srpt_target *target;
	char peer[SRPT_ADDR_BYTES];
	unsigned int nr_open;
	unsigned int nr_channels;
};

extern struct list_head srpt_sessions;

enum srpt_cause srpt_session_check(const struct srpt_channel *channel,
				   const struct srpt_target *target, const char *acl_name,
				   unsigned int *count, unsigned int *limit);
int srpt_session_join(struct srpt_channel *channel, struct srpt_target *target);
void srpt_session_channel_closed(struct srpt_channel *channel);
void srpt_session_leave(struct srpt_channel *channel);
void srpt_session_close(struct srpt_session *session, enum srpt_cause cause);

bool srpt_session_fenced(const struct srpt_channel *channel);
void srpt_session_wake_fencing(const struct srpt_channel *channel);

#endif /* SRPT_SESSION_H */
