// SPDX-License-Identifier: GPL-2.0
/*
 * Identifies regular files. The file system's device number is no part of the ID,
 * since it may change at any boot. The time of birth is, since ext4 and XFS give
 * the inode number of a deleted file to the next new one.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "kernel/file_id.h"

#define PREFIX "file:"

/* These file systems may make up new inode numbers at each mount. See statfs(2). */
static bool keeps_inode_numbers(const char *path)
{
	static const uint32_t forgetful[] = {
		0x00004d44,	/* FAT */
		0x2011bab0,	/* exFAT */
		0x65735546,	/* FUSE */
		0xff534d42,	/* CIFS */
		0xfe534d42,	/* SMB 2 */
	};
	struct statfs fs;

	if (statfs(path, &fs))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(forgetful); i++)
		if ((uint32_t)fs.f_type == forgetful[i])
			return false;
	return true;
}

char *file_id(const char *path)
{
	struct statx st;
	char *id;

	if (statx(AT_FDCWD, path, 0, STATX_TYPE | STATX_INO | STATX_BTIME, &st) ||
	    !S_ISREG(st.stx_mode))
		return NULL;
	if (!keeps_inode_numbers(path))
		return xstrdup(FILE_ID_PATH);
	id = xasprintf(PREFIX "%llu", (unsigned long long)st.stx_ino);
	if (st.stx_mask & STATX_BTIME)
		str_append(&id, "-%lld.%09u", (long long)st.stx_btime.tv_sec, st.stx_btime.tv_nsec);
	return id;
}

bool file_has_id(const char *path, const char *id)
{
	__autofree char *found = file_id(path);
	const char *rest = found ? str_after(found, id) : NULL;

	/* A newer kernel may report a time of birth where the one that gave @id did not. */
	return found && (str_eq(id, FILE_ID_PATH) || (rest && (!*rest || *rest == '-')));
}

bool is_file_id(const char *id)
{
	return str_after(id, PREFIX) || str_eq(id, FILE_ID_PATH);
}
