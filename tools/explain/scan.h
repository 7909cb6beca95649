/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the messages that the rules know in running text, wherever its lines were broken. */
#ifndef EXPLAIN_SCAN_H
#define EXPLAIN_SCAN_H

#include "evidence.h"

#define WINDOW_BYTES 32768

/* Starts as zeroes, but for @evidence. */
struct scan {
	struct evidence *evidence;
	struct values values;		/* of the latest message */
	struct values attempt;		/* of the pattern that is being tried */
	size_t words_since_match;
	bool host_pending;		/* "scsi hostN:" was read, and its message was not */
	size_t next;			/* where in @text the next word is looked for */
	size_t len;
	char text[WINDOW_BYTES + 1];
	size_t line[WINDOW_BYTES];	/* the line number of each byte of @text */
};

void scan_line(struct scan *scan, const char *text, size_t number);
void scan_end(struct scan *scan);

#endif
