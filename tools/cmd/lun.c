// SPDX-License-Identifier: GPL-2.0
/* The "lun" verbs, which put disks on a target and give them to hosts. */
#include <inttypes.h>

#include "cmd/access.h"
#include "cmd/membership.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "plan/numbers.h"

static int refuse_unasked(const struct target *whole, const struct target *target)
{
	__autofree char *title = target_title(target);
	__autofree char *joined = NULL;
	struct strings choices = {};

	group_and_acl_for_each(acl, target) {
		__autofree char *host = acl_title(acl);
		__autofree char *word = shell_word(host);
		__autofree char *choice = xasprintf("--host %s, ", word);

		if (!strings_has(&choices, choice))
			strings_add(&choices, choice);
	}
	joined = strings_join(&choices, "");
	strings_free(&choices);
	list_access(whole);
	return fail("not every host of target %s has every LUN alike, so say who gets this one: %s--all-hosts or --unmapped, and --read-only if they may not write",
		    title, joined);
}

/* Adds a word for each host that is to get a new LUN. */
static int choose_hosts(struct edit *edit, const struct target *target, struct strings *hosts)
{
	const struct args *args = edit->args;
	const struct target *whole;

	if (arg_flag(args, "host") + arg_flag(args, "all-hosts") + arg_flag(args, "unmapped") > 1)
		return usage_error(args, "--host, --all-hosts and --unmapped contradict each other");
	arg_values(args, "host", hosts);
	if (hosts->count || arg_flag(args, "unmapped"))
		return check_not_open(edit, target);
	/* Hosts without an ACL have all LUNs alike, so none can be read-only for them alone. */
	if (arg_flag(args, "read-only") && attrs_get(&target->attrs, "demo_mode_write_protect") &&
	    check_not_open(edit, target))
		return EXIT_FAILED;
	whole = target_find(edit_whole(edit), target->id, target->tpg);
	if (!arg_flag(args, "all-hosts") && (target->acls.count || target->groups.count) &&
	    !everyone_has_all(edit_whole(edit), whole, NULL, !arg_flag(args, "read-only")))
		return refuse_unasked(whole, target);
	group_and_acl_for_each(acl, target)
		strings_add(hosts, attrs_get(&acl->attrs, "label") ?: acl->dir);
	return EXIT_OK;
}

static int map_new_lun(struct edit *edit, const struct target *target, const struct lun *lun)
{
	struct strings hosts = {};
	int status = choose_hosts(edit, target, &hosts);

	for (size_t i = 0; !status && i < hosts.count; i++) {
		struct acls acls = {};

		status = lookup_acls(target, hosts.item[i], &acls) ?:
			 give_lun(edit, target, &acls, lun, NO_NUMBER);
		free(acls.item);
	}
	strings_free(&hosts);
	return status;
}

/* A disk gets the same number on all the targets that the verb names. */
static int choose_number(struct edit *edit, const struct backstore *b, uint64_t *number)
{
	const struct args *args = edit->args;
	struct targets targets = {};

	if (arg_flag(args, "lun"))
		return parse_number(args, "--lun", arg_value(args, "lun"), MAX_LUN, number);
	lookup_targets(&edit->wanted, arg_operand(args, 0), &targets);
	*number = history_lun_number(&edit->history, targets.item, targets.count, b);
	free(targets.item);
	return *number == NO_NUMBER ? fail(NO_NUMBER_LEFT) : EXIT_OK;
}

static void set_group(struct lun *lun, const char *group)
{
	str_set(&lun->alua_group,
		group && *group && !str_eq(group, DEFAULT_ALUA_GROUP) ? group : NULL);
}

