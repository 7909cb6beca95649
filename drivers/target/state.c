// SPDX-License-Identifier: GPL-2.0
/*
 * The files "state" and "login_info". Both are worked out when they are read,
 * from the ports and addresses that the machine has at that moment.
 */

#include <linux/inetdevice.h>
#include <linux/slab.h>
#include <net/addrconf.h>
#include <rdma/ib_cache.h>

#include "srpt.h"
#include "login/cm.h"
#include "target/target.h"

#define SRPT_SPARE_ADDRS	64
#define SRPT_LINE_BYTES		192
#define SRPT_DEFAULT_PKEY	0xffff
#define SRPT_PKEY_FULL_MEMBER	0x8000

struct srpt_local_addrs {
	unsigned int room;
	unsigned int count;	/* goes on past @room */
	struct {
		struct in6_addr addr;
		int ifindex;
	} list[];
};

/* The ways in that a walk has found. */
struct srpt_ways {
	const struct srpt_target *target;
	char *page;		/* NULL to count only */
	size_t len;
	unsigned int nr_usable;
	/* A port that would do, but for its state or its partitions. */
	const struct srpt_port *blocked;
};

static void srpt_local_addr_add(struct srpt_local_addrs *addrs, const struct in6_addr *addr,
				int ifindex)
{
	if (addrs->count < addrs->room) {
		addrs->list[addrs->count].addr = *addr;
		addrs->list[addrs->count].ifindex = ifindex;
	}
	addrs->count++;
}

static void srpt_netdev_addrs(struct net_device *netdev, struct srpt_local_addrs *addrs)
{
	const struct in_device *v4 = __in_dev_get_rcu(netdev);
	const struct in_ifaddr *ifa;
	struct in6_addr mapped;

	if (v4) {
		in_dev_for_each_ifa_rcu(ifa, v4) {
			ipv6_addr_set_v4mapped(ifa->ifa_local, &mapped);
			srpt_local_addr_add(addrs, &mapped, netdev->ifindex);
		}
	}
	if (IS_ENABLED(CONFIG_IPV6)) {
		struct inet6_dev *v6 = __in6_dev_get(netdev);
		const struct inet6_ifaddr *ifa6;

		if (v6)
			list_for_each_entry_rcu(ifa6, &v6->addr_list, if_list)
				srpt_local_addr_add(addrs, &ifa6->addr, netdev->ifindex);
	}
}

static struct srpt_local_addrs *srpt_local_addrs_get(void)
{
	unsigned int room = SRPT_SPARE_ADDRS;
	struct srpt_local_addrs *addrs;
	struct net_device *netdev;

	while ((addrs = kvzalloc(struct_size(addrs, list, room), GFP_KERNEL))) {
		addrs->room = room;
		rcu_read_lock();
		for_each_netdev_rcu(&init_net, netdev)
			if (!(netdev->flags & IFF_LOOPBACK))
				srpt_netdev_addrs(netdev, addrs);
		rcu_read_unlock();
		if (addrs->count <= room)
			break;
		room = addrs->count + SRPT_SPARE_ADDRS;
		kvfree(addrs);
	}
	return addrs;
}

/* Adds a line for the initiator's add_target file. Only whole lines are kept. */
static __printf(3, 4) void srpt_ways_add(struct srpt_ways *ways, const struct srpt_port *port,
					 const char *fmt, ...)
{
	struct srpt_port_id id = srpt_target_id(ways->target);
	struct va_format vaf = { .fmt = fmt };
	va_list args;

	if (srpt_port_state(port) == IB_PORT_ACTIVE)
		ways->nr_usable++;
	else
		ways->blocked = ways->blocked ?: port;

	if (!ways->page || ways->len + SRPT_LINE_BYTES > PAGE_SIZE)
		return;
	va_start(args, fmt);
	vaf.va = &args;
	ways->len += scnprintf(ways->page + ways->len, SRPT_LINE_BYTES,
			       "id_ext=%016llx,ioc_guid=%016llx,%pV\n", id.ext, id.guid, &vaf);
	va_end(args);
}

static void srpt_ways_add_path(struct srpt_ways *ways, const struct srpt_port *port, u16 pkey)
{
	srpt_ways_add(ways, port, "dgid=%016llx%016llx,pkey=%04x,service_id=%016llx",
		      port->gid_prefix, port->guid, pkey, srpt_target_service_id(ways->target));
}

/* A full member can be reached by every host in its partition, so that is preferred. */
static u16 srpt_port_best_pkey(const struct srpt_port *port)
{
	u16 pkey, limited = 0;
	int i;

	for (i = 0; !ib_get_cached_pkey(srpt_port_ibdev(port), port->num, i, &pkey); i++) {
		if (!(pkey & SRPT_PKEY_MASK))
			continue;
		if (pkey & SRPT_PKEY_FULL_MEMBER)
			return pkey;
		limited = limited ?: pkey;
	}
	return limited ?: SRPT_DEFAULT_PKEY;
}

static void srpt_ways_find_ib(struct srpt_ways *ways, const struct srpt_port *port)
{
	const struct srpt_pkeys *pkeys = &ways->target->config.access.pkeys;
	struct ib_device *ibdev = srpt_port_ibdev(port);
	u16 i, index;

	if (!pkeys->count)
		srpt_ways_add_path(ways, port, srpt_port_best_pkey(port) | SRPT_PKEY_FULL_MEMBER);
	for (i = 0; i < pkeys->count; i++) {
		if (!ib_find_cached_pkey(ibdev, port->num, pkeys->keys[i], &index))
			srpt_ways_add_path(ways, port, pkeys->keys[i] | SRPT_PKEY_FULL_MEMBER);
		else
			ways->blocked = ways->blocked ?: port;
	}
}

