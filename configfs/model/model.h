/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One model of a configuration, whether it comes from a file or the kernel.
 *
 * Every array is kept in order of its items' keys by the *_add() functions,
 * which return NULL for a duplicate and may move the other items.  Fields
 * marked "live" are set only by tree_read().  They include what an interrupted
 * run left half made, so that the next plan can finish or remove it.
 */
#ifndef CONFIGFS_MODEL_MODEL_H
#define CONFIGFS_MODEL_MODEL_H

#include <sys/types.h>

#include "model/attr.h"

#define DEFAULT_TPG		"tpgt_1"
#define DEFAULT_ALUA_GROUP	"default_tg_pt_gp"
#define MAX_LUN			16383		/* the highest in SAM's flat address space */
#define SECTOR_BYTES		512
#define NO_NUMBER		UINT64_MAX
/* How the ID of a group's ACL starts. No adapter has it; the end is "grp" in ASCII. */
#define GROUP_ID_PREFIX		"0xffffffffff677270"

struct alua_group {
	char *name;
	uint64_t id;			/* live: NO_NUMBER until it has one */
	struct attrs attrs;
	unsigned int line;
};

enum backstore_type {
	BACKSTORE_BLOCK,
	BACKSTORE_FILE,
	BACKSTORE_RAMDISK,
	BACKSTORE_EXTERNAL,		/* pscsi or user: used, but never made or removed */
};

/* Which device or file a path led to. */
struct storage {
	dev_t dev;			/* a block device, or the file's filesystem */
	ino_t inode;			/* 0 for a block device */
};

struct backstore {
	char *name;
	enum backstore_type type;
	char *path;
	char *device_id;		/* what @path must turn out to be; live: a file's ID */
	char *serial;			/* NULL until derived; "" for none */
	uint64_t size_bytes;		/* 0 for a whole device or file */
	bool read_only;			/* block */
	bool buffered, async;		/* file */
	bool nullio, dummy;		/* ramdisk */
	bool strict_compare;		/* in a resource's file: compare_and_write = "strict" */
	struct attrs attrs;
	VEC(struct alua_group) groups;	/* always has DEFAULT_ALUA_GROUP */
	unsigned int line;
	bool new_serial;		/* a verb is changing the running serial */
	struct storage storage;		/* live, or from resolve_backstores() */

	char *dir;			/* live: "iblock_0/disk0" */
	struct attrs initial;		/* live: the defaults that LIO took from the device */
	bool renamed;			/* live: @dir has another name; see kernel/tree.h */
	bool incomplete;		/* live: never enabled */
	bool stale;			/* live: @path is no longer the file that LIO has open */
	bool id_noted;			/* live: @device_id is from its alias; see kernel/tree.h */
	bool marked;			/* live: marked as ours; see kernel/tree.h */
	bool exported;			/* live: one of our LUNs uses it */
	char *other_fabric;		/* live: another fabric that uses it */
};

struct lun {
	uint64_t number;
	char *backstore;		/* live: NULL if it has no link */
	char *alua_group;		/* NULL for the default group */
	unsigned int line;
	char *dir, *link;		/* live */
	bool resized;			/* live: the hosts have not been told of its new size */
};

/* One of the target's LUNs, as one host sees it. */
struct mapping {
	uint64_t number;		/* the host's */
	uint64_t lun;			/* the target's; live: NO_NUMBER if it has no link */
	bool read_only;
	bool inherited;			/* the file gives it through a group */
	char *dir, *link;		/* live */
};

struct acl {
	char *id;			/* 0x and 32 digits */
	struct attrs attrs;
	VEC(struct mapping) mappings;
	bool all_luns;			/* the file gives it no "luns" key */
	bool by_group;			/* the file has it only through groups */
	unsigned int line;
	char *dir;			/* live: may be another spelling */
};

/* A portal group.  The rare target with several appears once for each. */
struct target {
	char *id;			/* 0x and 32 digits */
	char *tpg;			/* live: "" for a target that has none */
	char *node;			/* the one machine that has it; see model/resource.h */
	bool derived_id;		/* the file gives it no "id" key */
	bool enabled;
	struct attrs attrs;
	VEC(struct lun) luns;
	VEC(struct acl) acls;
	VEC(struct acl) groups;		/* ACLs that admit nobody; see model/roster.h */
	unsigned int line;
	char *dir;			/* live: "<any spelling of @id>/<@tpg>" */
	char *state;			/* live: NULL under the in-tree driver */
	bool lists_resized;		/* live: the driver has the file "resized_luns" */
	struct strings login_info;	/* live */
};

