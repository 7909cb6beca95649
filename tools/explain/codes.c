// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <strings.h>

#include "codes.h"
#include "srpt_wire.h"

#define ASK_THE_TARGET \
	"On an srpt-ng target, 'srptctl rejects' gives the exact cause and the fix. On another, read its kernel log."
#define WC_FLUSHED		5
#define CM_EVENT_ADDR_ERROR	1
#define CM_EVENT_REJECTED	8
#define MAX_ERRNO		4095

/* Covers @first to @last. A table ends with the empty range, which stands for all others. */
struct meaning {
	long first, last;
	struct advice advice;
};

static const struct advice *look_up(const struct meaning *table, long number)
{
	while (table->first <= table->last && (number < table->first || number > table->last))
		table++;
	return &table->advice;
}

char *errno_text(long status)
{
	bool is_errno = status < 0 && status >= -MAX_ERRNO;
	const char *name = is_errno ? strerrorname_np((int)-status) : NULL;

	return name ? xasprintf("%ld (%s)", status, name) : xasprintf("%ld", status);
}

static const struct meaning login_rejs[] = {
	{ SRPT_REJ_CANNOT_ESTABLISH, SRPT_REJ_CANNOT_ESTABLISH, {
		NULL,
		"The request was malformed, offered no RDMA READ resources, or was overtaken by a newer login from the same host.",
		ASK_THE_TARGET } },
	{ SRPT_REJ_NO_RESOURCES, SRPT_REJ_NO_RESOURCES, {
		NULL,
		"The target is disabled: targets send this code for a disabled port as well as for a lack of memory or queue pairs.",
		"Check that the target is enabled; if it is, ask for fewer channels with ch_count= in add_target. "
		ASK_THE_TARGET } },
	{ SRPT_REJ_IU_TOO_LARGE, SRPT_REJ_IU_TOO_LARGE, {
		NULL,
		"Linux asks for 8260 bytes with immediate data, or else 84 + 16 x cmd_sg_entries, and the target's receive buffers are smaller.",
		"Raise the target's srp_max_req_size module parameter to 8260 or more, or add max_it_iu_size=<the target's limit> to add_target.",
	} },
	{ SRPT_REJ_CANNOT_ASSOCIATE, SRPT_REJ_CANNOT_ASSOCIATE, {
		NULL,
		"The target has no ACL for this initiator, or id_ext and ioc_guid name no target on that port and partition.",
		ASK_THE_TARGET } },
	{ SRPT_REJ_FORMAT, SRPT_REJ_FORMAT, {
		NULL,
		"The initiator requires indirect descriptors and the target has only direct ones, or the target refuses the byte-swapped format mask that iPXE sends.",
		"Compare the formats in the LOGIN_REQ and the LOGIN_REJ. srpt-ng never sends this code, so check which target answered.",
	} },
	{ SRPT_REJ_NO_MULTICHANNEL, SRPT_REJ_NO_MULTICHANNEL, {
		NULL,
		"Linux opens a channel per CPU, and this target allows one.",
		"Add ch_count=1 to add_target." } },
	{ SRPT_REJ_CHANNEL_LIMIT, SRPT_REJ_CHANNEL_LIMIT, {
		NULL,
		"From the in-tree target and others this code means a missing ACL. From srpt-ng it means what it says: the host has too many channels.",
		"Check that the target has an ACL for this initiator; if it has, lower ch_count= in add_target. "
		ASK_THE_TARGET } },
	{ 0, -1, { .next = ASK_THE_TARGET } },
};

struct finding *report_login_rej(struct report *report, u32 code)
{
	struct finding *finding = report_add(report, LEVEL_ERROR, "login-rejected",
					     "SRP login refused with 0x%08x: %s", code,
					     srpt_rej_code_name(code));

	say_certain(finding, "The fabric works: the request reached a target, which refused it.");
	finding_advise(finding, look_up(login_rejs, code));
	return finding;
}