static void srpt_ways_try_portal(struct srpt_ways *ways, const struct srpt_portal *portal,
				 int ifindex)
{
	char text[SRPT_ADDR_BYTES + 8];
	const struct srpt_port *port;
	struct srpt_port_ref ref;

	if (srpt_rdma_locate(&portal->addr, ifindex, &ref))
		return;
	srpt_portal_format(text, sizeof(text), portal);
	list_for_each_entry(port, &srpt_ports, node)
		if (srpt_port_matches(port, &ref) && srpt_target_serves(ways->target, port))
			srpt_ways_add(ways, port, "dest=%s", text);
}

/* Tries one local address once with each port number that covers it. */
static void srpt_ways_find_ip(struct srpt_ways *ways, const struct in6_addr *addr, int ifindex)
{
	const struct srpt_access *access = &ways->target->config.access;
	/* A link-local address is no use to an initiator unless it was asked for. */
	bool link_local = ipv6_addr_type(addr) & IPV6_ADDR_LINKLOCAL;
	struct srpt_portal portal = { .addr = *addr };
	u16 shared = srpt_target_is_named(ways->target) || link_local ? 0 : srpt_rdma_cm_port;
	u32 i, j;

	for (i = 0; i < access->nr_portals; i++) {
		portal.port = access->portals[i].port;
		for (j = 0; j < i; j++)
			if (srpt_portal_accepts(&access->portals[j], addr, portal.port))
				break;
		if (j == i && portal.port != shared &&
		    srpt_portal_accepts(&access->portals[i], addr, portal.port) &&
		    (!link_local || ipv6_addr_equal(addr, &access->portals[i].addr)))
			srpt_ways_try_portal(ways, &portal, ifindex);
	}
	portal.port = shared;
	if (shared)
		srpt_ways_try_portal(ways, &portal, ifindex);
}

static bool srpt_target_has_portal(const struct srpt_target *target)
{
	return target->config.access.nr_portals ||
	       (!srpt_target_is_named(target) && srpt_rdma_cm_port);
}

static int srpt_ways_find(struct srpt_ways *ways)
{
	struct srpt_local_addrs *addrs;
	const struct srpt_port *port;
	unsigned int i;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(port, &srpt_ports, node)
		if (srpt_port_is_ib(port) && srpt_target_serves(ways->target, port))
			srpt_ways_find_ib(ways, port);
	if (!srpt_target_has_portal(ways->target))
		return 0;

	addrs = srpt_local_addrs_get();
	if (!addrs)
		return -ENOMEM;
	for (i = 0; i < addrs->count; i++)
		srpt_ways_find_ip(ways, &addrs->list[i].addr, addrs->list[i].ifindex);
	kvfree(addrs);
	return 0;
}

ssize_t srpt_target_show_login_info(const struct srpt_target *target, char *page)
{
	struct srpt_ways ways = { .target = target, .page = page };

	return srpt_ways_find(&ways) ?: (ssize_t)ways.len;
}

static ssize_t srpt_show_blocked(const struct srpt_port *port, char *page)
{
	const char *device = srpt_port_device_name(port);

	switch (srpt_port_state(port)) {
	case IB_PORT_ACTIVE:
		return sysfs_emit(page,
				  "waiting: for port %s:%u to join a partition in attrib/pkeys\n",
				  device, port->num);
	case IB_PORT_INIT:
	case IB_PORT_ARMED:
		return sysfs_emit(page, "waiting: for a subnet manager to activate port %s:%u\n",
				  device, port->num);
	default:
		return sysfs_emit(page, "waiting: for the link of port %s:%u, which is down\n",
				  device, port->num);
	}
}

static ssize_t srpt_show_waiting(const struct srpt_target *target, char *page)
{
	const struct srpt_access *access = &target->config.access;
	const struct srpt_port *port;
	char text[SRPT_ADDR_BYTES + 8];

	if (list_empty(&srpt_ports))
		return sysfs_emit(page, "waiting: for an RDMA adapter\n");

	list_for_each_entry(port, &srpt_ports, node) {
		if (!srpt_target_serves(target, port))
			continue;
		if (!srpt_target_has_portal(target))
			return sysfs_emit(page,
					  "waiting: for a portal; port %s:%u is not InfiniBand, so set attrib/portals\n",
					  srpt_port_device_name(port), port->num);
		if (!access->nr_portals)
			return sysfs_emit(page, "waiting: for an IP address on port %s:%u\n",
					  srpt_port_device_name(port), port->num);
		srpt_portal_format(text, sizeof(text), &access->portals[0]);
		return sysfs_emit(page,
				  "waiting: for the address of portal %s%s to appear on an RDMA port of this target\n",
				  text, access->nr_portals > 1 ? ", or of another," : "");
	}

	if (srpt_target_is_named(target))
		return sysfs_emit(page, "waiting: for an adapter with a port in attrib/ports\n");
	return sysfs_emit(page, "waiting: for an adapter with port GUID 0x%016llx%s\n",
			  target->wwn->id.guid,
			  target->wwn->guid_named ? "" : "; for a named target, set attrib/ports");
}

ssize_t srpt_target_show_state(const struct srpt_target *target, char *page)
{
	struct srpt_ways ways = { .target = target };
	int ret;

	if (!target->enabled)
		return sysfs_emit(page, "disabled\n");
	if (target->error)
		return sysfs_emit(page, "failed: %s\n", target->failure);
	ret = srpt_ways_find(&ways);
	if (ret)
		return ret;
	if (ways.nr_usable)
		return sysfs_emit(page, "online\n");
	return ways.blocked ? srpt_show_blocked(ways.blocked, page) :
			      srpt_show_waiting(target, page);
}
