/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_LIO_H
#define SRPT_LIO_H

#include "engine/command.h"

enum srpt_lio_step {
	SRPT_LIO_READY,		/* The caller must submit or cancel it. */
	SRPT_LIO_NEEDS_DATA,	/* Likewise, after fetching its data. */
	SRPT_LIO_FAILED,	/* LIO has refused it; it is on the finished list. */
	SRPT_LIO_CLOSED,	/* LIO did not take it, as the session is stopping. */
};

enum srpt_lio_step srpt_lio_prepare(struct srpt_cmd *cmd);
void srpt_lio_cancel(struct srpt_cmd *cmd);
u32 srpt_lio_result(struct srpt_cmd *cmd);
bool srpt_lio_lun_mapped(struct se_session *se_sess, u64 lun);
u8 srpt_sense_len(const u8 *sense);

/* The fabric's callbacks for commands. None of them sleeps or fails. */
int srpt_lio_write_pending(struct se_cmd *se_cmd);
int srpt_lio_queue_data_in(struct se_cmd *se_cmd);
int srpt_lio_queue_status(struct se_cmd *se_cmd);
void srpt_lio_queue_tm_rsp(struct se_cmd *se_cmd);
void srpt_lio_aborted_task(struct se_cmd *se_cmd);
int srpt_lio_check_stop_free(struct se_cmd *se_cmd);
void srpt_lio_release_cmd(struct se_cmd *se_cmd);
int srpt_lio_get_cmd_state(struct se_cmd *se_cmd);

#endif /* SRPT_LIO_H */
