// SPDX-License-Identifier: GPL-2.0
/* Plans the changes to backstores and their ALUA groups. */
#include <inttypes.h>
#include <unistd.h>

#include "kernel/tree.h"
#include "model/resource.h"
#include "model/sharing.h"
#include "plan/planner.h"
#include "util/size.h"
#include "util/sys.h"

static uint64_t ramdisk_pages(const struct backstore *b)
{
	uint64_t page = getpagesize();

	return (b->size_bytes + page - 1) / page;
}

bool plan_same_storage(const struct backstore *from, const struct backstore *to)
{
	if (from->type != to->type || from->incomplete != to->incomplete)
		return false;
	if (from->type == BACKSTORE_RAMDISK)
		return ramdisk_pages(from) == ramdisk_pages(to) && from->nullio == to->nullio &&
		       from->dummy == to->dummy;
	/* If the path of a running backstore has gone, its copies can only be compared by path. */
	return (storage_eq(&from->storage, &to->storage) ||
		(!to->storage.dev && str_eq(from->path, to->path))) &&
	       from->read_only == to->read_only && from->buffered == to->buffered &&
	       from->async == to->async;
}

static bool alias_changes(const struct backstore *from, const struct backstore *to)
{
	return !str_eq(attrs_get(&from->attrs, "emulate_model_alias"),
		       attrs_get(&to->attrs, "emulate_model_alias"));
}

/* Returns the value to write, or NULL if there is none. @from is empty for a new backstore. */
static const char *attr_change(const struct backstore *from, const struct backstore *to,
			       const struct attr_def *def)
{
	const char *have = backstore_setting(from, def);
	const char *want = backstore_setting(to, def);

	/* Writing emulate_model_alias resets product_id, so that must be written again. */
	if (str_eq(def->key, "product_id") && alias_changes(from, to))
		return want;
	if (!have)
		have = attrs_get(&from->initial, def->key);
	if (!want && from->dir)
		want = attrs_get(def->flags & ATTR_PROBED ? &to->initial : &from->initial,
				 def->key);
	return str_eq(have, want) ? NULL : want;
}

static bool serial_changes(const struct backstore *from, const struct backstore *to)
{
	return to->serial && !str_eq(from->serial ? from->serial : "", to->serial);
}

/* Whether any attribute that has all of @flags changes, or the serial does. */
static bool settings_change(const struct backstore *from, const struct backstore *to,
			    unsigned int flags)
{
	attr_for_each(def, backstore_attrs)
		if ((def->flags & flags) == flags && attr_change(from, to, def))
			return true;
	return serial_changes(from, to);
}

static bool groups_change(const struct backstore *from, const struct backstore *to)
{
	vec_for_each(group, &from->groups) {
		const struct alua_group *twin = alua_find(to, group->name);

		if (!twin || twin->id != group->id)
			return true;
		attr_for_each(def, alua_attrs)
			if (!str_eq(attrs_value(&group->attrs, def),
				    attrs_value(&twin->attrs, def)))
				return true;
	}
	return from->groups.count != to->groups.count;
}

static bool is_resized(const struct backstore *from, const struct backstore *to)
{
	return to->type == BACKSTORE_FILE && from->dir && to->size_bytes &&
	       from->size_bytes != to->size_bytes;
}

bool plan_resizes(const struct planner *p, const char *backstore)
{
	const struct backstore *from = backstore_find(p->from, backstore);

	return from && is_resized(from, backstore_find(p->to, backstore));
}

/* The wanted backstore that has the storage of @from, under any name, or NULL. */
static const struct backstore *heir(const struct planner *p, const struct backstore *from)
{
	vec_for_each(to, &p->to->backstores)
		if (storage_eq(&from->storage, &to->storage) || backstore_has_moved(from, to))
			return to;
	return NULL;
}

static enum fate decide(const struct planner *p, const struct backstore *from,
			const struct backstore *to)
{
	if (!to && (!backstore_is_ours(from) || from->other_fabric ||
		    from->type == BACKSTORE_EXTERNAL))
		return FATE_KEEP;
	if (!to)
		return heir(p, from) ? FATE_REMOVE_FIRST : FATE_REMOVE_LAST;
	if (!plan_same_storage(from, to))
		return FATE_REMOVE_FIRST;
	return settings_change(from, to, ATTR_UNEXPORTED) ? FATE_DETACH : FATE_KEEP;
}

