// SPDX-License-Identifier: GPL-2.0
#include "fields.h"
#include "gid.h"

u64 read_be(const u8 *bytes, size_t len)
{
	u64 value = 0;

	for (size_t i = 0; i < len; i++)
		value = value << 8 | bytes[i];
	return value;
}

u64 field_read(const struct wire_field *field, const u8 *message)
{
	u64 value = read_be(message + field->offset, field->bytes) >> field->shift;

	return field->bits ? value & ((1ULL << field->bits) - 1) : value;
}

bool all_zero(const u8 *bytes, size_t len)
{
	while (len && !bytes[len - 1])
		len--;
	return !len;
}

char *timeout_text(unsigned int exponent)
{
	double seconds = (double)(4096ULL << exponent) / 1e9;

	if (seconds < 1)
		return xasprintf("%.3g ms", seconds * 1000);
	if (seconds < 3600)
		return xasprintf("%.1f s", seconds);
	return xasprintf("%.1f hours", seconds / 3600);
}

static char *field_text(const struct wire_field *field, const u8 *message)
{
	__autofree char *part = NULL;
	const u8 *start = message + field->offset;
	u64 value = field_read(field, message);

	switch (field->format) {
	case AS_SIGNED:
		return xasprintf("%d", (int32_t)value);
	case AS_HEX:
		return xasprintf("0x%0*llx", field->bits ? 1 : 2 * field->bytes, value);
	case AS_BYTES:
		for (size_t i = 0; i < field->bytes; i++)
			str_append(&part, "%02x", start[i]);
		return xasprintf("0x%s", part);
	case AS_GID:
		return xstrdup(gid_format(start).text);
	case AS_TEXT:
		part = xstrndup((const char *)start, strnlen((const char *)start, field->bytes));
		return printable(part);
	case AS_TIMEOUT:
		part = timeout_text(value);
		return xasprintf("%llu (%s)", value, part);
	case AS_MTU:
		if (value >= 1 && value <= 5)
			return xasprintf("%u", 128U << value);
		return xasprintf("invalid (code %llu)", value);
	default:
		return xasprintf("%llu", value);
	}
}

void fields_list(struct finding *listing, const struct wire_field *table, const u8 *message,
		 size_t len)
{
	for (; listing && table->name; table++) {
		if (table->offset + table->bytes <= len) {
			__autofree char *text = field_text(table, message);

			finding_field(listing, table->name, "%s", text);
		}
	}
}
