// SPDX-License-Identifier: GPL-2.0
/* The target ports in a shared disk's record: whose they are, and their ALUA states. */

#include "srpt_reserve.h"

const struct srpt_record_port *srpt_record_port(const struct srpt_record *record, u16 number)
{
	const struct srpt_record_port *port;

	srpt_for_each_record_port(port, record)
		if (port->number == number)
			return port;
	return NULL;
}

/* Node IDs can change while a gateway is away, so then its name alone counts. */
bool srpt_gateway_owns(const struct srpt_gateway *gateway, const struct srpt_record_port *port)
{
	return !strcmp(port->node, gateway->node) &&
	       (!port->online || port->node_id == gateway->node_id);
}

static bool srpt_gateway_serves(const struct srpt_gateway *gateway, u16 number)
{
	u32 i;

	for (i = 0; i < gateway->nr_ports; i++)
		if (gateway->ports[i] == number)
			return true;
	return false;
}

static bool srpt_is_alive(const struct srpt_gateway *gateway, u32 node_id)
{
	u32 i;

	for (i = 0; gateway->members && i < gateway->nr_members; i++)
		if (gateway->members[i] == node_id)
			return true;
	return !gateway->members;
}

/* Whether a port is online on another gateway that is not known to be gone. */
bool srpt_record_is_served_elsewhere(const struct srpt_record *record,
				     const struct srpt_gateway *gateway)
{
	const struct srpt_record_port *port;

	srpt_for_each_record_port(port, record)
		if (port->online && !srpt_gateway_owns(gateway, port) &&
		    srpt_is_alive(gateway, port->node_id))
			return true;
	return false;
}

/* Whether a port is still online although its gateway has left the cluster. */
bool srpt_record_has_lost_port(const struct srpt_record *record, const struct srpt_gateway *gateway)
{
	const struct srpt_record_port *port;

	srpt_for_each_record_port(port, record)
		if (port->online && !srpt_is_alive(gateway, port->node_id))
			return true;
	return false;
}

static void srpt_port_remove(struct srpt_record *record, u32 index)
{
	record->nr_ports--;
	memmove(&record->ports[index], &record->ports[index + 1],
		(record->nr_ports - index) * sizeof(*record->ports));
}

/* Returns whether that was a change. A number that another gateway has stays that one's. */
static bool srpt_port_claim(struct srpt_record *record, const struct srpt_gateway *gateway,
			    u16 number)
{
	struct srpt_record_port *port = record->ports, *end = port + record->nr_ports;

	while (port < end && port->number < number)
		port++;
	if (port < end && port->number == number) {
		if (port->online || !srpt_gateway_owns(gateway, port))
			return false;
	} else if (record->nr_ports < SRPT_MAX_RECORD_PORTS) {
		memmove(port + 1, port, (end - port) * sizeof(*port));
		record->nr_ports++;
	} else {
		return false;
	}
	*port = (struct srpt_record_port){ number, true, gateway->node_id, "" };
	snprintf(port->node, sizeof(port->node), "%s", gateway->node);
	return true;
}

/* Returns whether it has changed or removed the port. */
static bool srpt_port_retire(struct srpt_record *record, const struct srpt_gateway *gateway,
			     u32 index)
{
	struct srpt_record_port *port = &record->ports[index];
	bool own = srpt_gateway_owns(gateway, port);

	if (own && srpt_gateway_serves(gateway, port->number))
		return false;
	/* With one gateway at a time, hosts have no path to any other port. */
	if (!gateway->node_id) {
		srpt_port_remove(record, index);
		return true;
	}
	if (!port->online || (!own && srpt_is_alive(gateway, port->node_id)))
		return false;
	port->online = false;
	return true;
}

/**
 * srpt_record_reconcile() - put into a record what a gateway knows
 * @record: the disk's
 * @gateway: the caller
 *
 * The gateway's own ports go online, and those of gateways that have gone go offline.
 * A RESERVE(6) ends with its session or its port.
 *
 * Return: whether anything has changed. If called again, it changes nothing.
 */
bool srpt_record_reconcile(struct srpt_record *record, const struct srpt_gateway *gateway)
{
	const struct srpt_record_port *port;
	bool changed = false;
	u32 i;

	for (i = record->nr_ports; i--;)
		changed |= srpt_port_retire(record, gateway, i);
	for (i = 0; i < gateway->nr_ports; i++)
		changed |= srpt_port_claim(record, gateway, gateway->ports[i]);

	if (record->type != SRPT_RESERVE_6)
		return changed;
	port = srpt_record_port(record, record->holder.port);
	if (port && port->online && (gateway->has_reserver || !srpt_gateway_owns(gateway, port)))
		return changed;
	record->type = SRPT_UNRESERVED;
	memset(&record->holder, 0, sizeof(record->holder));
	return true;
}

/*
 * Removes the offline ports of @node, and returns whether there were any. Registrations
 * through them stay, since dropping a holder's would let fenced hosts back in.
 */
bool srpt_record_forget_node(struct srpt_record *record, const char *node)
{
	u32 before = record->nr_ports, i;

	for (i = record->nr_ports; i--;)
		if (!record->ports[i].online && !strcmp(record->ports[i].node, node))
			srpt_port_remove(record, i);
	return record->nr_ports < before;
}

/* While the preferred gateway is away, all others are as good as each other. */
enum srpt_alua_state srpt_port_alua_state(const struct srpt_record *record,
					  const struct srpt_record_port *port)
{
	const struct srpt_record_port *other;

	if (!port->online)
		return SRPT_ALUA_UNAVAILABLE;
	if (!strcmp(port->node, record->preferred))
		return SRPT_ALUA_OPTIMIZED;
	srpt_for_each_record_port(other, record)
		if (other->online && !strcmp(other->node, record->preferred))
			return SRPT_ALUA_NON_OPTIMIZED;
	return SRPT_ALUA_OPTIMIZED;
}

/* Whether hosts would see the same groups in the same states. */
bool srpt_port_groups_equal(const struct srpt_record *a, const struct srpt_record *b)
{
	u32 i;

	if (a->nr_ports != b->nr_ports)
		return false;
	for (i = 0; i < a->nr_ports; i++)
		if (a->ports[i].number != b->ports[i].number ||
		    srpt_port_alua_state(a, &a->ports[i]) != srpt_port_alua_state(b, &b->ports[i]))
			return false;
	return true;
}
