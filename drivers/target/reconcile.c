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
#include "hw/traits.h"
#include "login/cm.h"
#include "target/local_addr.h"
#include "target/reconcile.h"
#include "target/target.h"

/* An IB CM service ID on one device, or an RDMA CM port number at one address or all. */
struct srpt_endpoint {
	u64 number;
	struct ib_device *ibdev;	/* NULL for all addresses */
	struct in6_addr addr;
	int ifindex;
	int family;
};

struct srpt_listener {
	struct list_head node;
	struct srpt_endpoint at;
	void *id;
	bool wanted;
};

/* A listener that failed is retried, since nothing announces that its ID has become free. */
#define SRPT_RETRY_DELAY	(2 * HZ)

static LIST_HEAD(srpt_listeners);
/*
 * A listener for all IPv6 addresses needs every adapter to take part, and one that
 * cannot loses the RDMA CM altogether. So from when such an adapter is first seen,
 * each address gets a listener of its own.
 */
static bool srpt_ipv6_by_address;

static void srpt_retry_work(struct work_struct *work)
{
	mutex_lock(&srpt_mutex);
	srpt_reconcile();
	mutex_unlock(&srpt_mutex);
}

static DECLARE_DELAYED_WORK(srpt_retry, srpt_retry_work);

static int srpt_listener_want(struct srpt_endpoint at)
{
	struct srpt_listener *listener;
	void *id;

	list_for_each_entry(listener, &srpt_listeners, node) {
		if (!memcmp(&listener->at, &at, offsetofend(struct srpt_endpoint, family))) {
			listener->wanted = true;
			return 0;
		}
	}

	listener = kzalloc(sizeof(*listener), GFP_KERNEL);
	if (!listener)
		return -ENOMEM;
	id = at.family == AF_IB ? srpt_ib_listen(at.ibdev, at.number) :
				  srpt_rdma_listen(&at.addr, at.ifindex, at.number);
	if (IS_ERR(id)) {
		kfree(listener);
		/* The RDMA CM says EADDRNOTAVAIL if the port is in use on a single address. */
		return PTR_ERR(id) == -EADDRNOTAVAIL ? -EADDRINUSE : PTR_ERR(id);
	}
	*listener = (struct srpt_listener){ .at = at, .id = id, .wanted = true };
	list_add_tail(&listener->node, &srpt_listeners);
	return 0;
}

static void srpt_listener_destroy(struct srpt_listener *listener)
{
	if (listener->at.family == AF_IB)
		srpt_ib_destroy_id(listener->id);
	else
		srpt_rdma_destroy_id(listener->id);
	list_del(&listener->node);
	kfree(listener);
}

static void srpt_listeners_sweep(void)
{
	struct srpt_listener *listener, *next;

	list_for_each_entry_safe(listener, next, &srpt_listeners, node)
		if (!listener->wanted)
			srpt_listener_destroy(listener);
}

static void srpt_choose_ipv6_listeners(void)
{
	struct srpt_listener *listener, *next;
	const struct srpt_port *port;

	list_for_each_entry(port, &srpt_ports, node) {
		if (srpt_ipv6_by_address || srpt_speaks_ipv6(srpt_port_ibdev(port)))
			continue;
		srpt_ipv6_by_address = true;
		list_for_each_entry_safe(listener, next, &srpt_listeners, node) {
			if (listener->at.family != AF_INET6)
				continue;
			pr_warn_once("%s came while we listened on IPv6, which it cannot, so the RDMA CM has left it out; reload its driver\n",
				     srpt_port_device_name(port));
			srpt_listener_destroy(listener);
		}
	}
}

/* An address that is on no adapter of ours, or on one without IPv6, needs no listener. */
static int srpt_address_listen(struct srpt_local_addr *local, u16 number)
{
	struct srpt_endpoint at = { number, NULL, local->addr, local->ifindex, AF_INET6 };
	const struct srpt_port *port;

	if (srpt_rdma_locate(&local->addr, local->ifindex, &local->port))
		return 0;
	list_for_each_entry(port, &srpt_ports, node)
		if (srpt_port_matches(port, &local->port))
			at.ibdev = srpt_port_ibdev(port);
	return at.ibdev && srpt_speaks_ipv6(at.ibdev) ? srpt_listener_want(at) : 0;
}

/* Addresses come and go without telling us, so this is repeated. */
static int srpt_portal_listen_by_address(const struct srpt_portal *portal)
{
	struct srpt_local_addrs *addrs = srpt_local_addrs_get();
	struct srpt_local_addr *local;
	int ret = 0;

	queue_delayed_work(srpt_control_wq, &srpt_retry, SRPT_RETRY_DELAY);
	if (!addrs)
		return -ENOMEM;
	for (local = addrs->list; local < addrs->list + addrs->count; local++)
		if (!ipv6_addr_v4mapped(&local->addr) &&
		    srpt_portal_accepts(portal, &local->addr, portal->port))
			ret = srpt_address_listen(local, portal->port) ?: ret;
	kvfree(addrs);
	return ret;
}

static int srpt_portal_listen(const struct srpt_portal *portal)
{
	struct srpt_endpoint at = { .number = portal->port, .family = AF_INET6 };

	if (ipv6_addr_v4mapped(&portal->addr)) {
		at.family = AF_INET;
		ipv6_addr_set_v4mapped(htonl(INADDR_ANY), &at.addr);
	} else if (srpt_ipv6_by_address) {
		return srpt_portal_listen_by_address(portal);
	}
	return srpt_listener_want(at);
}

/* Creates the listeners for discovery_auth/rdma_cm_port, and destroys none. */
int srpt_listen_shared_port(void)
{
	struct srpt_portal v4 = { .port = srpt_rdma_cm_port }, v6 = v4;
	int ret;

	if (!srpt_rdma_cm_port)
		return 0;
	ipv6_addr_set_v4mapped(htonl(INADDR_ANY), &v4.addr);
	ret = srpt_portal_listen(&v4);
	if (!ret && IS_ENABLED(CONFIG_IPV6))
		ret = srpt_portal_listen(&v6);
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
		ret = srpt_listener_want((struct srpt_endpoint){
			.ibdev = srpt_port_ibdev(port), .number = service_id, .family = AF_IB });
		if (!ret)
			continue;
		target->error = ret;
		snprintf(target->failure, sizeof(target->failure),
			 "cannot listen on service ID 0x%016llx: %s (%d)", service_id,
			 srpt_listen_error(ret), ret);
	}
	for (portal = access->portals; portal < access->portals + access->nr_portals; portal++) {
		ret = srpt_portal_listen(portal);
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
	return target->enabled && target->config.discoverable && !target->error &&
	       srpt_target_serves(target, port);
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
	srpt_choose_ipv6_listeners();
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
	srpt_states_review();
	if (failed)
		queue_delayed_work(srpt_control_wq, &srpt_retry, SRPT_RETRY_DELAY);
}

/* Called once the last target is gone, so no listener can fail and queue the retry again. */
void srpt_reconcile_exit(void)
{
	cancel_delayed_work_sync(&srpt_retry);
	srpt_states_exit();
}
