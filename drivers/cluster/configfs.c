// SPDX-License-Identifier: GPL-2.0
/*
 * The subsystem srpt_cluster, with a directory for each resource and in that one for
 * each disk. It is apart from LIO's, where targetcli would stumble over them.
 */

#include <linux/module.h>

#include "srpt.h"
#include "cluster/private.h"

#define SRPT_NAME_RULE	"printable ASCII, without a space, a slash or a leading dot"

/* Orders the writes that start, stop and set up. It is taken before any other lock. */
static DEFINE_MUTEX(srpt_enable_lock);

static struct srpt_resource *to_srpt_resource(struct config_item *item)
{
	return container_of(item, struct srpt_resource, group.cg_item);
}

static struct srpt_share *to_srpt_share(struct config_item *item)
{
	return container_of(item, struct srpt_share, item);
}

/* Copies a line of @page, without its newline. Returns false if it does not fit. */
static bool srpt_line_parse(const char *page, char *line, size_t size)
{
	size_t len = strlen(page);

	len -= len && page[len - 1] == '\n';
	if (len >= size)
		return false;
	memcpy(line, page, len);
	line[len] = '\0';
	return true;
}

/* Where @may_be_none, "none" becomes "". */
static int srpt_name_parse(struct config_item *item, const char *page, bool may_be_none,
			   char name[SRPT_NAME_BYTES])
{
	if (!srpt_line_parse(page, name, SRPT_NAME_BYTES) ||
	    !srpt_name_is_valid(name, SRPT_NAME_BYTES - 1)) {
		srpt_cfg_warn("%s: the name is refused; use up to %u characters of " SRPT_NAME_RULE,
			      config_item_name(item), SRPT_NAME_BYTES - 1);
		return -EINVAL;
	}
	if (may_be_none && !strcmp(name, "none"))
		*name = '\0';
	return 0;
}

static ssize_t srpt_phase_show_enabled(enum srpt_phase phase, char *page)
{
	return sysfs_emit(page, "%d\n", phase == SRPT_STARTING || phase == SRPT_RUNNING);
}

static ssize_t srpt_share_enable_show(struct config_item *item, char *page)
{
	return srpt_phase_show_enabled(READ_ONCE(to_srpt_share(item)->phase), page);
}

static ssize_t srpt_share_enable_store(struct config_item *item, const char *page, size_t count)
{
	bool enable;
	int ret = kstrtobool(page, &enable);

	if (ret)
		return ret;
	mutex_lock(&srpt_enable_lock);
	if (enable)
		ret = srpt_share_start(to_srpt_share(item));
	else
		srpt_share_stop(to_srpt_share(item));
	mutex_unlock(&srpt_enable_lock);
	return ret ?: (ssize_t)count;
}
CONFIGFS_ATTR(srpt_share_, enable);

static ssize_t srpt_share_state_show(struct config_item *item, char *page)
{
	return srpt_share_show_state(to_srpt_share(item), page);
}
CONFIGFS_ATTR_RO(srpt_share_, state);

static ssize_t srpt_share_ports_show(struct config_item *item, char *page)
{
	return srpt_share_show_ports(to_srpt_share(item), page);
}
CONFIGFS_ATTR_RO(srpt_share_, ports);

static ssize_t srpt_share_sharing_show(struct config_item *item, char *page)
{
	bool clustered = srpt_resource_clustered(to_srpt_share(item)->resource);

	return sysfs_emit(page, "%s\n", clustered ? "cluster" : "failover");
}
CONFIGFS_ATTR_RO(srpt_share_, sharing);

static const char *const srpt_compare_modes[] = { [false] = "normal", [true] = "strict" };

static ssize_t srpt_share_compare_and_write_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "%s\n", srpt_compare_modes[READ_ONCE(to_srpt_share(item)->strict)]);
}

static ssize_t srpt_share_compare_and_write_store(struct config_item *item, const char *page,
						  size_t count)
{
	struct srpt_share *share = to_srpt_share(item);
	int ret = sysfs_match_string(srpt_compare_modes, page);

	if (ret >= 0)
		ret = srpt_share_set_strict(share, ret);
	if (ret)
		srpt_cfg_warn("disk %s: compare_and_write is refused; give normal or strict, while the disk is stopped",
			      share->serial);
	return ret ?: (ssize_t)count;
}
CONFIGFS_ATTR(srpt_share_, compare_and_write);

