/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A system call that waits for a hung adapter cannot be interrupted. So whatever
 * touches an adapter runs as a job, in a process of its own, and the verb only watches.
 *
 * A job is never sent a signal, and has a session of its own. It is asked to stop, and
 * undoes its own work: also after the verb has given up on it, or has been killed.
 */
#ifndef TOOLS_SELFTEST_JOB_H
#define TOOLS_SELFTEST_JOB_H

#include <sys/types.h>

#include "util/base.h"

enum job_state {
	JOB_WAITING,
	JOB_RUNNING,
	JOB_DONE,
	JOB_STUCK,		/* still running, long past its deadline */
	JOB_DIED,
};

/* It lies in memory from job_shared_alloc(), and so must all that @run reports through. */
struct job {
	void (*run)(void *context);
	void *context;

	/* The verb writes these. */
	enum job_state state;
	pid_t pid;
	uint64_t mentioned_ms;		/* the last @progress_ms that the user was told of */
	_Atomic bool stop;

	/* The job writes these. */
	_Atomic uint64_t progress_ms;
	char doing[128];
};

uint64_t now_ms(void);
/* Zeroed memory that jobs share with the verb, for as long as it runs. */
void *job_shared_alloc(size_t bytes);

/* Sets how long a job may go without progress. From here on, a signal stops the jobs. */
void jobs_init(unsigned int timeout_secs);
unsigned int jobs_timeout_secs(void);
bool jobs_interrupted(void);
/* Runs them side by side, until none is JOB_RUNNING. */
void jobs_run(struct job *jobs, size_t count);
/* What became of a job that is JOB_STUCK or JOB_DIED, as a sentence without its full stop. */
char *job_fate(const struct job *job);

/* The rest is for the job itself. */

/* Says what it does next, in words that follow "is", and counts as progress. */
__printf(1, 2) void job_doing(const char *fmt, ...);
void job_progress(void);
bool job_stopped(void);
/* Sleeps, and returns false if there has been no progress for the timeout. */
bool job_wait(unsigned int ms);

#define JOB_POLL_MS 100

#endif
