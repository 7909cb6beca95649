// SPDX-License-Identifier: GPL-2.0
/*
 * The limits that have been set for backstores. LIO has no room for them, and a disk
 * exists only while it is exported, so they are kept here, by LIO's index of the device.
 *
 * No fabric hears of a backstore's removal. Its entry then stays until it is set to no
 * limits, and does no harm, since a later backstore gets another index.
 */

#include <linux/slab.h>
#include <linux/xarray.h>

#include "srpt.h"
#include "engine/disk.h"

/* Changed under both srpt_mutex and the array's own lock, and read under either. */
static DEFINE_XARRAY(srpt_disk_limits);

struct srpt_rates srpt_disk_limits_get(u32 id)
{
	struct srpt_rates limits = {}, *entry;

	xa_lock(&srpt_disk_limits);
	entry = xa_load(&srpt_disk_limits, id);
	if (entry)
		limits = *entry;
	xa_unlock(&srpt_disk_limits);
	return limits;
}

/* Gives a disk that is being made its limits. */
void srpt_disk_limits_restore(struct srpt_disk *disk)
{
	struct srpt_rates limits = srpt_disk_limits_get(disk->id);

	srpt_throttle_init(&disk->throttle);
	srpt_throttle_set(&disk->throttle, &limits);
}

/* Returns 0, or -ENOMEM with nothing changed. */
int srpt_disk_limits_set(u32 id, const struct srpt_rates *limits)
{
	struct srpt_rates *entry = NULL, *old;
	struct srpt_disk *disk;

	lockdep_assert_held(&srpt_mutex);
	if (limits->max_iops || limits->max_bytes_per_sec) {
		entry = kmemdup(limits, sizeof(*limits), GFP_KERNEL);
		if (!entry)
			return -ENOMEM;
	}
	old = xa_store(&srpt_disk_limits, id, entry, GFP_KERNEL);
	if (xa_is_err(old)) {
		kfree(entry);
		return xa_err(old);
	}
	kfree(old);

	/* A disk that this does not find yet will find the entry. */
	disk = srpt_disk_lookup(id);
	if (disk) {
		srpt_throttle_set(&disk->throttle, limits);
		srpt_disk_put(disk);
	}
	return 0;
}

void srpt_disk_limits_visit(void (*visit)(u32 id, const struct srpt_rates *limits, void *data),
			    void *data)
{
	struct srpt_rates *entry;
	unsigned long id;

	lockdep_assert_held(&srpt_mutex);
	xa_for_each(&srpt_disk_limits, id, entry)
		visit(id, entry, data);
}

void srpt_disk_limits_exit(void)
{
	struct srpt_rates *entry;
	unsigned long id;

	xa_for_each(&srpt_disk_limits, id, entry)
		kfree(entry);
	xa_destroy(&srpt_disk_limits);
}
