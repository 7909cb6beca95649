// SPDX-License-Identifier: GPL-2.0
/* Finds hosts and groups among ACLs, and keeps a model's roster in step with its targets. */
#include <inttypes.h>

#include "model/roster.h"
#include "util/text.h"

#define GUID_DIGITS 16

static bool is_canonical(const char *key, const char *text)
{
	const struct attr_def *def = attr_find(acl_attrs, key);
	__autofree char *expected = NULL;
	__autofree char *value = attr_parse(def, text, &expected);

	return str_eq(value, text) && !str_eq(value, def->initial);
}

/* A mistyped GUID or address must not pass for a name. */
static bool looks_like_port(const char *word)
{
	struct host port;

	return host_parse(word, &port) || !strncasecmp(word, "0x", 2) ||
	       strspn(word, HEX_DIGITS ":") >= GUID_DIGITS ||
	       (strchr(word, '.') && !word[strspn(word, DIGITS "./")]);
}

bool host_name_is_valid(const char *name)
{
	return is_canonical("label", name) && !strchr(name, '=') && !looks_like_port(name);
}

bool group_name_is_valid(const char *name)
{
	return is_canonical("groups", name) && !strchr(name, ',') && !looks_like_port(name);
}

bool attr_is_host_wide(const struct attr_def *def)
{
	return !(def->driver->effects & SRPT_REDO_ACLS) && !str_eq(def->key, "label");
}

void attrs_copy_host_wide(struct attrs *to, const struct attrs *from)
{
	attr_for_each(def, acl_attrs)
		if (attr_is_host_wide(def))
			attrs_set(to, def, attrs_get(from, def->key));
}

const char *acl_label(const struct acl *acl)
{
	return attrs_get(&acl->attrs, "label");
}

void acl_set(struct acl *acl, const char *key, const char *value)
{
	attrs_set(&acl->attrs, attr_find(acl_attrs, key), value);
}

void acl_groups(const struct acl *acl, struct strings *names)
{
	strings_split(names, attrs_get(&acl->attrs, "groups") ?: "", ",");
}

bool acl_in_group(const struct acl *acl, const char *group)
{
	struct strings names = {};
	bool member;

	acl_groups(acl, &names);
	member = strings_has(&names, group);
	strings_free(&names);
	return member;
}

bool acl_set_group(struct acl *acl, const char *group, bool member)
{
	struct strings before = {}, after = {};
	__autofree char *value = NULL;
	bool fits;

	acl_groups(acl, &before);
	vec_for_each(name, &before)
		if (!str_eq(*name, group))
			strings_add(&after, *name);
	if (member)
		strings_add(&after, group);
	strings_sort(&after);
	value = after.count ? strings_join(&after, ",") : NULL;
	fits = after.count <= SRPT_MAX_LIST_ITEMS;
	if (fits)
		acl_set(acl, "groups", value);
	strings_free(&before);
	strings_free(&after);
	return fits;
}

bool find_labelled(const struct target *target, const char *label, struct acls *acls)
{
	size_t before = acls->count;

	vec_for_each(acl, &target->acls)
		if (label && str_eq(acl_label(acl), label))
			*vec_push(acls) = acl;
	return acls->count > before;
}

bool find_members(const struct target *target, const char *group, struct acls *acls)
{
	size_t before = acls->count;

	vec_for_each(acl, &target->acls)
		if (acl_in_group(acl, group))
			*vec_push(acls) = acl;
	return acls->count > before;
}

bool find_host(const struct model *model, const char *name, struct acls *acls)
{
	bool found = find_labelled(&model->roster, name, acls);

	vec_for_each(target, &model->targets)
		found |= find_labelled(target, name, acls);
	return found;
}

bool has_host(const struct model *model, const char *name)
{
	struct acls acls = {};
	bool found = find_host(model, name, &acls);

	free(acls.item);
	return found;
}

struct acl *first_labelled(const struct target *target, const char *label)
{
	vec_for_each(acl, &target->acls)
		if (label && str_eq(acl_label(acl), label))
			return acl;
	return NULL;
}

struct acl *acl_admit(struct target *target, const struct acl *port)
{
	struct acl *acl = acl_add(target, port->id);

	if (!acl)
		return acl_find(target, port->id);
	attrs_copy(&acl->attrs, &port->attrs);
	acl->line = port->line;
	return acl;
}

/* The second half is a hash (FNV-1a) of the name. Saved files of targetcli's hold it. */
static char *group_id(const char *name)
{
	uint64_t hash = 14695981039346656037ULL;

	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * 1099511628211ULL;
	return xasprintf(GROUP_ID_PREFIX "%016" PRIx64, hash);
}

