/* SPDX-License-Identifier: GPL-2.0 */
/* The figures in /proc/driver/ib_srpt/stats, as the module keeps them and srptctl reads them. */
#ifndef SRPT_STATS_H
#define SRPT_STATS_H

#include "srpt_types.h"

enum srpt_stat {
	SRPT_STAT_COMMANDS,
	SRPT_STAT_READS,
	SRPT_STAT_WRITES,
	SRPT_STAT_READ_BYTES,
	SRPT_STAT_WRITE_BYTES,
	SRPT_STAT_ERRORS,
	SRPT_STAT_THROTTLED,
	SRPT_NR_STATS
};

extern const char *const srpt_stat_keys[SRPT_NR_STATS];

/* The parts of an I/O command's latency. */
enum srpt_stage {
	SRPT_STAGE_WAIT,
	SRPT_STAGE_BACKEND,
	SRPT_STAGE_TRANSFER,
	SRPT_NR_STAGES
};

extern const char *const srpt_stage_keys[SRPT_NR_STAGES];

/* A bucket has the times that are below its bound and in no earlier one. The last has no bound. */
#define SRPT_NR_BUCKETS			24
#define SRPT_FIRST_BUCKET_US		4U
#define SRPT_BUCKET_BOUND_US(index)	(SRPT_FIRST_BUCKET_US << (index))

struct srpt_histogram {
	u64 sum_ns;
	u64 buckets[SRPT_NR_BUCKETS];
};

struct srpt_figures {
	u64 counters[SRPT_NR_STATS];
	struct srpt_histogram stages[SRPT_NR_STAGES];
};

static inline void srpt_figures_add(struct srpt_figures *to, const struct srpt_figures *from)
{
	int i, stage;

	for (i = 0; i < SRPT_NR_STATS; i++)
		to->counters[i] += from->counters[i];
	for (stage = 0; stage < SRPT_NR_STAGES; stage++) {
		to->stages[stage].sum_ns += from->stages[stage].sum_ns;
		for (i = 0; i < SRPT_NR_BUCKETS; i++)
			to->stages[stage].buckets[i] += from->stages[stage].buckets[i];
	}
}

#endif /* SRPT_STATS_H */
