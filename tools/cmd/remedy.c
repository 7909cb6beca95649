// SPDX-License-Identifier: GPL-2.0
/* Chooses the command that would fix a failed login or a lost channel. */
#include <inttypes.h>

#include "cmd/access.h"
#include "cmd/remedy.h"
#include "cmd/show.h"
#include "cmd/target_query.h"
#include "output.h"
#include "srpt_causes.h"
#include "util/sys.h"

#define PARAMETERS_DIR	"/sys/module/ib_srpt/parameters"

struct incident {
	const struct record *record;
	const struct model *live;
	const struct target *target;
	const char *operand;		/* the word that names @target in a command */
	struct remedy *remedy;
};

static __printf(3, 4) void offer(const struct incident *incident, const char *effect,
				 const char *fmt, ...)
{
	va_list ap;

	incident->remedy->effect = xstrdup(effect);
	va_start(ap, fmt);
	incident->remedy->command = xvasprintf(fmt, ap);
	va_end(ap);
}

static const char *detail(const struct incident *incident, const char *key)
{
	return record_get(incident->record, key) ?: "";
}

static bool list_has(const char *list, const char *item)
{
	struct strings items = {};
	bool found;

	strings_split(&items, list ?: "", ",");
	found = strings_has(&items, item);
	strings_free(&items);
	return found;
}

/* Ends the effect of a command that lets a host in through an existing ACL. */
static void name_luns(const struct incident *incident, const struct acl *acl)
{
	__autofree char *luns = show_mappings(incident->target, acl);

	str_append(&incident->remedy->effect, ", to %s%s", luns ? "the LUNs " : "no LUN yet",
		   luns ?: "");
}

/*
 * The command names each LUN, so that it gives no other if it is run later. It names
 * any only if all hosts share them all, since nobody can know whose this one is.
 */
static void add_acl(const struct incident *incident, const struct host *host)
{
	const struct target *target = incident->target;
	__autofree char *text = host_format(host);
	__autofree char *options = NULL;

	if (everyone_has_all(incident->live, target, NULL, true)) {
		vec_for_each(lun, &target->luns) {
			__autofree char *word = lun_operand(lun);

			str_append(&options, " --lun %s", word);
		}
	}
	offer(incident, options ?
	      "gives this host the LUNs that it names, as every other host has them" :
	      "lets this host log in, without a LUN; give it its own with 'srptctl lun map'",
	      "srptctl acl add %s %s%s", incident->operand, text, options ?: " --unmapped");
}

/*
 * The host is allowed by its GUID, since srp_daemon gives it another extension
 * for each target port.  An ACL made from the GUID by hand has the very name
 * that this one needs, and lacks only the wider match.
 */
static void admit_host(const struct incident *incident)
{
	const char *initiator = detail(incident, "initiator");
	struct host host, other;
	const struct acl *same_name;
	struct id128 id;

	if (!id_parse(initiator, &id))
		return;
	host = (struct host){ .kind = HOST_GUID, .id.low = id.low };
	same_name = acl_find_host(incident->target, &host);
	incident->remedy->fixed = target_is_open(incident->target);
	vec_for_each(acl, &incident->target->acls)
		if (acl_to_host(acl, &other) &&
		    host_covers(&other, initiator, detail(incident, "peer")))
			incident->remedy->fixed = true;
	if (incident->remedy->fixed)
		return;

	if (same_name && !attrs_get(&same_name->attrs, "match")) {
		offer(incident, "lets this host's ACL admit it with any extension",
		      "srptctl acl set %s %s match=guid", incident->operand, same_name->id);
		name_luns(incident, same_name);
		return;
	}
	if (same_name || !id.low)
		host = (struct host){ .kind = HOST_PORT_ID, .id = id };
	add_acl(incident, &host);
}

