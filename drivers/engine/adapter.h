/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_ADAPTER_H
#define SRPT_ADAPTER_H

#include <rdma/ib_verbs.h>

#include "srpt_attrs.h"
#include "engine/budget.h"

/* What the engines on one RDMA device share. */
struct srpt_adapter {
	struct ib_device *ibdev;
	struct ib_pd *pd;
	struct srpt_pool *pool;
	struct srpt_budget budget;
	unsigned int nr_vectors;
	unsigned int nr_shared;		/* how many shared receive queues it may have */
	bool inline_sends;

	/* Covers the two arrays, and the user counts of the shared receive queues. */
	struct mutex lock;
	unsigned int *load;		/* engines, by CPU */
	struct srpt_rq **shared;	/* made on first use */
};

#define SRPT_MAX_HELPERS	7

/* The CPU that an engine runs on, and the completion vector of its CQ. */
struct srpt_affinity {
	unsigned int vector;
	int cpu;
	/* Other CPUs of its node, which may share the work of a backend. */
	unsigned int nr_helpers;
	int helpers[SRPT_MAX_HELPERS];
};

int srpt_adapter_init(struct srpt_adapter *adapter, struct ib_device *ibdev, bool inline_sends);
void srpt_adapter_free(struct srpt_adapter *adapter);

void srpt_affinity_get(struct srpt_adapter *adapter, const struct srpt_cpus *allowed,
		       struct srpt_affinity *affinity);
void srpt_affinity_put(struct srpt_adapter *adapter, const struct srpt_affinity *affinity);

struct srpt_rq *srpt_shared_rq_get(struct srpt_adapter *adapter,
				   const struct srpt_affinity *affinity);
void srpt_shared_rq_put(struct srpt_adapter *adapter, const struct srpt_affinity *affinity,
			struct srpt_rq *rq, bool damaged);

#endif /* SRPT_ADAPTER_H */
