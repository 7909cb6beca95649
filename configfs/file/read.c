// SPDX-License-Identifier: GPL-2.0
/* Builds a model from the settings that libconfig has parsed. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "file/file.h"
#include "file/foreign.h"
#include "file/read_hosts.h"
#include "model/derive.h"
#include "model/host.h"
#include "model/resource.h"
#include "model/sharing.h"
#include "model/validate.h"
#include "util/size.h"
#include "util/sys.h"

static void read_alua_group(struct reader *r, const config_setting_t *setting,
			    struct backstore *backstore)
{
	struct attrs attrs = {};
	struct alua_group *group;
	const char *name;

	if (!value_group(r, setting, "an ALUA group", KEYS("name", "id"), alua_attrs, &attrs))
		return;
	name = value_text(r, value_required(r, setting, "an ALUA group", "name"));
	if (name)
		alua_add(backstore, name);
	group = name ? alua_find(backstore, name) : NULL;
	if (group && group->line)
		read_error(r, setting, "ALUA group \"%s\" is also on line %u; remove one", name,
			   group->line);
	if (!group || group->line) {
		attrs_free(&attrs);
		return;
	}
	group->line = line_of(setting);
	group->attrs = attrs;
	group->id = value_number(r, member(setting, "id"), UINT16_MAX, 0);
}

static enum backstore_type read_type(struct reader *r, const config_setting_t *group,
				     const char *path)
{
	const char *name = value_text(r, member(group, "type"));
	enum backstore_type type = BACKSTORE_BLOCK;

	/*
	 * The default type follows from the text of the path, so that a file means
	 * the same whichever devices exist.
	 */
	if (!name && path && !str_after(path, "/dev/"))
		type = BACKSTORE_FILE;
	if (name && !backstore_type_parse(name, &type))
		value_reject(r, member(group, "type"), "block, file, ramdisk or external");
	return type;
}

static void read_storage(struct reader *r, const config_setting_t *group,
			 struct backstore *backstore)
{
	const char *size = value_text(r, member(group, "size"));

	backstore->path = xstrdup(value_text(r, member(group, "path")));
	backstore->type = read_type(r, group, backstore->path);
	backstore->device_id = xstrdup(value_text(r, member(group, "device_id")));
	if (size && (!size_parse(size, &backstore->size_bytes) || !backstore->size_bytes))
		value_reject(r, member(group, "size"), SIZE_EXPECTED);
	backstore->read_only = value_bool(r, member(group, "read_only"), false);
	backstore->buffered = value_bool(r, member(group, "buffered"), false);
	backstore->async = value_bool(r, member(group, "async"), false);
	backstore->nullio = value_bool(r, member(group, "nullio"), false);
	backstore->dummy = value_bool(r, member(group, "dummy"), false);
}

static void check_sharing(struct reader *r, const config_setting_t *group,
			  const struct backstore *backstore)
{
	attr_for_each(def, backstore_attrs) {
		const config_setting_t *setting = member(group, def->key);
		__autofree char *why = setting ? sharing_conflict(backstore, def->key) : NULL;

		if (why)
			read_error(r, setting, "%s", why);
	}
}

static void read_compare_mode(struct reader *r, const config_setting_t *setting,
			      struct backstore *backstore)
{
	const char *mode = value_text(r, setting);

	if (!mode || str_eq(mode, "normal"))
		return;
	if (!str_eq(mode, "strict"))
		read_error(r, setting, "compare_and_write is \"normal\" or \"strict\", not \"%s\"",
			   mode);
	else if (!sharing_has_gate(backstore))
		read_error(r, setting, "compare_and_write can be strict only with sharing \"failover\" or \"cluster\"");
	else
		backstore->strict_compare = true;
}

