// SPDX-License-Identifier: GPL-2.0
/* Finds, adds, copies and removes the objects of a model. */
#include "model/model.h"

/* Compares a key with an item, like bsearch()'s function. */
typedef int (*compare_fn)(const void *key, const void *item);

/* These three rely on the key being the first member of the item. */
static int compare_name(const void *key, const void *item)
{
	return strverscmp(key, *(char *const *)item);
}

static int compare_id(const void *key, const void *item)
{
	return strcmp(key, *(char *const *)item);
}

static int compare_number(const void *key, const void *item)
{
	uint64_t a = *(const uint64_t *)key, b = *(const uint64_t *)item;

	return (a > b) - (a < b);
}

static int compare_target(const void *key, const void *item)
{
	const char *const *names = key;
	const struct target *target = item;
	int order = strcmp(names[0], target->id);

	return order ? order : strverscmp(names[1], target->tpg);
}

static void *search(const void *key, const void *items, size_t count, size_t size,
		    compare_fn compare)
{
	return count ? bsearch(key, items, count, size, compare) : NULL;
}

/* Moves the zeroed last item to where @key belongs, and returns it. */
static void *move_into_place(const void *key, void *last, size_t count, size_t size,
			     compare_fn compare)
{
	char *first = (char *)last - (count - 1) * size, *place;
	size_t low = 0, high = count - 1;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare(key, first + middle * size) < 0)
			high = middle;
		else
			low = middle + 1;
	}
	place = first + low * size;
	memmove(place + size, place, (char *)last - place);
	return memset(place, 0, size);
}

#define find(v, key, compare) search(key, (v)->item, (v)->count, sizeof(*(v)->item), compare)
#define insert(v, key, compare) ({						\
	void *last_ = find(v, key, compare) ? NULL : vec_push(v);		\
										\
	last_ ? move_into_place(key, last_, (v)->count, sizeof(*(v)->item), compare) : NULL; \
})

struct mapping *mapping_find(const struct acl *acl, uint64_t number)
{
	return find(&acl->mappings, &number, compare_number);
}

struct mapping *mapping_find_lun(const struct acl *acl, uint64_t lun)
{
	vec_for_each(mapping, &acl->mappings)
		if (mapping->lun == lun)
			return mapping;
	return NULL;
}

struct mapping *mapping_add(struct acl *acl, uint64_t number, uint64_t lun, bool read_only)
{
	struct mapping *mapping = insert(&acl->mappings, &number, compare_number);

	if (mapping)
		*mapping = (struct mapping){ .number = number, .lun = lun, .read_only = read_only };
	return mapping;
}

static void mapping_free(struct mapping *mapping)
{
	free(mapping->dir);
	free(mapping->link);
}

void mapping_remove(struct acl *acl, struct mapping *mapping)
{
	mapping_free(mapping);
	vec_remove(&acl->mappings, mapping);
}

bool id_is_group(const char *id)
{
	return str_after(id, GROUP_ID_PREFIX);
}

const char *acl_kind(const struct acl *acl)
{
	return id_is_group(acl->id) ? "group" : "host";
}

struct acl *acl_next(const struct target *target, struct acl *previous)
{
	size_t next;

	if (!previous || id_is_group(previous->id)) {
		next = previous ? previous - target->groups.item + 1 : 0;
		if (next < target->groups.count)
			return &target->groups.item[next];
		previous = NULL;
	}
	next = previous ? previous - target->acls.item + 1 : 0;
	return next < target->acls.count ? &target->acls.item[next] : NULL;
}

struct acl *acl_find(const struct target *target, const char *id)
{
	return id_is_group(id) ? find(&target->groups, id, compare_id) :
				 find(&target->acls, id, compare_id);
}

struct acl *acl_add(struct target *target, const char *id)
{
	struct acl *acl = id_is_group(id) ? insert(&target->groups, id, compare_id) :
					    insert(&target->acls, id, compare_id);

	if (acl)
		acl->id = xstrdup(id);
	return acl;
}

static void acl_copy(struct acl *copy, const struct acl *acl)
{
	copy->id = xstrdup(acl->id);
	copy->dir = xstrdup(acl->dir);
	copy->line = acl->line;
	copy->all_luns = acl->all_luns;
	copy->by_group = acl->by_group;
	attrs_copy(&copy->attrs, &acl->attrs);
	vec_for_each(mapping, &acl->mappings) {
		struct mapping *twin = vec_push(&copy->mappings);

		*twin = *mapping;
		twin->dir = xstrdup(mapping->dir);
		twin->link = xstrdup(mapping->link);
	}
}

static void acl_free(struct acl *acl)
{
	vec_for_each(mapping, &acl->mappings)
		mapping_free(mapping);
	free(acl->mappings.item);
	attrs_free(&acl->attrs);
	free(acl->id);
	free(acl->dir);
}

void acl_remove(struct target *target, struct acl *acl)
{
	bool is_group = id_is_group(acl->id);

	acl_free(acl);
	if (is_group)
		vec_remove(&target->groups, acl);
	else
		vec_remove(&target->acls, acl);
}

