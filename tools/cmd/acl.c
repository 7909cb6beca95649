// SPDX-License-Identifier: GPL-2.0
/* The "acl" verbs, which say which hosts may log in to a target. */
#include "cmd/access.h"
#include "cmd/membership.h"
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

static int set_on_all(struct edit *edit, const struct acls *acls)
{
	int status = EXIT_OK;

	vec_for_each(acl, acls)
		for (size_t i = 2; !status && i < edit->args->operands.count; i++)
			status = set_on_acl(edit, *acl, arg_operand(edit->args, i));
	return status;
}

/* Whether ACLs that were there already have the LUNs that the command asks for. */
static bool have_luns(const struct args *args, const struct target *target, const struct acls *acls)
{
	struct strings words = {};
	bool have = true;

	arg_values(args, "lun", &words);
	vec_for_each(word, &words) {
		const struct lun *lun = lookup_lun(target, *word);

		have &= lun && all_have_lun(args, acls, lun);
	}
	vec_for_each(lun, &target->luns)
		if (!words.count && !arg_flag(args, "unmapped") &&
		    (arg_flag(args, "all-luns") || mapping_find_lun(acls->item[0], lun->number)))
			have &= all_have_lun(args, acls, lun);
	strings_free(&words);
	return have;
}

static int check_holds(struct edit *edit, const struct target *target, const struct acls *acls)
{
	__autofree char *title = target_title(target);
	bool holds = have_luns(edit->args, target, acls);
	int status = set_on_all(edit, acls);
	const struct target *live = target_find(&edit->live, target->id, target->tpg);

	vec_for_each(acl, acls)
		holds &= attrs_equal(&(*acl)->attrs, &acl_find(live, (*acl)->id)->attrs);
	if (status || holds)
		return status;
	return fail("target %s allows this %s already, with other LUNs or settings; see 'srptctl lun map' and 'srptctl acl set'",
		    title, acl_kind(acls->item[0]));
}

static int add(struct edit *edit, struct target *target)
{
	struct acls acls = {}, added = {};
	int status = allow_host(edit, target, arg_operand(edit->args, 1), &acls);
	bool is_group = acls.count && id_is_group(acls.item[0]->id);

	/* The ports that are allowed already keep the restrictions that somebody chose. */
	vec_for_each(acl, &acls)
		if (!(is_group ? acls.item[0] : *acl)->dir)
			*vec_push(&added) = *acl;
	/* A member that was left out of its group's LUNs does not make the command untrue. */
	if (is_group)
		acls.count = 1;
	if (!status && added.count)
		status = set_on_all(edit, &added) ?: map_luns(edit, target, &added);
	else if (!status)
		status = check_holds(edit, target, &acls);
	free(added.item);
	free(acls.item);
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
	.summary = "Allow a host, a group, or one more port of a host",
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
	const char *word = arg_operand(edit->args, 1);
	struct acls acls = {};
	int status;

	/* The same command may have changed the label before. */
	for (size_t i = 2; i < edit->args->operands.count; i++) {
		const char *label = str_after(arg_operand(edit->args, i), "label=");

		if (host_name_is_valid(word) && !first_labelled(target, word) &&
		    first_labelled(target, label))
			word = label;
	}
	status = lookup_acls(target, word, &acls);
	status = status ?: set_on_all(edit, &acls);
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

static int remove_ports(struct target *target, const struct acls *acls)
{
	/* Backwards, so that removing one does not move those still to come. */
	for (size_t i = acls->count; i--;) {
		const struct acl *group = giving_group(target, acls->item[i], NULL);

		if (group)
			return fail("the host is allowed as a member of group %s; take it out with 'srptctl group remove', or use 'srptctl host remove'",
				    acl_label(group));
		acl_remove(target, acls->item[i]);
	}
	return EXIT_OK;
}

static int remove_acl(struct edit *edit, struct target *target)
{
	const char *word = arg_operand(edit->args, 1);
	struct acls acls = {};
	int status = EXIT_OK;

	if (lookup_acls(target, word, &acls))
		return EXIT_OK;
	if (id_is_group(acls.item[0]->id))
		group_disallow(target, word);
	else
		status = remove_ports(target, &acls);
	free(acls.item);
	return status;
}

static int run_remove(const struct args *args)
{
	return prune_targets(args, remove_acl);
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
