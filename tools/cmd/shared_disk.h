/* SPDX-License-Identifier: GPL-2.0 */
/* The running disks whose reservations are on a state device. */
#ifndef TOOLS_CMD_SHARED_DISK_H
#define TOOLS_CMD_SHARED_DISK_H

#include "model/model.h"

/* The name of the backstore with @serial, or else @serial itself. */
const char *shared_disk_name(const struct model *live, const char *serial);
/* Finds one by its name or its serial. Returns its resource, or NULL after saying why. */
char *shared_disk_find(const struct model *live, const char *word, const char **serial);
/* Says why the driver has refused a change with the negative @err. Returns an exit code. */
int shared_disk_refused(const char *resource, const char *serial, int err);

#endif
