/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_LOCAL_ADDR_H
#define SRPT_LOCAL_ADDR_H

#include "srpt_address.h"

struct srpt_local_addr {
	struct in6_addr addr;
	int ifindex;
	bool located;			/* It is on an RDMA port, which @port names. */
	struct srpt_port_ref port;
};

/* The machine's IP addresses. */
struct srpt_local_addrs {
	unsigned int room;
	unsigned int count;	/* exceeds @room if some did not fit */
	struct srpt_local_addr list[];
};

struct srpt_local_addrs *srpt_local_addrs_get(void);

#endif /* SRPT_LOCAL_ADDR_H */
