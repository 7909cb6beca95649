/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Serials and target IDs for a configuration that gives none. They are the same on
 * every run, and differ between machines. Initiators and multipath remember them,
 * so the way in which they are computed must never change.
 */
#ifndef CONFIGFS_MODEL_DERIVE_H
#define CONFIGFS_MODEL_DERIVE_H

#include "model/model.h"

#define NO_MACHINE_ID \
	"/etc/machine-id is missing or empty; give one, or run systemd-machine-id-setup"

/* These return NULL if the machine has no ID. */
char *derive_serial(const char *name);
/* All of a machine's derived targets share one ioc_guid. */
char *derive_target_id(const char *label);

/* Gives a serial to each backstore that has none. */
void derive_serials(struct model *model, struct strings *errors);

#endif
