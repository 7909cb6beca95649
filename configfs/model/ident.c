// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <ctype.h>
#include <endian.h>
#include <inttypes.h>

#include "model/ident.h"
#include "util/text.h"

#define IPV4_MAPPED	0x0000ffff00000000ULL
#define IPV4_OFFSET	96

/* Parses exactly @count hex digits, whole or in groups of two, four or eight. */
static bool parse_hex(const char *text, size_t count, struct id128 *id)
{
	size_t group;

	if (!strncasecmp(text, "0x", 2))
		text += 2;
	group = strspn(text, HEX_DIGITS);
	if (group != count && group != 2 && group != 4 && group != 8 && group != 16)
		return false;
	*id = (struct id128){};
	for (size_t i = 0; i < count; i++, text++) {
		int digit;

		if (i && !(i % group)) {
			if (*text != ':' && *text != '-')
				return false;
			text++;
		}
		digit = tolower((unsigned char)*text);
		if (!isxdigit(digit))
			return false;
		id->high = id->high << 4 | id->low >> 60;
		id->low = id->low << 4 | (isdigit(digit) ? digit - '0' : digit - 'a' + 10);
	}
	return !*text;
}

bool guid_parse(const char *text, uint64_t *guid)
{
	struct id128 id;

	if (!parse_hex(text, 16, &id))
		return false;
	*guid = id.low;
	return true;
}

char *guid_format(uint64_t guid)
{
	return xasprintf("0x%016" PRIx64, guid);
}

static bool parse_ipv6(const char *text, struct id128 *id)
{
	uint64_t half[2];

	if (inet_pton(AF_INET6, text, half) != 1)
		return false;
	*id = (struct id128){ be64toh(half[0]), be64toh(half[1]) };
	return true;
}

bool id_parse(const char *text, struct id128 *id)
{
	/* targetcli puts "ib." where configfs has "0x". */
	if (str_after(text, "ib."))
		return parse_hex(text + 3, 32, id);
	/* Eight pairs of digits are valid IPv6, but people mean a GUID. */
	if (parse_hex(text, 16, id))
		return false;
	return parse_hex(text, 32, id) || parse_ipv6(text, id);
}

char *id_format(struct id128 id)
{
	return xasprintf("0x%016" PRIx64 "%016" PRIx64, id.high, id.low);
}

bool id_is_gid(struct id128 id)
{
	uint64_t without_subnet = id.high & ~0xffffULL;

	return without_subnet == DEFAULT_SUBNET_PREFIX || without_subnet == 0xfec0000000000000ULL;
}

char *target_id_parse(const char *text)
{
	struct id128 id = { .high = DEFAULT_SUBNET_PREFIX };

	return guid_parse(text, &id.low) || id_parse(text, &id) ? id_format(id) : NULL;
}

const char *target_usual_ports(const char *id)
{
	struct id128 value;

	return id_parse(id, &value) && id_is_gid(value) ? "auto" : "all";
}

static bool is_ipv4(struct id128 address)
{
	return !address.high && address.low >> 32 == IPV4_MAPPED >> 32;
}

static uint64_t leading_ones(unsigned int count)
{
	return count >= 64 ? UINT64_MAX : ~(UINT64_MAX >> count);
}

static struct id128 network_of(struct id128 address, unsigned int bits)
{
	address.high &= leading_ones(bits);
	address.low &= leading_ones(bits > 64 ? bits - 64 : 0);
	return address;
}

bool subnet_parse(const char *text, struct subnet *subnet)
{
	const char *slash = strchrnul(text, '/');
	bool brackets = text[0] == '[' && slash[-1] == ']';
	__autofree char *address = brackets ? xstrndup(text + 1, slash - text - 2) :
					      xstrndup(text, slash - text);
	uint64_t offset = 0, bits;
	uint32_t ipv4;

	if (inet_pton(AF_INET, address, &ipv4) == 1) {
		subnet->address = (struct id128){ .low = IPV4_MAPPED | ntohl(ipv4) };
		offset = IPV4_OFFSET;
	} else if (!parse_ipv6(address, &subnet->address)) {
		return false;
	}
	bits = 128 - offset;
	if (*slash && (!str_to_u64(slash + 1, &bits) || bits > 128 - offset))
		return false;
	subnet->bits = offset + bits;
	subnet->address = network_of(subnet->address, subnet->bits);
	return true;
}

