// SPDX-License-Identifier: GPL-2.0
/* The "acl" verbs, which say which hosts may log in to a target. */
#include "cmd/show.h"
#include "cmd/verbs.h"

static int map_luns(const struct args *args, const struct target *target, struct acl *acl)
{
	bool read_only = arg_flag(args, "read-only");
	struct strings words = {};
	int status = EXIT_OK;

	arg_values(args, "lun", &words);
	if (words.count && arg_flag(args, "unmapped"))
		status = usage_error(args, "--lun and --unmapped contradict each other");
	if (!words.count && !arg_flag(args, "unmapped"))
		vec_for_each(lun, &target->luns)
			map_lun(acl, lun, read_only);
	for (size_t i = 0; !status && i < words.count; i++) {
		const struct lun *lun = lookup_lun(target, words.item[i]);

		if (lun)
			map_lun(acl, lun, read_only);
		else
			status = EXIT_FAILED;
	}
	strings_free(&words);
	return status;
}

static int add(struct edit *edit, struct target *target)
{
	const struct args *args = edit->args;
	__autofree char *title = target_title(target);
	struct acl *acl;
	int status = allow_host(args, target, arg_operand(args, 1), &acl);

	if (status)
		return status;
	/* Mapping everything would undo restrictions that somebody chose. */
	if (acl->dir)
		return fail("target %s allows this host already; see 'srptctl lun map' and 'srptctl acl set'",
			    title);
	status = parse_settings(args, 2, acl_attrs, &acl->attrs);
	return status ? status : map_luns(args, target, acl);
}

static int run_add(const struct args *args)
{
	warn_if_shared(arg_operand(args, 1));
	return edit_targets(args, add);
}

const struct verb verb_acl_add = {
	.name = "acl add",
	.operands = "TARGET [LABEL=]HOST [KEY=VALUE...]",
	.summary = "Allow a host, by default on all the target's LUNs",
	.options = (const struct verb_option[]){
		{ "lun", "LUN", "give it only this LUN", true },
		{ "unmapped", NULL, "give it no LUN yet", false },
		{ "read-only", NULL, "it may not write", false },
		EDIT_OPTIONS
	},
	.min_operands = 2,
	.max_operands = ANY_NUMBER,
	.run = run_add,
};

static int set(struct edit *edit, struct target *target)
{
	struct acl *acl = lookup_acl(target, arg_operand(edit->args, 1));

	return acl ? parse_settings(edit->args, 2, acl_attrs, &acl->attrs) : EXIT_FAILED;
}

static int run_set(const struct args *args)
{
	return edit_targets(args, set);
}

const struct verb verb_acl_set = {
	.name = "acl set",
	.operands = "TARGET HOST KEY=VALUE...",
	.summary = "Change an ACL's label, source or match",
	.options = edit_options,
	.min_operands = 3,
	.max_operands = ANY_NUMBER,
	.run = run_set,
};

static int remove_acl(struct edit *edit, struct target *target)
{
	struct acl *acl = lookup_acl(target, arg_operand(edit->args, 1));

	if (!acl)
		return EXIT_FAILED;
	acl_remove(target, acl);
	return EXIT_OK;
}

static int run_remove(const struct args *args)
{
	return edit_targets(args, remove_acl);
}

const struct verb verb_acl_remove = {
	.name = "acl remove",
	.operands = "TARGET HOST",
	.summary = "Close a host's sessions and keep it out",
	.options = edit_options,
	.min_operands = 2,
	.max_operands = 2,
	.run = run_remove,
};

static void add_row(struct view *view, const struct target *target, const struct acl *acl)
{
	struct table *table = &view->table;

	table_take(table, target_title(target));
	table_text(table, attrs_get(&acl->attrs, "label"));
	table_take(table, acl_host_text(acl));
	table_text(table, attrs_value(&acl->attrs, attr_find(acl_attrs, "match")));
	table_text(table, attrs_value(&acl->attrs, attr_find(acl_attrs, "source")));
	table_cell(table, "%zu", view_sessions_of(view, target, acl));
	table_take(table, show_mappings(target, acl));
}

static int list(struct view *view)
{
	view_list(view, "acls", "TARGET LABEL HOST MATCH SOURCE SESSIONS LUNS");
	vec_for_each(target, &view->targets) {
		vec_for_each(acl, &(*target)->acls) {
			if (view->json)
				json_add_acl(view->array, *target, acl);
			else
				add_row(view, *target, acl);
		}
	}
	return EXIT_OK;
}

static int run_list(const struct args *args)
{
	return show_run(args, VIEW_TARGET_OPERAND, list);
}

const struct verb verb_acl_list = {
	.name = "acl list",
	.operands = "[TARGET]",
	.summary = "List the allowed hosts and their LUNs",
	.options = list_options,
	.max_operands = 1,
	.run = run_list,
};
