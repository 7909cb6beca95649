// SPDX-License-Identifier: GPL-2.0
/* The "save" verb. */
#include <unistd.h>

#include "cmd/edit.h"
#include "cmd/outcome.h"
#include "cmd/saved.h"
#include "cmd/verbs.h"
#include "file/history_file.h"
#include "kernel/tree.h"
#include "output.h"

/* Another program may have made what is running, so its files and numbers are noted first. */
static int save(const struct args *args, const char *path, struct model *live)
{
	struct strings errors = {};
	struct history history;
	struct saved saved;
	int status;

	tree_note_files(live, live);
	saved_read(&saved, live);
	if (!history_read(&history, &errors)) {
		history_record(&history, live);
		history_write(&history, &errors);
	}
	warn_with(&errors);
	status = saved_write(path, arg_flag(args, "force"), &saved, live, &history);
	history_free(&history);
	saved_free(&saved);
	return status;
}

static int run_save(const struct args *args)
{
	__autofree char *path = saved_path(arg_operand(args, 0));
	struct strings errors = {};
	struct model live;
	int status;

	if (arg_flag(args, "json") && str_eq(path, "-"))
		return usage_error(args, "the file and --json cannot both go to standard output");
	if (take_lock())
		return EXIT_FAILED;
	outcome_begin(args);
	if (tree_read(&live, &errors))
		status = fail_with(&errors);
	else if (!live.registered && !arg_flag(args, "force") && !str_eq(path, "-") &&
		 !access(path, F_OK))
		status = fail("nothing is configured, so there is nothing to save in %s; 'srptctl apply' loads it, and 'srptctl save --force' empties it",
			      path);
	else
		status = save(args, path, &live);
	model_free(&live);
	return outcome_end(args, status);
}

const struct verb verb_save = {
	.name = "save",
	.operands = "[FILE|-]",
	.summary = "Write the running configuration to a file, keeping the last ten",
	.options = (const struct verb_option[]){
		{ "force", NULL, "drop from the file all that is not running", false },
		OPTION_JSON,
		{}
	},
	.max_operands = 1,
	.run = run_save,
};
