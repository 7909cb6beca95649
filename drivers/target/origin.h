/* SPDX-License-Identifier: GPL-2.0 */
/* Where a login comes from, and which sources and portals match that. */
#ifndef SRPT_ORIGIN_H
#define SRPT_ORIGIN_H

#include <rdma/ib_verbs.h>

#include "srpt_attrs.h"

#define SRPT_PORT_NAME_BYTES	(IB_DEVICE_NAME_MAX + 4)
#define SRPT_GID_FMT		"%pI6"

static_assert(SRPT_DEVICE_NAME_BYTES == IB_DEVICE_NAME_MAX);

/* The peer of a login, and the local port that it came through. IPv4 addresses are IPv6-mapped. */
struct srpt_origin {
	struct ib_device *ibdev;
	u32 port_num;
	bool rdma_cm;		/* @peer_ip, @local_ip and @local_port are valid */
	bool has_path;		/* @peer_gid and @pkey are valid */
	u16 pkey;
	u16 local_port;
	struct in6_addr peer_gid;
	struct in6_addr peer_ip;
	struct in6_addr local_ip;
};

/* A source that names the peer's GUID ranks above a prefix of any length. */
#define SRPT_RANK_SOURCE_GUID	130

int srpt_source_rank(const struct srpt_source *source, const struct srpt_origin *origin);
bool srpt_portal_accepts(const struct srpt_portal *portal, const struct in6_addr *addr, u16 port);
void srpt_origin_peer(const struct srpt_origin *origin, char peer[SRPT_ADDR_BYTES]);

#endif /* SRPT_ORIGIN_H */
