// SPDX-License-Identifier: GPL-2.0
/* The rules of a backstore's "sharing" that need no look at its device. */
#include "model/sharing.h"

const char *sharing_of(const struct backstore *b)
{
	return attrs_get(&b->attrs, "sharing");
}

void sharing_set(struct backstore *b, const char *sharing)
{
	attrs_set(&b->attrs, attr_find(backstore_attrs, "sharing"), sharing);
}

bool sharing_has_gate(const struct backstore *b)
{
	return str_eq(sharing_of(b), SHARING_FAILOVER) || str_eq(sharing_of(b), SHARING_CLUSTER);
}

bool sharing_turns_off(const struct backstore *b, const struct attr_def *def)
{
	if (sharing_has_gate(b))
		return str_eq(def->key, "emulate_3pc");
	return def->flags & ATTR_ONE_MACHINE && str_eq(sharing_of(b), SHARING_UNCOORDINATED);
}

const char *backstore_setting(const struct backstore *b, const struct attr_def *def)
{
	return sharing_turns_off(b, def) ? "0" : attrs_value(&b->attrs, def);
}

char *sharing_conflict(const struct backstore *b, const char *key)
{
	const struct attr_def *def = attr_find(backstore_attrs, key);

	if (!def || !sharing_turns_off(b, def) || str_eq(attrs_value(&b->attrs, def), "0"))
		return NULL;
	return xasprintf("%s cannot be on while sharing is \"%s\", since the other gateways would ignore it; if no other machine serves the disk, set sharing to \"none\"",
			 key, sharing_of(b));
}

char *sharing_mistake(const struct backstore *b)
{
	if (!str_eq(sharing_of(b), SHARING_UNCOORDINATED))
		return NULL;
	if (b->type == BACKSTORE_RAMDISK)
		return xstrdup("no other machine can reach a ramdisk; leave out sharing");
	if (b->buffered)
		return xstrdup("a buffered file hides its writes from the other gateways; leave out buffered");
	return NULL;
}
