// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>

#include "hexrow.h"
#include "util/text.h"

#define SEPARATORS " ,;\"|"

struct token {
	const char *digits;
	size_t count;			/* of digits; 0 if it is not hexadecimal */
	bool label;			/* ends in a colon */
	const char *end;
};

struct run {
	struct token before;
	const char *start, *end;
	size_t width, groups, digits;
	size_t tokens_before;
};

/* Whether @text is bytes joined by colons, and too many for a hardware address. */
static bool is_joined_bytes(const char *text, size_t len)
{
	if (len % 3 != 2 || len / 3 < 24)
		return false;
	for (size_t i = 0; i < len; i++)
		if (i % 3 == 2 ? text[i] != ':' : !isxdigit((unsigned char)text[i]))
			return false;
	return true;
}

static bool next_token(const char *text, struct token *token)
{
	const char *end;

	text += strspn(text, SEPARATORS);
	if (!*text)
		return false;
	end = text + strcspn(text, SEPARATORS);
	*token = (struct token){ .label = end[-1] == ':', .end = end };
	end -= token->label;
	token->digits = text[0] == '0' && tolower((unsigned char)text[1]) == 'x' ? text + 2 : text;
	if (token->digits + strspn(token->digits, HEX_DIGITS) == end)
		token->count = end - token->digits;
	else if (is_joined_bytes(text, end - text))
		token->count = (end - text + 1) / 3 * 2;
	return true;
}

static size_t group_width(const struct token *token)
{
	if (token->label || token->count % 2)
		return 0;
	return token->count > MAX_GROUP_DIGITS ? STREAM_WIDTH : token->count;
}

static bool better(const struct run *run, const struct run *best, size_t width)
{
	/* A short last row may have fewer digits than its offset. */
	if (run->width == width && best->groups == 1 && best->end == run->start)
		return true;
	return run->digits >= best->digits;
}

static struct run find_run(const char *text, size_t width)
{
	struct run run = {}, best = {};
	struct token token, last = {};

	for (size_t index = 0; next_token(text, &token); index++) {
		size_t this = group_width(&token);
		/* A row's last group may be short. */
		bool tail = this && this < run.width && !*token.end &&
			    (run.groups > 1 || run.width == width);

		if (this != run.width && !tail)
			run = (struct run){ last, text, text, this, 0, 0, index };
		run.end = token.end;
		run.groups++;
		run.digits += token.count;
		if (this && (run.start == best.start || better(&run, &best, width)))
			best = run;
		last = token;
		text = token.end;
	}
	return best;
}

static uint8_t nibble(char digit)
{
	return isdigit((unsigned char)digit) ? digit - '0' : (digit | 0x20) - 'a' + 10;
}

bool hexrow_parse(struct hexrow *row, const char *text, size_t width)
{
	struct run run = find_run(text, width);
	bool has_offset = run.before.count && run.before.count <= MAX_GROUP_DIGITS;
	struct token token;

	if (!run.width)
		return false;
	row->width = run.width;
	row->groups = run.groups;
	row->alone = run.tokens_before == has_offset && !next_token(run.end, &token);
	snprintf(row->offset, sizeof(row->offset), "%.*s", has_offset ? (int)run.before.count : 0,
		 has_offset ? run.before.digits : "");

	row->len = 0;
	for (text = run.start; text < run.end && next_token(text, &token); text = token.end)
		for (const char *c = token.digits; c < token.end; c += 2 + (c[2] == ':'))
			row->bytes[row->len++] = nibble(c[0]) << 4 | nibble(c[1]);
	return true;
}

void hexrow_take_offset(struct hexrow *row)
{
	size_t bytes = row->width / 2;

	for (size_t i = 0; i < bytes; i++)
		snprintf(row->offset + 2 * i, 3, "%02x", row->bytes[i]);
	row->groups--;
	row->len -= bytes;
	memmove(row->bytes, row->bytes + bytes, row->len);
}
