// SPDX-License-Identifier: GPL-2.0
/* Makes a new backstore from a path and the options on the command line. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cmd/lookup.h"
#include "cmd/newdisk.h"
#include "file/store.h"
#include "kernel/file_id.h"
#include "kernel/storage.h"
#include "kernel/thin.h"
#include "model/derive.h"
#include "output.h"
#include "plan/resolve.h"
#include "util/size.h"

int parse_size(const struct args *args, const char *text, uint64_t *bytes)
{
	if (size_parse(text, bytes) && *bytes)
		return EXIT_OK;
	return usage_error(args, "\"%s\" is not " SIZE_EXPECTED, text);
}

struct backstore *backstore_at(const struct model *model, const char *path)
{
	struct storage storage;

	if (storage_probe(path, &storage, NULL))
		return NULL;
	vec_for_each(backstore, &model->backstores)
		if (storage_eq(&backstore->storage, &storage))
			return backstore;
	return NULL;
}

/* The file is sparse, and only root may read it, since it will hold a host's data. */
static int create_file(struct edit *edit, const char *path, uint64_t bytes)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int status = EXIT_OK;

	if (fd >= 0)
		edit->new_file = xstrdup(path);
	if (fd < 0 || ftruncate(fd, (off_t)bytes) || fsync(fd))
		status = fail("cannot create %s: %s", path, strerror(errno));
	if (fd >= 0)
		close(fd);
	return status;
}

/* Only the folder is resolved. If the last part is a link, it is probably the stable name. */
static char *absolute_path(const char *path)
{
	__autofree char *dir = xasprintf("%.*s.", (int)(basename(path) - path), path);
	__autofree char *real = *path == '/' ? NULL : realpath(dir, NULL);

	return real ? xasprintf("%s/%s", str_eq(real, "/") ? "" : real, basename(path)) :
		      xstrdup(path);
}

static const struct backstore *saved_disk_at(const struct edit *edit, const char *path,
					     struct storage *storage)
{
	if (!path || storage_probe(path, storage, NULL))
		return NULL;
	vec_for_each(saved, &edit->saved.kept.backstores)
		if (!backstore_find(&edit->live, saved->name) &&
		    resolve_describes(saved, storage, path))
			return saved;
	return NULL;
}

struct backstore *revive_disk(struct edit *edit, const char *path)
{
	struct storage storage;
	const struct backstore *saved = saved_disk_at(edit, path, &storage);
	struct backstore *b = saved ? backstore_add(&edit->wanted, saved->name) : NULL;

	if (!b)
		return NULL;
	backstore_copy(b, saved);
	b->storage = storage;
	if (!storage_is_at(&storage, b->path)) {
		free(b->path);
		b->path = absolute_path(path);
	}
	return b;
}

/*
 * A script may build a saved disk again while that is not running, and it keeps its
 * serial then. But the next save could not keep two disks of one name, or one of two.
 */
static int match_saved(const struct edit *edit, struct backstore *b, const char *path)
{
	const struct backstore *namesake = backstore_find(&edit->saved.kept, b->name);
	struct storage storage;
	const struct backstore *same = saved_disk_at(edit, path, &storage);

	if (!path && namesake && namesake->type == BACKSTORE_RAMDISK)
		same = namesake;
	if (same && same != namesake)
		return fail("%s is the saved disk \"%s\", which is not running; use that name, or forget it with 'srptctl unexport %s'",
			    path, same->name, same->name);
	if (same != namesake)
		return fail("a saved disk that is not running is called \"%s\"; choose another name, or forget that one with 'srptctl unexport %s'",
			    b->name, b->name);
	if (same && !b->serial)
		b->serial = xstrdup(same->serial);
	return EXIT_OK;
}

static bool serial_is_in_use(struct edit *edit, const char *serial)
{
	vec_for_each(b, &edit_whole(edit)->backstores)
		if (str_eq(b->serial, serial))
			return true;
	return false;
}

/*
 * The serial that follows from the name alone belongs to the first disk that was
 * served under it. A later one with that name gets a serial of its own.
 */
static void avoid_taken_serial(struct edit *edit, struct backstore *b)
{
	bool has_id = b->device_id && !str_eq(b->device_id, FILE_ID_PATH);
	__autofree char *seed = xasprintf("%s/%s", b->name, has_id ? b->device_id : b->path ?: "");
	__autofree char *plain = derive_serial(b->name);
	__autofree char *own = derive_serial(seed);
	struct known_devices known = {};
	const char *owner;

	if (!plain)
		return;
	known_devices_read(&known);
	owner = known_serial_id(&known, plain);
	if (known_serial_id(&known, own) || history_serial_is_taken(&edit->history, plain, b) ||
	    serial_is_in_use(edit, plain) ||
	    (owner && !device_id_is_weak(owner) &&
	     !(b->storage.dev && storage_has_id(&b->storage, b->path, owner))))
		b->serial = xstrdup(own);
	else
		b->serial = xstrdup(plain);
	known_devices_free(&known);
}

/*
 * Default names such as "sdb" pass from disk to disk, so the serial also
 * depends on the device's own identifier where it has one.
 */
static void identify_device(struct backstore *b, dev_t dev)
{
	struct stable_links links = {};
	__autofree char *seed = NULL;
	__autofree char *id = NULL;
	char *path;

	stable_links_read(&links);
	path = device_stable_path(&links, dev, b->path);
	stable_links_free(&links);
	free(b->path);
	b->path = path;
	b->read_only |= b->type == BACKSTORE_BLOCK && device_is_read_only(dev);
	id = device_id(dev, path);
	if (b->serial || !id || device_id_is_weak(id) || str_after(id, "name:"))
		return;
	seed = xasprintf("%s/%s", b->name, id);
	b->serial = derive_serial(seed);
}

