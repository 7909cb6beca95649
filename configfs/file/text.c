// SPDX-License-Identifier: GPL-2.0
/*
 * Rewrites the text of a file so that libconfig 1.5 reads it correctly.
 *
 * libconfig cuts a bare number to 32 bits silently, so every bare number is
 * put in quotes here, and parsed later where its range is known.  That also lets
 * 10G and 192.0.2.0/24 go unquoted.  It cannot take a byte-order mark, UTF-16,
 * a last comma or a comment on an unfinished last line; it ignores an unclosed
 * comment; it joins neighbouring strings; and it follows @include anywhere.
 * Lines keep their numbers.
 */
#include <ctype.h>
#include <iconv.h>
#include <stdio.h>

#include "file/file.h"
#include "util/text.h"

#define MAX_DEPTH	16
#define UTF8_BOM	"\xef\xbb\xbf"
#define NO_BREAK_SPACE	"\xc2\xa0"

struct scanner {
	const struct model *model;
	struct strings *errors;
	const char *in;
	char *out;
	char *last;			/* the last token, in the output */
	bool after_value;		/* that token was a string or a number */
	unsigned int line, depth;
	unsigned int values;		/* keys and list items, in the whole file */
	struct {
		bool is_list;
		unsigned int count;	/* its keys or items so far */
	} open[MAX_DEPTH + 1];		/* the top level, and each bracket that is open */
};

#define scan_error(s, ...) model_error((s)->model, (s)->line, (s)->errors, __VA_ARGS__)

static char *from_utf16(const char *data, size_t *len)
{
	size_t room = *len * 2, left = room;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	char *in = (char *)data;
	char *text, *out;

	if ((intptr_t)converter == -1)
		return NULL;
	text = xzalloc(room + 1);
	out = text;
	if (iconv(converter, &in, len, &out, &left) == (size_t)-1)
		str_set(&text, NULL);
	iconv_close(converter);
	*len = room - left;
	return text;
}

char *file_decode(const char *data, size_t len)
{
	bool utf16 = len >= 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2));
	char *text = utf16 ? from_utf16(data, &len) : xstrndup(data, len);
	char *out = text;

	if (!text || strlen(text) != len) {
		free(text);
		return NULL;
	}
	for (const char *in = text; *in; in++) {
		const char *after = in + strspn(in, "\r");

		if (after == in) {
			*out++ = *in;
		} else if (*after == '\n') {
			in = after - 1;
		} else {
			out = (char *)memset(out, '\n', after - in) + (after - in);
			in = after - 1;
		}
	}
	*out = '\0';
	return text;
}

static void copy(struct scanner *s, size_t len)
{
	s->out = mempcpy(s->out, s->in, len);
	s->in += len;
}

/* Replaces input with a space and the newlines in it. */
static void blank(struct scanner *s, size_t len)
{
	*s->out++ = ' ';
	for (; len; len--) {
		if (*s->in++ == '\n') {
			*s->out++ = '\n';
			s->line++;
		}
	}
}

/* The length of the white space or comment at @in; SIZE_MAX if it never ends. */
static size_t gap_len(const char *in)
{
	static const char *const spaces[] = { UTF8_BOM, NO_BREAK_SPACE, "\x1a" };

	if (*in == '#' || str_after(in, "//"))
		return strcspn(in, "\n");
	if (str_after(in, "/*")) {
		const char *end = strstr(in + 2, "*/");

		return end ? (size_t)(end + 2 - in) : SIZE_MAX;
	}
	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++)
		if (str_after(in, spaces[i]))
			return strlen(spaces[i]);
	return strspn(in, " \t\f\v\n");
}

static int scan_string(struct scanner *s)
{
	size_t len = 1;

	for (; s->in[len] != '"'; len++) {
		if (!s->in[len] || s->in[len] == '\n')
			return scan_error(s, "a string has no closing quote on its line");
		if (!strncasecmp(s->in + len, "\\x00", 4))
			return scan_error(s, "a string cannot hold \\x00");
		if (s->in[len] == '\\' && (s->in[len + 1] == '"' || s->in[len + 1] == '\\'))
			len++;
	}
	copy(s, len + 1);
	return 0;
}

