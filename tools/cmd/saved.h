/* SPDX-License-Identifier: GPL-2.0 */
/* The saved configuration, against the running one. */
#ifndef TOOLS_CMD_SAVED_H
#define TOOLS_CMD_SAVED_H

#include "file/saved.h"
#include "plan/history.h"
#include "plan/plan.h"

/* @path, or the default file if that is NULL. */
char *saved_path(const char *path);
/*
 * Saves @live to @path, with the lock held, and returns an exit code. Unless it is
 * to write @exactly that, it keeps what is pending. @saved is the default file.
 */
int saved_write(const char *path, bool exactly, struct saved *saved, const struct model *live,
		const struct history *history);
/* Writes the notes, and warns if it cannot. */
void saved_keep_notes(const struct saved *saved);
/* Says whether what runs would come back after a reboot. */
void saved_report(const struct saved *saved, const struct model *live);
/* Makes the checks and the plan that "apply" would make for @file. */
int saved_try(struct model *file, const struct model *live, struct plan *plan,
	      struct strings *errors);

#endif