/* Whether a LUN that was there already is as the command asks. */
static bool lun_holds(const struct args *args, const struct target *target, const struct lun *lun)
{
	const char *group = arg_value(args, "alua-group");
	struct strings words = {};
	struct acls acls = {};
	bool holds = !group || str_eq(*group ? group : DEFAULT_ALUA_GROUP,
				      lun->alua_group ?: DEFAULT_ALUA_GROUP);
	uint64_t number;

	if (arg_flag(args, "lun"))
		holds &= str_to_u64(arg_value(args, "lun"), &number) && number == lun->number;
	arg_values(args, "host", &words);
	vec_for_each(word, &words)
		holds &= !lookup_acls(target, *word, &acls);
	if (!words.count && !arg_flag(args, "unmapped"))
		group_and_acl_for_each(acl, target)
			if (arg_flag(args, "all-hosts") || mapping_find_lun(acl, lun->number))
				*vec_push(&acls) = acl;
	holds &= all_have_lun(args, &acls, lun);
	strings_free(&words);
	free(acls.item);
	return holds;
}

static int add(struct edit *edit, struct target *target)
{
	const struct args *args = edit->args;
	const struct backstore *b = lookup_backstore(&edit->wanted, arg_operand(args, 1), true);
	__autofree char *title = target_title(target);
	uint64_t number;
	struct lun *lun;
	int status;

	if (!b)
		return EXIT_FAILED;
	if (b->incomplete)
		return fail("backstore \"%s\" was never enabled; finish or remove it", b->name);
	lun = lun_find_backstore(target, b->name);
	if (lun && lun_holds(args, target, lun))
		return EXIT_OK;
	if (lun)
		return fail("target %s has %s as LUN %" PRIu64 " already, but not as you ask; see 'srptctl lun map' and 'srptctl lun set'",
			    title, b->name, lun->number);
	status = choose_number(edit, b, &number);
	if (status)
		return status;
	lun = lun_add(target, number);
	if (!lun)
		return fail("target %s has a LUN %" PRIu64 " already; choose another", title,
			    number);
	lun->backstore = xstrdup(b->name);
	set_group(lun, arg_value(args, "alua-group"));
	return map_new_lun(edit, target, lun);
}

static int run_add(const struct args *args)
{
	return edit_targets(args, add);
}

const struct verb verb_lun_add = {
	.name = "lun add",
	.operands = "TARGET BACKSTORE",
	.summary = "Add a LUN, and give it to hosts",
	.options = (const struct verb_option[]){
		{ "lun", "NUMBER", "its number; by default one that no other disk has had", false },
		{ "alua-group", "GROUP", "put it in this ALUA group", false },
		{ "host", "HOST", "give it only to this host or group", true },
		{ "all-hosts", NULL, "give it to every host", false },
		{ "unmapped", NULL, "give it to no host yet", false },
		{ "read-only", NULL, "the hosts may not write to it", false },
		EDIT_OPTIONS
	},
	.min_operands = 2,
	.max_operands = 2,
	.run = run_add,
};

static int set(struct edit *edit, struct target *target)
{
	const char *group = str_after(arg_operand(edit->args, 2), "alua_group=");
	struct lun *lun;

	if (!group)
		return usage_error(edit->args, "a LUN's one setting is alua_group=GROUP");
	lun = lookup_lun(target, arg_operand(edit->args, 1));
	if (!lun)
		return EXIT_FAILED;
	set_group(lun, group);
	return EXIT_OK;
}

static int run_set(const struct args *args)
{
	return edit_targets(args, set);
}

const struct verb verb_lun_set = {
	.name = "lun set",
	.operands = "TARGET LUN alua_group=GROUP",
	.summary = "Move a LUN to another ALUA group",
	.options = edit_options,
	.min_operands = 3,
	.max_operands = 3,
	.run = run_set,
};

static int remove_lun(struct edit *edit, struct target *target)
{
	struct lun *lun = lookup_lun(target, arg_operand(edit->args, 1));

	if (lun)
		lun_remove(target, lun);
	return EXIT_OK;
}

static int run_remove(const struct args *args)
{
	return prune_targets(args, remove_lun);
}

const struct verb verb_lun_remove = {
	.name = "lun remove",
	.operands = "TARGET LUN",
	.summary = "Remove a LUN from a target and its hosts; the backstore stays",
	.options = edit_options,
	.min_operands = 2,
	.max_operands = 2,
	.run = run_remove,
};

