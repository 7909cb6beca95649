// SPDX-License-Identifier: GPL-2.0
/*
 * ib_srpt_dlm.ko: the locks of shared disks, in the kernel's distributed lock manager.
 * It is a module of its own so that ib_srpt.ko loads where there is no DLM.
 */

#include <linux/delay.h>
#include <linux/dlm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "cluster/locker.h"

#define SRPT_LOCKSPACE	"srpt"

struct srpt_dlm_handle {
	struct srpt_lock *lock;
	struct dlm_lksb lksb;
	/* The DLM keeps using it between calls, to rebuild the lock after a failure. */
	struct srpt_lock_value value;
	bool converting;		/* If not, the answer is to opening or closing. */
	struct completion answered;
};

static dlm_lockspace_t *srpt_lockspace;

/* Covers the variables below, and orders the calls to srpt_dlm_changed(). */
static DEFINE_MUTEX(srpt_dlm_mutex);
static srpt_members_fn srpt_dlm_changed;
static struct srpt_members srpt_dlm_members;
static unsigned long srpt_dlm_nr_stops;
static bool srpt_dlm_joined;

static void srpt_dlm_answer(void *arg)
{
	struct srpt_dlm_handle *handle = arg;
	struct srpt_lock *lock = handle->lock;
	int status = handle->lksb.sb_status;

	if (!handle->converting) {
		complete(&handle->answered);
		return;
	}
	handle->converting = false;
	if (status) {
		lock->answer(lock, status == -DLM_ECANCEL ? SRPT_LOCK_CANCELLED : SRPT_LOCK_FAILED);
		return;
	}
	lock->value = handle->value;
	if (handle->lksb.sb_flags & DLM_SBF_VALNOTVALID)
		memset(&lock->value, 0, sizeof(lock->value));
	lock->answer(lock, SRPT_LOCK_GRANTED);
}

static void srpt_dlm_blocking(void *arg, int mode)
{
	struct srpt_dlm_handle *handle = arg;

	if (handle->lock)
		handle->lock->blocking(handle->lock);
}

static int srpt_dlm_handle_open(struct srpt_dlm_handle *handle, const char *name)
{
	int ret;

	init_completion(&handle->answered);
	handle->lksb.sb_lvbptr = (char *)&handle->value;
	ret = dlm_lock(srpt_lockspace, DLM_LOCK_NL, &handle->lksb,
		       DLM_LKF_EXPEDITE | DLM_LKF_VALBLK, (void *)name, strlen(name), 0,
		       srpt_dlm_answer, handle, srpt_dlm_blocking);
	if (ret)
		return ret;
	wait_for_completion(&handle->answered);
	return handle->lksb.sb_status;
}

/* The DLM would go on using the handle, so this cannot give up. */
static void srpt_dlm_handle_close(struct srpt_dlm_handle *handle)
{
	int ret;

	while ((ret = dlm_unlock(srpt_lockspace, handle->lksb.sb_lkid, 0, &handle->lksb, handle))) {
		if (ret != -EBUSY)
			pr_warn_ratelimited("cannot release a lock (%d); trying again\n", ret);
		msleep(100);
	}
	wait_for_completion(&handle->answered);
}

static int srpt_dlm_open(struct srpt_lock *lock, const char *name)
{
	struct srpt_dlm_handle *handle = kzalloc(sizeof(*handle), GFP_KERNEL);
	int ret;

	if (!handle)
		return -ENOMEM;
	handle->lock = lock;
	ret = srpt_dlm_handle_open(handle, name);
	if (ret) {
		pr_warn_ratelimited("cannot make the lock %s (%d)\n", name, ret);
		kfree(handle);
		return ret;
	}
	lock->handle = handle;
	return 0;
}

static void srpt_dlm_close(struct srpt_lock *lock)
{
	srpt_dlm_handle_close(lock->handle);
	kfree(lock->handle);
}

static void srpt_dlm_convert(struct srpt_lock *lock, enum srpt_lock_mode mode)
{
	static const int modes[] = {
		[SRPT_LOCK_NULL] = DLM_LOCK_NL,
		[SRPT_LOCK_SHARED] = DLM_LOCK_PR,
		[SRPT_LOCK_EXCLUSIVE] = DLM_LOCK_EX,
	};
	struct srpt_dlm_handle *handle = lock->handle;
	u32 flags = DLM_LKF_CONVERT | DLM_LKF_VALBLK;
	int ret;

	/* Without QUECVT, a reader would be granted ahead of a writer that waits. */
	if (mode == SRPT_LOCK_NULL)
		handle->value = lock->value;
	else
		flags |= DLM_LKF_QUECVT;
	handle->converting = true;
	/* A cancel that came too late keeps the lock busy until its own reply is in. */
	while ((ret = dlm_lock(srpt_lockspace, modes[mode], &handle->lksb, flags, NULL, 0, 0,
			       srpt_dlm_answer, handle, srpt_dlm_blocking)) == -EBUSY)
		msleep(20);
	if (!ret)
		return;
	pr_warn_ratelimited("cannot convert a lock (%d); trying again\n", ret);
	handle->converting = false;
	lock->answer(lock, SRPT_LOCK_FAILED);
}

