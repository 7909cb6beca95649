/* SPDX-License-Identifier: GPL-2.0 */
/* A backstore's limits. They are the driver's and not LIO's, so they have no files of their own. */
#ifndef CONFIGFS_KERNEL_LIMITS_H
#define CONFIGFS_KERNEL_LIMITS_H

#include "kernel/tree_reader.h"

/* Adds the limits to the attributes of the backstores that have been read. */
void limits_read(struct tree_reader *r);
/* Writes "KEY=VALUE" for the backstore in @dir. Returns 0 or a negative errno. */
int limits_write(const char *dir, const char *setting);

#endif