static void read_backstore(struct reader *r, const config_setting_t *group)
{
	const config_setting_t *groups = member(group, "alua_groups");
	struct backstore *backstore;
	struct attrs attrs = {};
	const char *name;

	if (!value_group(r, group, "a backstore",
			 KEYS("name", "type", "path", "size", "serial", "device_id", "read_only",
			      "buffered", "async", "nullio", "dummy", "alua_groups",
			      "compare_and_write"),
			 backstore_attrs, &attrs))
		return;
	name = value_text(r, value_required(r, group, "a backstore", "name"));
	backstore = name ? backstore_add(r->model, name) : NULL;
	if (name && !backstore)
		read_error(r, group, "backstore \"%s\" is also on line %u; rename or remove one",
			   name, backstore_find(r->model, name)->line);
	if (!backstore) {
		attrs_free(&attrs);
		return;
	}
	backstore->line = line_of(group);
	backstore->attrs = attrs;
	backstore->serial = xstrdup(value_text(r, member(group, "serial")));
	read_storage(r, group, backstore);
	check_sharing(r, group, backstore);
	read_compare_mode(r, member(group, "compare_and_write"), backstore);
	for (unsigned int i = 0; i < value_count(groups) && !reader_gives_up(r); i++)
		read_alua_group(r, value_item(groups, i), backstore);
}

/* A LUN is a group, or just a backstore's name. Its number defaults to its place in the list. */
static void read_lun(struct reader *r, const config_setting_t *setting, uint64_t number,
		     struct target *target)
{
	const config_setting_t *backstore = setting;
	const char *group = NULL, *name;
	struct lun *lun;

	if (config_setting_is_group(setting)) {
		value_group(r, setting, "a LUN", KEYS("lun", "backstore", "alua_group"), NULL,
			    NULL);
		number = value_number(r, member(setting, "lun"), MAX_LUN, number);
		group = value_text(r, member(setting, "alua_group"));
		backstore = value_required(r, setting, "a LUN", "backstore");
	}
	name = value_text(r, backstore);
	if (!name)
		return;
	lun = lun_add(target, number);
	if (!lun) {
		read_error(r, setting, "LUN %" PRIu64 " is also on line %u; renumber one", number,
			   lun_find(target, number)->line);
		return;
	}
	lun->line = line_of(setting);
	lun->backstore = xstrdup(name);
	lun->alua_group = str_eq(group, DEFAULT_ALUA_GROUP) ? NULL : xstrdup(group);
}

static char *read_target_id(struct reader *r, const config_setting_t *group,
			    const struct attrs *attrs)
{
	const char *text = value_text(r, member(group, "id"));
	const char *label = attrs_get(attrs, "label");
	char *id = NULL;

	if (text) {
		id = target_id_parse(text);
		if (!id)
			value_reject(r, member(group, "id"), TARGET_ID_EXPECTED);
	} else if (label) {
		id = derive_target_id(label);
		if (!id)
			read_error(r, group, "target \"%s\" has no id, and " NO_MACHINE_ID, label);
	} else if (!member(group, "id") && !member(group, "label")) {
		read_error(r, group, "a target needs an \"id\" or a \"label\"; add one");
	}
	return id;
}

static void read_target(struct reader *r, const config_setting_t *group)
{
	const config_setting_t *luns = member(group, "luns"), *acls = member(group, "acls");
	__autofree char *id = NULL;
	struct attrs attrs = {};
	struct target *target;
	const char *tpg;

	if (!value_group(r, group, "a target", KEYS("id", "tpg", "node", "enabled", "luns", "acls"),
			 target_attrs, &attrs))
		return;
	id = read_target_id(r, group, &attrs);
	tpg = value_text(r, member(group, "tpg"));
	tpg = tpg ? tpg : DEFAULT_TPG;
	target = id ? target_add(r->model, id, tpg) : NULL;
	if (id && !target)
		read_error(r, group, "this target is also on line %u; merge the two",
			   target_find(r->model, id, tpg)->line);
	if (!target) {
		attrs_free(&attrs);
		return;
	}
	target->line = line_of(group);
	target->attrs = attrs;
	target->node = xstrdup(value_text(r, member(group, "node")));
	target->derived_id = !member(group, "id");
	target->enabled = value_bool(r, member(group, "enabled"), true);
	if (!member(group, "ports"))
		attrs_set(&target->attrs, attr_find(target_attrs, "ports"), target_usual_ports(id));
	for (unsigned int i = 0; i < value_count(luns) && !reader_gives_up(r); i++)
		read_lun(r, value_item(luns, i), i, target);
	read_acls(r, acls, target);
}

