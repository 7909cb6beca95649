/* SPDX-License-Identifier: GPL-2.0 */
/* Picks the hexadecimal data out of one line. */
#ifndef EXPLAIN_HEXROW_H
#define EXPLAIN_HEXROW_H

#include "paste.h"

/* Groups longer than this are a stream of digits, which may break anywhere. */
#define MAX_GROUP_DIGITS	16
#define STREAM_WIDTH		(MAX_GROUP_DIGITS + 2)

struct hexrow {
	size_t width;			/* digits in a group, or STREAM_WIDTH */
	size_t groups;
	bool alone;			/* the line has nothing else, but for an offset */
	char offset[MAX_GROUP_DIGITS + 1];	/* the number just before the data, or "" */
	size_t len;
	uint8_t bytes[PASTE_LINE_BYTES / 2];
};

/*
 * The data is the longest run of groups of one width. @width is that of the row
 * before, or 0. Returns false if the line has no group at all.
 */
bool hexrow_parse(struct hexrow *row, const char *text, size_t width);
/* Turns the first group into the offset. */
void hexrow_take_offset(struct hexrow *row);

#endif
