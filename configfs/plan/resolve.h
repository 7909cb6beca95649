/* SPDX-License-Identifier: GPL-2.0 */
/* Between what a file says and the devices that this machine has. */
#ifndef CONFIGFS_PLAN_RESOLVE_H
#define CONFIGFS_PLAN_RESOLVE_H

#include "model/model.h"

/*
 * Finds the storage of each backstore that did not come from the kernel, and
 * checks that it exists, is the one meant, and is free.
 *
 * With @skipped, one that fails is named there, and left as it is in @live: out
 * of the model, or running unchanged.  The reasons are still added to @errors,
 * but the result is 0.
 */
int resolve_backstores(struct model *model, const struct model *live, struct strings *skipped,
		       struct strings *errors);

/* Our part of a live model, with the paths and device IDs that will find it again. */
void resolve_for_saving(struct model *saved, const struct model *live);

/*
 * Copies a backstore that cannot run just now from an @earlier model, with its
 * LUNs and, for the hosts that are still allowed, its mappings.  A number that
 * another disk has taken meanwhile gives way to the next free one.  Returns
 * false if one of its targets is gone.
 */
bool resolve_carry_over(struct model *saved, const struct model *earlier,
			const struct backstore *backstore);

#endif
