/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every verb that changes something edits a copy of the running model.  What
 * follows is common to all: check, plan, show, run or roll back, and report.
 */
#ifndef TOOLS_CMD_EDIT_H
#define TOOLS_CMD_EDIT_H

#include "plan/plan.h"
#include "verb.h"

#define OPTION_DRY_RUN { "dry-run", NULL, "show the plan and change nothing", false }
#define OPTION_SAVE { "save", NULL, "then save the configuration", false }
/* Ends the options of a verb that edits. */
#define EDIT_OPTIONS OPTION_DRY_RUN, OPTION_SAVE, {}

extern const struct verb_option edit_options[];

struct edit {
	const struct args *args;
	struct model live, wanted;
	struct plan plan;

	/* The verb may set these. */
	bool may_detach;		/* LUNs may go away for a moment under their hosts */
	struct strings *skipped;	/* leave out unusable backstores, and list them here */
	char *new_file;			/* made for this change, so removed if it fails */
	void (*done)(struct edit *edit);	/* runs after success */
	void *context;
};

/* @modify changes edit->wanted, and returns an exit code. */
int edit_run(const struct args *args, int (*modify)(struct edit *edit), void *context);

/* Waits for any other srptctl that is changing or saving.  Returns an exit code. */
int take_lock(void);

#endif
