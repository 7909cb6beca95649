/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_THROTTLE_H
#define SRPT_THROTTLE_H

#include <linux/spinlock.h>

#include "srpt_attrs.h"

/* The rate limits of one host or one disk. */
struct srpt_throttle {
	bool active;		/* Either limit is set. Each command reads this, with no lock. */

	/* Covers the fields below. */
	spinlock_t lock;
	struct srpt_rates limits;
	u32 generation;		/* changes with @limits, and is unique among all throttles */
	/* When each limit next lets a command start, by ktime_get_ns(). */
	u64 iops_due;
	u64 bytes_due;
};

/* A command's way through its host's throttle, and then its disk's. */
struct srpt_ticket {
	u64 due;		/* the start that it has booked with the next one, or 0 */
	u32 generation;		/* of that throttle, at the time */
	u8 nr_passed;
	bool delayed;
};

struct srpt_cmd;
struct srpt_disk;
struct srpt_lane;

void srpt_throttle_init(struct srpt_throttle *throttle);
void srpt_throttle_set(struct srpt_throttle *throttle, const struct srpt_rates *limits);
struct srpt_rates srpt_throttle_limits(struct srpt_throttle *throttle);

/* The engine's lock must be held for these. */
void srpt_throttle_timer_init(struct srpt_lane *lane);
bool srpt_throttles_pass(struct srpt_cmd *cmd);

/* disk_limits.c */
void srpt_disk_limits_exit(void);
void srpt_disk_limits_restore(struct srpt_disk *disk);
struct srpt_rates srpt_disk_limits_get(u32 id);
int srpt_disk_limits_set(u32 id, const struct srpt_rates *limits);
void srpt_disk_limits_visit(void (*visit)(u32 id, const struct srpt_rates *limits, void *data),
			    void *data);

#endif /* SRPT_THROTTLE_H */
