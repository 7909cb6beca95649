// SPDX-License-Identifier: GPL-2.0
/* Faults of the network that only several lines together reveal. */
#include "evidence.h"
#include "fields.h"
#include "gid.h"

#define MGID_IPV4	0x401b
#define MGID_IPV6	0x601b
#define JOIN_MAY_CREATE	0x09	/* full member, or send-only full member */

void fabric_saw_gid(struct evidence *evidence, const u8 gid[16])
{
	struct prefix *prefix = evidence->prefixes;

	/* A hidden member or an IPv4 address; a group. */
	if (!read_be(gid, GID_PREFIX_BYTES) || gid[0] == 0xff)
		return;
	for (; prefix < evidence->prefixes + evidence->nr_prefixes; prefix++) {
		if (!memcmp(prefix->first_gid, gid, GID_PREFIX_BYTES)) {
			prefix->count++;
			return;
		}
	}
	if (evidence->nr_prefixes == MAX_PREFIXES)
		return;
	evidence->nr_prefixes++;
	*prefix = (struct prefix){ .count = 1, .line = evidence->report->line };
	memcpy(prefix->first_gid, gid, GID_BYTES);
}

static const char *ipv6_group_name(const u8 *mgid)
{
	u64 group = read_be(mgid + 8, 8);

	if (group >> 24 == 0x1ff)
		return "an IPv6 solicited-node group";
	if (group == 0x01)
		return "the IPv6 all-nodes group";
	if (group == 0x02)
		return "the IPv6 all-routers group";
	return group == 0x16 ? "the IPv6 MLDv2 group" : "an IPv6 group";
}

void fabric_saw_mgid(struct evidence *evidence, const u8 mgid[16])
{
	u64 family = read_be(mgid + 2, 2);
	const char *name;

	if (mgid[0] != 0xff || (family != MGID_IPV4 && family != MGID_IPV6))
		return;
	if (family == MGID_IPV6) {
		evidence_mark(evidence, SIGN_IPV6_GROUP);
		name = ipv6_group_name(mgid);
	} else {
		name = read_be(mgid + 8, 8) == 0xffffffff ? "the broadcast group" : "an IPv4 group";
	}
	evidence_mark(evidence, SIGN_IPOIB);
	report_add(evidence->report, LEVEL_NOTE, "multicast-group",
		   "%s is %s of IPoIB in partition 0x%04llx", gid_format(mgid).text, name,
		   read_be(mgid + 4, 2));
}

char *fabric_join_state(u8 scope_state)
{
	static const char *const states[] = {
		"full member", "non-member", "send-only non-member", "send-only full member",
	};
	char *text = NULL;

	for (size_t bit = 0; bit < ARRAY_SIZE(states); bit++)
		if (scope_state & 1 << bit)
			str_append(&text, "%s, ", states[bit]);
	str_append(&text, "%sscope %u", text ? "" : "no join state, ", scope_state >> 4);
	return text;
}

void fabric_saw_join(struct evidence *evidence, u8 scope_state)
{
	__autofree char *state = fabric_join_state(scope_state);
	struct finding *finding;

	finding = report_add(evidence->report, LEVEL_NOTE, "join-state", "ScopeState 0x%02x: %s",
			     scope_state, state);
	say_certain(finding,
		    "The scope is the high half of the byte and the join state the low. This state may %s a group.",
		    scope_state & JOIN_MAY_CREATE ? "create" : "join, but not create,");
	if (scope_state & JOIN_MAY_CREATE) {
		evidence_mark(evidence, SIGN_MAY_CREATE);
		evidence->scope_state = scope_state;
	}
}

static struct finding *conclude(struct evidence *evidence, size_t line, enum level level,
				const char *id, const char *title)
{
	evidence->report->line = line;
	return report_add(evidence->report, level, id, "%s", title);
}

