// SPDX-License-Identifier: GPL-2.0
/* Keeps the notes that tell what was removed from the saved configuration from what is pending. */
#include <errno.h>
#include <sys/stat.h>

#include "file/file.h"
#include "file/saved.h"
#include "file/store.h"
#include "model/keys.h"
#include "model/roster.h"
#include "plan/plan.h"
#include "plan/resolve.h"
#include "util/sys.h"

/* Each line is a word and a value. A line with an unknown word is ignored. */
#define NOTES_FILE RUN_DIR "/notes"

static const struct {
	const char *word;
	size_t offset;
} note_lists[] = {
	{ "running ", offsetof(struct saved, running) },
	{ "removed ", offsetof(struct saved, removed) },
	{ "dropped ", offsetof(struct saved, dropped) },
	{ "path ", offsetof(struct saved, paths) },
};

static struct strings *note_list(const struct saved *saved, size_t index)
{
	return (struct strings *)((char *)saved + note_lists[index].offset);
}

static void read_notes(struct saved *saved)
{
	__autofree char *text = sys_read(NOTES_FILE);
	struct strings lines = {};

	strings_split(&lines, text ?: "", "\n");
	for (size_t i = 0; i < ARRAY_SIZE(note_lists); i++) {
		vec_for_each(line, &lines)
			if (str_after(*line, note_lists[i].word))
				strings_add(note_list(saved, i),
					    str_after(*line, note_lists[i].word));
		keys_sort(note_list(saved, i));
	}
	strings_free(&lines);
}

int saved_write_notes(const struct saved *saved, struct strings *errors)
{
	__autofree char *path = sys_path(NOTES_FILE);
	__autofree char *text = NULL;
	struct strings lines = {};

	for (size_t i = 0; i < ARRAY_SIZE(note_lists); i++)
		vec_for_each(key, note_list(saved, i))
			*vec_push(&lines) = xasprintf("%s%s\n", note_lists[i].word, *key);
	text = strings_join(&lines, "");
	strings_free(&lines);
	return store_replace(path, text, false, errors);
}

static char *real_path(const char *path)
{
	return realpath(path, NULL) ?: xstrdup(path);
}

bool saved_is_default(const char *path)
{
	__autofree char *usual = sys_path(DEFAULT_FILE);
	__autofree char *real_usual = real_path(usual);
	__autofree char *real = real_path(path);

	return str_eq(real, real_usual);
}

static void note_path(struct saved *saved, const char *path)
{
	*vec_push(&saved->paths) = real_path(path);
	keys_sort(&saved->paths);
}

/* What depends on a removed thing counts as removed too, and stays so if that comes back. */
static void update_kept(struct saved *saved)
{
	struct strings all = {}, kept = {};

	keys_remove(&saved->removed, &saved->running);
	keys_remove(&saved->dropped, &saved->running);
	model_free(&saved->kept);
	model_copy(&saved->kept, &saved->file);
	if (!saved->removed.count)
		return;
	keys_prune_model(&saved->removed, &saved->kept);
	keys_add_model(&all, &saved->file);
	keys_add_model(&kept, &saved->kept);
	keys_add(&saved->removed, &all, &kept);
	keys_remove(&saved->removed, &saved->running);
	strings_free(&all);
	strings_free(&kept);
}

void saved_note_running(struct saved *saved, const struct model *now)
{
	struct strings keys = {};

	keys_add_model(&keys, now);
	keys_add(&saved->removed, &saved->running, &keys);
	strings_free(&saved->running);
	saved->running = keys;
	update_kept(saved);
}

void saved_note_stop(struct saved *saved)
{
	strings_free(&saved->running);
}

void saved_note_apply(struct saved *saved, const char *path, const struct strings *keys)
{
	keys_add_model(&saved->removed, &saved->file);
	keys_add(&saved->removed, &saved->running, keys);
	keys_remove(&saved->removed, keys);
	keys_remove(&saved->dropped, keys);
	saved_note_stop(saved);
	note_path(saved, path);
}

void saved_note_save(struct saved *saved, const char *path)
{
	note_path(saved, path);
	if (!saved_is_default(path))
		return;
	keys_add(&saved->dropped, &saved->removed, &saved->running);
	strings_free(&saved->removed);
}

void saved_note_removal(struct saved *saved, const char *backstore)
{
	struct model lone = {};

	backstore_copy(backstore_add(&lone, backstore), backstore_find(&saved->file, backstore));
	keys_add_model(&saved->removed, &lone);
	model_free(&lone);
}

static bool runs_anything(const struct model *live)
{
	vec_for_each(b, &live->backstores)
		if (backstore_is_ours(b))
			return true;
	return live->targets.count;
}

static void read_file(struct saved *saved, const char *path)
{
	struct stat st;

	saved->exists = stat(path, &st) ? errno != ENOENT : S_ISREG(st.st_mode) && st.st_size;
	if (saved->exists && file_read(&saved->file, path, &saved->errors))
		model_free(&saved->file);
}

void saved_read_other(struct saved *other, const struct saved *saved, const char *path)
{
	__autofree char *real = real_path(path);

	*other = (struct saved){};
	if (strings_has(&saved->paths, real))
		read_file(other, path);
	strings_extend(&other->running, &saved->running);
	strings_extend(&other->removed, &saved->removed);
	keys_add(&other->removed, &saved->dropped, &saved->running);
	update_kept(other);
}

void saved_read(struct saved *saved, const struct model *live)
{
	__autofree char *path = sys_path(DEFAULT_FILE);

	*saved = (struct saved){};
	read_file(saved, path);
	read_notes(saved);
	/* Everything is gone at once when another program stops LIO, as targetcli's unit does. */
	if (!runs_anything(live))
		saved_note_stop(saved);
	saved_note_running(saved, live);
}

void saved_free(struct saved *saved)
{
	strings_free(&saved->errors);
	model_free(&saved->file);
	model_free(&saved->kept);
	for (size_t i = 0; i < ARRAY_SIZE(note_lists); i++)
		strings_free(note_list(saved, i));
	*saved = (struct saved){};
}

static void find_pending(const struct saved *saved, struct strings *keys)
{
	keys_add_model(keys, &saved->kept);
	keys_remove(keys, &saved->running);
}

bool saved_has_pending(const struct saved *saved)
{
	struct strings pending = {};
	bool any;

	find_pending(saved, &pending);
	any = pending.count;
	strings_free(&pending);
	return any;
}

bool saved_is_missing(const struct backstore *backstore, const struct model *live)
{
	const struct backstore *running = backstore_find(live, backstore->name);

	return !running || running->incomplete || !backstore_is_ours(running);
}

bool saved_differs(const struct saved *saved, const struct model *live)
{
	struct strings pending = {}, errors = {};
	struct model expected;
	struct plan plan = {};
	bool differs;

	if (!saved->exists || saved->errors.count)
		return saved->running.count;
	find_pending(saved, &pending);
	model_copy(&expected, &saved->file);
	keys_prune_model(&pending, &expected);
	roster_settle(&expected);
	resolve_for_comparing(&expected, live);
	differs = plan_make(&plan, live, &expected, &errors) || plan.steps.count;
	plan_free(&plan);
	model_free(&expected);
	strings_free(&pending);
	strings_free(&errors);
	return differs;
}
