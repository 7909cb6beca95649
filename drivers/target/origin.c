// SPDX-License-Identifier: GPL-2.0
/* Compares the origin of a login with an ACL's sources and a target's portals. */

#include <net/ipv6.h>

#include "target/origin.h"

/* Returns 0 if the source does not cover the peer. A closer match gets a higher rank. */
int srpt_source_rank(const struct srpt_source *source, const struct srpt_origin *origin)
{
	if (source->is_guid)
		return origin->has_path && rdma_protocol_ib(origin->ibdev, origin->port_num) &&
		       srpt_addr_to_halves(&origin->peer_gid).guid == source->guid ?
		       SRPT_RANK_SOURCE_GUID : 0;

	if ((origin->rdma_cm && srpt_subnet_covers(source, &origin->peer_ip)) ||
	    (origin->has_path && srpt_subnet_covers(source, &origin->peer_gid)))
		return source->prefix_len + 1;
	return 0;
}

/* Writes the peer's IP address or, for a login through the IB CM, its GID. */
void srpt_origin_peer(const struct srpt_origin *origin, char peer[SRPT_ADDR_BYTES])
{
	if (origin->rdma_cm)
		srpt_ip_format(peer, SRPT_ADDR_BYTES, &origin->peer_ip);
	else
		snprintf(peer, SRPT_ADDR_BYTES, SRPT_GID_FMT, &origin->peer_gid);
}

/* 0.0.0.0 and :: each stand for every address of their own family. */
bool srpt_portal_accepts(const struct srpt_portal *portal, const struct in6_addr *addr, u16 port)
{
	if (port != portal->port)
		return false;
	if (ipv6_addr_any(&portal->addr))
		return !ipv6_addr_v4mapped(addr);
	if (ipv6_addr_v4mapped(&portal->addr) && !portal->addr.s6_addr32[3])
		return ipv6_addr_v4mapped(addr);
	return ipv6_addr_equal(&portal->addr, addr);
}
