// SPDX-License-Identifier: GPL-2.0
/*
 * Data buffers: chunks that are allocated and mapped once and used many times.
 *
 * A command returns its chunks to its channel's cache. A chunk that stays unused
 * there goes to the adapter's pool, and one that stays unused in the pool is freed.
 * A busy channel therefore works from its cache alone.
 *
 * A mapping is kept only where it is free. One that needs syncing may hold bounce
 * buffers, which all devices share: commands would keep those that their own disk
 * needs. Such a chunk is mapped just while the adapter transfers it.
 *
 * A cache never has more than budget.c has allowed its lanes, and the pool frees idle
 * chunks before it grows past its limit. So the budget's ceiling is the pool's too.
 *
 * A backend may complete a read without filling the buffer. The host must not then
 * see another's data, so a chunk is zeroed whenever it passes to another session.
 */

#include <linux/mm.h>
#include <linux/shrinker.h>
#include <linux/slab.h>

#include "srpt.h"
#include "engine/pool.h"

/* A channel maps no further buffer while it has this much mapped. */
#define SRPT_MAX_MAPPED_BYTES	SZ_2M
#define SRPT_POOL_TRIM_INTERVAL	(30 * HZ)
#define SRPT_HUGE_TRIES		16

struct srpt_pool {
	struct ib_device *ibdev;
	struct shrinker *shrinker;
	struct delayed_work trim_work;

	/* Covers the fields below. */
	spinlock_t lock;
	struct srpt_pool_usage usage;
	struct srpt_chunk_stack idle[][SRPT_NR_CHUNK_CLASSES];	/* by NUMA node */
};

static u32 srpt_class_bytes(enum srpt_chunk_class class)
{
	static const u32 bytes[] = {
		[SRPT_CHUNK_PAGE] = PAGE_SIZE,
		[SRPT_CHUNK_LARGE] = SRPT_LARGE_BYTES,
		[SRPT_CHUNK_HUGE] = SRPT_HUGE_BYTES,
	};

	return bytes[class];
}

static unsigned int srpt_class_order(enum srpt_chunk_class class)
{
	return get_order(srpt_class_bytes(class));
}

static void srpt_stack_push(struct srpt_chunk_stack *stack, struct srpt_chunk *chunk)
{
	chunk->next = stack->top;
	stack->top = chunk;
	stack->count++;
}

static struct srpt_chunk *srpt_stack_pop(struct srpt_chunk_stack *stack)
{
	struct srpt_chunk *chunk = stack->top;

	if (chunk) {
		stack->top = chunk->next;
		stack->count--;
		stack->unused = min(stack->unused, stack->count);
	}
	return chunk;
}

/* Returns false if the chunk cannot stay mapped. */
static bool srpt_chunk_map_for_good(struct ib_device *ibdev, struct srpt_chunk *chunk)
{
	u32 bytes = srpt_class_bytes(chunk->class);
	struct device *dev = ibdev->dma_device;

	if (ib_uses_virt_dma(ibdev)) {
		chunk->dma = ib_dma_map_page(ibdev, sg_page(chunk->sg), 0, bytes,
					     DMA_BIDIRECTIONAL);
		return true;
	}
	/* The checker allows one mapping at a time, and the disk will make another. */
	if (IS_ENABLED(CONFIG_DMA_API_DEBUG))
		return false;
	chunk->dma = dma_map_page_attrs(dev, sg_page(chunk->sg), 0, bytes, DMA_BIDIRECTIONAL,
					DMA_ATTR_NO_WARN);
	if (dma_mapping_error(dev, chunk->dma))
		return false;
	if (!dma_need_sync(dev, chunk->dma))
		return true;
	dma_unmap_page(dev, chunk->dma, bytes, DMA_BIDIRECTIONAL);
	return false;
}

