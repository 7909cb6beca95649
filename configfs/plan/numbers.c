// SPDX-License-Identifier: GPL-2.0
/* Refuses LUN numbers that contradict the history, and works out the lines that would not. */
#include <inttypes.h>

#include "file/file.h"
#include "model/validate.h"
#include "plan/numbers.h"
#include "plan/resolve.h"

static void report_clash(const struct model *wanted, const struct clash *clash,
			 struct strings *errors)
{
	const struct lun *lun = lun_find_backstore(clash->target, clash->backstore->name);
	__autofree char *host = clash->acl ? acl_title(clash->acl) : xstrdup(clash->earlier->host);
	__autofree char *title = target_title(clash->target);
	bool renewed = str_eq(clash->earlier->name, clash->backstore->name);

	model_error(wanted, lun->line, errors,
		    "target %s: %s%s has had %s\"%s\" as LUN %" PRIu64 ", and would take \"%s\" for it",
		    title, str_eq(host, ANY_HOST) ? "any host" : "host ",
		    str_eq(host, ANY_HOST) ? "" : host, renewed ? "another disk called " : "",
		    clash->earlier->name, clash->earlier->number, clash->backstore->name);
}

/* Gives @fixed the LUNs of @target, under numbers that agree with the history. */
static void renumber_luns(struct target *fixed, const struct target *target,
			  const struct model *wanted, const struct model *live,
			  const struct history *history)
{
	const struct target *running = target_find(live, target->id, target->tpg);

	/* First the LUNs that are running, so that a new one takes none of their numbers. */
	for (int pass = 0; pass < 2; pass++) {
		vec_for_each(lun, &target->luns) {
			const struct backstore *b = backstore_find(wanted, lun->backstore);
			const struct backstore *was = backstore_find(live, lun->backstore);
			const struct lun *old =
				running ? lun_find_backstore(running, b->name) : NULL;
			bool stays = old && (b->path ? storage_eq(&b->storage, &was->storage) :
					     !was->path);
			uint64_t number;
			struct lun *copy;

			if (stays == !!pass || lun_find_backstore(fixed, b->name))
				continue;
			number = stays ? old->number : history_lun_number(history, &fixed, 1, b);
			copy = number == NO_NUMBER ? NULL : lun_add(fixed, number);
			if (copy) {
				copy->backstore = xstrdup(b->name);
				copy->alua_group = xstrdup(lun->alua_group);
			}
		}
	}
}

/* Prints the list that gives a host the disks that the file says now, if it needs one. */
static void advise_acl(struct target *fixed, const struct target *target, const struct acl *acl,
		       const struct model *wanted, const struct history *history,
		       struct strings *errors)
{
	struct acl *copy = acl_add(fixed, acl->id);
	__autofree char *host = acl_title(acl);
	__autofree char *before = file_format_mappings(acl);
	__autofree char *after = NULL;
	__autofree char *disks = NULL;
	bool renumbered = false;

	attrs_copy(&copy->attrs, &acl->attrs);
	vec_for_each(mapping, &acl->mappings) {
		const char *name = lun_find(target, mapping->lun)->backstore;
		const struct lun *lun = lun_find_backstore(fixed, name);

		if (lun && !mapping->inherited)
			mapping_add(copy, history_host_number(history, fixed, &copy, 1, lun,
							      backstore_find(wanted, name)),
				    lun->number, mapping->read_only);
	}
	vec_for_each(mapping, &copy->mappings) {
		renumbered |= mapping->number != mapping->lun;
		str_append(&disks, "%s%s", disks ? ", " : "",
			   lun_find(fixed, mapping->lun)->backstore);
	}
	after = file_format_mappings(copy);
	if (acl->all_luns ? !renumbered : str_eq(before, after))
		return;
	model_error(wanted, acl->line, errors, "and if %s %s is to have %s, give it: %s",
		    acl_kind(acl), host, disks ?: "nothing", after);
}

static void advise_target(const struct target *target, const struct model *wanted,
			  const struct model *live, const struct history *history,
			  struct strings *errors)
{
	__autofree char *title = target_title(target);
	__autofree char *line = NULL;
	struct model scratch = {};
	struct target *fixed = target_add(&scratch, target->id, target->tpg);

	attrs_copy(&fixed->attrs, &target->attrs);
	renumber_luns(fixed, target, wanted, live, history);
	line = file_format_luns(fixed);
	model_error(wanted, target->luns.item[0].line, errors,
		    "to keep the numbers, give target %s: %s", title, line);
	group_and_acl_for_each(acl, target)
		if (!acl->by_group)
			advise_acl(fixed, target, acl, wanted, history, errors);
	model_free(&scratch);
}

static bool is_served(const struct model *live, const char *name)
{
	const struct backstore *b = backstore_find(live, name);

	return b && b->exported;
}

static bool touches_served_disk(const struct clashes *clashes, const struct model *live)
{
	vec_for_each(clash, clashes)
		if (is_served(live, clash->backstore->name) ||
		    is_served(live, clash->earlier->name))
			return true;
	return false;
}

static void report(const struct clashes *clashes, const struct model *wanted,
		   const struct model *live, const struct history *history, struct strings *errors)
{
	for (size_t i = 0; i < clashes->count && i < MAX_ERRORS; i++)
		report_clash(wanted, &clashes->item[i], errors);
	vec_for_each(target, &wanted->targets) {
		bool affected = false;

		vec_for_each(clash, clashes)
			affected |= clash->target == target;
		if (affected && wanted->file)
			advise_target(target, wanted, live, history, errors);
	}
	error_add(errors, "a host that still has the old disk would write into the new one; %s --force once each has removed the old disk ('rescan-scsi-bus.sh --remove')",
		  wanted->file ? "correct the numbers, or apply with" : "use another number, or add");
}

int numbers_check(struct model *wanted, const struct model *live, const struct history *history,
		  struct strings *skipped, struct strings *errors)
{
	struct clashes clashes = {};
	struct strings names = {};
	bool refused;

	history_check(history, wanted, &clashes);
	if (clashes.count)
		report(&clashes, wanted, live, history, errors);
	refused = clashes.count && (!skipped || touches_served_disk(&clashes, live));
	vec_for_each(clash, &clashes)
		if (!refused && !strings_has(&names, clash->backstore->name))
			strings_add(&names, clash->backstore->name);
	vec_for_each(name, &names) {
		strings_add(skipped, *name);
		resolve_skip(wanted, live, *name);
	}
	strings_free(&names);
	free(clashes.item);
	return refused ? -1 : 0;
}
