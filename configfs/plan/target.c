// SPDX-License-Identifier: GPL-2.0
/* Plans the changes to targets, LUNs, ACLs and mappings. */
#include <inttypes.h>

#include "model/host.h"
#include "plan/planner.h"
#include "util/sys.h"

/* One target as it runs and as it is wanted. A side on which it does not exist is empty. */
struct pair {
	struct planner *p;
	const struct target *from, *to;
	char *title, *dir;
};

static const struct target no_target;
static const struct acl no_acl;

static void visit(struct planner *p, const struct target *target, void (*fn)(struct pair *t))
{
	const struct target *from = target_find(p->from, target->id, target->tpg);
	const struct target *to = target_find(p->to, target->id, target->tpg);
	__autofree char *name = target_title(to ? to : target);
	__autofree char *title = xasprintf("target %s", name);
	const char *known_dir = from ? from->dir : target->dir;
	__autofree char *dir = known_dir ? xasprintf(FABRIC_DIR "/%s", known_dir) :
					   xasprintf(FABRIC_DIR "/%s/%s", target->id, target->tpg);

	fn(&(struct pair){ p, from ? from : &no_target, to ? to : &no_target, title, dir });
}

static const struct acl *acl_or_empty(const struct target *target, const char *id)
{
	const struct acl *acl = acl_find(target, id);

	return acl ? acl : &no_acl;
}

/* Whether a live LUN has to go before anything is built. */
static bool lun_is_in_the_way(const struct pair *t, const struct lun *lun)
{
	const struct lun *wanted = lun_find(t->to, lun->number);
	enum fate fate = plan_fate(t->p, lun->backstore);

	return !lun->backstore || fate == FATE_DETACH || fate == FATE_REMOVE_FIRST ||
	       (wanted && !str_eq(wanted->backstore, lun->backstore));
}

static bool mapping_is_in_the_way(const struct pair *t, const struct acl *acl,
				  const struct mapping *mapping)
{
	const struct mapping *wanted = mapping_find(acl_or_empty(t->to, acl->id), mapping->number);
	const struct lun *lun = lun_find(t->from, mapping->lun);

	return !lun || lun_is_in_the_way(t, lun) || (wanted && wanted->lun != mapping->lun);
}

/* Notes that @acl's hosts, or if that is NULL those without an ACL, lose a live LUN. */
static void note_unmapping(struct pair *t, const struct acl *acl, const struct lun *lun)
{
	const struct backstore *b = lun ? backstore_find(t->p->from, lun->backstore) : NULL;

	if (!b)
		return;
	/* The LUNs of a backstore that is rebuilt come back, and that has its own harm. */
	if (plan_fate(t->p, b->name) == FATE_KEEP || !backstore_find(t->p->to, b->name))
		plan_harm(t->p, HARM_UNMAP, .backstore = b, .target = t->from, .acl = acl);
	/* LIO drops a host's registration with its mapping, which matters to the other hosts. */
	if (acl || target_is_open(t->from))
		plan_harm(t->p, HARM_UNRESERVE, .backstore = b, .acl = acl);
}

/* Whether a change of one of the driver's settings may shut out a host that is logged in. */
static bool narrows(const struct attr_def *def, const char *from, const char *to)
{
	struct strings before = {}, after = {};
	bool lost = false;

	if (str_eq(from, to) || !(def->driver->effects & (SRPT_REDO_PATHS | SRPT_REDO_ACLS)))
		return false;
	if (str_eq(def->key, "match"))
		return !str_eq(from, "port_id") || !str_eq(to, "guid");
	if (def->kind != ATTR_LIST || str_eq(from, "none") || str_eq(to, "all") ||
	    str_eq(to, "any"))
		return def->kind == ATTR_BOOL && str_eq(to, "0");
	strings_split(&before, from, ",");
	strings_split(&after, to, ",");
	vec_for_each(item, &before)
		lost |= !strings_has(&after, *item);
	strings_free(&before);
	strings_free(&after);
	return lost;
}

/* @acl is the live ACL whose settings change, or NULL for the target's own. */
static void note_narrowing(struct pair *t, const struct acl *acl, const struct attrs *to)
{
	const struct attrs *from = acl ? &acl->attrs : &t->from->attrs;

	attr_for_each(def, acl ? acl_attrs : target_attrs)
		if (narrows(def, attrs_value(from, def), attrs_value(to, def)))
			plan_harm(t->p, HARM_LOG_OUT, .target = t->from, .acl = acl,
				  .all_hosts = !acl && def->kind == ATTR_LIST);
}

