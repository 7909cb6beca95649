// SPDX-License-Identifier: GPL-2.0
/* Finds and checks the storage behind each backstore of a configuration. */
#include <errno.h>

#include "file/store.h"
#include "kernel/file_id.h"
#include "kernel/storage.h"
#include "kernel/tree.h"
#include "model/sharing.h"
#include "plan/honesty.h"
#include "plan/plan.h"
#include "plan/resolve.h"
#include "plan/suspect.h"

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
		if (!other->incomplete &&
		    (storage_eq(&other->storage, &b->storage) || backstore_has_moved(other, b)))
			return other;
	return NULL;
}

/* A loop device's file may be served, or used, by another way. */
static int check_loop_file(const struct resolver *r, const struct backstore *b)
{
	__autofree char *file = b->storage.inode ? NULL : storage_file(&b->storage, b->path);
	const struct model *models[] = { r->model, r->live };

	for (size_t i = 0; file && i < ARRAY_SIZE(models); i++)
		vec_for_each(other, &models[i]->backstores)
			if ((models[i] == r->model || !backstore_is_ours(other)) &&
			    storage_is_at(&other->storage, file))
				return refuse(r, b, "%s is attached to %s, which is backstore \"%s\" already; use that one",
					      b->path, file, other->name);
	return 0;
}

static int check_free(const struct resolver *r, const struct backstore *b)
{
	const struct backstore *holder = live_holder(r, b);
	__autofree char *user = NULL;

	/* The backstores after @b have not been resolved yet, so each pair is compared once. */
	vec_for_each(other, &r->model->backstores)
		if (other != b &&
		    (storage_eq(&other->storage, &b->storage) || backstore_has_moved(other, b)))
			return refuse(r, b, "%s is backstore \"%s\" already; use that one", b->path,
				      other->name);
	if (holder && !str_eq(holder->name, b->name) &&
	    (!backstore_is_ours(holder) || holder->other_fabric))
		return refuse(r, b, "%s is held by LIO's backstore %s; use the name \"%s\" to share it",
			      b->path, holder->dir, holder->name);
	if (holder)
		return 0;
	user = storage_user(&b->storage, b->path);
	return user ? refuse(r, b, "%s is %s", b->path, user) : check_loop_file(r, b);
}

static int refuse_identity(const struct resolver *r, const struct backstore *b, const char *wanted)
{
	__autofree char *found = storage_id(&b->storage, b->path);
	__autofree char *place = device_find(wanted);
	__autofree char *fix = NULL;

	if (place)
		str_append(&fix, "that one is %s now, so set path to it", place);
	else
		str_append(&fix, "%s", b->storage.inode ? "bring that one back" : "attach that one");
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

	if (!wanted && running && running->stale && str_eq(running->path, b->path))
		wanted = running->device_id;
	/*
	 * A verb means whatever device is at the path now. Only a file is compared
	 * with our notes.
	 */
	if (!wanted && r->model->file)
		wanted = known_device_id(&r->known, b);
	/* The initiators may reformat a disk while we serve it; it is still the same one. */
	if (wanted && !(serving && device_id_is_weak(wanted)) &&
	    !storage_has_id(&b->storage, b->path, wanted))
		return refuse_identity(r, b, wanted);
	if (!b->device_id)
		b->device_id = storage_id(&b->storage, b->path);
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

static bool has_luns(const struct model *model, const struct backstore *b)
{
	vec_for_each(target, &model->targets)
		if (lun_find_backstore(target, b->name))
			return true;
	return false;
}

static int check_settings(const struct resolver *r, const struct backstore *b)
{
	const struct backstore *running = b->dir ? backstore_find(r->live, b->name) : NULL;
	__autofree char *lie = false_setting(b);
	__autofree char *old_lie = lie && running ? false_setting(running) : NULL;

	/* A verb is not held up by a setting that it neither makes nor starts to serve. */
	if (!lie || (running && str_eq(lie, old_lie) &&
		     (running->exported || !has_luns(r->model, b))))
		return 0;
	return refuse(r, b, "%s", lie);
}

static void assume_sharing(const struct model *file, struct backstore *b)
{
	if (suspect_is_gateway(file, b))
		sharing_set(b, SHARING_UNCOORDINATED);
}

static int find_storage(const struct resolver *r, struct backstore *b)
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
	if (r->model->file)
		assume_sharing(r->model, b);
	return check_identity(r, b) || check_kind(r, b, file_bytes) || check_free(r, b) ? -1 : 0;
}

static int resolve(const struct resolver *r, struct backstore *b)
{
	if (!find_storage(r, b) && !check_settings(r, b) &&
	    !plan_check_ownership(r->live, r->model, b, r->errors))
		return 0;
	b->storage = (struct storage){};
	return -1;
}

/* Replaces @b with the running backstore. LUNs leave any ALUA group that it lacks. */
static void keep_running(struct model *model, struct backstore *b, const struct backstore *running)
{
	for (size_t i = b->groups.count; i--;)
		if (!alua_find(running, b->groups.item[i].name))
			alua_remove(model, b, &b->groups.item[i]);
	backstore_copy(b, running);
}

void resolve_skip(struct model *model, const struct model *live, const char *name)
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
		resolve_skip(model, live, skipped->item[i]);
	return err;
}

bool resolve_describes(const struct backstore *saved, const struct storage *storage,
		       const char *path)
{
	if (!storage->dev || !saved->path)
		return false;
	/* The path of a missing disk may lead to another by now, so an ID counts first. */
	if (saved->device_id && !device_id_is_weak(saved->device_id) &&
	    !str_eq(saved->device_id, FILE_ID_PATH))
		return storage_has_id(storage, path, saved->device_id);
	return storage_is_at(storage, saved->path);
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

/* A device that has grown is no change to the configuration. */
static void copy_resized(struct target *target, const struct model *live)
{
	const struct target *running = target_find(live, target->id, target->tpg);

	vec_for_each(lun, &target->luns)
		if (running && lun_find(running, lun->number))
			lun->resized = lun_find(running, lun->number)->resized;
}

void resolve_for_comparing(struct model *saved, const struct model *live)
{
	vec_for_each(target, &saved->targets)
		copy_resized(target, live);
	vec_for_each(b, &saved->backstores) {
		const struct backstore *running = backstore_find(live, b->name);
		uint64_t file_bytes = 0;

		/* A path that has gone, or leads to another file, is a fault and not a change. */
		if (b->path && !(running && running->stale))
			storage_probe(b->path, &b->storage, &file_bytes);
		if (b->storage.inode && !b->size_bytes)
			b->size_bytes = file_bytes;
		assume_sharing(saved, b);
		/* "apply" leaves an ATTR_PROBED attribute alone, but a reboot resets it. */
		if (running)
			attrs_copy(&b->initial, &running->initial);
	}
}
