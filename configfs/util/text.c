// SPDX-License-Identifier: GPL-2.0
/* Checks and escapes text, and suggests the word that a typo was meant to be. */
#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

#include "util/text.h"

#define MAX_TYPOS		2
#define MAX_CHOICES_SHOWN	12

/* Returns the length of the character at @text, or 0 if it is malformed or a control. */
static size_t printable_len(const char *text)
{
	uint32_t code;
	size_t len = srpt_utf8_decode(text, strnlen(text, SRPT_UTF8_MAX_BYTES), &code);

	return code < 0x20 || (code >= 0x7f && code < 0xa0) ? 0 : len;
}

bool text_is_utf8(const char *text)
{
	uint32_t code;
	size_t len = 1;

	for (; *text && len; text += len)
		len = srpt_utf8_decode(text, strnlen(text, SRPT_UTF8_MAX_BYTES), &code);
	return len;
}

bool text_is_printable(const char *text)
{
	size_t len = 1;

	for (; *text && len; text += len)
		len = printable_len(text);
	return len;
}

char *text_escape(const char *text, const char *specials)
{
	char *copy = xzalloc(strlen(text) * 4 + 1);
	char *end = copy;

	while (*text) {
		size_t len = printable_len(text);

		if (!len) {
			end += snprintf(end, sizeof("\\xff"), "\\x%02x", (unsigned char)*text++);
			continue;
		}
		if (strchr(specials, *text))
			*end++ = '\\';
		end = mempcpy(end, text, len);
		text += len;
	}
	return copy;
}

char *text_unescape(const char *text)
{
	char *copy = xstrdup(text), *end = copy;

	while (*text) {
		if (str_after(text, "\\x") && strspn(text + 2, HEX_DIGITS) >= 2) {
			*end++ = (char)strtoul((char[]){ text[2], text[3], '\0' }, NULL, 16);
			text += strlen("\\xff");
			continue;
		}
		if (*text == '\\' && text[1])
			text++;
		*end++ = *text++;
	}
	*end = '\0';
	return copy;
}

bool text_is_plain_ascii(const char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~')
			return false;
	return true;
}

char *text_trim(const char *text)
{
	size_t len;

	text += strspn(text, " \t");
	for (len = strlen(text); len && isblank((unsigned char)text[len - 1]);)
		len--;
	return xstrndup(text, len);
}

/* Returns the edit distance, ignoring case. Any result above MAX_TYPOS only means "too far". */
static size_t edit_distance(const char *a, const char *b)
{
	size_t a_len = strlen(a), b_len = strlen(b);
	__autofree size_t *row = NULL;

	if (a_len > b_len + MAX_TYPOS || b_len > a_len + MAX_TYPOS || b_len > UINT8_MAX)
		return SIZE_MAX;
	row = xzalloc((b_len + 1) * sizeof(*row));
	for (size_t j = 0; j <= b_len; j++)
		row[j] = j;
	for (size_t i = 0; i < a_len; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= b_len; j++) {
			size_t cost = diagonal + !!strncasecmp(a + i, b + j - 1, 1);

			diagonal = row[j];
			row[j] = MIN(cost, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[b_len];
}

char *text_suggest(const struct strings *choices, const char *word)
{
	struct strings shown = { choices->item, MIN(choices->count, MAX_CHOICES_SHOWN) };
	size_t fewest = MAX_TYPOS + 1;
	__autofree char *list = NULL;
	const char *best = NULL;

	vec_for_each(choice, choices) {
		size_t count = edit_distance(word, *choice);

		if (count < fewest && count < strlen(word)) {
			fewest = count;
			best = *choice;
		}
	}
	if (best)
		return xasprintf("did you mean \"%s\"?", best);
	if (!choices->count)
		return xstrdup("there are none");
	list = strings_join(&shown, ", ");
	return xasprintf("choose from %s%s", list, shown.count < choices->count ? ", ..." : "");
}