static ssize_t srpt_share_sequence_show(struct config_item *item, char *page)
{
	struct srpt_share *share = to_srpt_share(item);
	u64 sequence;

	mutex_lock(&share->lock);
	sequence = share->record.sequence;
	mutex_unlock(&share->lock);
	return sysfs_emit(page, "%llu\n", sequence);
}
CONFIGFS_ATTR_RO(srpt_share_, sequence);

static ssize_t srpt_share_oldest_write_secs_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "%u\n", READ_ONCE(to_srpt_share(item)->oldest_write_secs));
}
CONFIGFS_ATTR_RO(srpt_share_, oldest_write_secs);

static ssize_t srpt_share_abandoned_write_secs_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "%u\n", READ_ONCE(to_srpt_share(item)->abandoned_write_secs));
}
CONFIGFS_ATTR_RO(srpt_share_, abandoned_write_secs);

static ssize_t srpt_share_preferred_show(struct config_item *item, char *page)
{
	struct srpt_share *share = to_srpt_share(item);
	ssize_t len;

	mutex_lock(&share->lock);
	len = sysfs_emit(page, "%s\n", *share->record.preferred ? share->record.preferred : "none");
	mutex_unlock(&share->lock);
	return len;
}

static ssize_t srpt_share_preferred_store(struct config_item *item, const char *page, size_t count)
{
	char node[SRPT_NAME_BYTES];

	return srpt_name_parse(item, page, true, node) ?:
	       srpt_share_prefer(to_srpt_share(item), node) ?: (ssize_t)count;
}
CONFIGFS_ATTR(srpt_share_, preferred);

static ssize_t srpt_share_forget_node_store(struct config_item *item, const char *page,
					    size_t count)
{
	char node[SRPT_NAME_BYTES];

	return srpt_name_parse(item, page, false, node) ?:
	       srpt_share_forget_node(to_srpt_share(item), node) ?: (ssize_t)count;
}
CONFIGFS_ATTR_WO(srpt_share_, forget_node);

static ssize_t srpt_share_clear_store(struct config_item *item, const char *page, size_t count)
{
	if (!sysfs_streq(page, "1"))
		return -EINVAL;
	return srpt_share_clear(to_srpt_share(item)) ?: (ssize_t)count;
}
CONFIGFS_ATTR_WO(srpt_share_, clear);

static struct configfs_attribute *srpt_share_attrs[] = {
	&srpt_share_attr_enable,
	&srpt_share_attr_state,
	&srpt_share_attr_ports,
	&srpt_share_attr_sharing,
	&srpt_share_attr_compare_and_write,
	&srpt_share_attr_sequence,
	&srpt_share_attr_oldest_write_secs,
	&srpt_share_attr_abandoned_write_secs,
	&srpt_share_attr_preferred,
	&srpt_share_attr_forget_node,
	&srpt_share_attr_clear,
	NULL,
};

/* Here and not in drop_item(), which configfs skips after some failures of a mkdir. */
static void srpt_share_item_release(struct config_item *item)
{
	srpt_share_remove(to_srpt_share(item));
	srpt_share_put(to_srpt_share(item));
}

static struct configfs_item_operations srpt_share_item_ops = {
	.release = srpt_share_item_release,
};

static const struct config_item_type srpt_share_type = {
	.ct_owner = THIS_MODULE,
	.ct_item_ops = &srpt_share_item_ops,
	.ct_attrs = srpt_share_attrs,
};

static struct config_item *srpt_share_make(struct config_group *group, const char *name)
{
	struct srpt_share *share;

	if (!srpt_name_is_valid(name, SRPT_MAX_SHARED_SERIAL)) {
		srpt_cfg_warn("that cannot be the serial of a shared disk; use up to %u characters of "
			      SRPT_NAME_RULE, SRPT_MAX_SHARED_SERIAL);
		return ERR_PTR(-EINVAL);
	}
	share = srpt_share_create(to_srpt_resource(&group->cg_item), name);
	if (IS_ERR(share))
		return ERR_CAST(share);
	config_item_init_type_name(&share->item, name, &srpt_share_type);
	return &share->item;
}

