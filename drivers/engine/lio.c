// SPDX-License-Identifier: GPL-2.0
/*
 * Handing commands to LIO and taking them back.
 *
 * LIO holds the only reference to a command's se_cmd. Its response callbacks
 * just note the outcome; its last put calls srpt_lio_release_cmd(), which is
 * the one way by which a command returns to its engine.
 */

#include <scsi/scsi_proto.h>
#include <target/target_core_backend.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "engine/lio.h"

static struct srpt_cmd *to_srpt_cmd(struct se_cmd *se_cmd)
{
	return container_of(se_cmd, struct srpt_cmd, se_cmd);
}

#define SRPT_ANY_LUN	U64_MAX

/* Whether the session has @lun mapped. With @read_only, only a read-only mapping counts. */
static bool srpt_lio_find_mapping(struct se_session *se_sess, u64 lun, bool read_only)
{
	struct se_dev_entry *entry;
	bool found = false;

	rcu_read_lock();
	hlist_for_each_entry_rcu(entry, &se_sess->se_node_acl->lun_entry_hlist, link) {
		found = (lun == SRPT_ANY_LUN || entry->mapped_lun == lun) &&
			(!read_only || entry->lun_access_ro);
		if (found)
			break;
	}
	rcu_read_unlock();
	return found;
}

bool srpt_lio_lun_mapped(struct se_session *se_sess, u64 lun)
{
	return lun != SRPT_ANY_LUN && srpt_lio_find_mapping(se_sess, lun, false);
}

static bool srpt_lio_passthrough(const struct se_cmd *se_cmd)
{
	return se_cmd->se_dev->transport_flags & TRANSPORT_FLAG_PASSTHROUGH;
}

static bool srpt_lio_direction_fits(struct srpt_cmd *cmd)
{
	struct se_cmd *se_cmd = &cmd->se_cmd;
	struct se_device *dev = se_cmd->se_dev;
	enum srpt_dir wanted = srpt_cdb_dir(se_cmd->t_task_cdb);

	if (likely(wanted == cmd->iu.dir) || wanted == SRPT_DIR_NONE)
		return true;
	/* With no buffer at all, a read just returns nothing, but a write would lack its data. */
	if (cmd->iu.dir == SRPT_DIR_NONE)
		return wanted == SRPT_DIR_IN || !(se_cmd->se_cmd_flags & SCF_OVERFLOW_BIT);
	/* Other types of device give some opcodes another meaning. */
	return !(se_cmd->se_cmd_flags & SCF_SCSI_DATA_CDB) && srpt_lio_passthrough(se_cmd) &&
	       dev->transport->get_device_type(dev) != TYPE_DISK;
}

/*
 * Whether the command could change a read-only LUN although LIO would allow it.
 * LIO refuses only commands that carry data out, and checks only their own LUN.
 */
static bool srpt_lio_evades_protection(struct se_cmd *se_cmd)
{
	const u8 *cdb = se_cmd->t_task_cdb;

	/* EXTENDED COPY can write to any LUN that the host has. */
	if (cdb[0] == EXTENDED_COPY)
		return srpt_lio_find_mapping(se_cmd->se_sess, SRPT_ANY_LUN, true);
	return srpt_lio_passthrough(se_cmd) && !srpt_cdb_preserves_medium(cdb) &&
	       srpt_lio_find_mapping(se_cmd->se_sess, se_cmd->orig_fe_lun, true);
}

/*
 * LIO puts a small dummy disk in place of an unmapped LUN 0, so that a scan works.
 * It must answer nothing else: a host that has just lost its LUN 0 would take what
 * it reads there for its own disk's data.
 */
static bool srpt_lio_misuses_dummy(const struct se_cmd *se_cmd)
{
	u8 opcode = se_cmd->t_task_cdb[0];

	return se_cmd->se_lun == se_cmd->se_sess->se_tpg->tpg_virt_lun0 && opcode != INQUIRY &&
	       opcode != REPORT_LUNS && opcode != REQUEST_SENSE;
}

static sense_reason_t srpt_lio_check(struct srpt_cmd *cmd)
{
	struct se_cmd *se_cmd = &cmd->se_cmd;

	if (unlikely(srpt_lio_misuses_dummy(se_cmd)))
		return TCM_NON_EXISTENT_LUN;
	if (unlikely(!srpt_lio_direction_fits(cmd) || se_cmd->data_length > cmd->iu.data_len))
		return TCM_INVALID_FIELD_IN_COMMAND_IU;
	/* Protection information covers every block that the CDB names. */
	if (unlikely(se_cmd->prot_op != TARGET_PROT_NORMAL &&
		     se_cmd->se_cmd_flags & SCF_OVERFLOW_BIT))
		return TCM_INVALID_FIELD_IN_COMMAND_IU;
	if (unlikely(srpt_lio_evades_protection(se_cmd)))
		return TCM_WRITE_PROTECTED;
	return TCM_NO_SENSE;
}

