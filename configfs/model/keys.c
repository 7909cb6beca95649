// SPDX-License-Identifier: GPL-2.0
/* Names the things in a model, and does set arithmetic on the names. */
#include "model/keys.h"
#include "util/text.h"

/* One walk over a model serves both to collect keys and to prune by them. */
struct walk {
	struct strings *collected;
	const struct strings *unwanted;
};

static int compare_keys(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool keys_have(const struct strings *keys, const char *key)
{
	return keys->count && bsearch(&key, keys->item, keys->count, sizeof(key), compare_keys);
}

/* Returns whether the thing is to be removed. */
static __printf(2, 3) bool visit(const struct walk *walk, const char *fmt, ...)
{
	__autofree char *raw = NULL;
	__autofree char *key = NULL;
	va_list ap;

	va_start(ap, fmt);
	raw = xvasprintf(fmt, ap);
	va_end(ap);
	key = text_escape(raw, "");
	if (walk->collected)
		strings_add(walk->collected, key);
	return walk->unwanted && keys_have(walk->unwanted, key);
}

static void walk_attrs(const struct walk *walk, const char *owner, struct attrs *attrs)
{
	for (size_t i = attrs->count; i--;)
		if (visit(walk, "%s setting %s", owner, attrs->item[i].def->key))
			attrs_set(attrs, attrs->item[i].def, NULL);
}

static void walk_acl(const struct walk *walk, const char *owner, struct target *target,
		     struct acl *acl)
{
	__autofree char *key = xasprintf("%s host %s", owner, acl->id);

	for (size_t i = acl->mappings.count; i--;) {
		const struct lun *lun = lun_find(target, acl->mappings.item[i].lun);

		if (lun && lun->backstore && visit(walk, "%s lun %s", key, lun->backstore))
			mapping_remove(acl, &acl->mappings.item[i]);
	}
	walk_attrs(walk, key, &acl->attrs);
	if (visit(walk, "%s", key))
		acl_remove(target, acl);
}

static void walk_acls(const struct walk *walk, const char *owner, struct target *target)
{
	for (size_t i = target->groups.count; i--;)
		walk_acl(walk, owner, target, &target->groups.item[i]);
	for (size_t i = target->acls.count; i--;)
		walk_acl(walk, owner, target, &target->acls.item[i]);
}

static void walk_target(const struct walk *walk, struct model *model, struct target *target)
{
	__autofree char *key = xasprintf("target %s/%s", target->id, target->tpg);

	walk_acls(walk, key, target);
	for (size_t i = target->luns.count; i--;) {
		struct lun *lun = &target->luns.item[i];

		if (lun->backstore && visit(walk, "%s lun %s", key, lun->backstore))
			lun_remove(target, lun);
	}
	walk_attrs(walk, key, &target->attrs);
	if (visit(walk, "%s", key))
		target_remove(model, target);
}

static void walk_backstore(const struct walk *walk, struct model *model, struct backstore *b)
{
	if (b->dir && (b->incomplete || !backstore_is_ours(b)))
		return;
	for (size_t i = b->groups.count; i--;)
		if (b->groups.item[i].id &&
		    visit(walk, "disk %s group %s", b->name, b->groups.item[i].name))
			alua_remove(model, b, &b->groups.item[i]);
	if (visit(walk, "disk %s serial %s", b->name, b->serial ?: ""))
		backstore_remove(model, b);
}

static void walk_model(const struct walk *walk, struct model *model)
{
	for (size_t i = model->targets.count; i--;)
		if (*model->targets.item[i].tpg)
			walk_target(walk, model, &model->targets.item[i]);
	for (size_t i = model->backstores.count; i--;)
		walk_backstore(walk, model, &model->backstores.item[i]);
	walk_acls(walk, "roster", &model->roster);
	if (model->rdma_cm_port && visit(walk, "rdma_cm_port"))
		model->rdma_cm_port = 0;
}

void keys_add_model(struct strings *keys, const struct model *model)
{
	/* With nothing unwanted, the walk changes nothing. */
	walk_model(&(struct walk){ .collected = keys }, (struct model *)model);
	keys_sort(keys);
}

void keys_prune_model(const struct strings *keys, struct model *model)
{
	if (keys->count)
		walk_model(&(struct walk){ .unwanted = keys }, model);
}

void keys_sort(struct strings *keys)
{
	size_t kept = 0;

	vec_sort(keys, compare_keys);
	vec_for_each(key, keys) {
		if (kept && str_eq(*key, keys->item[kept - 1]))
			free(*key);
		else
			keys->item[kept++] = *key;
	}
	keys->count = kept;
}

void keys_add(struct strings *keys, const struct strings *more, const struct strings *except)
{
	vec_for_each(key, more)
		if (!keys_have(except, *key))
			strings_add(keys, *key);
	keys_sort(keys);
}

void keys_remove(struct strings *keys, const struct strings *unwanted)
{
	struct strings rest = {};

	keys_add(&rest, keys, unwanted);
	strings_free(keys);
	*keys = rest;
}
