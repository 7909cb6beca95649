// SPDX-License-Identifier: GPL-2.0
/* Collects the cells of a table, and has libsmartcols align them. */
#include <err.h>
#include <libsmartcols.h>
#include <locale.h>

#include "output.h"
#include "table.h"

struct table table_with(const char *headings)
{
	struct table table = {};

	strings_split(&table.cells, headings, " ");
	table.columns = table.cells.count;
	return table;
}

void table_cell(struct table *table, const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list ap;

	va_start(ap, fmt);
	text = xvasprintf(fmt, ap);
	va_end(ap);
	*vec_push(&table->cells) = printable(text);
}

void table_text(struct table *table, const char *text)
{
	table_cell(table, "%s", text && *text ? text : "-");
}

void table_take(struct table *table, char *text)
{
	table_text(table, text);
	free(text);
}

/* The headings go in as a row, since libsmartcols prints none for a table without rows. */
static bool fill(struct libscols_table *out, const struct table *table)
{
	struct libscols_line *row = NULL;

	for (size_t i = 0; i < table->columns; i++)
		if (!scols_table_new_column(out, NULL, 0, 0))
			return false;
	for (size_t i = 0, column = 0; i < table->cells.count; i++, column++) {
		if (column == table->columns)
			column = 0;
		if (!column)
			row = scols_table_new_line(out, NULL);
		if (!row || scols_line_set_data(row, column, table->cells.item[i]))
			return false;
	}
	return true;
}

void table_print_and_free(struct table *table)
{
	struct libscols_table *out = scols_new_table();

	/* Our text is UTF-8 and printable already, whatever the user's locale is. */
	setlocale(LC_CTYPE, "C.UTF-8");
	if (!out || !fill(out, table))
		errx(EXIT_FAILURE, "out of memory");
	scols_table_enable_noencoding(out, true);
	scols_table_enable_noheadings(out, true);
	scols_table_set_column_separator(out, "  ");
	/* An identifier that was cut or wrapped to fit the terminal could not be pasted. */
	scols_table_set_termforce(out, SCOLS_TERMFORCE_NEVER);
	scols_print_table(out);
	scols_unref_table(out);
	strings_free(&table->cells);
}
