/* SPDX-License-Identifier: GPL-2.0 */
/* The conversion of scst.conf, which scst.conf(5) and SCST's READMEs describe. */
#ifndef CONFIGFS_IMPORT_SCST_H
#define CONFIGFS_IMPORT_SCST_H

#include "import/convert.h"

/* A DEVICE of a HANDLER. */
struct scst_device {
	const char *name, *handler;
	struct node *node;
	struct node *device_group;	/* its ALUA settings, or NULL */
	bool for_srp;
	const char *other_driver;	/* another target driver that serves it */
	const char *backstore;		/* its name in the model; NULL if it was left out */
	bool read_only;
};

struct scst {
	struct import *im;
	uint32_t setup_id;
	VEC(struct scst_device) devices;	/* sorted by name */
};

int scst_parse(struct import *im, const char *text, struct node *root);
void scst_convert(struct import *im, struct node *root);

/* Returns the name that follows a section's keyword, or refuses the section and returns "". */
const char *scst_name(struct import *im, const struct node *section);
struct scst_device *scst_device_find(const struct scst *scst, const char *name);
void scst_device_convert(struct scst *scst, struct scst_device *device);
/* Sets the serial, vendor and product, and says how the WWID changes. */
void scst_identity(struct scst *scst, const struct scst_device *device, struct backstore *b);
void scst_alua_groups(struct import *im, const struct scst_device *device, struct backstore *b);
/* Returns the name of the ALUA group in which the TARGET @target has @device, or NULL. */
char *scst_alua_group_of(struct import *im, const struct scst_device *device, const char *target);
void scst_target_convert(struct scst *scst, struct node *node);

#endif
