// SPDX-License-Identifier: GPL-2.0
/* The "backstore" verbs, which make, change and remove disks. */
#include "cmd/newdisk.h"
#include "cmd/sharing.h"
#include "cmd/show.h"
#include "cmd/verbs.h"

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
		{ "serial", "TEXT", "the unit serial; by default it is derived", false },
		{ "read-only", NULL, "open the block device read-only", false },
		{ "buffered", NULL, "let writes to the file wait in the page cache", false },
		{ "async", NULL, "use asynchronous direct I/O on the file", false },
		{ "nullio", NULL, "make a ramdisk that stores nothing", false },
		EDIT_OPTIONS
	},
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run_add,
};

static int set_size(const struct args *args, struct backstore *b, const char *text)
{
	uint64_t bytes;

	if (parse_size(args, text, &bytes))
		return EXIT_USAGE;
	if (b->type != BACKSTORE_FILE || !b->storage.inode)
		return fail("only a file's size can be set; a block device is served at the size it has");
	if (bytes < b->size_bytes)
		return fail("a smaller size would cut off data; if you mean it, edit the configuration file and apply it");
	b->size_bytes = bytes;
	return EXIT_OK;
}

static int set(struct edit *edit)
{
	static const char *const other_keys[] = { "size", "serial", NULL };
	const struct args *args = edit->args;
	struct backstore *b = lookup_backstore(&edit->wanted, arg_operand(args, 0), false);
	int status = b ? EXIT_OK : EXIT_FAILED;

	if (b && b->type == BACKSTORE_EXTERNAL)
		return fail("\"%s\" is a pscsi or user backstore; change it with targetcli",
			    b->name);
	for (size_t i = 1; !status && i < args->operands.count; i++) {
		const char *setting = arg_operand(args, i);
		const char *serial = str_after(setting, "serial=");

		if (serial)
			str_set(&b->serial, *serial ? serial : NULL);
		else if (str_after(setting, "size="))
			status = set_size(args, b, str_after(setting, "size="));
		else
			status = parse_setting(args, setting, backstore_attrs, other_keys,
					       &b->attrs);
		b->new_serial |= !!serial;
	}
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
