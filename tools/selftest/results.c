// SPDX-License-Identifier: GPL-2.0
/* Turns trials into findings, and prints both. */
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "kernel/driver.h"
#include "kernel/log.h"
#include "results.h"

#define MAX_LOG_LINES 20

static const char *const verdict_names[] = {
	[VERDICT_NONE] = "interrupted",
	[VERDICT_PASSED] = "passed",
	[VERDICT_FAILED] = "failed",
	[VERDICT_UNREACHABLE] = "unreachable",
	[VERDICT_NO_ADDRESS] = "no-address",
	[VERDICT_INACTIVE] = "inactive",
};

static void say_lines(struct finding *finding, const char *prefix, const char *text)
{
	struct strings lines = {};

	strings_split(&lines, text, "\n");
	vec_for_each(line, &lines)
		say_evidence(finding, "%s%s", prefix, *line);
	strings_free(&lines);
}

static struct finding *explain_failure(struct report *report, const struct trial *trial)
{
	struct finding *finding = report_add(report, LEVEL_ERROR, "selftest-failed",
					     "port %s failed at the step \"%s\"", trial->port->name,
					     trial_step_name(trial->step));

	if (trial->step == TRIAL_IO)
		say_certain(finding, "Commands with data fail here. Keep data off this port until the cause is known.");
	say_next(finding, "Run 'srptctl doctor'. If that finds no cause, send this whole report to srpt-ng's issue tracker.");
	return finding;
}

static struct finding *explain_unreachable(struct report *report, const struct trial *trial)
{
	struct finding *finding = report_add(report, LEVEL_WARNING, "selftest-unreachable",
					     "port %s cannot reach itself, so it was not tested",
					     trial->port->name);

	say_certain(finding, "No login reached the target. Other hosts may still be able to log in.");
	if (trial->port->link == LINK_INFINIBAND)
		say_likely(finding, "The port is a full member of no partition, or the subnet manager has stopped.");
	else
		say_likely(finding, "The adapter does not loop traffic back, or a firewall drops it.");
	say_next(finding, "Run 'srptctl doctor' here, and from another host with this port's address. Then try a login from there.");
	return finding;
}

static struct finding *explain_no_address(struct report *report, const struct trial *trial)
{
	const struct rdma_port *port = trial->port;
	struct finding *finding = report_add(report, LEVEL_WARNING, "selftest-no-address",
					     "port %s has no IP address, so it was not tested",
					     port->name);

	say_evidence(finding, "%s has none but link-local ones, or is down.",
		     port->netdev ?: "Its interface");
	say_next(finding, "RoCE and iWARP log in by address. Give it one, or choose other ports with --port.");
	return finding;
}

static void explain_trial(struct report *report, const struct trial *trial)
{
	struct finding *finding = NULL;

	if (trial->verdict == VERDICT_FAILED)
		finding = explain_failure(report, trial);
	else if (trial->verdict == VERDICT_UNREACHABLE)
		finding = explain_unreachable(report, trial);
	else if (trial->verdict == VERDICT_NO_ADDRESS)
		finding = explain_no_address(report, trial);
	say_lines(finding, "", trial->reason);
	say_lines(finding, "the driver's journal: ", trial->journal);
	say_lines(finding, "not cleaned up: ", trial->cleanup_errors);
}

/* The driver's own lines may be about other hosts, and the journal has those that are not. */
static bool is_relevant(const struct results *results, const char *line)
{
	vec_for_each(trial, &results->trials)
		if ((trial->verdict == VERDICT_FAILED || trial->verdict == VERDICT_UNREACHABLE) &&
		    !str_after(line, "ib_srpt: ") &&
		    (strstr(line, "ib_srp: ") || strstr(line, trial->port->device) ||
		     (*trial->adapter.text[0] && strstr(line, trial->adapter.text[0]))))
			return true;
	return false;
}

void results_explain(struct results *results, int log_fd)
{
	struct strings lines = {};

	vec_for_each(trial, &results->trials)
		explain_trial(&results->report, trial);
	kernel_log_warnings(log_fd, &lines);
	vec_for_each(line, &lines)
		if (results->kernel_log.count < MAX_LOG_LINES && is_relevant(results, *line) &&
		    !strings_has(&results->kernel_log, *line))
			strings_add(&results->kernel_log, *line);
	strings_free(&lines);
}

/* Whether the verdict fell at @step. */
static bool ended_at(const struct trial *trial, enum trial_step step)
{
	return step == trial->step && trial->verdict != VERDICT_PASSED &&
	       trial->verdict != VERDICT_INACTIVE;
}

static void print_list(const char *label, struct strings *items)
{
	__autofree char *text = strings_join(items, " ");

	print_labelled(label, text, true);
	strings_free(items);
}

