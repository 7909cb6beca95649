// SPDX-License-Identifier: GPL-2.0
/* The "lun" verbs, which put disks on a target and give them to hosts. */
#include <inttypes.h>

#include "cmd/show.h"
#include "cmd/verbs.h"

static int map_new_lun(const struct args *args, struct target *target, const struct lun *lun)
{
	bool read_only = arg_flag(args, "read-only");
	struct strings hosts = {};
	int status = EXIT_OK;

	arg_values(args, "host", &hosts);
	if (hosts.count && arg_flag(args, "unmapped"))
		status = usage_error(args, "--host and --unmapped contradict each other");
	if (!hosts.count && !arg_flag(args, "unmapped"))
		vec_for_each(acl, &target->acls)
			map_lun(acl, lun, read_only);
	vec_for_each(host, &hosts) {
		struct acl *acl = status ? NULL : lookup_acl(target, *host);

		if (acl)
			map_lun(acl, lun, read_only);
		else if (!status)
			status = EXIT_FAILED;
	}
	strings_free(&hosts);
	return status;
}

static void set_group(struct lun *lun, const char *group)
{
	str_set(&lun->alua_group,
		group && *group && !str_eq(group, DEFAULT_ALUA_GROUP) ? group : NULL);
}

static int add(struct edit *edit, struct target *target)
{
	const struct args *args = edit->args;
	const struct backstore *b = lookup_backstore(&edit->wanted, arg_operand(args, 1), true);
	__autofree char *title = target_title(target);
	uint64_t number = 0;
	struct lun *lun;

	if (!b)
		return EXIT_FAILED;
	if (b->incomplete)
		return fail("backstore \"%s\" was never enabled; finish or remove it", b->name);
	lun = lun_find_backstore(target, b->name);
	if (lun)
		return fail("target %s has %s as LUN %" PRIu64 " already; 'srptctl lun map' gives it to a host",
			    title, b->name, lun->number);
	while (lun_find(target, number))
		number++;
	if (arg_flag(args, "lun") &&
	    parse_number(args, "--lun", arg_value(args, "lun"), MAX_LUN, &number))
		return EXIT_USAGE;
	lun = lun_add(target, number);
	if (!lun)
		return fail("target %s has a LUN %" PRIu64 " already; choose another", title,
			    number);
	lun->backstore = xstrdup(b->name);
	set_group(lun, arg_value(args, "alua-group"));
	return map_new_lun(args, target, lun);
}

static int run_add(const struct args *args)
{
	return edit_targets(args, add);
}

const struct verb verb_lun_add = {
	.name = "lun add",
	.operands = "TARGET BACKSTORE",
	.summary = "Add a LUN, by default for all the target's hosts",
	.options = (const struct verb_option[]){
		{ "lun", "NUMBER", "its number; by default the lowest free one", false },
		{ "alua-group", "GROUP", "put it in this ALUA group", false },
		{ "host", "HOST", "give it only to this host", true },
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

	if (!lun)
		return EXIT_FAILED;
	lun_remove(target, lun);
	return EXIT_OK;
}

static int run_remove(const struct args *args)
{
	return edit_targets(args, remove_lun);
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

static bool unmap_lun(struct acl *acl, const struct lun *lun)
{
	size_t before = acl->mappings.count;
	struct mapping *mapping;

	while ((mapping = mapping_find_lun(acl, lun->number)))
		mapping_remove(acl, mapping);
	return acl->mappings.count < before;
}

static int map(struct edit *edit, struct target *target)
{
	const struct args *args = edit->args;
	struct acl *acl = lookup_acl(target, arg_operand(args, 1));
	const struct lun *lun = acl ? lookup_lun(target, arg_operand(args, 2)) : NULL;
	uint64_t number;

	if (!lun)
		return EXIT_FAILED;
	if (!arg_flag(args, "as")) {
		map_lun(acl, lun, arg_flag(args, "read-only"));
		return EXIT_OK;
	}
	if (parse_number(args, "--as", arg_value(args, "as"), MAX_LUN, &number))
		return EXIT_USAGE;
	unmap_lun(acl, lun);
	if (!mapping_add(acl, number, lun->number, arg_flag(args, "read-only")))
		return fail("the host has another disk as LUN %" PRIu64 "; unmap that first",
			    number);
	return EXIT_OK;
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
		EDIT_OPTIONS
	},
	.min_operands = 3,
	.max_operands = 3,
	.run = run_map,
};

static int unmap(struct edit *edit, struct target *target)
{
	struct acl *acl = lookup_acl(target, arg_operand(edit->args, 1));
	const struct lun *lun = acl ? lookup_lun(target, arg_operand(edit->args, 2)) : NULL;

	if (!lun)
		return EXIT_FAILED;
	if (!unmap_lun(acl, lun))
		return fail("the host does not have the target's LUN %" PRIu64 " (%s); 'srptctl acl list' shows what it has",
			    lun->number, lun->backstore);
	return EXIT_OK;
}

static int run_unmap(const struct args *args)
{
	return edit_targets(args, unmap);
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
	char *hosts = NULL;

	vec_for_each(acl, &target->acls) {
		__autofree char *host = mapping_find_lun(acl, lun->number) ? acl_title(acl) : NULL;

		if (host)
			str_append(&hosts, "%s%s", hosts ? ", " : "", host);
	}
	table_take(table, target_title(target));
	table_cell(table, "%" PRIu64, lun->number);
	table_text(table, lun->backstore);
	table_text(table, lun->alua_group);
	table_take(table, hosts);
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