static void conclude_prefixes(struct evidence *evidence)
{
	const struct prefix *first = evidence->prefixes;
	struct finding *finding;

	if (evidence->nr_prefixes > 1) {
		finding = conclude(evidence, first[1].line, LEVEL_ERROR, "prefix-mismatch",
				   "the ports have different subnet prefixes");
		say_certain(finding,
			    "A subnet has one prefix, and its administrator knows no path to a GID with another.");
		say_likely(finding,
			   "One host assumes fe80::/64, as WinOF's IPoIB does. Its joins and broadcasts work, but ARP replies and other unicast never reach it, and the failing path queries keep the MAD threads busy.");
		say_next(finding,
			 "If these ports are on one fabric, set subnet_prefix 0xfe80000000000000 in opensm.conf, restart the subnet manager, and restart IPoIB on each host.");
	} else if (evidence->nr_prefixes && !gid_has_default_prefix(first->first_gid)) {
		finding = conclude(evidence, first->line, LEVEL_WARNING, "prefix-unusual",
				   "the subnet prefix is not the default, fe80::/64");
		say_certain(finding, "That is allowed if every port and every dgid= uses it.");
		say_likely(finding,
			   "If one host cannot be reached, it assumes fe80::/64, as WinOF's IPoIB does.");
		say_next(finding,
			 "Paste the whole of 'saquery -m', so that the members' prefixes can be compared.");
	} else if (evidence->nr_prefixes && evidence->signs[SIGN_MEMBER]) {
		finding = conclude(evidence, first->line, LEVEL_NOTE, "prefix-default",
				   "every member has the default subnet prefix");
		say_next(finding,
			 "If a host cannot be reached, check that its port is in the list and in the same group.");
	} else {
		return;
	}
	for (size_t i = 0; i < evidence->nr_prefixes; i++)
		say_evidence(finding, "%s in %zu GID%s, such as %s",
			     gid_format_prefix(first[i].first_gid).text, first[i].count,
			     first[i].count == 1 ? "" : "s", gid_format(first[i].first_gid).text);
}

static void conclude_arp(struct evidence *evidence)
{
	static const struct advice advice = {
		"ARP on IPoIB needs the broadcast group for the request, and a path from the subnet administrator for the reply.",
		"If no reply comes, the hosts differ in partition or in subnet prefix.",
		"Paste the output of 'saquery -m', and run 'srptctl doctor' on each Linux host.",
	};

	if (evidence->signs[SIGN_ARP] && evidence->signs[SIGN_IPOIB] && evidence->nr_prefixes < 2)
		finding_advise(conclude(evidence, evidence->signs[SIGN_ARP], LEVEL_WARNING,
					"ipoib-arp", "address resolution on IPoIB may be failing"),
			       &advice);
}

static void conclude_roce(struct evidence *evidence)
{
	static const struct advice advice = {
		"\"transport: InfiniBand\" and LID 0 are normal on an Ethernet link layer, and are not the fault. The test tools meet over TCP, so getting this far says nothing about RDMA.",
		"RoCE frames do not get through: the ends use different RoCE versions, VLANs or MTUs, a switch or router drops them, or the firmware is older than the driver needs.",
		"Compare gid_attrs/types of the GID index that each end uses. RoCE v1 (Ethertype 0x8915) cannot cross a router; v2 needs UDP port 4791. Try a direct cable, check fw_ver, and watch hw_counters.",
	};
	const size_t *signs = evidence->signs;

	if (signs[SIGN_RETRY_EXCEEDED] && (signs[SIGN_ETHERNET] || signs[SIGN_LID_ZERO]))
		finding_advise(conclude(evidence, signs[SIGN_RETRY_EXCEEDED], LEVEL_ERROR,
					"roce-blocked", "nothing was acknowledged on a RoCE link"),
			       &advice);
}

static void conclude_joins(struct evidence *evidence)
{
	static const struct advice contradiction = {
		"The subnet manager says that the join state may not create a group, but the request asks for a full member, which may.",
		"An old OpenSM reads the two halves of that byte the wrong way round.",
		"Upgrade OpenSM, or define the group in its partitions.conf so that nobody has to create it.",
	};
	static const struct advice ipv6 = {
		"Groups that begin with ff12:601b carry IPv6 only. IPv4, and SRP over the IB CM, do not use them.",
		"If only some hosts cause the error, those are the ones with IPv6 enabled; their architecture has nothing to do with it.",
		"Ignore it unless you need IPv6 over IPoIB, or turn IPv6 off on that interface.",
	};
	size_t line = evidence->signs[SIGN_JOIN_REFUSED];
	struct finding *finding;

	if (evidence->signs[SIGN_MAY_CREATE] &&
	    report_has(evidence->report, "join-may-not-create")) {
		finding = conclude(evidence, line, LEVEL_ERROR, "join-state-misread",
				   "ERR 1B10 contradicts the request");
		say_evidence(finding, "ScopeState 0x%02x", evidence->scope_state);
		finding_advise(finding, &contradiction);
	}
	if (line && evidence->signs[SIGN_IPV6_GROUP])
		finding_advise(conclude(evidence, line, LEVEL_NOTE, "join-ipv6",
					"the refused joins include IPv6 groups"), &ipv6);
}

void fabric_conclude(struct evidence *evidence)
{
	conclude_prefixes(evidence);
	conclude_arp(evidence);
	conclude_roce(evidence);
	conclude_joins(evidence);
}
