// SPDX-License-Identifier: GPL-2.0
/* Answers to Device Management queries. */

#include "srpt_dm.h"
#include "srpt_wire.h"

#define SRPT_DM_RESPONSE_TIME	20	/* 4.096 us << 20, about 4 s */
#define SRPT_DM_SLOT_PRESENT	0x1
#define SRPT_DM_SLOT_ABSENT	0xf
#define SRPT_DM_IO_CLASS	0x0100
#define SRPT_DM_IO_SUBCLASS	0x609e
#define SRPT_DM_PROTOCOL	0x0108
#define SRPT_DM_OPERATIONS	0x2b	/* SEND both ways; READ and WRITE from us */
#define SRPT_DM_HINT_BELOW	8192

bool srpt_pkeys_contain(const struct srpt_pkeys *pkeys, u16 pkey)
{
	u32 i;

	for (i = 0; i < pkeys->count; i++)
		if (!((pkeys->keys[i] ^ pkey) & SRPT_PKEY_MASK))
			return true;
	return !pkeys->count;
}

/* The next service of @slot that partition @pkey may see. @prev is NULL for the first. */
static const struct srpt_dm_service *
srpt_dm_next(const struct srpt_dm_unit *unit, u16 pkey, u32 slot,
	     const struct srpt_dm_service *prev)
{
	u32 i;

	for (i = prev ? prev - unit->services + 1 : 0; i < unit->nr_services; i++)
		if (unit->services[i].slot == slot &&
		    srpt_pkeys_contain(&unit->services[i].pkeys, pkey))
			return &unit->services[i];
	return NULL;
}

static u32 srpt_dm_count(const struct srpt_dm_unit *unit, u16 pkey, u32 slot)
{
	const struct srpt_dm_service *service = NULL;
	u32 count = 0;

	while (count < SRPT_DM_MAX_ENTRIES && (service = srpt_dm_next(unit, pkey, slot, service)))
		count++;
	return count;
}

static u32 srpt_dm_nr_slots(const struct srpt_dm_unit *unit)
{
	u32 i, nr_slots = 1;

	for (i = 0; i < unit->nr_services; i++)
		if (unit->services[i].slot > nr_slots)
			nr_slots = unit->services[i].slot;
	return nr_slots;
}

static void srpt_dm_slot_set(struct srpt_wire_unit_info *info, u32 slot, u8 value)
{
	info->slots[(slot - 1) / 2] |= slot % 2 ? value << 4 : value;
}

static void srpt_dm_unit_info(const struct srpt_dm_unit *unit, u16 pkey,
			      struct srpt_wire_unit_info *info)
{
	u32 i;

	info->change_id = cpu_to_be16(unit->change_id);
	info->nr_slots = srpt_dm_nr_slots(unit);
	for (i = 0; i < unit->nr_services; i++)
		if (srpt_pkeys_contain(&unit->services[i].pkeys, pkey))
			srpt_dm_slot_set(info, unit->services[i].slot, SRPT_DM_SLOT_PRESENT);
	for (i = info->nr_slots + 1; i <= 2 * sizeof(info->slots); i++)
		srpt_dm_slot_set(info, i, SRPT_DM_SLOT_ABSENT);
}

/*
 * srp_daemon caps the initiator's IU only for a send size below 8192, but Linux
 * asks for 8260. Advertising a size in between would get every login refused.
 */
static u32 srpt_dm_send_size(u32 size)
{
	if (size >= SRPT_DM_HINT_BELOW && size < SRPT_LINUX_IT_IU_BYTES)
		return SRPT_DM_HINT_BELOW - 1;
	return size;
}

static u16 srpt_dm_profile(const struct srpt_dm_unit *unit, u16 pkey, u32 slot,
			   struct srpt_wire_profile *profile)
{
	const struct srpt_dm_service *first = srpt_dm_next(unit, pkey, slot, NULL);

	if (!slot || slot > srpt_dm_nr_slots(unit))
		return SRPT_DM_BAD_MODIFIER;
	if (!first)
		return SRPT_DM_NO_CONTROLLER;