int plan_check_ownership(const struct model *from_model, const struct model *to_model,
			 const struct backstore *to, struct strings *errors)
{
	const struct backstore *from = backstore_find(from_model, to->name);
	bool replaced = from && !plan_same_storage(from, to);

	if (from && from->other_fabric && (replaced || settings_change(from, to, 0) ||
					   groups_change(from, to) || is_resized(from, to)))
		return model_error(to_model, to->line, errors,
				   "backstore \"%s\" is used by the %s fabric, so it is not ours to change; use another name, or describe it as it is (serial \"%s\")",
				   to->name, from->other_fabric, from->serial ? from->serial : "");
	if (replaced && (!backstore_is_ours(from) || from->type == BACKSTORE_EXTERNAL))
		return model_error(to_model, to->line, errors,
				   "another backstore is called \"%s\" (%s); use another name, or remove that one with targetcli",
				   to->name, from->dir);
	return 0;
}

/* What removing its LUNs or mappings does to hosts is noted where those are planned. */
static void note_harms(struct planner *p, const struct backstore *from, const struct backstore *to)
{
	enum fate fate = plan_fate(p, from->name);
	bool removed = fate == FATE_REMOVE_FIRST || fate == FATE_REMOVE_LAST;
	const struct backstore *next = to ?: removed ? heir(p, from) : NULL;

	if (to && fate != FATE_KEEP)
		plan_harm(p, HARM_REBUILD, .backstore = from);
	if (removed && (from->type == BACKSTORE_RAMDISK || (from->stale && !heir(p, from))))
		plan_harm(p, HARM_ERASE, .backstore = from);
	if (next && serial_changes(from, next))
		plan_harm(p, HARM_SERIAL, .backstore = from);
	if (next && is_resized(from, next) && next->size_bytes < from->size_bytes)
		plan_harm(p, HARM_SHRINK, .backstore = from);
	if (to && str_eq(attr_change(from, to, attr_find(backstore_attrs, "emulate_pr")), "0"))
		plan_harm(p, HARM_UNRESERVE, .backstore = from);
}

int plan_decide_fates(struct planner *p, struct strings *errors)
{
	size_t errors_before = errors->count;

	vec_for_each(from, &p->from->backstores) {
		const struct backstore *to = backstore_find(p->to, from->name);

		p->fates[from - p->from->backstores.item] = decide(p, from, to);
		if (to)
			plan_check_ownership(p->from, p->to, to, errors);
		if (from->exported)
			note_harms(p, from, to);
	}
	return errors->count > errors_before ? -1 : 0;
}

enum fate plan_fate(const struct planner *p, const char *backstore)
{
	const struct backstore *from = backstore_find(p->from, backstore);

	return from ? p->fates[from - p->from->backstores.item] : FATE_KEEP;
}

/* The live backstore that will still be there to build on, or NULL. */
static const struct backstore *survivor(const struct planner *p, const char *name)
{
	return plan_fate(p, name) == FATE_REMOVE_FIRST ? NULL : backstore_find(p->from, name);
}

/*
 * The number is a hash (FNV-1a) of the name, so that a file always gives the same
 * tree. Two backstores with one number simply share the HBA.
 */
static uint32_t hba_number(const char *name)
{
	uint32_t hash = 2166136261U;

	if (tree_scope() && *tree_scope())
		return resource_hba(tree_scope());
	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * 16777619U;
	return FIRST_OWN_HBA + hash % FIRST_OWN_HBA;
}

/* A backstore that was renamed still has the folder of its old name. */
static char *new_dir(const struct planner *p, const struct backstore *b)
{
	for (uint32_t hba = hba_number(b->name);; hba++) {
		char *dir = xasprintf("%s%" PRIu32 "/%s", backstore_plugin(b->type), hba, b->name);
		bool taken = false;

		vec_for_each(other, &p->from->backstores)
			taken |= other->renamed && str_eq(other->dir, dir);
		if (!taken)
			return dir;
		free(dir);
	}
}

