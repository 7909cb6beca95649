// SPDX-License-Identifier: GPL-2.0
/*
 * The steps of a login: read, authorise, accept. Each returns a refusal or none,
 * and leaves whatever it has built on the channel, for the one teardown.
 */

#include <target/target_core_fabric.h>

#include "srpt.h"
#include "target/acl.h"
#include "login/login.h"
#include "login/session.h"

/* 0.64 ms: a shared receive queue is short of buffers only for a moment. */
#define SRPT_MIN_RNR_TIMER	12

static struct srpt_refusal srpt_refusal_plain(enum srpt_cause cause)
{
	return srpt_refusal(cause, SRPT_NO_NUMBER, SRPT_NO_NUMBER);
}

static struct srpt_refusal srpt_refusal_error(int error)
{
	struct srpt_refusal refusal = srpt_refusal_plain(SRPT_CAUSE_NO_RESOURCES);

	refusal.error = error;
	return refusal;
}

/* In the CM's handler, while the private data exists. */
struct srpt_refusal srpt_login_read(struct srpt_channel *channel,
				    const struct srpt_cm_request *request)
{
	const struct srpt_origin *origin = &request->origin;
	struct srpt_login_req *req = &channel->req;
	struct srpt_party *party = &channel->party;
	enum srpt_cause cause;

	channel->cm = request->ops;
	channel->cm_id = request->id;
	channel->origin = *origin;
	channel->offer = request->offer;
	cause = srpt_login_parse(request->data, request->len, origin->rdma_cm, req);

	party->initiator = req->initiator;
	party->target_id = req->target;
	srpt_origin_peer(origin, party->peer);
	snprintf(party->port, sizeof(party->port), "%s:%u", dev_name(&origin->ibdev->dev),
		 origin->port_num);
	srpt_cm_dbg("channel %u: REQ received from %s: responder resources %u, initiator depth %u; %s tag %#llx, initiator 0x%016llx%016llx, target 0x%016llx%016llx, IU length %u, formats %#06x, action %u, immediate data %s at %u\n",
		    channel->id, party->peer, request->offer.responder_resources,
		    request->offer.initiator_depth, srpt_opcode_name(req->opcode), req->tag,
		    req->initiator.ext, req->initiator.guid, req->target.ext, req->target.guid,
		    req->max_it_iu, req->formats, req->action,
		    req->immediate ? "wanted" : "unwanted", req->imm_offset);

	switch (cause) {
	case SRPT_CAUSE_SHORT_REQUEST:
		return srpt_refusal(cause, request->len, origin->rdma_cm ?
				    sizeof(struct srpt_wire_login_req_rdma) :
				    sizeof(struct srpt_wire_login_req));
	case SRPT_CAUSE_BAD_OPCODE:
		return srpt_refusal(cause, req->opcode, SRPT_OP_LOGIN_REQ);
	case SRPT_CAUSE_BAD_ACTION:
		return srpt_refusal(cause, req->action, SRPT_ACTION_MULTIPLE);
	case SRPT_CAUSE_IU_TOO_SMALL:
		return srpt_refusal(cause, req->max_it_iu, SRPT_MIN_IT_IU_BYTES);
	default:
		return srpt_refusal_plain(cause);
	}
}

/* One target's answer to a login. */
struct srpt_choice {
	struct srpt_target *target;
	struct srpt_port_id initiator;
	enum srpt_cause cause;
	bool generated;		/* admitted only by generate_node_acls */
	char acl[SRPT_ADDR_BYTES];
};

static void srpt_login_try(const struct srpt_channel *channel, struct srpt_target *target,
			   struct srpt_choice *choice)
{
	struct srpt_port_id id = srpt_target_id(target);

	*choice = (struct srpt_choice){ .target = target, .initiator = channel->req.initiator };
	if (!srpt_port_id_equal(id, channel->req.target)) {
		choice->cause = SRPT_CAUSE_UNKNOWN_TARGET;
		if (!srpt_port_id_equal(id, srpt_port_id_flip(channel->req.target)))
			return;
		/* Revision 10 turns both IDs round, and only the target's shows it. */
		choice->initiator = srpt_port_id_flip(choice->initiator);
	}

	choice->cause = srpt_target_reachable(target, channel->port, &channel->origin);
	if (!choice->cause && !target->enabled)
		choice->cause = SRPT_CAUSE_DISABLED;
	if (!choice->cause)
		choice->cause = srpt_acl_find(&target->se_tpg, choice->initiator, &channel->origin,
					      choice->acl);
	if (choice->cause == SRPT_CAUSE_NO_ACL && target->config.generate_node_acls) {
		choice->cause = SRPT_CAUSE_NONE;
		choice->generated = true;
	}
}

/* An ACL beats open access, and of two refusals the later says more. */
static int srpt_choice_merit(const struct srpt_choice *choice,
			     const struct srpt_channel *channel)
{
	bool flipped = !srpt_port_id_equal(choice->initiator, channel->req.initiator);

	if (choice->cause)
		return choice->cause;
	return SRPT_NR_CAUSES + 2 * !flipped + !choice->generated;
}

