/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_POOL_H
#define SRPT_POOL_H

#include <linux/scatterlist.h>
#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

#define SRPT_LARGE_BYTES	ALIGN(SZ_64K, PAGE_SIZE)
#define SRPT_HUGE_BYTES		ALIGN(SZ_256K, PAGE_SIZE)
/* Up to this many bytes are cheaper as single pages than as a large chunk. */
#define SRPT_PAGES_UP_TO	(2 * PAGE_SIZE)

/*
 * What a buffer is charged. A large one pays for a small one too. A cache can then keep
 * the chunks of both, and a mix of sizes does not trade them with the pool all the time.
 */
#define SRPT_BUFFER_COST(len) \
	((len) <= SRPT_PAGES_UP_TO ? round_up(len, PAGE_SIZE) : \
				     round_up(len, SRPT_LARGE_BYTES) + SRPT_PAGES_UP_TO)

enum srpt_chunk_class {
	SRPT_CHUNK_PAGE,
	SRPT_CHUNK_LARGE,
	SRPT_CHUNK_HUGE,	/* used only where it is filled, and never transient */
	SRPT_NR_CHUNK_CLASSES
};

/* Pages that stay mapped for the adapter for as long as the chunk exists, if they can. */
struct srpt_chunk {
	/* The data, and a chain entry to the next chunk, so that no sg_table is needed. */
	struct scatterlist sg[2];
	struct srpt_chunk *next;
	u64 dma;
	/* The only session whose data it can hold, or 0 if its contents are unknown. */
	u64 owner;
	enum srpt_chunk_class class;
	bool transient;		/* It is mapped only during a transfer. */
};

struct srpt_chunk_stack {
	struct srpt_chunk *top;
	u32 count;
	/* The lowest @count since the last trim, which is how many were not needed. */
	u32 unused;
};

/* One command's data. */
struct srpt_buffer {
	struct srpt_chunk *chunks;
	u32 nents;
	bool transient;		/* Some of its chunks are. */
	bool mapped;		/* Those are mapped now, for @dir. */
	enum dma_data_direction dir;
};

/* A channel's own chunks, used under its engine's lock and no other. */
struct srpt_cache {
	struct srpt_chunk_stack stacks[SRPT_NR_CHUNK_CLASSES];
	struct srpt_pool *pool;
	struct ib_device *ibdev;
	u64 owner;
	u64 bytes;		/* of its chunks, in buffers or not */
	u64 limit;		/* on @bytes: the sum of its lanes' allowances */
	u64 mapped_bytes;	/* of its transient chunks */
	u64 allocations;
	int node;
	u32 huge_tries;		/* left until the next trim; see srpt_cache_refill_huge() */
};

struct srpt_pool_usage {
	u64 bytes;
	u64 idle_bytes;
	u64 limit_bytes;
	u64 allocations;
	u64 frees;
};

#define SRPT_BUFFER_PAGES	BIT(0)	/* one page for each entry */
#define SRPT_BUFFER_ZEROED	BIT(1)	/* with SRPT_BUFFER_PAGES only */

struct srpt_pool *srpt_pool_create(struct ib_device *ibdev);
void srpt_pool_destroy(struct srpt_pool *pool);
void srpt_pool_usage(struct srpt_pool *pool, struct srpt_pool_usage *usage);

void srpt_cache_init(struct srpt_cache *cache, struct srpt_pool *pool, u64 owner, int node);
void srpt_cache_trim(struct srpt_cache *cache);
void srpt_cache_lower_limit(struct srpt_cache *cache, u64 bytes);

int srpt_buffer_get(struct srpt_cache *cache, struct srpt_buffer *buf, u32 len,
		    unsigned int flags);
void srpt_buffer_shorten(struct srpt_buffer *buf, u32 len);
void srpt_buffer_put(struct srpt_cache *cache, struct srpt_buffer *buf);
int srpt_buffer_map(struct srpt_cache *cache, struct srpt_buffer *buf,
		    enum dma_data_direction dir);
void srpt_buffer_unmap(struct srpt_cache *cache, struct srpt_buffer *buf);

#endif /* SRPT_POOL_H */
