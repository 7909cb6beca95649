// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

#include "util/text.h"

#define MAX_SLIPS		2
#define MAX_CHOICES_SHOWN	12

/*
 * Returns the length of the UTF-8 sequence at @text, or 0 if it is malformed.
 * mbrtowc() would make the answer depend on the locales that are installed.
 */
static size_t decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *byte = (const unsigned char *)text;
	size_t len = 0;

	*code = byte[0];
	while (byte[0] & (0x80 >> len))
		len++;
	if (len < 2 || len > 4)
		return !len;
	*code &= 0x7f >> len;
	for (size_t i = 1; i < len; i++) {
		if ((byte[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (byte[i] & 0x3f);
	}
	if (*code < smallest[len] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return len;
}

static size_t printable_len(const char *text)
{
	uint32_t code;
	size_t len = decode(text, &code);

	return code < 0x20 || (code >= 0x7f && code < 0xa0) ? 0 : len;
}

bool text_is_utf8(const char *text)
{
	uint32_t code;
	size_t len = 1;

	for (; *text && len; text += len)
		len = decode(text, &code);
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

bool text_to_bool(const char *text, bool *value)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*value = i % 2;
			return true;
		}
	}
	return false;
}

/* The edit distance, ignoring case, if it is at most MAX_SLIPS; or more. */
static size_t slips(const char *a, const char *b)
{
	size_t a_len = strlen(a), b_len = strlen(b);
	__autofree size_t *row = NULL;

	if (a_len > b_len + MAX_SLIPS || b_len > a_len + MAX_SLIPS || b_len > UINT8_MAX)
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
	size_t fewest = MAX_SLIPS + 1;
	__autofree char *list = NULL;
	const char *best = NULL;

	vec_for_each(choice, choices) {
		size_t count = slips(word, *choice);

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
