/* SPDX-License-Identifier: GPL-2.0 */
/* Undoes what terminals, editors, mailers and web pages do to text. */
#ifndef EXPLAIN_PASTE_H
#define EXPLAIN_PASTE_H

#include "util/base.h"

/* A longer line is handed on in pieces. */
#define PASTE_LINE_BYTES 8192

enum paste_encoding {
	PASTE_UNDECIDED,
	PASTE_BYTES,
	PASTE_UTF16_LE,
	PASTE_UTF16_BE,
};

/* Starts as zeroes, but for the first two members. */
struct paste {
	/* @text is printable ASCII with single spaces, and none at either end. */
	void (*take_line)(void *context, const char *text, size_t number);
	void *context;

	enum paste_encoding encoding;
	uint8_t unit[2];		/* a UTF-16 unit, or the input's first bytes */
	size_t unit_len;
	bool after_cr;
	bool quoted_printable;
	size_t lines_ended;
	size_t lines_joined;		/* into @raw, by soft line breaks */
	size_t column;
	size_t raw_len;
	char raw[PASTE_LINE_BYTES + 1];
	size_t clean_len;
	char clean[PASTE_LINE_BYTES + 1];
};

void paste_feed(struct paste *paste, const uint8_t *bytes, size_t len);
void paste_end(struct paste *paste);

#endif