static int map(struct edit *edit, struct target *target)
{
	const struct args *args = edit->args;
	uint64_t number = NO_NUMBER;
	struct acls acls = {};
	int status = lookup_acls(target, arg_operand(args, 1), &acls);
	const struct lun *lun = status ? NULL : lookup_lun(target, arg_operand(args, 2));

	if (lun && arg_flag(args, "as"))
		status = parse_number(args, "--as", arg_value(args, "as"), MAX_LUN, &number);
	if (!status)
		status = lun ? give_lun(edit, target, &acls, lun, number) : EXIT_FAILED;
	free(acls.item);
	return status;
}

static int run_map(const struct args *args)
{
	return edit_targets(args, map);
}

const struct verb verb_lun_map = {
	.name = "lun map",
	.operands = "TARGET HOST LUN",
	.summary = "Give a host one of the target's LUNs, or change how it has it",
	.options = (const struct verb_option[]){
		{ "as", "NUMBER", "the number under which the host sees it", false },
		{ "read-only", NULL, "the host may not write to it", false },
		OPTION_WRITABLE,
		EDIT_OPTIONS
	},
	.min_operands = 3,
	.max_operands = 3,
	.run = run_map,
};

static int take_from_ports(const struct target *target, const struct acls *acls,
			   const struct lun *lun)
{
	vec_for_each(acl, acls) {
		const struct acl *group = giving_group(target, *acl, lun);

		if (take_lun(*acl, lun) && group)
			return fail("the host has %s as a member of group %s; take the host out with 'srptctl group remove', or unmap the LUN from the group",
				    lun->backstore, acl_label(group));
	}
	return EXIT_OK;
}

static int unmap(struct edit *edit, struct target *target)
{
	const char *word = arg_operand(edit->args, 1);
	struct acls acls = {};
	const struct lun *lun = lookup_acls(target, word, &acls) ? NULL :
				lookup_lun(target, arg_operand(edit->args, 2));
	int status = EXIT_OK;

	if (lun && id_is_group(acls.item[0]->id))
		group_take_lun(target, word, lun);
	else if (lun)
		status = take_from_ports(target, &acls, lun);
	free(acls.item);
	return status;
}

static int run_unmap(const struct args *args)
{
	return prune_targets(args, unmap);
}

const struct verb verb_lun_unmap = {
	.name = "lun unmap",
	.operands = "TARGET HOST LUN",
	.summary = "Take one of the target's LUNs from a host",
	.options = edit_options,
	.min_operands = 3,
	.max_operands = 3,
	.run = run_unmap,
};

static void add_row(struct table *table, const struct target *target, const struct lun *lun)
{
	struct strings hosts = {};

	vec_for_each(acl, &target->acls) {
		__autofree char *host = mapping_find_lun(acl, lun->number) ? acl_title(acl) : NULL;

		if (host && !strings_has(&hosts, host))
			strings_add(&hosts, host);
	}
	table_take(table, target_title(target));
	table_cell(table, "%" PRIu64, lun->number);
	table_text(table, lun->backstore);
	table_text(table, lun->alua_group);
	table_take(table, hosts.count ? strings_join(&hosts, ", ") : NULL);
	strings_free(&hosts);
}

static int list(struct view *view)
{
	view_list(view, "luns", "TARGET LUN BACKSTORE ALUA HOSTS");
	vec_for_each(target, &view->targets) {
		vec_for_each(lun, &(*target)->luns) {
			if (view->json)
				json_add_lun(view->array, *target, lun);
			else
				add_row(&view->table, *target, lun);
		}
	}
	return EXIT_OK;
}

static int run_list(const struct args *args)
{
	return show_run(args, VIEW_TARGET_OPERAND | VIEW_SETTINGS, list);
}

const struct verb verb_lun_list = {
	.name = "lun list",
	.operands = "[TARGET]",
	.summary = "List the LUNs",
	.options = list_options,
	.max_operands = 1,
	.run = run_list,
};
