/* SPDX-License-Identifier: GPL-2.0 */
/* Recognises the configuration files of other SCSI targets. */
#ifndef CONFIGFS_FILE_FOREIGN_H
#define CONFIGFS_FILE_FOREIGN_H

#include "util/base.h"

enum file_kind {
	FILE_UNKNOWN,
	FILE_OURS,
	FILE_SCST,
	FILE_SCST_1,			/* SCST 1.x, with sections in square brackets */
	FILE_SAVECONFIG,
};

/* @text is from file_decode(). */
enum file_kind file_kind(const char *text);
/* If the file is one for "srptctl import", replaces the errors from the @first on with that. */
void file_point_to_import(const char *name, const char *data, size_t len, struct strings *errors,
			  size_t first);

#endif
