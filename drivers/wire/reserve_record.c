// SPDX-License-Identifier: GPL-2.0
/*
 * A shared disk's record as bytes. This is stored data: every later release must
 * read what is written here. The decoder trusts nothing, and its callers rely on that.
 */

#include "srpt_reserve.h"
#include "crc.h"

struct srpt_stored_nexus {
	__be64 ext;
	__be64 guid;
	__be32 acl;
	__be16 port;
	u8 reserved[2];
} __packed;

struct srpt_stored_registrant {
	struct srpt_stored_nexus id;
	__be64 key;
	__be32 notices[SRPT_NR_NOTICES];
} __packed;

struct srpt_stored_port {
	__be16 number;
	u8 online;
	u8 reserved;
	__be32 node_id;
	char node[SRPT_NAME_BYTES];
} __packed;

/* The ports follow it, and then the registrants. */
struct srpt_stored_record {
	char serial[SRPT_NAME_BYTES];
	char preferred[SRPT_NAME_BYTES];
	struct srpt_stored_nexus holder;
	__be32 generation;
	__be32 resets;
	__be16 nr_ports;
	__be16 nr_registrants;
	u8 type;
	u8 reserved[27];
} __packed;

static_assert(sizeof(struct srpt_stored_registrant) == 48, "stored layout");
static_assert(sizeof(struct srpt_stored_port) == 72, "stored layout");
static_assert(sizeof(struct srpt_stored_record) == 192, "stored layout");

#define SRPT_RECORD_BYTES(nr_ports, nr_registrants) \
	(sizeof(struct srpt_stored_record) + (nr_ports) * sizeof(struct srpt_stored_port) + \
	 (nr_registrants) * sizeof(struct srpt_stored_registrant))

static_assert(SRPT_RECORD_BYTES(SRPT_MAX_RECORD_PORTS, SRPT_MAX_REGISTRANTS) <=
	      SRPT_COPY_BYTES - SRPT_STORE_ALIGN, "a record fits its copy, with its header");

u32 srpt_name_digest(const char *name)
{
	return srpt_crc32(name, strlen(name));
}

/* For resources, gateways and serials, which become file names and words in lists. */
bool srpt_name_is_valid(const char *name, size_t max_len)
{
	size_t len = strnlen(name, max_len + 1), i;

	for (i = 0; i < len; i++)
		if (name[i] <= ' ' || name[i] > '~' || name[i] == '/')
			return false;
	return len && len <= max_len && name[0] != '.';
}

/* Copies no more of the table than is in use. */
void srpt_record_copy(struct srpt_record *copy, const struct srpt_record *record)
{
	memcpy(copy, record, offsetof(struct srpt_record, registrants) +
			     record->nr_registrants * sizeof(*record->registrants));
}

static void srpt_nexus_encode(struct srpt_stored_nexus *stored, const struct srpt_nexus_id *id)
{
	stored->ext = cpu_to_be64(id->initiator.ext);
	stored->guid = cpu_to_be64(id->initiator.guid);
	stored->acl = cpu_to_be32(id->acl);
	stored->port = cpu_to_be16(id->port);
}

static void srpt_nexus_decode(struct srpt_nexus_id *id, const struct srpt_stored_nexus *stored)
{
	id->initiator.ext = be64_to_cpu(stored->ext);
	id->initiator.guid = be64_to_cpu(stored->guid);
	id->acl = be32_to_cpu(stored->acl);
	id->port = be16_to_cpu(stored->port);
}

