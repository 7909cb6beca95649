// SPDX-License-Identifier: GPL-2.0
/* Reads and prints GIDs that are held as 16 bytes. */
#include "gid.h"
#include "srpt_address.h"

bool gid_from_text(const char *text, uint8_t gid[GID_BYTES])
{
	size_t chars_per_byte = strchr(text, ':') ? sizeof("xx:") - 1 : sizeof("xx") - 1;
	size_t before_gid = IPOIB_GID_OFFSET * chars_per_byte;
	struct srpt_port_id halves;
	struct in6_addr addr;

	/* Only an IPoIB hardware address has this length. Its last byte has no colon after it. */
	if (strlen(text) == before_gid + (GID_BYTES - 1) * chars_per_byte + 2)
		text += before_gid;
	if (!srpt_gid_parse(text, &halves))
		return false;
	addr = srpt_addr_from_halves(halves);
	memcpy(gid, &addr, GID_BYTES);
	return true;
}

struct gid_text gid_format(const uint8_t *gid)
{
	struct gid_text out;

	inet_ntop(AF_INET6, gid, out.text, sizeof(out.text));
	return out;
}

struct gid_text gid_format_prefix(const uint8_t *gid)
{
	uint8_t prefix[GID_BYTES] = {};
	struct gid_text out;

	memcpy(prefix, gid, GID_PREFIX_BYTES);
	out = gid_format(prefix);
	memcpy(out.text + strlen(out.text), "/64", sizeof("/64"));
	return out;
}

bool gid_has_default_prefix(const uint8_t *gid)
{
	static const uint8_t link_local[GID_PREFIX_BYTES] = { 0xfe, 0x80 };

	return !memcmp(gid, link_local, sizeof(link_local));
}
