// SPDX-License-Identifier: GPL-2.0
/* Checks each port's link, subnet manager, discovery, partitions, prefix and RoCE version. */
#include <dirent.h>
#include <inttypes.h>

#include "doctor.h"
#include "gid.h"
#include "util/sys.h"

#define CAP_DEVICE_MANAGEMENT	0x80000

static bool port_is_active(const struct rdma_port *port)
{
	return str_eq(port->state, "active");
}

static void report_port_down(const struct machine *machine, const struct rdma_port *port)
{
	__autofree char *physical = sys_read("%s/phys_state", port->dir);
	struct finding *finding = report_add(machine->report, LEVEL_ERROR, "port-down",
					     "port %s has no link", port->name);

	say_evidence(finding, "Its state is %s, and its physical state \"%s\".", port->state,
		     physical ?: "unknown");
	if (port->netdev) {
		__autofree char *netdev = shell_word(port->netdev);

		say_next(finding, "Bring its interface up, and check the cable and the switch port.");
		say_command(finding, "ip link set %s up", netdev);
	} else {
		say_next(finding, "Check the cable, and that the port at its other end is enabled and set to InfiniBand.");
	}
}

bool check_port_state(const struct machine *machine, const struct rdma_port *port)
{
	struct finding *finding;

	if (port_is_active(port))
		return true;
	if (port->link != LINK_INFINIBAND || str_eq(port->state, "down")) {
		report_port_down(machine, port);
		return false;
	}
	finding = report_add(machine->report, LEVEL_ERROR, "no-subnet-manager",
			     "no subnet manager has activated port %s", port->name);
	say_evidence(finding, "It has a link, its state is %s, and its manager's LID is %" PRIu64 ".",
		     port->state, port_number(port, "sm_lid"));
	say_next(finding, "Start one on the switch, or on any host of this subnet. Each direct cable is a subnet of its own.");
	say_command(finding, "opensm --daemon --guid 0x%016" PRIx64, port->guid);
	return false;
}

static void check_discovery(const struct machine *machine, const struct rdma_port *port,
			    const struct target *target)
{
	uint32_t mask = port_number(port, "cap_mask");
	__autofree char *guid = xasprintf("%016" PRIx64 ",pkey=", port->guid);
	struct finding *finding;

	if (mask & CAP_DEVICE_MANAGEMENT || str_eq(target_setting(target, "discoverable"), "0"))
		return;
	finding = report_add(machine->report, LEVEL_WARNING, "not-discoverable",
			     "ibsrpdm and srp_daemon cannot find the targets on port %s",
			     port->name);
	say_evidence(finding, "The Device Management bit, %#x, is clear in its cap_mask, 0x%08x.",
		     CAP_DEVICE_MANAGEMENT, mask);
	say_likely(finding, "The port is a virtual function, or its firmware ignores the bit.");
	vec_for_each(info, &target->login_info)
		if (strstr(*info, guid))
			say_next(finding, "Logins still work. On the initiator, write this to /sys/class/infiniband_srp/*/add_target: %s",
				 *info);
	say_command(finding, "srptctl target login");
}

/* The used entries of the port's P_Key table, spelt as attrib/pkeys spells them. */
static void read_pkeys(const struct rdma_port *port, struct strings *pkeys)
{
	struct strings indexes = {};

	sys_list(&indexes, DT_UNKNOWN, "%s/pkeys", port->dir);
	vec_for_each(index, &indexes) {
		__autofree char *text = sys_read("%s/pkeys/%s", port->dir, *index);
		__autofree char *pkey = text ? pkey_item_parse(text) : NULL;

		if (pkey)
			strings_add(pkeys, pkey);
	}
	strings_free(&indexes);
}

/*
 * Returns the table's P_Key for the partition @wanted, or for any if that is NULL.
 * Full membership is preferred.
 */
static unsigned long membership(const struct strings *table, const char *wanted)
{
	unsigned long best = 0;

	vec_for_each(entry, table) {
		unsigned long pkey = strtoul(*entry, NULL, 16);

		if (pkey > best && (!wanted || !((pkey ^ strtoul(wanted, NULL, 16)) & ~PKEY_FULL)))
			best = pkey;
	}
	return best;
}

static void check_partition(const struct machine *machine, const struct rdma_port *port,
			    const struct strings *table, const char *wanted)
{
	__autofree char *list = strings_join(table, ", ");
	unsigned long pkey = membership(table, wanted);
	struct finding *finding;

	if (pkey & PKEY_FULL)
		return;
	if (pkey) {
		finding = report_add(machine->report, LEVEL_WARNING, "partition-limited",
				     "port %s is only a limited member of partition 0x%04lx",
				     port->name, pkey);
		say_certain(finding, "Hosts that are limited members too cannot reach it.");
	} else {
		finding = report_add(machine->report, LEVEL_ERROR, "partition-missing",
				     "port %s is not in partition %s, where a target is served",
				     port->name, wanted ?: "0xffff");
	}
	say_evidence(finding, "Its P_Key table has %s.", table->count ? list : "nothing");
	say_next(finding, "Make port GUID 0x%016" PRIx64 " a full member in the subnet manager's partitions.conf, or change the target's pkeys.",
		 port->guid);
}

