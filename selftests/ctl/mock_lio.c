// SPDX-License-Identifier: GPL-2.0
/* A file that is absent reads as its default, so most appear only when written. */
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mock_lio.h"
#include "model/model.h"
#include "util/record.h"
#include "util/sys.h"

#define BACKSTORE	"core/*/*"
#define GROUP		BACKSTORE "/alua/*"
#define TPG		"srpt/0x*/*"
#define LUN		"*/*/*/lun/*"
#define ACL		TPG "/acls/*"
#define MAPPING		ACL "/lun_*"

#define MAX_QUEUE_DEPTH	128		/* of a file or a ramdisk */

static int refuse(int err)
{
	errno = err;
	return -1;
}

static bool is_a(const char *pattern, const char *path)
{
	return !fnmatch(pattern, strstr(path, LIO_DIR) + sizeof(LIO_DIR), FNM_PATHNAME);
}

static char *parent_of(const char *path)
{
	return xstrndup(path, strrchr(path, '/') - path);
}

static char *get(const char *dir, const char *file)
{
	char *text = sys_read("%s/%s", dir + strlen(sys_root()), file);

	return text ? text : xstrdup("");
}

static __printf(3, 4) int put(const char *dir, const char *file, const char *fmt, ...)
{
	__autofree char *path = xasprintf("%s/%s", dir, file);
	FILE *stream = fopen(path, "we");
	va_list ap;

	if (!stream)
		return -1;
	va_start(ap, fmt);
	vfprintf(stream, fmt, ap);
	va_end(ap);
	return fclose(stream);
}

static void add_dirs(const char *dir, const char *names)
{
	struct strings list = {};

	strings_split(&list, names, " ");
	vec_for_each(name, &list) {
		__autofree char *path = xasprintf("%s/%s", dir, *name);

		__real_mkdir(path, 0755);
	}
	strings_free(&list);
}

