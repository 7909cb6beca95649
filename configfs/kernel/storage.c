// SPDX-License-Identifier: GPL-2.0
/* Finds out which block device or file a path leads to, and who else is using it. */
#include <blkid.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/loop.h>
#include <mntent.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "kernel/file_id.h"
#include "kernel/storage.h"
#include "util/sys.h"
#include "util/text.h"

#define BLOCK_DIR "/sys/dev/block/%u:%u"

int storage_probe(const char *path, struct storage *storage, uint64_t *size_bytes)
{
	struct stat st;

	*storage = (struct storage){};
	if (stat(path, &st))
		return -errno;
	if (S_ISBLK(st.st_mode))
		storage->dev = st.st_rdev;
	else if (S_ISREG(st.st_mode))
		*storage = (struct storage){ st.st_dev, st.st_ino };
	else
		return -ENOTBLK;
	if (size_bytes)
		*size_bytes = st.st_size;
	return 0;
}

bool storage_is_at(const struct storage *storage, const char *path)
{
	struct storage found;

	return path && !storage_probe(path, &found, NULL) && storage_eq(storage, &found);
}

static char *read_own(dev_t dev, const char *file)
{
	return sys_read(BLOCK_DIR "/%s", major(dev), minor(dev), file);
}

char *device_read(dev_t dev, const char *file)
{
	char *text = read_own(dev, file);

	if (text || !sys_exists(BLOCK_DIR "/partition", major(dev), minor(dev)))
		return text;
	return sys_read(BLOCK_DIR "/../%s", major(dev), minor(dev), file);
}

bool device_is_read_only(dev_t dev)
{
	__autofree char *flag = device_read(dev, "ro");

	return str_eq(flag, "1");
}

char *device_kernel_path(dev_t dev)
{
	__autofree char *link = sys_readlink(BLOCK_DIR, major(dev), minor(dev));
	char *path = link ? xasprintf("/dev/%s", basename(link)) : NULL;

	/* sysfs spells the slash of cciss/c0d0 with an exclamation mark. */
	for (char *c = path; c && (c = strchr(c, '!'));)
		*c = '/';
	return path;
}

/* Whether @path leads to the storage or to a partition of it. */
static bool is_within(const struct storage *storage, const char *path)
{
	__autofree char *disk = NULL;
	__autofree char *wanted = NULL;
	struct storage found;

	if (*path != '/' || storage_probe(path, &found, NULL))
		return false;
	if (found.inode || storage->inode || storage_eq(storage, &found))
		return storage_eq(storage, &found);
	disk = read_own(found.dev, "../dev");
	wanted = xasprintf("%u:%u", major(storage->dev), minor(storage->dev));
	return str_eq(disk, wanted);
}

/* /proc/swaps escapes its first column as /proc/mounts does. */
static char *find_in_table(const struct storage *storage, const char *table)
{
	__autofree char *path = sys_path("%s", table);
	FILE *stream = setmntent(path, "re");
	const struct mntent *entry;
	char *second_column = NULL;

	while (stream && !second_column && (entry = getmntent(stream)))
		if (is_within(storage, entry->mnt_fsname))
			second_column = xstrdup(entry->mnt_dir);
	if (stream)
		endmntent(stream);
	return second_column;
}

static char *block_user(const struct storage *storage, const char *path)
{
	int fd = open(path, O_RDONLY | O_EXCL | O_NONBLOCK | O_CLOEXEC);
	__autofree char *place = NULL;
	struct strings holders = {};
	char *user;

	if (fd >= 0)
		close(fd);
	if (fd >= 0 || errno != EBUSY)
		return NULL;
	place = find_in_table(storage, "/proc/self/mounts");
	if (place)
		return xasprintf("mounted on %s; unmount it first", place);
	sys_list(&holders, DT_UNKNOWN, BLOCK_DIR "/holders", major(storage->dev),
		 minor(storage->dev));
	if (holders.count)
		user = xasprintf("part of /dev/%s; export that instead", holders.item[0]);
	else
		user = xstrdup("held open by something else; 'lsblk' and 'fuser' may show what");
	strings_free(&holders);
	return user;
}

/*
 * The path in sysfs leads nowhere if the file was attached in another mount
 * namespace, or under a name that is gone. The device itself knows the inode.
 */
