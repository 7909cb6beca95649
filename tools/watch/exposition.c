// SPDX-License-Identifier: GPL-2.0
/* Writes metrics as Prometheus reads them. */
#include <inttypes.h>

#include "output.h"
#include "util/text.h"
#include "watch/exposition.h"

#define NS_PER_SEC	1000000000ULL
/* Each bucket is a series for each host on each disk, so only every other bound is given. */
#define FIRST_BOUND	2
#define BOUND_STEP	2

static void declare(FILE *out, const char *name, const char *help, const char *type)
{
	fprintf(out, "# HELP srpt_%s %s\n# TYPE srpt_%s %s\n", name, help, name, type);
}

void metric_declare(FILE *out, const char *name, const char *help)
{
	declare(out, name, help, strstr(name, "_total") ? "counter" : "gauge");
}

void metric_declare_histogram(FILE *out, const char *name, const char *help)
{
	declare(out, name, help, "histogram");
}

void labels_add(char **labels, const char *name, const char *value)
{
	/* The format has no \xNN, so the backslashes that printable() adds are escaped in turn. */
	__autofree char *safe = printable(value ? value : "");
	__autofree char *quoted = text_escape(safe, "\\\"");

	str_append(labels, "%s%s=\"%s\"", *labels ? "," : "", name, quoted);
}

char *labels_of_one(const char *name, const char *value)
{
	char *labels = NULL;

	labels_add(&labels, name, value);
	return labels;
}

void metric_sample(FILE *out, const char *name, char *labels, uint64_t value)
{
	if (labels)
		fprintf(out, "srpt_%s{%s} %" PRIu64 "\n", name, labels, value);
	else
		fprintf(out, "srpt_%s %" PRIu64 "\n", name, value);
	free(labels);
}

void metric_histogram(FILE *out, const char *name, char *labels,
		      const struct srpt_histogram *histogram)
{
	uint64_t count = 0;

	for (unsigned int i = 0; i < SRPT_NR_BUCKETS; i++) {
		count += histogram->buckets[i];
		if (i == SRPT_NR_BUCKETS - 1)
			fprintf(out, "srpt_%s_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n", name, labels,
				count);
		else if (i >= FIRST_BOUND && !(i % BOUND_STEP))
			fprintf(out, "srpt_%s_bucket{%s,le=\"%.9g\"} %" PRIu64 "\n", name, labels,
				SRPT_BUCKET_BOUND_US(i) / 1e6, count);
	}
	fprintf(out, "srpt_%s_sum{%s} %llu.%09llu\n", name, labels, histogram->sum_ns / NS_PER_SEC,
		histogram->sum_ns % NS_PER_SEC);
	fprintf(out, "srpt_%s_count{%s} %" PRIu64 "\n", name, labels, count);
	free(labels);
}
