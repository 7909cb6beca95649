/* SPDX-License-Identifier: GPL-2.0 */
/* The doctor's checks. Each reads the patient, changes nothing, and adds to its report. */
#ifndef DOCTOR_DOCTOR_H
#define DOCTOR_DOCTOR_H

#include "finding.h"
#include "link.h"
#include "kernel/session.h"
#include "cmd/subject.h"

struct patient {
	struct report *report;
	struct model live;
	struct rdma_ports ports;
	struct links links;
	struct sessions sessions;
	struct records journal;
};

/* Returns 0, or -1 with @errors. The patient must be freed either way. */
int patient_read(struct patient *patient, struct report *report, struct strings *errors);
void patient_free(struct patient *patient);
/* The first enabled target that is served on @port, or NULL. */
const struct target *patient_target_on(const struct patient *patient,
				       const struct rdma_port *port);
/* A number from a file in the port's folder, or 0. */
uint64_t port_number(const struct rdma_port *port, const char *file);

void check_driver(const struct patient *patient);
void check_ports(const struct patient *patient);
void check_links(const struct patient *patient);
void check_portals(const struct patient *patient);
void check_targets(const struct patient *patient);
void check_logins(const struct patient *patient);
/* Takes a second, to see which counters rise. */
void check_counters(const struct patient *patient);

/* These return whether the port or link can carry traffic. */
bool check_port_state(const struct patient *patient, const struct rdma_port *port);
bool check_link(const struct patient *patient, const struct link *link);

/* Returns false if @address is neither an IP address, a GID nor a GUID. */
bool check_peer(const struct patient *patient, const char *address);

#endif
