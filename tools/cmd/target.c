// SPDX-License-Identifier: GPL-2.0
/* The "target" verbs. */
#include "cmd/login_lines.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "model/derive.h"
#include "util/text.h"

static int add(struct edit *edit)
{
	const struct args *args = edit->args;
	const char *word = arg_operand(args, 0);
	__autofree char *id = target_id_parse(word);
	__autofree char *label = id ? NULL : xasprintf("label=%s", word);
	struct target *target = NULL;

	/* A mistyped ID must not pass for a label. */
	if (!id && (!*word || str_eq(word, "all") || !strncasecmp(word, "0x", 2) ||
		    strspn(word, HEX_DIGITS ":") >= 16))
		return usage_error(args, "\"%s\" is neither a usable label nor " TARGET_ID_EXPECTED,
				   word);
	vec_for_each(other, &edit->wanted.targets)
		if (label && str_eq(attrs_get(&other->attrs, "label"), word))
			target = other;
	if (!id && !target)
		id = derive_target_id(word);
	if (!id && !target)
		return fail("target \"%s\" has no ID, and " NO_MACHINE_ID, word);
	target = target ?: target_find(&edit->wanted, id, DEFAULT_TPG);
	if (target) {
		edit_exists(edit, "there is a target %s already, with other settings; use 'srptctl target set'",
			    word);
	} else {
		target = target_add(&edit->wanted, id, DEFAULT_TPG);
		target->enabled = !arg_flag(args, "disabled");
		attrs_set(&target->attrs, attr_find(target_attrs, "ports"), target_usual_ports(id));
	}
	if (label && parse_setting(args, label, target_attrs, NULL, &target->attrs))
		return EXIT_USAGE;
	return parse_settings(args, 1, target_attrs, &target->attrs);
}

static int run_add(const struct args *args)
{
	return edit_run(args, add, NULL);
}

const struct verb verb_target_add = {
	.name = "target add",
	.operands = "LABEL|ID [KEY=VALUE...]",
	.summary = "Make a target; with a label alone, its ID is derived",
	.options = (const struct verb_option[]){
		{ "disabled", NULL, "accept no logins yet", false },
		EDIT_OPTIONS
	},
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run_add,
};

static int set(struct edit *edit, struct target *target)
{
	return parse_settings(edit->args, 1, target_attrs, &target->attrs);
}

static int run_set(const struct args *args)
{
	return edit_targets(args, set);
}

const struct verb verb_target_set = {
	.name = "target set",
	.operands = "TARGET KEY=VALUE...",
	.summary = "Change a target's ports, portals or other settings",
	.options = edit_options,
	.min_operands = 2,
	.max_operands = ANY_NUMBER,
	.run = run_set,
};

static int switch_target(struct edit *edit, struct target *target)
{
	target->enabled = edit->args->verb == &verb_target_enable;
	return EXIT_OK;
}

static int run_switch(const struct args *args)
{
	return edit_targets(args, switch_target);
}

const struct verb verb_target_enable = {
	.name = "target enable",
	.operands = "TARGET",
	.summary = "Accept logins",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_switch,
};

const struct verb verb_target_disable = {
	.name = "target disable",
	.operands = "TARGET",
	.summary = "Close the target's sessions and refuse new ones",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_switch,
};

static void advise_wait(struct edit *edit)
{
	if (!edit->plan.changes.count)
		return;
	print_line("An idle host notices at its next path check, by default within 20 s.");
	print_line("Wait for that before you %s; 'multipath -ll' on the host shows it.",
		   edit->args->verb == &verb_target_drain ? "take the port down" :
							    "drain another target");
}

static int drain(struct edit *edit, struct target *target)
{
	attrs_set(&target->attrs, attr_find(target_attrs, "drained"),
		  edit->args->verb == &verb_target_drain ? "1" : "0");
	edit->done = advise_wait;
	return EXIT_OK;
}

static int run_drain(const struct args *args)
{
	return edit_targets(args, drain);
}

const struct verb verb_target_drain = {
	.name = "target drain",
	.operands = "TARGET",
	.summary = "Move multipath I/O to the hosts' other paths; sessions stay",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_drain,
};

const struct verb verb_target_resume = {
	.name = "target resume",
	.operands = "TARGET",
	.summary = "Take I/O again after a drain",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_drain,
};

static int remove_target(struct edit *edit, struct target *target)
{
	target_remove(&edit->wanted, target);
	return EXIT_OK;
}

static int run_remove(const struct args *args)
{
	return prune_targets(args, remove_target);
}

const struct verb verb_target_remove = {
	.name = "target remove",
	.operands = "TARGET",
	.summary = "Remove a target with its LUNs and ACLs; backstores stay",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_remove,
};

static int list(struct view *view)
{
	struct table *table = &view->table;

	view_list(view, "targets", "LABEL ID TPG PORTS PORTALS LUNS HOSTS SESSIONS STATE");
	vec_for_each(target, &view->model.targets) {
		if (view->json) {
			json_add_target(view->array, target);
			continue;
		}
		table_text(table, attrs_get(&target->attrs, "label"));
		table_text(table, target->id);
		table_text(table, target->tpg);
		table_text(table, attrs_value(&target->attrs, attr_find(target_attrs, "ports")));
		table_text(table, attrs_get(&target->attrs, "portals"));
		table_cell(table, "%zu", target->luns.count);
		table_cell(table, "%zu", target->acls.count);
		table_cell(table, "%zu", view_sessions_of(view, target, NULL));
		table_text(table, target_state(target));
	}
	return EXIT_OK;
}

static int run_list(const struct args *args)
{
	return show_run(args, 0, list);
}

const struct verb verb_target_list = {
	.name = "target list",
	.summary = "List the targets",
	.options = list_options,
	.run = run_list,
};

static int show_login(struct view *view)
{
	if (!view->targets.count)
		return fail("there are no targets; start with 'srptctl export'");
	print_login(&view->targets, NULL);
	return EXIT_OK;
}

static int run_login(const struct args *args)
{
	return show_run(args, VIEW_TARGET_OPERAND, show_login);
}

const struct verb verb_target_login = {
	.name = "target login",
	.operands = "[TARGET]",
	.summary = "Print what to type on an initiator",
	.max_operands = 1,
	.run = run_login,
};
