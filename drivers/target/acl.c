// SPDX-License-Identifier: GPL-2.0
/* Which ACL, if any, admits a host. Names are compared as numbers. */

#include <net/ipv6.h>
#include <scsi/scsi_proto.h>
#include <target/target_core_backend.h>

#include "srpt.h"
#include "target/acl.h"

/* An ACL that names the host outranks any that matches only its source. */
#define SRPT_RANK_GUID		(SRPT_RANK_SOURCE_GUID + 1)
#define SRPT_RANK_PORT_ID	(SRPT_RANK_SOURCE_GUID + 2)

/*
 * The suffix of a generated ACL's name. It keeps the name apart from any that a
 * directory can have: on mkdir, LIO would take over a generated ACL of the same
 * name and leave all its LUNs mapped. The suffix must have an even length, or LIO
 * cannot make a TransportID from the first 32 digits of the name.
 */
#define SRPT_GENERATED		"-generated"

static_assert(SRPT_ID_BYTES - 1 + sizeof(SRPT_GENERATED) <= SRPT_ADDR_BYTES);

static bool srpt_acl_same_name(const struct srpt_acl *a, const struct srpt_acl *b)
{
	if (a->by_port_id || b->by_port_id)
		return a->by_port_id == b->by_port_id && srpt_port_id_equal(a->id, b->id);
	return a->peer.is_guid == b->peer.is_guid && a->peer.guid == b->peer.guid &&
	       ipv6_addr_equal(&a->peer.addr, &b->peer.addr);
}

/* Reads the name of a new ACL directory. LIO has already put the ACL on its TPG's list. */
int srpt_acl_init(struct srpt_acl *acl, const char *name)
{
	struct se_portal_group *se_tpg = acl->se_acl.se_tpg;
	struct se_node_acl *other;
	int ret = 0;

	lockdep_assert_held(&srpt_mutex);
	acl->by_port_id = srpt_port_id_name_parse(name, &acl->id);
	if (strlen(name) >= SRPT_ADDR_BYTES ||
	    (!acl->by_port_id && !srpt_peer_name_parse(name, &acl->peer))) {
		srpt_cfg_warn("no host could match the ACL \"%.64s\"; name it by initiator port ID (0x and 32 hex digits), port GUID (16 digits) or IP address",
			      name);
		return -EINVAL;
	}

	mutex_lock(&se_tpg->acl_node_mutex);
	list_for_each_entry(other, &se_tpg->acl_node_list, acl_list) {
		if (to_srpt_acl(other)->named && srpt_acl_same_name(to_srpt_acl(other), acl)) {
			srpt_cfg_warn("the ACL %s is another spelling of %s, which exists", name,
				      other->initiatorname);
			ret = -EEXIST;
			break;
		}
	}
	mutex_unlock(&se_tpg->acl_node_mutex);
	acl->named = !ret;
	return ret;
}

static int srpt_acl_source_rank(const struct srpt_acl *acl, const struct srpt_origin *origin)
{
	int rank = 0;
	u32 i;

	for (i = 0; i < acl->sources.count; i++)
		rank = max(rank, srpt_source_rank(&acl->sources.list[i], origin));
	return rank;
}

static int srpt_acl_name_rank(const struct srpt_acl *acl, struct srpt_port_id initiator,
			      const struct srpt_origin *origin)
{
	int rank;

	if (acl->match == SRPT_MATCH_SOURCE)
		return 0;
	if (acl->match == SRPT_MATCH_GUID)
		return initiator.guid == (acl->by_port_id ? acl->id.guid : acl->peer.guid) ?
		       SRPT_RANK_GUID : 0;
	if (acl->by_port_id)
		return srpt_port_id_equal(acl->id, initiator) ? SRPT_RANK_PORT_ID : 0;
	rank = srpt_source_rank(&acl->peer, origin);
	return rank && acl->peer.is_guid ? SRPT_RANK_GUID : rank;
}

/* 0 if the ACL does not admit the host; otherwise its precedence. */
int srpt_acl_rank(const struct srpt_acl *acl, struct srpt_port_id initiator,
		  const struct srpt_origin *origin)
{
	int source_rank = srpt_acl_source_rank(acl, origin);

	if (acl->match == SRPT_MATCH_SOURCE)
		return source_rank;
	if (acl->sources.count && !source_rank)
		return 0;
	return srpt_acl_name_rank(acl, initiator, origin);
}

/* Whether it admits by address alone, and from more than one. */
bool srpt_acl_is_shared(const struct srpt_acl *acl)
{
	const struct srpt_source *first = acl->sources.list;

	return acl->match == SRPT_MATCH_SOURCE &&
	       (acl->sources.count > 1 || (acl->sources.count && !first->is_guid &&
					   first->prefix_len < 8 * sizeof(first->addr)));
}

