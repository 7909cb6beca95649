/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the gateways of a shared disk must agree on, and how a state device stores
 * it. Documentation/state-device.rst has the layout. The code is pure, and is the
 * same in the module, in srptctl and in the tests.
 */
#ifndef SRPT_RECORD_H
#define SRPT_RECORD_H

#include "srpt_wire.h"

#define SRPT_STORE_VERSION	1
#define SRPT_STORE_BYTES	(64U << 20)
/* A slot has two copies of a block. Slot 0 has the directory, and each other a disk's record. */
#define SRPT_COPY_BYTES		(64U << 10)
#define SRPT_NR_SLOTS		(SRPT_STORE_BYTES / (2 * SRPT_COPY_BYTES))
/* Reads and writes are multiples of this, which is the largest block size that works. */
#define SRPT_STORE_ALIGN	4096U

#define SRPT_UUID_BYTES		16
/* For the name of a resource or a gateway, or a serial, with its NUL. */
#define SRPT_NAME_BYTES		64
/* A serial is part of the names of the disk's locks, which have 64 bytes at most. */
#define SRPT_MAX_SHARED_SERIAL	56
#define SRPT_MAX_RECORD_PORTS	32U
#define SRPT_MAX_REGISTRANTS	1024U

/* An I_T nexus. The ACL is part of it, so a host that merely claims a port ID gains nothing. */
struct srpt_nexus_id {
	struct srpt_port_id initiator;
	u32 acl;		/* srpt_name_digest() of the ACL's name */
	u16 port;		/* the target's port_number */
};

/* What another host's command can do to a nexus. The first three are unit attentions. */
enum srpt_notice {
	SRPT_NOTICE_CLEARED,
	SRPT_NOTICE_RELEASED,
	SRPT_NOTICE_PREEMPTED,
	SRPT_NOTICE_ABORTED,
	SRPT_NR_NOTICES
};

/* It outlives its registration, until the room is needed, so that its gateway sees its notices. */
struct srpt_registrant {
	struct srpt_nexus_id id;
	u64 key;			/* 0 if it is not registered */
	/* Each gets a new value, never 0, whenever that happens to the nexus. */
	u32 notices[SRPT_NR_NOTICES];
};

/* A target port. Its number is both its relative port ID and its ALUA group's ID. */
struct srpt_record_port {
	u16 number;
	bool online;
	u32 node_id;			/* its gateway's in the DLM, or 0 */
	char node[SRPT_NAME_BYTES];
};

/* SPC's types of persistent reservation, and one for RESERVE(6) and (10). */
enum srpt_reservation {
	SRPT_UNRESERVED = 0,
	SRPT_WRITE_EXCLUSIVE = 1,
	SRPT_EXCLUSIVE_ACCESS = 3,
	SRPT_WRITE_EXCLUSIVE_REGISTRANTS = 5,
	SRPT_EXCLUSIVE_ACCESS_REGISTRANTS = 6,
	SRPT_WRITE_EXCLUSIVE_ALL = 7,
	SRPT_EXCLUSIVE_ACCESS_ALL = 8,
	SRPT_RESERVE_6 = 16,
};

struct srpt_record {
	u64 sequence;			/* rises with each commit */
	u32 generation;			/* SPC's PRgeneration */
	u32 resets;			/* how many LUN RESETs there have been */
	enum srpt_reservation type;
	/* All zero if there is no reservation, or if all registrants hold it. */
	struct srpt_nexus_id holder;
	char preferred[SRPT_NAME_BYTES];	/* the gateway that hosts should use, or "" */
	u32 nr_ports;
	u32 nr_registrants;
	struct srpt_record_port ports[SRPT_MAX_RECORD_PORTS];		/* by rising number */
	struct srpt_registrant registrants[SRPT_MAX_REGISTRANTS];	/* oldest first */
};

/* Why a shared disk cannot be served. */
enum srpt_fault {
	SRPT_FAULT_NONE,
	SRPT_FAULT_IO,
	SRPT_FAULT_BLANK,
	SRPT_FAULT_DAMAGED,
	SRPT_FAULT_VERSION,
	SRPT_FAULT_FOREIGN,
	SRPT_FAULT_TAKEN,
	SRPT_FAULT_FULL,
	SRPT_FAULT_UNKNOWN_DISK,
	SRPT_FAULT_OTHER_DEVICE,
	SRPT_FAULT_STALE,
	SRPT_FAULT_OUTSIDER,
	SRPT_FAULT_IN_USE,
	SRPT_FAULT_LOCK,
	SRPT_NR_FAULTS
};

/* A state device. Its user runs one call at a time, since all of them use @buffer. */
struct srpt_store {
	/* These move the first @len bytes of @buffer. A write is durable when it returns. */
	bool (*read)(struct srpt_store *store, u32 offset, u32 len);
	bool (*write)(struct srpt_store *store, u32 offset, u32 len);
	void *buffer;			/* SRPT_COPY_BYTES */
	u8 uuid[SRPT_UUID_BYTES];
};

/* A slot, and what the last read found in it. */
struct srpt_slot {
	u32 number;
	u32 best;		/* the copy that counts, and so must be overwritten last */
	bool uneven;		/* The other is older or damaged. */
};

/* reserve_record.c */
u32 srpt_name_digest(const char *name);
bool srpt_name_is_valid(const char *name, size_t max_len);
void srpt_record_copy(struct srpt_record *copy, const struct srpt_record *record);
u32 srpt_record_encode(const struct srpt_record *record, const char *serial, void *body);
enum srpt_fault srpt_record_decode(struct srpt_record *record, const char *serial,
				   const void *body, u32 len);

/* reserve_store.c */
const char *srpt_fault_text(enum srpt_fault fault);
enum srpt_fault srpt_store_format(struct srpt_store *store);
enum srpt_fault srpt_store_open(struct srpt_store *store);
/* The caller of these three holds the directory's lock. */
enum srpt_fault srpt_store_find(struct srpt_store *store, const char *resource, const char *serial,
				struct srpt_slot *slot);
enum srpt_fault srpt_store_claim(struct srpt_store *store, const char *resource, const char *serial,
				 struct srpt_slot *slot, struct srpt_record *scratch);
enum srpt_fault srpt_store_forget(struct srpt_store *store, const char *resource,
				  const char *serial);
/* The caller of these two holds the disk's gate. A commit must follow a load. */
enum srpt_fault srpt_store_load(struct srpt_store *store, struct srpt_slot *slot,
				const char *serial, struct srpt_record *record);
enum srpt_fault srpt_store_commit(struct srpt_store *store, const struct srpt_slot *slot,
				  const char *serial, const struct srpt_record *record);

static inline bool srpt_nexus_equal(const struct srpt_nexus_id *a, const struct srpt_nexus_id *b)
{
	return srpt_port_id_equal(a->initiator, b->initiator) && a->acl == b->acl &&
	       a->port == b->port;
}

#endif /* SRPT_RECORD_H */
