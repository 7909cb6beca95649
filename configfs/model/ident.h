/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Identifiers and addresses as numbers and as heap strings. The rules for their
 * spelling are the driver's, in srpt_address.h.
 */
#ifndef CONFIGFS_MODEL_IDENT_H
#define CONFIGFS_MODEL_IDENT_H

#include "srpt_address.h"
#include "util/base.h"

/* An SRP port ID (extension, GUID), a GID or an IPv6 address. */
struct id128 {
	uint64_t high, low;
};

#define DEFAULT_SUBNET_PREFIX	0xfe80000000000000ULL
#define PKEY_FULL		0x8000	/* set for a full member, clear for a limited one */

/* 16 hex digits in any case: plain, after 0x, or grouped by colons or dashes. */
bool guid_parse(const char *text, uint64_t *guid);
char *guid_format(uint64_t guid);
/* 32 hex digits in the same spellings, or IPv6 notation. */
bool id_parse(const char *text, struct id128 *id);
char *id_format(struct id128 id);
/* Whether it starts with one of InfiniBand's local subnet prefixes. */
bool id_is_gid(struct id128 id);
/* The canonical name of a target given by ID, GID or port GUID, or NULL. */
char *target_id_parse(const char *text);
/* Returns the default of "ports": "auto" if @id is a GID, and "all" for a named target. */
const char *target_usual_ports(const char *id);

#define TARGET_ID_EXPECTED "32 hex digits (id_ext, then ioc_guid), or a local port's GID or GUID"

struct id128 id_from_addr(const struct in6_addr *addr);
char *source_format(const struct srpt_source *source);

/* Each reads one item of a list, and returns its canonical spelling, or NULL. */
char *port_item_parse(const char *text);
char *portal_item_parse(const char *text);
char *pkey_item_parse(const char *text);
char *source_item_parse(const char *text);

#endif
