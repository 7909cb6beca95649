// SPDX-License-Identifier: GPL-2.0
/* Saves the running configuration, and compares it with the saved one. */
#include <unistd.h>

#include "cmd/saved.h"
#include "file/file.h"
#include "file/store.h"
#include "kernel/storage.h"
#include "kernel/tree.h"
#include "output.h"
#include "plan/plan.h"
#include "plan/resolve.h"
#include "util/sys.h"
#include "verb.h"

char *saved_path(const char *path)
{
	return path ? xstrdup(path) : sys_path(DEFAULT_FILE);
}

/* What the last apply had to leave out stays in the file that is about to be replaced. */
static int keep_skipped(struct model *saved, const char *path)
{
	struct strings skipped = {}, errors = {};
	struct model earlier = {};
	int status = EXIT_OK;

	skipped_read(&skipped);
	if (skipped.count)
		file_read(&earlier, path, &errors);
	vec_for_each(name, &skipped) {
		const struct backstore *b = backstore_find(&earlier, *name);

		if (backstore_find(saved, *name) || (!b && !errors.count))
			continue;
		if (errors.count || !resolve_carry_over(saved, &earlier, b))
			status = fail("not saved: backstore \"%s\" was left out of the last apply, and cannot be kept in %s because %s; apply again, or drop it with 'srptctl save --force'",
				      *name, path,
				      errors.count ? "that file has errors" : "its target is gone");
		else
			warning("backstore \"%s\" was left out of the last apply, but stays in the file; 'srptctl save --force' drops it",
				*name);
	}
	model_free(&earlier);
	strings_free(&errors);
	strings_free(&skipped);
	return status;
}

/* These do not stop the save, but the user should hear of them before the next boot. */
static void warn_before_reboot(const struct model *saved, const char *path, const char *text)
{
	struct strings errors = {};
	struct model parsed;

	vec_for_each(b, &saved->backstores)
		if (b->device_id && device_id_is_weak(b->device_id))
			warning("%s has no identifier of its own, so it is known only by %s; if that changes, apply will refuse it",
				b->path, b->device_id);
	if (file_parse(&parsed, path, text, strlen(text), &errors))
		error_add(&errors, "correct this by hand, or apply will refuse the file");
	warn_with(&errors);
	model_free(&parsed);
}

static int write_model(const struct model *saved, const char *path)
{
	__autofree char *text = file_format(saved);
	struct strings errors = {};

	warn_before_reboot(saved, path, text);
	if (str_eq(path, "-")) {
		fputs(text, stdout);
		return EXIT_OK;
	}
	if (store_replace(path, text, true, &errors))
		return fail_with(&errors);
	print_line("Saved in %s.", path);
	return EXIT_OK;
}

int saved_write(const char *given_path, bool forced, bool edited)
{
	__autofree char *path = saved_path(given_path);
	bool careful = !forced && !str_eq(path, "-") && !access(path, F_OK);
	struct model live, saved = {};
	struct strings errors = {};
	int status = EXIT_OK;

	if (tree_read(&live, &errors))
		status = fail_with(&errors);
	else if (careful && !live.registered && !edited)
		status = fail("nothing is configured, so saving would empty %s; 'srptctl apply' loads it, and 'srptctl save --force' empties it",
			      path);
	else
		resolve_for_saving(&saved, &live);
	if (!status && careful)
		status = keep_skipped(&saved, path);
	if (!status)
		status = write_model(&saved, path);
	if (!status && forced && !given_path)
		skipped_write(&(struct strings){});
	model_free(&saved);
	model_free(&live);
	return status;
}

/*
 * "apply" leaves an ATTR_PROBED attribute alone if the file omits it, but a reboot
 * resets it. So the comparison uses the defaults.
 */
static void assume_fresh_boot(struct model *saved, const struct model *live)
{
	vec_for_each(b, &saved->backstores) {
		const struct backstore *running = backstore_find(live, b->name);

		if (running)
			attrs_copy(&b->initial, &running->initial);
	}
}

static bool matches_file(const char *path)
{
	struct model live = {}, saved = {};
	struct strings errors = {};
	struct plan plan = {};
	bool same = !file_read(&saved, path, &errors) && !tree_read(&live, &errors) &&
		    !resolve_backstores(&saved, &live, NULL, &errors);

	if (same) {
		assume_fresh_boot(&saved, &live);
		same = !plan_make(&plan, &live, &saved, &errors) && !plan.steps.count;
	}
	plan_free(&plan);
	model_free(&saved);
	model_free(&live);
	strings_free(&errors);
	return same;
}

void saved_report(const char *applied)
{
	__autofree char *path = saved_path(NULL);

	if (str_eq(applied, path) || matches_file(path))
		print_line("This is the configuration saved in %s.", path);
	else
		puts("Not saved: run 'srptctl save' to keep this after a reboot.");
}
