// SPDX-License-Identifier: GPL-2.0
/*
 * Whenever the configuration or the hardware changes, this creates and destroys
 * listeners and discovery entries until they match what the targets need on the
 * ports that exist.
 */

#include <linux/slab.h>
#include <net/ipv6.h>
#include <rdma/ib.h>

#include "srpt.h"
#include "login/cm.h"
#include "target/reconcile.h"
#include "target/target.h"

/* An IB CM service ID on one device, or an RDMA CM port number in one family. */
struct srpt_listener {
	struct list_head node;
	struct ib_device *ibdev;
	int family;
	u64 number;
	void *id;
	bool wanted;
};

/* A listener that failed is retried, since nothing announces that its ID has become free. */
#define SRPT_RETRY_DELAY	(2 * HZ)

static LIST_HEAD(srpt_listeners);

static void srpt_retry_work(struct work_struct *work)
{
	mutex_lock(&srpt_mutex);
	srpt_reconcile();
	mutex_unlock(&srpt_mutex);
}

static DECLARE_DELAYED_WORK(srpt_retry, srpt_retry_work);

static int srpt_listener_want(struct ib_device *ibdev, int family, u64 number)
{
	struct srpt_listener *listener;
	void *id;

	list_for_each_entry(listener, &srpt_listeners, node) {
		if (listener->ibdev == ibdev && listener->family == family &&
		    listener->number == number) {
			listener->wanted = true;
			return 0;
		}
	}

	listener = kzalloc(sizeof(*listener), GFP_KERNEL);
	if (!listener)
		return -ENOMEM;
	id = ibdev ? srpt_ib_listen(ibdev, number) : srpt_rdma_listen(family, number);
	if (IS_ERR(id)) {
		kfree(listener);
		/* The RDMA CM says EADDRNOTAVAIL if the port is in use on a single address. */
		return PTR_ERR(id) == -EADDRNOTAVAIL ? -EADDRINUSE : PTR_ERR(id);
	}
	*listener = (struct srpt_listener){
		.ibdev = ibdev,
		.family = family,
		.number = number,
		.id = id,
		.wanted = true,
	};
	list_add_tail(&listener->node, &srpt_listeners);
	return 0;
}

static void srpt_listeners_sweep(void)
{
	struct srpt_listener *listener, *next;

	list_for_each_entry_safe(listener, next, &srpt_listeners, node) {
		if (listener->wanted)
			continue;
		if (listener->ibdev)
			srpt_ib_destroy_id(listener->id);
		else
			srpt_rdma_destroy_id(listener->id);
		list_del(&listener->node);
		kfree(listener);
	}
}

/* Creates the listeners for discovery_auth/rdma_cm_port, and destroys none. */
int srpt_listen_shared_port(void)
{
	int ret;

	if (!srpt_rdma_cm_port)
		return 0;
	ret = srpt_listener_want(NULL, AF_INET, srpt_rdma_cm_port);
	if (!ret && IS_ENABLED(CONFIG_IPV6))
		ret = srpt_listener_want(NULL, AF_INET6, srpt_rdma_cm_port);
	return ret == -EAFNOSUPPORT ? 0 : ret;
}

static const char *srpt_listen_error(int error)
{
	if (error == -EADDRINUSE || error == -EBUSY)
		return "something else listens there";
	return error == -ENOMEM ? "out of memory" : "the CM refused";
}

/*
 * Creates the listeners that the target needs. It destroys none, so that a new
 * setting can be tried and taken back. A disabled target listens too, so that it
 * can report why it refuses a login.
 */
int srpt_target_listen(struct srpt_target *target)
{
	const struct srpt_access *access = &target->config.access;
	u64 service_id = srpt_target_service_id(target);
	const struct srpt_portal *portal;
	struct srpt_port *port;
	int ret;

	target->error = 0;
	list_for_each_entry(port, &srpt_ports, node) {
		if (!srpt_port_is_ib(port) || !srpt_target_serves(target, port))
			continue;
		ret = srpt_listener_want(srpt_port_ibdev(port), AF_IB, service_id);
		if (!ret)
			continue;
		target->error = ret;
		snprintf(target->failure, sizeof(target->failure),
			 "cannot listen on service ID 0x%016llx: %s (%d)", service_id,
			 srpt_listen_error(ret), ret);
	}
	for (portal = access->portals; portal < access->portals + access->nr_portals; portal++) {
		ret = srpt_listener_want(NULL, ipv6_addr_v4mapped(&portal->addr) ? AF_INET :
									      AF_INET6,
					 portal->port);
		if (!ret)
			continue;
		target->error = ret;
		snprintf(target->failure, sizeof(target->failure),
			 "cannot listen on RDMA CM port %u: %s (%d)", portal->port,
			 srpt_listen_error(ret), ret);
	}
	return target->error;
}

