// SPDX-License-Identifier: GPL-2.0
/* Converts saveconfig.json. A key that is absent has the default that rtslib's restore gives it. */
#include <inttypes.h>

#include "import/convert.h"
#include "model/ident.h"
#include "util/text.h"

/* With emulate_model_alias, LIO reports this much of the name as the product. */
#define MODEL_ALIAS_BYTES 15

/* A storage object, under the path by which LUNs name it. */
struct object {
	char *path;			/* "/backstores/block/data" */
	const char *name, *plugin;
	struct node *node;
	bool for_srp, for_others;
	const char *backstore;		/* its name in the model, or NULL */
};

struct saveconfig {
	struct import *im;
	VEC(struct object) objects;	/* sorted by path */
};

#define item_for_each(im, pos, parent, key) \
	for (struct node *list_##pos = get_list(im, parent, key), *pos = NULL; \
	     (pos = node_next(im, list_##pos, "", pos));)

static struct node *get_list(struct import *im, struct node *parent, const char *key)
{
	struct node *list = node_get(im, parent, key);

	if (list && (list->value || (list->children.count && *list->children.item->key)))
		refuse(im, list, "%s must be a list, between [ and ]", key);
	return list;
}

static const char *required(struct import *im, struct node *parent, const char *key)
{
	const char *text = node_text(im, parent, key);

	if (!text)
		refuse(im, parent, "\"%s\" is missing here; add it", key);
	return text;
}

static uint64_t lun_number(struct import *im, struct node *parent, const char *key)
{
	return required(im, parent, key) ? node_number(im, parent, key, MAX_LUN, 0) : 0;
}

/* A key is the name of the attribute's file in configfs. */
static void read_attrs(struct import *im, struct node *parent, const struct attr_def *table,
		       struct attrs *attrs)
{
	if (parent && (parent->value || (parent->children.count && !*parent->children.item->key)))
		refuse(im, parent, "expected settings between { and }");
	attr_for_each(def, table) {
		const char *text = node_text(im, parent, basename(def->file));
		struct node *node = node_get(im, parent, basename(def->file));
		__autofree char *word = NULL;

		if (!text || !node)
			continue;
		if (def->kind == ATTR_ENUM)
			word = attr_from_kernel(def, text);
		import_attr(im, node, attrs, def, word ?: text);
	}
}

static void read_alua_group(struct import *im, struct node *node, struct backstore *b)
{
	const char *name = required(im, node, "name");
	__autofree char *valid = name ? import_name(name) : NULL;
	struct alua_group *group;

	if (!name)
		return;
	alua_add(b, valid);
	group = alua_find(b, valid);
	if (group->line)
		refuse(im, node, "ALUA group \"%s\" is also on line %u; remove one", name,
		       group->line);
	import_goes_on(im, node, b->groups.count);
	group->line = node->line;
	group->id = node_number(im, node, "tg_pt_gp_id", UINT16_MAX, 0);
	read_attrs(im, node, alua_attrs, &group->attrs);
	/* It says what changed the state last, and sets nothing. */
	node_get(im, node, "alua_access_status");
}

static void read_file_options(struct import *im, struct node *node, struct backstore *b)
{
	uint64_t size = node_number(im, node, "size", INT64_MAX, 0);
	bool is_device = str_after(b->path, "/dev/") && !str_after(b->path, "/dev/shm/");

	/* rtslib saves the size of a block device too, and ignores it. */
	b->size_bytes = is_device ? 0 : size;
	b->buffered = node_flag(im, node, "write_back", false);
	b->async = node_flag(im, node, "aio", false);
	if (b->buffered && str_eq(attrs_get(&b->attrs, "emulate_write_cache"), "0"))
		remark(im, REMARK_NOTE, node, "\"%s\" hid its write cache from hosts; they now see it, and flush it",
		       b->name);
}

static void read_storage(struct import *im, const struct object *object, struct backstore *b)
{
	struct node *node = object->node;

	if (b->type == BACKSTORE_RAMDISK) {
		b->size_bytes = node_number(im, node, "size", INT64_MAX, 0);
		b->nullio = node_flag(im, node, "nullio", false);
		return;
	}
	b->path = xstrdup(required(im, node, "dev") ?: "/");
	if (b->type == BACKSTORE_FILE) {
		read_file_options(im, node, b);
	} else {
		b->read_only = node_flag(im, node, "readonly", false);
		/* rtslib ignores this too. */
		node_get(im, node, "write_back");
	}
	/* LIO reports the cache of a block device as it is, and that of a buffered file as on. */
	if (b->type == BACKSTORE_BLOCK || b->buffered)
		attrs_set(&b->attrs, attr_find(backstore_attrs, "emulate_write_cache"), NULL);
}

static void read_identity(struct import *im, const struct object *object, struct backstore *b)
{
	const char *serial = node_text(im, object->node, "wwn");
	__autofree char *alias = xstrndup(object->name, MODEL_ALIAS_BYTES);

	if (serial && *serial)
		b->serial = xstrdup(serial);
	else
		remark(im, REMARK_NOTE, object->node,
		       "\"%s\" has no wwn, so each restore gave it a new serial and WWID; hosts see one more change, and then none",
		       b->name);
	/* The product is part of the T10 vendor identifier, so it keeps the old name. */
	if (str_eq(b->name, object->name) || !attrs_get(&b->attrs, "emulate_model_alias"))
		return;
	if (text_is_plain_ascii(alias))
		import_attr(im, object->node, &b->attrs, attr_find(backstore_attrs, "product_id"),
			    alias);
	else
		remark(im, REMARK_NOTE, object->node,
		       "hosts will see the product of \"%s\" change, since it must be ASCII; its WWID stays",
		       b->name);
}

static bool plugin_type(const char *plugin, enum backstore_type *type)
{
	static const struct {
		const char *plugin;
		enum backstore_type type;
	} plugins[] = {
		{ "block", BACKSTORE_BLOCK }, { "fileio", BACKSTORE_FILE },
		{ "ramdisk", BACKSTORE_RAMDISK }, { "pscsi", BACKSTORE_EXTERNAL },
		{ "user", BACKSTORE_EXTERNAL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(plugins); i++) {
		*type = plugins[i].type;
		if (str_eq(plugin, plugins[i].plugin))
			return true;
	}
	return false;
}

static void read_object(struct import *im, struct object *object)
{
	static const struct usual usual[] = {
		{ "alua_support", "1" }, { "pgr_support", "1" }, { "emulate_dpo", "1" },
		{ "emulate_fua_read", "1" }, { "emulate_rest_reord", "0" },
		{ "pi_prot_format", "0" }, {}
	};
	struct node *node = object->node, *attributes;
	enum backstore_type type;
	struct backstore *b;

	if (object->for_others && !object->for_srp) {
		leave_out(im, node, "%s, which only other fabrics serve", object->path);
		return;
	}
	if (!plugin_type(object->plugin, &type)) {
		leave_out(im, node, "%s, whose plugin is unknown", object->path);
		return;
	}
	b = import_backstore(im, node, object->name);
	b->type = type;
	object->backstore = b->name;
	if (type == BACKSTORE_EXTERNAL) {
		leave_out(im, node, "the settings of %s; srptctl serves it, but targetcli must make it first",
			  object->path);
		return;
	}
	attributes = node_get(im, node, "attributes");
	read_attrs(im, attributes, backstore_attrs, &b->attrs);
	node_skip_usual(attributes, usual);
	read_storage(im, object, b);
	read_identity(im, object, b);
	item_for_each(im, group, node, "alua_tpgs")
		read_alua_group(im, group, b);
}

static int compare_objects(const void *a, const void *b)
{
	return strcmp(((const struct object *)a)->path, ((const struct object *)b)->path);
}

static void list_objects(struct saveconfig *s, struct node *root)
{
	item_for_each(s->im, node, root, "storage_objects") {
		const char *name = required(s->im, node, "name");
		const char *plugin = required(s->im, node, "plugin");

		if (!name || !plugin)
			continue;
		/* rtslib still takes these older names. */
		if (str_eq(plugin, "iblock"))
			plugin = "block";
		if (str_eq(plugin, "rd_mcp"))
			plugin = "ramdisk";
		*vec_push(&s->objects) = (struct object){
			.path = xasprintf("/backstores/%s/%s", plugin, name),
			.name = name, .plugin = plugin, .node = node,
		};
	}
	vec_sort(&s->objects, compare_objects);
	vec_for_each(object, &s->objects)
		if (object != s->objects.item && !compare_objects(object - 1, object))
			refuse(s->im, object->node, "%s is also on line %u; remove one",
			       object->path, object[-1].node->line);
}

static struct object *lun_object(const struct saveconfig *s, struct node *lun)
{
	struct object key = { .path = (char *)required(s->im, lun, "storage_object") };

	if (!key.path || !s->objects.count)
		return NULL;
	return bsearch(&key, s->objects.item, s->objects.count, sizeof(key), compare_objects);
}

static bool is_srp(struct import *im, struct node *target)
{
	return str_eq(required(im, target, "fabric"), "srpt");
}

static void find_users(struct saveconfig *s, struct node *target)
{
	bool srp = is_srp(s->im, target);

	item_for_each(s->im, tpg, target, "tpgs") {
		item_for_each(s->im, lun, tpg, "luns") {
			struct object *object = lun_object(s, lun);

			if (object)
				*(srp ? &object->for_srp : &object->for_others) = true;
		}
	}
}

static void read_lun(struct saveconfig *s, struct node *node, struct target *target)
{
	const char *group = node_text(s->im, node, "alua_tg_pt_gp_name");
	uint64_t number = lun_number(s->im, node, "index");
	const struct object *object = lun_object(s, node);
	struct lun *lun;

	/* This is only the name of a link in configfs. */
	node_get(s->im, node, "alias");
	if (!object || !object->backstore) {
		leave_out(s->im, node, "LUN %" PRIu64 ", whose storage object is missing", number);
		return;
	}
	lun = lun_add(target, number);
	if (!lun) {
		refuse(s->im, node, "LUN %" PRIu64 " is also on line %u; renumber one", number,
		       lun_find(target, number)->line);
		return;
	}
	lun->line = node->line;
	lun->backstore = xstrdup(object->backstore);
	if (!group || !*group || str_eq(group, DEFAULT_ALUA_GROUP))
		return;
	lun->alua_group = import_name(group);
	if (backstore_find(&s->im->model, lun->backstore)->type == BACKSTORE_EXTERNAL) {
		leave_out(s->im, node,
			  "LUN %" PRIu64 ", since an external backstore cannot have group \"%s\"",
			  number, group);
		lun_remove(target, lun);
	}
}

static char *read_id(struct import *im, struct node *node, const char *key)
{
	const char *text = required(im, node, key);
	struct id128 id;

	if (text && id_parse(strncasecmp(text, "ib.", 3) ? text : text + 3, &id))
		return id_format(id);
	if (text)
		refuse(im, node, "%s: \"%s\" is not valid; expected ib. and 32 hex digits", key,
		       text);
	return NULL;
}

static void read_acl(struct import *im, struct node *node, struct target *target)
{
	__autofree char *id = read_id(im, node, "node_wwn");
	struct acl *acl = id ? acl_add(target, id) : NULL;
	const char *tag = node_text(im, node, "tag");

	if (id && !acl)
		refuse(im, node, "this host is also on line %u; merge the two",
		       acl_find(target, id)->line);
	if (!acl)
		return;
	acl->line = node->line;
	read_attrs(im, node_get(im, node, "attributes"), acl_attrs, &acl->attrs);
	if (tag && !attrs_get(&acl->attrs, "label"))
		import_label(&acl->attrs, acl_attrs, tag);
	item_for_each(im, item, node, "mapped_luns") {
		struct mapping mapping = { .number = lun_number(im, item, "index") };

		mapping.lun = lun_number(im, item, "tpg_lun");
		mapping.read_only = node_flag(im, item, "write_protect", false);
		node_get(im, item, "alias");
		if (lun_find(target, mapping.lun))
			import_mapping(im, item, acl, &mapping);
		else
			leave_out(im, item,
				  "the host's LUN %" PRIu64 "; the target has no LUN %" PRIu64,
				  mapping.number, mapping.lun);
	}
}

static void read_tpg(struct saveconfig *s, struct node *node, const char *id)
{
	struct import *im = s->im;
	__autofree char *tpg = xasprintf("tpgt_%" PRIu64,
					 node_number(im, node, "tag", UINT16_MAX, 1));
	struct target *target = target_add(&im->model, id, tpg);

	if (!target) {
		refuse(im, node, "this portal group is also on line %u; merge the two",
		       target_find(&im->model, id, tpg)->line);
		return;
	}
	import_goes_on(im, node, im->model.targets.count);
	target->line = node->line;
	target->enabled = node_flag(im, node, "enable", true);
	read_attrs(im, node_get(im, node, "attributes"), target_attrs, &target->attrs);
	item_for_each(im, lun, node, "luns")
		read_lun(s, lun, target);
	item_for_each(im, acl, node, "node_acls")
		read_acl(im, acl, target);
}

static void read_target(struct saveconfig *s, struct node *node)
{
	static const struct usual usual[] = { { "cmd_completion_affinity", "-1" }, {} };
	size_t before = s->im->model.targets.count;
	__autofree char *id = NULL;

	if (!is_srp(s->im, node)) {
		const char *wwn = node_text(s->im, node, "wwn");
		const char *fabric = node_text(s->im, node, "fabric");

		leave_out(s->im, node, "the %s target %s; go on restoring it with targetctl",
			  fabric ?: "", wwn ?: "");
		return;
	}
	id = read_id(s->im, node, "wwn");
	if (!id)
		return;
	node_skip_usual(node_get(s->im, node, "parameters"), usual);
	item_for_each(s->im, tpg, node, "tpgs")
		read_tpg(s, tpg, id);
	if (s->im->model.targets.count == before)
		leave_out(s->im, node, "target %s, which has no portal group", id);
}

void saveconfig_convert(struct import *im, struct node *root)
{
	struct saveconfig s = { .im = im };

	if (!node_get(im, root, "storage_objects") && !node_get(im, root, "targets"))
		refuse(im, root, "this JSON has neither \"storage_objects\" nor \"targets\"; give the file that 'targetcli saveconfig' writes");
	list_objects(&s, root);
	item_for_each(im, target, root, "targets")
		find_users(&s, target);
	vec_for_each(object, &s.objects)
		if (import_goes_on(im, object->node, 1))
			read_object(im, object);
	item_for_each(im, target, root, "targets")
		read_target(&s, target);
	vec_for_each(object, &s.objects)
		free(object->path);
	free(s.objects.item);
}
