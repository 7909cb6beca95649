// SPDX-License-Identifier: GPL-2.0
/* What resources and shares tell the administrator. */

#include <linux/seq_file.h>
#include <linux/sysfs.h>

#include "srpt.h"
#include "cluster/private.h"

#define SRPT_RECOVERING \
	"paused: a gateway has come or gone, so writes wait until there is quorum and any lost one is fenced"

static const char *const srpt_phase_names[] = {
	[SRPT_STOPPED] = "stopped",
	[SRPT_STARTING] = "starting",
	[SRPT_RUNNING] = "online",
	[SRPT_STOPPING] = "stopping",
};

ssize_t srpt_resource_show_state(struct srpt_resource *resource, char *page)
{
	const char *state;
	ssize_t len;

	mutex_lock(&srpt_cluster_lock);
	state = srpt_phase_names[resource->phase];
	if (resource->phase == SRPT_RUNNING && srpt_resource_clustered(resource) &&
	    srpt_members_changing())
		state = SRPT_RECOVERING;
	if (resource->failure)
		len = sysfs_emit(page, "failed: %s\n", resource->failure);
	else
		len = sysfs_emit(page, "%s\n", state);
	mutex_unlock(&srpt_cluster_lock);
	return len;
}

ssize_t srpt_resource_show_members(struct srpt_resource *resource, char *page)
{
	struct srpt_members members = {};
	int len = 0;
	u32 i;

	if (READ_ONCE(resource->phase) == SRPT_RUNNING && srpt_resource_clustered(resource))
		srpt_members_get(&members);
	for (i = 0; i < members.count; i++)
		len += sysfs_emit_at(page, len, "%u\n", members.ids[i]);
	return len;
}

static ssize_t srpt_share_show_contest(const struct srpt_share *share, u16 number, char *page)
{
	const struct srpt_record_port *port = srpt_record_port(&share->record, number);

	if (!port)
		return sysfs_emit(page,
				  "failed: the disk has %u ports already; free some with 'srptctl cluster forget'\n",
				  SRPT_MAX_RECORD_PORTS);
	return sysfs_emit(page,
			  "failed: port_number %u is that of gateway %s; choose another, or if that gateway is gone for good, use 'srptctl cluster forget'\n",
			  number, port->node);
}

static const char *srpt_share_activity(struct srpt_share *share)
{
	const struct srpt_link *link;

	if (share->phase != SRPT_RUNNING)
		return srpt_phase_names[share->phase];
	if (srpt_resource_clustered(share->resource) && srpt_members_changing())
		return SRPT_RECOVERING;
	if (share->admission == SRPT_REFUSING)
		return srpt_phase_names[SRPT_STARTING];
	if (atomic_read(&share->nr_draining))
		return "paused: waiting for this gateway's writes";
	if (share->admission == SRPT_PAUSING)
		return "paused: waiting for an update, or for another gateway's writes";
	srpt_for_each_link(link, share)
		if (link->se_tpg && !link->claimed)
			return srpt_phase_names[SRPT_STARTING];
	return srpt_phase_names[SRPT_RUNNING];
}

static ssize_t srpt_share_state(struct srpt_share *share, char *page)
{
	const struct srpt_link *link;

	if (share->fault && share->phase != SRPT_STOPPING)
		return sysfs_emit(page, "failed: %s\n", srpt_fault_text(share->fault));
	srpt_for_each_link(link, share) {
		if (share->phase != SRPT_RUNNING)
			break;
		if (link->refusal)
			return sysfs_emit(page, "failed: %s\n", link->refusal);
		if (link->contested)
			return srpt_share_show_contest(share, link->port_number, page);
	}
	return sysfs_emit(page, "%s\n", srpt_share_activity(share));
}

ssize_t srpt_share_show_state(struct srpt_share *share, char *page)
{
	ssize_t len;

	mutex_lock(&share->lock);
	len = srpt_share_state(share, page);
	mutex_unlock(&share->lock);
	return len;
}

ssize_t srpt_share_show_ports(struct srpt_share *share, char *page)
{
	static const char *const states[] = {
		[SRPT_ALUA_OPTIMIZED] = "optimized",
		[SRPT_ALUA_NON_OPTIMIZED] = "non-optimized",
		[SRPT_ALUA_UNAVAILABLE] = "unavailable",
	};
	const struct srpt_record_port *port;
	int len = 0;

	mutex_lock(&share->lock);
	srpt_for_each_record_port(port, &share->record)
		len += sysfs_emit_at(page, len, "port=%u node=%s node_id=%u state=%s\n",
				     port->number, port->node, port->node_id,
				     states[srpt_port_alua_state(&share->record, port)]);
	mutex_unlock(&share->lock);
	return len;
}

static const char *srpt_reservation_name(enum srpt_reservation type)
{
	static const char *const names[] = {
		[SRPT_UNRESERVED] = "-",
		[SRPT_WRITE_EXCLUSIVE] = "write-exclusive",
		[SRPT_EXCLUSIVE_ACCESS] = "exclusive-access",
		[SRPT_WRITE_EXCLUSIVE_REGISTRANTS] = "write-exclusive-registrants-only",
		[SRPT_EXCLUSIVE_ACCESS_REGISTRANTS] = "exclusive-access-registrants-only",
		[SRPT_WRITE_EXCLUSIVE_ALL] = "write-exclusive-all-registrants",
		[SRPT_EXCLUSIVE_ACCESS_ALL] = "exclusive-access-all-registrants",
		[SRPT_RESERVE_6] = "reserve-6",
	};

	return names[type];
}

static void srpt_show_nexus(struct seq_file *file, const struct srpt_share *share,
			    const struct srpt_nexus_id *id, u64 key)
{
	const struct srpt_record *record = &share->record;
	bool holds = srpt_all_registrants_hold(record->type) || srpt_reserve_holds(record, id);

	seq_printf(file, "resource=%s serial=%s initiator=" SRPT_ID_FMT " port=%u key=",
		   share->resource->name, share->serial, id->initiator.ext, id->initiator.guid,
		   id->port);
	if (key)
		seq_printf(file, "0x%llx", key);
	else
		seq_putc(file, '-');
	seq_printf(file, " holds=%s\n", srpt_reservation_name(holds ? record->type : 0));
}

static void srpt_show_share(struct seq_file *file, const struct srpt_share *share)
{
	const struct srpt_registrant *registrant;

	if (share->record.type == SRPT_RESERVE_6)
		srpt_show_nexus(file, share, &share->record.holder, 0);
	srpt_for_each_registrant(registrant, &share->record)
		if (registrant->key)
			srpt_show_nexus(file, share, &registrant->id, registrant->key);
}

void srpt_show_reservations(struct seq_file *file)
{
	struct srpt_share *share;

	mutex_lock(&srpt_cluster_lock);
	list_for_each_entry(share, &srpt_shares, node) {
		mutex_lock(&share->lock);
		if (share->phase == SRPT_RUNNING)
			srpt_show_share(file, share);
		mutex_unlock(&share->lock);
	}
	mutex_unlock(&srpt_cluster_lock);
}
