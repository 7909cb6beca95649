/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_CONFIGFS_H
#define SRPT_CONFIGFS_H

#include <linux/configfs.h>

#include "target/target.h"

extern struct configfs_attribute *srpt_tpg_attrs[];
extern struct configfs_attribute *srpt_tpg_attrib_attrs[];
extern struct configfs_attribute *srpt_acl_attrs[];
extern struct configfs_attribute *srpt_acl_attrib_attrs[];
extern struct configfs_attribute *srpt_acl_auth_attrs[];

int srpt_fabric_init(void);
void srpt_fabric_exit(void);

/* The directory that a value was written in, for a complaint about it. */
struct srpt_place {
	const struct srpt_target *target;
	const char *acl;	/* or NULL */
	const char *file;
};

/* How to read one kind of list. */
struct srpt_list_type {
	const char *empty;
	const char *wanted;	/* in words */
	size_t item_size;
	bool (*parse)(const char *text, void *item);
	int (*format)(char *buf, size_t size, const void *item);
};

int srpt_bad_value(const struct srpt_place *place, const char *value, const char *wanted);
int srpt_list_store(const struct srpt_place *place, const struct srpt_list_type *type,
		    const char *page, void *items);
ssize_t srpt_list_show(const struct srpt_list_type *type, const void *items, u32 count,
		       char *page);
int srpt_label_store(const struct srpt_place *place, const char *page, char *label);
ssize_t srpt_label_show(const char *label, char *page);

#endif /* SRPT_CONFIGFS_H */
