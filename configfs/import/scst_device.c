// SPDX-License-Identifier: GPL-2.0
/* Converts a DEVICE of scst.conf into a backstore. */
#include <inttypes.h>

#include "import/scst.h"

#define NULLIO_BYTES (5ULL << 39)	/* SCST's default, 2.5 TiB */

static void set(struct backstore *b, const char *key, const char *value)
{
	attrs_set(&b->attrs, attr_find(backstore_attrs, key), value);
}

static void read_nullio(struct import *im, struct node *node, struct backstore *b)
{
	uint64_t mib = node_number(im, node, "size_mb", UINT32_MAX, NULLIO_BYTES >> 20);

	b->type = BACKSTORE_RAMDISK;
	b->nullio = true;
	b->dummy = node_flag(im, node, "dummy", false);
	b->size_bytes = node_number(im, node, "size", INT64_MAX, mib << 20);
}

static void read_fileio(struct import *im, struct node *node, struct backstore *b)
{
	bool write_through = node_flag(im, node, "write_through", false);
	bool nv_cache = node_flag(im, node, "nv_cache", false);
	bool direct = node_flag(im, node, "o_direct", false);

	b->type = BACKSTORE_FILE;
	b->async = node_flag(im, node, "async", false) || direct;
	/* By default SCST writes to the page cache, tells hosts so, and honours their flushes. */
	b->buffered = !write_through && !nv_cache && !b->async;
	if (nv_cache)
		remark(im, REMARK_NOT_CARRIED, node_get(im, node, "nv_cache") ?: node,
		       "nv_cache ignores flushes; here each write is synchronous, and buffered = true is the faster way that honours them");
}

static void read_blockio(struct import *im, const struct scst_device *device, struct backstore *b)
{
	struct node *node = device->node;

	b->type = BACKSTORE_BLOCK;
	b->read_only = device->read_only;
	if (node_flag(im, node, "nv_cache", false))
		remark(im, REMARK_NOT_CARRIED, node_get(im, node, "nv_cache") ?: node,
		       "nv_cache ignores flushes; here they reach the device, if it reports a write cache");
	if (node_flag(im, node, "write_through", false) && !b->read_only) {
		b->type = BACKSTORE_FILE;
		remark(im, REMARK_NOTE, node, "\"%s\" has type \"file\", since only that makes each write durable as write_through did",
		       b->name);
	}
}

/* Returns whether the result can have the device, and says why if not. */
static bool can_serve(struct import *im, struct scst_device *device, uint64_t block_size)
{
	struct node *node = device->node;

	if (device->other_driver && !device->for_srp)
		leave_out(im, node, "DEVICE %s, which only %s serves", device->name,
			  device->other_driver);
	else if (!str_eq(device->handler, "vdisk_blockio") &&
		 !str_eq(device->handler, "vdisk_fileio") &&
		 !str_eq(device->handler, "vdisk_nullio"))
		leave_out(im, node, "DEVICE %s of %s; make a pscsi or user backstore with targetcli, and add it with type \"external\"",
			  device->name, device->handler);
	else if (block_size < SECTOR_BYTES || block_size > 4096 || (block_size & (block_size - 1)))
		leave_out(im, node, "DEVICE %s, since LIO has no blocks of %" PRIu64 " bytes",
			  device->name, block_size);
	else if (!node_flag(im, node, "active", true))
		leave_out(im, node, "DEVICE %s, which is not active; LIO would open it at once",
			  device->name);
	return node->use != NODE_DONE;
}

static void read_storage(struct import *im, const struct scst_device *device, struct backstore *b)
{
	struct node *node = device->node;

	if (str_eq(device->handler, "vdisk_nullio")) {
		read_nullio(im, node, b);
		return;
	}
	b->path = xstrdup(node_text(im, node, "filename"));
	if (!b->path)
		refuse(im, node, "DEVICE %s has no filename; add one", device->name);
	if (str_eq(device->handler, "vdisk_fileio"))
		read_fileio(im, node, b);
	else
		read_blockio(im, device, b);
	if (node_flag(im, node, "thin_provisioned", false) && !device->read_only) {
		set(b, "emulate_tpu", "1");
		set(b, "emulate_tpws", "1");
	}
}

void scst_device_convert(struct scst *scst, struct scst_device *device)
{
	static const struct usual usual[] = {
		{ "removable", "0" }, { "cluster_mode", "0" }, { "expl_alua", "0" },
		{ "o_direct", "0" }, { "numa_node_id", "-1" }, {}
	};
	struct import *im = scst->im;
	struct node *node = device->node;
	uint64_t block_size = node_number(im, node, "blocksize", UINT32_MAX, SECTOR_BYTES);
	__autofree char *block_text = xasprintf("%" PRIu64, block_size);
	struct backstore *b;

	if (!can_serve(im, device, block_size))
		return;
	b = import_backstore(im, node, device->name);
	device->backstore = b->name;
	device->read_only = node_flag(im, node, "read_only", false);
	read_storage(im, device, b);
	/* SCST's default does not follow the device, as LIO's does. */
	set(b, "block_size", block_text);
	if (node_get(im, node, "rotational"))
		set(b, "is_nonrot", node_flag(im, node, "rotational", true) ? "0" : "1");
	scst_identity(scst, device, b);
	scst_alua_groups(im, device, b);
	if (node_flag(im, node, "cluster_mode", false))
		remark(im, REMARK_LEFT_OUT, node_get(im, node, "cluster_mode") ?: node,
		       "cluster_mode, so reservations and COMPARE AND WRITE hold on this machine only; serve \"%s\" from one machine at a time",
		       b->name);
	if (device->other_driver)
		remark(im, REMARK_NOTE, node, "%s serves \"%s\" too; remove it from SCST, since the two would share no reservations",
		       device->other_driver, b->name);
	node_skip_usual(node, usual);
}
