/* SPDX-License-Identifier: GPL-2.0 */
/* The shortest "acls" list that gives a target exactly the ACLs that it has. */
#ifndef CONFIGFS_FILE_ENTRIES_H
#define CONFIGFS_FILE_ENTRIES_H

#include "model/roster.h"

/* An item that names a group or a host. */
struct entry {
	const char *name;
	struct acl luns;		/* has only mappings */
	struct strings except;		/* a group's members that do not have just its LUNs */
};

struct entries {
	VEC(struct entry) groups;	/* one for each of the target's, in their order */
	VEC(struct entry) hosts;	/* with the LUNs that their groups do not give them */
	struct acls ports;		/* the ACLs that are left to be spelt out */
};

/* @hosts is the index of the roster. */
void entries_make(struct entries *entries, const struct target *target,
		  const struct host_index *hosts);
void entries_free(struct entries *entries);

/* Returns one of the host's ACLs if each port has one, as in the roster and with the same LUNs. */
const struct acl *acl_of_host(const struct target *target, const struct acls *ports);
/*
 * Gives @acl one of a group's mappings, unless it has another LUN at that number.
 * A mapping of the host's own stays as it is. Among groups, one that may write wins.
 */
bool mapping_inherit(struct acl *acl, const struct mapping *mapping);

#endif
