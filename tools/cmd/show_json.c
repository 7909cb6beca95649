// SPDX-License-Identifier: GPL-2.0
/* The JSON of each object.  Keys may be added, but never renamed or removed. */
#include "cmd/show.h"

static void json_add_attr(struct json_object *object, const struct attr_def *def, const char *value)
{
	struct strings items = {};
	uint64_t number;

	if (def->kind == ATTR_BOOL) {
		json_add_bool(object, def->key, str_eq(value, "1"));
	} else if (def->kind == ATTR_LIST) {
		strings_split(&items, str_eq(value, "none") ? "" : value, ",");
		json_add_strings(object, def->key, &items);
		strings_free(&items);
	} else if ((def->kind == ATTR_NUMBER || def->kind == ATTR_WORD) &&
		   str_to_u64(value, &number)) {
		json_add_u64(object, def->key, number);
	} else {
		json_add_text(object, def->key, value);
	}
}

/* Every setting, also those at their defaults.  The label has a key of its own. */
static void json_add_attrs(struct json_object *parent, const struct attr_def *table,
			   const struct attrs *attrs, const struct attrs *initial)
{
	struct json_object *object = json_add_object(parent, "settings");

	attr_for_each(def, table) {
		const char *value = attrs_get(attrs, def->key);

		if (!value && initial)
			value = attrs_get(initial, def->key);
		if (!value)
			value = def->initial;
		if (value && !str_eq(def->key, "label"))
			json_add_attr(object, def, value);
	}
}

void json_add_port(struct json_object *array, const struct rdma_port *port)
{
	struct json_object *object = json_add_object(array, NULL);
	__autofree char *guid = guid_format(port->guid);

	json_add_text(object, "name", port->name);
	json_add_text(object, "link", rdma_link_name(port->link));
	json_add_text(object, "state", port->state);
	json_add_text(object, "guid", guid);
	json_add_text(object, "netdev", port->netdev);
}

void json_add_alua_group(struct json_object *array, const struct backstore *backstore,
			 const struct alua_group *group)
{
	struct json_object *object = json_add_object(array, NULL);

	json_add_text(object, "backstore", backstore->name);
	json_add_text(object, "name", group->name);
	json_add_u64(object, "id", group->id);
	json_add_attrs(object, alua_attrs, &group->attrs, NULL);
}

void json_add_backstore(struct json_object *array, const struct backstore *backstore)
{
	struct json_object *object = json_add_object(array, NULL), *groups;
	bool external = backstore->type == BACKSTORE_EXTERNAL;

	json_add_text(object, "name", backstore->name);
	json_add_text(object, "type", backstore_type_name(backstore->type));
	json_add_text(object, "path", backstore->path);
	json_add_u64(object, "size_bytes", backstore_bytes(backstore));
	json_add_text(object, "serial", backstore->serial);
	json_add_bool(object, "read_only", backstore->read_only);
	json_add_bool(object, "buffered", backstore->buffered);
	json_add_bool(object, "async", backstore->async);
	json_add_bool(object, "nullio", backstore->nullio);
	json_add_bool(object, "exported", backstore->exported);
	json_add_bool(object, "file_replaced", backstore->stale);
	json_add_text(object, "shared_with", backstore->other_fabric);
	if (external)
		json_add_object(object, "settings");
	else
		json_add_attrs(object, backstore_attrs, &backstore->attrs, &backstore->initial);
	groups = json_add_array(object, "alua_groups");
	vec_for_each(group, &backstore->groups)
		if (!external)
			json_add_alua_group(groups, backstore, group);
}

static struct json_object *json_add_member_of(struct json_object *array,
					      const struct target *target)
{
	struct json_object *object = json_add_object(array, NULL);

	json_add_text(object, "target", target ? target->id : NULL);
	json_add_text(object, "tpg", target ? target->tpg : NULL);
	return object;
}

void json_add_lun(struct json_object *array, const struct target *target, const struct lun *lun)
{
	struct json_object *object = json_add_member_of(array, target);

	json_add_u64(object, "lun", lun->number);
	json_add_text(object, "backstore", lun->backstore);
	json_add_text(object, "alua_group", lun->alua_group ? lun->alua_group : DEFAULT_ALUA_GROUP);
}

static void json_add_mappings(struct json_object *object, const struct acl *acl)
{
	struct json_object *luns = json_add_array(object, "luns");

	vec_for_each(mapping, &acl->mappings) {
		struct json_object *item = json_add_object(luns, NULL);

		json_add_u64(item, "lun", mapping->lun);
		json_add_u64(item, "as", mapping->number);
		json_add_bool(item, "read_only", mapping->read_only);
	}
}

void json_add_acl(struct json_object *array, const struct target *target, const struct acl *acl)
{
	struct json_object *object = json_add_member_of(array, target);
	__autofree char *host = acl_host_text(acl);

	json_add_text(object, "id", acl->id);
	json_add_text(object, "host", host);
	json_add_text(object, "label", attrs_get(&acl->attrs, "label"));
	json_add_attrs(object, acl_attrs, &acl->attrs, NULL);
	json_add_mappings(object, acl);
}

void json_add_group_luns(struct json_object *array, const struct target *target,
			 const struct acl *group)
{
	json_add_mappings(json_add_member_of(array, target), group);
}

void json_add_host_settings(struct json_object *object, const struct acl *port)
{
	struct json_object *settings = json_add_object(object, "settings");

	attr_for_each(def, acl_attrs)
		if (attr_is_host_wide(def))
			json_add_attr(settings, def, attrs_value(&port->attrs, def));
}

void json_add_target(struct json_object *array, const struct target *target)
{
	struct json_object *object = json_add_object(array, NULL), *list;
	const char *state = target_state(target), *colon = strchrnul(state, ':');
	__autofree char *word = xstrndup(state, colon - state);

	json_add_text(object, "id", target->id);
	json_add_text(object, "tpg", target->tpg);
	json_add_text(object, "label", attrs_get(&target->attrs, "label"));
	json_add_bool(object, "enabled", target->enabled);
	json_add_text(object, "state", word);
	json_add_text(object, "reason", str_after(colon, ": "));
	json_add_strings(object, "login_info", &target->login_info);
	json_add_attrs(object, target_attrs, &target->attrs, NULL);
	list = json_add_array(object, "luns");
	vec_for_each(lun, &target->luns)
		json_add_lun(list, target, lun);
	list = json_add_array(object, "acls");
	vec_for_each(acl, &target->acls)
		json_add_acl(list, target, acl);
}

void json_add_session(struct json_object *array, const struct session *session)
{
	static const char *const texts[] = { "initiator", "peer", "port", "cm", "state" };
	static const char *const numbers[] = {
		"session", "channels", "age_s", "luns", "queue_depth", "max_it_iu", "max_ti_iu",
		"commands", "reads", "writes", "read_bytes", "write_bytes", "errors", "aborts",
		"resets",
	};
	struct json_object *object = json_add_member_of(array, session->target);
	const struct acl *acl = session->acl;

	json_add_text(object, "acl", acl ? acl->id : NULL);
	json_add_text(object, "label", acl ? attrs_get(&acl->attrs, "label") : NULL);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		json_add_text(object, texts[i], record_get(session->record, texts[i]));
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		json_add_u64(object, numbers[i], record_u64(session->record, numbers[i]));
	json_add_bool(object, "immediate", record_u64(session->record, "immediate"));
}
