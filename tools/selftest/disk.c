// SPDX-License-Identifier: GPL-2.0
/*
 * Each of the commands that are open at once has a slot, which owns a region of the
 * disk. A copy in memory holds what the disk should.
 */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <scsi/scsi.h>
#include <scsi/sg.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "disk.h"
#include "job.h"
#include "model/model.h"
#include "scratch.h"
#include "util/sys.h"

#define NR_SLOTS		SG_MAX_QUEUE
#define REGION_BYTES		(SCRATCH_BYTES / NR_SLOTS)
#define EXERCISE_MS		1000
#define VPD_SERIAL		0x80
#define VPD_HEADER_BYTES	4
#define VPD_BYTES		255
#define MAX_UNIT_ATTENTIONS	8
/* The C library's header lacks it. */
#define RESET_NO_ESCALATE	0x100

/* Writes of up to 8 KiB carry their data. Some sizes end within a page. */
static const unsigned int sizes[] = { 512, 131072, 4096, 8704, REGION_BYTES, 1536, 8192, 37376 };

struct slot {
	unsigned int next;	/* how many commands of the pattern it has sent */
	uint8_t opcode;
	size_t offset, bytes;
	uint8_t sense[32];
	uint8_t data[REGION_BYTES];
};

struct disk {
	int fd;
	unsigned int open_commands;
	size_t max_bytes;
	uint64_t random;
	struct disk_totals totals;
	struct slot slots[NR_SLOTS];
	uint8_t copy[SCRATCH_BYTES];
};

/* Describes the slot's command number @slot->next, or returns false after the last. */
typedef bool (*pattern_fn)(struct disk *disk, struct slot *slot);

/* Marsaglia's xorshift. */
static uint64_t next_random(struct disk *disk)
{
	disk->random ^= disk->random << 13;
	disk->random ^= disk->random >> 7;
	disk->random ^= disk->random << 17;
	return disk->random;
}

static char *describe(const struct slot *slot)
{
	if (slot->opcode == INQUIRY || slot->opcode == TEST_UNIT_READY)
		return xstrdup(slot->opcode == INQUIRY ? "INQUIRY" : "TEST UNIT READY");
	return xasprintf("a %s of %zu bytes at offset %zu", slot->opcode == READ_10 ? "read" : "write",
			 slot->bytes, slot->offset);
}

static int submit(struct disk *disk, struct slot *slot, struct strings *errors)
{
	bool transfers = slot->opcode == READ_10 || slot->opcode == WRITE_10;
	uint32_t lba = htobe32(slot->offset / SECTOR_BYTES);
	uint16_t blocks = htobe16(slot->bytes / SECTOR_BYTES);
	uint8_t cdb[10] = { slot->opcode };
	struct sg_io_hdr header = {
		.interface_id = 'S',
		.dxfer_direction = slot->opcode == WRITE_10 ? SG_DXFER_TO_DEV :
				   slot->bytes ? SG_DXFER_FROM_DEV : SG_DXFER_NONE,
		.cmd_len = transfers ? 10 : 6,
		.cmdp = cdb,
		.dxfer_len = slot->bytes,
		.dxferp = slot->opcode == WRITE_10 ? disk->copy + slot->offset : slot->data,
		.mx_sb_len = sizeof(slot->sense),
		.sbp = slot->sense,
		/* We give up first, or the kernel would hide the fault by reconnecting. */
		.timeout = (jobs_timeout_secs() + 30) * 1000,
		.pack_id = slot - disk->slots,
	};

	if (transfers) {
		memcpy(&cdb[2], &lba, sizeof(lba));
		memcpy(&cdb[7], &blocks, sizeof(blocks));
	} else if (slot->opcode == INQUIRY) {
		memcpy(&cdb[1], (uint8_t[]){ 1, VPD_SERIAL, 0, VPD_BYTES }, 4);
	}
	memset(slot->sense, 0, sizeof(slot->sense));
	/* sg does not wait for memory to be reclaimed. */
	while (write(disk->fd, &header, sizeof(header)) < 0) {
		int error = errno;

		if (error != ENOMEM || !job_wait(JOB_POLL_MS)) {
			__autofree char *what = describe(slot);

			return error_add(errors, "cannot send %s: %s", what, strerror(error));
		}
	}
	disk->open_commands++;
	return 0;
}

