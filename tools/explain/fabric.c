// SPDX-License-Identifier: GPL-2.0
/* Reads what GIDs and join states say about subnet prefixes and multicast groups. */
#include "evidence.h"
#include "fields.h"
#include "gid.h"

#define MGID_IPV4		0x401b
#define MGID_IPV6		0x601b
/* The join states of a full member and of a send-only full member. */
#define JOIN_MAY_CREATE		0x09
/* A ScopeState this soon after a refusal or a record's heading belongs to that request. */
#define RECORD_DUMP_LINES	40

static const char *group_name(const u8 *mgid)
{
	u64 group = read_be(mgid + 8, 8);

	if (read_be(mgid + 2, 2) == MGID_IPV4)
		return group == 0xffffffff ? "the broadcast group" : "an IPv4 group";
	if (group >> 24 == 0x1ff)
		return "an IPv6 solicited-node group";
	if (group == 0x01)
		return "the IPv6 all-nodes group";
	if (group == 0x02)
		return "the IPv6 all-routers group";
	return group == 0x16 ? "the IPv6 MLDv2 group" : "an IPv6 group";
}

static void saw_group(struct evidence *evidence, const u8 *mgid)
{
	__autofree char *text = NULL;
	u64 family = read_be(mgid + 2, 2);
	const char *key = "multicast-group";

	if (family == MGID_IPV6)
		key = "multicast-group/ipv6";
	else if (family != MGID_IPV4)
		return;
	else if (read_be(mgid + 8, 8) == 0xffffffff)
		key = "multicast-group/broadcast";
	text = xasprintf("%s of IPoIB in partition 0x%04llx", group_name(mgid),
			 read_be(mgid + 4, 2));
	event_add_words(evidence, key, gid_format(mgid).text, text);
}

void fabric_saw_gid(struct evidence *evidence, const u8 gid[16])
{
	struct prefix *prefix = evidence->prefixes;

	if (gid[0] == 0xff) {
		saw_group(evidence, gid);
		return;
	}
	/* A member that the subnet administrator hides, or an IPv4 address, has no prefix. */
	if (!read_be(gid, GID_PREFIX_BYTES))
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

/* {name} and {peer} are GIDs. Old tools print one in two halves; {text} is then the second. */
void fabric_saw_gid_values(struct evidence *evidence, const struct values *values)
{
	__autofree char *name = xasprintf("%s%s", values->of[VALUE_NAME], values->of[VALUE_TEXT]);
	u8 gid[GID_BYTES];

	if (gid_from_text(name, gid))
		fabric_saw_gid(evidence, gid);
	if (gid_from_text(values->of[VALUE_PEER], gid))
		fabric_saw_gid(evidence, gid);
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

void fabric_saw_join_request(struct evidence *evidence, u8 scope_state)
{
	const char *key = scope_state & JOIN_MAY_CREATE ? "join-state/full" : "join-state/other";
	__autofree char *state = fabric_join_state(scope_state);
	__autofree char *byte = xasprintf("0x%02x", scope_state);

	event_add_words(evidence, key, byte, state);
}

void fabric_saw_join_state(struct evidence *evidence, u8 scope_state)
{
	size_t request = events_last_line(evidence, "join-request join-may-not-create");

	if (request > events_last_line(evidence, "member-list") &&
	    evidence->report->line - request <= RECORD_DUMP_LINES)
		fabric_saw_join_request(evidence, scope_state);
}

/*
 * A host may have ports on several subnets, so prefixes are compared only among
 * ports that must share one, or when a path was not found.
 */
void fabric_conclude(struct evidence *evidence)
{
	const struct prefix *first = evidence->prefixes;
	const char *key = "prefix-default";
	struct finding *finding;

	if (!evidence->nr_prefixes ||
	    !events_last_line(evidence, "one-subnet no-path path-query-failed unanswered-arp"))
		return;
	if (evidence->nr_prefixes > 1)
		key = "prefix-mismatch";
	else if (!gid_has_default_prefix(first->first_gid))
		key = "prefix-unusual";
	evidence->report->line = first[evidence->nr_prefixes > 1].line;
	finding = event_add_plain(evidence, key);
	for (size_t i = 0; i < evidence->nr_prefixes; i++)
		say_evidence(finding, "%s in %zu GID%s, such as %s",
			     gid_format_prefix(first[i].first_gid).text, first[i].count,
			     first[i].count == 1 ? "" : "s", gid_format(first[i].first_gid).text);
}
