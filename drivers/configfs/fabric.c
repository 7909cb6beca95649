// SPDX-License-Identifier: GPL-2.0
/* The LIO fabric "srpt": its directories, and the callbacks that LIO makes about them. */

#include <linux/module.h>
#include <linux/slab.h>
#include <scsi/scsi_proto.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "target/acl.h"
#include "login/capacity.h"
#include "cluster/cluster.h"
#include "login/channel.h"
#include "configfs/configfs.h"
#include "login/login.h"
#include "target/reconcile.h"
#include "engine/disk.h"

/* How long disabling a target waits for its channels. A stalled backend can keep them longer. */
#define SRPT_DISABLE_WAIT	(8 * HZ)

static ssize_t srpt_wwn_version_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "srpt-ng %s\n", THIS_MODULE->version);
}
CONFIGFS_ATTR_RO(srpt_wwn_, version);

static struct configfs_attribute *srpt_wwn_attrs[] = {
	&srpt_wwn_attr_version,
	NULL,
};

static ssize_t srpt_discovery_rdma_cm_port_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "%u\n", READ_ONCE(srpt_rdma_cm_port));
}

static int srpt_set_rdma_cm_port(u16 port)
{
	struct srpt_target *target;
	u16 old;
	int ret;

	mutex_lock(&srpt_mutex);
	old = srpt_rdma_cm_port;
	WRITE_ONCE(srpt_rdma_cm_port, port);
	ret = srpt_listen_shared_port();
	if (ret)
		WRITE_ONCE(srpt_rdma_cm_port, old);
	srpt_reconcile();
	if (srpt_rdma_cm_port != old)
		list_for_each_entry(target, &srpt_targets, node)
			srpt_login_recheck(target, true);
	mutex_unlock(&srpt_mutex);
	return ret;
}

static ssize_t srpt_discovery_rdma_cm_port_store(struct config_item *item, const char *page,
						 size_t count)
{
	static const struct srpt_attr attr = SRPT_RDMA_CM_PORT_ATTR;
	char bad[SRPT_ITEM_BYTES];
	u32 port;
	int ret;

	if (srpt_attr_parse(&attr, page, &port, bad)) {
		srpt_cfg_warn("discovery_auth/rdma_cm_port: the value is refused; write a port number up to 65535, or 0 for none");
		return -EINVAL;
	}
	ret = srpt_set_rdma_cm_port(port);
	if (ret)
		srpt_cfg_warn("discovery_auth/rdma_cm_port: cannot listen on port %u (%d); choose another",
			      port, ret);
	return ret ?: (ssize_t)count;
}
CONFIGFS_ATTR(srpt_discovery_, rdma_cm_port);
CONFIGFS_ATTR_WO(srpt_discovery_, backstore_limits);

static struct configfs_attribute *srpt_discovery_attrs[] = {
	&srpt_discovery_attr_rdma_cm_port,
	&srpt_discovery_attr_backstore_limits,
	NULL,
};

static struct se_wwn *srpt_make_wwn(struct target_fabric_configfs *fabric,
				    struct config_group *group, const char *name)
{
	struct srpt_wwn *wwn = kzalloc(sizeof(*wwn), GFP_KERNEL);

	if (!wwn)
		return ERR_PTR(-ENOMEM);
	if (srpt_wwn_init(wwn, name)) {
		srpt_cfg_warn("\"%.64s\" cannot name a target; use 0x and 32 hex digits (a port GID, or id_ext and ioc_guid), or a port GUID as xxxx:xxxx:xxxx:xxxx",
			      name);
		kfree(wwn);
		return ERR_PTR(-EINVAL);
	}
	return &wwn->se_wwn;
}

static void srpt_drop_wwn(struct se_wwn *se_wwn)
{
	kfree(container_of(se_wwn, struct srpt_wwn, se_wwn));
}

static struct se_portal_group *srpt_make_tpg(struct se_wwn *se_wwn, const char *name)
{
	struct srpt_target *target = kvzalloc(sizeof(*target), GFP_KERNEL);
	int ret;

