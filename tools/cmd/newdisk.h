/* SPDX-License-Identifier: GPL-2.0 */
/* A backstore from the command line, for "export" and "backstore add". */
#ifndef TOOLS_CMD_NEWDISK_H
#define TOOLS_CMD_NEWDISK_H

#include "cmd/edit.h"

#define OPTION_SIZE { "size", "SIZE", "create a missing file with this size, such as 10G", false }
#define OPTIONS_OF_A_DISK								\
	{ "serial", "TEXT", "the unit serial; by default it is derived", false },	\
	{ "buffered", NULL, "let writes to the file wait in the page cache", false },	\
	{ "async", NULL, "use asynchronous direct I/O on the file", false }

int parse_size(const struct args *args, const char *text, uint64_t *bytes);
/* The wanted backstore of ours, or anyone's, that has the storage at @path. */
struct backstore *backstore_at(const struct model *model, const char *path);
/* If the storage at @path is a saved disk that is not running, adds it as it was saved. */
struct backstore *revive_disk(struct edit *edit, const char *path);
/* Adds a backstore for @path, NULL for a ramdisk, as --type, --size and --serial say. */
int new_disk(struct edit *edit, const char *name, const char *path, struct backstore **added);
/* For a command that would add @b again: it succeeds if @b is what it describes. */
int same_disk_again(struct edit *edit, struct backstore *b, const char *path);
/* Applies KEY=VALUE, which may also give the serial or a file's size. */
int set_on_disk(const struct args *args, struct backstore *b, const char *setting);
/* Whether @word is a KEY=VALUE that set_on_disk() takes. */
bool is_disk_setting(const char *word);

#endif
