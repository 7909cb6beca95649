// SPDX-License-Identifier: GPL-2.0
/* Looks for signs that a disk is served by several gateways. */
#include <dirent.h>
#include <sys/sysmacros.h>

#include "kernel/storage.h"
#include "model/sharing.h"
#include "plan/suspect.h"
#include "util/sys.h"

/* A loop device's file may have been replaced by one that leads back to it. */
#define MAX_LAYERS	16

struct layers {
	dev_t *item;
	size_t count;
};

/* Adds the devices that @dev is made of: those of device-mapper or MD, or a loop device's. */
static void add_lower(struct layers *layers, dev_t dev)
{
	__autofree char *dir = xasprintf("/sys/dev/block/%u:%u", major(dev), minor(dev));
	__autofree char *file = device_read(dev, "loop/backing_file");
	struct strings names = {};
	struct storage storage;

	if (file && !storage_probe(file, &storage, NULL))
		*vec_push(layers) = storage.dev;
	str_append(&dir, "%s/slaves", sys_exists("%s/partition", dir) ? "/.." : "");
	sys_list(&names, DT_UNKNOWN, "%s", dir);
	vec_for_each(name, &names) {
		__autofree char *number = sys_read("%s/%s/dev", dir, *name);
		const char *colon = number ? strchr(number, ':') : NULL;

		if (colon)
			*vec_push(layers) = makedev(strtoul(number, NULL, 10),
						    strtoul(colon + 1, NULL, 10));
	}
	strings_free(&names);
}

static bool is_suspect(dev_t dev)
{
	__autofree char *path = device_kernel_path(dev);

	return path && (str_after(path, "/dev/rbd") || str_after(path, "/dev/drbd"));
}

dev_t suspect_layer(const struct storage *storage)
{
	struct layers layers = {};
	dev_t found = 0;
	size_t next = 0;

	if (storage->dev)
		*vec_push(&layers) = storage->dev;
	for (int depth = 0; depth < MAX_LAYERS; depth++) {
		for (size_t end = layers.count; !found && next < end; next++) {
			if (is_suspect(layers.item[next]))
				found = layers.item[next];
			add_lower(&layers, layers.item[next]);
		}
	}
	free(layers.item);
	return found;
}

char *suspect_device(const struct storage *storage)
{
	dev_t dev = suspect_layer(storage);
	__autofree char *path = dev ? device_kernel_path(dev) : NULL;

	return path ? xstrdup(basename(path)) : NULL;
}

static bool group_has_lun(const struct model *model, const struct backstore *b, const char *group)
{
	vec_for_each(target, &model->targets)
		vec_for_each(lun, &target->luns)
			if (str_eq(lun->backstore, b->name) && str_eq(lun->alua_group, group))
				return true;
	return false;
}

const char *suspect_group(const struct model *model, const struct backstore *b)
{
	vec_for_each(group, &b->groups)
		if (!str_eq(group->name, DEFAULT_ALUA_GROUP) &&
		    !group_has_lun(model, b, group->name))
			return group->name;
	return NULL;
}

bool suspect_is_gateway(const struct model *model, const struct backstore *b)
{
	return !sharing_of(b) && suspect_group(model, b) && suspect_layer(&b->storage);
}
