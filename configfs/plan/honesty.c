// SPDX-License-Identifier: GPL-2.0
/* Compares what a backstore's settings promise to hosts with what its storage does. */
#include <inttypes.h>

#include "kernel/storage.h"
#include "plan/honesty.h"

/* A file takes I/O of any size through the page cache, but direct I/O only in device blocks. */
static uint64_t smallest_io_bytes(const struct backstore *b)
{
	__autofree char *text = NULL;

	if (b->storage.dev && (!b->storage.inode || b->async))
		text = device_read(b->storage.dev, "queue/logical_block_size");
	return text ? strtoull(text, NULL, 10) : 0;
}

char *false_setting(const struct backstore *b)
{
	const char *block_size = attrs_get(&b->attrs, "block_size");
	uint64_t smallest = block_size || b->async ? smallest_io_bytes(b) : 0;
	/* By default LIO gives a block device its own block size, and a file 512 bytes. */
	uint64_t claimed = b->storage.inode ? SECTOR_BYTES : smallest;

	if (b->buffered && str_eq(attrs_get(&b->attrs, "emulate_write_cache"), "0"))
		return xstrdup("it is buffered but claims to have no write cache, so hosts would never flush it and a power cut would lose their writes; leave out emulate_write_cache, or buffered");
	if (block_size)
		claimed = strtoull(block_size, NULL, 10);
	if (claimed < smallest)
		return xasprintf("block_size %" PRIu64 " is below the device's %" PRIu64
				 ", so small reads and writes would fail; set block_size to %"
				 PRIu64 "%s",
				 claimed, smallest, smallest,
				 b->storage.inode ? ", or leave out async" : "");
	return NULL;
}
