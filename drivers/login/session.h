/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_SESSION_H
#define SRPT_SESSION_H

#include "login/channel.h"
#include "target/host.h"

/*
 * One initiator port that is logged in to one target through one local port. A
 * relogin makes a new session; the old one lasts until its channels have been
 * freed. Everything here is under srpt_mutex.
 */
struct srpt_session {
	struct list_head node;		/* in srpt_sessions */
	struct list_head target_node;	/* in @target->sessions */
	struct list_head host_node;	/* in @host->sessions */
	struct hlist_node hash_node;
	struct srpt_engine_group engines;	/* Its ID is the session's number. */
	struct srpt_host *host;
	struct srpt_host *charged;	/* for its buffers: its host at login, whatever it is now */
	struct srpt_target *target;
	struct srpt_port *port;
	struct se_node_acl *se_acl;
	struct srpt_port_id initiator;
	char peer[SRPT_ADDR_BYTES];
	u32 first_channel;
	time64_t started;
	struct list_head channels;	/* never empty */
	unsigned int nr_open;
	bool announced;			/* Its login is among the events, and not yet its logout. */
	u64 counters[SRPT_NR_COUNTERS];	/* the sums of the channels that have been freed */
};

extern struct list_head srpt_sessions;

enum srpt_cause srpt_session_check(struct srpt_request *request, const struct srpt_target *target);
int srpt_session_join(struct srpt_channel *channel, struct srpt_target *target);
void srpt_session_check_sharing(struct srpt_session *session);
void srpt_session_keep_reserves(const struct srpt_channel *channel);
void srpt_session_channel_closed(struct srpt_channel *channel);
void srpt_session_leave(struct srpt_channel *channel);
void srpt_session_close(struct srpt_session *session, enum srpt_cause cause);

bool srpt_session_old_writes_ended(const struct srpt_channel *channel);
void srpt_session_wake_relogins(const struct srpt_channel *channel);

/* session_events.c */
void srpt_session_announce(const struct srpt_channel *channel);

/* session_host.c */
void srpt_host_update_limits(struct srpt_host *host);
void srpt_session_leave_host(struct srpt_session *session);
void srpt_sessions_follow_acl(struct srpt_target *target, const struct srpt_acl *acl);

#endif /* SRPT_SESSION_H */
