// SPDX-License-Identifier: GPL-2.0
/* Finds who uses each device of an scst.conf, then converts its devices and targets. */
#include "import/scst.h"

const char *scst_name(struct import *im, const struct node *section)
{
	if (section->value && *section->value && !section->second)
		return section->value;
	refuse(im, section, "%s takes one name; put one with spaces between double quotes",
	       section->key);
	return "";
}

static int compare_devices(const void *a, const void *b)
{
	return strcmp(((const struct scst_device *)a)->name, ((const struct scst_device *)b)->name);
}

struct scst_device *scst_device_find(const struct scst *scst, const char *name)
{
	if (!name || !scst->devices.count)
		return NULL;
	return bsearch(&(struct scst_device){ .name = name }, scst->devices.item,
		       scst->devices.count, sizeof(*scst->devices.item), compare_devices);
}

static void list_devices(struct scst *scst, struct node *root)
{
	struct import *im = scst->im;

	node_for_each(im, handler, root, "HANDLER")
		node_for_each(im, node, handler, "DEVICE")
			*vec_push(&scst->devices) = (struct scst_device){
				.name = scst_name(im, node),
				.handler = scst_name(im, handler),
				.node = node,
			};
	vec_sort(&scst->devices, compare_devices);
	vec_for_each(device, &scst->devices)
		if (device != scst->devices.item && !compare_devices(device - 1, device))
			refuse(im, device->node, "DEVICE %s is also on line %u; rename one",
			       device->name, device[-1].node->line);
}

static void mark_luns(struct scst *scst, struct node *section, const char *driver)
{
	node_for_each(scst->im, lun, section, "LUN") {
		struct scst_device *device = scst_device_find(scst, lun->second);

		if (device && str_eq(driver, "ib_srpt"))
			device->for_srp = true;
		else if (device)
			device->other_driver = driver;
	}
}

static void find_users(struct scst *scst, struct node *driver)
{
	const char *name = scst_name(scst->im, driver);

	/* SCST adds this one by itself, for EXTENDED COPY. No host logs in to it. */
	if (str_eq(name, "copy_manager")) {
		driver->use = NODE_DONE;
		return;
	}
	node_for_each(scst->im, target, driver, "TARGET") {
		mark_luns(scst, target, name);
		node_for_each(scst->im, group, target, "GROUP")
			mark_luns(scst, group, name);
	}
	if (str_eq(name, "ib_srpt"))
		return;
	if (node_next(scst->im, driver, "TARGET", NULL))
		leave_out(scst->im, driver, "the targets of %s, which is not SRP", name);
	driver->use = NODE_DONE;
}

static void join_device_group(struct scst *scst, struct node *group)
{
	node_for_each(scst->im, member, group, "DEVICE") {
		struct scst_device *device = scst_device_find(scst, scst_name(scst->im, member));

		if (!device)
			remark(scst->im, REMARK_NOT_CARRIED, member, "no HANDLER has this DEVICE");
		else if (device->device_group)
			refuse(scst->im, member, "this DEVICE is also in the group on line %u; remove one",
			       device->device_group->line);
		else
			device->device_group = group;
	}
}

static void drop_unused_groups(struct import *im, struct node *device_group)
{
	vec_for_each(node, &device_group->children) {
		if (node->use != NODE_UNUSED || strcasecmp(node->key, "TARGET_GROUP"))
			continue;
		node->use = NODE_DONE;
		remark(im, REMARK_NOT_CARRIED, node, "this TARGET_GROUP, since its devices are left out");
	}
}

void scst_convert(struct import *im, struct node *root)
{
	struct scst scst = { .im = im };

	scst.setup_id = node_number(im, root, "setup_id", UINT32_MAX, 0);
	list_devices(&scst, root);
	node_for_each(im, driver, root, "TARGET_DRIVER")
		find_users(&scst, driver);
	node_for_each(im, group, root, "DEVICE_GROUP")
		join_device_group(&scst, group);
	vec_for_each(device, &scst.devices)
		if (import_goes_on(im, device->node, 1))
			scst_device_convert(&scst, device);
	node_for_each(im, group, root, "DEVICE_GROUP")
		drop_unused_groups(im, group);
	node_for_each(im, driver, root, "TARGET_DRIVER")
		node_for_each(im, target, driver, "TARGET")
			scst_target_convert(&scst, target);
	free(scst.devices.item);
}
