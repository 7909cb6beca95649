/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of LIO's configfs as the planner relies on, in a plain folder: what
 * mkdir brings with it, what may not be removed or changed while it is in use,
 * and the files that read differently from how they are written.  It lets host
 * tests run thousands of plans under the sanitizers.  That the kernel behaves
 * so is for the guest tests to show.
 */
#ifndef CTL_MOCK_LIO_H
#define CTL_MOCK_LIO_H

#include <sys/types.h>

/* These take paths with the root in front, and return 0, or -1 and errno. */
int mock_mkdir(const char *path);
int mock_rmdir(const char *path);
int mock_symlink(const char *destination, const char *path);
int mock_unlink(const char *path);
int mock_write(const char *path, const char *value);

/* Removes a folder with all that is in it. */
int remove_tree(const char *path);

/* The linker's names for a wrapped function, and for what replaces it. */
int __real_mkdir(const char *path, mode_t mode);
int __wrap_mkdir(const char *path, mode_t mode);
int __real_rmdir(const char *path);
int __wrap_rmdir(const char *path);
int __real_symlink(const char *destination, const char *path);
int __wrap_symlink(const char *destination, const char *path);
int __real_unlink(const char *path);
int __wrap_unlink(const char *path);
int __real_sys_write(const char *value, const char *fmt, ...);
int __wrap_sys_write(const char *value, const char *fmt, ...);
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);

#endif
