// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <sys/types.h>

#include "faults.h"
#include "mock_lio.h"
#include "util/sys.h"

static enum fault armed;
static unsigned int countdown;
static void (*watch)(const char *path);

void fault_arm(enum fault fault, unsigned int step)
{
	armed = fault;
	countdown = step;
}

void fault_watch(void (*watcher)(const char *path))
{
	watch = watcher;
}

bool fault_is_pending(void)
{
	return countdown;
}

/* What lies in a folder of LIO's.  The fabric's own folder and dbroot belong to no plan. */
static bool is_step(const char *path)
{
	const char *inside = strstr(path, LIO_DIR "/");

	return inside && strchr(inside + sizeof(LIO_DIR), '/');
}

static bool strikes(const char *path)
{
	if (watch)
		watch(path);
	if (!is_step(path) || !countdown || --countdown)
		return false;
	if (armed == FAULT_KILL)
		raise(SIGKILL);
	errno = EIO;
	return true;
}

static bool is_mocked(const char *path)
{
	return *sys_root() && strstr(path, LIO_DIR "/");
}

int __wrap_mkdir(const char *path, mode_t mode)
{
	if (strikes(path))
		return -1;
	return is_mocked(path) ? mock_mkdir(path) : __real_mkdir(path, mode);
}

int __wrap_rmdir(const char *path)
{
	if (strikes(path))
		return -1;
	return is_mocked(path) ? mock_rmdir(path) : __real_rmdir(path);
}

int __wrap_symlink(const char *destination, const char *path)
{
	if (strikes(path))
		return -1;
	return is_mocked(path) ? mock_symlink(destination, path) :
	       __real_symlink(destination, path);
}

int __wrap_unlink(const char *path)
{
	if (strikes(path))
		return -1;
	return is_mocked(path) ? mock_unlink(path) : __real_unlink(path);
}

int __wrap_sys_write(const char *value, const char *fmt, ...)
{
	__autofree char *path = NULL;
	va_list ap;

	va_start(ap, fmt);
	path = xvasprintf(fmt, ap);
	va_end(ap);
	if (strikes(path))
		return -EIO;
	if (is_mocked(path)) {
		__autofree char *rooted = sys_path("%s", path);

		return mock_write(rooted, value) ? -errno : 0;
	}
	return __real_sys_write(value, "%s", path);
}