/* LIO's name for a GUID-named target is the port's GID, as the in-tree driver has it. */
static void srpt_target_learn_name(struct srpt_target *target)
{
	struct srpt_wwn *wwn = target->wwn;
	struct srpt_port *port;

	list_for_each_entry(port, &srpt_ports, node) {
		if (wwn->lio_name_fixed || !srpt_target_serves(target, port) ||
		    READ_ONCE(port->state) != IB_PORT_ACTIVE)
			continue;
		snprintf(wwn->lio_name, sizeof(wwn->lio_name), SRPT_ID_FMT, port->gid_prefix,
			 port->guid);
		wwn->lio_name_fixed = true;
	}
}

/*
 * Appends the target's entry to the @count in @services, and returns the new
 * count. Several TPGs may share one identity; they get a single entry.
 */
static u32 srpt_service_add(struct srpt_dm_service *services, u32 count,
			    const struct srpt_target *target)
{
	const struct srpt_config *config = &target->config;
	struct srpt_port_id id = srpt_target_id(target);
	struct srpt_dm_service *new = &services[count], *other;
	u8 slot = id.guid == srpt_service_guid, last_slot = 1;
	u64 service_id = srpt_target_service_id(target);

	for (other = services; other < new; other++) {
		last_slot = max(last_slot, other->slot);
		if (other->ioc_guid != id.guid)
			continue;
		slot = other->slot;
		if (other->id_ext == id.ext && other->service_id == service_id &&
		    !memcmp(&other->pkeys, &config->access.pkeys, sizeof(other->pkeys)))
			return count;
	}

	new->ioc_guid = id.guid;
	new->id_ext = id.ext;
	new->service_id = service_id;
	new->rdma_size = config->srp_max_rdma_size;
	new->queue_depth = config->queue_depth;
	new->slot = slot ?: last_slot + 1;
	new->pkeys = config->access.pkeys;
	memcpy(new->label, config->label, sizeof(new->label));
	return count + 1;
}

static bool srpt_target_advertised(const struct srpt_target *target, const struct srpt_port *port)
{
	return target->enabled && !target->error && srpt_target_serves(target, port);
}

/* Without memory for the list, nothing is advertised. */
static int srpt_port_advertise(struct srpt_port *port)
{
	struct srpt_dm_service *services = NULL;
	struct srpt_target *target;
	u32 room = 0, count = 0;

	list_for_each_entry(target, &srpt_targets, node)
		room += srpt_target_advertised(target, port);
	if (room)
		services = kvcalloc(room, sizeof(*services), GFP_KERNEL);
	if (services)
		list_for_each_entry(target, &srpt_targets, node)
			if (count < room && srpt_target_advertised(target, port))
				count = srpt_service_add(services, count, target);
	srpt_discovery_set(&port->discovery, services, count);
	return room && !services ? -ENOMEM : 0;
}

/* Brings every port's discovery entries up to date, and leaves the listeners alone. */
void srpt_reconcile_discovery(void)
{
	struct srpt_port *port;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(port, &srpt_ports, node)
		if (srpt_port_is_ib(port) && srpt_port_advertise(port))
			queue_delayed_work(srpt_control_wq, &srpt_retry, SRPT_RETRY_DELAY);
}

/**
 * srpt_reconcile() - make listeners and discovery fit the targets and the ports
 *
 * A target whose listener could not be had keeps the error, and is tried again
 * shortly.
 *
 * Context: under srpt_mutex.
 */
void srpt_reconcile(void)
{
	struct srpt_listener *listener;
	struct srpt_target *target;
	bool failed = false;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(listener, &srpt_listeners, node)
		listener->wanted = false;
	srpt_listen_shared_port();
	list_for_each_entry(target, &srpt_targets, node) {
		srpt_target_learn_name(target);
		if (srpt_target_listen(target))
			failed = true;
	}
	srpt_reconcile_discovery();
	srpt_listeners_sweep();
	if (failed)
		queue_delayed_work(srpt_control_wq, &srpt_retry, SRPT_RETRY_DELAY);
}

/* Called once the last target is gone, so no listener can fail and queue the retry again. */
void srpt_reconcile_exit(void)
{
	cancel_delayed_work_sync(&srpt_retry);
}
