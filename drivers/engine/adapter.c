// SPDX-License-Identifier: GPL-2.0
/* Per-device resources of the data path, and the spreading of channels over CPUs. */

#include <linux/cpumask.h>
#include <linux/slab.h>

#include "srpt.h"
#include "engine/adapter.h"
#include "engine/pool.h"
#include "engine/rq.h"

#define SRPT_MIN_SHARED_RQ	8U

int srpt_adapter_init(struct srpt_adapter *adapter, struct ib_device *ibdev)
{
	int ret = -ENOMEM;

	adapter->ibdev = ibdev;
	adapter->nr_cpus = num_online_cpus();
	adapter->nr_vectors = clamp_t(int, ibdev->num_comp_vectors, 1, adapter->nr_cpus);
	mutex_init(&adapter->lock);

	adapter->load = kcalloc(adapter->nr_cpus, sizeof(*adapter->load), GFP_KERNEL);
	adapter->shared = kcalloc(adapter->nr_vectors, sizeof(*adapter->shared), GFP_KERNEL);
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

/*
 * Picks the least-loaded CPU and its completion vector. CPUs are ordered by NUMA
 * distance from the adapter, which is how most drivers assign them to vectors.
 */
void srpt_affinity_get(struct srpt_adapter *adapter, struct srpt_affinity *affinity)
{
	struct device *parent = adapter->ibdev->dev.parent;
	unsigned int i, best = 0;

	mutex_lock(&adapter->lock);
	for (i = 1; i < adapter->nr_cpus; i++)
		if (adapter->load[i] < adapter->load[best])
			best = i;
	adapter->load[best]++;
	mutex_unlock(&adapter->lock);

	affinity->index = best;
	affinity->vector = best % adapter->nr_vectors;
	affinity->cpu = cpumask_local_spread(best, parent ? dev_to_node(parent) : NUMA_NO_NODE);
}

void srpt_affinity_put(struct srpt_adapter *adapter, const struct srpt_affinity *affinity)
{
	mutex_lock(&adapter->lock);
	adapter->load[affinity->index]--;
	mutex_unlock(&adapter->lock);
}

/* Returns NULL if no shared queue can be had. The caller then makes one of its own. */
struct srpt_rq *srpt_shared_rq_get(struct srpt_adapter *adapter,
				   const struct srpt_affinity *affinity)
{
	const struct ib_device_attr *attrs = &adapter->ibdev->attrs;
	u32 size = max(srpt_srq_size / adapter->nr_vectors, SRPT_MIN_SHARED_RQ);
	struct srpt_rq *rq;

	if (attrs->max_srq <= 0 || attrs->max_srq_wr < (int)SRPT_MIN_SHARED_RQ)
		return NULL;

	mutex_lock(&adapter->lock);
	rq = adapter->shared[affinity->vector] ?:
	     srpt_rq_create_shared(adapter->pd, min_t(u32, size, attrs->max_srq_wr),
				   srpt_max_req_size, cpu_to_node(affinity->cpu));
	if (rq)
		rq->users++;
	adapter->shared[affinity->vector] = rq;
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
	bool last;

	mutex_lock(&adapter->lock);
	last = !--rq->users;
	if ((last || damaged) && adapter->shared[affinity->vector] == rq)
		adapter->shared[affinity->vector] = NULL;
	mutex_unlock(&adapter->lock);
	if (last)
		srpt_rq_destroy(rq);
}
