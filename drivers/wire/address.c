// SPDX-License-Identifier: GPL-2.0
/* Reads and writes GUIDs, GIDs, IP addresses, portals, port names and P_Keys. */

#include "helpers.h"
#include "srpt_address.h"
#include "srpt_dm.h"
#include "srpt_text.h"

#define SRPT_V4_MAPPED		0x0000ffff00000000ULL
#define SRPT_GUID_DIGITS	16
/* The IB CM assigns the service IDs with this first byte. */
#define SRPT_SERVICE_ID_ASSIGNED	0x02
/* The RDMA CM uses those with these first five bytes. */
#define SRPT_SERVICE_ID_RDMA_CM		0x0000000001

struct srpt_port_id srpt_addr_to_halves(const struct in6_addr *addr)
{
	__be64 raw[2];

	memcpy(raw, addr, sizeof(raw));
	return (struct srpt_port_id){ be64_to_cpu(raw[0]), be64_to_cpu(raw[1]) };
}

struct in6_addr srpt_addr_from_halves(struct srpt_port_id halves)
{
	__be64 raw[2] = { cpu_to_be64(halves.ext), cpu_to_be64(halves.guid) };
	struct in6_addr addr;

	memcpy(&addr, raw, sizeof(raw));
	return addr;
}

bool srpt_addr_is_v4(const struct in6_addr *addr)
{
	struct srpt_port_id halves = srpt_addr_to_halves(addr);

	return !halves.ext && halves.guid >> 32 == SRPT_V4_MAPPED >> 32;
}

/* Multicast is 224.0.0.0/4 and ff00::/8. */
bool srpt_addr_is_host(const struct in6_addr *addr)
{
	struct srpt_port_id halves = srpt_addr_to_halves(addr);

	if (srpt_addr_is_v4(addr))
		return (u32)halves.guid && addr->s6_addr[12] >> 4 != 0xe;
	return (halves.ext || halves.guid) && addr->s6_addr[0] != 0xff;
}

static u64 srpt_leading_ones(unsigned int count)
{
	return count >= 64 ? ~0ULL : ~(~0ULL >> count);
}

static struct in6_addr srpt_addr_network(const struct in6_addr *addr, unsigned int prefix_len)
{
	struct srpt_port_id halves = srpt_addr_to_halves(addr);

	halves.ext &= srpt_leading_ones(prefix_len);
	halves.guid &= srpt_leading_ones(prefix_len > 64 ? prefix_len - 64 : 0);
	return srpt_addr_from_halves(halves);
}

bool srpt_subnet_covers(const struct srpt_source *subnet, const struct in6_addr *addr)
{
	struct in6_addr network = srpt_addr_network(addr, subnet->prefix_len);

	return (subnet->prefix_len >= SRPT_V4_MAPPED_BITS || !srpt_addr_is_v4(addr)) &&
	       !memcmp(&network, &subnet->addr, sizeof(network));
}

bool srpt_service_id_usable(u64 service_id)
{
	return service_id && service_id >> 56 != SRPT_SERVICE_ID_ASSIGNED &&
	       service_id >> 24 != SRPT_SERVICE_ID_RDMA_CM;
}

/* Reads @count numbers of 16 hex digits. The digits may come in equal groups of 2, 4, 8 or 16. */
static bool srpt_groups_parse(const char *text, u64 *numbers, size_t count)
{
	char digits[SRPT_GUID_DIGITS + 1] = "";
	size_t group, i;

	if (!strncasecmp(text, "0x", 2))
		text += 2;
	group = strspn(text, SRPT_HEX_DIGITS);
	if (group < 2 || count * SRPT_GUID_DIGITS % group)
		return false;
	for (i = 0; i < count * SRPT_GUID_DIGITS; i++) {
		if (i && !(i % group)) {
			if (*text != ':' && *text != '-')
				return false;
			text++;
		}
		if (!*text || !strchr(SRPT_HEX_DIGITS, *text))
			return false;
		digits[i % SRPT_GUID_DIGITS] = *text++;
		if (!((i + 1) % SRPT_GUID_DIGITS))
			srpt_hex_parse(digits, numbers++);
	}
	return !*text;
}

bool srpt_guid_parse(const char *text, u64 *guid)
{
	u64 number = 0;

	if (!srpt_groups_parse(text, &number, 1))
		return false;
	*guid = number;
	return true;
}

