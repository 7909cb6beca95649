// SPDX-License-Identifier: GPL-2.0
/* Reads the machine's RDMA ports from sysfs. */
#include <ctype.h>
#include <dirent.h>

#include "kernel/ports.h"
#include "srpt_address.h"
#include "util/sys.h"

const char *rdma_link_name(enum rdma_link link)
{
	static const char *const names[] = {
		[LINK_INFINIBAND] = "infiniband",
		[LINK_ROCE] = "roce",
		[LINK_IWARP] = "iwarp",
	};

	return names[link];
}

static uint64_t read_node_guid(const char *device)
{
	__autofree char *text = sys_read(RDMA_DIR "/%s/node_guid", device);
	u64 guid;

	return text && srpt_guid_parse(text, &guid) ? guid : 0;
}

/* The file reads "4: ACTIVE". */
static char *read_state(const char *dir)
{
	__autofree char *text = sys_read("%s/state", dir);
	const char *word = text ? strchr(text, ' ') : NULL;
	char *state = xstrdup(word ? word + 1 : "unknown");

	for (char *c = state; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return state;
}

static enum rdma_link read_link(const struct rdma_port *port)
{
	__autofree char *layer = sys_read("%s/link_layer", port->dir);
	__autofree char *node = sys_read(RDMA_DIR "/%s/node_type", port->device);

	if (node && strstr(node, "RNIC"))
		return LINK_IWARP;
	return str_eq(layer, "InfiniBand") ? LINK_INFINIBAND : LINK_ROCE;
}

static void read_port(struct rdma_port *port, const char *device, const char *number)
{
	__autofree char *gid = sys_read(RDMA_DIR "/%s/ports/%s/gids/0", device, number);
	struct srpt_port_id halves;

	port->name = xasprintf("%s:%s", device, number);
	port->device = xstrdup(device);
	port->number = strtoul(number, NULL, 10);
	port->dir = xasprintf(RDMA_DIR "/%s/ports/%s", device, number);
	port->link = read_link(port);
	port->state = read_state(port->dir);
	if (gid && srpt_gid_parse(gid, &halves)) {
		struct in6_addr addr = srpt_addr_from_halves(halves);

		memcpy(port->gid, &addr, sizeof(port->gid));
		port->guid = halves.guid;
	}
	port->node_guid = read_node_guid(device);
	if (port->link != LINK_INFINIBAND)
		port->netdev = sys_read("%s/gid_attrs/ndevs/0", port->dir);
}

void rdma_ports_read(struct rdma_ports *ports)
{
	struct strings devices = {};

	sys_list(&devices, DT_UNKNOWN, RDMA_DIR);
	vec_for_each(device, &devices) {
		struct strings numbers = {};

		sys_list(&numbers, DT_UNKNOWN, RDMA_DIR "/%s/ports", *device);
		vec_for_each(number, &numbers)
			read_port(vec_push(ports), *device, *number);
		strings_free(&numbers);
	}
	strings_free(&devices);
}

bool rdma_port_matches(const struct rdma_port *port, const char *text)
{
	struct srpt_port_ref ref;
	struct in6_addr gid;

	if (!srpt_port_ref_parse(text, &ref))
		return false;
	if (ref.num)
		return ref.num == port->number && str_eq(ref.device, port->device);
	/* On InfiniBand the subnet manager chooses the prefix, so the driver ignores it. */
	gid = srpt_addr_from_halves((struct srpt_port_id){ ref.gid_prefix, ref.guid });
	return !ref.gid_prefix || port->link == LINK_INFINIBAND ? ref.guid == port->guid :
	       !memcmp(&gid, port->gid, sizeof(gid));
}

void rdma_ports_free(struct rdma_ports *ports)
{
	vec_for_each(port, ports) {
		free(port->name);
		free(port->device);
		free(port->dir);
		free(port->state);
		free(port->netdev);
	}
	free(ports->item);
	*ports = (struct rdma_ports){};
}