static void remove_mapping(struct pair *t, const struct acl *acl, const struct mapping *mapping)
{
	__autofree char *host = acl_title(acl);

	plan_change(t->p, ACTION_REMOVE, "%s: %s %s: LUN %" PRIu64, t->title, acl_kind(acl), host,
		    mapping->number);
	if (mapping->link)
		plan_step(t->p, STEP_UNLINK, NULL, "%s/acls/%s/%s/%s", t->dir, acl->dir,
			  mapping->dir, mapping->link);
	plan_step(t->p, STEP_RMDIR, NULL, "%s/acls/%s/%s", t->dir, acl->dir, mapping->dir);
	t->p->plan->luns_removed |= mapping->link && acl_find(t->to, acl->id);
	note_unmapping(t, acl, lun_find(t->from, mapping->lun));
}

/* Hosts without an ACL of their own see the target's LUNs directly. */
static bool is_open(const struct target *target)
{
	return target->enabled && target_is_open(target);
}

static void remove_lun(struct pair *t, const struct lun *lun)
{
	plan_change(t->p, ACTION_REMOVE, "%s: LUN %" PRIu64, t->title, lun->number);
	if (lun->link)
		plan_step(t->p, STEP_UNLINK, NULL, "%s/lun/%s/%s", t->dir, lun->dir, lun->link);
	plan_step(t->p, STEP_RMDIR, NULL, "%s/lun/%s", t->dir, lun->dir);
	t->p->plan->luns_removed |= is_open(t->to);
	note_unmapping(t, NULL, lun);
}

static void free_luns(struct pair *t)
{
	group_and_acl_for_each(acl, t->from)
		vec_for_each(mapping, &acl->mappings)
			if (mapping_is_in_the_way(t, acl, mapping))
				remove_mapping(t, acl, mapping);
	vec_for_each(lun, &t->from->luns)
		if (lun_is_in_the_way(t, lun))
			remove_lun(t, lun);
}

void plan_free_luns(struct planner *p)
{
	vec_for_each(target, &p->from->targets)
		visit(p, target, free_luns);
}

/* The live LUN that will still be there to build on, or NULL. */
static const struct lun *surviving_lun(const struct pair *t, uint64_t number)
{
	const struct lun *lun = lun_find(t->from, number);

	return lun && !lun_is_in_the_way(t, lun) ? lun : NULL;
}

static char *lun_dir(const struct pair *t, uint64_t number)
{
	const struct lun *lun = surviving_lun(t, number);

	return lun ? xasprintf("%s/lun/%s", t->dir, lun->dir) :
		     xasprintf("%s/lun/lun_%" PRIu64, t->dir, number);
}

static void build_lun(struct pair *t, const struct lun *lun)
{
	const struct lun *old = surviving_lun(t, lun->number);
	const char *group = lun->alua_group ? lun->alua_group : DEFAULT_ALUA_GROUP;
	__autofree char *dir = lun_dir(t, lun->number);

	if (!old) {
		__autofree char *backstore = plan_backstore_dir(t->p, lun->backstore);

		plan_change(t->p, ACTION_ADD, "%s: LUN %" PRIu64 " is %s", t->title, lun->number,
			    lun->backstore);
		plan_step(t->p, STEP_MKDIR, NULL, "%s", dir);
		plan_step(t->p, STEP_LINK, backstore, "%s/%s", dir,
			  lun->link ? lun->link : "backstore");
		t->p->plan->luns_added |= is_open(t->from);
	}
	if (str_eq(old ? old->alua_group : NULL, lun->alua_group) &&
	    !plan_remakes_group(t->p, lun->backstore, lun->alua_group))
		return;
	plan_change(t->p, ACTION_CHANGE, "%s: LUN %" PRIu64 ": alua_group = %s", t->title,
		    lun->number, group);
	plan_step(t->p, STEP_WRITE, group, "%s/alua_tg_pt_gp", dir);
}

