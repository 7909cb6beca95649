// SPDX-License-Identifier: GPL-2.0
/*
 * Every element of a pattern consumes a bounded amount of text and none
 * backtracks, so a match takes bounded time. That, and matching across a line
 * break inside a word, is why these are not regular expressions.
 */
#include <assert.h>

#include "pattern.h"

#define MAX_SKIP_BYTES	160
#define MAX_SKIP_LINES	3
/* How many times further "%~" skips than "%*". */
#define FAR_SKIP	4
#define MAX_WORD_BYTES	96
#define MAX_FILL_BYTES	64

static_assert(2 * MAX_WORD_BYTES + 1 < VALUE_BYTES, "a wrapped value must fit");

static bool is_blank(char c)
{
	return c == ' ' || c == '\n';
}

/* Whether @c can be part of a value of this @kind. @stop is what the pattern has next. */
static bool belongs(char kind, char c, char stop)
{
	switch (kind) {
	case 'd':
		return isdigit((unsigned char)c);
	case 'x':
		return isxdigit((unsigned char)c);
	case 'a':
		return isxdigit((unsigned char)c) || c == ':' || c == '.';
	case 'l':
		return isalpha((unsigned char)c) || is_blank(c);
	default:
		return c && !is_blank(c) && c != stop;
	}
}

static size_t span(char kind, const char *text, char stop)
{
	size_t len = 0;

	while (len < MAX_WORD_BYTES && belongs(kind, text[len], stop))
		len++;
	return len;
}

static const char *skip_blanks(const char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/* Returns what follows @literal, which a line break may interrupt, or NULL. */
static const char *skip_literal(const char *text, const char *literal, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		if (literal[i] == ' ') {
			text = skip_blanks(text);
			continue;
		}
		text += *text == '\n';
		if (tolower((unsigned char)*text++) != literal[i])
			return NULL;
	}
	return text;
}

/*
 * A terminal may wrap a line in the middle of a number. Returns how many digits
 * at the start of the next line belong to it: they do if they are alone there,
 * or if the pattern goes on matching after them.
 */
static size_t wrapped_tail(char kind, const char *text, const char *pattern)
{
	size_t len = *text == '\n' && kind != 'w' ? span(kind, text + 1, '\0') : 0;
	size_t literal = strcspn(pattern, "%");
	const char *after = text + 1 + len;

	if (!len || *after == '\n' || !*after)
		return len;
	return literal > strspn(pattern, " ") && skip_literal(after, pattern, literal) ? len : 0;
}

static const char *capture_value(char kind, const char *text, const char *pattern, char *capture)
{
	const char *digits = kind == 'x' || kind == 'a' ? skip_literal(text, "0x", 2) : NULL;
	size_t len;

	text = digits ? digits : text;
	text += *text == '\n';
	if (kind == 'd' && *text == '-') {
		*capture++ = *text++;
		text += *text == '\n';
	}
	len = span(kind, text, *pattern);
	if (!len)
		return NULL;
	capture = mempcpy(capture, text, len);
	text += len;

	len = wrapped_tail(kind, text, pattern);
	if (len) {
		capture = mempcpy(capture, text + 1, len);
		text += 1 + len;
	}
	/* Leave out a sentence's punctuation, but not the "::" that may end an address. */
	if (strchr(".,:", capture[-1]) && (capture[-1] != ':' || text[-2] != ':')) {
		capture--;
		text -= text[-1] == *pattern;
	}
	*capture = '\0';
	/* "0x1c" is not the decimal 0, nor "failed" the hexadecimal fa. */
	return kind != 'w' && is_word(*text) ? NULL : text;
}

static const char *capture_rest(const char *text, char *capture)
{
	size_t len = 0;

	for (; len < VALUE_BYTES - 1 && text[len] && text[len] != '\n'; len++)
		capture[len] = text[len];
	capture[len] = '\0';
	return text + len;
}

/* Skips the dots, colon or equals sign between a name and its value. */
static const char *skip_fill(const char *text)
{
	size_t len = 0;

	while (len < MAX_FILL_BYTES && text[len] && strchr(" .:=\n", text[len]) &&
	       !str_after(text + len, "::"))
		len++;
	return len ? text + len : NULL;
}

/* Skips to the first place where the literal text at the start of @pattern matches. */
static const char *skip_words(const char *text, const char *pattern, size_t times)
{
	size_t literal = strcspn(pattern, "%"), lines = 0;

	for (size_t i = 0; i < times * MAX_SKIP_BYTES && text[i] && lines <= times * MAX_SKIP_LINES;
	     i++) {
		if (skip_literal(text + i, pattern, literal))
			return text + i;
		lines += text[i] == '\n';
	}
	return NULL;
}

const char *pattern_match(const char *pattern, const char *text, struct values *values)
{
	char unnamed[VALUE_BYTES];

	for (size_t i = 0; i < NR_VALUES; i++)
		values->of[i][0] = '\0';
	while (text && *pattern) {
		size_t literal = strcspn(pattern, "%");
		char *capture = unnamed, kind;

		text = skip_literal(text, pattern, literal);
		pattern += literal;
		if (!text || !*pattern)
			return text && is_word(pattern[-1]) && is_word(*text) ? NULL : text;
		if (pattern[1] == '{') {
			capture = values->of[value_named(pattern + 2)];
			pattern = strchr(pattern, '}');
		}
		kind = pattern[1];
		pattern += 2;
		if (kind == '*' || kind == '~')
			text = skip_words(text, pattern, kind == '*' ? 1 : FAR_SKIP);
		else if (kind == '.')
			text = skip_fill(text);
		else if (kind == 't')
			text = capture_rest(text, capture);
		else
			text = capture_value(kind, text, pattern, capture);
		/* The initiator prints a negative errno from iWARP as 32 bits of hexadecimal. */
		if (text && kind == 'x' && capture == values->of[VALUE_CODE])
			value_set(values, VALUE_CODE, "%d", (int32_t)strtoul(capture, NULL, 16));
	}
	return text;
}
