/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the configfs layer share. */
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
int srpt_enable_tpg(struct se_portal_group *se_tpg, bool enable);
ssize_t srpt_discovery_backstore_limits_store(struct config_item *item, const char *page,
					      size_t count);

/* The file that a value was written to, for the message that refuses it. */
struct srpt_place {
	const struct srpt_target *target;
	const char *acl;	/* NULL for a file of the target itself */
	const char *file;
};

int srpt_bad_value(const struct srpt_place *place, const char *value, const char *wanted);
int srpt_value_store(const struct srpt_place *place, const struct srpt_attr *attr,
		     const char *page, void *value);
ssize_t srpt_value_show(const struct srpt_attr *attr, const void *value, char *page);

#endif /* SRPT_CONFIGFS_H */