static struct srpt_chunk *srpt_chunk_alloc(struct srpt_pool *pool, enum srpt_chunk_class class,
					   int node)
{
	unsigned int order = srpt_class_order(class);
	/* Single pages will do, so a large chunk is not worth much reclaim. */
	gfp_t gfp = order ? GFP_KERNEL | __GFP_COMP | __GFP_NORETRY | __GFP_NOWARN : SRPT_GFP;
	struct srpt_chunk *chunk;
	struct page *page;

	chunk = kzalloc_node(sizeof(*chunk), SRPT_GFP, node);
	if (!chunk)
		return NULL;
	page = alloc_pages_node(node, gfp, order);
	if (!page)
		goto free_chunk;
	chunk->class = class;
	sg_init_table(chunk->sg, ARRAY_SIZE(chunk->sg));
	sg_assign_page(chunk->sg, page);
	chunk->transient = !srpt_chunk_map_for_good(pool->ibdev, chunk);
	/* So long a run of bounce buffers might never be free. */
	if (chunk->transient && class == SRPT_CHUNK_HUGE)
		goto free_pages;
	return chunk;

free_pages:
	__free_pages(page, order);
free_chunk:
	kfree(chunk);
	return NULL;
}

static void srpt_chunk_free(struct srpt_pool *pool, struct srpt_chunk *chunk)
{
	u32 bytes = srpt_class_bytes(chunk->class);

	if (!chunk->transient)
		ib_dma_unmap_page(pool->ibdev, chunk->dma, bytes, DMA_BIDIRECTIONAL);
	__free_pages(sg_page(chunk->sg), srpt_class_order(chunk->class));
	kfree(chunk);

	spin_lock(&pool->lock);
	WRITE_ONCE(pool->usage.bytes, pool->usage.bytes - bytes);
	pool->usage.frees++;
	spin_unlock(&pool->lock);
}

static struct srpt_chunk *srpt_pool_take(struct srpt_pool *pool, enum srpt_chunk_class class,
					 int node)
{
	struct srpt_chunk *chunk;

	spin_lock(&pool->lock);
	chunk = srpt_stack_pop(&pool->idle[node][class]);
	if (chunk)
		WRITE_ONCE(pool->usage.idle_bytes,
			   pool->usage.idle_bytes - srpt_class_bytes(class));
	spin_unlock(&pool->lock);
	return chunk;
}

static void srpt_pool_give(struct srpt_pool *pool, struct srpt_chunk *chunk, int node)
{
	if (READ_ONCE(pool->usage.bytes) > pool->usage.limit_bytes) {
		srpt_chunk_free(pool, chunk);
		return;
	}
	spin_lock(&pool->lock);
	srpt_stack_push(&pool->idle[node][chunk->class], chunk);
	WRITE_ONCE(pool->usage.idle_bytes,
		   pool->usage.idle_bytes + srpt_class_bytes(chunk->class));
	spin_unlock(&pool->lock);
}

/* Frees idle chunks until @pages pages have been freed, and returns how many were. */
static unsigned long srpt_pool_release(struct srpt_pool *pool, enum srpt_chunk_class class,
				       int node, unsigned long pages)
{
	struct srpt_chunk *chunk;
	unsigned long freed = 0;

	while (freed < pages && (chunk = srpt_pool_take(pool, class, node))) {
		srpt_chunk_free(pool, chunk);
		freed += 1UL << srpt_class_order(class);
		cond_resched();
	}
	return freed;
}

static unsigned long srpt_pool_shrink(struct srpt_pool *pool, unsigned long pages)
{
	unsigned long freed = 0;
	int class, node;

	for_each_node(node)
		for (class = 0; class < SRPT_NR_CHUNK_CLASSES && freed < pages; class++)
			freed += srpt_pool_release(pool, class, node, pages - freed);
	return freed;
}