static void print_trial(const struct trial *trial)
{
	__autofree char *name = printable(trial->port->name);
	struct strings items = {};

	printf("\n%s (%s): ", name, rdma_link_name(trial->port->link));
	print_coloured(trial->verdict == VERDICT_PASSED ? COLOUR_GREEN :
		       trial->verdict == VERDICT_FAILED ? COLOUR_RED : COLOUR_YELLOW,
		       verdict_names[trial->verdict]);
	if (trial->verdict == VERDICT_FAILED)
		printf(" at %s", trial_step_name(trial->step));
	putchar('\n');

	for (size_t i = 0; i < NR_ADAPTER_FACTS; i++) {
		__autofree char *word = shell_word(trial->adapter.text[i]);

		if (*trial->adapter.text[i])
			*vec_push(&items) = xasprintf("%s=%s", adapter_fact_name(i), word);
	}
	print_list("Adapter:", &items);
	for (size_t i = 0; trial->logged_in && i < NR_NEGOTIATED; i++)
		*vec_push(&items) = xasprintf("%s=%" PRIu64, trial_negotiated_name(i),
					      trial->negotiated[i]);
	print_list("Login:", &items);
	for (enum trial_step step = 0; step < NR_TRIAL_STEPS; step++)
		if (trial->passed[step] && trial->verdict != VERDICT_NO_ADDRESS)
			*vec_push(&items) = xasprintf("%s=%.1fs", trial_step_name(step),
						      trial->step_ms[step] / 1000.0);
	print_list("Passed:", &items);
	if (trial->passed[TRIAL_IO])
		*vec_push(&items) = xasprintf("%" PRIu64 " MiB in %" PRIu64
					      " commands of up to %" PRIu64 " KiB",
					      trial->io.bytes >> 20, trial->io.commands,
					      trial->io.largest_bytes >> 10);
	print_list("Verified:", &items);
}

static void print_text(const struct results *results, const struct utsname *kernel,
		       const char *driver_version)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	size_t passed = 0, active = 0;

	print_line("srptctl " SRPT_VERSION ", driver %s, Linux %s on %s, %ld CPU%s, %d KiB pages",
		   driver_version ?: "not loaded", kernel->release, kernel->machine, cpus,
		   cpus == 1 ? "" : "s", getpagesize() >> 10);
	vec_for_each(trial, &results->trials) {
		print_trial(trial);
		passed += trial->verdict == VERDICT_PASSED;
		active += trial->verdict != VERDICT_INACTIVE;
	}
	if (results->report.findings.count) {
		putchar('\n');
		report_print(&results->report);
	}
	if (results->kernel_log.count)
		puts("\nThe kernel logged this meanwhile, though maybe not about the test:");
	vec_for_each(line, &results->kernel_log)
		print_line("  %s", *line);
	printf("\n%zu of %zu active port%s passed.\n", passed, active, active == 1 ? "" : "s");
}

static void steps_to_json(struct json_object *object, const struct trial *trial)
{
	struct json_object *steps = json_add_array(object, "steps");

	for (enum trial_step step = 0; step < NR_TRIAL_STEPS; step++) {
		struct json_object *item;

		if (!trial->passed[step] && !ended_at(trial, step))
			continue;
		item = json_add_object(steps, NULL);
		json_add_text(item, "name", trial_step_name(step));
		json_add_bool(item, "passed", trial->passed[step]);
		json_add_u64(item, "duration_ms", trial->step_ms[step]);
	}
}

/* Adds an object to fill if @present, and otherwise null. */
static struct json_object *add_object_if(struct json_object *parent, const char *key, bool present)
{
	if (present)
		return json_add_object(parent, key);
	json_add_text(parent, key, NULL);
	return NULL;
}

static void trial_to_json(struct json_object *object, const struct trial *trial)
{
	struct json_object *part;

	json_add_text(object, "name", trial->port->name);
	json_add_text(object, "link", rdma_link_name(trial->port->link));
	json_add_text(object, "result", verdict_names[trial->verdict]);
	json_add_text(object, "failed_step",
		      trial->verdict == VERDICT_FAILED ? trial_step_name(trial->step) : NULL);
	steps_to_json(object, trial);
	part = json_add_object(object, "adapter");
	for (size_t i = 0; i < NR_ADAPTER_FACTS; i++)
		json_add_text(part, adapter_fact_name(i),
			      *trial->adapter.text[i] ? trial->adapter.text[i] : NULL);
	part = add_object_if(object, "negotiated", trial->logged_in);
	for (size_t i = 0; part && i < NR_NEGOTIATED; i++)
		json_add_u64(part, trial_negotiated_name(i), trial->negotiated[i]);
	part = add_object_if(object, "verified", trial->passed[TRIAL_IO]);
	if (part) {
		json_add_u64(part, "commands", trial->io.commands);
		json_add_u64(part, "bytes", trial->io.bytes);
		json_add_u64(part, "largest_bytes", trial->io.largest_bytes);
	}
}

static void print_json(const struct results *results, const struct utsname *kernel,
		       const char *driver_version)
{
	struct json_object *document = json_document(), *ports;

	json_add_text(document, "srptctl_version", SRPT_VERSION);
	json_add_text(document, "driver_version", driver_version);
	json_add_text(document, "kernel", kernel->release);
	json_add_text(document, "architecture", kernel->machine);
	json_add_u64(document, "cpus", sysconf(_SC_NPROCESSORS_ONLN));
	json_add_u64(document, "page_bytes", getpagesize());
	ports = json_add_array(document, "ports");
	vec_for_each(trial, &results->trials)
		trial_to_json(json_add_object(ports, NULL), trial);
	report_to_json(&results->report, document);
	json_add_strings(document, "kernel_log", &results->kernel_log);
	json_print_and_free(document);
}

void results_print(const struct results *results, bool json)
{
	__autofree char *driver_version = NULL;
	struct utsname kernel = {};

	uname(&kernel);
	driver_identify(&driver_version);
	(json ? print_json : print_text)(results, &kernel, driver_version);
}

void results_free(struct results *results)
{
	free(results->trials.item);
	report_free(&results->report);
	strings_free(&results->kernel_log);
}
