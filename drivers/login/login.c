// SPDX-License-Identifier: GPL-2.0
/*
 * Authorising and accepting a login. A step that fails returns the cause, with
 * the details in the request's failure. Whatever it had built stays on the
 * channel, and is freed by the channel's ordinary teardown.
 */

#include <target/target_core_fabric.h>

#include "srpt.h"
#include "login/login.h"
#include "login/session.h"
#include "report/journal.h"
#include "target/acl.h"

/* 0.64 ms. A shared receive queue is short of buffers only for a moment. */
#define SRPT_MIN_RNR_TIMER	12
/* How many identifiers fit the log line about an unknown target. */
#define SRPT_LISTED_TARGETS	3

/* What one target would answer to a login. */
struct srpt_choice {
	struct srpt_target *target;
	struct srpt_port_id initiator;
	enum srpt_cause cause;
	bool flipped;		/* The request has its port IDs in revision 10's order. */
	bool generated;		/* Only generate_node_acls lets the host in. */
	char acl[SRPT_ADDR_BYTES];
};

/* Returns false if the request is not for this target at all. */
static bool srpt_login_try(const struct srpt_request *request, struct srpt_target *target,
			   struct srpt_choice *choice)
{
	struct srpt_port_id id = srpt_target_id(target);

	*choice = (struct srpt_choice){ .target = target, .initiator = request->iu.initiator };
	if (!srpt_port_id_equal(id, request->iu.target)) {
		if (!srpt_port_id_equal(id, srpt_port_id_flip(request->iu.target)))
			return false;
		/* Revision 10 swaps the halves of both IDs. We can tell only from the target's. */
		choice->initiator = srpt_port_id_flip(choice->initiator);
		choice->flipped = true;
	}

	choice->cause = srpt_target_reachable(target, request->port, &request->origin);
	if (!choice->cause && !target->enabled)
		choice->cause = SRPT_CAUSE_DISABLED;
	if (!choice->cause)
		choice->cause = srpt_acl_find(&target->se_tpg, choice->initiator, &request->origin,
					      choice->acl);
	if (choice->cause == SRPT_CAUSE_NO_ACL && target->config.generate_node_acls) {
		choice->cause = SRPT_CAUSE_NONE;
		choice->generated = true;
	}
	return true;
}

/* Prefer a TPG with an explicit ACL. If all refuse, report the check that got furthest. */
static int srpt_choice_rank(const struct srpt_choice *choice)
{
	if (choice->cause)
		return srpt_causes[choice->cause].rank;
	return SRPT_NR_CAUSES + 2 * !choice->flipped + !choice->generated;
}

/* Several TPGs may have the requested ID, since all port targets share one. */
static void srpt_login_choose(const struct srpt_request *request, struct srpt_choice *best)
{
	struct srpt_choice choice;
	struct srpt_target *target;

	*best = (struct srpt_choice){ .cause = SRPT_CAUSE_UNKNOWN_TARGET };
	list_for_each_entry(target, &srpt_targets, node)
		if (srpt_login_try(request, target, &choice) &&
		    srpt_choice_rank(&choice) > srpt_choice_rank(best))
			*best = choice;
}

/* Names the identifiers under which the request's port would have found a target. */
static void srpt_login_list_targets(struct srpt_request *request)
{
	struct srpt_port_id listed[SRPT_LISTED_TARGETS], id;
	struct srpt_failure *failure = &request->failure;
	const struct srpt_target *target;
	unsigned int i, count = 0;

	list_for_each_entry(target, &srpt_targets, node) {
		if (!srpt_target_serves(target, request->port))
			continue;
		id = srpt_target_id(target);
		for (i = 0; i < count && !srpt_port_id_equal(listed[i], id); i++)
			;
		if (i < count)
			continue;
		if (count == SRPT_LISTED_TARGETS) {
			srpt_failure_add_detail(failure, " and more");
			return;
		}
		srpt_failure_add_detail(failure, "%sid_ext=%016llx,ioc_guid=%016llx",
					count ? " " : "", id.ext, id.guid);
		listed[count++] = id;
	}
	if (!count)
		srpt_failure_add_detail(failure, "no target");
}

/* Records that no target admits the login, for @cause. */
static enum srpt_cause srpt_login_deny(struct srpt_request *request, enum srpt_cause cause)
{
	const struct srpt_origin *origin = &request->origin;
	struct srpt_failure *failure = &request->failure;

