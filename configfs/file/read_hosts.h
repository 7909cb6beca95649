/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the file that say who may log in: "hosts", "groups" and each target's "acls". */
#ifndef CONFIGFS_FILE_READ_HOSTS_H
#define CONFIGFS_FILE_READ_HOSTS_H

#include "file/value.h"

/* Fills the model's roster from the top level. free_roster_indexes() must follow. */
void read_roster(struct reader *r, const config_setting_t *root);
void free_roster_indexes(struct reader *r);
/* Reads the ACLs of a target that has its LUNs. */
void read_acls(struct reader *r, const config_setting_t *list, struct target *target);

#endif
