// SPDX-License-Identifier: GPL-2.0
/* Reads values from the tree of nodes, and adds them to the model. */
#include <ctype.h>
#include <inttypes.h>

#include "file/file.h"
#include "import/convert.h"
#include "util/text.h"

#define KEPT_NAME_BYTES 190

void remark(struct import *im, enum remark_kind kind, const struct node *node, const char *fmt, ...)
{
	size_t order = im->remarks.count;
	va_list ap;

	va_start(ap, fmt);
	*vec_push(&im->remarks) = (struct remark){ kind, node->line, order, xvasprintf(fmt, ap) };
	va_end(ap);
}

int refuse(struct import *im, const struct node *node, const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list ap;

	if (im->errors.count >= MAX_ERRORS)
		return -1;
	va_start(ap, fmt);
	text = xvasprintf(fmt, ap);
	va_end(ap);
	return model_error(&im->model, node->line, &im->errors, "%s", text);
}

bool import_goes_on(struct import *im, const struct node *node, size_t steps)
{
	if (im->steps <= MAX_IMPORT_STEPS && im->steps + steps > MAX_IMPORT_STEPS)
		refuse(im, node, "the file has too many disks, LUNs and groups to convert at once; split it by target");
	im->steps += steps;
	return im->steps <= MAX_IMPORT_STEPS && im->mappings <= MAX_IMPORT_MAPPINGS &&
	       im->errors.count < MAX_ERRORS;
}

struct node *node_next(struct import *im, struct node *parent, const char *key,
		       struct node *previous)
{
	size_t i = previous ? previous - parent->children.item + 1 : 0;

	for (; parent && i < parent->children.count && import_goes_on(im, parent, 1); i++) {
		struct node *node = &parent->children.item[i];

		if (node->use != NODE_DONE && !strcasecmp(node->key, key)) {
			node->use = NODE_READ;
			return node;
		}
	}
	return NULL;
}

struct node *node_get(struct import *im, struct node *parent, const char *key)
{
	struct node *node = node_next(im, parent, key, NULL);
	struct node *again = node ? node_next(im, parent, key, node) : NULL;

	if (again) {
		again->use = NODE_DONE;
		refuse(im, again, "%s is also on line %u; remove one", key, node->line);
	}
	return node;
}

const char *node_text(struct import *im, struct node *parent, const char *key)
{
	const struct node *node = node_get(im, parent, key);

	if (node && (node->second || node->is_container || (im->kind == FILE_SCST && !node->value)))
		refuse(im, node, "%s takes one value; put text with spaces between double quotes",
		       key);
	return node ? node->value : NULL;
}

bool node_flag(struct import *im, struct node *parent, const char *key, bool absent)
{
	const char *text = node_text(im, parent, key);
	bool flag = absent;

	if (text && !srpt_flag_parse(text, &flag))
		refuse(im, node_get(im, parent, key) ?: parent,
		       "%s: \"%s\" is not valid; expected 0 or 1", key, text);
	return flag;
}

uint64_t node_number(struct import *im, struct node *parent, const char *key, uint64_t max,
		     uint64_t absent)
{
	const char *text = node_text(im, parent, key);
	uint64_t number;

	if (!text)
		return absent;
	/* SCST reads a number with a leading zero as octal, and we would not. */
	if (str_to_u64(text, &number) && number <= max &&
	    (number < 8 || text[0] != '0' || !isdigit((unsigned char)text[1])))
		return number;
	refuse(im, node_get(im, parent, key) ?: parent,
	       "%s: \"%s\" is not valid; expected a number from 0 to %" PRIu64 ", with no leading zero",
	       key, text, max);
	return absent;
}

void node_skip_usual(struct node *parent, const struct usual *table)
{
	for (; parent && table->key; table++)
		vec_for_each(node, &parent->children)
			if (str_eq(node->key, table->key) &&
			    (!table->value || str_eq(node->value, table->value)))
				node->use = NODE_DONE;
}

void node_free(struct node *node)
{
	vec_for_each(child, &node->children)
		node_free(child);
	free(node->children.item);
	free(node->key);
	free(node->value);
	free(node->second);
}

void import_attr(struct import *im, const struct node *node, struct attrs *attrs,
		 const struct attr_def *def, const char *text)
{
	__autofree char *expected = NULL;
	__autofree char *value = attr_parse(def, text, &expected);

	/* The numbers only tune. Any other attribute may decide access or identity. */
	if (value)
		attrs_set(attrs, def, value);
	else if (def->kind == ATTR_NUMBER)
		remark(im, REMARK_NOT_CARRIED, node, "%s is \"%s\", and must be %s", def->key, text,
		       expected);
	else
		refuse(im, node, "%s: \"%s\" is not valid; expected %s", def->key, text, expected);
}

void import_label(struct attrs *attrs, const struct attr_def *table, const char *text)
{
	const struct attr_def *def = attr_find(table, "label");
	__autofree char *expected = NULL;
	__autofree char *label = attr_parse(def, text, &expected);

	attrs_set(attrs, def, label);
}

char *import_name(const char *name)
{
	char *valid = xasprintf("%s%.*s", isalnum((unsigned char)*name) ? "" : "x", KEPT_NAME_BYTES,
				name);

	for (char *c = valid; *c; c++)
		if (!strchr(ALNUM "_.:+@=-", *c))
			*c = '_';
	return valid;
}

struct backstore *import_backstore(struct import *im, const struct node *node, const char *name)
{
	__autofree char *valid = import_name(name);
	struct backstore *b = backstore_add(&im->model, valid);

	for (size_t n = im->model.backstores.count; !b; n++) {
		__autofree char *numbered = xasprintf("%s-%zu", valid, n);

		b = backstore_add(&im->model, numbered);
	}
	if (im->model.backstores.count > MAX_LIST_ITEMS)
		refuse(im, node, "the file has more than %d disks; split it", MAX_LIST_ITEMS);
	b->line = node->line;
	if (!str_eq(b->name, name))
		remark(im, REMARK_NOTE, node, "\"%s\" is called \"%s\" here",
		       name, b->name);
	return b;
}

void import_mapping(struct import *im, const struct node *node, struct acl *acl,
		    const struct mapping *mapping)
{
	if (++im->mappings == MAX_IMPORT_MAPPINGS + 1)
		refuse(im, node, "the hosts have more than %d LUNs in all; split the file by target",
		       MAX_IMPORT_MAPPINGS);
	if (!mapping_add(acl, mapping->number, mapping->lun, mapping->read_only))
		refuse(im, node, "the host already has a LUN %" PRIu64 "; remove one",
		       mapping->number);
}
