/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A resource is the targets and backstores of one file in RESOURCE_FILES, which a
 * cluster manager starts and stops. Other commands see them, and change none.
 */
#ifndef CONFIGFS_MODEL_RESOURCE_H
#define CONFIGFS_MODEL_RESOURCE_H

#include "model/model.h"

#define RESOURCE_FILES	"/etc/srpt-ng.d"
#define RESOURCE_NAME_RULE "up to 63 letters, digits and _.- that start with a letter or digit"
/* Where a resource's name is asked for, this stands for all that is in none. */
#define NO_RESOURCE	""

bool resource_name_is_valid(const char *name);
/* A resource's backstores are known by their HBA, and so from the first mkdir on. */
uint32_t resource_hba(const char *resource);
bool backstore_is_in(const struct backstore *live, const char *resource);
/* Drops the targets of others from a live model, and makes their backstores foreign. */
void resource_narrow(struct model *live, const char *resource);

/* Whether a file has any key that only a resource's file may have. */
bool resource_keys_are_used(const struct model *file);
/* Checks those keys, in a file whose serials have not been derived yet. */
void resource_validate(const struct model *file, struct strings *errors);
/* Keeps the targets of a file that are for @node, and marks them as @resource's. */
void resource_select(struct model *file, const char *resource, const char *node);

#endif
