/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a resource and the rest of the configuration from reaching into each other. */
#ifndef CONFIGFS_PLAN_SCOPE_H
#define CONFIGFS_PLAN_SCOPE_H

#include "model/model.h"

/* @live has been narrowed to @resource, which may be NO_RESOURCE. */
int scope_check(const struct model *wanted, const struct model *live, const char *resource,
		struct strings *errors);

#endif