char *subnet_format(const struct subnet *subnet)
{
	uint64_t half[] = { htobe64(subnet->address.high), htobe64(subnet->address.low) };
	bool ipv4 = is_ipv4(subnet->address);
	char text[INET6_ADDRSTRLEN];
	uint64_t guid;

	if (ipv4)
		inet_ntop(AF_INET, (char *)half + IPV4_OFFSET / 8, text, sizeof(text));
	else
		inet_ntop(AF_INET6, half, text, sizeof(text));
	/* An address that looks like a GUID must not read back as one. */
	if (subnet->bits == 128 && !guid_parse(text, &guid))
		return xstrdup(text);
	return xasprintf("%s/%u", text, subnet->bits - (ipv4 ? IPV4_OFFSET : 0));
}

bool subnet_contains(const struct subnet *subnet, struct id128 address)
{
	struct id128 network = network_of(address, subnet->bits);

	return network.high == subnet->address.high && network.low == subnet->address.low;
}

char *port_item_parse(const char *text)
{
	size_t len = strspn(text, ALNUM "_-.");
	uint64_t number;
	struct id128 id;

	if (guid_parse(text, &id.low) || id_parse(text, &id))
		return guid_format(id.low);
	if (!len || len > 63 || text[len] != ':' || !str_to_u64(text + len + 1, &number) ||
	    !number || number > 255)
		return NULL;
	return xasprintf("%.*s:%" PRIu64, (int)len, text, number);
}

char *portal_item_parse(const char *text)
{
	const char *colon = strrchr(text, ':');
	__autofree char *address = NULL;
	__autofree char *canonical = NULL;
	struct subnet subnet;
	uint64_t port;

	if (!colon || !str_to_u64(colon + 1, &port) || !port || port > UINT16_MAX)
		return NULL;
	address = xstrndup(text, colon - text);
	/* Without brackets, the last group of an IPv6 address would pass for the port. */
	if (strchr(address, '/') || (strchr(address, ':') && *address != '[') ||
	    !subnet_parse(address, &subnet))
		return NULL;
	canonical = subnet_format(&subnet);
	*strchrnul(canonical, '/') = '\0';
	if (is_ipv4(subnet.address))
		return xasprintf("%s:%" PRIu64, canonical, port);
	return xasprintf("[%s]:%" PRIu64, canonical, port);
}

char *pkey_item_parse(const char *text)
{
	/* P_Keys are written in hex everywhere, often without the 0x. */
	__autofree char *hex = xasprintf("%s%s", strncasecmp(text, "0x", 2) ? "0x" : "", text);
	uint64_t pkey;

	if (!str_to_u64(hex, &pkey) || pkey > UINT16_MAX || !(pkey & 0x7fff))
		return NULL;
	return xasprintf("0x%04" PRIx64, pkey);
}

char *source_item_parse(const char *text)
{
	struct subnet subnet = { .bits = 128 };
	uint64_t guid;

	if (guid_parse(text, &guid))
		return guid_format(guid);
	if (id_parse(text, &subnet.address) || subnet_parse(text, &subnet))
		return subnet_format(&subnet);
	return NULL;
}

static const char size_units[] = "KMGTP";

bool size_parse(const char *text, uint64_t *bytes)
{
	size_t whole = strspn(text, DIGITS);
	size_t decimals = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;
	const char *rest = text + whole + (decimals ? decimals + 1 : 0);
	unsigned __int128 value = 0, divisor = 1;
	const char *unit;

	if (str_to_u64(text, bytes))
		return *bytes <= INT64_MAX;
	/* Three decimals could as well be a group of thousands. */
	if (!whole || whole > 19 || decimals > 2)
		return false;
	for (const char *c = text; c < rest; c++)
		if (*c != '.')
			value = value * 10 + (*c - '0');
	while (decimals--)
		divisor *= 10;
	rest += strspn(rest, " ");
	unit = *rest ? strchr(size_units, toupper((unsigned char)*rest)) : NULL;
	if (unit) {
		value <<= 10 * (unit - size_units + 1);
		rest += tolower((unsigned char)rest[1]) == 'i' ? 2 : 1;
	}
	if ((*rest && strcasecmp(rest, "B")) || value % divisor || value / divisor > INT64_MAX)
		return false;
	*bytes = value / divisor;
	return true;
}

char *size_format(uint64_t bytes)
{
	size_t unit = 0;

	for (; bytes && !(bytes % 1024) && size_units[unit]; unit++)
		bytes /= 1024;
	return xasprintf("%" PRIu64 "%.*s", bytes, !!unit, size_units + unit - !!unit);
}
