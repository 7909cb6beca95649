// SPDX-License-Identifier: GPL-2.0
/* A session logs in when its first channel is live, and out when its last one closes. */

#include "srpt.h"
#include "login/session.h"
#include "report/events.h"

/* Why a channel that had been accepted is closing. */
static const char *srpt_logout_cause(const struct srpt_channel *channel)
{
	switch (channel->close_cause) {
	case SRPT_CAUSE_SUPERSEDED:
		return "relogin";
	case SRPT_CAUSE_DISABLED:
		return "disabled";
	case SRPT_CAUSE_NO_ACL:
	case SRPT_CAUSE_WRONG_PORT:
		return "access";
	case SRPT_CAUSE_NOT_READY:
		return channel->request.port->device->leaving ? "adapter" : "disconnected";
	default:
		return channel->engine && srpt_engine_failure(channel->engine)->cause ? "error" :
											"host";
	}
}

/* Called when @channel has changed its state. */
void srpt_session_announce(const struct srpt_channel *channel)
{
	const struct srpt_endpoints *ends = &channel->request.ends;
	struct srpt_session *session = channel->session;
	bool in;

	lockdep_assert_held(&srpt_mutex);
	if (!session)
		return;
	in = session->announced ? session->nr_open : channel->state == SRPT_CHANNEL_LIVE;
	if (in == session->announced)
		return;
	session->announced = in;
	srpt_event_record(&(struct srpt_event){
		.kind = in ? "login" : "logout",
		.cause = in ? NULL : srpt_logout_cause(channel),
		.session = session->engines.id,
		.host = session->host->name,
		.initiator = &session->initiator,
		.peer = session->peer,
		.port = ends->port,
		.target = ends->target,
		.tpg = ends->tpg,
		.acl = ends->acl,
	});
}
