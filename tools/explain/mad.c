// SPDX-License-Identifier: GPL-2.0
/* The MAD header, Device Management, and the subnet administrator's multicast records. */
#include "evidence.h"
#include "fields.h"
#include "gid.h"
#include "srpt_dm.h"

#define CLASS_SA		0x03
#define CLASS_CM		0x07
#define METHOD_SEND		0x03
#define METHOD_RESPONSE		0x80
#define SA_MEMBER_RECORD	0x0038
#define SA_DATA			56
#define DM_DATA			offsetof(struct srpt_wire_dm_mad, data)

#define MEMBER_PORT_GID		16
#define MEMBER_SCOPE_STATE	48

#define IO_CLASS		0x0100
#define IO_CLASS_REV10		0xff00
#define IO_SUBCLASS		0x609e
#define IO_PROTOCOL		0x0108
#define IO_OPERATIONS		0x2b
#define SRP_DAEMON_IMM_BYTES	8192
#define SERVICE_PREFIX		"SRP.T10:"

static const char *method_name(u8 method)
{
	switch (method) {
	case SRPT_MAD_GET:
		return "Get";
	case SRPT_MAD_SET:
		return "Set";
	case SRPT_MAD_GET_RESP:
		return "GetResp";
	case 0x12:
		return "GetTable";
	case 0x92:
		return "GetTableResp";
	case 0x15:
		return "Delete";
	case 0x95:
		return "DeleteResp";
	default:
		return NULL;
	}
}

static const char *dm_attr_name(u16 attr)
{
	switch (attr) {
	case SRPT_DM_CLASS_PORT_INFO:
		return "ClassPortInfo";
	case SRPT_DM_UNIT_INFO:
		return "IOUnitInfo";
	case SRPT_DM_PROFILE:
		return "IOControllerProfile";
	case SRPT_DM_SERVICE_ENTRIES:
		return "ServiceEntries";
	default:
		return NULL;
	}
}

/* Returns NULL for a MAD that is not ours to decode. */
static const char *attr_name(const struct srpt_wire_mad_header *header)
{
	u16 attr = be16_to_cpu(header->attr);

	if (header->mgmt_class == CLASS_CM)
		return header->method == METHOD_SEND ? cm_message_name(attr) : NULL;
	if (!method_name(header->method))
		return NULL;
	if (header->mgmt_class == CLASS_SA)
		return attr == SA_MEMBER_RECORD ? "MCMemberRecord" : NULL;
	return header->mgmt_class == SRPT_DM_CLASS ? dm_attr_name(attr) : NULL;
}

bool mad_recognise(const u8 *bytes)
{
	const struct srpt_wire_mad_header *header = (const void *)bytes;

	return header->base_version == 1 && header->class_version >= 1 &&
	       header->class_version <= 2 && attr_name(header);
}

static void list_member(struct evidence *evidence, struct finding *listing, const u8 *record,
			size_t len, bool request)
{
	static const struct wire_field fields[] = {
		FIELD("MGID", AS_GID, 0, 16),
		FIELD("port GID", AS_GID, MEMBER_PORT_GID, 16),
		FIELD("Q_Key", AS_HEX, 32, 4),
		FIELD("MLID", AS_HEX, 36, 2),
		{ "MTU code", AS_DECIMAL, 38, 1, 0, 6 },
		FIELD("P_Key", AS_HEX, 40, 2),
		{ "rate code", AS_DECIMAL, 42, 1, 0, 6 },
		{}
	};
	__autofree char *state = NULL;

	fields_list(listing, fields, record, len);
	if (len <= MEMBER_SCOPE_STATE)
		return;
	state = fabric_join_state(record[MEMBER_SCOPE_STATE]);
	finding_field(listing, "join state", "%s", state);
	event_add_plain(evidence, "one-subnet");
	fabric_saw_gid(evidence, record);
	fabric_saw_gid(evidence, record + MEMBER_PORT_GID);
	if (request)
		fabric_saw_join_request(evidence, record[MEMBER_SCOPE_STATE]);
}

