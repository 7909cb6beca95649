// SPDX-License-Identifier: GPL-2.0
/* Finds the logged-in hosts that each of a plan's harms would reach. */
#include "kernel/session.h"
#include "model/roster.h"
#include "plan/harm.h"
#include "util/sys.h"

/* What is known about one of the live backstores or targets. */
struct tally {
	struct strings hosts[NR_HARM_KINDS];
	bool surveyed;			/* the rest is filled in when it is first needed */
	struct strings users;
	char *reservations;		/* LIO's lists of the holder and the registrants */
};

static void add_host(struct strings *hosts, const struct session *session)
{
	__autofree char *host = NULL;

	if (record_is(session->record, "state", "closing"))
		return;
	host = session_host(session);
	if (!strings_has(hosts, host))
		strings_add(hosts, host);
}

static void survey(struct tally *tally, const struct backstore *b, const struct sessions *sessions)
{
	static const char *const files[] = { "res_holder", "res_pr_registered_i_pts" };

	if (tally->surveyed)
		return;
	tally->surveyed = true;
	vec_for_each(session, &sessions->list)
		if (session_uses(session, b->name))
			add_host(&tally->users, session);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		__autofree char *text = sys_read(CORE_DIR "/%s/pr/%s", b->dir, files[i]);

		str_append(&tally->reservations, "%s\n", text ?: "");
	}
}

/* LIO names a registrant after "Node: ", and the holder after "Initiator: ". */
static bool is_registered(const struct tally *tally, const struct acl *acl)
{
	__autofree char *node = xasprintf("Node: %s", acl ? acl->dir : "");
	__autofree char *holder = xasprintf("Initiator: %s", acl ? acl->dir : "");

	return strcasestr(tally->reservations, node) || strcasestr(tally->reservations, holder);
}

/* Without a label, two ports are known to be one machine's only by a GUID or address in common. */
static bool same_machine(const struct session *a, const struct session *b)
{
	const char *peer = record_get(a->record, "peer");
	struct id128 one, other;

	if (a->acl && b->acl && acl_label(a->acl) && str_eq(acl_label(a->acl), acl_label(b->acl)))
		return true;
	return (peer && record_is(b->record, "peer", peer)) ||
	       (id_parse(record_get(a->record, "initiator") ?: "", &one) &&
		id_parse(record_get(b->record, "initiator") ?: "", &other) && one.low == other.low);
}

static bool goes_on_serving(const struct plan *plan, const struct session *session)
{
	if (!session->target || target_is_drained(session->target) ||
	    record_is(session->record, "state", "closing"))
		return false;
	vec_for_each(harm, &plan->harms)
		if (!harm->backstore && harm->target == session->target &&
		    (harm->all_hosts || harm->acl == session->acl))
			return false;
	return true;
}

/* Whether the session's host keeps a path to each disk that it has through this one. */
static bool has_other_paths(const struct plan *plan, const struct sessions *sessions,
			    const struct session *session)
{
	VEC(const struct session *) others = {};
	bool all = true;

	vec_for_each(other, &sessions->list)
		if (same_machine(session, other) && goes_on_serving(plan, other))
			*vec_push(&others) = other;
	vec_for_each(lun, &session->target->luns) {
		bool reached = !session_uses(session, lun->backstore);

		vec_for_each(other, &others)
			reached |= session_uses(*other, lun->backstore);
		all &= reached;
	}
	free(others.item);
	return all;
}

static void count_harm(struct tally *tally, const struct plan *plan, const struct harm *harm,
		       const struct sessions *sessions)
{
	struct strings *hosts = &tally->hosts[harm->kind];

	if (harm->target || !harm->backstore) {
		vec_for_each(session, &sessions->list)
			if (session->target && session->target == harm->target &&
			    (harm->all_hosts || session->acl == harm->acl) &&
			    (harm->kind != HARM_DRAIN || !has_other_paths(plan, sessions, session)))
				add_host(hosts, session);
		return;
	}
	survey(tally, harm->backstore, sessions);
	if (!hosts->count && (harm->kind != HARM_UNRESERVE || is_registered(tally, harm->acl)))
		strings_extend(hosts, &tally->users);
}

/* Takes @tally's lists of hosts, and frees the rest of it. */
static void add_impacts(struct impacts *impacts, struct tally *tally, const char *name)
{
	for (enum harm_kind kind = 0; kind < NR_HARM_KINDS; kind++)
		if (tally->hosts[kind].count)
			*vec_push(impacts) = (struct impact){ kind, xstrdup(name),
							      tally->hosts[kind] };
	strings_free(&tally->users);
	free(tally->reservations);
}

void impacts_find(struct impacts *impacts, const struct plan *plan, const struct model *live)
{
	__autofree struct tally *disks = xzalloc(live->backstores.count * sizeof(*disks));
	__autofree struct tally *targets = xzalloc(live->targets.count * sizeof(*targets));
	struct sessions sessions;

	*impacts = (struct impacts){};
	sessions_read(&sessions, live);
	for (size_t i = 0; sessions.list.count && i < plan->harms.count; i++) {
		const struct harm *harm = &plan->harms.item[i];

		count_harm(harm->backstore ? &disks[harm->backstore - live->backstores.item] :
					     &targets[harm->target - live->targets.item],
			   plan, harm, &sessions);
	}
	sessions_free(&sessions);
	vec_for_each(b, &live->backstores)
		add_impacts(impacts, &disks[b - live->backstores.item], b->name);
	vec_for_each(target, &live->targets) {
		__autofree char *title = target_title(target);

		add_impacts(impacts, &targets[target - live->targets.item], title);
	}
}

bool impact_is_on_target(const struct impact *impact)
{
	return impact->kind == HARM_LOG_OUT || impact->kind == HARM_DRAIN;
}

char *impact_describe(const struct impact *impact)
{
	static const char *const deeds[NR_HARM_KINDS] = {
		[HARM_UNMAP] = "take away",
		[HARM_REBUILD] = "fail I/O while it rebuilds the LUNs of",
		[HARM_SERIAL] = "change the serial of",
		[HARM_ERASE] = "lose the data of",
		[HARM_SHRINK] = "shrink",
		[HARM_PROTECT] = "forbid writing to",
		[HARM_UNPROTECT] = "allow writing to read-only",
		[HARM_UNRESERVE] = "drop a reservation on",
		[HARM_LOG_OUT] = "close sessions of",
		[HARM_DRAIN] = "fail the I/O that has no other path than",
	};
	__autofree char *hosts = strings_join(&impact->hosts, ", ");

	return xasprintf("this would %s %s %s, which is in use by %s", deeds[impact->kind],
			 impact_is_on_target(impact) ? "target" : "disk", impact->name, hosts);
}

void impacts_free(struct impacts *impacts)
{
	vec_for_each(impact, impacts) {
		free(impact->name);
		strings_free(&impact->hosts);
	}
	free(impacts->item);
	*impacts = (struct impacts){};
}
