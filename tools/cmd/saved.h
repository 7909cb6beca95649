/* SPDX-License-Identifier: GPL-2.0 */
/* The saved configuration, against the running one. */
#ifndef TOOLS_CMD_SAVED_H
#define TOOLS_CMD_SAVED_H

#include "util/base.h"

/* @path, or the default file if that is NULL. */
char *saved_path(const char *path);
/*
 * Saves what runs, with the lock held, and returns an exit code.  Unless it is
 * @forced, it does not drop disks that are only missing for now, nor save an
 * unloaded driver's nothing unless that was @edited just now.
 */
int saved_write(const char *path, bool forced, bool edited);
/* Says whether what runs would come back after a reboot.  @applied was just applied. */
void saved_report(const char *applied);

#endif
