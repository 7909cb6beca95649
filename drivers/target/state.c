// SPDX-License-Identifier: GPL-2.0
/*
 * The files "state" and "login_info". Both are worked out when they are read,
 * from the ports and addresses that the machine has at that moment.
 *
 * Asking the adapters and the RDMA CM can be slow and can take RTNL, and anybody
 * may read these files. So srpt_survey_machine() does all of the asking first,
 * and srpt_mutex is held only to match the answers against the target.
 */

#include <linux/slab.h>
#include <net/ipv6.h>
#include <rdma/ib_cache.h>

#include "srpt.h"
#include "hw/traits.h"
#include "login/cm.h"
#include "report/events.h"
#include "target/local_addr.h"
#include "target/target.h"

#define SRPT_LINE_BYTES		192
#define SRPT_DEFAULT_PKEY	0xffff
#define SRPT_PKEY_FULL_MEMBER	0x8000

/* The ports, P_Keys and portals through which a target can be reached. */
struct srpt_routes {
	const struct srpt_target *target;
	char *page;		/* gets a line for each route; NULL to count only */
	size_t len;
	unsigned int nr_usable;
	/* A port that would serve, if it were active and in the right partition. */
	const struct srpt_port *blocked;
};

/* Counts a route, and adds its line for the initiator's add_target if all of it fits. */
static __printf(3, 4) void srpt_routes_add(struct srpt_routes *routes, const struct srpt_port *port,
					   const char *fmt, ...)
{
	struct srpt_port_id id = srpt_target_id(routes->target);
	struct va_format vaf = { .fmt = fmt };
	char limit[32] = "";
	va_list args;

	if (READ_ONCE(port->state) == IB_PORT_ACTIVE)
		routes->nr_usable++;
	else
		routes->blocked = routes->blocked ?: port;

	if (!routes->page || routes->len + SRPT_LINE_BYTES > PAGE_SIZE)
		return;
	/* Unless it is told, Linux asks for IUs that only the default is sure to allow. */
	if (srpt_max_req_size < SRPT_REQ_SIZE_DEFAULT)
		snprintf(limit, sizeof(limit), ",max_it_iu_size=%u", srpt_max_req_size);
	va_start(args, fmt);
	vaf.va = &args;
	routes->len += scnprintf(routes->page + routes->len, SRPT_LINE_BYTES,
				 "id_ext=%016llx,ioc_guid=%016llx,%pV%s\n", id.ext, id.guid, &vaf,
				 limit);
	va_end(args);
}

static void srpt_routes_add_path(struct srpt_routes *routes, const struct srpt_port *port, u16 pkey)
{
	srpt_routes_add(routes, port, "dgid=%016llx%016llx,pkey=%04x,service_id=%016llx",
			port->gid_prefix, port->guid, pkey,
			srpt_target_service_id(routes->target));
}

/* A full member can be reached by every host in its partition, so that is preferred. */
static u16 srpt_port_best_pkey(const struct srpt_port *port)
{
	u16 pkey, limited = 0;
	int i;

	for (i = 0; !ib_get_cached_pkey(srpt_port_ibdev(port), port->num, i, &pkey); i++) {
		if (!(pkey & SRPT_PKEY_MASK))
			continue;
		if (pkey & SRPT_PKEY_FULL_MEMBER)
			return pkey;
		limited = limited ?: pkey;
	}
	return limited ?: SRPT_DEFAULT_PKEY;
}

static void srpt_routes_find_ib(struct srpt_routes *routes, const struct srpt_port *port)
{
	const struct srpt_pkeys *pkeys = &routes->target->config.access.pkeys;
	struct ib_device *ibdev = srpt_port_ibdev(port);
	u16 i, index;

	if (!pkeys->count)
		srpt_routes_add_path(routes, port,
				     srpt_port_best_pkey(port) | SRPT_PKEY_FULL_MEMBER);
	for (i = 0; i < pkeys->count; i++) {
		if (!ib_find_cached_pkey(ibdev, port->num, pkeys->keys[i], &index))
			srpt_routes_add_path(routes, port, pkeys->keys[i] | SRPT_PKEY_FULL_MEMBER);
		else
			routes->blocked = routes->blocked ?: port;
	}
}

static void srpt_routes_add_portal(struct srpt_routes *routes, const struct srpt_local_addr *local,
				   u16 port_number)
{
	const struct srpt_portal portal = { local->addr, port_number };
	char text[SRPT_ADDR_BYTES + 8];
	const struct srpt_port *port;

	srpt_portal_format(text, sizeof(text), &portal);
	list_for_each_entry(port, &srpt_ports, node)
		if (srpt_port_matches(port, &local->port) &&
		    srpt_target_serves(routes->target, port) &&
		    (ipv6_addr_v4mapped(&local->addr) || srpt_speaks_ipv6(srpt_port_ibdev(port))))
			srpt_routes_add(routes, port, "dest=%s", text);
}

