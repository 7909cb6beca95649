// SPDX-License-Identifier: GPL-2.0
/* Identifiers and addresses as administrators spell them, and what they match. */

#include <linux/ctype.h>
#include <linux/inet.h>
#include <linux/slab.h>
#include <net/ipv6.h>

#include "srpt.h"
#include "target/address.h"

#define SRPT_V4_MAPPED_BITS	96
#define SRPT_SEPARATORS		", \t\r\n"

/* Exactly @count numbers of 16 hex digits, in one run, after an optional "0x". */
static bool srpt_hex_parse(const char *text, u64 *numbers, int count)
{
	__be64 raw[2];

	if (!strncasecmp(text, "0x", 2))
		text += 2;
	if (strlen(text) != 16 * count || hex2bin((u8 *)raw, text, 8 * count))
		return false;
	while (count--)
		numbers[count] = be64_to_cpu(raw[count]);
	return true;
}

/* 16 digits, or four groups of four. */
bool srpt_guid_parse(const char *text, u64 *guid)
{
	__be64 raw;
	int i;

	if (srpt_hex_parse(text, guid, 1))
		return true;
	if (strlen(text) != 19)
		return false;
	for (i = 0; i < 4; i++, text += 5)
		if (hex2bin((u8 *)&raw + 2 * i, text, 2) || (i < 3 && text[4] != ':'))
			return false;
	*guid = be64_to_cpu(raw);
	return true;
}

bool srpt_port_id_parse(const char *text, struct srpt_port_id *id)
{
	u64 halves[2];

	if (!srpt_hex_parse(text, halves, 2))
		return false;
	*id = (struct srpt_port_id){ halves[0], halves[1] };
	return true;
}

/* The first @len bytes as IPv4, or as IPv6 with or without brackets. */
static bool srpt_ip_parse(const char *text, int len, struct in6_addr *addr)
{
	const char *end;
	__be32 v4;

	if (len <= 0)
		return false;
	if (in4_pton(text, len, (u8 *)&v4, -1, &end) && end == text + len) {
		ipv6_addr_set_v4mapped(v4, addr);
		return true;
	}
	if (len > 2 && text[0] == '[' && text[len - 1] == ']') {
		text++;
		len -= 2;
	}
	return in6_pton(text, len, addr->s6_addr, -1, &end) && end == text + len;
}

static int srpt_ip_format(char *buf, size_t size, const struct in6_addr *addr)
{
	if (ipv6_addr_v4mapped(addr))
		return scnprintf(buf, size, "%pI4", &addr->s6_addr32[3]);
	return scnprintf(buf, size, "%pI6c", addr);
}

static void srpt_halves_to_addr(struct srpt_port_id halves, struct in6_addr *addr)
{
	__be64 raw[2] = { cpu_to_be64(halves.ext), cpu_to_be64(halves.guid) };

	memcpy(addr, raw, sizeof(raw));
}

static u64 srpt_addr_half(const struct in6_addr *addr, int half)
{
	return (u64)ntohl(addr->s6_addr32[2 * half]) << 32 | ntohl(addr->s6_addr32[2 * half + 1]);
}

/* People write 0.0.0.0 for "any", and it would match nobody. */
static bool srpt_addr_is_host(const struct in6_addr *addr)
{
	if (ipv6_addr_v4mapped(addr))
		return addr->s6_addr32[3] && !ipv4_is_multicast(addr->s6_addr32[3]);
	return !ipv6_addr_any(addr) && !ipv6_addr_is_multicast(addr);
}

/* A GUID, a GID, an address, or an address with a prefix length. */
bool srpt_source_parse(const char *text, struct srpt_source *source)
{
	const char *slash = strchrnul(text, '/');
	struct srpt_port_id halves;
	unsigned int bits;

	*source = (struct srpt_source){ .prefix_len = 128 };
	source->is_guid = srpt_guid_parse(text, &source->guid);
	if (source->is_guid)
		return source->guid;
	if (srpt_port_id_parse(text, &halves)) {
		srpt_halves_to_addr(halves, &source->addr);
		return srpt_addr_is_host(&source->addr);
	}
	if (!srpt_ip_parse(text, slash - text, &source->addr))
		return false;
	if (!*slash)
		return srpt_addr_is_host(&source->addr);

	if (kstrtouint(slash + 1, 10, &bits) || bits > 128)
		return false;
	if (!memchr(text, ':', slash - text))
		bits += SRPT_V4_MAPPED_BITS;
	source->prefix_len = bits;
	return bits <= 128;
}

