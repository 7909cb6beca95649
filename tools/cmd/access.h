/* SPDX-License-Identifier: GPL-2.0 */
/* Letting hosts in, giving them LUNs, and what may be given without being asked for. */
#ifndef TOOLS_CMD_ACCESS_H
#define TOOLS_CMD_ACCESS_H

#include "cmd/lookup.h"

#define OPTION_WRITABLE { "writable", NULL, "allow writing where it was forbidden", false }

/*
 * Finds or makes the ACLs for [LABEL=]HOST, or for a host or group by name, and adds
 * them to @acls as lookup_acls() does. A label stands for every port that has it.
 * Other pointers to the target's ACLs do not stay valid.
 */
int allow_host(struct edit *edit, struct target *target, const char *word, struct acls *acls);
/*
 * Applies KEY=VALUE to an ACL. What belongs to the whole host goes to all of that
 * host's ACLs, and an ACL that is given a host's name takes that host's settings.
 */
int set_on_acl(struct edit *edit, struct acl *acl, const char *setting);
/* Warns if [LABEL=]HOST stands for several machines. */
void warn_if_shared(const char *word);

/*
 * Gives the ACLs of one host or group a LUN, under @number, or if that is NO_NUMBER
 * under one that is safe. What the host may only read stays so without --writable.
 */
int give_lun(struct edit *edit, const struct target *target, const struct acls *acls,
	     const struct lun *lun, uint64_t number);
/* Whether the host of @acl may only read the disk, through any port and on any target. */
bool is_reader(const struct model *model, const struct acl *acl, const char *backstore);
/* Whether each of @acls has the LUN, and with --read-only may only read it. */
bool all_have_lun(const struct args *args, const struct acls *acls, const struct lun *lun);
/* Returns whether the ACL had the LUN. */
bool take_lun(struct acl *acl, const struct lun *lun);
/* Refuses to put a disk that is meant for some hosts on a target that is open to all. */
int check_not_open(const struct edit *edit, const struct target *target);

/*
 * Whether every host of @target but @newcomer, which may be NULL, has @lun, and if
 * @writable may write to it. Only then is giving it to one more host no news.
 */
bool everyone_has(const struct model *model, const struct target *target,
		  const struct acl *newcomer, const struct lun *lun, bool writable);
bool everyone_has_all(const struct model *model, const struct target *target,
		      const struct acl *newcomer, bool writable);
/* The word that names a LUN in a command: its disk's name, unless that reads as a number. */
char *lun_operand(const struct lun *lun);
/* Lists each host with its LUNs on standard error, to choose from. */
void list_access(const struct target *target);

#endif
