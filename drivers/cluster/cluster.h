/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Disks whose reservations are on a state device: what the rest of the module calls.
 * Documentation/design.rst explains them, and cluster/private.h is their inside.
 */
#ifndef SRPT_CLUSTER_H
#define SRPT_CLUSTER_H

#include <target/target_core_base.h>

#include "engine/sweep.h"

struct seq_file;
struct srpt_share;

/* What a command of a shared disk carries, from when it has its data. */
struct srpt_passage {
	unsigned long since;	/* It has waited at the gate, or been through it. */
	sense_reason_t (*lio_execute)(struct se_cmd *se_cmd);
	bool writes;
	bool compares;		/* It is counted as a COMPARE AND WRITE. */
	bool refused;
};

/* configfs.c */
int srpt_cluster_init(void);
void srpt_cluster_exit(void);

/* resource.c */
bool srpt_resource_exists(const char *name);

/* links.c */
void srpt_share_link(struct se_portal_group *se_tpg, struct se_device *dev);
void srpt_share_unlink(struct se_portal_group *se_tpg, struct se_device *dev);
struct srpt_share *srpt_share_get(u32 disk_id);

/* share.c */
void srpt_share_put(struct srpt_share *share);
void srpt_shares_end_session(u64 session);

/* pass.c. All are called under the engine's lock, and only for a disk that has a share. */
int srpt_pass_create(struct srpt_lane *lane);
void srpt_pass_free(struct srpt_lane *lane);
void srpt_pass_enter(struct srpt_cmd *cmd);
void srpt_pass_leave(struct srpt_cmd *cmd);
void srpt_pass_abandon(struct srpt_cmd *cmd);

/* change.c: a step of LUN RESET, for any disk. */
enum srpt_step_result srpt_share_reset(struct srpt_cmd *tmf);

/* report.c */
void srpt_show_reservations(struct seq_file *file);

#endif /* SRPT_CLUSTER_H */
