// SPDX-License-Identifier: GPL-2.0
/*
 * A disk stands for one LIO device. It knows every lane that feeds the device, on
 * all channels of all targets, so whatever acts on the device can reach the
 * commands that LIO has not seen yet.
 *
 * It holds no pointer to the device, which the administrator may remove while
 * commands wait. They find that out in srpt_lio_prepare().
 */

#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "srpt.h"
#include "engine/lane.h"
#include "engine/lio.h"
#include "report/events.h"

static DEFINE_MUTEX(srpt_disks_lock);
static DEFINE_HASHTABLE(srpt_disks, 8);
static atomic_t srpt_nr_disks;

static struct srpt_disk *srpt_disk_find(u32 id)
{
	struct srpt_disk *disk;

	lockdep_assert_held(&srpt_disks_lock);
	hash_for_each_possible(srpt_disks, disk, hash_node, id)
		if (disk->id == id && kref_get_unless_zero(&disk->kref))
			return disk;
	return NULL;
}

static void srpt_disk_free(struct work_struct *work)
{
	struct srpt_disk *disk = container_of(work, struct srpt_disk, free_work);

	mutex_lock(&srpt_disks_lock);
	hash_del(&disk->hash_node);
	mutex_unlock(&srpt_disks_lock);
	srpt_stats_forget_disk(disk);
	destroy_workqueue(disk->wq);
	if (disk->share)
		srpt_share_put(disk->share);
	kfree(disk);
	if (atomic_dec_and_test(&srpt_nr_disks))
		wake_up_var(&srpt_nr_disks);
}

/* No LUN or engine is left, so the last workers are on their way out. */
void srpt_disks_exit(void)
{
	wait_var_event(&srpt_nr_disks, !atomic_read(&srpt_nr_disks));
	srpt_disk_limits_exit();
}

static struct srpt_disk *srpt_disk_create(u32 id)
{
	struct srpt_disk *disk = kzalloc(sizeof(*disk), SRPT_GFP);

	if (!disk)
		return NULL;
	/* With a shared workqueue, stalled disks could fill its limit of active work. */
	disk->wq = alloc_workqueue("srpt_disk%d", WQ_PERCPU | WQ_MEM_RECLAIM, SRPT_DISK_WORKERS,
				   (int)id);
	if (!disk->wq) {
		kfree(disk);
		return NULL;
	}
	disk->id = id;
	srpt_account_init(&disk->account);
	kref_init(&disk->kref);
	INIT_WORK(&disk->free_work, srpt_disk_free);
	spin_lock_init(&disk->lock);
	INIT_LIST_HEAD(&disk->lanes);
	INIT_LIST_HEAD(&disk->turns);
	INIT_LIST_HEAD(&disk->stats);
	srpt_disk_limits_restore(disk);
	hash_add(srpt_disks, &disk->hash_node, id);
	atomic_inc(&srpt_nr_disks);
	return disk;
}

/* Takes a reference to the disk with @id, which is made if need be. Returns NULL if that fails. */
struct srpt_disk *srpt_disk_get(u32 id)
{
	struct srpt_disk *disk;

	mutex_lock(&srpt_disks_lock);
	disk = srpt_disk_find(id) ?: srpt_disk_create(id);
	if (disk && !disk->share)
		WRITE_ONCE(disk->share, srpt_share_get(id));
	mutex_unlock(&srpt_disks_lock);
	return disk;
}

/* Takes a reference to the disk with @id. Returns NULL if there is none. */
struct srpt_disk *srpt_disk_lookup(u32 id)
{
	struct srpt_disk *disk;

	mutex_lock(&srpt_disks_lock);
	disk = srpt_disk_find(id);
	mutex_unlock(&srpt_disks_lock);
	return disk;
}

/* The last reference may be a worker's, which cannot destroy its own workqueue. */
static void srpt_disk_release(struct kref *kref)
{
	queue_work(srpt_control_wq, &container_of(kref, struct srpt_disk, kref)->free_work);
}

void srpt_disk_put(struct srpt_disk *disk)
{
	kref_put(&disk->kref, srpt_disk_release);
}

/*
 * Keeps the disk of a device that has become a LUN. LIO lets no fabric refuse a
 * link, so after a failure each lane makes the disk when it needs it.
 */
