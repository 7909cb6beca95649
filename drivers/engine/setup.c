// SPDX-License-Identifier: GPL-2.0
/* Making an engine that fits its adapter, and taking it apart. */

#include <linux/slab.h>

#include "srpt.h"
#include "engine/lane.h"

/* Enough to send an RSP without sense data inline, which is nearly all of them. */
#define SRPT_INLINE_BYTES	48
#define SRPT_MAX_OVERDRAFT	8U
/* Receive buffers beyond the credits. One is for an I_LOGOUT, and one for an IU too many. */
#define SRPT_MIN_SPARES		2U
#define SRPT_SPARES		(SRPT_REPOST_BATCH + 1)

struct workqueue_struct *srpt_engine_wq;

int srpt_engines_init(void)
{
	int ret;

	srpt_engine_wq = alloc_workqueue("srpt_engine", WQ_PERCPU | WQ_MEM_RECLAIM, WQ_MAX_ACTIVE);
	if (!srpt_engine_wq)
		return -ENOMEM;
	ret = srpt_sweeps_init();
	if (ret)
		goto destroy_wq;
	ret = srpt_cmds_init();
	if (ret)
		goto exit_sweeps;
	return 0;

exit_sweeps:
	srpt_sweeps_exit();
destroy_wq:
	destroy_workqueue(srpt_engine_wq);
	return ret;
}

void srpt_engines_exit(void)
{
	srpt_sweeps_exit();
	srpt_disks_exit();
	srpt_cmds_exit();
	destroy_workqueue(srpt_engine_wq);
}

static void srpt_cq_fired(struct ib_cq *cq, void *context)
{
	struct srpt_engine *engine = context;

	set_bit(SRPT_ENGINE_CQ_FIRED, &engine->flags);
	srpt_engine_kick(engine);
}

static void srpt_engine_retry(struct work_struct *work)
{
	srpt_engine_kick(container_of(work, struct srpt_engine, retry_work.work));
}

static void srpt_queue_event(struct ib_event *event, void *context)
{
	struct srpt_engine *engine = context;

	switch (event->event) {
	case IB_EVENT_QP_LAST_WQE_REACHED:
		set_bit(SRPT_ENGINE_LAST_WQE, &engine->flags);
		break;
	case IB_EVENT_CQ_ERR:
		set_bit(SRPT_ENGINE_CQ_BROKEN, &engine->flags);
		fallthrough;
	case IB_EVENT_QP_FATAL:
	case IB_EVENT_QP_REQ_ERR:
	case IB_EVENT_QP_ACCESS_ERR:
		cmpxchg(&engine->qp_event, 0, event->event + 1);
		break;
	default:
		return;
	}
	srpt_cq_fired(NULL, engine);
}

/* How many receive buffers the channel may use at once. */
static u32 srpt_engine_rq_size(const struct srpt_engine *engine)
{
	return min_t(u32, engine->params.credits + SRPT_SPARES,
		     engine->cache.ibdev->attrs.max_qp_wr);
}

static int srpt_engine_try_queues(struct srpt_engine *engine, u32 max_inline)
{
	const struct srpt_engine_params *params = &engine->params;
	struct ib_device *ibdev = params->adapter->ibdev;
	struct ib_srq *srq = engine->rq ? engine->rq->srq : NULL;
	struct ib_cq_init_attr cq_attr = {
		.cqe = params->sq_size + srpt_engine_rq_size(engine),
		.comp_vector = engine->affinity.vector,
	};
	struct ib_qp_cap cap = {
		.max_send_wr = params->sq_size,
		.max_recv_wr = srq ? 0 : srpt_engine_rq_size(engine),
		.max_send_sge = min_t(u32, ibdev->attrs.max_send_sge, SRPT_MAX_SGE),
		.max_recv_sge = srq ? 0 : srpt_rq_nr_sges(ibdev, params->max_it_iu,
							  params->imm_offset),
		.max_inline_data = max_inline,
		.max_rdma_ctxs = engine->sq.reads ? SRPT_REGISTERED_READS : 0,
	};
	struct ib_qp_init_attr attr = {
		.event_handler = srpt_queue_event,
		.qp_context = engine,
		.srq = srq,
		.cap = cap,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
		.port_num = params->port_num,
	};
	struct ib_cq *cq;
	struct ib_qp *qp;

	if (cq_attr.cqe > ibdev->attrs.max_cqe)
		return -ENOSPC;
	cq = ib_create_cq(ibdev, srpt_cq_fired, srpt_queue_event, engine, &cq_attr);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	attr.send_cq = cq;
	attr.recv_cq = cq;
	qp = ib_create_qp(params->adapter->pd, &attr);
	if (IS_ERR(qp)) {
		ib_destroy_cq(cq);
		return PTR_ERR(qp);
	}

	/* Some drivers accept a request for inline sends and then grant none. */
	cap.max_inline_data = min(cap.max_inline_data, attr.cap.max_inline_data);
	srpt_sq_attach(&engine->sq, qp, &cap);
	engine->cq = cq;
	engine->qp = qp;
	engine->qp_num = qp->qp_num;
	return 0;
}

