/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_IDENT_H
#define SRPT_IDENT_H

#include <linux/in6.h>
#include <rdma/ib_verbs.h>

#include "srpt_dm.h"
#include "srpt_wire.h"

#define SRPT_MAX_LIST_ITEMS	16
#define SRPT_ADDR_BYTES		48
#define SRPT_PORT_NAME_BYTES	(IB_DEVICE_NAME_MAX + 4)
#define SRPT_GID_FMT		"%pI6"

/* Where a login came from, and by which way. IPv4 addresses are IPv6-mapped. */
struct srpt_origin {
	struct ib_device *ibdev;
	u32 port_num;
	bool rdma_cm;		/* the addresses and @local_port are valid */
	bool has_path;		/* @peer_gid and @pkey are */
	u16 pkey;
	u16 local_port;
	struct in6_addr peer_gid;
	struct in6_addr peer_ip;
	struct in6_addr local_ip;
};

/* A host, or a group of them. */
struct srpt_source {
	bool is_guid;
	u8 prefix_len;
	u64 guid;		/* of the port, in an InfiniBand path */
	struct in6_addr addr;	/* an IP address or a GID */
};

struct srpt_portal {
	struct in6_addr addr;
	u16 port;
};

/* A local port by GUID (@gid_prefix 0), by GID, or by name (@num above 0). */
struct srpt_port_ref {
	u64 gid_prefix;
	u64 guid;
	u32 num;
	char device[IB_DEVICE_NAME_MAX];
};

/* Each takes one whole word, and says whether it was one of its kind. */
bool srpt_guid_parse(const char *text, u64 *guid);
bool srpt_port_id_parse(const char *text, struct srpt_port_id *id);
bool srpt_source_parse(const char *text, struct srpt_source *source);
bool srpt_portal_parse(const char *text, struct srpt_portal *portal);
bool srpt_port_ref_parse(const char *text, struct srpt_port_ref *ref);

/* Each writes what its parser reads, and returns the length. */
int srpt_source_format(char *buf, size_t size, const struct srpt_source *source);
int srpt_portal_format(char *buf, size_t size, const struct srpt_portal *portal);
int srpt_port_ref_format(char *buf, size_t size, const struct srpt_port_ref *ref);

int srpt_list_parse(const char *text, const char *empty, void *items, size_t item_size,
		    bool (*parse)(const char *text, void *item), char *bad, size_t bad_size);
bool srpt_label_parse(const char *text, char label[SRPT_LABEL_BYTES]);

int srpt_source_rank(const struct srpt_source *source, const struct srpt_origin *origin);
bool srpt_portal_accepts(const struct srpt_portal *portal, const struct in6_addr *addr, u16 port);
void srpt_origin_peer(const struct srpt_origin *origin, char peer[SRPT_ADDR_BYTES]);

/* Above the rank of any prefix. */
#define SRPT_RANK_SOURCE_GUID	130

#endif /* SRPT_IDENT_H */
