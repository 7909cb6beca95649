// SPDX-License-Identifier: GPL-2.0
/* Formats a state device, with the code that the driver reads it with. */
#include <blkid.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uuid.h>

#include "kernel/state_device.h"
#include "kernel/storage.h"
#include "srpt_record.h"

struct state_device {
	struct srpt_store store;
	int fd;
};

static bool device_pread(struct srpt_store *store, u32 offset, u32 len)
{
	return pread(((struct state_device *)store)->fd, store->buffer, len, offset) == len;
}

static bool device_pwrite(struct srpt_store *store, u32 offset, u32 len)
{
	return pwrite(((struct state_device *)store)->fd, store->buffer, len, offset) == len;
}

/* Returns what libblkid finds on the device, or NULL. With @wipe, it then erases that. */
static char *signature(const char *path, bool wipe)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	blkid_probe probe = blkid_new_probe();
	const char *type;
	char *found = NULL;

	if (fd < 0 || !probe || blkid_probe_set_device(probe, fd, 0, 0)) {
		found = xstrdup("something that cannot be read");
	} else {
		blkid_probe_enable_partitions(probe, true);
		blkid_probe_set_partitions_flags(probe, BLKID_PARTS_MAGIC);
		blkid_probe_set_superblocks_flags(probe, BLKID_SUBLKS_TYPE | BLKID_SUBLKS_MAGIC);
		while (!blkid_do_probe(probe)) {
			if (!blkid_probe_lookup_value(probe, "TYPE", &type, NULL) ||
			    !blkid_probe_lookup_value(probe, "PTTYPE", &type, NULL))
				str_set(&found, type);
			if (wipe)
				blkid_do_wipe(probe, false);
		}
	}
	blkid_free_probe(probe);
	if (fd >= 0)
		close(fd);
	return found;
}

static int check_fit(const struct state_device *device, const char *path, struct strings *errors)
{
	uint64_t bytes = 0;
	int block_bytes = 0;

	if (ioctl(device->fd, BLKGETSIZE64, &bytes) || ioctl(device->fd, BLKSSZGET, &block_bytes))
		return error_add(errors, "cannot get the size of %s: %s", path, strerror(errno));
	if (bytes < SRPT_STORE_BYTES)
		return error_add(errors, "%s is smaller than %u MiB; use a larger device", path,
				 SRPT_STORE_BYTES >> 20);
	if (block_bytes > (int)SRPT_STORE_ALIGN)
		return error_add(errors, "%s has blocks of more than %u bytes; use another device",
				 path, SRPT_STORE_ALIGN);
	return 0;
}

static int format(struct state_device *device, const char *path, bool force,
		  struct strings *errors)
{
	enum srpt_fault fault = srpt_store_open(&device->store);
	__autofree char *found = NULL;

	if (fault == SRPT_FAULT_IO)
		return error_add(errors, "cannot read %s: %s", path, strerror(errno));
	if (fault != SRPT_FAULT_BLANK && !force)
		return error_add(errors, "%s is a state device already, and one machine's init serves all; to lose its reservations, stop its resource everywhere and add --force",
				 path);
	found = signature(path, force);
	if (found && !force)
		return error_add(errors, "%s holds %s; use another device, or add --force to overwrite that",
				 path, found);
	uuid_generate_random(device->store.uuid);
	if (srpt_store_format(&device->store))
		return error_add(errors, "cannot write %s: %s", path, strerror(errno));
	return 0;
}

static int refuse_open(const struct storage *storage, const char *path, struct strings *errors)
{
	int err = errno;
	__autofree char *user = err == EBUSY ? storage_user(storage, path) : NULL;

	if (user)
		return error_add(errors, "%s is %s", path, user);
	return error_add(errors, "cannot open %s: %s", path, strerror(err));
}

int state_device_format(const char *path, bool force, char uuid[STATE_UUID_TEXT_BYTES],
			struct strings *errors)
{
	_Alignas(SRPT_STORE_ALIGN) static u8 buffer[SRPT_COPY_BYTES];
	struct state_device device = {
		.store = { .read = device_pread, .write = device_pwrite, .buffer = buffer },
	};
	struct storage storage;
	int err = storage_probe(path, &storage, NULL);

	if (err == -ENOTBLK || (!err && storage.inode))
		return error_add(errors, "%s is not a block device; give one that every gateway has",
				 path);
	if (err)
		return error_add(errors, "%s: %s", path, strerror(-err));
	device.fd = open(path, O_RDWR | O_EXCL | O_DIRECT | O_DSYNC | O_CLOEXEC);
	if (device.fd < 0)
		return refuse_open(&storage, path, errors);
	err = check_fit(&device, path, errors) ?: format(&device, path, force, errors);
	close(device.fd);
	uuid_unparse(device.store.uuid, uuid);
	return err;
}
