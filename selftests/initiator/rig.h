/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The target that the conformance cases meet, as selftests/guest/lib/conformance.sh
 * sets it up, and the controls that they have over it. They come through the
 * environment: SRP_PATH, TPG and GATED.
 */
#ifndef INITIATOR_RIG_H
#define INITIATOR_RIG_H

#include "channel.h"

/* The extension of each host's port ID. */
enum host { HOST_A = 0, HOST_B = 0xb, HOST_READ_ONLY = 0xc, HOST_WITHOUT_LUNS = 0xd };

enum lun {
	LUN_RAM,
	LUN_GATED,	/* iblock: I/O waits at the gate, but its submission returns */
	LUN_SLEEPY,	/* fileio on the same disk: its submission sleeps at the gate */
	LUN_SPARE,	/* the only one that HOST_READ_ONLY may write */
	/* Only in proto_isolation.sh. */
	LUN_NULL_RAM,
	LUN_NULL_BLK,
	LUN_SHORT_FILE,	/* the file ends after one block */
	LUN_FAILING,
	LUN_PASSED,	/* pscsi */
	/* Only in proto_hosts.sh. */
	LUN_REMOVABLE = 10,
	LUN_PROTECTED,	/* It has protection information. */
	LUN_BROKEN,	/* All I/O fails. */
	/* Only in fault_stalls.sh. */
	LUN_BUFFERED = 20,	/* buffered fileio on the gated disk */
	LUN_MANY,		/* the first of NR_MANY more disks like LUN_SLEEPY */
	LUN_UNMAPPED = 77,
};

#define NR_MANY	8

/* Waits for something in the target that the initiator cannot see. */
#define UNTIL(condition)					\
	do {							\
		for (u64 since = now_ms(); !(condition);)	\
			rig_pause(since, #condition);		\
	} while (0)

u64 now_ms(void);
void rig_pause(u64 began, const char *what);

/* Undoes whatever a failed case may have left. */
void rig_begin(void);
/* Closes every channel, waits for the target to free them, and restores its settings. */
void rig_end(void);

struct login rig_login(enum host host);
/* The first free channel of an array, which rig_end() closes. The REQ has been sent. */
struct channel *rig_request(const struct login *login);
/* Likewise, and it has been accepted. */
struct channel *rig_connect(const struct login *login);
struct channel *rig_host(enum host host);
/* The same through the target of $SECOND_TPG, whose id_ext is one higher. */
struct channel *rig_host_elsewhere(enum host host);
/* Another channel of @first's session. */
struct channel *rig_sibling(const struct channel *first);

const char *rig_env(const char *name);
/* Whether LIO is so old that it has the habits that install.rst lists for Linux 5.10. */
bool rig_old_lio(void);
void rig_put(const char *path, const char *text);
/* A file's text, which lasts until the next call. */
char *rig_get(const char *path);
void rig_attrib(const char *name, unsigned int value);
/* Makes @host's LUN @number lead to the target's LUN @lun, in the TPG that $@tpg names. */
void rig_map(const char *tpg, enum host host, unsigned int number, unsigned int lun);
/* Holds the target's RDMA, and all that is queued behind it. InfiniBand only. */
void rig_stall(bool stalled);
/* A line about misuse of the software adapter fails a test. */
void rig_log_misuse(bool logged);
void rig_gate(bool closed);
/* How many reads and writes have gone into the gated disk and not come out. */
unsigned int rig_at_gate(void);

/* The sum of KEY over the lines of /proc/driver/ib_srpt/@list that contain @filter. */
u64 rig_sum(const char *list, const char *key, const char *filter);
#define rig_count(key) rig_sum("channels", key, "")

#endif
