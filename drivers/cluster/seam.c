// SPDX-License-Identifier: GPL-2.0
/*
 * Where a shared disk's commands leave LIO's path. LIO finds the LUN, reads the CDB and
 * delivers its own unit attentions. It then calls srpt_seam_execute() in place of the
 * function that it had chosen, and so never has a reservation of its own for the disk.
 */

#include <scsi/scsi_common.h>
#include <scsi/scsi_proto.h>
#include <target/target_core_backend.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "cluster/private.h"
#include "engine/lane.h"
#include "engine/lio.h"

static bool srpt_has_other_fabric(struct se_device *dev, const struct se_portal_group *se_tpg)
{
	struct se_lun *se_lun;
	bool found = false;

	spin_lock(&dev->se_port_lock);
	list_for_each_entry(se_lun, &dev->dev_sep_list, lun_dev_link)
		found |= se_lun->lun_tpg->se_tpg_tfo != se_tpg->se_tpg_tfo;
	spin_unlock(&dev->se_port_lock);
	return found;
}

/* Returns why something could reach @dev without passing the gate, or NULL. */
const char *srpt_seam_refusal(struct se_device *dev, const struct se_portal_group *se_tpg)
{
	if (strcmp(dev->transport->name, "iblock"))
		return "only a block backstore can be shared, since others may cache";
	if (srpt_has_other_fabric(dev, se_tpg))
		return "another fabric, such as iSCSI, would ignore reservations; remove its LUN";
	if (dev->dev_attrib.emulate_3pc)
		return "EXTENDED COPY would ignore the reservations; turn emulate_3pc off";
	if (!dev->dev_attrib.emulate_pr || dev->transport_flags & TRANSPORT_FLAG_PASSTHROUGH_PGR)
		return "LIO keeps reservation commands back; turn emulate_pr and pgr_support on";
	if (!list_empty(&dev->t10_pr.registration_list) || !list_empty(&dev->t10_pr.aptpl_reg_list))
		return "LIO's registrations would be lost; have a host clear them first";
	return NULL;
}

static void srpt_answer_sense(enum srpt_status answer, u8 *sense)
{
	scsi_build_sense_buffer(0, sense, (answer >> 16) & 0xff, (answer >> 8) & 0xff,
				answer & 0xff);
}

/* The command may be freed before this returns. */
void srpt_seam_complete(struct srpt_cmd *cmd, enum srpt_status answer)
{
	u8 sense[TRANSPORT_SENSE_BUFFER] = {};
	u8 status = answer >> 24;

	if (status == SAM_STAT_CHECK_CONDITION) {
		srpt_answer_sense(answer, sense);
		transport_copy_sense_to_cmd(&cmd->se_cmd, sense);
	}
	target_complete_cmd(&cmd->se_cmd, status);
}

static enum srpt_status srpt_seam_report_attention(struct srpt_nexus *nexus, u8 *data, u32 *len)
{
	u8 sense[TRANSPORT_SENSE_BUFFER] = {};

	srpt_answer_sense(srpt_nexus_take_attention(nexus), sense);
	if (*len)
		memcpy(data, sense, min_t(u32, *len, srpt_sense_len(sense)));
	*len = srpt_sense_len(sense);
	return SRPT_STATUS_GOOD;
}

/* For the commands that srpt_seam_reports() names. */
static void srpt_seam_report(struct srpt_cmd *cmd, struct srpt_pass *pass)
{
	struct se_cmd *se_cmd = &cmd->se_cmd;
	const u8 *cdb = cmd->iu.cdb;
	u32 len = se_cmd->data_length;
	u8 *data = len ? transport_kmap_data_sg(se_cmd) : NULL;
	enum srpt_status answer;

	if (len && !data) {
		srpt_seam_complete(cmd, SRPT_STATUS_BUSY);
		return;
	}
	mutex_lock(&pass->share->lock);
	if (cdb[0] == PERSISTENT_RESERVE_IN)
		answer = srpt_report_reservations(&pass->share->record, cdb, data, &len);
	else if (cdb[0] == MAINTENANCE_IN)
		answer = srpt_report_port_groups(&pass->share->record, cdb, data, &len);
	else
		answer = srpt_seam_report_attention(pass->nexus, data, &len);
	mutex_unlock(&pass->share->lock);
	if (data)
		transport_kunmap_data_sg(se_cmd);
	if (answer)
		srpt_seam_complete(cmd, answer);
	else
		target_complete_cmd_with_length(se_cmd, SAM_STAT_GOOD, len);
}

/* Whether we have the data that the command asks for, and LIO has not. */
static bool srpt_seam_reports(const u8 *cdb, const struct srpt_nexus *nexus)
{
	return cdb[0] == PERSISTENT_RESERVE_IN ||
	       (cdb[0] == MAINTENANCE_IN && (cdb[1] & 0x1f) == MI_REPORT_TARGET_PGS) ||
	       (cdb[0] == REQUEST_SENSE && !(cdb[1] & 0x01) && nexus->attentions);
}

