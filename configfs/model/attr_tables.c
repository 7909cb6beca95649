// SPDX-License-Identifier: GPL-2.0
/* The attributes that are saved and applied, with the kernel's ranges and defaults. */
#include "model/attr.h"
#include "model/ident.h"

#define WORDS(...) .words = (const char *const[]){ __VA_ARGS__, NULL }
#define IN(folder, name) .key = #name, .file = folder #name
#define ATTRIB(name) IN("attrib/", name)
#define BOOL(value) .kind = ATTR_BOOL, .initial = value
#define NUMBER(value, low, high) .kind = ATTR_NUMBER, .initial = value, .min = low, .max = high
#define TEXT(value, bytes) .kind = ATTR_TEXT, .initial = value, .max = bytes
#define LIST(word, parser, text) \
	.kind = ATTR_LIST, .initial = word, .item = parser, .expected = text
#define LABEL ATTRIB(label), TEXT("none", 63), WORDS("none"), .flags = ATTR_UTF8
#define UNEXPORTED .flags = ATTR_UNEXPORTED
#define PROBED .flags = ATTR_PROBED

const struct attr_def backstore_attrs[] = {
	{ ATTRIB(block_size), .kind = ATTR_WORD, WORDS("512", "1024", "2048", "4096"), UNEXPORTED },
	{ ATTRIB(emulate_model_alias), BOOL("0"), UNEXPORTED },
	{ IN("wwn/", vendor_id), TEXT("LIO-ORG", 8), UNEXPORTED },
	{ IN("wwn/", product_id), TEXT(NULL, 16), UNEXPORTED },
	{ IN("wwn/", revision), TEXT("4.0", 4), UNEXPORTED },
	{ IN("wwn/", company_id), .kind = ATTR_HEX, .initial = "0x1405", .max = 0xffffff,
	  UNEXPORTED },
	{ ATTRIB(emulate_3pc), BOOL("1") },
	{ ATTRIB(emulate_caw), BOOL("1") },
	{ ATTRIB(emulate_fua_write), BOOL("1") },
	{ ATTRIB(emulate_pr), BOOL("1") },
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
	{ ATTRIB(unmap_granularity), NUMBER(NULL, 0, UINT32_MAX), PROBED },
	{ ATTRIB(unmap_granularity_alignment), NUMBER(NULL, 0, UINT32_MAX), PROBED },
	{ ATTRIB(unmap_zeroes_data), BOOL(NULL), .flags = ATTR_PROBED | ATTR_UNEXPORTED },
	{}
};

/* An empty word keeps the place of a number that means nothing. */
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

/* What narrows access comes before what widens it. */
const struct attr_def target_attrs[] = {
	{ LABEL },
	{ ATTRIB(pkeys), LIST("all", pkey_item_parse, "P_Keys such as 0xffff"), WORDS("all") },
	{ ATTRIB(service_id), .kind = ATTR_HEX, .initial = "auto", .max = UINT64_MAX,
	  WORDS("auto") },
	{ ATTRIB(ports), LIST("auto", port_item_parse, "port GUIDs or names such as mlx5_0:1"),
	  WORDS("auto", "all") },
	{ ATTRIB(portals), WORDS("none"),
	  LIST("none", portal_item_parse, "192.0.2.1:5555 or [2001:db8::1]:5555") },
	{ ATTRIB(queue_depth), NUMBER("64", 3, 1024) },
	{ ATTRIB(max_channels), NUMBER("32", 1, 1024) },
	{ ATTRIB(peer_timeout_secs), NUMBER("30", 3, 3600) },
	{ ATTRIB(srp_max_rdma_size), NUMBER("65536", 1 << 16, 1 << 24) },
	{ ATTRIB(srp_max_rsp_size), NUMBER("256", 40, 1024) },
	{ ATTRIB(srp_sq_size), NUMBER("4096", 16, 65535) },
	{ ATTRIB(use_srq), BOOL("0") },
	{ ATTRIB(demo_mode_write_protect), BOOL("1") },
	{ ATTRIB(cache_dynamic_acls), BOOL("0") },
	{ ATTRIB(generate_node_acls), BOOL("0") },
	{}
};

const struct attr_def acl_attrs[] = {
	{ LABEL },
	{ ATTRIB(source), LIST("any", source_item_parse, "GUIDs, GIDs, IP addresses or subnets"),
	  WORDS("any") },
	{ ATTRIB(match), .kind = ATTR_WORD, .initial = "port_id",
	  WORDS("port_id", "guid", "source") },
	{}
};
