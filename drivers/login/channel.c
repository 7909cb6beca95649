// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a channel; srpt_states.h draws its states.
 *
 * The channel's work takes one step for each state. When it has to wait for a
 * backend or for another channel it returns, and is queued again later. A
 * channel that is stuck behind a backend therefore occupies no thread.
 */

#include <linux/slab.h>
#include <linux/wait_bit.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "srpt_trace.h"
#include "login/login.h"
#include "login/session.h"
#include "report/journal.h"

#define SRPT_MAX_PENDING_LOGINS	256
#define SRPT_MRA_AFTER		(HZ / 2)
#define SRPT_RTU_WAIT		(HZ / 2)

/* Requests that have not been authorised yet, and so count against no quota. */
static atomic_t srpt_pending_logins;
static DECLARE_WAIT_QUEUE_HEAD(srpt_channel_gone);

/* The word that /proc shows for the state. */
const char *srpt_channel_state_key(const struct srpt_channel *channel)
{
	switch (channel->state) {
	case SRPT_CHANNEL_NEW:
	case SRPT_CHANNEL_WAITING:
		return "fencing";
	case SRPT_CHANNEL_ACCEPTED:
		return "accepted";
	case SRPT_CHANNEL_LIVE:
		return "live";
	default:
		return "closing";
	}
}

/* Returns false, and changes nothing, if the present state cannot lead to @state. */
bool srpt_channel_set_state(struct srpt_channel *channel, enum srpt_channel_state state)
{
	static const u8 allowed_from[] = {
		[SRPT_CHANNEL_WAITING] = BIT(SRPT_CHANNEL_NEW),
		[SRPT_CHANNEL_ACCEPTED] = BIT(SRPT_CHANNEL_WAITING),
		[SRPT_CHANNEL_LIVE] = BIT(SRPT_CHANNEL_ACCEPTED),
		[SRPT_CHANNEL_CLOSING] = BIT(SRPT_CHANNEL_NEW) | BIT(SRPT_CHANNEL_WAITING) |
					 BIT(SRPT_CHANNEL_ACCEPTED) | BIT(SRPT_CHANNEL_LIVE),
		[SRPT_CHANNEL_DRAINING] = BIT(SRPT_CHANNEL_CLOSING),
	};

	lockdep_assert_held(&srpt_mutex);
	if (!(allowed_from[state] & BIT(channel->state)))
		return false;
	/* srpt_channel_work() reads the state without the mutex, and then close_cause. */
	smp_store_release(&channel->state, state);
	trace_srpt_channel_state(channel->request.id, state);
	srpt_session_announce(channel);
	srpt_login_dbg("channel %u: now %s\n", channel->request.id,
		       state == SRPT_CHANNEL_DRAINING ? "draining" :
							srpt_channel_state_key(channel));
	return true;
}

/* Has the channel's work run soon. From any context. */
void srpt_channel_kick(struct srpt_channel *channel)
{
	mod_delayed_work(srpt_channel_wq, &channel->work, 0);
}

/**
 * srpt_channel_close() - stop a channel now, and have its work tear it down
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

/* srpt_channel_close() for the channel's own work, which does not hold the mutex. */
static void srpt_channel_close_self(struct srpt_channel *channel, enum srpt_cause cause)
{
	mutex_lock(&srpt_mutex);
	srpt_channel_close(channel, cause);
	mutex_unlock(&srpt_mutex);
}

/* Refuses the login for the failure that is recorded in its request. */
static void srpt_channel_refuse(struct srpt_channel *channel)
{
	srpt_request_refuse(&channel->request);
	channel->answer = SRPT_ANSWER_REJ;
	srpt_channel_close_self(channel, channel->request.failure.cause);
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
		srpt_cm_dbg("channel %u: REJ received: reason %u (%s)\n", channel->request.id,
			    reason, srpt_cm_rej_name(reason));
	} else {
		srpt_cm_dbg("channel %u: %s\n", channel->request.id, names[event]);
	}
	/* test_and_set_bit() is a full barrier, so whoever sees the bit sees rej_reason. */
	if (test_and_set_bit(event, &channel->events))
		return;
	srpt_channel_kick(channel);
	wake_up_var(&channel->events);
}

/*
 * LIO's close_session callback, made when the ACL is removed. LIO holds no
 * reference to the channel, so srpt_channel_quiesce_lio() waits for this call.
 */