char *plan_backstore_dir(const struct planner *p, const char *backstore)
{
	const struct backstore *b = survivor(p, backstore);
	__autofree char *dir = NULL;

	if (!b)
		b = backstore_find(p->to, backstore);
	dir = b->dir ? xstrdup(b->dir) : new_dir(p, b);
	return xasprintf(CORE_DIR "/%s", dir);
}

static bool is_used(const struct model *model, const char *backstore)
{
	vec_for_each(target, &model->targets)
		if (lun_find_backstore(target, backstore))
			return true;
	return false;
}

/* Without the mark, a backstore that has lost its LUNs would no longer be known as ours. */
void plan_adopt_backstores(struct planner *p)
{
	vec_for_each(from, &p->from->backstores) {
		const struct backstore *to = backstore_find(p->to, from->name);
		__autofree char *alias = NULL;

		if (from->marked || from->other_fabric || from->type == BACKSTORE_EXTERNAL)
			continue;
		/* Leave another program's backstore alone, unless a file names it. */
		if (to ? to->dir && !backstore_is_ours(to) : !from->exported)
			continue;
		if (to && plan_fate(p, from->name) == FATE_KEEP && is_used(p->to, from->name))
			continue;
		plan_change(p, ACTION_CHANGE, "backstore %s: take it over", from->name);
		alias = tree_alias(from, true, from->device_id, sharing_of(from));
		plan_step(p, STEP_WRITE, alias, CORE_DIR "/%s/alias", from->dir);
	}
}

static void remove_group(struct planner *p, const struct backstore *b,
			 const struct alua_group *group)
{
	plan_change(p, ACTION_REMOVE, "backstore %s: ALUA group %s", b->name, group->name);
	plan_step(p, STEP_RMDIR, NULL, CORE_DIR "/%s/alua/%s", b->dir, group->name);
}

static void remove_backstore(struct planner *p, const struct backstore *b)
{
	__autofree char *dir = xasprintf(CORE_DIR "/%s", b->dir);

	vec_for_each(group, &b->groups)
		if (!str_eq(group->name, DEFAULT_ALUA_GROUP))
			remove_group(p, b, group);
	plan_change(p, ACTION_REMOVE, "backstore %s%s", b->name,
		    b->type == BACKSTORE_RAMDISK ? ", and the data in it" : "");
	/* The driver does not hear of the removal, and would keep the limits. */
	vec_for_each(attr, &b->attrs)
		if (attr->def->flags & ATTR_LIMIT)
			plan_attr(p, NULL, dir, attr->def, attr->def->initial);
	plan_step(p, STEP_RMDIR, NULL, "%s", dir);
	plan_step(p, STEP_RMDIR_SHARED, NULL, CORE_DIR "/%.*s", (int)strcspn(b->dir, "/"), b->dir);
}

/*
 * LIO cannot change a group's ID, so a group must be removed first if its name or
 * its ID is needed for another.
 */
static bool group_is_in_the_way(const struct alua_group *group, const struct backstore *to)
{
	vec_for_each(other, &to->groups)
		if (str_eq(other->name, group->name) ? other->id != group->id :
		    other->id == group->id && group->id != NO_NUMBER)
			return true;
	return false;
}

bool plan_remakes_group(const struct planner *p, const char *backstore, const char *group)
{
	const struct backstore *from = survivor(p, backstore);
	const struct alua_group *old = from && group ? alua_find(from, group) : NULL;

	return old && group_is_in_the_way(old, backstore_find(p->to, backstore));
}

void plan_free_backstores(struct planner *p)
{
	vec_for_each(hba, &p->from->empty_hbas) {
		plan_change(p, ACTION_REMOVE, "empty HBA %s", *hba);
		plan_step(p, STEP_RMDIR, NULL, CORE_DIR "/%s", *hba);
	}
	vec_for_each(from, &p->from->backstores) {
		const struct backstore *to = backstore_find(p->to, from->name);

		if (plan_fate(p, from->name) == FATE_REMOVE_FIRST)
			remove_backstore(p, from);
		else if (to)
			vec_for_each(group, &from->groups)
				if (group_is_in_the_way(group, to))
					remove_group(p, from, group);
	}
}

