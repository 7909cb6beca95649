/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A lock manager, as the gate needs it. local.c is one for a single machine, and dlm.c,
 * in a module of its own, is the cluster's.
 */
#ifndef SRPT_LOCKER_H
#define SRPT_LOCKER_H

#include "cluster/gate.h"

#define SRPT_LOCK_NAME_BYTES	65
#define SRPT_MAX_MEMBERS	128

/* One user's handle on a named lock. Its two callbacks must not sleep, or call the locker. */
struct srpt_lock {
	void (*answer)(struct srpt_lock *lock, enum srpt_lock_result result);
	void (*blocking)(struct srpt_lock *lock);
	/* Filled before a raise is answered, and stored when an exclusive lock is lowered. */
	struct srpt_lock_value value;
	void *handle;		/* the locker's */
};

/* The machines that share the locks. */
struct srpt_members {
	u32 own_id;
	u32 count;		/* 0 if there are too many to list */
	u32 ids[SRPT_MAX_MEMBERS];
};

/*
 * Called with NULL when a machine comes or goes. It is called with the new members
 * when any that was lost has been fenced, and there is quorum. It may sleep.
 */
typedef void (*srpt_members_fn)(const struct srpt_members *members);

/* Between those two calls, every function here sleeps, and no signal ends that. */
struct srpt_locker {
	int (*join)(const char *cluster, srpt_members_fn changed);
	void (*leave)(void);
	/* A handle is in SRPT_LOCK_NULL after @open, and must be so for @close. */
	int (*open)(struct srpt_lock *lock, const char *name);
	void (*close)(struct srpt_lock *lock);
	/* As in struct srpt_gate_ops. */
	void (*convert)(struct srpt_lock *lock, enum srpt_lock_mode mode);
	void (*cancel)(struct srpt_lock *lock);
};

extern const struct srpt_locker srpt_local_locker;
/* ib_srpt_dlm.ko may be of another release, so rename this when a structure above changes. */
extern const struct srpt_locker srpt_dlm_locker;

#endif /* SRPT_LOCKER_H */
