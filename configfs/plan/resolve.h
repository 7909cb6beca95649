/* SPDX-License-Identifier: GPL-2.0 */
/* Between what a file says and the devices that this machine has. */
#ifndef CONFIGFS_PLAN_RESOLVE_H
#define CONFIGFS_PLAN_RESOLVE_H

#include "model/model.h"

/*
 * Finds the storage of each backstore that did not come from the kernel, and
 * checks that it exists, is the one meant, is free, and is what its settings say.
 *
 * With @skipped, one that fails is named there, and left as it is in @live: out
 * of the model, or running unchanged.  The reasons are still added to @errors,
 * but the result is 0.
 */
int resolve_backstores(struct model *model, const struct model *live, struct strings *skipped,
		       struct strings *errors);
/* Leaves one more backstore of @model as it is in @live. */
void resolve_skip(struct model *model, const struct model *live, const char *name);
/* Whether a backstore from a file means the @storage that is at @path. */
bool resolve_describes(const struct backstore *saved, const struct storage *storage,
		       const char *path);

/* Our part of a live model, with the paths and device IDs that will find it again. */
void resolve_for_saving(struct model *saved, const struct model *live);
/* Fills in what a file leaves to the machine as a reboot would, and opens no device. */
void resolve_for_comparing(struct model *saved, const struct model *live);

#endif