void srpt_channel_acl_gone(struct se_session *se_sess)
{
	struct srpt_channel *channel = se_sess->fabric_sess_ptr;

	WRITE_ONCE(channel->acl_gone, true);
	srpt_channel_kick(channel);
	complete(&channel->acl_released);
}

static void srpt_channel_end_pending(struct srpt_channel *channel)
{
	if (channel->pending)
		atomic_dec(&srpt_pending_logins);
	channel->pending = false;
}

static void srpt_channel_step_new(struct srpt_channel *channel)
{
	enum srpt_cause cause;

	mutex_lock(&srpt_mutex);
	cause = srpt_login_authorise(channel);
	if (!cause)
		srpt_channel_set_state(channel, SRPT_CHANNEL_WAITING);
	mutex_unlock(&srpt_mutex);

	srpt_channel_end_pending(channel);
	if (cause)
		srpt_channel_refuse(channel);
}

static void srpt_channel_step_waiting(struct srpt_channel *channel)
{
	unsigned long waited = jiffies - channel->since;
	struct srpt_request *request = &channel->request;
	enum srpt_cause cause = SRPT_CAUSE_NONE;
	bool ready;

	mutex_lock(&srpt_mutex);
	ready = srpt_session_old_writes_ended(channel);
	mutex_unlock(&srpt_mutex);

	if (ready) {
		cause = srpt_login_accept(channel);
		channel->since = jiffies;
	} else if (waited >= READ_ONCE(srpt_relogin_wait_secs) * HZ) {
		cause = srpt_fail(&request->failure, SRPT_CAUSE_OLD_CHANNELS_BUSY);
	} else if (waited >= SRPT_MRA_AFTER && !channel->mra_sent && request->cm->send_mra) {
		srpt_cm_dbg("channel %u: MRA sent: earlier channels may still write\n",
			    request->id);
		request->cm->send_mra(request->cm_id);
		channel->mra_sent = true;
	}
	if (cause)
		srpt_channel_refuse(channel);
}

static unsigned int srpt_channel_timeout_secs(const struct srpt_channel *channel)
{
	return READ_ONCE(channel->session->target->config.peer_timeout_secs);
}

static void srpt_channel_step_accepted(struct srpt_channel *channel)
{
	if (test_bit(SRPT_EVENT_ESTABLISHED, &channel->events) ||
	    srpt_engine_received_iu(channel->engine)) {
		mutex_lock(&srpt_mutex);
		srpt_channel_set_state(channel, SRPT_CHANNEL_LIVE);
		mutex_unlock(&srpt_mutex);
		channel->last_tick = jiffies;
	} else if (test_bit(SRPT_EVENT_TIMED_OUT, &channel->events) ||
		   time_after(jiffies, channel->since + srpt_channel_timeout_secs(channel) * HZ -
					       SRPT_ENGINE_TICK)) {
		srpt_login_report_timeout(channel);
		srpt_channel_close_self(channel, SRPT_CAUSE_NONE);
	}
}

static void srpt_channel_step_live(struct srpt_channel *channel)
{
	/* Events run this work too. They must not make the engine give memory back sooner. */
	if (time_before(jiffies, channel->last_tick + SRPT_ENGINE_TICK / 2))
		return;
	channel->last_tick = jiffies;
	/*
	 * IUs have come but the RTU has not, so tell the CM to do without it. This
	 * waits for a tick because the RTU is usually just behind the first IU. If
	 * a DREQ closely follows this call, the CM keeps repeating the REP, and the
	 * ID cannot be destroyed until it gives up.
	 */
	if (!READ_ONCE(channel->events)) {
		srpt_cm_dbg("channel %u: IUs came and no RTU; doing without it\n",
			    channel->request.id);
		channel->request.cm->establish(channel->request.cm_id);
	}
	srpt_engine_tick(channel->engine, srpt_channel_timeout_secs(channel),
			 READ_ONCE(channel->session->target->config.poll_usecs));
}

/* Closes an open channel if its peer, its ACL or its engine has ended it. */
static void srpt_channel_check_events(struct srpt_channel *channel)
{
	bool rejected = test_bit_acquire(SRPT_EVENT_REJECTED, &channel->events);

	if (rejected || test_bit(SRPT_EVENT_DISCONNECTED, &channel->events)) {
		if (channel->answer == SRPT_ANSWER_PENDING)
			channel->answer = SRPT_ANSWER_UNWANTED;
		else if (rejected)
			srpt_login_report_rejected(channel);
		srpt_channel_close_self(channel, SRPT_CAUSE_NONE);
	} else if (READ_ONCE(channel->acl_gone)) {
		srpt_channel_close_self(channel, SRPT_CAUSE_NO_ACL);
	} else if (channel->engine && !srpt_engine_running(channel->engine)) {
		srpt_channel_close_self(channel, SRPT_CAUSE_NO_RESOURCES);
	}
}

