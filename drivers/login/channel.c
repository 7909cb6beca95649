// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a channel; srpt_states.h draws it.
 *
 * The work takes one step for each state. It waits for backends and for other
 * channels by returning, never by sleeping, so any number of channels can be
 * stuck behind a backend without holding up the rest.
 */

#include <linux/slab.h>
#include <linux/wait_bit.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "srpt_trace.h"
#include "login/login.h"
#include "login/session.h"

#define SRPT_MAX_PENDING_LOGINS	256
#define SRPT_MRA_AFTER		(HZ / 2)
#define SRPT_RTU_WAIT		(HZ / 2)
/* Within the time that the MRA asks for. */
#define SRPT_FENCE_TIMEOUT	(60 * HZ)

static atomic_t srpt_last_channel;
static atomic_t srpt_pending_logins;
static DECLARE_WAIT_QUEUE_HEAD(srpt_channel_gone);

const char *srpt_channel_state_key(const struct srpt_channel *channel)
{
	switch (channel->state) {
	case SRPT_CHANNEL_NEW:
	case SRPT_CHANNEL_FENCING:
		return "fencing";
	case SRPT_CHANNEL_ACCEPTED:
		return "accepted";
	case SRPT_CHANNEL_LIVE:
		return "live";
	default:
		return "closing";
	}
}

/* Says whether the change was legal, and so was made. */
bool srpt_channel_set_state(struct srpt_channel *channel, enum srpt_channel_state state)
{
	static const u8 allowed_from[] = {
		[SRPT_CHANNEL_FENCING] = BIT(SRPT_CHANNEL_NEW),
		[SRPT_CHANNEL_ACCEPTED] = BIT(SRPT_CHANNEL_FENCING),
		[SRPT_CHANNEL_LIVE] = BIT(SRPT_CHANNEL_ACCEPTED),
		[SRPT_CHANNEL_CLOSING] = BIT(SRPT_CHANNEL_NEW) | BIT(SRPT_CHANNEL_FENCING) |
					 BIT(SRPT_CHANNEL_ACCEPTED) | BIT(SRPT_CHANNEL_LIVE),
		[SRPT_CHANNEL_DRAINING] = BIT(SRPT_CHANNEL_CLOSING),
	};

	lockdep_assert_held(&srpt_mutex);
	if (!(allowed_from[state] & BIT(channel->state)))
		return false;
	/* The work reads the state without the mutex, and then @close_cause. */
	smp_store_release(&channel->state, state);
	trace_srpt_channel_state(channel->id, state);
	srpt_login_dbg("channel %u: now %s\n", channel->id, state == SRPT_CHANNEL_DRAINING ?
		       "draining" : srpt_channel_state_key(channel));
	return true;
}

void srpt_channel_kick(struct srpt_channel *channel)
{
	mod_delayed_work(srpt_control_wq, &channel->work, 0);
}

/**
 * srpt_channel_close() - stop a channel now, and have it torn down
 * @channel: in any state
 * @cause: what to refuse its login with, if that has not been answered yet
 *
 * Context: under srpt_mutex.
 */
void srpt_channel_close(struct srpt_channel *channel, enum srpt_cause cause)
{
	if (!srpt_channel_is_open(channel))
		return;
	channel->close_cause = cause;
	if (channel->session)
		srpt_session_channel_closed(channel);
	if (channel->engine)
		srpt_engine_stop(channel->engine);
	srpt_channel_set_state(channel, SRPT_CHANNEL_CLOSING);
	srpt_channel_kick(channel);
}

/* For the work itself. */
static void srpt_channel_give_up(struct srpt_channel *channel, enum srpt_cause cause)
{
	mutex_lock(&srpt_mutex);
	srpt_channel_close(channel, cause);
	mutex_unlock(&srpt_mutex);
}

static void srpt_channel_refuse(struct srpt_channel *channel, const struct srpt_refusal *refusal)
{
	srpt_login_refuse(channel, refusal);
	srpt_channel_give_up(channel, refusal->cause);
}

void srpt_channel_event(struct srpt_channel *channel, enum srpt_channel_event event, u32 reason)
{
	static const char *const names[] = {
		[SRPT_EVENT_ESTABLISHED] = "RTU received, or implied",
		[SRPT_EVENT_DISCONNECTED] = "DREQ received",
		[SRPT_EVENT_TIMED_OUT] = "REP timed out",
	};

	if (event == SRPT_EVENT_REJECTED) {
		channel->rej_reason = reason;
		srpt_cm_dbg("channel %u: REJ received: reason %u (%s)\n", channel->id, reason,
			    srpt_cm_rej_name(reason));
	} else {
		srpt_cm_dbg("channel %u: %s\n", channel->id, names[event]);
	}
	/* The full barrier publishes the reason. */
	if (test_and_set_bit(event, &channel->events))
		return;
	srpt_channel_kick(channel);
	wake_up_var(&channel->events);
}

