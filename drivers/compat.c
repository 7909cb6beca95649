// SPDX-License-Identifier: GPL-2.0
/* The shims that are too long for srpt_compat.h, which says which kernels need them. */

#include <target/target_core_base.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "configfs/configfs.h"

#ifndef SRPT_HAVE_SUBMIT_PREP

/* Fails if the session is stopping. LIO then has no reference to the command. */
int target_init_cmd(struct se_cmd *se_cmd, struct se_session *se_sess, u8 *sense, u64 lun,
		    u32 data_length, int task_attr, int data_dir, int flags)
{
	if (flags & TARGET_SCF_USE_CPUID)
		se_cmd->se_cmd_flags |= SCF_USE_CPUID;
	transport_init_se_cmd(se_cmd, se_sess->se_tpg->se_tpg_tfo, se_sess, data_length, data_dir,
			      task_attr, sense, lun);
	return target_get_sess_cmd(se_cmd, flags & TARGET_SCF_ACK_KREF);
}

/* If this fails, LIO has answered the command and released it. */
int srpt_target_submit_prep(struct se_cmd *se_cmd, u8 *cdb)
{
	sense_reason_t reason;

	reason = target_cmd_init_cdb(se_cmd, cdb) ?: transport_lookup_cmd_lun(se_cmd);
	/* transport_generic_request_failure() needs a device, and there may be none. */
	if (reason) {
		transport_send_check_condition_and_sense(se_cmd, reason, 0);
		target_put_sess_cmd(se_cmd);
		return -EIO;
	}
	reason = target_cmd_parse_cdb(se_cmd);
	if (reason)
		transport_generic_request_failure(se_cmd, reason);
	return reason ? -EIO : 0;
}

int target_submit(struct se_cmd *se_cmd)
{
	core_alua_check_nonop_delay(se_cmd);
	return transport_handle_cdb_direct(se_cmd);
}

#endif /* SRPT_HAVE_SUBMIT_PREP */

#ifndef SRPT_HAVE_ENABLE_TPG

static ssize_t srpt_tpg_enable_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "%d\n", READ_ONCE(to_srpt_target(to_tpg(item))->enabled));
}

static ssize_t srpt_tpg_enable_store(struct config_item *item, const char *page, size_t count)
{
	struct se_portal_group *se_tpg = to_tpg(item);
	bool enable;
	int ret;

	ret = kstrtobool(page, &enable);
	if (!ret && enable != READ_ONCE(to_srpt_target(se_tpg)->enabled))
		ret = srpt_enable_tpg(se_tpg, enable);
	return ret ?: (ssize_t)count;
}

struct configfs_attribute srpt_tpg_attr_enable = {
	.ca_name = "enable",
	.ca_mode = 0644,
	.ca_owner = THIS_MODULE,
	.show = srpt_tpg_enable_show,
	.store = srpt_tpg_enable_store,
};

#endif /* SRPT_HAVE_ENABLE_TPG */
