/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_COMMAND_H
#define SRPT_COMMAND_H

#include <target/target_core_base.h>

#include "srpt_states.h"
#include "srpt_trace.h"
#include "cluster/cluster.h"
#include "engine/private.h"
#include "engine/sweep.h"

/* The last callback that LIO made for a command. */
enum srpt_outcome {
	SRPT_OUTCOME_NONE,
	SRPT_OUTCOME_STATUS,
	SRPT_OUTCOME_DATA,
};

/* One request, CMD or TSK_MGMT, from its receive to the end of its last send. */
struct srpt_cmd {
	/* These are set up once, and kept while the structure is reused. */
	struct srpt_engine *engine;
	struct list_head engine_node;
	struct srpt_tx tx;
	u8 sense[TRANSPORT_SENSE_BUFFER];	/* all zero unless it is in use */

	/* These are not cleared between requests. Each is written before it is read. */
	struct list_head node;		/* in whichever queue @state implies */
	struct llist_node finished_node;
	struct srpt_cmd *next_idle;
	struct srpt_iu iu;
	struct scatterlist imm_sg;
	u64 seq;			/* Its requests are done when srpt_sq.done reaches this. */
	struct srpt_lane *lane;		/* valid while it is held or has started */
	u32 disk_id;			/* what its LUN number meant when it arrived */
	u32 cost;			/* of its buffers, to the lane's allowance */
	unsigned long resets;		/* of its device by other fabrics, when it arrived */
	u64 abort_number;		/* its place among the engine's aborted commands */
	/* LIO's own functions for COMPARE AND WRITE, while ours stand in for them. */
	sense_reason_t (*lio_execute)(struct se_cmd *se_cmd);
	sense_reason_t (*lio_complete)(struct se_cmd *se_cmd, bool success, int *post_ret);
	struct srpt_sweep sweep;
	struct srpt_passage passage;	/* only for a shared disk */

	/* From here to the end, all is zero when a request starts. */
	enum srpt_cmd_state state;
	enum srpt_abort abort;
	enum srpt_outcome outcome;
	bool started;		/* Its lane has admitted it. */
	bool answered;
	bool sweeping;		/* Its sweep answers it, some time after LIO has. */
	bool past_gate;		/* of a shared disk, and not yet released by LIO */
	struct hlist_node tag_node;
	struct srpt_rx *rx;
	struct srpt_wire_desc *table;	/* our copy of an external descriptor table */
	struct srpt_buffer buffer;
	struct srpt_xfer xfer;
	struct srpt_result result;
	struct srpt_times times;
	struct srpt_ticket ticket;
	struct se_cmd se_cmd;
};

int srpt_cmds_init(void);
void srpt_cmds_exit(void);
int srpt_cmds_reserve(struct srpt_engine *engine);
void srpt_cmds_trim(struct srpt_engine *engine, u32 keep);

struct srpt_cmd *srpt_cmd_alloc(struct srpt_engine *engine);
void srpt_cmd_start(struct srpt_cmd *cmd, enum srpt_verdict verdict, bool late);
void srpt_cmd_begin(struct srpt_cmd *cmd);
bool srpt_cmd_execute(struct srpt_cmd *cmd);
void srpt_cmd_finished(struct srpt_cmd *cmd);
void srpt_cmd_answer(struct srpt_cmd *cmd);
void srpt_cmd_respond(struct srpt_cmd *cmd);
void srpt_cmd_respond_sense(struct srpt_cmd *cmd, u8 key, u8 asc, u8 ascq);
void srpt_cmd_respond_busy(struct srpt_cmd *cmd);
bool srpt_cmd_post(struct srpt_cmd *cmd);
void srpt_cmd_wrs_completed(struct srpt_cmd *cmd);
void srpt_cmd_abort(struct srpt_cmd *cmd, enum srpt_abort how);
void srpt_cmd_free(struct srpt_cmd *cmd);

static inline void srpt_cmd_set_state(struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	lockdep_assert_held(&cmd->engine->lock);
	cmd->state = state;
	trace_srpt_cmd_state(cmd->engine->params.channel, cmd->iu.tag, state);
}

static inline struct srpt_cmd *srpt_cmd_find(struct srpt_engine *engine, u64 tag)
{
	struct srpt_cmd *cmd;

	hash_for_each_possible(engine->tags, cmd, tag_node, tag)
		if (cmd->iu.tag == tag)
			return cmd;
	return NULL;
}

/* An idle channel keeps this many commands, so that it can work when memory is short. */
#define SRPT_MIN_CONTEXTS	4U

#endif /* SRPT_COMMAND_H */
