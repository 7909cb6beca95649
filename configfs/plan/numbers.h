/* SPDX-License-Identifier: GPL-2.0 */
/* The check that no host is shown another disk at a LUN number that it knows. */
#ifndef CONFIGFS_PLAN_NUMBERS_H
#define CONFIGFS_PLAN_NUMBERS_H

#include "plan/history.h"

#define NO_NUMBER_LEFT \
	"every LUN number has been another disk's; once the hosts have removed an old disk, reuse its number with 'srptctl lun add --lun NUMBER --force'"

/*
 * Checks a resolved model against @history, and for a file says which lines would
 * keep the numbers. With @skipped, a disk is left out as resolve_backstores() does
 * it, but only if neither it nor the disk that had its number is being served.
 */
int numbers_check(struct model *wanted, const struct model *live, const struct history *history,
		  struct strings *skipped, struct strings *errors);

#endif