/* Waits for any command to end. */
static int collect(struct disk *disk, struct sg_io_hdr *header, struct strings *errors)
{
	struct pollfd done = { .fd = disk->fd, .events = POLLIN };

	*header = (struct sg_io_hdr){ .interface_id = 'S' };
	while (read(disk->fd, header, sizeof(*header)) < 0) {
		if (errno != EAGAIN)
			return error_add(errors, "the disk has gone: %s", strerror(errno));
		if (!job_wait(0))
			return error_add(errors, "no command was answered for %u s, with %u open",
					 jobs_timeout_secs(), disk->open_commands);
		/* The device of a login that was removed is always ready. */
		if (poll(&done, 1, JOB_POLL_MS) > 0 && !(done.revents & POLLIN))
			job_wait(JOB_POLL_MS);
	}
	disk->open_commands--;
	job_progress();
	return 0;
}

/* LIO's ramdisks report sense data in the fixed format. */
static unsigned int sense_key(const struct slot *slot)
{
	return slot->sense[2] & 0x0f;
}

static int check_status(const struct slot *slot, const struct sg_io_hdr *header,
			struct strings *errors)
{
	__autofree char *what = describe(slot);

	if (header->host_status)
		return error_add(errors, "%s failed in the transport, with host status %#04x", what,
				 header->host_status);
	if (header->status)
		return error_add(errors, "%s failed with status %#04x and sense %x/%02x/%02x", what,
				 header->status, sense_key(slot), slot->sense[12], slot->sense[13]);
	if (header->resid && slot->opcode != INQUIRY)
		return error_add(errors, "%s was %d bytes short", what, header->resid);
	return 0;
}

static int check_data(const struct disk *disk, const struct slot *slot, struct strings *errors)
{
	const uint8_t *expected = disk->copy + slot->offset;
	size_t first = 0, wrong = 0;
	__autofree char *what = NULL;

	if (slot->opcode != READ_10 || !memcmp(slot->data, expected, slot->bytes))
		return 0;
	for (size_t i = 0; i < slot->bytes; i++)
		if (slot->data[i] != expected[i] && !wrong++)
			first = i;
	what = describe(slot);
	return error_add(errors, "%s returned wrong data: %zu bytes differ, from byte %zu on", what,
			 wrong, first);
}

static int advance(struct disk *disk, struct slot *slot, pattern_fn pattern, struct strings *errors)
{
	if (!pattern(disk, slot))
		return 0;
	slot->next++;
	for (size_t i = 0; slot->opcode == WRITE_10 && i < slot->bytes; i += sizeof(uint64_t)) {
		uint64_t word = next_random(disk);

		memcpy(disk->copy + slot->offset + i, &word, sizeof(word));
	}
	disk->totals.commands++;
	disk->totals.bytes += slot->bytes;
	if (slot->bytes > disk->totals.largest_bytes)
		disk->totals.largest_bytes = slot->bytes;
	return submit(disk, slot, errors);
}

/* After a failure, or when the job is stopped, it sends no more and waits for the rest. */
static int run_pattern(struct disk *disk, pattern_fn pattern, struct strings *errors)
{
	struct sg_io_hdr header;
	int ret = 0;

	for (struct slot *slot = disk->slots; !ret && slot < disk->slots + NR_SLOTS; slot++) {
		slot->next = 0;
		ret = advance(disk, slot, pattern, errors);
	}
	while (disk->open_commands) {
		struct slot *slot;

		if (collect(disk, &header, errors))
			return -1;
		slot = &disk->slots[header.pack_id];
		if (!ret)
			ret = check_status(slot, &header, errors) ?: check_data(disk, slot, errors);
		if (!ret && !job_stopped())
			ret = advance(disk, slot, pattern, errors);
	}
	return ret;
}

static size_t region_start(const struct disk *disk, const struct slot *slot)
{
	return (slot - disk->slots) * REGION_BYTES;
}

/* An even command writes @bytes somewhere in the region, and the next reads them back. */
static void write_then_read(struct disk *disk, struct slot *slot, size_t bytes)
{
	slot->opcode = slot->next % 2 ? READ_10 : WRITE_10;
	if (slot->opcode == READ_10)
		return;
	slot->bytes = bytes < disk->max_bytes ? bytes : disk->max_bytes;
	slot->offset = region_start(disk, slot) +
		       next_random(disk) % ((REGION_BYTES - slot->bytes) / SECTOR_BYTES + 1) *
		       SECTOR_BYTES;
}

