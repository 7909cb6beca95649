// SPDX-License-Identifier: GPL-2.0
/* The messages that explain knows. scan.h describes the patterns. */
#include "codes.h"
#include "gid.h"
#include "scan.h"

/* A ScopeState this soon after "MCMember Record dump" belongs to that request. */
#define RECORD_DUMP_LINES 40

static long decimal(const struct match *match, size_t index)
{
	return strtol(match->capture[index], NULL, 10);
}

static u32 hex(const struct match *match, size_t index)
{
	return strtoul(match->capture[index], NULL, 16);
}

/* The first capture, if there is one, completes the title. */
static struct finding *add_fixed(const struct match *match, enum level level)
{
	struct finding *finding = report_add(match->report, level, match->rule->id, "%s%s",
					     match->rule->title, match->capture[0]);

	finding_advise(finding, &match->rule->advice);
	return finding;
}

static struct finding *as_error(const struct match *match)
{
	return add_fixed(match, LEVEL_ERROR);
}

static struct finding *as_warning(const struct match *match)
{
	return add_fixed(match, LEVEL_WARNING);
}

static struct finding *as_note(const struct match *match)
{
	return add_fixed(match, LEVEL_NOTE);
}

static struct finding *sign(const struct match *match)
{
	evidence_mark(match->evidence, match->rule->number);
	return NULL;
}

static struct finding *login_rej(const struct match *match)
{
	return report_login_rej(match->report, match->rule->number ?: hex(match, 0));
}

static struct finding *cm_rej(const struct match *match)
{
	return report_cm_rej(match->report, match->rule->number ?: hex(match, 0));
}

static struct finding *cm_rej_decimal(const struct match *match)
{
	return report_cm_rej(match->report, decimal(match, 0));
}

static struct finding *completion(const struct match *match)
{
	long status = match->rule->number ?: decimal(match, 0);

	if (status == WC_RETRY_EXCEEDED)
		evidence_mark(match->evidence, SIGN_RETRY_EXCEEDED);
	return report_completion(match->report, status);
}

static struct finding *cm_event(const struct match *match)
{
	return report_cm_event(match->report, decimal(match, 0), decimal(match, 1));
}

static struct finding *cm_event_by_name(const struct match *match)
{
	return report_cm_event(match->report, cm_event_number(match->capture[0]),
			       decimal(match, 1));
}

/* A message that stands for the event in the rule, and gives its status. */
static struct finding *cm_event_implied(const struct match *match)
{
	return report_cm_event(match->report, match->rule->number, decimal(match, 0));
}

static struct finding *path_failure(const struct match *match)
{
	return report_path_failure(match->report, decimal(match, 0));
}

static struct finding *channel_failed(const struct match *match)
{
	bool first = !decimal(match, 0);
	struct finding *finding;

	finding = report_add(match->report, first ? LEVEL_ERROR : LEVEL_WARNING, "channel-failed",
			     "channel %ld of %ld to %s did not connect", decimal(match, 0),
			     decimal(match, 1), match->capture[2]);
	if (first) {
		say_certain(finding,
			    "That is the first channel, so the login failed. This line does not say why.");
		say_next(finding,
			 "Paste the ib_srp lines just before it. If there are none, run 'srptctl doctor %s' here, and 'srptctl rejects' on the target.",
			 match->capture[2]);
	} else {
		say_certain(finding,
			    "The earlier channels connected, and the initiator goes on with those.");
		say_likely(finding, "The target limits the channels of a host.");
		say_next(finding,
			 "Add ch_count=%ld to add_target, or raise the target's max_channels.",
			 decimal(match, 0));
	}
	return finding;
}

static struct finding *in_tree_refusal(const struct match *match)
{
	__autofree char *error = errno_text(decimal(match, 1));
	struct finding *finding;

	finding = report_add(match->report, LEVEL_ERROR, "no-acl",
			     "the in-tree target found no ACL for %s", match->capture[0]);
	say_certain(finding,
		    "It could not open a session under any of the initiator's names, with error %s, and sends 0x00010006, \"channel limit\".",
		    error);
	say_likely(finding,
		   "If an ACL exists, the port ID differs in its first half: 'srp_daemon -n' puts the target's port GUID there.");
	say_next(finding,
		 "Create an ACL named after the i_port_id in the \"Received SRP_LOGIN_REQ\" line: 0x and its 32 digits. With srpt-ng, 'srptctl acl add TARGET %s' allows the host with any first half.",
		 match->capture[0]);
	return finding;
}

