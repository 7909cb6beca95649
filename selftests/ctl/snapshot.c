// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "snapshot.h"
#include "util/sys.h"

/* Counters, and what holds numbers that LIO hands out in order of creation. */
static bool is_volatile(const char *name)
{
	static const char *const names[] = {
		".", "..", "statistics", "fabric_statistics", "hba_info", "members", "lu_gps",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (str_eq(name, names[i]))
			return true;
	return false;
}

/* "info" starts with such a number. */
static const char *lasting_part(const char *name, const char *text)
{
	const char *id = str_eq(name, "info") ? strstr(text, " ID: ") : NULL;

	return id ? id + strspn(id, " ID:0123456789") : text;
}

static void add_dir(struct strings *lines, int parent, const char *name, const char *path)
{
	DIR *dir = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	const struct dirent *entry;

	*vec_push(lines) = xasprintf("%s/\n", path);
	while (dir && (entry = readdir(dir))) {
		char text[4097] = "";
		ssize_t len;
		int fd;

		if (is_volatile(entry->d_name))
			continue;
		if (entry->d_type == DT_DIR) {
			__autofree char *below = xasprintf("%s/%s", path, entry->d_name);

			add_dir(lines, dirfd(dir), entry->d_name, below);
			continue;
		}
		if (entry->d_type == DT_LNK) {
			len = readlinkat(dirfd(dir), entry->d_name, text, sizeof(text) - 1);
		} else {
			fd = openat(dirfd(dir), entry->d_name, O_RDONLY | O_CLOEXEC);
			len = fd < 0 ? 0 : read(fd, text, sizeof(text) - 1);
			close(fd);
		}
		for (char *c = text; (c = strchr(c, '\n'));)
			*c = ' ';
		*vec_push(lines) = xasprintf("%s/%s: %s\n", path, entry->d_name,
					     len < 0 ? "?" : lasting_part(entry->d_name, text));
	}
	if (dir)
		closedir(dir);
}

char *snapshot_take(void)
{
	struct strings lines = {};
	char *text;

	add_dir(&lines, AT_FDCWD, LIO_DIR, "");
	strings_sort(&lines);
	text = strings_join(&lines, "");
	strings_free(&lines);
	return text;
}
