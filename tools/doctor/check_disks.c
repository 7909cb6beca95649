// SPDX-License-Identifier: GPL-2.0
/* Checks the storage of the disks that are running. */
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "cmd/show.h"
#include "doctor.h"
#include "kernel/storage.h"
#include "plan/honesty.h"

/* With less room than this, a file system fails writes, since it needs some for itself. */
#define FULL_BYTES		(256 << 10)
#define NEARLY_FULL_PERCENT	2

static void check_stale(const struct machine *machine, const struct backstore *b)
{
	struct finding *finding;

	finding = report_add(machine->report, LEVEL_ERROR, "file-replaced",
			     "the file of disk %s was deleted, moved or replaced", b->name);
	say_evidence(finding, "%s is not the file that LIO has open.", b->path);
	say_certain(finding, "Hosts still read and write the old file. If that has no other name, its data is lost when the disk is unexported or the target stops.");
	say_next(finding, "If it was moved, move it back. Otherwise copy the data off through a host; then unexport the disk, and export the file that you mean.");
}

static void check_room(const struct machine *machine, const struct backstore *b, const char *file)
{
	uint64_t room, unwritten;
	struct finding *finding;
	struct statvfs fs;
	struct stat st;

	if (statvfs(file, &fs) || !fs.f_blocks || fs.f_flag & ST_RDONLY || stat(file, &st))
		return;
	room = (uint64_t)fs.f_bavail * fs.f_frsize;
	unwritten = (uint64_t)st.st_blocks * SECTOR_BYTES;
	unwritten = backstore_bytes(b) > unwritten ? backstore_bytes(b) - unwritten : 0;
	/* A file system that copies on write needs room even for a file without holes. */
	if (room < FULL_BYTES ||
	    (unwritten > room && fs.f_bavail * 100 < fs.f_blocks * NEARLY_FULL_PERCENT)) {
		__autofree char *left = show_bytes(room);
		__autofree char *needed = show_bytes(unwritten);

		finding = report_add(machine->report,
				     room < FULL_BYTES ? LEVEL_ERROR : LEVEL_WARNING,
				     "filesystem-full", "the file system under disk %s is %sfull",
				     b->name, room < FULL_BYTES ? "" : "nearly ");
		say_evidence(finding, "It has %s free, and %s of %s is not allocated yet.", left,
			     needed, file);
		say_next(finding, "Free space on it, or grow it. Hosts get I/O errors for writes that need room.");
	}
}

static void check_disk(const struct machine *machine, const struct backstore *b)
{
	__autofree char *user = b->storage.inode ? storage_user(&b->storage, b->path) : NULL;
	__autofree char *file = storage_file(&b->storage, b->path);
	__autofree char *lie = false_setting(b);
	struct finding *finding;

	if (b->stale)
		check_stale(machine, b);
	if (file)
		check_room(machine, b, file);
	if (user) {
		finding = report_add(machine->report, LEVEL_ERROR, "file-in-use",
				     "the file of disk %s is also in use on this machine", b->name);
		say_evidence(finding, "%s is %s.", b->path, user);
		say_next(finding, "Stop one of the two users. If both write, they corrupt the data.");
	}
	if (lie) {
		finding = report_add(machine->report, LEVEL_ERROR, "false-setting",
				     "disk %s tells its hosts something false", b->name);
		say_evidence(finding, "Backstore \"%s\": %s.", b->name, lie);
		say_next(finding, "Correct it with 'srptctl backstore set', and have the hosts rescan the disk.");
	}
}

void check_disks(const struct machine *machine)
{
	vec_for_each(b, &machine->live.backstores)
		if (backstore_is_ours(b))
			check_disk(machine, b);
}