/* Several TPGs may have the ID: all port targets do. */
static void srpt_login_choose(const struct srpt_channel *channel, struct srpt_choice *best)
{
	struct srpt_choice choice;
	struct srpt_target *target;

	*best = (struct srpt_choice){
		.initiator = channel->req.initiator,
		.cause = SRPT_CAUSE_UNKNOWN_TARGET,
	};
	list_for_each_entry(target, &srpt_targets, node) {
		srpt_login_try(channel, target, &choice);
		if (srpt_choice_merit(&choice, channel) > srpt_choice_merit(best, channel))
			*best = choice;
	}
}

static struct srpt_refusal srpt_login_set_terms(struct srpt_channel *channel,
						const struct srpt_config *config)
{
	const struct ib_device_attr *attrs = &channel->origin.ibdev->attrs;
	const struct srpt_limits limits = {
		.max_it_iu = srpt_max_req_size,
		.max_ti_iu = config->srp_max_rsp_size,
		.credits = config->queue_depth,
		.max_reads_issued = max(attrs->max_qp_init_rd_atom, 0),
		.max_reads_served = max(attrs->max_qp_rd_atom, 0),
	};
	enum srpt_cause cause;

	cause = srpt_login_negotiate(&channel->req, &channel->offer, &limits, &channel->terms);
	if (cause == SRPT_CAUSE_IU_TOO_LARGE)
		return srpt_refusal(cause, channel->req.max_it_iu, limits.max_it_iu);
	return srpt_refusal(cause, channel->offer.responder_resources, 1);
}

/*
 * From here on LIO can close the channel when its ACL is removed. One that went
 * while we were looking at it would never do so, and one that was made in that
 * moment has not been checked; the host can try again.
 */
static struct srpt_refusal srpt_login_enter(struct srpt_channel *channel,
					    const struct srpt_choice *choice)
{
	struct se_session *se_sess;
	int ret;

	se_sess = target_setup_session(&choice->target->se_tpg, 0, 0, TARGET_PROT_NORMAL,
				       choice->acl, channel, NULL);
	if (IS_ERR(se_sess))
		return srpt_refusal_error(PTR_ERR(se_sess));
	channel->se_sess = se_sess;

	if (srpt_acl_removed(se_sess->se_node_acl) ||
	    se_sess->se_node_acl->dynamic_node_acl != choice->generated)
		ret = -EAGAIN;
	else
		ret = srpt_session_join(channel, choice->target);
	if (!ret)
		return srpt_refusal_plain(SRPT_CAUSE_NONE);

	/* At once: the target's removal waits only for channels that have a session. */
	srpt_channel_quiesce_lio(channel);
	target_remove_session(se_sess);
	channel->se_sess = NULL;
	return srpt_refusal_error(ret);
}

/* Under srpt_mutex. Nothing is allocated for a login that is not allowed in. */
struct srpt_refusal srpt_login_authorise(struct srpt_channel *channel)
{
	struct srpt_party *party = &channel->party;
	struct srpt_refusal refusal;
	struct srpt_choice choice;
	unsigned int count, limit;
	enum srpt_cause cause;

	lockdep_assert_held(&srpt_mutex);
	if (channel->port->device->leaving)
		return srpt_refusal_plain(SRPT_CAUSE_NOT_READY);

	srpt_login_choose(channel, &choice);
	if (choice.target) {
		channel->req.initiator = choice.initiator;
		party->initiator = choice.initiator;
		party->target_id = srpt_target_id(choice.target);
		strscpy(party->target, choice.target->wwn->name, sizeof(party->target));
		strscpy(party->tpg, choice.target->tpg_name, sizeof(party->tpg));
	}
	if (choice.cause) {
		refusal = srpt_refusal_plain(choice.cause);
		if (choice.cause == SRPT_CAUSE_WRONG_PARTITION)
			refusal.got = channel->origin.pkey;
		memcpy(refusal.acl, choice.acl, sizeof(refusal.acl));
		return refusal;
	}
	srpt_login_dbg("channel %u: %s/%s admits it by %sACL %s\n", channel->id, party->target,
		       party->tpg, choice.generated ? "generated " : "", choice.acl);

	refusal = srpt_login_set_terms(channel, &choice.target->config);
	if (refusal.cause)
		return refusal;
	cause = srpt_session_check(channel, choice.target, choice.acl, &count, &limit);
	if (cause)
		return cause == SRPT_CAUSE_SUPERSEDED ? srpt_refusal_plain(cause) :
							srpt_refusal(cause, count, limit);
	return srpt_login_enter(channel, &choice);
}

static void srpt_login_engine_news(void *channel)
{
	srpt_channel_kick(channel);
}

