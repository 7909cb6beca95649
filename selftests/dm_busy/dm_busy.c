// SPDX-License-Identifier: GPL-2.0
/*
 * A device-mapper target that holds up whoever submits to it, as a ZFS volume or an
 * inline cipher does. For test guests; never installed.
 *
 * Table:  START LENGTH busy DEVICE sleep|spin MICROSECONDS
 * Status: the most submitters that it has held at once
 */
#include <linux/bio.h>
#include <linux/delay.h>
#include <linux/device-mapper.h>
#include <linux/module.h>
#include <linux/slab.h>

struct busy {
	struct dm_dev *dev;
	unsigned int usecs;
	bool spins;

	/* Covers the two counts. */
	spinlock_t lock;
	unsigned int held;
	unsigned int most_held;
};

static int busy_create(struct dm_target *target, unsigned int argc, char **argv)
{
	struct busy *busy = kzalloc(sizeof(*busy), GFP_KERNEL);
	int ret = -EINVAL;

	if (!busy)
		return -ENOMEM;
	if (argc == 3)
		ret = kstrtouint(argv[2], 10, &busy->usecs) ?:
		      dm_get_device(target, argv[0], dm_table_get_mode(target->table), &busy->dev);
	if (ret) {
		target->error = "give a device, sleep or spin, and microseconds";
		kfree(busy);
		return ret;
	}
	busy->spins = !strcmp(argv[1], "spin");
	spin_lock_init(&busy->lock);
	target->private = busy;
	return 0;
}

static void busy_destroy(struct dm_target *target)
{
	struct busy *busy = target->private;

	dm_put_device(target, busy->dev);
	kfree(busy);
}

static void busy_count(struct busy *busy, int change)
{
	spin_lock(&busy->lock);
	busy->held += change;
	busy->most_held = max(busy->most_held, busy->held);
	spin_unlock(&busy->lock);
}

static int busy_map(struct dm_target *target, struct bio *bio)
{
	struct busy *busy = target->private;

	if (busy->spins) {
		/* Submitters that are held at once are then on different CPUs. */
		preempt_disable();
		busy_count(busy, 1);
		udelay(busy->usecs);
		busy_count(busy, -1);
		preempt_enable();
	} else {
		busy_count(busy, 1);
		usleep_range(busy->usecs, busy->usecs + 1);
		busy_count(busy, -1);
	}
	bio_set_dev(bio, busy->dev->bdev);
	return DM_MAPIO_REMAPPED;
}

static void busy_status(struct dm_target *target, status_type_t type, unsigned int flags,
			char *result, unsigned int size)
{
	const struct busy *busy = target->private;

	snprintf(result, size, "%u", READ_ONCE(busy->most_held));
}

static struct target_type busy_type = {
	.name = "busy",
	.version = { 1, 0, 0 },
	.module = THIS_MODULE,
	.ctr = busy_create,
	.dtr = busy_destroy,
	.map = busy_map,
	.status = busy_status,
};

module_driver(busy_type, dm_register_target, dm_unregister_target);
MODULE_DESCRIPTION("A block device whose submitters sleep or spin");
MODULE_LICENSE("GPL");
