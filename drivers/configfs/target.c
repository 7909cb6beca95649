// SPDX-License-Identifier: GPL-2.0
/*
 * The files of a TPG directory. A write changes a copy of the configuration;
 * that takes effect as a whole, or not at all.
 */

#include <linux/slab.h>
#include <linux/stringify.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "target/acl.h"
#include "configfs/configfs.h"
#include "login/login.h"
#include "target/reconcile.h"
#include "login/session.h"

/* Runs @show under srpt_mutex. */
static ssize_t srpt_tpg_show(struct se_portal_group *se_tpg, char *page,
			     ssize_t (*show)(const struct srpt_target *target, char *page))
{
	ssize_t ret;

	mutex_lock(&srpt_mutex);
	ret = show(to_srpt_target(se_tpg), page);
	mutex_unlock(&srpt_mutex);
	return ret;
}

/* Exchanges the two, so that calling it again is the way back. */
static void srpt_config_swap(struct srpt_target *target, struct srpt_config *config)
{
	u32 *a = (u32 *)&target->config, *b = (u32 *)config;
	size_t i;

	/* Word by word, since LIO and the channels read single fields without the mutex. */
	for (i = 0; i < sizeof(*config) / sizeof(*a); i++) {
		u32 old = a[i];

		WRITE_ONCE(a[i], b[i]);
		b[i] = old;
	}
}

static int srpt_config_apply(struct srpt_target *target, struct srpt_config *config,
			     const char *file)
{
	bool access_changed = memcmp(&config->access, &target->config.access,
				     sizeof(config->access));
	bool listeners_changed = access_changed || config->service_id != target->config.service_id;
	bool was_named = srpt_target_is_named(target), had_failed = target->error;
	int ret = 0;

	srpt_config_swap(target, config);
	if (!was_named && srpt_target_is_named(target))
		ret = srpt_target_check_limits(target);
	/* A target that has failed already must stay free to change. */
	if (!ret && listeners_changed && !had_failed) {
		ret = srpt_target_listen(target);
		if (ret)
			srpt_cfg_warn("%s/%s/%s: %s; choose another", target->wwn->name,
				      target->tpg_name, file, target->failure);
	}
	if (ret)
		srpt_config_swap(target, config);
	srpt_reconcile();
	if (ret)
		return ret;
	srpt_acl_protect_generated(&target->se_tpg, target->config.demo_mode_write_protect);
	srpt_login_recheck(target, access_changed);
	return 0;
}

static ssize_t srpt_attrib_store(struct config_item *item, const char *file, const char *page,
				 size_t count,
				 int (*parse)(const struct srpt_place *place, const char *page,
					      struct srpt_config *config))
{
	struct srpt_target *target = to_srpt_target(attrib_to_tpg(item));
	const struct srpt_place place = { .target = target, .file = file };
	struct srpt_config *config;
	int ret = -ENOMEM;

	mutex_lock(&srpt_mutex);
	config = kmemdup(&target->config, sizeof(*config), GFP_KERNEL);
	if (config)
		ret = parse(&place, page, config) ?: srpt_config_apply(target, config, file);
	mutex_unlock(&srpt_mutex);
	kfree(config);
	return ret ?: (ssize_t)count;
}

/* A file of attrib/, from srpt_<name>_parse() and srpt_<name>_format(). */
#define SRPT_ATTRIB(name)								\
static ssize_t srpt_attrib_##name##_show(struct config_item *item, char *page)		\
{											\
	return srpt_tpg_show(attrib_to_tpg(item), page, srpt_attrib_##name##_format);	\
}											\
static ssize_t srpt_attrib_##name##_store(struct config_item *item, const char *page,	\
					  size_t count)					\
{											\
	return srpt_attrib_store(item, "attrib/" __stringify(name), page, count,	\
				 srpt_attrib_##name##_parse);				\
}											\
CONFIGFS_ATTR(srpt_attrib_, name)

static int srpt_number_parse(const struct srpt_place *place, const char *page, u32 min, u32 max,
			     u32 *number)
{
	char wanted[48];

	if (!kstrtou32(page, 0, number) && *number >= min && *number <= max)
		return 0;
	snprintf(wanted, sizeof(wanted), "a number from %u to %u", min, max);
	return srpt_bad_value(place, page, wanted);
}

#define SRPT_NUMBER_ATTRIB(name, min, max)						\
static ssize_t srpt_attrib_##name##_format(const struct srpt_target *target, char *page) \
{											\
	return sysfs_emit(page, "%u\n", target->config.name);				\
}											\
static int srpt_attrib_##name##_parse(const struct srpt_place *place, const char *page,	\
				      struct srpt_config *config)			\
{											\
	return srpt_number_parse(place, page, min, max, &config->name);			\
}											\
SRPT_ATTRIB(name)

