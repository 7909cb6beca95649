/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers, flags and UTF-8, read by the same rules in the module and in srptctl. */
#ifndef SRPT_TEXT_H
#define SRPT_TEXT_H

#include "srpt_types.h"

#define SRPT_DIGITS	"0123456789"
#define SRPT_HEX_DIGITS	SRPT_DIGITS "abcdefABCDEF"

#define SRPT_UTF8_MAX_BYTES	4

/* Each parser takes one whole word, and returns whether it is valid. */

/* A number is decimal, or hex after 0x. There is no sign, and no octal. */
bool srpt_number_parse(const char *text, u64 *number);
/* A number that is always hex, with or without 0x. */
bool srpt_hex_parse(const char *text, u64 *number);
/* A flag is true, yes, on or 1, or one of their opposites, in any case. */
bool srpt_flag_parse(const char *text, bool *flag);

/*
 * Decodes the UTF-8 character that starts the @len bytes at @text. Returns its
 * length in bytes, or 0 if it is malformed.
 */
size_t srpt_utf8_decode(const char *text, size_t len, u32 *code);
/* Whether the @len bytes are UTF-8 without any of ASCII's control characters. */
bool srpt_text_is_clean(const char *text, size_t len);

#endif /* SRPT_TEXT_H */