	if (!target)
		return ERR_PTR(-ENOMEM);
	srpt_target_init(target, container_of(se_wwn, struct srpt_wwn, se_wwn), name);
	ret = core_tpg_register(se_wwn, &target->se_tpg, SCSI_PROTOCOL_SRP);
	if (ret) {
		kvfree(target);
		return ERR_PTR(ret);
	}

	mutex_lock(&srpt_mutex);
	list_add_tail(&target->node, &srpt_targets);
	srpt_reconcile();
	mutex_unlock(&srpt_mutex);
	return &target->se_tpg;
}

int srpt_enable_tpg(struct se_portal_group *se_tpg, bool enable)
{
	struct srpt_target *target = to_srpt_target(se_tpg);

	mutex_lock(&srpt_mutex);
	/* A program that restores saved targets would serve the disks without their gates. */
	if (enable && *target->config.resource && !srpt_resource_exists(target->config.resource)) {
		srpt_cfg_warn("%s/%s/enable: the target belongs to the resource %s; start that with 'srptctl resource start'",
			      target->wwn->name, target->tpg_name, target->config.resource);
		mutex_unlock(&srpt_mutex);
		return -ENOENT;
	}
	target->enabled = enable;
	srpt_reconcile();
	if (!enable)
		srpt_channels_close_target(target);
	mutex_unlock(&srpt_mutex);

	if (!enable)
		srpt_channels_wait_target(target, SRPT_DISABLE_WAIT);
	return 0;
}

static void srpt_drop_tpg(struct se_portal_group *se_tpg)
{
	struct srpt_target *target = to_srpt_target(se_tpg);

	mutex_lock(&srpt_mutex);
	list_del(&target->node);
	srpt_reconcile();
	srpt_channels_close_target(target);
	mutex_unlock(&srpt_mutex);

	/*
	 * core_tpg_deregister() frees generated ACLs, so their channels must be
	 * gone first. The wait is short: no login can find the target now, and its
	 * LUNs have been removed, so no backend has any of its commands.
	 */
	srpt_channels_wait_target(target, MAX_SCHEDULE_TIMEOUT);
	core_tpg_deregister(se_tpg);
	kvfree(target);
}

/* Between these two calls, the link holds the device. */
static int srpt_link_lun(struct se_portal_group *se_tpg, struct se_lun *se_lun)
{
	struct se_device *dev = rcu_dereference_protected(se_lun->lun_se_dev, true);

	srpt_share_link(se_tpg, dev);
	srpt_disk_link(dev);
	srpt_capacity_link(to_srpt_target(se_tpg), se_lun);
	return 0;
}

static void srpt_unlink_lun(struct se_portal_group *se_tpg, struct se_lun *se_lun)
{
	struct se_device *dev = rcu_dereference_protected(se_lun->lun_se_dev, true);

	srpt_capacity_unlink(to_srpt_target(se_tpg), se_lun);
	srpt_disk_unlink(dev);
	srpt_share_unlink(se_tpg, dev);
}

static int srpt_init_nodeacl(struct se_node_acl *se_acl, const char *name)
{
	int ret;

	mutex_lock(&srpt_mutex);
	ret = srpt_acl_init(to_srpt_acl(se_acl), name);
	mutex_unlock(&srpt_mutex);
	/* LIO would leak the name of a refused directory. A short one is not allocated. */
	if (ret)
		config_item_set_name(&se_acl->acl_group.cg_item, "-");
	return ret;
}

static char *srpt_tpg_get_wwn(struct se_portal_group *se_tpg)
{
	return to_srpt_target(se_tpg)->wwn->lio_name;
}

/* Always 1, as in the in-tree driver. Disk identities and stored reservations contain it. */
static u16 srpt_tpg_get_tag(struct se_portal_group *se_tpg)
{
	return 1;
}

static int srpt_tpg_generates_acls(struct se_portal_group *se_tpg)
{
	return READ_ONCE(to_srpt_target(se_tpg)->config.generate_node_acls);
}