static bool srpt_halves_parse(const char *text, struct srpt_port_id *halves)
{
	u64 numbers[2] = {};

	if (!srpt_groups_parse(text, numbers, 2))
		return false;
	*halves = (struct srpt_port_id){ numbers[0], numbers[1] };
	return true;
}

/*
 * The kernel's parsers take three forms that RFC 4291 and inet_pton() do not:
 * a leading zero in a dotted number, which other programs read as octal; more
 * than four digits in a group; and a "::" that stands for no group at all.
 */
static bool srpt_ip_is_standard(const char *text)
{
	const char *part = text;
	unsigned int groups = 0;
	size_t len;

	for (; *part; part += len + !!part[len]) {
		bool dotted;

		len = strcspn(part, ":.");
		dotted = part[len] == '.' || (part > text && part[-1] == '.');
		if (len > 4 || (dotted && len > 1 && *part == '0'))
			return false;
		/* Four dotted numbers fill two groups. */
		if (len)
			groups += dotted ? 1 : 2;
	}
	return !strstr(text, "::") || groups < 2 * 8;
}

/* Reads the first @len bytes as IPv4, or as IPv6, either with or without brackets. */
static bool srpt_ip_parse(const char *text, size_t len, struct in6_addr *addr)
{
	char bare[SRPT_ADDR_BYTES] = "";

	if (len > 2 && text[0] == '[' && text[len - 1] == ']') {
		text++;
		len -= 2;
	}
	if (len >= sizeof(bare))
		return false;
	memcpy(bare, text, len);
	if (!srpt_ip_is_standard(bare))
		return false;
	*addr = srpt_addr_from_halves((struct srpt_port_id){ 0, SRPT_V4_MAPPED });
	return strchr(bare, ':') ? srpt_pton6(bare, addr->s6_addr) :
				   srpt_pton4(bare, &addr->s6_addr[12]);
}

void srpt_ip_format(char *buf, size_t size, const struct in6_addr *addr)
{
	const u8 *v4 = &addr->s6_addr[12];

	if (srpt_addr_is_v4(addr))
		snprintf(buf, size, "%u.%u.%u.%u", v4[0], v4[1], v4[2], v4[3]);
	else
		srpt_ntop6(addr, buf, size);
}

bool srpt_gid_parse(const char *text, struct srpt_port_id *halves)
{
	struct in6_addr addr;
	u64 guid;

	/* targetcli puts "ib." where configfs has "0x". */
	if (!strncmp(text, "ib.", 3))
		return srpt_halves_parse(text + 3, halves);
	if (srpt_halves_parse(text, halves))
		return true;
	/* Eight pairs of digits are valid IPv6, but people mean a GUID. */
	if (srpt_guid_parse(text, &guid) || !strchr(text, ':') || *text == '[' ||
	    !srpt_ip_parse(text, strlen(text), &addr))
		return false;
	*halves = srpt_addr_to_halves(&addr);
	return true;
}

bool srpt_subnet_parse(const char *text, struct srpt_source *subnet)
{
	size_t len = strcspn(text, "/");
	u64 max_bits = memchr(text, ':', len) ? 128 : 32, bits = max_bits;

	memset(subnet, 0, sizeof(*subnet));
	if (!srpt_ip_parse(text, len, &subnet->addr) ||
	    (text[len] && !srpt_number_parse(text + len + 1, &bits)) || bits > max_bits)
		return false;
	subnet->prefix_len = 128 - max_bits + bits;
	subnet->addr = srpt_addr_network(&subnet->addr, subnet->prefix_len);
	return true;
}

bool srpt_source_parse(const char *text, struct srpt_source *source)
{
	struct srpt_port_id halves;

	memset(source, 0, sizeof(*source));
	source->prefix_len = 128;
	source->is_guid = srpt_guid_parse(text, &source->guid);
	if (source->is_guid)
		return source->guid;
	if (srpt_gid_parse(text, &halves))
		source->addr = srpt_addr_from_halves(halves);
	else if (!srpt_subnet_parse(text, source))
		return false;
	return source->prefix_len < 128 || srpt_addr_is_host(&source->addr);
}

