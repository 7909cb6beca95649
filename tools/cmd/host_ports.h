/* SPDX-License-Identifier: GPL-2.0 */
/* Giving a named host more ports, or others. */
#ifndef TOOLS_CMD_HOST_PORTS_H
#define TOOLS_CMD_HOST_PORTS_H

#include "cmd/lookup.h"

/*
 * Gives the host in edit->wanted the ports that @words name, and makes it if need
 * be. A new port gets what the host has. With @only, its other ports go, and each
 * new one takes the place of one of those. Returns an exit code.
 */
int set_host_ports(struct edit *edit, const char *name, const struct strings *words, bool only);

#endif
