// SPDX-License-Identifier: GPL-2.0
/* Checks the IP interfaces on RDMA ports, and the addresses that targets listen on. */
#include <inttypes.h>
#include <net/if.h>

#include "doctor.h"
#include "util/sys.h"

/* RoCE's headers take up to 96 bytes, so below this its MTU falls under the usual 1024. */
#define LEAST_ROCE_MTU	1120

static void report_no_group(const struct machine *machine, const struct link *link)
{
	__autofree char *broadcast = sys_read("/sys/class/net/%s/broadcast", link->name);
	__autofree char *pkey = sys_read("/sys/class/net/%s/pkey", link->name);
	struct finding *finding = report_add(machine->report, LEVEL_ERROR, "ipoib-no-group",
					     "%s has not joined its IPoIB broadcast group",
					     link->name);

	say_evidence(finding, "It is up on the active port %s and has no carrier. Its P_Key is %s and its broadcast address %s.",
		     link->port->name, pkey ?: "unknown", broadcast ?: "unknown");
	say_likely(finding, "The port is not in that partition, the partition lacks the ipoib flag, or the group's rate or MTU is above the port's.");
	say_next(finding, "Check the subnet manager's partitions.conf, and pass its log to 'srptctl explain'.");
	say_command(finding, "saquery -g");
}

static void report_small_mtu(const struct machine *machine, const struct link *link)
{
	__autofree char *name = shell_word(link->name);
	struct finding *finding = report_add(machine->report, LEVEL_WARNING, "roce-mtu",
					     "%s has too small an MTU for RoCE packets of 1024 bytes",
					     link->name);

	say_evidence(finding, "Its MTU is %u; that takes %u.", link->mtu, LEAST_ROCE_MTU);
	say_certain(finding, "A peer that sends larger packets gets completion status 12, since RoCE does not fragment.");
	say_next(finding, "Give both ends and every switch between them one MTU: 1500, or 4200 for packets of 4096 bytes.");
	say_command(finding, "ip link set %s mtu 1500", name);
}

bool check_link(const struct machine *machine, const struct link *link)
{
	__autofree char *name = shell_word(link->name);
	struct finding *finding;

	if (link->ipoib && !(link->flags & IFF_UP)) {
		finding = report_add(machine->report, LEVEL_ERROR, "ipoib-down",
				     "the IPoIB interface %s has an address, and is down",
				     link->name);
		say_evidence(finding, "It belongs to port %s.", link->port->name);
		say_next(finding, "The RDMA CM needs it to resolve addresses; bring it up.");
		say_command(finding, "ip link set %s up", name);
		return false;
	}
	if (!check_port_state(machine, link->port))
		return false;
	if (link->ipoib && !(link->flags & IFF_RUNNING)) {
		report_no_group(machine, link);
		return false;
	}
	if (link->port->link == LINK_ROCE && link->mtu < LEAST_ROCE_MTU)
		report_small_mtu(machine, link);
	return true;
}

void check_links(const struct machine *machine)
{
	vec_for_each(link, &machine->links)
		if (link->port && link_in_use(link) && str_eq(link->port->state, "active"))
			check_link(machine, link);
}

static void say_usable_addresses(const struct machine *machine, struct finding *finding,
				 const struct target *target)
{
	__autofree char *operand = target_operand(&machine->live, target);
	__autofree char *list = NULL;

	vec_for_each(link, &machine->links) {
		vec_for_each(address, &link->addresses) {
			__autofree char *text = address_format(*address);

			if (link->port && address->high != DEFAULT_SUBNET_PREFIX)
				str_append(&list, "%s%s (%s)", list ? ", " : "", text, link->name);
		}
	}
	if (list)
		say_next(finding, "Listen on an address of an RDMA interface, with 'srptctl target set %s portals=ADDRESS:PORT'. There are: %s.",
			 operand, list);
	else
		say_next(finding, "No RDMA interface has an address. Give one an address (on InfiniBand, load ib_ipoib first), then run 'srptctl target set %s portals=ADDRESS:PORT'.",
			 operand);
}

