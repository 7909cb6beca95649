// SPDX-License-Identifier: GPL-2.0
/* The files of an ACL directory. */

#include <linux/slab.h>
#include <target/target_core_fabric.h>

#include "srpt.h"
#include "target/acl.h"
#include "configfs/configfs.h"
#include "login/login.h"
#include "login/session.h"

/* The most that one session or channel adds to "info". */
#define SRPT_INFO_BYTES	256

static struct srpt_target *srpt_acl_target(const struct srpt_acl *acl)
{
	return to_srpt_target(acl->se_acl.se_tpg);
}

static struct srpt_place srpt_acl_place(const struct srpt_acl *acl, const char *file)
{
	return (struct srpt_place){ srpt_acl_target(acl), acl->se_acl.initiatorname, file };
}

static int srpt_acl_set(struct srpt_acl *acl, const char *file, const struct srpt_attr *attr,
			const char *page, void *member, size_t size)
{
	const struct srpt_place place = srpt_acl_place(acl, file);
	union srpt_value *value = kzalloc(sizeof(*value), GFP_KERNEL);
	int ret = value ? srpt_value_store(&place, attr, page, value) : -ENOMEM;

	if (!ret && attr->type == SRPT_ATTR_MATCH && value->match == SRPT_MATCH_GUID &&
	    !acl->by_port_id && !acl->peer.is_guid)
		ret = srpt_bad_value(&place, page, "port_id or source: this name holds no GUID");
	if (!ret) {
		mutex_lock(&srpt_mutex);
		memcpy(member, value, size);
		srpt_sessions_follow_acl(srpt_acl_target(acl), acl);
		if (attr->effects & SRPT_REDO_ACLS)
			srpt_login_recheck(srpt_acl_target(acl), false);
		mutex_unlock(&srpt_mutex);
	}
	kfree(value);
	return ret;
}

/* Defines the file attrib/@name, whose value is @member of struct srpt_acl. */
#define SRPT_ACL_ATTRIB(name, type, initial, member, effects)				\
static const struct srpt_attr srpt_attr_##name = SRPT_OTHER_ATTR(name, type, initial, effects); \
static ssize_t srpt_acl_##name##_show(struct config_item *item, char *page)		\
{											\
	struct srpt_acl *acl = to_srpt_acl(attrib_to_nacl(item));			\
											\
	return srpt_value_show(&srpt_attr_##name, &acl->member, page);			\
}											\
static ssize_t srpt_acl_##name##_store(struct config_item *item, const char *page,	\
				       size_t count)					\
{											\
	struct srpt_acl *acl = to_srpt_acl(attrib_to_nacl(item));			\
											\
	return srpt_acl_set(acl, "attrib/" #name, &srpt_attr_##name, page, &acl->member, \
			    sizeof(acl->member)) ?: (ssize_t)count;			\
}											\
CONFIGFS_ATTR(srpt_acl_, name);

#define SRPT_ACL_ATTRIB_ENTRY(name, ...)	&srpt_acl_attr_##name,

SRPT_ACL_ATTRS(SRPT_ACL_ATTRIB)

struct configfs_attribute *srpt_acl_attrib_attrs[] = {
	SRPT_ACL_ATTRS(SRPT_ACL_ATTRIB_ENTRY)
	NULL,
};

static int srpt_info_add_session(const struct srpt_session *session, char *page, int len)
{
	const struct srpt_channel *channel;

	len += sysfs_emit_at(page, len,
			     "LIO Session ID: %llu   SessionType: Normal\nSession State: TARG_SESS_STATE_LOGGED_IN\n",
			     session->engines.id);
	list_for_each_entry(channel, &session->channels, session_node) {
		if (!srpt_channel_is_open(channel) || len + SRPT_INFO_BYTES > PAGE_SIZE)
			continue;
		len += sysfs_emit_at(page, len,
				     "CID: %u  Connection State: TARG_CONN_STATE_%s\n   Address %s %s\n",
				     channel->request.id,
				     channel->state == SRPT_CHANNEL_LIVE ? "LOGGED_IN" : "IN_LOGIN",
				     channel->request.ends.peer,
				     channel->request.origin.rdma_cm ? "RDMA" : "IB");
	}
	return len;
}

/* In the iSCSI fabric's words, which are what rtslib looks for. */
static ssize_t srpt_acl_info_show(struct config_item *item, char *page)
{
	const struct srpt_acl *acl = to_srpt_acl(acl_to_nacl(item));
	const struct srpt_session *session;
	int len = 0;

	mutex_lock(&srpt_mutex);
	list_for_each_entry(session, &srpt_acl_target(acl)->sessions, target_node) {
		if (session->se_acl != &acl->se_acl || !session->nr_open ||
		    len + SRPT_INFO_BYTES > PAGE_SIZE)
			continue;
		if (!len)
			len = sysfs_emit(page, "InitiatorName: %s\nInitiatorAlias: %s\n",
					 acl->se_acl.initiatorname, acl->label);
		len = srpt_info_add_session(session, page, len);
	}
	mutex_unlock(&srpt_mutex);
	return len ?: sysfs_emit(page, "No active SRP session for %s\n", acl->se_acl.initiatorname);
}
CONFIGFS_ATTR_RO(srpt_acl_, info);

static ssize_t srpt_acl_close_sessions_store(struct config_item *item, const char *page,
					     size_t count)
{
	const struct srpt_acl *acl = to_srpt_acl(acl_to_nacl(item));
	const struct srpt_place place = srpt_acl_place(acl, "close_sessions");
	struct srpt_session *session;

	if (!sysfs_streq(page, "1"))
		return srpt_bad_value(&place, page, "1");

	mutex_lock(&srpt_mutex);
	list_for_each_entry(session, &srpt_acl_target(acl)->sessions, target_node)
		if (session->se_acl == &acl->se_acl)
			srpt_session_close(session, SRPT_CAUSE_NOT_READY);
	mutex_unlock(&srpt_mutex);
	return count;
}
CONFIGFS_ATTR_WO(srpt_acl_, close_sessions);

struct configfs_attribute *srpt_acl_attrs[] = {
	&srpt_acl_attr_info,
	&srpt_acl_attr_close_sessions,
	NULL,
};

/* SRP has no authentication, but "targetcli sessions detail" needs the file. */
static ssize_t srpt_acl_authenticate_target_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "0\n");
}
CONFIGFS_ATTR_RO(srpt_acl_, authenticate_target);

struct configfs_attribute *srpt_acl_auth_attrs[] = {
	&srpt_acl_attr_authenticate_target,
	NULL,
};