/* If this fails, the conversion has been granted, or will be. */
static void srpt_dlm_cancel(struct srpt_lock *lock)
{
	struct srpt_dlm_handle *handle = lock->handle;

	dlm_unlock(srpt_lockspace, handle->lksb.sb_lkid, DLM_LKF_CANCEL, &handle->lksb, handle);
}

/*
 * The DLM can report the end of one recovery after the start of the next. But it takes
 * no request during a recovery, so a lock that is made shows that none is under way.
 */
static void srpt_dlm_confirm(struct work_struct *work)
{
	struct srpt_dlm_handle handle = {};
	unsigned long nr_stops;

	mutex_lock(&srpt_dlm_mutex);
	nr_stops = srpt_dlm_nr_stops;
	mutex_unlock(&srpt_dlm_mutex);

	while (srpt_dlm_handle_open(&handle, "recovered"))
		msleep(1000);
	srpt_dlm_handle_close(&handle);

	mutex_lock(&srpt_dlm_mutex);
	if (nr_stops == srpt_dlm_nr_stops && srpt_dlm_members.own_id)
		srpt_dlm_changed(&srpt_dlm_members);
	mutex_unlock(&srpt_dlm_mutex);
}

static DECLARE_WORK(srpt_dlm_confirm_work, srpt_dlm_confirm);

static void srpt_dlm_recover_prep(void *arg)
{
	mutex_lock(&srpt_dlm_mutex);
	srpt_dlm_nr_stops++;
	srpt_dlm_changed(NULL);
	mutex_unlock(&srpt_dlm_mutex);
}

static void srpt_dlm_recover_done(void *arg, struct dlm_slot *slots, int nr_slots, int own_slot,
				  u32 generation)
{
	struct srpt_members *members = &srpt_dlm_members;
	int i;

	mutex_lock(&srpt_dlm_mutex);
	members->count = nr_slots <= SRPT_MAX_MEMBERS ? nr_slots : 0;
	for (i = 0; i < nr_slots; i++) {
		if (members->count)
			members->ids[i] = slots[i].nodeid;
		if (slots[i].slot == own_slot)
			members->own_id = slots[i].nodeid;
	}
	if (srpt_dlm_joined)
		queue_work(system_long_wq, &srpt_dlm_confirm_work);
	mutex_unlock(&srpt_dlm_mutex);
}

static const struct dlm_lockspace_ops srpt_dlm_lockspace_ops = {
	.recover_prep = srpt_dlm_recover_prep,
	.recover_done = srpt_dlm_recover_done,
};

static int srpt_dlm_join(const char *cluster, srpt_members_fn changed)
{
	int ret, no_callbacks;

	srpt_dlm_changed = changed;
	srpt_dlm_members.own_id = 0;
	ret = dlm_new_lockspace(SRPT_LOCKSPACE, cluster, DLM_LSFL_NEWEXCL,
				sizeof(struct srpt_lock_value), &srpt_dlm_lockspace_ops, NULL,
				&no_callbacks, &srpt_lockspace);
	if (ret)
		return ret;
	if (no_callbacks) {
		dlm_release_lockspace(srpt_lockspace, DLM_RELEASE_NORMAL);
		return no_callbacks;
	}
	mutex_lock(&srpt_dlm_mutex);
	srpt_dlm_joined = true;
	queue_work(system_long_wq, &srpt_dlm_confirm_work);
	mutex_unlock(&srpt_dlm_mutex);
	return 0;
}

static void srpt_dlm_leave(void)
{
	mutex_lock(&srpt_dlm_mutex);
	srpt_dlm_joined = false;
	mutex_unlock(&srpt_dlm_mutex);
	cancel_work_sync(&srpt_dlm_confirm_work);
	dlm_release_lockspace(srpt_lockspace, DLM_RELEASE_NORMAL);
}

const struct srpt_locker srpt_dlm_locker = {
	.join = srpt_dlm_join,
	.leave = srpt_dlm_leave,
	.open = srpt_dlm_open,
	.close = srpt_dlm_close,
	.convert = srpt_dlm_convert,
	.cancel = srpt_dlm_cancel,
};
EXPORT_SYMBOL_GPL(srpt_dlm_locker);

MODULE_DESCRIPTION("srpt-ng: locks for disks that several gateways serve");
MODULE_LICENSE("GPL");
MODULE_VERSION(SRPT_VERSION);