static ssize_t srpt_setting_show(const char *setting, char *page)
{
	ssize_t len;

	mutex_lock(&srpt_cluster_lock);
	len = sysfs_emit(page, "%s\n", *setting ? setting : "none");
	mutex_unlock(&srpt_cluster_lock);
	return len;
}

/* @value fits @setting. */
static int srpt_setting_set(struct srpt_resource *resource, char *setting, const char *value)
{
	bool busy;

	mutex_lock(&srpt_enable_lock);
	mutex_lock(&srpt_cluster_lock);
	busy = resource->phase != SRPT_STOPPED && strcmp(setting, value);
	if (resource->phase == SRPT_STOPPED)
		memcpy(setting, value, strlen(value) + 1);
	mutex_unlock(&srpt_cluster_lock);
	mutex_unlock(&srpt_enable_lock);
	if (busy)
		srpt_cfg_warn("resource %s: its settings change only while it is stopped",
			      resource->name);
	return busy ? -EBUSY : 0;
}

static ssize_t srpt_name_store(struct config_item *item, char *name, const char *page, size_t count)
{
	char value[SRPT_NAME_BYTES];

	return srpt_name_parse(item, page, true, value) ?:
	       srpt_setting_set(to_srpt_resource(item), name, value) ?: (ssize_t)count;
}

static ssize_t srpt_resource_cluster_name_show(struct config_item *item, char *page)
{
	return srpt_setting_show(to_srpt_resource(item)->cluster_name, page);
}

static ssize_t srpt_resource_cluster_name_store(struct config_item *item, const char *page,
						size_t count)
{
	return srpt_name_store(item, to_srpt_resource(item)->cluster_name, page, count);
}
CONFIGFS_ATTR(srpt_resource_, cluster_name);

static ssize_t srpt_resource_node_name_show(struct config_item *item, char *page)
{
	return srpt_setting_show(to_srpt_resource(item)->node_name, page);
}

static ssize_t srpt_resource_node_name_store(struct config_item *item, const char *page,
					     size_t count)
{
	return srpt_name_store(item, to_srpt_resource(item)->node_name, page, count);
}
CONFIGFS_ATTR(srpt_resource_, node_name);

static ssize_t srpt_resource_state_device_show(struct config_item *item, char *page)
{
	return srpt_setting_show(to_srpt_resource(item)->path, page);
}

static ssize_t srpt_resource_state_device_store(struct config_item *item, const char *page,
						size_t count)
{
	struct srpt_resource *resource = to_srpt_resource(item);
	char path[SRPT_PATH_BYTES];

	if (!srpt_line_parse(page, path, sizeof(path)) || *path != '/' || strchr(path, '\n')) {
		srpt_cfg_warn("resource %s: state_device is refused; give an absolute path of up to %u bytes",
			      resource->name, SRPT_PATH_BYTES - 1);
		return -EINVAL;
	}
	return srpt_setting_set(resource, resource->path, path) ?: (ssize_t)count;
}
CONFIGFS_ATTR(srpt_resource_, state_device);

static ssize_t srpt_resource_enable_show(struct config_item *item, char *page)
{
	return srpt_phase_show_enabled(READ_ONCE(to_srpt_resource(item)->phase), page);
}

static ssize_t srpt_resource_enable_store(struct config_item *item, const char *page, size_t count)
{
	struct srpt_resource *resource = to_srpt_resource(item);
	bool enable;
	int ret = kstrtobool(page, &enable);

	if (ret)
		return ret;
	mutex_lock(&srpt_enable_lock);
	ret = enable ? srpt_resource_start(resource) : srpt_resource_stop(resource);
	mutex_unlock(&srpt_enable_lock);
	return ret ?: (ssize_t)count;
}
CONFIGFS_ATTR(srpt_resource_, enable);

static ssize_t srpt_resource_state_show(struct config_item *item, char *page)
{
	return srpt_resource_show_state(to_srpt_resource(item), page);
}
CONFIGFS_ATTR_RO(srpt_resource_, state);

