// SPDX-License-Identifier: GPL-2.0
/* A target's identity, and the ports and portals through which it can be reached. */

#include <linux/ctype.h>

#include "srpt.h"
#include "target/target.h"

#define SRPT_DEFAULT_GID_PREFIX		0xfe80000000000000ULL

LIST_HEAD(srpt_targets);
u16 srpt_rdma_cm_port;

int srpt_wwn_init(struct srpt_wwn *wwn, const char *name)
{
	wwn->guid_named = srpt_guid_name_parse(name, &wwn->id.guid);
	if (!wwn->guid_named && !srpt_port_id_name_parse(name, &wwn->id))
		return -EINVAL;
	strscpy(wwn->name, name, sizeof(wwn->name));
	wwn->lio_name_fixed = !wwn->guid_named;
	snprintf(wwn->lio_name, sizeof(wwn->lio_name), SRPT_ID_FMT,
		 wwn->guid_named ? SRPT_DEFAULT_GID_PREFIX : wwn->id.ext, wwn->id.guid);
	return 0;
}

#define SRPT_CONFIG_DEFAULT(name, initial, ...)	config->name = (initial);

void srpt_target_init(struct srpt_target *target, struct srpt_wwn *wwn, const char *tpg_name)
{
	struct srpt_config *config = &target->config;
	char *c;

	target->wwn = wwn;
	strscpy(target->last_state, "disabled", sizeof(target->last_state));
	INIT_LIST_HEAD(&target->sessions);
	INIT_LIST_HEAD(&target->capacities);
	/* Any name is allowed, but this copy goes into lists that spaces separate. */
	strscpy(target->tpg_name, tpg_name, sizeof(target->tpg_name));
	for (c = target->tpg_name; *c; c++)
		if (!isascii(*c) || !isgraph(*c))
			*c = '?';

	SRPT_TARGET_ATTRS(SRPT_CONFIG_DEFAULT, SRPT_CONFIG_OTHER);
}

struct srpt_port_id srpt_target_id(const struct srpt_target *target)
{
	if (srpt_target_is_named(target))
		return target->wwn->id;
	return (struct srpt_port_id){ srpt_service_guid, srpt_service_guid };
}

u64 srpt_target_service_id(const struct srpt_target *target)
{
	u64 service_id = target->config.service_id ?: srpt_target_id(target).ext;

	return srpt_service_id_usable(service_id) ? service_id : service_id | BIT_ULL(63);
}

bool srpt_target_serves(const struct srpt_target *target, const struct srpt_port *port)
{
	const struct srpt_access *access = &target->config.access;
	u32 i;

	if (access->ports_mode == SRPT_PORTS_AUTO) {
		struct srpt_port_ref own = {
			.gid_prefix = target->wwn->id.ext,
			.guid = target->wwn->id.guid,
		};

		return srpt_port_matches(port, &own);
	}
	for (i = 0; i < access->nr_ports; i++)
		if (srpt_port_matches(port, &access->ports[i]))
			return true;
	return access->ports_mode == SRPT_PORTS_ALL;
}

/* Whether the target takes RDMA CM logins at this local address. */
bool srpt_target_listens(const struct srpt_target *target, const struct in6_addr *addr, u16 port)
{
	const struct srpt_access *access = &target->config.access;
	u32 i;

	for (i = 0; i < access->nr_portals; i++)
		if (srpt_portal_accepts(&access->portals[i], addr, port))
			return true;
	return !srpt_target_is_named(target) && port == srpt_rdma_cm_port;
}

enum srpt_cause srpt_target_reachable(const struct srpt_target *target,
				      const struct srpt_port *port,
				      const struct srpt_origin *origin)
{
	if (!srpt_target_serves(target, port))
		return SRPT_CAUSE_WRONG_PORT;
	if (origin->rdma_cm && !srpt_target_listens(target, &origin->local_ip, origin->local_port))
		return SRPT_CAUSE_WRONG_PORT;
	if (origin->has_path && srpt_port_is_ib(port) &&
	    !srpt_pkeys_contain(&target->config.access.pkeys, origin->pkey))
		return SRPT_CAUSE_WRONG_PARTITION;
	return SRPT_CAUSE_NONE;
}

/* Whether @target is the first named target with its ioc_guid. */
static bool srpt_target_first_of_controller(const struct srpt_target *target)
{
	const struct srpt_target *other = target;

	list_for_each_entry_continue_reverse(other, &srpt_targets, node)
		if (srpt_target_is_named(other) && other->wwn->id.guid == target->wwn->id.guid)
			return false;
	return true;
}

/*
 * Device Management must be able to list every named target. They are counted
 * over all ports, so that the answer does not depend on the hardware of the day.
 */
int srpt_target_check_limits(const struct srpt_target *target)
{
	unsigned int entries = 0, controllers = 0;
	const struct srpt_target *other;

	list_for_each_entry(other, &srpt_targets, node) {
		if (!srpt_target_is_named(other))
			continue;
		entries += other->wwn->id.guid == target->wwn->id.guid;
		controllers += srpt_target_first_of_controller(other);
	}
	if (entries > SRPT_DM_MAX_ENTRIES)
		srpt_cfg_warn("%s: ioc_guid 0x%016llx has %u targets, the most that discovery can list; use another ioc_guid",
			      target->wwn->name, target->wwn->id.guid, SRPT_DM_MAX_ENTRIES);
	else if (controllers > SRPT_MAX_CONTROLLERS)
		srpt_cfg_warn("%s: %u ioc_guids are in use, the most that discovery can list; use one of them, with another id_ext",
			      target->wwn->name, SRPT_MAX_CONTROLLERS);
	else
		return 0;
	return -ENOSPC;
}
