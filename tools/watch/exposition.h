/* SPDX-License-Identifier: GPL-2.0 */
/* Prometheus's text format, version 0.0.4. Every name gets the prefix "srpt_". */
#ifndef TOOLS_WATCH_EXPOSITION_H
#define TOOLS_WATCH_EXPOSITION_H

#include <stdio.h>

#include "srpt_stats.h"
#include "util/base.h"

/* Starts a metric. Its name says which type: "_total" a counter, and any other a gauge. */
void metric_declare(FILE *out, const char *name, const char *help);
void metric_declare_histogram(FILE *out, const char *name, const char *help);

/* Appends to a list of labels, which may start as NULL. */
void labels_add(char **labels, const char *name, const char *value);
char *labels_of_one(const char *name, const char *value);

/* These free @labels, which may be NULL for a plain sample. */
void metric_sample(FILE *out, const char *name, char *labels, uint64_t value);
void metric_histogram(FILE *out, const char *name, char *labels,
		      const struct srpt_histogram *histogram);

#endif
