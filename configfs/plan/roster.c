// SPDX-License-Identifier: GPL-2.0
/* Plans the changes to the roster of named hosts and groups. */
#include "file/file.h"
#include "kernel/tree.h"
#include "model/roster.h"
#include "plan/planner.h"

/* Returns "0x0011223344550b01, 192.0.2.2; groups = web". */
static char *describe_host(const struct acls *ports)
{
	char *text = NULL;

	vec_for_each(port, ports) {
		__autofree char *name = acl_host_text(*port);

		str_append(&text, "%s%s", text ? ", " : "", name);
	}
	attr_for_each(def, acl_attrs) {
		const char *value = attrs_get(&ports->item[0]->attrs, def->key);

		if (value && attr_is_host_wide(def))
			str_append(&text, "; %s = %s", def->key, value);
	}
	return text;
}

static bool same_host(const struct acls *a, const struct acls *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++)
		if (!str_eq(a->item[i]->id, b->item[i]->id) ||
		    !attrs_equal(&a->item[i]->attrs, &b->item[i]->attrs))
			return false;
	return a->count == b->count;
}

static void list_hosts(struct planner *p)
{
	struct host_index from, to;

	host_index_make(&from, &p->from->roster);
	host_index_make(&to, &p->to->roster);
	vec_for_each(ports, &to.hosts) {
		const struct acls *old = host_index_find(&from, host_name(ports));
		__autofree char *text = old && same_host(old, ports) ? NULL : describe_host(ports);

		if (text)
			plan_change(p, old ? ACTION_CHANGE : ACTION_ADD, "host %s: %s",
				    host_name(ports), text);
	}
	vec_for_each(ports, &from.hosts)
		if (!host_index_find(&to, host_name(ports)))
			plan_change(p, ACTION_REMOVE, "host %s", host_name(ports));
	host_index_free(&from);
	host_index_free(&to);
}

static void list_groups(struct planner *p, enum action kind, const struct model *model,
			const struct model *other)
{
	vec_for_each(group, &model->roster.groups)
		if (!acl_find(&other->roster, group->id))
			plan_change(p, kind, "group %s", acl_label(group));
}

/*
 * One step stores it all. What the running roster has only from the targets is
 * stored with any change, since that may remove the ACLs that it was told from.
 */
void plan_roster(struct planner *p)
{
	__autofree char *text = file_format_roster(p->to);

	/* A resource's hosts and groups are only on its targets, and its file has the rest. */
	if (tree_scope() && *tree_scope())
		return;
	list_groups(p, ACTION_ADD, p->to, p->from);
	list_hosts(p);
	list_groups(p, ACTION_REMOVE, p->from, p->to);
	if (p->plan->changes.count && (text || p->from->stored_roster || !roster_is_empty(p->from)))
		plan_step(p, STEP_ROSTER, text, ROSTER_FILE);
}
