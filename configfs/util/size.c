// SPDX-License-Identifier: GPL-2.0
/* Reads and writes sizes such as 10G. */
#include <ctype.h>
#include <inttypes.h>

#include "util/size.h"
#include "util/text.h"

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
