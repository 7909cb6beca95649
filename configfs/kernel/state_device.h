/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the small shared device on which the driver keeps the reservations of shared disks. */
#ifndef CONFIGFS_KERNEL_STATE_DEVICE_H
#define CONFIGFS_KERNEL_STATE_DEVICE_H

#include "util/base.h"

#define STATE_UUID_TEXT_BYTES 37

/* Refuses a device that is in use here and, unless @force, one that holds anything known. */
int state_device_format(const char *path, bool force, char uuid[STATE_UUID_TEXT_BYTES],
			struct strings *errors);

#endif