/* Adds a chunk to the pool. Idle ones of another size or node make way for it at the limit. */
static struct srpt_chunk *srpt_pool_grow(struct srpt_pool *pool, enum srpt_chunk_class class,
					 int node)
{
	struct srpt_pool_usage *usage = &pool->usage;
	u32 bytes = srpt_class_bytes(class);
	struct srpt_chunk *chunk;

	spin_lock(&pool->lock);
	while (usage->bytes + bytes > usage->limit_bytes && usage->idle_bytes) {
		spin_unlock(&pool->lock);
		srpt_pool_shrink(pool, bytes >> PAGE_SHIFT);
		spin_lock(&pool->lock);
	}
	WRITE_ONCE(usage->bytes, usage->bytes + bytes);
	spin_unlock(&pool->lock);

	chunk = srpt_chunk_alloc(pool, class, node);

	spin_lock(&pool->lock);
	if (chunk)
		usage->allocations++;
	else
		WRITE_ONCE(usage->bytes, usage->bytes - bytes);
	spin_unlock(&pool->lock);
	return chunk;
}

static void srpt_pool_trim_work(struct work_struct *work)
{
	struct srpt_pool *pool = container_of(work, struct srpt_pool, trim_work.work);
	struct srpt_chunk_stack *stack;
	unsigned long unused;
	int class, node;

	for_each_node(node) {
		for (class = 0; class < SRPT_NR_CHUNK_CLASSES; class++) {
			stack = &pool->idle[node][class];
			spin_lock(&pool->lock);
			unused = stack->unused;
			stack->unused = stack->count;
			spin_unlock(&pool->lock);
			srpt_pool_release(pool, class, node, unused << srpt_class_order(class));
		}
	}
	queue_delayed_work(srpt_control_wq, &pool->trim_work, SRPT_POOL_TRIM_INTERVAL);
}

static unsigned long srpt_pool_count(struct shrinker *shrinker, struct shrink_control *control)
{
	struct srpt_pool *pool = srpt_shrinker_data(shrinker);

	return READ_ONCE(pool->usage.idle_bytes) >> PAGE_SHIFT ?: SHRINK_EMPTY;
}

static unsigned long srpt_pool_scan(struct shrinker *shrinker, struct shrink_control *control)
{
	return srpt_pool_shrink(srpt_shrinker_data(shrinker), control->nr_to_scan) ?: SHRINK_STOP;
}

struct srpt_pool *srpt_pool_create(struct ib_device *ibdev)
{
	struct srpt_pool *pool;

	pool = kzalloc(struct_size(pool, idle, nr_node_ids), GFP_KERNEL);
	if (!pool)
		return NULL;
	pool->ibdev = ibdev;
	pool->usage.limit_bytes = (u64)srpt_pool_mib << 20;
	spin_lock_init(&pool->lock);
	INIT_DELAYED_WORK(&pool->trim_work, srpt_pool_trim_work);

	pool->shrinker = srpt_shrinker_start(dev_name(&ibdev->dev), srpt_pool_count,
					     srpt_pool_scan, pool);
	if (!pool->shrinker) {
		kfree(pool);
		return NULL;
	}
	queue_delayed_work(srpt_control_wq, &pool->trim_work, SRPT_POOL_TRIM_INTERVAL);
	return pool;
}

/* Every channel's cache must have been emptied. */
void srpt_pool_destroy(struct srpt_pool *pool)
{
	cancel_delayed_work_sync(&pool->trim_work);
	srpt_shrinker_stop(pool->shrinker);
	srpt_pool_shrink(pool, ULONG_MAX);
	WARN_ON_ONCE(pool->usage.bytes);
	kfree(pool);
}

void srpt_pool_usage(struct srpt_pool *pool, struct srpt_pool_usage *usage)
{
	spin_lock(&pool->lock);
	*usage = pool->usage;
	spin_unlock(&pool->lock);
}

void srpt_cache_init(struct srpt_cache *cache, struct srpt_pool *pool, u64 owner, int node)
{
	*cache = (struct srpt_cache){
		.pool = pool,
		.ibdev = pool->ibdev,
		.owner = owner,
		.node = node,
		.huge_tries = SRPT_HUGE_TRIES,
	};
}