static int srpt_login_create_engine(struct srpt_channel *channel)
{
	const struct srpt_config *config = &channel->session->target->config;
	const struct srpt_engine_params params = {
		.adapter = &channel->port->device->adapter,
		.nexus = &channel->session->nexus,
		.se_sess = channel->se_sess,
		.notify = srpt_login_engine_news,
		.owner = channel,
		.channel = channel->id,
		.port_num = channel->port->num,
		.max_it_iu = channel->terms.max_it_iu,
		.imm_offset = channel->terms.imm_offset,
		.credits = channel->terms.credits,
		.sq_size = READ_ONCE(config->srp_sq_size),
		.share_rq = READ_ONCE(config->use_srq),
	};
	struct srpt_engine *engine = srpt_engine_create(&params);

	if (IS_ERR(engine))
		return PTR_ERR(engine);

	mutex_lock(&srpt_mutex);
	channel->engine = engine;
	channel->terms.credits = engine->params.credits;
	if (!srpt_channel_is_open(channel))
		srpt_engine_stop(engine);
	mutex_unlock(&srpt_mutex);
	return 0;
}

/* The QP gets the very read depths that the REP will carry. */
static int srpt_login_move_qp(struct srpt_channel *channel, enum ib_qp_state state)
{
	struct ib_qp_attr attr = { .qp_state = state };
	int mask = 0, ret;

	ret = channel->cm->qp_attr(channel->cm_id, &attr, &mask);
	if (ret)
		return ret;
	attr.max_rd_atomic = channel->terms.depths.initiator_depth;
	attr.max_dest_rd_atomic = channel->terms.depths.responder_resources;
	attr.min_rnr_timer = SRPT_MIN_RNR_TIMER;
	return ib_modify_qp(channel->engine->qp, &attr, mask);
}

/*
 * The QP is ready to send before the REP leaves, so a command that overtakes the
 * RTU is simply served. On iWARP it is the accept that makes it so.
 */
static int srpt_login_ready_qp(struct srpt_channel *channel)
{
	int ret = srpt_login_move_qp(channel, IB_QPS_INIT) ?: srpt_engine_start(channel->engine) ?:
		  srpt_login_move_qp(channel, IB_QPS_RTR);

	if (ret || rdma_protocol_iwarp(channel->origin.ibdev, channel->origin.port_num))
		return ret;
	return srpt_login_move_qp(channel, IB_QPS_RTS);
}

/* Without srpt_mutex: making queues can take a while, and logins go side by side. */
struct srpt_refusal srpt_login_accept(struct srpt_channel *channel)
{
	const struct srpt_terms *terms = &channel->terms;
	struct srpt_wire_login_rsp rsp;
	struct ib_qp *qp;
	bool wanted;
	int ret;

	ret = srpt_login_create_engine(channel) ?: srpt_login_ready_qp(channel);

	mutex_lock(&srpt_mutex);
	wanted = ret ? srpt_channel_is_open(channel) :
		       srpt_channel_set_state(channel, SRPT_CHANNEL_ACCEPTED);
	mutex_unlock(&srpt_mutex);
	/* Whoever closed the channel has left a better cause. */
	if (!wanted)
		return srpt_refusal_plain(SRPT_CAUSE_NONE);
	if (ret)
		return srpt_refusal_error(ret);

	qp = channel->engine->qp;
	srpt_login_rsp_build(&rsp, channel->req.tag, terms, channel->result);
	ret = channel->cm->accept(channel->cm_id, qp, &terms->depths, &rsp);
	srpt_cm_dbg("channel %u: REP sent (%d): QPN %#x, responder resources %u, initiator depth %u, SRQ %u; LOGIN_RSP credits %u, IU lengths %u/%u, multichannel result %u, immediate data %s\n",
		    channel->id, ret, qp->qp_num, terms->depths.responder_resources,
		    terms->depths.initiator_depth, !!qp->srq, terms->credits, terms->max_it_iu,
		    terms->max_ti_iu, channel->result, terms->imm_offset ? "granted" : "off");
	channel->answered = !ret;
	return ret ? srpt_refusal_error(ret) : srpt_refusal_plain(SRPT_CAUSE_NONE);
}

static enum srpt_cause srpt_login_still_allowed(struct srpt_channel *channel, bool access_changed)
{
	const struct srpt_session *session = channel->session;
	const struct srpt_acl *acl = to_srpt_acl(session->se_acl);
	const struct srpt_target *target = session->target;

	if (access_changed &&
	    (!srpt_port_id_equal(srpt_target_id(target), channel->party.target_id) ||
	     srpt_target_reachable(target, channel->port, &channel->origin)))
		return SRPT_CAUSE_WRONG_PORT;
	if (!acl->named)
		return target->config.generate_node_acls ? SRPT_CAUSE_NONE : SRPT_CAUSE_NO_ACL;
	return srpt_acl_rank(acl, session->initiator, &channel->origin) ? SRPT_CAUSE_NONE :
									  SRPT_CAUSE_NO_ACL;
}

/* Closes the channels that would not get in under the target's new settings. */
void srpt_login_recheck(struct srpt_target *target, bool access_changed)
{
	struct srpt_channel *channel;
	enum srpt_cause cause;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(channel, &srpt_channels, node) {
		if (channel->session->target != target)
			continue;
		cause = srpt_login_still_allowed(channel, access_changed);
		if (cause)
			srpt_channel_close(channel, cause);
	}
}
