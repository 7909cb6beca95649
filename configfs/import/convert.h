/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the two conversions share. Each format is first read into a tree of nodes.
 * Looking a node up marks it, so that whatever is left unmarked can be listed.
 */
#ifndef CONFIGFS_IMPORT_CONVERT_H
#define CONFIGFS_IMPORT_CONVERT_H

#include "import/import.h"
#include "model/validate.h"

#define UTF8_BOM		"\xef\xbb\xbf"
#define MAX_NODE_DEPTH		16
/* Hosts' LUNs in all. Each takes up to four of the MAX_FILE_VALUES of the result. */
#define MAX_IMPORT_MAPPINGS	131072
/* How many nodes the searches may visit. It bounds the time that any file takes. */
#define MAX_IMPORT_STEPS	(64 << 20)

enum node_use {
	NODE_UNUSED,
	NODE_READ,			/* its children are still to be accounted for */
	NODE_DONE,			/* it and its children are accounted for */
};

/* A line or section of scst.conf, or a JSON value. */
struct node {
	char *key;			/* "" for an item of a JSON array */
	char *value;			/* NULL for JSON's null, arrays and objects */
	char *second;			/* the third word of a line of scst.conf */
	bool is_container;		/* a JSON array or object */
	unsigned int line;
	enum node_use use;
	VEC(struct node) children;
};

/* A setting that needs no remark while it has this value. A NULL key ends a table. */
struct usual {
	const char *key, *value;
};

int json_parse(struct import *im, const char *text, struct node *root);
void saveconfig_convert(struct import *im, struct node *root);
/* Uses named hosts and groups where that makes the file shorter. */
void import_fold(struct import *im);

__printf(4, 5) void remark(struct import *im, enum remark_kind kind, const struct node *node,
			   const char *fmt, ...);
/* Adds an error, so that nothing is printed, and returns -1. */
__printf(3, 4) int refuse(struct import *im, const struct node *node, const char *fmt, ...);
/* Marks @node as done with, and says why the result lacks it. */
#define leave_out(im, node, ...) \
	((node)->use = NODE_DONE, remark(im, REMARK_LEFT_OUT, node, __VA_ARGS__))
/* Counts @steps of searching. Returns false once the conversion should give up. */
bool import_goes_on(struct import *im, const struct node *node, size_t steps);

/* Returns the next child with @key after @previous, or the first if that is NULL. */
struct node *node_next(struct import *im, struct node *parent, const char *key,
		       struct node *previous);
#define node_for_each(im, pos, parent, key) \
	for (struct node *pos = NULL; (pos = node_next(im, parent, key, pos));)

/*
 * These look up the one child with @key, and refuse a second or a bad value.
 * @parent may be NULL, and JSON's null counts as absent.
 */
struct node *node_get(struct import *im, struct node *parent, const char *key);
const char *node_text(struct import *im, struct node *parent, const char *key);
bool node_flag(struct import *im, struct node *parent, const char *key, bool absent);
uint64_t node_number(struct import *im, struct node *parent, const char *key, uint64_t max,
		     uint64_t absent);
void node_skip_usual(struct node *parent, const struct usual *table);
void node_free(struct node *node);

/* Sets an attribute to @text, which comes from @node. */
void import_attr(struct import *im, const struct node *node, struct attrs *attrs,
		 const struct attr_def *def, const char *text);
/* Gives an ACL or a target the label @text, if a label can be that. */
void import_label(struct attrs *attrs, const struct attr_def *table, const char *text);
/* Returns a copy of @name that is valid for a backstore or an ALUA group. */
char *import_name(const char *name);
/* Adds a backstore, under another name if @name is invalid or taken. */
struct backstore *import_backstore(struct import *im, const struct node *node, const char *name);
void import_mapping(struct import *im, const struct node *node, struct acl *acl,
		    const struct mapping *mapping);

#endif
