/* SPDX-License-Identifier: GPL-2.0 */
/* Finds hex dumps among other lines, and hands their bytes to the decoders. */
#ifndef EXPLAIN_HEXDUMP_H
#define EXPLAIN_HEXDUMP_H

#include "evidence.h"

#define DUMP_BYTES 16384

/* The dump that is being read. Starts as zeroes, but for @evidence. */
struct hexdump {
	struct evidence *evidence;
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