/* Breaks a tie between equal ranks. Age cannot be used, since a restore does not keep it. */
static bool srpt_acl_precedes(const struct srpt_acl *a, const struct srpt_acl *b,
			      const struct srpt_origin *origin)
{
	int closer = srpt_acl_source_rank(a, origin) - srpt_acl_source_rank(b, origin);

	return closer ? closer > 0 : strcmp(a->se_acl.initiatorname, b->se_acl.initiatorname) < 0;
}

/**
 * srpt_acl_find() - choose the ACL for a login
 * @se_tpg: the target
 * @initiator: the port ID that the host claims
 * @origin: where it comes from
 * @name: gets the name of the ACL that the result is about
 *
 * Return: SRPT_CAUSE_NONE if @name admits the host, SRPT_CAUSE_WRONG_SOURCE if
 * @name is meant for it but does not, or SRPT_CAUSE_NO_ACL with the name that a
 * generated ACL for it would have.
 */
enum srpt_cause srpt_acl_find(struct se_portal_group *se_tpg, struct srpt_port_id initiator,
			      const struct srpt_origin *origin, char name[SRPT_ADDR_BYTES])
{
	const struct srpt_acl *acl, *best = NULL, *near = NULL;
	enum srpt_cause cause = SRPT_CAUSE_NONE;
	int rank, best_rank = 0;

	lockdep_assert_held(&srpt_mutex);
	mutex_lock(&se_tpg->acl_node_mutex);
	list_for_each_entry(acl, &se_tpg->acl_node_list, se_acl.acl_list) {
		if (!acl->named)
			continue;
		rank = srpt_acl_rank(acl, initiator, origin);
		if (rank > best_rank ||
		    (rank && rank == best_rank && srpt_acl_precedes(acl, best, origin))) {
			best = acl;
			best_rank = rank;
		} else if (!rank && (srpt_acl_name_rank(acl, initiator, origin) ||
				     (acl->by_port_id && srpt_port_id_equal(acl->id, initiator)))) {
			near = acl;
		}
	}
	if (best || near)
		strscpy(name, (best ?: near)->se_acl.initiatorname, SRPT_ADDR_BYTES);
	else
		snprintf(name, SRPT_ADDR_BYTES, SRPT_ID_FMT SRPT_GENERATED, initiator.ext,
			 initiator.guid);
	if (!best)
		cause = near ? SRPT_CAUSE_WRONG_SOURCE : SRPT_CAUSE_NO_ACL;
	mutex_unlock(&se_tpg->acl_node_mutex);
	return cause;
}

static void srpt_acl_protect(struct se_node_acl *se_acl, bool read_only)
{
	struct se_dev_entry *entry;
	struct se_device *dev;

	mutex_lock(&se_acl->lun_entry_mutex);
	hlist_for_each_entry(entry, &se_acl->lun_entry_hlist, link) {
		/* LIO removes this entry, under the same mutex, before the LUN loses its device. */
		dev = rcu_dereference_protected(entry->se_lun->lun_se_dev,
						lockdep_is_held(&se_acl->lun_entry_mutex));
		entry->lun_access_ro = read_only &&
				       dev->transport->get_device_type(dev) == TYPE_DISK;
	}
	mutex_unlock(&se_acl->lun_entry_mutex);
}

/* Applies a change of demo_mode_write_protect. LIO reads it only when it maps a LUN. */
void srpt_acl_protect_generated(struct se_portal_group *se_tpg, bool read_only)
{
	struct se_node_acl *se_acl;

	lockdep_assert_held(&srpt_mutex);
	mutex_lock(&se_tpg->acl_node_mutex);
	list_for_each_entry(se_acl, &se_tpg->acl_node_list, acl_list)
		if (se_acl->dynamic_node_acl)
			srpt_acl_protect(se_acl, read_only);
	mutex_unlock(&se_tpg->acl_node_mutex);
}

/* Limits the generated ACLs that outlast their sessions, since a host can invent any ID. */
bool srpt_acl_cache_has_room(struct se_portal_group *se_tpg)
{
	const struct se_node_acl *se_acl;
	unsigned int count = 0;

	lockdep_assert_held(&se_tpg->acl_node_mutex);
	list_for_each_entry(se_acl, &se_tpg->acl_node_list, acl_list)
		count += se_acl->dynamic_node_acl;
	return count <= READ_ONCE(srpt_max_channels);
}

/* Whether rmdir has begun on an ACL that the caller holds a reference to. */
bool srpt_acl_removed(struct se_node_acl *se_acl)
{
	bool removed;

	mutex_lock(&se_acl->se_tpg->acl_node_mutex);
	removed = list_empty(&se_acl->acl_list);
	mutex_unlock(&se_acl->se_tpg->acl_node_mutex);
	return removed;
}