struct lun *lun_find(const struct target *target, uint64_t number)
{
	return find(&target->luns, &number, compare_number);
}

struct lun *lun_find_backstore(const struct target *target, const char *backstore)
{
	vec_for_each(lun, &target->luns)
		if (str_eq(lun->backstore, backstore))
			return lun;
	return NULL;
}

struct lun *lun_add(struct target *target, uint64_t number)
{
	struct lun *lun = insert(&target->luns, &number, compare_number);

	if (lun)
		lun->number = number;
	return lun;
}

static void lun_copy(struct lun *copy, const struct lun *lun)
{
	*copy = *lun;
	copy->backstore = xstrdup(lun->backstore);
	copy->alua_group = xstrdup(lun->alua_group);
	copy->dir = xstrdup(lun->dir);
	copy->link = xstrdup(lun->link);
}

static void lun_free(struct lun *lun)
{
	free(lun->backstore);
	free(lun->alua_group);
	free(lun->dir);
	free(lun->link);
}

void lun_remove(struct target *target, struct lun *lun)
{
	struct mapping *mapping;

	group_and_acl_for_each(acl, target)
		while ((mapping = mapping_find_lun(acl, lun->number)))
			mapping_remove(acl, mapping);
	lun_free(lun);
	vec_remove(&target->luns, lun);
}

struct target *target_find(const struct model *model, const char *id, const char *tpg)
{
	const char *key[] = { id, tpg };

	return find(&model->targets, key, compare_target);
}

struct target *target_add(struct model *model, const char *id, const char *tpg)
{
	const char *key[] = { id, tpg };
	struct target *target = insert(&model->targets, key, compare_target);

	if (target) {
		target->id = xstrdup(id);
		target->tpg = xstrdup(tpg);
	}
	return target;
}

char *target_title(const struct target *target)
{
	const char *label = attrs_get(&target->attrs, "label");

	if (label || !*target->tpg || str_eq(target->tpg, DEFAULT_TPG))
		return xstrdup(label ? label : target->id);
	return xasprintf("%s/%s", target->id, target->tpg);
}

bool target_is_open(const struct target *target)
{
	return attrs_get(&target->attrs, "generate_node_acls");
}

bool target_is_drained(const struct target *target)
{
	return attrs_get(&target->attrs, "drained");
}

static void target_copy(struct target *copy, const struct target *target)
{
	copy->id = xstrdup(target->id);
	copy->tpg = xstrdup(target->tpg);
	copy->node = xstrdup(target->node);
	copy->enabled = target->enabled;
	copy->lists_resized = target->lists_resized;
	copy->line = target->line;
	copy->dir = xstrdup(target->dir);
	copy->state = xstrdup(target->state);
	attrs_copy(&copy->attrs, &target->attrs);
	vec_for_each(lun, &target->luns)
		lun_copy(vec_push(&copy->luns), lun);
	vec_for_each(acl, &target->acls)
		acl_copy(vec_push(&copy->acls), acl);
	vec_for_each(group, &target->groups)
		acl_copy(vec_push(&copy->groups), group);
	strings_extend(&copy->login_info, &target->login_info);
}

static void target_free(struct target *target)
{
	vec_for_each(lun, &target->luns)
		lun_free(lun);
	vec_for_each(acl, &target->acls)
		acl_free(acl);
	vec_for_each(group, &target->groups)
		acl_free(group);
	free(target->groups.item);
	free(target->luns.item);
	free(target->acls.item);
	attrs_free(&target->attrs);
	strings_free(&target->login_info);
	free(target->id);
	free(target->tpg);
	free(target->node);
	free(target->dir);
	free(target->state);
}

void target_remove(struct model *model, struct target *target)
{
	target_free(target);
	vec_remove(&model->targets, target);
}

struct alua_group *alua_find(const struct backstore *backstore, const char *name)
{
	return find(&backstore->groups, name, compare_name);
}

struct alua_group *alua_add(struct backstore *backstore, const char *name)
{
	struct alua_group *group = insert(&backstore->groups, name, compare_name);

	if (group)
		group->name = xstrdup(name);
	return group;
}

static void alua_free(struct alua_group *group)
{
	attrs_free(&group->attrs);
	free(group->name);
}

void alua_remove(struct model *model, struct backstore *backstore, struct alua_group *group)
{
	vec_for_each(target, &model->targets)
		vec_for_each(lun, &target->luns)
			if (str_eq(lun->backstore, backstore->name) &&
			    str_eq(lun->alua_group, group->name))
				str_set(&lun->alua_group, NULL);
	alua_free(group);
	vec_remove(&backstore->groups, group);
}

static const struct {
	const char *name, *plugin, *product;
} types[] = {
	[BACKSTORE_BLOCK] = { "block", "iblock_", "IBLOCK" },
	[BACKSTORE_FILE] = { "file", "fileio_", "FILEIO" },
	[BACKSTORE_RAMDISK] = { "ramdisk", "rd_mcp_", "RAMDISK-MCP" },
	[BACKSTORE_EXTERNAL] = { "external", NULL, NULL },
};

const char *backstore_type_name(enum backstore_type type)
{
	return types[type].name;
}

