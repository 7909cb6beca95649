/* SPDX-License-Identifier: GPL-2.0 */
/* The target and the ramdisk that one port is tested with. See also model/scratch.h. */
#ifndef TOOLS_SELFTEST_SCRATCH_H
#define TOOLS_SELFTEST_SCRATCH_H

#include "kernel/ports.h"
#include "model/ident.h"
#include "model/scratch.h"

#define SCRATCH_BYTES		(8 << 20)
/* The driver probes a channel that has been silent for about a third of this. */
#define SCRATCH_PEER_TIMEOUT	"11"
/*
 * The host sees the ramdisk as a well-known logical unit. Linux gives such a one a SCSI
 * generic device and no block device (scsi_add_lun()), so there is nothing for
 * multipathd, LVM or udev's disk rules to take.
 */
#define SCRATCH_LUN		0xc1ff

struct scratch {
	char *id;		/* the target's folder */
	char *hba;
	char *serial;
	uint64_t initiator_ext;	/* the one that is admitted; random */
	char *login_line;	/* from login_info */
};

/* Returns a descriptor for scratch_lock(), or -1. */
int scratch_lock_open(struct strings *errors);
/*
 * Takes the lock that says a self-test is running, or returns false at once. It is
 * held until every process that has inherited @fd has ended.
 */
bool scratch_lock(int fd);

/*
 * Makes a target that only @port serves, that discovery does not list, and that admits
 * only @port itself. @address is the port's, or NULL to use the InfiniBand CM. @index is
 * unique in this run. Call scratch_remove() after a failure too.
 */
int scratch_make(struct scratch *scratch, unsigned int index, const struct rdma_port *port,
		 const char *address, struct strings *errors);
/* Closes its sessions, and removes as much of it as was made. */
int scratch_remove(const struct scratch *scratch, struct strings *errors);
void scratch_free(struct scratch *scratch);

/* Removes what killed runs left, under the lock. Returns how many folders that was, or -1. */
int scratch_remove_leftovers(struct strings *errors);
/* The same for another verb. It leaves a running self-test alone. */
void scratch_clear(struct strings *errors);

#endif
