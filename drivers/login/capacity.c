// SPDX-License-Identifier: GPL-2.0
/*
 * Tells a target's sessions that a LUN has a new size. LIO serves a device at the
 * size that it has now, and notices no change. So the size that hosts were last
 * told of is kept here, which lets srptctl see that there is something to tell.
 */

#include <linux/slab.h>
#include <target/target_core_backend.h>

#include "srpt.h"
#include "login/capacity.h"
#include "login/session.h"

/* The most that one number adds to "resized_luns". */
#define SRPT_LUN_LINE_BYTES	24

/* In the target's list for as long as the LUN's link holds the device. Under srpt_mutex. */
struct srpt_capacity {
	struct list_head node;
	struct se_lun *se_lun;
	sector_t last_block;
};

static sector_t srpt_lun_last_block(struct se_lun *se_lun)
{
	struct se_device *dev = rcu_dereference_protected(se_lun->lun_se_dev, true);

	return dev->transport->get_blocks(dev);
}

/* LIO lets no fabric refuse a link. After a failure, the LUN is merely never listed as resized. */
void srpt_capacity_link(struct srpt_target *target, struct se_lun *se_lun)
{
	struct srpt_capacity *capacity = kzalloc(sizeof(*capacity), GFP_KERNEL);

	if (!capacity)
		return;
	capacity->se_lun = se_lun;
	capacity->last_block = srpt_lun_last_block(se_lun);
	mutex_lock(&srpt_mutex);
	list_add_tail(&capacity->node, &target->capacities);
	mutex_unlock(&srpt_mutex);
}

static struct srpt_capacity *srpt_capacity_find(struct srpt_target *target, u64 lun)
{
	struct srpt_capacity *capacity;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(capacity, &target->capacities, node)
		if (capacity->se_lun->unpacked_lun == lun)
			return capacity;
	return NULL;
}

void srpt_capacity_unlink(struct srpt_target *target, struct se_lun *se_lun)
{
	struct srpt_capacity *capacity;

	mutex_lock(&srpt_mutex);
	capacity = srpt_capacity_find(target, se_lun->unpacked_lun);
	if (capacity)
		list_del(&capacity->node);
	mutex_unlock(&srpt_mutex);
	kfree(capacity);
}

ssize_t srpt_capacity_show_resized(struct srpt_target *target, char *page)
{
	struct srpt_capacity *capacity;
	int len = 0;

	mutex_lock(&srpt_mutex);
	list_for_each_entry(capacity, &target->capacities, node)
		if (capacity->last_block != srpt_lun_last_block(capacity->se_lun) &&
		    len + SRPT_LUN_LINE_BYTES <= PAGE_SIZE)
			len += sysfs_emit_at(page, len, "%llu\n", capacity->se_lun->unpacked_lun);
	mutex_unlock(&srpt_mutex);
	return len;
}

/* An open channel holds a reference to the session's ACL. */
static int srpt_capacity_tell(struct srpt_session *session, u64 lun)
{
	struct se_node_acl *se_acl = session->se_acl;
	struct se_dev_entry *entry;
	int ret = 0;

	mutex_lock(&se_acl->lun_entry_mutex);
	hlist_for_each_entry(entry, &se_acl->lun_entry_hlist, link)
		if (!ret && entry->se_lun->unpacked_lun == lun)
			ret = srpt_notice_resize(&session->engines, entry->mapped_lun);
	mutex_unlock(&se_acl->lun_entry_mutex);
	return ret;
}

/* Returns 0; -ENXIO if the target has no such LUN; or -ENOMEM, after which it may be repeated. */
int srpt_capacity_announce(struct srpt_target *target, u64 lun)
{
	struct srpt_capacity *capacity;
	struct srpt_session *session;
	sector_t last_block;
	int ret = -ENXIO;

	mutex_lock(&srpt_mutex);
	capacity = srpt_capacity_find(target, lun);
	if (capacity) {
		/* Read first, so that a change during the loop stays listed. */
		last_block = srpt_lun_last_block(capacity->se_lun);
		ret = 0;
		list_for_each_entry(session, &target->sessions, target_node)
			if (!ret && session->nr_open)
				ret = srpt_capacity_tell(session, lun);
		if (!ret)
			capacity->last_block = last_block;
	}
	mutex_unlock(&srpt_mutex);
	return ret;
}
