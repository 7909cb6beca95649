// SPDX-License-Identifier: GPL-2.0
/*
 * Handing commands to LIO and taking them back. Every use of LIO's internals on the
 * data path is here, and so is each guard against what LIO would get wrong.
 *
 * LIO holds the only reference to a command's se_cmd. Its response callbacks
 * just note the outcome; its last put calls srpt_lio_release_cmd(), which is
 * the one way by which a command returns to its engine.
 */

#include <scsi/scsi_proto.h>
#include <target/target_core_backend.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "engine/lane.h"
#include "engine/lio.h"

/* The types of persistent reservation that all registrants hold. */
#define SRPT_WRITE_EXCLUSIVE_ALL	0x07
#define SRPT_EXCLUSIVE_ACCESS_ALL	0x08

#define SRPT_VPD_BLOCK_LIMITS		0xb0
#define SRPT_BLOCK_LIMITS_SHORT		44
#define SRPT_BLOCK_LIMITS_BYTES		64

static struct srpt_cmd *to_srpt_cmd(struct se_cmd *se_cmd)
{
	return container_of(se_cmd, struct srpt_cmd, se_cmd);
}

/* LIO counts upward, so a device that replaces another does not get its index. */
u32 srpt_lio_disk_id(const struct se_device *dev)
{
	return dev->dev_index;
}

/* Its directory under target/core. A space or an unprintable byte becomes "?". */
void srpt_lio_device_name(struct se_device *dev, char *name, size_t size)
{
	snprintf(name, size, "%s/%s", config_item_name(&dev->se_hba->hba_group.cg_item),
		 config_item_name(&dev->dev_group.cg_item));
	for (; *name; name++)
		if (*name <= ' ' || *name > '~')
			*name = '?';
}

/*
 * An asynchronous file backstore syncs only writes that have FUA, although it was opened
 * with O_DSYNC. Only the text of its "info" file says that it is one.
 */
bool srpt_lio_syncs_only_fua(struct se_device *dev)
{
	char info[SZ_512];	/* It has a path of at most 256 bytes, and under 128 more. */

	if (strcmp(dev->transport->name, "fileio"))
		return false;
	dev->transport->show_configfs_dev_params(dev, info);
	return strstr(info, " Async: 1\n");
}

#define srpt_for_each_mapping(entry, se_acl) \
	hlist_for_each_entry_rcu(entry, &(se_acl)->lun_entry_hlist, link)

/* Returns NULL if the LUN is being removed. The device is valid until rcu_read_unlock(). */
static struct se_device *srpt_lio_mapped_device(const struct se_dev_entry *entry)
{
	/* Before Linux 6.1, LIO clears this when it removes the mapping. */
	struct se_lun *se_lun = READ_ONCE(entry->se_lun);

	return se_lun ? rcu_dereference(se_lun->lun_se_dev) : NULL;
}

static inline struct se_device *srpt_lio_find_device(struct se_session *se_sess, u64 lun)
{
	struct se_dev_entry *entry;

	srpt_for_each_mapping(entry, se_sess->se_node_acl)
		if (entry->mapped_lun == lun)
			return srpt_lio_mapped_device(entry);
	return NULL;
}

/* Fills @mapping, and returns whether the LUN is mapped. This takes no reference to it. */
bool srpt_lio_lookup(struct se_session *se_sess, u64 lun, struct srpt_mapping *mapping)
{
	struct se_device *dev;

	rcu_read_lock();
	dev = srpt_lio_find_device(se_sess, lun);
	if (likely(dev))
		*mapping = (struct srpt_mapping){
			.disk_id = srpt_lio_disk_id(dev),
			.resets = atomic_long_read(&dev->num_resets),
			.passthrough = dev->transport_flags & TRANSPORT_FLAG_PASSTHROUGH,
			.tas = dev->dev_attrib.emulate_tas,
		};
	else
		*mapping = (struct srpt_mapping){ .disk_id = SRPT_NO_DEVICE };
	rcu_read_unlock();
	return dev;
}

