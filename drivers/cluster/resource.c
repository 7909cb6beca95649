// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a resource. Joining and leaving a cluster can sleep for as long as that
 * has no quorum, so a work item does both, and the administrator polls "state".
 */

#include <linux/module.h>
#include <linux/slab.h>
#include <linux/utsname.h>
#include <linux/wait_bit.h>

#include "srpt.h"
#include "cluster/private.h"

DEFINE_MUTEX(srpt_cluster_lock);	/* cluster/private.h says what it covers */
static LIST_HEAD(srpt_resources);
static atomic_t srpt_nr_resources;

bool srpt_resource_exists(const char *name)
{
	struct srpt_resource *resource;
	bool found = false;

	mutex_lock(&srpt_cluster_lock);
	list_for_each_entry(resource, &srpt_resources, node)
		found |= !strcmp(resource->name, name);
	mutex_unlock(&srpt_cluster_lock);
	return found;
}

static void srpt_resource_free(struct work_struct *work)
{
	struct srpt_resource *resource = container_of(work, struct srpt_resource, free_work);

	cancel_work_sync(&resource->work);
	destroy_workqueue(resource->wq);
	kfree(resource);
	if (atomic_dec_and_test(&srpt_nr_resources))
		wake_up_var(&srpt_nr_resources);
}

/* The last reference may be its own work's. */
static void srpt_resource_release(struct kref *kref)
{
	queue_work(srpt_control_wq, &container_of(kref, struct srpt_resource, kref)->free_work);
}

void srpt_resource_put(struct srpt_resource *resource)
{
	kref_put(&resource->kref, srpt_resource_release);
}

/* No directory or disk is left, and whatever is not stopped pins the module. */
void srpt_resources_exit(void)
{
	wait_var_event(&srpt_nr_resources, !atomic_read(&srpt_nr_resources));
}

static void srpt_resource_stopped(struct srpt_resource *resource, const char *failure)
{
	if (failure)
		srpt_cfg_warn("resource %s: %s", resource->name, failure);
	srpt_state_device_close(resource);
	mutex_lock(&srpt_cluster_lock);
	resource->phase = SRPT_STOPPED;
	resource->failure = failure;
	mutex_unlock(&srpt_cluster_lock);
	srpt_resource_put(resource);
	module_put(THIS_MODULE);
}

static const char *srpt_resource_attach(struct srpt_resource *resource)
{
	enum srpt_fault fault = srpt_store_open(&resource->store);

	return fault ? srpt_fault_text(fault) : srpt_members_join(resource);
}

static void srpt_resource_work(struct work_struct *work)
{
	struct srpt_resource *resource = container_of(work, struct srpt_resource, work);
	const char *failure;
	bool stops;

	if (READ_ONCE(resource->phase) == SRPT_STOPPED)
		return;
	failure = resource->locker ? NULL : srpt_resource_attach(resource);
	if (failure) {
		srpt_resource_stopped(resource, failure);
		return;
	}

	mutex_lock(&srpt_cluster_lock);
	if (resource->phase == SRPT_STARTING)
		resource->phase = SRPT_RUNNING;
	stops = resource->phase == SRPT_STOPPING && !resource->nr_users;
	mutex_unlock(&srpt_cluster_lock);
	if (stops) {
		srpt_members_leave(resource);
		srpt_resource_stopped(resource, NULL);
	}
}

struct srpt_resource *srpt_resource_create(const char *name)
{
	struct srpt_resource *resource = kzalloc(sizeof(*resource), GFP_KERNEL);

	if (!resource)
		return NULL;
	/* Each gate can sleep in the lock manager, and none may hold up another. */
	resource->wq = alloc_workqueue("srpt_gate", WQ_UNBOUND | WQ_MEM_RECLAIM, SRPT_NR_SLOTS);
	if (!resource->wq) {
		kfree(resource);
		return NULL;
	}
	kref_init(&resource->kref);
	INIT_WORK(&resource->work, srpt_resource_work);
	INIT_WORK(&resource->free_work, srpt_resource_free);
	mutex_init(&resource->store_lock);
	strscpy(resource->name, name, sizeof(resource->name));
	if (srpt_name_is_valid(utsname()->nodename, SRPT_NAME_BYTES - 1))
		strscpy(resource->node_name, utsname()->nodename, sizeof(resource->node_name));
	atomic_inc(&srpt_nr_resources);

	mutex_lock(&srpt_cluster_lock);
	list_add_tail(&resource->node, &srpt_resources);
	mutex_unlock(&srpt_cluster_lock);
	return resource;
}

static void srpt_resource_begin_stop(struct srpt_resource *resource)
{
	lockdep_assert_held(&srpt_cluster_lock);
	if (resource->phase == SRPT_STOPPED)
		return;
	resource->phase = SRPT_STOPPING;
	queue_work(srpt_control_wq, &resource->work);
}

/* Its shares' directories have gone, and it stops as soon as they have. */
void srpt_resource_remove(struct srpt_resource *resource)
{
	mutex_lock(&srpt_cluster_lock);
	list_del(&resource->node);
	srpt_resource_begin_stop(resource);
	mutex_unlock(&srpt_cluster_lock);
}

/*
 * The device is opened here, where its path means what the administrator meant. The
 * caller keeps other starts and stops of this resource out.
 */
int srpt_resource_start(struct srpt_resource *resource)
{
	const char *failure = "node_name is not set; write this machine's name to it";
	enum srpt_phase phase = READ_ONCE(resource->phase);

	if (phase != SRPT_STOPPED)
		return phase == SRPT_STOPPING ? -EBUSY : 0;
	if (*resource->node_name)
		failure = srpt_state_device_open(resource);

	mutex_lock(&srpt_cluster_lock);
	resource->failure = failure;
	if (!failure) {
		__module_get(THIS_MODULE);
		kref_get(&resource->kref);
		resource->phase = SRPT_STARTING;
		queue_work(srpt_control_wq, &resource->work);
	}
	mutex_unlock(&srpt_cluster_lock);
	if (failure)
		srpt_cfg_warn("resource %s: %s", resource->name, failure);
	return failure ? -EINVAL : 0;
}

int srpt_resource_stop(struct srpt_resource *resource)
{
	bool busy;

	mutex_lock(&srpt_cluster_lock);
	busy = resource->nr_users;
	resource->failure = NULL;
	if (!busy)
		srpt_resource_begin_stop(resource);
	mutex_unlock(&srpt_cluster_lock);
	if (busy)
		srpt_cfg_warn("resource %s: its disks have not stopped; disable them first",
			      resource->name);
	return busy ? -EBUSY : 0;
}

/* Returns false if it is not running. If it is, it keeps its device and its locker. */
bool srpt_resource_use(struct srpt_resource *resource)
{
	bool running;

	mutex_lock(&srpt_cluster_lock);
	running = resource->phase == SRPT_RUNNING;
	resource->nr_users += running;
	mutex_unlock(&srpt_cluster_lock);
	return running;
}

void srpt_resource_unuse(struct srpt_resource *resource)
{
	mutex_lock(&srpt_cluster_lock);
	if (!--resource->nr_users && resource->phase == SRPT_STOPPING)
		queue_work(srpt_control_wq, &resource->work);
	mutex_unlock(&srpt_cluster_lock);
}
