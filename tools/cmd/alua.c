// SPDX-License-Identifier: GPL-2.0
/* The "alua" verbs, which manage a backstore's target port groups. */
#include <inttypes.h>

#include "cmd/show.h"
#include "cmd/verbs.h"

static struct backstore *lookup_owner(const struct model *model, const struct args *args)
{
	struct backstore *b = lookup_backstore(model, arg_operand(args, 0), false);

	if (!b || b->type != BACKSTORE_EXTERNAL)
		return b;
	fail("\"%s\" is a pscsi or user backstore; use targetcli for its groups", b->name);
	return NULL;
}

static struct alua_group *lookup_alua(const struct backstore *b, const struct args *args)
{
	struct alua_group *group = b ? alua_find(b, arg_operand(args, 1)) : NULL;

	if (b && !group)
		fail("backstore \"%s\" has no ALUA group \"%s\"; 'srptctl alua list' shows them",
		     b->name, arg_operand(args, 1));
	return group;
}

static int add(struct edit *edit)
{
	const struct args *args = edit->args;
	struct backstore *b = lookup_owner(&edit->wanted, args);
	struct alua_group *group;
	uint64_t id = 0;

	if (!b)
		return EXIT_FAILED;
	vec_for_each(other, &b->groups)
		if (other->id >= id)
			id = other->id + 1;
	if (arg_flag(args, "id") &&
	    parse_number(args, "--id", arg_value(args, "id"), UINT16_MAX, &id))
		return EXIT_USAGE;
	group = alua_add(b, arg_operand(args, 1));
	if (group || arg_flag(args, "id"))
		alua_find(b, arg_operand(args, 1))->id = id;
	if (!group) {
		group = alua_find(b, arg_operand(args, 1));
		edit_exists(edit, "backstore \"%s\" has an ALUA group \"%s\" already, with other settings; use 'srptctl alua set'",
			    b->name, group->name);
	}
	return parse_settings(args, 2, alua_attrs, &group->attrs);
}

static int run_add(const struct args *args)
{
	return edit_run(args, add, NULL);
}

const struct verb verb_alua_add = {
	.name = "alua add",
	.operands = "BACKSTORE GROUP [KEY=VALUE...]",
	.summary = "Add an ALUA target port group to a backstore",
	.options = (const struct verb_option[]){
		{ "id", "NUMBER", "the group's ID; by default the next", false },
		EDIT_OPTIONS
	},
	.min_operands = 2,
	.max_operands = ANY_NUMBER,
	.run = run_add,
};

static int set(struct edit *edit)
{
	struct alua_group *group = lookup_alua(lookup_owner(&edit->wanted, edit->args), edit->args);

	return group ? parse_settings(edit->args, 2, alua_attrs, &group->attrs) : EXIT_FAILED;
}

static int run_set(const struct args *args)
{
	return edit_run(args, set, NULL);
}

const struct verb verb_alua_set = {
	.name = "alua set",
	.operands = "BACKSTORE GROUP KEY=VALUE...",
	.summary = "Change a group's state or other settings",
	.options = edit_options,
	.min_operands = 3,
	.max_operands = ANY_NUMBER,
	.run = run_set,
};

static int remove_group(struct edit *edit)
{
	struct backstore *b = lookup_owner(&edit->wanted, edit->args);
	struct alua_group *group = lookup_alua(b, edit->args);

	if (!group)
		return !b && backstore_find(&edit->wanted, arg_operand(edit->args, 0)) ?
		       EXIT_FAILED : EXIT_OK;
	if (!group->id)
		return fail("LIO's default group cannot be removed");
	alua_remove(&edit->wanted, b, group);
	return EXIT_OK;
}

static int run_remove(const struct args *args)
{
	return edit_run(args, remove_group, NULL);
}

const struct verb verb_alua_remove = {
	.name = "alua remove",
	.operands = "BACKSTORE GROUP",
	.summary = "Remove a group; its LUNs go back to the default one",
	.options = edit_options,
	.min_operands = 2,
	.max_operands = 2,
	.run = run_remove,
};

static void list_groups(struct view *view, const struct backstore *b)
{
	struct table *table = &view->table;

	vec_for_each(group, &b->groups) {
		if (view->json) {
			json_add_alua_group(view->array, b, group);
			continue;
		}
		table_text(table, b->name);
		table_text(table, group->name);
		table_cell(table, "%" PRIu64, group->id);
		table_text(table, attrs_value(&group->attrs, attr_find(alua_attrs, "state")));
		table_text(table, attrs_get(&group->attrs, "preferred") ? "yes" : "no");
		table_text(table, attrs_value(&group->attrs, attr_find(alua_attrs, "access_type")));
	}
}

static int list(struct view *view)
{
	const struct backstore *only = NULL;

	if (arg_operand(view->args, 0)) {
		only = lookup_owner(&view->model, view->args);
		if (!only)
			return EXIT_FAILED;
	}
	view_list(view, "alua_groups", "BACKSTORE GROUP ID STATE PREFERRED ACCESS");
	vec_for_each(b, &view->model.backstores)
		if (only ? b == only : backstore_is_ours(b) && b->type != BACKSTORE_EXTERNAL)
			list_groups(view, b);
	return EXIT_OK;
}

static int run_list(const struct args *args)
{
	return show_run(args, VIEW_SETTINGS, list);
}

const struct verb verb_alua_list = {
	.name = "alua list",
	.operands = "[BACKSTORE]",
	.summary = "List the ALUA groups",
	.options = list_options,
	.max_operands = 1,
	.run = run_list,
};
