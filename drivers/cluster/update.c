// SPDX-License-Identifier: GPL-2.0
/* What a share does for its gate. Everything here is called by the share's work. */

#include "srpt.h"
#include "cluster/private.h"

/* A struct srpt_gateway, with what it points to. */
struct srpt_view {
	struct srpt_gateway gateway;
	struct srpt_members members;
	u16 ports[SRPT_MAX_RECORD_PORTS];
};

static struct srpt_share *to_srpt_share(struct srpt_gate *gate)
{
	return container_of(gate, struct srpt_share, gate);
}

static void srpt_share_view(struct srpt_share *share, struct srpt_view *view)
{
	struct srpt_gateway *gateway = &view->gateway;
	const struct srpt_link *link;

	lockdep_assert_held(&share->lock);
	srpt_gateway_init(gateway, share->resource, &view->members);
	gateway->ports = view->ports;
	gateway->has_reserver = share->reserver;
	srpt_for_each_link(link, share)
		if (link->se_tpg && !link->refusal && share->phase != SRPT_STOPPING)
			view->ports[gateway->nr_ports++] = link->port_number;
}

static void srpt_share_convert(struct srpt_gate *gate, enum srpt_handle_id id,
			       enum srpt_lock_mode mode)
{
	struct srpt_share *share = to_srpt_share(gate);

	share->locks[id].lock.value = gate->handles[id].value;
	share->resource->locker->convert(&share->locks[id].lock, mode);
}

static void srpt_share_cancel(struct srpt_gate *gate, enum srpt_handle_id id)
{
	struct srpt_share *share = to_srpt_share(gate);

	share->resource->locker->cancel(&share->locks[id].lock);
}

static enum srpt_fault srpt_share_load(struct srpt_gate *gate, struct srpt_record *record,
				       bool *uneven)
{
	struct srpt_share *share = to_srpt_share(gate);
	struct srpt_resource *resource = share->resource;
	enum srpt_fault fault;

	mutex_lock(&resource->store_lock);
	fault = srpt_store_load(&resource->store, &share->slot, share->serial, record);
	mutex_unlock(&resource->store_lock);
	*uneven = share->slot.uneven;
	return fault;
}

static enum srpt_fault srpt_share_commit(struct srpt_gate *gate, const struct srpt_record *record)
{
	struct srpt_share *share = to_srpt_share(gate);
	struct srpt_resource *resource = share->resource;
	enum srpt_fault fault;

	mutex_lock(&resource->store_lock);
	fault = srpt_store_commit(&resource->store, &share->slot, share->serial, record);
	mutex_unlock(&resource->store_lock);
	return fault;
}

static bool srpt_record_has_link(const struct srpt_record *record,
				 const struct srpt_gateway *gateway, const struct srpt_link *link)
{
	const struct srpt_record_port *port = srpt_record_port(record, link->port_number);

	return port && port->online && srpt_gateway_owns(gateway, port);
}

/* @wanted is the share's record, and is turned into what the next update would make of it. */
static void srpt_share_compare_links(struct srpt_share *share, struct srpt_record *wanted)
{
	struct srpt_link *link;
	struct srpt_view view;
	bool contested;

	srpt_share_view(share, &view);
	share->outdated = srpt_record_reconcile(wanted, &view.gateway);
	srpt_for_each_link(link, share) {
		if (!link->se_tpg || link->refusal)
			continue;
		link->claimed = srpt_record_has_link(&share->record, &view.gateway, link);
		contested = share->phase != SRPT_STOPPING &&
			    !srpt_record_has_link(wanted, &view.gateway, link);
		if (contested && !link->contested)
			srpt_cfg_warn("disk %s: port_number %u is another gateway's, or the disk has too many ports",
				      share->serial, link->port_number);
		link->contested = contested;
	}
}

static void srpt_share_adopt(struct srpt_gate *gate, struct srpt_record *record)
{
	struct srpt_share *share = to_srpt_share(gate);
	struct srpt_write_ages ages = {};

	mutex_lock(&share->lock);
	/* LIO has told this gateway's hosts of its own resets. */
	share->record.resets += share->own_resets;
	share->own_resets = 0;
	srpt_nexuses_notify(share, record);
	srpt_record_copy(&share->record, record);
	srpt_share_compare_links(share, record);
	mutex_unlock(&share->lock);
	/* What is to be aborted must be so before the gate opens. */
	srpt_passes_review(share, &ages);
}