/* Gives the pool a cached chunk of @class. Returns false if there is none. */
static bool srpt_cache_give(struct srpt_cache *cache, enum srpt_chunk_class class)
{
	struct srpt_chunk *chunk = srpt_stack_pop(&cache->stacks[class]);

	if (!chunk)
		return false;
	cache->bytes -= srpt_class_bytes(class);
	srpt_pool_give(cache->pool, chunk, cache->node);
	return true;
}

/* Gives back the chunks that were not needed since the last call. */
void srpt_cache_trim(struct srpt_cache *cache)
{
	struct srpt_chunk_stack *stack;
	u32 unused;
	int class;

	for (class = 0; class < SRPT_NR_CHUNK_CLASSES; class++) {
		stack = &cache->stacks[class];
		for (unused = stack->unused; unused; unused--)
			srpt_cache_give(cache, class);
		stack->unused = stack->count;
	}
	cache->huge_tries = SRPT_HUGE_TRIES;
}

/* Gives back cached chunks until @bytes more would fit. Those in buffers have been paid for. */
static void srpt_cache_make_room(struct srpt_cache *cache, u32 bytes)
{
	while (cache->bytes + bytes > cache->limit)
		if (!srpt_cache_give(cache, SRPT_CHUNK_HUGE) &&
		    !srpt_cache_give(cache, SRPT_CHUNK_LARGE) &&
		    !srpt_cache_give(cache, SRPT_CHUNK_PAGE))
			return;
}

void srpt_cache_lower_limit(struct srpt_cache *cache, u64 bytes)
{
	cache->limit -= bytes;
	srpt_cache_make_room(cache, 0);
}

static noinline struct srpt_chunk *srpt_cache_refill(struct srpt_cache *cache,
						     enum srpt_chunk_class class)
{
	u32 bytes = srpt_class_bytes(class);
	struct srpt_chunk *chunk;

	srpt_cache_make_room(cache, bytes);
	chunk = srpt_pool_take(cache->pool, class, cache->node);
	if (!chunk) {
		cache->allocations++;
		chunk = srpt_pool_grow(cache->pool, class, cache->node);
	}
	if (!chunk)
		return NULL;
	cache->bytes += bytes;
	if (chunk->owner != cache->owner) {
		memset(sg_virt(chunk->sg), 0, bytes);
		chunk->owner = cache->owner;
	}
	return chunk;
}

/*
 * Large chunks do nearly as well, so between two trims a huge one may displace them only
 * a few times, and may fail only once. A mix of sizes would otherwise keep the pool busy.
 */
static noinline struct srpt_chunk *srpt_cache_refill_huge(struct srpt_cache *cache)
{
	struct srpt_chunk *chunk;

	if (!cache->huge_tries)
		return NULL;
	cache->huge_tries -= cache->bytes + SRPT_HUGE_BYTES > cache->limit;
	chunk = srpt_cache_refill(cache, SRPT_CHUNK_HUGE);
	if (!chunk)
		cache->huge_tries = 0;
	return chunk;
}

/* The best chunk for the next @len bytes. Sets SRPT_BUFFER_PAGES once large ones fail. */
static inline struct srpt_chunk *srpt_cache_take(struct srpt_cache *cache, u32 len,
						 unsigned int *flags)
{
	struct srpt_chunk_stack *stacks = cache->stacks;
	struct srpt_chunk *chunk = NULL;

	if (len > SRPT_PAGES_UP_TO && !(*flags & SRPT_BUFFER_PAGES)) {
		if (len >= SRPT_HUGE_BYTES)
			chunk = srpt_stack_pop(&stacks[SRPT_CHUNK_HUGE]) ?:
				srpt_cache_refill_huge(cache);
		chunk = chunk ?: srpt_stack_pop(&stacks[SRPT_CHUNK_LARGE]) ?:
			srpt_cache_refill(cache, SRPT_CHUNK_LARGE);
		if (likely(chunk))
			return chunk;
		*flags |= SRPT_BUFFER_PAGES;
	}
	return srpt_stack_pop(&stacks[SRPT_CHUNK_PAGE]) ?:
	       srpt_cache_refill(cache, SRPT_CHUNK_PAGE);
}

