/* SPDX-License-Identifier: GPL-2.0 */
/* The machine's RDMA ports, from sysfs.  Needs neither root nor the driver. */
#ifndef CONFIGFS_KERNEL_PORTS_H
#define CONFIGFS_KERNEL_PORTS_H

#include "util/base.h"

enum rdma_link {
	LINK_INFINIBAND,
	LINK_ROCE,
	LINK_IWARP,
};

struct rdma_port {
	char *name;			/* "mlx5_0:1" */
	char *device;
	unsigned int number;
	char *dir;			/* its sysfs folder, for sys_read() */
	enum rdma_link link;
	char *state;			/* down, init, armed, active or unknown */
	uint8_t gid[16];		/* the first in its table */
	uint64_t guid;			/* the low half of @gid */
	uint64_t node_guid;
	char *netdev;			/* NULL on InfiniBand */
};

struct rdma_ports {
	struct rdma_port *item;
	size_t count;
};

/* Lists them in name order; none if the RDMA core is not loaded. */
void rdma_ports_read(struct rdma_ports *ports);
void rdma_ports_free(struct rdma_ports *ports);
/* Whether @text, which is a GUID, a GID or a name, stands for @port. */
bool rdma_port_matches(const struct rdma_port *port, const char *text);
/* "infiniband", "roce" or "iwarp" */
const char *rdma_link_name(enum rdma_link link);

#endif
