// SPDX-License-Identifier: GPL-2.0
/* Joins the stages. */
#include "explain.h"
#include "hexdump.h"
#include "paste.h"
#include "scan.h"

struct explain {
	struct paste paste;
	struct scan scan;
	struct hexdump hexdump;
	struct evidence evidence;
};

static void take_line(void *context, const char *text, size_t number)
{
	struct explain *explain = context;

	scan_line(&explain->scan, text, number);
	hexdump_line(&explain->hexdump, text, number);
}

struct explain *explain_begin(struct report *report)
{
	struct explain *explain = xzalloc(sizeof(*explain));

	explain->evidence.report = report;
	explain->hexdump.evidence = &explain->evidence;
	explain->paste.take_line = take_line;
	explain->paste.context = explain;
	scan_begin(&explain->scan, &explain->evidence);
	return explain;
}

void explain_feed(struct explain *explain, const void *bytes, size_t len)
{
	paste_feed(&explain->paste, bytes, len);
}

void explain_end(struct explain *explain)
{
	paste_end(&explain->paste);
	scan_end(&explain->scan);
	hexdump_end(&explain->hexdump);
	cm_conclude(&explain->evidence);
	fabric_conclude(&explain->evidence);
	free(explain);
}
