// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <iconv.h>
#include <libxml/HTMLparser.h>

#include "paste.h"
#include "util/text.h"

/* What mail, chat and shell prompts put before a line. */
#define QUOTE_MARKS ">|# "

struct paste {
	paste_line_fn *take_line;
	void *context;
	iconv_t to_ascii;
	size_t number;			/* of the input line */
	size_t len;
	char line[PASTE_LINE_BYTES + 1];
};

/* How syslog and JSON spell control characters, and how Markdown marks code. */
static const struct {
	const char *spelling;
	char meaning;
} escapes[] = {
	{ "#012", '\n' }, { "#011", ' ' }, { "#015", ' ' },
	{ "\\n", '\n' }, { "\\t", ' ' }, { "\\r", ' ' }, { "`", ' ' },
};

static void end_line(struct paste *paste)
{
	paste->len -= paste->len && paste->line[paste->len - 1] == ' ';
	paste->line[paste->len] = '\0';
	paste->len = 0;
	paste->take_line(paste->context, paste->line + strspn(paste->line, QUOTE_MARKS),
			 paste->number);
}

static void put_char(struct paste *paste, char c)
{
	if (paste->len == PASTE_LINE_BYTES || (c == '\n' && paste->len))
		end_line(paste);
	if (isgraph((unsigned char)c))
		paste->line[paste->len++] = c;
	else if (paste->len && paste->line[paste->len - 1] != ' ')
		paste->line[paste->len++] = ' ';
}

/* Returns how many bytes of @text it used. */
static size_t put_next(struct paste *paste, const char *text)
{
	for (size_t i = 0; ispunct((unsigned char)*text) && i < ARRAY_SIZE(escapes); i++) {
		if (str_after(text, escapes[i].spelling)) {
			put_char(paste, escapes[i].meaning);
			return strlen(escapes[i].spelling);
		}
	}
	put_char(paste, *text);
	return 1;
}

/* Typographic spaces, dashes and quotes become plain ones. Invalid bytes are dropped. */
static char *to_ascii(struct paste *paste, const char *text)
{
	size_t left = strlen(text), room = 4 * left;
	char *ascii = xzalloc(room + 1), *out = ascii;

	iconv(paste->to_ascii, (char **)&text, &left, &out, &room);
	return ascii;
}

static void put_text(struct paste *paste, const char *text)
{
	__autofree char *ascii = to_ascii(paste, text);

	for (text = ascii; *text;)
		text += put_next(paste, text);
}

/* The parser limits how deep elements nest, and so how deep this recurses. */
static void put_html(struct paste *paste, const xmlNode *node) /* NOLINT(misc-no-recursion) */
{
	for (; node; node = node->next) {
		const htmlElemDesc *tag = node->type == XML_ELEMENT_NODE ?
					  htmlTagLookup(node->name) : NULL;

		if (node->type == XML_TEXT_NODE)
			put_text(paste, (const char *)node->content);
		else if (tag && str_eq(tag->name, "td"))
			put_char(paste, ' ');
		else if (tag && (!tag->isinline || str_eq(tag->name, "br")))
			put_char(paste, '\n');
		if (node->type == XML_ELEMENT_NODE)
			put_html(paste, node->children);
	}
}

static void remove_colours(char *text)
{
	char *out = text;

	while (*text) {
		if (text[0] == '\033' && text[1] == '[') {
			text += 2 + strspn(text + 2, DIGITS ";?");
			text += !!isalpha((unsigned char)*text);
		} else {
			*out++ = *text++;
		}
	}
	*out = '\0';
}

/* Each line is parsed by itself, so that a stray "<" in a log cannot hide the next lines. */
static void take_raw_line(struct paste *paste, char *raw)
{
	__autofree char *plain = NULL;
	htmlDocPtr html;

	remove_colours(raw);
	if (!strpbrk(raw, "<&")) {
		put_text(paste, raw);
		end_line(paste);
		return;
	}
	plain = to_ascii(paste, raw);
	html = htmlReadDoc((const xmlChar *)plain, NULL, "UTF-8",
			   HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET);
	put_html(paste, html ? html->children : NULL);
	put_char(paste, '\n');
	xmlFreeDoc(html);
}

/* Hands on a full buffer up to its last tag or word, and returns how much is left in it. */
static size_t take_piece(struct paste *paste, char *raw)
{
	const size_t half = PASTE_LINE_BYTES / 2;
	char *cut = memrchr(raw + half, '<', half) ?: memrchr(raw + half, ' ', half);
	size_t len = cut ? (size_t)(cut - raw) : PASTE_LINE_BYTES;
	__autofree char *piece = xstrndup(raw, len);

	take_raw_line(paste, piece);
	memmove(raw, raw + len, PASTE_LINE_BYTES - len);
	return PASTE_LINE_BYTES - len;
}

bool paste_read(FILE *input, paste_line_fn *take_line, void *context)
{
	struct paste paste = { .take_line = take_line, .context = context, .number = 1 };
	char raw[PASTE_LINE_BYTES + 1];
	bool has_nul = false;
	size_t len = 0;

	paste.to_ascii = iconv_open("ASCII//TRANSLIT//IGNORE", "UTF-8");
	for (int c = 0, last = 0; c != EOF; last = c) {
		c = getc_unlocked(input);
		if (c == '\n' && last == '\r')
			continue;
		if (c == '\n' || c == '\r' || c == EOF) {
			raw[len] = '\0';
			take_raw_line(&paste, raw);
			paste.number++;
			len = 0;
			continue;
		}
		if (len == PASTE_LINE_BYTES)
			len = take_piece(&paste, raw);
		/* A log that was open during a crash has NULs between its good lines. */
		has_nul |= !c;
		raw[len++] = c ? (char)c : '?';
	}
	iconv_close(paste.to_ascii);
	return has_nul;
}
