// SPDX-License-Identifier: GPL-2.0
/* The "apply" verb, which makes the kernel match a file. */
#include <sys/stat.h>

#include "cmd/edit.h"
#include "cmd/saved.h"
#include "cmd/verbs.h"
#include "file/file.h"
#include "model/keys.h"
#include "output.h"

struct apply {
	char *path;
	struct strings keys;		/* of the whole file, with what is left out */
	struct strings skipped;
	/* A pipe can be read only once, and whoever writes to it may need the lock. */
	bool piped;
	struct model from_pipe;
	struct strings errors;
};

static void finish(struct edit *edit)
{
	const struct apply *apply = edit->context;
	__autofree char *names = strings_join(&apply->skipped, ", ");

	saved_note_apply(&edit->saved, apply->path, &apply->keys);
	if (apply->skipped.count)
		warning("applied all but these backstores: %s; apply again when that is corrected",
			names);
}

/* A file is read under the lock, so that it is never one that a save is about to replace. */
static int load(struct edit *edit)
{
	struct apply *apply = edit->context;

	strings_free(&apply->keys);
	strings_free(&apply->skipped);
	edit->skipped = arg_flag(edit->args, "skip-missing") ? &apply->skipped : NULL;
	edit->done = finish;
	model_free(&edit->wanted);
	if (apply->piped)
		model_copy(&edit->wanted, &apply->from_pipe);
	else
		file_read(&edit->wanted, apply->path, &apply->errors);
	if (apply->errors.count)
		return fail_with(&apply->errors);
	keys_add_model(&apply->keys, &edit->wanted);
	return EXIT_OK;
}

static int run_apply(const struct args *args)
{
	struct apply apply = { .path = saved_path(arg_operand(args, 0)) };
	struct stat st;
	int status;

	apply.piped = str_eq(apply.path, "-") || (!stat(apply.path, &st) && S_ISFIFO(st.st_mode));
	if (apply.piped)
		file_read(&apply.from_pipe, apply.path, &apply.errors);
	status = edit_run(args, load, &apply);

	model_free(&apply.from_pipe);
	strings_free(&apply.errors);
	strings_free(&apply.keys);
	strings_free(&apply.skipped);
	free(apply.path);
	return status;
}

const struct verb verb_apply = {
	.name = "apply",
	.operands = "[FILE|-]",
	.summary = "Make the running configuration match a file",
	.options = (const struct verb_option[]){
		OPTION_DRY_RUN,
		{ "check", NULL, "the same, and exit with 3 if anything differs", false },
		{ "skip-missing", NULL, "leave out each disk that has a fault", false },
		OPTION_FORCE,
		OPTION_JSON,
		{}
	},
	.max_operands = 1,
	.run = run_apply,
};