bool member_record_decode(struct evidence *evidence, const u8 *bytes, size_t len, const char *form)
{
	struct finding *listing;

	/* A record has no header, so only one for an IPoIB group can be recognised. */
	if (len <= MEMBER_SCOPE_STATE || bytes[0] != 0xff ||
	    (read_be(bytes + 2, 2) | 0x2000) != 0x601b)
		return false;
	listing = report_add(evidence->report, LEVEL_NOTE, "member-record",
			     "MCMemberRecord of %s in %s", gid_format(bytes + MEMBER_PORT_GID).text,
			     gid_format(bytes).text);
	say_evidence(listing, "%zu bytes %s", len, form);
	list_member(evidence, listing, bytes, len, true);
	return true;
}

static void decode_sa(struct evidence *evidence, const struct mad *mad, struct finding *listing)
{
	const struct srpt_wire_mad_header *header = (const void *)mad->bytes;
	u16 status = be16_to_cpu(header->status);

	if (mad->len > SA_DATA)
		list_member(evidence, listing, mad->bytes + SA_DATA, mad->len - SA_DATA,
			    header->method == SRPT_MAD_SET);
	if (status)
		event_add_code(evidence, "sa-status", status, NULL);
}

static void list_unit(struct finding *listing, const struct srpt_wire_unit_info *unit, size_t len)
{
	__autofree char *present = NULL;

	if (len < offsetof(struct srpt_wire_unit_info, slots) + (unit->nr_slots + 1U) / 2)
		return;
	for (unsigned int slot = 0; slot < unit->nr_slots; slot++)
		if ((unit->slots[slot / 2] >> (slot % 2 ? 0 : 4) & 0xf) == 1)
			str_append(&present, "%s%u", present ? ", " : "", slot + 1);
	finding_field(listing, "change ID", "%u", be16_to_cpu(unit->change_id));
	finding_field(listing, "slots", "%u", unit->nr_slots);
	finding_field(listing, "controllers in slots", "%s", present ?: "none");
}

static void check_profile(struct evidence *evidence, const struct srpt_wire_profile *profile)
{
	u32 send_size = be32_to_cpu(profile->send_size);
	u16 io_class = be16_to_cpu(profile->io_class);

	if (send_size >= SRP_DAEMON_IMM_BYTES && send_size < SRPT_LINUX_IT_IU_BYTES)
		event_add_numbers(evidence, "profile-send-size", send_size, SRPT_LINUX_IT_IU_BYTES);
	if ((io_class != IO_CLASS && io_class != IO_CLASS_REV10) ||
	    be16_to_cpu(profile->io_subclass) != IO_SUBCLASS ||
	    be16_to_cpu(profile->protocol) != IO_PROTOCOL ||
	    be16_to_cpu(profile->protocol_version) != 1 ||
	    (profile->operations & IO_OPERATIONS) != IO_OPERATIONS || !profile->queue_depth)
		event_add_plain(evidence, "profile-not-srp");
}

static void list_profile(struct evidence *evidence, struct finding *listing, const u8 *data,
			 size_t len)
{
	static const struct wire_field fields[] = {
		MEMBER("ioc_guid", AS_HEX, srpt_wire_profile, guid),
		FIELD("vendor", AS_HEX, offsetof(struct srpt_wire_profile, vendor), 3),
		MEMBER("device", AS_HEX, srpt_wire_profile, device),
		MEMBER("I/O class", AS_HEX, srpt_wire_profile, io_class),
		MEMBER("I/O subclass", AS_HEX, srpt_wire_profile, io_subclass),
		MEMBER("protocol", AS_HEX, srpt_wire_profile, protocol),
		MEMBER("protocol version", AS_DECIMAL, srpt_wire_profile, protocol_version),
		MEMBER("queue depth", AS_DECIMAL, srpt_wire_profile, queue_depth),
		MEMBER("RDMA READ depth", AS_DECIMAL, srpt_wire_profile, read_depth),
		MEMBER("send size", AS_DECIMAL, srpt_wire_profile, send_size),
		MEMBER("RDMA size", AS_DECIMAL, srpt_wire_profile, rdma_size),
		MEMBER("operations", AS_HEX, srpt_wire_profile, operations),
		MEMBER("service entries", AS_DECIMAL, srpt_wire_profile, nr_entries),
		MEMBER("ID text", AS_TEXT, srpt_wire_profile, text),
		{}
	};

	fields_list(listing, fields, data, len);
	if (len > offsetof(struct srpt_wire_profile, operations))
		check_profile(evidence, (const void *)data);
}

