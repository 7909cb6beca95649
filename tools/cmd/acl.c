// SPDX-License-Identifier: GPL-2.0
/* The "acl" verbs, which say which hosts may log in to a target. */
#include "cmd/access.h"
#include "cmd/show.h"
#include "cmd/verbs.h"

static int give_named(struct edit *edit, const struct target *target, const struct acls *ports)
{
	struct strings words = {};
	int status = EXIT_OK;

	arg_values(edit->args, "lun", &words);
	for (size_t i = 0; !status && i < words.count; i++) {
		const struct lun *lun = lookup_lun(target, words.item[i]);

		status = lun ? give_lun(edit, target, ports, lun, NO_NUMBER) : EXIT_FAILED;
	}
	strings_free(&words);
	return status;
}

static int give_all(struct edit *edit, const struct target *target, const struct acls *ports)
{
	int status = EXIT_OK;

	for (size_t i = 0; !status && i < target->luns.count; i++)
		status = give_lun(edit, target, ports, &target->luns.item[i], NO_NUMBER);
	return status;
}

/* One more port of a host gets what the host has, under the same numbers. */
static bool copy_from_sibling(const struct args *args, const struct target *target,
			      const struct acls *ports)
{
	const struct acl *sibling = NULL;
	struct acls host = {};

	find_labelled(target, attrs_get(&ports->item[0]->attrs, "label"), &host);
	vec_for_each(acl, &host)
		if ((*acl)->dir && !sibling)
			sibling = *acl;
	free(host.item);
	if (!sibling)
		return false;
	vec_for_each(port, ports)
		vec_for_each(mapping, &sibling->mappings)
			mapping_add(*port, mapping->number, mapping->lun,
				    mapping->read_only || arg_flag(args, "read-only"));
	return true;
}

static int refuse_unasked(const struct target *whole, const struct target *target)
{
	__autofree char *title = target_title(target);
	__autofree char *choices = NULL;

	vec_for_each(lun, &target->luns) {
		__autofree char *word = lun_operand(lun);

		str_append(&choices, "--lun %s, ", word);
	}
	list_access(whole);
	return fail("not every host of target %s has every LUN alike, so say what this one gets: %s--all-luns or --unmapped, and --read-only if it may not write",
		    title, choices ?: "");
}

static int map_luns(struct edit *edit, const struct target *target, const struct acls *ports)
{
	const struct args *args = edit->args;
	const struct target *whole;

	if (arg_flag(args, "lun") + arg_flag(args, "all-luns") + arg_flag(args, "unmapped") > 1)
		return usage_error(args, "--lun, --all-luns and --unmapped contradict each other");
	if (arg_flag(args, "all-luns"))
		return give_all(edit, target, ports);
	if (arg_flag(args, "lun") || arg_flag(args, "unmapped"))
		return give_named(edit, target, ports);
	if (copy_from_sibling(args, target, ports))
		return EXIT_OK;
	whole = target_find(edit_whole(edit), target->id, target->tpg);
	if (target->luns.count &&
	    !everyone_has_all(edit_whole(edit), whole, ports->item[0],
			      !arg_flag(args, "read-only")))
		return refuse_unasked(whole, target);
	return give_all(edit, target, ports);
}

static int add(struct edit *edit, struct target *target)
{
	__autofree char *title = target_title(target);
	struct acls ports = {};
	int status = allow_host(edit, target, arg_operand(edit->args, 1), &ports);

	/* The ports that are allowed already keep the restrictions that somebody chose. */
	for (size_t i = ports.count; i--;)
		if (ports.item[i]->dir)
			vec_remove(&ports, &ports.item[i]);
	if (!status && !ports.count)
		status = fail("target %s allows this host already; see 'srptctl lun map' and 'srptctl acl set'",
			      title);
	for (size_t i = 0; !status && i < ports.count; i++)
		status = parse_settings(edit->args, 2, acl_attrs, &ports.item[i]->attrs);
	if (!status && ports.count)
		status = map_luns(edit, target, &ports);
	free(ports.item);
	return status;
}

static int run_add(const struct args *args)
{
	warn_if_shared(arg_operand(args, 1));
	return edit_targets(args, add);
}

const struct verb verb_acl_add = {
	.name = "acl add",
	.operands = "TARGET [LABEL=]HOST [KEY=VALUE...]",
	.summary = "Allow a host, or one more port of a host",
	.options = (const struct verb_option[]){
		{ "lun", "LUN", "give it only this LUN", true },
		{ "all-luns", NULL, "give it every LUN, other hosts' own too", false },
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
	struct acls acls = {};
	int status = lookup_acls(target, arg_operand(edit->args, 1), &acls);

	for (size_t i = 0; !status && i < acls.count; i++)
		status = parse_settings(edit->args, 2, acl_attrs, &acls.item[i]->attrs);
	free(acls.item);
	return status;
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
	struct acls acls = {};
	int status = lookup_acls(target, arg_operand(edit->args, 1), &acls);

	/* Backwards, so that removing one does not move those still to come. */
	for (size_t i = acls.count; i--;)
		acl_remove(target, acls.item[i]);
	free(acls.item);
	return status;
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
