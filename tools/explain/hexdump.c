// SPDX-License-Identifier: GPL-2.0
/*
 * Rows join into a dump while they agree in shape, or their offsets follow on.
 * When in doubt a dump ends: the decoders say what is missing from a short
 * one, but would misread one with foreign bytes in it.
 */
#include "hexdump.h"
#include "fields.h"
#include "hexrow.h"
#include "util/text.h"

/* Among other text, less than this is a number and not a row. */
#define MIN_ROW_BYTES	8
#define MIN_DUMP_BYTES	32
/* A "*" line is not expanded beyond this. */
#define MAX_REPEAT_BYTES 512

/* Dumps made by reading memory as numbers have each number's bytes reversed. */
static const struct order {
	size_t word;
	const char *form;
} orders[] = {
	{ 1, "in wire order" },
	{ 4, "with each 4-byte word reversed" },
	{ 2, "with each 2-byte word reversed" },
	{ 8, "with each 8-byte word reversed" },
	{}
};

/* Copies the whole words in wire order, and returns how many bytes that is. */
static size_t unswap(u8 *out, const u8 *in, size_t len, const struct order *order)
{
	len -= len % order->word;
	for (size_t i = 0; i < len; i++)
		out[i] = in[i ^ (order->word - 1)];
	return len;
}

static const struct order *mad_at(const struct hexdump *dump, size_t at)
{
	u8 header[MAD_HEADER_BYTES];

	if (at + sizeof(header) > dump->len)
		return NULL;
	for (const struct order *order = orders; order->word; order++) {
		/* The base version must be 1. Most bytes fail this cheap test. */
		if (dump->bytes[at + order->word - 1] != 1)
			continue;
		/* Four bytes early, a header in 4-byte words also reads as one in 8-byte words. */
		if (order->word == 8 && (dump->width != 16 || (dump->dropped + at) % 8))
			continue;
		unswap(header, dump->bytes + at, sizeof(header), order);
		if (mad_recognise(header))
			return order;
	}
	return NULL;
}

/* Returns the length of the MAD at @at, which the next one may cut short. */
static size_t decode_mad(struct hexdump *dump, size_t at, const struct order *order)
{
	struct mad mad = { .line = dump->line[at] };
	size_t len = MAD_HEADER_BYTES;

	while (len < MAD_BYTES && at + len < dump->len && !mad_at(dump, at + len))
		len++;
	mad.len = unswap(mad.bytes, dump->bytes + at, len, order);
	dump->evidence->report->line = mad.line;
	mad_decode(dump->evidence, &mad, order->form);
	return len;
}

/* Decodes the MADs that start before @limit, and returns where the last ends. */
static size_t decode_mads(struct hexdump *dump, size_t limit)
{
	size_t end = 0;

	for (size_t at = 0; at < limit; at = at < end ? end : at + 1) {
		const struct order *order = mad_at(dump, at);

		if (order)
			end = at + decode_mad(dump, at, order);
	}
	return end;
}

static bool label_names_iu(const char *label)
{
	static const char *const names[] = {
		" iu:", " iu ", "srp_cmd", "srp_rsp", "tsk_mgmt", "_logout", "cred_re", "aer_re",
		"login_rsp", "login_rej", "recv completion",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcasestr(label, names[i]))
			return true;
	return false;
}

/* An opcode and a length that fit are not enough: a GID with its bytes reversed has both. */
static bool is_iu(const struct hexdump *dump, const u8 *bytes, size_t len,
		  const struct order *order)
{
	bool named = label_names_iu(dump->label);

	if (!iu_expected_len(bytes, len))
		return false;
	if (len == sizeof(struct srpt_wire_header))
		return !dump->in_sentence && order->word == 1 && (named || dump->saw_iu);
	return named || iu_is_evident(bytes, len);
}

/* Decodes a dump that holds no MAD, and returns whether it could. */
static bool decode_without_mad(struct hexdump *dump)
{
	u8 bytes[DUMP_BYTES];

	if (cqe_decode(dump->evidence, dump->bytes, dump->len, dump->label))
		return true;
	for (const struct order *order = orders; order->word; order++) {
		size_t len = unswap(bytes, dump->bytes, dump->len, order);

		if (member_record_decode(dump->evidence, bytes, len, order->form))
			return true;
		if (is_iu(dump, bytes, len, order)) {
			dump->saw_iu = true;
			iu_decode(dump->evidence, bytes, len, order->form);
			return true;
		}
	}
	return false;
}

static void report_unknown(struct hexdump *dump)
{
	struct finding *finding = report_add(dump->evidence->report, LEVEL_NOTE, "unknown-dump",
					     "a hex dump that was not recognised");

	say_certain(finding,
		    "It is no CM, Device Management or multicast MAD and no error CQE, and nothing shows it to be an SRP IU.");
	say_next(finding,
		 "If it is one of those, paste it from its first byte, with nothing between the rows. Before an IU, put the line \"SRP IU:\".");
}

void hexdump_end(struct hexdump *dump)
{
	if (dump->len && !decode_mads(dump, dump->len) && !dump->dropped) {
		dump->evidence->report->line = dump->line[0];
		if (!decode_without_mad(dump) && dump->len >= MIN_DUMP_BYTES &&
		    dump->width != STREAM_WIDTH && !all_zero(dump->bytes, dump->len))
			report_unknown(dump);
	}
	memset(dump->label, 0, offsetof(struct hexdump, bytes) - offsetof(struct hexdump, label));
}

