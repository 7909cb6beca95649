/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_DISK_H
#define SRPT_DISK_H

#include <linux/kref.h>

#include "engine/budget.h"
#include "engine/throttle.h"

/* The ID of the disk that stands for an unmapped LUN 0. Any other is LIO's index of a device. */
#define SRPT_NO_DEVICE		U32_MAX
/* The most threads that can sleep in one disk's backend, on each CPU that has a channel to it. */
#define SRPT_DISK_WORKERS	128
#define SRPT_DISK_NAME_BYTES	96

/* A place in the queue of a disk's resets and reservation commands, which run one at a time. */
struct srpt_turn {
	struct list_head node;
	void (*granted)(struct srpt_turn *turn);
	bool closes;		/* The disk admits nothing new until this turn has ended. */
	bool waiting;
};

/* One LIO device, for as long as a target exports it or a lane leads to it. */
struct srpt_disk {
	/* Every command reads these, and they seldom change. */
	u32 id;
	bool syncs_only_fua;		/* as srpt_lio_syncs_only_fua() says */
	unsigned int closed;		/* how many turns close it; written under @lock */
	unsigned long own_resets;	/* how many of LIO's resets of the device we caused */
	struct workqueue_struct *wq;	/* runs its lanes' workers */
	struct srpt_share *share;	/* if it is shared; it is set once, under srpt_disks_lock */
	struct srpt_throttle throttle;

	struct srpt_account account ____cacheline_aligned_in_smp;
	struct kref kref;
	struct work_struct free_work;
	unsigned long warned;		/* bit 0: that its reservations pass through */
	struct list_head stats;		/* under srpt_stats_lock */

	/* Under srpt_disks_lock. */
	struct hlist_node hash_node;
	unsigned int nr_links;		/* LUNs of our targets; each holds a reference */
	char name[SRPT_DISK_NAME_BYTES];

	/* Covers the fields below. */
	spinlock_t lock;
	struct list_head lanes;
	struct list_head turns;		/* The first is running. */
};

/* What /proc shows of a disk. */
struct srpt_disk_info {
	const char *name;
	u64 buffer_bytes;
	struct srpt_rates limits;
	unsigned int nr_lanes;
	unsigned int nr_held;
	bool closed;
};

struct se_device;
struct srpt_lane;

void srpt_disks_exit(void);
void srpt_disk_link(struct se_device *dev);
void srpt_disk_unlink(struct se_device *dev);
void srpt_disks_visit(void (*visit)(const struct srpt_disk_info *info, void *data), void *data);

struct srpt_disk *srpt_disk_get(u32 id);
struct srpt_disk *srpt_disk_lookup(u32 id);
void srpt_disk_put(struct srpt_disk *disk);
struct srpt_lane *srpt_disk_next_lane(struct srpt_disk *disk, struct srpt_lane *prev);

void srpt_disk_queue_turn(struct srpt_disk *disk, struct srpt_turn *turn);
bool srpt_disk_await_turn(struct srpt_disk *disk, struct srpt_turn *turn);
void srpt_disk_end_turn(struct srpt_disk *disk, struct srpt_turn *turn);

#endif /* SRPT_DISK_H */