static void allow_source(const struct incident *incident)
{
	__autofree char *peer = source_item_parse(detail(incident, "peer"));

	vec_for_each(acl, &incident->target->acls) {
		const char *sources = attrs_get(&acl->attrs, "source");

		if (!peer || !record_is(incident->record, "acl", acl->dir))
			continue;
		if (sources ? list_has(sources, peer) :
			      !str_eq(attrs_get(&acl->attrs, "match"), "source"))
			incident->remedy->fixed = true;
		else
			offer(incident, "lets the ACL admit its host from there too",
			      "srptctl acl set %s %s source=%s%s%s", incident->operand, acl->id,
			      sources ?: "", sources ? "," : "", peer);
		if (incident->remedy->command)
			name_luns(incident, acl);
		return;
	}
}

static void enable_target(const struct incident *incident)
{
	if (incident->target->enabled)
		incident->remedy->fixed = true;
	else
		offer(incident, "lets its hosts log in", "srptctl target enable %s",
		      incident->operand);
}

static void add_partition(const struct incident *incident)
{
	const char *pkeys = attrs_get(&incident->target->attrs, "pkeys");
	uint64_t pkey = record_u64(incident->record, "got");
	__autofree char *full = xasprintf("0x%04" PRIx64, pkey | PKEY_FULL);
	__autofree char *limited = xasprintf("0x%04" PRIx64, pkey & ~PKEY_FULL);

	if (!pkeys || list_has(pkeys, full) || list_has(pkeys, limited))
		incident->remedy->fixed = true;
	else
		offer(incident, "serves the target in that partition too",
		      "srptctl target set %s pkeys=%s,%s", incident->operand, pkeys, full);
}

static void show_logins(const struct incident *incident)
{
	offer(incident, "prints what to type on the initiator instead", "srptctl target login%s%s",
	      incident->operand ? " " : "", incident->operand ?: "");
}

static void add_port(const struct incident *incident)
{
	const char *listed = attrs_get(&incident->target->attrs, "ports");
	struct rdma_ports ports = {};

	rdma_ports_read(&ports);
	vec_for_each(port, &ports)
		if (listed && str_eq(port->name, detail(incident, "port")) &&
		    !target_serves(incident->target, port))
			offer(incident, "serves the target on that port too",
			      "srptctl target set %s ports=%s,0x%016" PRIx64, incident->operand,
			      listed, port->guid);
	rdma_ports_free(&ports);
	if (!incident->remedy->command)
		show_logins(incident);
}

static void raise_host_limit(const struct incident *incident)
{
	uint64_t most = attr_find(target_attrs, "max_channels")->max;
	uint64_t limit = strtoull(target_setting(incident->target, "max_channels"), NULL, 10);

	if (limit > record_u64(incident->record, "expected"))
		incident->remedy->fixed = true;
	else if (limit < most)
		offer(incident, "allows each host more channels",
		      "srptctl target set %s max_channels=%" PRIu64, incident->operand,
		      2 * limit < most ? 2 * limit : most);
}

static uint64_t read_parameter(const char *name)
{
	__autofree char *text = sys_read(PARAMETERS_DIR "/%s", name);

	return text ? strtoull(text, NULL, 10) : 0;
}

static void raise_total_limit(const struct incident *incident)
{
	uint64_t limit = record_u64(incident->record, "expected");

	if (read_parameter("srpt_max_channels") > limit)
		incident->remedy->fixed = true;
	else
		offer(incident, "allows more channels, until the module is unloaded",
		      "echo %" PRIu64 " > " PARAMETERS_DIR "/srpt_max_channels",
		      limit ? 2 * limit : 1);
}

static void raise_iu_limit(const struct incident *incident)
{
	uint64_t wanted = record_u64(incident->record, "got");

	/* Below the default, the printed login lines have the limit in them. */
	if (read_parameter("srp_max_req_size") < SRPT_REQ_SIZE_DEFAULT)
		show_logins(incident);
	/* The module would refuse to load with more. */
	else if (wanted <= SRPT_REQ_SIZE_MAX)
		offer(incident, "takes effect when the module is next loaded",
		      "echo options ib_srpt srp_max_req_size=%" PRIu64 " >> /etc/modprobe.d/ib_srpt.conf",
		      wanted);
}