/* srpt-ng's own lines end with the cause and the fix. */
static struct finding *own_line(const struct match *match)
{
	struct finding *finding = report_add(match->report, LEVEL_ERROR, match->rule->id,
					     "%s %s to %s: %s", match->rule->title,
					     match->capture[0], match->capture[1],
					     match->capture[3]);

	finding_advise(finding, &match->rule->advice);
	say_next(finding, "Run 'srptctl rejects' on the target for the command that fixes it.");
	return finding;
}

static struct finding *journal_record(const struct match *match)
{
	struct finding *finding = report_add(match->report, LEVEL_ERROR, "srpt-ng-journal",
					     "srpt-ng recorded %s (%s) for %s", match->capture[1],
					     match->capture[0], match->capture[2]);

	say_certain(finding,
		    "This is a record of the target's journal; its text= gives the cause.");
	say_next(finding, "Run 'srptctl rejects' on the target for the command that fixes it.");
	return finding;
}

/* Old tools print a GID as two halves. */
static bool captured_gid(const struct match *match, u8 gid[GID_BYTES])
{
	char text[2 * CAPTURE_BYTES];

	snprintf(text, sizeof(text), "%s%s", match->capture[0], match->capture[1]);
	return gid_from_text(text, gid);
}

static struct finding *any_gid(const struct match *match)
{
	u8 gid[GID_BYTES];

	if (captured_gid(match, gid)) {
		fabric_saw_gid(match->evidence, gid);
		fabric_saw_mgid(match->evidence, gid);
	}
	return NULL;
}

static struct finding *signed_gid(const struct match *match)
{
	sign(match);
	return any_gid(match);
}

static struct finding *path_ends(const struct match *match)
{
	struct finding *finding = report_add(match->report, LEVEL_ERROR, "no-path",
					     "no path from %s to %s", match->capture[0],
					     match->capture[1]);
	u8 gid[GID_BYTES];

	for (size_t end = 0; end < 2; end++)
		if (gid_from_text(match->capture[end], gid))
			fabric_saw_gid(match->evidence, gid);
	finding_advise(finding, &match->rule->advice);
	return finding;
}

static struct finding *scope_state(const struct match *match)
{
	size_t dump = match->evidence->signs[SIGN_RECORD_DUMP];

	if (dump && match->report->line - dump <= RECORD_DUMP_LINES)
		fabric_saw_join(match->evidence, hex(match, 0));
	return NULL;
}

static struct finding *join_refused(const struct match *match)
{
	evidence_mark(match->evidence, SIGN_JOIN_REFUSED);
	any_gid(match);
	return as_error(match);
}

static struct finding *opensm_refusal(const struct match *match)
{
	evidence_mark(match->evidence, SIGN_JOIN_REFUSED);
	/* The record that follows is the request, with or without its heading. */
	evidence_mark(match->evidence, SIGN_RECORD_DUMP);
	return as_error(match);
}

#define NO_SM(text) { text, as_error, "no-subnet-manager", \
	"no subnet manager has set up the port", { \
	"An InfiniBand port carries no traffic until a subnet manager gives it a LID.", \
	"None is running, or the link to it is down.", \
	"Start opensm on one host, or the switch's manager, then check with 'sminfo'." }, 0 }

#define PORT_DOWN(text) { text, as_warning, "port-down", "a port is down", { \
	"That port has no link. This matters only if it is the one in use.", NULL, \
	"Check its cable and the port at the other end; on RoCE, bring its interface up." }, 0 }

#define LOOPBACK(text) { text, as_warning, "loopback-bind", \
	"rping was given a loopback address", { \
	"A loopback address belongs to no RDMA port, and no other host can reach it.", NULL, \
	"Give the server the address of its IPoIB or RoCE interface, or 0.0.0.0." }, 0 }

#define WRONG_MODULE(text) { text, as_error, "symbol-mismatch", \
	"a module does not fit the loaded RDMA core", { \
	"It was built against other RDMA modules than the ones that are loaded.", \
	"A vendor's OFED has replaced the kernel's ib_core.", \
	"Remove the vendor's modules, or use the target that comes with them." }, 0 }

/* A rule whose handler needs nothing more, or only a number. */
#define RULE(text, handler)		{ .pattern = (text), .handle = (handler) }
#define RULE_OF(text, handler, value) \
	{ .pattern = (text), .handle = (handler), .number = (value) }

