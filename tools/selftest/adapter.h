/* SPDX-License-Identifier: GPL-2.0 */
/* What a port is, and whether it can reach itself. Only a job may call these. */
#ifndef TOOLS_SELFTEST_ADAPTER_H
#define TOOLS_SELFTEST_ADAPTER_H

#include "doctor/probe.h"
#include "kernel/ports.h"

#define NR_ADAPTER_FACTS 10

/* The text of each is empty if the adapter does not say. None names the machine. */
struct adapter_facts {
	char text[NR_ADAPTER_FACTS][64];
};

const char *adapter_fact_name(size_t index);
void adapter_describe(struct adapter_facts *facts, const struct rdma_port *port);

/* An address of a RoCE or iWARP port that is not link-local, or NULL. IPv4 is preferred. */
char *adapter_address(const struct rdma_port *port);
/* Sends the port a connection request: at @address, or without one as @login_line says. */
struct probe adapter_probe_self(const struct rdma_port *port, const char *address,
				const char *login_line);

#endif
