/* SPDX-License-Identifier: GPL-2.0 */
/* Getting the kernel ready to be configured. */
#ifndef CONFIGFS_KERNEL_DRIVER_H
#define CONFIGFS_KERNEL_DRIVER_H

#include "model/model.h"

/* This exists while the loaded ib_srpt is SCST's. */
#define SCST_HOLDER "/sys/module/scst/holders/ib_srpt"

/* Says which ib_srpt is loaded.  Sets @version for ours. */
enum driver driver_identify(char **version);
/* Loads any module. @if_missing is the advice for when it is not installed. */
int module_load(const char *name, const char *if_missing, struct strings *errors);
/* Loads our module, mounts configfs and makes the fabric's folder, as needed. */
int driver_start(const struct model *live, struct strings *errors);
/* Removes the fabric's folder if it is empty, so that the module can be unloaded. */
void driver_release(void);

#endif
