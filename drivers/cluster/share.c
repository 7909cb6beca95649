// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a share. Its work runs the gate, and may sleep for long in the lock
 * manager or on the state device. So its tick, which keeps the time limits, is apart.
 */

#include <linux/module.h>
#include <linux/slab.h>

#include "srpt.h"
#include "cluster/private.h"
#include "engine/disk.h"

LIST_HEAD(srpt_shares);

/* The bits of srpt_share.events. The first two are plus a handle's ID. */
enum srpt_share_event {
	SRPT_SHARE_ANSWERED = 0,
	SRPT_SHARE_BLOCKING = SRPT_NR_HANDLES,
	SRPT_SHARE_TICKED = 2 * SRPT_NR_HANDLES,
};

/* Has the work run the gate. From any context. */
void srpt_share_kick(struct srpt_share *share)
{
	queue_work(share->resource->wq, &share->work);
}

static void srpt_share_signal(struct srpt_share *share, unsigned int event)
{
	/* test_and_set_bit() is a full barrier, so whoever sees the bit sees the result. */
	if (!test_and_set_bit(event, &share->events))
		srpt_share_kick(share);
}

static void srpt_share_lock_answer(struct srpt_lock *lock, enum srpt_lock_result result)
{
	struct srpt_share_lock *own = container_of(lock, struct srpt_share_lock, lock);

	own->result = result;
	srpt_share_signal(own->share, SRPT_SHARE_ANSWERED + (own - own->share->locks));
}

static void srpt_share_lock_blocking(struct srpt_lock *lock)
{
	struct srpt_share_lock *own = container_of(lock, struct srpt_share_lock, lock);

	srpt_share_signal(own->share, SRPT_SHARE_BLOCKING + (own - own->share->locks));
}

/* Asks for an update, since this gateway may know something that the record does not. */
void srpt_share_outdate(struct srpt_share *share)
{
	lockdep_assert_held(&share->lock);
	share->outdated = true;
	srpt_share_kick(share);
}

void srpt_share_tick_now(struct srpt_share *share)
{
	lockdep_assert_held(&share->lock);
	if (share->phase != SRPT_STOPPED)
		mod_delayed_work(srpt_control_wq, &share->tick, 0);
}

/*
 * A host that gives up on a write repeats it through another gateway, and goes on to
 * newer ones. No write can be recalled, so the other gateways must wait for it. To ask
 * for the gate makes them, since our own reader keeps it until the write has ended.
 */
static void srpt_share_watch_cluster(struct srpt_share *share, const struct srpt_write_ages *ages)
{
	bool late = ages->abandoned || ages->any > SRPT_LATE_WRITE;
	struct srpt_gateway gateway;
	struct srpt_members members;

	if (late && !share->late)
		pr_warn_ratelimited("disk %s: a write is stuck in the backend, so the disk pauses on all gateways\n",
				    share->serial);
	share->late = late;
	srpt_gateway_init(&gateway, share->resource, &members);
	if (share->admission == SRPT_ADMITTING &&
	    srpt_record_has_lost_port(&share->record, &gateway))
		share->outdated = true;
}

static void srpt_share_tick(struct work_struct *work)
{
	struct srpt_share *share = container_of(work, struct srpt_share, tick.work);
	struct srpt_write_ages ages = {};
	struct srpt_change *change, *next;
	LIST_HEAD(expired);

	srpt_passes_review(share, &ages);
	mutex_lock(&share->lock);
	WRITE_ONCE(share->oldest_write_secs, ages.any / HZ);
	WRITE_ONCE(share->abandoned_write_secs, ages.abandoned / HZ);
	list_for_each_entry_safe(change, next, &share->changes, node)
		if (time_after_eq(jiffies, change->deadline))
			list_move_tail(&change->node, &expired);
	if (share->phase != SRPT_STOPPED) {
		if (srpt_resource_clustered(share->resource))
			srpt_share_watch_cluster(share, &ages);
		srpt_share_signal(share, SRPT_SHARE_TICKED);
		queue_delayed_work(srpt_control_wq, &share->tick, HZ);
	}
	mutex_unlock(&share->lock);
	srpt_changes_end(&expired, SRPT_STATUS_BUSY);
}

static void srpt_share_close_locks(struct srpt_share *share, int count)
{
	while (count--)
		share->resource->locker->close(&share->locks[count].lock);
}

/* The locks are named by the serial alone, so that a gateway with another device meets them. */
static enum srpt_fault srpt_share_attach(struct srpt_share *share)
{
	enum srpt_fault fault = srpt_slot_claim(share);
	char name[SRPT_LOCK_NAME_BYTES];
	int id;

