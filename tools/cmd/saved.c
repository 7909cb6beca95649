// SPDX-License-Identifier: GPL-2.0
/* Saves the running configuration, and compares it with the saved one. */
#include "cmd/outcome.h"
#include "cmd/saved.h"
#include "file/file.h"
#include "file/history_file.h"
#include "kernel/storage.h"
#include "output.h"
#include "plan/honesty.h"
#include "plan/merge.h"
#include "plan/numbers.h"
#include "plan/resolve.h"
#include "plan/suspect.h"
#include "util/sys.h"
#include "verb.h"

char *saved_path(const char *path)
{
	return path ? xstrdup(path) : sys_path(DEFAULT_FILE);
}

void saved_keep_notes(const struct saved *saved)
{
	struct strings errors = {};

	saved_write_notes(saved, &errors);
	warn_with(&errors);
}

static int keep_pending(struct model *model, const struct saved *saved, const char *path,
			const struct model *live, const struct history *history)
{
	struct strings errors = {};
	bool named = false;

	strings_extend(&errors, &saved->errors);
	if (errors.count || merge_pending(model, &saved->kept, history, &errors)) {
		fail_with(&errors);
		return fail("not saved, since that would lose what %s has; correct it, or replace it with 'srptctl save --force'",
			    path);
	}
	vec_for_each(b, &saved->kept.backstores) {
		if (!saved_is_missing(b, live))
			continue;
		print_line("Backstore \"%s\" is not running, but stays in the file until it is unexported.",
			   b->name);
		named = true;
	}
	if (!named && saved_has_pending(saved))
		print_line("What the file has and is not running stays in it; 'srptctl apply --dry-run' lists that.");
	return EXIT_OK;
}

/* These do not stop the save, but the user should hear of them before the next boot. */
static void warn_before_reboot(const struct model *model, const char *path, const char *text)
{
	struct strings errors = {};
	struct model parsed;

	vec_for_each(b, &model->backstores) {
		__autofree char *lie = false_setting(b);

		if (b->device_id && device_id_is_weak(b->device_id))
			warning("%s has no identifier of its own, so it is known only by %s; if that changes, apply will refuse it",
				b->path, b->device_id);
		if (b->stale)
			warning("%s is no longer the file that is being served, so apply will refuse it; see 'srptctl doctor'",
				b->path);
		if (lie)
			warning("apply will refuse backstore \"%s\": %s", b->name, lie);
		if (suspect_is_gateway(model, b))
			warning("apply will take backstore \"%s\" for one that other gateways serve, and turn its reservations off; if none does, set sharing=none",
				b->name);
	}
	if (file_parse(&parsed, path, text, strlen(text), &errors))
		error_add(&errors, "correct this by hand, or apply will refuse the file");
	warn_with(&errors);
	model_free(&parsed);
}

static int write_model(const struct model *model, const char *path)
{
	__autofree char *text = file_format(model);
	struct strings errors = {};

	warn_before_reboot(model, path, text);
	if (str_eq(path, "-")) {
		fputs(text, stdout);
		return EXIT_OK;
	}
	if (!store_has_text(path, text))
		outcome_add(ACTION_CHANGE, "file %s", path);
	if (store_replace(path, text, true, &errors))
		return fail_with(&errors);
	print_line("Saved in %s.", path);
	return EXIT_OK;
}

int saved_write(const char *path, bool exactly, struct saved *saved, const struct model *live,
		const struct history *history)
{
	struct saved other = {};
	struct model model;
	int status = EXIT_OK;

	resolve_for_saving(&model, live);
	if (!saved_is_default(path))
		saved_read_other(&other, saved, path);
	if (!exactly && !str_eq(path, "-"))
		status = keep_pending(&model, saved_is_default(path) ? saved : &other, path, live,
				      history);
	if (!status)
		status = write_model(&model, path);
	if (!status && !str_eq(path, "-")) {
		saved_note_save(saved, path);
		saved_keep_notes(saved);
	}
	saved_free(&other);
	model_free(&model);
	return status;
}

void saved_report(const struct saved *saved, const struct model *live)
{
	__autofree char *path = saved_path(NULL);

	if (saved_differs(saved, live))
		print_line("Not saved: run 'srptctl save' to keep this after a reboot.");
	else if (saved_has_pending(saved))
		print_line("%s has more than is running; 'srptctl apply' starts the rest.", path);
	else if (saved->exists)
		print_line("This is the configuration saved in %s.", path);
}

int saved_try(struct model *file, const struct model *live, struct plan *plan,
	      struct strings *errors)
{
	struct history history;
	int err = history_read(&history, errors);

	history_record(&history, live);
	history_inherit(&history, file);
	if (resolve_backstores(file, live, NULL, errors) ||
	    numbers_check(file, live, &history, NULL, errors) ||
	    plan_make(plan, live, file, errors))
		err = -1;
	history_free(&history);
	return err;
}
