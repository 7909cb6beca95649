// SPDX-License-Identifier: GPL-2.0
/* The "clear" verb, which removes every target so that the module can be unloaded. */
#include <unistd.h>

#include "cmd/show.h"
#include "cmd/verbs.h"
#include "file/store.h"
#include "kernel/driver.h"

/* The question is asked before the lock is taken, so that an unanswered one blocks nobody. */
static int confirm(struct view *view)
{
	__autofree char *answer = NULL;
	size_t ramdisks = 0, len = 0;
	bool yes = false;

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
	fputs("Go on? [y/N] ", stderr);
	if (getline(&answer, &len, stdin) > 0) {
		*strchrnul(answer, '\n') = '\0';
		yes = !strcasecmp(answer, "y") || !strcasecmp(answer, "yes");
	}
	return yes ? EXIT_OK : fail("nothing was changed");
}

static void release(struct edit *edit)
{
	if (arg_flag(edit->args, "save"))
		skipped_write(&(struct strings){});
	driver_release();
}

static int empty(struct edit *edit)
{
	model_free(&edit->wanted);
	edit->done = release;
	return EXIT_OK;
}

static int run_clear(const struct args *args)
{
	bool ask = !arg_flag(args, "yes") && !arg_flag(args, "dry-run");
	int status = ask ? show_run(args, 0, confirm) : EXIT_OK;

	return status ? status : edit_run(args, empty, NULL);
}

const struct verb verb_clear = {
	.name = "clear",
	.summary = "Remove every target and its backstores; the saved file stays",
	.options = (const struct verb_option[]){
		{ "yes", NULL, "do not ask", false },
		EDIT_OPTIONS
	},
	.run = run_clear,
};