static int srpt_tpg_caches_acls(struct se_portal_group *se_tpg)
{
	return READ_ONCE(to_srpt_target(se_tpg)->config.cache_dynamic_acls) &&
	       srpt_acl_cache_has_room(se_tpg);
}

static int srpt_tpg_protects_generated(struct se_portal_group *se_tpg)
{
	return READ_ONCE(to_srpt_target(se_tpg)->config.demo_mode_write_protect);
}

/* Newer kernels supply these four as defaults, but Linux 6.1 requires them. */
static int srpt_tpg_protects_named(struct se_portal_group *se_tpg)
{
	return 0;
}

static u32 srpt_tpg_get_inst_index(struct se_portal_group *se_tpg)
{
	return 1;
}

static u32 srpt_sess_get_index(struct se_session *se_sess)
{
	return 0;
}

static void srpt_set_default_node_attributes(struct se_node_acl *se_acl)
{
}

static const struct target_core_fabric_ops srpt_fabric_ops = {
	.module = THIS_MODULE,
	.fabric_name = "srpt",
	.node_acl_size = sizeof(struct srpt_acl),
	.max_data_sg_nents = SRPT_MAX_TRANSFER_BYTES / PAGE_SIZE,

	.fabric_make_wwn = srpt_make_wwn,
	.fabric_drop_wwn = srpt_drop_wwn,
	.fabric_make_tpg = srpt_make_tpg,
	.fabric_drop_tpg = srpt_drop_tpg,
	.fabric_post_link = srpt_link_lun,
	.fabric_pre_unlink = srpt_unlink_lun,
	.fabric_init_nodeacl = srpt_init_nodeacl,
	.tfc_wwn_attrs = srpt_wwn_attrs,
	.tfc_discovery_attrs = srpt_discovery_attrs,
	.tfc_tpg_base_attrs = srpt_tpg_attrs,
	.tfc_tpg_attrib_attrs = srpt_tpg_attrib_attrs,
	.tfc_tpg_nacl_base_attrs = srpt_acl_attrs,
	.tfc_tpg_nacl_attrib_attrs = srpt_acl_attrib_attrs,
	.tfc_tpg_nacl_auth_attrs = srpt_acl_auth_attrs,

	.tpg_get_wwn = srpt_tpg_get_wwn,
	.tpg_get_tag = srpt_tpg_get_tag,
	.tpg_check_demo_mode = srpt_tpg_generates_acls,
	.tpg_check_demo_mode_cache = srpt_tpg_caches_acls,
	.tpg_check_demo_mode_write_protect = srpt_tpg_protects_generated,
	.tpg_check_prod_mode_write_protect = srpt_tpg_protects_named,
	.tpg_get_inst_index = srpt_tpg_get_inst_index,
	.sess_get_index = srpt_sess_get_index,
	.set_default_node_attributes = srpt_set_default_node_attributes,
	.close_session = srpt_channel_acl_gone,

	.write_pending = srpt_lio_write_pending,
	.queue_data_in = srpt_lio_queue_data_in,
	.queue_status = srpt_lio_queue_status,
	.queue_tm_rsp = srpt_lio_queue_tm_rsp,
	.aborted_task = srpt_lio_aborted_task,
	.check_stop_free = srpt_lio_check_stop_free,
	.release_cmd = srpt_lio_release_cmd,
	.get_cmd_state = srpt_lio_get_cmd_state,
	SRPT_FABRIC_ENABLE_TPG
	SRPT_FABRIC_DIRECT_SUBMIT
	SRPT_FABRIC_DIRECT_COMPL
};

int srpt_fabric_init(void)
{
	return target_register_template(&srpt_fabric_ops);
}

/* Every target pins the module, so only the listener for rdma_cm_port can be left. */
void srpt_fabric_exit(void)
{
	target_unregister_template(&srpt_fabric_ops);
	srpt_set_rdma_cm_port(0);
	srpt_reconcile_exit();
}
