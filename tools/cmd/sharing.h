/* SPDX-License-Identifier: GPL-2.0 */
/* A backstore's "sharing" on the command line. */
#ifndef TOOLS_CMD_SHARING_H
#define TOOLS_CMD_SHARING_H

#include "cmd/edit.h"

#define OPTION_SHARING \
	{ "sharing", "SHARING", "none, or uncoordinated if other machines serve it too", false }

/* These two return an exit code. This one refuses a KEY=VALUE that @b's sharing rules out. */
int check_sharing(const struct args *args, const struct backstore *b);
/* For a verb that adds a disk: takes --sharing, or else chooses for a new, suspect disk. */
int choose_sharing(const struct args *args, struct backstore *b);

#endif
