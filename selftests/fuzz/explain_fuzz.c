// SPDX-License-Identifier: GPL-2.0
/*
 * Any text may be pasted into "srptctl explain". Each input is read as it is
 * and in pieces, which must give the same findings; and as a hex dump of its
 * bytes, so that the decoders are reached as often as the text rules.
 */
#include "explain/explain.h"
#include "fuzz.h"
#include "util/text.h"

static void explain_in_pieces(struct report *report, const void *text, size_t len, size_t piece)
{
	struct explain *explain = explain_begin(report);

	for (size_t at = 0; at < len; at += piece)
		explain_feed(explain, (const char *)text + at, len - at < piece ? len - at : piece);
	explain_end(explain);

	vec_for_each(finding, &report->findings) {
		/* No pasted escape sequence may reach a terminal. */
		assert(text_is_printable((*finding)->title));
		vec_for_each(value, &(*finding)->field_values)
			assert(text_is_printable(*value));
		assert((*finding)->line);
		assert((*finding)->level == LEVEL_NOTE || (*finding)->parts[PART_NEXT].count);
	}
}

static void explain_as_text(const u8 *data, size_t len)
{
	struct report whole = {}, pieces = {};

	explain_in_pieces(&whole, data, len, len);
	explain_in_pieces(&pieces, data, len, 3);
	assert(whole.findings.count == pieces.findings.count);
	for (size_t i = 0; i < whole.findings.count; i++)
		assert(str_eq(whole.findings.item[i]->title, pieces.findings.item[i]->title));
	report_free(&whole);
	report_free(&pieces);
}

static void explain_as_dump(const u8 *data, size_t len)
{
	__autofree char *text = xzalloc(3 * len + 1);
	struct report report = {};

	for (size_t i = 0; i < len; i++) {
		text[3 * i] = HEX_DIGITS[data[i] >> 4];
		text[3 * i + 1] = HEX_DIGITS[data[i] & 0x0f];
		text[3 * i + 2] = i % 16 == 15 ? '\n' : ' ';
	}
	explain_in_pieces(&report, text, 3 * len, 3 * len);
	report_free(&report);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t len)
{
	explain_as_text(data, len);
	explain_as_dump(data, len);
	return 0;
}
