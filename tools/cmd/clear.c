// SPDX-License-Identifier: GPL-2.0
/* The "clear" verb, which removes every target so that the module can be unloaded. */
#include <unistd.h>

#include "cmd/guard.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "kernel/driver.h"
#include "kernel/tree.h"
#include "model/resource.h"
#include "selftest/scratch.h"

/* The question is asked before the lock is taken, so that an unanswered one blocks nobody. */
static int confirm(struct view *view)
{
	size_t ramdisks = 0;

	vec_for_each(b, &view->model.backstores)
		ramdisks += backstore_is_ours(b) && b->type == BACKSTORE_RAMDISK;
	fprintf(stderr, "This removes every SRP target (%zu) and its backstores.\n",
		view->model.targets.count);
	if (ramdisks)
		fprintf(stderr, "The data in the ramdisks (%zu) will be lost.\n", ramdisks);
	vec_for_each(session, &view->sessions.list) {
		__autofree char *host = session_host(session);
		__autofree char *safe = printable(host);

		fprintf(stderr, "Host %s is logged in, and will lose its disks.\n", safe);
	}
	if (!isatty(STDIN_FILENO))
		return usage_error(view->args, "add --yes to confirm");
	return user_agrees() ? EXIT_OK : fail("nothing was changed");
}

static void release(struct edit *edit)
{
	struct strings errors = {};

	/* This is how the unit stops, so it takes nothing out of the next save. */
	if (!arg_flag(edit->args, "save"))
		saved_note_stop(&edit->saved);
	scratch_clear(&errors);
	warn_with(&errors);
	driver_release();
}

static int empty(struct edit *edit)
{
	model_free(&edit->wanted);
	edit->done = release;
	edit->save_exactly = true;
	return EXIT_OK;
}

static int run_clear(const struct args *args)
{
	bool ask = !arg_flag(args, "yes") && !arg_flag(args, "dry-run");
	int status;

	tree_set_scope(NO_RESOURCE);
	status = ask ? show_run(args, VIEW_NO_LIST, confirm) : EXIT_OK;
	return status ? status : edit_run(args, empty, NULL);
}

const struct verb verb_clear = {
	.name = "clear",
	.summary = "Remove every target and its backstores; the saved file stays",
	.options = (const struct verb_option[]){
		{ "yes", NULL, "do not ask", false },
		OPTION_DRY_RUN,
		OPTION_SAVE,
		OPTION_JSON,
		{}
	},
	.run = run_clear,
};
