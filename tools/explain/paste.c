// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <strings.h>

#include "paste.h"
#include "util/text.h"

#define MAX_TAG_BYTES		512
#define MAX_ENTITY_BYTES	10
/* Quoted-printable breaks a line at 76 columns, or just before an escape. */
#define SOFT_BREAK_MIN_COLUMN	73
#define SOFT_BREAK_MAX_COLUMN	76
#define QUOTE_MARKS		">|# "

/* No replacement is longer than what it replaces, so @clean cannot overflow. */
static const struct {
	const char *from, *to;
} replacements[] = {
	{ "&nbsp;", " " }, { "&gt;", ">" }, { "&lt;", "<" }, { "&amp;", "&" },
	{ "&quot;", "\"" }, { "&minus;", "-" }, { "&ndash;", "-" }, { "&hellip;", "..." },
	/* How syslog and JSON spell control characters. */
	{ "#012", "\n" }, { "#011", " " }, { "#015", "" },
	{ "\\n", "\n" }, { "\\t", " " }, { "\\r", "" },
	{ "`", " " },
};

static void end_clean_line(struct paste *paste)
{
	const char *text = paste->clean;

	if (paste->clean_len && paste->clean[paste->clean_len - 1] == ' ')
		paste->clean_len--;
	paste->clean[paste->clean_len] = '\0';
	paste->clean_len = 0;
	paste->take_line(paste->context, text + strspn(text, QUOTE_MARKS),
			 paste->lines_ended + 1 - paste->lines_joined);
}

static void put_char(struct paste *paste, char c)
{
	if (c == '\n') {
		if (paste->clean_len)
			end_clean_line(paste);
	} else if (c != ' ' || (paste->clean_len && paste->clean[paste->clean_len - 1] != ' ')) {
		paste->clean[paste->clean_len++] = c;
	}
}

static void put_text(struct paste *paste, const char *text)
{
	for (; *text; text++)
		put_char(paste, *text);
}

/* Puts the ASCII that a word processor would have turned into @code. */
static void put_code(struct paste *paste, unsigned long code)
{
	if (code == 0xad || code == 0xfeff || code == 0x2060 || (code >= 0x200b && code <= 0x200f))
		return;
	if (code <= ' ' || code == 0xa0 || code == 0x202f || code == 0x3000 ||
	    (code >= 0x2000 && code <= 0x200a))
		put_char(paste, ' ');
	else if (code < 0x7f)
		put_char(paste, (char)code);
	else if (code == 0x2212 || (code >= 0x2010 && code <= 0x2015))
		put_char(paste, '-');
	else if (code == 0x2018 || code == 0x2019)
		put_char(paste, '\'');
	else if (code == 0x2026)
		put_text(paste, "...");
	else if (code == 0x2028)
		put_char(paste, '\n');
	else
		put_char(paste, '?');
}

/* Each take_*() returns how many bytes it used, or 0 if they are not its kind. */

static size_t take_character(struct paste *paste, const char *text)
{
	const uint8_t *byte = (const uint8_t *)text;

	if ((byte[0] & 0xe0) == 0xc0 && (byte[1] & 0xc0) == 0x80) {
		put_code(paste, (byte[0] & 0x1f) << 6 | (byte[1] & 0x3f));
		return 2;
	}
	if ((byte[0] & 0xf0) == 0xe0 && (byte[1] & 0xc0) == 0x80 && (byte[2] & 0xc0) == 0x80) {
		put_code(paste, (byte[0] & 0x0f) << 12 | (byte[1] & 0x3f) << 6 | (byte[2] & 0x3f));
		return 3;
	}
	/* Not UTF-8, so Latin-1. */
	put_code(paste, byte[0]);
	return 1;
}

static size_t take_colour(const char *text)
{
	size_t len;

	if (text[0] != '\033' || text[1] != '[')
		return 0;
	len = 2 + strspn(text + 2, DIGITS ";?");
	return isalpha((unsigned char)text[len]) ? len + 1 : len;
}

static size_t take_tag(struct paste *paste, const char *text)
{
	static const char *const breaks[] = { "br", "p", "div", "pre", "tr", "li", "blockquote" };
	const char *name = text + 1 + (text[1] == '/');
	size_t len = 1, name_len;

	if (!isalpha((unsigned char)*name))
		return 0;
	while (len < MAX_TAG_BYTES && text[len] && text[len] != '<' && text[len] != '>')
		len++;
	if (text[len] != '>')
		return 0;

	name_len = strcspn(name, " />");
	for (size_t i = 0; i < ARRAY_SIZE(breaks); i++)
		if (name_len == strlen(breaks[i]) && !strncasecmp(name, breaks[i], name_len))
			put_char(paste, '\n');
	if (name_len == 2 && !strncasecmp(name, "td", name_len))
		put_char(paste, ' ');
	return len + 1;
}

static size_t take_numeric_entity(struct paste *paste, const char *text)
{
	unsigned long code;
	char *end;
	bool hex;

	if (text[1] != '#' || !memchr(text, ';', strnlen(text, MAX_ENTITY_BYTES)))
		return 0;
	hex = text[2] == 'x' || text[2] == 'X';
	code = strtoul(text + 2 + hex, &end, hex ? 16 : 10);
	if (*end != ';')
		return 0;
	put_code(paste, code);
	return end + 1 - text;
}

