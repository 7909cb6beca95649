/* SPDX-License-Identifier: GPL-2.0 */
/* How "top" writes its cells. */
#ifndef TOOLS_WATCH_COLUMNS_H
#define TOOLS_WATCH_COLUMNS_H

#include "watch/rows.h"

struct column_info {
	const char *key;		/* for --sort */
	const char *heading;
	int width;			/* that is enough for nearly any cell */
	int rank;			/* A narrow terminal loses the highest first. */
};

extern const struct column_info top_columns[NR_COLUMNS];

const char *column_heading(enum column column, enum by by);
/* Returns the text of a cell. A name is as it was given, and may not be printable. */
char *column_cell(enum column column, const struct row *row);

#endif
