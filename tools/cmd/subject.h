/* SPDX-License-Identifier: GPL-2.0 */
/* What rejects and doctor both need to know about the target that they advise on. */
#ifndef TOOLS_SUBJECT_H
#define TOOLS_SUBJECT_H

#include "model/host.h"
#include "kernel/ports.h"

/* The shortest operand that names this target and no other, ready for a shell. */
char *target_operand(const struct model *model, const struct target *target);
/* A setting's value, or else its default. */
const char *target_setting(const struct target *target, const char *key);
/* Whether its "ports" setting covers @port. */
bool target_serves(const struct target *target, const struct rdma_port *port);
/* Whether it takes logins through the RDMA CM. */
bool target_has_portal(const struct model *model, const struct target *target);

#endif