/* Whether the request's LUN number still means the disk that it did on arrival. */
bool srpt_lio_still_mapped(const struct srpt_cmd *cmd, struct srpt_mapping *mapping)
{
	return srpt_lio_lookup(cmd->engine->params.se_sess, cmd->iu.lun, mapping) &&
	       mapping->disk_id == cmd->disk_id;
}

#define SRPT_ANY_LUN	U64_MAX

static bool srpt_lio_read_only(struct se_session *se_sess, u64 lun)
{
	struct se_dev_entry *entry;
	bool found = false;

	rcu_read_lock();
	srpt_for_each_mapping(entry, se_sess->se_node_acl)
		found |= (lun == SRPT_ANY_LUN || entry->mapped_lun == lun) && entry->lun_access_ro;
	rcu_read_unlock();
	return found;
}

/* Whether @cmd, preempting @key, would remove the registration of @se_acl. */
bool srpt_lio_preempts(const struct srpt_cmd *cmd, u64 key, const struct se_node_acl *se_acl)
{
	struct se_session *se_sess = cmd->engine->params.se_sess;
	struct t10_pr_registration *registration;
	struct se_device *dev;
	bool found = false;

	/* Key 0 stands for everybody else, where LIO accepts it at all. */
	if (!key && se_acl == se_sess->se_node_acl)
		return false;
	rcu_read_lock();
	dev = srpt_lio_find_device(se_sess, cmd->iu.lun);
	if (dev) {
		spin_lock(&dev->t10_pr.registration_lock);
		list_for_each_entry(registration, &dev->t10_pr.registration_list, pr_reg_list)
			found |= registration->pr_reg_nacl == se_acl &&
				 (!key || registration->pr_res_key == key);
		spin_unlock(&dev->t10_pr.registration_lock);
	}
	rcu_read_unlock();
	return found;
}

/*
 * A reservation for all registrants is held by each, but LIO notes it in one registration.
 * This moves it to that of @cmd's sender, which is about to remove all the others.
 */
void srpt_lio_adopt_reservation(const struct srpt_cmd *cmd)
{
	struct se_session *se_sess = cmd->engine->params.se_sess;
	struct t10_pr_registration *holder, *own;
	struct se_device *dev;

	rcu_read_lock();
	dev = srpt_lio_find_device(se_sess, cmd->iu.lun);
	if (!dev)
		goto unlock;
	spin_lock(&dev->dev_reservation_lock);
	spin_lock(&dev->t10_pr.registration_lock);
	holder = dev->dev_pr_res_holder;
	list_for_each_entry(own, &dev->t10_pr.registration_list, pr_reg_list) {
		if (own->pr_reg_nacl != se_sess->se_node_acl)
			continue;
		if (holder && (holder->pr_res_type == SRPT_WRITE_EXCLUSIVE_ALL ||
			       holder->pr_res_type == SRPT_EXCLUSIVE_ACCESS_ALL)) {
			swap(own->pr_res_holder, holder->pr_res_holder);
			swap(own->pr_res_type, holder->pr_res_type);
			swap(own->pr_res_scope, holder->pr_res_scope);
			dev->dev_pr_res_holder = own;
		}
		break;
	}
	spin_unlock(&dev->t10_pr.registration_lock);
	spin_unlock(&dev->dev_reservation_lock);
unlock:
	rcu_read_unlock();
}

/* Whether the ACL is a registrant of any of its disks. */
bool srpt_lio_registered(struct se_node_acl *se_acl)
{
	struct se_dev_entry *entry;
	bool found = false;

	rcu_read_lock();
	srpt_for_each_mapping(entry, se_acl)
		found |= test_bit(DEF_PR_REG_ACTIVE, &entry->deve_flags);
	rcu_read_unlock();
	return found;
}