void srpt_source_format(char *buf, size_t size, const struct srpt_source *source)
{
	int bits = source->prefix_len - (srpt_addr_is_v4(&source->addr) ? SRPT_V4_MAPPED_BITS : 0);
	char ip[SRPT_ADDR_BYTES];
	u64 guid;

	if (source->is_guid) {
		snprintf(buf, size, "0x%016llx", source->guid);
		return;
	}
	srpt_ip_format(ip, sizeof(ip), &source->addr);
	/* An address that looks like a GUID keeps its /128, so that it is read back as it was. */
	if (source->prefix_len == 128 && !srpt_guid_parse(ip, &guid))
		snprintf(buf, size, "%s", ip);
	else
		snprintf(buf, size, "%s/%d", ip, bits);
}

bool srpt_portal_parse(const char *text, struct srpt_portal *portal)
{
	const char *colon = strrchr(text, ':');
	u64 port;

	memset(portal, 0, sizeof(*portal));
	/* Without brackets, the last group of an IPv6 address would pass for a port. */
	if (!colon || (text[0] != '[' && strchr(text, ':') != colon) ||
	    !srpt_number_parse(colon + 1, &port) || !port || port > 0xffff)
		return false;
	portal->port = port;
	return srpt_ip_parse(text, colon - text, &portal->addr);
}

void srpt_portal_format(char *buf, size_t size, const struct srpt_portal *portal)
{
	char ip[SRPT_ADDR_BYTES];

	srpt_ip_format(ip, sizeof(ip), &portal->addr);
	snprintf(buf, size, srpt_addr_is_v4(&portal->addr) ? "%s:%u" : "[%s]:%u", ip, portal->port);
}

bool srpt_port_ref_parse(const char *text, struct srpt_port_ref *ref)
{
	size_t len = strcspn(text, ":");
	struct srpt_port_id gid;
	u64 num;

	memset(ref, 0, sizeof(*ref));
	if (srpt_guid_parse(text, &ref->guid))
		return ref->guid;
	if (srpt_gid_parse(text, &gid)) {
		struct in6_addr addr = srpt_addr_from_halves(gid);

		ref->gid_prefix = gid.ext;
		ref->guid = gid.guid;
		return srpt_addr_is_host(&addr) && !srpt_addr_is_v4(&addr);
	}
	if (!len || !text[len] || len >= sizeof(ref->device) || !srpt_text_is_clean(text, len) ||
	    !srpt_number_parse(text + len + 1, &num) || num != (u32)num)
		return false;
	memcpy(ref->device, text, len);
	ref->num = num;
	return num;
}

void srpt_port_ref_format(char *buf, size_t size, const struct srpt_port_ref *ref)
{
	u64 high = ref->gid_prefix, low = ref->guid;

	if (ref->num)
		snprintf(buf, size, "%s:%u", ref->device, ref->num);
	else if (!high)
		snprintf(buf, size, "0x%016llx", low);
	else
		snprintf(buf, size, "%04x:%04x:%04x:%04x:%04x:%04x:%04x:%04x",
			 (u16)(high >> 48), (u16)(high >> 32), (u16)(high >> 16), (u16)high,
			 (u16)(low >> 48), (u16)(low >> 32), (u16)(low >> 16), (u16)low);
}

/* P_Keys are written in hex everywhere, often without the 0x. */
bool srpt_pkey_parse(const char *text, u16 *pkey)
{
	u64 number;

	if (!srpt_hex_parse(text, &number) || number > 0xffff || !(number & SRPT_PKEY_MASK))
		return false;
	*pkey = number;
	return true;
}

void srpt_pkey_format(char *buf, size_t size, u16 pkey)
{
	snprintf(buf, size, "0x%04x", pkey);
}

bool srpt_port_id_name_parse(const char *name, struct srpt_port_id *id)
{
	return !strpbrk(name, ":-") && srpt_halves_parse(name, id);
}

bool srpt_guid_name_parse(const char *name, u64 *guid)
{
	bool four_groups = strlen(name) == sizeof("xxxx:xxxx:xxxx:xxxx") - 1 && name[4] == ':';

	return !strpbrk(name, four_groups ? "-" : ":-") && srpt_guid_parse(name, guid);
}

bool srpt_peer_name_parse(const char *name, struct srpt_source *peer)
{
	memset(peer, 0, sizeof(*peer));
	peer->prefix_len = 128;
	peer->is_guid = srpt_guid_name_parse(name, &peer->guid);
	if (peer->is_guid)
		return peer->guid;
	return srpt_ip_parse(name, strlen(name), &peer->addr) && srpt_addr_is_host(&peer->addr);
}
