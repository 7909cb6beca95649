// SPDX-License-Identifier: GPL-2.0
/* The "apply" verb, which makes the kernel match a file. */
#include "cmd/edit.h"
#include "cmd/saved.h"
#include "cmd/verbs.h"
#include "file/file.h"
#include "file/store.h"
#include "output.h"

static void remember(struct edit *edit)
{
	const struct strings *skipped = edit->context;
	__autofree char *names = strings_join(skipped, ", ");
	struct strings errors = {};

	skipped_write(skipped);
	known_devices_update(&edit->wanted, &errors);
	warn_with(&errors);
	if (skipped->count)
		warning("applied all but these backstores: %s; apply again when they are back",
			names);
}

/* The file is read under the lock, so that it is never one that a save is about to replace. */
static int load(struct edit *edit)
{
	__autofree char *path = saved_path(arg_operand(edit->args, 0));
	struct strings errors = {};

	edit->may_detach = true;
	edit->skipped = arg_flag(edit->args, "skip-missing") ? edit->context : NULL;
	edit->done = remember;
	model_free(&edit->wanted);
	return file_read(&edit->wanted, path, &errors) ? fail_with(&errors) : EXIT_OK;
}

static int run_apply(const struct args *args)
{
	struct strings skipped = {};
	int status = edit_run(args, load, &skipped);

	if (!status && skipped.count)
		status = EXIT_FINDINGS;
	strings_free(&skipped);
	return status;
}

const struct verb verb_apply = {
	.name = "apply",
	.operands = "[FILE|-]",
	.summary = "Make the running configuration match a file",
	.options = (const struct verb_option[]){
		OPTION_DRY_RUN,
		{ "skip-missing", NULL, "leave out disks that are missing, changed or busy",
		  false },
		{}
	},
	.max_operands = 1,
	.run = run_apply,
};
