/* SPDX-License-Identifier: GPL-2.0 */
/* Tables with aligned columns. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include "util/base.h"

/* Cells are added in reading order, and a row ends when it is full. */
struct table {
	size_t columns;
	struct strings cells;
};

/* Starts a table. Spaces separate the @headings. */
struct table table_with(const char *headings);
__printf(2, 3) void table_cell(struct table *table, const char *fmt, ...);
/* Adds a cell, which shows "-" for NULL or empty text. */
void table_text(struct table *table, const char *text);
/* Does the same, and frees @text. */
void table_take(struct table *table, char *text);
void table_print_and_free(struct table *table);

#endif