struct acl *group_find(const struct target *target, const char *name)
{
	__autofree char *id = name ? group_id(name) : NULL;

	return id ? acl_find(target, id) : NULL;
}

struct acl *group_add(struct target *target, const char *name)
{
	__autofree char *id = group_id(name);
	struct acl *group = acl_add(target, id) ?: acl_find(target, id);

	acl_set(group, "label", name);
	/* With no source to match, it admits nobody. */
	acl_set(group, "match", "source");
	return group;
}

bool group_is_whole(const struct acl *group)
{
	const char *name = acl_label(group);
	__autofree char *id = name && group_name_is_valid(name) ? group_id(name) : NULL;

	return str_eq(id, group->id) && str_eq(attrs_get(&group->attrs, "match"), "source") &&
	       !attrs_get(&group->attrs, "source");
}

static int compare_labels(const void *left, const void *right)
{
	const struct acl *a = *(struct acl *const *)left, *b = *(struct acl *const *)right;

	return strverscmp(acl_label(a), acl_label(b)) ?: strcmp(a->id, b->id);
}

void host_index_make(struct host_index *index, const struct target *target)
{
	struct acls all = {}, *ports = NULL;

	*index = (struct host_index){};
	vec_for_each(acl, &target->acls)
		if (acl_label(acl))
			*vec_push(&all) = acl;
	vec_sort(&all, compare_labels);
	vec_for_each(acl, &all) {
		if (!ports || !str_eq(host_name(ports), acl_label(*acl)))
			ports = vec_push(&index->hosts);
		*vec_push(ports) = *acl;
	}
	free(all.item);
}

static int compare_host_name(const void *name, const void *ports)
{
	return strverscmp(name, host_name(ports));
}

const struct acls *host_index_find(const struct host_index *index, const char *name)
{
	if (!index->hosts.count)
		return NULL;
	return bsearch(name, index->hosts.item, index->hosts.count, sizeof(*index->hosts.item),
		       compare_host_name);
}

void host_index_free(struct host_index *index)
{
	vec_for_each(ports, &index->hosts)
		free(ports->item);
	free(index->hosts.item);
	*index = (struct host_index){};
}

static void adopt_groups(struct target *roster, const struct target *target)
{
	struct strings names = {};

	vec_for_each(group, &target->groups)
		if (group_is_whole(group))
			strings_add(&names, acl_label(group));
	vec_for_each(acl, &target->acls)
		acl_groups(acl, &names);
	vec_for_each(name, &names)
		if (group_name_is_valid(*name) && !group_find(roster, *name))
			group_add(roster, *name);
	strings_free(&names);
}

static void adopt_members(struct target *roster, const struct target *target)
{
	vec_for_each(acl, &target->acls)
		if (attrs_get(&acl->attrs, "groups") && !acl_find(roster, acl->id) &&
		    acl_label(acl) && host_name_is_valid(acl_label(acl)) &&
		    !group_find(roster, acl_label(acl)))
			acl_admit(roster, acl);
}

/* Where a port's ACLs differ, the first target's counts. */
static const struct acl *first_acl_of(const struct model *model, const struct acl *port)
{
	vec_for_each(target, &model->targets) {
		const struct acl *acl = acl_find(target, port->id);

		if (acl && str_eq(acl_label(acl), acl_label(port)))
			return acl;
	}
	return NULL;
}

static void settle_host(const struct model *model, const struct acls *ports)
{
	const struct acl *first = NULL;
	struct attrs settings;

	vec_for_each(port, ports) {
		const struct acl *acl = first_acl_of(model, *port);

		if (!acl)
			continue;
		first = first ?: acl;
		attrs_free(&(*port)->attrs);
		attrs_copy(&(*port)->attrs, &acl->attrs);
	}
	attrs_copy(&settings, &(first ?: ports->item[0])->attrs);
	vec_for_each(port, ports)
		attrs_copy_host_wide(&(*port)->attrs, &settings);
	attrs_free(&settings);
}

void roster_settle(struct model *model)
{
	struct host_index index;

	adopt_groups(&model->roster, &model->roster);
	vec_for_each(target, &model->targets)
		adopt_groups(&model->roster, target);
	vec_for_each(target, &model->targets)
		adopt_members(&model->roster, target);
	host_index_make(&index, &model->roster);
	vec_for_each(ports, &index.hosts)
		settle_host(model, ports);
	host_index_free(&index);
}

void roster_adopt(struct model *model, const char *label)
{
	vec_for_each(target, &model->targets)
		vec_for_each(acl, &target->acls)
			if (str_eq(acl_label(acl), label))
				acl_admit(&model->roster, acl);
}