/* Returns SRPT_STATUS_GOOD if the command may run. */
static enum srpt_status srpt_seam_screen(const struct srpt_cmd *cmd, struct srpt_pass *pass)
{
	const u8 *cdb = cmd->iu.cdb;

	lockdep_assert_held(&pass->share->lock);
	if (srpt_cdb_ignores_attention(cdb))
		return SRPT_STATUS_GOOD;
	if (cmd->passage.refused)
		return SRPT_STATUS_NOT_READY;
	if (pass->nexus->attentions)
		return srpt_nexus_take_attention(pass->nexus);
	if (!srpt_cdb_changes_reservations(cdb) &&
	    srpt_reserve_conflicts(&pass->share->record, &pass->nexus->id, cdb))
		return SRPT_STATUS_CONFLICT;
	/* ALUA is implicit only. */
	if (cdb[0] == MAINTENANCE_OUT && (cdb[1] & 0x1f) == MO_SET_TARGET_PGS)
		return SRPT_STATUS_BAD_CDB;
	return SRPT_STATUS_GOOD;
}

/* We cannot veto a later change to the backstore, but need not let a host rely on it then. */
static bool srpt_seam_can_promise(const struct srpt_cmd *cmd, const struct srpt_share *share)
{
	const char *refusal = srpt_seam_refusal(cmd->se_cmd.se_dev, cmd->se_cmd.se_sess->se_tpg);

	if (refusal)
		pr_warn_ratelimited("disk %s refuses reservations and COMPARE AND WRITE: %s\n",
				    share->serial, refusal);
	return !refusal;
}

static void srpt_seam_reserve(struct srpt_cmd *cmd, const struct srpt_nexus_id *nexus)
{
	struct srpt_reserve_cmd reserve = { .nexus = *nexus };
	struct se_cmd *se_cmd = &cmd->se_cmd;

	memcpy(reserve.cdb, cmd->iu.cdb, sizeof(reserve.cdb));
	if (cmd->iu.dir == SRPT_DIR_OUT && se_cmd->data_length) {
		reserve.list_len = se_cmd->data_length;
		sg_copy_to_buffer(se_cmd->t_data_sg, se_cmd->t_data_nents, reserve.list,
				  min_t(u32, reserve.list_len, sizeof(reserve.list)));
	}
	srpt_share_reserve(cmd, &reserve);
}

/*
 * A write that gets here has been counted, so the record is still the one under which
 * it was admitted. The lane, and so its pass, lasts as long as the command.
 */
static sense_reason_t srpt_seam_execute(struct se_cmd *se_cmd)
{
	struct srpt_cmd *cmd = container_of(se_cmd, struct srpt_cmd, se_cmd);
	bool reserves = srpt_cdb_changes_reservations(cmd->iu.cdb), reports;
	struct srpt_pass *pass = cmd->lane->pass;
	struct srpt_nexus_id nexus;
	enum srpt_status answer;

	mutex_lock(&pass->share->lock);
	answer = srpt_seam_screen(cmd, pass);
	reports = srpt_seam_reports(cmd->iu.cdb, pass->nexus);
	nexus = pass->nexus->id;
	mutex_unlock(&pass->share->lock);
	if (!answer && (reserves || cmd->iu.cdb[0] == COMPARE_AND_WRITE) &&
	    !srpt_seam_can_promise(cmd, pass->share))
		answer = SRPT_STATUS_NOT_READY;

	if (answer == SRPT_STATUS_CONFLICT)
		return TCM_RESERVATION_CONFLICT;
	if (answer)
		srpt_seam_complete(cmd, answer);
	else if (reserves)
		srpt_seam_reserve(cmd, &nexus);
	else if (reports)
		srpt_seam_report(cmd, pass);
	else
		return cmd->passage.lio_execute(se_cmd);
	return TCM_NO_SENSE;
}

/* For a command that LIO has prepared. Without a function of its own, LIO will refuse it. */
void srpt_seam_insert(struct srpt_cmd *cmd)
{
	cmd->passage.lio_execute = cmd->se_cmd.execute_cmd;
	if (cmd->passage.lio_execute)
		cmd->se_cmd.execute_cmd = srpt_seam_execute;
}

/* For an INQUIRY that LIO has released. What is edited lies in its first page. */
void srpt_seam_finish(struct srpt_cmd *cmd)
{
	struct srpt_pass *pass = cmd->lane->pass;
	struct scatterlist *sg;

	if (cmd->outcome != SRPT_OUTCOME_DATA || !cmd->buffer.chunks || cmd->passage.refused)
		return;
	sg = cmd->buffer.chunks->sg;
	/* The engine's lock is enough to read the nexus, which changes only under both. */
	srpt_inquiry_set_port(cmd->iu.cdb, sg_virt(sg), min(cmd->se_cmd.data_length, sg->length),
			      pass->nexus->id.port);
}
