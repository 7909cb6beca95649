// SPDX-License-Identifier: GPL-2.0
/* The "metrics" verb, which prints Prometheus's text format, version 0.0.4. */
#include <inttypes.h>

#include "cmd/show.h"
#include "cmd/verbs.h"
#include "util/text.h"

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

static void declare(const char *name, const char *help)
{
	printf("# HELP srpt_%s %s\n# TYPE srpt_%s %s\n", name, help, name,
	       strstr(name, "_total") ? "counter" : "gauge");
}

static void add_label(char **labels, const char *name, const char *value)
{
	/* The format has no \xNN, so the backslashes that printable() adds are escaped in turn. */
	__autofree char *safe = printable(value ? value : "");
	__autofree char *quoted = text_escape(safe, "\\\"");

	str_append(labels, "%s%s=\"%s\"", *labels ? "," : "", name, quoted);
}

/* Frees @labels. */
static void sample(const char *name, char *labels, uint64_t value)
{
	printf("srpt_%s{%s} %" PRIu64 "\n", name, labels, value);
	free(labels);
}

static char *one_label(const char *name, const char *value)
{
	char *labels = NULL;

	add_label(&labels, name, value);
	return labels;
}

static char *target_labels(const struct target *target)
{
	char *labels = one_label("target", target ? target->id : NULL);

	add_label(&labels, "tpg", target ? target->tpg : NULL);
	add_label(&labels, "target_label", target ? attrs_get(&target->attrs, "label") : NULL);
	return labels;
}

static char *session_labels(const struct session *session)
{
	static const char *const keys[] = { "initiator", "peer", "port", "session" };
	__autofree char *host = session_host(session);
	char *labels = target_labels(session->target);

	add_label(&labels, "host", host);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		add_label(&labels, keys[i], record_get(session->record, keys[i]));
	return labels;
}

static void print_targets(const struct view *view)
{
	declare("target_online", "Whether the target accepts logins.");
	vec_for_each(target, &view->model.targets)
		sample("target_online", target_labels(target),
		       str_eq(target_state(target), "online"));
	declare("target_luns", "LUNs of the target.");
	vec_for_each(target, &view->model.targets)
		sample("target_luns", target_labels(target), target->luns.count);
	declare("target_sessions", "Sessions with the target.");
	vec_for_each(target, &view->model.targets)
		sample("target_sessions", target_labels(target),
		       view_sessions_of(view, target, NULL));
}

static void print_hardware(void)
{
	struct rdma_ports ports = {};
	struct records pools = {};

	rdma_ports_read(&ports);
	declare("port_active", "Whether the RDMA port is active.");
	vec_for_each(port, &ports)
		sample("port_active", one_label("port", port->name), str_eq(port->state, "active"));
	rdma_ports_free(&ports);
	records_read(&pools, "pool");
	for (size_t i = 0; i < ARRAY_SIZE(pool_metrics); i++) {
		declare(pool_metrics[i].name, pool_metrics[i].help);
		vec_for_each(pool, &pools)
			sample(pool_metrics[i].name,
			       one_label("device", record_get(pool, "device")),
			       record_u64(pool, pool_metrics[i].key));
	}
	records_free(&pools);
}

static int show_metrics(struct view *view)
{
	declare("up", "Whether the srpt-ng driver is loaded.");
	printf("srpt_up %d\n", view->model.driver == DRIVER_OURS);
	print_hardware();
	print_targets(view);
	for (size_t i = 0; i < ARRAY_SIZE(session_metrics); i++) {
		declare(session_metrics[i].name, session_metrics[i].help);
		vec_for_each(session, &view->sessions.list)
			sample(session_metrics[i].name, session_labels(session),
			       record_u64(session->record, session_metrics[i].key));
	}
	return EXIT_OK;
}

static int run_metrics(const struct args *args)
{
	return show_run(args, 0, show_metrics);
}

const struct verb verb_metrics = {
	.name = "metrics",
	.summary = "Print state and counters for Prometheus",
	.run = run_metrics,
};
