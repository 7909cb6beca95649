// SPDX-License-Identifier: GPL-2.0
/* Works out rates and latencies from two readings of the driver's figures. */
#include <errno.h>
#include <math.h>
#include <time.h>

#include "kernel/tree.h"
#include "util/sys.h"
#include "watch/rows.h"

#define PERCENTILE 0.99

double monotonic_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int explain_failure(const struct model *live, int err, struct strings *errors)
{
	if (err != -ENOENT)
		return error_add(errors, "cannot read " PROC_DIR "/stats: %s", strerror(-err));
	if (live->driver == DRIVER_ABSENT)
		return error_add(errors, "ib_srpt is not loaded; 'srptctl export' and 'srptctl apply' load it");
	return error_add(errors, "the loaded ib_srpt keeps no figures; 'srptctl doctor' says how to exchange it");
}

/* A tree that is being changed may read with errors, and still gives the names. */
static void read_names(struct readings *readings)
{
	struct strings ignored = {};

	model_free(&readings->live);
	tree_read_brief(&readings->live, &ignored);
	strings_free(&ignored);
}

static int read_figures(struct readings *readings)
{
	double start = monotonic_seconds();
	int err = stats_read(&readings->now, &readings->live);

	readings->seconds += start - readings->taken;
	readings->taken = start;
	return err;
}

int readings_take(struct readings *readings, struct strings *errors)
{
	bool first = !readings->taken;
	int err;

	stats_free(&readings->before);
	readings->before = readings->now;
	readings->seconds = 0;
	if (first)
		read_names(readings);
	err = read_figures(readings);
	/* Reading the tree can be slow, so that is done only when something has come or gone. */
	if (!first && (err || readings->now.unknown != readings->before.unknown)) {
		read_names(readings);
		stats_free(&readings->now);
		err = read_figures(readings);
	}
	return err ? explain_failure(&readings->live, err, errors) : 0;
}

void readings_free(struct readings *readings)
{
	stats_free(&readings->before);
	stats_free(&readings->now);
	model_free(&readings->live);
}

/* Returns false if @now is smaller anywhere, as when a disk was exported anew. */
static bool subtract(struct srpt_figures *now, const struct srpt_figures *before)
{
	bool wrapped = false;

	for (size_t i = 0; i < SRPT_NR_STATS; i++)
		wrapped |= __builtin_sub_overflow(now->counters[i], before->counters[i],
						  &now->counters[i]);
	for (size_t stage = 0; stage < SRPT_NR_STAGES; stage++) {
		struct srpt_histogram *histogram = &now->stages[stage];

		histogram->sum_ns -= before->stages[stage].sum_ns;
		for (size_t i = 0; i < SRPT_NR_BUCKETS; i++)
			wrapped |= __builtin_sub_overflow(histogram->buckets[i],
							  before->stages[stage].buckets[i],
							  &histogram->buckets[i]);
	}
	return !wrapped;
}

static void add_to_row(struct row *row, const struct traffic *now, const struct traffic *before)
{
	struct traffic change = *now;

	if (before && !subtract(&change.figures, &before->figures))
		change = *now;
	traffic_add(&row->traffic, &change);
	row->was_in_backend |= before && before->in_backend;
}

double row_rate(const struct row *row, enum srpt_stat counter)
{
	return (double)row->traffic.figures.counters[counter] / row->seconds;
}

static uint64_t row_count(const struct row *row, enum srpt_stage stage)
{
	return histogram_count(&row->traffic.figures.stages[stage]);
}

double row_mean(const struct row *row, enum srpt_stage stage)
{
	double seconds = (double)row->traffic.figures.stages[stage].sum_ns / 1e9;
	uint64_t count = row_count(row, stage);

	return count ? seconds / (double)count : NAN;
}

/* As Prometheus does, this takes a bucket's times to be spread evenly. */
static double percentile(const struct srpt_histogram *histogram)
{
	double rank = PERCENTILE * (double)histogram_count(histogram), low = 0;

	if (!rank)
		return NAN;
	for (unsigned int i = 0; i < SRPT_NR_BUCKETS - 1; i++) {
		double high = SRPT_BUCKET_BOUND_US(i) / 1e6, count = (double)histogram->buckets[i];

		if (rank <= count)
			return low + (high - low) * rank / count;
		rank -= count;
		low = high;
	}
	return low;
}