	if (fault)
		return fault;
	WRITE_ONCE(share->events, 0);
	for (id = 0; id < SRPT_NR_HANDLES; id++) {
		snprintf(name, sizeof(name), "%s/%.*s", id == SRPT_COMPARER ? "caw" : "gate",
			 SRPT_MAX_SHARED_SERIAL, share->serial);
		share->locks[id] = (struct srpt_share_lock){
			.lock.answer = srpt_share_lock_answer,
			.lock.blocking = srpt_share_lock_blocking,
			.share = share,
		};
		if (share->resource->locker->open(&share->locks[id].lock, name)) {
			srpt_share_close_locks(share, id);
			return SRPT_FAULT_LOCK;
		}
	}
	share->gate = (struct srpt_gate){
		.ops = &srpt_share_gate_ops,
		.uuid = share->resource->store.uuid,
		.scratch = &share->scratch,
		.strict = share->strict,
	};
	share->attached = true;
	return SRPT_FAULT_NONE;
}

static void srpt_share_stopped(struct srpt_share *share, enum srpt_fault fault)
{
	struct srpt_write_ages ages = {};
	LIST_HEAD(changes);

	if (fault)
		srpt_cfg_warn("disk %s: %s", share->serial, srpt_fault_text(fault));
	/* First, so that whoever sees "stopped" can stop the resource. */
	srpt_resource_unuse(share->resource);
	mutex_lock(&share->lock);
	share->phase = SRPT_STOPPED;
	share->admission = SRPT_REFUSING;
	share->fault = fault;
	list_splice_init(&share->changes, &changes);
	mutex_unlock(&share->lock);
	srpt_changes_end(&changes, SRPT_STATUS_NOT_READY);
	srpt_passes_review(share, &ages);
	srpt_share_put(share);
}

static void srpt_share_feed_gate(struct srpt_share *share)
{
	struct srpt_gate *gate = &share->gate;
	int id;

	for (id = 0; id < SRPT_NR_HANDLES; id++) {
		if (test_and_clear_bit(SRPT_SHARE_ANSWERED + id, &share->events))
			srpt_gate_answer(gate, id, share->locks[id].result,
					 &share->locks[id].lock.value);
		if (test_and_clear_bit(SRPT_SHARE_BLOCKING + id, &share->events))
			srpt_gate_blocking(gate, id);
	}
	if (test_and_clear_bit(SRPT_SHARE_TICKED, &share->events))
		srpt_gate_tick(gate);

	mutex_lock(&share->lock);
	gate->stopping = share->phase == SRPT_STOPPING;
	if (share->phase == SRPT_STARTING)
		share->phase = SRPT_RUNNING;
	mutex_unlock(&share->lock);
}

static void srpt_share_work(struct work_struct *work)
{
	struct srpt_share *share = container_of(work, struct srpt_share, work);
	enum srpt_fault fault;

	if (READ_ONCE(share->phase) == SRPT_STOPPED)
		return;
	fault = share->attached ? SRPT_FAULT_NONE : srpt_share_attach(share);
	if (fault) {
		srpt_share_stopped(share, fault);
		return;
	}
	srpt_share_feed_gate(share);
	srpt_gate_run(&share->gate);
	if (srpt_gate_stopped(&share->gate)) {
		srpt_share_close_locks(share, SRPT_NR_HANDLES);
		share->attached = false;
		srpt_share_stopped(share, SRPT_FAULT_NONE);
	}
}

/* The caller keeps other starts and stops of this share out. */
int srpt_share_start(struct srpt_share *share)
{
	enum srpt_phase phase = READ_ONCE(share->phase);

	if (phase != SRPT_STOPPED)
		return phase == SRPT_STOPPING ? -EBUSY : 0;
	/* Without the members we have no node ID, by which our ports are known. */
	if ((srpt_resource_clustered(share->resource) && srpt_members_changing()) ||
	    !srpt_resource_use(share->resource)) {
		srpt_cfg_warn("disk %s: resource %s is not online; enable it, and wait for that",
			      share->serial, share->resource->name);
		return -EAGAIN;
	}
	kref_get(&share->kref);
	mutex_lock(&share->lock);
	share->phase = SRPT_STARTING;
	share->fault = SRPT_FAULT_NONE;
	share->reserver = 0;
	srpt_nexuses_power_on(share);
	srpt_share_tick_now(share);
	mutex_unlock(&share->lock);
	srpt_share_kick(share);
	return 0;
}

