// SPDX-License-Identifier: GPL-2.0
/* The metrics that are labelled by backstore and host. */
#include "watch/exposition.h"
#include "watch/io_metrics.h"

struct description {
	const char *name, *help;
};

static const struct description counters[SRPT_NR_STATS] = {
	[SRPT_STAT_COMMANDS] = { "io_commands_total", "SCSI commands received." },
	[SRPT_STAT_READS] = { "io_reads_total", "Commands that read." },
	[SRPT_STAT_WRITES] = { "io_writes_total", "Commands that wrote." },
	[SRPT_STAT_READ_BYTES] = { "io_read_bytes_total", "Bytes that the host read." },
	[SRPT_STAT_WRITE_BYTES] = { "io_written_bytes_total", "Bytes that the host wrote." },
	[SRPT_STAT_ERRORS] = { "io_errors_total", "Commands that failed." },
	[SRPT_STAT_THROTTLED] = { "io_throttled_total", "Commands that a limit delayed." },
};

static const struct description histograms[SRPT_NR_STAGES] = {
	[SRPT_STAGE_WAIT] = { "io_wait_seconds", "Time that I/O commands waited in the target." },
	[SRPT_STAGE_BACKEND] = { "io_backend_seconds", "Time that they spent in the backstore." },
	[SRPT_STAGE_TRANSFER] = { "io_transfer_seconds",
				  "Time that their data and responses took, from samples." },
};

static char *traffic_labels(const struct traffic *traffic)
{
	char *labels = labels_of_one("backstore", traffic->backstore);

	labels_add(&labels, "host", traffic->host);
	return labels;
}

static void print_gauges(FILE *out, const struct stats *stats)
{
	metric_declare(out, "io_in_flight", "Commands that have arrived and are not answered.");
	vec_for_each(traffic, &stats->traffic)
		metric_sample(out, "io_in_flight", traffic_labels(traffic), traffic->in_flight);
	metric_declare(out, "io_held", "Commands in flight that have not been allowed to start.");
	vec_for_each(traffic, &stats->traffic)
		metric_sample(out, "io_held", traffic_labels(traffic), traffic->held);
	metric_declare(out, "io_in_backend", "Commands in flight that the backstore has.");
	vec_for_each(traffic, &stats->traffic)
		metric_sample(out, "io_in_backend", traffic_labels(traffic), traffic->in_backend);
}

/* @kind is "backstore" or "host". What has no limit has no sample. */
static void print_limits(FILE *out, const char *kind, const struct stats_list *list)
{
	__autofree char *iops = xasprintf("%s_max_iops", kind);
	__autofree char *bytes = xasprintf("%s_max_bytes_per_second", kind);

	metric_declare(out, iops, "The limit on I/O commands in a second.");
	vec_for_each(entry, list)
		if (entry->limits.max_iops)
			metric_sample(out, iops, labels_of_one(kind, entry->name),
				      entry->limits.max_iops);
	metric_declare(out, bytes, "The limit on bytes in a second.");
	vec_for_each(entry, list)
		if (entry->limits.max_bytes_per_sec)
			metric_sample(out, bytes, labels_of_one(kind, entry->name),
				      entry->limits.max_bytes_per_sec);
}

void print_io_metrics(FILE *out, const struct stats *stats)
{
	for (size_t i = 0; i < SRPT_NR_STATS; i++) {
		metric_declare(out, counters[i].name, counters[i].help);
		vec_for_each(traffic, &stats->traffic)
			metric_sample(out, counters[i].name, traffic_labels(traffic),
				      traffic->figures.counters[i]);
	}
	print_gauges(out, stats);
	for (size_t i = 0; i < SRPT_NR_STAGES; i++) {
		metric_declare_histogram(out, histograms[i].name, histograms[i].help);
		vec_for_each(traffic, &stats->traffic)
			metric_histogram(out, histograms[i].name, traffic_labels(traffic),
					 &traffic->figures.stages[i]);
	}
	metric_declare(out, "host_sessions", "Sessions of a host that is or was logged in.");
	vec_for_each(host, &stats->hosts)
		metric_sample(out, "host_sessions", labels_of_one("host", host->name),
			      host->sessions);
	print_limits(out, "host", &stats->hosts);
	print_limits(out, "backstore", &stats->backstores);
}