static bool loop_has_file(const char *loop, const struct storage *file)
{
	__autofree char *path = sys_read("/sys/block/%s/loop/backing_file", loop);
	__autofree char *node = sys_path("/dev/%s", loop);
	struct loop_info64 info;
	bool found;
	int fd;

	if (!path)
		return false;
	fd = open(node, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return storage_is_at(file, path);
	found = !ioctl(fd, LOOP_GET_STATUS64, &info) && info.lo_device == file->dev &&
		info.lo_inode == file->inode;
	close(fd);
	return found;
}

static char *loop_user(const struct storage *file)
{
	struct strings disks = {};
	char *user = NULL;

	sys_list(&disks, DT_UNKNOWN, "/sys/block");
	vec_for_each(disk, &disks)
		if (!user && str_after(*disk, "loop") && loop_has_file(*disk, file))
			user = xasprintf("attached to /dev/%s; export that, or detach it", *disk);
	strings_free(&disks);
	return user;
}

/* Linux has two kinds of lock, which do not see each other. QEMU, for one, uses fcntl()'s. */
static bool is_locked(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct flock range = { .l_type = F_WRLCK };
	bool locked;

	/* An open that may not block fails like this if a program such as Samba has a lease. */
	if (fd < 0)
		return errno == EWOULDBLOCK;
	locked = (!fcntl(fd, F_OFD_GETLK, &range) && range.l_type != F_UNLCK) ||
		 (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK);
	close(fd);
	return locked;
}

static char *file_user(const struct storage *storage, const char *path)
{
	char *user = loop_user(storage);

	if (!user && is_locked(path))
		user = xstrdup("locked by another program; stop that first ('lslocks' may show which)");
	return user;
}

char *storage_file(const struct storage *storage, const char *path)
{
	if (storage->inode)
		return xstrdup(path);
	return storage->dev ? device_read(storage->dev, "loop/backing_file") : NULL;
}

char *storage_user(const struct storage *storage, const char *path)
{
	char *user = storage->inode ? file_user(storage, path) : block_user(storage, path);
	__autofree char *swap = NULL;

	if (user || storage->inode)
		swap = find_in_table(storage, "/proc/swaps");
	if (swap)
		str_set(&user, "in use as swap; run swapoff first");
	return user;
}

/* Adds "KIND:VALUE" with no spaces in it, unless the value is empty. */
static void add_id(struct strings *ids, const char *kind, const char *value, const char *partition)
{
	__autofree char *joined = NULL;
	struct strings words = {};

	strings_split(&words, value ? value : "", " \t\n");
	joined = strings_join(&words, "_");
	if (words.count)
		*vec_push(ids) = xasprintf("%s:%s%s%s", kind, joined, partition ? "-part" : "",
					   partition ? partition : "");
	strings_free(&words);
}

static void add_own_ids(struct strings *ids, dev_t dev)
{
	static const char *const sources[][2] = {
		{ "wwid", "wwid" },
		{ "wwid", "device/wwid" },
		{ "dm", "dm/uuid" },
		{ "dm-name", "dm/name" },
		{ "md", "md/uuid" },
		{ "rbd", "device/image_id" },
		{ "serial", "serial" },
		{ "serial", "device/serial" },
		{ "loop", "loop/backing_file" },
	};
	/* The administrator chooses these devices' names, so the name identifies the device. */
	static const char *const named[] = { "/dev/ram", "/dev/zram", "/dev/nullb", "/dev/drbd" };
	__autofree char *partition = read_own(dev, "partition");
	__autofree char *path = device_kernel_path(dev);

	for (size_t i = 0; path && i < ARRAY_SIZE(named); i++) {
		if (str_after(path, named[i])) {
			add_id(ids, "name", basename(path), NULL);
			return;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		__autofree char *value = device_read(dev, sources[i][1]);

		add_id(ids, sources[i][0], value, partition);
	}
}

static void add_weak_ids(struct strings *ids, dev_t dev, const char *path)
{
	static const char *const tags[] = { "PART_ENTRY_UUID", "PTUUID", "UUID_SUB", "UUID" };
	bool reachable = storage_is_at(&(struct storage){ .dev = dev }, path);
	blkid_probe probe = reachable ? blkid_new_probe_from_filename(path) : NULL;
	__autofree char *sectors = read_own(dev, "size");
	const char *value;

	if (probe) {
		blkid_probe_enable_partitions(probe, true);
		blkid_probe_set_partitions_flags(probe, BLKID_PARTS_ENTRY_DETAILS);
		blkid_do_fullprobe(probe);
		for (size_t i = 0; i < ARRAY_SIZE(tags); i++)
			if (!blkid_probe_lookup_value(probe, tags[i], &value, NULL))
				add_id(ids, "content", value, NULL);
		blkid_free_probe(probe);
	}
	add_id(ids, "sectors", sectors, NULL);
}

bool device_id_is_weak(const char *id)
{
	return str_after(id, "content:") || str_after(id, "sectors:");
}

static bool is_link(const char *path)
{
	struct stat st;

	/* The links in /dev/block are named by the numbers that change. */
	return !lstat(path, &st) && S_ISLNK(st.st_mode) && !str_after(path, "/dev/block/");
}

static char *first_and_free(struct strings *ids)
{
	char *id = ids->count ? xstrdup(ids->item[0]) : NULL;

	strings_free(ids);
	return id;
}

char *device_own_id(dev_t dev)
{
	struct strings ids = {};

	add_own_ids(&ids, dev);
	return first_and_free(&ids);
}

char *device_id(dev_t dev, const char *path)
{
	struct strings ids = {};

	add_own_ids(&ids, dev);
	if (!ids.count && !is_link(path))
		add_weak_ids(&ids, dev, path);
	return first_and_free(&ids);
}

static bool device_has_id(dev_t dev, const char *path, const char *id)
{
	struct strings ids = {};
	bool found;

	if (device_id_is_weak(id))
		add_weak_ids(&ids, dev, path);
	else
		add_own_ids(&ids, dev);
	found = strings_has(&ids, id);
	strings_free(&ids);
	return found;
}

char *storage_id(const struct storage *storage, const char *path)
{
	return storage->inode ? file_id(path) : device_id(storage->dev, path);
}

bool storage_has_id(const struct storage *storage, const char *path, const char *id)
{
	return storage->inode ? file_has_id(path, id) : device_has_id(storage->dev, path, id);
}

char *device_find(const char *id)
{
	struct strings numbers = {};
	char *path = NULL;

	if (!device_id_is_weak(id) && !is_file_id(id))
		sys_list(&numbers, DT_UNKNOWN, "/sys/dev/block");
	vec_for_each(number, &numbers) {
		char *colon;
		unsigned int high = strtoul(*number, &colon, 10);
		dev_t dev = makedev(high, *colon ? strtoul(colon + 1, NULL, 10) : 0);

		if (!path && device_has_id(dev, NULL, id))
			path = device_kernel_path(dev);
	}
	strings_free(&numbers);
	return path;
}

static void add_links(struct stable_links *links, const char *dir, const char *prefix)
{
	struct strings names = {};

	sys_list(&names, DT_LNK, "%s", dir);
	vec_for_each(name, &names) {
		char *path = xasprintf("%s/%s", dir, *name);
		struct storage storage;

		/*
		 * Skip lvm-pv- links, which follow what is written on the disk.
		 * LIO cannot take a comma.
		 */
		if (str_after(*name, prefix) && !str_after(*name, "lvm-pv-") &&
		    !strchr(path, ',') && !storage_probe(path, &storage, NULL) && !storage.inode)
			*vec_push(links) = (struct stable_link){ storage.dev, path };
		else
			free(path);
	}
	strings_free(&names);
}

void stable_links_read(struct stable_links *links)
{
	/* The most reliable kinds of link come first. */
	add_links(links, "/dev/mapper", "");
	add_links(links, "/dev/disk/by-id", "wwn-");
	add_links(links, "/dev/disk/by-id", "nvme-eui.");
	add_links(links, "/dev/disk/by-id", "md-uuid-");
	add_links(links, "/dev/disk/by-id", "");
}

void stable_links_free(struct stable_links *links)
{
	vec_for_each(link, links)
		free(link->path);
	free(links->item);
	*links = (struct stable_links){};
}

char *device_stable_path(const struct stable_links *links, dev_t dev, const char *path)
{
	const struct storage storage = { .dev = dev };
	bool leads_there = storage_is_at(&storage, path);
	char *kernel_path;

	if (leads_there && is_link(path))
		return xstrdup(path);
	vec_for_each(link, links)
		if (link->dev == dev)
			return xstrdup(link->path);
	kernel_path = leads_there ? NULL : device_kernel_path(dev);
	return kernel_path ? kernel_path : xstrdup(path);
}
