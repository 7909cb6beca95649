// SPDX-License-Identifier: GPL-2.0
/* The "metrics" verb, which collects the state and the counters for Prometheus. */
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "cmd/saved.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "file/store.h"
#include "watch/cluster_metrics.h"
#include "watch/exposition.h"
#include "watch/io_metrics.h"

struct metric {
	const char *name, *key, *help;
};

static const struct metric session_metrics[] = {
	{ "session_channels", "channels", "Open channels." },
	{ "session_luns", "luns", "LUNs that the host sees." },
	{ "session_age_seconds", "age_s", "Time since the login." },
	{ "session_commands_total", "commands", "SCSI commands received." },
	{ "session_reads_total", "reads", "Commands that read." },
	{ "session_writes_total", "writes", "Commands that wrote." },
	{ "session_read_bytes_total", "read_bytes", "Bytes that the host read." },
	{ "session_written_bytes_total", "write_bytes", "Bytes that the host wrote." },
	{ "session_errors_total", "errors", "Commands that failed." },
	{ "session_aborts_total", "aborts", "ABORT TASK requests." },
	{ "session_resets_total", "resets", "LUN RESET requests." },
};

static const struct metric pool_metrics[] = {
	{ "pool_bytes", "bytes", "Memory in the adapter's pool of data buffers." },
	{ "pool_idle_bytes", "idle_bytes", "The part of the pool that is not in use." },
	{ "pool_limit_bytes", "limit_bytes", "The size up to which the pool grows." },
};

/* The key is the "event" of the causes that the metric has. */
static const struct metric failure_metrics[] = {
	{ "logins_refused_total", "refused", "Logins that the driver refused." },
	{ "logins_failed_total", "failed", "Accepted logins that the host did not complete." },
	{ "channels_lost_total", "lost", "Channels that ended in an error." },
};

static char *target_labels(const struct target *target)
{
	char *labels = labels_of_one("target", target ? target->id : NULL);

	labels_add(&labels, "tpg", target ? target->tpg : NULL);
	labels_add(&labels, "target_label", target ? attrs_get(&target->attrs, "label") : NULL);
	return labels;
}

static char *session_labels(const struct session *session)
{
	static const char *const keys[] = { "initiator", "peer", "port", "session" };
	__autofree char *host = session_host(session);
	char *labels = target_labels(session->target);

	labels_add(&labels, "host", host);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		labels_add(&labels, keys[i], record_get(session->record, keys[i]));
	return labels;
}

static void print_targets(FILE *out, const struct view *view)
{
	metric_declare(out, "target_online", "Whether the target accepts logins.");
	vec_for_each(target, &view->model.targets)
		metric_sample(out, "target_online", target_labels(target),
			      str_eq(target_state(target), "online"));
	metric_declare(out, "target_enabled", "Whether the target is meant to accept logins.");
	vec_for_each(target, &view->model.targets)
		metric_sample(out, "target_enabled", target_labels(target), target->enabled);
	metric_declare(out, "target_drained", "Whether the target is drained for maintenance.");
	vec_for_each(target, &view->model.targets)
		metric_sample(out, "target_drained", target_labels(target),
			      str_eq(target_state(target), "drained"));
	metric_declare(out, "target_luns", "LUNs of the target.");
	vec_for_each(target, &view->model.targets)
		metric_sample(out, "target_luns", target_labels(target), target->luns.count);
	metric_declare(out, "target_sessions", "Sessions with the target.");
	vec_for_each(target, &view->model.targets)
		metric_sample(out, "target_sessions", target_labels(target),
			      view_sessions_of(view, target, NULL));
}

static void print_hardware(FILE *out)
{
	struct rdma_ports ports = {};
	struct records pools = {};

	rdma_ports_read(&ports);
	metric_declare(out, "port_active", "Whether the RDMA port is active.");
	vec_for_each(port, &ports)
		metric_sample(out, "port_active", labels_of_one("port", port->name),
			      str_eq(port->state, "active"));
	rdma_ports_free(&ports);
	records_read(&pools, "pool");
	for (size_t i = 0; i < ARRAY_SIZE(pool_metrics); i++) {
		metric_declare(out, pool_metrics[i].name, pool_metrics[i].help);
		vec_for_each(pool, &pools)
			metric_sample(out, pool_metrics[i].name,
				      labels_of_one("device", record_get(pool, "device")),
				      record_u64(pool, pool_metrics[i].key));
	}
	records_free(&pools);
}

