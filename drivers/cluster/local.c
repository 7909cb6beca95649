// SPDX-License-Identifier: GPL-2.0
/* Locks among the users of one machine, for disks that have one gateway at a time. */

#include <linux/slab.h>

#include "srpt.h"
#include "cluster/locker.h"

struct srpt_local_lock {
	struct list_head node;
	struct list_head handles;	/* Those that wait are in the order of their arrival. */
	struct srpt_lock_value value;
	char name[SRPT_LOCK_NAME_BYTES];
};

struct srpt_local_handle {
	struct list_head node;
	struct srpt_local_lock *local;
	struct srpt_lock *lock;
	enum srpt_lock_mode mode;
	enum srpt_lock_mode wanted;
};

/* Covers the list, and everything that it leads to. */
static DEFINE_MUTEX(srpt_local_mutex);
static LIST_HEAD(srpt_local_locks);

static struct srpt_local_lock *srpt_local_find(const char *name)
{
	struct srpt_local_lock *local;

	list_for_each_entry(local, &srpt_local_locks, node)
		if (!strcmp(local->name, name))
			return local;
	local = kzalloc(sizeof(*local), GFP_NOIO);
	if (local) {
		strscpy(local->name, name, sizeof(local->name));
		INIT_LIST_HEAD(&local->handles);
		list_add(&local->node, &srpt_local_locks);
	}
	return local;
}

static int srpt_local_open(struct srpt_lock *lock, const char *name)
{
	struct srpt_local_handle *handle = kzalloc(sizeof(*handle), GFP_KERNEL);

	if (!handle)
		return -ENOMEM;
	handle->lock = lock;
	mutex_lock(&srpt_local_mutex);
	handle->local = srpt_local_find(name);
	if (handle->local)
		list_add(&handle->node, &handle->local->handles);
	mutex_unlock(&srpt_local_mutex);
	if (!handle->local) {
		kfree(handle);
		return -ENOMEM;
	}
	lock->handle = handle;
	return 0;
}

static void srpt_local_close(struct srpt_lock *lock)
{
	struct srpt_local_handle *handle = lock->handle;

	mutex_lock(&srpt_local_mutex);
	list_del(&handle->node);
	if (list_empty(&handle->local->handles)) {
		list_del(&handle->local->node);
		kfree(handle->local);
	}
	mutex_unlock(&srpt_local_mutex);
	kfree(handle);
}

/* Tells each handle that is in the way of @waiter, and returns whether there is one. */
static bool srpt_local_blocked(const struct srpt_local_handle *waiter)
{
	struct srpt_local_handle *holder;
	bool blocked = false;

	list_for_each_entry(holder, &waiter->local->handles, node) {
		if (!holder->mode || max(holder->mode, waiter->wanted) < SRPT_LOCK_EXCLUSIVE)
			continue;
		holder->lock->blocking(holder->lock);
		blocked = true;
	}
	return blocked;
}

static void srpt_local_grant(struct srpt_local_lock *local)
{
	struct srpt_local_handle *handle;

	list_for_each_entry(handle, &local->handles, node) {
		if (handle->wanted == handle->mode)
			continue;
		if (srpt_local_blocked(handle))
			return;
		handle->mode = handle->wanted;
		handle->lock->value = local->value;
		handle->lock->answer(handle->lock, SRPT_LOCK_GRANTED);
	}
}

static void srpt_local_convert(struct srpt_lock *lock, enum srpt_lock_mode mode)
{
	struct srpt_local_handle *handle = lock->handle;

	mutex_lock(&srpt_local_mutex);
	handle->wanted = mode;
	list_move_tail(&handle->node, &handle->local->handles);
	if (mode == SRPT_LOCK_NULL) {
		if (handle->mode == SRPT_LOCK_EXCLUSIVE)
			handle->local->value = lock->value;
		handle->mode = mode;
		lock->answer(lock, SRPT_LOCK_GRANTED);
	}
	srpt_local_grant(handle->local);
	mutex_unlock(&srpt_local_mutex);
}

static void srpt_local_cancel(struct srpt_lock *lock)
{
	struct srpt_local_handle *handle = lock->handle;

	mutex_lock(&srpt_local_mutex);
	if (handle->wanted != handle->mode) {
		handle->wanted = handle->mode;
		lock->answer(lock, SRPT_LOCK_CANCELLED);
		srpt_local_grant(handle->local);
	}
	mutex_unlock(&srpt_local_mutex);
}

/* There is no cluster to join. */
const struct srpt_locker srpt_local_locker = {
	.open = srpt_local_open,
	.close = srpt_local_close,
	.convert = srpt_local_convert,
	.cancel = srpt_local_cancel,
};
