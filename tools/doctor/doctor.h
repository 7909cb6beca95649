/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The checks of "srptctl doctor". Each reads a struct machine, changes nothing,
 * and adds to its report.
 */
#ifndef TOOLS_DOCTOR_DOCTOR_H
#define TOOLS_DOCTOR_DOCTOR_H

#include "cmd/target_query.h"
#include "finding.h"
#include "kernel/session.h"
#include "link.h"

struct machine {
	struct report *report;
	struct model live;
	struct rdma_ports ports;
	struct links links;
	struct sessions sessions;
	struct records journal;
};

/* Returns 0, or -1 with @errors. The machine must be freed either way. */
int machine_read(struct machine *machine, struct report *report, struct strings *errors);
void machine_free(struct machine *machine);
/* The first enabled target that is served on @port, or NULL. */
const struct target *machine_target_on(const struct machine *machine,
				       const struct rdma_port *port);
/* A number from a file in the port's folder, or 0. */
uint64_t port_number(const struct rdma_port *port, const char *file);

/* Returns whether SCST's module stands in the place of ours. */
bool check_scst(const struct machine *machine);
void check_driver(const struct machine *machine);
void check_ports(const struct machine *machine);
void check_links(const struct machine *machine);
void check_portals(const struct machine *machine);
void check_disks(const struct machine *machine);
void check_shared_disks(const struct machine *machine);
void check_cluster(const struct machine *machine);
void check_saved(const struct machine *machine);
void check_names(const struct machine *machine);
void check_targets(const struct machine *machine);
void check_logins(const struct machine *machine);
/* Takes a second, to see which counters rise. */
void check_counters(const struct machine *machine);

/* These return whether the port or link can carry traffic. */
bool check_port_state(const struct machine *machine, const struct rdma_port *port);
bool check_link(const struct machine *machine, const struct link *link);

/* Returns false if @address is neither an IP address, a GID nor a GUID. */
bool check_peer(const struct machine *machine, const char *address);

#endif
