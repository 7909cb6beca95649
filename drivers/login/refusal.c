// SPDX-License-Identifier: GPL-2.0
/* The one place where a login is refused, and the words for each way that it can fail. */

#include "srpt.h"
#include "login/login.h"

#define srpt_rej_err(fmt, ...) \
	srpt_report(party, refusal->cause, refusal->got, refusal->expected, fmt, ##__VA_ARGS__)

static void srpt_explain_wrong_port(const struct srpt_channel *channel,
				    const struct srpt_refusal *refusal)
{
	const struct srpt_portal portal = { channel->origin.local_ip, channel->origin.local_port };
	const struct srpt_party *party = &channel->party;
	char text[SRPT_ADDR_BYTES + 8];

	if (!channel->origin.rdma_cm) {
		srpt_rej_err("%s/%s is not served on this port; log in through a line of its login_info, or give this port a target",
			     party->target, party->tpg);
		return;
	}
	srpt_portal_format(text, sizeof(text), &portal);
	srpt_rej_err("%s/%s is not served at %s on this port; log in through a line of its login_info, or change its attrib/portals and attrib/ports",
		     party->target, party->tpg, text);
}

/* Causes that lie in the configuration. Returns false for any other. */
static bool srpt_explain_access(const struct srpt_channel *channel,
				const struct srpt_refusal *refusal)
{
	const struct srpt_party *party = &channel->party;

	switch (refusal->cause) {
	case SRPT_CAUSE_UNKNOWN_TARGET:
		srpt_rej_err("no target has id_ext %016llx and ioc_guid %016llx; copy both from a target's login_info",
			     party->target_id.ext, party->target_id.guid);
		return true;
	case SRPT_CAUSE_WRONG_PORT:
		srpt_explain_wrong_port(channel, refusal);
		return true;
	case SRPT_CAUSE_WRONG_PARTITION:
		srpt_rej_err("P_Key %#06x is not in %s/%s/attrib/pkeys; add it, or log in with another pkey",
			     channel->origin.pkey, party->target, party->tpg);
		return true;
	case SRPT_CAUSE_DISABLED:
		srpt_rej_err("the target is disabled; write 1 to %s/%s/enable", party->target,
			     party->tpg);
		return true;
	case SRPT_CAUSE_NO_ACL:
		srpt_rej_err("no ACL admits this host; to allow it, create %s/%s/acls/0x%016llx%016llx and map LUNs there",
			     party->target, party->tpg, party->initiator.ext,
			     party->initiator.guid);
		return true;
	case SRPT_CAUSE_WRONG_SOURCE:
		srpt_rej_err("its ACL does not admit it from %s; to allow that, add it to %s/%s/acls/%s/attrib/source",
			     party->peer, party->target, party->tpg, refusal->acl);
		return true;
	case SRPT_CAUSE_HOST_CHANNEL_LIMIT:
		srpt_rej_err("this host has %lld channels and the limit is %lld; lower its ch_count, or raise %s/%s/attrib/max_channels",
			     refusal->got, refusal->expected, party->target, party->tpg);
		return true;
	case SRPT_CAUSE_CHANNEL_LIMIT:
		srpt_rej_err("there are %lld channels in all and the limit is %lld; raise the module parameter srpt_max_channels",
			     refusal->got, refusal->expected);
		return true;
	case SRPT_CAUSE_IU_TOO_LARGE:
		srpt_rej_err("it asks for IUs of %lld bytes and the limit is %lld; log in with max_it_iu_size=%lld or fewer cmd_sg_entries, or raise the module parameter srp_max_req_size",
			     refusal->got, refusal->expected, refusal->expected);
		return true;
	default:
		return false;
	}
}

static void srpt_explain_refusal(const struct srpt_channel *channel,
				 const struct srpt_refusal *refusal)
{
	const struct srpt_party *party = &channel->party;

	switch (refusal->cause) {
	case SRPT_CAUSE_SHORT_REQUEST:
		srpt_rej_err("the request has %lld bytes and a LOGIN_REQ has %lld; check that the peer is an SRP initiator",
			     refusal->got, refusal->expected);
		break;
	case SRPT_CAUSE_BAD_OPCODE:
		srpt_rej_err("the request has opcode %#04llx and a LOGIN_REQ has 0x00; check that the peer is an SRP initiator",
			     refusal->got);
		break;
	case SRPT_CAUSE_BAD_ACTION:
		srpt_rej_err("multichannel action %lld is reserved; the initiator must send 0 or 1",
			     refusal->got);
		break;
	case SRPT_CAUSE_IU_TOO_SMALL:
		srpt_rej_err("it asks for IUs of %lld bytes and a command needs %lld; raise its max_it_iu_size",
			     refusal->got, refusal->expected);
		break;
	case SRPT_CAUSE_NO_READ_RESOURCES:
		srpt_rej_err("no write could be fetched: the REQ offers %lld responder resources and our adapter issues %d RDMA READs; both must be at least 1",
			     refusal->got, channel->origin.ibdev->attrs.max_qp_init_rd_atom);
		break;
	case SRPT_CAUSE_SUPERSEDED:
		srpt_rej_err("a newer login with the same port IDs took its place; if this repeats, give each path or host its own initiator_ext");
		break;
	case SRPT_CAUSE_TOO_MANY_LOGINS:
		srpt_rej_err("%lld logins are under way, which is the limit; the initiator can try again",
			     refusal->expected);
		break;
	case SRPT_CAUSE_NOT_READY:
		srpt_rej_err("the adapter was coming or going, or the session was being closed; the initiator can try again");
		break;
	case SRPT_CAUSE_OLD_CHANNELS_BUSY:
		srpt_rej_err("commands from its earlier channels are stuck in a backend and could overwrite newer data; check the backing devices");
		break;
	default:
		if (!srpt_explain_access(channel, refusal))
			srpt_rej_err("setting up the channel failed with error %d; if this repeats, free memory or lower attrib/queue_depth",
				     refusal->error);
		break;
	}
}

/* The journal has the record by the time that the initiator learns of it. */
void srpt_login_refuse(struct srpt_channel *channel, const struct srpt_refusal *refusal)
{
	u32 code = srpt_cause_rej_code(refusal->cause);
	struct srpt_wire_login_rej rej;

	srpt_explain_refusal(channel, refusal);
	srpt_cm_dbg("channel %u: REJ sent: reason 28 (%s); LOGIN_REJ tag %#llx, reason 0x%08x (%s), for %s\n",
		    channel->id, srpt_cm_rej_name(28), channel->req.tag, code,
		    srpt_rej_code_name(code), srpt_cause_key(refusal->cause));
	srpt_login_rej_build(&rej, channel->req.tag, refusal->cause);
	if (channel->port)
		atomic64_inc(&channel->port->rejects);
	channel->cm->reject(channel->cm_id, &rej);
	channel->answered = true;
}

void srpt_login_report_rejected(const struct srpt_channel *channel)
{
	const struct srpt_terms *terms = &channel->terms;

	srpt_report(&channel->party, SRPT_CAUSE_REP_REJECTED, channel->rej_reason, SRPT_NO_NUMBER,
		    "the initiator answered our REP with REJ reason %u (%s); REQ: responder resources %u, initiator depth %u, IU %u; REP: initiator depth %u, responder resources %u, IUs %u/%u, %u credits; see the initiator's log",
		    channel->rej_reason, srpt_cm_rej_name(channel->rej_reason),
		    channel->offer.responder_resources, channel->offer.initiator_depth,
		    channel->req.max_it_iu, terms->depths.initiator_depth,
		    terms->depths.responder_resources, terms->max_it_iu, terms->max_ti_iu,
		    terms->credits);
}

void srpt_login_report_timeout(const struct srpt_channel *channel)
{
	srpt_report(&channel->party, SRPT_CAUSE_REP_TIMEOUT, SRPT_NO_NUMBER, SRPT_NO_NUMBER,
		    "no RTU and no command followed our REP (initiator depth %u of %u offered); check the path from this port to the initiator, and its log",
		    channel->terms.depths.initiator_depth, channel->offer.responder_resources);
}
