// SPDX-License-Identifier: GPL-2.0
/* Reads LIO's backstores, and tells their settings from their defaults. */
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "kernel/file_id.h"
#include "kernel/limits.h"
#include "kernel/storage.h"
#include "kernel/tree.h"
#include "kernel/tree_reader.h"
#include "model/scratch.h"
#include "model/sharing.h"
#include "util/sys.h"

#define PRODUCT_ALIAS_BYTES	15
#define FILEIO_MAX_BYTES	(8 << 20)
#define NAME_NOTE		"name="
#define SHARING_NOTE		"sharing="

/*
 * Returns the text between two markers in LIO's "info" file. A path may itself
 * contain the second marker, so the last one counts.
 */
static char *info_text(const char *info, const char *before, const char *after)
{
	const char *start = strstr(info, before), *end = NULL;

	if (!start)
		return NULL;
	start += strlen(before);
	for (const char *next = start; (next = strstr(next, after)); next++)
		end = next;
	return end ? xstrndup(start, end - start) : NULL;
}

static uint64_t info_number(const char *info, const char *before)
{
	const char *last = NULL;

	for (const char *next = info; (next = strstr(next, before)); next++)
		last = next;
	return last ? strtoull(last + strlen(before), NULL, 10) : 0;
}

static void parse_info(struct backstore *b, const char *info)
{
	if (b->type == BACKSTORE_BLOCK) {
		b->path = info_text(info, "UDEV PATH: ", "  readonly: ");
		b->read_only = info_number(info, "  readonly: ");
		b->storage.dev = makedev(info_number(info, "Major: "),
					 info_number(info, "Minor: "));
	} else if (b->type == BACKSTORE_FILE) {
		b->path = info_text(info, "File: ", "  Size: ");
		b->buffered = strstr(info, "Mode: Buffered-WCE Async: ");
		b->async = info_number(info, " Async: ");
		/* LIO ignores the size that it was given for a block device. */
		if (!b->path || storage_probe(b->path, &b->storage, NULL) || b->storage.inode)
			b->size_bytes = info_number(info, "  Size: ");
	} else if (b->type == BACKSTORE_RAMDISK) {
		b->size_bytes = info_number(info, "PAGES/PAGE_SIZE: ") * info_number(info, "*");
		b->nullio = info_number(info, "nullio: ");
		b->dummy = info_number(info, "dummy: ");
	}
}

/* Records the default that LIO chose, and unsets the attribute if it still has that value. */
static void set_initial(struct backstore *b, const char *key, const char *value)
{
	const struct attr_def *def = attr_find(backstore_attrs, key);

	attrs_set(&b->initial, def, value);
	if (str_eq(attrs_get(&b->attrs, key), value))
		attrs_set(&b->attrs, def, NULL);
}

static void set_initial_number(struct backstore *b, const char *key, uint64_t number)
{
	__autofree char *value = xasprintf("%" PRIu64, number);

	set_initial(b, key, value);
}

static uint64_t device_number(dev_t dev, const char *file)
{
	__autofree char *text = device_read(dev, file);

	return text ? strtoull(text, NULL, 10) : 0;
}

/*
 * Works out the defaults that LIO takes from the device. A wrong guess only makes
 * "save" write an attribute that it could have left out.
 */
static void guess_probed(struct backstore *b)
{
	uint64_t unmap_blocks = 0, granularity = 0, alignment = 0, same_blocks = 0;
	dev_t dev = b->storage.inode ? 0 : b->storage.dev;
	uint64_t block = dev ? device_number(dev, "queue/logical_block_size") : 0;

	if (block) {
		unmap_blocks = device_number(dev, "queue/discard_max_bytes") / block;
		if (b->type == BACKSTORE_BLOCK)
			same_blocks = device_number(dev, "queue/write_zeroes_max_bytes") /
				      SECTOR_BYTES;
		same_blocks = same_blocks ? same_blocks : 0xffff;
		if (unmap_blocks) {
			granularity = device_number(dev, "queue/discard_granularity") / block;
			alignment = device_number(dev, "discard_alignment") / block;
		}
	} else if (b->type == BACKSTORE_FILE) {
		unmap_blocks = 0x2000;
		granularity = 1;
		same_blocks = 0x1000;
	}
	set_initial_number(b, "is_nonrot", block && !device_number(dev, "queue/rotational"));
	set_initial_number(b, "max_unmap_block_desc_count", !!unmap_blocks);
	set_initial_number(b, "max_unmap_lba_count", unmap_blocks);
	set_initial_number(b, "max_write_same_len", same_blocks);
	set_initial_number(b, "unmap_granularity", granularity);
	set_initial_number(b, "unmap_granularity_alignment", alignment);
	set_initial_number(b, "unmap_zeroes_data", 0);
}

