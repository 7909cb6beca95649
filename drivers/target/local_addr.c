// SPDX-License-Identifier: GPL-2.0
/* Listing the machine's IP addresses. */

#include <linux/inetdevice.h>
#include <linux/slab.h>
#include <net/addrconf.h>

#include "target/local_addr.h"

#define SRPT_SPARE_ADDRS	64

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

/* None is located yet. The caller passes the result to kvfree(); NULL if memory is short. */
struct srpt_local_addrs *srpt_local_addrs_get(void)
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
