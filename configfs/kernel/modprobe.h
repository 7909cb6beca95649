/* SPDX-License-Identifier: GPL-2.0 */
/* The options that modprobe gives to whichever ib_srpt it loads. */
#ifndef CONFIGFS_KERNEL_MODPROBE_H
#define CONFIGFS_KERNEL_MODPROBE_H

#include "util/base.h"

/* Adds each as "name=value" or "name", with underscores in the name, in modprobe's order. */
void modprobe_options(struct strings *options);

#endif
