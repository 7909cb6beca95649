/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From words on the command line to objects in a model.  Each function reports
 * its own failure, and then returns NULL or an exit code.
 */
#ifndef TOOLS_CMD_LOOKUP_H
#define TOOLS_CMD_LOOKUP_H

#include "cmd/edit.h"
#include "model/host.h"

struct targets {
	struct target **item;
	size_t count;
};

struct acls {
	struct acl **item;
	size_t count;
};

/* Adds those that @word names: a label, an ID with an optional /TPG, or "all". */
int lookup_targets(const struct model *model, const char *word, struct targets *targets);
/* Calls @fn for each wanted target that the first operand names, until one fails. */
int edit_targets(const struct args *args, int (*fn)(struct edit *edit, struct target *target));

/* Finds one of our backstores. With @any it also finds another program's. */
struct backstore *lookup_backstore(const struct model *model, const char *name, bool any);
/* Finds a LUN by its number or by its backstore's name. */
struct lun *lookup_lun(const struct target *target, const char *word);
/* Adds the ACLs of a host: all that have the label @word, or the one with that host or ID. */
int lookup_acls(const struct target *target, const char *word, struct acls *acls);
/* Adds those that have @label, which may be NULL, and returns whether there were any. */
bool find_labelled(const struct target *target, const char *label, struct acls *acls);

int parse_number(const struct args *args, const char *what, const char *text, uint64_t max,
		 uint64_t *value);
/* Applies KEY=VALUE; an empty value brings back the default. */
int parse_setting(const struct args *args, const char *setting, const struct attr_def *table,
		  const char *const *other_keys, struct attrs *attrs);
/* The same for each operand from @first on. */
int parse_settings(const struct args *args, size_t first, const struct attr_def *table,
		   struct attrs *attrs);

#endif