/**
 * srpt_lio_pass_reserves() - keep a host's RESERVE(6) when one of its channels ends
 * @from: that channel's LIO session, which has no commands left
 * @to: that of another channel of the same session
 *
 * LIO would release a reservation together with the LIO session that made it.
 *
 * Context: @to must not be removed meanwhile.
 */
void srpt_lio_pass_reserves(struct se_session *from, struct se_session *to)
{
	struct se_dev_entry *entry;
	struct se_device *dev;

	rcu_read_lock();
	srpt_for_each_mapping(entry, from->se_node_acl) {
		dev = srpt_lio_mapped_device(entry);
		if (!dev)
			continue;
		spin_lock(&dev->dev_reservation_lock);
		if (dev->reservation_holder == from)
			dev->reservation_holder = to;
		spin_unlock(&dev->dev_reservation_lock);
	}
	rcu_read_unlock();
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
		return srpt_lio_read_only(se_cmd->se_sess, SRPT_ANY_LUN);
	return srpt_lio_passthrough(se_cmd) && !srpt_cdb_preserves_medium(cdb) &&
	       srpt_lio_read_only(se_cmd->se_sess, se_cmd->orig_fe_lun);
}

/*
 * Whether EXTENDED COPY could answer before its data is durable. LIO makes the writes
 * by itself and without FUA, to any LUN that the host has.
 */
static noinline bool srpt_lio_copies_unsynced(struct se_session *se_sess)
{
	struct se_dev_entry *entry;
	struct se_device *dev;
	bool found = false;

	rcu_read_lock();
	srpt_for_each_mapping(entry, se_sess->se_node_acl) {
		dev = srpt_lio_mapped_device(entry);
		found |= dev && !dev->dev_attrib.emulate_write_cache &&
			 srpt_lio_syncs_only_fua(dev);
	}
	rcu_read_unlock();
	return found;
}

/* Whether LIO has found another disk than the one that the command arrived for. */
static bool srpt_lio_misdirected(const struct srpt_cmd *cmd)
{
	const struct se_cmd *se_cmd = &cmd->se_cmd;

	/* LIO puts a small dummy disk in place of an unmapped LUN 0. */
	if (unlikely(cmd->disk_id == SRPT_NO_DEVICE))
		return se_cmd->se_lun != se_cmd->se_sess->se_tpg->tpg_virt_lun0;
	return srpt_lio_disk_id(se_cmd->se_dev) != cmd->disk_id;
}

/* A reservation excludes nobody if LIO or the device takes several hosts for one. */
static noinline sense_reason_t srpt_lio_check_reserve(struct srpt_cmd *cmd)
{
	const struct se_cmd *se_cmd = &cmd->se_cmd;
	struct srpt_engine *engine = cmd->engine;
	struct srpt_disk *disk = cmd->lane->disk;

	if (READ_ONCE(engine->params.group->shares_acl)) {
		if (!engine->refused_reserve)
			pr_warn_ratelimited("reservations are refused through the ACL %s, since it can admit several hosts; give each host an ACL of its own\n",
					    se_cmd->se_sess->se_node_acl->initiatorname);
		engine->refused_reserve = true;
		return TCM_UNSUPPORTED_SCSI_OPCODE;
	}
	if (se_cmd->se_dev->transport_flags & TRANSPORT_FLAG_PASSTHROUGH_PGR &&
	    !test_and_set_bit(0, &disk->warned))
		pr_warn("%s passes reservations to its device, which takes all our hosts for one; set its attrib/pgr_support to 1 to keep them apart\n",
			disk->name);
	return TCM_NO_SENSE;
}

/*
 * SRP cannot carry protection information, so only LIO may make and check it. It
 * does neither for COMPARE AND WRITE, nor where the CDB says that the host does.
 */
static bool srpt_lio_breaks_protection(const struct se_cmd *se_cmd)
{
	if (se_cmd->se_cmd_flags & SCF_COMPARE_AND_WRITE)
		return se_cmd->se_dev->dev_attrib.pi_prot_type;
	return se_cmd->prot_op & (TARGET_PROT_DIN_PASS | TARGET_PROT_DOUT_PASS);
}