int srpt_source_format(char *buf, size_t size, const struct srpt_source *source)
{
	int len, bits = source->prefix_len;

	if (source->is_guid)
		return scnprintf(buf, size, "0x%016llx", source->guid);
	if (ipv6_addr_v4mapped(&source->addr) && bits < SRPT_V4_MAPPED_BITS)
		return scnprintf(buf, size, "%pI6c/%d", &source->addr, bits);

	len = srpt_ip_format(buf, size, &source->addr);
	if (bits == 128)
		return len;
	if (ipv6_addr_v4mapped(&source->addr))
		bits -= SRPT_V4_MAPPED_BITS;
	return len + scnprintf(buf + len, size - len, "/%d", bits);
}

/* An IPv6 subnet does not cover IPv4 peers, although their mapped addresses may lie in it. */
static bool srpt_source_covers(const struct srpt_source *source, const struct in6_addr *addr)
{
	return (source->prefix_len >= SRPT_V4_MAPPED_BITS || !ipv6_addr_v4mapped(addr)) &&
	       ipv6_prefix_equal(addr, &source->addr, source->prefix_len);
}

/* 0 if the peer is not covered; otherwise the higher, the more exactly. */
int srpt_source_rank(const struct srpt_source *source, const struct srpt_origin *origin)
{
	if (source->is_guid)
		return origin->has_path && rdma_protocol_ib(origin->ibdev, origin->port_num) &&
		       srpt_addr_half(&origin->peer_gid, 1) == source->guid ?
		       SRPT_RANK_SOURCE_GUID : 0;

	if ((origin->rdma_cm && srpt_source_covers(source, &origin->peer_ip)) ||
	    (origin->has_path && srpt_source_covers(source, &origin->peer_gid)))
		return source->prefix_len + 1;
	return 0;
}

void srpt_origin_peer(const struct srpt_origin *origin, char peer[SRPT_ADDR_BYTES])
{
	if (origin->rdma_cm)
		srpt_ip_format(peer, SRPT_ADDR_BYTES, &origin->peer_ip);
	else
		snprintf(peer, SRPT_ADDR_BYTES, SRPT_GID_FMT, &origin->peer_gid);
}

bool srpt_portal_parse(const char *text, struct srpt_portal *portal)
{
	const char *colon = strrchr(text, ':');

	memset(portal, 0, sizeof(*portal));
	/* Without brackets, the last group of an IPv6 address would pass for a port. */
	if (!colon || (text[0] != '[' && strchr(text, ':') != colon))
		return false;
	return srpt_ip_parse(text, colon - text, &portal->addr) &&
	       !kstrtou16(colon + 1, 10, &portal->port) && portal->port;
}

int srpt_portal_format(char *buf, size_t size, const struct srpt_portal *portal)
{
	if (ipv6_addr_v4mapped(&portal->addr))
		return scnprintf(buf, size, "%pI4:%u", &portal->addr.s6_addr32[3], portal->port);
	return scnprintf(buf, size, "[%pI6c]:%u", &portal->addr, portal->port);
}

/* 0.0.0.0 and :: each stand for every address of their own family. */
bool srpt_portal_accepts(const struct srpt_portal *portal, const struct in6_addr *addr, u16 port)
{
	if (port != portal->port)
		return false;
	if (ipv6_addr_any(&portal->addr))
		return !ipv6_addr_v4mapped(addr);
	if (ipv6_addr_v4mapped(&portal->addr) && !portal->addr.s6_addr32[3])
		return ipv6_addr_v4mapped(addr);
	return ipv6_addr_equal(&portal->addr, addr);
}