/* LIO's close_session. It holds no reference, so teardown waits for this to finish. */
void srpt_channel_acl_gone(struct se_session *se_sess)
{
	struct srpt_channel *channel = se_sess->fabric_sess_ptr;

	WRITE_ONCE(channel->acl_gone, true);
	srpt_channel_kick(channel);
	complete(&channel->acl_released);
}

static void srpt_channel_login_over(struct srpt_channel *channel)
{
	if (channel->pending)
		atomic_dec(&srpt_pending_logins);
	channel->pending = false;
}

static void srpt_channel_step_new(struct srpt_channel *channel)
{
	struct srpt_refusal refusal;

	mutex_lock(&srpt_mutex);
	refusal = srpt_login_authorise(channel);
	if (!refusal.cause)
		srpt_channel_set_state(channel, SRPT_CHANNEL_FENCING);
	mutex_unlock(&srpt_mutex);

	/* From here on the limits on channels bound it. */
	srpt_channel_login_over(channel);
	if (refusal.cause)
		srpt_channel_refuse(channel, &refusal);
}

static void srpt_channel_step_fencing(struct srpt_channel *channel)
{
	struct srpt_refusal refusal = srpt_refusal(SRPT_CAUSE_NONE, SRPT_NO_NUMBER, SRPT_NO_NUMBER);
	unsigned long waited = jiffies - channel->since;
	bool fenced;

	mutex_lock(&srpt_mutex);
	fenced = srpt_session_fenced(channel);
	mutex_unlock(&srpt_mutex);

	if (fenced) {
		refusal = srpt_login_accept(channel);
		channel->since = jiffies;
	} else if (waited >= SRPT_FENCE_TIMEOUT) {
		refusal.cause = SRPT_CAUSE_OLD_CHANNELS_BUSY;
	} else if (waited >= SRPT_MRA_AFTER && !channel->delayed && channel->cm->delay) {
		srpt_cm_dbg("channel %u: MRA sent: earlier channels may still write\n",
			    channel->id);
		channel->cm->delay(channel->cm_id);
		channel->delayed = true;
	}
	if (refusal.cause)
		srpt_channel_refuse(channel, &refusal);
}

static unsigned int srpt_channel_timeout_secs(const struct srpt_channel *channel)
{
	return READ_ONCE(channel->session->target->config.peer_timeout_secs);
}

static void srpt_channel_step_accepted(struct srpt_channel *channel)
{
	if (test_bit(SRPT_EVENT_ESTABLISHED, &channel->events) ||
	    READ_ONCE(channel->engine->heard)) {
		mutex_lock(&srpt_mutex);
		srpt_channel_set_state(channel, SRPT_CHANNEL_LIVE);
		mutex_unlock(&srpt_mutex);
		channel->last_tick = jiffies;
	} else if (test_bit(SRPT_EVENT_TIMED_OUT, &channel->events) ||
		   time_after(jiffies, channel->since + srpt_channel_timeout_secs(channel) * HZ -
					       SRPT_ENGINE_TICK)) {
		srpt_login_report_timeout(channel);
		srpt_channel_give_up(channel, SRPT_CAUSE_NONE);
	}
}

static void srpt_channel_step_live(struct srpt_channel *channel)
{
	/* Events wake us too, and memory must not be given back at their pace. */
	if (time_before(jiffies, channel->last_tick + SRPT_ENGINE_TICK / 2))
		return;
	channel->last_tick = jiffies;
	/*
	 * Not at the first IU, when the RTU is usually on its way: if a DREQ follows
	 * this closely, the CM goes on repeating the REP and cannot destroy the ID.
	 */
	if (!READ_ONCE(channel->events)) {
		srpt_cm_dbg("channel %u: IUs came and no RTU; doing without it\n", channel->id);
		channel->cm->establish(channel->cm_id);
	}
	srpt_engine_tick(channel->engine, srpt_channel_timeout_secs(channel));
}

/* Closes an open channel if its peer, its ACL or its engine has ended it. */
static void srpt_channel_check_events(struct srpt_channel *channel)
{
	bool rejected = test_bit_acquire(SRPT_EVENT_REJECTED, &channel->events);

	if (rejected || test_bit(SRPT_EVENT_DISCONNECTED, &channel->events)) {
		if (rejected && channel->answered)
			srpt_login_report_rejected(channel);
		channel->answered = true;
		srpt_channel_give_up(channel, SRPT_CAUSE_NONE);
	} else if (READ_ONCE(channel->acl_gone)) {
		srpt_channel_give_up(channel, SRPT_CAUSE_NO_ACL);
	} else if (channel->engine && READ_ONCE(channel->engine->state) != SRPT_ENGINE_RUNNING) {
		srpt_channel_give_up(channel, SRPT_CAUSE_NO_RESOURCES);
	}
}