static sense_reason_t srpt_lio_check(struct srpt_cmd *cmd)
{
	struct se_cmd *se_cmd = &cmd->se_cmd;

	if (unlikely(srpt_lio_misdirected(cmd)))
		return TCM_NON_EXISTENT_LUN;
	if (unlikely(srpt_lio_breaks_protection(se_cmd)))
		return TCM_INVALID_CDB_FIELD;
	if (unlikely(!srpt_lio_direction_fits(cmd) || se_cmd->data_length > cmd->iu.data_len))
		return TCM_INVALID_FIELD_IN_COMMAND_IU;
	if (unlikely(se_cmd->prot_op != TARGET_PROT_NORMAL)) {
		/* Protection information covers every block that the CDB names. */
		if (se_cmd->se_cmd_flags & SCF_OVERFLOW_BIT)
			return TCM_INVALID_FIELD_IN_COMMAND_IU;
		/* If it names none there is none, which not every kernel's LIO allows for. */
		if (!se_cmd->prot_length) {
			se_cmd->prot_op = TARGET_PROT_NORMAL;
			se_cmd->prot_type = TARGET_DIF_TYPE0_PROT;
			se_cmd->prot_checks = 0;
		}
	}
	if (unlikely(srpt_lio_evades_protection(se_cmd)))
		return TCM_WRITE_PROTECTED;
	if (likely(se_cmd->se_cmd_flags & SCF_SCSI_DATA_CDB))
		return TCM_NO_SENSE;
	if (se_cmd->t_task_cdb[0] == EXTENDED_COPY && srpt_lio_copies_unsynced(se_cmd->se_sess))
		return TCM_UNSUPPORTED_SCSI_OPCODE;
	if (srpt_cdb_reserves(se_cmd->t_task_cdb))
		return srpt_lio_check_reserve(cmd);
	return TCM_NO_SENSE;
}

/* LIO's own callback would warn if the read has failed. */
static sense_reason_t srpt_lio_caw_read_done(struct se_cmd *se_cmd, bool success, int *post_ret)
{
	if (success)
		return to_srpt_cmd(se_cmd)->lio_complete(se_cmd, success, post_ret);
	se_cmd->transport_complete_callback = NULL;
	up(&se_cmd->se_dev->caw_sem);
	return TCM_NO_SENSE;
}

static sense_reason_t srpt_lio_caw_execute(struct se_cmd *se_cmd)
{
	se_cmd->transport_complete_callback = srpt_lio_caw_read_done;
	return to_srpt_cmd(se_cmd)->lio_execute(se_cmd);
}

/*
 * COMPARE AND WRITE takes the device's semaphore when it runs, and its completion
 * callback releases that. So the callback is installed only when it runs, and not
 * for one that is refused, as by a unit attention.
 */
