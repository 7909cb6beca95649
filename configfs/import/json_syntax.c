// SPDX-License-Identifier: GPL-2.0
/*
 * Reads JSON into a tree of nodes. json-c parses it, but keeps no line numbers. So
 * a cursor moves through the text in step with the walk over json-c's objects.
 */
#include <ctype.h>
#include <json.h>

#include "file/file.h"
#include "import/convert.h"

struct cursor {
	struct import *im;
	const char *at;
	unsigned int line, values;
};

static void advance(struct cursor *c, size_t len)
{
	for (; len && *c->at; len--)
		c->line += *c->at++ == '\n';
}

/* Moves to the next key, value or closing bracket. */
static void skip_gap(struct cursor *c)
{
	advance(c, strspn(c->at, " \t\n\f\v,:"));
}

static void skip_scalar(struct cursor *c)
{
	char quote = *c->at;

	if (quote != '"' && quote != '\'') {
		advance(c, strcspn(c->at, " \t\n,]}"));
		return;
	}
	advance(c, 1);
	while (*c->at && *c->at != quote)
		advance(c, *c->at == '\\' ? 2 : 1);
	advance(c, 1);
}

static int read_value(struct cursor *c, struct json_object *value, struct node *node);

static int read_child(struct cursor *c, const char *key, struct json_object *value,
		      struct node *parent)
{
	struct node *node = vec_push(&parent->children);

	skip_gap(c);
	*node = (struct node){ .key = xstrdup(key ?: ""), .line = c->line };
	if (parent->children.count > MAX_LIST_ITEMS || ++c->values > MAX_FILE_VALUES)
		return refuse(c->im, node, "a list may have %d items, and the file %d values; split it",
			      MAX_LIST_ITEMS, MAX_FILE_VALUES);
	if (key)
		skip_scalar(c);
	return read_value(c, value, node);
}

static int read_children(struct cursor *c, struct json_object *value, struct node *node)
{
	struct json_object_iter member;

	node->is_container = true;
	advance(c, 1);
	if (json_object_is_type(value, json_type_object)) {
		json_object_object_foreachC(value, member)
			if (read_child(c, member.key, member.val, node))
				return -1;
	} else {
		for (size_t i = 0; i < json_object_array_length(value); i++)
			if (read_child(c, NULL, json_object_array_get_idx(value, i), node))
				return -1;
	}
	/* json-c keeps one value for each key, so text is left over if a key repeats. */
	skip_gap(c);
	if (*c->at != '}' && *c->at != ']')
		return refuse(c->im, node, "a key is given twice here; remove one");
	advance(c, 1);
	return 0;
}

static int read_value(struct cursor *c, struct json_object *value, struct node *node)
{
	skip_gap(c);
	if (json_object_is_type(value, json_type_object) ||
	    json_object_is_type(value, json_type_array))
		return read_children(c, value, node);
	skip_scalar(c);
	node->value = xstrdup(json_object_get_string(value));
	if (json_object_is_type(value, json_type_string) &&
	    strlen(node->value) != (size_t)json_object_get_string_len(value))
		return refuse(c->im, node, "a string cannot hold \\u0000");
	return 0;
}

/*
 * The cursor can follow only strict JSON. In that mode json-c 0.18 refuses every byte that
 * is not ASCII, so the syntax is checked on a copy without them.
 */
static struct json_object *parse_strictly(struct json_tokener *tokener, const char *text)
{
	__autofree char *ascii = xstrdup(text);
	int size = (int)strlen(text) + 1;

	for (char *at = ascii; *at; at++)
		if (!isascii(*at))
			*at = '?';
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	json_object_put(json_tokener_parse_ex(tokener, ascii, size));
	if (json_tokener_get_error(tokener) != json_tokener_success)
		return NULL;
	json_tokener_reset(tokener);
	json_tokener_set_flags(tokener, 0);
	return json_tokener_parse_ex(tokener, text, size);
}

int json_parse(struct import *im, const char *text, struct node *root)
{
	struct json_tokener *tokener = json_tokener_new_ex(MAX_NODE_DEPTH);
	struct cursor cursor = { .im = im, .at = text, .line = 1 };
	struct json_object *document;
	int err;

	if (!tokener)
		return refuse(im, root, "out of memory");
	document = parse_strictly(tokener, text);
	if (document) {
		err = read_value(&cursor, document, root);
	} else {
		advance(&cursor, json_tokener_get_parse_end(tokener));
		err = refuse(im, &(struct node){ .line = cursor.line },
			     "this is not valid JSON (%s); correct it, or save it again with targetcli",
			     json_tokener_error_desc(json_tokener_get_error(tokener)));
	}
	json_object_put(document);
	json_tokener_free(tokener);
	return err;
}