/* Returns how many bytes of @body it has filled. The sequence number is not among them. */
u32 srpt_record_encode(const struct srpt_record *record, const char *serial, void *body)
{
	u32 len = SRPT_RECORD_BYTES(record->nr_ports, record->nr_registrants), i, j;
	struct srpt_stored_record *head = memset(body, 0, len);
	struct srpt_stored_port *port = body + sizeof(*head);
	struct srpt_stored_registrant *entry = body + SRPT_RECORD_BYTES(record->nr_ports, 0);

	snprintf(head->serial, sizeof(head->serial), "%s", serial);
	snprintf(head->preferred, sizeof(head->preferred), "%s", record->preferred);
	srpt_nexus_encode(&head->holder, &record->holder);
	head->generation = cpu_to_be32(record->generation);
	head->resets = cpu_to_be32(record->resets);
	head->nr_ports = cpu_to_be16(record->nr_ports);
	head->nr_registrants = cpu_to_be16(record->nr_registrants);
	head->type = record->type;

	for (i = 0; i < record->nr_ports; i++, port++) {
		port->number = cpu_to_be16(record->ports[i].number);
		port->online = record->ports[i].online;
		port->node_id = cpu_to_be32(record->ports[i].node_id);
		memcpy(port->node, record->ports[i].node, strlen(record->ports[i].node));
	}
	for (i = 0; i < record->nr_registrants; i++, entry++) {
		srpt_nexus_encode(&entry->id, &record->registrants[i].id);
		entry->key = cpu_to_be64(record->registrants[i].key);
		for (j = 0; j < SRPT_NR_NOTICES; j++)
			entry->notices[j] = cpu_to_be32(record->registrants[i].notices[j]);
	}
	return len;
}

static bool srpt_ports_decode(struct srpt_record *record, const struct srpt_stored_port *stored)
{
	struct srpt_record_port *port;
	u16 last = 0;

	srpt_for_each_record_port(port, record) {
		port->number = be16_to_cpu(stored->number);
		port->online = stored->online;
		port->node_id = be32_to_cpu(stored->node_id);
		memcpy(port->node, stored->node, sizeof(port->node));
		if (port->number <= last || !srpt_name_is_valid(port->node, SRPT_NAME_BYTES - 1))
			return false;
		last = port->number;
		stored++;
	}
	return true;
}

static bool srpt_registrants_decode(struct srpt_record *record,
				    const struct srpt_stored_registrant *stored)
{
	struct srpt_registrant *registrant;
	int i;

	srpt_for_each_registrant(registrant, record) {
		srpt_nexus_decode(&registrant->id, &stored->id);
		registrant->key = be64_to_cpu(stored->key);
		for (i = 0; i < SRPT_NR_NOTICES; i++)
			registrant->notices[i] = be32_to_cpu(stored->notices[i]);
		if (srpt_record_find(record, &registrant->id) != registrant)
			return false;
		stored++;
	}
	return true;
}

/* Whether the state machine could have come to this reservation. */
static bool srpt_reservation_is_sound(const struct srpt_record *record)
{
	const struct srpt_registrant *registrant;
	bool any = false, holder = false;

	srpt_for_each_registrant(registrant, record) {
		any |= !!registrant->key;
		holder |= registrant->key && srpt_nexus_equal(&registrant->id, &record->holder);
	}
	if (record->type == SRPT_RESERVE_6)
		return !any;
	if (srpt_all_registrants_hold(record->type))
		return any;
	return !record->type || (srpt_is_persistent(record->type) && holder);
}

/* Fills all of @record but its sequence number. After a fault, it must not be used. */
enum srpt_fault srpt_record_decode(struct srpt_record *record, const char *serial,
				   const void *body, u32 len)
{
	const struct srpt_stored_record *head = body;

	if (len < sizeof(*head))
		return SRPT_FAULT_DAMAGED;
	if (strncmp(head->serial, serial, sizeof(head->serial)))
		return SRPT_FAULT_FOREIGN;

	memcpy(record->preferred, head->preferred, sizeof(record->preferred));
	srpt_nexus_decode(&record->holder, &head->holder);
	record->generation = be32_to_cpu(head->generation);
	record->resets = be32_to_cpu(head->resets);
	record->nr_ports = be16_to_cpu(head->nr_ports);
	record->nr_registrants = be16_to_cpu(head->nr_registrants);
	record->type = head->type;
	if (record->nr_ports > SRPT_MAX_RECORD_PORTS ||
	    record->nr_registrants > SRPT_MAX_REGISTRANTS ||
	    len != SRPT_RECORD_BYTES(record->nr_ports, record->nr_registrants) ||
	    (*record->preferred && !srpt_name_is_valid(record->preferred, SRPT_NAME_BYTES - 1)) ||
	    !srpt_ports_decode(record, body + sizeof(*head)) ||
	    !srpt_registrants_decode(record, body + SRPT_RECORD_BYTES(record->nr_ports, 0)) ||
	    !srpt_reservation_is_sound(record))
		return SRPT_FAULT_DAMAGED;
	return SRPT_FAULT_NONE;
}