bool row_is_stalled(const struct row *row)
{
	return row->was_in_backend && row->traffic.in_backend &&
	       !row_count(row, SRPT_STAGE_BACKEND);
}

double row_value(const struct row *row, enum column column)
{
	double transfer = row_mean(row, SRPT_STAGE_TRANSFER);

	switch (column) {
	case COLUMN_IOPS:
		return (double)row_count(row, SRPT_STAGE_BACKEND) / row->seconds;
	case COLUMN_READ:
		return row_rate(row, SRPT_STAT_READ_BYTES);
	case COLUMN_WRITE:
		return row_rate(row, SRPT_STAT_WRITE_BYTES);
	case COLUMN_INFLIGHT:
		return (double)row->traffic.in_flight;
	case COLUMN_LATENCY:
		return row_mean(row, SRPT_STAGE_WAIT) + row_mean(row, SRPT_STAGE_BACKEND) +
		       (isnan(transfer) ? 0 : transfer);
	case COLUMN_WAIT:
		return row_mean(row, SRPT_STAGE_WAIT);
	case COLUMN_BACKEND:
		return row_mean(row, SRPT_STAGE_BACKEND);
	case COLUMN_TRANSFER:
		return transfer;
	case COLUMN_P99:
		return percentile(&row->traffic.figures.stages[SRPT_STAGE_BACKEND]);
	case COLUMN_ERRORS:
		return row_rate(row, SRPT_STAT_ERRORS);
	case COLUMN_LIMIT:
		return row_rate(row, SRPT_STAT_THROTTLED);
	default:
		return 0;
	}
}

/* A stalled backend is the slowest of all, though it has no times to show for it. */
static double order_of(const struct row *row, enum column column)
{
	double value = row_value(row, column);

	if (row_is_stalled(row) &&
	    (column == COLUMN_LATENCY || column == COLUMN_BACKEND || column == COLUMN_P99))
		return INFINITY;
	return isnan(value) ? -1 : value;
}

/* The largest comes first. The entries are in the order of their names. */
static int compare_rows(const void *left, const void *right, void *reverse)
{
	const struct row *a = left, *b = right;
	int order = (a->order < b->order) - (a->order > b->order) ?: a->entry < b->entry ? -1 : 1;

	return *(bool *)reverse ? -order : order;
}

static bool is_wanted(const struct top_view *view, enum by by, const char *name)
{
	return !view->only[by] || str_eq(view->only[by], name);
}

/* A host that has left is listed only while it has something to show. */
static bool is_listed(const struct row *row, const struct top_view *view, enum by by)
{
	return is_wanted(view, by, row->entry->name) &&
	       (by == BY_DISK || view->only[by] || row->entry->sessions || row->traffic.in_flight ||
		row->traffic.figures.counters[SRPT_STAT_COMMANDS]);
}

struct rows rows_make(const struct readings *readings, const struct top_view *view, enum by by)
{
	const struct stats *now = &readings->now;
	const struct stats_list *list = by == BY_DISK ? &now->backstores : &now->hosts;
	struct row *all = xzalloc((list->count + 1) * sizeof(*all));
	struct rows rows = { .item = all };
	bool reverse = view->reverse;

	vec_for_each(traffic, &now->traffic) {
		const struct stats_entry *entry =
			stats_list_find(list, by == BY_DISK ? traffic->backstore : traffic->host);

		if (entry && is_wanted(view, BY_DISK, traffic->backstore) &&
		    is_wanted(view, BY_HOST, traffic->host))
			add_to_row(&all[entry - list->item], traffic,
				   stats_find(&readings->before, traffic));
	}
	for (size_t i = 0; i < list->count; i++) {
		all[i].entry = &list->item[i];
		all[i].seconds = readings->seconds;
		all[i].order = order_of(&all[i], view->sort[by]);
		if (is_listed(&all[i], view, by))
			all[rows.count++] = all[i];
	}
	qsort_r(rows.item, rows.count, sizeof(*rows.item), compare_rows, &reverse);
	return rows;
}