static uint64_t folder_number(struct tree_reader *r, const char *dir, const char *file)
{
	__autofree char *text = tree_file(r, dir, file);

	return text ? strtoull(text, NULL, 10) : 0;
}

/*
 * optimal_sectors starts as hw_max_sectors. In Linux 6.1 and earlier, a file's
 * hw_max_sectors has since been scaled to its block_size.
 */
static uint64_t first_max_sectors(struct tree_reader *r, const char *dir, const struct backstore *b)
{
	uint64_t sectors = folder_number(r, dir, "attrib/hw_max_sectors");
	uint64_t first_block = folder_number(r, dir, "attrib/hw_block_size");

	if (b->type == BACKSTORE_FILE && first_block &&
	    sectors * folder_number(r, dir, "attrib/block_size") == FILEIO_MAX_BYTES)
		return FILEIO_MAX_BYTES / first_block;
	return sectors;
}

static void find_defaults(struct tree_reader *r, const char *dir, struct backstore *b)
{
	static const char *const from_hardware[][2] = {
		{ "block_size", "attrib/hw_block_size" },
		{ "pi_prot_type", "attrib/hw_pi_prot_type" },
		{ "queue_depth", "attrib/hw_queue_depth" },
	};
	__autofree char *alias = xstrndup(b->renamed ? b->name : basename(dir),
					  PRODUCT_ALIAS_BYTES);

	for (size_t i = 0; i < ARRAY_SIZE(from_hardware); i++) {
		__autofree char *value = tree_file(r, dir, from_hardware[i][1]);

		set_initial(b, from_hardware[i][0], value);
	}
	set_initial_number(b, "optimal_sectors", first_max_sectors(r, dir, b));
	set_initial(b, "product_id", attrs_get(&b->attrs, "emulate_model_alias") ?
		    alias : backstore_product(b->type));
	set_initial_number(b, "emulate_write_cache", b->buffered);
	set_initial_number(b, "pi_prot_verify", !!attrs_get(&b->attrs, "pi_prot_type"));
	guess_probed(b);
}

static void read_alua_groups(struct tree_reader *r, const char *backstore_dir, struct backstore *b)
{
	struct strings names = {};

	tree_list(r, &names, DT_DIR, "%s/alua", backstore_dir);
	vec_for_each(name, &names) {
		__autofree char *dir = xasprintf("%s/alua/%s", backstore_dir, *name);
		__autofree char *id = tree_file(r, dir, "tg_pt_gp_id");
		struct alua_group *group;

		alua_add(b, *name);
		group = alua_find(b, *name);
		if (!id || !str_to_u64(id, &group->id))
			group->id = NO_NUMBER;
		tree_attrs(r, dir, alua_attrs, &group->attrs);
	}
	strings_free(&names);
}

static bool is_own_hba(const char *hba)
{
	return strtoull(strrchr(hba, '_') + 1, NULL, 10) >= FIRST_OWN_HBA || is_scratch_folder(hba);
}

static enum backstore_type hba_type(const char *hba)
{
	for (enum backstore_type type = 0; type < BACKSTORE_EXTERNAL; type++)
		if (str_after(hba, backstore_plugin(type)))
			return type;
	return BACKSTORE_EXTERNAL;
}

/* A note of "uncoordinated" counts only while LIO has off what that turns off. */
static void confirm_sharing(struct backstore *b)
{
	attr_for_each(def, backstore_attrs)
		if (sharing_turns_off(b, def) && !str_eq(attrs_value(&b->attrs, def), "0"))
			sharing_set(b, NULL);
	attr_for_each(def, backstore_attrs)
		if (sharing_turns_off(b, def))
			set_initial(b, def->key, "0");
}

static void read_settings(struct tree_reader *r, const char *dir, struct backstore *b)
{
	__autofree char *serial = tree_file(r, dir, "wwn/vpd_unit_serial");
	const char *colon = serial ? strstr(serial, ": ") : NULL;

	b->serial = xstrdup(colon ? colon + 2 : "");
	if (r->brief || b->incomplete)
		return;
	tree_attrs(r, dir, backstore_attrs, &b->attrs);
	find_defaults(r, dir, b);
	confirm_sharing(b);
	read_alua_groups(r, dir, b);
}

