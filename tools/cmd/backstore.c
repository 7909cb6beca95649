// SPDX-License-Identifier: GPL-2.0
/* The "backstore" verbs, which make, change and remove disks. */
#include "cmd/newdisk.h"
#include "cmd/sharing.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "kernel/storage.h"

static int add(struct edit *edit)
{
	const struct args *args = edit->args;
	const char *second = arg_operand(args, 1);
	/* The second operand is a path unless it looks like KEY=VALUE. A key never has a slash. */
	bool has_path = second && second[strcspn(second, "=/")] != '=';
	struct backstore *b = backstore_find(&edit->wanted, arg_operand(args, 0));
	int status = b ? same_disk_again(edit, b, has_path ? second : NULL) :
			 new_disk(edit, arg_operand(args, 0), has_path ? second : NULL, &b);

	if (status)
		return status;
	b->read_only |= arg_flag(args, "read-only");
	b->buffered = arg_flag(args, "buffered");
	b->async = arg_flag(args, "async");
	b->nullio = arg_flag(args, "nullio");
	return parse_settings(args, has_path ? 2 : 1, backstore_attrs, &b->attrs) ?:
	       choose_sharing(args, b);
}

static int run_add(const struct args *args)
{
	return edit_run(args, add, NULL);
}

const struct verb verb_backstore_add = {
	.name = "backstore add",
	.operands = "NAME [PATH] [KEY=VALUE...]",
	.summary = "Make a disk from a block device, a file or memory",
	.options = (const struct verb_option[]){
		{ "type", "TYPE", "block, file or ramdisk; by default, what PATH is", false },
		{ "size", "SIZE", "of a ramdisk, or of a file, which is created if missing",
		  false },
		{ "read-only", NULL, "open the block device read-only", false },
		OPTIONS_OF_A_DISK,
		{ "nullio", NULL, "make a ramdisk that stores nothing", false },
		EDIT_OPTIONS
	},
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run_add,
};

static int set(struct edit *edit)
{
	const struct args *args = edit->args;
	struct backstore *b = lookup_backstore(&edit->wanted, arg_operand(args, 0), false);
	int status = b ? EXIT_OK : EXIT_FAILED;

	for (size_t i = 1; !status && i < args->operands.count; i++)
		status = set_on_disk(args, b, arg_operand(args, i));
	return status ?: check_sharing(args, b);
}

static int run_set(const struct args *args)
{
	return edit_run(args, set, NULL);
}

const struct verb verb_backstore_set = {
	.name = "backstore set",
	.operands = "NAME KEY=VALUE...",
	.summary = "Change a backstore's settings, serial or size",
	.options = edit_options,
	.min_operands = 2,
	.max_operands = ANY_NUMBER,
	.run = run_set,
};

static int resize(struct edit *edit)
{
	struct backstore *b = lookup_backstore(&edit->wanted, arg_operand(edit->args, 0), false);
	struct storage storage;
	uint64_t bytes;

	if (!b)
		return EXIT_FAILED;
	if (b->storage.inode && !storage_probe(b->path, &storage, &bytes) && bytes > b->size_bytes)
		b->size_bytes = bytes;
	vec_for_each(target, &edit->wanted.targets) {
		if (!target->lists_resized)
			return fail("the driver that is loaded cannot tell hosts of a new size; load this release's, or rescan on the hosts");
		vec_for_each(lun, &target->luns)
			if (str_eq(lun->backstore, b->name))
				lun->resized = false;
	}
	return EXIT_OK;
}

static int run_resize(const struct args *args)
{
	return edit_run(args, resize, NULL);
}

const struct verb verb_backstore_resize = {
	.name = "backstore resize",
	.operands = "NAME",
	.summary = "Tell the hosts that a device or file has grown",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_resize,
};

/* A save would drop what is only in the file, together with the old name. */
static bool has_pending_use(struct edit *edit, const char *name)
{
	vec_for_each(target, &edit_whole(edit)->targets) {
		const struct lun *lun = lun_find_backstore(target, name);

		if (!lun)
			continue;
		if (!lun->dir)
			return true;
		group_and_acl_for_each(acl, target) {
			const struct mapping *mapping = mapping_find_lun(acl, lun->number);

			if (mapping && !mapping->dir)
				return true;
		}
	}
	return false;
}

static int rename_disk(struct edit *edit)
{
	const char *old_name = arg_operand(edit->args, 0), *name = arg_operand(edit->args, 1);
	const struct backstore *b = backstore_find(&edit->wanted, name);

	if (b && backstore_is_ours(b) && !backstore_find(edit_whole(edit), old_name)) {
		tell("there is no backstore \"%s\", and there is a \"%s\" already", old_name, name);
		return EXIT_OK;
	}
	b = lookup_backstore(&edit->wanted, old_name, false);
	if (!b || str_eq(old_name, name))
		return b ? EXIT_OK : EXIT_FAILED;
	if (backstore_find(edit_whole(edit), name))
		return fail("another disk is called \"%s\"; choose another name", name);
	if (b->type == BACKSTORE_EXTERNAL || b->other_fabric)
		return fail("backstore \"%s\" is another program's too, so its name stays",
			    old_name);
	if (has_pending_use(edit, old_name) && !arg_flag(edit->args, "force"))
		return fail("the saved file gives %s to hosts or targets that do not have it now; run 'srptctl apply' first, or drop those with --force",
			    old_name);
	backstore_rename(&edit->wanted, old_name, name);
	return EXIT_OK;
}

static int run_rename(const struct args *args)
{
	return edit_run(args, rename_disk, NULL);
}

const struct verb verb_backstore_rename = {
	.name = "backstore rename",
	.operands = "NAME NEW-NAME",
	.summary = "Change a backstore's name; hosts notice nothing",
	.options = edit_options,
	.min_operands = 2,
	.max_operands = 2,
	.run = run_rename,
};

static int remove_unused(struct edit *edit)
{
	struct backstore *b = lookup_backstore(&edit->wanted, arg_operand(edit->args, 0), false);

	if (!b)
		return backstore_find(&edit->wanted, arg_operand(edit->args, 0)) ? EXIT_FAILED :
										   EXIT_OK;
	if (b->exported) {
		__autofree char *name = shell_word(b->name);

		return fail("backstore \"%s\" has LUNs; run 'srptctl unexport %s' first", b->name,
			    name);
	}
	backstore_remove(&edit->wanted, b);
	return EXIT_OK;
}

static int run_remove(const struct args *args)
{
	return edit_run(args, remove_unused, NULL);
}

const struct verb verb_backstore_remove = {
	.name = "backstore remove",
	.operands = "NAME",
	.summary = "Remove a backstore that has no LUNs; a ramdisk loses its data",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_remove,
};

static int list(struct view *view)
{
	view_list(view, "backstores", "NAME TYPE SIZE EXPORTED SERIAL PATH");
	vec_for_each(b, &view->model.backstores) {
		if (!backstore_is_ours(b))
			continue;
		if (view->json) {
			json_add_backstore(view->array, b);
			continue;
		}
		table_text(&view->table, b->name);
		table_text(&view->table, backstore_type_name(b->type));
		table_take(&view->table,
			   backstore_bytes(b) ? show_bytes(backstore_bytes(b)) : NULL);
		table_text(&view->table, b->exported ? "yes" : "no");
		table_text(&view->table, b->serial);
		table_text(&view->table, b->path);
	}
	return EXIT_OK;
}

static int run_list(const struct args *args)
{
	return show_run(args, 0, list);
}

const struct verb verb_backstore_list = {
	.name = "backstore list",
	.summary = "List the backstores",
	.options = list_options,
	.run = run_list,
};
