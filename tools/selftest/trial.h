/* SPDX-License-Identifier: GPL-2.0 */
/* The test of one port, in which that port is both the initiator and the target. */
#ifndef TOOLS_SELFTEST_TRIAL_H
#define TOOLS_SELFTEST_TRIAL_H

#include "adapter.h"
#include "disk.h"
#include "job.h"

enum trial_step {
	TRIAL_SETUP,
	TRIAL_LOGIN,
	TRIAL_SCAN,
	TRIAL_IO,
	TRIAL_IDLE,
	TRIAL_RESET,
	TRIAL_LOGOUT,
	TRIAL_CLEANUP,
	NR_TRIAL_STEPS
};

enum verdict {
	VERDICT_NONE,		/* it has not ended, or was interrupted */
	VERDICT_PASSED,
	VERDICT_FAILED,
	VERDICT_UNREACHABLE,	/* the port cannot reach itself */
	VERDICT_NO_ADDRESS,
	VERDICT_INACTIVE,
};

#define NR_NEGOTIATED		9
#define TRIAL_TEXT_BYTES	1024

/* It lies in shared memory. The job fills it in as it goes, so a stuck one has a report too. */
struct trial {
	const struct rdma_port *port;
	unsigned int index;

	enum verdict verdict;
	enum trial_step step;		/* the one that runs, or at which the verdict fell */
	bool passed[NR_TRIAL_STEPS];
	uint64_t step_ms[NR_TRIAL_STEPS];
	/* These three hold lines. */
	char reason[TRIAL_TEXT_BYTES];
	char journal[TRIAL_TEXT_BYTES];
	char cleanup_errors[TRIAL_TEXT_BYTES];

	struct adapter_facts adapter;
	bool logged_in;			/* @negotiated is set */
	uint64_t negotiated[NR_NEGOTIATED];
	struct disk_totals io;
};

const char *trial_step_name(enum trial_step step);
const char *trial_negotiated_name(size_t index);

/* A job's function, for a struct trial. */
void trial_run(void *trial);
/* Gives the verdict for a job that got stuck or died. The trial must be a private copy. */
void trial_abandon(struct trial *trial, const struct job *job);

#endif