const char *backstore_plugin(enum backstore_type type)
{
	return types[type].plugin;
}

const char *backstore_product(enum backstore_type type)
{
	return types[type].product;
}

bool backstore_type_parse(const char *name, enum backstore_type *type)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strcasecmp(name, types[i].name)) {
			*type = i;
			return true;
		}
	}
	return false;
}

bool backstore_is_ours(const struct backstore *backstore)
{
	return backstore->exported || (backstore->marked && !backstore->other_fabric);
}

bool backstore_has_moved(const struct backstore *running, const struct backstore *other)
{
	/* An ID without a colon says only that the file is known by its path. */
	return running->stale && other->storage.inode && running->device_id &&
	       strchr(running->device_id, ':') && str_eq(running->device_id, other->device_id);
}

bool storage_eq(const struct storage *a, const struct storage *b)
{
	return (a->dev || a->inode) && a->dev == b->dev && a->inode == b->inode;
}

struct backstore *backstore_find(const struct model *model, const char *name)
{
	return name ? find(&model->backstores, name, compare_name) : NULL;
}

struct backstore *backstore_add(struct model *model, const char *name)
{
	struct backstore *backstore = insert(&model->backstores, name, compare_name);

	if (backstore) {
		backstore->name = xstrdup(name);
		alua_add(backstore, DEFAULT_ALUA_GROUP);
	}
	return backstore;
}

static void backstore_free(struct backstore *backstore)
{
	vec_for_each(group, &backstore->groups)
		alua_free(group);
	free(backstore->groups.item);
	attrs_free(&backstore->attrs);
	attrs_free(&backstore->initial);
	free(backstore->name);
	free(backstore->path);
	free(backstore->device_id);
	free(backstore->serial);
	free(backstore->dir);
	free(backstore->other_fabric);
}

void backstore_copy(struct backstore *copy, const struct backstore *backstore)
{
	backstore_free(copy);
	*copy = *backstore;
	copy->name = xstrdup(backstore->name);
	copy->path = xstrdup(backstore->path);
	copy->device_id = xstrdup(backstore->device_id);
	copy->serial = xstrdup(backstore->serial);
	copy->dir = xstrdup(backstore->dir);
	copy->other_fabric = xstrdup(backstore->other_fabric);
	attrs_copy(&copy->attrs, &backstore->attrs);
	attrs_copy(&copy->initial, &backstore->initial);
	memset(&copy->groups, 0, sizeof(copy->groups));
	vec_for_each(group, &backstore->groups) {
		struct alua_group *twin = vec_push(&copy->groups);

		*twin = *group;
		twin->name = xstrdup(group->name);
		attrs_copy(&twin->attrs, &group->attrs);
	}
}

struct backstore *backstore_rename(struct model *model, const char *old_name, const char *name)
{
	struct backstore *b = backstore_find(model, old_name), moved = *b;

	vec_for_each(target, &model->targets)
		vec_for_each(lun, &target->luns)
			if (str_eq(lun->backstore, moved.name))
				str_set(&lun->backstore, name);
	vec_remove(&model->backstores, b);
	b = insert(&model->backstores, name, compare_name);
	*b = moved;
	str_set(&b->name, name);
	b->renamed = b->dir && !str_eq(basename(b->dir), name);
	return b;
}

void backstore_remove(struct model *model, struct backstore *backstore)
{
	struct lun *lun;

	vec_for_each(target, &model->targets)
		while ((lun = lun_find_backstore(target, backstore->name)))
			lun_remove(target, lun);
	backstore_free(backstore);
	vec_remove(&model->backstores, backstore);
}

void model_copy(struct model *copy, const struct model *model)
{
	*copy = (struct model){
		.rdma_cm_port = model->rdma_cm_port,
		.file = xstrdup(model->file),
		.state_device = xstrdup(model->state_device),
		.cluster_name = xstrdup(model->cluster_name),
		.driver = model->driver,
		.driver_version = xstrdup(model->driver_version),
		.registered = model->registered,
		.stored_roster = xstrdup(model->stored_roster),
	};
	vec_for_each(backstore, &model->backstores)
		backstore_copy(vec_push(&copy->backstores), backstore);
	vec_for_each(target, &model->targets)
		target_copy(vec_push(&copy->targets), target);
	target_copy(&copy->roster, &model->roster);
}

void model_free(struct model *model)
{
	vec_for_each(backstore, &model->backstores)
		backstore_free(backstore);
	vec_for_each(target, &model->targets)
		target_free(target);
	target_free(&model->roster);
	free(model->stored_roster);
	free(model->backstores.item);
	free(model->targets.item);
	free(model->file);
	free(model->state_device);
	free(model->cluster_name);
	free(model->driver_version);
	strings_free(&model->empty_hbas);
	*model = (struct model){};
}

int model_error(const struct model *model, unsigned int line, struct strings *errors,
		const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list ap;

	va_start(ap, fmt);
	text = xvasprintf(fmt, ap);
	va_end(ap);
	if (!model->file)
		return error_add(errors, "%s", text);
	return error_add(errors, "%s:%u: %s", model->file, line ? line : 1, text);
}
