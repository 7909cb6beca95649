/* SPDX-License-Identifier: GPL-2.0 */
/* Which storage gets its space back when a host discards blocks. */
#ifndef CONFIGFS_KERNEL_THIN_H
#define CONFIGFS_KERNEL_THIN_H

#include "model/model.h"

/* Whether the storage at @path is a sparse file or a thin volume that takes discards. */
bool storage_is_thin(const struct storage *storage, const char *path);

#endif
