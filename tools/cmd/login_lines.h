/* SPDX-License-Identifier: GPL-2.0 */
/* What to type on an initiator. */
#ifndef TOOLS_CMD_LOGIN_LINES_H
#define TOOLS_CMD_LOGIN_LINES_H

#include "cmd/lookup.h"

/*
 * Prints the commands that log a Linux initiator in to these live targets, for
 * the hosts that have @backstore, or for all.  They are the lines that start
 * with two spaces.
 */
void print_login(const struct targets *targets, const char *backstore);

#endif