static noinline void srpt_lio_guard_caw(struct srpt_cmd *cmd)
{
	struct se_cmd *se_cmd = &cmd->se_cmd;

	cmd->lio_execute = se_cmd->execute_cmd;
	cmd->lio_complete = se_cmd->transport_complete_callback;
	se_cmd->execute_cmd = srpt_lio_caw_execute;
	se_cmd->transport_complete_callback = NULL;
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

/* The same for data that is fetched before LIO has read the CDB. */
unsigned int srpt_lio_fetch_flags(const struct srpt_cmd *cmd)
{
	if (unlikely(!srpt_cdb_moves_blocks(cmd->iu.cdb)))
		return SRPT_BUFFER_PAGES | SRPT_BUFFER_ZEROED;
	return cmd->lane->passthrough ? SRPT_BUFFER_PAGES : 0;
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
	if (unlikely(se_cmd->se_cmd_flags & SCF_OVERFLOW_BIT) && !flags) {
		se_cmd->data_length = roundup(se_cmd->data_length,
					      se_cmd->se_dev->dev_attrib.block_size);
		if (cmd->iu.dir == SRPT_DIR_OUT ||
		    SRPT_BUFFER_COST(se_cmd->data_length) > cmd->cost)
			return TCM_INVALID_FIELD_IN_COMMAND_IU;
	}

	if (imm && !flags && cmd->rx->paged && IS_ALIGNED((uintptr_t)imm, SRPT_IMM_ALIGN) &&
	    se_cmd->se_dev->dev_attrib.block_size <= SRPT_IMM_ALIGN) {
		sg_init_marker(memset(&cmd->imm_sg, 0, sizeof(cmd->imm_sg)), 1);
		sg_set_buf(&cmd->imm_sg, imm, se_cmd->data_length);
		se_cmd->t_data_sg = &cmd->imm_sg;
		se_cmd->t_data_nents = 1;
	} else {
		if (!cmd->buffer.chunks) {
			if (srpt_buffer_get(&cmd->engine->cache, &cmd->buffer, se_cmd->data_length,
					    flags))
				return TCM_LUN_BUSY;
		} else if (unlikely(se_cmd->data_length < cmd->iu.data_len)) {
			srpt_buffer_shorten(&cmd->buffer, se_cmd->data_length);
		}
		se_cmd->t_data_sg = cmd->buffer.chunks->sg;
		se_cmd->t_data_nents = cmd->buffer.nents;
		if (imm)
			sg_copy_from_buffer(se_cmd->t_data_sg, se_cmd->t_data_nents, imm,
					    se_cmd->data_length);
	}
	se_cmd->se_cmd_flags |= SCF_PASSTHROUGH_SG_TO_MEM_NOALLOC;
	return TCM_NO_SENSE;
}

/* Has LIO find the LUN, which it then holds, and read the CDB. Gives a read its buffer. */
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
	if (unlikely(se_cmd->se_cmd_flags & SCF_COMPARE_AND_WRITE))
		srpt_lio_guard_caw(cmd);
	/* A host that sees no write cache sends neither FUA nor flushes. */
	if (unlikely(cmd->lane->disk->syncs_only_fua) && iu->dir == SRPT_DIR_OUT &&
	    !se_cmd->se_dev->dev_attrib.emulate_write_cache)
		se_cmd->se_cmd_flags |= SCF_FUA;

	reason = srpt_lio_check(cmd);
	if (!reason && se_cmd->data_length)
		reason = srpt_lio_attach_data(cmd);
	if (unlikely(reason)) {
		transport_generic_request_failure(se_cmd, reason);
		return SRPT_LIO_FAILED;
	}
	return SRPT_LIO_READY;
}

/* With IMMED, LIO answers and lets go of the LUN first, and then flushes the device. */
static noinline void srpt_lio_submit_flush(struct se_cmd *se_cmd)
{
	struct se_lun *se_lun = se_cmd->se_lun;

	percpu_ref_get(&se_lun->lun_ref);
	target_submit(se_cmd);
	percpu_ref_put(&se_lun->lun_ref);
}

/* May sleep for as long as the backend does. The command may be freed before this returns. */
void srpt_lio_submit(struct srpt_cmd *cmd)
{
	u8 opcode = cmd->se_cmd.t_task_cdb[0];

	cmd->times.submitted = ktime_get_ns();
	if (unlikely(opcode == SYNCHRONIZE_CACHE || opcode == SYNCHRONIZE_CACHE_16))
		srpt_lio_submit_flush(&cmd->se_cmd);
	else
		target_submit(&cmd->se_cmd);
}

/* Ends a prepared command that was never submitted. LIO releases it like any other. */
void srpt_lio_cancel(struct srpt_cmd *cmd)
{
	transport_generic_free_cmd(&cmd->se_cmd, 0);
}