/*
 * Only plain reads and writes to an emulated disk accept scatterlist entries of
 * more than a page. Other commands get single pages, as LIO would allocate them.
 */
static unsigned int srpt_lio_buffer_flags(const struct se_cmd *se_cmd)
{
	if (!(se_cmd->se_cmd_flags & SCF_SCSI_DATA_CDB))
		return SRPT_BUFFER_PAGES | SRPT_BUFFER_ZEROED;
	if (se_cmd->se_cmd_flags & SCF_COMPARE_AND_WRITE || srpt_lio_passthrough(se_cmd))
		return SRPT_BUFFER_PAGES;
	return 0;
}

/* pscsi edits the answer to MODE SENSE in a context where it can map only one page. */
static noinline void srpt_lio_limit_mode_sense(struct se_cmd *se_cmd)
{
	u8 *cdb = se_cmd->t_task_cdb;

	if (cdb[0] != MODE_SENSE && cdb[0] != MODE_SENSE_10)
		return;
	se_cmd->data_length = min_t(u32, se_cmd->data_length, SZ_4K);
	if (cdb[0] == MODE_SENSE_10 && (cdb[7] << 8 | cdb[8]) > SZ_4K) {
		cdb[7] = SZ_4K >> 8;
		cdb[8] = 0;
	}
}

static sense_reason_t srpt_lio_attach_data(struct srpt_cmd *cmd)
{
	struct se_cmd *se_cmd = &cmd->se_cmd;
	unsigned int flags = srpt_lio_buffer_flags(se_cmd);
	const u8 *imm = cmd->iu.imm;

	if (unlikely(flags) && srpt_lio_passthrough(se_cmd))
		srpt_lio_limit_mode_sense(se_cmd);
	/* The initiator's buffer may end inside a block, but the backend reads whole blocks. */
	if (unlikely(se_cmd->se_cmd_flags & SCF_OVERFLOW_BIT) && !flags)
		se_cmd->data_length = roundup(se_cmd->data_length,
					      se_cmd->se_dev->dev_attrib.block_size);

	if (imm && !flags && cmd->rx->paged && PAGE_ALIGNED(imm)) {
		sg_init_marker(memset(&cmd->imm_sg, 0, sizeof(cmd->imm_sg)), 1);
		sg_set_buf(&cmd->imm_sg, imm, se_cmd->data_length);
		se_cmd->t_data_sg = &cmd->imm_sg;
		se_cmd->t_data_nents = 1;
	} else {
		if (srpt_buffer_get(&cmd->engine->cache, &cmd->buffer, se_cmd->data_length, flags))
			return TCM_LUN_BUSY;
		se_cmd->t_data_sg = cmd->buffer.chunks->sg;
		se_cmd->t_data_nents = cmd->buffer.nents;
		if (imm)
			sg_copy_from_buffer(se_cmd->t_data_sg, se_cmd->t_data_nents, imm,
					    se_cmd->data_length);
	}
	se_cmd->se_cmd_flags |= SCF_PASSTHROUGH_SG_TO_MEM_NOALLOC;
	return TCM_NO_SENSE;
}

/* Has LIO find the LUN and read the CDB, then gives the command its buffer. */
enum srpt_lio_step srpt_lio_prepare(struct srpt_cmd *cmd)
{
	static const u8 directions[] = {
		[SRPT_DIR_NONE] = DMA_NONE,
		[SRPT_DIR_OUT] = DMA_TO_DEVICE,
		[SRPT_DIR_IN] = DMA_FROM_DEVICE,
	};
	/*
	 * The lane enforces ORDERED, so LIO is told SIMPLE. After a reset, LIO would
	 * keep an ORDERED command waiting for the aborted ones, and all others behind it.
	 */
	static const u8 attributes[] = {
		[SRPT_TASK_SIMPLE] = TCM_SIMPLE_TAG,
		[SRPT_TASK_HEAD] = TCM_HEAD_TAG,
		[SRPT_TASK_ORDERED] = TCM_SIMPLE_TAG,
		[SRPT_TASK_ACA] = TCM_ACA_TAG,
	};
	struct se_cmd *se_cmd = &cmd->se_cmd;
	const struct srpt_iu *iu = &cmd->iu;
	sense_reason_t reason;

