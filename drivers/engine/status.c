// SPDX-License-Identifier: GPL-2.0
/* What an engine tells its channel and /proc. Unless noted, from any context and without a lock. */

#include "srpt.h"
#include "engine/private.h"

/* Valid until srpt_engine_detach(). */
struct ib_qp *srpt_engine_qp(const struct srpt_engine *engine)
{
	return engine->qp;
}

bool srpt_engine_running(const struct srpt_engine *engine)
{
	return READ_ONCE(engine->state) == SRPT_ENGINE_RUNNING;
}

bool srpt_engine_received_iu(const struct srpt_engine *engine)
{
	return READ_ONCE(engine->received_iu);
}

/* The first error of a detached engine. Its cause is SRPT_CAUSE_NONE if there was none. */
const struct srpt_failure *srpt_engine_failure(const struct srpt_engine *engine)
{
	return &engine->failure;
}

/**
 * srpt_engine_may_write() - see whether a command could still change a medium
 * @engine: a stopped engine
 *
 * Context: takes the engine's lock.
 * Return: true while a backend has such a command. Once false, it stays false.
 */
bool srpt_engine_may_write(struct srpt_engine *engine)
{
	bool may_write;

	mutex_lock(&engine->lock);
	may_write = engine->last_writes.nr_cmds;
	mutex_unlock(&engine->lock);
	return may_write;
}

/**
 * srpt_engine_idle() - see whether every command has ended
 * @engine: a detached engine
 *
 * Context: takes the engine's lock.
 * Return: true if the engine may be destroyed.
 */
bool srpt_engine_idle(struct srpt_engine *engine)
{
	bool idle;

	mutex_lock(&engine->lock);
	idle = !engine->nr_active;
	mutex_unlock(&engine->lock);
	return idle;
}

void srpt_engine_get_info(const struct srpt_engine *engine, struct srpt_engine_info *info)
{
	*info = (struct srpt_engine_info){
		.affinity = engine->affinity,
		.qp_num = engine->qp_num,
		.queue_depth = engine->params.credits,
		.sq_size = engine->sq.size,
		.max_sge = engine->sq.max_write_sge,
		.max_inline = engine->sq.max_inline,
		.shares_rq = engine->rq->srq,
		.credits = READ_ONCE(engine->credits),
		.nr_active = READ_ONCE(engine->nr_active),
	};
}

/* Adds the engine's counters to @sums, which has SRPT_NR_COUNTERS numbers. */
void srpt_engine_add_counters(const struct srpt_engine *engine, u64 *sums)
{
	int i;

	for (i = 0; i < SRPT_NR_COUNTERS; i++)
		sums[i] += READ_ONCE(engine->counters[i]);
	sums[SRPT_COUNT_SEND_POSTS] += READ_ONCE(engine->sq.posts);
	sums[SRPT_COUNT_SEND_WRS] += READ_ONCE(engine->sq.head);
	sums[SRPT_COUNT_ALLOCATIONS] += READ_ONCE(engine->cache.allocations);
}
