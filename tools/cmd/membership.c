// SPDX-License-Identifier: GPL-2.0
/* Keeps the ACLs of a group's members in step with the group's own. */
#include <inttypes.h>

#include "cmd/access.h"
#include "cmd/membership.h"
#include "output.h"

static const char *pending_disk(const struct target *target, const char *name)
{
	group_and_acl_for_each(acl, target)
		vec_for_each(mapping, &acl->mappings)
			if (!mapping->dir && str_eq(acl_label(acl), name))
				return lun_find(target, mapping->lun)->backstore;
	return NULL;
}

int check_nothing_pending(struct edit *edit, const char *name)
{
	vec_for_each(target, &edit_whole(edit)->targets) {
		const char *disk = pending_disk(target, name);

		if (disk && !arg_flag(edit->args, "force"))
			return fail("%s has disk %s in the saved file but not now, so a new port or member would not get it; run 'srptctl apply' first, or go on without that disk with --force",
				    name, disk);
	}
	return EXIT_OK;
}

/* The port's ACL may be there already, but not as another host's. */
static struct acl *admit(struct target *target, const struct acl *port)
{
	struct acl *acl = acl_admit(target, port);
	__autofree char *title = target_title(target);
	__autofree char *text = acl_host_text(port);

	if (acl_label(acl) && !str_eq(acl_label(acl), acl_label(port))) {
		fail("target %s has %s's port %s under the label \"%s\"; remove that ACL first",
		     title, acl_label(port), text, acl_label(acl));
		return NULL;
	}
	acl_set(acl, "label", acl_label(port));
	attrs_copy_host_wide(&acl->attrs, &port->attrs);
	return acl;
}

static int give_mapping(struct edit *edit, const struct target *target, const struct acl *group,
			const struct mapping *mapping, struct acl *acl)
{
	const struct mapping *own = mapping_find(acl, mapping->number) ?:
				    mapping_find_lun(acl, mapping->lun);
	const char *disk = lun_find(target, mapping->lun)->backstore;

	if (!own)
		mapping_add(acl, mapping->number, mapping->lun,
			    mapping->read_only || is_reader(edit_whole(edit), acl, disk));
	else if (own->number != mapping->number || own->lun != mapping->lun)
		return fail("host %s has %s as LUN %" PRIu64 ", and group %s has %s as LUN %"
			    PRIu64 "; renumber the host's with 'srptctl lun map --as', or unmap it",
			    acl_label(acl), lun_find(target, own->lun)->backstore, own->number,
			    acl_label(group), disk, mapping->number);
	return EXIT_OK;
}

int group_admit_port(struct edit *edit, const char *name, const struct acl *port)
{
	vec_for_each(target, &edit->wanted.targets) {
		const struct acl *group = group_find(target, name);
		struct acl *acl = group ? admit(target, port) : NULL;

		if (!group)
			continue;
		if (!acl)
			return EXIT_FAILED;
		vec_for_each(mapping, &group->mappings)
			if (give_mapping(edit, target, group, mapping, acl))
				return EXIT_FAILED;
	}
	return EXIT_OK;
}

int group_join(struct edit *edit, const char *group, const char *host)
{
	struct acls everywhere = {}, ports = {};
	int status = EXIT_OK;

	if (acl_in_group(first_labelled(&edit->wanted.roster, host), group))
		return EXIT_OK;
	find_host(&edit->wanted, host, &everywhere);
	vec_for_each(acl, &everywhere)
		if (!status && !acl_set_group(*acl, group, true))
			status = fail("host %s is in %d groups already; take it out of one", host,
				      SRPT_MAX_LIST_ITEMS);
	status = status ?: check_nothing_pending(edit, group);
	find_labelled(&edit->wanted.roster, host, &ports);
	vec_for_each(port, &ports)
		status = status ?: group_admit_port(edit, group, *port);
	free(everywhere.item);
	free(ports.item);
	return status;
}

/* Once the group is on the target, a member that has no ACL there was left out on purpose. */
int group_allow(struct edit *edit, struct target *target, const char *group, struct acls *acls)
{
	if (!group_find(target, group))
		vec_for_each(port, &edit->wanted.roster.acls)
			if (acl_in_group(port, group) && !admit(target, port))
				return EXIT_FAILED;
	*vec_push(acls) = group_add(target, group);
	find_members(target, group, acls);
	return EXIT_OK;
}

/* Of several that have @lun, one that may write to it is preferred. */
const struct acl *giving_group(const struct target *target, const struct acl *acl,
			       const struct lun *lun)
{
	const struct acl *found = NULL;

	vec_for_each(group, &target->groups) {
		const struct mapping *mapping = lun ? mapping_find_lun(group, lun->number) : NULL;

		if ((lun && !mapping) || !acl_in_group(acl, acl_label(group)))
			continue;
		if (!found || (mapping && !mapping->read_only))
			found = group;
	}
	return found;
}

/* One group has stopped giving the ACL this LUN. */
static void withdraw(const struct target *target, struct acl *acl, const struct lun *lun)
{
	const struct acl *other = giving_group(target, acl, lun);
	struct mapping *own = mapping_find_lun(acl, lun->number);

	if (!other)
		take_lun(acl, lun);
	else if (own)
		own->read_only |= mapping_find_lun(other, lun->number)->read_only;
}

/* On an open target, an empty ACL is what keeps its host from the rest. */
static void remove_if_idle(struct target *target, struct acl *acl)
{
	if (!acl->mappings.count && !giving_group(target, acl, NULL) && !target_is_open(target))
		acl_remove(target, acl);
}

void group_take_lun(struct target *target, const char *group, const struct lun *lun)
{
	if (!take_lun(group_find(target, group), lun))
		return;
	vec_for_each(acl, &target->acls)
		if (acl_in_group(acl, group))
			withdraw(target, acl, lun);
}

void group_disallow(struct target *target, const char *group)
{
	if (!group_find(target, group))
		return;
	vec_for_each(lun, &target->luns)
		group_take_lun(target, group, lun);
	acl_remove(target, group_find(target, group));
	for (size_t i = target->acls.count; i--;)
		if (acl_in_group(&target->acls.item[i], group))
			remove_if_idle(target, &target->acls.item[i]);
}

static void leave_on(struct target *target, const char *name, const char *host)
{
	const struct acl *group = group_find(target, name);

	for (size_t i = target->acls.count; i--;) {
		struct acl *acl = &target->acls.item[i];

		if ((host && !str_eq(acl_label(acl), host)) || !acl_in_group(acl, name))
			continue;
		acl_set_group(acl, name, false);
		if (!group)
			continue;
		vec_for_each(mapping, &group->mappings)
			withdraw(target, acl, lun_find(target, mapping->lun));
		remove_if_idle(target, acl);
	}
}

/* A NULL @host stands for every member. */
void group_leave(struct model *model, const char *group, const char *host)
{
	vec_for_each(target, &model->targets)
		leave_on(target, group, host);
	vec_for_each(port, &model->roster.acls)
		if (!host || str_eq(acl_label(port), host))
			acl_set_group(port, group, false);
}
