/* SPDX-License-Identifier: GPL-2.0 */
/* The block devices and files behind backstores: which they are, and who has them. */
#ifndef CONFIGFS_KERNEL_STORAGE_H
#define CONFIGFS_KERNEL_STORAGE_H

#include "model/model.h"

/*
 * Follows @path.  Returns 0, -ENOTBLK if it is neither a block device nor a
 * regular file, or another negative errno.  @size_bytes is only a file's.
 */
int storage_probe(const char *path, struct storage *storage, uint64_t *size_bytes);
bool storage_is_at(const struct storage *storage, const char *path);
/* Says what else is using it ("mounted on /srv"), or returns NULL. */
char *storage_user(const struct storage *storage, const char *path);
/* The path of the file that holds its data: @path, a loop device's file, or else NULL. */
char *storage_file(const struct storage *storage, const char *path);
/* These work as device_id() and file_id() do, and their checks, whichever @storage is. */
char *storage_id(const struct storage *storage, const char *path);
bool storage_has_id(const struct storage *storage, const char *path, const char *id);

/* Reads a file in a block device's sysfs folder; a partition also has its disk's. */
char *device_read(dev_t dev, const char *file);
bool device_is_read_only(dev_t dev);
/* /dev/ and the kernel's name for it, or NULL. */
char *device_kernel_path(dev_t dev);

/*
 * What to record so as to know the device again, or NULL if @path says enough.
 * It is the device's own identifier if it has one.  Failing that it is the UUID
 * of what is on it, which an initiator can change, or at last its size.
 */
char *device_id(dev_t dev, const char *path);
/* The device's own identifier, or NULL. It reads nothing from the device. */
char *device_own_id(dev_t dev);
bool device_id_is_weak(const char *id);
/* The device that has the identifier now, or NULL. */
char *device_find(const char *id);

/* The links in /dev that keep pointing at one device across reboots. */
struct stable_link {
	dev_t dev;
	char *path;
};

struct stable_links {
	struct stable_link *item;
	size_t count;
};

void stable_links_read(struct stable_links *links);
void stable_links_free(struct stable_links *links);
/*
 * Returns the path to @dev that is most likely to survive a reboot. That is @path
 * if it is a link to @dev already, or if no link is known.
 */
char *device_stable_path(const struct stable_links *links, dev_t dev, const char *path);

#endif
