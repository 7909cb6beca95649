/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every verb that changes something edits a copy of the running model.  What
 * follows is common to all: check, plan, show, run or roll back, and report.
 */
#ifndef TOOLS_CMD_EDIT_H
#define TOOLS_CMD_EDIT_H

#include "file/saved.h"
#include "plan/harm.h"
#include "plan/history.h"
#include "verb.h"

#define OPTION_DRY_RUN { "dry-run", NULL, "show the plan and change nothing", false }
#define OPTION_SAVE { "save", NULL, "then save the configuration", false }
#define OPTION_FORCE { "force", NULL, "also reuse a LUN number, or disturb a host", false }
/* Ends the options of a verb that edits. */
#define EDIT_OPTIONS OPTION_DRY_RUN, OPTION_SAVE, OPTION_FORCE, OPTION_JSON, {}

extern const struct verb_option edit_options[];

struct edit {
	const struct args *args;
	struct model live, wanted;
	struct saved saved;		/* the default file */
	struct history history;
	struct strings history_errors;	/* why @history could not be read */
	struct model *whole;		/* see edit_whole() */
	struct plan plan;
	struct impacts impacts;
	struct strings forgotten;	/* see edit_remove() */
	char *question;			/* the harms that the user has been asked about */

	/* The verb may set these. */
	bool save_exactly;		/* --save drops what is pending */
	bool cautious;			/* any harm to a host needs --force */
	char *unless_unchanged;		/* see edit_exists() */
	struct strings *skipped;	/* leave out unusable backstores, and list them here */
	char *new_file;			/* made for this change, so removed if it fails */
	void (*done)(struct edit *edit);	/* runs after success */
	void *context;
};

/* @modify changes edit->wanted, and returns an exit code. */
int edit_run(const struct args *args, int (*modify)(struct edit *edit), void *context);
/* What was running before the verb, together with what is saved but pending. */
const struct model *edit_whole(struct edit *edit);

/* Calls @remove for what is wanted, and for what is only saved, so that a save drops that too. */
void edit_remove(struct edit *edit, void (*remove)(struct model *model, const struct args *args));
/*
 * For a verb that adds what is there already. It goes on to describe the thing, and
 * succeeds if that changes nothing. Otherwise it fails with this message.
 */
__printf(2, 3) void edit_exists(struct edit *edit, const char *fmt, ...);

/*
 * Waits for any other srptctl that is changing or saving, and leaves resources out of
 * what is read from then on. Returns an exit code.
 */
int take_lock(void);

#endif
