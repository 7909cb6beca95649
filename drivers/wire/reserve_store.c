// SPDX-License-Identifier: GPL-2.0
/*
 * A state device: a directory of serials, and a record for each. Every block is
 * stored twice, and the sound copy with the higher sequence number counts.
 *
 * A commit writes first the copy that does not count, and then the other. So a crash
 * leaves the old block or the new one. And once a commit has returned, damage to
 * either copy cannot bring back a state in which a fenced host could write.
 */

#include "srpt_record.h"
#include "crc.h"

#define SRPT_STORE_MAGIC	"SRPTNGSD"

/* No later version moves the fields up to @version, so that it is told from damage. */
struct srpt_block_header {
	char magic[8];
	__be32 crc;		/* of the rest of the block */
	__be32 len;		/* of the block, with this header */
	__be32 version;
	__be32 slot;
	__be64 sequence;
	u8 uuid[SRPT_UUID_BYTES];
	u8 reserved[16];
} __packed;

struct srpt_directory {
	char resource[SRPT_NAME_BYTES];		/* whose disks these are */
	char serials[SRPT_NR_SLOTS - 1][SRPT_NAME_BYTES];	/* from slot 1; "" if free */
} __packed;

static_assert(sizeof(struct srpt_block_header) == 64, "stored layout");
static_assert(sizeof(struct srpt_directory) == 32768, "stored layout");

static const char *const srpt_fault_texts[SRPT_NR_FAULTS] = {
	[SRPT_FAULT_NONE] = "no fault",
	[SRPT_FAULT_IO] = "I/O on the state device failed; check that it is there and writable",
	[SRPT_FAULT_BLANK] =
		"that is no state device; correct the path, or format a new one with 'srptctl cluster init'",
	[SRPT_FAULT_DAMAGED] =
		"both copies on the state device are damaged; to start again without reservations, use 'srptctl cluster forget' for a disk, or 'srptctl cluster init' for the directory",
	[SRPT_FAULT_VERSION] = "the state device has a newer format; upgrade srpt-ng",
	[SRPT_FAULT_FOREIGN] =
		"the state device has another device's or disk's record in this place; it was formatted or overwritten while in use",
	[SRPT_FAULT_TAKEN] =
		"the state device belongs to another resource; give each resource its own",
	[SRPT_FAULT_FULL] =
		"the state device has 511 disks already; free a slot with 'srptctl cluster forget'",
	[SRPT_FAULT_UNKNOWN_DISK] = "the state device has no disk with that serial",
	[SRPT_FAULT_OTHER_DEVICE] =
		"the other gateways use another state device; give all of them the same one",
	[SRPT_FAULT_STALE] =
		"the state device is stale: its record is older than one that was committed; it is a copy or a snapshot, and not the shared device",
	[SRPT_FAULT_OUTSIDER] =
		"another machine has written the record without the lock; it runs this resource too, or is in another cluster",
	[SRPT_FAULT_IN_USE] = "a gateway is serving that disk; stop the resource everywhere first",
	[SRPT_FAULT_LOCK] = "the lock manager refused a request; see the kernel's log",
};

const char *srpt_fault_text(enum srpt_fault fault)
{
	return srpt_fault_texts[fault];
}

static void *srpt_block_body(const struct srpt_store *store)
{
	return store->buffer + sizeof(struct srpt_block_header);
}

static u32 srpt_block_crc(const void *block, u32 len)
{
	u32 start = offsetof(struct srpt_block_header, len);

	return srpt_crc32(block + start, len - start);
}

static u32 srpt_copy_offset(const struct srpt_slot *slot, u32 copy)
{
	return (2 * slot->number + copy) * SRPT_COPY_BYTES;
}