static char *control_text(const struct backstore *b)
{
	char *text;

	if (b->type == BACKSTORE_BLOCK)
		return xasprintf("udev_path=%s,readonly=%d", b->path, b->read_only);
	if (b->type == BACKSTORE_RAMDISK)
		return xasprintf("rd_pages=%" PRIu64 ",rd_nullio=%d,rd_dummy=%d", ramdisk_pages(b),
				 b->nullio, b->dummy);
	text = xasprintf("fd_dev_name=%s%s%s", b->path, b->buffered ? ",fd_buffered_io=1" : "",
			 b->async ? ",fd_async_io=1" : "");
	if (b->size_bytes)
		str_append(&text, ",fd_dev_size=%" PRIu64, b->size_bytes);
	return text;
}

static void make_backstore(struct planner *p, const char *dir, const struct backstore *b)
{
	__autofree char *control = control_text(b);
	__autofree char *alias = tree_alias(b, true, b->device_id, NULL);
	__autofree char *size = size_format(b->size_bytes);

	plan_change(p, ACTION_ADD, "backstore %s: %s %s", b->name, backstore_type_name(b->type),
		    b->path ? b->path : size);
	plan_step(p, STEP_MKDIR_SHARED, NULL, "%.*s", (int)(basename(dir) - dir - 1), dir);
	plan_step(p, STEP_MKDIR, NULL, "%s", dir);
	plan_step(p, STEP_WRITE, control, "%s/control", dir);
	/* This is where targetcli looks for the path. */
	if (b->path)
		plan_step(p, STEP_WRITE, b->path, "%s/udev_path", dir);
	if ((b->storage.inode && b->device_id) || b->renamed)
		plan_step(p, STEP_WRITE, alias, "%s/alias", dir);
	/*
	 * The serial comes before "enable", so that the disk never exists under
	 * another identity.
	 */
	if (*b->serial)
		plan_step(p, STEP_WRITE, b->serial, "%s/wwn/vpd_unit_serial", dir);
	plan_step(p, STEP_OPEN, b->path, "%s/enable", dir)->storage = b->storage;
	if (*b->serial)
		plan_step(p, STEP_RESERVATIONS, b->serial, "%s/pr/res_aptpl_metadata", dir);
}

static void update_backstore(struct planner *p, const char *dir, const struct backstore *from,
			     const struct backstore *to)
{
	if (serial_changes(from, to)) {
		__autofree char *line = xasprintf("%s\n", to->serial);

		plan_change(p, ACTION_CHANGE, "backstore %s: serial = %s", to->name, to->serial);
		plan_step(p, STEP_WRITE, line, "%s/wwn/vpd_unit_serial", dir);
	}
	if (is_resized(from, to)) {
		__autofree char *control = xasprintf("fd_dev_size=%" PRIu64, to->size_bytes);
		__autofree char *size = size_format(to->size_bytes);

		plan_change(p, ACTION_CHANGE, "backstore %s: size = %s", to->name, size);
		plan_step(p, STEP_WRITE, control, "%s/control", dir);
		p->plan->luns_resized |= from->exported;
	}
}

/* LIO lets us set a state only while the group allows implicit transitions. */
static void set_group_attrs(struct planner *p, const char *title, const char *dir,
			    const struct attrs *from, const struct attrs *to)
{
	const struct attr_def *type = attr_find(alua_attrs, "access_type");
	const struct attr_def *state = attr_find(alua_attrs, "state");
	const char *have = attrs_value(from, type), *want = attrs_value(to, state);
	struct attrs now;

	attrs_copy(&now, from);
	if (!str_eq(attrs_value(from, state), want) && !str_eq(have, "implicit") &&
	    (!str_eq(have, "both") || str_eq(want, "lba-dependent"))) {
		plan_attr(p, title, dir, type, "implicit");
		attrs_set(&now, type, "implicit");
	}
	plan_attrs(p, title, dir, alua_attrs, &now, to);
	attrs_free(&now);
}

