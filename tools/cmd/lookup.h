/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From words on the command line to objects in a model.  Each function reports
 * its own failure, and then returns NULL or an exit code. To a verb that removes,
 * a thing that is not there is no failure, and the report is only a note.
 */
#ifndef TOOLS_CMD_LOOKUP_H
#define TOOLS_CMD_LOOKUP_H

#include "cmd/edit.h"
#include "model/roster.h"

#define GROUPS_HAVE_VERBS \
	"a host's groups change with 'srptctl group add' and 'srptctl group remove'"

struct targets {
	struct target **item;
	size_t count;
};

/* Adds those that @word names: a label, an ID with an optional /TPG, or "all". */
int lookup_targets(const struct model *model, const char *word, struct targets *targets);
/* Calls @fn for each wanted target that the first operand names, until one fails. */
int edit_targets(const struct args *args, int (*fn)(struct edit *edit, struct target *target));
/* The same for a verb that removes, which has nothing to do if there is no such target. */
int prune_targets(const struct args *args, int (*fn)(struct edit *edit, struct target *target));

/* Finds one of our backstores. With @any it also finds another program's. */
struct backstore *lookup_backstore(const struct model *model, const char *name, bool any);
/* Finds a LUN by its number or by its backstore's name. */
struct lun *lookup_lun(const struct target *target, const char *word);
/*
 * Adds the ACLs of a host: all that have the label @word, or the one with that host
 * or ID. For a group it adds the group's own, and then its members'.
 */
int lookup_acls(const struct target *target, const char *word, struct acls *acls);
/* These check that edit->wanted has a host or a group of that name. */
int lookup_host(struct edit *edit, const char *name);
int lookup_group(struct edit *edit, const char *name);
/* Puts a host that is only a label so far into the roster. */
int declare_host(struct edit *edit, const char *name);

int parse_number(const struct args *args, const char *what, const char *text, uint64_t max,
		 uint64_t *value);
/* Applies KEY=VALUE; an empty value brings back the default. */
int parse_setting(const struct args *args, const char *setting, const struct attr_def *table,
		  const char *const *other_keys, struct attrs *attrs);
/* The same for each operand from @first on. */
int parse_settings(const struct args *args, size_t first, const struct attr_def *table,
		   struct attrs *attrs);

#endif
