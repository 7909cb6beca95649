/* SPDX-License-Identifier: GPL-2.0 */
/* Finds hex dumps among other lines, and hands their bytes to the decoders. */
#ifndef EXPLAIN_HEXDUMP_H
#define EXPLAIN_HEXDUMP_H

#include "evidence.h"

#define DUMP_BYTES	16384
#define LABEL_BYTES	160

/* The dump that is being read. Starts as zeroes, but for @evidence. */
struct hexdump {
	struct evidence *evidence;
	char last_text[LABEL_BYTES];	/* the last line that was no row */
	bool saw_iu;
	/* The members from here to @bytes are cleared when a dump ends. */
	char label[2 * LABEL_BYTES];	/* the text before the dump, and its first row */
	bool in_sentence;		/* it is one long number with other words around it */
	size_t width;			/* digits in a group; 0: no dump is open */
	size_t row_len;			/* bytes in the last row */
	bool has_offsets;
	char first_offset[20];
	int radix;			/* of the offsets; 0 until the second row shows it */
	bool repeating;			/* after a "*" line */
	bool interrupted;		/* by a line that is no row */
	size_t dropped;			/* bytes that were decoded to make room */
	size_t len;
	u8 bytes[DUMP_BYTES];
	size_t line[DUMP_BYTES];	/* of each byte */
};

void hexdump_line(struct hexdump *dump, const char *text, size_t number);
void hexdump_end(struct hexdump *dump);

#endif
