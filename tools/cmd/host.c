// SPDX-License-Identifier: GPL-2.0
/* The "host" verbs, which name initiators and their ports. */
#include "cmd/host_ports.h"
#include "cmd/membership.h"
#include "cmd/show.h"
#include "cmd/verbs.h"

/* "ibstat -p" prints one GUID a line. */
#define PORT_SEPARATORS "\n, "

static int check_new_name(struct edit *edit, const char *name)
{
	if (!host_name_is_valid(name))
		return usage_error(edit->args, "\"%s\" cannot name a host; expected %s", name,
				   HOST_NAME_EXPECTED);
	if (group_find(&edit_whole(edit)->roster, name))
		return fail("\"%s\" is a group; choose another name", name);
	return EXIT_OK;
}

static int set_on_port(const struct args *args, const char *setting, struct acl *port)
{
	static const char *const other_keys[] = { "name", "ports", NULL };
	struct host host;

	if (str_after(setting, "groups="))
		return usage_error(args, GROUPS_HAVE_VERBS);
	if (str_after(setting, "match=") || str_after(setting, "label="))
		return usage_error(args, "a host's name and ports imply its label and match");
	if (str_after(setting, "source=") && acl_to_host(port, &host) && host.kind == HOST_SUBNET)
		return fail("a port that is given by address takes no source; use 'srptctl acl set' for the others");
	return parse_setting(args, setting, acl_attrs, other_keys, &port->attrs);
}

static int set_everywhere(struct edit *edit, const char *name, const char *setting)
{
	struct acls acls = {};
	int status = EXIT_OK;

	find_host(&edit->wanted, name, &acls);
	vec_for_each(acl, &acls)
		status = status ?: set_on_port(edit->args, setting, *acl);
	free(acls.item);
	return status;
}

static int join_groups(struct edit *edit, const char *name)
{
	struct strings groups = {};
	int status = EXIT_OK;

	arg_values(edit->args, "group", &groups);
	vec_for_each(group, &groups)
		status = status ?: lookup_group(edit, *group) ?: group_join(edit, *group, name);
	strings_free(&groups);
	return status;
}

static int add(struct edit *edit)
{
	const struct args *args = edit->args;
	const char *name = arg_operand(args, 0);
	struct strings ports = {}, settings = {};
	int status = check_new_name(edit, name);

	for (size_t i = 1; i < args->operands.count; i++) {
		const char *word = arg_operand(args, i);

		if (str_after(word, "ports=") || !strchr(word, '='))
			strings_split(&ports, str_after(word, "ports=") ?: word, PORT_SEPARATORS);
		else
			strings_add(&settings, word);
	}
	if (!status && has_host(&edit->wanted, name))
		status = declare_host(edit, name);
	status = status ?: set_host_ports(edit, name, &ports, false);
	if (!status && !first_labelled(&edit->wanted.roster, name))
		status = usage_error(args, "give the host's ports; 'ibstat -p' on it prints their GUIDs");
	vec_for_each(setting, &settings)
		status = status ?: set_everywhere(edit, name, *setting);
	strings_free(&ports);
	strings_free(&settings);
	return status ?: join_groups(edit, name);
}

static int run_add(const struct args *args)
{
	return edit_run(args, add, NULL);
}

const struct verb verb_host_add = {
	.name = "host add",
	.operands = "HOST HOST-PORT... [KEY=VALUE...]",
	.summary = "Name a host and its ports, or give it more ports",
	.options = (const struct verb_option[]){
		{ "group", "GROUP", "put it in this group, whose LUNs it gets", true },
		EDIT_OPTIONS
	},
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run_add,
};

static int replace_ports(struct edit *edit, const char *name, const char *list)
{
	struct strings ports = {};
	int status;

	strings_split(&ports, list, PORT_SEPARATORS);
	status = ports.count ? set_host_ports(edit, name, &ports, true) :
		 usage_error(edit->args, "a host needs a port; 'srptctl host remove' removes it");
	strings_free(&ports);
	return status;
}

static int rename_host(struct edit *edit, const char *name, const char *new_name)
{
	struct acls acls = {};
	int status = check_new_name(edit, new_name);

	if (!status && find_host(edit_whole(edit), new_name, &acls))
		status = fail("there is a host \"%s\" already; choose another name", new_name);
	status = status ?: check_nothing_pending(edit, name);
	if (!status) {
		find_host(&edit->wanted, name, &acls);
		vec_for_each(acl, &acls)
			acl_set(*acl, "label", new_name);
	}
	free(acls.item);
	return status;
}

