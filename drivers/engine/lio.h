/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_LIO_H
#define SRPT_LIO_H

#include "engine/command.h"

/* What a LUN number means to a session at one moment. */
struct srpt_mapping {
	u32 disk_id;
	unsigned long resets;	/* how often LIO has reset the device, for any fabric */
	bool passthrough;
	bool tas;		/* A command that another host aborts gets a status. */
};

enum srpt_lio_step {
	SRPT_LIO_READY,		/* The caller must submit or cancel it. */
	SRPT_LIO_FAILED,	/* LIO has refused it; it is on the finished list. */
	SRPT_LIO_CLOSED,	/* LIO did not take it, as the session is stopping. */
};

u32 srpt_lio_disk_id(const struct se_device *dev);
void srpt_lio_device_name(struct se_device *dev, char *name, size_t size);
bool srpt_lio_syncs_only_fua(struct se_device *dev);
bool srpt_lio_lookup(struct se_session *se_sess, u64 lun, struct srpt_mapping *mapping);
bool srpt_lio_still_mapped(const struct srpt_cmd *cmd, struct srpt_mapping *mapping);
bool srpt_lio_preempts(const struct srpt_cmd *cmd, u64 key, const struct se_node_acl *se_acl);
void srpt_lio_adopt_reservation(const struct srpt_cmd *cmd);

unsigned int srpt_lio_fetch_flags(const struct srpt_cmd *cmd);
enum srpt_lio_step srpt_lio_prepare(struct srpt_cmd *cmd);
bool srpt_cmd_hand_over(struct srpt_cmd *cmd, enum srpt_lio_step step);
void srpt_lio_submit(struct srpt_cmd *cmd);
void srpt_lio_cancel(struct srpt_cmd *cmd);
bool srpt_lio_reset(struct srpt_cmd *tmf);
u32 srpt_lio_result(struct srpt_cmd *cmd);
u8 srpt_sense_len(const u8 *sense);

#endif /* SRPT_LIO_H */