	srpt_fail(failure, cause);
	if (cause == SRPT_CAUSE_UNKNOWN_TARGET) {
		srpt_login_list_targets(request);
	} else if (cause == SRPT_CAUSE_WRONG_PARTITION) {
		failure->got = origin->pkey;
		srpt_failure_add_detail(failure, "%#06x", origin->pkey);
	} else if (cause == SRPT_CAUSE_WRONG_PORT && origin->rdma_cm) {
		const struct srpt_portal portal = { origin->local_ip, origin->local_port };
		char text[SRPT_ADDR_BYTES + 8];

		srpt_portal_format(text, sizeof(text), &portal);
		srpt_failure_add_detail(failure, " at %s", text);
	}
	return cause;
}

static enum srpt_cause srpt_login_agree(struct srpt_channel *channel,
					const struct srpt_config *config)
{
	struct srpt_request *request = &channel->request;
	const struct ib_device_attr *attrs = &request->origin.ibdev->attrs;
	const struct srpt_limits limits = {
		.max_it_iu = srpt_max_req_size,
		.max_ti_iu = config->srp_max_rsp_size,
		.credits = config->queue_depth,
		.max_reads_issued = max(attrs->max_qp_init_rd_atom, 0),
		.max_reads_served = max(attrs->max_qp_rd_atom, 0),
	};
	enum srpt_cause cause;

	cause = srpt_login_negotiate(&request->iu, &request->offer, &limits, &channel->params);
	if (cause == SRPT_CAUSE_IU_TOO_LARGE) {
		srpt_fail_limit(&request->failure, cause, request->iu.max_it_iu, limits.max_it_iu);
	} else if (cause) {
		srpt_fail_limit(&request->failure, cause, request->offer.responder_resources, 1);
		srpt_failure_add_detail(&request->failure, "%u", limits.max_reads_issued);
	}
	return cause;
}

/*
 * Gives the channel its LIO session and its place in one of ours. From then on
 * LIO closes the channel when its ACL is removed.
 *
 * The ACL can change between srpt_acl_find() and here. If it was removed, LIO
 * would never close the channel; if one was created, it has not been checked.
 * Both cases are refused, and the host can try again.
 */
static int srpt_login_enter(struct srpt_channel *channel, const struct srpt_choice *choice)
{
	struct se_session *se_sess;
	int ret;

	se_sess = target_setup_session(&choice->target->se_tpg, 0, 0, TARGET_PROT_NORMAL,
				       choice->acl, channel, NULL);
	if (IS_ERR(se_sess))
		return PTR_ERR(se_sess);
	channel->se_sess = se_sess;

	if (srpt_acl_removed(se_sess->se_node_acl) ||
	    se_sess->se_node_acl->dynamic_node_acl != choice->generated)
		ret = -EAGAIN;
	else
		ret = srpt_session_join(channel, choice->target);
	if (!ret)
		return 0;

	/* This cannot be left to the teardown: the target does not wait for this channel. */
	srpt_channel_quiesce_lio(channel);
	target_remove_session(se_sess);
	channel->se_sess = NULL;
	return ret;
}

/**
 * srpt_login_authorise() - find a login's target and ACL, and give it a session
 * @channel: a new channel
 *
 * Nothing is allocated for a host that is not allowed in.
 *
 * Context: the channel's work, under srpt_mutex.
 * Return: SRPT_CAUSE_NONE, or the cause to refuse the login with.
 */
enum srpt_cause srpt_login_authorise(struct srpt_channel *channel)
{
	struct srpt_request *request = &channel->request;
	struct srpt_endpoints *ends = &request->ends;
	struct srpt_choice choice;
	enum srpt_cause cause;
	int ret;

	lockdep_assert_held(&srpt_mutex);
	if (request->port->device->leaving)
		return srpt_fail(&request->failure, SRPT_CAUSE_NOT_READY);

