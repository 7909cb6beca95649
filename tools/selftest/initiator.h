/* SPDX-License-Identifier: GPL-2.0 */
/* The local ib_srp's logins to scratch targets. Only a job may call these. */
#ifndef TOOLS_SELFTEST_INITIATOR_H
#define TOOLS_SELFTEST_INITIATOR_H

#include <sys/types.h>

#include "scratch.h"

#define INITIATOR_CHANNELS 2

/*
 * Linux reuses the number of a SCSI host that has gone. So its folders are held open:
 * through them, nothing can be written to another login's files.
 */
struct initiator {
	pid_t pid;		/* of the process that is writing to add_target, or 0 */
	int error;		/* the errno of that write, once it has returned */
	bool attached;		/* the rest is set */
	unsigned int host;
	int host_fd, rport_fd;
};

/* Loads ib_srp and sg, if need be. */
int initiator_load(struct strings *errors);

/* Starts a login, which includes the scan for disks. @address is as for scratch_make(). */
void initiator_start(struct initiator *initiator, const struct rdma_port *port,
		     const char *address, const struct scratch *scratch);
bool initiator_is_logging_in(struct initiator *initiator);
/*
 * Looks for the SCSI host of a login to @target_id, or with NULL to any scratch target.
 * From then on a lost channel fails its commands at once, and is not replaced.
 */
bool initiator_attach(struct initiator *initiator, const char *target_id);
/* The name of the scratch ramdisk's SCSI generic device, such as "sg3", or NULL. */
char *initiator_find_disk(const struct initiator *initiator);
/* Starts a logout. The login must have returned. */
void initiator_log_out(const struct initiator *initiator);
bool initiator_is_gone(const struct initiator *initiator);
/* Logs out if there is a login, and waits for as long as that takes. */
void initiator_finish(struct initiator *initiator, const char *target_id);

#endif
