/* SPDX-License-Identifier: GPL-2.0 */
/* How a target is named and reached, for the verbs that give advice about it. */
#ifndef TOOLS_CMD_TARGET_QUERY_H
#define TOOLS_CMD_TARGET_QUERY_H

#include "kernel/ports.h"
#include "model/host.h"

/* The shortest operand that names this target and no other, ready for a shell. */
char *target_operand(const struct model *model, const struct target *target);
/* A setting's value, or else its default. */
const char *target_setting(const struct target *target, const char *key);
/* Whether its "ports" setting covers @port. */
bool target_serves(const struct target *target, const struct rdma_port *port);
/* Whether it takes logins through the RDMA CM. */
bool target_has_portal(const struct model *model, const struct target *target);

#endif