static void srpt_share_open(struct srpt_gate *gate)
{
	struct srpt_share *share = to_srpt_share(gate);
	struct srpt_write_ages ages = {};

	mutex_lock(&share->lock);
	if (gate->fault && gate->fault != share->fault)
		pr_warn_ratelimited("disk %s is not ready: %s\n", share->serial,
				    srpt_fault_text(gate->fault));
	share->fault = gate->fault;
	share->admission = gate->fault ? SRPT_REFUSING : SRPT_ADMITTING;
	mutex_unlock(&share->lock);
	srpt_passes_review(share, &ages);
}

static bool srpt_share_drain(struct srpt_gate *gate)
{
	struct srpt_share *share = to_srpt_share(gate);
	bool was_open;

	mutex_lock(&share->lock);
	was_open = share->admission == SRPT_ADMITTING;
	if (was_open) {
		share->admission = SRPT_PAUSING;
		WRITE_ONCE(share->epoch, share->epoch + 1);
	}
	mutex_unlock(&share->lock);
	if (was_open)
		srpt_passes_drain(share);
	return !atomic_read(&share->nr_draining);
}

/* Another gateway's stuck write must not keep this one from stopping. */
static bool srpt_share_wants_update(struct srpt_gate *gate)
{
	struct srpt_share *share = to_srpt_share(gate);
	bool wanted;

	mutex_lock(&share->lock);
	wanted = !list_empty(&share->changes) || share->late;
	if (!gate->stopping || time_before(jiffies, share->stop_deadline))
		wanted |= share->outdated;
	mutex_unlock(&share->lock);
	return wanted;
}

static void srpt_share_begin_update(struct srpt_gate *gate)
{
	struct srpt_share *share = to_srpt_share(gate);

	mutex_lock(&share->lock);
	list_splice_init(&share->changes, &share->batch);
	share->outdated = false;
	share->late = false;
	mutex_unlock(&share->lock);
}

static bool srpt_share_change(struct srpt_gate *gate, struct srpt_record *record)
{
	struct srpt_share *share = to_srpt_share(gate);
	struct srpt_change *change;
	struct srpt_view view;
	bool changed;

	mutex_lock(&share->lock);
	srpt_share_view(share, &view);
	changed = srpt_record_reconcile(record, &view.gateway);
	list_for_each_entry(change, &share->batch, node)
		changed |= change->make(change, share, record);
	mutex_unlock(&share->lock);
	return changed;
}

static void srpt_share_end_update(struct srpt_gate *gate, enum srpt_fault fault)
{
	struct srpt_share *share = to_srpt_share(gate);

	share->own_resets = 0;
	srpt_changes_end(&share->batch, fault ? SRPT_STATUS_NOT_READY : SRPT_STATUS_GOOD);
}

static bool srpt_share_wants_compare(struct srpt_gate *gate)
{
	return READ_ONCE(to_srpt_share(gate)->wants_compare);
}

static void srpt_share_open_compare(struct srpt_gate *gate)
{
	struct srpt_share *share = to_srpt_share(gate);
	struct srpt_write_ages ages = {};

	mutex_lock(&share->lock);
	share->may_compare = true;
	WRITE_ONCE(share->wants_compare, false);
	mutex_unlock(&share->lock);
	srpt_passes_review(share, &ages);
}

static bool srpt_share_drain_compare(struct srpt_gate *gate)
{
	struct srpt_share *share = to_srpt_share(gate);
	bool drained;

	mutex_lock(&share->lock);
	share->may_compare = false;
	drained = !share->nr_compares;
	mutex_unlock(&share->lock);
	return drained;
}

const struct srpt_gate_ops srpt_share_gate_ops = {
	.convert = srpt_share_convert,
	.cancel = srpt_share_cancel,
	.load = srpt_share_load,
	.commit = srpt_share_commit,
	.adopt = srpt_share_adopt,
	.open = srpt_share_open,
	.drain = srpt_share_drain,
	.wants_update = srpt_share_wants_update,
	.begin_update = srpt_share_begin_update,
	.change = srpt_share_change,
	.end_update = srpt_share_end_update,
	.wants_compare = srpt_share_wants_compare,
	.open_compare = srpt_share_open_compare,
	.drain_compare = srpt_share_drain_compare,
};
