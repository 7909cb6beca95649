/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping labels and paths, which may hold any bytes, from acting as syntax. */
#ifndef CONFIGFS_TEXT_H
#define CONFIGFS_TEXT_H

#include "base.h"

#define DIGITS		"0123456789"
#define HEX_DIGITS	DIGITS "abcdefABCDEF"
#define ALNUM		DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

bool text_is_utf8(const char *text);
/* Valid UTF-8 with no control character. */
bool text_is_printable(const char *text);
/* A copy with \xNN for what is not printable and a backslash before @specials. */
char *text_escape(const char *text, const char *specials);

#endif