static const struct meaning cm_rejs[] = {
	{ 1, 3, {
		"The sender of the REJ lacked a resource for the connection.",
		"It is out of queue pairs or memory. WinOF also sends reason 3 for a LOGIN_RSP that lists no descriptor format.",
		"Ask for fewer channels (ch_count=), and read the sender's kernel log." } },
	{ 4, 4, {
		"The sender of the REJ gave up waiting for the next CM message.",
		"Its peer is overloaded, or CM messages are lost in one direction.",
		"Run 'srptctl doctor' on both hosts, and check that they share a partition." } },
	{ 8, 8, {
		"The host was reached, but nothing listens there on that service ID or port. Its CM sent the REJ by itself, so no target saw or logged the login.",
		"service_id= or the port in dest= is wrong, or the target is not loaded or not configured for that port.",
		"Compare the add_target line with the target's login_info file or with 'ibsrpdm -c', and run 'srptctl doctor' on the target.",
	} },
	{ CM_REJ_STALE, CM_REJ_STALE, {
		"The peer's CM still has a connection on record for this queue pair number, and refused by itself.",
		"This host rebooted or reloaded its driver without disconnecting. Otherwise two adapters share a GUID.",
		"Log in again: the refusal also clears the old connection. If it keeps coming, compare the hosts' node GUIDs.",
	} },
	{ 12, 23, {
		"The peer does not accept the path in the REQ.",
		"The path names a GID or LID that the port no longer has: the subnet prefix or the LIDs changed, or on RoCE the two ends use different versions or VLANs.",
		"Discover the target again, and compare dgid= with the GIDs of its port." } },
	{ 24, 25, {
		"This is no refusal: the target asks to be reached through another port.",
		NULL,
		"If no login follows, check the path to the port that it names." } },
	{ 26, 26, {
		"The path MTU in the REQ is more than the peer's port can use.",
		"The two interfaces have different MTUs.",
		"Give both ends, and the switches between them, the same MTU." } },
	{ 27, 27, {
		"The REQ offered fewer responder resources than the target needs. A target fetches written data by RDMA READ, so it needs at least 1.",
		NULL,
		"Make the initiator offer at least 1; Linux offers 4." } },
	{ CM_REJ_CONSUMER, CM_REJ_CONSUMER, {
		"The program at the other end refused, not its CM. The number says no more than that: the cause is in the private data, if there is any.",
		"A REJ of a REQ carries an SRP LOGIN_REJ. An empty one after a REP means that the initiator could not use the REP, often because its initiator depth exceeds the REQ's responder resources.",
		"Look for a LOGIN REJECTED line nearby, or paste dumps of the REQ, REP and REJ. "
		ASK_THE_TARGET } },
	{ 30, 30, {
		"The peer already has a connection with this communication ID.",
		"It is left over from before a reboot.",
		"Log in again." } },
	{ 0, -1, {
		"The peer refused the connection before any SRP login was answered.",
		NULL,
		"Run 'srptctl debug on cm' on the target, repeat the login, and read the REQ in its kernel log.",
	} },
};

struct finding *report_cm_rej(struct report *report, u32 reason)
{
	struct finding *finding = report_add(report, LEVEL_ERROR, "cm-rejected",
					     "connection refused with CM reason %u: %s", reason,
					     srpt_cm_rej_name(reason));

	finding_advise(finding, look_up(cm_rejs, reason));
	return finding;
}

static const char *const completion_names[] = {
	"success", "local length error", "local QP operation error",
	"local EE context operation error", "local protection error", "flushed",
	"memory window bind error", "bad response", "local access error",
	"remote invalid request", "remote access error", "remote operation error",
	"transport retries exceeded", "receiver-not-ready retries exceeded",
	"local RDD violation", "remote invalid RD request", "aborted by the peer",
	"invalid EE context number", "invalid EE context state", "fatal error",
	"response timeout", "general error",
};

static const struct meaning completions[] = {
	{ 1, 1, {
		"A message was longer than the buffer that was to hold it.",
		"One side sends larger IUs than the login agreed.",
		"Compare the IU lengths in the LOGIN_REQ and LOGIN_RSP; 'srptctl debug on login' logs them.",
	} },
	{ 4, 4, {
		"The adapter was given a local buffer that its key does not cover.",
		"A driver fault or an IOMMU fault on the host that logged this.",
		"Look for DMAR, IOMMU or adapter messages just before it." } },
	{ WC_FLUSHED, WC_FLUSHED, {
		"The queue pair was already closed or in error, and gave back its unfinished work. This is an effect, never the cause.",
		"A logout, if no other status comes first.",
		"Find the first error before it, on this host and on its peer." } },
	{ 9, 9, {
		"The peer's adapter refused the request as invalid.",
		"The message was longer than the peer's receive buffer, or more RDMA READs were in flight than the peer agreed to serve.",
		"Compare the negotiated IU lengths and read depths, and the MTU at both ends." } },
	{ 10, 10, {
		"The peer refused an RDMA READ or WRITE: its key, address or length is not valid there.",
		"The initiator had already timed the command out and released its memory.",
		"Look for aborts in the initiator's log, and for a slow backing store on the target.",
	} },
	{ WC_RETRY_EXCEEDED, WC_RETRY_EXCEEDED, {
		"The peer acknowledged nothing, through every retry. The path or the peer's queue pair is wrong or gone.",
		"After a time of working: the peer crashed or a link went down. On the first send: RDMA packets do not get through, even if TCP does.",
		"Check that the peer is up, and run 'srptctl doctor' on both hosts. On RoCE compare version, VLAN and MTU at both ends.",
	} },
	{ 13, 13, {
		"The path works: the peer answered, but had no receive buffer posted.",
		"The peer's program is stalled or posts its receives too late; in SRP, a request was sent without a credit.",
		"Look at the receiving program, not the fabric. With the pingpong tools, give both ends the same options and raise --rx-depth.",
	} },
	{ 0, -1, {
		"A work request failed, and its queue pair is no longer usable.",
		NULL,
		"Look for the adapter's own messages just before it, on both hosts." } },
};