/* A model that was copied from the running one still has @resized, and so leaves the LUN alone. */
static void announce_size(struct pair *t, const struct lun *lun)
{
	const struct lun *old = surviving_lun(t, lun->number);
	__autofree char *number = NULL;

	if (!old || !t->from->lists_resized ||
	    !((old->resized && !lun->resized) || plan_resizes(t->p, lun->backstore)))
		return;
	number = xasprintf("%" PRIu64, lun->number);
	plan_change(t->p, ACTION_CHANGE, "%s: LUN %s: tell the hosts of its new size", t->title,
		    number);
	plan_step(t->p, STEP_WRITE, number, "%s/resized_luns", t->dir);
	t->p->plan->luns_resized = true;
}

static void build_mapping(struct pair *t, const char *title, const char *acl_dir,
			  const struct acl *from, const struct mapping *mapping)
{
	const struct mapping *old = mapping_find(from, mapping->number);
	bool kept = old && !mapping_is_in_the_way(t, from, old);
	__autofree char *dir = kept ? xasprintf("%s/%s", acl_dir, old->dir) :
				      xasprintf("%s/lun_%" PRIu64, acl_dir, mapping->number);
	const char *disk = lun_find(t->to, mapping->lun)->backstore;
	const struct backstore *b = backstore_find(t->p->to, disk);
	/* LIO protects each mapping of a read-only device by itself. */
	bool read_only = mapping->read_only || b->read_only;

	if (kept && old->read_only == read_only)
		return;
	if (kept)
		plan_harm(t->p, read_only ? HARM_PROTECT : HARM_UNPROTECT,
			  .backstore = backstore_find(t->p->from, disk), .target = t->from,
			  .acl = from);
	t->p->disk = disk;
	plan_change(t->p, kept ? ACTION_CHANGE : ACTION_ADD, "%s: LUN %" PRIu64 " is %s, %s", title,
		    mapping->number, disk, read_only ? "read-only" : "read-write");
	if (!kept) {
		__autofree char *lun = lun_dir(t, mapping->lun);

		plan_step(t->p, STEP_MKDIR, NULL, "%s", dir);
		plan_step(t->p, STEP_LINK, lun, "%s/%s", dir, mapping->link ? mapping->link : "lun");
		t->p->plan->luns_added |= from->id && t->from->enabled;
	}
	if (kept || read_only)
		plan_step(t->p, STEP_WRITE, read_only ? "1" : "0", "%s/write_protect", dir);
	t->p->disk = NULL;
}

/*
 * On a target that is serving, a new ACL admits nobody until its LUNs are in
 * place.  Otherwise its host could find no disks, or write to a read-only one.
 */
static void make_acl(struct pair *t, const char *title, const char *dir, const struct acl *acl)
{
	const struct attr_def *match = attr_find(acl_attrs, "match");
	/*
	 * An ACL that is named by an address needs no "match" or "source". Only a
	 * rollback makes one.
	 */
	bool has_attrs = t->p->from->driver != DRIVER_IN_TREE &&
			 (!acl->dir || !strcasecmp(acl->dir, acl->id) ||
			  !attrs_get(&acl->attrs, "source"));
	struct attrs now = {};

	plan_change(t->p, ACTION_ADD, "%s", title);
	plan_step(t->p, STEP_MKDIR, NULL, "%s", dir);
	if (has_attrs && t->from->enabled && acl->mappings.count) {
		plan_attr(t->p, NULL, dir, match, "source");
		attrs_set(&now, match, "source");
	}
	vec_for_each(mapping, &acl->mappings)
		build_mapping(t, title, dir, &no_acl, mapping);
	if (has_attrs)
		plan_attrs(t->p, NULL, dir, acl_attrs, &now, &acl->attrs);
	attrs_free(&now);
}

static void build_acl(struct pair *t, const struct acl *acl)
{
	const struct acl *old = acl_find(t->from, acl->id);
	const char *name = old ? old->dir : acl->dir;
	__autofree char *dir = xasprintf("%s/acls/%s", t->dir, name ? name : acl->id);
	__autofree char *host = acl_title(acl);
	__autofree char *title = xasprintf("%s: %s %s", t->title, acl_kind(acl), host);

	if (!old) {
		make_acl(t, title, dir, acl);
		return;
	}
	vec_for_each(mapping, &acl->mappings)
		build_mapping(t, title, dir, old, mapping);
	plan_attrs(t->p, title, dir, acl_attrs, &old->attrs, &acl->attrs);
	note_narrowing(t, old, &acl->attrs);
}

