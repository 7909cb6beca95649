// SPDX-License-Identifier: GPL-2.0
/* Runs a plan.  Nothing else writes targets or backstores to configfs. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/limits.h"
#include "kernel/log.h"
#include "kernel/storage.h"
#include "kernel/tree.h"
#include "model/sharing.h"
#include "plan/plan.h"
#include "plan/resolve.h"
#include "util/sys.h"

/* LIO stores reservations that should outlive a power cut, but leaves reloading them to us. */
static int load_reservations(const struct step *step)
{
	__autofree char *dbroot = sys_read(LIO_DIR "/dbroot");
	__autofree char *text = dbroot ? sys_read("%s/pr/aptpl_%s", dbroot, step->value) : NULL;
	__autofree char *entry = NULL;
	struct strings lines = {};
	int err = 0;

	strings_split(&lines, text ? text : "", "\n");
	vec_for_each(line, &lines) {
		if (str_after(*line, "PR_REG_START:"))
			str_set(&entry, "");
		else if (!str_after(*line, "PR_REG_END:"))
			str_append(&entry, "%s,", *line);
		else if (entry && !err)
			err = sys_write(entry, "%s", step->path);
	}
	strings_free(&lines);
	return err;
}

static int store_roster(const char *path, const char *text)
{
	struct strings errors = {};
	int err;

	if (!text)
		return unlink(path) && errno != ENOENT ? -errno : 0;
	err = sys_make_dirs(RUN_DIR);
	if (!err && store_replace(path, text, false, &errors))
		err = -EIO;
	strings_free(&errors);
	return err;
}

static int run_step(const struct step *step)
{
	__autofree char *path = sys_path("%s", step->path);
	__autofree char *destination = NULL;

	switch (step->op) {
	case STEP_MKDIR:
		return mkdir(path, 0755) ? -errno : 0;
	case STEP_RMDIR:
		return rmdir(path) ? -errno : 0;
	case STEP_MKDIR_SHARED:
		return mkdir(path, 0755) && errno != EEXIST ? -errno : 0;
	case STEP_RMDIR_SHARED:
		return rmdir(path) && errno != ENOTEMPTY ? -errno : 0;
	case STEP_WRITE:
		return sys_write(step->value, "%s", step->path);
	case STEP_LIMIT:
		return limits_write(step->path, step->value);
	case STEP_LINK:
		destination = sys_path("%s", step->value);
		return symlink(destination, path) ? -errno : 0;
	case STEP_UNLINK:
		return unlink(path) ? -errno : 0;
	case STEP_OPEN:
		/*
		 * The path may have changed since it was checked, and LIO would
		 * create a missing file.
		 */
		if (step->value && !storage_is_at(&step->storage, step->value))
			return -ESTALE;
		return sys_write("1", "%s", step->path);
	case STEP_RESERVATIONS:
		return load_reservations(step);
	case STEP_ROSTER:
		return store_roster(path, step->value);
	}
	return -EINVAL;
}

static void report(const struct plan *plan, const struct step *step, int err, int log_fd,
		   struct strings *errors)
{
	static const char *const verbs[] = {
		[ACTION_ADD] = "add",
		[ACTION_CHANGE] = "change",
		[ACTION_REMOVE] = "remove",
	};
	const struct change *change = &plan->changes.item[step->change];
	const char *reason = strerror(-err);

	if (step->op == STEP_OPEN && err == -ESTALE)
		reason = "its path no longer leads to the same disk";
	else if (step->op == STEP_WRITE && err == -ENOENT)
		reason = "this kernel has no such setting";
	error_add(errors, "cannot %s %s: %s (%s)", verbs[change->action], change->text, reason,
		  step->path);
	kernel_log_report(log_fd, step->path, errors);
}

/*
 * Returns how many steps ran before the first failure. Without @culprit it goes on
 * after a failure. With it, it stops, and names the disk that the step was for.
 */
static size_t run_steps(const struct plan *plan, plan_progress_fn progress, char **culprit,
			struct strings *errors)
{
	size_t good = plan->steps.count, change = SIZE_MAX, failed_change = SIZE_MAX;
	int log_fd = kernel_log_open();

