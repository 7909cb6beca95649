// SPDX-License-Identifier: GPL-2.0
/* The engines of a session, in a list whose walker may sleep between entries. */

#include "srpt.h"
#include "engine/private.h"

void srpt_engine_group_init(struct srpt_engine_group *group, u64 id, const u32 *drained)
{
	group->id = id;
	group->drained = drained;
	xa_init(&group->resized_luns);
	group->last_rank = 0;
	spin_lock_init(&group->lock);
	INIT_LIST_HEAD(&group->engines);
}

void srpt_engine_group_exit(struct srpt_engine_group *group)
{
	xa_destroy(&group->resized_luns);
}

void srpt_engine_group_join(struct srpt_engine *engine)
{
	struct srpt_engine_group *group = engine->params.group;

	spin_lock(&group->lock);
	engine->group_rank = ++group->last_rank;
	list_add_tail(&engine->group_node, &group->engines);
	spin_unlock(&group->lock);
}

void srpt_engine_group_leave(struct srpt_engine *engine)
{
	struct srpt_engine_group *group = engine->params.group;

	spin_lock(&group->lock);
	list_del(&engine->group_node);
	spin_unlock(&group->lock);
}

/* Drops the reference to @prev, which is NULL at first, and takes one to the next engine. */
struct srpt_engine *srpt_engine_group_next(struct srpt_engine_group *group,
					   struct srpt_engine *prev)
{
	u64 rank = prev ? prev->group_rank : 0;
	struct srpt_engine *engine, *next = NULL;

	spin_lock(&group->lock);
	list_for_each_entry(engine, &group->engines, group_node) {
		if (engine->group_rank > rank) {
			kref_get(&engine->kref);
			next = engine;
			break;
		}
	}
	spin_unlock(&group->lock);

	if (prev)
		srpt_engine_put(prev);
	return next;
}