static void check_partitions(const struct machine *machine, const struct rdma_port *port)
{
	struct strings table = {};

	read_pkeys(port, &table);
	vec_for_each(target, &machine->live.targets) {
		struct strings wanted = {};

		if (!target->enabled || !target_serves(target, port))
			continue;
		strings_split(&wanted, attrs_get(&target->attrs, "pkeys") ?: "", ",");
		vec_for_each(pkey, &wanted)
			check_partition(machine, port, &table, *pkey);
		if (!wanted.count)
			check_partition(machine, port, &table, NULL);
		strings_free(&wanted);
	}
	strings_free(&table);
}

static void check_prefix(const struct machine *machine, const struct rdma_port *port)
{
	struct finding *finding;

	if (gid_has_default_prefix(port->gid))
		return;
	finding = report_add(machine->report, LEVEL_WARNING, "unusual-prefix",
			     "port %s has the subnet prefix %s", port->name,
			     gid_format_prefix(port->gid).text);
	say_evidence(finding, "Its GID is %s.", gid_format(port->gid).text);
	say_certain(finding, "Login lines, and drivers such as WinOF's IPoIB, that assume fe80::/64 get no path to it.");
	say_next(finding, "Use this GID in every dgid=, or set subnet_prefix to 0xfe80000000000000 in the subnet manager.");
}

static void check_roce_version(const struct machine *machine, const struct rdma_port *port)
{
	__autofree char *mode = sys_read("/sys/kernel/config/rdma_cm/%s/ports/%u/default_roce_mode",
					 port->device, port->number);
	struct strings indexes = {};
	struct finding *finding;
	bool has_v2 = false;

	sys_list(&indexes, DT_UNKNOWN, "%s/gid_attrs/types", port->dir);
	vec_for_each(index, &indexes) {
		__autofree char *type = sys_read("%s/gid_attrs/types/%s", port->dir, *index);

		has_v2 |= str_eq(type, "RoCE v2");
	}
	strings_free(&indexes);
	if (has_v2 && (!mode || str_eq(mode, "RoCE v2")))
		return;
	finding = report_add(machine->report, LEVEL_WARNING, "roce-v1", "port %s uses RoCE v1",
			     port->name);
	if (has_v2)
		say_evidence(finding, "The RDMA CM's default_roce_mode for it is \"%s\".", mode);
	else
		say_evidence(finding, "Its GID table has no entry of type RoCE v2.");
	say_certain(finding, "RoCE v1 crosses no router, and both ends must use one version. Linux initiators prefer v2.");
	say_next(finding, "Use v2 here if the adapter has it, or else set default_roce_mode to v1 on each initiator.");
}

static bool any_port_active(const struct machine *machine)
{
	vec_for_each(port, &machine->ports)
		if (port_is_active(port))
			return true;
	return false;
}

/* A spare port without a cable is no fault, unless a target asks for that very port. */
static bool port_matters(const struct machine *machine, const struct rdma_port *port)
{
	if (!any_port_active(machine))
		return true;
	vec_for_each(target, &machine->live.targets)
		if (target->enabled && target_serves(target, port) &&
		    !str_eq(target_setting(target, "ports"), "all"))
			return true;
	return false;
}

void check_ports(const struct machine *machine)
{
	struct finding *finding;

	if (!machine->ports.count) {
		finding = report_add(machine->report, LEVEL_ERROR, "no-adapter",
				     "there is no RDMA adapter");
		say_evidence(finding, RDMA_DIR " is empty or missing.");
		say_next(finding, "Load the adapter's RDMA driver, such as mlx5_ib; 'lspci -k' and 'dmesg' show whether it failed. Without an adapter, 'rdma link add rxe0 type rxe netdev INTERFACE' makes one in software.");
	}
	vec_for_each(port, &machine->ports) {
		const struct target *target = machine_target_on(machine, port);

		if (!port_is_active(port)) {
			if (port_matters(machine, port))
				check_port_state(machine, port);
		} else if (port->link == LINK_ROCE) {
			check_roce_version(machine, port);
		} else if (port->link == LINK_INFINIBAND) {
			check_prefix(machine, port);
			check_partitions(machine, port);
			if (target)
				check_discovery(machine, port, target);
		}
	}
}
