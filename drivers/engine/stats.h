/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_ENGINE_STATS_H
#define SRPT_ENGINE_STATS_H

#include "srpt_stats.h"
#include "engine/disk.h"

/* A host, as far as the engines count and limit its commands. */
struct srpt_consumer {
	const char *name;
	struct list_head stats;		/* under srpt_stats_lock */
	struct srpt_throttle throttle;
};

/* What one lane has counted. */
struct srpt_meter {
	/* Written under the engine's lock. */
	u32 nr_in_flight;
	u32 nr_in_backend;
	u32 nr_unsampled;		/* I/O commands since the last timed transfer */
	u64 last_sample;		/* and when that was */
	struct srpt_figures figures;

	/* Under srpt_stats_lock. */
	struct srpt_stats *stats;	/* what it is a part of; NULL if memory was short */
	struct list_head node;
};

/* Points in a command's life, by ktime_get_ns(). Each is 0 until it is reached. */
struct srpt_times {
	u64 arrived;
	u64 queued;		/* for the send queue, most recently */
	u64 submitted;		/* to LIO */
	u64 released;		/* by LIO */
	u64 fetch_ns;		/* how long its RDMA READs took */
	u32 sample_weight;	/* If its transfer is timed: how many commands that stands for. */
};

/* What /proc shows of one host's use of one disk. */
struct srpt_stats_info {
	char disk[SRPT_DISK_NAME_BYTES];
	char host[SRPT_LABEL_BYTES];
	unsigned int nr_in_flight;
	unsigned int nr_held;
	unsigned int nr_in_backend;
	struct srpt_figures figures;
};

struct srpt_engine;

void srpt_consumer_init(struct srpt_consumer *consumer, const char *name);
void srpt_engine_set_consumer(struct srpt_engine *engine, struct srpt_consumer *consumer);
void srpt_stats_forget_consumer(struct srpt_consumer *consumer);
void srpt_stats_forget_disk(struct srpt_disk *disk);
bool srpt_stats_read(unsigned long *index, struct srpt_stats_info *info);

/* The engine's lock must be held for these. */
void srpt_meter_attach(struct srpt_lane *lane);
void srpt_meter_detach(struct srpt_lane *lane);

#endif /* SRPT_ENGINE_STATS_H */
