// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>

#include "gid.h"

/* Reads exactly @count bytes of two digits each, with any colons between. */
static bool read_bytes(const char *text, uint8_t *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		text += i && *text == ':';
		if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
			return false;
		bytes[i] = strtoul((char[]){ text[0], text[1], '\0' }, NULL, 16);
		text += 2;
	}
	return !*text;
}

bool gid_from_text(const char *text, uint8_t gid[GID_BYTES])
{
	uint8_t address[IPOIB_GID_OFFSET + GID_BYTES];

	if (inet_pton(AF_INET6, text, gid) == 1 || read_bytes(text, gid, GID_BYTES))
		return true;
	if (!read_bytes(text, address, sizeof(address)))
		return false;
	memcpy(gid, address + IPOIB_GID_OFFSET, GID_BYTES);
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
