// SPDX-License-Identifier: GPL-2.0
/*
 * Any text may be pasted into "srptctl explain". Each input is read as it is,
 * and as a hex dump of its bytes, so that the decoders are reached as often as
 * the text rules.
 */
#include "explain/explain.h"
#include "fuzz.h"
#include "util/text.h"

static void explain_as_text(const void *text, size_t len)
{
	FILE *input = fmemopen((void *)text, len, "r");
	struct report report = {};

	assert(input);
	explain_stream(input, &report);
	fclose(input);

	vec_for_each(finding, &report.findings) {
		/* No pasted escape sequence may reach a terminal. */
		assert(text_is_printable((*finding)->title));
		vec_for_each(value, &(*finding)->field_values)
			assert(text_is_printable(*value));
		assert((*finding)->line);
		assert((*finding)->level == LEVEL_NOTE || (*finding)->parts[PART_NEXT].count);
	}
	report_free(&report);
}

static void explain_as_dump(const u8 *data, size_t len)
{
	__autofree char *text = xzalloc(3 * len + 1);

	for (size_t i = 0; i < len; i++) {
		text[3 * i] = HEX_DIGITS[data[i] >> 4];
		text[3 * i + 1] = HEX_DIGITS[data[i] & 0x0f];
		text[3 * i + 2] = i % 16 == 15 ? '\n' : ' ';
	}
	explain_as_text(text, 3 * len);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t len)
{
	explain_as_text(data, len);
	explain_as_dump(data, len);
	return 0;
}