static void find(struct strings *paths, const char *dir, const char *pattern)
{
	__autofree char *full = xasprintf("%s/%s", dir, pattern);
	glob_t found;

	if (!glob(full, 0, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			strings_add(paths, found.gl_pathv[i]);
	globfree(&found);
}

static size_t count(const char *dir, const char *pattern)
{
	struct strings paths = {};
	size_t found;

	find(&paths, dir, pattern);
	found = paths.count;
	strings_free(&paths);
	return found;
}

/* Adds the folders that hold a link to @destination. */
static void find_users(struct strings *users, const char *pattern, const char *destination)
{
	__autofree char *lio = sys_path(LIO_DIR);
	struct strings paths = {};

	find(&paths, lio, pattern);
	vec_for_each(path, &paths) {
		__autofree char *text = sys_readlink("%s", *path + strlen(sys_root()));

		if (str_eq(text, destination))
			*vec_push(users) = parent_of(*path);
	}
	strings_free(&paths);
}

static bool is_linked(const char *dir)
{
	struct strings users = {};
	bool linked;

	find_users(&users, is_a(LUN, dir) ? MAPPING "/*" : LUN "/*", dir);
	linked = users.count;
	strings_free(&users);
	return linked;
}

/* Any number will do that no other backstore has. */
static void add_index(const char *backstore)
{
	struct stat st = {};

	stat(backstore, &st);
	add_dirs(backstore, "statistics statistics/scsi_dev");
	put(backstore, "statistics/scsi_dev/indx", "%ju\n", (uintmax_t)st.st_ino);
}

int mock_mkdir(const char *path)
{
	if (__real_mkdir(path, 0755))
		return -1;
	if (is_a("srpt", path)) {
		add_dirs(path, "discovery_auth");
		return put(path, "version", "srpt-ng " SRPT_VERSION "\n");
	}
	if (is_a(BACKSTORE, path)) {
		add_dirs(path, "attrib wwn pr alua alua/" DEFAULT_ALUA_GROUP);
		add_index(path);
		return put(path, "alua/" DEFAULT_ALUA_GROUP "/tg_pt_gp_id", "0\n");
	}
	if (is_a(TPG, path)) {
		add_dirs(path, "attrib lun acls");
		return put(path, "resized_luns", "%s", "");
	}
	if (is_a(ACL, path))
		add_dirs(path, "attrib");
	return 0;
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *place)
{
	(void)st;
	(void)place;
	return type == FTW_DP ? __real_rmdir(path) : __real_unlink(path);
}

int remove_tree(const char *path)
{
	return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static bool has_children(const char *path)
{
	if (is_a("srpt", path))
		return count(path, "0x*");
	if (is_a(BACKSTORE, path))
		return count(path, "alua/*") > 1;
	if (is_a(TPG, path))
		return count(path, "lun/*") || count(path, "acls/*");
	if (is_a(ACL, path))
		return count(path, "lun_*");
	return !is_a(GROUP, path) && count(path, "*/");
}

/* Its members go back to the default group. */
static void empty_group(const char *path)
{
	__autofree char *member = xasprintf("TG Port Alias: %s\nTG Port Group ID:", basename(path));
	__autofree char *backstore = xstrndup(path, strstr(path, "/alua/") - path);
	struct strings luns = {};

	find_users(&luns, LUN "/*", backstore);
	vec_for_each(lun, &luns) {
		__autofree char *group = get(*lun, "alua_tg_pt_gp");

		if (str_eq(group, member))
			put(*lun, "alua_tg_pt_gp", "%s", "");
	}
	strings_free(&luns);
}

int mock_rmdir(const char *path)
{
	if (has_children(path))
		return refuse(ENOTEMPTY);
	if ((is_a(BACKSTORE, path) || is_a(LUN, path)) && is_linked(path))
		return refuse(EBUSY);
	if (is_a(GROUP, path))
		empty_group(path);
	return remove_tree(path);
}

int mock_symlink(const char *destination, const char *path)
{
	__autofree char *enable = get(destination, "enable");

	if (is_a(BACKSTORE, destination) ? !str_eq(enable, "1") : !count(destination, "*/"))
		return refuse(ENODEV);
	return __real_symlink(destination, path);
}

/* The kernel would allow it, and take the LUN from hosts behind our back. */
int mock_unlink(const char *path)
{
	__autofree char *dir = parent_of(path);

	return is_a(LUN, dir) && is_linked(dir) ? refuse(EBUSY) : __real_unlink(path);
}

/* The last value given for @key, or 0. */
static char *option(const char *control, const char *key)
{
	const char *value = "0";

	for (const char *next = control; (next = strstr(next, key)); next++)
		value = next + strlen(key);
	return xstrndup(value, strcspn(value, ","));
}

static int write_control(const char *dir, const char *value)
{
	__autofree char *earlier = get(dir, "control");
	__autofree char *all = xasprintf("%s,%s", earlier, value);
	__autofree char *name = option(all, "fd_dev_name=");
	__autofree char *size = option(all, "fd_dev_size=");
	__autofree char *pages = option(all, "rd_pages=");

	put(dir, "control", "%s", all);
	if (is_a("core/rd_mcp_*/*", dir))
		return put(dir, "info", "PAGES/PAGE_SIZE: %s*%d  nullio: %d dummy: %d\n", pages,
			   getpagesize(), !!strstr(all, "rd_nullio=1"),
			   !!strstr(all, "rd_dummy=1"));
	if (!is_a("core/fileio_*/*", dir))
		return refuse(ENODEV);
	return put(dir, "info", "File: %s  Size: %s  Mode: %s Async: %d\n", name, size,
		   strstr(all, "fd_buffered_io=1") ? "Buffered-WCE" : "O_DSYNC",
		   !!strstr(all, "fd_async_io=1"));
}

static int write_group(const char *lun, const char *name)
{
	__autofree char *pattern = xasprintf("*/alua/%s/tg_pt_gp_id", name);

	if (!count(lun, pattern))
		return refuse(ENODEV);
	return put(lun, "alua_tg_pt_gp", "TG Port Alias: %s\nTG Port Group ID:\n", name);
}

/* @line is "INDEX KEY=VALUE". The list in /proc has those with a limit that is not 0. */
static int write_limit(const char *line)
{
	__autofree char *given = xasprintf("index=%s", line);
	__autofree char *proc = sys_path(PROC_DIR);
	__autofree char *text = xstrdup("");
	struct records list = {};
	const struct record *change;
	uint64_t limits[2] = {};

	records_read(&list, "limits");
	records_parse(&list, given);
	change = &list.item[list.count - 1];
	vec_for_each(record, &list) {
		static const char *const keys[] = { "max_iops", "max_bytes_per_sec" };
		bool same = record_is(record, "index", record_get(change, "index"));
		uint64_t others[2] = {}, *values = same ? limits : others;

		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			if (record_get(record, keys[i]))
				values[i] = record_u64(record, keys[i]);
		if ((!same || record == change) && (values[0] || values[1]))
			str_append(&text, "index=%s %s=%ju %s=%ju\n", record_get(record, "index"),
				   keys[0], (uintmax_t)values[0], keys[1], (uintmax_t)values[1]);
	}
	records_free(&list);
	return put(proc, "limits", "%s", text);
}

int mock_write(const char *path, const char *value)
{
	__autofree char *dir = parent_of(path);
	__autofree char *grandparent = parent_of(dir);
	const char *file = basename(path);

	if ((is_a(BACKSTORE "/wwn/*", path) || is_a(BACKSTORE "/attrib/block_size", path)) &&
	    is_linked(grandparent))
		return refuse(EINVAL);
	if (str_eq(file, "tg_pt_gp_id") && count(dir, file))
		return refuse(EINVAL);
	if (is_a(BACKSTORE "/attrib/queue_depth", path) &&
	    strtoul(value, NULL, 10) > MAX_QUEUE_DEPTH)
		return refuse(EINVAL);
	if (str_eq(file, "backstore_limits"))
		return write_limit(value);
	if (str_eq(file, "control"))
		return write_control(dir, value);
	if (str_eq(file, "alua_tg_pt_gp"))
		return write_group(dir, value);
	if (str_eq(file, "resized_luns"))
		return put(dir, file, "%s", "");
	if (str_eq(file, "vpd_unit_serial"))
		return put(dir, file, "T10 VPD Unit Serial Number: %s", value);
	if (is_a(BACKSTORE "/enable", path))
		put(dir, "attrib/hw_block_size", "512\n");
	return put(dir, file, "%s", value);
}
