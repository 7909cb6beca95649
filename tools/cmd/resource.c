// SPDX-License-Identifier: GPL-2.0
/*
 * The "resource" verbs, which a cluster manager calls. Targets are enabled last and
 * closed first. The lock is not held while the cluster is waited for, so one resource
 * cannot hold up the stop of another.
 */
#include "cmd/health.h"
#include "cmd/lookup.h"
#include "cmd/resource_file.h"
#include "cmd/saved.h"
#include "cmd/verbs.h"
#include "file/history_file.h"
#include "kernel/cluster.h"
#include "kernel/driver.h"
#include "kernel/session.h"
#include "kernel/tree.h"
#include "output.h"
#include "plan/resolve.h"
#include "plan/scope.h"

#define DEFAULT_TIMEOUT_SECS	60
#define MAX_TIMEOUT_SECS	86400

#define OPTION_TIMEOUT { "timeout", "SECONDS", "how long to wait; by default 60", false }

/* One start or stop. */
struct job {
	const char *name;
	time_t deadline;
	bool forced;
	struct strings errors;
};

static int begin(struct job *job, const struct args *args)
{
	const char *timeout = arg_value(args, "timeout");
	uint64_t seconds = DEFAULT_TIMEOUT_SECS;

	*job = (struct job){ .name = arg_operand(args, 0), .forced = arg_flag(args, "force") };
	if (resource_check_name(args, job->name) ||
	    (timeout && parse_number(args, "--timeout", timeout, MAX_TIMEOUT_SECS, &seconds)))
		return EXIT_USAGE;
	job->deadline = cluster_deadline(seconds);
	tree_set_scope(job->name);
	return EXIT_OK;
}

/* Calls @step with the lock held, and with what is running of the resource. */
static int locked(struct job *job, struct model *wanted,
		  int (*step)(struct job *job, const struct model *live, struct model *wanted))
{
	struct model live = {};
	int err = store_lock(true, &job->errors) ?: tree_read(&live, &job->errors) ?:
		  step(job, &live, wanted);

	model_free(&live);
	store_unlock();
	return err;
}

static int become(struct job *job, const struct model *live, struct model *wanted)
{
	struct plan plan;
	int err = plan_make(&plan, live, wanted, &job->errors) ?:
		  plan_run(&plan, live, NULL, &job->errors);

	plan_free(&plan);
	return err;
}

/* What "apply" would ask about, a start refuses. */
static int check_plan(struct job *job, const struct model *live, struct model *wanted)
{
	struct impacts impacts = {};
	struct plan plan = {};

	if (!saved_try(wanted, live, &plan, &job->errors))
		impacts_find(&impacts, &plan, live);
	vec_for_each(impact, &impacts) {
		__autofree char *text = impact_describe(impact);

		error_add(&job->errors, "%s; add --force if you mean it", text);
	}
	impacts_free(&impacts);
	plan_free(&plan);
	return job->errors.count ? -1 : 0;
}

static int prepare(struct job *job, const struct model *live, struct model *wanted)
{
	if (scope_check(wanted, live, job->name, &job->errors))
		return -1;
	if (job->forced ? resolve_backstores(wanted, live, NULL, &job->errors) :
			  check_plan(job, live, wanted))
		return -1;
	return driver_start(live, &job->errors);
}

static int record_disks(struct job *job, const struct model *wanted)
{
	struct history history;
	int err = history_read(&history, &job->errors);

	if (!err) {
		history_record(&history, wanted);
		err = history_write(&history, &job->errors);
	}
	history_free(&history);
	return err ?: known_devices_update(wanted, &job->errors);
}

/* Makes everything, but enables no target that is not enabled already. */
static int build(struct job *job, const struct model *live, struct model *wanted)
{
	struct model closed;
	int err;

	model_copy(&closed, wanted);
	vec_for_each(target, &closed.targets) {
		const struct target *running = target_find(live, target->id, target->tpg);

		target->enabled &= running && running->enabled;
	}
	err = record_disks(job, wanted);
	/* A monitor that runs meanwhile must not miss a target that is being removed. */
	if (!err && health_is_noted(job->name))
		err = health_note_start(job->name, &closed, &job->errors);
	err = err ?: become(job, live, &closed);
	model_free(&closed);
	return err;
}

static int close_targets(struct job *job, const struct model *live, struct model *unused)
{
	struct model closed;
	int err;

	(void)unused;
	tree_copy_finished(&closed, live);
	vec_for_each(target, &closed.targets)
		target->enabled = false;
	err = become(job, live, &closed);
	model_free(&closed);
	return err;
}

static bool has_sessions(const struct model *live)
{
	struct sessions sessions;
	bool found = false;

	sessions_read(&sessions, live);
	vec_for_each(session, &sessions.list)
		found |= !!session->target;
	sessions_free(&sessions);
	return found;
}

