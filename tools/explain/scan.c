// SPDX-License-Identifier: GPL-2.0
/*
 * Lines gather in a window, and each word in it is tried against the rules.
 * Every element of a pattern consumes a bounded amount of text, so the time
 * per word is bounded too. That, and matching across line breaks inside a
 * word, is why these are not regular expressions.
 */
#include <assert.h>
#include <ctype.h>

#include "paste.h"
#include "scan.h"

/* No match is longer than this, so a word is tried once this much follows it. */
#define LOOKAHEAD_BYTES	2048
#define MAX_SKIP_BYTES	160
#define MAX_SKIP_LINES	3
#define MAX_VALUE_BYTES	64
#define MAX_FILL_BYTES	64

static_assert(PASTE_LINE_BYTES + LOOKAHEAD_BYTES < WINDOW_BYTES, "a line must fit");
static_assert(2 * MAX_VALUE_BYTES < CAPTURE_BYTES, "a wrapped value must fit");

static bool is_blank(char c)
{
	return c == ' ' || c == '\n';
}

static bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool belongs(char kind, char c, char stop)
{
	switch (kind) {
	case 'd':
		return isdigit((unsigned char)c);
	case 'x':
		return isxdigit((unsigned char)c);
	case 'a':
		return isxdigit((unsigned char)c) || c == ':' || c == '.';
	default:
		return c && !is_blank(c) && c != stop;
	}
}

static size_t span(char kind, const char *text, char stop)
{
	size_t len = 0;

	while (len < MAX_VALUE_BYTES && belongs(kind, text[len], stop))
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
 * A terminal wraps in the middle of a number too. The next line continues one
 * if what follows there is what must follow the number.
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
	/* Punctuation after an address; "::" belongs to it. */
	if (kind == 'a' && (capture[-1] == '.' || (capture[-1] == ':' && text[-2] != ':')))
		capture--;
	*capture = '\0';
	/* "0x1c" is not the decimal 0, nor "failed" the hexadecimal fa. */
	return kind != 'w' && is_word(*text) ? NULL : text;
}

static const char *capture_rest(const char *text, char *capture)
{
	size_t len = 0;

	for (; len < CAPTURE_BYTES - 1 && text[len] && text[len] != '\n'; len++)
		capture[len] = text[len];
	capture[len] = '\0';
	return text + len;
}

static const char *skip_fill(const char *text)
{
	size_t len = 0;

	while (len < MAX_FILL_BYTES && text[len] && strchr(" .:=\n", text[len]) &&
	       !str_after(text + len, "::"))
		len++;
	return len ? text + len : NULL;
}

/* Stops where the literal text that @pattern starts with first comes. */
static const char *skip_words(const char *text, const char *pattern)
{
	size_t literal = strcspn(pattern, "%"), lines = 0;

	for (size_t i = 0; i < MAX_SKIP_BYTES && text[i] && lines <= MAX_SKIP_LINES; i++) {
		if (skip_literal(text + i, pattern, literal))
			return text + i;
		lines += text[i] == '\n';
	}
	return NULL;
}

/* Returns the end of the match, or NULL. */
static const char *match_pattern(const char *text, const char *pattern, struct match *match)
{
	size_t captures = 0;

	while (text && *pattern) {
		size_t literal = strcspn(pattern, "%");
		char kind;

		text = skip_literal(text, pattern, literal);
		pattern += literal;
		if (!text || !*pattern)
			break;
		kind = pattern[1];
		pattern += 2;
		if (kind == '*')
			text = skip_words(text, pattern);
		else if (kind == '.')
			text = skip_fill(text);
		else if (kind == 't')
			text = capture_rest(text, match->capture[captures++]);
		else
			text = capture_value(kind, text, pattern, match->capture[captures++]);
	}
	for (; text && captures < MAX_CAPTURES; captures++)
		match->capture[captures][0] = '\0';
	return text;
}

static void quote(struct finding *finding, const char *start, const char *end)
{
	__autofree char *text = xstrndup(start, end - start);

	for (char *c = text; (c = strchr(c, '\n')); c++)
		*c = ' ';
	say_evidence(finding, "%s", text);
}

/* Returns how many bytes at @at need no further look. */
static size_t try_word(struct scan *scan, size_t at)
{
	const char *start = scan->text + at, *end = start + 1;
	int letter = tolower((unsigned char)*start);
	int second = tolower((unsigned char)start[1]);
	struct finding *finding;
	struct match match;

	if (!is_word(*start))
		return 1;
	for (match.rule = islower(letter) ? scan->first[letter - 'a'] : NULL; match.rule;
	     match.rule = scan->next[match.rule - log_rules]) {
		const char *matched;

		if (second != match.rule->pattern[1] && second != '\n')
			continue;
		matched = match_pattern(start, match.rule->pattern, &match);
		if (!matched)
			continue;
		match.evidence = scan->evidence;
		match.report = scan->evidence->report;
		match.report->line = scan->line[at];
		finding = match.rule->handle(&match);
		if (finding)
			quote(finding, start, matched);
		return matched - start;
	}
	while (is_word(*end))
		end++;
	return end - start;
}

/* Tries each word that starts before @limit, and drops it from the window. */
static void scan_until(struct scan *scan, size_t limit)
{
	size_t at = 0;

	scan->text[scan->len] = '\0';
	while (at < limit)
		at += try_word(scan, at);
	scan->len -= at;
	memmove(scan->text, scan->text + at, scan->len);
	memmove(scan->line, scan->line + at, scan->len * sizeof(*scan->line));
}

void scan_begin(struct scan *scan, struct evidence *evidence)
{
	size_t count = 0;

	scan->evidence = evidence;
	while (log_rules[count].pattern)
		count++;
	assert(count <= MAX_RULES);
	while (count--) {
		const struct rule **first = &scan->first[log_rules[count].pattern[0] - 'a'];

		scan->next[count] = *first;
		*first = &log_rules[count];
	}
}

void scan_line(struct scan *scan, const char *text, size_t number)
{
	size_t len = strlen(text);

	if (!len)
		return;
	if (scan->len + len + 1 > WINDOW_BYTES)
		scan_until(scan, scan->len - LOOKAHEAD_BYTES);
	memcpy(scan->text + scan->len, text, len);
	scan->text[scan->len + len] = '\n';
	for (size_t i = 0; i <= len; i++)
		scan->line[scan->len++] = number;
}

void scan_end(struct scan *scan)
{
	scan_until(scan, scan->len);
}
