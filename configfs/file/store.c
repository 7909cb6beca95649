// SPDX-License-Identifier: GPL-2.0
/* Replaces files safely, takes the lock, and keeps srptctl's notes between runs. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file/store.h"
#include "util/sys.h"
#include "util/text.h"

#define DEVICES_FILE	STATE_DIR "/devices"
#define BACKUP_SUFFIX	".bak"
#define NR_BACKUPS	10

static int lock_fd = -1;

static int write_and_close(int fd, const char *text, const struct stat *like)
{
	FILE *stream = fdopen(fd, "w");
	int err = 0;

	if (!stream) {
		close(fd);
		return -ENOMEM;
	}
	if (fchmod(fd, like->st_mode & ALLPERMS) ||
	    (fchown(fd, like->st_uid, like->st_gid) && errno != EPERM) ||
	    fputs(text, stream) == EOF || fflush(stream) || fsync(fd))
		err = -errno;
	return fclose(stream) && !err ? -errno : err;
}

static void sync_parent(const char *path)
{
	__autofree char *dir = xasprintf("%.*s.", (int)(basename(path) - path), path);
	int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

static char *backup_name(const char *path, int age)
{
	return age ? xasprintf("%s" BACKUP_SUFFIX ".%d", path, age) :
		     xasprintf("%s" BACKUP_SUFFIX, path);
}

/* The newest backup is a hard link, so the file itself exists at every moment. */
static int keep_backup(const char *path, const char *scratch)
{
	__autofree char *link_name = backup_name(scratch, 0);
	int err = link(path, link_name) ? -errno : 0;

	for (int age = NR_BACKUPS - 1; !err && age >= 0; age--) {
		__autofree char *newer = age ? backup_name(path, age - 1) : xstrdup(link_name);
		__autofree char *name = backup_name(path, age);

		if (rename(newer, name) && errno != ENOENT)
			err = -errno;
	}
	unlink(link_name);
	return err;
}

bool store_has_text(const char *path, const char *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	__autofree char *old = NULL;
	size_t len;

	if (fd < 0)
		return false;
	old = read_all(fd, strlen(text), &len);
	close(fd);
	return str_eq(old, text);
}

int store_replace(const char *path, const char *text, bool backup, struct strings *errors)
{
	/* Write through a symbolic link rather than over it. */
	__autofree char *resolved = realpath(path, NULL);
	const char *real = resolved ? resolved : path;
	__autofree char *scratch = xasprintf("%s.XXXXXX", real);
	struct stat old = { .st_mode = S_IFREG | 0644, .st_uid = -1, .st_gid = -1 };
	bool exists = resolved && !stat(real, &old);
	int fd, err;

	if (!S_ISREG(old.st_mode))
		return error_add(errors, "cannot write %s: it is not a regular file", path);
	/* Saving the same text again must not push an older version out of the backups. */
	if (exists && store_has_text(real, text))
		return 0;
	fd = mkostemp(scratch, O_CLOEXEC);
	err = fd < 0 ? -errno : write_and_close(fd, text, &old);
	if (!err && exists && backup)
		err = keep_backup(real, scratch);
	if (!err && rename(scratch, real))
		err = -errno;
	if (err && fd >= 0)
		unlink(scratch);
	if (err)
		return error_add(errors, "cannot write %s: %s%s", path, strerror(-err),
				 exists ? "; the file is unchanged" : "");
	sync_parent(real);
	return 0;
}

int store_lock(bool wait, struct strings *errors)
{
	__autofree char *path = sys_path(RUN_DIR "/lock");

	sys_make_dirs(RUN_DIR);
	if (lock_fd < 0)
		lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (lock_fd >= 0 && !flock(lock_fd, LOCK_EX | (wait ? 0 : LOCK_NB)))
		return 0;
	if (lock_fd >= 0 && errno == EWOULDBLOCK)
		return 1;
	return error_add(errors, "cannot lock %s: %s", path, strerror(errno));
}

void store_unlock(void)
{
	flock(lock_fd, LOCK_UN);
}

/* The file has a line for each serial: serial, path and device ID, between tabs. */
static char *device_key(const struct backstore *backstore)
{
	__autofree char *path = text_escape(backstore->path, "\\");

	return xasprintf("%s\t%s", backstore->serial, path);
}

static int compare_known(const void *a, const void *b)
{
	return strcmp(((const struct known_device *)a)->key, ((const struct known_device *)b)->key);
}

void known_devices_read(struct known_devices *known)
{
	__autofree char *text = sys_read(DEVICES_FILE);
	struct strings lines = {};

	strings_split(&lines, text ? text : "", "\n");
	vec_for_each(line, &lines) {
		const char *tab = strrchr(*line, '\t');

		if (tab)
			*vec_push(known) = (struct known_device){ xstrndup(*line, tab - *line),
								  xstrdup(tab + 1) };
	}
	vec_sort(known, compare_known);
	strings_free(&lines);
}

const char *known_device_id(const struct known_devices *known, const struct backstore *backstore)
{
	__autofree char *key = device_key(backstore);
	const struct known_device *found = NULL;

	if (known->count)
		found = bsearch(&(struct known_device){ .key = key }, known->item, known->count,
				sizeof(*found), compare_known);
	return found ? found->id : NULL;
}

static bool is_for_serial(const struct known_device *device, const char *serial)
{
	const char *rest = str_after(device->key, serial);

	return rest && *rest == '\t';
}

const char *known_serial_id(const struct known_devices *known, const char *serial)
{
	vec_for_each(device, known)
		if (is_for_serial(device, serial))
			return device->id;
	return NULL;
}

static bool is_recorded(const struct backstore *backstore)
{
	return backstore->device_id && backstore->path && *backstore->serial;
}

static bool is_superseded(const struct known_device *device, const struct model *model)
{
	vec_for_each(backstore, &model->backstores)
		if (is_recorded(backstore) && is_for_serial(device, backstore->serial))
			return true;
	return false;
}

int known_devices_update(const struct model *model, struct strings *errors)
{
	__autofree char *path = sys_path(DEVICES_FILE);
	__autofree char *text = NULL;
	struct known_devices known = {};
	struct strings lines = {};
	bool news = false;

	known_devices_read(&known);
	vec_for_each(backstore, &model->backstores) {
		__autofree char *key = is_recorded(backstore) ? device_key(backstore) : NULL;

		if (!key)
			continue;
		news |= !str_eq(known_device_id(&known, backstore), backstore->device_id);
		*vec_push(&lines) = xasprintf("%s\t%s\n", key, backstore->device_id);
	}
	vec_for_each(device, &known)
		if (news && !is_superseded(device, model))
			*vec_push(&lines) = xasprintf("%s\t%s\n", device->key, device->id);
	text = strings_join(&lines, "");
	strings_free(&lines);
	known_devices_free(&known);
	if (!news)
		return 0;
	sys_make_dirs(STATE_DIR);
	return store_replace(path, text, false, errors);
}

void known_devices_free(struct known_devices *known)
{
	vec_for_each(device, known) {
		free(device->key);
		free(device->id);
	}
	free(known->item);
	*known = (struct known_devices){};
}
