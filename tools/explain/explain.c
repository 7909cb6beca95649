// SPDX-License-Identifier: GPL-2.0
/* Passes each line of the input to the log rules and to the reader of hex dumps. */
#include "explain.h"
#include "hexdump.h"
#include "paste.h"
#include "scan.h"

struct explain {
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

bool explain_stream(FILE *input, struct report *report)
{
	__autofree struct explain *explain = xzalloc(sizeof(*explain));
	bool has_nul;

	explain->evidence.report = report;
	explain->hexdump.evidence = &explain->evidence;
	explain->scan.evidence = &explain->evidence;
	has_nul = paste_read(input, take_line, explain);
	scan_end(&explain->scan);
	hexdump_end(&explain->hexdump);
	cm_conclude(&explain->evidence);
	fabric_conclude(&explain->evidence);
	events_combine(&explain->evidence);
	story_tell(&explain->evidence);
	return has_nul;
}
