/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_CHANNEL_H
#define SRPT_CHANNEL_H

#include "srpt_states.h"
#include "login/cm.h"
#include "target/target.h"
#include "engine/engine.h"

/*
 * One connection, from its REQ until its last command has ended. Its work item
 * does all that happens to it, and frees it; others only leave an event and
 * kick that work, or call srpt_channel_close().
 */
struct srpt_channel {
	u32 id;				/* rises with the order of arrival */
	const struct srpt_cm_ops *cm;
	void *cm_id;			/* NULL once it is destroyed */
	struct srpt_port *port;
	struct srpt_origin origin;
	struct srpt_read_depths offer;
	struct srpt_login_req req;
	struct delayed_work work;

	/* Set from any context. */
	unsigned long events;		/* bits of enum srpt_channel_event */
	u32 rej_reason;
	bool acl_gone;
	struct completion acl_released;

	/* For the work alone. */
	struct srpt_party party;
	enum srpt_login_result result;
	unsigned long since;		/* the start of the present wait */
	unsigned long last_tick;
	bool answered;			/* a REP or a REJ has been sent, or none is wanted */
	bool delayed;			/* an MRA has been sent */
	bool pending;			/* counts as a login under way */

	/* Under srpt_mutex. The work changes the pointers, so it may read them freely. */
	enum srpt_channel_state state;
	enum srpt_cause close_cause;	/* what to tell a login that is cut short */
	bool harmless;			/* closed, and no command of it can write */
	struct srpt_terms terms;
	struct srpt_session *session;
	struct list_head session_node;
	struct list_head node;		/* in srpt_channels, while it has a session */
	struct srpt_host *host;
	struct se_session *se_sess;
	struct srpt_engine *engine;
};

extern struct list_head srpt_channels;

bool srpt_channel_set_state(struct srpt_channel *channel, enum srpt_channel_state state);
void srpt_channel_kick(struct srpt_channel *channel);
void srpt_channel_close(struct srpt_channel *channel, enum srpt_cause cause);
void srpt_channel_acl_gone(struct se_session *se_sess);
void srpt_channel_quiesce_lio(struct srpt_channel *channel);
const char *srpt_channel_state_key(const struct srpt_channel *channel);

void srpt_channels_close_device(struct srpt_device *device);
void srpt_channels_close_target(struct srpt_target *target);
bool srpt_channels_wait_target(struct srpt_target *target, long timeout);

static inline bool srpt_channel_is_open(const struct srpt_channel *channel)
{
	return channel->state != SRPT_CHANNEL_CLOSING && channel->state != SRPT_CHANNEL_DRAINING;
}

#endif /* SRPT_CHANNEL_H */
