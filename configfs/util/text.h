/* SPDX-License-Identifier: GPL-2.0 */
/* Text that people type, or that may hold any bytes. */
#ifndef CONFIGFS_TEXT_H
#define CONFIGFS_TEXT_H

#include "srpt_text.h"
#include "util/base.h"

#define DIGITS		SRPT_DIGITS
#define HEX_DIGITS	SRPT_HEX_DIGITS
#define ALNUM		DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

bool text_is_utf8(const char *text);
/* Valid UTF-8 with no control character. */
bool text_is_printable(const char *text);
/* A copy with \xNN for what is not printable and a backslash before @specials. */
char *text_escape(const char *text, const char *specials);
bool text_is_plain_ascii(const char *text);
/* A copy without the blanks at either end. */
char *text_trim(const char *text);
/* Names the choice that @word is a slip for, or else lists the choices. */
char *text_suggest(const struct strings *choices, const char *word);

#endif
