// SPDX-License-Identifier: GPL-2.0
/* Per-device resources of the data path, and the spreading of channels over CPUs. */

#include <linux/cpu.h>
#include <linux/sched/isolation.h>
#include <linux/slab.h>

#include "srpt.h"
#include "engine/adapter.h"
#include "engine/pool.h"
#include "engine/rq.h"

#define SRPT_MIN_SHARED_RQ	8U
/* A channel's credits must fit its shared queue, so the buffers are not divided any finer. */
#define SRPT_GOOD_SHARED_RQ	(SRPT_MAX_CREDITS + SRPT_REPOST_BATCH)

int srpt_adapter_init(struct srpt_adapter *adapter, struct ib_device *ibdev, bool inline_sends)
{
	int ret = -ENOMEM;

	adapter->ibdev = ibdev;
	adapter->inline_sends = inline_sends;
	adapter->nr_vectors = clamp_t(int, ibdev->num_comp_vectors, 1, nr_cpu_ids);
	adapter->nr_shared = clamp(srpt_srq_size / SRPT_GOOD_SHARED_RQ, 1U, adapter->nr_vectors);
	mutex_init(&adapter->lock);

	adapter->load = kcalloc(nr_cpu_ids, sizeof(*adapter->load), GFP_KERNEL);
	adapter->shared = kcalloc(adapter->nr_shared, sizeof(*adapter->shared), GFP_KERNEL);
	if (!adapter->load || !adapter->shared)
		goto free_arrays;
	adapter->pd = ib_alloc_pd(ibdev, 0);
	if (IS_ERR(adapter->pd)) {
		ret = PTR_ERR(adapter->pd);
		goto free_arrays;
	}
	adapter->pool = srpt_pool_create(ibdev);
	if (!adapter->pool)
		goto free_pd;
	srpt_budget_init(&adapter->budget, (u64)srpt_pool_mib << 20);
	return 0;

free_pd:
	ib_dealloc_pd(adapter->pd);
free_arrays:
	kfree(adapter->shared);
	kfree(adapter->load);
	return ret;
}

void srpt_adapter_free(struct srpt_adapter *adapter)
{
	srpt_budget_exit(&adapter->budget);
	srpt_pool_destroy(adapter->pool);
	ib_dealloc_pd(adapter->pd);
	kfree(adapter->shared);
	kfree(adapter->load);
}

/* Whether isolcpus or nohz_full has set the CPU aside. */
static bool srpt_cpu_isolated(int cpu)
{
	return !housekeeping_test_cpu(cpu, HK_TYPE_DOMAIN) ||
	       !housekeeping_test_cpu(cpu, HK_TYPE_TICK);
}

/* The lower the better. A CPU that was not chosen is used only if none that was is online. */
static int srpt_cpu_rank(int cpu, const struct srpt_cpus *allowed)
{
	u32 i;

	for (i = 0; i < allowed->count; i++)
		if (cpu >= allowed->list[i].first && cpu <= allowed->list[i].last)
			return 0;
	return srpt_cpu_isolated(cpu) ? 2 : 1;
}

static void srpt_affinity_find_helpers(struct srpt_affinity *affinity,
				       const struct srpt_cpus *allowed)
{
	int cpu, rank = srpt_cpu_rank(affinity->cpu, allowed);

	for_each_cpu_wrap(cpu, cpu_online_mask, affinity->cpu)
		if (affinity->nr_helpers < SRPT_MAX_HELPERS && cpu != affinity->cpu &&
		    cpu_to_node(cpu) == cpu_to_node(affinity->cpu) &&
		    srpt_cpu_rank(cpu, allowed) == rank)
			affinity->helpers[affinity->nr_helpers++] = cpu;
}

/*
 * Picks the least-loaded CPU and its completion vector. CPUs are ordered by NUMA
 * distance from the adapter, which is how most drivers assign them to vectors.
 */
void srpt_affinity_get(struct srpt_adapter *adapter, const struct srpt_cpus *allowed,
		       struct srpt_affinity *affinity)
{
	struct device *parent = adapter->ibdev->dev.parent;
	int node = parent ? dev_to_node(parent) : NUMA_NO_NODE;
	int cpu, rank, best_rank = INT_MAX;
	unsigned int i;

	mutex_lock(&adapter->lock);
	cpus_read_lock();
	for (i = 0; i < num_online_cpus(); i++) {
		cpu = cpumask_local_spread(i, node);
		rank = srpt_cpu_rank(cpu, allowed);
		if (rank > best_rank ||
		    (rank == best_rank && adapter->load[cpu] >= adapter->load[affinity->cpu]))
			continue;
		*affinity = (struct srpt_affinity){ .cpu = cpu, .vector = i % adapter->nr_vectors };
		best_rank = rank;
	}
	srpt_affinity_find_helpers(affinity, allowed);
	cpus_read_unlock();
	adapter->load[affinity->cpu]++;
	mutex_unlock(&adapter->lock);
}

void srpt_affinity_put(struct srpt_adapter *adapter, const struct srpt_affinity *affinity)
{
	mutex_lock(&adapter->lock);
	adapter->load[affinity->cpu]--;
	mutex_unlock(&adapter->lock);
}

static struct srpt_rq **srpt_shared_rq_slot(struct srpt_adapter *adapter,
					    const struct srpt_affinity *affinity)
{
	return &adapter->shared[affinity->vector % adapter->nr_shared];
}

/* Returns NULL if no shared queue can be had. The caller then makes one of its own. */
struct srpt_rq *srpt_shared_rq_get(struct srpt_adapter *adapter,
				   const struct srpt_affinity *affinity)
{
	const struct ib_device_attr *attrs = &adapter->ibdev->attrs;
	u32 size = max(srpt_srq_size / adapter->nr_shared, SRPT_MIN_SHARED_RQ);
	struct srpt_rq *rq, **slot = srpt_shared_rq_slot(adapter, affinity);

	if (attrs->max_srq <= 0 || attrs->max_srq_wr < (int)SRPT_MIN_SHARED_RQ)
		return NULL;

	mutex_lock(&adapter->lock);
	rq = *slot;
	/* A queue that has failed lasts until its channels are gone, but gets no new ones. */
	if (!rq || READ_ONCE(rq->failed))
		rq = srpt_rq_create_shared(adapter->pd, min_t(u32, size, attrs->max_srq_wr),
					   srpt_max_req_size, cpu_to_node(affinity->cpu));
	if (rq)
		rq->users++;
	*slot = rq;
	mutex_unlock(&adapter->lock);
	return rq;
}

/*
 * @damaged means that the user's CQ overflowed. The receive completions that it
 * lost will never return their buffers, so new channels get a new queue.
 */
void srpt_shared_rq_put(struct srpt_adapter *adapter, const struct srpt_affinity *affinity,
			struct srpt_rq *rq, bool damaged)
{
	struct srpt_rq **slot = srpt_shared_rq_slot(adapter, affinity);
	bool last;

	mutex_lock(&adapter->lock);
	last = !--rq->users;
	if ((last || damaged) && *slot == rq)
		*slot = NULL;
	mutex_unlock(&adapter->lock);
	if (last)
		srpt_rq_destroy(rq);
}
