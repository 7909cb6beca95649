/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The linker sends every change that srptctl makes to configfs through here.
 * It goes on to the kernel or, if the tree's root was moved, to mock_lio.c.
 */
#ifndef CTL_FAULTS_H
#define CTL_FAULTS_H

#include <stdbool.h>

enum fault {
	FAULT_ERROR,			/* the step fails with EIO */
	FAULT_KILL,			/* SIGKILL arrives just before it */
};

/* Strikes once, at the @step-th change from now; 0 is never. */
void fault_arm(enum fault fault, unsigned int step);
bool fault_is_pending(void);
/* Has @watcher called with the path of each change, just before it is made or fails. */
void fault_watch(void (*watcher)(const char *path));

#endif
