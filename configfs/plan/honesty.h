/* SPDX-License-Identifier: GPL-2.0 */
/* Settings that LIO accepts, though they tell hosts something false about a disk. */
#ifndef CONFIGFS_PLAN_HONESTY_H
#define CONFIGFS_PLAN_HONESTY_H

#include "model/model.h"

/*
 * Says what is false and how to correct it, or returns NULL. The checks against the
 * device are made only once the backstore's storage is known.
 */
char *false_setting(const struct backstore *backstore);

#endif
