// SPDX-License-Identifier: GPL-2.0
/*
 * A lane is one channel's traffic to one disk. It is made for the first command,
 * and retired after a tick in which none came. admission.c decides when its
 * commands may start, and worker.c takes them to the backend.
 */

#include <linux/slab.h>

#include "srpt.h"
#include "engine/lane.h"
#include "engine/lio.h"

/* Returns NULL if memory is short. */
struct srpt_lane *srpt_lane_create(struct srpt_engine *engine, const struct srpt_mapping *mapping)
{
	struct srpt_lane *lane = kzalloc_node(sizeof(*lane), SRPT_GFP, srpt_engine_node(engine));

	engine->counters[SRPT_COUNT_ALLOCATIONS]++;
	if (!lane)
		return NULL;
	lane->engine = engine;
	lane->se_acl = engine->params.se_sess->se_node_acl;
	lane->passthrough = mapping->passthrough;
	kref_init(&lane->kref);
	INIT_LIST_HEAD(&lane->held);
	lane->disk = srpt_disk_get(mapping->disk_id);
	if (!lane->disk)
		goto free_lane;
	if (srpt_workers_init(lane))
		goto put_disk;
	if (srpt_claim_init(&lane->claim, engine, &lane->disk->account))
		goto free_workers;
	if (READ_ONCE(lane->disk->share) && srpt_pass_create(lane))
		goto exit_claim;

	srpt_throttle_timer_init(lane);
	srpt_meter_attach(lane);
	kref_get(&engine->kref);
	hash_add(engine->lanes, &lane->hash_node, mapping->disk_id);
	spin_lock(&lane->disk->lock);
	list_add_tail(&lane->disk_node, &lane->disk->lanes);
	spin_unlock(&lane->disk->lock);
	return lane;

exit_claim:
	srpt_claim_exit(&lane->claim);
free_workers:
	srpt_workers_free(lane);
put_disk:
	srpt_disk_put(lane->disk);
free_lane:
	kfree(lane);
	return NULL;
}

static void srpt_lane_release(struct kref *kref)
{
	struct srpt_lane *lane = container_of(kref, struct srpt_lane, kref);

	spin_lock(&lane->disk->lock);
	list_del(&lane->disk_node);
	spin_unlock(&lane->disk->lock);
	srpt_workers_free(lane);
	srpt_engine_put(lane->engine);
	srpt_disk_put(lane->disk);
	kfree(lane);
}

void srpt_lane_put(struct srpt_lane *lane)
{
	kref_put(&lane->kref, srpt_lane_release);
}

/*
 * The lane has no command. A worker may still sleep in the backend, since LIO
 * answers SYNCHRONIZE CACHE with IMMED before it flushes; nobody waits for that.
 */
static void srpt_lane_retire(struct srpt_lane *lane)
{
	hash_del(&lane->hash_node);
	hrtimer_cancel(&lane->throttle_timer);
	srpt_meter_detach(lane);
	if (lane->pass)
		srpt_pass_free(lane);
	srpt_claim_exit(&lane->claim);
	spin_lock(&lane->disk->lock);
	lane->retired = true;
	spin_unlock(&lane->disk->lock);
	srpt_lane_put(lane);
}

void srpt_lanes_tick(struct srpt_engine *engine)
{
	struct hlist_node *next;
	struct srpt_lane *lane;
	int bucket;

	hash_for_each_safe(engine->lanes, bucket, next, lane, hash_node) {
		if (!lane->used && !lane->nr_started && !lane->nr_held) {
			srpt_lane_retire(lane);
			continue;
		}
		lane->used = false;
		srpt_claim_tick(&lane->claim);
		/* Space may have been returned to an account that its claim does not await. */
		srpt_lane_admit_held(lane);
	}
}

void srpt_lanes_retire(struct srpt_engine *engine)
{
	struct hlist_node *next;
	struct srpt_lane *lane;
	int bucket;

	hash_for_each_safe(engine->lanes, bucket, next, lane, hash_node)
		srpt_lane_retire(lane);
}
