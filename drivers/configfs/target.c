// SPDX-License-Identifier: GPL-2.0
/* The files of a TPG directory. A write that is refused changes nothing. */

#include <linux/slab.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "target/acl.h"
#include "configfs/configfs.h"
#include "login/capacity.h"
#include "login/login.h"
#include "target/reconcile.h"
#include "login/session.h"

/* Opens the listeners that a changed target needs, or logs why it cannot have the change. */
static int srpt_target_try_change(struct srpt_target *target, const struct srpt_place *place,
				  const char *page, bool was_named)
{
	int ret;

	if (!was_named && srpt_target_is_named(target)) {
		if (target->wwn->guid_named)
			return srpt_bad_value(place, page,
					      "auto: only a target with a name of 32 hex digits can choose its ports");
		ret = srpt_target_check_limits(target);
		if (ret)
			return ret;
	}
	/* A target that lacks a listener already must stay free to change. */
	if (target->error)
		return 0;
	ret = srpt_target_listen(target);
	if (ret)
		srpt_cfg_warn("%s/%s/%s: %s; choose another", target->wwn->name, target->tpg_name,
			      place->file, target->failure);
	return ret;
}

/* Sets an attribute that is read only under srpt_mutex, so it can be tried in place. */
static int srpt_target_set_other(struct srpt_target *target, const struct srpt_place *place,
				 const struct srpt_attr *attr, const char *page, void *value,
				 size_t size)
{
	bool was_named = srpt_target_is_named(target);
	void *old = kmemdup(value, size, GFP_KERNEL);
	bool try;
	int ret;

	if (!old)
		return -ENOMEM;
	ret = srpt_value_store(place, attr, page, value);
	try = !ret && attr->effects & SRPT_REDO_LISTENERS;
	if (try)
		ret = srpt_target_try_change(target, place, page, was_named);
	if (ret)
		memcpy(value, old, size);
	/* This closes the listeners that the old value, or the refused one, has left over. */
	if (try)
		srpt_reconcile();
	kfree(old);
	return ret;
}

/* LIO and the channels read numbers without srpt_mutex, so they must never see a bad one. */
static int srpt_target_set_number(const struct srpt_place *place, const struct srpt_attr *attr,
				  const char *page, u32 *value)
{
	u32 number;
	int ret = srpt_value_store(place, attr, page, &number);

	if (!ret)
		WRITE_ONCE(*value, number);
	return ret;
}

static void srpt_target_redo(struct srpt_target *target, unsigned int effects)
{
	if (effects & SRPT_REDO_DISCOVERY && target->enabled)
		srpt_reconcile_discovery();
	if (effects & SRPT_REDO_PROTECTION)
		srpt_acl_protect_generated(&target->se_tpg, target->config.demo_mode_write_protect);
	if (effects & (SRPT_REDO_PATHS | SRPT_REDO_ACLS))
		srpt_login_recheck(target, effects & SRPT_REDO_PATHS);
}

static int srpt_target_set(struct srpt_target *target, const char *file,
			   const struct srpt_attr *attr, const char *page, void *value, size_t size)
{
	const struct srpt_place place = { .target = target, .file = file };
	int ret;

	mutex_lock(&srpt_mutex);
	if (attr->type == SRPT_ATTR_NUMBER)
		ret = srpt_target_set_number(&place, attr, page, value);
	else
		ret = srpt_target_set_other(target, &place, attr, page, value, size);
	if (!ret)
		srpt_target_redo(target, attr->effects);
	mutex_unlock(&srpt_mutex);
	return ret;
}

/* Defines the file attrib/@name, whose value is @member of struct srpt_config. */
#define SRPT_ATTRIB(name, member, description)						\
static const struct srpt_attr srpt_attr_##name = description;				\
static ssize_t srpt_attrib_##name##_show(struct config_item *item, char *page)		\
{											\
	struct srpt_target *target = to_srpt_target(attrib_to_tpg(item));		\
											\
	return srpt_value_show(&srpt_attr_##name, &target->config.member, page);	\
}											\
static ssize_t srpt_attrib_##name##_store(struct config_item *item, const char *page,	\
					  size_t count)					\
{											\
	struct srpt_target *target = to_srpt_target(attrib_to_tpg(item));		\
											\
	return srpt_target_set(target, "attrib/" #name, &srpt_attr_##name, page,	\
			       &target->config.member, sizeof(target->config.member)) ?: \
	       (ssize_t)count;								\
}											\
CONFIGFS_ATTR(srpt_attrib_, name)

#define SRPT_NUMBER_ATTRIB(name, initial, min, max, effects) \
	SRPT_ATTRIB(name, name, SRPT_NUMBER_ATTR(name, initial, min, max, effects));
#define SRPT_OTHER_ATTRIB(name, type, initial, member, effects) \
	SRPT_ATTRIB(name, member, SRPT_OTHER_ATTR(name, type, initial, effects));
#define SRPT_ATTRIB_ENTRY(name, ...)	&srpt_attrib_attr_##name,

SRPT_TARGET_ATTRS(SRPT_NUMBER_ATTRIB, SRPT_OTHER_ATTRIB)

struct configfs_attribute *srpt_tpg_attrib_attrs[] = {
	SRPT_TARGET_ATTRS(SRPT_ATTRIB_ENTRY, SRPT_ATTRIB_ENTRY)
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

static ssize_t srpt_tpg_resized_luns_show(struct config_item *item, char *page)
{
	return srpt_capacity_show_resized(to_srpt_target(to_tpg(item)), page);
}

static ssize_t srpt_tpg_resized_luns_store(struct config_item *item, const char *page,
					   size_t count)
{
	struct srpt_target *target = to_srpt_target(to_tpg(item));
	const struct srpt_place place = { target, NULL, "resized_luns" };
	u64 lun;
	int ret = kstrtou64(page, 10, &lun) ?: srpt_capacity_announce(target, lun);

	if (ret && ret != -ENOMEM)
		return srpt_bad_value(&place, page, "the number of one of its LUNs");
	return ret ?: (ssize_t)count;
}
CONFIGFS_ATTR(srpt_tpg_, resized_luns);

struct configfs_attribute *srpt_tpg_attrs[] = {
	&srpt_tpg_attr_state,
	&srpt_tpg_attr_login_info,
	&srpt_tpg_attr_close_session,
	&srpt_tpg_attr_resized_luns,
	SRPT_TPG_ENABLE_ATTR,	/* last, since it may be NULL */
	NULL,
};
