// SPDX-License-Identifier: GPL-2.0
/*
 * Folds a target's ACLs back into groups and hosts. Whatever does not fit is
 * spelt out, so a file never gives a port more or less than it has.
 */
#include "file/entries.h"

bool mapping_inherit(struct acl *acl, const struct mapping *mapping)
{
	struct mapping *own = mapping_add(acl, mapping->number, mapping->lun, mapping->read_only);

	if (own)
		own->inherited = true;
	else
		own = mapping_find(acl, mapping->number);
	if (own->inherited)
		own->read_only &= mapping->read_only;
	return own->lun == mapping->lun;
}

static bool has_mapping(const struct acl *acl, const struct mapping *mapping, bool same_access)
{
	const struct mapping *own = mapping_find(acl, mapping->number);

	return own && own->lun == mapping->lun &&
	       (!same_access || own->read_only == mapping->read_only);
}

static bool has_mappings(const struct acl *acl, const struct acl *other, bool same_access)
{
	vec_for_each(mapping, &other->mappings)
		if (!has_mapping(acl, mapping, same_access))
			return false;
	return true;
}

const struct acl *acl_of_host(const struct target *target, const struct acls *ports)
{
	const struct acl *first = acl_find(target, ports->item[0]->id);

	vec_for_each(port, ports) {
		const struct acl *acl = acl_find(target, (*port)->id);

		if (!first || !acl || !attrs_equal(&acl->attrs, &(*port)->attrs) ||
		    acl->mappings.count != first->mappings.count || !has_mappings(acl, first, true))
			return NULL;
	}
	return first;
}

/* Returns whether any group admits the host. @acl is from acl_of_host(). */
static bool fold_into_groups(struct entries *entries, const struct target *target,
			     const struct acls *ports, const struct acl *acl, struct acl *inherited)
{
	struct strings names = {};
	bool admitted = false;

	acl_groups(ports->item[0], &names);
	vec_for_each(name, &names) {
		const struct acl *group = group_find(target, *name);

		if (!group)
			continue;
		if (!acl || !has_mappings(acl, group, false)) {
			strings_add(&entries->groups.item[group - target->groups.item].except,
				    host_name(ports));
			continue;
		}
		admitted = true;
		vec_for_each(mapping, &group->mappings)
			mapping_inherit(inherited, mapping);
	}
	strings_free(&names);
	return admitted;
}

static void copy_mappings(struct entry *entry, const struct acl *acl, const struct acl *except)
{
	vec_for_each(mapping, &acl->mappings)
		if (!except || !has_mapping(except, mapping, true))
			mapping_add(&entry->luns, mapping->number, mapping->lun,
				    mapping->read_only);
}

/* Returns whether the entries now stand for the ACLs of all these ports. */
static bool fold_host(struct entries *entries, const struct target *target,
		      const struct acls *ports)
{
	const struct acl *acl = acl_of_host(target, ports);
	struct entry own = { .name = host_name(ports) };
	struct acl inherited = {};
	bool admitted = fold_into_groups(entries, target, ports, acl, &inherited);

	if (acl)
		copy_mappings(&own, acl, &inherited);
	if (acl && (own.luns.mappings.count || !admitted))
		*vec_push(&entries->hosts) = own;
	free(inherited.mappings.item);
	return acl;
}

void entries_make(struct entries *entries, const struct target *target,
		  const struct host_index *hosts)
{
	__autofree bool *folded = xzalloc(target->acls.count * sizeof(*folded));

	*entries = (struct entries){};
	vec_for_each(group, &target->groups) {
		struct entry *entry = vec_push(&entries->groups);

		entry->name = acl_label(group);
		copy_mappings(entry, group, NULL);
	}
	vec_for_each(ports, &hosts->hosts)
		if (fold_host(entries, target, ports))
			vec_for_each(port, ports)
				folded[acl_find(target, (*port)->id) - target->acls.item] = true;
	vec_for_each(acl, &target->acls)
		if (!folded[acl - target->acls.item])
			*vec_push(&entries->ports) = acl;
}

void entries_free(struct entries *entries)
{
	vec_for_each(entry, &entries->groups) {
		free(entry->luns.mappings.item);
		strings_free(&entry->except);
	}
	vec_for_each(entry, &entries->hosts)
		free(entry->luns.mappings.item);
	free(entries->groups.item);
	free(entries->hosts.item);
	free(entries->ports.item);
}
