// SPDX-License-Identifier: GPL-2.0
/* Takes a verb's change through checking, planning, running and reporting. */
#include <signal.h>
#include <unistd.h>

#include "cmd/edit.h"
#include "cmd/saved.h"
#include "file/store.h"
#include "kernel/driver.h"
#include "kernel/session.h"
#include "kernel/tree.h"
#include "model/derive.h"
#include "model/validate.h"
#include "output.h"
#include "plan/resolve.h"

/* A plan with fewer changes ends too soon to need a progress counter. */
#define MIN_CHANGES_FOR_PROGRESS 200

const struct verb_option edit_options[] = { EDIT_OPTIONS };

static volatile sig_atomic_t interrupted;

int take_lock(void)
{
	struct strings errors = {};
	int busy = store_lock(false, &errors);

	if (busy > 0) {
		fputs("srptctl: waiting for another srptctl to finish\n", stderr);
		busy = store_lock(true, &errors);
	}
	return busy ? fail_with(&errors) : EXIT_OK;
}

static void note_signal(int number)
{
	interrupted = number;
}

/* From here on, a signal means "roll back", and a closed pipe stops nothing. */
static void catch_signals(void)
{
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
}

/* A terminal gets a counter that is overwritten; a log gets ten lines. */
static bool show_progress(size_t done, size_t total)
{
	size_t percent = (done + 1) * 100 / total, before = done * 100 / total;

	if (total < MIN_CHANGES_FOR_PROGRESS || percent == before)
		return !interrupted;
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "srptctl: change %zu of %zu%c", done + 1, total,
			done + 1 < total ? '\r' : '\n');
	else if (percent % 10 == 0)
		fprintf(stderr, "srptctl: change %zu of %zu\n", done + 1, total);
	return !interrupted;
}

static void print_plan(const struct plan *plan)
{
	static const struct {
		const char *sign;
		enum colour colour;
	} marks[] = {
		[ACTION_ADD] = { "+", COLOUR_GREEN },
		[ACTION_CHANGE] = { "~", COLOUR_YELLOW },
		[ACTION_REMOVE] = { "-", COLOUR_RED },
	};

	vec_for_each(change, &plan->changes) {
		print_coloured(marks[change->action].colour, marks[change->action].sign);
		print_line(" %s", change->text);
	}
	if (!plan->changes.count)
		puts("Nothing to change.");
	fflush(stdout);
}

static void print_rescan(const struct plan *plan)
{
	if (!plan->luns_added && !plan->luns_removed && !plan->luns_resized)
		return;
	puts("\nOn initiators that are logged in already, run:");
	if (plan->luns_removed)
		puts("  rescan-scsi-bus.sh --remove");
	if (plan->luns_resized)
		puts("  rescan-scsi-bus.sh --resize");
	if (plan->luns_added)
		puts("  for h in /sys/class/srp_host/*; do echo '- - -' > /sys/class/scsi_host/${h##*/}/scan; done");
}

/* A backstore that would be detached while a host that is logged in has it, or NULL. */
static const char *detached_under_host(const struct edit *edit)
{
	const char *found = NULL;
	struct sessions sessions;

	sessions_read(&sessions, &edit->live);
	vec_for_each(session, &sessions.list)
		vec_for_each(name, &edit->plan.detached)
			if (session_uses(session, *name))
				found = *name;
	sessions_free(&sessions);
	return found;
}

static int prepare(struct edit *edit)
{
	struct strings errors = {};
	const char *in_use;

	derive_serials(&edit->wanted, &errors);
	if (errors.count || validate(&edit->wanted, &errors) ||
	    resolve_backstores(&edit->wanted, &edit->live, edit->skipped, &errors))
		return fail_with(&errors);
	warn_with(&errors);
	if (plan_make(&edit->plan, &edit->live, &edit->wanted, &errors))
		return fail_with(&errors);
	in_use = detached_under_host(edit);
	if (in_use && !edit->may_detach)
		return fail("LIO makes this change only while backstore \"%s\" has no LUNs, and hosts are using it; log them out, or disable the target",
			    in_use);
	if (in_use)
		warning("hosts are using backstore \"%s\", and lose it for a moment: LIO makes this change only while it has no LUNs",
			in_use);
	return EXIT_OK;
}

/* Only removing things also works under the in-tree driver, so that it can be unloaded. */
static bool needs_our_driver(const struct edit *edit)
{
	vec_for_each(change, &edit->plan.changes)
		if (change->action == ACTION_ADD)
			return true;
	return edit->wanted.targets.count || edit->wanted.rdma_cm_port;
}

static int carry_out(struct edit *edit)
{
	struct strings errors = {};

	if (!edit->plan.steps.count) {
		print_plan(&edit->plan);
		return EXIT_OK;
	}
	if (needs_our_driver(edit) && driver_start(&edit->live, &errors))
		return fail_with(&errors);
	catch_signals();
	print_plan(&edit->plan);
	return plan_run(&edit->plan, &edit->live, show_progress, &errors) ? fail_with(&errors) :
									    EXIT_OK;
}

static int conclude(struct edit *edit)
{
	if (edit->done)
		edit->done(edit);
	print_rescan(&edit->plan);
	if (edit->skipped && edit->skipped->count)
		return EXIT_FINDINGS;
	if (arg_flag(edit->args, "save"))
		return saved_write(NULL, false, true);
	saved_report(edit->wanted.file);
	return EXIT_OK;
}

int edit_run(const struct args *args, int (*modify)(struct edit *edit), void *context)
{
	struct edit edit = { .args = args, .context = context };
	bool dry_run = arg_flag(args, "dry-run");
	struct strings errors = {};
	int status = take_lock();

	if (!status && tree_read(&edit.live, &errors))
		status = fail_with(&errors);
	if (!status) {
		tree_copy_finished(&edit.wanted, &edit.live);
		status = modify(&edit);
	}
	if (!status)
		status = prepare(&edit);
	if (!status && dry_run)
		print_plan(&edit.plan);
	else if (!status)
		status = carry_out(&edit);
	if ((status || dry_run) && edit.new_file)
		unlink(edit.new_file);
	if (!status && !dry_run)
		status = conclude(&edit);
	free(edit.new_file);
	plan_free(&edit.plan);
	model_free(&edit.wanted);
	model_free(&edit.live);
	return status;
}
