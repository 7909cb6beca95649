/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_WATCH_CLUSTER_METRICS_H
#define TOOLS_WATCH_CLUSTER_METRICS_H

#include <stdio.h>

void print_cluster_metrics(FILE *out);

#endif
