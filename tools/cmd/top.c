// SPDX-License-Identifier: GPL-2.0
/* The "top" verb, which shows the load and the latency of each disk and each host. */
#include <math.h>
#include <poll.h>
#include <unistd.h>

#include "cmd/verbs.h"
#include "output.h"
#include "table.h"
#include "util/text.h"
#include "watch/columns.h"
#include "watch/screen.h"

#define MIN_INTERVAL	0.1
#define MAX_INTERVAL	3600

static void print_rows(const struct rows *rows, enum by by)
{
	struct table table = { .columns = NR_COLUMNS };

	for (enum column column = 0; column < NR_COLUMNS; column++)
		table_text(&table, column_heading(column, by));
	vec_for_each(row, rows)
		for (enum column column = 0; column < NR_COLUMNS; column++)
			table_take(&table, column_cell(column, row));
	table_print_and_free(&table);
}

static void json_add_real(struct json_object *object, const char *key, double value)
{
	__autofree char *text = xasprintf("%.7g", value);

	json_object_object_add(object, key,
			       isnan(value) ? NULL : json_object_new_double_s(value, text));
}

static void json_add_row(struct json_object *array, const struct row *row)
{
	struct json_object *object = json_add_object(array, NULL);

	json_add_text(object, "name", row->entry->name);
	json_add_real(object, "iops", row_value(row, COLUMN_IOPS));
	for (enum srpt_stat counter = 0; counter < SRPT_NR_STATS; counter++) {
		__autofree char *key = xasprintf("%s_per_sec", srpt_stat_keys[counter]);

		json_add_real(object, key, row_rate(row, counter));
	}
	json_add_u64(object, "in_flight", row->traffic.in_flight);
	json_add_u64(object, "held", row->traffic.held);
	json_add_u64(object, "in_backend", row->traffic.in_backend);
	json_add_bool(object, "stalled", row_is_stalled(row));
	json_add_real(object, "latency_s", row_value(row, COLUMN_LATENCY));
	json_add_real(object, "wait_s", row_value(row, COLUMN_WAIT));
	json_add_real(object, "backend_s", row_value(row, COLUMN_BACKEND));
	json_add_real(object, "transfer_s", row_value(row, COLUMN_TRANSFER));
	json_add_real(object, "backend_p99_s", row_value(row, COLUMN_P99));
	json_add_u64(object, "max_iops", row->entry->limits.max_iops);
	json_add_u64(object, "max_bytes_per_sec", row->entry->limits.max_bytes_per_sec);
}

static int print_once(struct readings *readings, const struct top_view *view, bool json)
{
	struct json_object *document = NULL, *array;
	struct strings errors = {};

	poll(NULL, 0, (int)(view->interval * 1000));
	if (readings_take(readings, &errors))
		return fail_with(&errors);
	if (json) {
		document = json_document();
		json_add_real(document, "interval_s", readings->seconds);
	}
	for (enum by by = 0; by < NR_BY; by++) {
		struct rows rows;

		if (!view->shown[by])
			continue;
		rows = rows_make(readings, view, by);
		if (json) {
			array = json_add_array(document, by == BY_DISK ? "disks" : "hosts");
			vec_for_each(row, &rows)
				json_add_row(array, row);
		} else {
			fputs(by == BY_HOST && view->shown[BY_DISK] ? "\n" : "", stdout);
			print_rows(&rows, by);
		}
		free(rows.item);
	}
	if (json)
		json_print_and_free(document);
	return EXIT_OK;
}

static int parse_sort(const struct args *args, struct top_view *view, const char *word)
{
	__autofree char *hint = NULL;
	struct strings keys = {};

	for (enum column column = 0; column < NR_COLUMNS; column++) {
		if (!strcasecmp(word, top_columns[column].key)) {
			view->sort[BY_DISK] = column;
			view->sort[BY_HOST] = column;
			return EXIT_OK;
		}
	}
	for (enum column column = 0; column < NR_COLUMNS; column++)
		strings_add(&keys, top_columns[column].key);
	hint = text_suggest(&keys, word);
	strings_free(&keys);
	return usage_error(args, "there is no column \"%s\"; %s", word, hint);
}

static int parse_view(const struct args *args, struct top_view *view)
{
	const char *by = arg_value(args, "by"), *sort = arg_value(args, "sort");
	const char *interval = arg_value(args, "interval") ?: "1";
	char *end;

	*view = (struct top_view){
		.shown = { !by || str_eq(by, "disk"), !by || str_eq(by, "host") },
		.only = { arg_value(args, "backstore"), arg_value(args, "host") },
		.sort = { COLUMN_BACKEND, COLUMN_IOPS },
		.reverse = arg_flag(args, "reverse"),
	};
	view->interval = strtod(interval, &end);
	if (!view->shown[BY_DISK] && !view->shown[BY_HOST])
		return usage_error(args, "--by takes disk or host, not \"%s\"", by);
	if (*end || !(view->interval >= MIN_INTERVAL && view->interval <= MAX_INTERVAL))
		return usage_error(args, "--interval takes seconds from %g to %d, not \"%s\"",
				   MIN_INTERVAL, MAX_INTERVAL, interval);
	return sort ? parse_sort(args, view, sort) : EXIT_OK;
}

/* @missing says what is wrong with a name that is not in @list. */
static int check_name(const char *name, const struct stats_list *list, const char *missing)
{
	__autofree char *hint = NULL;
	struct strings names = {};

	if (!name || stats_list_find(list, name))
		return EXIT_OK;
	vec_for_each(entry, list)
		strings_add(&names, entry->name);
	hint = text_suggest(&names, name);
	strings_free(&names);
	return fail("\"%s\" %s; %s", name, missing, hint);
}

static int run_top(const struct args *args)
{
	bool json = arg_flag(args, "json");
	bool once = json || arg_flag(args, "once") || !isatty(STDIN_FILENO) ||
		    !isatty(STDOUT_FILENO);
	struct readings readings = {};
	struct strings errors = {};
	struct top_view view;
	int status = parse_view(args, &view);

	if (!status && readings_take(&readings, &errors))
		status = fail_with(&errors);
	if (!status)
		status = check_name(view.only[BY_DISK], &readings.now.backstores,
				    "is not an exported backstore") ?:
			 check_name(view.only[BY_HOST], &readings.now.hosts,
				    "is not a host that has logged in");
	if (!status)
		status = once ? print_once(&readings, &view, json) : screen_run(&readings, &view);
	readings_free(&readings);
	return status;
}

const struct verb verb_top = {
	.name = "top",
	.summary = "Show the load and the latency of each disk and each host, live",
	.options = (const struct verb_option[]){
		{ "by", "TABLE", "show only the table by disk, or by host", false },
		{ "sort", "COLUMN", "such as iops, backend, wait or name", false },
		{ "reverse", NULL, "put the smallest first", false },
		{ "backstore", "BACKSTORE", "count only the commands to this disk", false },
		{ "host", "HOST", "count only those of this host", false },
		{ "interval", "SECONDS", "the length of a sample; by default 1", false },
		{ "once", NULL, "print one sample, and exit", false },
		OPTION_JSON,
		{}
	},
	.run = run_top,
};
