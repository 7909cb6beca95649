/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CTL_SNAPSHOT_H
#define CTL_SNAPSHOT_H

/*
 * Every folder, link and setting of the kernel's LIO, a sorted line each.  It
 * knows nothing of srptctl's model, so it also sees what that leaves out.
 */
char *snapshot_take(void);

#endif
