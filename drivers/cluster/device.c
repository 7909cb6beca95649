// SPDX-License-Identifier: GPL-2.0
/* A resource's state device: direct I/O for wire/reserve_store.c, and the directory's lock. */

#include <linux/bvec.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/highmem.h>
#include <linux/sched/mm.h>
#include <linux/uio.h>
#include <linux/vmalloc.h>

#include "srpt.h"
#include "cluster/private.h"

static bool srpt_state_device_io(struct srpt_store *store, int direction, u32 offset, u32 len)
{
	struct srpt_resource *resource = container_of(store, struct srpt_resource, store);
	struct bio_vec vecs[DIV_ROUND_UP(SRPT_COPY_BYTES, PAGE_SIZE)];
	unsigned int i, noio;
	struct iov_iter iter;
	loff_t pos = offset;
	ssize_t ret;

	for (i = 0; i * PAGE_SIZE < len; i++)
		vecs[i] = (struct bio_vec){
			.bv_page = vmalloc_to_page(store->buffer + i * PAGE_SIZE),
			.bv_len = min_t(u32, len - i * PAGE_SIZE, PAGE_SIZE),
		};
	iov_iter_bvec(&iter, direction, vecs, i, len);

	/* Hosts' writes wait for this I/O, so it must not wait for any. */
	noio = memalloc_noio_save();
	flush_kernel_vmap_range(store->buffer, len);
	if (direction == WRITE)
		ret = vfs_iter_write(resource->file, &iter, &pos, 0);
	else
		ret = vfs_iter_read(resource->file, &iter, &pos, 0);
	invalidate_kernel_vmap_range(store->buffer, len);
	memalloc_noio_restore(noio);

	if (ret != len)
		pr_warn_ratelimited("resource %s: cannot %s %s at byte %u (%zd)\n", resource->name,
				    direction == WRITE ? "write" : "read", resource->path, offset,
				    ret);
	return ret == len;
}

static bool srpt_state_device_read(struct srpt_store *store, u32 offset, u32 len)
{
	return srpt_state_device_io(store, READ, offset, len);
}

static bool srpt_state_device_write(struct srpt_store *store, u32 offset, u32 len)
{
	return srpt_state_device_io(store, WRITE, offset, len);
}

static const char *srpt_open_failure(long error)
{
	switch (error) {
	case -ENOENT:
		return "the state device does not exist; correct state_device, or attach it";
	case -EBUSY:
		return "the state device is in use on this machine; give each resource its own";
	case -EROFS:
	case -EACCES:
		return "the state device is read-only; if it is on DRBD, make that primary first";
	default:
		return "the state device cannot be opened; it must be a block device that is ready";
	}
}

/* Returns NULL, or why it has failed. */
const char *srpt_state_device_open(struct srpt_resource *resource)
{
	/* Another machine writes it, so no cache may come between. O_DSYNC makes writes FUA. */
	struct file *file = filp_open(resource->path, O_RDWR | O_EXCL | O_DIRECT | O_DSYNC |
						      O_LARGEFILE, 0);
	const char *failure = NULL;

	if (IS_ERR(file))
		return srpt_open_failure(PTR_ERR(file));
	resource->file = file;
	resource->store = (struct srpt_store){
		.read = srpt_state_device_read,
		.write = srpt_state_device_write,
		.buffer = vmalloc(SRPT_COPY_BYTES),
	};
	if (!S_ISBLK(file_inode(file)->i_mode))
		failure = srpt_open_failure(-ENOTBLK);
	else if (i_size_read(file->f_mapping->host) < SRPT_STORE_BYTES)
		failure = "the state device is smaller than 64 MiB; use a larger one";
	else if (!resource->store.buffer)
		failure = "there is not enough memory";
	if (failure)
		srpt_state_device_close(resource);
	return failure;
}

/* A cluster manager hands the device on as soon as we say "stopped", so close it now. */
void srpt_state_device_close(struct srpt_resource *resource)
{
	vfree(resource->store.buffer);
	fput(resource->file);
	flush_delayed_fput();
}

