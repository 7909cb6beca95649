// SPDX-License-Identifier: GPL-2.0
/* Lists the network interfaces, and finds the RDMA port under each. */
#include <dirent.h>
#include <endian.h>
#include <ifaddrs.h>
#include <net/if_arp.h>

#include "gid.h"
#include "link.h"
#include "util/sys.h"

#define NET_DIR		"/sys/class/net"
#define IPV4_MAPPED	0xffff00000000ULL

static struct id128 id_from_bytes(const uint8_t bytes[GID_BYTES])
{
	struct id128 id;

	memcpy(&id, bytes, sizeof(id));
	return (struct id128){ be64toh(id.high), be64toh(id.low) };
}

bool address_from_socket(const struct sockaddr *socket, struct id128 *address)
{
	const struct sockaddr_in6 *v6 = (const void *)socket;
	const struct sockaddr_in *v4 = (const void *)socket;

	if (socket->sa_family == AF_INET)
		*address = (struct id128){ 0, IPV4_MAPPED | ntohl(v4->sin_addr.s_addr) };
	else if (socket->sa_family == AF_INET6)
		*address = id_from_bytes(v6->sin6_addr.s6_addr);
	else
		return false;
	return true;
}

char *address_format(struct id128 address)
{
	struct in6_addr addr = srpt_addr_from_halves((struct srpt_port_id){ address.high,
									    address.low });
	char text[SRPT_ADDR_BYTES];

	srpt_ip_format(text, sizeof(text), &addr);
	return xstrdup(text);
}

static bool same_address(struct id128 a, struct id128 b)
{
	return a.high == b.high && a.low == b.low;
}

static unsigned int read_number(const struct link *link, const char *file)
{
	__autofree char *text = sys_read(NET_DIR "/%s/%s", link->name, file);

	return text ? strtoul(text, NULL, 0) : 0;
}

static struct link *link_named(const struct links *links, const char *name)
{
	vec_for_each(link, links)
		if (str_eq(link->name, name))
			return link;
	return NULL;
}

/* An IPoIB hardware address ends with its port's GUID. */
static void find_ipoib_port(struct link *link, const struct rdma_ports *ports)
{
	__autofree char *address = sys_read(NET_DIR "/%s/address", link->name);
	uint8_t gid[GID_BYTES];

	if (!address || !gid_from_text(address, gid))
		return;
	vec_for_each(port, ports)
		if (port->link == LINK_INFINIBAND && port->guid == id_from_bytes(gid).low)
			link->port = port;
}

/* The GID table also names the VLANs and bonds above the port's own interface. */
static void claim_links(struct links *links, const struct rdma_port *port)
{
	struct strings indexes = {};

	sys_list(&indexes, DT_UNKNOWN, "%s/gid_attrs/ndevs", port->dir);
	vec_for_each(index, &indexes) {
		__autofree char *name = sys_read("%s/gid_attrs/ndevs/%s", port->dir, *index);
		struct link *link = link_named(links, name);

		if (link)
			link->port = port;
	}
	strings_free(&indexes);
}

static void add_entry(struct links *links, const struct ifaddrs *entry,
		      const struct rdma_ports *ports)
{
	/* An address with a label is listed under "eth0:1". */
	__autofree char *name = xstrndup(entry->ifa_name, strcspn(entry->ifa_name, ":"));
	struct link *link = link_named(links, name);
	struct id128 address;

	if (!link) {
		link = vec_push(links);
		link->name = xstrdup(name);
		link->flags = entry->ifa_flags;
		link->mtu = read_number(link, "mtu");
		link->ipoib = read_number(link, "type") == ARPHRD_INFINIBAND;
		if (link->ipoib)
			find_ipoib_port(link, ports);
	}
	if (entry->ifa_addr && address_from_socket(entry->ifa_addr, &address))
		*vec_push(&link->addresses) = address;
}

void links_read(struct links *links, const struct rdma_ports *ports)
{
	struct ifaddrs *list;

	/* This machine's interfaces have nothing to do with a test's tree. */
	if (*sys_root() || getifaddrs(&list))
		return;
	for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next)
		add_entry(links, entry, ports);
	freeifaddrs(list);
	vec_for_each(port, ports)
		if (port->link != LINK_INFINIBAND)
			claim_links(links, port);
}

void links_free(struct links *links)
{
	vec_for_each(link, links) {
		free(link->name);
		free(link->addresses.item);
	}
	free(links->item);
}

const struct link *link_with(const struct links *links, struct id128 address)
{
	vec_for_each(link, links)
		vec_for_each(own, &link->addresses)
			if (same_address(*own, address))
				return link;
	return NULL;
}

bool link_in_use(const struct link *link)
{
	vec_for_each(address, &link->addresses)
		if (address->high != DEFAULT_SUBNET_PREFIX)
			return true;
	return false;
}

void link_gid_types(const struct link *link, struct id128 address, struct strings *types)
{
	const char *dir = link->port->dir;
	struct strings indexes = {};

	sys_list(&indexes, DT_UNKNOWN, "%s/gids", dir);
	vec_for_each(index, &indexes) {
		__autofree char *text = sys_read("%s/gids/%s", dir, *index);
		__autofree char *type = NULL;
		struct id128 gid;

		if (!text || !id_parse(text, &gid) || !same_address(gid, address))
			continue;
		type = sys_read("%s/gid_attrs/types/%s", dir, *index);
		if (type && !strings_has(types, type))
			strings_add(types, type);
	}
	strings_free(&indexes);
}