/* Adds one route to a local address for each port number on which the target takes logins there. */
static void srpt_routes_find_ip(struct srpt_routes *routes, const struct srpt_local_addr *local)
{
	const struct srpt_access *access = &routes->target->config.access;
	const struct in6_addr *addr = &local->addr;
	/* A link-local address is listed only if a portal names that very address. */
	bool link_local = ipv6_addr_type(addr) & IPV6_ADDR_LINKLOCAL;
	u16 shared = srpt_target_is_named(routes->target) || link_local ? 0 : srpt_rdma_cm_port;
	u16 number;
	u32 i, j;

	for (i = 0; i < access->nr_portals; i++) {
		number = access->portals[i].port;
		for (j = 0; j < i; j++)
			if (srpt_portal_accepts(&access->portals[j], addr, number))
				break;
		if (j == i && number != shared &&
		    srpt_portal_accepts(&access->portals[i], addr, number) &&
		    (!link_local || ipv6_addr_equal(addr, &access->portals[i].addr)))
			srpt_routes_add_portal(routes, local, number);
	}
	if (shared)
		srpt_routes_add_portal(routes, local, shared);
}

static bool srpt_target_has_portal(const struct srpt_target *target)
{
	return target->config.access.nr_portals ||
	       (!srpt_target_is_named(target) && srpt_rdma_cm_port);
}

/* Whether the target takes RDMA CM logins at @addr, on any port number. */
static bool srpt_target_has_address(const struct srpt_target *target, const struct in6_addr *addr)
{
	const struct srpt_access *access = &target->config.access;
	u32 i;

	for (i = 0; i < access->nr_portals; i++)
		if (srpt_portal_accepts(&access->portals[i], addr, access->portals[i].port))
			return true;
	return !srpt_target_is_named(target) && srpt_rdma_cm_port;
}

static bool srpt_any_target_has_address(const struct in6_addr *addr)
{
	const struct srpt_target *target;

	list_for_each_entry(target, &srpt_targets, node)
		if (target->enabled && srpt_target_has_address(target, addr))
			return true;
	return false;
}

/*
 * Updates the ports' states, and finds the RDMA port of each address that the
 * target listens on, or for NULL any enabled one.
 * The caller frees the result, which is NULL if memory is short.
 */
static struct srpt_local_addrs *srpt_survey_machine(const struct srpt_target *target)
{
	struct srpt_local_addrs *addrs = srpt_local_addrs_get();
	struct srpt_local_addr *local;
	unsigned int i, wanted = 0;

	if (!addrs)
		return NULL;
	mutex_lock(&srpt_mutex);
	for (i = 0; i < addrs->count; i++)
		if (target ? srpt_target_has_address(target, &addrs->list[i].addr) :
			     srpt_any_target_has_address(&addrs->list[i].addr))
			addrs->list[wanted++] = addrs->list[i];
	mutex_unlock(&srpt_mutex);
	addrs->count = wanted;

	for (local = addrs->list; local < addrs->list + addrs->count; local++)
		local->located = !srpt_rdma_locate(&local->addr, local->ifindex, &local->port);
	srpt_ports_query();
	return addrs;
}

static void srpt_routes_find(struct srpt_routes *routes, const struct srpt_local_addrs *addrs)
{
	const struct srpt_port *port;
	unsigned int i;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(port, &srpt_ports, node)
		if (srpt_port_is_ib(port) && srpt_target_serves(routes->target, port))
			srpt_routes_find_ib(routes, port);
	for (i = 0; i < addrs->count; i++)
		if (addrs->list[i].located)
			srpt_routes_find_ip(routes, &addrs->list[i]);
}

ssize_t srpt_target_show_login_info(const struct srpt_target *target, char *page)
{
	struct srpt_local_addrs *addrs = srpt_survey_machine(target);
	struct srpt_routes routes = { .target = target, .page = page };

	if (!addrs)
		return -ENOMEM;
	mutex_lock(&srpt_mutex);
	srpt_routes_find(&routes, addrs);
	mutex_unlock(&srpt_mutex);
	kvfree(addrs);
	return routes.len;
}

static ssize_t srpt_show_blocked(const struct srpt_port *port, char *page)
{
	const char *device = srpt_port_device_name(port);

	switch (READ_ONCE(port->state)) {
	case IB_PORT_ACTIVE:
		return sysfs_emit(page,
				  "waiting: for port %s:%u to join a partition in attrib/pkeys\n",
				  device, port->num);
	case IB_PORT_INIT:
	case IB_PORT_ARMED:
		return sysfs_emit(page, "waiting: for a subnet manager to activate port %s:%u\n",
				  device, port->num);
	default:
		return sysfs_emit(page, "waiting: for the link of port %s:%u, which is down\n",
				  device, port->num);
	}
}