struct srpt_directory_lock {
	struct srpt_lock lock;
	struct completion answered;
	enum srpt_lock_result result;
};

static void srpt_directory_answer(struct srpt_lock *lock, enum srpt_lock_result result)
{
	struct srpt_directory_lock *held = container_of(lock, struct srpt_directory_lock, lock);

	held->result = result;
	complete(&held->answered);
}

/* It is held only for a few reads and writes. */
static void srpt_directory_blocking(struct srpt_lock *lock)
{
}

static bool srpt_directory_convert(struct srpt_resource *resource,
				   struct srpt_directory_lock *held, enum srpt_lock_mode mode)
{
	resource->locker->convert(&held->lock, mode);
	wait_for_completion(&held->answered);
	return held->result == SRPT_LOCK_GRANTED;
}

/* Takes the directory from all other machines, and the store's buffer too. */
static bool srpt_directory_lock(struct srpt_resource *resource, struct srpt_directory_lock *held)
{
	char name[SRPT_LOCK_NAME_BYTES];

	held->lock = (struct srpt_lock){
		.answer = srpt_directory_answer,
		.blocking = srpt_directory_blocking,
	};
	init_completion(&held->answered);
	snprintf(name, sizeof(name), "slots/%pU", resource->store.uuid);
	if (resource->locker->open(&held->lock, name))
		return false;
	if (!srpt_directory_convert(resource, held, SRPT_LOCK_EXCLUSIVE)) {
		resource->locker->close(&held->lock);
		return false;
	}
	mutex_lock(&resource->store_lock);
	return true;
}

static void srpt_directory_unlock(struct srpt_resource *resource, struct srpt_directory_lock *held)
{
	mutex_unlock(&resource->store_lock);
	while (!srpt_directory_convert(resource, held, SRPT_LOCK_NULL))
		schedule_timeout_idle(HZ);
	resource->locker->close(&held->lock);
}

/* Called by the share's work, before its gate runs. */
enum srpt_fault srpt_slot_claim(struct srpt_share *share)
{
	struct srpt_resource *resource = share->resource;
	struct srpt_directory_lock held;
	enum srpt_fault fault;

	if (!srpt_directory_lock(resource, &held))
		return SRPT_FAULT_LOCK;
	fault = srpt_store_claim(&resource->store, resource->name, share->serial, &share->slot,
				 &share->scratch);
	srpt_directory_unlock(resource, &held);
	return fault;
}

/*
 * Returns why the disk must keep its slot. Without a cluster, a gateway that has crashed
 * looks like one that is serving, until another takes the disk over.
 */
static enum srpt_fault srpt_slot_check_unused(struct srpt_resource *resource,
					      struct srpt_slot *slot, const char *serial,
					      struct srpt_record *record)
{
	enum srpt_fault fault = srpt_store_load(&resource->store, slot, serial, record);
	struct srpt_gateway gateway;
	struct srpt_members members;

	/* The record is lost, and to forget it is the only way on. */
	if (fault == SRPT_FAULT_DAMAGED || fault == SRPT_FAULT_FOREIGN)
		return SRPT_FAULT_NONE;
	srpt_gateway_init(&gateway, resource, &members);
	if (!fault && srpt_record_is_served_elsewhere(record, &gateway))
		return SRPT_FAULT_IN_USE;
	return fault;
}

/* The caller is a user of the resource, and no share here has the serial. */
enum srpt_fault srpt_slot_forget(struct srpt_resource *resource, const char *serial)
{
	struct srpt_record *record = vmalloc(sizeof(*record));
	enum srpt_fault fault = SRPT_FAULT_LOCK;
	struct srpt_directory_lock held;
	struct srpt_slot slot;

	if (record && srpt_directory_lock(resource, &held)) {
		fault = srpt_store_find(&resource->store, resource->name, serial, &slot) ?:
			srpt_slot_check_unused(resource, &slot, serial, record) ?:
			srpt_store_forget(&resource->store, resource->name, serial);
		srpt_directory_unlock(resource, &held);
	}
	vfree(record);
	return fault;
}