SRPT_NUMBER_ATTRIB(srp_max_rdma_size, SZ_64K, SRPT_MAX_TRANSFER_BYTES);
SRPT_NUMBER_ATTRIB(srp_max_rsp_size, 40, 1024);
SRPT_NUMBER_ATTRIB(srp_sq_size, SRPT_MIN_SQ_SIZE, 65535);
SRPT_NUMBER_ATTRIB(queue_depth, SRPT_MIN_CREDITS, 1024);
SRPT_NUMBER_ATTRIB(max_channels, 1, 1024);
SRPT_NUMBER_ATTRIB(peer_timeout_secs, 3, 3600);
SRPT_NUMBER_ATTRIB(use_srq, 0, 1);
SRPT_NUMBER_ATTRIB(generate_node_acls, 0, 1);
SRPT_NUMBER_ATTRIB(demo_mode_write_protect, 0, 1);
SRPT_NUMBER_ATTRIB(cache_dynamic_acls, 0, 1);

static bool srpt_port_item_parse(const char *text, void *item)
{
	return srpt_port_ref_parse(text, item);
}

static int srpt_port_item_format(char *buf, size_t size, const void *item)
{
	return srpt_port_ref_format(buf, size, item);
}

static const struct srpt_list_type srpt_port_list = {
	.empty = "all",
	.wanted = "auto, all, or a list of port GUIDs, GIDs or device:port",
	.item_size = sizeof(struct srpt_port_ref),
	.parse = srpt_port_item_parse,
	.format = srpt_port_item_format,
};

static ssize_t srpt_attrib_ports_format(const struct srpt_target *target, char *page)
{
	const struct srpt_access *access = &target->config.access;

	if (!srpt_target_is_named(target))
		return sysfs_emit(page, "auto\n");
	return srpt_list_show(&srpt_port_list, access->ports, access->nr_ports, page);
}

static int srpt_attrib_ports_parse(const struct srpt_place *place, const char *page,
				   struct srpt_config *config)
{
	struct srpt_access *access = &config->access;
	int count;

	if (sysfs_streq(page, "auto")) {
		access->ports_mode = SRPT_PORTS_AUTO;
		access->nr_ports = 0;
		return 0;
	}
	if (place->target->wwn->guid_named)
		return srpt_bad_value(place, page,
				      "auto: only a target with a name of 32 hex digits can choose its ports");
	count = srpt_list_store(place, &srpt_port_list, page, access->ports);
	if (count < 0)
		return count;
	access->ports_mode = count ? SRPT_PORTS_LISTED : SRPT_PORTS_ALL;
	access->nr_ports = count;
	return 0;
}
SRPT_ATTRIB(ports);

static bool srpt_portal_item_parse(const char *text, void *item)
{
	return srpt_portal_parse(text, item);
}

static int srpt_portal_item_format(char *buf, size_t size, const void *item)
{
	return srpt_portal_format(buf, size, item);
}

static const struct srpt_list_type srpt_portal_list = {
	.empty = "none",
	.wanted = "none, or a list like 192.0.2.1:5555,[2001:db8::1]:5555",
	.item_size = sizeof(struct srpt_portal),
	.parse = srpt_portal_item_parse,
	.format = srpt_portal_item_format,
};

static ssize_t srpt_attrib_portals_format(const struct srpt_target *target, char *page)
{
	const struct srpt_access *access = &target->config.access;

	return srpt_list_show(&srpt_portal_list, access->portals, access->nr_portals, page);
}

static int srpt_attrib_portals_parse(const struct srpt_place *place, const char *page,
				     struct srpt_config *config)
{
	int count = srpt_list_store(place, &srpt_portal_list, page, config->access.portals);

	config->access.nr_portals = max(count, 0);
	return min(count, 0);
}
SRPT_ATTRIB(portals);

/* P_Keys are hex wherever they are seen, with or without the prefix. */
static bool srpt_pkey_item_parse(const char *text, void *item)
{
	return !kstrtou16(text, 16, item) && *(u16 *)item & SRPT_PKEY_MASK;
}

static int srpt_pkey_item_format(char *buf, size_t size, const void *item)
{
	return scnprintf(buf, size, "0x%04x", *(const u16 *)item);
}

static const struct srpt_list_type srpt_pkey_list = {
	.empty = "all",
	.wanted = "all, or a list of P_Keys in hex, like 0xffff,0x8001",
	.item_size = sizeof(u16),
	.parse = srpt_pkey_item_parse,
	.format = srpt_pkey_item_format,
};