static void list_entries(struct evidence *evidence, struct finding *listing,
			 const struct srpt_wire_dm_mad *dm, size_t len)
{
	u32 modifier = be32_to_cpu(dm->header.modifier);
	unsigned int first = modifier & 0xff, last = modifier >> 8 & 0xff;

	for (unsigned int i = 0; first + i <= last && i < len / sizeof(*dm->entries); i++) {
		const struct srpt_wire_service_entry *entry = &dm->entries[i];
		__autofree char *raw = xasprintf("%.*s", (int)sizeof(entry->name), entry->name);
		__autofree char *label = xasprintf("entry %u", first + i);
		__autofree char *name = printable(raw);

		finding_field(listing, label, "%s, service ID 0x%016llx", name,
			      (u64)be64_to_cpu(entry->service_id));
		if (!str_after(name, SERVICE_PREFIX))
			event_add_words(evidence, "service-name", name, "");
	}
}

static const char *dm_status_meaning(u16 status)
{
	switch (status) {
	case 0x0001:
		return "The agent is busy.";
	case 0x0002:
		return "The request is redirected.";
	case SRPT_DM_BAD_VERSION:
		return "The class version is not supported.";
	case SRPT_DM_BAD_METHOD:
		return "The method is not supported.";
	case SRPT_DM_BAD_ATTR:
		return "The attribute is not supported, or no target driver serves the port.";
	case SRPT_DM_BAD_MODIFIER:
		return "The slot or the range of entries is not valid.";
	case SRPT_DM_NO_CONTROLLER:
		return "That slot holds no controller.";
	default:
		return "The request failed.";
	}
}

static void decode_dm(struct evidence *evidence, const struct mad *mad, struct finding *listing)
{
	static const struct wire_field class_port_info[] = {
		MEMBER("capabilities", AS_HEX, srpt_wire_class_port_info, capabilities),
		{ "response time", AS_TIMEOUT, 4, 4, 0, 5 },
		{}
	};
	const struct srpt_wire_dm_mad *dm = (const void *)mad->bytes;
	size_t len = mad->len > DM_DATA ? mad->len - DM_DATA : 0;
	u16 status = be16_to_cpu(dm->header.status);
	u16 attr = be16_to_cpu(dm->header.attr);
	__autofree char *failure = NULL;

	if (!(dm->header.method & METHOD_RESPONSE))
		return;
	if (status) {
		failure = xasprintf("%s failed with status 0x%04x", dm_attr_name(attr), status);
		event_add_words(evidence, "dm-status", failure, dm_status_meaning(status));
	} else if (attr == SRPT_DM_CLASS_PORT_INFO) {
		fields_list(listing, class_port_info, dm->data, len);
	} else if (attr == SRPT_DM_UNIT_INFO) {
		list_unit(listing, &dm->unit_info, len);
	} else if (attr == SRPT_DM_PROFILE) {
		list_profile(evidence, listing, dm->data, len);
	} else {
		list_entries(evidence, listing, dm, len);
	}
}

void mad_decode(struct evidence *evidence, const struct mad *mad, const char *form)
{
	static const struct wire_field fields[] = {
		MEMBER("status", AS_HEX, srpt_wire_mad_header, status),
		MEMBER("modifier", AS_HEX, srpt_wire_mad_header, modifier),
		{}
	};
	const struct srpt_wire_mad_header *header = (const void *)mad->bytes;
	bool cm = header->mgmt_class == CLASS_CM;
	struct finding *listing;

	listing = report_add(evidence->report, LEVEL_NOTE, cm ? "cm-mad" : "mad",
			     "%s %s, transaction 0x%016llx",
			     cm ? "CM" : method_name(header->method),
			     attr_name(header), (u64)be64_to_cpu(header->tid));
	say_evidence(listing, "%zu bytes %s", mad->len, form);
	if (mad->len < MAD_BYTES)
		say_certain(listing,
			    "The dump stops short of a MAD's %d bytes; the fields beyond it are neither shown nor checked.",
			    MAD_BYTES);
	if (cm) {
		cm_decode(evidence, mad, listing);
		return;
	}
	fields_list(listing, fields, mad->bytes, mad->len);
	if (header->mgmt_class == CLASS_SA)
		decode_sa(evidence, mad, listing);
	else
		decode_dm(evidence, mad, listing);
}