static void scan_number(struct scanner *s)
{
	size_t len = 0, suffix = 0;

	while (s->in[len] && strchr(ALNUM "+-.:/_", s->in[len]) && !gap_len(s->in + len))
		len++;
	/* Drop the L or LL with which libconfig marks a 64-bit number. */
	while (suffix < 2 && s->in[len - suffix - 1] == 'L')
		suffix++;
	*s->out++ = '"';
	copy(s, len - suffix);
	*s->out++ = '"';
	s->in += suffix;
}

static int scan_punctuation(struct scanner *s)
{
	if (strchr("([{", *s->in)) {
		if (++s->depth > MAX_DEPTH)
			return scan_error(s, "brackets nest too deeply; one may be unclosed");
		s->open[s->depth].is_list = *s->in != '{';
		s->open[s->depth].count = 0;
	}
	if (strchr(")]}", *s->in)) {
		if (!s->depth--)
			return scan_error(s, "\"%c\" closes nothing; remove it", *s->in);
		if (*s->last == ',')
			*s->last = ' ';
	}
	copy(s, 1);
	return 0;
}

/* Counts the key or list item that the next token belongs to, if it is a new one. */
static int count_value(struct scanner *s)
{
	bool is_list = s->open[s->depth].is_list;
	unsigned int count;

	if (is_list ? !strchr("([,", *s->last) || strchr(")]", *s->in) : !strchr("=:", *s->in))
		return 0;
	count = ++s->open[s->depth].count;
	if (!is_list && count > MAX_GROUP_KEYS)
		return scan_error(s, "this group has more than %d keys; srpt-ng.conf(5) lists those that exist",
				  MAX_GROUP_KEYS);
	if (count > MAX_LIST_ITEMS)
		return scan_error(s, "this list has more than %d items; shorten it",
				  MAX_LIST_ITEMS);
	if (++s->values > MAX_FILE_VALUES)
		return scan_error(s, "the file has more than %d keys and list items; shorten it",
				  MAX_FILE_VALUES);
	return 0;
}

static int scan_token(struct scanner *s)
{
	unsigned char first = *s->in;
	bool value = strchr("\"+-." DIGITS, first);
	char *start = s->out;
	int err = 0;

	if (value && s->after_value)
		return scan_error(s, "two values in a row; put a comma between them");
	if (first == '"')
		err = scan_string(s);
	else if (value)
		scan_number(s);
	else if (isalpha(first))
		copy(s, strspn(s->in, ALNUM "-_"));
	else if (strchr("()[]{}=:;,", first))
		err = scan_punctuation(s);
	else if (first == '@')
		err = scan_error(s, "@include is not supported; keep everything in one file");
	else
		err = scan_error(s, "unexpected \"%.*s\"; put text between straight double quotes",
				 (int)strcspn(s->in + 1, " \t\n;,") + 1, s->in);
	s->after_value = value;
	s->last = start;
	return err;
}

static int scan(struct scanner *s)
{
	while (*s->in) {
		size_t gap = gap_len(s->in);

		if (gap == SIZE_MAX)
			return scan_error(s, "this comment is never closed; add */");
		if (gap)
			blank(s, gap);
		else if (count_value(s) || scan_token(s))
			return -1;
	}
	if (s->depth)
		return scan_error(s, "the file ends inside brackets; it may have been cut short");
	return 0;
}

char *file_normalise(const struct model *model, const char *data, size_t len,
		     struct strings *errors)
{
	__autofree char *text = file_decode(data, len);
	struct scanner s = { .model = model, .errors = errors, .in = text, .line = 1 };
	char *result;

	if (!text) {
		scan_error(&s, "this is not a text file; save it as UTF-8");
		return NULL;
	}
	/* At worst, each byte is a number that gains two quotes. */
	result = xzalloc(strlen(text) * 3 + 1);
	s.out = result;
	s.last = result;
	if (scan(&s))
		str_set(&result, NULL);
	return result;
}
