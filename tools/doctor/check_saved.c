// SPDX-License-Identifier: GPL-2.0
/* Checks that the saved configuration would apply, and that all of it is running. */
#include "cmd/saved.h"
#include "doctor.h"
#include "kernel/tree.h"

#define MAX_EVIDENCE 10

/* Returns whether it would. */
static bool check_applies(const struct machine *machine, struct saved *saved, const char *path)
{
	struct strings *errors = &saved->errors;
	struct finding *finding;
	struct plan plan = {};
	struct model file;

	model_copy(&file, &saved->file);
	if (!errors->count)
		saved_try(&file, &machine->live, &plan, errors);
	plan_free(&plan);
	model_free(&file);
	if (!errors->count)
		return true;
	finding = report_add(machine->report, LEVEL_ERROR, "saved-invalid",
			     "%s does not apply in full", path);
	for (size_t i = 0; i < errors->count && i < MAX_EVIDENCE; i++)
		say_evidence(finding, "%s", errors->item[i]);
	say_next(finding, "Correct that before the next boot. 'srptctl check' lists every error.");
	return false;
}

static void say_apply(struct finding *finding, const struct machine *machine,
		      const struct saved *saved, bool applies)
{
	if (!finding)
		return;
	say_next(finding, "%spply the file. If that is no longer wanted, 'srptctl save --force' drops all that is not running.",
		 applies ? "A" : "Correct the fault, and a");
	/* An apply would undo what is unsaved, and a save keeps what is pending. */
	if (applies)
		say_command(finding, "%ssrptctl apply",
			    saved_differs(saved, &machine->live) ? "srptctl save && " : "");
}

static void check_pending(const struct machine *machine, const struct saved *saved,
			  const char *path, bool applies)
{
	struct finding *finding;

	vec_for_each(b, &saved->kept.backstores) {
		if (!saved_is_missing(b, &machine->live))
			continue;
		finding = report_add(machine->report, LEVEL_ERROR, "disk-missing",
				     "the saved disk %s is not running", b->name);
		say_evidence(finding, "%s:%u has it, and no command has removed it.", path,
			     b->line);
		say_apply(finding, machine, saved, applies);
	}
	if (report_has(machine->report, "disk-missing") || !saved_has_pending(saved))
		return;
	finding = report_add(machine->report, LEVEL_WARNING, "saved-not-applied",
			     "%s has more than is running", path);
	say_evidence(finding, "It has targets, hosts, LUNs or settings that no command has removed. 'srptctl apply --dry-run' lists them.");
	say_apply(finding, machine, saved, applies);
}

static void check_file(const struct machine *machine)
{
	__autofree char *path = saved_path(NULL);
	struct saved saved;
	bool applies;

	saved_read(&saved, &machine->live);
	applies = !saved.exists || check_applies(machine, &saved, path);
	/* Without our driver nothing of the file runs, and that has its own finding. */
	if (machine->live.driver == DRIVER_OURS)
		check_pending(machine, &saved, path, applies);
	saved_free(&saved);
}

void check_saved(const struct machine *machine)
{
	struct machine plain = *machine;

	tree_copy_plain(&plain.live, &machine->live);
	check_file(&plain);
	model_free(&plain.live);
}
