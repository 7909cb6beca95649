// SPDX-License-Identifier: GPL-2.0
/* The "group" verbs, which gather hosts that are to have the same LUNs. */
#include "cmd/membership.h"
#include "cmd/show.h"
#include "cmd/verbs.h"

static int add(struct edit *edit)
{
	const struct args *args = edit->args;
	const char *name = arg_operand(args, 0);
	int status = EXIT_OK;

	if (!group_name_is_valid(name))
		return usage_error(args, "\"%s\" cannot name a group; expected %s", name,
				   GROUP_NAME_EXPECTED);
	if (!group_find(&edit->wanted.roster, name) && has_host(edit_whole(edit), name))
		return fail("\"%s\" is a host; choose another name", name);
	group_add(&edit->wanted.roster, name);
	for (size_t i = 1; !status && i < args->operands.count; i++) {
		const char *host = arg_operand(args, i);

		status = lookup_host(edit, host) ?: declare_host(edit, host) ?:
			 group_join(edit, name, host);
	}
	return status;
}

static int run_add(const struct args *args)
{
	return edit_run(args, add, NULL);
}

const struct verb verb_group_add = {
	.name = "group add",
	.operands = "GROUP [HOST...]",
	.summary = "Make a group, or put hosts in it; they get its LUNs",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run_add,
};

static void remove_from(struct model *model, const struct args *args)
{
	const char *name = arg_operand(args, 0);

	for (size_t i = 1; i < args->operands.count; i++)
		group_leave(model, name, arg_operand(args, i));
	if (args->operands.count > 1 || !group_find(&model->roster, name))
		return;
	group_leave(model, name, NULL);
	vec_for_each(target, &model->targets)
		group_disallow(target, name);
	acl_remove(&model->roster, group_find(&model->roster, name));
}

static int remove_members(struct edit *edit)
{
	const struct args *args = edit->args;

	if (!group_find(&edit_whole(edit)->roster, arg_operand(args, 0)))
		lookup_group(edit, arg_operand(args, 0));
	for (size_t i = 1; i < args->operands.count; i++)
		if (!has_host(edit_whole(edit), arg_operand(args, i)) &&
		    lookup_host(edit, arg_operand(args, i)) != EXIT_FAILED)
			return EXIT_USAGE;
	/* A list of hosts that came out empty in a script would mean all of them. */
	edit->cautious = args->operands.count == 1;
	edit_remove(edit, remove_from);
	return EXIT_OK;
}

static int run_remove(const struct args *args)
{
	return edit_run(args, remove_members, NULL);
}

const struct verb verb_group_remove = {
	.name = "group remove",
	.operands = "GROUP [HOST...]",
	.summary = "Take hosts out of a group, or remove it; they lose its LUNs",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run_remove,
};

static void list_group(struct view *view, const struct host_index *index, const char *name)
{
	struct strings hosts = {}, disks = {};
	struct json_object *object, *array;

	vec_for_each(ports, &index->hosts)
		if (acl_in_group(ports->item[0], name))
			strings_add(&hosts, host_name(ports));
	list_disks_of(&view->model, name, &disks);
	if (view->json) {
		object = json_add_object(view->array, NULL);
		json_add_text(object, "name", name);
		json_add_strings(object, "hosts", &hosts);
		json_add_strings(object, "disks", &disks);
		array = json_add_array(object, "targets");
		vec_for_each(target, &view->model.targets)
			if (group_find(target, name))
				json_add_group_luns(array, target, group_find(target, name));
	} else {
		table_text(&view->table, name);
		table_take(&view->table, strings_join(&disks, ", "));
		table_take(&view->table, strings_join(&hosts, ", "));
	}
	strings_free(&hosts);
	strings_free(&disks);
}

static int list(struct view *view)
{
	struct strings names = {};
	struct host_index index;

	vec_for_each(group, &view->model.roster.groups)
		strings_add(&names, acl_label(group));
	strings_sort(&names);
	view_list(view, "groups", "GROUP DISKS HOSTS");
	host_index_make(&index, &view->model.roster);
	vec_for_each(name, &names)
		list_group(view, &index, *name);
	host_index_free(&index);
	strings_free(&names);
	return EXIT_OK;
}

static int run_list(const struct args *args)
{
	return show_run(args, 0, list);
}

const struct verb verb_group_list = {
	.name = "group list",
	.summary = "List the groups with their disks and hosts",
	.options = list_options,
	.run = run_list,
};
