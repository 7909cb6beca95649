// SPDX-License-Identifier: GPL-2.0
/*
 * Names the hosts of an imported configuration, and gathers those that have the
 * same LUNs into groups. No ACL is added and no mapping changes, so every port has
 * exactly the access that it had.
 */
#include "file/entries.h"
#include "file/file.h"
#include "import/convert.h"

/* A host that could be a member, with all its LUNs as text. */
struct candidate {
	const struct acls *ports;
	char *luns;
};

/* A port without a label becomes a host of its own, since nothing says which are one machine's. */
static void name_ports(struct model *model)
{
	vec_for_each(target, &model->targets) {
		vec_for_each(acl, &target->acls) {
			__autofree char *text = acl_host_text(acl);
			__autofree char *name = xasprintf("host-%s", str_after(text, "0x") ?: text);
			struct host port;

			if (!acl_label(acl) && acl_to_host(acl, &port) && host_name_is_valid(name))
				acl_set(acl, "label", name);
		}
	}
}

static void declare_hosts(struct model *model)
{
	vec_for_each(target, &model->targets)
		vec_for_each(acl, &target->acls)
			if (acl_label(acl) && host_name_is_valid(acl_label(acl)) &&
			    !group_find(&model->roster, acl_label(acl)) &&
			    model->roster.acls.count < MAX_HOST_PORTS)
				acl_admit(&model->roster, acl);
	roster_settle(model);
}

/* Returns NULL for a host that is in a group already, or whose ports are not all alike. */
static char *describe_luns(const struct model *model, const struct acls *ports)
{
	__autofree char *text = NULL;

	vec_for_each(target, &model->targets) {
		const struct acl *acl = acl_of_host(target, ports);
		__autofree char *luns = acl ? file_format_mappings(acl) : NULL;

		if (acl)
			str_append(&text, "%td %s\n", target - model->targets.item, luns);
		vec_for_each(port, ports)
			if (attrs_get(&(*port)->attrs, "groups") ||
			    (!acl && acl_find(target, (*port)->id)))
				return NULL;
	}
	return xstrdup(text);
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return strcmp(a->luns, b->luns) ?: strverscmp(host_name(a->ports), host_name(b->ports));
}

static void make_group(struct model *model, const struct candidate *members, size_t count)
{
	__autofree char *name = NULL;

	for (size_t n = model->roster.groups.count + 1;
	     !name || group_find(&model->roster, name) || has_host(model, name); n++) {
		free(name);
		name = xasprintf("group%zu", n);
	}
	group_add(&model->roster, name);
	vec_for_each(target, &model->targets) {
		const struct acl *first = acl_of_host(target, members->ports);
		struct acl *group = first ? group_add(target, name) : NULL;

		if (!first)
			continue;
		vec_for_each(mapping, &first->mappings)
			mapping_add(group, mapping->number, mapping->lun, mapping->read_only);
		for (size_t i = 0; i < count; i++)
			vec_for_each(port, members[i].ports)
				acl_set_group(acl_find(target, (*port)->id), name, true);
	}
}

static void make_groups(struct model *model)
{
	VEC(struct candidate) all = {};
	struct host_index index;

	host_index_make(&index, &model->roster);
	vec_for_each(ports, &index.hosts) {
		char *luns = describe_luns(model, ports);

		if (luns)
			*vec_push(&all) = (struct candidate){ ports, luns };
	}
	vec_sort(&all, compare_candidates);
	for (size_t first = 0, end = 0; first < all.count; first = end) {
		while (end < all.count && str_eq(all.item[end].luns, all.item[first].luns))
			end++;
		if (end - first > 1 && model->roster.groups.count < MAX_GROUPS)
			make_group(model, &all.item[first], end - first);
	}
	vec_for_each(candidate, &all)
		free(candidate->luns);
	free(all.item);
	host_index_free(&index);
	roster_settle(model);
}

/* Counts the items of all the "acls" lists. Each takes at least a line of the file. */
static size_t count_items(const struct model *model)
{
	struct host_index index;
	struct entries entries;
	size_t count = 0;

	host_index_make(&index, &model->roster);
	vec_for_each(target, &model->targets) {
		entries_make(&entries, target, &index);
		count += entries.groups.count + entries.hosts.count + entries.ports.count;
		entries_free(&entries);
	}
	host_index_free(&index);
	return count;
}

static void fold_if_shorter(struct model *model, bool invent_names)
{
	struct model folded, longer;

	model_copy(&folded, model);
	if (invent_names)
		name_ports(&folded);
	declare_hosts(&folded);
	make_groups(&folded);
	if (count_items(&folded) < count_items(model)) {
		longer = *model;
		*model = folded;
		folded = longer;
	}
	model_free(&folded);
}

void import_fold(struct import *im)
{
	size_t acls = 0;

	vec_for_each(target, &im->model.targets)
		acls += target->acls.count;
	/* Past these, folding would take long, or the result would expand past the file's limit. */
	if (acls * im->model.targets.count > MAX_FILE_VALUES ||
	    acls * ACL_COST + im->mappings > MAX_FILE_VALUES)
		return;
	fold_if_shorter(&im->model, false);
	fold_if_shorter(&im->model, true);
}
