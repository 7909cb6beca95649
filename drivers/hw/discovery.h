/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_DISCOVERY_H
#define SRPT_DISCOVERY_H

#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <rdma/ib_verbs.h>

#include "srpt_dm.h"

/* Device Management on one port. Changed under srpt_mutex. */
struct srpt_discovery {
	struct ib_device *ibdev;
	u32 port_num;
	struct ib_mad_agent *agent;	/* NULL while the port has no target */
	bool unavailable;
	struct delayed_work announce;
	atomic_t replies;		/* posted, and not yet completed */

	/* Taken to change @unit, and by the MAD handler to read it. */
	struct mutex lock;
	struct srpt_dm_unit unit;
};

void srpt_discovery_init(struct srpt_discovery *discovery, struct ib_device *ibdev, u32 port_num);
void srpt_discovery_set(struct srpt_discovery *discovery, struct srpt_dm_service *services,
			u32 nr_services);
void srpt_discovery_stop(struct srpt_discovery *discovery);
const char *srpt_discovery_state(const struct srpt_discovery *discovery);

#endif /* SRPT_DISCOVERY_H */
