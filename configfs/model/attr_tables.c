// SPDX-License-Identifier: GPL-2.0
/*
 * The attributes that are saved and applied. LIO's are listed here with their
 * ranges and defaults; the driver's come from the tables in srpt_attrs.h.
 */
#include "model/attr.h"

#define WORDS(...) .words = (const char *const[]){ __VA_ARGS__, NULL }
#define IN(folder, name) .key = #name, .file = folder #name
#define ATTRIB(name) IN("attrib/", name)
#define BOOL(value) .kind = ATTR_BOOL, .initial = value
#define NUMBER(value, low, high) .kind = ATTR_NUMBER, .initial = value, .min = low, .max = high
#define TEXT(value, bytes) .kind = ATTR_TEXT, .initial = value, .max = bytes
#define UNEXPORTED .flags = ATTR_UNEXPORTED
#define PROBED .flags = ATTR_PROBED
#define LIMIT(name, type, value, member, effects) {					\
	ATTRIB(name), .kind = ATTR_NUMBER, .initial = (value), .flags = ATTR_LIMIT,	\
	.driver = &(const struct srpt_attr)SRPT_OTHER_ATTR(name, type, value, effects) },

const struct attr_def backstore_attrs[] = {
	{ ATTRIB(block_size), .kind = ATTR_WORD, WORDS("512", "1024", "2048", "4096"), UNEXPORTED },
	{ ATTRIB(emulate_model_alias), BOOL("0"), UNEXPORTED },
	{ IN("wwn/", vendor_id), TEXT("LIO-ORG", 8), UNEXPORTED },
	{ IN("wwn/", product_id), TEXT(NULL, 16), UNEXPORTED },
	{ IN("wwn/", revision), TEXT("4.0", 4), UNEXPORTED },
	{ IN("wwn/", company_id), .kind = ATTR_HEX, .initial = "0x1405", .max = 0xffffff,
	  UNEXPORTED },
	{ ATTRIB(emulate_3pc), BOOL("1"), .flags = ATTR_ONE_MACHINE },
	{ ATTRIB(emulate_caw), BOOL("1"), .flags = ATTR_ONE_MACHINE },
	{ ATTRIB(emulate_fua_write), BOOL("1") },
	{ ATTRIB(emulate_pr), BOOL("1"), .flags = ATTR_ONE_MACHINE },
	{ ATTRIB(emulate_rsoc), BOOL("1") },
	{ ATTRIB(emulate_tas), BOOL("1"), UNEXPORTED },
	{ ATTRIB(emulate_tpu), BOOL("0") },
	{ ATTRIB(emulate_tpws), BOOL("0") },
	{ ATTRIB(emulate_ua_intlck_ctrl), NUMBER("0", 0, 2), UNEXPORTED },
	{ ATTRIB(emulate_write_cache), BOOL(NULL) },
	{ ATTRIB(enforce_pr_isids), BOOL("1") },
	{ ATTRIB(force_pr_aptpl), BOOL("0"), UNEXPORTED },
	{ ATTRIB(is_nonrot), BOOL(NULL), PROBED },
	{ ATTRIB(max_unmap_block_desc_count), NUMBER(NULL, 0, UINT32_MAX), PROBED },
	{ ATTRIB(max_unmap_lba_count), NUMBER(NULL, 0, UINT32_MAX), PROBED },
	{ ATTRIB(max_write_same_len), NUMBER(NULL, 0, UINT32_MAX), PROBED },
	{ ATTRIB(optimal_sectors), NUMBER(NULL, 0, UINT32_MAX), UNEXPORTED },
	{ ATTRIB(pi_prot_type), NUMBER(NULL, 0, 3), UNEXPORTED },
	{ ATTRIB(pi_prot_verify), BOOL(NULL), PROBED },
	{ ATTRIB(queue_depth), NUMBER(NULL, 1, UINT32_MAX), UNEXPORTED },
	{ ATTRIB(submit_type), NUMBER("0", 0, 2) },
	{ ATTRIB(complete_type), NUMBER("0", 0, 2) },
	{ ATTRIB(unmap_granularity), NUMBER(NULL, 0, UINT32_MAX), PROBED },
	{ ATTRIB(unmap_granularity_alignment), NUMBER(NULL, 0, UINT32_MAX), PROBED },
	{ ATTRIB(unmap_zeroes_data), BOOL(NULL), .flags = ATTR_PROBED | ATTR_UNEXPORTED },
	SRPT_LIMIT_ATTRS(LIMIT)
	{ .key = "sharing", .file = "alias", .kind = ATTR_WORD, .flags = ATTR_NOTED,
	  WORDS("none", "uncoordinated", "failover", "cluster") },
	{}
};

/* A word's index is its number in SPC. The empty words fill the numbers that are reserved. */
const struct attr_def alua_attrs[] = {
	{ IN("alua_", support_active_nonoptimized), BOOL("1") },
	{ IN("alua_", support_active_optimized), BOOL("1") },
	{ IN("alua_", support_lba_dependent), BOOL("0") },
	{ IN("alua_", support_offline), BOOL("1") },
	{ IN("alua_", support_standby), BOOL("1") },
	{ IN("alua_", support_transitioning), BOOL("1") },
	{ IN("alua_", support_unavailable), BOOL("1") },
	{ .key = "state", .file = "alua_access_state", .kind = ATTR_ENUM, .initial = "optimized",
	  WORDS("optimized", "non-optimized", "standby", "unavailable", "lba-dependent",
		"", "", "", "", "", "", "", "", "", "offline", "transitioning") },
	{ IN("alua_", access_type), .kind = ATTR_ENUM, .initial = "both",
	  WORDS("none", "implicit", "explicit", "both") },
	{ IN("", preferred), BOOL("0") },
	{ IN("alua_", write_metadata), BOOL("0") },
	{ IN("", nonop_delay_msecs), NUMBER("100", 0, 10000) },
	{ IN("", trans_delay_msecs), NUMBER("0", 0, 30000) },
	{ IN("", implicit_trans_secs), NUMBER("0", 0, 255) },
	{}
};

#define KIND_LABEL	ATTR_TEXT
#define KIND_SERVICE_ID	ATTR_HEX
#define KIND_MATCH	ATTR_WORD
#define KIND_PORTS	ATTR_LIST
#define KIND_PORTALS	ATTR_LIST
#define KIND_PKEYS	ATTR_LIST
#define KIND_SOURCES	ATTR_LIST
#define KIND_CPUS	ATTR_LIST
#define KIND_IOPS	ATTR_NUMBER
#define KIND_BYTE_RATE	ATTR_NUMBER
#define KIND_GROUPS	ATTR_LIST

#define DRIVER_NUMBER(name, value, low, high, effects) {				\
	ATTRIB(name), .kind = (high) == 1 ? ATTR_BOOL : ATTR_NUMBER, .initial = #value,	\
	.min = (low), .max = (high),							\
	.driver = &(const struct srpt_attr)SRPT_NUMBER_ATTR(name, value, low, high, effects) },
#define DRIVER_OTHER(name, type, value, member, effects) {				\
	ATTRIB(name), .kind = KIND_##type, .initial = (value),				\
	.driver = &(const struct srpt_attr)SRPT_OTHER_ATTR(name, type, value, effects) },

const struct attr_def target_attrs[] = { SRPT_TARGET_ATTRS(DRIVER_NUMBER, DRIVER_OTHER) {} };
const struct attr_def acl_attrs[] = { SRPT_ACL_ATTRS(DRIVER_OTHER) {} };
