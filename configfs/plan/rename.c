// SPDX-License-Identifier: GPL-2.0
/*
 * Plans the renaming of backstores. LIO cannot rename a folder, and making another
 * would fail the hosts' I/O. So the new name is only noted, in the backstore's alias.
 */
#include "kernel/tree.h"
#include "model/sharing.h"
#include "plan/planner.h"
#include "util/sys.h"

const struct backstore *plan_old_name(const struct model *from, const struct model *to,
				      const struct backstore *wanted)
{
	if (backstore_find(from, wanted->name) || !wanted->serial)
		return NULL;
	vec_for_each(b, &from->backstores)
		if (str_eq(b->serial, wanted->serial) && backstore_is_ours(b) && !b->other_fabric &&
		    !backstore_find(to, b->name) && plan_same_storage(b, wanted) &&
		    (wanted->dir ? str_eq(b->dir, wanted->dir) : *b->serial))
			return b;
	return NULL;
}

void plan_renames(struct planner *p, struct model *renamed)
{
	const struct model *from = p->from;

	vec_for_each(wanted, &p->to->backstores) {
		const struct backstore *old = plan_old_name(from, p->to, wanted);
		__autofree char *alias = NULL;
		struct backstore *b;

		if (!old)
			continue;
		if (p->from != renamed)
			model_copy(renamed, from);
		p->from = renamed;
		b = backstore_rename(renamed, old->name, wanted->name);
		b->marked = true;
		alias = tree_alias(b, true, b->device_id, sharing_of(b));
		plan_change(p, ACTION_CHANGE, "backstore %s: name = %s", old->name, b->name);
		plan_step(p, STEP_WRITE, alias, CORE_DIR "/%s/alias", b->dir);
	}
}

static const struct backstore *find_by_dir(const struct model *model, const char *dir)
{
	vec_for_each(b, &model->backstores)
		if (str_eq(b->dir, dir))
			return b;
	return NULL;
}

static const struct acl *same_acl(const struct model *from, const struct model *renamed,
				  const struct acl *acl)
{
	vec_for_each(target, &renamed->targets)
		if (acl_find(target, acl->id) == acl)
			return acl_find(target_find(from, target->id, target->tpg), acl->id);
	return NULL;
}

void plan_move_harms(struct plan *plan, const struct model *renamed, const struct model *from)
{
	vec_for_each(harm, &plan->harms) {
		if (harm->backstore)
			harm->backstore = find_by_dir(from, harm->backstore->dir);
		if (harm->acl)
			harm->acl = same_acl(from, renamed, harm->acl);
		if (harm->target)
			harm->target = target_find(from, harm->target->id, harm->target->tpg);
	}
}
