/* SPDX-License-Identifier: GPL-2.0 */
/*
 * SCSI commands to the scratch ramdisk, through its SCSI generic device. Only a job may
 * call these. They return with no command open, unless one timed out.
 */
#ifndef TOOLS_SELFTEST_DISK_H
#define TOOLS_SELFTEST_DISK_H

#include "util/base.h"

struct disk;

struct disk_totals {
	uint64_t commands, bytes;
	uint64_t largest_bytes;
};

/*
 * Opens the device @name. It fails unless the disk behind the open descriptor reports
 * @serial, and writes nothing before that. Close *@disk after a failure too.
 */
int disk_open(struct disk **disk, const char *name, const char *serial, struct strings *errors);
void disk_close(struct disk *disk);
/* Whether a command is still open. @disk may be NULL. */
bool disk_is_busy(const struct disk *disk);

/* Writes and reads back in mixed sizes, many at once, and then compares the whole disk. */
int disk_exercise(struct disk *disk, struct disk_totals *totals, struct strings *errors);
/* The same with a few small commands. */
int disk_spot_check(struct disk *disk, struct strings *errors);
/* Sends a LOGICAL UNIT RESET, and takes the unit attention that follows. */
int disk_reset(struct disk *disk, struct strings *errors);

#endif