static void build_group(struct planner *p, const char *backstore_dir, const struct backstore *from,
			const struct backstore *to, const struct alua_group *group)
{
	__autofree char *title = xasprintf("backstore %s: ALUA group %s", to->name, group->name);
	__autofree char *dir = xasprintf("%s/alua/%s", backstore_dir, group->name);
	__autofree char *id = xasprintf("%" PRIu64, group->id);
	const struct alua_group *old = alua_find(from, group->name);

	if (old && group_is_in_the_way(old, to))
		old = NULL;
	if (!old && group->id) {
		plan_change(p, ACTION_ADD, "%s, ID %s", title, id);
		plan_step(p, STEP_MKDIR, NULL, "%s", dir);
		plan_step(p, STEP_WRITE, id, "%s/tg_pt_gp_id", dir);
	}
	set_group_attrs(p, title, dir, old ? &old->attrs : &(struct attrs){}, &group->attrs);
}

static void note_sharing(struct planner *p, const char *dir, const struct backstore *from,
			 const struct backstore *to)
{
	const char *new_id = to->storage.inode ? to->device_id : NULL;
	__autofree char *alias = tree_alias(from->dir ? from : to, true,
					    from->dir ? from->device_id : new_id, sharing_of(to));

	plan_change(p, ACTION_CHANGE, "backstore %s: sharing = %s", to->name,
		    sharing_of(to) ?: "(not given)");
	plan_step(p, STEP_WRITE, alias, "%s/alias", dir);
}

/*
 * In Linux 6.1 and earlier, the larger a file's blocks are, the fewer optimal_sectors it
 * takes: not even the number that it starts with. So that is set while they are smallest.
 */
static void set_backstore_attr(struct planner *p, const char *title, const char *dir,
			       const struct backstore *b, const struct attr_def *def,
			       const char *value)
{
	const struct attr_def *block = attr_find(backstore_attrs, "block_size");
	const char *size = backstore_setting(b, block);
	bool limited = size && b->type == BACKSTORE_FILE && str_eq(def->key, "optimal_sectors");

	if (limited)
		plan_attr(p, NULL, dir, block, "512");
	plan_attr(p, title, dir, def, value);
	if (limited)
		plan_attr(p, NULL, dir, block, size);
}

static void build_backstore(struct planner *p, const struct backstore *to)
{
	static const struct backstore nothing;
	__autofree char *title = xasprintf("backstore %s", to->name);
	__autofree char *dir = plan_backstore_dir(p, to->name);
	const struct backstore *from = survivor(p, to->name);

	p->disk = to->name;
	if (from) {
		update_backstore(p, dir, from, to);
	} else {
		make_backstore(p, dir, to);
		from = &nothing;
	}
	attr_for_each(def, backstore_attrs) {
		const char *value = attr_change(from, to, def);

		if (value && !(def->flags & ATTR_NOTED))
			set_backstore_attr(p, title, dir, to, def, value);
	}
	if (!str_eq(sharing_of(from), sharing_of(to)))
		note_sharing(p, dir, from, to);
	vec_for_each(group, &to->groups)
		build_group(p, dir, from, to, group);
	p->disk = NULL;
}

void plan_build_backstores(struct planner *p)
{
	vec_for_each(to, &p->to->backstores)
		if (to->type != BACKSTORE_EXTERNAL && !to->incomplete)
			build_backstore(p, to);
}

static void prune_backstore(struct planner *p, const struct backstore *from)
{
	const struct backstore *to = backstore_find(p->to, from->name);

	if (plan_fate(p, from->name) == FATE_REMOVE_LAST)
		remove_backstore(p, from);
	else if (to && survivor(p, from->name))
		vec_for_each(group, &from->groups)
			if (!alua_find(to, group->name) && !group_is_in_the_way(group, to))
				remove_group(p, from, group);
}

void plan_prune_backstores(struct planner *p)
{
	vec_for_each(from, &p->from->backstores)
		if (from->type != BACKSTORE_RAMDISK)
			prune_backstore(p, from);
	vec_for_each(from, &p->from->backstores)
		if (from->type == BACKSTORE_RAMDISK)
			prune_backstore(p, from);
}