static void set_enabled(struct pair *t, bool enabled)
{
	plan_change(t->p, ACTION_CHANGE, "%s: %s", t->title, enabled ? "enable" : "disable");
	plan_step(t->p, STEP_WRITE, enabled ? "1" : "0", "%s/enable", t->dir);
	if (!enabled)
		plan_harm(t->p, HARM_LOG_OUT, .target = t->from, .all_hosts = true);
}

static void parent_step(struct pair *t, enum step_op op)
{
	plan_step(t->p, op, NULL, "%.*s", (int)(strrchr(t->dir, '/') - t->dir), t->dir);
}

static void make_target(struct pair *t)
{
	const struct attr_def *label = attr_find(target_attrs, "label");
	struct attrs now = {};

	plan_change(t->p, ACTION_ADD, "%s", t->title);
	parent_step(t, STEP_MKDIR_SHARED);
	plan_step(t->p, STEP_MKDIR, NULL, "%s", t->dir);
	/* The label is part of the line that was just added, so it gets no line of its own. */
	attrs_set(&now, label, attrs_get(&t->to->attrs, label->key));
	plan_attrs(t->p, NULL, t->dir, target_attrs, &no_target.attrs, &now);
	plan_attrs(t->p, t->title, t->dir, target_attrs, &now, &t->to->attrs);
	attrs_free(&now);
}

static void build_target(struct pair *t)
{
	if (t->from->enabled && !t->to->enabled)
		set_enabled(t, false);
	if (t->from->id) {
		plan_attrs(t->p, t->title, t->dir, target_attrs, &t->from->attrs, &t->to->attrs);
		note_narrowing(t, NULL, &t->to->attrs);
		if (target_is_drained(t->to) && !target_is_drained(t->from))
			plan_harm(t->p, HARM_DRAIN, .target = t->from, .all_hosts = true);
	} else {
		make_target(t);
	}
	vec_for_each(lun, &t->to->luns) {
		t->p->disk = lun->backstore;
		build_lun(t, lun);
		announce_size(t, lun);
	}
	t->p->disk = NULL;
	group_and_acl_for_each(acl, t->to)
		build_acl(t, acl);
}

static void prune_acl(struct pair *t, const struct acl *acl)
{
	const struct acl *wanted = acl_or_empty(t->to, acl->id);
	__autofree char *host = acl_title(acl);

	vec_for_each(mapping, &acl->mappings)
		if (!mapping_find(wanted, mapping->number) &&
		    !mapping_is_in_the_way(t, acl, mapping))
			remove_mapping(t, acl, mapping);
	if (wanted->id)
		return;
	plan_change(t->p, ACTION_REMOVE, "%s: %s %s", t->title, acl_kind(acl), host);
	plan_step(t->p, STEP_RMDIR, NULL, "%s/acls/%s", t->dir, acl->dir);
	plan_harm(t->p, HARM_LOG_OUT, .target = t->from, .acl = acl);
}

static void prune_target(struct pair *t)
{
	group_and_acl_for_each(acl, t->from)
		prune_acl(t, acl);
	vec_for_each(lun, &t->from->luns)
		if (!lun_find(t->to, lun->number) && !lun_is_in_the_way(t, lun))
			remove_lun(t, lun);
	if (t->to->id)
		return;
	plan_change(t->p, ACTION_REMOVE, "%s", t->title);
	if (*t->from->tpg)
		plan_step(t->p, STEP_RMDIR, NULL, "%s", t->dir);
	parent_step(t, STEP_RMDIR_SHARED);
}

/* A target that starts serving must not do so with the ACLs and LUNs that it is losing. */
static void start_target(struct pair *t)
{
	if (!t->to->enabled || t->from->enabled)
		return;
	prune_target(t);
	set_enabled(t, true);
}

void plan_build_targets(struct planner *p)
{
	vec_for_each(target, &p->to->targets)
		visit(p, target, build_target);
	vec_for_each(target, &p->to->targets)
		visit(p, target, start_target);
}

static void stop_target(struct pair *t)
{
	if (!t->to->id && t->from->enabled)
		set_enabled(t, false);
}

static void prune_unless_started(struct pair *t)
{
	if (!t->to->enabled || t->from->enabled)
		prune_target(t);
}

void plan_prune_targets(struct planner *p)
{
	/*
	 * Disabling the targets first closes all their sessions at once, and keeps
	 * the hosts from logging in again.
	 */
	vec_for_each(target, &p->from->targets)
		visit(p, target, stop_target);
	vec_for_each(target, &p->from->targets)
		visit(p, target, prune_unless_started);
}
