/* SPDX-License-Identifier: GPL-2.0 */
/* What joining and leaving a group does to a host's LUNs. */
#ifndef TOOLS_CMD_MEMBERSHIP_H
#define TOOLS_CMD_MEMBERSHIP_H

#include "cmd/lookup.h"

/* These four work on edit->wanted, and return an exit code. */

/* Makes a host of the roster a member, and gives it the group's LUNs under their numbers. */
int group_join(struct edit *edit, const char *group, const char *host);
/* Gives one of a member's ports the group's LUNs on every target. */
int group_admit_port(struct edit *edit, const char *group, const struct acl *port);
/* Puts the group and its members on @target, and adds their ACLs to @acls, the group's first. */
int group_allow(struct edit *edit, struct target *target, const char *group, struct acls *acls);
/* Refuses to copy the LUNs of a host or group while some of them are saved but not running. */
int check_nothing_pending(struct edit *edit, const char *name);

/*
 * These take a group's LUNs from its members, but for those that another of their
 * groups has. An ACL that is left with nothing goes too.
 */
void group_leave(struct model *model, const char *group, const char *host);
void group_take_lun(struct target *target, const char *group, const struct lun *lun);
void group_disallow(struct target *target, const char *group);

/* A group that gives the ACL @lun, or with NULL that admits it to @target; or NULL. */
const struct acl *giving_group(const struct target *target, const struct acl *acl,
			       const struct lun *lun);

#endif