const struct rule log_rules[] = {
	{ "content-transfer-encoding: quoted-printable", as_warning, "encoded-mail",
	  "this is a mail in its transfer encoding", {
		"Quoted-printable breaks long lines and rewrites \"=\", so some messages in it cannot be read.",
		NULL,
		"Copy it from a mail reader, or decode it with 'python3 -m quopri -d'." }, 0 },

	/* The Linux initiator. */
	{ "rej received", as_warning, "rej-received", "the initiator's connection was refused", {
		"The target's host answered, so the fabric works. The reason is on the next line of the log.",
		NULL,
		"Paste that line too, or run 'srptctl rejects' on the target." }, 0 },
	RULE_OF("rej reason: stale connection", cm_rej, CM_REJ_STALE),
	RULE_OF("giving up on stale connection", cm_rej, CM_REJ_STALE),
	RULE_OF("rej reason: ib_cm_rej_consumer_defined", cm_rej, CM_REJ_CONSUMER),
	RULE_OF("rej reason: ib_cm_rej_port_redirect", cm_rej, 25),
	RULE_OF("rej reason: ib_cm_rej_duplicate_local_comm_id", cm_rej, 30),
	RULE("rej reason 0x%x", cm_rej),
	RULE("rej reason %d", cm_rej_decimal),
	RULE("srp login %*rejected, reason %x", login_rej),
	RULE_OF("srp_login_rej: requested max_it_iu_len too large", login_rej,
		SRPT_REJ_IU_TOO_LARGE),
	RULE("connection %d/%d to %a failed", channel_failed),
	{ "ib_srp: connection failed", as_error, "channel-failed", "the login failed", {
		"This line does not say why.",
		"If no REJ is logged before it, the initiator could not use the target's REP, or got none.",
		"Paste the ib_srp lines just before it, and run 'srptctl rejects' on the target.",
	}, 0 },
	{ "already connected to target port", as_warning, "already-connected",
	  "the initiator already has this connection", {
		"It sent no login: one local port connects once to each id_ext, ioc_guid and initiator_ext.",
		"srp_daemon logged in first; or this is a second path, to another port of the same target.",
		"Look for the disks with 'lsscsi'. For a second path, add a different initiator_ext=, as 'srp_daemon -n' does.",
	}, 0 },
	RULE("failed send status %d", completion),
	RULE("failed receive status %d", completion),
	RULE("failed send status %*(%d)", completion),
	RULE("failed receive status %*(%d)", completion),
	RULE("failed fast reg status %*(%d)", completion),
	RULE("failed inv rkey status %*(%d)", completion),
	RULE("got failed path rec status %d", path_failure),
	{ "path record query failed: sgid %a, dgid %a", path_ends, .advice = {
		"The subnet administrator gave no path, so no login was sent.",
		"dgid= is wrong, the target's port is down, or the ports share no partition.",
		"Compare dgid= and pkey= with what 'ibsrpdm -c' prints." } },
	RULE_OF("no route available from %*(%d)", cm_event_implied, 1),
	RULE_OF("resolving address %*failed (%d)", cm_event_implied, 1),
	{ "sending cm req failed", as_error, "req-unanswered", "the login request got no answer", {
		"A REQ was sent, and neither a REP nor a REJ came back.",
		"The target's host is down, or the packets are dropped: another partition, or on RoCE another version or a filter on UDP port 4791.",
		"Run 'srptctl doctor' on the target." }, 0 },
	{ "got target logout request", as_error, "target-logout", "the target ended the channel", {
		"It sent T_LOGOUT. srpt-ng does that only for a request that breaks the protocol.",
		NULL,
		"Run 'srptctl rejects' on the target." }, 0 },
	{ "dreq received - connection closed", as_warning, "target-disconnected",
	  "the target closed the connection", {
		"It sent an orderly disconnect.",
		"It was disabled or unloaded, the ACL was removed, or another login with the same initiator port ID replaced this one.",
		"Read the target's kernel log for that moment." }, 0 },
	{ "srp abort called", as_warning, "command-timeout", "a command timed out", {
		"The initiator got no response in time, and asks the target to abort the command.",
		"The backing store is slow, or the path was lost.",
		"Look for a completion error nearby, and at the backing device's latency on the target.",
	}, 0 },
	{ "target creation request is missing", as_error, "bad-add-target",
	  "the add_target line is incomplete", {
		"It needs id_ext and ioc_guid, with either dest or all of dgid, pkey and service_id.",
		NULL,
		"Copy a whole line from the target's login_info file, or from 'ibsrpdm -c'." }, 0 },
	{ "unknown parameter or missing value '%w'", as_error, "bad-add-target",
	  "add_target does not understand ", {
		"The initiator sent no login.",
		"The line has a typing error, or an option that this kernel lacks.",
		"Copy a whole line from the target's login_info file, or from 'ibsrpdm -c'." }, 0 },

	/* srpt-ng. */
	{ "refused login from %w %*to %w on %w %t", own_line, "srpt-ng-refused",
	  "srpt-ng refused the login of", {
		"The fabric works, and the line gives the cause.",
		NULL, NULL }, 0 },
	{ "login failed from %w %*to %w on %w %t", own_line, "srpt-ng-failed",
	  "the initiator did not complete the login of", {
		"srpt-ng accepted the login, and the initiator rejected the reply or never confirmed it.",
		NULL, NULL }, 0 },
	{ "lost channel from %w %*to %w on %w %t", own_line, "srpt-ng-lost",
	  "srpt-ng lost a channel of", {
		"The line gives the first error; later ones are only its effects.",
		NULL, NULL }, 0 },
	RULE("event=%w cause=%w %*initiator=%w", journal_record),
	{ "ib_srpt: %d more %*not logged", as_note, "srpt-ng-storm",
	  "log lines left out by srpt-ng: ", {
		NULL, NULL, "'srptctl rejects' on the target has them, with repeats counted." },
		0 },

	/* The in-tree target and SCST. */
	RULE("rejected login for initiator %a ret = %d", in_tree_refusal),
	RULE("rejecting login with reason %x", login_rej),
	{ "rejected login because no acl has been configured", as_error, "no-acl",
	  "the target has no ACL for the initiator", {
		"The login arrived, and was refused with 0x00010006, \"channel limit\".",
		NULL,
		"Create an ACL with the name at the end of that line." }, 0 },
	RULE_OF("rejected srp_login_req because its length", login_rej, SRPT_REJ_IU_TOO_LARGE),
	RULE_OF("rejected srp_login_req because it has an invalid target port", login_rej,
		SRPT_REJ_CANNOT_ASSOCIATE),
	{ "rejected srp_login_req because target %*enabled", as_error, "target-disabled",
	  "the target is disabled", {
		"The login arrived, and was refused with 0x00010001, \"no resources\".",
		NULL,
		"Write 1 to the enable file of the target's tpgt_1 in configfs." }, 0 },
	{ "rejected srp_login_req because", as_error, "target-resources",
	  "the target could not set up the channel", {
		"The login arrived, and was refused with 0x00010001, \"no resources\".",
		"Large queues need contiguous memory, which a busy host lacks; or earlier hosts took the adapter's queue pairs.",
		"Lower srp_sq_size on the target, or ch_count= on the initiators." }, 0 },
	RULE("received cm rej for ch %*; reason %d", cm_rej_decimal),
	RULE("for ioctx %*failed with status %d", completion),
	{ "enabling device management failed", as_warning, "no-device-management",
	  "the port cannot advertise targets", {
		"ibsrpdm and srp_daemon will not find this port. Logins still work.",
		"The port is a virtual function.",
		"Write the add_target line by hand; 'srptctl doctor' on the target prints it.",
	}, 0 },
	WRONG_MODULE("disagrees about version of symbol ib_"),
	WRONG_MODULE("disagrees about version of symbol rdma_"),

	/* srp_daemon, ibsrpdm and the port listings. */
	NO_SM("sm lid is 0"),
	NO_SM("maybe there is no sm running"),
	NO_SM("state%.port_init"),
	NO_SM("state%.initializing"),
	NO_SM("state%.2: init"),
	PORT_DOWN("state%.port_down"),
	PORT_DOWN("state%.1: down"),
	PORT_DOWN("physical state%.polling"),
	{ "failed to get iou info for dlid", as_warning, "discovery-unanswered",
	  "a port advertises targets but does not list them", {
		"Its Device Management bit is set, and the query for its controllers failed.",
		"The target driver there is not loaded, or does not answer in that partition.",
		"Run 'srptctl doctor' on the host with that LID." }, 0 },

	/* rping, the pingpong tools and perftest. */
	RULE("cma event %d, error %d", cm_event),
	RULE("cma event %d, status %d", cm_event),
	RULE("cma event rdma_cm_event_%w, error %d", cm_event_by_name),
	RULE("rdma_cm_event_%w, error %d", cm_event_by_name),
	RULE("rdma_cm_event_%w, error: %d", cm_event_by_name),
	RULE("rdma_cm_event_%w, status %d", cm_event_by_name),
	{ "rdma_resolve_addr: no such device", as_error, "no-rdma-route",
	  "the route to the peer uses no RDMA port", {
		"No request was sent.",
		"The address is on a plain Ethernet interface, not on an IPoIB or RoCE one.",
		"Run 'srptctl doctor ADDRESS'." }, 0 },
	LOOPBACK("rping %*-a 127."),
	LOOPBACK("rping %*-a localhost"),
	RULE("cq completion failed status %d", completion),
	RULE("failed status %d", completion),
	RULE("failed status %*(%d)", completion),
	RULE("completion status %d", completion),
	RULE_OF("ib_wc_retry_exc_err", completion, WC_RETRY_EXCEEDED),
	RULE_OF("ibv_wc_retry_exc_err", completion, WC_RETRY_EXCEEDED),
	{ "failed to modify qp to rtr", as_error, "bad-path",
	  "the adapter refused the path to the peer", {
		"No packet was sent.",
		"On RoCE the tool needs a GID index, and both ends need GIDs of one address family.",
		"Pass -g with the index of the GID that holds the interface's IP address." }, 0 },
	RULE_OF("link_layer%.ethernet", sign, SIGN_ETHERNET),
	RULE_OF("link layer%.ethernet", sign, SIGN_ETHERNET),
	RULE_OF("address: lid 0x0000", sign, SIGN_LID_ZERO),

	/* OpenSM, saquery and IPoIB. */
	{ "err 1b10", opensm_refusal, "join-may-not-create",
	  "OpenSM ERR 1B10: a join to a group that does not exist", {
		"OpenSM holds that the request's join state may not create the group, and answers 0x0200. SRP needs multicast only for the RDMA CM, and then only the broadcast group.",
		"A host sends to a group that nobody listens to, which is harmless.",
		"Paste the MCMember Record dump that goes with it, to have its MGID and join state decoded.",
	}, 0 },
	{ "err 1b11", opensm_refusal, "join-incomplete",
	  "OpenSM ERR 1B11: a join to a group that does not exist", {
		"The request lacks the fields that would create the group, so OpenSM answers 0x0600.",
		"For a broadcast group (ff12:401b:<P_Key>::ffff:ffff), the partition lacks the ipoib flag. For any other, a host sends to a group that nobody listens to, which is harmless.",
		"For a broadcast group, add ipoib to that partition in partitions.conf and send OpenSM a SIGHUP.",
	}, 0 },
	{ "err 1b12", opensm_refusal, "join-mismatch",
	  "OpenSM ERR 1B12: the port does not fit the group", {
		"The group exists, and the request or the port does not match its parameters.",
		"The port's rate or MTU is below the group's.",
		"Lower rate= or mtu= for that partition in partitions.conf, or repair the slow link.",
	}, 0 },
	{ "multicast join failed for %a, status", join_refused, "ipoib-join-failed",
	  "IPoIB could not join ", {
		"Without its broadcast group an IPoIB interface has no carrier; other groups matter less.",
		"The partition lacks the ipoib flag, or the port's rate or MTU is below the group's. Status -110 means that the subnet manager did not answer.",
		"Look for ERR 1B10 to 1B13 in the subnet manager's log." }, 0 },
	RULE_OF("mcmember record dump", sign, SIGN_RECORD_DUMP),
	RULE("scopestate%.%x", scope_state),
	RULE("scope_state%.%x", scope_state),
	RULE("mgid%.0x%x : 0x%x", any_gid),
	RULE("mgid%.%a", any_gid),
	RULE_OF("portgid%.0x%x : 0x%x", signed_gid, SIGN_MEMBER),
	RULE_OF("portgid%.%a", signed_gid, SIGN_MEMBER),
	RULE_OF("link/infiniband %a", signed_gid, SIGN_IPOIB),
	RULE("lladdr %a", any_gid),
	RULE("default gid%.%a", any_gid),
	RULE("dgid=%x", any_gid),
	RULE_OF("who-has", sign, SIGN_ARP),
	RULE_OF("destination host unreachable", sign, SIGN_ARP),
	RULE_OF("ipoib", sign, SIGN_IPOIB),
	RULE_OF("ib0", sign, SIGN_IPOIB),
	{}
};