/* Removing a LUN would wait for its commands too, but without a limit. */
static int await_sessions(struct job *job)
{
	struct model live;
	int err = tree_read_brief(&live, &job->errors);

	while (!err && has_sessions(&live))
		if (!cluster_pause(job->deadline))
			err = error_add(&job->errors, "resource %s: a command is stuck in the backend, and may still write; repair the storage, or have this machine fenced",
					job->name);
	model_free(&live);
	return err;
}

static int stop(struct job *job)
{
	health_note_stop(job->name);
	return locked(job, NULL, close_targets) ?: await_sessions(job) ?:
	       locked(job, &(struct model){}, become) ?:
	       cluster_detach(job->name, job->deadline, &job->errors);
}

/* The second wait for the disks is for their ports, which the LUNs have brought. */
static int start(struct job *job, struct resource *resource)
{
	struct model *file = &resource->file;

	return cluster_attach(job->name, file, resource->node, job->deadline, &job->errors) ?:
	       cluster_start_disks(job->name, file, job->deadline, &job->errors) ?:
	       locked(job, file, build) ?:
	       cluster_start_disks(job->name, file, job->deadline, &job->errors) ?:
	       locked(job, file, become) ?:
	       cluster_stop_disks(job->name, file, job->deadline, &job->errors) ?:
	       health_note_start(job->name, file, &job->errors);
}

static int start_or_undo(struct job *job, struct resource *resource)
{
	bool was_running = health_is_noted(job->name) && cluster_has(job->name, NULL);

	if (!was_running)
		health_note_stop(job->name);
	if (!start(job, resource))
		return 0;
	if (was_running)
		return error_add(&job->errors, "resource %s goes on running, with only a part of the file's changes",
				 job->name);
	job->deadline = cluster_deadline(DEFAULT_TIMEOUT_SECS / 4);
	if (stop(job))
		return error_add(&job->errors, "resource %s has not started, and is not stopped yet; run 'srptctl resource stop %s'",
				 job->name, job->name);
	return error_add(&job->errors, "resource %s has not started", job->name);
}

static int run_start(const struct args *args)
{
	struct resource resource;
	struct job job;
	int err;

	if (begin(&job, args))
		return EXIT_USAGE;
	err = resource_read(&resource, job.name, &job.errors) ?:
	      locked(&job, &resource.file, prepare) ?: start_or_undo(&job, &resource);
	resource_free(&resource);
	if (err)
		return fail_with(&job.errors);
	print_line("Resource %s is running.", job.name);
	return EXIT_OK;
}

const struct verb verb_resource_start = {
	.name = "resource start",
	.operands = "RESOURCE",
	.summary = "Run this machine's part of /etc/srpt-ng.d/RESOURCE.conf",
	.options = (const struct verb_option[]){ OPTION_TIMEOUT, OPTION_FORCE, {} },
	.min_operands = 1,
	.max_operands = 1,
	.run = run_start,
};

static int run_stop(const struct args *args)
{
	struct job job;

	if (begin(&job, args))
		return EXIT_USAGE;
	if (stop(&job))
		return fail_with(&job.errors);
	print_line("Resource %s is stopped.", job.name);
	return EXIT_OK;
}

const struct verb verb_resource_stop = {
	.name = "resource stop",
	.operands = "RESOURCE",
	.summary = "Close a resource's targets, and let go of its devices",
	.options = (const struct verb_option[]){ OPTION_TIMEOUT, {} },
	.min_operands = 1,
	.max_operands = 1,
	.run = run_stop,
};

static int run_status(const struct args *args)
{
	static const struct {
		const char *text;
		int status;
	} verdicts[] = {
		[HEALTH_RUNNING] = { "is running", EXIT_OK },
		[HEALTH_STOPPED] = { "is stopped", EXIT_FINDINGS },
		[HEALTH_FAILED] = { "has failed", EXIT_FAILED },
	};
	const char *name = arg_operand(args, 0);
	struct strings reasons = {};
	enum health health;

	if (resource_check_name(args, name))
		return EXIT_USAGE;
	health = health_of(name, &reasons);
	print_line("Resource %s %s.", name, verdicts[health].text);
	vec_for_each(reason, &reasons)
		print_line("  %s", *reason);
	strings_free(&reasons);
	return verdicts[health].status;
}

const struct verb verb_resource_status = {
	.name = "resource status",
	.operands = "RESOURCE",
	.summary = "Say whether a resource is running (0), stopped (3) or has failed (1)",
	.options = (const struct verb_option[]){ {} },
	.min_operands = 1,
	.max_operands = 1,
	.run = run_status,
};
