/* SPDX-License-Identifier: GPL-2.0 */
/* What the verbs that list things share. An object has the same JSON in every list. */
#ifndef TOOLS_CMD_SHOW_H
#define TOOLS_CMD_SHOW_H

#include "cmd/lookup.h"
#include "kernel/ports.h"
#include "kernel/session.h"
#include "output.h"
#include "table.h"

extern const struct verb_option list_options[];

/* What a verb that lists works from. */
struct view {
	const struct args *args;
	struct model model;		/* without what is half made */
	struct sessions sessions;
	struct targets targets;		/* those asked for */
	struct json_object *json;	/* NULL for text */
	struct json_object *array;	/* after view_list(), fill this or @table */
	struct table table;
};

enum view_flags {
	VIEW_TARGET_OPERAND = 1,	/* the first operand, if any, selects the targets */
	VIEW_SETTINGS = 2,		/* text also needs the backstores' settings */
	VIEW_SESSIONS = 4,		/* fail under a driver that lists no sessions */
	VIEW_NO_LIST = 8,		/* --json is for what the verb changes */
};

/* Reads the kernel, calls @show, prints what it filled, and returns the exit code. */
int show_run(const struct args *args, unsigned int flags, int (*show)(struct view *view));
/* Starts a list: a JSON array under @key, or a table with space-separated @headings. */
void view_list(struct view *view, const char *key, const char *headings);
/* How many sessions a target has; with @acl, through that one. */
size_t view_sessions_of(const struct view *view, const struct target *target,
			const struct acl *acl);

/* These add an object to an array. */
void json_add_port(struct json_object *array, const struct rdma_port *port);
void json_add_backstore(struct json_object *array, const struct backstore *backstore);
void json_add_alua_group(struct json_object *array, const struct backstore *backstore,
			 const struct alua_group *group);
void json_add_target(struct json_object *array, const struct target *target);
void json_add_lun(struct json_object *array, const struct target *target, const struct lun *lun);
void json_add_acl(struct json_object *array, const struct target *target, const struct acl *acl);
/* A group's LUNs on one target. */
void json_add_group_luns(struct json_object *array, const struct target *target,
			 const struct acl *group);
void json_add_session(struct json_object *array, const struct session *session);
/* Adds "settings" to a host's object, from one of its ports. */
void json_add_host_settings(struct json_object *object, const struct acl *port);

/* Adds the names of the disks that a host or a group has, on any target. */
void list_disks_of(const struct model *model, const char *name, struct strings *disks);
void print_ports(const struct rdma_ports *ports);

uint64_t backstore_bytes(const struct backstore *backstore);
const char *target_state(const struct target *target);
/* Rounded, for reading: "1.8T", "3d4h". */
char *show_bytes(uint64_t bytes);
char *show_seconds(uint64_t seconds);
/* "0=disk0, 1=disk1 (read-only)" */
char *show_mappings(const struct target *target, const struct acl *acl);

#endif
