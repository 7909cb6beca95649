/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Attributes: the settings that are one configfs file each.
 *
 * One table per kind of object drives the file reader and writer, the configfs
 * reader, the plan and the "set" verbs.  A value is text in one canonical
 * spelling, so equal settings compare equal wherever they came from.
 */
#ifndef CONFIGFS_MODEL_ATTR_H
#define CONFIGFS_MODEL_ATTR_H

#include "srpt_attrs.h"
#include "util/base.h"

enum attr_kind {
	ATTR_BOOL,			/* "0" or "1" */
	ATTR_NUMBER,			/* decimal, from @min to @max */
	ATTR_HEX,			/* the same in hex, after 0x */
	ATTR_TEXT,			/* up to @max printable bytes */
	ATTR_WORD,			/* one of @words */
	ATTR_ENUM,			/* one of @words; the kernel takes its index */
	ATTR_LIST,			/* a word such as "all", or items joined by commas */
};

/* LIO lets the attribute change only while no LUN uses the backstore. */
#define ATTR_UNEXPORTED	0x1
/*
 * LIO takes the default from the device, by rules that change between kernels.
 * A file that does not give the attribute therefore leaves it alone.
 */
#define ATTR_PROBED	0x2
/* The feature is sound only if no other machine serves the disk; see model/sharing.h. */
#define ATTR_ONE_MACHINE 0x4
/* LIO has no such attribute, so it is one word of the backstore's alias; see kernel/tree.h. */
#define ATTR_NOTED	0x8
/* A limit of a backstore, which the driver keeps; see kernel/limits.h. */
#define ATTR_LIMIT	0x100

struct attr_def {
	const char *key;		/* NULL ends a table */
	const char *file;		/* relative to the object's folder */
	enum attr_kind kind;
	unsigned int flags;
	const char *initial;		/* NULL if it depends on the device */
	uint64_t min, max;
	const char *const *words;
	/*
	 * Set for the driver's own attributes. Their values are read by the
	 * driver's parser, and @kind only says how to print them.
	 */
	const struct srpt_attr *driver;
};

/* Each table is in the order in which its attributes must be written. */
extern const struct attr_def backstore_attrs[];
extern const struct attr_def alua_attrs[];
extern const struct attr_def target_attrs[];
extern const struct attr_def acl_attrs[];

#define attr_for_each(def, table) for (const struct attr_def *def = (table); def->key; def++)

const struct attr_def *attr_find(const struct attr_def *table, const char *key);
/* Returns @text in canonical form, or NULL and what was expected in @why. */
char *attr_parse(const struct attr_def *def, const char *text, char **why);
/* These convert a value from and to the form in which its configfs file has it. */
char *attr_from_kernel(const struct attr_def *def, const char *text);
char *attr_to_kernel(const struct attr_def *def, const char *value);
/* Whether the value of a list is one word, such as "all" or a name. */
bool attr_is_word(const char *value);
/* Whether the value is a number of bytes, which people may write as 100M. */
bool attr_is_size(const struct attr_def *def);
/* Suggests a key for the unknown @key, from @table and from the NULL-ended @others. */
char *attr_suggest(const struct attr_def *table, const char *const *others, const char *key);

struct attr {
	const struct attr_def *def;
	char *value;
};

/* An object's attributes.  What is not listed has its default. */
struct attrs {
	struct attr *item;
	size_t count;
};

const char *attrs_get(const struct attrs *attrs, const char *key);
/* The value, or else the table's default. */
const char *attrs_value(const struct attrs *attrs, const struct attr_def *def);
/* Stores a canonical value.  NULL, or the table's default, removes it. */
void attrs_set(struct attrs *attrs, const struct attr_def *def, const char *value);
bool attrs_equal(const struct attrs *a, const struct attrs *b);
void attrs_copy(struct attrs *copy, const struct attrs *attrs);
void attrs_free(struct attrs *attrs);

#endif
