// SPDX-License-Identifier: GPL-2.0
/* The "check" verb, which finds what "apply" would refuse. */
#include "cmd/resource_file.h"
#include "cmd/saved.h"
#include "cmd/verbs.h"
#include "file/file.h"
#include "kernel/tree.h"
#include "output.h"
#include "plan/harm.h"
#include "plan/honesty.h"
#include "plan/scope.h"

/* Makes all the checks that "apply" makes before its first change. */
static void check_plan(struct model *model, struct strings *errors)
{
	struct impacts impacts = {};
	struct plan plan = {};
	struct model live;

	if (!tree_read(&live, errors) && !scope_check(model, &live, tree_scope(), errors) &&
	    !saved_try(model, &live, &plan, errors))
		impacts_find(&impacts, &plan, &live);
	/* Hosts come and go, so they are no fault of the file. */
	vec_for_each(impact, &impacts) {
		__autofree char *text = impact_describe(impact);

		warning("apply will not go ahead unasked: %s", text);
	}
	impacts_free(&impacts);
	plan_free(&plan);
	model_free(&live);
}

/* Of a resource's file, only this machine's part is checked. */
static void check_machine(struct model *model, struct strings *errors)
{
	__autofree char *name = resource_of_file(model->file, model);
	struct resource resource = { .name = name };

	tree_set_scope(name ?: NO_RESOURCE);
	if (name)
		model_copy(&resource.file, model);
	if (!name || !resource_prepare(&resource, errors))
		check_plan(name ? &resource.file : model, errors);
	tree_set_scope(NULL);
	resource_free(&resource);
}

static void check_text(struct model *model, struct strings *errors)
{
	vec_for_each(b, &model->backstores) {
		__autofree char *lie = false_setting(b);

		if (lie)
			model_error(model, b->line, errors, "backstore \"%s\": %s", b->name, lie);
	}
}

static void print_verdict(const struct args *args, const struct model *model)
{
	__autofree char *text = arg_flag(args, "print") ? file_format(model) : NULL;
	size_t luns = 0, acls = 0;

	vec_for_each(target, &model->targets) {
		luns += target->luns.count;
		acls += target->acls.count;
	}
	if (text)
		fputs(text, stdout);
	else
		print_line("%s is valid: backstores %zu, targets %zu, LUNs %zu, ACLs %zu.",
			   model->file,
			   model->backstores.count, model->targets.count, luns, acls);
}

static int run_check(const struct args *args)
{
	__autofree char *path = saved_path(arg_operand(args, 0));
	bool offline = arg_flag(args, "offline");
	struct strings errors = {};
	struct model model;

	if (!offline && !is_root())
		return fail("check needs root to look at the devices; run it again with sudo, or add --offline");
	if (!file_read(&model, path, &errors))
		(offline ? check_text : check_machine)(&model, &errors);
	if (!errors.count)
		print_verdict(args, &model);
	model_free(&model);
	return errors.count ? fail_with(&errors) : EXIT_OK;
}

const struct verb verb_check = {
	.name = "check",
	.operands = "[FILE|-]",
	.summary = "Check a file and its devices, and change nothing",
	.options = (const struct verb_option[]){
		{ "offline", NULL, "check only the text; needs no root", false },
		{ "print", NULL, "print it as understood, with derived identifiers", false },
		{}
	},
	.max_operands = 1,
	.unprivileged = true,
	.run = run_check,
};
