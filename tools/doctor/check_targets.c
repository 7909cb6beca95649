// SPDX-License-Identifier: GPL-2.0
/* Checks for targets that nobody can use, and for sessions that see no disk. */
#include "cmd/access.h"
#include "doctor.h"

static void check_state(const struct machine *machine, const struct target *target,
			const char *title, const char *operand)
{
	struct finding *finding;

	if (!target->enabled) {
		finding = report_add(machine->report, LEVEL_WARNING, "target-disabled",
				     "target %s is disabled", title);
		say_evidence(finding, "Its enable file reads 0.");
		say_next(finding, "Enable it, unless it is meant to refuse logins.");
		say_command(finding, "srptctl target enable %s", operand);
	} else if (target_is_drained(target)) {
		finding = report_add(machine->report, LEVEL_WARNING, "target-drained",
				     "target %s is drained", title);
		say_evidence(finding, "Its hosts stay logged in, but it takes no I/O.");
		say_next(finding, "Resume it once the maintenance is over.");
		say_command(finding, "srptctl target resume %s", operand);
	} else if (target->state && !str_eq(target->state, "online")) {
		finding = report_add(machine->report, LEVEL_ERROR, "target-offline",
				     "target %s is not online", title);
		say_evidence(finding, "Its state is \"%s\".", target->state);
		say_next(finding, "Supply what it lacks, and it comes online by itself; or change its ports or portals with 'srptctl target set'.");
	}
}

static void check_acl(const struct machine *machine, const struct target *target,
		      const struct acl *acl, const char *title)
{
	const char *sources = attrs_get(&acl->attrs, "source");
	__autofree char *name = acl_title(acl);
	struct finding *finding;
	struct host host;

	if (!sources && str_eq(attrs_get(&acl->attrs, "match"), "source")) {
		finding = report_add(machine->report, LEVEL_WARNING, "acl-admits-nobody",
				     "host %s of target %s can never log in", name, title);
		say_evidence(finding, "Its ACL matches by source, and lists none.");
		say_next(finding, "Give it one with 'srptctl acl set TARGET HOST source=...'.");
	} else if (acl_to_host(acl, &host) && host.kind == HOST_SUBNET &&
		   !target_has_portal(&machine->live, target)) {
		finding = report_add(machine->report, LEVEL_WARNING, "acl-admits-nobody",
				     "host %s of target %s can never log in", name, title);
		say_evidence(finding, "It is allowed by IP address, and the target has no portal.");
		say_next(finding, "Allow it by its port GUID, or give the target a portal.");
	}
}

static void check_target(const struct machine *machine, const struct target *target)
{
	__autofree char *operand = target_operand(&machine->live, target);
	__autofree char *title = target_title(target);
	struct finding *finding;

	check_state(machine, target, title, operand);
	if (!target->luns.count) {
		finding = report_add(machine->report, LEVEL_WARNING, "no-luns",
				     "target %s has no LUNs", title);
		say_evidence(finding, "Its lun folder is empty, so a login shows no disk.");
		say_next(finding, "Add one with 'srptctl lun add %s BACKSTORE'.", operand);
	}
	if (!target->acls.count && !target_is_open(target)) {
		finding = report_add(machine->report, LEVEL_WARNING, "no-acls",
				     "target %s allows no host", title);
		say_evidence(finding, "It has no ACL, and generate_node_acls is off.");
		say_next(finding, "Allow one with 'srptctl acl add %s HOST'.", operand);
	}
	vec_for_each(acl, &target->acls)
		check_acl(machine, target, acl, title);
}

static void check_session(const struct machine *machine, const struct session *session)
{
	__autofree char *operand = target_operand(&machine->live, session->target);
	__autofree char *title = target_title(session->target);
	__autofree char *host = session_host(session);
	struct finding *finding;

	finding = report_add(machine->report, LEVEL_WARNING, "session-no-luns",
			     "host %s is logged in to target %s, and sees no disk", host, title);
	say_evidence(finding, "Session %s has no LUN mapped.",
		     record_get(session->record, "session") ?: "-");
	say_next(finding, "Give it a LUN with 'srptctl lun map', then run rescan-scsi-bus.sh on the initiator.");
	/* A disk that another host has to itself is never suggested. */
	vec_for_each(lun, &session->target->luns) {
		__autofree char *word = lun_operand(lun);

		if (session->acl &&
		    everyone_has(&machine->live, session->target, session->acl, lun, true))
			say_command(finding, "srptctl lun map %s %s %s", operand, session->acl->id,
				    word);
	}
}

void check_targets(const struct machine *machine)
{
	struct finding *finding;

	if (machine->live.driver == DRIVER_OURS && !machine->live.targets.count) {
		finding = report_add(machine->report, LEVEL_WARNING, "no-targets",
				     "no target is configured");
		say_evidence(finding, "The driver is loaded, and its configfs folder has no target.");
		say_next(finding, "Run 'srptctl apply' for the saved configuration, or 'srptctl export DEVICE --allow HOST'.");
	}
	vec_for_each(target, &machine->live.targets)
		check_target(machine, target);
	vec_for_each(session, &machine->sessions.list)
		if (session->target && record_is(session->record, "state", "live") &&
		    !record_u64(session->record, "luns"))
			check_session(machine, session);
}
