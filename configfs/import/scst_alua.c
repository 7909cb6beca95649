// SPDX-License-Identifier: GPL-2.0
/* SCST has one set of ALUA groups for a DEVICE_GROUP. LIO has one for each backstore. */
#include "import/scst.h"

static const char *state_name(const char *scst_state)
{
	if (!scst_state || str_eq(scst_state, "active"))
		return "optimized";
	return str_eq(scst_state, "nonoptimized") ? "non-optimized" : scst_state;
}

static void set(struct import *im, const struct node *node, struct alua_group *group,
		const char *key, const char *text)
{
	import_attr(im, node, &group->attrs, attr_find(alua_attrs, key), text);
}

void scst_alua_groups(struct import *im, const struct scst_device *device, struct backstore *b)
{
	node_for_each(im, node, device->device_group, "TARGET_GROUP") {
		__autofree char *name = import_name(scst_name(im, node));
		struct alua_group *group = alua_add(b, name);

		if (!group) {
			refuse(im, node, "\"%s\" is taken; rename this TARGET_GROUP", name);
			continue;
		}
		import_goes_on(im, node, 64 + b->groups.count);
		group->line = node->line;
		group->id = node_number(im, node, "group_id", UINT16_MAX, 0);
		if (!group->id)
			refuse(im, node, "TARGET_GROUP %s needs a group_id from 1 to 65535; add one",
			       name);
		set(im, node, group, "state", state_name(node_text(im, node, "state")));
		set(im, node, group, "preferred",
		    node_flag(im, node, "preferred", false) ? "1" : "0");
		set(im, node, group, "access_type",
		    node_flag(im, device->node, "expl_alua", false) ? "both" : "implicit");
		/* LIO would delay every command on a non-optimized path, and SCST does not. */
		set(im, node, group, "nonop_delay_msecs", "0");
		node_for_each(im, member, node, "TARGET")
			scst_name(im, member);
	}
}

char *scst_alua_group_of(struct import *im, const struct scst_device *device, const char *target)
{
	node_for_each(im, group, device->device_group, "TARGET_GROUP")
		node_for_each(im, member, group, "TARGET")
			if (!strcasecmp(scst_name(im, member), target))
				return import_name(scst_name(im, group));
	return NULL;
}
