// SPDX-License-Identifier: GPL-2.0
/*
 * Reads scst.conf into a tree of nodes. scstadmin silently drops some text that
 * looks as if it counted. Such text is refused: to follow either reading could give
 * a host something that it does not have, or that it was not meant to have.
 */
#include "file/file.h"
#include "import/scst.h"

#define MAX_WORDS	3
#define NO_BREAK_SPACE	"\xc2\xa0"

struct parser {
	struct import *im;
	const char *at;
	struct node here;		/* only its line is set, for messages */
	struct strings words;		/* of the line so far */
	unsigned int nodes;
};

static size_t blank_len(const char *at)
{
	return str_after(at, NO_BREAK_SPACE) ? 2 : *at && strchr(" \t\f\v\x1a", *at);
}

static int read_word(struct parser *p)
{
	bool quoted = *p->at == '"';
	const char *start = p->at + quoted, *end = start;
	char *word, *out;

	while (*end && !strchr(quoted ? "\"#\n" : "{}#\n", *end) && (quoted || !blank_len(end)))
		end += *end == '\\' && end[1] && end[1] != '\n' ? 2 : 1;
	if (*end == '#')
		return refuse(p->im, &p->here, "SCST cuts the line here, one character before the #; put a space before a comment, or write \\#");
	if (quoted && *end != '"')
		return refuse(p->im, &p->here, "a string has no closing quote on its line");
	if (p->words.count == MAX_WORDS)
		return refuse(p->im, &p->here, "this line has too many words; start a comment with #, and put text with spaces between double quotes");
	word = xzalloc(end - start + 1);
	for (out = word; start < end; start++) {
		start += *start == '\\' && start + 1 < end;
		*out++ = *start;
	}
	*vec_push(&p->words) = word;
	p->at = end + quoted;
	return 0;
}

/* Turns the words that have been read into a node. */
static struct node *end_line(struct parser *p, struct node *parent)
{
	struct node *node = vec_push(&parent->children);

	node->line = p->here.line;
	node->key = p->words.item[0];
	node->value = p->words.count > 1 ? p->words.item[1] : NULL;
	node->second = p->words.count > 2 ? p->words.item[2] : NULL;
	free(p->words.item);
	p->words = (struct strings){};
	if (parent->children.count <= MAX_LIST_ITEMS && ++p->nodes <= MAX_FILE_VALUES)
		return node;
	refuse(p->im, node, "a section may have %d entries, and the file %d; split it",
	       MAX_LIST_ITEMS, MAX_FILE_VALUES);
	return NULL;
}

static int compare_words(const struct node *a, const struct node *b)
{
	return strcmp(a->key, b->key) ?: strcmp(a->value ?: "", b->value ?: "") ?:
	       strcmp(a->second ?: "", b->second ?: "");
}

static int compare_nodes(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return compare_words(a, b) ?: (a > b) - (a < b);
}

/* Of two entries with the same words, scstadmin keeps the later, and merges nothing. */
static void drop_replaced(struct import *im, struct node *parent)
{
	VEC(struct node *) sorted = {};

	vec_for_each(node, &parent->children)
		*vec_push(&sorted) = node;
	vec_sort(&sorted, compare_nodes);
	for (size_t i = 1; i < sorted.count; i++) {
		struct node *earlier = sorted.item[i - 1], *later = sorted.item[i];

		if (compare_words(earlier, later))
			continue;
		earlier->use = NODE_DONE;
		if (earlier->children.count)
			leave_out(im, earlier, "this %s section, which SCST replaces with the one on line %u",
				  earlier->key, later->line);
	}
	free(sorted.item);
}

/* Reads up to the next newline, brace or the end of the text. */
static int read_words(struct parser *p)
{
	while (*p->at && !strchr("{}\n", *p->at)) {
		if (blank_len(p->at))
			p->at += blank_len(p->at);
		else if (*p->at == '#')
			p->at += strcspn(p->at, "\n");
		else if (read_word(p))
			return -1;
	}
	return 0;
}

static int read_lines(struct parser *p, struct node *root)
{
	struct node *open[MAX_NODE_DEPTH] = { root };
	size_t depth = 0;

	for (; !read_words(p); p->here.line += *p->at++ == '\n') {
		struct node *node = NULL;

		if (*p->at == '}' && p->words.count)
			return refuse(p->im, &p->here, "SCST ignores what stands before a } on its line; remove that, or move the } to the next line");
		if (*p->at == '{' && !p->words.count)
			return refuse(p->im, &p->here, "SCST ignores a section whose { starts a line; remove the section, or move the { up");
		if (p->words.count) {
			node = end_line(p, open[depth]);
			if (!node)
				return -1;
		}
		if (!*p->at && depth)
			return refuse(p->im, open[depth], "this section is never closed; the file may have been cut short");
		if (!*p->at)
			return 0;
		if (*p->at == '{' && ++depth == MAX_NODE_DEPTH)
			return refuse(p->im, &p->here, "sections nest too deeply; one may be unclosed");
		if (*p->at == '{')
			open[depth] = node;
		if (*p->at == '}' && !depth)
			return refuse(p->im, &p->here, "\"}\" closes nothing; remove it");
		if (*p->at == '}')
			drop_replaced(p->im, open[depth--]);
	}
	return -1;
}

int scst_parse(struct import *im, const char *text, struct node *root)
{
	struct parser parser = { .im = im, .at = text, .here.line = 1 };
	int err = read_lines(&parser, root);

	strings_free(&parser.words);
	if (!err)
		drop_replaced(im, root);
	return err;
}
