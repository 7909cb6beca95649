/* SPDX-License-Identifier: GPL-2.0 */
/* Text that people type, or that may hold any bytes. */
#ifndef CONFIGFS_UTIL_TEXT_H
#define CONFIGFS_UTIL_TEXT_H

#include "srpt_text.h"
#include "util/base.h"

#define DIGITS		SRPT_DIGITS
#define HEX_DIGITS	SRPT_HEX_DIGITS
#define ALNUM		DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

bool text_is_utf8(const char *text);
/* Valid UTF-8 with no control character. */
bool text_is_printable(const char *text);
/* Returns a copy with \xNN for each unprintable byte, and a backslash before each of @specials. */
char *text_escape(const char *text, const char *specials);
/* The reverse of text_escape(). */
char *text_unescape(const char *text);
bool text_is_plain_ascii(const char *text);
/* A copy without the blanks at either end. */
char *text_trim(const char *text);
/* Returns "did you mean ..." if @word is a typo of a choice, or else a list of the choices. */
char *text_suggest(const struct strings *choices, const char *word);

#endif
