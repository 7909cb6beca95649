/* SPDX-License-Identifier: GPL-2.0 */
/* A state device in memory, for the tests and the fuzzer of its format. */
#ifndef SELFTESTS_RAM_STORE_H
#define SELFTESTS_RAM_STORE_H

#include "srpt_reserve.h"

#define RAM_SLOTS	3
#define RAM_BYTES	(RAM_SLOTS * 2 * SRPT_COPY_BYTES)

struct ram_store {
	struct srpt_store store;
	u8 *medium;		/* RAM_BYTES; what lies beyond reads as zeroes */
	/* If not 0, the write with this number stops after @torn_bytes, and all later ones fail. */
	u32 last_write;
	u32 torn_bytes;
	u32 nr_writes;
	u8 buffer[SRPT_COPY_BYTES];
};

static inline bool ram_read(struct srpt_store *store, u32 offset, u32 len)
{
	if (offset < RAM_BYTES)
		memcpy(store->buffer, ((struct ram_store *)store)->medium + offset, len);
	else
		memset(store->buffer, 0, len);
	return true;
}

static inline bool ram_write(struct srpt_store *store, u32 offset, u32 len)
{
	struct ram_store *ram = (struct ram_store *)store;
	bool fails = ++ram->nr_writes >= ram->last_write && ram->last_write;

	assert(!(len % SRPT_STORE_ALIGN) && offset + len <= SRPT_STORE_BYTES);
	if (fails && ram->torn_bytes < len)
		len = ram->torn_bytes;
	if (offset < RAM_BYTES && (!fails || ram->nr_writes == ram->last_write))
		memcpy(ram->medium + offset, store->buffer, len);
	return !fails;
}

static inline struct srpt_store *ram_store_init(struct ram_store *ram, u8 *medium)
{
	ram->store = (struct srpt_store){ ram_read, ram_write, ram->buffer, {} };
	ram->medium = medium;
	ram->last_write = 0;
	ram->nr_writes = 0;
	return &ram->store;
}

#endif
