// SPDX-License-Identifier: GPL-2.0
/* Takes a verb's change through checking, planning, running and reporting. */
#include <signal.h>
#include <unistd.h>

#include "cmd/guard.h"
#include "cmd/outcome.h"
#include "cmd/saved.h"
#include "file/history_file.h"
#include "kernel/driver.h"
#include "kernel/tree.h"
#include "model/derive.h"
#include "model/keys.h"
#include "model/resource.h"
#include "model/roster.h"
#include "model/validate.h"
#include "output.h"
#include "plan/merge.h"
#include "plan/numbers.h"
#include "plan/resolve.h"
#include "plan/scope.h"

/* A plan with fewer changes ends too soon to need a progress counter. */
#define MIN_CHANGES_FOR_PROGRESS 200

const struct verb_option edit_options[] = { EDIT_OPTIONS };

static volatile sig_atomic_t interrupted;

int take_lock(void)
{
	struct strings errors = {};
	int busy = store_lock(false, &errors);

	tree_set_scope(NO_RESOURCE);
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

static void print_plan(const struct edit *edit)
{
	static const struct {
		const char *sign;
		enum colour colour;
	} marks[] = {
		[ACTION_ADD] = { "+", COLOUR_GREEN },
		[ACTION_CHANGE] = { "~", COLOUR_YELLOW },
		[ACTION_REMOVE] = { "-", COLOUR_RED },
	};

	vec_for_each(change, &edit->plan.changes) {
		outcome_add(change->action, "%s", change->text);
		if (arg_flag(edit->args, "json"))
			continue;
		print_coloured(marks[change->action].colour, marks[change->action].sign);
		print_line(" %s", change->text);
	}
	if (!edit->plan.changes.count)
		print_line("Nothing to change.");
	fflush(stdout);
}

static void print_rescan(const struct plan *plan)
{
	if (!plan->luns_added && !plan->luns_removed && !plan->luns_resized)
		return;
	print_line("%s", "");
	print_line("On initiators that are logged in already, run:");
	if (plan->luns_removed)
		print_line("  rescan-scsi-bus.sh --remove");
	if (plan->luns_resized)
		print_line("  rescan-scsi-bus.sh --resize");
	if (plan->luns_added)
		print_line("  for h in /sys/class/srp_host/*; do echo '- - -' > /sys/class/scsi_host/${h##*/}/scan; done");
}

const struct model *edit_whole(struct edit *edit)
{
	struct strings errors = {};

	if (edit->whole)
		return edit->whole;
	edit->whole = xzalloc(sizeof(*edit->whole));
	tree_copy_finished(edit->whole, &edit->live);
	/* Two disks with one name matter only to a save, which reports them. */
	merge_pending(edit->whole, &edit->saved.kept, &edit->history, &errors);
	strings_free(&errors);
	return edit->whole;
}

void edit_remove(struct edit *edit, void (*remove)(struct model *model, const struct args *args))
{
	struct strings left = {};
	struct model kept;

	remove(&edit->wanted, edit->args);
	model_copy(&kept, &edit->saved.kept);
	keys_add_model(&edit->forgotten, &kept);
	remove(&kept, edit->args);
	keys_add_model(&left, &kept);
	keys_remove(&edit->forgotten, &left);
	strings_free(&left);
	model_free(&kept);
}

void edit_exists(struct edit *edit, const char *fmt, ...)
{
	va_list ap;

	free(edit->unless_unchanged);
	va_start(ap, fmt);
	edit->unless_unchanged = xvasprintf(fmt, ap);
	va_end(ap);
}

/* What an interrupted run has left half made is removed by any plan, so that does not count. */
static bool changes_anything(const struct edit *edit)
{
	struct strings errors = {};
	struct model finished;
	struct plan plan;
	bool changes;

	tree_copy_finished(&finished, &edit->live);
	changes = plan_make(&plan, &finished, &edit->wanted, &errors) || plan.changes.count;
	plan_free(&plan);
	model_free(&finished);
	strings_free(&errors);
	return changes;
}

static int begin(struct edit *edit)
{
	struct strings errors = {};

	if (take_lock())
		return EXIT_FAILED;
	if (tree_read(&edit->live, &errors))
		return fail_with(&errors);
	tree_copy_finished(&edit->wanted, &edit->live);
	saved_read(&edit->saved, &edit->live);
	history_read(&edit->history, &edit->history_errors);
	/* Other programs, and earlier releases, give out numbers without recording them. */
	history_record(&edit->history, &edit->live);
	history_assume(&edit->history, &edit->saved.kept, &edit->live);
	return EXIT_OK;
}

static bool adds_anything(const struct plan *plan)
{
	vec_for_each(change, &plan->changes)
		if (change->action == ACTION_ADD)
			return true;
	return false;
}

static void follow_renames(struct edit *edit)
{
	vec_for_each(b, &edit->wanted.backstores) {
		const struct backstore *old = plan_old_name(&edit->live, &edit->wanted, b);

		if (old)
			history_rename(&edit->history, old, b->name);
	}
}

static int prepare(struct edit *edit)
{
	bool forced = arg_flag(edit->args, "force");
	struct strings errors = {};

	roster_settle(&edit->wanted);
	history_inherit(&edit->history, &edit->wanted);
	derive_serials(&edit->wanted, &errors);
	follow_renames(edit);
	if (edit->unless_unchanged && !errors.count && changes_anything(edit))
		return fail("%s", edit->unless_unchanged);
	if (errors.count || validate(&edit->wanted, &errors) ||
	    scope_check(&edit->wanted, &edit->live, NO_RESOURCE, &errors) ||
	    resolve_backstores(&edit->wanted, &edit->live, edit->skipped, &errors) ||
	    (!forced && numbers_check(&edit->wanted, &edit->live, &edit->history, edit->skipped,
				      &errors)) ||
	    plan_make(&edit->plan, &edit->live, &edit->wanted, &errors))
		return fail_with(&errors);
	warn_with(&errors);
	if (edit->history_errors.count && adds_anything(&edit->plan))
		return fail_with(&edit->history_errors);
	return guard_check(edit);
}

/* A history that could not be read is left as it is, for somebody to repair. */
static int record_numbers(struct edit *edit, const struct model *model, struct strings *errors)
{
	history_record(&edit->history, model);
	return edit->history_errors.count ? 0 : history_write(&edit->history, errors);
}

/* Only removing things also works under the in-tree driver, so that it can be unloaded. */
static bool needs_our_driver(const struct edit *edit)
{
	return adds_anything(&edit->plan) || edit->wanted.targets.count ||
	       edit->wanted.rdma_cm_port;
}

static int run_plan(struct edit *edit)
{
	struct strings errors = {};
	struct saved notes = edit->saved;

	/* If this process is killed, what it leaves half done must not pass for removed. */
	notes.running = (struct strings){};
	saved_keep_notes(&notes);
	catch_signals();
	print_plan(edit);
	if (plan_run_skipping(&edit->plan, &edit->live, &edit->wanted, edit->skipped, show_progress,
			      &errors)) {
		record_numbers(edit, &edit->live, &errors);
		return fail_with(&errors);
	}
	warn_with(&errors);
	return EXIT_OK;
}

static int carry_out(struct edit *edit)
{
	struct strings errors = {};

	if (edit->plan.steps.count && needs_our_driver(edit) && driver_start(&edit->live, &errors))
		return fail_with(&errors);
	/*
	 * The numbers are recorded before a host can see them. A full disk must keep
	 * nothing from being removed, though, nor the saved targets from starting.
	 */
	if (record_numbers(edit, &edit->wanted, &errors) && adds_anything(&edit->plan) &&
	    !edit->skipped)
		return fail_with(&errors);
	warn_with(&errors);
	if (edit->plan.steps.count)
		return run_plan(edit);
	print_plan(edit);
	return EXIT_OK;
}

static bool applies_default_file(const struct edit *edit)
{
	return edit->wanted.file && saved_is_default(edit->wanted.file);
}

/* @now is what runs after the change. */
static int keep_state(struct edit *edit, struct model *now)
{
	__autofree char *path = saved_path(NULL);
	struct strings errors = {};

	tree_note_files(now, &edit->wanted);
	known_devices_update(&edit->wanted, &errors);
	warn_with(&errors);
	keys_add(&edit->saved.removed, &edit->forgotten, &(struct strings){});
	saved_note_running(&edit->saved, now);
	saved_keep_notes(&edit->saved);
	if (edit->skipped && edit->skipped->count)
		return EXIT_FINDINGS;
	if (arg_flag(edit->args, "save"))
		return saved_write(path, edit->save_exactly, &edit->saved, now, &edit->history);
	if (applies_default_file(edit))
		print_line("This is the configuration saved in %s.", path);
	else
		saved_report(&edit->saved, now);
	return EXIT_OK;
}

static int conclude(struct edit *edit)
{
	/* Reading every setting again takes long, and only a save or a comparison needs them. */
	bool compares = edit->saved.exists && !applies_default_file(edit);
	struct strings errors = {};
	struct model now;
	int status;

	guard_report(edit);
	if (edit->done)
		edit->done(edit);
	print_rescan(&edit->plan);
	if (compares || arg_flag(edit->args, "save"))
		tree_read(&now, &errors);
	else
		tree_read_brief(&now, &errors);
	status = errors.count ? fail_with(&errors) : keep_state(edit, &now);
	model_free(&now);
	return status;
}

static void edit_free(struct edit *edit)
{
	if (edit->whole)
		model_free(edit->whole);
	free(edit->whole);
	free(edit->new_file);
	free(edit->unless_unchanged);
	strings_free(&edit->forgotten);
	impacts_free(&edit->impacts);
	plan_free(&edit->plan);
	strings_free(&edit->history_errors);
	history_free(&edit->history);
	saved_free(&edit->saved);
	model_free(&edit->wanted);
	model_free(&edit->live);
}

static int attempt(struct edit *edit, int (*modify)(struct edit *edit))
{
	bool dry_run = is_dry_run(edit->args);
	int status = begin(edit) ?: modify(edit) ?: prepare(edit);

	if (!status && dry_run)
		print_plan(edit);
	else if (!status)
		status = carry_out(edit);
	if ((status || dry_run) && edit->new_file)
		unlink(edit->new_file);
	if (!status && !dry_run)
		status = conclude(edit);
	/* Only "apply" has these, and both are findings that a script acts on. */
	if (!status && ((arg_flag(edit->args, "check") && edit->plan.changes.count) ||
			(edit->skipped && edit->skipped->count)))
		status = EXIT_FINDINGS;
	edit_free(edit);
	return status;
}

/*
 * A question is asked without the lock, so that an unanswered one blocks nobody.
 * The change is then planned afresh, and runs only if its harms are still the same.
 */
int edit_run(const struct args *args, int (*modify)(struct edit *edit), void *context)
{
	struct edit edit = {};
	int status;

	outcome_begin(args);
	do {
		edit = (struct edit){ .args = args, .context = context, .question = edit.question };
		status = attempt(&edit, modify);
		store_unlock();
	} while (status == GUARD_ASKS && user_agrees());
	free(edit.question);
	return outcome_end(args, status == GUARD_ASKS ? fail("nothing was changed") : status);
}
