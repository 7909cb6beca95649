// SPDX-License-Identifier: GPL-2.0
/* srpt-ng, an SRP target for LIO: the module's parameters, and its start and end. */

#include <linux/mm.h>
#include <linux/module.h>

#include "srpt.h"
#include "cluster/cluster.h"
#include "login/channel.h"
#include "configfs/configfs.h"
#include "report/events.h"
#include "report/journal.h"
#include "report/proc.h"
#include "target/host.h"
#include "target/reconcile.h"

DEFINE_MUTEX(srpt_mutex);	/* srpt.h says what it covers */
struct workqueue_struct *srpt_channel_wq;
struct workqueue_struct *srpt_control_wq;

unsigned int srpt_max_req_size = SRPT_REQ_SIZE_DEFAULT;
module_param_named(srp_max_req_size, srpt_max_req_size, uint, 0444);
MODULE_PARM_DESC(srp_max_req_size, "Largest IU that an initiator may send, in bytes");

unsigned int srpt_srq_size = 4095;
module_param(srpt_srq_size, uint, 0444);
MODULE_PARM_DESC(srpt_srq_size, "Buffers in the shared receive queues of a device, together");

unsigned int srpt_max_channels = 4096;
module_param(srpt_max_channels, uint, 0644);
MODULE_PARM_DESC(srpt_max_channels, "Most channels, over all targets and hosts");

/* An MRA lets the initiator wait for about 69 s, and the answer must come before that. */
#define SRPT_MAX_RELOGIN_WAIT_SECS	60

unsigned int srpt_relogin_wait_secs = SRPT_MAX_RELOGIN_WAIT_SECS;

static int srpt_relogin_wait_set(const char *text, const struct kernel_param *param)
{
	int ret = param_set_uint_minmax(text, param, 1, SRPT_MAX_RELOGIN_WAIT_SECS);

	if (ret)
		srpt_cfg_warn("srpt_relogin_wait_secs: the value is refused; give a number from 1 to %u",
			      SRPT_MAX_RELOGIN_WAIT_SECS);
	return ret;
}

module_param_call(srpt_relogin_wait_secs, srpt_relogin_wait_set, param_get_uint,
		  &srpt_relogin_wait_secs, 0644);
MODULE_PARM_DESC(srpt_relogin_wait_secs,
		 "How long a login waits for the writes of the channels that it replaces");

unsigned int srpt_pool_mib;
module_param(srpt_pool_mib, uint, 0444);
MODULE_PARM_DESC(srpt_pool_mib, "Data buffers for each device, in MiB (default: 1/8 of memory)");

u64 srpt_service_guid;

/* Hex, in any spelling of a GUID. */
static int srpt_service_guid_set(const char *text, const struct kernel_param *param)
{
	return srpt_guid_parse(text, param->arg) ? 0 : kstrtou64(text, 16, param->arg);
}

static int srpt_service_guid_get(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "0x%016llx\n", *(u64 *)param->arg);
}

module_param_call(srpt_service_guid, srpt_service_guid_set, srpt_service_guid_get,
		  &srpt_service_guid, 0444);
MODULE_PARM_DESC(srpt_service_guid,
		 "id_ext, ioc_guid and service ID of port targets (default: the first node GUID)");

static bool __init srpt_param_valid(const char *name, unsigned int value, unsigned int min,
				    unsigned int max)
{
	if (value >= min && value <= max)
		return true;
	pr_err("%s=%u is refused; give a number from %u to %u\n", name, value, min, max);
	return false;
}

static const struct srpt_device_ops srpt_device_ops = {
	.changed = srpt_reconcile,
	.leaving = srpt_channels_close_device,
};

static int __init srpt_init(void)
{
	int ret;

	if (!srpt_param_valid("srp_max_req_size", srpt_max_req_size, SRPT_REQ_SIZE_MIN,
			      SRPT_REQ_SIZE_MAX) ||
	    !srpt_param_valid("srpt_srq_size", srpt_srq_size, 4, 65535))
		return -EINVAL;
	if (!srpt_pool_mib)
		srpt_pool_mib = max(totalram_pages() >> (20 - PAGE_SHIFT + 3), 1UL);

	srpt_control_wq = alloc_workqueue("srpt_control", WQ_UNBOUND, WQ_MAX_ACTIVE);
	if (!srpt_control_wq)
		return -ENOMEM;
	srpt_channel_wq = alloc_workqueue("srpt_channel", WQ_UNBOUND, WQ_MAX_ACTIVE);
	if (!srpt_channel_wq) {
		ret = -ENOMEM;
		goto destroy_control_wq;
	}
	ret = srpt_journal_init();
	if (ret)
		goto destroy_channel_wq;
	ret = srpt_engines_init();
	if (ret)
		goto exit_journal;
	ret = srpt_devices_init(&srpt_device_ops);
	if (ret)
		goto exit_engines;
	ret = srpt_proc_init();
	if (ret)
		goto exit_devices;
	/* Last, because from here on an administrator can create resources and targets. */
	ret = srpt_cluster_init();
	if (ret)
		goto exit_proc;
	ret = srpt_fabric_init();
	if (ret)
		goto exit_cluster;
	return 0;

exit_cluster:
	srpt_cluster_exit();
exit_proc:
	srpt_proc_exit();
exit_devices:
	srpt_devices_exit();
exit_engines:
	srpt_engines_exit();
exit_journal:
	srpt_events_exit();
	srpt_journal_exit();
destroy_channel_wq:
	destroy_workqueue(srpt_channel_wq);
destroy_control_wq:
	destroy_workqueue(srpt_control_wq);
	return ret;
}

static void __exit srpt_exit(void)
{
	srpt_fabric_exit();
	srpt_proc_exit();
	srpt_devices_exit();
	srpt_engines_exit();
	srpt_cluster_exit();
	srpt_hosts_exit();
	srpt_events_exit();
	srpt_journal_exit();
	destroy_workqueue(srpt_channel_wq);
	destroy_workqueue(srpt_control_wq);
}

module_init(srpt_init);
module_exit(srpt_exit);

MODULE_DESCRIPTION("srpt-ng: SCSI RDMA Protocol target");
MODULE_LICENSE("GPL");
MODULE_VERSION(SRPT_VERSION);
