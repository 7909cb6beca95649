// SPDX-License-Identifier: GPL-2.0
/* The "selftest" verb, which chooses the ports and runs the trials in selftest/. */
#include <unistd.h>

#include "cmd/verbs.h"
#include "doctor/doctor.h"
#include "kernel/log.h"
#include "selftest/prepare.h"
#include "selftest/results.h"

#define DEFAULT_TIMEOUT_SECS	20
/* An idle channel is probed every few seconds, and nothing else happens meanwhile. */
#define MIN_TIMEOUT_SECS	10
#define MAX_TIMEOUT_SECS	3600

static bool is_named(const struct rdma_port *port, const struct strings *names)
{
	vec_for_each(name, names)
		if (rdma_port_matches(port, *name))
			return true;
	return false;
}

static int check_names_exist(const struct rdma_ports *ports, const struct strings *names)
{
	vec_for_each(name, names) {
		bool found = false;

		vec_for_each(port, ports)
			found |= rdma_port_matches(port, *name);
		if (!found)
			return fail("no port \"%s\"; 'srptctl ports' lists them", *name);
	}
	return EXIT_OK;
}

/* Makes a trial for each port that is asked for. Returns how many of them are active. */
static size_t choose(struct results *results, const struct rdma_ports *ports,
		     const struct strings *names)
{
	struct machine machine = { .report = &results->report };
	size_t active = 0;

	vec_for_each(port, ports) {
		bool usable = str_eq(port->state, "active");

		if (names->count && !is_named(port, names))
			continue;
		*vec_push(&results->trials) = (struct trial){
			.port = port,
			.index = port - ports->item,
			.verdict = usable ? VERDICT_NONE : VERDICT_INACTIVE,
		};
		active += usable;
	}
	/* An inactive port is no fault, unless it was asked for or there is no other. */
	vec_for_each(trial, &results->trials)
		if (names->count || !active)
			check_port_state(&machine, trial->port);
	if (!ports->count)
		check_ports(&machine);
	return active;
}

static void run_trials(struct results *results)
{
	size_t count = results->trials.count;
	struct trial *shared = job_shared_alloc(count * sizeof(*shared));
	struct job *jobs = job_shared_alloc(count * sizeof(*jobs));

	for (size_t i = 0; i < count; i++) {
		shared[i] = results->trials.item[i];
		jobs[i].run = trial_run;
		jobs[i].context = &shared[i];
		jobs[i].state = shared[i].verdict ? JOB_DONE : JOB_WAITING;
	}
	jobs_run(jobs, count);
	for (size_t i = 0; i < count; i++) {
		results->trials.item[i] = shared[i];
		if (jobs[i].state == JOB_STUCK || jobs[i].state == JOB_DIED)
			trial_abandon(&results->trials.item[i], &jobs[i]);
	}
}

static int test_ports(const struct rdma_ports *ports, const struct strings *names, bool json)
{
	struct results results = {};
	struct strings errors = {};
	size_t active = choose(&results, ports, names);
	int log_fd = kernel_log_open(), status;

	kernel_log_skip(log_fd);
	if (active && !jobs_interrupted() && prepare_drivers(&errors)) {
		status = fail_with(&errors);
	} else {
		if (active)
			tell("testing %zu port%s", active, active == 1 ? "" : "s");
		run_trials(&results);
		results_explain(&results, log_fd);
		results_print(&results, json);
		status = jobs_interrupted() ? EXIT_FAILED :
			 report_problems(&results.report) ? EXIT_FINDINGS : EXIT_OK;
	}
	if (log_fd >= 0)
		close(log_fd);
	results_free(&results);
	return status;
}

static int run_selftest(const struct args *args)
{
	const char *timeout = arg_value(args, "timeout");
	uint64_t timeout_secs = DEFAULT_TIMEOUT_SECS;
	struct strings names = {}, errors = {};
	struct rdma_ports ports = {};
	int status;

	if (timeout && (!str_to_u64(timeout, &timeout_secs) || timeout_secs < MIN_TIMEOUT_SECS ||
			timeout_secs > MAX_TIMEOUT_SECS))
		return usage_error(args, "--timeout takes a number of seconds from %d to %d, not \"%s\"",
				   MIN_TIMEOUT_SECS, MAX_TIMEOUT_SECS, timeout);
	arg_values(args, "port", &names);
	jobs_init(timeout_secs);
	if (prepare_begin(&ports, &errors))
		status = fail_with(&errors);
	else
		status = check_names_exist(&ports, &names) ?:
			 test_ports(&ports, &names, arg_flag(args, "json"));
	prepare_undo(&errors);
	warn_with(&errors);
	rdma_ports_free(&ports);
	strings_free(&names);
	return status;
}

const struct verb verb_selftest = {
	.name = "selftest",
	.summary = "Test each active port against itself, with a scratch target",
	.options = (const struct verb_option[]){
		{ "port", "PORT", "test only this port", true },
		{ "timeout", "SECONDS", "fail a step after so long without progress", false },
		OPTION_JSON,
		{}
	},
	.run = run_selftest,
};
