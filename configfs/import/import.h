/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Converts SCST's scst.conf or targetcli's saveconfig.json into a model, without
 * looking at any device. Where the model cannot say what the file does, hosts get
 * less access and more durability, never the reverse, and a remark says so.
 */
#ifndef CONFIGFS_IMPORT_IMPORT_H
#define CONFIGFS_IMPORT_IMPORT_H

#include "file/foreign.h"
#include "model/model.h"

enum remark_kind {
	REMARK_LEFT_OUT,		/* a disk, LUN, target or host is missing from the result */
	REMARK_NOT_CARRIED,		/* a setting is missing from it */
	REMARK_NOTE,			/* something was carried, and behaves differently */
};

struct remark {
	enum remark_kind kind;
	unsigned int line;
	size_t order;
	char *text;
};

struct import {
	enum file_kind kind;
	struct model model;
	VEC(struct remark) remarks;	/* in the order of their lines */
	size_t new_wwids;		/* how many disks hosts will see under another WWID */
	struct strings errors;
	size_t steps, mappings;		/* for the limits in convert.h */
};

/* Returns 0, or -1 with @import->errors. It must be freed either way. @name is for messages. */
int import_parse(struct import *import, const char *name, const char *data, size_t len);
void import_free(struct import *import);

#endif