/* Bytes that are not UTF-8 would make rtslib fail to save any fabric's configuration. */
static bool srpt_text_is_clean(const u8 *text, size_t len)
{
	static const u32 least[] = { 0, 0x80, 0x800, 0x10000 };
	const u8 *end = text + len;
	unsigned int i, more;
	u32 c;

	while (text < end) {
		c = *text++;
		more = (c >= 0xc0) + (c >= 0xe0) + (c >= 0xf0);
		if (more > end - text || (!more && (!isascii(c) || iscntrl(c))))
			return false;
		c &= 0x7f >> more;
		for (i = 0; i < more; i++, text++) {
			if ((*text & 0xc0) != 0x80)
				return false;
			c = c << 6 | (*text & 0x3f);
		}
		if (c < least[more] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
			return false;
	}
	return true;
}

bool srpt_port_ref_parse(const char *text, struct srpt_port_ref *ref)
{
	const char *colon = strchr(text, ':');
	struct srpt_source source;

	memset(ref, 0, sizeof(*ref));
	if (srpt_guid_parse(text, &ref->guid))
		return ref->guid;
	if (srpt_source_parse(text, &source)) {
		ref->gid_prefix = srpt_addr_half(&source.addr, 0);
		ref->guid = srpt_addr_half(&source.addr, 1);
		return ref->gid_prefix && !strchr(text, '/');
	}
	if (!colon || colon == text || colon - text >= sizeof(ref->device) ||
	    !srpt_text_is_clean(text, colon - text))
		return false;
	memcpy(ref->device, text, colon - text);
	return !kstrtou32(colon + 1, 10, &ref->num) && ref->num;
}

int srpt_port_ref_format(char *buf, size_t size, const struct srpt_port_ref *ref)
{
	struct in6_addr gid;

	if (ref->num)
		return scnprintf(buf, size, "%s:%u", ref->device, ref->num);
	if (!ref->gid_prefix)
		return scnprintf(buf, size, "0x%016llx", ref->guid);
	srpt_halves_to_addr((struct srpt_port_id){ ref->gid_prefix, ref->guid }, &gid);
	return scnprintf(buf, size, SRPT_GID_FMT, &gid);
}

/**
 * srpt_list_parse() - read words that commas or white space separate
 * @text: the list
 * @empty: the word that stands for a list of nothing
 * @items: room for SRPT_MAX_LIST_ITEMS results
 * @item_size: of each
 * @parse: reads one word
 * @bad: gets the word that @parse refused
 * @bad_size: of @bad
 *
 * Return: the number of items, -EINVAL for a bad word or none, -E2BIG or -ENOMEM.
 */
int srpt_list_parse(const char *text, const char *empty, void *items, size_t item_size,
		    bool (*parse)(const char *text, void *item), char *bad, size_t bad_size)
{
	char *copy = kstrdup(text, GFP_KERNEL), *rest, *word;
	int count = 0;

	*bad = '\0';
	if (!copy)
		return -ENOMEM;
	rest = strim(copy);
	if (!strcmp(rest, empty))
		goto free;

	while (count >= 0 && (word = strsep(&rest, SRPT_SEPARATORS))) {
		if (!*word)
			continue;
		if (count == SRPT_MAX_LIST_ITEMS) {
			count = -E2BIG;
		} else if (!parse(word, items + count++ * item_size)) {
			strscpy(bad, word, bad_size);
			count = -EINVAL;
		}
	}
	count = count ?: -EINVAL;
free:
	kfree(copy);
	return count;
}

/* One line of text, without the space around it. "none" is the empty label. */
bool srpt_label_parse(const char *text, char label[SRPT_LABEL_BYTES])
{
	size_t len;

	while (isascii(*text) && isspace(*text))
		text++;
	len = strlen(text);
	while (len && isascii(text[len - 1]) && isspace(text[len - 1]))
		len--;
	if (len >= SRPT_LABEL_BYTES || !srpt_text_is_clean(text, len))
		return false;

	memset(label, 0, SRPT_LABEL_BYTES);
	if (len != 4 || strncmp(text, "none", len))
		memcpy(label, text, len);
	return true;
}
