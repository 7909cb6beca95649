/* SPDX-License-Identifier: GPL-2.0 */
/* Whether other machines serve a backstore's storage too, and what follows from that. */
#ifndef CONFIGFS_MODEL_SHARING_H
#define CONFIGFS_MODEL_SHARING_H

#include "model/model.h"

#define SHARING_UNCOORDINATED	"uncoordinated"
#define SHARING_FAILOVER	"failover"
#define SHARING_CLUSTER		"cluster"

/* The backstore's "sharing", or NULL if nobody has said. */
const char *sharing_of(const struct backstore *b);
void sharing_set(struct backstore *b, const char *sharing);
/* Whether the driver keeps its reservations, on a state device. */
bool sharing_has_gate(const struct backstore *b);

/*
 * "uncoordinated" turns off the features that work only among one machine's
 * commands, and a gate the one that would bypass it. Their attributes are then left
 * out of the model.
 */
bool sharing_turns_off(const struct backstore *b, const struct attr_def *def);
/* The value that an attribute has in LIO, or NULL if the device decides it. */
const char *backstore_setting(const struct backstore *b, const struct attr_def *def);
/* For a @key that the user has given: why @b cannot have its value, or NULL. */
char *sharing_conflict(const struct backstore *b, const char *key);
/* Why @b cannot be shared in the way that it says, or NULL. */
char *sharing_mistake(const struct backstore *b);

#endif