/**
 * srpt_buffer_get() - make a scatterlist of exactly @len bytes
 * @cache: where the chunks come from
 * @buf: an empty buffer; the scatterlist starts at its first chunk
 * @len: above 0
 * @flags: SRPT_BUFFER_*
 *
 * Context: may sleep, unless the cache has enough.
 * Return: 0, or -ENOMEM with @buf still empty.
 */
int srpt_buffer_get(struct srpt_cache *cache, struct srpt_buffer *buf, u32 len,
		    unsigned int flags)
{
	struct srpt_chunk *chunk, *last = NULL;

	while (len) {
		chunk = srpt_cache_take(cache, len, &flags);
		if (unlikely(!chunk)) {
			srpt_buffer_put(cache, buf);
			return -ENOMEM;
		}
		if (unlikely(flags & SRPT_BUFFER_ZEROED))
			clear_page(sg_virt(chunk->sg));

		chunk->next = NULL;
		chunk->sg->length = min(len, srpt_class_bytes(chunk->class));
		sg_mark_end(chunk->sg);
		if (last) {
			last->next = chunk;
			sg_unmark_end(last->sg);
			sg_chain(last->sg, ARRAY_SIZE(last->sg), chunk->sg);
		} else {
			buf->chunks = chunk;
		}
		last = chunk;
		buf->nents++;
		buf->transient |= chunk->transient;
		len -= chunk->sg->length;
	}
	return 0;
}

/* Ends the scatterlist after @len bytes, which is above 0. The buffer keeps all its chunks. */
void srpt_buffer_shorten(struct srpt_buffer *buf, u32 len)
{
	struct srpt_chunk *chunk = buf->chunks;

	for (buf->nents = 1; len > chunk->sg->length; buf->nents++) {
		len -= chunk->sg->length;
		chunk = chunk->next;
	}
	chunk->sg->length = len;
	sg_mark_end(chunk->sg);
}

void srpt_buffer_put(struct srpt_cache *cache, struct srpt_buffer *buf)
{
	struct srpt_chunk *chunk, *next;

	for (chunk = buf->chunks; chunk; chunk = next) {
		next = chunk->next;
		srpt_stack_push(&cache->stacks[chunk->class], chunk);
	}
	*buf = (struct srpt_buffer){};
}

static void srpt_buffer_unmap_until(struct srpt_cache *cache, const struct srpt_buffer *buf,
				    const struct srpt_chunk *end)
{
	const struct srpt_chunk *chunk;

	for (chunk = buf->chunks; chunk != end; chunk = chunk->next) {
		if (!chunk->transient)
			continue;
		dma_unmap_page(cache->ibdev->dma_device, chunk->dma, chunk->sg->length, buf->dir);
		cache->mapped_bytes -= chunk->sg->length;
	}
}

/* Maps the transient chunks. Returns -EAGAIN, with none mapped, if the caller must try later. */
int srpt_buffer_map(struct srpt_cache *cache, struct srpt_buffer *buf, enum dma_data_direction dir)
{
	struct device *dev = cache->ibdev->dma_device;
	struct srpt_chunk *chunk;

	if (cache->mapped_bytes >= SRPT_MAX_MAPPED_BYTES)
		return -EAGAIN;
	buf->dir = dir;
	for (chunk = buf->chunks; chunk; chunk = chunk->next) {
		if (!chunk->transient)
			continue;
		chunk->dma = dma_map_page_attrs(dev, sg_page(chunk->sg), 0, chunk->sg->length, dir,
						DMA_ATTR_NO_WARN);
		if (dma_mapping_error(dev, chunk->dma)) {
			srpt_buffer_unmap_until(cache, buf, chunk);
			return -EAGAIN;
		}
		cache->mapped_bytes += chunk->sg->length;
	}
	buf->mapped = true;
	return 0;
}

void srpt_buffer_unmap(struct srpt_cache *cache, struct srpt_buffer *buf)
{
	srpt_buffer_unmap_until(cache, buf, NULL);
	buf->mapped = false;
}