static size_t take_markup(struct paste *paste, const char *text)
{
	if (*text == '<')
		return take_tag(paste, text);
	if (!strchr("&#\\`", *text))
		return take_colour(text);
	for (size_t i = 0; i < ARRAY_SIZE(replacements); i++) {
		if (str_after(text, replacements[i].from)) {
			put_text(paste, replacements[i].to);
			return strlen(replacements[i].from);
		}
	}
	return *text == '&' ? take_numeric_entity(paste, text) : 0;
}

static void decode_quoted_printable(char *text)
{
	static const char digits[] = DIGITS "ABCDEF";
	char *out = text;

	for (; *text; text++) {
		const char *high = *text == '=' && text[1] ? strchr(digits, text[1]) : NULL;
		const char *low = high && text[2] ? strchr(digits, text[2]) : NULL;

		if (low && (high > digits || low > digits)) {
			*out++ = (char)((high - digits) << 4 | (low - digits));
			text += 2;
		} else {
			*out++ = *text;
		}
	}
	*out = '\0';
}

/* Hands on the first @len bytes of @raw, and keeps the rest. */
static void end_raw_line(struct paste *paste, size_t len)
{
	static const char header[] = "Content-Transfer-Encoding: quoted-printable";
	const char *text = paste->raw;
	char kept = paste->raw[len];

	paste->raw[len] = '\0';
	if (paste->quoted_printable)
		decode_quoted_printable(paste->raw);
	else if (!strncasecmp(text, header, sizeof(header) - 1))
		paste->quoted_printable = true;

	while (*text) {
		size_t used;

		if (isalnum((unsigned char)*text) || *text == ' ') {
			put_char(paste, *text++);
			continue;
		}
		used = take_markup(paste, text);
		text += used ? used : take_character(paste, text);
	}
	/* A line that ends in <br> is not followed by an empty one. */
	if (paste->clean_len || !memchr(paste->raw, '<', len))
		end_clean_line(paste);

	paste->raw[len] = kept;
	paste->raw_len -= len;
	memmove(paste->raw, paste->raw + len, paste->raw_len);
	paste->lines_joined = 0;
}

static bool ends_in_soft_break(const struct paste *paste)
{
	if (paste->raw_len < 2 || paste->raw[paste->raw_len - 1] != '=' ||
	    paste->raw[paste->raw_len - 2] == '=')
		return false;
	return paste->quoted_printable ||
	       (paste->column >= SOFT_BREAK_MIN_COLUMN && paste->column <= SOFT_BREAK_MAX_COLUMN);
}

static void end_input_line(struct paste *paste)
{
	if (ends_in_soft_break(paste)) {
		paste->quoted_printable = true;
		paste->raw_len--;
		paste->lines_joined++;
	} else {
		end_raw_line(paste, paste->raw_len);
	}
	paste->lines_ended++;
	paste->column = 0;
}

/* Cuts a full line before a tag or a word in its second half, if it has one. */
static void split_long_line(struct paste *paste)
{
	const size_t half = PASTE_LINE_BYTES / 2;
	const char *cut = memrchr(paste->raw + half, '<', half);

	if (!cut)
		cut = memrchr(paste->raw + half, ' ', half);
	end_raw_line(paste, cut ? (size_t)(cut - paste->raw) : PASTE_LINE_BYTES);
}

static void take_byte(struct paste *paste, uint8_t byte)
{
	bool after_cr = paste->after_cr;

	paste->after_cr = byte == '\r';
	if (byte == '\r' || byte == '\n') {
		if (byte == '\r' || !after_cr)
			end_input_line(paste);
	} else if (byte) {
		if (paste->raw_len == PASTE_LINE_BYTES)
			split_long_line(paste);
		paste->raw[paste->raw_len++] = (char)byte;
		paste->column++;
	}
}

/* Passes a UTF-16 unit on as UTF-8. Surrogates end up as "?", like all else. */
static void take_unit(struct paste *paste, unsigned int code)
{
	if (code < 0x80) {
		take_byte(paste, code);
		return;
	}
	take_byte(paste, 0xe0 | code >> 12);
	take_byte(paste, 0x80 | (code >> 6 & 0x3f));
	take_byte(paste, 0x80 | (code & 0x3f));
}

/* UTF-16 with no byte-order mark needs no case: take_byte() drops its NULs. */
static enum paste_encoding detect_encoding(const uint8_t *first)
{
	if (first[0] == 0xff && first[1] == 0xfe)
		return PASTE_UTF16_LE;
	return first[0] == 0xfe && first[1] == 0xff ? PASTE_UTF16_BE : PASTE_BYTES;
}

static void take_pair(struct paste *paste)
{
	const uint8_t *unit = paste->unit;

	paste->unit_len = 0;
	if (paste->encoding == PASTE_UNDECIDED)
		paste->encoding = detect_encoding(unit);
	if (paste->encoding == PASTE_UTF16_LE) {
		take_unit(paste, unit[1] << 8 | unit[0]);
	} else if (paste->encoding == PASTE_UTF16_BE) {
		take_unit(paste, unit[0] << 8 | unit[1]);
	} else {
		take_byte(paste, unit[0]);
		take_byte(paste, unit[1]);
	}
}

void paste_feed(struct paste *paste, const uint8_t *bytes, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		if (paste->encoding == PASTE_BYTES) {
			take_byte(paste, bytes[i]);
			continue;
		}
		paste->unit[paste->unit_len++] = bytes[i];
		if (paste->unit_len == sizeof(paste->unit))
			take_pair(paste);
	}
}

void paste_end(struct paste *paste)
{
	if (paste->raw_len)
		end_raw_line(paste, paste->raw_len);
}