static void make_room(struct hexdump *dump)
{
	size_t done = dump->len - MAD_BYTES - MAD_HEADER_BYTES;
	size_t end = decode_mads(dump, done);

	done = end > done ? end : done;
	dump->dropped += done;
	dump->len -= done;
	memmove(dump->bytes, dump->bytes + done, dump->len);
	memmove(dump->line, dump->line + done, dump->len * sizeof(*dump->line));
}

static void append(struct hexdump *dump, u8 byte, size_t number)
{
	if (dump->len == DUMP_BYTES)
		make_room(dump);
	dump->line[dump->len] = number;
	dump->bytes[dump->len++] = byte;
}

/* Whether the dump so far is the start of something longer. */
static bool wants_more(const struct hexdump *dump)
{
	u8 bytes[MAD_BYTES];

	if (dump->len >= MAD_BYTES)
		return dump->len % MAD_BYTES && mad_at(dump, dump->len - dump->len % MAD_BYTES);
	if (mad_at(dump, 0))
		return true;
	for (const struct order *order = orders; order->word; order++) {
		size_t len = unswap(bytes, dump->bytes, dump->len, order);
		size_t expected = iu_expected_len(bytes, len);

		if (expected)
			return expected > len;
	}
	/* Too little to tell. */
	return dump->len >= MIN_ROW_BYTES && dump->len < sizeof(struct srpt_wire_login_req);
}

/* Whether @offset is that of the next byte, once a "*" has been expanded. */
static bool offset_follows(struct hexdump *dump, const char *offset, size_t number)
{
	static const int radixes[] = { 16, 8, 10 };
	size_t have = dump->dropped + dump->len;

	for (size_t i = 0; *offset && i < ARRAY_SIZE(radixes); i++) {
		u64 gap = strtoull(offset, NULL, radixes[i]) - have -
			  strtoull(dump->first_offset, NULL, radixes[i]);

		if (dump->radix && dump->radix != radixes[i])
			continue;
		if (gap && (!dump->repeating || gap > MAX_REPEAT_BYTES || gap % dump->row_len ||
			    dump->row_len > MAD_HEADER_BYTES * 2UL))
			continue;
		while (gap--)
			append(dump, dump->bytes[dump->len - dump->row_len], number);
		dump->radix = radixes[i];
		dump->repeating = false;
		return true;
	}
	return false;
}

/* An offset may be as wide as the groups of data. The row then has one group too many. */
static void find_hidden_offset(const struct hexdump *dump, struct hexrow *row)
{
	size_t data = row->len - row->width / 2;

	if (row->width < 4 || row->width > MAX_GROUP_DIGITS || row->groups < 2 ||
	    (*row->offset && row->alone))
		return;
	if ((dump->has_offsets && strlen(dump->first_offset) == row->width && !*row->offset) ||
	    ((data == 16 || data == 32) && all_zero(row->bytes, row->width / 2)))
		hexrow_take_offset(row);
}

static bool is_row(const struct hexrow *row)
{
	if (row->alone)
		return true;
	return row->width == STREAM_WIDTH || (row->len >= MIN_ROW_BYTES && row->groups > 1);
}

static bool continues(struct hexdump *dump, const struct hexrow *row, size_t number)
{
	if (dump->has_offsets && *row->offset) {
		if (offset_follows(dump, row->offset, number))
			return true;
		/* What looked like an offset in the first row was part of a log prefix. */
		if (!str_eq(row->offset, dump->first_offset) || dump->radix || row->alone ||
		    !strtoull(row->offset, NULL, 16))
			return false;
	}
	if (dump->interrupted || dump->repeating || !is_row(row))
		return false;
	if (!dump->has_offsets && *row->offset && row->alone)
		return false;
	return row->width == dump->width ||
	       (row->alone && row->groups == 1 && row->width < dump->width);
}

static void take_text(struct hexdump *dump, const char *text)
{
	snprintf(dump->last_text, sizeof(dump->last_text), "%.*s", LABEL_BYTES - 1, text);
	dump->interrupted = true;
}

static void take_row(struct hexdump *dump, struct hexrow *row, const char *text, size_t number)
{
	find_hidden_offset(dump, row);
	if (!dump->width || !continues(dump, row, number)) {
		if (!is_row(row)) {
			take_text(dump, text);
			return;
		}
		hexdump_end(dump);
		snprintf(dump->label, sizeof(dump->label), " %s %.*s", dump->last_text,
			 LABEL_BYTES - 2, text);
		dump->last_text[0] = '\0';
		dump->in_sentence = !row->alone && row->groups <= 2;
		dump->width = row->width;
		dump->has_offsets = *row->offset;
		memcpy(dump->first_offset, row->offset, sizeof(row->offset));
	}
	for (size_t i = 0; i < row->len; i++)
		append(dump, row->bytes[i], number);
	dump->row_len = row->len;
	dump->interrupted = false;
}

void hexdump_line(struct hexdump *dump, const char *text, size_t number)
{
	struct hexrow row;

	if (!*text) {
		/* Mailers and web pages put empty lines between rows. */
		if (dump->width && !dump->has_offsets && !wants_more(dump))
			hexdump_end(dump);
	} else if (dump->width && str_eq(text, "*")) {
		dump->repeating = true;
	} else if (dump->has_offsets && strlen(text) == strlen(dump->first_offset) &&
		   !text[strspn(text, HEX_DIGITS)] && offset_follows(dump, text, number)) {
		/* hexdump and od end with the length. */
		hexdump_end(dump);
	} else if (hexrow_parse(&row, text, dump->interrupted ? 0 : dump->width)) {
		take_row(dump, &row, text, number);
	} else {
		take_text(dump, text);
	}
}