/* Reads one copy into the buffer. With @any_uuid, a sound one gives the store its UUID. */
static enum srpt_fault srpt_copy_read(struct srpt_store *store, const struct srpt_slot *slot,
				      u32 copy, bool any_uuid, u64 *sequence)
{
	const struct srpt_block_header *header = store->buffer;
	u32 len;

	*sequence = 0;
	if (!store->read(store, srpt_copy_offset(slot, copy), SRPT_COPY_BYTES))
		return SRPT_FAULT_IO;
	if (memcmp(header->magic, SRPT_STORE_MAGIC, sizeof(header->magic)))
		return any_uuid ? SRPT_FAULT_BLANK : SRPT_FAULT_DAMAGED;
	len = be32_to_cpu(header->len);
	if (len < sizeof(*header) || len > SRPT_COPY_BYTES ||
	    be32_to_cpu(header->crc) != srpt_block_crc(header, len))
		return SRPT_FAULT_DAMAGED;
	if (be32_to_cpu(header->version) != SRPT_STORE_VERSION)
		return SRPT_FAULT_VERSION;
	if (any_uuid)
		memcpy(store->uuid, header->uuid, sizeof(store->uuid));
	if (be32_to_cpu(header->slot) != slot->number ||
	    memcmp(header->uuid, store->uuid, sizeof(store->uuid)))
		return SRPT_FAULT_FOREIGN;
	*sequence = be64_to_cpu(header->sequence);
	return *sequence ? SRPT_FAULT_NONE : SRPT_FAULT_DAMAGED;
}

/*
 * Leaves the copy that counts in the buffer. Only damage is passed over: any other
 * fault of one copy means that it may be the newer.
 */
static enum srpt_fault srpt_block_read(struct srpt_store *store, struct srpt_slot *slot,
				       u64 *sequence)
{
	enum srpt_fault fault = SRPT_FAULT_NONE;
	u64 found[2];
	int copy;

	for (copy = 1; copy >= 0; copy--) {
		fault = srpt_copy_read(store, slot, copy, false, &found[copy]);
		if (fault && fault != SRPT_FAULT_DAMAGED)
			return fault;
	}
	slot->best = found[1] > found[0];
	slot->uneven = found[1] != found[0];
	*sequence = found[0];
	return slot->best ? srpt_copy_read(store, slot, 1, false, sequence) : fault;
}

/* The buffer has the block's body. */
static enum srpt_fault srpt_block_write(struct srpt_store *store, const struct srpt_slot *slot,
					u64 sequence, u32 body_len)
{
	struct srpt_block_header *header = memset(store->buffer, 0, sizeof(*header));
	u32 len = sizeof(*header) + body_len;
	u32 padded = (len + SRPT_STORE_ALIGN - 1) / SRPT_STORE_ALIGN * SRPT_STORE_ALIGN;

	memset(store->buffer + len, 0, padded - len);
	memcpy(header->magic, SRPT_STORE_MAGIC, sizeof(header->magic));
	header->len = cpu_to_be32(len);
	header->version = cpu_to_be32(SRPT_STORE_VERSION);
	header->slot = cpu_to_be32(slot->number);
	header->sequence = cpu_to_be64(sequence);
	memcpy(header->uuid, store->uuid, sizeof(header->uuid));
	header->crc = cpu_to_be32(srpt_block_crc(header, len));
	if (store->write(store, srpt_copy_offset(slot, !slot->best), padded) &&
	    store->write(store, srpt_copy_offset(slot, slot->best), padded))
		return SRPT_FAULT_NONE;
	return SRPT_FAULT_IO;
}

static u32 srpt_block_body_len(const struct srpt_store *store)
{
	const struct srpt_block_header *header = store->buffer;

	return be32_to_cpu(header->len) - sizeof(*header);
}

/* The store has its new UUID. Any old records have another, so none can be taken for new. */
enum srpt_fault srpt_store_format(struct srpt_store *store)
{
	const struct srpt_slot home = {};

	memset(srpt_block_body(store), 0, sizeof(struct srpt_directory));
	return srpt_block_write(store, &home, 1, sizeof(struct srpt_directory));
}

/* Gives the store the UUID of its directory. */
enum srpt_fault srpt_store_open(struct srpt_store *store)
{
	const struct srpt_slot home = {};
	enum srpt_fault first, second;
	u64 sequence;

	first = srpt_copy_read(store, &home, 0, true, &sequence);
	if (first != SRPT_FAULT_BLANK && first != SRPT_FAULT_DAMAGED)
		return first;
	second = srpt_copy_read(store, &home, 1, true, &sequence);
	return second == SRPT_FAULT_BLANK ? first : second;
}

/* Returns the number of the slot with @serial, which for "" is a free one; or 0. */
static u32 srpt_directory_find(const struct srpt_directory *directory, const char *serial)
{
	u32 i;

	for (i = 0; i < ARRAY_SIZE(directory->serials); i++)
		if (!strncmp(directory->serials[i], serial, SRPT_NAME_BYTES))
			return i + 1;
	return 0;
}

