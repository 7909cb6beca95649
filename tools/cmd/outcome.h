/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a verb that changes something prints with --json. Between outcome_begin()
 * and outcome_end(), the lines of print_line() go into the document.
 */
#ifndef TOOLS_CMD_OUTCOME_H
#define TOOLS_CMD_OUTCOME_H

#include "plan/plan.h"
#include "verb.h"

void outcome_begin(const struct args *args);
/* Notes one change that was made, or that a dry run would make. */
__printf(2, 3) void outcome_add(enum action action, const char *fmt, ...);
/* Prints the document unless the verb has failed, and returns @status. */
int outcome_end(const struct args *args, int status);

/* Whether the verb is only to show its plan. */
bool is_dry_run(const struct args *args);

#endif