/* Lets a relogin go ahead as soon as this closed channel cannot write any more. */
static void srpt_channel_check_writes(struct srpt_channel *channel)
{
	if (channel->writes_ended || !channel->session ||
	    (channel->engine && srpt_engine_may_write(channel->engine)))
		return;
	mutex_lock(&srpt_mutex);
	channel->writes_ended = true;
	srpt_session_wake_relogins(channel);
	mutex_unlock(&srpt_mutex);
}

static void srpt_channel_disconnect(struct srpt_channel *channel)
{
	struct srpt_request *request = &channel->request;

	/* The engine is stopped, so a T_LOGOUT is the last thing that it can have sent. */
	srpt_engine_finish_logout(channel->engine);
	/*
	 * Before the RTU, the CM would end the connection with a REJ in place of a
	 * DREQ. An initiator that has sent IUs has sent the RTU too, so give that a
	 * moment to arrive.
	 */
	if (srpt_engine_received_iu(channel->engine))
		wait_var_event_timeout(&channel->events, READ_ONCE(channel->events), SRPT_RTU_WAIT);
	srpt_cm_dbg("channel %u: %s sent\n", request->id,
		    test_bit(SRPT_EVENT_DISCONNECTED, &channel->events) ? "DREP" : "DREQ");
	request->cm->disconnect(request->cm_id);
	/* A stopped engine posts nothing new, so the flush has an end. */
	srpt_engine_flush(channel->engine);
}

/* Takes the connection down. Every wait here has a short limit, whatever the peer does. */
static void srpt_channel_step_closing(struct srpt_channel *channel)
{
	struct srpt_request *request = &channel->request;
	struct srpt_engine *engine = channel->engine;

	srpt_channel_end_pending(channel);
	if (channel->answer == SRPT_ANSWER_PENDING) {
		srpt_fail(&request->failure, channel->close_cause);
		srpt_channel_refuse(channel);
	}
	srpt_channel_check_writes(channel);

	if (engine)
		srpt_channel_disconnect(channel);
	/* Destroying the ID makes the CM withdraw an unconfirmed REP with a REJ. */
	if (channel->answer == SRPT_ANSWER_REP && !READ_ONCE(channel->events))
		atomic64_inc(&request->port->rejects);
	/*
	 * This waits for a CM handler that is running, and no other is called
	 * afterwards. On iWARP the ID holds the QP, so it has to go first.
	 */
	request->cm->destroy(request->cm_id);
	request->cm_id = NULL;
	if (engine) {
		srpt_engine_detach(engine);
		if (srpt_engine_failure(engine)->cause)
			srpt_report(&request->ends, srpt_engine_failure(engine));
	}

	mutex_lock(&srpt_mutex);
	srpt_channel_set_state(channel, SRPT_CHANNEL_DRAINING);
	mutex_unlock(&srpt_mutex);
}

/* When this returns, LIO is in no callback about the channel's session, and will make none. */
void srpt_channel_quiesce_lio(struct srpt_channel *channel)
{
	struct se_session *se_sess = channel->se_sess;
	struct se_node_acl *se_acl = se_sess->se_node_acl;
	bool claimed;

	/*
	 * Removing an ACL skips the sessions that are stopped, and unlinks the
	 * others before it calls srpt_channel_acl_gone() for them. So from here on
	 * that call comes only if the session has already been unlinked.
	 */
	target_stop_session(se_sess);
	spin_lock_irq(&se_acl->nacl_sess_lock);
	claimed = list_empty(&se_sess->sess_acl_list);
	spin_unlock_irq(&se_acl->nacl_sess_lock);
	if (claimed)
		wait_for_completion(&channel->acl_released);
	/* LIO takes no command for a stopped session, and has given back all that it had. */
	target_wait_for_sess_cmds(se_sess);
}

