// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <stdio.h>

#include "srpt_causes.h"
#include "srpt_wire.h"
#include "values.h"

#define MAX_ERRNO 4095

enum value value_named(const char *name)
{
	static const char *const names[NR_VALUES] = {
		[VALUE_MACHINE] = "machine", [VALUE_DEVICE] = "device", [VALUE_PORT] = "port",
		[VALUE_HOST] = "host", [VALUE_LINK] = "link", [VALUE_CODE] = "code",
		[VALUE_NUMBER] = "number", [VALUE_NAME] = "name", [VALUE_PEER] = "peer",
		[VALUE_TEXT] = "text",
	};
	enum value which = 0;

	while (which < NR_VALUES && !str_after(name, names[which]))
		which++;
	assert(which < NR_VALUES);
	return which;
}

void value_set(struct values *values, enum value which, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(values->of[which], VALUE_BYTES, fmt, ap);
	va_end(ap);
}

/* The causes for which this driver refuses a login with @code, or NULL if there are none. */
static char *causes_of(u32 code)
{
	char *keys = NULL;

	for (size_t i = 0; code && i < SRPT_NR_CAUSES; i++)
		if (srpt_causes[i].rej_code == code)
			str_append(&keys, "%s%s", keys ? ", " : "", srpt_causes[i].key);
	return keys;
}

/* @format is what follows the value's name in the braces. It may return NULL. */
static char *format_value(const char *value, const char *format)
{
	long number = strtol(value, NULL, 10);
	bool is_errno = number < 0 && number >= -MAX_ERRNO && strerrorname_np((int)-number);

	if (str_after(format, ":errno") && is_errno)
		return xasprintf("%s (%s)", value, strerrorname_np((int)-number));
	if (str_after(format, ":hex"))
		return xasprintf("0x%02lx", number);
	if (str_after(format, ":cm"))
		return xasprintf("%s: %s", value, srpt_cm_rej_name(number));
	if (str_after(format, ":login"))
		return xasprintf("0x%08x: %s", (u32)number, srpt_rej_code_name(number));
	return str_after(format, ":causes") ? causes_of(number) : xstrdup(value);
}

char *values_fill(const struct values *values, const char *text)
{
	char *out = xstrdup("");
	size_t part_start = 0;
	bool missing = false;

	while (*text) {
		size_t len = strcspn(text, "{[]");

		if (len) {
			str_append(&out, "%.*s", (int)len, text);
		} else if (*text == '{') {
			const char *value = values->of[value_named(text + 1)];
			__autofree char *shown = format_value(value, text + strcspn(text, ":}"));

			missing |= !*value || !shown;
			str_append(&out, "%s", shown ?: "");
			len = strcspn(text, "}") + 1;
		} else if (*text == '[') {
			part_start = strlen(out);
			missing = false;
		} else if (missing) {
			out[part_start] = '\0';
		}
		text += len ?: 1;
	}
	return out;
}
