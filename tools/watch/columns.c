// SPDX-License-Identifier: GPL-2.0
/* The columns of "top", with numbers rounded to about three digits. */
#include <math.h>

#include "util/size.h"
#include "watch/columns.h"

const struct column_info top_columns[NR_COLUMNS] = {
	[COLUMN_NAME] = { "name", NULL, 0, 0 },
	[COLUMN_IOPS] = { "iops", "IOPS", 5, 1 },
	[COLUMN_READ] = { "read", "READ/s", 6, 6 },
	[COLUMN_WRITE] = { "write", "WRITE/s", 7, 6 },
	[COLUMN_INFLIGHT] = { "inflight", "INFLIGHT", 8, 5 },
	[COLUMN_LATENCY] = { "latency", "LATENCY", 7, 9 },
	[COLUMN_WAIT] = { "wait", "WAIT", 6, 3 },
	[COLUMN_BACKEND] = { "backend", "BACKEND", 7, 2 },
	[COLUMN_TRANSFER] = { "transfer", "TRANSFER", 8, 4 },
	[COLUMN_P99] = { "p99", "P99", 6, 10 },
	[COLUMN_ERRORS] = { "errors", "ERR/s", 5, 7 },
	[COLUMN_LIMIT] = { "limit", "LIMIT", 5, 8 },
};

const char *column_heading(enum column column, enum by by)
{
	return top_columns[column].heading ?: by == BY_DISK ? "DISK" : "HOST";
}

/* @units ends with NULL, and each is @step times the one before. */
static char *scaled(double value, double step, const char *const *units)
{
	for (; value >= 999.5 && units[1]; units++)
		value /= step;
	return xasprintf("%.*f%s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, *units);
}

static char *format_count(double count)
{
	if (count < 99999.5)
		return xasprintf("%.*f", count > 0 && count < 0.95, count);
	return scaled(count, 1000, (const char *const[]){ "", "k", "M", "G", NULL });
}

static char *format_bytes(double bytes)
{
	if (bytes < 999.5)
		return xasprintf("%.0f", bytes);
	return scaled(bytes, 1024, (const char *const[]){ "", "K", "M", "G", "T", NULL });
}

static char *format_time(double seconds)
{
	if (isnan(seconds))
		return xstrdup("-");
	if (seconds < 999.5e-6)
		return xasprintf("%.0fus", seconds * 1e6);
	return scaled(seconds * 1e3, 1000, (const char *const[]){ "ms", "s", NULL });
}

static char *format_limits(const struct srpt_rates *limits)
{
	__autofree char *iops = format_count((double)limits->max_iops);
	__autofree char *exact = size_format(limits->max_bytes_per_sec);
	__autofree char *rounded = format_bytes((double)limits->max_bytes_per_sec);

	if (!limits->max_bytes_per_sec)
		return xstrdup(limits->max_iops ? iops : "-");
	return xasprintf("%s%s%s/s", limits->max_iops ? iops : "", limits->max_iops ? "," : "",
			 strlen(exact) <= strlen(rounded) ? exact : rounded);
}

char *column_cell(enum column column, const struct row *row)
{
	double value = row_value(row, column);

	switch (column) {
	case COLUMN_NAME:
		return xstrdup(row->entry->name);
	case COLUMN_READ:
	case COLUMN_WRITE:
		return format_bytes(value);
	case COLUMN_BACKEND:
		return row_is_stalled(row) ? xstrdup("stalled") : format_time(value);
	case COLUMN_LATENCY:
	case COLUMN_WAIT:
	case COLUMN_TRANSFER:
	case COLUMN_P99:
		return format_time(value);
	case COLUMN_LIMIT:
		return format_limits(&row->entry->limits);
	default:
		return format_count(value);
	}
}