char *tree_alias(const struct backstore *b, bool marked, const char *device_id,
		 const char *sharing)
{
	char *text = xstrdup(marked ? OWN_ALIAS : "");

	if (device_id)
		str_append(&text, "%s%s", *text ? " " : "", device_id);
	if (sharing)
		str_append(&text, "%s" SHARING_NOTE "%s", *text ? " " : "", sharing);
	if (b->renamed)
		str_append(&text, "%s" NAME_NOTE "%s", *text ? " " : "", b->name);
	str_append(&text, "\n");
	return text;
}

/* A stale backstore has no storage, since what is at its path is not what it serves. */
static void identify_file(struct backstore *b, const char *noted)
{
	bool gone = *b->path == '/' && access(b->path, F_OK) && errno == ENOENT;

	b->id_noted = noted;
	b->device_id = noted ? xstrdup(noted) : file_id(b->path);
	if (gone)
		b->stale = noted || !str_after(b->path, "/dev/");
	else
		b->stale = noted && b->storage.dev && !file_has_id(b->path, noted);
	if (b->stale)
		b->storage = (struct storage){};
}

static char *noted_name(const char *alias)
{
	bool marked = alias && str_after(alias, OWN_ALIAS);
	const char *note = marked ? strstr(alias, " " NAME_NOTE) : NULL;
	const char *name = note ? str_after(note, " " NAME_NOTE) : NULL;

	return name ? xstrndup(name, strcspn(name, " ")) : NULL;
}

static void read_alias(const char *alias, struct backstore *b)
{
	bool is_file = b->type == BACKSTORE_FILE && b->path && !b->incomplete;
	struct strings words = {};
	const char *noted = NULL;

	strings_split(&words, alias ?: "", " ");
	b->marked |= words.count && str_eq(words.item[0], OWN_ALIAS);
	vec_for_each(word, &words) {
		if (is_file_id(*word))
			noted = *word;
		if (str_after(*word, SHARING_NOTE))
			sharing_set(b, str_after(*word, SHARING_NOTE));
	}
	if (is_file)
		identify_file(b, noted);
	strings_free(&words);
}

/* Backstores in two HBAs may have the same name. The model calls the second NAME@HBA. */
static char *second_name(const char *hba, const char *name)
{
	return xasprintf("%s@%s", name, hba);
}

static void read_backstore(struct tree_reader *r, const char *hba, const char *name)
{
	__autofree char *dir = xasprintf(CORE_DIR "/%s/%s", hba, name);
	__autofree char *enable = tree_file(r, dir, "enable");
	__autofree char *info = tree_file(r, dir, "info");
	__autofree char *longer = second_name(hba, name);
	__autofree char *alias = tree_file(r, dir, "alias");
	__autofree char *new_name = noted_name(alias);
	struct backstore *b = backstore_add(r->model, new_name ?: name);

	if (b)
		b->renamed = new_name;
	else
		b = backstore_add(r->model, longer);
	if (!b) {
		error_add(r->errors, "%s repeats the name of another backstore; rename one", dir);
		return;
	}
	b->dir = xasprintf("%s/%s", hba, name);
	b->type = hba_type(hba);
	b->incomplete = !str_eq(enable, "1");
	b->marked = is_own_hba(hba);
	parse_info(b, info ? info : "");
	read_alias(alias, b);
	if (b->type != BACKSTORE_EXTERNAL)
		read_settings(r, dir, b);
}

static void read_hba(struct tree_reader *r, const char *hba)
{
	struct strings names = {};

	if (!tree_includes(r, hba))
		return;
	tree_list(r, &names, DT_DIR, CORE_DIR "/%s", hba);
	vec_for_each(name, &names)
		read_backstore(r, hba, *name);
	if (!names.count && is_own_hba(hba))
		strings_add(&r->model->empty_hbas, hba);
	strings_free(&names);
}

void tree_read_backstores(struct tree_reader *r)
{
	struct strings hbas = {};

	tree_list(r, &hbas, DT_DIR, CORE_DIR);
	/*
	 * Read ours first, so that they keep their plain names if another
	 * backstore has the same one.
	 */
	vec_for_each(hba, &hbas)
		if (strchr(*hba, '_') && is_own_hba(*hba))
			read_hba(r, *hba);
	vec_for_each(hba, &hbas)
		if (strchr(*hba, '_') && !is_own_hba(*hba))
			read_hba(r, *hba);
	strings_free(&hbas);
	if (!r->brief)
		limits_read(r);
}

struct backstore *tree_linked_backstore(const struct model *model, const char *link)
{
	const char *core = strstr(link, "/core/");
	const char *dir = core ? core + strlen("/core/") : link;
	struct backstore *b = backstore_find(model, basename(dir));

	if (b && str_eq(b->dir, dir))
		return b;
	vec_for_each(other, &model->backstores)
		if (str_eq(other->dir, dir))
			return other;
	return NULL;
}