static void check_portal_gid(const struct machine *machine, const struct link *link,
			     const char *portal, struct id128 address)
{
	struct strings types = {};
	struct finding *finding;

	link_gid_types(link, address, &types);
	if (!types.count) {
		finding = report_add(machine->report, LEVEL_ERROR, "roce-no-gid",
				     "portal %s has no GID", portal);
		say_evidence(finding, "The address is on %s, but not in %s/gids.", link->name,
			     link->port->dir);
		say_likely(finding, "The port's GID table is full, or the interface is down.");
		say_next(finding, "Bring %s up, or remove addresses or VLANs from the port and add this address again.",
			 link->name);
	}
	strings_free(&types);
}

static void check_portal(const struct machine *machine, const struct target *target,
			 const char *portal)
{
	__autofree char *text = xstrndup(portal, strrchr(portal, ':') - portal);
	__autofree char *title = target_title(target);
	const struct link *link;
	struct finding *finding;
	struct srpt_source subnet;

	if (str_eq(text, "0.0.0.0") || str_eq(text, "[::]") || !srpt_subnet_parse(text, &subnet))
		return;
	link = link_with(&machine->links, id_from_addr(&subnet.addr));
	if (str_after(text, "127.") || (link && link->flags & IFF_LOOPBACK)) {
		finding = report_add(machine->report, LEVEL_ERROR, "portal-loopback",
				     "portal %s of target %s is on loopback", portal, title);
		say_evidence(finding, "No request from another host can arrive at %s.", text);
	} else if (!link) {
		finding = report_add(machine->report, LEVEL_ERROR, "portal-no-address",
				     "portal %s of target %s is not on this host", portal, title);
		say_evidence(finding, "No interface has the address %s.", text);
	} else if (!link->port) {
		finding = report_add(machine->report, LEVEL_ERROR, "portal-no-rdma",
				     "portal %s of target %s has no RDMA device", portal, title);
		say_evidence(finding, "The address is on %s, which belongs to no RDMA port.",
			     link->name);
	} else if (!target_serves(target, link->port)) {
		finding = report_add(machine->report, LEVEL_ERROR, "portal-wrong-port",
				     "portal %s of target %s is not on one of its ports", portal,
				     title);
		say_evidence(finding, "The address is on port %s, and the target's ports are \"%s\".",
			     link->port->name, target_setting(target, "ports"));
	} else {
		if (check_link(machine, link) && link->port->link == LINK_ROCE)
			check_portal_gid(machine, link, portal, id_from_addr(&subnet.addr));
		return;
	}
	say_usable_addresses(machine, finding, target);
}

/* Only InfiniBand can take logins without a portal. */
static void check_link_layer(const struct machine *machine, const struct target *target)
{
	__autofree char *title = target_title(target);
	const struct rdma_port *ethernet = NULL;
	struct finding *finding;

	vec_for_each(port, &machine->ports) {
		if (!target_serves(target, port))
			continue;
		if (port->link == LINK_INFINIBAND)
			return;
		ethernet = port;
	}
	if (!ethernet)
		return;
	finding = report_add(machine->report, LEVEL_ERROR, "link-layer",
			     "target %s has no portal, and no InfiniBand port", title);
	say_evidence(finding, "Its port %s runs %s, where logins come only through the RDMA CM.",
		     ethernet->name, rdma_link_name(ethernet->link));
	say_usable_addresses(machine, finding, target);
}

void check_portals(const struct machine *machine)
{
	vec_for_each(target, &machine->live.targets) {
		struct strings portals = {};

		if (!target->enabled)
			continue;
		if (!target_has_portal(&machine->live, target))
			check_link_layer(machine, target);
		strings_split(&portals, attrs_get(&target->attrs, "portals") ?: "", ",");
		vec_for_each(portal, &portals)
			check_portal(machine, target, *portal);
		strings_free(&portals);
	}
}