/* Lets a relogin go ahead as soon as this channel cannot write any more. */
static void srpt_channel_check_harmless(struct srpt_channel *channel)
{
	if (channel->harmless || !channel->session ||
	    (channel->engine && srpt_engine_may_write(channel->engine)))
		return;
	mutex_lock(&srpt_mutex);
	channel->harmless = true;
	srpt_session_wake_fencing(channel);
	mutex_unlock(&srpt_mutex);
}

/* Takes the connection away. Every wait here is short, whatever the peer does. */
static void srpt_channel_step_closing(struct srpt_channel *channel)
{
	struct srpt_engine *engine = channel->engine;

	srpt_channel_login_over(channel);
	if (!channel->answered) {
		struct srpt_refusal refusal = srpt_refusal(channel->close_cause, SRPT_NO_NUMBER,
							   SRPT_NO_NUMBER);

		srpt_login_refuse(channel, &refusal);
	} else if (engine && !READ_ONCE(channel->events)) {
		/* The CM takes an unconfirmed REP back with a REJ. */
		atomic64_inc(&channel->port->rejects);
	}
	srpt_channel_check_harmless(channel);

	if (engine) {
		srpt_engine_finish_logout(engine);
		/* Until the CM is established it would end the connection with a REJ. */
		if (READ_ONCE(engine->heard))
			wait_var_event_timeout(&channel->events, READ_ONCE(channel->events),
					       SRPT_RTU_WAIT);
		srpt_cm_dbg("channel %u: %s sent\n", channel->id,
			    test_bit(SRPT_EVENT_DISCONNECTED, &channel->events) ? "DREP" : "DREQ");
		channel->cm->disconnect(channel->cm_id);
		srpt_engine_flush(engine);
	}
	/* On iWARP the ID holds the QP, so it goes first. */
	channel->cm->destroy(channel->cm_id);
	channel->cm_id = NULL;
	if (engine) {
		srpt_engine_detach(engine);
		if (engine->fault.cause)
			srpt_report(&channel->party, engine->fault.cause, engine->fault.got,
				    SRPT_NO_NUMBER, "%s", engine->fault.text);
	}

	mutex_lock(&srpt_mutex);
	srpt_channel_set_state(channel, SRPT_CHANNEL_DRAINING);
	mutex_unlock(&srpt_mutex);
}

/* Afterwards LIO will make no call about the session, and is in none. */
void srpt_channel_quiesce_lio(struct srpt_channel *channel)
{
	struct se_session *se_sess = channel->se_sess;
	struct se_node_acl *se_acl = se_sess->se_node_acl;
	bool claimed;

	/* An ACL's removal skips stopped sessions, and unlinks those that it closes. */
	target_stop_session(se_sess);
	spin_lock_irq(&se_acl->nacl_sess_lock);
	claimed = list_empty(&se_sess->sess_acl_list);
	spin_unlock_irq(&se_acl->nacl_sess_lock);
	if (claimed)
		wait_for_completion(&channel->acl_released);
	target_wait_for_sess_cmds(se_sess);
}

static void srpt_channel_free(struct srpt_channel *channel)
{
	struct srpt_engine *engine = channel->engine;

	if (channel->se_sess)
		srpt_channel_quiesce_lio(channel);
	if (engine) {
		mutex_lock(&srpt_mutex);
		srpt_engine_add_counters(engine, channel->session->counters);
		channel->engine = NULL;
		mutex_unlock(&srpt_mutex);
		srpt_engine_destroy(engine);
	}
	if (channel->se_sess) {
		mutex_lock(&srpt_mutex);
		target_remove_session(channel->se_sess);
		srpt_session_leave(channel);
		mutex_unlock(&srpt_mutex);
		wake_up_all(&srpt_channel_gone);
	}

	/* The CM, the engine, LIO and the lists are done with it: no more kicks. */
	cancel_delayed_work(&channel->work);
	srpt_port_put(channel->port);
	kfree(channel);
}

