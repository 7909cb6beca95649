// SPDX-License-Identifier: GPL-2.0
/*
 * Ties a share to the LIO device that has its serial, when that becomes a LUN. LIO lets
 * no fabric refuse a LUN, so one that must not be served answers NOT READY.
 */

#include "srpt.h"
#include "cluster/private.h"
#include "engine/lio.h"
#include "target/target.h"

bool srpt_serial_is_exported(const char *serial)
{
	struct srpt_target *target;
	struct se_device *dev;
	struct se_lun *se_lun;
	bool found = false;

	lockdep_assert_held(&srpt_mutex);
	rcu_read_lock();
	list_for_each_entry(target, &srpt_targets, node) {
		hlist_for_each_entry_rcu(se_lun, &target->se_tpg.tpg_lun_hlist, link) {
			dev = rcu_dereference(se_lun->lun_se_dev);
			found |= dev && !strcmp(dev->t10_wwn.unit_serial, serial);
		}
	}
	rcu_read_unlock();
	return found;
}

/* A share outlasts its directory for as long as it has LUNs. */
static bool srpt_share_is_current(const struct srpt_share *share)
{
	return !share->removed || share->nr_luns;
}

/* LIO keeps the serial of a device from changing while it has LUNs. */
static struct srpt_share *srpt_share_of(const struct se_device *dev)
{
	struct srpt_share *share;

	lockdep_assert_held(&srpt_cluster_lock);
	list_for_each_entry(share, &srpt_shares, node)
		if (srpt_share_is_current(share) &&
		    !strcmp(share->serial, dev->t10_wwn.unit_serial))
			return share;
	return NULL;
}

/* Takes a reference to the share of the disk with @disk_id. Returns NULL if it has none. */
struct srpt_share *srpt_share_get(u32 disk_id)
{
	struct srpt_share *share, *found = NULL;

	mutex_lock(&srpt_cluster_lock);
	list_for_each_entry(share, &srpt_shares, node)
		if (share->nr_luns && share->disk_id == disk_id)
			found = share;
	if (found)
		kref_get(&found->kref);
	mutex_unlock(&srpt_cluster_lock);
	return found;
}

/* With NULL for @se_tpg, it finds a free entry. */
struct srpt_link *srpt_share_find_link(struct srpt_share *share,
				       const struct se_portal_group *se_tpg)
{
	struct srpt_link *link;

	lockdep_assert_held(&share->lock);
	srpt_for_each_link(link, share)
		if (link->se_tpg == se_tpg)
			return link;
	return NULL;
}

static const char *srpt_port_number_refusal(struct srpt_share *share, u16 number)
{
	const struct srpt_link *link;

	if (!number)
		return "a target has no port_number; give it one before its LUNs";
	srpt_for_each_link(link, share)
		if (link->se_tpg && link->port_number == number)
			return "two targets have the same port_number; give each its own";
	return NULL;
}

static void srpt_share_add_link(struct srpt_share *share, struct se_portal_group *se_tpg,
				struct se_device *dev)
{
	u16 number = READ_ONCE(to_srpt_target(se_tpg)->config.port_number);
	struct srpt_link *link = srpt_share_find_link(share, se_tpg);
	const char *refusal;

	if (link) {
		link->nr_luns++;
		return;
	}
	link = srpt_share_find_link(share, NULL);
	if (!link) {
		srpt_cfg_warn("disk %s: more than %u targets have it; the others will not serve it",
			      share->serial, SRPT_MAX_RECORD_PORTS);
		return;
	}
	refusal = srpt_seam_refusal(dev, se_tpg) ?: srpt_port_number_refusal(share, number);
	if (refusal)
		srpt_cfg_warn("disk %s: %s", share->serial, refusal);
	*link = (struct srpt_link){
		.se_tpg = se_tpg,
		.nr_luns = 1,
		.port_number = number,
		.refusal = refusal,
	};
	srpt_share_outdate(share);
}

/* Called before srpt_disk_link(), which then finds the share. */
void srpt_share_link(struct se_portal_group *se_tpg, struct se_device *dev)
{
	struct srpt_share *share;

	mutex_lock(&srpt_cluster_lock);
	share = srpt_share_of(dev);
	if (share) {
		kref_get(&share->kref);
		share->nr_luns++;
		share->disk_id = srpt_lio_disk_id(dev);
		mutex_lock(&share->lock);
		srpt_share_add_link(share, se_tpg, dev);
		mutex_unlock(&share->lock);
	}
	mutex_unlock(&srpt_cluster_lock);
}

static void srpt_share_drop_link(struct srpt_share *share, const struct se_portal_group *se_tpg)
{
	struct srpt_link *link = srpt_share_find_link(share, se_tpg);

	if (!link || --link->nr_luns)
		return;
	*link = (struct srpt_link){};
	WRITE_ONCE(share->epoch, share->epoch + 1);
	srpt_share_outdate(share);
}

void srpt_share_unlink(struct se_portal_group *se_tpg, struct se_device *dev)
{
	struct srpt_share *share;

	mutex_lock(&srpt_cluster_lock);
	share = srpt_share_of(dev);
	/* Without LUNs, it was made while this one was being removed. */
	if (share && share->nr_luns) {
		mutex_lock(&share->lock);
		srpt_share_drop_link(share, se_tpg);
		mutex_unlock(&share->lock);
		share->nr_luns--;
		srpt_share_put(share);
	}
	mutex_unlock(&srpt_cluster_lock);
}
