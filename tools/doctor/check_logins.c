// SPDX-License-Identifier: GPL-2.0
/* Checks for failed logins, both in the driver's journal and among those that the CM refused. */
#include <inttypes.h>
#include <time.h>

#include "cmd/remedy.h"
#include "doctor.h"

#define RECENT_SECONDS	600

static bool same(const struct record *a, const struct record *b, const char *key)
{
	return str_eq(record_get(a, key), record_get(b, key));
}

static bool logged_in_since(const struct machine *machine, const struct record *record)
{
	vec_for_each(session, &machine->sessions.records)
		if (same(session, record, "initiator") && same(session, record, "port") &&
		    (same(session, record, "target") || !record_get(record, "target")) &&
		    time(NULL) - record_u64(session, "age_s") + 1 >= record_u64(record, "time"))
			return true;
	return false;
}

static void check_record(const struct machine *machine, const struct record *record)
{
	bool lost = record_is(record, "event", "lost");
	struct finding *finding;
	struct remedy remedy;

	if (record_u64(record, "time") + RECENT_SECONDS < (uint64_t)time(NULL) ||
	    (!lost && logged_in_since(machine, record)))
		return;
	remedy_find(&remedy, record, &machine->live);
	if (!remedy.fixed && (remedy.target || !record_get(record, "target"))) {
		finding = report_add(machine->report, LEVEL_WARNING,
				     lost ? "channel-lost" : "login-failed", "%s from %s (%s): %s",
				     lost ? "a channel was lost" : "a login failed",
				     record_get(record, "initiator") ?: "-",
				     record_get(record, "peer") ?: "-",
				     record_get(record, "cause") ?: "-");
		say_evidence(finding, "%s", record_get(record, "text") ?: "-");
		if (remedy.command) {
			say_next(finding, "This command %s.", remedy.effect);
			say_command(finding, "%s", remedy.command);
		} else {
			say_next(finding, "'srptctl rejects' shows when and how often.");
		}
	}
	remedy_free(&remedy);
}

static uint64_t own_rejects(const struct rdma_port *port)
{
	struct records ports = {};
	uint64_t count = 0;

	records_read(&ports, "ports");
	vec_for_each(record, &ports)
		if (record_is(record, "port", port->name))
			count = record_u64(record, "rejects");
	records_free(&ports);
	return count;
}

static bool has_sessions(const struct machine *machine, const struct rdma_port *port)
{
	vec_for_each(session, &machine->sessions.records)
		if (record_is(session, "port", port->name))
			return true;
	return false;
}

/* The counter is never reset, so this is no fault once hosts are getting in. */
static void check_cm_rejects(const struct machine *machine, const struct rdma_port *port)
{
	uint64_t sent = port_number(port, "cm_tx_msgs/rej");
	uint64_t own = own_rejects(port);
	struct finding *finding;

	if (sent <= own)
		return;
	finding = report_add(machine->report,
			     has_sessions(machine, port) ? LEVEL_NOTE : LEVEL_WARNING, "cm-rejects",
			     "port %s rejected requests that never reached the driver",
			     port->name);
	say_evidence(finding, "Its CM has sent %" PRIu64 " REJs, the driver %" PRIu64 " of them.",
		     sent, own);
	say_likely(finding, "Nothing listened for them (REJ reason 8): the initiator has the wrong service_id or port number, or came before the target was made. Stale connections and other RDMA services count too.");
	say_next(finding, "Compare the initiator's login line with these, and pass its kernel log to 'srptctl explain'.");
	say_command(finding, "srptctl target login");
}

void check_logins(const struct machine *machine)
{
	vec_for_each(record, &machine->journal)
		check_record(machine, record);
	if (machine->live.driver != DRIVER_OURS)
		return;
	vec_for_each(port, &machine->ports)
		if (machine_target_on(machine, port))
			check_cm_rejects(machine, port);
}