static int attach_path(struct edit *edit, struct backstore *b, const char *path)
{
	struct storage storage;
	int err;

	b->path = absolute_path(path);
	err = storage_probe(b->path, &storage, NULL);
	if (!arg_flag(edit->args, "type"))
		b->type = err || storage.inode ? BACKSTORE_FILE : BACKSTORE_BLOCK;
	if (!err && !storage.inode)
		identify_device(b, storage.dev);
	if (err != -ENOENT)
		return EXIT_OK;
	if (str_after(b->path, "/dev/") && !str_after(b->path, "/dev/shm/"))
		return fail("%s does not exist; 'lsblk' lists the block devices", b->path);
	if (!b->size_bytes || b->type != BACKSTORE_FILE)
		return fail("%s does not exist; to create it as a file, add --size", b->path);
	return create_file(edit, b->path, b->size_bytes);
}

/* A saved disk that a script builds again keeps what its hosts know of it. */
static void choose_defaults(const struct edit *edit, struct backstore *b)
{
	const struct backstore *saved = backstore_find(&edit->saved.kept, b->name);
	const struct attr_def *product = attr_find(backstore_attrs, "product_id");
	const struct attr_def *unmap = attr_find(backstore_attrs, "emulate_tpu");
	__autofree char *model = xstrndup(b->name, product->max);
	/* For "export", --read-only is only about these hosts. */
	bool read_only = b->read_only ||
			 (arg_flag(edit->args, "read-only") && !arg_flag(edit->args, "allow"));

	attrs_set(&b->attrs, product, saved ? attrs_get(&saved->attrs, product->key) : model);
	if (saved)
		attrs_set(&b->attrs, unmap, attrs_get(&saved->attrs, unmap->key));
	else if (b->storage.dev && !read_only && storage_is_thin(&b->storage, b->path))
		attrs_set(&b->attrs, unmap, "1");
}

int new_disk(struct edit *edit, const char *name, const char *path, struct backstore **added)
{
	const char *type = arg_value(edit->args, "type"), *size = arg_value(edit->args, "size");
	struct backstore *b = backstore_add(&edit->wanted, name);

	*added = b;
	b->serial = xstrdup(arg_value(edit->args, "serial"));
	if (type && (!backstore_type_parse(type, &b->type) || b->type == BACKSTORE_EXTERNAL))
		return usage_error(edit->args, "--type is block, file or ramdisk, not \"%s\"",
				   type);
	if (size && parse_size(edit->args, size, &b->size_bytes))
		return EXIT_USAGE;
	if (b->type == BACKSTORE_RAMDISK ? !!path : !path)
		return usage_error(edit->args, "give either a path, or --type ramdisk and --size");
	if (match_saved(edit, b, path) || (path && attach_path(edit, b, path)))
		return EXIT_FAILED;
	if (path && !storage_probe(b->path, &b->storage, NULL) && b->storage.inode)
		b->device_id = file_id(b->path);
	if (!b->serial)
		avoid_taken_serial(edit, b);
	choose_defaults(edit, b);
	return EXIT_OK;
}

int same_disk_again(struct edit *edit, struct backstore *b, const char *path)
{
	const char *type = arg_value(edit->args, "type"), *size = arg_value(edit->args, "size");
	const char *serial = arg_value(edit->args, "serial");
	uint64_t bytes = 0;

	if (size && parse_size(edit->args, size, &bytes))
		return EXIT_USAGE;
	/* The command that made a file still holds once the file has grown. */
	if (!backstore_is_ours(b) || bytes > b->size_bytes ||
	    (type && strcasecmp(type, backstore_type_name(b->type))) ||
	    (path ? !storage_is_at(&b->storage, path) : b->type != BACKSTORE_RAMDISK))
		return fail("there is another backstore \"%s\" already; choose another name",
			    b->name);
	if (bytes && b->type == BACKSTORE_RAMDISK)
		b->size_bytes = bytes;
	if (serial)
		str_set(&b->serial, serial);
	edit_exists(edit, "there is a backstore \"%s\" already, with other settings; use 'srptctl backstore set'",
		    b->name);
	return EXIT_OK;
}

static int set_size(const struct args *args, struct backstore *b, const char *text)
{
	uint64_t bytes;

	if (parse_size(args, text, &bytes))
		return EXIT_USAGE;
	if (b->type != BACKSTORE_FILE || !b->storage.inode)
		return fail("only a file's size can be set; grow a block device itself, then run 'srptctl backstore resize'");
	if (bytes < b->size_bytes)
		return fail("a smaller size would cut off data; if you mean it, edit the configuration file and apply it");
	b->size_bytes = bytes;
	return EXIT_OK;
}

static const char *const other_keys[] = { "size", "serial", NULL };

int set_on_disk(const struct args *args, struct backstore *b, const char *setting)
{
	const char *serial = str_after(setting, "serial=");

	if (b->type == BACKSTORE_EXTERNAL)
		return fail("\"%s\" is a pscsi or user backstore; change it with targetcli",
			    b->name);
	if (str_after(setting, "size="))
		return set_size(args, b, str_after(setting, "size="));
	if (!serial)
		return parse_setting(args, setting, backstore_attrs, other_keys, &b->attrs);
	str_set(&b->serial, *serial ? serial : NULL);
	b->new_serial = b->dir;
	return EXIT_OK;
}

bool is_disk_setting(const char *word)
{
	const char *equals = strchr(word, '=');
	__autofree char *key = equals ? xstrndup(word, equals - word) : NULL;

	return key &&
	       (attr_find(backstore_attrs, key) || str_eq(key, "size") || str_eq(key, "serial"));
}