	srpt_login_choose(request, &choice);
	if (choice.target) {
		request->iu.initiator = choice.initiator;
		ends->initiator = choice.initiator;
		ends->target_id = srpt_target_id(choice.target);
		strscpy(ends->target, choice.target->wwn->name, sizeof(ends->target));
		strscpy(ends->tpg, choice.target->tpg_name, sizeof(ends->tpg));
	}
	/* With SRPT_CAUSE_NO_ACL, the name is of one that does not exist. */
	if (choice.cause != SRPT_CAUSE_NO_ACL)
		strscpy_pad(ends->acl, choice.acl, sizeof(ends->acl));
	if (choice.cause)
		return srpt_login_deny(request, choice.cause);
	srpt_login_dbg("channel %u: %s/%s admits it by %sACL %s\n", request->id, ends->target,
		       ends->tpg, choice.generated ? "generated " : "", choice.acl);

	cause = srpt_login_agree(channel, &choice.target->config) ?:
		srpt_session_check(request, choice.target);
	if (cause)
		return cause;
	ret = srpt_login_enter(channel, &choice);
	return ret ? srpt_fail_errno(&request->failure, ret) : SRPT_CAUSE_NONE;
}

static void srpt_login_engine_notify(void *channel)
{
	srpt_channel_kick(channel);
}

static int srpt_login_create_engine(struct srpt_channel *channel)
{
	const struct srpt_config *config = &channel->session->target->config;
	const struct srpt_request *request = &channel->request;
	struct srpt_engine_params params = {
		.adapter = &request->port->device->adapter,
		.group = &channel->session->engines,
		.host = &channel->session->charged->account,
		.se_sess = channel->se_sess,
		.notify = srpt_login_engine_notify,
		.owner = channel,
		.channel = request->id,
		.port_num = request->port->num,
		.max_it_iu = channel->params.max_it_iu,
		.imm_offset = channel->params.imm_offset,
		.credits = channel->params.credits,
		.sq_size = READ_ONCE(config->srp_sq_size),
		.share_rq = READ_ONCE(config->use_srq),
	};
	struct srpt_engine_info info;
	struct srpt_engine *engine;

	mutex_lock(&srpt_mutex);
	params.cpus = config->cpus;
	mutex_unlock(&srpt_mutex);
	engine = srpt_engine_create(&params);
	if (IS_ERR(engine))
		return PTR_ERR(engine);
	srpt_engine_get_info(engine, &info);

	mutex_lock(&srpt_mutex);
	channel->engine = engine;
	srpt_engine_set_consumer(engine, &channel->session->host->consumer);
	channel->params.credits = info.queue_depth;
	if (!srpt_channel_is_open(channel))
		srpt_engine_stop(engine);
	mutex_unlock(&srpt_mutex);
	return 0;
}

/* The QP gets the same RDMA READ depths that the REP will carry. */
static int srpt_login_move_qp(struct srpt_channel *channel, enum ib_qp_state state)
{
	struct ib_qp_attr attr = { .qp_state = state };
	int mask = 0, ret;

	ret = channel->request.cm->qp_attr(channel->request.cm_id, &attr, &mask);
	if (ret)
		return ret;
	attr.max_rd_atomic = channel->params.depths.initiator_depth;
	attr.max_dest_rd_atomic = channel->params.depths.responder_resources;
	attr.min_rnr_timer = SRPT_MIN_RNR_TIMER;
	return ib_modify_qp(srpt_engine_qp(channel->engine), &attr, mask);
}

/*
 * The QP goes to RTS before the REP is sent, so that a command which overtakes
 * the RTU can simply be served. On iWARP, rdma_accept() makes that last move.
 */
static int srpt_login_ready_qp(struct srpt_channel *channel)
{
	const struct srpt_origin *origin = &channel->request.origin;
	int ret;

	ret = srpt_login_move_qp(channel, IB_QPS_INIT) ?: srpt_engine_start(channel->engine) ?:
	      srpt_login_move_qp(channel, IB_QPS_RTR);
	if (ret || rdma_protocol_iwarp(origin->ibdev, origin->port_num))
		return ret;
	return srpt_login_move_qp(channel, IB_QPS_RTS);
}

static int srpt_login_send_rep(struct srpt_channel *channel)
{
	const struct srpt_login_params *params = &channel->params;
	const struct srpt_request *request = &channel->request;
	struct ib_qp *qp = srpt_engine_qp(channel->engine);
	struct srpt_wire_login_rsp rsp;
	int ret;

	srpt_login_rsp_build(&rsp, request->iu.tag, params, channel->result);
	ret = request->cm->accept(request->cm_id, qp, &params->depths, &rsp);
	srpt_cm_dbg("channel %u: REP sent (%d): QPN %#x, responder resources %u, initiator depth %u, SRQ %u; LOGIN_RSP credits %u, IU lengths %u/%u, multichannel result %u, immediate data %s\n",
		    request->id, ret, qp->qp_num, params->depths.responder_resources,
		    params->depths.initiator_depth, !!qp->srq, params->credits, params->max_it_iu,
		    params->max_ti_iu, channel->result, params->imm_offset ? "granted" : "off");
	if (!ret)
		channel->answer = SRPT_ANSWER_REP;
	return ret;
}

