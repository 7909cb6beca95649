/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of "top": what each disk or each host did between two readings. */
#ifndef TOOLS_WATCH_ROWS_H
#define TOOLS_WATCH_ROWS_H

#include "kernel/stats.h"

enum by {
	BY_DISK,
	BY_HOST,
	NR_BY
};

/* From left to right. */
enum column {
	COLUMN_NAME,
	COLUMN_IOPS,
	COLUMN_READ,
	COLUMN_WRITE,
	COLUMN_INFLIGHT,
	COLUMN_LATENCY,
	COLUMN_WAIT,
	COLUMN_BACKEND,
	COLUMN_TRANSFER,
	COLUMN_P99,
	COLUMN_ERRORS,
	COLUMN_LIMIT,
	NR_COLUMNS
};

/* The last two readings of the driver's figures. */
struct readings {
	struct model live;		/* for the names */
	struct stats before, now;
	double taken, seconds;		/* when @now was, and how long after @before */
};

/* What the user has asked to see. */
struct top_view {
	bool shown[NR_BY];
	const char *only[NR_BY];	/* count just this disk's or this host's commands */
	enum column sort[NR_BY];
	bool reverse;
	double interval;
};

struct row {
	const struct stats_entry *entry;
	struct traffic traffic;		/* The figures are those of the interval. */
	double seconds;
	bool was_in_backend;		/* The backend had commands when the interval began. */
	double order;
};

struct rows {
	struct row *item;
	size_t count;
};

double monotonic_seconds(void);
/* Takes a reading. Returns 0, or -1 with the reason in @errors. */
int readings_take(struct readings *readings, struct strings *errors);
void readings_free(struct readings *readings);

/* Makes a sorted table, which points into @readings. The caller frees its items. */
struct rows rows_make(const struct readings *readings, const struct top_view *view, enum by by);

/* Times are in seconds, and NAN if no command was timed. */
double row_rate(const struct row *row, enum srpt_stat counter);
double row_mean(const struct row *row, enum srpt_stage stage);
double row_value(const struct row *row, enum column column);
/* Whether the backend had commands all through the interval, and finished none. */
bool row_is_stalled(const struct row *row);

#endif
