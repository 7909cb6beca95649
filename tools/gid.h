/* SPDX-License-Identifier: GPL-2.0 */
/* GIDs and their subnet prefixes, as explain and doctor show them. */
#ifndef TOOLS_GID_H
#define TOOLS_GID_H

#include <arpa/inet.h>

#include "util/base.h"

#define GID_BYTES		16
#define GID_PREFIX_BYTES	8
/* An IPoIB hardware address is flags and a queue pair number, then a GID. */
#define IPOIB_GID_OFFSET	4

struct gid_text {
	char text[INET6_ADDRSTRLEN + sizeof("/64")];
};

/* Takes the IPv6 spelling, 32 digits, or an IPoIB hardware address. */
bool gid_from_text(const char *text, uint8_t gid[GID_BYTES]);
struct gid_text gid_format(const uint8_t *gid);
/* Such as "fe80:0:0:1::/64". */
struct gid_text gid_format_prefix(const uint8_t *gid);
bool gid_has_default_prefix(const uint8_t *gid);

#endif