enum driver {
	DRIVER_ABSENT,
	DRIVER_IN_TREE,
	DRIVER_OURS,
};

struct model {
	uint64_t rdma_cm_port;
	VEC(struct backstore) backstores;
	VEC(struct target) targets;
	struct target roster;		/* the named hosts and groups; see model/roster.h */
	char *file;			/* where it was read from, for messages */
	char *state_device, *cluster_name;	/* from the group "cluster" */
	unsigned int cluster_line;

	enum driver driver;		/* live */
	char *driver_version;		/* live */
	bool registered;		/* live: the fabric's folder exists */
	char *stored_roster;		/* live: the text of ROSTER_FILE, or NULL */
	struct strings empty_hbas;	/* live: our HBA folders that hold no backstore */
};

void model_copy(struct model *copy, const struct model *model);
void model_free(struct model *model);
/* Adds an error that starts with the file and line, if the model has them. */
__printf(4, 5) int model_error(const struct model *model, unsigned int line,
			       struct strings *errors, const char *fmt, ...);

const char *backstore_type_name(enum backstore_type type);
/* These return the start of LIO's name for an HBA of this type, and its INQUIRY product. */
const char *backstore_plugin(enum backstore_type type);
const char *backstore_product(enum backstore_type type);
bool backstore_type_parse(const char *name, enum backstore_type *type);
/* Whether a live backstore is part of our configuration, to save or remove. */
bool backstore_is_ours(const struct backstore *backstore);
/* Whether @other is the file that the @running backstore has open, found under a new path. */
bool backstore_has_moved(const struct backstore *running, const struct backstore *other);
bool storage_eq(const struct storage *a, const struct storage *b);

struct backstore *backstore_find(const struct model *model, const char *name);
struct backstore *backstore_add(struct model *model, const char *name);
/* Overwrites @copy, which must be empty or valid. */
void backstore_copy(struct backstore *copy, const struct backstore *backstore);
/* Renames a running backstore, and its LUNs with it. @name must be free. */
struct backstore *backstore_rename(struct model *model, const char *old_name, const char *name);
/* Each *_remove() also removes what refers to the object. */
void backstore_remove(struct model *model, struct backstore *backstore);

struct alua_group *alua_find(const struct backstore *backstore, const char *name);
struct alua_group *alua_add(struct backstore *backstore, const char *name);
void alua_remove(struct model *model, struct backstore *backstore, struct alua_group *group);

struct target *target_find(const struct model *model, const char *id, const char *tpg);
struct target *target_add(struct model *model, const char *id, const char *tpg);
void target_remove(struct model *model, struct target *target);
/* Returns the label, or else the ID. The ID is followed by the TPG unless that is tpgt_1. */
char *target_title(const struct target *target);
/* Whether it gives every LUN to hosts that have no ACL. */
bool target_is_open(const struct target *target);
bool target_is_drained(const struct target *target);

struct lun *lun_find(const struct target *target, uint64_t number);
struct lun *lun_find_backstore(const struct target *target, const char *backstore);
struct lun *lun_add(struct target *target, uint64_t number);
void lun_remove(struct target *target, struct lun *lun);

/* These three work on a target's groups too, which they tell by the ID. */
struct acl *acl_find(const struct target *target, const char *id);
struct acl *acl_add(struct target *target, const char *id);
void acl_remove(struct target *target, struct acl *acl);
bool id_is_group(const char *id);
/* Returns "host" or "group". */
const char *acl_kind(const struct acl *acl);

/* Visits a target's groups, and then its other ACLs. */
#define group_and_acl_for_each(pos, target) \
	for (struct acl *pos = NULL; (pos = acl_next(target, pos));)
struct acl *acl_next(const struct target *target, struct acl *previous);

struct mapping *mapping_find(const struct acl *acl, uint64_t number);
struct mapping *mapping_find_lun(const struct acl *acl, uint64_t lun);
struct mapping *mapping_add(struct acl *acl, uint64_t number, uint64_t lun, bool read_only);
void mapping_remove(struct acl *acl, struct mapping *mapping);

#endif
