// SPDX-License-Identifier: GPL-2.0
/*
 * Tells thin storage from the rest. It is not enough that a device takes discards:
 * they would undo the allocation of a file that was written out on purpose.
 */
#include <fcntl.h>
#include <linux/dm-ioctl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/storage.h"
#include "kernel/thin.h"
#include "util/sys.h"

#define DM_TABLE_BYTES 4096

/*
 * SEEK_HOLE also finds space that is allocated and unwritten, and a file that is
 * compressed also has few blocks. Only a sparse one shows both.
 */
static bool file_is_sparse(const char *path)
{
	int fd = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	struct stat st;
	off_t hole;
	bool sparse;

	if (fd < 0)
		return false;
	hole = lseek(fd, 0, SEEK_HOLE);
	sparse = !fstat(fd, &st) && hole >= 0 && hole < st.st_size &&
		 st.st_blocks * SECTOR_BYTES < st.st_size;
	close(fd);
	return sparse;
}

/* Nothing in sysfs says what kind of target a device mapper's device has. */
static bool is_dm_thin(dev_t dev)
{
	__autofree char *control = sys_path("/dev/" DM_DIR "/" DM_CONTROL_NODE);
	__autofree struct dm_ioctl *request = xzalloc(DM_TABLE_BYTES);
	__autofree char *name = device_read(dev, "dm/name");
	int fd = name ? open(control, O_RDONLY | O_CLOEXEC) : -1;
	const struct dm_target_spec *first;
	bool answered;

	if (fd < 0)
		return false;
	request->version[0] = DM_VERSION_MAJOR;
	request->data_size = DM_TABLE_BYTES;
	request->flags = DM_NOFLUSH_FLAG;
	request->dev = dev;
	answered = !ioctl(fd, DM_TABLE_STATUS, request) && request->target_count;
	close(fd);
	first = (const void *)((const char *)request + request->data_start);
	return answered && str_eq(first->target_type, "thin");
}

bool storage_is_thin(const struct storage *storage, const char *path)
{
	__autofree char *file = storage_file(storage, path);
	__autofree char *discard_bytes = NULL;
	__autofree char *device = NULL;

	if (storage->inode)
		return file_is_sparse(file);
	discard_bytes = device_read(storage->dev, "queue/discard_max_bytes");
	if (!discard_bytes || str_eq(discard_bytes, "0"))
		return false;
	device = device_kernel_path(storage->dev) ?: xstrdup("");
	/* ZFS volumes and Ceph images allocate as they are written. */
	return str_after(device, "/dev/zd") || str_after(device, "/dev/rbd") ||
	       file_is_sparse(file) || is_dm_thin(storage->dev);
}