/*
 * Two resources on one device could run on machines that share no lock, and would
 * then claim the same slot. So it belongs to one for as long as it has disks.
 */
static enum srpt_fault srpt_directory_read(struct srpt_store *store, const char *resource,
					   struct srpt_slot *home, u64 *sequence)
{
	const struct srpt_directory *directory = srpt_block_body(store);
	enum srpt_fault fault = srpt_block_read(store, home, sequence);
	u32 i;

	if (fault)
		return fault;
	if (srpt_block_body_len(store) != sizeof(*directory))
		return SRPT_FAULT_DAMAGED;
	if (strncmp(directory->resource, resource, sizeof(directory->resource)))
		for (i = 0; i < ARRAY_SIZE(directory->serials); i++)
			if (*directory->serials[i])
				return SRPT_FAULT_TAKEN;
	return SRPT_FAULT_NONE;
}

static void srpt_name_set(char *field, const char *name)
{
	memset(field, 0, SRPT_NAME_BYTES);
	memcpy(field, name, strnlen(name, SRPT_NAME_BYTES - 1));
}

static enum srpt_fault srpt_directory_set(struct srpt_store *store, const char *resource,
					  u32 number, const char *serial)
{
	struct srpt_directory *directory = srpt_block_body(store);
	struct srpt_slot home = {};
	enum srpt_fault fault;
	u64 sequence;

	fault = srpt_directory_read(store, resource, &home, &sequence);
	if (fault)
		return fault;
	srpt_name_set(directory->resource, resource);
	srpt_name_set(directory->serials[number - 1], serial);
	return srpt_block_write(store, &home, sequence + 1, sizeof(*directory));
}

/*
 * If the directory's copies differ, this makes them agree. The disk could otherwise
 * be in one alone, and start empty once that is damaged.
 */
enum srpt_fault srpt_store_find(struct srpt_store *store, const char *resource, const char *serial,
				struct srpt_slot *slot)
{
	struct srpt_slot home = {};
	enum srpt_fault fault;
	u64 sequence;

	fault = srpt_directory_read(store, resource, &home, &sequence);
	if (!fault && home.uneven)
		fault = srpt_block_write(store, &home, sequence + 1, sizeof(struct srpt_directory));
	if (fault)
		return fault;
	*slot = (struct srpt_slot){ .number = srpt_directory_find(srpt_block_body(store), serial) };
	return slot->number ? SRPT_FAULT_NONE : SRPT_FAULT_UNKNOWN_DISK;
}

/* Finds the disk's slot, or gives it one. The empty record is there before the entry is. */
enum srpt_fault srpt_store_claim(struct srpt_store *store, const char *resource, const char *serial,
				 struct srpt_slot *slot, struct srpt_record *scratch)
{
	enum srpt_fault fault = srpt_store_find(store, resource, serial, slot);

	if (fault != SRPT_FAULT_UNKNOWN_DISK)
		return fault;
	slot->number = srpt_directory_find(srpt_block_body(store), "");
	if (!slot->number)
		return SRPT_FAULT_FULL;
	memset(scratch, 0, offsetof(struct srpt_record, registrants));
	scratch->sequence = 1;
	return srpt_store_commit(store, slot, serial, scratch) ?:
	       srpt_directory_set(store, resource, slot->number, serial);
}

enum srpt_fault srpt_store_forget(struct srpt_store *store, const char *resource,
				  const char *serial)
{
	struct srpt_slot slot;

	return srpt_store_find(store, resource, serial, &slot) ?:
	       srpt_directory_set(store, resource, slot.number, "");
}

enum srpt_fault srpt_store_load(struct srpt_store *store, struct srpt_slot *slot,
				const char *serial, struct srpt_record *record)
{
	return srpt_block_read(store, slot, &record->sequence) ?:
	       srpt_record_decode(record, serial, srpt_block_body(store),
				  srpt_block_body_len(store));
}

/* The caller has raised the record's sequence number. After a fault, either record may count. */
enum srpt_fault srpt_store_commit(struct srpt_store *store, const struct srpt_slot *slot,
				  const char *serial, const struct srpt_record *record)
{
	return srpt_block_write(store, slot, record->sequence,
				srpt_record_encode(record, serial, srpt_block_body(store)));
}
