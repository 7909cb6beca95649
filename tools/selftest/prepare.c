// SPDX-License-Identifier: GPL-2.0
/* Takes the locks, loads the modules, and removes leftovers. */
#include "file/store.h"
#include "initiator.h"
#include "job.h"
#include "kernel/driver.h"
#include "kernel/tree.h"
#include "output.h"
#include "prepare.h"

/* In shared memory. */
static struct state {
	int (*task)(struct strings *errors);
	int lock_fd;
	bool had_leftovers, made_fabric;
	char errors[1024];
} *state;

static void run_task(void *unused __attribute__((__unused__)))
{
	struct strings errors = {};
	__autofree char *text = state->task(&errors) ? strings_join(&errors, "\n") : NULL;

	snprintf(state->errors, sizeof(state->errors), "%s", text ?: "");
	strings_free(&errors);
}

static int run_as_job(int (*task)(struct strings *errors), struct strings *errors)
{
	struct job *job = job_shared_alloc(sizeof(*job));
	__autofree char *fate = NULL;

	state->task = task;
	job->run = run_task;
	jobs_run(job, 1);
	if (job->state == JOB_DONE) {
		strings_split(errors, state->errors, "\n");
		return *state->errors ? -1 : 0;
	}
	fate = job_fate(job);
	return error_add(errors, "%s", fate);
}

static int remove_leftovers(struct strings *errors)
{
	struct initiator initiator = {};
	int folders;

	job_doing("removing what an earlier selftest left");
	/* The targets go first, so that no logout waits for a command. */
	folders = scratch_remove_leftovers(errors);
	state->had_leftovers = folders > 0;
	while (initiator_attach(&initiator, NULL)) {
		state->had_leftovers = true;
		job_progress();
		initiator_finish(&initiator, NULL);
	}
	return folders < 0 ? -1 : 0;
}

static int begin(struct strings *errors)
{
	struct rdma_ports ports = {};

	job_doing("waiting for another selftest");
	while (!scratch_lock(state->lock_fd))
		if (job_stopped() || !job_wait(JOB_POLL_MS))
			return error_add(errors, "another selftest is running, or is still waiting for a hung adapter");
	if (remove_leftovers(errors))
		return -1;
	/* This asks each adapter. If one hangs, it does so here and not in the verb. */
	job_doing("reading the state of the RDMA ports");
	rdma_ports_read(&ports);
	rdma_ports_free(&ports);
	return 0;
}

int prepare_begin(struct rdma_ports *ports, struct strings *errors)
{
	state = job_shared_alloc(sizeof(*state));
	state->lock_fd = scratch_lock_open(errors);
	if (state->lock_fd < 0 || run_as_job(begin, errors))
		return -1;
	if (state->had_leftovers)
		tell("removed what an earlier selftest had left");
	rdma_ports_read(ports);
	return 0;
}

/* Other changes wait only for the job that takes this, and not for the tests. */
static int lock_and_read(struct model *live, struct strings *errors)
{
	int busy;

	*live = (struct model){};
	job_doing("waiting for another srptctl");
	while ((busy = store_lock(false, errors)) > 0)
		if (!job_wait(JOB_POLL_MS))
			return error_add(errors, "another srptctl is changing the configuration; try again when it has finished");
	job_doing("reading the configuration");
	return busy ?: tree_read_brief(live, errors);
}

static int load(struct strings *errors)
{
	__autofree char *version = NULL;
	struct model live;
	int ret = lock_and_read(&live, errors);

	job_doing("loading ib_srpt, ib_srp and sg");
	if (!ret)
		ret = driver_start(&live, errors);
	state->made_fabric = !ret && !live.registered;
	model_free(&live);
	store_unlock();
	if (!ret && driver_identify(&version) == DRIVER_OURS &&
	    strverscmp(version, SRPT_VERSION) < 0)
		return error_add(errors, "the loaded ib_srpt, %s, is older than srptctl; 'srptctl doctor' says how to exchange it",
				 version);
	return ret ?: initiator_load(errors);
}

int prepare_drivers(struct strings *errors)
{
	return run_as_job(load, errors);
}

static int release(struct strings *errors)
{
	struct model live;
	int ret = lock_and_read(&live, errors);

	/* The folder goes only if it has no targets, but would take this setting with it. */
	if (!ret && !live.rdma_cm_port)
		driver_release();
	model_free(&live);
	return ret;
}

int prepare_undo(struct strings *errors)
{
	return state && state->made_fabric ? run_as_job(release, errors) : 0;
}
