/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_WATCH_IO_METRICS_H
#define TOOLS_WATCH_IO_METRICS_H

#include <stdio.h>

#include "kernel/stats.h"

/* Writes the metrics of each host on each backstore, and their limits. */
void print_io_metrics(FILE *out, const struct stats *stats);

#endif
