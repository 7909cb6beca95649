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

static const char *const srpt_match_names[] = {
	[SRPT_MATCH_PORT_ID] = "port_id",
	[SRPT_MATCH_GUID] = "guid",
	[SRPT_MATCH_SOURCE] = "source",
};

static struct srpt_acl *srpt_attrib_to_acl(struct config_item *item)
{
	return to_srpt_acl(attrib_to_nacl(item));
}

static struct srpt_target *srpt_acl_target(const struct srpt_acl *acl)
{
	return to_srpt_target(acl->se_acl.se_tpg);
}

static struct srpt_place srpt_acl_place(const struct srpt_acl *acl, const char *file)
{
	return (struct srpt_place){ srpt_acl_target(acl), acl->se_acl.initiatorname, file };
}

static ssize_t srpt_acl_match_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "%s\n",
			  srpt_match_names[READ_ONCE(srpt_attrib_to_acl(item)->match)]);
}

static ssize_t srpt_acl_match_store(struct config_item *item, const char *page, size_t count)
{
	struct srpt_acl *acl = srpt_attrib_to_acl(item);
	const struct srpt_place place = srpt_acl_place(acl, "attrib/match");
	int match = sysfs_match_string(srpt_match_names, page);

	if (match < 0)
		return srpt_bad_value(&place, page, "port_id, guid or source");
	if (match == SRPT_MATCH_GUID && !acl->by_port_id && !acl->peer.is_guid)
		return srpt_bad_value(&place, page, "port_id or source: this name holds no GUID");

	mutex_lock(&srpt_mutex);
	WRITE_ONCE(acl->match, match);
	srpt_login_recheck(srpt_acl_target(acl), false);
	mutex_unlock(&srpt_mutex);
	return count;
}
CONFIGFS_ATTR(srpt_acl_, match);

static bool srpt_source_item_parse(const char *text, void *item)
{
	return srpt_source_parse(text, item);
}

static int srpt_source_item_format(char *buf, size_t size, const void *item)
{
	return srpt_source_format(buf, size, item);
}

static const struct srpt_list_type srpt_source_list = {
	.empty = "any",
	.wanted = "any, or a list of port GUIDs, GIDs, IP addresses and subnets like 192.0.2.0/24",
	.item_size = sizeof(struct srpt_source),
	.parse = srpt_source_item_parse,
	.format = srpt_source_item_format,
};

static ssize_t srpt_acl_source_show(struct config_item *item, char *page)
{
	const struct srpt_sources *sources = &srpt_attrib_to_acl(item)->sources;
	ssize_t ret;

	mutex_lock(&srpt_mutex);
	ret = srpt_list_show(&srpt_source_list, sources->list, sources->count, page);
	mutex_unlock(&srpt_mutex);
	return ret;
}

static ssize_t srpt_acl_source_store(struct config_item *item, const char *page, size_t count)
{
	struct srpt_acl *acl = srpt_attrib_to_acl(item);
	const struct srpt_place place = srpt_acl_place(acl, "attrib/source");
	struct srpt_sources sources;
	int ret;

	ret = srpt_list_store(&place, &srpt_source_list, page, sources.list);
	if (ret < 0)
		return ret;
	sources.count = ret;

	mutex_lock(&srpt_mutex);
	acl->sources = sources;
	srpt_login_recheck(srpt_acl_target(acl), false);
	mutex_unlock(&srpt_mutex);
	return count;
}
CONFIGFS_ATTR(srpt_acl_, source);

static ssize_t srpt_acl_label_show(struct config_item *item, char *page)
{
	ssize_t ret;

	mutex_lock(&srpt_mutex);
	ret = srpt_label_show(srpt_attrib_to_acl(item)->label, page);
	mutex_unlock(&srpt_mutex);
	return ret;
}

static ssize_t srpt_acl_label_store(struct config_item *item, const char *page, size_t count)
{
	struct srpt_acl *acl = srpt_attrib_to_acl(item);
	const struct srpt_place place = srpt_acl_place(acl, "attrib/label");
	int ret;

	mutex_lock(&srpt_mutex);
	ret = srpt_label_store(&place, page, acl->label);
	mutex_unlock(&srpt_mutex);
	return ret ?: (ssize_t)count;
}
CONFIGFS_ATTR(srpt_acl_, label);

struct configfs_attribute *srpt_acl_attrib_attrs[] = {
	&srpt_acl_attr_match,
	&srpt_acl_attr_source,
	&srpt_acl_attr_label,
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
