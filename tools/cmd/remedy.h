/* SPDX-License-Identifier: GPL-2.0 */
/* From a record of the driver's journal to the command that would fix it. */
#ifndef TOOLS_CMD_REMEDY_H
#define TOOLS_CMD_REMEDY_H

#include "model/model.h"
#include "util/record.h"

struct remedy {
	const struct target *target;	/* NULL if none was chosen, or it has gone */
	char *command;			/* for a shell on this host, or NULL */
	char *effect;			/* what @command does */
	bool fixed;			/* the configuration has been mended since */
};

void remedy_find(struct remedy *remedy, const struct record *record, const struct model *live);
void remedy_free(struct remedy *remedy);

#endif
