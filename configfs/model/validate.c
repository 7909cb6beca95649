// SPDX-License-Identifier: GPL-2.0
/* Checks a model for mistakes that can be found without looking at any device. */
#include <ctype.h>
#include <inttypes.h>

#include "model/roster.h"
#include "model/scratch.h"
#include "model/sharing.h"
#include "model/validate.h"
#include "util/text.h"

#define MAX_NAME_BYTES		200
#define MAX_PATH_BYTES		255
#define MAX_SERIAL_BYTES	252
#define NAA_SERIAL_DIGITS	25

struct checker {
	const struct model *model;
	struct strings *errors;
};

#define reject(c, object, ...) model_error((c)->model, (object)->line, (c)->errors, __VA_ARGS__)
#define reject_backstore(c, b, fmt, ...) \
	reject(c, b, "backstore \"%s\": " fmt, (b)->name, ##__VA_ARGS__)

#define NAME_RULE "use letters, digits and _.:+@=- and start with a letter or digit"

/* A name becomes a folder, and targetcli's paths must be able to spell it. */
static bool name_is_valid(const char *name)
{
	return isalnum((unsigned char)*name) && !name[strspn(name, ALNUM "_.:+@=-")] &&
	       strlen(name) <= MAX_NAME_BYTES;
}

static void check_path(struct checker *c, const struct backstore *b)
{
	if (!b->path)
		reject_backstore(c, b, "no path; give one, or type = \"ramdisk\" and a size");
	else if (b->path[0] != '/')
		reject_backstore(c, b, "path \"%s\" is relative; start it with /", b->path);
	else if (strlen(b->path) > MAX_PATH_BYTES || strpbrk(b->path, ",\n"))
		reject_backstore(c, b,
				 "LIO cannot take a path with a comma, a newline or over %d bytes; use a symbolic link",
				 MAX_PATH_BYTES);
}

static void check_options(struct checker *c, const struct backstore *b)
{
	bool block = b->type == BACKSTORE_BLOCK, file = b->type == BACKSTORE_FILE;
	bool ramdisk = b->type == BACKSTORE_RAMDISK, external = b->type == BACKSTORE_EXTERNAL;
	const struct {
		const char *key;
		bool misplaced;
	} options[] = {
		{ "path", b->path && !block && !file },
		{ "device_id", b->device_id && !block && !file },
		{ "size", b->size_bytes && !file && !ramdisk },
		{ "buffered", b->buffered && !file },
		{ "async", b->async && !file },
		{ "nullio", b->nullio && !ramdisk },
		{ "dummy", b->dummy && !ramdisk },
		{ "serial", b->serial && external },
		{ "alua_groups", b->groups.count > 1 && external },
		{ b->attrs.count ? b->attrs.item->def->key : "", b->attrs.count && external },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (options[i].misplaced)
			reject_backstore(c, b, "type %s takes no \"%s\"; remove it",
					 backstore_type_name(b->type), options[i].key);
	if (b->read_only && !block)
		reject_backstore(c, b, "only type block can be read-only; set it on the ACLs");
	if (block || file)
		check_path(c, b);
	if (ramdisk && !b->size_bytes)
		reject_backstore(c, b, "a ramdisk needs a size, such as 1G");
	if (b->size_bytes && b->size_bytes < SECTOR_BYTES)
		reject_backstore(c, b, "%" PRIu64 " bytes is less than a block; add a unit, as in 1G",
				 b->size_bytes);
}

static void check_alua_groups(struct checker *c, const struct backstore *b)
{
	vec_for_each(group, &b->groups) {
		if (c->errors->count >= MAX_ERRORS)
			return;
		if (!name_is_valid(group->name))
			reject(c, group, "ALUA group \"%s\": " NAME_RULE, group->name);
		if (str_eq(group->name, DEFAULT_ALUA_GROUP) != !group->id)
			reject(c, group, "ALUA group \"%s\": give an id from 1 to 65535; 0 is "
			       DEFAULT_ALUA_GROUP "'s", group->name);
		for (const struct alua_group *other = b->groups.item; other < group; other++) {
			if (group->id && group->id != NO_NUMBER && other->id == group->id) {
				reject(c, group, "ALUA groups \"%s\" and \"%s\" have one id; change one",
				       other->name, group->name);
				break;
			}
		}
	}
}

static bool has_new_serial(const struct backstore *b)
{
	return !b->dir || b->new_serial;
}

/* LIO strips the spaces around a serial, and names the file of stored reservations after it. */
static bool serial_is_valid(const char *serial)
{
	__autofree char *trimmed = text_trim(serial);

	return str_eq(trimmed, serial) && strlen(serial) <= MAX_SERIAL_BYTES &&
	       text_is_plain_ascii(serial) && !strchr(serial, '/');
}

static void check_backstore(struct checker *c, const struct backstore *b)
{
	__autofree char *mistake = sharing_mistake(b);

	if (b->dir && !backstore_is_ours(b))
		return;
	if (mistake)
		reject_backstore(c, b, "%s", mistake);
	check_alua_groups(c, b);
	if ((!b->dir || b->renamed) && !name_is_valid(b->name))
		reject_backstore(c, b, "bad name; " NAME_RULE);
	if (!b->dir)
		check_options(c, b);
	if (b->serial && has_new_serial(b) && !serial_is_valid(b->serial))
		reject_backstore(c, b, "a serial is at most %d ASCII characters, with no slash and no space at its ends",
				 MAX_SERIAL_BYTES);
}

/* LIO makes the NAA identifier from the company ID and the serial's first hex digits. */
struct naa {
	char digits[NAA_SERIAL_DIGITS + 1];
	const char *company;
	const struct backstore *backstore;
};

static int compare_naa(const void *left, const void *right)
{
	const struct naa *a = left, *b = right;
	int order = strcmp(a->digits, b->digits);

	return order ? order : strcmp(a->company, b->company);
}

static void naa_init(struct naa *naa, const struct backstore *b)
{
	size_t len = 0;

	memset(naa->digits, '0', NAA_SERIAL_DIGITS);
	for (const char *c = b->serial; *c && len < NAA_SERIAL_DIGITS; c++)
		if (isxdigit((unsigned char)*c))
			naa->digits[len++] = (char)tolower((unsigned char)*c);
	naa->company = attrs_value(&b->attrs, attr_find(backstore_attrs, "company_id"));
	naa->backstore = b;
}

/* Multipath would take two disks with one identifier for paths to one disk. */
static void check_identifiers(struct checker *c)
{
	VEC(struct naa) all = {};

	vec_for_each(b, &c->model->backstores)
		if (b->serial && *b->serial)
			naa_init(vec_push(&all), b);
	vec_sort(&all, compare_naa);
	for (size_t i = 1; i < all.count && c->errors->count < MAX_ERRORS; i++) {
		const struct backstore *a = all.item[i - 1].backstore, *b = all.item[i].backstore;

		if (!compare_naa(&all.item[i - 1], &all.item[i]) &&
		    (has_new_serial(a) || has_new_serial(b)))
			reject_backstore(c, b,
					 "initiators would take it for \"%s\"; make the first %d hex digits of their serials differ",
					 a->name, NAA_SERIAL_DIGITS);
	}
	free(all.item);
}

static void check_lun(struct checker *c, const struct lun *lun)
{
	const struct backstore *b = backstore_find(c->model, lun->backstore);
	__autofree char *hint = NULL;
	struct strings names = {};

	if (lun->number > MAX_LUN && !lun->dir)
		reject(c, lun, "LUN %" PRIu64 " is above %d; use another target", lun->number,
		       MAX_LUN);
	if (lun->backstore && !b) {
		vec_for_each(other, &c->model->backstores)
			strings_add(&names, other->name);
		hint = text_suggest(&names, lun->backstore);
		reject(c, lun, "LUN %" PRIu64 ": no backstore \"%s\"; %s", lun->number,
		       lun->backstore, hint);
	} else if (b && lun->alua_group && !alua_find(b, lun->alua_group)) {
		vec_for_each(group, &b->groups)
			strings_add(&names, group->name);
		hint = text_suggest(&names, lun->alua_group);
		reject(c, lun, "LUN %" PRIu64 ": backstore \"%s\" has no ALUA group \"%s\"; %s",
		       lun->number, b->name, lun->alua_group, hint);
	}
	strings_free(&names);
}

static void check_groups(struct checker *c, const struct target *target)
{
	vec_for_each(group, &target->groups)
		if (!group_is_whole(group))
			reject(c, group, "the ID %s is reserved for a group; allow a port's own",
			       group->id);
}

static void check_roster(struct checker *c)
{
	const struct target *roster = &c->model->roster;

	check_groups(c, roster);
	if (roster->acls.count > MAX_HOST_PORTS || roster->groups.count > MAX_GROUPS)
		model_error(c->model, 0, c->errors,
			    "there can be %d groups, and the hosts can have %d ports in all; remove some",
			    MAX_GROUPS, MAX_HOST_PORTS);
}

static void check_target(struct checker *c, const struct target *target)
{
	if (is_scratch_folder(target->id))
		reject(c, target, "target %s has the ioc_guid that 'srptctl selftest' keeps for itself; choose another ID",
		       target->id);
	if (!target->dir && !name_is_valid(target->tpg))
		reject(c, target, "tpg \"%s\": " NAME_RULE, target->tpg);
	vec_for_each(lun, &target->luns)
		if (c->errors->count < MAX_ERRORS)
			check_lun(c, lun);
	check_groups(c, target);
}

static int compare_u64(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* The driver refuses more named targets than discovery can list. */
static void check_discovery_limits(struct checker *c)
{
	size_t controllers = 0, entries = 0;
	VEC(uint64_t) guids = {};
	struct id128 id;

	vec_for_each(target, &c->model->targets)
		if (attrs_get(&target->attrs, "ports") && id_parse(target->id, &id))
			*vec_push(&guids) = id.low;
	vec_sort(&guids, compare_u64);
	vec_for_each(guid, &guids) {
		if (guid == guids.item || *guid != guid[-1]) {
			controllers++;
			entries = 0;
		}
		if (++entries == SRPT_DM_MAX_ENTRIES + 1)
			model_error(c->model, 0, c->errors,
				    "more than %d named targets have the ioc_guid 0x%016" PRIx64 "; give some an id with another",
				    SRPT_DM_MAX_ENTRIES, *guid);
	}
	if (controllers > SRPT_MAX_CONTROLLERS)
		model_error(c->model, 0, c->errors,
			    "the named targets have more than %d ioc_guids; let several share one, with different id_exts",
			    SRPT_MAX_CONTROLLERS);
	free(guids.item);
}

int validate(const struct model *model, struct strings *errors)
{
	struct checker checker = { model, errors };
	size_t errors_before = errors->count;

	vec_for_each(backstore, &model->backstores)
		if (errors->count < MAX_ERRORS)
			check_backstore(&checker, backstore);
	check_identifiers(&checker);
	check_roster(&checker);
	vec_for_each(target, &model->targets)
		check_target(&checker, target);
	check_discovery_limits(&checker);
	return errors->count > errors_before ? -1 : 0;
}
