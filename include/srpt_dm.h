/* SPDX-License-Identifier: GPL-2.0 */
/* Device Management: the MADs by which InfiniBand initiators find targets. */
#ifndef SRPT_DM_H
#define SRPT_DM_H

#include "srpt_types.h"

#define SRPT_DM_CLASS		0x06
#define SRPT_DM_VERSION		1
#define SRPT_DM_MAX_SLOTS	255
#define SRPT_DM_MAX_ENTRIES	255	/* per controller */
#define SRPT_DM_ENTRIES_PER_MAD	4
#define SRPT_MAX_PKEYS		16
#define SRPT_PKEY_MASK		0x7fff	/* without the membership bit */
#define SRPT_LABEL_BYTES	64

enum srpt_mad_method {
	SRPT_MAD_GET		= 0x01,
	SRPT_MAD_SET		= 0x02,
	SRPT_MAD_GET_RESP	= 0x81,
};

enum srpt_dm_attr {
	SRPT_DM_CLASS_PORT_INFO	= 0x0001,
	SRPT_DM_UNIT_INFO	= 0x0010,
	SRPT_DM_PROFILE		= 0x0011,
	SRPT_DM_SERVICE_ENTRIES	= 0x0012,
};

enum srpt_dm_status {
	SRPT_DM_GOOD		= 0x0000,
	SRPT_DM_BAD_VERSION	= 0x0004,
	SRPT_DM_BAD_METHOD	= 0x0008,
	SRPT_DM_BAD_ATTR	= 0x000c,
	SRPT_DM_BAD_MODIFIER	= 0x001c,
	SRPT_DM_NO_CONTROLLER	= 0x0100,
};

struct srpt_wire_mad_header {
	u8 base_version;
	u8 mgmt_class;
	u8 class_version;
	u8 method;
	__be16 status;
	__be16 class_specific;
	__be64 tid;
	__be16 attr;
	u8 reserved[2];
	__be32 modifier;
} __packed;

struct srpt_wire_class_port_info {
	u8 base_version;
	u8 class_version;
	__be16 capabilities;
	__be32 response_time;
} __packed;

struct srpt_wire_unit_info {
	__be16 change_id;
	u8 nr_slots;
	u8 flags;
	u8 slots[128];
} __packed;

struct srpt_wire_profile {
	__be64 guid;
	__be32 vendor;		/* in the top three bytes */
	__be32 device;
	__be16 device_version;
	u8 reserved1[2];
	__be32 subsystem_vendor;
	__be32 subsystem;
	__be16 io_class;
	__be16 io_subclass;
	__be16 protocol;
	__be16 protocol_version;
	u8 reserved2[4];
	__be16 queue_depth;
	u8 reserved3;
	u8 read_depth;
	__be32 send_size;
	__be32 rdma_size;
	u8 operations;
	u8 reserved4;
	u8 nr_entries;
	u8 reserved5[9];
	char text[64];
} __packed;

struct srpt_wire_service_entry {
	char name[40];
	__be64 service_id;
} __packed;

struct srpt_wire_dm_mad {
	struct srpt_wire_mad_header header;
	u8 reserved[40];
	union {
		u8 data[192];
		struct srpt_wire_class_port_info class_port_info;
		struct srpt_wire_unit_info unit_info;
		struct srpt_wire_profile profile;
		struct srpt_wire_service_entry entries[SRPT_DM_ENTRIES_PER_MAD];
	};
} __packed;

static_assert(sizeof(struct srpt_wire_mad_header) == 24, "MAD header");
static_assert(sizeof(struct srpt_wire_profile) == 128, "IOControllerProfile");
static_assert(sizeof(struct srpt_wire_dm_mad) == 256, "MAD");

/* A set of partitions. Empty means all. */
struct srpt_pkeys {
	u16 count;
	u16 keys[SRPT_MAX_PKEYS];
};

/*
 * One target. Targets with the same @ioc_guid share a slot, and the slot's
 * IOControllerProfile is filled from the first of them.
 */
struct srpt_dm_service {
	u64 ioc_guid;
	u64 id_ext;
	u64 service_id;
	u32 rdma_size;
	u16 queue_depth;
	u8 slot;		/* from 1 */
	struct srpt_pkeys pkeys;
	char label[SRPT_LABEL_BYTES];
};

/* What one port advertises. */
struct srpt_dm_unit {
	u32 vendor;
	u32 device;
	u32 send_size;
	u16 device_version;
	u16 change_id;
	u8 read_depth;
	u32 nr_services;
	const struct srpt_dm_service *services;
};

/* Ignores the membership bit. */
bool srpt_pkeys_contain(const struct srpt_pkeys *pkeys, u16 pkey);

/*
 * Answers the @len bytes at @request, which came through partition @pkey.
 * Returns false, with @reply undefined, if they are to get no answer.
 */
bool srpt_dm_answer(const struct srpt_dm_unit *unit, u16 pkey, const void *request, size_t len,
		    struct srpt_wire_dm_mad *reply);

#endif /* SRPT_DM_H */