static void read_cluster(struct reader *r, const config_setting_t *group)
{
	if (!group || !value_group(r, group, "cluster", KEYS("name", "state_device"), NULL, NULL))
		return;
	r->model->cluster_line = line_of(group);
	r->model->cluster_name = xstrdup(value_text(r, member(group, "name")));
	r->model->state_device =
		xstrdup(value_text(r, value_required(r, group, "cluster", "state_device")));
}

static void read_root(struct reader *r, const config_setting_t *root)
{
	const config_setting_t *version = member(root, "version");
	const config_setting_t *backstores = member(root, "backstores");
	const config_setting_t *targets = member(root, "targets");

	/* This also keeps an empty file from being applied as "remove everything". */
	if (!version) {
		read_error(r, root, "no format version; start the file with: version = %d;",
			   FILE_FORMAT_VERSION);
		return;
	}
	if (value_number(r, version, UINT16_MAX, FILE_FORMAT_VERSION) != FILE_FORMAT_VERSION) {
		read_error(r, version, "this srptctl reads only format version %d; upgrade it",
			   FILE_FORMAT_VERSION);
		return;
	}
	value_group(r, root, "the top level",
		    KEYS("version", "rdma_cm_port", "cluster", "hosts", "groups", "backstores",
			 "targets"), NULL, NULL);
	read_cluster(r, member(root, "cluster"));
	r->model->rdma_cm_port = value_number(r, member(root, "rdma_cm_port"), UINT16_MAX, 0);
	for (unsigned int i = 0; i < value_count(backstores) && !reader_gives_up(r); i++)
		read_backstore(r, value_item(backstores, i));
	read_roster(r, root);
	for (unsigned int i = 0; i < value_count(targets) && !reader_gives_up(r); i++)
		read_target(r, value_item(targets, i));
	free_roster_indexes(r);
	roster_settle(r->model);
}

static const char *syntax_advice(const char *complaint)
{
	if (strstr(complaint, "duplicate"))
		return "this key is given twice; remove one";
	if (strstr(complaint, "mismatched"))
		return "[ ] holds values of one kind; use ( )";
	return "syntax error; write key = \"value\"; and lists as [ \"a\", \"b\" ] or ( { }, { } )";
}

int file_parse(struct model *model, const char *name, const char *data, size_t len,
	       struct strings *errors)
{
	struct reader reader = { .model = model, .errors = errors };
	size_t errors_before = errors->count;
	__autofree char *text = NULL;
	config_t config;

	*model = (struct model){ .file = xstrdup(name) };
	text = file_normalise(model, data, len, errors);
	if (!text)
		return -1;
	config_init(&config);
	if (config_read_string(&config, text))
		read_root(&reader, config_root_setting(&config));
	else
		model_error(model, config_error_line(&config), errors, "%s",
			    syntax_advice(config_error_text(&config)));
	config_destroy(&config);
	resource_validate(model, errors);
	derive_serials(model, errors);
	validate(model, errors);
	if (errors->count - errors_before >= MAX_ERRORS)
		error_add(errors, "%s has too many errors to list them all; correct these first",
			  name);
	return errors->count > errors_before ? -1 : 0;
}

char *file_load(const char *path, const char *if_missing, size_t *len, struct strings *errors)
{
	bool piped = str_eq(path, "-");
	int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	char *data = fd < 0 ? NULL : read_all(fd, MAX_FILE_MIB << 20, len);
	int err = errno;

	if (fd >= 0 && !piped)
		close(fd);
	if (fd < 0)
		error_add(errors, "cannot open %s: %s%s%s", path, strerror(err),
			  err == ENOENT ? "; " : "", err == ENOENT ? if_missing : "");
	else if (!data && err == EFBIG)
		error_add(errors, "%s is larger than %d MiB, so it is no configuration file", path,
			  MAX_FILE_MIB);
	else if (!data)
		error_add(errors, "cannot read %s: %s", path, strerror(err));
	return data;
}

int file_read(struct model *model, const char *path, struct strings *errors)
{
	const char *name = str_eq(path, "-") ? "<stdin>" : path;
	size_t errors_before = errors->count, len = 0;
	__autofree char *data = file_load(path, "'srptctl save' writes one", &len, errors);

	*model = (struct model){};
	if (data && !file_parse(model, name, data, len, errors))
		return 0;
	if (data)
		file_point_to_import(name, data, len, errors, errors_before);
	return -1;
}