/* Returns whether the channel still exists. */
static bool srpt_channel_step(struct srpt_channel *channel, enum srpt_channel_state state)
{
	bool idle;

	switch (state) {
	case SRPT_CHANNEL_NEW:
		srpt_channel_step_new(channel);
		break;
	case SRPT_CHANNEL_FENCING:
		srpt_channel_step_fencing(channel);
		break;
	case SRPT_CHANNEL_ACCEPTED:
		srpt_channel_step_accepted(channel);
		break;
	case SRPT_CHANNEL_LIVE:
		srpt_channel_step_live(channel);
		break;
	case SRPT_CHANNEL_CLOSING:
		srpt_channel_step_closing(channel);
		break;
	case SRPT_CHANNEL_DRAINING:
		idle = !channel->engine || srpt_engine_idle(channel->engine);
		srpt_channel_check_harmless(channel);
		if (!idle)
			break;
		srpt_channel_free(channel);
		return false;
	}
	return true;
}

static void srpt_channel_work(struct work_struct *work)
{
	struct srpt_channel *channel = container_of(work, struct srpt_channel, work.work);
	enum srpt_channel_state state;

	do {
		state = READ_ONCE(channel->state);
		if (state != SRPT_CHANNEL_CLOSING && state != SRPT_CHANNEL_DRAINING)
			srpt_channel_check_events(channel);
		/* Pairs with srpt_channel_set_state(). */
		state = smp_load_acquire(&channel->state);
		if (!srpt_channel_step(channel, state))
			return;
	} while (READ_ONCE(channel->state) != state);

	queue_delayed_work(srpt_control_wq, &channel->work,
			   state == SRPT_CHANNEL_FENCING ? SRPT_MRA_AFTER : SRPT_ENGINE_TICK);
}

/* For a request that gets no channel. Refusing it must need no memory. */
static noinline void srpt_request_refuse(const struct srpt_cm_request *request,
					 struct srpt_port *port, struct srpt_refusal refusal)
{
	static DEFINE_MUTEX(lock);
	static struct srpt_channel spare;

	mutex_lock(&lock);
	memset(&spare, 0, sizeof(spare));
	spare.port = port;
	srpt_login_read(&spare, request);
	srpt_login_refuse(&spare, &refusal);
	mutex_unlock(&lock);
}

/**
 * srpt_channel_request() - begin a login
 * @request: what the CM received
 *
 * Return: the channel, which now owns the CM's ID, or NULL if the request has
 * been refused and the ID is the CM's to destroy.
 */
struct srpt_channel *srpt_channel_request(const struct srpt_cm_request *request)
{
	struct srpt_refusal refusal = srpt_refusal(SRPT_CAUSE_NOT_READY, SRPT_NO_NUMBER,
						   SRPT_NO_NUMBER);
	struct srpt_channel *channel;
	struct srpt_port *port;

	port = srpt_port_get(request->origin.ibdev, request->origin.port_num);
	if (!port)
		goto refuse;
	if (!atomic_add_unless(&srpt_pending_logins, 1, SRPT_MAX_PENDING_LOGINS)) {
		refusal = srpt_refusal(SRPT_CAUSE_TOO_MANY_LOGINS, SRPT_MAX_PENDING_LOGINS,
				       SRPT_MAX_PENDING_LOGINS);
		goto refuse;
	}
	channel = kzalloc(sizeof(*channel), GFP_KERNEL | __GFP_NOWARN);
	if (!channel) {
		refusal.cause = SRPT_CAUSE_NO_RESOURCES;
		refusal.error = -ENOMEM;
		goto uncount;
	}
	channel->id = atomic_inc_return(&srpt_last_channel);
	refusal = srpt_login_read(channel, request);
	if (refusal.cause)
		goto free_channel;

	channel->port = port;
	channel->pending = true;
	channel->since = jiffies;
	init_completion(&channel->acl_released);
	INIT_DELAYED_WORK(&channel->work, srpt_channel_work);
	srpt_channel_kick(channel);
	return channel;

free_channel:
	kfree(channel);
uncount:
	atomic_dec(&srpt_pending_logins);
refuse:
	srpt_request_refuse(request, port, refusal);
	if (port)
		srpt_port_put(port);
	return NULL;
}

void srpt_channels_close_device(struct srpt_device *device)
{
	struct srpt_channel *channel;

	list_for_each_entry(channel, &srpt_channels, node)
		if (channel->port->device == device)
			srpt_channel_close(channel, SRPT_CAUSE_NOT_READY);
}

void srpt_channels_close_target(struct srpt_target *target)
{
	struct srpt_channel *channel;

	list_for_each_entry(channel, &srpt_channels, node)
		if (channel->session->target == target)
			srpt_channel_close(channel, SRPT_CAUSE_DISABLED);
}

/* Waits, without srpt_mutex, for a target's last channel to go. Says whether it did. */
bool srpt_channels_wait_target(struct srpt_target *target, long timeout)
{
	return wait_event_timeout(srpt_channel_gone, !READ_ONCE(target->nr_channels), timeout);
}
