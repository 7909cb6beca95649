/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_CHANNEL_H
#define SRPT_CHANNEL_H

#include "srpt_states.h"
#include "engine/engine.h"
#include "login/request.h"
#include "target/target.h"

/* How a channel's login request has been answered. */
enum srpt_answer {
	SRPT_ANSWER_PENDING,
	SRPT_ANSWER_REP,
	SRPT_ANSWER_REJ,
	SRPT_ANSWER_UNWANTED,	/* The initiator gave up before we had answered. */
};

/*
 * One connection, from its REQ until its last command has ended. Its work item
 * makes every change to it, and frees it. Other code only sets an event and
 * queues that work, or calls srpt_channel_close().
 */
struct srpt_channel {
	/* Holds a reference to its port. Its cm_id is NULL once that has been destroyed. */
	struct srpt_request request;
	struct delayed_work work;

	/* Set from any context. */
	unsigned long events;		/* bits of enum srpt_channel_event */
	u32 rej_reason;			/* valid with SRPT_EVENT_REJECTED */
	bool acl_gone;
	struct completion acl_released;

	/* Used only by the work. */
	enum srpt_login_result result;
	enum srpt_answer answer;
	unsigned long since;		/* when the present wait began, in jiffies */
	unsigned long last_tick;
	bool mra_sent;
	bool pending;			/* counted in srpt_pending_logins */

	/* Under srpt_mutex. Only the work changes the pointers, so it reads them without. */
	enum srpt_channel_state state;
	enum srpt_cause close_cause;	/* what to refuse an unanswered login with */
	bool writes_ended;		/* It is closed, and none of its commands can write. */
	struct srpt_login_params params;
	struct srpt_session *session;
	struct list_head session_node;
	struct list_head node;		/* in srpt_channels, while it has a session */
	struct srpt_quota *quota;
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
