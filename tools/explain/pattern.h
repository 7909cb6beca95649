/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXPLAIN_PATTERN_H
#define EXPLAIN_PATTERN_H

#include <ctype.h>

#include "values.h"

static inline bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/*
 * Matches @pattern, whose syntax is in rules/README, at the start of @text.
 * Returns the end of the match and fills @values, or returns NULL.
 */
const char *pattern_match(const char *pattern, const char *text, struct values *values);

#endif
