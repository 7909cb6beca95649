/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The attributes of a target and of an ACL, with their ranges and defaults.
 * The module makes its configfs files and struct srpt_config from these tables,
 * and srptctl makes the keys of its file and of its "set" verbs.
 *
 * To add a number or a flag, add a line to SRPT_TARGET_ATTRS, use the new
 * member of struct srpt_config, and describe it in Documentation/ABI and in
 * Documentation/config-file.rst.
 */
#ifndef SRPT_ATTRS_H
#define SRPT_ATTRS_H

#include "srpt_address.h"
#include "srpt_dm.h"

/* A list of ports, portals, P_Keys, sources, CPUs or groups has at most this many items. */
#define SRPT_MAX_LIST_ITEMS	SRPT_MAX_PKEYS
/* Room for any attribute's value as text. */
#define SRPT_VALUE_BYTES	(SRPT_MAX_LIST_ITEMS * SRPT_ITEM_BYTES)
/* Room for what srpt_attr_describe() writes. */
#define SRPT_DESCRIPTION_BYTES	128

/* Discovery lists named targets under this many ioc_guids. Slot 1 is for port targets. */
#define SRPT_MAX_CONTROLLERS	(SRPT_DM_MAX_SLOTS - 1)

/* The smallest queues with which a channel works. */
#define SRPT_MIN_CREDITS	3U
#define SRPT_MIN_SQ_SIZE	16U
#define SRPT_MAX_CREDITS	1024U

/* The module parameter srp_max_req_size. */
#define SRPT_REQ_SIZE_DEFAULT	8276U
#define SRPT_REQ_SIZE_MIN	996U
#define SRPT_REQ_SIZE_MAX	1048576U

/* The ranges of max_iops and max_bytes_per_sec. Each may also be 0, for no limit. */
#define SRPT_MAX_IOPS		10000000ULL
#define SRPT_MIN_BYTE_RATE	(64ULL << 10)
#define SRPT_MAX_BYTE_RATE	(1024ULL << 30)

/* What the module has to redo when an attribute changes. With none, new logins see the change. */
enum srpt_attr_effect {
	SRPT_REDO_LISTENERS	= 0x01,	/* open and close listeners; this can fail */
	SRPT_REDO_DISCOVERY	= 0x02,	/* update what the ports advertise */
	SRPT_REDO_PATHS		= 0x04,	/* close channels on ports that are left out */
	SRPT_REDO_ACLS		= 0x08,	/* close channels that no ACL admits any more */
	SRPT_REDO_PROTECTION	= 0x10,	/* make generated ACLs read-only or writable */
};

/*
 * NUMBER(name, default, minimum, maximum, effects); a range of 0 to 1 is a flag.
 * OTHER(name, type, the word for its default, member of srpt_config, effects).
 *
 * A numeric default is a plain decimal, since srptctl uses it as text too.
 * srptctl writes attributes in this order, so what narrows access comes before
 * what widens it.
 */
#define SRPT_TARGET_ATTRS(NUMBER, OTHER)						\
	OTHER(resource, LABEL, "none", resource, 0)					\
	OTHER(label, LABEL, "none", label, SRPT_REDO_DISCOVERY)				\
	OTHER(pkeys, PKEYS, "all", access.pkeys, SRPT_REDO_DISCOVERY | SRPT_REDO_PATHS)	\
	OTHER(service_id, SERVICE_ID, "auto", service_id, SRPT_REDO_LISTENERS)		\
	OTHER(ports, PORTS, "auto", access, SRPT_REDO_LISTENERS | SRPT_REDO_PATHS)	\
	OTHER(portals, PORTALS, "none", access, SRPT_REDO_LISTENERS | SRPT_REDO_PATHS)	\
	OTHER(cpus, CPUS, "auto", cpus, 0)						\
	NUMBER(discoverable, 1, 0, 1, SRPT_REDO_DISCOVERY)				\
	NUMBER(queue_depth, 128, SRPT_MIN_CREDITS, SRPT_MAX_CREDITS, SRPT_REDO_DISCOVERY) \
	NUMBER(port_number, 0, 0, 65535, 0)						\
	NUMBER(max_channels, 32, 1, 1024, 0)						\
	NUMBER(peer_timeout_secs, 30, 3, 3600, 0)					\
	NUMBER(poll_usecs, 0, 0, 100000, 0)						\
	NUMBER(srp_max_rdma_size, 65536, 65536, SRPT_MAX_TRANSFER_BYTES, SRPT_REDO_DISCOVERY) \
	NUMBER(srp_max_rsp_size, 256, 40, 1024, 0)					\
	NUMBER(srp_sq_size, 4096, SRPT_MIN_SQ_SIZE, 65535, 0)				\
	NUMBER(drained, 0, 0, 1, 0)							\
	NUMBER(use_srq, 0, 0, 1, 0)							\
	NUMBER(demo_mode_write_protect, 1, 0, 1, SRPT_REDO_PROTECTION)			\
	NUMBER(cache_dynamic_acls, 0, 0, 1, 0)						\
	NUMBER(generate_node_acls, 0, 0, 1, SRPT_REDO_ACLS)