	profile->guid = cpu_to_be64(first->ioc_guid);
	profile->vendor = cpu_to_be32(unit->vendor << 8);
	profile->device = cpu_to_be32(unit->device);
	profile->device_version = cpu_to_be16(unit->device_version);
	profile->subsystem_vendor = profile->vendor;
	profile->io_class = cpu_to_be16(SRPT_DM_IO_CLASS);
	profile->io_subclass = cpu_to_be16(SRPT_DM_IO_SUBCLASS);
	profile->protocol = cpu_to_be16(SRPT_DM_PROTOCOL);
	profile->protocol_version = cpu_to_be16(1);
	profile->queue_depth = cpu_to_be16(first->queue_depth);
	profile->read_depth = unit->read_depth;
	profile->send_size = cpu_to_be32(srpt_dm_send_size(unit->send_size));
	profile->rdma_size = cpu_to_be32(first->rdma_size);
	profile->operations = SRPT_DM_OPERATIONS;
	profile->nr_entries = srpt_dm_count(unit, pkey, slot);
	snprintf(profile->text, sizeof(profile->text), "%.63s",
		 first->label[0] ? first->label : "srpt-ng SRP target");
	return SRPT_DM_GOOD;
}

static u16 srpt_dm_entries(const struct srpt_dm_unit *unit, u16 pkey, u32 modifier,
			   struct srpt_wire_service_entry *entries)
{
	u32 slot = modifier >> 16, last = (modifier >> 8) & 0xff, first = modifier & 0xff;
	u32 i, count = srpt_dm_count(unit, pkey, slot);
	const struct srpt_dm_service *service = NULL;

	if (!slot || slot > srpt_dm_nr_slots(unit))
		return SRPT_DM_BAD_MODIFIER;
	if (!count)
		return SRPT_DM_NO_CONTROLLER;
	if (first >= count || last < first || last - first >= SRPT_DM_ENTRIES_PER_MAD)
		return SRPT_DM_BAD_MODIFIER;

	/* A range that runs past the last entry leaves the rest empty. */
	for (i = 0; i <= last && (service = srpt_dm_next(unit, pkey, slot, service)); i++) {
		if (i < first)
			continue;
		snprintf(entries->name, sizeof(entries->name), "SRP.T10:%016llx", service->id_ext);
		entries->service_id = cpu_to_be64(service->service_id);
		entries++;
	}
	return SRPT_DM_GOOD;
}

static u16 srpt_dm_get(const struct srpt_dm_unit *unit, u16 pkey, struct srpt_wire_dm_mad *mad)
{
	u32 modifier = be32_to_cpu(mad->header.modifier);

	switch (be16_to_cpu(mad->header.attr)) {
	case SRPT_DM_CLASS_PORT_INFO:
		mad->class_port_info.base_version = 1;
		mad->class_port_info.class_version = SRPT_DM_VERSION;
		mad->class_port_info.response_time = cpu_to_be32(SRPT_DM_RESPONSE_TIME);
		return SRPT_DM_GOOD;
	case SRPT_DM_UNIT_INFO:
		srpt_dm_unit_info(unit, pkey, &mad->unit_info);
		return SRPT_DM_GOOD;
	case SRPT_DM_PROFILE:
		return srpt_dm_profile(unit, pkey, modifier, &mad->profile);
	case SRPT_DM_SERVICE_ENTRIES:
		return srpt_dm_entries(unit, pkey, modifier, mad->entries);
	default:
		return SRPT_DM_BAD_ATTR;
	}
}

bool srpt_dm_answer(const struct srpt_dm_unit *unit, u16 pkey, const void *request, size_t len,
		    struct srpt_wire_dm_mad *reply)
{
	const struct srpt_wire_mad_header *header = request;
	u16 status;

	/* Answering a response could start an endless exchange. */
	if (len < sizeof(*header) || header->mgmt_class != SRPT_DM_CLASS || header->method & 0x80)
		return false;

	memset(reply, 0, sizeof(*reply));
	reply->header = *header;
	reply->header.method = SRPT_MAD_GET_RESP;

	if (header->base_version != 1 || header->class_version != SRPT_DM_VERSION)
		status = SRPT_DM_BAD_VERSION;
	else if (header->method == SRPT_MAD_GET)
		status = srpt_dm_get(unit, pkey, reply);
	else if (header->method == SRPT_MAD_SET)
		status = SRPT_DM_BAD_ATTR;
	else
		status = SRPT_DM_BAD_METHOD;
	reply->header.status = cpu_to_be16(status);
	return true;
}
