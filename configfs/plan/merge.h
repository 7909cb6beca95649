/* SPDX-License-Identifier: GPL-2.0 */
/* The running configuration together with what is saved but pending. */
#ifndef CONFIGFS_PLAN_MERGE_H
#define CONFIGFS_PLAN_MERGE_H

#include "plan/history.h"

/*
 * Adds to @model whatever @kept has and it lacks. Where both have something, @model
 * wins. A LUN whose number has been taken gets one from @history. It fails if two
 * different disks would have one name, or one disk two names.
 */
int merge_pending(struct model *model, const struct model *kept, const struct history *history,
		  struct strings *errors);

#endif