static_assert(SRPT_MAX_PKEYS == SRPT_MAX_LIST_ITEMS);

static ssize_t srpt_attrib_pkeys_format(const struct srpt_target *target, char *page)
{
	const struct srpt_pkeys *pkeys = &target->config.access.pkeys;

	return srpt_list_show(&srpt_pkey_list, pkeys->keys, pkeys->count, page);
}

static int srpt_attrib_pkeys_parse(const struct srpt_place *place, const char *page,
				   struct srpt_config *config)
{
	int count = srpt_list_store(place, &srpt_pkey_list, page, config->access.pkeys.keys);

	config->access.pkeys.count = max(count, 0);
	return min(count, 0);
}
SRPT_ATTRIB(pkeys);

static ssize_t srpt_attrib_service_id_format(const struct srpt_target *target, char *page)
{
	if (!target->config.service_id)
		return sysfs_emit(page, "auto\n");
	return sysfs_emit(page, "0x%016llx\n", target->config.service_id);
}

static int srpt_attrib_service_id_parse(const struct srpt_place *place, const char *page,
					struct srpt_config *config)
{
	config->service_id = 0;
	if (sysfs_streq(page, "auto") ||
	    (!kstrtou64(page, 16, &config->service_id) &&
	     srpt_service_id_usable(config->service_id)))
		return 0;
	return srpt_bad_value(place, page,
			      "auto, or 16 hex digits that are not 0 and begin with neither 02 nor 0000000001, which the CMs reserve");
}
SRPT_ATTRIB(service_id);

static ssize_t srpt_attrib_label_format(const struct srpt_target *target, char *page)
{
	return srpt_label_show(target->config.label, page);
}

static int srpt_attrib_label_parse(const struct srpt_place *place, const char *page,
				   struct srpt_config *config)
{
	return srpt_label_store(place, page, config->label);
}
SRPT_ATTRIB(label);

struct configfs_attribute *srpt_tpg_attrib_attrs[] = {
	&srpt_attrib_attr_srp_max_rdma_size,
	&srpt_attrib_attr_srp_max_rsp_size,
	&srpt_attrib_attr_srp_sq_size,
	&srpt_attrib_attr_use_srq,
	&srpt_attrib_attr_ports,
	&srpt_attrib_attr_portals,
	&srpt_attrib_attr_service_id,
	&srpt_attrib_attr_pkeys,
	&srpt_attrib_attr_queue_depth,
	&srpt_attrib_attr_max_channels,
	&srpt_attrib_attr_peer_timeout_secs,
	&srpt_attrib_attr_label,
	&srpt_attrib_attr_generate_node_acls,
	&srpt_attrib_attr_demo_mode_write_protect,
	&srpt_attrib_attr_cache_dynamic_acls,
	NULL,
};

static ssize_t srpt_tpg_state_show(struct config_item *item, char *page)
{
	return srpt_target_show_state(to_srpt_target(to_tpg(item)), page);
}
CONFIGFS_ATTR_RO(srpt_tpg_, state);

static ssize_t srpt_tpg_login_info_show(struct config_item *item, char *page)
{
	return srpt_target_show_login_info(to_srpt_target(to_tpg(item)), page);
}
CONFIGFS_ATTR_RO(srpt_tpg_, login_info);

static ssize_t srpt_tpg_close_session_store(struct config_item *item, const char *page,
					    size_t count)
{
	const struct srpt_place place = { to_srpt_target(to_tpg(item)), NULL, "close_session" };
	const char *wanted = "one of its session numbers in /proc/driver/ib_srpt/sessions";
	struct srpt_session *session;
	bool found = false;
	u64 id;

	if (kstrtou64(page, 10, &id))
		return srpt_bad_value(&place, page, wanted);

	mutex_lock(&srpt_mutex);
	list_for_each_entry(session, &place.target->sessions, target_node) {
		if (session->engines.id == id) {
			srpt_session_close(session, SRPT_CAUSE_NOT_READY);
			found = true;
		}
	}
	mutex_unlock(&srpt_mutex);
	if (found)
		return count;
	srpt_bad_value(&place, page, wanted);
	return -ENOENT;
}
CONFIGFS_ATTR_WO(srpt_tpg_, close_session);

struct configfs_attribute *srpt_tpg_attrs[] = {
	&srpt_tpg_attr_state,
	&srpt_tpg_attr_login_info,
	&srpt_tpg_attr_close_session,
	NULL,
};
