// SPDX-License-Identifier: GPL-2.0
/* Starts jobs, watches their progress, and passes an interruption on to them. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "job.h"
#include "output.h"
#include "verb.h"

/* This bounds the memory that a machine with many virtual functions needs. */
#define MAX_RUNNING	32
/* A job that can notice its timeout gets this long to do so. */
#define GRACE_MS	10000
#define MENTION_MS	10000

static unsigned int timeout_ms;
static pid_t verb_pid;
static volatile sig_atomic_t interrupted;
/* In a job's process, that job. */
static struct job *self;

uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

void *job_shared_alloc(size_t bytes)
{
	void *memory = mmap(NULL, bytes ?: 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			    -1, 0);

	if (memory == MAP_FAILED)
		exit(fail("out of memory"));
	return memory;
}

static void note_signal(int number)
{
	interrupted = number;
}

void jobs_init(unsigned int timeout_secs)
{
	/* A second signal ends the verb at once. Its jobs clean up all the same. */
	struct sigaction action = { .sa_handler = note_signal,
				    .sa_flags = SA_RESTART | SA_RESETHAND };

	timeout_ms = timeout_secs * 1000;
	verb_pid = getpid();
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	/* If whoever started us ignores it, waitpid() has nothing to report. */
	signal(SIGCHLD, SIG_DFL);
}

unsigned int jobs_timeout_secs(void)
{
	return timeout_ms / 1000;
}

bool jobs_interrupted(void)
{
	return interrupted;
}

static void run_in_child(struct job *job)
{
	int null = open("/dev/null", O_RDWR);

	/* A stuck job must not keep open the pipe from which somebody reads the report. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	setsid();
	self = job;
	job->run(job->context);
	_exit(0);
}

static void start(struct job *job)
{
	sigset_t all, before;
	pid_t pid;

	job->stop = interrupted;
	job->progress_ms = now_ms();
	snprintf(job->doing, sizeof(job->doing), "starting");
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	pid = fork();
	if (!pid)
		run_in_child(job);
	if (pid < 0)
		snprintf(job->doing, sizeof(job->doing), "starting: %s", strerror(errno));
	sigprocmask(SIG_SETMASK, &before, NULL);
	job->pid = pid;
	job->state = pid < 0 ? JOB_DIED : JOB_RUNNING;
}

static void watch(struct job *job)
{
	uint64_t progress_ms = job->progress_ms, quiet_ms = now_ms() - progress_ms;
	int status;

	job->stop = interrupted;
	if (waitpid(job->pid, &status, WNOHANG) == job->pid) {
		job->state = status ? JOB_DIED : JOB_DONE;
	} else if (quiet_ms > timeout_ms + GRACE_MS) {
		job->stop = true;
		job->state = JOB_STUCK;
	} else if (quiet_ms > MENTION_MS && job->mentioned_ms != progress_ms) {
		job->mentioned_ms = progress_ms;
		tell("still %s", job->doing);
	}
}

void jobs_run(struct job *jobs, size_t count)
{
	static bool told;
	size_t running;

	do {
		running = 0;
		for (struct job *job = jobs; job < jobs + count; job++) {
			if (job->state == JOB_RUNNING)
				watch(job);
			/* Jobs start in order, so all that run have been counted by now. */
			if (job->state == JOB_WAITING && running < MAX_RUNNING)
				start(job);
			running += job->state == JOB_RUNNING;
		}
		if (interrupted && !told) {
			tell("interrupted; cleaning up");
			told = true;
		}
		if (running)
			poll(NULL, 0, JOB_POLL_MS / 2);
	} while (running);
}

char *job_fate(const struct job *job)
{
	if (job->state == JOB_STUCK)
		return xasprintf("process %d has waited for the kernel for %u s while %s, and cleans up if that wait ends",
				 job->pid, (timeout_ms + GRACE_MS) / 1000, job->doing);
	return xasprintf("a process died while %s; the next selftest removes what it left",
			 job->doing);
}

void job_doing(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(self->doing, sizeof(self->doing), fmt, ap);
	va_end(ap);
	job_progress();
}

void job_progress(void)
{
	self->progress_ms = now_ms();
}

bool job_stopped(void)
{
	return self->stop || getppid() != verb_pid;
}

bool job_wait(unsigned int ms)
{
	if (ms)
		poll(NULL, 0, ms);
	return now_ms() - self->progress_ms < timeout_ms;
}
