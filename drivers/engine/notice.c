// SPDX-License-Identifier: GPL-2.0
/*
 * Answers a command with the news that its port is drained, or that its disk has
 * a new size. LIO lets a fabric set neither an ALUA state nor a unit attention of
 * its choice, so the command never reaches LIO.
 */

#include <scsi/scsi_proto.h>

#include "srpt.h"
#include "engine/notice.h"

/*
 * A drained port still describes its disks, so that a host that boots meanwhile sets
 * the path up. It serves reservations too, since fencing must reach every path.
 */
static bool srpt_cdb_passes_drain(const u8 *cdb)
{
	switch (cdb[0]) {
	case READ_CAPACITY:
	case MODE_SENSE:
	case MODE_SENSE_10:
	case MAINTENANCE_IN:
	case MAINTENANCE_OUT:
	case PERSISTENT_RESERVE_IN:
	case 0x17:	/* RELEASE(6), whose name differs between kernels */
	case RELEASE_10:
		return true;
	case SERVICE_ACTION_IN_16:
		return (cdb[1] & 0x1f) == SAI_READ_CAPACITY_16;
	default:
		return srpt_cdb_reserves(cdb) || srpt_cdb_ignores_attention(cdb);
	}
}

/**
 * srpt_notice_deliver() - answer a new command with a notice, if there is one for it
 * @cmd: its LUN is mapped, and it has not joined a lane
 *
 * Context: under the engine's lock.
 * Return: true if the command has been answered.
 */
bool srpt_notice_deliver(struct srpt_cmd *cmd)
{
	struct srpt_engine_group *group = cmd->engine->params.group;
	const u8 *cdb = cmd->iu.cdb;

	/*
	 * LOGICAL UNIT NOT ACCESSIBLE, TARGET PORT IN UNAVAILABLE STATE. Linux fails
	 * the path at once, and multipathd leaves it so. It would take a standby port
	 * for a usable one, and sd would try to spin up a disk that is offline.
	 */
	if (READ_ONCE(*group->drained) && !srpt_cdb_passes_drain(cdb)) {
		srpt_cmd_respond_sense(cmd, NOT_READY, 0x04, 0x0c);
		return true;
	}
	/* CAPACITY DATA HAS CHANGED. Of a session's channels, the one that erases it reports it. */
	if (!srpt_cdb_ignores_attention(cdb) && xa_load(&group->resized_luns, cmd->iu.lun) &&
	    xa_erase(&group->resized_luns, cmd->iu.lun)) {
		srpt_cmd_respond_sense(cmd, UNIT_ATTENTION, 0x2a, 0x09);
		return true;
	}
	return false;
}

/**
 * srpt_notice_resize() - have a session's next command to a LUN report a new capacity
 * @group: the session's engines
 * @lun: the host's number for it
 *
 * Context: may sleep.
 * Return: 0 or -ENOMEM.
 */
int srpt_notice_resize(struct srpt_engine_group *group, u64 lun)
{
	return xa_err(xa_store(&group->resized_luns, lun, xa_mk_value(1), GFP_KERNEL));
}
