// SPDX-License-Identifier: GPL-2.0
/* The keys of the figures in /proc/driver/ib_srpt/stats. */

#include "srpt_stats.h"

const char *const srpt_stat_keys[SRPT_NR_STATS] = {
	[SRPT_STAT_COMMANDS] = "commands",
	[SRPT_STAT_READS] = "reads",
	[SRPT_STAT_WRITES] = "writes",
	[SRPT_STAT_READ_BYTES] = "read_bytes",
	[SRPT_STAT_WRITE_BYTES] = "write_bytes",
	[SRPT_STAT_ERRORS] = "errors",
	[SRPT_STAT_THROTTLED] = "throttled",
};

const char *const srpt_stage_keys[SRPT_NR_STAGES] = {
	[SRPT_STAGE_WAIT] = "wait",
	[SRPT_STAGE_BACKEND] = "backend",
	[SRPT_STAGE_TRANSFER] = "transfer",
};
