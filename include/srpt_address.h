/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Identifiers and addresses as administrators spell them. The module and
 * srptctl both use these functions, so they accept the same values.
 *
 * An IPv4 address is held in its IPv6-mapped form, ::ffff:a.b.c.d.
 */
#ifndef SRPT_ADDRESS_H
#define SRPT_ADDRESS_H

#ifdef __KERNEL__
#include <linux/in6.h>
#else
#include <netinet/in.h>
#endif

#include "srpt_wire.h"

/* Room for an address or a GID as text. */
#define SRPT_ADDR_BYTES		48
/* The kernel's IB_DEVICE_NAME_MAX. */
#define SRPT_DEVICE_NAME_BYTES	64
/* Room for any one of the values below as text. */
#define SRPT_ITEM_BYTES		(SRPT_DEVICE_NAME_BYTES + 16)
/* The length of the prefix that all mapped IPv4 addresses share. */
#define SRPT_V4_MAPPED_BITS	96

/* Where a host may log in from: an InfiniBand port GUID, an address or a subnet. */
struct srpt_source {
	bool is_guid;
	u8 prefix_len;
	u64 guid;
	struct in6_addr addr;	/* an IP address or a GID */
};

/* A local address and port number on which the RDMA CM listens. */
struct srpt_portal {
	struct in6_addr addr;
	u16 port;
};

/* A local port by GUID (@gid_prefix is 0), by GID, or by name (@num is above 0). */
struct srpt_port_ref {
	u64 gid_prefix;
	u64 guid;
	u32 num;
	char device[SRPT_DEVICE_NAME_BYTES];
};

/* Converts between an address or GID and its two halves in host byte order. */
struct srpt_port_id srpt_addr_to_halves(const struct in6_addr *addr);
struct in6_addr srpt_addr_from_halves(struct srpt_port_id halves);
bool srpt_addr_is_v4(const struct in6_addr *addr);
/* Whether a host can have the address. People write 0.0.0.0 for "any", but it matches nobody. */
bool srpt_addr_is_host(const struct in6_addr *addr);
/* Whether @addr lies in the subnet. An IPv6 subnet never covers IPv4 addresses. */
bool srpt_subnet_covers(const struct srpt_source *subnet, const struct in6_addr *addr);
/* Whether the ID is neither 0 nor in a range that the connection managers reserve. */
bool srpt_service_id_usable(u64 service_id);

/* Each parser takes one whole word, and returns whether it is valid. */

/* 16 hex digits, with or without 0x, in one run or in groups between colons or dashes. */
bool srpt_guid_parse(const char *text, u64 *guid);
/* A GID or port ID: 32 digits in the same spellings, or IPv6 notation. */
bool srpt_gid_parse(const char *text, struct srpt_port_id *halves);
/* An IP address with an optional prefix length. The bits past the prefix are cleared. */
bool srpt_subnet_parse(const char *text, struct srpt_source *subnet);
/* A GUID, a GID, a host's address or a subnet. */
bool srpt_source_parse(const char *text, struct srpt_source *source);
/* 192.0.2.1:5555 or [2001:db8::1]:5555. */
bool srpt_portal_parse(const char *text, struct srpt_portal *portal);
/* A port's GUID or GID, or a name such as mlx5_0:1. */
bool srpt_port_ref_parse(const char *text, struct srpt_port_ref *ref);
bool srpt_pkey_parse(const char *text, u16 *pkey);

/*
 * The names of directories have fewer spellings than values do. A port ID is
 * 32 digits in one run, and a GUID is 16 digits in one run or in four groups
 * between colons. An ACL that is not named by a port ID is named by its peer:
 * a GUID, or an address that a host can have.
 */
bool srpt_port_id_name_parse(const char *name, struct srpt_port_id *id);
bool srpt_guid_name_parse(const char *name, u64 *guid);
bool srpt_peer_name_parse(const char *name, struct srpt_source *peer);

/* Each writes the canonical spelling, which its parser reads back. */
void srpt_ip_format(char *buf, size_t size, const struct in6_addr *addr);
void srpt_source_format(char *buf, size_t size, const struct srpt_source *source);
void srpt_portal_format(char *buf, size_t size, const struct srpt_portal *portal);
void srpt_port_ref_format(char *buf, size_t size, const struct srpt_port_ref *ref);
void srpt_pkey_format(char *buf, size_t size, u16 pkey);

#endif /* SRPT_ADDRESS_H */