void srpt_disk_link(struct se_device *dev)
{
	struct srpt_disk *disk = srpt_disk_get(srpt_lio_disk_id(dev));

	if (!disk)
		return;
	disk->syncs_only_fua = srpt_lio_syncs_only_fua(dev);
	mutex_lock(&srpt_disks_lock);
	if (!disk->nr_links) {
		srpt_lio_device_name(dev, disk->name, sizeof(disk->name));
		srpt_event_disk(disk->name, "exported");
	}
	disk->nr_links++;
	mutex_unlock(&srpt_disks_lock);
}

void srpt_disk_unlink(struct se_device *dev)
{
	struct srpt_disk *disk;

	mutex_lock(&srpt_disks_lock);
	disk = srpt_disk_find(srpt_lio_disk_id(dev));
	if (disk && disk->nr_links) {
		if (!--disk->nr_links)
			srpt_event_disk(disk->name, "unexported");
		srpt_disk_put(disk);
	}
	mutex_unlock(&srpt_disks_lock);
	if (disk)
		srpt_disk_put(disk);
}

/* Calls @visit for each disk that is exported. */
void srpt_disks_visit(void (*visit)(const struct srpt_disk_info *info, void *data), void *data)
{
	struct srpt_disk_info info;
	struct srpt_lane *lane;
	struct srpt_disk *disk;
	int bucket;

	mutex_lock(&srpt_disks_lock);
	hash_for_each(srpt_disks, bucket, disk, hash_node) {
		if (!disk->nr_links)
			continue;
		info = (struct srpt_disk_info){
			.name = disk->name,
			.buffer_bytes = READ_ONCE(disk->account.bytes),
			.limits = srpt_throttle_limits(&disk->throttle),
			.closed = READ_ONCE(disk->closed),
		};
		spin_lock(&disk->lock);
		list_for_each_entry(lane, &disk->lanes, disk_node) {
			info.nr_lanes++;
			info.nr_held += READ_ONCE(lane->nr_held);
		}
		spin_unlock(&disk->lock);
		visit(&info, data);
	}
	mutex_unlock(&srpt_disks_lock);
}

/* Drops the reference to @prev, which is NULL at first, and takes one to the next lane. */
struct srpt_lane *srpt_disk_next_lane(struct srpt_disk *disk, struct srpt_lane *prev)
{
	struct srpt_lane *lane, *next = NULL;

	spin_lock(&disk->lock);
	lane = list_prepare_entry(prev, &disk->lanes, disk_node);
	list_for_each_entry_continue(lane, &disk->lanes, disk_node) {
		if (kref_get_unless_zero(&lane->kref)) {
			next = lane;
			break;
		}
	}
	spin_unlock(&disk->lock);

	if (prev)
		srpt_lane_put(prev);
	return next;
}

/*
 * If @turn closes the disk, it does so from now on. Each lane sees that at the
 * latest when its engine's lock is next taken.
 */
void srpt_disk_queue_turn(struct srpt_disk *disk, struct srpt_turn *turn)
{
	spin_lock(&disk->lock);
	turn->waiting = false;
	list_add_tail(&turn->node, &disk->turns);
	WRITE_ONCE(disk->closed, disk->closed + turn->closes);
	spin_unlock(&disk->lock);
}

/* Returns true if it is @turn's turn. If not, @turn->granted() is called once when it is. */
bool srpt_disk_await_turn(struct srpt_disk *disk, struct srpt_turn *turn)
{
	bool first;

	spin_lock(&disk->lock);
	first = list_is_first(&turn->node, &disk->turns);
	turn->waiting = !first;
	spin_unlock(&disk->lock);
	return first;
}

void srpt_disk_end_turn(struct srpt_disk *disk, struct srpt_turn *turn)
{
	struct srpt_turn *next;
	struct srpt_lane *lane;

	spin_lock(&disk->lock);
	list_del(&turn->node);
	next = list_first_entry_or_null(&disk->turns, struct srpt_turn, node);
	if (next && next->waiting) {
		next->waiting = false;
		next->granted(next);
	}
	WRITE_ONCE(disk->closed, disk->closed - turn->closes);
	if (turn->closes && !disk->closed)
		list_for_each_entry(lane, &disk->lanes, disk_node)
			if (!lane->retired)
				srpt_engine_review(lane->engine);
	spin_unlock(&disk->lock);
}
