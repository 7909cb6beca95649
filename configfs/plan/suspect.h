/* SPDX-License-Identifier: GPL-2.0 */
/* A machine cannot know that others serve one of its disks, but it can suspect it. */
#ifndef CONFIGFS_PLAN_SUSPECT_H
#define CONFIGFS_PLAN_SUSPECT_H

#include "model/model.h"

/* An RBD or DRBD device that @storage is, or lies on; or 0. The second gives its name. */
dev_t suspect_layer(const struct storage *storage);
char *suspect_device(const struct storage *storage);
/* One of @b's ALUA groups that no LUN of @model is in, and so may be another gateway's; or NULL. */
const char *suspect_group(const struct model *model, const struct backstore *b);
/* Whether @b has no "sharing" and both signs, which in a file means "uncoordinated". */
bool suspect_is_gateway(const struct model *model, const struct backstore *b);

#endif