/**
 * srpt_login_accept() - make an authorised channel's queues, and send the REP
 * @channel: the channel
 *
 * Context: the channel's work, without srpt_mutex, since making queues is slow.
 * Return: the cause to refuse the login with, or SRPT_CAUSE_NONE if it was
 * accepted or the channel has been closed meanwhile.
 */
enum srpt_cause srpt_login_accept(struct srpt_channel *channel)
{
	bool open;
	int ret;

	ret = srpt_login_create_engine(channel) ?: srpt_login_ready_qp(channel);

	mutex_lock(&srpt_mutex);
	open = ret ? srpt_channel_is_open(channel) :
		     srpt_channel_set_state(channel, SRPT_CHANNEL_ACCEPTED);
	mutex_unlock(&srpt_mutex);
	/* The teardown refuses a closed channel, with the cause for which it was closed. */
	if (!open)
		return SRPT_CAUSE_NONE;

	ret = ret ?: srpt_login_send_rep(channel);
	return ret ? srpt_fail_errno(&channel->request.failure, ret) : SRPT_CAUSE_NONE;
}

void srpt_login_report_rejected(struct srpt_channel *channel)
{
	const struct srpt_login_params *params = &channel->params;
	struct srpt_request *request = &channel->request;

	srpt_fail_limit(&request->failure, SRPT_CAUSE_REP_REJECTED, channel->rej_reason,
			SRPT_NO_NUMBER);
	srpt_failure_add_detail(&request->failure,
				"(%s); REQ: responder resources %u, initiator depth %u, IU %u; REP: initiator depth %u, responder resources %u, IUs %u/%u, %u credits",
				srpt_cm_rej_name(channel->rej_reason),
				request->offer.responder_resources, request->offer.initiator_depth,
				request->iu.max_it_iu, params->depths.initiator_depth,
				params->depths.responder_resources, params->max_it_iu,
				params->max_ti_iu, params->credits);
	srpt_report(&request->ends, &request->failure);
}

void srpt_login_report_timeout(struct srpt_channel *channel)
{
	struct srpt_request *request = &channel->request;

	srpt_fail(&request->failure, SRPT_CAUSE_REP_TIMEOUT);
	srpt_failure_add_detail(&request->failure, "initiator depth %u of %u offered",
				channel->params.depths.initiator_depth,
				request->offer.responder_resources);
	srpt_report(&request->ends, &request->failure);
}

static enum srpt_cause srpt_login_still_allowed(struct srpt_channel *channel, bool access_changed)
{
	const struct srpt_request *request = &channel->request;
	const struct srpt_session *session = channel->session;
	const struct srpt_acl *acl = to_srpt_acl(session->se_acl);
	const struct srpt_target *target = session->target;

	if (access_changed &&
	    (!srpt_port_id_equal(srpt_target_id(target), request->ends.target_id) ||
	     srpt_target_reachable(target, request->port, &request->origin)))
		return SRPT_CAUSE_WRONG_PORT;
	if (!acl->named)
		return target->config.generate_node_acls ? SRPT_CAUSE_NONE : SRPT_CAUSE_NO_ACL;
	return srpt_acl_rank(acl, session->initiator, &request->origin) ? SRPT_CAUSE_NONE :
									  SRPT_CAUSE_NO_ACL;
}

/* Closes the channels that the target's new settings would not let in. */
void srpt_login_recheck(struct srpt_target *target, bool access_changed)
{
	struct srpt_session *session;
	struct srpt_channel *channel;
	enum srpt_cause cause;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(session, &target->sessions, target_node) {
		srpt_session_check_sharing(session);
		list_for_each_entry(channel, &session->channels, session_node) {
			cause = srpt_login_still_allowed(channel, access_changed);
			if (cause)
				srpt_channel_close(channel, cause);
		}
	}
}
