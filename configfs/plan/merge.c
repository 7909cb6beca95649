// SPDX-License-Identifier: GPL-2.0
/* Adds the pending parts of the saved configuration to the running one. */
#include "model/roster.h"
#include "plan/merge.h"
#include "plan/numbers.h"
#include "plan/resolve.h"

struct merger {
	struct model *model;
	const struct history *history;
	struct strings *errors;
};

static void merge_attrs(struct attrs *attrs, const struct attrs *kept)
{
	vec_for_each(attr, kept)
		if (!attrs_get(attrs, attr->def->key))
			attrs_set(attrs, attr->def, attr->value);
}

static void merge_group(struct backstore *b, const struct alua_group *kept)
{
	struct alua_group *group;

	vec_for_each(other, &b->groups)
		if (other->id == kept->id || str_eq(other->name, kept->name))
			return;
	group = alua_add(b, kept->name);
	group->id = kept->id;
	attrs_copy(&group->attrs, &kept->attrs);
}

static void merge_backstore(const struct merger *m, const struct backstore *kept)
{
	struct backstore *b = backstore_find(m->model, kept->name);

	if (b && b->type != BACKSTORE_EXTERNAL && !str_eq(b->serial, kept->serial))
		error_add(m->errors, "the saved backstore \"%s\" has another serial than the running one",
			  kept->name);
	if (b) {
		vec_for_each(group, &kept->groups)
			merge_group(b, group);
		return;
	}
	vec_for_each(other, &m->model->backstores)
		if (resolve_describes(kept, &other->storage, other->path))
			error_add(m->errors, "the saved backstore \"%s\" is running as \"%s\"",
				  kept->name, other->name);
	backstore_copy(backstore_add(m->model, kept->name), kept);
}

static void merge_lun(const struct merger *m, struct target *target, const struct lun *kept)
{
	const struct backstore *b = backstore_find(m->model, kept->backstore);
	uint64_t number = kept->number;
	struct lun *lun = lun_find_backstore(target, b->name);

	/* A LUN without a folder was added just now, and the file has its disk twice. */
	if (lun && lun->dir)
		return;
	if (lun_find(target, number))
		number = history_lun_number(m->history, &target, 1, b);
	lun = number == NO_NUMBER ? NULL : lun_add(target, number);
	if (!lun) {
		error_add(m->errors, "backstore \"%s\": " NO_NUMBER_LEFT, b->name);
		return;
	}
	lun->backstore = xstrdup(b->name);
	if (kept->alua_group && alua_find(b, kept->alua_group))
		lun->alua_group = xstrdup(kept->alua_group);
}

static void merge_acl(const struct merger *m, struct target *target,
		      const struct target *kept_target, const struct acl *kept)
{
	struct acl *acl = acl_add(target, kept->id) ?: acl_find(target, kept->id);

	merge_attrs(&acl->attrs, &kept->attrs);
	vec_for_each(mapping, &kept->mappings) {
		const char *name = lun_find(kept_target, mapping->lun)->backstore;
		const struct lun *lun = lun_find(target, mapping->lun);
		const struct mapping *running;
		uint64_t number = mapping->number;

		if (!lun || !str_eq(lun->backstore, name))
			lun = lun_find_backstore(target, name);
		running = lun ? mapping_find_lun(acl, lun->number) : NULL;
		if (!lun || (running && running->dir))
			continue;
		if (mapping_find(acl, number))
			number = history_host_number(m->history, target, &acl, 1, lun,
						     backstore_find(m->model, name));
		if (number == NO_NUMBER)
			error_add(m->errors, "backstore \"%s\": " NO_NUMBER_LEFT, name);
		else
			mapping_add(acl, number, lun->number, mapping->read_only);
	}
}

static void merge_target(const struct merger *m, const struct target *kept)
{
	struct target *target = target_add(m->model, kept->id, kept->tpg);

	if (target)
		target->enabled = kept->enabled;
	else
		target = target_find(m->model, kept->id, kept->tpg);
	merge_attrs(&target->attrs, &kept->attrs);
	vec_for_each(lun, &kept->luns)
		merge_lun(m, target, lun);
	group_and_acl_for_each(acl, kept)
		merge_acl(m, target, kept, acl);
}

int merge_pending(struct model *model, const struct model *kept, const struct history *history,
		  struct strings *errors)
{
	const struct merger merger = { model, history, errors };
	size_t errors_before = errors->count;

	if (!model->rdma_cm_port)
		model->rdma_cm_port = kept->rdma_cm_port;
	vec_for_each(backstore, &kept->backstores)
		merge_backstore(&merger, backstore);
	vec_for_each(target, &kept->targets)
		merge_target(&merger, target);
	group_and_acl_for_each(acl, &kept->roster)
		merge_acl(&merger, &model->roster, &kept->roster, acl);
	roster_settle(model);
	return errors->count > errors_before ? -1 : 0;
}
