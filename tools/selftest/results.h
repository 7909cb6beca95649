/* SPDX-License-Identifier: GPL-2.0 */
/* The report of a self-test, as text and as JSON. */
#ifndef TOOLS_SELFTEST_RESULTS_H
#define TOOLS_SELFTEST_RESULTS_H

#include "finding.h"
#include "trial.h"

struct results {
	VEC(struct trial) trials;
	struct report report;
	struct strings kernel_log;
};

/* Adds what is to be said about each trial that did not pass, with the log from @log_fd. */
void results_explain(struct results *results, int log_fd);
void results_print(const struct results *results, bool json);
void results_free(struct results *results);

#endif