/* Returns true if LIO has begun to reset the device, and will wake the request's sweep. */
bool srpt_lio_reset(struct srpt_cmd *tmf)
{
	struct srpt_mapping mapping;

	tmf->se_cmd.tag = tmf->iu.tag;
	return srpt_lio_still_mapped(tmf, &mapping) &&
	       !target_submit_tmr(&tmf->se_cmd, tmf->engine->params.se_sess, tmf->sense,
				  tmf->iu.lun, NULL, TMR_LUN_RESET, SRPT_GFP, 0, 0);
}

/* In fixed and in descriptor format, byte 7 is the length of the rest. */
u8 srpt_sense_len(const u8 *sense)
{
	return min_t(unsigned int, 8 + sense[7], TRANSPORT_SENSE_BUFFER);
}

/*
 * In Linux 7.3, LIO ends the Block Limits page after the limits of UNMAP. Linux hosts
 * ignore those unless the page has the length that SBC gives it, and then send no TRIM.
 * The rest of the buffer is zeroes, which claim nothing. Returns the new @len.
 */
static noinline u32 srpt_lio_pad_block_limits(struct srpt_cmd *cmd, u32 len)
{
	u8 *page = sg_virt(cmd->buffer.chunks->sg);
	const u8 *cdb = cmd->iu.cdb;

	if (!(cdb[1] & 1) || cdb[2] != SRPT_VPD_BLOCK_LIMITS || cmd->lane->passthrough ||
	    len < 4 || page[2] || page[3] != SRPT_BLOCK_LIMITS_SHORT - 4)
		return len;
	page[3] = SRPT_BLOCK_LIMITS_BYTES - 4;
	return min3((u32)(cdb[3] << 8 | cdb[4]), cmd->iu.data_len, (u32)SRPT_BLOCK_LIMITS_BYTES);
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
	if (unlikely(cmd->iu.cdb[0] == INQUIRY) && len)
		len = srpt_lio_pad_block_limits(cmd, len);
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

/*
 * Whether another fabric, such as iSCSI, is resetting the device or has done so since
 * the command arrived. Its reset could not see the command while that waited with us.
 * While the disk is closed the reset is our own, which has found what it must.
 */
static bool srpt_lio_reset_elsewhere(const struct srpt_cmd *cmd)
{
	const struct srpt_disk *disk = cmd->lane->disk;
	struct se_device *dev = cmd->se_cmd.se_dev;
	unsigned long resets = atomic_long_read(&dev->num_resets) - READ_ONCE(disk->own_resets);

	return (srpt_device_resetting(dev) || (long)(resets - cmd->resets) > 0) &&
	       !READ_ONCE(disk->closed);
}

/* The data is here already. LIO has just listed the command, so a later reset will find it. */
int srpt_lio_write_pending(struct se_cmd *se_cmd)
{
	if (unlikely(srpt_lio_reset_elsewhere(to_srpt_cmd(se_cmd))))
		transport_generic_request_failure(se_cmd, TCM_LUN_BUSY);
	else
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

	cmd->times.released = ktime_get_ns();
	/* Linux 5.10 still holds the LUN for a write that it refused as write-protected. */
	if (unlikely(se_cmd->lun_ref_active))
		percpu_ref_put(&se_cmd->se_lun->lun_ref);
	if (unlikely(se_cmd->se_cmd_flags & SCF_SCSI_TMR_CDB)) {
		srpt_sweep_wake(cmd);
		return;
	}
	/* Anywhere but in the command's own work, LIO may hold locks or be in an interrupt. */
	if (srpt_engine_has_one_open(engine) && current_work() == &se_cmd->work &&
	    srpt_engine_answer_now(cmd))
		return;
	if (llist_add(&cmd->finished_node, &engine->finished))
		srpt_engine_kick(engine);
}

int srpt_lio_get_cmd_state(struct se_cmd *se_cmd)
{
	return READ_ONCE(to_srpt_cmd(se_cmd)->state);
}
