// SPDX-License-Identifier: GPL-2.0
/* Reads the numbers, flags and UTF-8 text that an administrator writes. */

#include "helpers.h"
#include "srpt_text.h"

#define SRPT_UNICODE_MAX	0x10ffff

/* The libraries also take signs, spaces and prefixes, and each takes different ones. */
static bool srpt_digits_parse(const char *text, unsigned int base, u64 *number)
{
	return *text && !text[strspn(text, base == 16 ? SRPT_HEX_DIGITS : SRPT_DIGITS)] &&
	       srpt_strtou64(text, base, number);
}

bool srpt_hex_parse(const char *text, u64 *number)
{
	return srpt_digits_parse(strncasecmp(text, "0x", 2) ? text : text + 2, 16, number);
}

bool srpt_number_parse(const char *text, u64 *number)
{
	return strncasecmp(text, "0x", 2) ? srpt_digits_parse(text, 10, number) :
					    srpt_hex_parse(text, number);
}

bool srpt_flag_parse(const char *text, bool *flag)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*flag = i % 2;
			return true;
		}
	}
	return false;
}

size_t srpt_utf8_decode(const char *text, size_t len, u32 *code)
{
	size_t used;

	*code = 0;
	used = srpt_utf8_to_utf32(text, len < SRPT_UTF8_MAX_BYTES ? len : SRPT_UTF8_MAX_BYTES,
				  code);
	return *code <= SRPT_UNICODE_MAX ? used : 0;
}

/* Bytes that are not UTF-8 would make rtslib fail to save any fabric's configuration. */
bool srpt_text_is_clean(const char *text, size_t len)
{
	size_t used;
	u32 code;

	for (; len; text += used, len -= used) {
		used = srpt_utf8_decode(text, len, &code);
		if (!used || code < ' ' || code == 0x7f)
			return false;
	}
	return true;
}