	se_cmd->tag = iu->tag;
	se_cmd->cpuid = cmd->engine->affinity.cpu;
	if (target_init_cmd(se_cmd, cmd->engine->params.se_sess, cmd->sense, iu->lun, iu->data_len,
			    attributes[iu->task_attr], directions[iu->dir], TARGET_SCF_USE_CPUID))
		return SRPT_LIO_CLOSED;
	if (target_submit_prep(se_cmd, (u8 *)iu->cdb, NULL, 0, NULL, 0, NULL, 0, GFP_KERNEL))
		return SRPT_LIO_FAILED;

	reason = srpt_lio_check(cmd);
	if (!reason && se_cmd->data_length)
		reason = srpt_lio_attach_data(cmd);
	if (unlikely(reason)) {
		transport_generic_request_failure(se_cmd, reason);
		return SRPT_LIO_FAILED;
	}
	return iu->dir == SRPT_DIR_OUT && !iu->imm && se_cmd->data_length ? SRPT_LIO_NEEDS_DATA :
									   SRPT_LIO_READY;
}

/* Ends a prepared command that was never submitted. LIO releases it like any other. */
void srpt_lio_cancel(struct srpt_cmd *cmd)
{
	transport_generic_free_cmd(&cmd->se_cmd, 0);
}

/* In fixed and in descriptor format, byte 7 is the length of the rest. */
u8 srpt_sense_len(const u8 *sense)
{
	return min_t(unsigned int, 8 + sense[7], TRANSPORT_SENSE_BUFFER);
}

/* Fills @cmd->result, and returns how much of the buffer goes to the initiator. */
u32 srpt_lio_result(struct srpt_cmd *cmd)
{
	const struct se_cmd *se_cmd = &cmd->se_cmd;
	bool over = se_cmd->se_cmd_flags & SCF_OVERFLOW_BIT;
	struct srpt_result *result = &cmd->result;
	u32 len = 0;

	result->status = se_cmd->scsi_status;
	if (unlikely(se_cmd->scsi_sense_length))
		result->sense_len = srpt_sense_len(cmd->sense);

	if (cmd->iu.dir == SRPT_DIR_OUT) {
		if (unlikely(over || se_cmd->se_cmd_flags & SCF_UNDERFLOW_BIT)) {
			result->residual_flag = over ? SRPT_RSP_DOOVER : SRPT_RSP_DOUNDER;
			result->residual = se_cmd->residual_count;
		}
		return 0;
	}

	if (cmd->outcome == SRPT_OUTCOME_DATA && cmd->buffer.chunks)
		len = min(se_cmd->data_length, cmd->iu.data_len);
	if (unlikely(len < cmd->iu.data_len)) {
		result->residual_flag = SRPT_RSP_DIUNDER;
		result->residual = cmd->iu.data_len - len;
	} else if (unlikely(over)) {
		result->residual_flag = srpt_cdb_dir(cmd->iu.cdb) == SRPT_DIR_OUT ?
					SRPT_RSP_DOOVER : SRPT_RSP_DIOVER;
		result->residual = se_cmd->residual_count;
	}
	return len;
}

/* The data arrived before the command was submitted. */
int srpt_lio_write_pending(struct se_cmd *se_cmd)
{
	target_execute_cmd(se_cmd);
	return 0;
}

int srpt_lio_queue_data_in(struct se_cmd *se_cmd)
{
	to_srpt_cmd(se_cmd)->outcome = SRPT_OUTCOME_DATA;
	return 0;
}

int srpt_lio_queue_status(struct se_cmd *se_cmd)
{
	to_srpt_cmd(se_cmd)->outcome = SRPT_OUTCOME_STATUS;
	return 0;
}

void srpt_lio_queue_tm_rsp(struct se_cmd *se_cmd)
{
	/* A reset that another reset cancels has had its effect through that one. */
	if (se_cmd->se_tmr_req->response != TMR_FUNCTION_COMPLETE &&
	    !(se_cmd->transport_state & CMD_T_ABORTED))
		to_srpt_cmd(se_cmd)->result.code = SRPT_RSP_FAILED;
}

/* The outcome stays SRPT_OUTCOME_NONE. */
void srpt_lio_aborted_task(struct se_cmd *se_cmd)
{
}

int srpt_lio_check_stop_free(struct se_cmd *se_cmd)
{
	return target_put_sess_cmd(se_cmd);
}

/* The engine outlives this call, because srpt_channel_quiesce_lio() waits for it to return. */
void srpt_lio_release_cmd(struct se_cmd *se_cmd)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se_cmd);
	struct srpt_engine *engine = cmd->engine;

	if (unlikely(se_cmd->se_cmd_flags & SCF_SCSI_TMR_CDB))
		complete(cmd->tmf_done);
	else if (llist_add(&cmd->finished_node, &engine->finished))
		srpt_engine_kick(engine);
}

int srpt_lio_get_cmd_state(struct se_cmd *se_cmd)
{
	return READ_ONCE(to_srpt_cmd(se_cmd)->state);
}
