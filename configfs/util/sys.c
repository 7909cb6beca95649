// SPDX-License-Identifier: GPL-2.0
/* Reads and writes small files in sysfs, procfs and configfs. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/sys.h"

#define MAX_KERNEL_FILE_BYTES (64 << 20)

static const char *root_dir = "";

void sys_set_root(const char *root)
{
	root_dir = root ? root : "";
}

const char *sys_root(void)
{
	return root_dir;
}

static __printf(1, 0) char *vpath(const char *fmt, va_list ap)
{
	__autofree char *path = xvasprintf(fmt, ap);

	return xasprintf("%s%s", root_dir, path);
}

/* Formats the calling function's own "fmt, ..." arguments, and puts the root in front. */
#define path_from_args(fmt) ({		\
	va_list ap_;			\
	char *path_;			\
					\
	va_start(ap_, fmt);		\
	path_ = vpath(fmt, ap_);	\
	va_end(ap_);			\
	path_;				\
})

char *sys_path(const char *fmt, ...)
{
	return path_from_args(fmt);
}

bool sys_exists(const char *fmt, ...)
{
	__autofree char *path = path_from_args(fmt);

	return !access(path, F_OK);
}

char *read_all(int fd, size_t limit, size_t *len)
{
	char *text = NULL;
	FILE *stream = open_memstream(&text, len);
	char chunk[4096];
	size_t total = 0;
	int err = 0;

	if (!stream)
		return NULL;
	while (!err) {
		ssize_t got = read(fd, chunk, sizeof(chunk));

		if (!got)
			break;
		if (got < 0) {
			err = errno == EINTR ? 0 : errno;
			continue;
		}
		total += got;
		if (total > limit)
			err = EFBIG;
		else if (!fwrite(chunk, got, 1, stream))
			err = ENOMEM;
	}
	if (fclose(stream) && !err)
		err = ENOMEM;
	if (!err)
		return text;
	free(text);
	errno = err;
	return NULL;
}

char *sys_read(const char *fmt, ...)
{
	__autofree char *path = path_from_args(fmt);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t len;
	char *text;
	int err;

	if (fd < 0)
		return NULL;
	text = read_all(fd, MAX_KERNEL_FILE_BYTES, &len);
	err = errno;
	close(fd);
	errno = err;
	if (!text)
		return NULL;
	/* Some LIO attributes count their terminating NUL as content. */
	for (len = strlen(text); len && text[len - 1] == '\n'; len--)
		text[len - 1] = '\0';
	return text;
}

char *sys_readlink(const char *fmt, ...)
{
	__autofree char *path = path_from_args(fmt);
	char text[PATH_MAX];
	ssize_t len = readlink(path, text, sizeof(text));

	return len < 0 ? NULL : xstrndup(text, len);
}

int sys_write(const char *value, const char *fmt, ...)
{
	__autofree char *path = path_from_args(fmt);
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;
	err = write(fd, value, strlen(value)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

int sys_list(struct strings *names, int type, const char *fmt, ...)
{
	__autofree char *path = path_from_args(fmt);
	DIR *dir = opendir(path);
	struct dirent *entry;

	if (!dir)
		return -errno;
	while ((entry = readdir(dir))) {
		if (str_eq(entry->d_name, ".") || str_eq(entry->d_name, ".."))
			continue;
		if (type == DT_UNKNOWN || type == entry->d_type)
			strings_add(names, entry->d_name);
	}
	closedir(dir);
	strings_sort(names);
	return 0;
}

int sys_make_dirs(const char *fmt, ...)
{
	__autofree char *path = path_from_args(fmt);

	for (char *end = path; *end;) {
		__autofree char *parent = NULL;

		end = strchrnul(end + 1, '/');
		parent = xstrndup(path, end - path);
		if (mkdir(parent, 0755) && errno != EEXIST)
			return -errno;
	}
	return 0;
}