struct finding *report_completion(struct report *report, long status)
{
	bool known = status >= 0 && status < (long)ARRAY_SIZE(completion_names);
	struct finding *finding;

	if (!status)
		return NULL;
	finding = report_add(report, status == WC_FLUSHED ? LEVEL_WARNING : LEVEL_ERROR,
			     "completion-error", "completion status %ld: %s", status,
			     known ? completion_names[status] : "unknown");
	finding_advise(finding, look_up(completions, status));
	return finding;
}

static const char *const cm_event_names[] = {
	"ADDR_RESOLVED", "ADDR_ERROR", "ROUTE_RESOLVED", "ROUTE_ERROR", "CONNECT_REQUEST",
	"CONNECT_RESPONSE", "CONNECT_ERROR", "UNREACHABLE", "REJECTED", "ESTABLISHED",
	"DISCONNECTED", "DEVICE_REMOVAL", "MULTICAST_JOIN", "MULTICAST_ERROR", "ADDR_CHANGE",
	"TIMEWAIT_EXIT",
};

static const struct advice no_rdma_source = {
	"No request was sent: the route to the peer leaves from an address that belongs to no RDMA port.",
	"The address is on a plain Ethernet or loopback interface, and no IPoIB or RoCE interface is up on that subnet.",
	"Use the address of the peer's IPoIB or RoCE interface, and bring up the local one. 'srptctl doctor ADDRESS' shows the route and its port.",
};

static const struct meaning cm_events[] = {
	{ CM_EVENT_ADDR_ERROR, CM_EVENT_ADDR_ERROR, {
		"No request was sent: the peer's IP address could not be turned into a hardware address.",
		"Nothing answers ARP or neighbour discovery there, or there is no route. On IPoIB, the hosts are in different broadcast groups or use different subnet prefixes.",
		"Ping the address, then run 'srptctl doctor ADDRESS'." } },
	{ 3, 3, {
		"The address was resolved, but no path to it was found, so no request was sent.",
		"On InfiniBand the subnet administrator did not answer (-110), or knows no such path: the partitions or subnet prefixes differ.",
		"Check with 'sminfo' that a subnet manager runs, then run 'srptctl doctor ADDRESS'.",
	} },
	{ 6, 6, {
		"The peer answered, but the connection could not be completed.",
		"This host's queue pair does not accept the negotiated values.",
		"Run 'srptctl debug on cm' on the target, and compare the REQ with the REP." } },
	{ 7, 7, {
		"A request was sent and never answered.",
		"RDMA packets do not get through, or the peer has no RDMA device on that address. On RoCE: the versions differ, or UDP port 4791 is filtered.",
		"Run 'srptctl doctor' on the peer, and 'srptctl doctor ADDRESS' here." } },
	{ 11, 11, {
		"The local adapter went away.",
		"Its driver was unloaded, or its firmware was reset.",
		"Read the kernel log for the adapter's messages." } },
	{ 13, 13, {
		"Joining a multicast group failed.",
		NULL,
		"Look for ERR 1B10 to 1B13 in the subnet manager's log." } },
	{ 0, -1, {} },
};

long cm_event_number(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(cm_event_names); i++)
		if (!strcasecmp(name, cm_event_names[i]))
			return (long)i;
	return -1;
}

struct finding *report_cm_event(struct report *report, long event, long status)
{
	__autofree char *error = errno_text(status);
	const struct advice *advice = look_up(cm_events, event);
	struct finding *finding;

	/* For this event the status is the reason from the REJ. */
	if (event == CM_EVENT_REJECTED)
		return report_cm_rej(report, status == -ECONNREFUSED ? 8 : status);
	if (event == CM_EVENT_ADDR_ERROR && (status == -ENOENT || status == -ENODEV))
		advice = &no_rdma_source;
	if (!advice->certain)
		return NULL;
	finding = report_add(report, LEVEL_ERROR, "rdma-cm-event",
			     "RDMA CM event %ld, %s, status %s",
			     event, cm_event_names[event], error);
	finding_advise(finding, advice);
	return finding;
}

static const struct meaning path_failures[] = {
	{ -ETIMEDOUT, -ETIMEDOUT, {
		"The subnet administrator did not answer, so no login was sent.",
		"The subnet manager has stopped or is overloaded. Ports stay active without it.",
		"Check it with 'sminfo', and start opensm if nothing answers." } },
	{ 0, -1, {
		"The subnet administrator gave no path to the target, so no login was sent.",
		"dgid= is mistyped or has the wrong subnet prefix, the target's port is down, or the two ports do not share the partition in pkey=.",
		"Compare dgid= and pkey= with what 'ibsrpdm -c' prints." } },
};

struct finding *report_path_failure(struct report *report, long status)
{
	__autofree char *error = errno_text(status);
	struct finding *finding = report_add(report, LEVEL_ERROR, "path-query-failed",
					     "path query failed with status %s", error);

	finding_advise(finding, look_up(path_failures, status));
	return finding;
}
