/* SPDX-License-Identifier: GPL-2.0 */
/* configfs refuses a change with an errno alone. The reason is in the kernel's log. */
#ifndef CONFIGFS_KERNEL_LOG_H
#define CONFIGFS_KERNEL_LOG_H

#include "util/base.h"

/* Returns a descriptor for the functions below, which also take the -1 of a failure. */
int kernel_log_open(void);
/* Skips all that has been logged so far. Call it just before a change. */
void kernel_log_skip(int fd);
/* Adds the warnings and errors that have been logged since. */
void kernel_log_warnings(int fd, struct strings *warnings);
/*
 * Adds what has been logged since about a failed change to @path. The driver
 * names the file that it refuses. LIO does not, so its lines cannot be told
 * from the rest of the kernel's, and are reported as possibly unrelated.
 */
void kernel_log_report(int fd, const char *path, struct strings *errors);

#endif