/* Large queues need contiguous memory on some adapters, so retry with smaller ones. */
static int srpt_engine_create_queues(struct srpt_engine *engine)
{
	struct srpt_engine_params *params = &engine->params;
	u32 max_wr = params->adapter->ibdev->attrs.max_qp_wr;
	u32 wanted;
	int ret;

	if (max_wr < SRPT_MIN_SQ_SIZE)
		return -ENOSPC;
	params->credits = min(params->credits, (engine->rq ? min(engine->rq->size, max_wr) :
						max_wr) - SRPT_MIN_SPARES);
	/*
	 * Room for twice a transfer and a response for each credit. Drivers add an
	 * entry and round up to a power of two, so stay one below that.
	 */
	wanted = max(4 * params->credits, 64U);
	wanted = roundup_pow_of_two(wanted) - 1;
	params->sq_size = min3(params->sq_size, max_wr, wanted);

	for (;;) {
		ret = params->adapter->inline_sends ?
		      srpt_engine_try_queues(engine, SRPT_INLINE_BYTES) : -EOPNOTSUPP;
		if (ret)
			ret = srpt_engine_try_queues(engine, 0);
		if (!ret || (params->sq_size == SRPT_MIN_SQ_SIZE &&
			     params->credits == SRPT_MIN_CREDITS))
			return ret;
		if (params->sq_size > max(params->credits, SRPT_MIN_SQ_SIZE))
			params->sq_size = max(params->sq_size / 2, SRPT_MIN_SQ_SIZE);
		else
			params->credits = max(params->credits / 2, SRPT_MIN_CREDITS);
	}
}

static int srpt_engine_alloc_resources(struct srpt_engine *engine)
{
	struct srpt_engine_params *params = &engine->params;
	struct srpt_adapter *adapter = params->adapter;
	int node = srpt_engine_node(engine);
	bool iwarp = rdma_protocol_iwarp(adapter->ibdev, params->port_num);
	int ret;

	/* iWARP cannot ask the peer to try again, so an empty queue would end the connection. */
	if (params->share_rq && !iwarp)
		engine->rq = srpt_shared_rq_get(adapter, &engine->affinity);
	ret = srpt_sq_init(&engine->sq, iwarp, node) ?:
	      srpt_tx_alloc(&engine->logout, adapter->ibdev, node) ?:
	      srpt_engine_create_queues(engine);
	if (ret)
		return ret;
	if (!engine->rq)
		engine->rq = srpt_rq_create(adapter->pd, srpt_engine_rq_size(engine),
					    params->max_it_iu, params->imm_offset, node);
	if (!engine->rq)
		return -ENOMEM;

	engine->credits = params->credits;
	engine->overdraft = min(SRPT_MAX_OVERDRAFT,
				srpt_engine_rq_size(engine) - params->credits - 1);
	/* An answered command is freed only when its RSP has left the send queue. */
	engine->max_contexts = params->credits + engine->overdraft + engine->sq.size;
	return srpt_cmds_reserve(engine);
}

static void srpt_engine_destroy_queues(struct ib_qp *qp, struct ib_cq *cq)
{
	ib_destroy_qp(qp);
	ib_destroy_cq(cq);
}

static void srpt_engine_release(struct kref *kref)
{
	kfree(container_of(kref, struct srpt_engine, kref));
}

/* A reference keeps only the structure alive. A destroyed engine simply has no commands. */
void srpt_engine_put(struct srpt_engine *engine)
{
	kref_put(&engine->kref, srpt_engine_release);
}

static void srpt_engine_free(struct srpt_engine *engine)
{
	struct srpt_adapter *adapter = engine->params.adapter;

	mutex_lock(&engine->lock);
	srpt_lanes_retire(engine);
	srpt_cmds_trim(engine, 0);
	mutex_unlock(&engine->lock);
	/* With no queue, command or lane left, nothing can kick it again. */
	cancel_delayed_work_sync(&engine->retry_work);
	cancel_work_sync(&engine->work);

	if (engine->rq && engine->rq->srq)
		srpt_shared_rq_put(adapter, &engine->affinity, engine->rq,
				   test_bit(SRPT_ENGINE_CQ_BROKEN, &engine->flags));
	else if (engine->rq)
		srpt_rq_destroy(engine->rq);
	srpt_tx_free(&engine->logout, adapter->ibdev);
	srpt_sq_free(&engine->sq);
	srpt_affinity_put(adapter, &engine->affinity);
	srpt_engine_put(engine);
}

