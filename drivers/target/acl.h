/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_ACL_H
#define SRPT_ACL_H

#include <target/target_core_base.h>

#include "target/origin.h"

/*
 * LIO allocates this zeroed, and frees it without calling us. So it must own no
 * memory and be on no list of ours. Our fields are under srpt_mutex.
 */
struct srpt_acl {
	struct se_node_acl se_acl;
	bool named;		/* It has a directory, and is not a generated one. */
	bool by_port_id;	/* the name is in @id, and not in @peer */
	struct srpt_port_id id;
	struct srpt_source peer;
	enum srpt_match match;
	struct srpt_sources sources;
	struct srpt_groups groups;
	char label[SRPT_LABEL_BYTES];
	struct srpt_rates limits;
};

int srpt_acl_init(struct srpt_acl *acl, const char *name);
int srpt_acl_rank(const struct srpt_acl *acl, struct srpt_port_id initiator,
		  const struct srpt_origin *origin);
enum srpt_cause srpt_acl_find(struct se_portal_group *se_tpg, struct srpt_port_id initiator,
			      const struct srpt_origin *origin, char name[SRPT_ADDR_BYTES]);
void srpt_acl_protect_generated(struct se_portal_group *se_tpg, bool read_only);
bool srpt_acl_cache_has_room(struct se_portal_group *se_tpg);
bool srpt_acl_is_shared(const struct srpt_acl *acl);
bool srpt_acl_removed(struct se_node_acl *se_acl);

static inline struct srpt_acl *to_srpt_acl(struct se_node_acl *se_acl)
{
	return container_of(se_acl, struct srpt_acl, se_acl);
}

#endif /* SRPT_ACL_H */
