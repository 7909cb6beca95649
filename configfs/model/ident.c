// SPDX-License-Identifier: GPL-2.0
/* Wraps the driver's address parsers in the types that the model uses. */
#include <inttypes.h>

#include "model/ident.h"

bool guid_parse(const char *text, uint64_t *guid)
{
	u64 number;

	if (!srpt_guid_parse(text, &number))
		return false;
	*guid = number;
	return true;
}

char *guid_format(uint64_t guid)
{
	return xasprintf("0x%016" PRIx64, guid);
}

bool id_parse(const char *text, struct id128 *id)
{
	struct srpt_port_id halves;

	if (!srpt_gid_parse(text, &halves))
		return false;
	*id = (struct id128){ halves.ext, halves.guid };
	return true;
}

struct id128 id_from_addr(const struct in6_addr *addr)
{
	struct srpt_port_id halves = srpt_addr_to_halves(addr);

	return (struct id128){ halves.ext, halves.guid };
}

char *id_format(struct id128 id)
{
	return xasprintf("0x%016" PRIx64 "%016" PRIx64, id.high, id.low);
}

bool id_is_gid(struct id128 id)
{
	uint64_t without_subnet = id.high & ~0xffffULL;

	return without_subnet == DEFAULT_SUBNET_PREFIX || without_subnet == 0xfec0000000000000ULL;
}

char *target_id_parse(const char *text)
{
	struct id128 id = { .high = DEFAULT_SUBNET_PREFIX };

	return guid_parse(text, &id.low) || id_parse(text, &id) ? id_format(id) : NULL;
}

const char *target_usual_ports(const char *id)
{
	struct id128 value;

	return id_parse(id, &value) && id_is_gid(value) ? "auto" : "all";
}

char *source_format(const struct srpt_source *source)
{
	char text[SRPT_ITEM_BYTES];

	srpt_source_format(text, sizeof(text), source);
	return xstrdup(text);
}

char *port_item_parse(const char *text)
{
	char canonical[SRPT_ITEM_BYTES];
	struct srpt_port_ref ref;

	if (!srpt_port_ref_parse(text, &ref))
		return NULL;
	srpt_port_ref_format(canonical, sizeof(canonical), &ref);
	return xstrdup(canonical);
}

char *portal_item_parse(const char *text)
{
	char canonical[SRPT_ITEM_BYTES];
	struct srpt_portal portal;

	if (!srpt_portal_parse(text, &portal))
		return NULL;
	srpt_portal_format(canonical, sizeof(canonical), &portal);
	return xstrdup(canonical);
}

char *pkey_item_parse(const char *text)
{
	char canonical[SRPT_ITEM_BYTES];
	u16 pkey;

	if (!srpt_pkey_parse(text, &pkey))
		return NULL;
	srpt_pkey_format(canonical, sizeof(canonical), pkey);
	return xstrdup(canonical);
}

char *source_item_parse(const char *text)
{
	struct srpt_source source;

	return srpt_source_parse(text, &source) ? source_format(&source) : NULL;
}
