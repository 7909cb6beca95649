/* SPDX-License-Identifier: GPL-2.0 */
/* What stands between a plan and the hosts that are logged in. */
#ifndef TOOLS_CMD_GUARD_H
#define TOOLS_CMD_GUARD_H

#include "cmd/edit.h"

/* Not an exit code: the plan may run if the user agrees to edit->question. */
#define GUARD_ASKS (-1)

/* Finds edit->impacts, and returns whether the plan may run, as an exit code or GUARD_ASKS. */
int guard_check(struct edit *edit);
/* Says who was using what the plan has removed or changed. */
void guard_report(const struct edit *edit);
/* Asks "Go on?" on the terminal. */
bool user_agrees(void);

#endif