/* Each slot begins with another size, so that all sizes are under way together. */
static bool every_size(struct disk *disk, struct slot *slot)
{
	size_t turn = slot - disk->slots + slot->next / 2;

	if (slot->next == 2 * ARRAY_SIZE(sizes))
		return false;
	write_then_read(disk, slot, sizes[turn % ARRAY_SIZE(sizes)]);
	return true;
}

static bool one_small_size(struct disk *disk, struct slot *slot)
{
	if (slot->next == 2)
		return false;
	write_then_read(disk, slot, (slot - disk->slots + 1) * 1024);
	return true;
}

/* This finds a write that went to the wrong place. A new ramdisk, like the copy, is all zeroes. */
static bool whole_region(struct disk *disk, struct slot *slot)
{
	size_t done = slot->next * disk->max_bytes;

	if (done >= REGION_BYTES)
		return false;
	slot->opcode = READ_10;
	slot->offset = region_start(disk, slot) + done;
	slot->bytes = REGION_BYTES - done < disk->max_bytes ? REGION_BYTES - done : disk->max_bytes;
	return true;
}

int disk_exercise(struct disk *disk, struct disk_totals *totals, struct strings *errors)
{
	uint64_t end_ms = now_ms() + EXERCISE_MS;
	int ret;

	do
		ret = run_pattern(disk, every_size, errors);
	while (!ret && !job_stopped() && now_ms() < end_ms);
	if (!ret && !job_stopped())
		ret = run_pattern(disk, whole_region, errors);
	*totals = disk->totals;
	return ret;
}

int disk_spot_check(struct disk *disk, struct strings *errors)
{
	return run_pattern(disk, one_small_size, errors);
}

/* Runs one command in the first slot, and again for each unit attention that it meets. */
static int run_alone(struct disk *disk, uint8_t opcode, size_t bytes, struct strings *errors)
{
	struct slot *slot = disk->slots;
	struct sg_io_hdr header;
	int tries = 0;

	slot->opcode = opcode;
	slot->bytes = bytes;
	do {
		if (submit(disk, slot, errors) || collect(disk, &header, errors))
			return -1;
	} while (sense_key(slot) == UNIT_ATTENTION && ++tries < MAX_UNIT_ATTENTIONS);
	return check_status(slot, &header, errors);
}

int disk_reset(struct disk *disk, struct strings *errors)
{
	int kind = SG_SCSI_RESET_DEVICE | RESET_NO_ESCALATE;

	if (ioctl(disk->fd, SG_SCSI_RESET, &kind))
		return error_add(errors, "LOGICAL UNIT RESET failed: %s", strerror(errno));
	job_progress();
	return run_alone(disk, TEST_UNIT_READY, 0, errors);
}

static int check_serial(struct disk *disk, const char *path, const char *serial,
			struct strings *errors)
{
	if (run_alone(disk, INQUIRY, VPD_BYTES, errors))
		return -1;
	/* The slot was zeroed, so the text ends. */
	if (!str_eq((char *)disk->slots[0].data + VPD_HEADER_BYTES, serial))
		return error_add(errors, "%s does not report the scratch ramdisk's serial, so nothing was written to it",
				 path);
	return 0;
}

/* The largest command that sg can build, even from single pages. */
static int find_max_bytes(struct disk *disk, const char *path, struct strings *errors)
{
	int entries;

	if (ioctl(disk->fd, SG_GET_SG_TABLESIZE, &entries))
		return error_add(errors, "%s is no SCSI generic device: %s", path, strerror(errno));
	disk->max_bytes = (size_t)entries * getpagesize();
	return 0;
}

int disk_open(struct disk **result, const char *name, const char *serial, struct strings *errors)
{
	__autofree char *path = sys_path("/dev/%s", name);
	struct disk *disk = xzalloc(sizeof(*disk));

	*result = disk;
	disk->random = strtoull(serial + strlen(serial) / 2, NULL, 16) | 1;
	disk->fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (disk->fd < 0)
		return error_add(errors, "cannot open %s: %s", path, strerror(errno));
	return find_max_bytes(disk, path, errors) ?: check_serial(disk, path, serial, errors) ?:
	       run_alone(disk, TEST_UNIT_READY, 0, errors);
}

void disk_close(struct disk *disk)
{
	if (disk && disk->fd >= 0)
		close(disk->fd);
	free(disk);
}

bool disk_is_busy(const struct disk *disk)
{
	return disk && disk->open_commands;
}
