/* SPDX-License-Identifier: GPL-2.0 */
/* What tells a regular file from another that later has its path. */
#ifndef CONFIGFS_KERNEL_FILE_ID_H
#define CONFIGFS_KERNEL_FILE_ID_H

#include "util/base.h"

/* The device_id of a file that is known by its path alone. */
#define FILE_ID_PATH	"path"

/*
 * Returns the file's inode number and time of birth as "file:...", FILE_ID_PATH if
 * its file system does not keep inode numbers, or NULL if there is no such file.
 */
char *file_id(const char *path);
bool file_has_id(const char *path, const char *id);
/* Whether @id has the form of a file's, and not of a block device's. */
bool is_file_id(const char *id);

#endif