/* The limits of a host, and of a backstore. */
#define SRPT_LIMIT_ATTRS(OTHER)								\
	OTHER(max_iops, IOPS, "0", limits.max_iops, 0)					\
	OTHER(max_bytes_per_sec, BYTE_RATE, "0", limits.max_bytes_per_sec, 0)

/* The same for an ACL. The members are those of the module's struct srpt_acl. */
#define SRPT_ACL_ATTRS(OTHER)								\
	OTHER(label, LABEL, "none", label, 0)						\
	SRPT_LIMIT_ATTRS(OTHER)								\
	OTHER(groups, GROUPS, "none", groups, 0)					\
	OTHER(source, SOURCES, "any", sources, SRPT_REDO_ACLS)				\
	OTHER(match, MATCH, "port_id", match, SRPT_REDO_ACLS)

/* An attribute's type, and the C type of its value. All zeroes is the default of an OTHER. */
enum srpt_attr_type {
	SRPT_ATTR_NUMBER,	/* u32 */
	SRPT_ATTR_LABEL,	/* char[SRPT_LABEL_BYTES] */
	SRPT_ATTR_SERVICE_ID,	/* u64 */
	SRPT_ATTR_MATCH,	/* enum srpt_match */
	SRPT_ATTR_PORTS,	/* the ports in a struct srpt_access */
	SRPT_ATTR_PORTALS,	/* the portals in a struct srpt_access */
	SRPT_ATTR_PKEYS,	/* struct srpt_pkeys */
	SRPT_ATTR_SOURCES,	/* struct srpt_sources */
	SRPT_ATTR_CPUS,		/* struct srpt_cpus */
	SRPT_ATTR_IOPS,		/* u64 */
	SRPT_ATTR_BYTE_RATE,	/* u64 */
	SRPT_ATTR_GROUPS,	/* struct srpt_groups */
};

struct srpt_attr {
	const char *name;
	enum srpt_attr_type type;
	const char *initial;	/* the default, as text */
	u32 min, max;		/* of a number */
	unsigned int effects;
};

/* These turn a line of the tables into an initialiser of a struct srpt_attr. */
#define SRPT_NUMBER_ATTR(name, initial, min, max, effects) \
	{ #name, SRPT_ATTR_NUMBER, #initial, min, max, effects }
#define SRPT_OTHER_ATTR(name, type, initial, effects) \
	{ #name, SRPT_ATTR_##type, initial, 0, 0, effects }

/* The one attribute of the whole fabric. 0 stands for none. */
#define SRPT_RDMA_CM_PORT_ATTR	SRPT_NUMBER_ATTR(rdma_cm_port, 0, 0, 65535, 0)

enum srpt_match {
	SRPT_MATCH_PORT_ID,	/* what the ACL's name says */
	SRPT_MATCH_GUID,	/* the GUID half of the initiator port ID */
	SRPT_MATCH_SOURCE,	/* the sources alone */
};

struct srpt_sources {
	u32 count;		/* 0 stands for any source */
	struct srpt_source list[SRPT_MAX_LIST_ITEMS];
};

struct srpt_cpu_range {
	u16 first, last;
};

struct srpt_cpus {
	u32 count;		/* 0 stands for all that are not isolated */
	struct srpt_cpu_range list[SRPT_MAX_LIST_ITEMS];
};

struct srpt_rates {
	u64 max_iops;
	u64 max_bytes_per_sec;
};

#define SRPT_GROUP_NAME_BYTES	32

/* The groups that an ACL's host is in. The module only keeps the names, for srptctl. */
struct srpt_groups {
	u32 count;
	char names[SRPT_MAX_LIST_ITEMS][SRPT_GROUP_NAME_BYTES];
};

enum srpt_ports_mode {
	SRPT_PORTS_AUTO,	/* a port target, whose name says which port it serves */
	SRPT_PORTS_ALL,
	SRPT_PORTS_LISTED,
};

/* The ports, portals and partitions through which a target can be reached. */
struct srpt_access {
	enum srpt_ports_mode ports_mode;
	u32 nr_ports;
	u32 nr_portals;
	struct srpt_port_ref ports[SRPT_MAX_LIST_ITEMS];
	struct srpt_portal portals[SRPT_MAX_LIST_ITEMS];
	struct srpt_pkeys pkeys;
};

/* Room for a value of any type. */
union srpt_value {
	u32 number;
	char label[SRPT_LABEL_BYTES];
	u64 service_id;
	u64 rate;
	enum srpt_match match;
	struct srpt_access access;
	struct srpt_pkeys pkeys;
	struct srpt_sources sources;
	struct srpt_cpus cpus;
	struct srpt_groups groups;
};

/*
 * Reads @text into @value, and ignores the white space around it. Returns 0;
 * -E2BIG if a list is too long; or -EINVAL, with the part that is wrong in
 * @bad. A failure may leave @value half written.
 */
int srpt_attr_parse(const struct srpt_attr *attr, const char *text, void *value,
		    char bad[SRPT_ITEM_BYTES]);
/* Writes the canonical spelling of @value into @buf, which has SRPT_VALUE_BYTES. */
void srpt_attr_format(const struct srpt_attr *attr, const void *value, char *buf);
/* Says which values the attribute takes, as in "a number from 3 to 1024". */
void srpt_attr_describe(const struct srpt_attr *attr, char *buf, size_t size);

#endif /* SRPT_ATTRS_H */
