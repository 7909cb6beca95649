/* SPDX-License-Identifier: GPL-2.0 */
/* The configuration file, as srpt-ng.conf(5) describes it. */
#ifndef CONFIGFS_FILE_FILE_H
#define CONFIGFS_FILE_FILE_H

#include "model/model.h"

#define DEFAULT_FILE		"/etc/srpt-ng.conf"
#define FILE_FORMAT_VERSION	1

/*
 * A file is refused at once past these limits. libconfig compares each key with
 * all the others of its group, and the model keeps each list sorted as it grows.
 */
#define MAX_FILE_MIB		16
#define MAX_GROUP_KEYS		128
#define MAX_LIST_ITEMS		(MAX_LUN + 1)
#define MAX_FILE_VALUES		(1 << 20)
/* What the ACL of one port of a named host counts for, against MAX_FILE_VALUES. */
#define ACL_COST		8

/*
 * These report the first MAX_ERRORS errors, and look at no device.  The
 * model must be freed even if they fail.  @name is for messages; a @path of
 * "-" is standard input.
 */
int file_parse(struct model *model, const char *name, const char *data, size_t len,
	       struct strings *errors);
int file_read(struct model *model, const char *path, struct strings *errors);

/* Text that file_parse() turns back into the same model. */
char *file_format(const struct model *model);
/* The same for its roster alone; NULL if that is empty. */
char *file_format_roster(const struct model *model);
/* These return the "luns" key of a target and of an ACL, on one line. */
char *file_format_luns(const struct target *target);
char *file_format_mappings(const struct acl *acl);

/* Returns the bytes of @path, or NULL. @if_missing is the advice if there is no such file. */
char *file_load(const char *path, const char *if_missing, size_t *len, struct strings *errors);
/* Returns UTF-8 with LF line ends, or NULL if it is not text. */
char *file_decode(const char *data, size_t len);
/* Rewrites a file as people save it into text that libconfig 1.5 reads safely. */
char *file_normalise(const struct model *model, const char *data, size_t len,
		     struct strings *errors);

#endif