static ssize_t srpt_resource_members_show(struct config_item *item, char *page)
{
	return srpt_resource_show_members(to_srpt_resource(item), page);
}
CONFIGFS_ATTR_RO(srpt_resource_, members);

static ssize_t srpt_resource_forget_disk_store(struct config_item *item, const char *page,
					       size_t count)
{
	struct srpt_resource *resource = to_srpt_resource(item);
	enum srpt_fault fault = SRPT_FAULT_IN_USE;
	char serial[SRPT_NAME_BYTES];
	struct srpt_share *stand_in;

	if (srpt_name_parse(item, page, false, serial))
		return -EINVAL;
	if ((srpt_resource_clustered(resource) && srpt_members_changing()) ||
	    !srpt_resource_use(resource))
		return -EAGAIN;
	/* While this has the serial, no disk of this machine can have the slot. */
	stand_in = srpt_share_create(resource, serial);
	if (!IS_ERR(stand_in)) {
		fault = srpt_slot_forget(resource, serial);
		srpt_share_remove(stand_in);
		srpt_share_put(stand_in);
	}
	srpt_resource_unuse(resource);
	if (!fault)
		return count;
	srpt_cfg_warn("disk %s: %s", serial, srpt_fault_text(fault));
	if (fault == SRPT_FAULT_IN_USE)
		return -EBUSY;
	return fault == SRPT_FAULT_UNKNOWN_DISK ? -ENOENT : -EIO;
}
CONFIGFS_ATTR_WO(srpt_resource_, forget_disk);

static struct configfs_attribute *srpt_resource_attrs[] = {
	&srpt_resource_attr_cluster_name,
	&srpt_resource_attr_node_name,
	&srpt_resource_attr_state_device,
	&srpt_resource_attr_enable,
	&srpt_resource_attr_state,
	&srpt_resource_attr_members,
	&srpt_resource_attr_forget_disk,
	NULL,
};

static void srpt_resource_item_release(struct config_item *item)
{
	srpt_resource_remove(to_srpt_resource(item));
	srpt_resource_put(to_srpt_resource(item));
}

static struct configfs_item_operations srpt_resource_item_ops = {
	.release = srpt_resource_item_release,
};

static struct configfs_group_operations srpt_resource_group_ops = {
	.make_item = srpt_share_make,
};

static const struct config_item_type srpt_resource_type = {
	.ct_owner = THIS_MODULE,
	.ct_item_ops = &srpt_resource_item_ops,
	.ct_group_ops = &srpt_resource_group_ops,
	.ct_attrs = srpt_resource_attrs,
};

static struct config_group *srpt_resource_make(struct config_group *group, const char *name)
{
	struct srpt_resource *resource;

	if (!srpt_name_is_valid(name, SRPT_NAME_BYTES - 1) || !strcmp(name, "none")) {
		srpt_cfg_warn("that cannot name a resource; use up to %u characters of "
			      SRPT_NAME_RULE, SRPT_NAME_BYTES - 1);
		return ERR_PTR(-EINVAL);
	}
	resource = srpt_resource_create(name);
	if (!resource)
		return ERR_PTR(-ENOMEM);
	config_group_init_type_name(&resource->group, name, &srpt_resource_type);
	return &resource->group;
}

static struct configfs_group_operations srpt_cluster_group_ops = {
	.make_group = srpt_resource_make,
};

static const struct config_item_type srpt_cluster_type = {
	.ct_owner = THIS_MODULE,
	.ct_group_ops = &srpt_cluster_group_ops,
};

static struct configfs_subsystem srpt_cluster_subsystem;

int srpt_cluster_init(void)
{
	config_group_init_type_name(&srpt_cluster_subsystem.su_group, "srpt_cluster",
				    &srpt_cluster_type);
	mutex_init(&srpt_cluster_subsystem.su_mutex);
	return configfs_register_subsystem(&srpt_cluster_subsystem);
}

/* The engines have gone, and with them the disks that held shares. */
void srpt_cluster_exit(void)
{
	configfs_unregister_subsystem(&srpt_cluster_subsystem);
	srpt_resources_exit();
}
