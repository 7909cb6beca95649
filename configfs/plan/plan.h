/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps that turn one model into another.
 *
 * There is no undo log.  A failed plan is rolled back by planning from what is
 * there now to what was there before, and a killed one is completed by planning
 * again.  Both rely on tree_read() describing every state between two steps.
 */
#ifndef CONFIGFS_PLAN_PLAN_H
#define CONFIGFS_PLAN_PLAN_H

#include "model/model.h"

enum step_op {
	STEP_MKDIR,
	STEP_RMDIR,
	STEP_MKDIR_SHARED,		/* a parent folder, which may exist already */
	STEP_RMDIR_SHARED,		/* a parent folder, if it is empty now */
	STEP_WRITE,			/* @value to the file */
	STEP_LIMIT,			/* @value, "KEY=VALUE", for the backstore at @path */
	STEP_LINK,			/* to @value */
	STEP_UNLINK,
	STEP_OPEN,			/* enable a backstore, if @value still leads to @storage */
	STEP_RESERVATIONS,		/* load those stored for the serial @value */
	STEP_ROSTER,			/* store @value, or if that is NULL remove the file */
};

struct step {
	enum step_op op;
	char *path, *value;
	struct storage storage;
	size_t change;			/* the index of the change that it is part of */
};

enum action {
	ACTION_ADD,
	ACTION_CHANGE,
	ACTION_REMOVE,
};

/* One line of the plan that the user sees. It stands for one or more steps. */
struct change {
	enum action action;
	char *text;
	char *disk;			/* the backstore that it builds or maps, or NULL */
};

/* What a plan would do to a host that is logged in. */
enum harm_kind {
	HARM_UNMAP,
	HARM_REBUILD,			/* its LUNs are removed and made again */
	HARM_SERIAL,
	HARM_ERASE,			/* a ramdisk, or a file that has lost its path */
	HARM_SHRINK,
	HARM_PROTECT,
	HARM_UNPROTECT,
	HARM_UNRESERVE,			/* only if @acl, or without one anybody, is registered */
	HARM_LOG_OUT,			/* this and the next have no @backstore */
	HARM_DRAIN,			/* only if a host has no other path */
	NR_HARM_KINDS
};

/*
 * Without a @target, a harm reaches every host that has @backstore. With one, it
 * reaches @all_hosts of that target, or those that came in through @acl, which is
 * NULL for open access. The pointers lead into the model that the plan starts from.
 */
struct harm {
	enum harm_kind kind;
	const struct backstore *backstore;
	const struct target *target;
	const struct acl *acl;
	bool all_hosts;
};

struct plan {
	VEC(struct step) steps;
	VEC(struct change) changes;
	/* These say which rescans the hosts that are logged in will need. */
	bool luns_added, luns_removed, luns_resized;
	VEC(struct harm) harms;		/* see plan/harm.h */
};

/*
 * Plans from a live model to any other.  It reads nothing, and fails if the
 * change would touch a backstore that is not ours.
 */
int plan_make(struct plan *plan, const struct model *from, const struct model *to,
	      struct strings *errors);
void plan_free(struct plan *plan);
/* The running backstore that becomes @wanted by a change of its name, or NULL. */
const struct backstore *plan_old_name(const struct model *from, const struct model *to,
				      const struct backstore *wanted);
/* Makes the one check of plan_make() for one of @to's backstores. */
int plan_check_ownership(const struct model *from, const struct model *to,
			 const struct backstore *wanted, struct strings *errors);

/* Called before each change.  Returning false stops the plan, as a failure. */
typedef bool (*plan_progress_fn)(size_t done, size_t total);

/* Runs a plan made from @from.  If a step fails, puts @from back, and says how that went. */
int plan_run(const struct plan *plan, const struct model *from, plan_progress_fn progress,
	     struct strings *errors);
/*
 * The same for a plan that was made for @wanted. If the kernel refuses a step for
 * one disk, that disk is left out as resolve_backstores() does it, and the rest is
 * completed. The reason is added to @errors, but the result is 0.
 */
int plan_run_skipping(const struct plan *plan, const struct model *from, struct model *wanted,
		      struct strings *skipped, plan_progress_fn progress, struct strings *errors);
/*
 * Stops at the first step that fails, and leaves what was done. A plan between
 * models of only a part of the tree needs this: a rollback would remove the rest.
 */
int plan_run_no_rollback(const struct plan *plan, struct strings *errors);

#endif
