// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "text.h"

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