static const char *new_name_in(const char *setting)
{
	return str_after(setting, "name=") ?: str_after(setting, "label=");
}

static int set(struct edit *edit)
{
	const struct args *args = edit->args;
	const char *name = arg_operand(args, 0), *new_name = name;
	int status;

	for (size_t i = 1; i < args->operands.count; i++)
		new_name = new_name_in(arg_operand(args, i)) ?: new_name;
	/* The same command may have renamed it before. */
	if (!has_host(&edit->wanted, name) && has_host(&edit->wanted, new_name))
		name = new_name;
	status = lookup_host(edit, name);
	for (size_t i = 1; !status && i < args->operands.count; i++) {
		const char *setting = arg_operand(args, i), *ports = str_after(setting, "ports=");

		if (ports)
			status = declare_host(edit, name) ?: replace_ports(edit, name, ports);
		else if (!new_name_in(setting))
			status = set_everywhere(edit, name, setting);
	}
	return status || str_eq(name, new_name) ? status : rename_host(edit, name, new_name);
}

static int run_set(const struct args *args)
{
	return edit_run(args, set, NULL);
}

const struct verb verb_host_set = {
	.name = "host set",
	.operands = "HOST KEY=VALUE...",
	.summary = "Change a host's ports, name or settings, on every target",
	.options = edit_options,
	.min_operands = 2,
	.max_operands = ANY_NUMBER,
	.run = run_set,
};

static void remove_from(struct target *target, const char *name)
{
	struct acl *acl;

	while ((acl = first_labelled(target, name)))
		acl_remove(target, acl);
}

static void remove_everywhere(struct model *model, const struct args *args)
{
	vec_for_each(name, &args->operands) {
		vec_for_each(target, &model->targets)
			remove_from(target, *name);
		remove_from(&model->roster, *name);
	}
}

static int remove_hosts(struct edit *edit)
{
	vec_for_each(name, &edit->args->operands)
		if (!has_host(edit_whole(edit), *name) && lookup_host(edit, *name) != EXIT_FAILED)
			return EXIT_USAGE;
	edit_remove(edit, remove_everywhere);
	return EXIT_OK;
}

static int run_remove(const struct args *args)
{
	return edit_run(args, remove_hosts, NULL);
}

const struct verb verb_host_remove = {
	.name = "host remove",
	.operands = "HOST...",
	.summary = "Forget a host, close its sessions and keep it out",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run_remove,
};

static void list_host(struct view *view, const struct acls *ports)
{
	struct strings words = {}, groups = {}, disks = {};
	const char *name = host_name(ports);
	struct json_object *object;
	size_t sessions = 0;

	vec_for_each(port, ports)
		*vec_push(&words) = acl_host_text(*port);
	acl_groups(ports->item[0], &groups);
	list_disks_of(&view->model, name, &disks);
	vec_for_each(session, &view->sessions.list)
		sessions += session->acl && str_eq(acl_label(session->acl), name);
	if (view->json) {
		object = json_add_object(view->array, NULL);
		json_add_text(object, "name", name);
		json_add_strings(object, "ports", &words);
		json_add_strings(object, "groups", &groups);
		json_add_strings(object, "disks", &disks);
		json_add_u64(object, "sessions", sessions);
		json_add_host_settings(object, ports->item[0]);
	} else {
		table_text(&view->table, name);
		table_take(&view->table, strings_join(&words, ","));
		table_take(&view->table, strings_join(&groups, ","));
		table_cell(&view->table, "%zu", sessions);
		table_take(&view->table, strings_join(&disks, ", "));
	}
	strings_free(&words);
	strings_free(&groups);
	strings_free(&disks);
}

static int list(struct view *view)
{
	struct host_index index;

	/* A label names a host too. */
	vec_for_each(target, &view->model.targets)
		vec_for_each(acl, &target->acls)
			if (acl_label(acl))
				acl_admit(&view->model.roster, acl);
	view_list(view, "hosts", "HOST PORTS GROUPS SESSIONS DISKS");
	host_index_make(&index, &view->model.roster);
	vec_for_each(ports, &index.hosts)
		list_host(view, ports);
	host_index_free(&index);
	return EXIT_OK;
}

static int run_list(const struct args *args)
{
	return show_run(args, 0, list);
}

const struct verb verb_host_list = {
	.name = "host list",
	.summary = "List the named hosts with their ports, groups and disks",
	.options = list_options,
	.run = run_list,
};
