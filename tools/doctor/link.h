/* SPDX-License-Identifier: GPL-2.0 */
/* Network interfaces, their addresses, and the RDMA port under each. */
#ifndef TOOLS_DOCTOR_LINK_H
#define TOOLS_DOCTOR_LINK_H

#include <sys/socket.h>

#include "kernel/ports.h"
#include "model/ident.h"

struct link {
	char *name;
	unsigned int flags;		/* IFF_* */
	unsigned int mtu;
	bool ipoib;
	const struct rdma_port *port;	/* NULL for none */
	VEC(struct id128) addresses;
};

struct links {
	struct link *item;
	size_t count;
};

void links_read(struct links *links, const struct rdma_ports *ports);
void links_free(struct links *links);
/* The link that has this address, or NULL. */
const struct link *link_with(const struct links *links, struct id128 address);
/* Whether it has an address that somebody configured: any but a link-local one. */
bool link_in_use(const struct link *link);
/* The types of the port's GIDs for this address, such as "RoCE v2". */
void link_gid_types(const struct link *link, struct id128 address, struct strings *types);

/* IPv4 becomes ::ffff:a.b.c.d. Returns false for any other family than the two. */
bool address_from_socket(const struct sockaddr *socket, struct id128 *address);
char *address_format(struct id128 address);

#endif