/* The channel has no connection and no command left. */
static void srpt_channel_free(struct srpt_channel *channel)
{
	struct srpt_engine *engine = channel->engine;

	if (channel->se_sess)
		srpt_channel_quiesce_lio(channel);
	if (engine) {
		/* Other code finds the engine only through this pointer, under the mutex. */
		mutex_lock(&srpt_mutex);
		srpt_engine_add_counters(engine, channel->session->counters);
		channel->engine = NULL;
		mutex_unlock(&srpt_mutex);
		srpt_engine_destroy(engine);
	}
	if (channel->se_sess) {
		mutex_lock(&srpt_mutex);
		srpt_session_keep_reserves(channel);
		target_remove_session(channel->se_sess);
		srpt_session_leave(channel);
		mutex_unlock(&srpt_mutex);
		wake_up_all(&srpt_channel_gone);
	}

	/* Only the CM, the engine, LIO and our lists could kick the channel. None has it now. */
	cancel_delayed_work(&channel->work);
	srpt_port_put(channel->request.port);
	kfree(channel);
}

/* Returns false if it has freed the channel. */
static bool srpt_channel_step(struct srpt_channel *channel, enum srpt_channel_state state)
{
	bool idle;

	switch (state) {
	case SRPT_CHANNEL_NEW:
		srpt_channel_step_new(channel);
		break;
	case SRPT_CHANNEL_WAITING:
		srpt_channel_step_waiting(channel);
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
		srpt_channel_check_writes(channel);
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

	queue_delayed_work(srpt_channel_wq, &channel->work,
			   state == SRPT_CHANNEL_WAITING ? SRPT_MRA_AFTER : SRPT_ENGINE_TICK);
}

/* Returns NULL, with the cause in @request, if there is no room for the login. */
static struct srpt_channel *srpt_channel_create(struct srpt_request *request)
{
	struct srpt_channel *channel;

	if (!atomic_add_unless(&srpt_pending_logins, 1, SRPT_MAX_PENDING_LOGINS)) {
		srpt_fail_limit(&request->failure, SRPT_CAUSE_TOO_MANY_LOGINS,
				SRPT_MAX_PENDING_LOGINS, SRPT_MAX_PENDING_LOGINS);
		return NULL;
	}
	channel = kzalloc(sizeof(*channel), GFP_KERNEL | __GFP_NOWARN);
	if (!channel) {
		atomic_dec(&srpt_pending_logins);
		srpt_fail_errno(&request->failure, -ENOMEM);
		return NULL;
	}
	channel->request = *request;
	channel->pending = true;
	channel->since = jiffies;
	init_completion(&channel->acl_released);
	INIT_DELAYED_WORK(&channel->work, srpt_channel_work);
	srpt_channel_kick(channel);
	return channel;
}

/**
 * srpt_channel_request() - begin a login
 * @received: what the CM received
 *
 * Context: a CM handler. Does not take srpt_mutex.
 * Return: the channel, which now owns the CM's ID, or NULL if the request has
 * been refused and the CM is to destroy the ID.
 */
struct srpt_channel *srpt_channel_request(const struct srpt_cm_request *received)
{
	struct srpt_channel *channel = NULL;
	struct srpt_request request;
	enum srpt_cause cause;

	cause = srpt_request_decode(&request, received);
	request.port = srpt_port_get(request.origin.ibdev, request.origin.port_num);
	if (!request.port)
		srpt_fail(&request.failure, SRPT_CAUSE_NOT_READY);
	else if (!cause)
		channel = srpt_channel_create(&request);
	if (channel)
		return channel;

	srpt_request_refuse(&request);
	if (request.port)
		srpt_port_put(request.port);
	return NULL;
}

void srpt_channels_close_device(struct srpt_device *device)
{
	struct srpt_channel *channel;

	list_for_each_entry(channel, &srpt_channels, node)
		if (channel->request.port->device == device)
			srpt_channel_close(channel, SRPT_CAUSE_NOT_READY);
}

void srpt_channels_close_target(struct srpt_target *target)
{
	struct srpt_session *session;

	list_for_each_entry(session, &target->sessions, target_node)
		srpt_session_close(session, SRPT_CAUSE_DISABLED);
}

/* Waits, without srpt_mutex, until the target has no channel. Returns false on a timeout. */
bool srpt_channels_wait_target(struct srpt_target *target, long timeout)
{
	/* Pairs with srpt_session_leave(). */
	return wait_event_timeout(srpt_channel_gone, !smp_load_acquire(&target->nr_channels),
				  timeout);
}
