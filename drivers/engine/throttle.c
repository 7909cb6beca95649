// SPDX-License-Identifier: GPL-2.0
/*
 * Rate limits, as a part of srpt_lane_admit().
 *
 * A throttle keeps, for each of its two limits, the time at which the next command
 * may start. A command books that time, and moves it on by its own cost. Only the
 * first command of a lane asks, so the lanes that share a throttle take turns and
 * need no common queue. The lane's timer has the engine ask again when the time
 * has come.
 *
 * A command asks its disk only after it has passed its host. Otherwise a slow host
 * would book the disk's time far ahead, and hold up the others.
 */

#include <linux/math64.h>

#include "srpt.h"
#include "engine/lane.h"

/* Time that was not used is kept for this long, which makes up for late timers and short gaps. */
#define SRPT_BURST_NS		(50 * NSEC_PER_MSEC)
/*
 * Linux aborts a command after 30 s, and fails it after a few tries. So a limit
 * gives way to a command that has waited this long.
 */
#define SRPT_MAX_DELAY_NS	(20ULL * NSEC_PER_SEC)
/* At high rates this lets one interrupt start several commands. */
#define SRPT_TIMER_SLACK_NS	(50 * NSEC_PER_USEC)

static atomic_t srpt_last_generation;

void srpt_throttle_init(struct srpt_throttle *throttle)
{
	spin_lock_init(&throttle->lock);
}

/* Commands that are waiting book again when they next ask, at the latest on their engine's tick. */
void srpt_throttle_set(struct srpt_throttle *throttle, const struct srpt_rates *limits)
{
	spin_lock(&throttle->lock);
	if (memcmp(&throttle->limits, limits, sizeof(*limits))) {
		throttle->limits = *limits;
		throttle->iops_due = 0;
		throttle->bytes_due = 0;
		WRITE_ONCE(throttle->generation, atomic_inc_return(&srpt_last_generation));
		WRITE_ONCE(throttle->active, limits->max_iops || limits->max_bytes_per_sec);
	}
	spin_unlock(&throttle->lock);
}

struct srpt_rates srpt_throttle_limits(struct srpt_throttle *throttle)
{
	struct srpt_rates limits;

	spin_lock(&throttle->lock);
	limits = throttle->limits;
	spin_unlock(&throttle->lock);
	return limits;
}

/* Moves @due on by the time that @amount takes at @rate, for a command that starts at @start. */
static void srpt_throttle_charge(u64 *due, u64 start, u32 amount, u64 rate)
{
	u64 earliest = start - min_t(u64, start, SRPT_BURST_NS);

	if (rate)
		*due = max(*due, earliest) +
		       min(DIV64_U64_ROUND_CLOSEST((u64)amount * NSEC_PER_SEC, rate),
			   SRPT_MAX_DELAY_NS);
}

static void srpt_throttle_book(struct srpt_throttle *throttle, struct srpt_cmd *cmd, u64 now)
{
	u64 deadline = cmd->times.arrived + SRPT_MAX_DELAY_NS;
	u64 start;

	spin_lock(&throttle->lock);
	start = max3(now, throttle->iops_due, throttle->bytes_due);
	/* One that the limit gives way to is not charged, or the debt would grow without end. */
	if (start <= deadline) {
		srpt_throttle_charge(&throttle->iops_due, start, 1, throttle->limits.max_iops);
		srpt_throttle_charge(&throttle->bytes_due, start, cmd->iu.data_len,
				     throttle->limits.max_bytes_per_sec);
	}
	cmd->ticket.due = min(start, deadline);
	cmd->ticket.generation = throttle->generation;
	spin_unlock(&throttle->lock);
}

static enum hrtimer_restart srpt_throttle_timer_fired(struct hrtimer *timer)
{
	srpt_engine_review(container_of(timer, struct srpt_lane, throttle_timer)->engine);
	return HRTIMER_NORESTART;
}

/* The lane must cancel the timer before it is retired. */
void srpt_throttle_timer_init(struct srpt_lane *lane)
{
	hrtimer_setup(&lane->throttle_timer, srpt_throttle_timer_fired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS);
}

static void srpt_throttle_delay(struct srpt_cmd *cmd)
{
	struct hrtimer *timer = &cmd->lane->throttle_timer;
	ktime_t due = ns_to_ktime(cmd->ticket.due);

	cmd->lane->meter.figures.counters[SRPT_STAT_THROTTLED] += !cmd->ticket.delayed;
	cmd->ticket.delayed = true;
	if (!hrtimer_is_queued(timer) || hrtimer_get_softexpires(timer) != due)
		hrtimer_start_range_ns(timer, due, SRPT_TIMER_SLACK_NS, HRTIMER_MODE_ABS);
}

/**
 * srpt_throttles_pass() - see whether the limits of its host and its disk let a command start
 * @cmd: one that has its lane. Asking again does not charge it again.
 *
 * Context: under the engine's lock.
 * Return: false if it must wait. srpt_engine_review() is then called when its time has come.
 */
bool srpt_throttles_pass(struct srpt_cmd *cmd)
{
	struct srpt_throttle *const throttles[] = {
		&cmd->engine->consumer->throttle,
		&cmd->lane->disk->throttle,
	};
	struct srpt_ticket *ticket = &cmd->ticket;
	struct srpt_throttle *throttle;
	u64 now;

	if (!srpt_cdb_does_io(cmd->iu.cdb))
		return true;
	now = ktime_get_ns();
	for (; ticket->nr_passed < ARRAY_SIZE(throttles); ticket->nr_passed++, ticket->due = 0) {
		throttle = throttles[ticket->nr_passed];
		if (!READ_ONCE(throttle->active))
			continue;
		if (!ticket->due || ticket->generation != READ_ONCE(throttle->generation))
			srpt_throttle_book(throttle, cmd, now);
		if (ticket->due > now) {
			srpt_throttle_delay(cmd);
			return false;
		}
	}
	return true;
}
