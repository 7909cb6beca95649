/* SPDX-License-Identifier: GPL-2.0 */
/* What the machine needs before any port is tested, and after. Each runs as a job. */
#ifndef TOOLS_SELFTEST_PREPARE_H
#define TOOLS_SELFTEST_PREPARE_H

#include "kernel/ports.h"

/*
 * Waits for another self-test, removes what a killed one left, and reads the ports.
 * These return 0, or -1 with @errors.
 */
int prepare_begin(struct rdma_ports *ports, struct strings *errors);
/* Loads the drivers of both ends. */
int prepare_drivers(struct strings *errors);
/* Removes the fabric's folder if prepare_drivers() made it, so that the module can be unloaded. */
int prepare_undo(struct strings *errors);

#endif
