/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the parts of the planner. */
#ifndef CONFIGFS_PLAN_PLANNER_H
#define CONFIGFS_PLAN_PLANNER_H

#include "plan/plan.h"

/* What the plan does with a running backstore. */
enum fate {
	FATE_KEEP,
	FATE_DETACH,			/* it stays, but its LUNs are removed and made again */
	FATE_REMOVE_FIRST,		/* its name or its device is needed again */
	FATE_REMOVE_LAST,
};

struct planner {
	struct plan *plan;
	const struct model *from, *to;
	enum fate *fates;		/* one for each of @from's backstores */
	const char *disk;		/* the backstore whose changes are being planned, or NULL */
};

/* Starts a change; the steps that follow belong to it. */
__printf(3, 4) void plan_change(struct planner *p, enum action kind, const char *fmt, ...);
__printf(4, 5) struct step *plan_step(struct planner *p, enum step_op op, const char *value,
				      const char *fmt, ...);
#define plan_harm(p, ...) (*vec_push(&(p)->plan->harms) = (struct harm){ .kind = __VA_ARGS__ })
/* Writes an attribute.  With a @title it is a change of its own. */
void plan_attr(struct planner *p, const char *title, const char *dir, const struct attr_def *def,
	       const char *value);
/* Writes those that differ. */
void plan_attrs(struct planner *p, const char *title, const char *dir,
		const struct attr_def *table, const struct attrs *from, const struct attrs *to);

int plan_decide_fates(struct planner *p, struct strings *errors);
enum fate plan_fate(const struct planner *p, const char *backstore);
/* Returns the folder in which a wanted backstore is, or will be made. */
char *plan_backstore_dir(const struct planner *p, const char *backstore);
/* Whether an ALUA group is removed and made again, which empties it. */
bool plan_remakes_group(const struct planner *p, const char *backstore, const char *group);

/* Whether the two agree in every setting that LIO cannot change once it has opened the storage. */
bool plan_same_storage(const struct backstore *from, const struct backstore *to);
/* Whether a running file gets another size. */
bool plan_resizes(const struct planner *p, const char *backstore);
/* Makes harms that point into @renamed point into the model that it was copied from. */
void plan_move_harms(struct plan *plan, const struct model *renamed, const struct model *from);

/*
 * The phases, in order. If the first renames anything, it puts what will then be
 * running into @renamed, and the others start from that.
 */
void plan_renames(struct planner *p, struct model *renamed);
void plan_adopt_backstores(struct planner *p);
void plan_free_luns(struct planner *p);
void plan_free_backstores(struct planner *p);
void plan_build_backstores(struct planner *p);
void plan_build_targets(struct planner *p);
void plan_prune_targets(struct planner *p);
void plan_prune_backstores(struct planner *p);
void plan_roster(struct planner *p);

#endif