	for (size_t i = 0; i < plan->steps.count && (!culprit || good > i); i++) {
		const struct step *step = &plan->steps.item[i];
		int err;

		if (step->change != change && progress &&
		    !progress(step->change, plan->changes.count)) {
			error_add(errors, "interrupted");
			good = i;
			break;
		}
		change = step->change;
		kernel_log_skip(log_fd);
		err = change == failed_change ? 0 : run_step(step);
		if (err) {
			report(plan, step, err, log_fd, errors);
			if (culprit)
				str_set(culprit, plan->changes.item[change].disk);
			failed_change = change;
			good = good < i ? good : i;
		}
	}
	if (log_fd >= 0)
		close(log_fd);
	return good;
}

static int roll_back(const struct model *earlier, struct strings *errors)
{
	struct model now, wanted;
	struct plan plan = {};
	int err;

	tree_copy_finished(&wanted, earlier);
	err = tree_read(&now, errors);
	if (!err)
		err = plan_make(&plan, &now, &wanted, errors);
	if (!err && run_steps(&plan, NULL, NULL, errors) < plan.steps.count)
		err = -1;
	vec_for_each(backstore, &wanted.backstores) {
		const struct backstore *twin = backstore_find(&now, backstore->name) ?:
					       plan_old_name(&now, &wanted, backstore);

		if (backstore->type == BACKSTORE_RAMDISK &&
		    (!twin || twin->incomplete || twin->size_bytes != backstore->size_bytes))
			error_add(errors, "ramdisk %s had been removed; its data is gone",
				  backstore->name);
	}
	plan_free(&plan);
	model_free(&wanted);
	model_free(&now);
	return err;
}

/*
 * Leaves *@culprit out, and plans and runs the rest, which also removes what was
 * half made of it. Returns whether that worked; *@culprit is the next, if any.
 */
static bool run_without(char **culprit, const struct model *from, struct model *wanted,
			plan_progress_fn progress, struct strings *errors)
{
	struct plan plan = {};
	struct model now;
	bool done;

	resolve_skip(wanted, from, *culprit);
	str_set(culprit, NULL);
	done = !tree_read(&now, errors) && !plan_make(&plan, &now, wanted, errors) &&
	       run_steps(&plan, progress, culprit, errors) == plan.steps.count;
	plan_free(&plan);
	model_free(&now);
	return done;
}

int plan_run_skipping(const struct plan *plan, const struct model *from, struct model *wanted,
		      struct strings *skipped, plan_progress_fn progress, struct strings *errors)
{
	__autofree char *culprit = NULL;
	size_t good = run_steps(plan, progress, &culprit, errors);

	if (good == plan->steps.count)
		return 0;
	while (skipped && culprit && !strings_has(skipped, culprit)) {
		strings_add(skipped, culprit);
		if (run_without(&culprit, from, wanted, progress, errors))
			return 0;
		good++;
	}
	if (!good)
		return error_add(errors, "nothing was changed");
	if (roll_back(from, errors))
		return error_add(errors, "the earlier configuration is only partly back; 'srptctl status' shows what runs, and 'srptctl apply' brings back what was saved");
	return error_add(errors, "the earlier configuration is back in place");
}

int plan_run(const struct plan *plan, const struct model *from, plan_progress_fn progress,
	     struct strings *errors)
{
	return plan_run_skipping(plan, from, NULL, NULL, progress, errors);
}

int plan_run_no_rollback(const struct plan *plan, struct strings *errors)
{
	__autofree char *culprit = NULL;

	return run_steps(plan, NULL, &culprit, errors) == plan->steps.count ? 0 : -1;
}

void tree_note_files(struct model *live, const struct model *wanted)
{
	vec_for_each(b, &live->backstores) {
		const struct backstore *twin = backstore_find(wanted, b->name);
		const char *id = twin && twin->device_id ? twin->device_id : b->device_id;
		__autofree char *alias = NULL;

		if (!b->storage.inode || !id || !backstore_is_ours(b) || b->other_fabric ||
		    (b->id_noted && str_eq(id, b->device_id)))
			continue;
		alias = tree_alias(b, b->marked, id, sharing_of(b));
		/* Without the note, only a later replacement of the file goes unnoticed. */
		b->id_noted = !sys_write(alias, CORE_DIR "/%s/alias", b->dir);
		if (id != b->device_id)
			str_set(&b->device_id, id);
	}
}