/* It drains, takes its ports out of the record, and lets go of the gate. */
void srpt_share_stop(struct srpt_share *share)
{
	mutex_lock(&share->lock);
	if (share->phase == SRPT_STOPPED) {
		share->fault = SRPT_FAULT_NONE;
	} else if (share->phase != SRPT_STOPPING) {
		share->phase = SRPT_STOPPING;
		share->stop_deadline = jiffies + SRPT_GATE_WAIT;
		srpt_share_outdate(share);
	}
	mutex_unlock(&share->lock);
}

int srpt_share_set_strict(struct srpt_share *share, bool strict)
{
	int ret = 0;

	mutex_lock(&share->lock);
	if (share->phase == SRPT_STOPPED)
		share->strict = strict;
	else if (share->strict != strict)
		ret = -EBUSY;
	mutex_unlock(&share->lock);
	return ret;
}

/* A RESERVE(6) ends with the session that made it. */
void srpt_shares_end_session(u64 session)
{
	struct srpt_share *share;

	mutex_lock(&srpt_cluster_lock);
	list_for_each_entry(share, &srpt_shares, node) {
		mutex_lock(&share->lock);
		if (share->reserver == session) {
			share->reserver = 0;
			srpt_share_outdate(share);
		}
		mutex_unlock(&share->lock);
	}
	mutex_unlock(&srpt_cluster_lock);
}

static void srpt_share_free(struct work_struct *work)
{
	struct srpt_share *share = container_of(work, struct srpt_share, free_work);

	mutex_lock(&srpt_cluster_lock);
	list_del(&share->node);
	mutex_unlock(&srpt_cluster_lock);
	/* It is stopped, so neither queues itself again. */
	cancel_delayed_work_sync(&share->tick);
	cancel_work_sync(&share->work);
	srpt_nexuses_free(share);
	srpt_resource_put(share->resource);
	kvfree(share);
}

/* The last reference may be its own work's, or be dropped under an engine's lock. */
static void srpt_share_release(struct kref *kref)
{
	queue_work(srpt_control_wq, &container_of(kref, struct srpt_share, kref)->free_work);
}

void srpt_share_put(struct srpt_share *share)
{
	kref_put(&share->kref, srpt_share_release);
}

static struct srpt_share *srpt_share_alloc(struct srpt_resource *resource, const char *serial)
{
	struct srpt_share *share = kvzalloc(sizeof(*share), GFP_KERNEL);

	if (!share)
		return NULL;
	share->epoch = 1;
	share->resource = resource;
	share->disk_id = SRPT_NO_DEVICE;
	strscpy(share->serial, serial, sizeof(share->serial));
	kref_init(&share->kref);
	INIT_WORK(&share->work, srpt_share_work);
	INIT_WORK(&share->free_work, srpt_share_free);
	INIT_DELAYED_WORK(&share->tick, srpt_share_tick);
	mutex_init(&share->visit_lock);
	mutex_init(&share->lock);
	INIT_LIST_HEAD(&share->batch);
	INIT_LIST_HEAD(&share->passes);
	INIT_LIST_HEAD(&share->nexuses);
	INIT_LIST_HEAD(&share->changes);
	return share;
}

/* A disk that is exported already may have writes under way, which no gate has counted. */
struct srpt_share *srpt_share_create(struct srpt_resource *resource, const char *serial)
{
	struct srpt_share *share = srpt_share_alloc(resource, serial), *other;
	bool taken;

	if (!share)
		return ERR_PTR(-ENOMEM);
	mutex_lock(&srpt_mutex);
	mutex_lock(&srpt_cluster_lock);
	taken = srpt_serial_is_exported(serial);
	list_for_each_entry(other, &srpt_shares, node)
		taken |= !strcmp(other->serial, serial) &&
			 (!other->removed || READ_ONCE(other->phase) != SRPT_STOPPED);
	if (!taken) {
		kref_get(&resource->kref);
		list_add_tail(&share->node, &srpt_shares);
	}
	mutex_unlock(&srpt_cluster_lock);
	mutex_unlock(&srpt_mutex);
	if (!taken)
		return share;
	srpt_cfg_warn("disk %s is exported, or in a resource, already; remove it there first",
		      serial);
	kvfree(share);
	return ERR_PTR(-EBUSY);
}

/* LUNs that are left answer NOT READY, and never fall back on LIO's reservations. */
void srpt_share_remove(struct srpt_share *share)
{
	mutex_lock(&srpt_cluster_lock);
	share->removed = true;
	mutex_unlock(&srpt_cluster_lock);
	srpt_share_stop(share);
}
