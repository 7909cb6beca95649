// SPDX-License-Identifier: GPL-2.0
/*
 * The figures of each host on each disk.
 *
 * A lane counts in a meter of its own (meter.h), which no other channel touches. A
 * reader adds up the meters of the lanes that exist and what retired ones have left.
 * That remainder lasts as long as both the host and the disk, so no login resets it.
 */

#include <linux/slab.h>
#include <linux/xarray.h>

#include "srpt.h"
#include "engine/lane.h"

struct srpt_stats {
	u32 index;			/* in srpt_all_stats */
	struct srpt_consumer *consumer;
	struct list_head consumer_node;
	struct srpt_disk *disk;
	struct list_head disk_node;
	struct list_head meters;
	struct srpt_figures retired;
};

/* Covers every struct srpt_stats, and the lists that they and the meters are in. */
static DEFINE_MUTEX(srpt_stats_lock);
static DEFINE_XARRAY_ALLOC(srpt_all_stats);

/* @consumer must be zeroed, and @name must last as long as it. */
void srpt_consumer_init(struct srpt_consumer *consumer, const char *name)
{
	consumer->name = name;
	INIT_LIST_HEAD(&consumer->stats);
	srpt_throttle_init(&consumer->throttle);
}

static struct srpt_stats *srpt_stats_find_or_add(struct srpt_consumer *consumer,
						 struct srpt_disk *disk)
{
	struct srpt_stats *stats;

	lockdep_assert_held(&srpt_stats_lock);
	list_for_each_entry(stats, &disk->stats, disk_node)
		if (stats->consumer == consumer)
			return stats;

	stats = kzalloc(sizeof(*stats), SRPT_GFP);
	if (!stats || xa_alloc(&srpt_all_stats, &stats->index, stats, xa_limit_31b, SRPT_GFP)) {
		kfree(stats);
		return NULL;
	}
	stats->consumer = consumer;
	stats->disk = disk;
	list_add_tail(&stats->consumer_node, &consumer->stats);
	list_add_tail(&stats->disk_node, &disk->stats);
	INIT_LIST_HEAD(&stats->meters);
	return stats;
}

/* If memory is short, the lane goes uncounted rather than fail its command. */
void srpt_meter_attach(struct srpt_lane *lane)
{
	struct srpt_meter *meter = &lane->meter;

	mutex_lock(&srpt_stats_lock);
	meter->stats = srpt_stats_find_or_add(lane->engine->consumer, lane->disk);
	if (meter->stats)
		list_add_tail(&meter->node, &meter->stats->meters);
	mutex_unlock(&srpt_stats_lock);
}

/* Hands over what the lane has counted so far. */
void srpt_meter_detach(struct srpt_lane *lane)
{
	struct srpt_meter *meter = &lane->meter;

	mutex_lock(&srpt_stats_lock);
	if (meter->stats) {
		srpt_figures_add(&meter->stats->retired, &meter->figures);
		list_del(&meter->node);
		meter->stats = NULL;
	}
	mutex_unlock(&srpt_stats_lock);
	memset(&meter->figures, 0, sizeof(meter->figures));
}

/**
 * srpt_engine_set_consumer() - say whose figures and limits an engine's commands belong to
 * @engine: in any state. It must have a consumer before it is started.
 * @consumer: must last until the engine is idle for good, or has another
 *
 * Context: takes the engine's lock.
 */
void srpt_engine_set_consumer(struct srpt_engine *engine, struct srpt_consumer *consumer)
{
	struct srpt_lane *lane;
	int bucket;

	mutex_lock(&engine->lock);
	engine->consumer = consumer;
	hash_for_each(engine->lanes, bucket, lane, hash_node) {
		srpt_meter_detach(lane);
		srpt_meter_attach(lane);
	}
	mutex_unlock(&engine->lock);
}

static void srpt_stats_free(struct srpt_stats *stats)
{
	struct srpt_meter *meter;

	/* An engine that is being destroyed may still have lanes. */
	list_for_each_entry(meter, &stats->meters, node)
		meter->stats = NULL;
	xa_erase(&srpt_all_stats, stats->index);
	list_del(&stats->consumer_node);
	list_del(&stats->disk_node);
	kfree(stats);
}

void srpt_stats_forget_consumer(struct srpt_consumer *consumer)
{
	struct srpt_stats *stats, *next;

	mutex_lock(&srpt_stats_lock);
	list_for_each_entry_safe(stats, next, &consumer->stats, consumer_node)
		srpt_stats_free(stats);
	mutex_unlock(&srpt_stats_lock);
}

void srpt_stats_forget_disk(struct srpt_disk *disk)
{
	struct srpt_stats *stats, *next;

	mutex_lock(&srpt_stats_lock);
	list_for_each_entry_safe(stats, next, &disk->stats, disk_node)
		srpt_stats_free(stats);
	mutex_unlock(&srpt_stats_lock);
}

static void srpt_stats_sum(const struct srpt_stats *stats, struct srpt_stats_info *info)
{
	const struct srpt_lane *lane;

	strscpy(info->disk, stats->disk->name, sizeof(info->disk));
	strscpy(info->host, stats->consumer->name, sizeof(info->host));
	info->nr_in_flight = 0;
	info->nr_held = 0;
	info->nr_in_backend = 0;
	info->figures = stats->retired;
	/* The lanes go on counting, so two of their numbers may be a few commands apart. */
	list_for_each_entry(lane, &stats->meters, meter.node) {
		info->nr_in_flight += READ_ONCE(lane->meter.nr_in_flight);
		info->nr_held += READ_ONCE(lane->nr_held);
		info->nr_in_backend += READ_ONCE(lane->meter.nr_in_backend);
		srpt_figures_add(&info->figures, &lane->meter.figures);
	}
}

/**
 * srpt_stats_read() - get the figures of one host on one exported disk
 * @index: where to begin looking, from 0; it is set to the index of what was found
 * @info: gets the figures
 *
 * Context: sleeps briefly.
 * Return: false if there are no more.
 */
bool srpt_stats_read(unsigned long *index, struct srpt_stats_info *info)
{
	struct srpt_stats *stats;

	mutex_lock(&srpt_stats_lock);
	xa_for_each_start(&srpt_all_stats, *index, stats, *index)
		if (READ_ONCE(stats->disk->nr_links))
			break;
	if (stats)
		srpt_stats_sum(stats, info);
	mutex_unlock(&srpt_stats_lock);
	return stats;
}