static void print_sessions(FILE *out, const struct view *view)
{
	for (size_t i = 0; i < ARRAY_SIZE(session_metrics); i++) {
		metric_declare(out, session_metrics[i].name, session_metrics[i].help);
		vec_for_each(session, &view->sessions.list)
			metric_sample(out, session_metrics[i].name, session_labels(session),
				      record_u64(session->record, session_metrics[i].key));
	}
}

/* A cause that has not occurred has a sample too, or increase() would miss its first time. */
static void print_failures(FILE *out)
{
	struct records causes = {};

	records_read(&causes, "causes");
	for (size_t i = 0; i < ARRAY_SIZE(failure_metrics); i++) {
		metric_declare(out, failure_metrics[i].name, failure_metrics[i].help);
		vec_for_each(cause, &causes)
			if (record_is(cause, "event", failure_metrics[i].key))
				metric_sample(out, failure_metrics[i].name,
					      labels_of_one("cause", record_get(cause, "cause")),
					      record_u64(cause, "count"));
	}
	records_free(&causes);
}

static void print_plain(FILE *out, const char *name, const char *help, uint64_t value)
{
	metric_declare(out, name, help);
	metric_sample(out, name, NULL, value);
}

static void print_saved(FILE *out, const struct model *live)
{
	struct saved saved;

	saved_read(&saved, live);
	print_plain(out, "unsaved_changes", "Whether a reboot would lose changes.",
		    saved_differs(&saved, live));
	print_plain(out, "saved_file_invalid", "Whether the saved configuration has errors.",
		    !!saved.errors.count);
	metric_declare(out, "backstore_missing", "Whether a saved backstore is not running.");
	vec_for_each(b, &saved.kept.backstores)
		metric_sample(out, "backstore_missing", labels_of_one("backstore", b->name),
			      saved_is_missing(b, live));
	saved_free(&saved);
}

static void print_metrics(FILE *out, const struct view *view, const struct stats *stats)
{
	print_plain(out, "up", "Whether the srpt-ng driver is loaded.",
		    view->model.driver == DRIVER_OURS);
	print_plain(out, "collected_timestamp_seconds", "When these metrics were collected.",
		    time(NULL));
	print_hardware(out);
	print_targets(out, view);
	print_sessions(out, view);
	print_io_metrics(out, stats);
	print_cluster_metrics(out);
	print_failures(out);
	print_saved(out, &view->model);
}

static int show_metrics(struct view *view)
{
	const char *path = arg_value(view->args, "output");
	struct strings errors = {};
	__autofree char *text = NULL;
	struct stats stats;
	int error = stats_read(&stats, &view->model);
	size_t len;
	FILE *out;

	if (error && error != -ENOENT)
		return fail("cannot read the driver's figures: %s", strerror(-error));
	out = path ? open_memstream(&text, &len) : stdout;
	if (out)
		print_metrics(out, view, &stats);
	stats_free(&stats);
	if (!path)
		return EXIT_OK;
	if (!out || fclose(out))
		return fail("cannot collect the metrics: %s", strerror(errno));
	return store_replace(path, text, false, &errors) ? fail_with(&errors) : EXIT_OK;
}

static int run_metrics(const struct args *args)
{
	__autofree char *path = saved_path(NULL);

	/* The backstores' settings are needed only to compare them with the file. */
	return show_run(args, access(path, F_OK) ? 0 : VIEW_SETTINGS, show_metrics);
}

const struct verb verb_metrics = {
	.name = "metrics",
	.summary = "Print state, counters and latencies for Prometheus",
	.options = (const struct verb_option[]){
		{ "output", "FILE", "replace this file atomically, for node_exporter", false },
		{}
	},
	.run = run_metrics,
};