static void shorten_queues(const struct incident *incident)
{
	uint64_t depth = strtoull(target_setting(incident->target, "queue_depth"), NULL, 10);

	if (depth / 2 >= attr_find(target_attrs, "queue_depth")->min)
		offer(incident, "halves the memory that a new channel needs",
		      "srptctl target set %s queue_depth=%" PRIu64, incident->operand, depth / 2);
}

static void check_path(const struct incident *incident)
{
	__autofree char *peer = shell_word(detail(incident, "peer"));

	offer(incident, "checks the path to that host", "srptctl doctor %s", peer);
}

static void log_messages(const struct incident *incident)
{
	offer(incident, "logs each field of the next attempt", "srptctl debug on cm");
}

static void show_sessions(const struct incident *incident)
{
	offer(incident, "shows who has these port IDs now", "srptctl sessions");
}

static void show_backstores(const struct incident *incident)
{
	offer(incident, "shows which devices to check", "srptctl backstore list");
}

/* A cause that is not listed here goes away by itself, or can only be fixed on the initiator. */
static const struct {
	enum srpt_cause cause;
	void (*find)(const struct incident *incident);
	bool needs_target;
} remedies[] = {
	{ SRPT_CAUSE_NO_ACL, admit_host, true },
	{ SRPT_CAUSE_WRONG_SOURCE, allow_source, true },
	{ SRPT_CAUSE_DISABLED, enable_target, true },
	{ SRPT_CAUSE_WRONG_PARTITION, add_partition, true },
	{ SRPT_CAUSE_WRONG_PORT, add_port, true },
	{ SRPT_CAUSE_HOST_CHANNEL_LIMIT, raise_host_limit, true },
	{ SRPT_CAUSE_NO_RESOURCES, shorten_queues, true },
	{ SRPT_CAUSE_UNKNOWN_TARGET, show_logins, false },
	{ SRPT_CAUSE_CHANNEL_LIMIT, raise_total_limit, false },
	{ SRPT_CAUSE_IU_TOO_LARGE, raise_iu_limit, false },
	{ SRPT_CAUSE_SHORT_REQUEST, log_messages, false },
	{ SRPT_CAUSE_BAD_OPCODE, log_messages, false },
	{ SRPT_CAUSE_BAD_ACTION, log_messages, false },
	{ SRPT_CAUSE_IU_TOO_SMALL, log_messages, false },
	{ SRPT_CAUSE_NO_READ_RESOURCES, log_messages, false },
	{ SRPT_CAUSE_REP_REJECTED, log_messages, false },
	{ SRPT_CAUSE_SUPERSEDED, show_sessions, false },
	{ SRPT_CAUSE_OLD_CHANNELS_BUSY, show_backstores, false },
	{ SRPT_CAUSE_REP_TIMEOUT, check_path, false },
	{ SRPT_CAUSE_TRANSPORT_ERROR, check_path, false },
	{ SRPT_CAUSE_PEER_TIMEOUT, check_path, false },
};

void remedy_find(struct remedy *remedy, const struct record *record, const struct model *live)
{
	struct incident incident = { .record = record, .live = live, .remedy = remedy };
	__autofree char *dir = xasprintf("%s/%s", detail(&incident, "target"),
					 detail(&incident, "tpg"));
	__autofree char *operand = NULL;

	vec_for_each(target, &live->targets)
		if (str_eq(target->dir, dir))
			incident.target = target;
	if (incident.target)
		operand = target_operand(live, incident.target);
	incident.operand = operand;
	*remedy = (struct remedy){ .target = incident.target };
	for (size_t i = 0; i < ARRAY_SIZE(remedies); i++)
		if (record_is(record, "cause", srpt_causes[remedies[i].cause].key) &&
		    (incident.target || !remedies[i].needs_target))
			remedies[i].find(&incident);
}

void remedy_free(struct remedy *remedy)
{
	free(remedy->command);
	free(remedy->effect);
}
