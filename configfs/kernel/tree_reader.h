/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the two halves of the configfs reader. */
#ifndef CONFIGFS_KERNEL_TREE_READER_H
#define CONFIGFS_KERNEL_TREE_READER_H

#include "model/model.h"

struct tree_reader {
	struct model *model;
	struct strings *errors;
	bool brief;
	const struct strings *only;	/* see tree_read_folders() */
};

/* Whether to read the target or the HBA that has the folder @name. */
bool tree_includes(const struct tree_reader *r, const char *name);

/*
 * These report any failure except a missing file. An older kernel may lack an
 * attribute, but one that cannot be read must not be saved as its default.
 */
char *tree_file(struct tree_reader *r, const char *dir, const char *file);
__printf(4, 5) void tree_list(struct tree_reader *r, struct strings *names, int type,
			      const char *fmt, ...);
void tree_attrs(struct tree_reader *r, const char *dir, const struct attr_def *table,
		struct attrs *attrs);

void tree_read_backstores(struct tree_reader *r);
/* Finds a backstore by the text of a link to it. */
struct backstore *tree_linked_backstore(const struct model *model, const char *link);

#endif
