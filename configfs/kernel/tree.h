/* SPDX-License-Identifier: GPL-2.0 */
/* The running configuration, in configfs. */
#ifndef CONFIGFS_KERNEL_TREE_H
#define CONFIGFS_KERNEL_TREE_H

#include "file/store.h"

/*
 * srptctl must recognise its own backstores even while they have no LUNs. It puts
 * them in HBA folders with numbers that targetcli never reaches, so they are
 * marked from the first mkdir on. A backstore that something else made is marked
 * by writing OWN_ALIAS to its "alias" file, before it loses its last LUN.
 */
#define FIRST_OWN_HBA	1000000000U
#define OWN_ALIAS	"srptctl"

/*
 * LIO shows only the path of the file that it has open. So a file's ID is noted in
 * the backstore's alias too, which lasts exactly as long as the open file. So is
 * the backstore's sharing, and the name of @b if it has been renamed. This returns
 * the text for the alias.
 */
char *tree_alias(const struct backstore *b, bool marked, const char *device_id,
		 const char *sharing);
/*
 * Notes the IDs of @live's files where that is still to do: for those that another
 * program opened, and those that @wanted knows by another ID.
 */
void tree_note_files(struct model *live, const struct model *wanted);

/*
 * The roster, as a configuration file. Like configfs, it lasts until the next boot.
 * Whatever of it the targets use can also be told from them; see roster_settle().
 */
#define ROSTER_FILE	RUN_DIR "/hosts"

/*
 * Reads our targets and every backstore, whoever it belongs to.  Without the
 * driver there are no targets; that is no error.  The model must be freed even
 * on failure.
 */
int tree_read(struct model *model, struct strings *errors);
/* The same without the backstores' attributes and ALUA groups; much quicker. */
int tree_read_brief(struct model *model, struct strings *errors);
/*
 * Both leave out what model/scratch.h describes. This reads, briefly, just the
 * targets and HBAs whose folders have these @names, and no rdma_cm_port.
 */
int tree_read_folders(struct model *model, const struct strings *names, struct strings *errors);

/*
 * From now on, those two read only what belongs to @resource, or for NO_RESOURCE to
 * none, and new backstores are made as its own. See model/resource.h.
 */
void tree_set_scope(const char *resource);
/* That resource, or NULL while everything is read. */
const char *tree_scope(void);

/* A copy of a live model without what was left half made. */
void tree_copy_finished(struct model *copy, const struct model *live);
/* A copy without the resources, of which the saved file says nothing. */
void tree_copy_plain(struct model *plain, const struct model *live);

#endif
