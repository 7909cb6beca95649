// SPDX-License-Identifier: GPL-2.0
/* Finds and checks the storage behind each backstore of a configuration. */
#include <errno.h>

#include "file/store.h"
#include "kernel/storage.h"
#include "kernel/tree.h"
#include "plan/resolve.h"

struct resolver {
	const struct model *model, *live;
	struct known_devices known;
	struct strings *errors;
};

#define refuse(r, b, fmt, ...) \
	model_error((r)->model, (b)->line, (r)->errors, "backstore \"%s\": " fmt, (b)->name, \
		    ##__VA_ARGS__)

static const struct backstore *live_holder(const struct resolver *r, const struct backstore *b)
{
	vec_for_each(other, &r->live->backstores)
		if (!other->incomplete && storage_eq(&other->storage, &b->storage))
			return other;
	return NULL;
}

static int check_free(const struct resolver *r, const struct backstore *b)
{
	const struct backstore *holder = live_holder(r, b);
	__autofree char *user = NULL;

	/* The backstores after @b have not been resolved yet, so each pair is compared once. */
	vec_for_each(other, &r->model->backstores)
		if (other != b && storage_eq(&other->storage, &b->storage))
			return refuse(r, b, "%s is backstore \"%s\" already; use that one", b->path,
				      other->name);
	if (holder && !str_eq(holder->name, b->name) &&
	    (!backstore_is_ours(holder) || holder->other_fabric))
		return refuse(r, b, "%s is held by LIO's backstore %s; use the name \"%s\" to share it",
			      b->path, holder->dir, holder->name);
	user = holder ? NULL : storage_user(&b->storage, b->path);
	return user ? refuse(r, b, "%s is %s", b->path, user) : 0;
}

static int refuse_identity(const struct resolver *r, const struct backstore *b, const char *wanted)
{
	__autofree char *found = device_id(b->storage.dev, b->path);
	__autofree char *place = device_find(wanted);
	__autofree char *fix = NULL;

	if (place)
		str_append(&fix, "that one is %s now, so set path to it", place);
	else
		str_append(&fix, "attach that one");
	if (found)
		str_append(&fix, ", or accept this one with device_id = \"%s\"", found);
	return refuse(r, b, "%s is not the disk that it was (%s); %s", b->path, wanted, fix);
}

static int check_identity(const struct resolver *r, struct backstore *b)
{
	const struct backstore *running = backstore_find(r->live, b->name);
	const char *wanted = b->device_id;
	bool serving = running && storage_eq(&running->storage, &b->storage) &&
		       str_eq(running->serial, b->serial);

	if (b->storage.inode)
		return wanted ? refuse(r, b, "%s is a file, not the disk %s", b->path, wanted) : 0;
	/*
	 * A verb means whatever device is at the path now. Only a file is compared
	 * with our notes.
	 */
	if (!wanted && r->model->file)
		wanted = known_device_id(&r->known, b);
	/* The initiators may reformat a disk while we serve it; it is still the same one. */
	if (wanted && !(serving && device_id_is_weak(wanted)) &&
	    !device_has_id(b->storage.dev, b->path, wanted))
		return refuse_identity(r, b, wanted);
	if (!b->device_id)
		b->device_id = device_id(b->storage.dev, b->path);
	return 0;
}

static int check_kind(const struct resolver *r, struct backstore *b, uint64_t file_bytes)
{
	if (b->storage.inode && b->type == BACKSTORE_BLOCK)
		return refuse(r, b, "%s is a regular file; use type \"file\"", b->path);
	if (!b->storage.inode && b->size_bytes)
		return refuse(r, b, "%s is a block device, which has its own size; give none",
			      b->path);
	if (!b->storage.inode && !b->read_only && device_is_read_only(b->storage.dev))
		return refuse(r, b, "%s is read-only; use type \"block\" with read_only", b->path);
	if (b->storage.inode && !b->size_bytes)
		b->size_bytes = file_bytes;
	if (b->storage.inode && b->size_bytes < SECTOR_BYTES)
		return refuse(r, b, "%s is smaller than a block; give a size", b->path);
	return 0;
}

static int refuse_missing(const struct resolver *r, const struct backstore *b, int err)
{
	__autofree char *place = b->device_id ? device_find(b->device_id) : NULL;

	if (err == -ENOTBLK)
		return refuse(r, b, "%s is neither a block device nor a regular file", b->path);
	if (err != -ENOENT)
		return refuse(r, b, "%s: %s", b->path, strerror(-err));
	if (place)
		return refuse(r, b, "%s does not exist; the disk is %s now, so set path to it",
			      b->path, place);
	return refuse(r, b, "%s does not exist; correct the path, or %s", b->path,
		      b->type == BACKSTORE_BLOCK ? "attach the device" :
		      "mount its filesystem or create it with truncate");
}

static int resolve(const struct resolver *r, struct backstore *b)
{
	const struct backstore *running = backstore_find(r->live, b->name);
	uint64_t file_bytes;
	int err;

	if (b->dir || b->type == BACKSTORE_RAMDISK)
		return 0;
	if (b->type == BACKSTORE_EXTERNAL) {
		if (running && running->type == BACKSTORE_EXTERNAL && !running->incomplete)
			return 0;
		return refuse(r, b, "LIO has no such pscsi or user backstore; make it with targetcli");
	}
	err = storage_probe(b->path, &b->storage, &file_bytes);
	if (err)
		return refuse_missing(r, b, err);
	if (check_identity(r, b) || check_kind(r, b, file_bytes) || check_free(r, b)) {
		b->storage = (struct storage){};
		return -1;
	}
	return 0;
}

/* Replaces @b with the running backstore. LUNs leave any ALUA group that it lacks. */
static void keep_running(struct model *model, struct backstore *b, const struct backstore *running)
{
	for (size_t i = b->groups.count; i--;)
		if (!alua_find(running, b->groups.item[i].name))
			alua_remove(model, b, &b->groups.item[i]);
	backstore_copy(b, running);
}

static void skip(struct model *model, const struct model *live, const char *name)
{
	const struct backstore *running = backstore_find(live, name);
	struct backstore *b = backstore_find(model, name);

	if (running && running->exported && str_eq(running->serial, b->serial))
		keep_running(model, b, running);
	else
		backstore_remove(model, b);
}

int resolve_backstores(struct model *model, const struct model *live, struct strings *skipped,
		       struct strings *errors)
{
	struct resolver resolver = { .model = model, .live = live, .errors = errors };
	int err = 0;

	known_devices_read(&resolver.known);
	vec_for_each(b, &model->backstores) {
		if (!resolve(&resolver, b))
			continue;
		if (skipped)
			strings_add(skipped, b->name);
		else
			err = -1;
	}
	known_devices_free(&resolver.known);
	for (size_t i = 0; skipped && i < skipped->count; i++)
		skip(model, live, skipped->item[i]);
	return err;
}

void resolve_for_saving(struct model *saved, const struct model *live)
{
	struct stable_links links = {};

	tree_copy_finished(saved, live);
	stable_links_read(&links);
	for (size_t i = saved->backstores.count; i--;) {
		struct backstore *b = &saved->backstores.item[i];
		char *path;

		if (!backstore_is_ours(b)) {
			backstore_remove(saved, b);
		} else if (b->storage.dev && !b->storage.inode) {
			path = device_stable_path(&links, b->storage.dev, b->path);
			free(b->path);
			b->path = path;
			b->device_id = device_id(b->storage.dev, path);
		}
	}
	stable_links_free(&links);
}

static void carry_over_lun(struct target *target, const struct target *earlier,
			   const struct lun *old)
{
	uint64_t number = old->number;
	struct lun *lun;

	while (!(lun = lun_add(target, number)))
		number++;
	lun->backstore = xstrdup(old->backstore);
	lun->alua_group = xstrdup(old->alua_group);
	vec_for_each(old_acl, &earlier->acls) {
		struct acl *acl = acl_find(target, old_acl->id);

		vec_for_each(mapping, &old_acl->mappings) {
			uint64_t as = mapping->number;

			while (acl && mapping->lun == old->number &&
			       !mapping_add(acl, as, number, mapping->read_only))
				as++;
		}
	}
}

bool resolve_carry_over(struct model *saved, const struct model *earlier,
			const struct backstore *backstore)
{
	backstore_copy(backstore_add(saved, backstore->name), backstore);
	vec_for_each(old, &earlier->targets) {
		struct target *target = target_find(saved, old->id, old->tpg);

		if (!target && lun_find_backstore(old, backstore->name))
			return false;
		vec_for_each(lun, &old->luns)
			if (str_eq(lun->backstore, backstore->name))
				carry_over_lun(target, old, lun);
	}
	return true;
}
