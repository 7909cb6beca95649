/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's small text files: sysfs, procfs and configfs.
 *
 * Paths are absolute and given as printf formats.  Tests move them all under
 * another folder with sys_set_root().  Functions that return int give 0 or a
 * negative errno.
 */
#ifndef CONFIGFS_UTIL_SYS_H
#define CONFIGFS_UTIL_SYS_H

#include <stdio.h>

#include "util/base.h"

#define LIO_DIR		"/sys/kernel/config/target"
#define CORE_DIR	LIO_DIR "/core"
#define FABRIC_DIR	LIO_DIR "/srpt"
#define PROC_DIR	"/proc/driver/ib_srpt"
#define RDMA_DIR	"/sys/class/infiniband"

void sys_set_root(const char *root);
const char *sys_root(void);		/* "" except in tests */

/* The path with the root in front, for callers that open it themselves. */
__printf(1, 2) char *sys_path(const char *fmt, ...);
__printf(1, 2) bool sys_exists(const char *fmt, ...);
/* A file's text without its final newlines, or NULL with errno set. */
__printf(1, 2) char *sys_read(const char *fmt, ...);
/* A symbolic link's text, or NULL with errno set. */
__printf(1, 2) char *sys_readlink(const char *fmt, ...);
/* Writes @value to an existing file with one write(). */
__printf(2, 3) int sys_write(const char *value, const char *fmt, ...);
/* Adds a folder's entries of one DT_* type (DT_UNKNOWN: all), sorted. */
__printf(3, 4) int sys_list(struct strings *names, int type, const char *fmt, ...);
/* Makes a folder and those above it. */
__printf(1, 2) int sys_make_dirs(const char *fmt, ...);

/* Reads to the end, or fails with EFBIG past @limit.  Adds a NUL. */
char *read_all(int fd, size_t limit, size_t *len);

#endif