static ssize_t srpt_show_waiting(const struct srpt_target *target, char *page)
{
	const struct srpt_access *access = &target->config.access;
	const struct srpt_port *port;
	char text[SRPT_ADDR_BYTES + 8];

	if (list_empty(&srpt_ports))
		return sysfs_emit(page, "waiting: for an RDMA adapter\n");

	list_for_each_entry(port, &srpt_ports, node) {
		if (!srpt_target_serves(target, port))
			continue;
		if (!srpt_target_has_portal(target))
			return sysfs_emit(page,
					  "waiting: for a portal; port %s:%u is not InfiniBand, so set attrib/portals\n",
					  srpt_port_device_name(port), port->num);
		if (!access->nr_portals)
			return sysfs_emit(page, "waiting: for an IP address on port %s:%u\n",
					  srpt_port_device_name(port), port->num);
		srpt_portal_format(text, sizeof(text), &access->portals[0]);
		return sysfs_emit(page,
				  "waiting: for the address of portal %s%s to appear on an RDMA port of this target\n",
				  text, access->nr_portals > 1 ? ", or of another," : "");
	}

	if (srpt_target_is_named(target))
		return sysfs_emit(page, "waiting: for an adapter with a port in attrib/ports\n");
	return sysfs_emit(page, "waiting: for an adapter with port GUID 0x%016llx%s\n",
			  target->wwn->id.guid,
			  target->wwn->guid_named ? "" : "; for a named target, set attrib/ports");
}

static ssize_t srpt_show_state(const struct srpt_target *target,
			       const struct srpt_local_addrs *addrs, char *page)
{
	struct srpt_routes routes = { .target = target };

	if (!target->enabled)
		return sysfs_emit(page, "disabled\n");
	if (target->config.drained)
		return sysfs_emit(page, "drained\n");
	if (target->error)
		return sysfs_emit(page, "failed: %s\n", target->failure);
	srpt_routes_find(&routes, addrs);
	if (routes.nr_usable)
		return sysfs_emit(page, "online\n");
	return routes.blocked ? srpt_show_blocked(routes.blocked, page) :
			      srpt_show_waiting(target, page);
}

ssize_t srpt_target_show_state(const struct srpt_target *target, char *page)
{
	struct srpt_local_addrs *addrs = srpt_survey_machine(target);
	ssize_t len;

	if (!addrs)
		return -ENOMEM;
	mutex_lock(&srpt_mutex);
	len = srpt_show_state(target, addrs, page);
	mutex_unlock(&srpt_mutex);
	kvfree(addrs);
	return len;
}

/* Records an event if @state, which is "WORD" or "WORD: REASON", has another word than the last. */
static void srpt_target_announce(struct srpt_target *target, char *state)
{
	const char *word = strsep(&state, ":\n");

	if (!strcmp(word, target->last_state))
		return;
	strscpy(target->last_state, word, sizeof(target->last_state));
	srpt_event_record(&(struct srpt_event){
		.kind = "target",
		.state = word,
		.target = target->wwn->name,
		.tpg = target->tpg_name,
		.text = state ? strim(state) : NULL,
	});
}

static void srpt_states_work(struct work_struct *work)
{
	struct srpt_local_addrs *addrs = srpt_survey_machine(NULL);
	char *page = (char *)__get_free_page(GFP_KERNEL);
	struct srpt_target *target;

	mutex_lock(&srpt_mutex);
	/* After another change the survey may be out of date, and this work runs again. */
	if (addrs && page && !work_pending(work)) {
		list_for_each_entry(target, &srpt_targets, node) {
			srpt_show_state(target, addrs, page);
			srpt_target_announce(target, page);
		}
	}
	mutex_unlock(&srpt_mutex);
	free_page((unsigned long)page);
	kvfree(addrs);
}

static DECLARE_WORK(srpt_states, srpt_states_work);

/* Only an enabled target's state needs a survey, which cannot be made under srpt_mutex. */
void srpt_states_review(void)
{
	struct srpt_target *target;
	char disabled[] = "disabled";

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(target, &srpt_targets, node) {
		if (target->enabled)
			queue_work(srpt_control_wq, &srpt_states);
		else
			srpt_target_announce(target, disabled);
	}
}

/* No target is left to queue the work again. */
void srpt_states_exit(void)
{
	cancel_work_sync(&srpt_states);
}
