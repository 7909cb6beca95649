/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting and timing commands, in their lane's meter and under the engine's lock.
 *
 * The engine reads the clock once for each batch of completions, of finished commands
 * or of held ones. Only the backend's time takes two reads for each command, since a
 * backend that does not sleep runs the commands of a batch one after the other.
 */
#ifndef SRPT_METER_H
#define SRPT_METER_H

#include <linux/math64.h>

#include "engine/lane.h"

/*
 * Most sends are unsignalled, so their end is not seen. The transfer is timed for one
 * command in so many, or after such a gap, and stands for those in between. A prime
 * does not fall into step with the initiator's batches.
 */
#define SRPT_SAMPLE_EVERY	61
#define SRPT_SAMPLE_GAP_NS	(10 * NSEC_PER_MSEC)

static inline void srpt_meter_record(struct srpt_meter *meter, enum srpt_stage stage, u64 ns,
				     u32 weight)
{
	struct srpt_histogram *histogram = &meter->figures.stages[stage];
	int bucket = fls64(div_u64(ns, SRPT_FIRST_BUCKET_US * NSEC_PER_USEC));

	histogram->sum_ns += ns * weight;
	histogram->buckets[min(bucket, SRPT_NR_BUCKETS - 1)] += weight;
}

/* Called when the command has joined its lane. */
static inline void srpt_meter_arrived(struct srpt_cmd *cmd)
{
	cmd->times.arrived = cmd->engine->now;
	cmd->lane->meter.figures.counters[SRPT_STAT_COMMANDS]++;
	cmd->lane->meter.nr_in_flight++;
}

/* Called when its response is posted, or it ends without one. */
static inline void srpt_meter_ended(struct srpt_cmd *cmd)
{
	cmd->lane->meter.nr_in_flight--;
}

/* Called when LIO's answer is queued, whatever that is. */
static inline void srpt_meter_executed(struct srpt_cmd *cmd)
{
	struct srpt_meter *meter = &cmd->lane->meter;
	struct srpt_times *times = &cmd->times;
	u64 now = cmd->engine->now, backend;
	s64 wait;

	if (unlikely(!times->submitted || !srpt_cdb_does_io(cmd->iu.cdb)))
		return;
	backend = times->released - times->submitted;
	/* LIO may have released it just after the engine read the clock. */
	wait = now - times->arrived - times->fetch_ns - backend;
	srpt_meter_record(meter, SRPT_STAGE_WAIT, max_t(s64, wait, 0), 1);
	srpt_meter_record(meter, SRPT_STAGE_BACKEND, backend, 1);

	if (unlikely(++meter->nr_unsampled == SRPT_SAMPLE_EVERY ||
		     now - meter->last_sample >= SRPT_SAMPLE_GAP_NS)) {
		times->sample_weight = meter->nr_unsampled;
		meter->nr_unsampled = 0;
		meter->last_sample = now;
	}
}

/* Called for a read or a write that has succeeded. */
static inline void srpt_meter_moved(struct srpt_cmd *cmd, enum srpt_stat commands,
				    enum srpt_stat bytes, u32 len)
{
	cmd->lane->meter.figures.counters[commands]++;
	cmd->lane->meter.figures.counters[bytes] += len;
}

/* One that has not started was refused before it had a lane, and belongs to no disk. */
static inline void srpt_meter_failed(struct srpt_cmd *cmd)
{
	if (cmd->started)
		cmd->lane->meter.figures.counters[SRPT_STAT_ERRORS]++;
}

/* Called when the work requests that the command queued last are seen to be complete. */
static inline void srpt_meter_transferred(struct srpt_cmd *cmd)
{
	struct srpt_times *times = &cmd->times;

	if (cmd->state != SRPT_CMD_RESPONDING)
		times->fetch_ns += cmd->engine->now - times->queued;
	else if (unlikely(times->sample_weight) && !cmd->abort)
		srpt_meter_record(&cmd->lane->meter, SRPT_STAGE_TRANSFER,
				  times->fetch_ns + cmd->engine->now - times->queued,
				  times->sample_weight);
}

#endif /* SRPT_METER_H */
