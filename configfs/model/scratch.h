/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The targets and ramdisks of "srptctl selftest" are known by the names of their
 * folders, so from the first mkdir on. They are no part of the configuration:
 * tree_read() leaves them out, and so nothing saves, records or removes them.
 */
#ifndef CONFIGFS_MODEL_SCRATCH_H
#define CONFIGFS_MODEL_SCRATCH_H

#include "util/base.h"

/* The ioc_guid of every scratch target: "selftest" in ASCII. */
#define SCRATCH_IOC_GUID	"73656c6674657374"
/* A scratch ramdisk has an HBA to itself, named by this and six digits: below FIRST_OWN_HBA. */
#define SCRATCH_HBA_PREFIX	"rd_mcp_999"

/* Whether @name is the folder of a scratch target, or of a scratch ramdisk's HBA. */
bool is_scratch_folder(const char *name);

#endif
