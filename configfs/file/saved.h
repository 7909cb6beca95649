/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The saved configuration, and what has been removed from it on purpose.
 *
 * Something that is saved but not running was either removed by a command, or is
 * only pending: its disk is missing, the unit is stopped, or the file was edited
 * and not yet applied. A save drops the first kind and keeps the second. To tell
 * them apart, each run leaves notes under /run, which a reboot forgets together
 * with the unsaved changes themselves.
 */
#ifndef CONFIGFS_FILE_SAVED_H
#define CONFIGFS_FILE_SAVED_H

#include "model/model.h"

struct saved {
	bool exists;
	struct strings errors;		/* if there are any, @file is empty */
	struct model file;
	struct model kept;		/* @file without what was removed */

	/* The notes. The lists are sets; see model/keys.h. */
	struct strings running;		/* when srptctl last looked */
	struct strings removed;		/* since the default file was saved */
	struct strings dropped;		/* before that, so other files may still have them */
	struct strings paths;		/* of the files that were applied or saved */
};

bool saved_is_default(const char *path);
/* Reads the default file and the notes. What has left @live meanwhile counts as removed. */
void saved_read(struct saved *saved, const struct model *live);
/*
 * Reads another file, with the notes of @saved. They say nothing about a file that
 * was neither applied nor saved since the boot, so that reads as empty.
 */
void saved_read_other(struct saved *other, const struct saved *saved, const char *path);
void saved_free(struct saved *saved);

/* Notes that what was running and is not in @now has been removed. */
void saved_note_running(struct saved *saved, const struct model *now);
/* Notes that what is running is about to stop, without being removed. */
void saved_note_stop(struct saved *saved);
/* Notes that the file at @path, which has @keys, replaces everything else. */
void saved_note_apply(struct saved *saved, const char *path, const struct strings *keys);
void saved_note_save(struct saved *saved, const char *path);
/* Notes that a backstore that is only pending has been removed. */
void saved_note_removal(struct saved *saved, const char *backstore);
int saved_write_notes(const struct saved *saved, struct strings *errors);

/* Whether anything is pending. */
bool saved_has_pending(const struct saved *saved);
/* Whether one of @kept's backstores is pending. */
bool saved_is_missing(const struct backstore *backstore, const struct model *live);
/* Whether @live, which was read with its settings, has changes that a reboot would lose. */
bool saved_differs(const struct saved *saved, const struct model *live);

#endif