/**
 * srpt_engine_create() - make the queues and buffers of a channel
 * @params: what is wanted; srpt_engine_get_info() says what it got
 *
 * The caller brings the QP to the INIT state and calls srpt_engine_start().
 * To take the engine apart, it calls srpt_engine_stop(), srpt_engine_flush(),
 * srpt_engine_detach() and, once the engine is idle, srpt_engine_destroy().
 *
 * Context: sleeps.
 * Return: the engine, or an ERR_PTR() with nothing left behind.
 */
struct srpt_engine *srpt_engine_create(const struct srpt_engine_params *params)
{
	struct srpt_engine *engine;
	struct srpt_affinity affinity;
	int ret;

	srpt_affinity_get(params->adapter, &params->cpus, &affinity);
	engine = kzalloc_node(sizeof(*engine), GFP_KERNEL, cpu_to_node(affinity.cpu));
	if (!engine) {
		srpt_affinity_put(params->adapter, &affinity);
		return ERR_PTR(-ENOMEM);
	}
	engine->params = *params;
	engine->affinity = affinity;
	engine->sq.channel = params->channel;
	engine->last_heard = jiffies;
	kref_init(&engine->kref);
	mutex_init(&engine->lock);
	init_waitqueue_head(&engine->wait);
	INIT_WORK(&engine->work, srpt_engine_work);
	INIT_DELAYED_WORK(&engine->retry_work, srpt_engine_retry);
	INIT_LIST_HEAD(&engine->backlog);
	INIT_LIST_HEAD(&engine->sending);
	engine->unposted = &engine->sending;
	INIT_LIST_HEAD(&engine->commands);
	INIT_LIST_HEAD(&engine->drains);
	srpt_cache_init(&engine->cache, params->adapter->pool, params->group->id,
			cpu_to_node(affinity.cpu));

	ret = srpt_engine_alloc_resources(engine);
	if (ret) {
		if (engine->qp)
			srpt_engine_destroy_queues(engine->qp, engine->cq);
		srpt_engine_free(engine);
		return ERR_PTR(ret);
	}
	srpt_engine_group_join(engine);
	return engine;
}

/**
 * srpt_engine_start() - post the receive buffers and arm the CQ
 * @engine: an engine whose QP is in the INIT state
 *
 * Context: takes the engine's lock.
 * Return: 0, the adapter's error, or -ECONNABORTED if it has been stopped.
 */
int srpt_engine_start(struct srpt_engine *engine)
{
	int ret = -ECONNABORTED;

	mutex_lock(&engine->lock);
	if (engine->state == SRPT_ENGINE_RUNNING) {
		if (!engine->rq->srq)
			engine->rq->qp = engine->qp;
		ret = srpt_rq_post(engine->rq) ?: ib_req_notify_cq(engine->cq, IB_CQ_NEXT_COMP);
	}
	mutex_unlock(&engine->lock);
	return ret;
}

/**
 * srpt_engine_detach() - destroy the QP and the CQ
 * @engine: a stopped and flushed engine
 *
 * Afterwards the adapter uses none of our memory, even if it lost a flush.
 *
 * Context: sleeps.
 */
void srpt_engine_detach(struct srpt_engine *engine)
{
	struct ib_qp *qp = engine->qp;
	struct ib_cq *cq = engine->cq;

	mutex_lock(&engine->lock);
	/*
	 * Empty the CQ, or a shared queue would lose the buffers that are in it.
	 * The loop ends because a QP in the error state receives nothing new.
	 */
	do {
		set_bit(SRPT_ENGINE_CQ_FIRED, &engine->flags);
		srpt_engine_run(engine);
	} while (test_bit(SRPT_ENGINE_CQ_FIRED, &engine->flags) &&
		 !test_bit(SRPT_ENGINE_CQ_BROKEN, &engine->flags));
	srpt_sq_detach(&engine->sq);
	engine->qp = NULL;
	engine->cq = NULL;
	mutex_unlock(&engine->lock);

	/*
	 * No pass can post or poll now that the pointers are NULL, and no handler
	 * runs once the queues are destroyed. So all requests can count as done.
	 */
	srpt_engine_destroy_queues(qp, cq);

	mutex_lock(&engine->lock);
	WRITE_ONCE(engine->state, SRPT_ENGINE_DETACHED);
	srpt_sq_abandon(&engine->sq, engine->cache.ibdev);
	srpt_engine_run(engine);
	mutex_unlock(&engine->lock);
}

/**
 * srpt_engine_destroy() - free the engine's memory
 * @engine: a detached and idle engine, whose LIO session has been quiesced
 *
 * Context: sleeps.
 */
void srpt_engine_destroy(struct srpt_engine *engine)
{
	srpt_engine_group_leave(engine);
	srpt_engine_free(engine);
}
