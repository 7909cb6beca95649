// SPDX-License-Identifier: GPL-2.0
/* The engines of a session, as a list that can be walked while sleeping. */

#include <linux/slab.h>

#include "srpt.h"
#include "engine/engine.h"

void srpt_nexus_init(struct srpt_nexus *nexus, u64 id)
{
	nexus->id = id;
	nexus->last_rank = 0;
	spin_lock_init(&nexus->lock);
	INIT_LIST_HEAD(&nexus->engines);
}

void srpt_nexus_join(struct srpt_engine *engine)
{
	struct srpt_nexus *nexus = engine->params.nexus;

	spin_lock(&nexus->lock);
	engine->nexus_rank = ++nexus->last_rank;
	list_add_tail(&engine->nexus_node, &nexus->engines);
	spin_unlock(&nexus->lock);
}

void srpt_nexus_leave(struct srpt_engine *engine)
{
	struct srpt_nexus *nexus = engine->params.nexus;

	spin_lock(&nexus->lock);
	list_del(&engine->nexus_node);
	spin_unlock(&nexus->lock);
}

static void srpt_engine_release(struct kref *kref)
{
	kfree(container_of(kref, struct srpt_engine, kref));
}

/* A reference keeps only the structure: a destroyed engine just has no commands. */
void srpt_engine_put(struct srpt_engine *engine)
{
	kref_put(&engine->kref, srpt_engine_release);
}

/* Trades a reference to @prev (NULL at first) for one to the engine after it. */
struct srpt_engine *srpt_nexus_next(struct srpt_nexus *nexus, struct srpt_engine *prev)
{
	u64 rank = prev ? prev->nexus_rank : 0;
	struct srpt_engine *engine, *next = NULL;

	spin_lock(&nexus->lock);
	list_for_each_entry(engine, &nexus->engines, nexus_node) {
		if (engine->nexus_rank > rank) {
			kref_get(&engine->kref);
			next = engine;
			break;
		}
	}
	spin_unlock(&nexus->lock);

	if (prev)
		srpt_engine_put(prev);
	return next;
}
