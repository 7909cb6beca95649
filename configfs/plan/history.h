/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which disk each host has had at each LUN number of each target.
 *
 * A host keeps its device for a number until somebody removes it there, also
 * across logins and restarts of the target. If another disk took the number, the
 * host would write the old disk's data into it. So the history outlives the LUN,
 * the ACL and the target, and every change is checked against it.
 *
 * A disk is its storage, since a name and a serial can be pointed at other data.
 * Only storage that has no identifier of its own is known by its serial.
 */
#ifndef CONFIGFS_PLAN_HISTORY_H
#define CONFIGFS_PLAN_HISTORY_H

#include "model/host.h"

/* Stands for the hosts that generate_node_acls admits. */
#define ANY_HOST "*"

/* A host has, or has had, a disk at a number. */
struct grant {
	char *target;			/* its ID; the TPG makes no difference to a host */
	uint64_t number;
	char *host;			/* from host_format(), or ANY_HOST */
	char *name, *serial;		/* the backstore's */
	char *storage;			/* identifies the data, or is NULL */
	bool assumed;			/* only the saved file says so; never stored */

	/* These point into the model that a grant was taken from, while that is checked. */
	const struct backstore *backstore;
	const struct target *owner;
	const struct acl *acl;
};

struct history {
	VEC(struct grant) grants;	/* ordered by target, number and host */
	struct strings ports;		/* each named host's last: a set of "NAME<tab>HOST" */
	bool changed;			/* since it was read or written */
};

/* A grant of a wanted model, and the earlier one that it contradicts. */
struct clash {
	const struct target *target;
	const struct acl *acl;		/* NULL for ANY_HOST */
	const struct backstore *backstore;
	const struct grant *earlier;
};

struct clashes {
	struct clash *item;
	size_t count;
};

void grant_free(struct grant *grant);
void history_sort(struct history *history);
void history_free(struct history *history);

/* Adds what @model gives its hosts, in place of anything that contradicts it. */
void history_record(struct history *history, const struct model *model);
/*
 * A machine remembers its disks whichever port they came through. So each port that
 * is new to one of @model's named hosts gets the grants of that host's earlier ports.
 */
void history_inherit(struct history *history, const struct model *model);
/* Notes that a backstore has a new name, by which a ramdisk is known. */
void history_rename(struct history *history, const struct backstore *old, const char *name);
/* Adds the grants of the disks that are @saved but not @live, where nothing is known. */
void history_assume(struct history *history, const struct model *saved, const struct model *live);
/* Finds each number at which @wanted would show a host another disk than it has had. */
void history_check(const struct history *history, const struct model *wanted,
		   struct clashes *clashes);

/*
 * These choose the number that the disk had before, or else one that no other disk
 * has had. They return NO_NUMBER if none is left. The first is for a LUN on all of
 * @targets. The second is for all of @acls, and prefers the LUN's own number.
 */
uint64_t history_lun_number(const struct history *history, struct target *const *targets,
			    size_t count, const struct backstore *backstore);
uint64_t history_host_number(const struct history *history, const struct target *target,
			     struct acl *const *acls, size_t count, const struct lun *lun,
			     const struct backstore *backstore);
/* Whether a host has known other storage than @backstore's under @serial. */
bool history_serial_is_taken(const struct history *history, const char *serial,
			     const struct backstore *backstore);

#endif
