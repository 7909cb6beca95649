/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Asks a peer's connection manager for a service that nobody offers. Its refusal
 * proves that RDMA packets get there and back, and needs nothing set up there.
 */
#ifndef TOOLS_DOCTOR_PROBE_H
#define TOOLS_DOCTOR_PROBE_H

#include <sys/socket.h>

#include "model/ident.h"

#define PROBE_SECONDS	5

/* The last stage that a probe reached. */
enum probe_stage {
	PROBE_LOCAL,		/* this host cannot send one */
	PROBE_ADDRESS,
	PROBE_ROUTE,
	PROBE_REQUEST,
	PROBE_ANSWERED,
};

struct probe {
	enum probe_stage stage;
	int error;		/* why it got no further */
};

struct probe probe_ip(const struct sockaddr_storage *source, const struct sockaddr_storage *peer);
struct probe probe_gid(struct id128 source, struct id128 peer, uint16_t pkey);

#endif
