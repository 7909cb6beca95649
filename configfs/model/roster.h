/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Named hosts and their groups.
 *
 * The driver has only ACLs. A host is the ACLs that have its name as their label,
 * and their "groups" attribute lists the groups that it is in. A group's LUNs on a
 * target are the mappings of one more ACL there, which admits nobody. So LIO keeps
 * them consistent with the target's LUNs, and targetcli saves them.
 *
 * A host or a group can also exist before any target has it. So a model has a
 * roster: a struct target that is never served. It has an ACL without mappings for
 * each port and each group, from which their ACLs on real targets are copied. A
 * label that is not in the roster lasts only as long as its ACLs.
 */
#ifndef CONFIGFS_MODEL_ROSTER_H
#define CONFIGFS_MODEL_ROSTER_H

#include "model/host.h"

#define MAX_HOST_PORTS	4096		/* of all hosts together */
#define MAX_GROUPS	1024

#define HOST_NAME_EXPECTED \
	"a name of at most 63 bytes, without \"=\", that does not look like a GUID or an address"
#define GROUP_NAME_EXPECTED \
	"a letter and up to 30 more letters, digits and _.- that are not \"none\" or a GUID"

struct acls {
	struct acl **item;
	size_t count;
};

bool host_name_is_valid(const char *name);
bool group_name_is_valid(const char *name);
/* Whether an ACL attribute belongs to the whole host, and not to one port or to its name. */
bool attr_is_host_wide(const struct attr_def *def);
void attrs_copy_host_wide(struct attrs *to, const struct attrs *from);

/* The name of the ACL's host or group, or NULL. */
const char *acl_label(const struct acl *acl);
void acl_set(struct acl *acl, const char *key, const char *value);
/* Adds the names of the groups that the ACL's host is in. */
void acl_groups(const struct acl *acl, struct strings *names);
bool acl_in_group(const struct acl *acl, const char *group);
/* Returns false, and changes nothing, if the host is in too many groups already. */
bool acl_set_group(struct acl *acl, const char *group, bool member);

/* These add a host's or a group's ACLs on one target, and return whether there were any. */
bool find_labelled(const struct target *target, const char *label, struct acls *acls);
bool find_members(const struct target *target, const char *group, struct acls *acls);
/* Adds a host's ACLs in the roster and on every target. */
bool find_host(const struct model *model, const char *name, struct acls *acls);
bool has_host(const struct model *model, const char *name);
/* One of the ACLs that have @label, or NULL. */
struct acl *first_labelled(const struct target *target, const char *label);
/* Finds a port's ACL on @target, or makes it with the attributes of @port and no mappings. */
struct acl *acl_admit(struct target *target, const struct acl *port);

struct acl *group_find(const struct target *target, const char *name);
/* Finds the group, or adds it with no mappings. */
struct acl *group_add(struct target *target, const char *name);
/* Whether the ACL is named and closed as by group_add(); an interrupted run can leave less. */
bool group_is_whole(const struct acl *group);

/* A target's labelled ACLs, by host and in order of the hosts' names. */
struct host_index {
	VEC(struct acls) hosts;
};

void host_index_make(struct host_index *index, const struct target *target);
const struct acls *host_index_find(const struct host_index *index, const char *name);
void host_index_free(struct host_index *index);

static inline const char *host_name(const struct acls *ports)
{
	return acl_label(ports->item[0]);
}

/*
 * Makes the roster agree with the targets, which another program may have changed
 * or restored. It gains each group that they have and each port that is in one, and
 * its hosts take the settings that their ACLs have.
 */
void roster_settle(struct model *model);
/* Adds to the roster those ACLs of the targets that have @label. */
void roster_adopt(struct model *model, const char *label);

static inline bool roster_is_empty(const struct model *model)
{
	return !model->roster.acls.count && !model->roster.groups.count;
}

#endif
