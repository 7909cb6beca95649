// SPDX-License-Identifier: GPL-2.0
/*
 * Reads and writes the LUN history. Every later release must read this format:
 *
 *	version 1
 *	TARGET NUMBER HOST NAME SERIAL STORAGE		(a line for each grant)
 *	end
 *
 * Tabs separate the fields, of which the last two may be empty. A backslash or an
 * unprintable byte in a field is escaped as text_escape() does it.
 *
 * PORTS_FILE has a line "NAME HOST" for each port of each named host.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>

#include "file/history_file.h"
#include "model/keys.h"
#include "util/sys.h"
#include "util/text.h"

#define FIRST_LINE	"version 1"
#define LAST_LINE	"end"
#define PORTS_FILE	STATE_DIR "/ports"

static bool parse_grant(struct history *history, char *line)
{
	char *fields[6];
	uint64_t number;
	struct host host;
	struct id128 id;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&line, "\t");
	if (line || !fields[5] || !id_parse(fields[0], &id) || !str_to_u64(fields[1], &number) ||
	    !(str_eq(fields[2], ANY_HOST) || host_parse(fields[2], &host)))
		return false;
	*vec_push(&history->grants) = (struct grant){
		.target = id_format(id),
		.number = number,
		.host = xstrdup(fields[2]),
		.name = text_unescape(fields[3]),
		.serial = text_unescape(fields[4]),
		.storage = *fields[5] ? text_unescape(fields[5]) : NULL,
	};
	return true;
}

/* Returns the number of the first bad line, or 0. */
static size_t parse(struct history *history, const struct strings *lines)
{
	if (!lines->count || !str_eq(lines->item[0], FIRST_LINE))
		return 1;
	for (size_t i = 1; i + 1 < lines->count; i++)
		if (!parse_grant(history, lines->item[i]))
			return i + 1;
	return str_eq(lines->item[lines->count - 1], LAST_LINE) ? 0 : lines->count;
}

static void read_ports(struct history *history)
{
	__autofree char *text = sys_read(PORTS_FILE);
	struct strings lines = {};

	strings_split(&lines, text ?: "", "\r\n");
	vec_for_each(line, &lines)
		if (strchr(*line, '\t'))
			strings_add(&history->ports, *line);
	keys_sort(&history->ports);
	strings_free(&lines);
}

static int write_ports(const struct history *history, struct strings *errors)
{
	__autofree char *path = sys_path(PORTS_FILE);
	__autofree char *text = strings_join(&history->ports, "\n");

	str_append(&text, "\n");
	return history->ports.count ? store_replace(path, text, false, errors) : 0;
}

int history_read(struct history *history, struct strings *errors)
{
	__autofree char *path = sys_path(HISTORY_FILE);
	__autofree char *text = sys_read(HISTORY_FILE);
	struct strings lines = {};
	size_t bad_line;

	*history = (struct history){};
	if (!text)
		return errno == ENOENT ? 0 : error_add(errors, "cannot read %s: %s", path,
						       strerror(errno));
	strings_split(&lines, text, "\r\n");
	bad_line = parse(history, &lines);
	strings_free(&lines);
	history_sort(history);
	read_ports(history);
	if (!bad_line)
		return 0;
	history_free(history);
	if (bad_line == 1 && str_after(text, "version "))
		return error_add(errors, "%s is of a newer format than this srptctl reads; upgrade it",
				 path);
	return error_add(errors, "%s:%zu: the record of which disk each host has had at each LUN number is damaged; restore it, or remove it once no host has a disk that is gone",
			 path, bad_line);
}

static void put_field(FILE *out, const char *text)
{
	__autofree char *escaped = text_escape(text ?: "", "\\");

	fprintf(out, "\t%s", escaped);
}

int history_write(struct history *history, struct strings *errors)
{
	__autofree char *path = sys_path(HISTORY_FILE);
	__autofree char *text = NULL;
	size_t len;
	FILE *out;

	if (!history->changed)
		return 0;
	out = open_memstream(&text, &len);
	if (!out)
		err(EXIT_FAILURE, "cannot format %s", path);
	fputs(FIRST_LINE "\n", out);
	vec_for_each(grant, &history->grants) {
		if (grant->assumed)
			continue;
		fprintf(out, "%s\t%" PRIu64 "\t%s", grant->target, grant->number, grant->host);
		put_field(out, grant->name);
		put_field(out, grant->serial);
		put_field(out, grant->storage);
		fputc('\n', out);
	}
	fputs(LAST_LINE "\n", out);
	if (ferror(out) || fclose(out))
		err(EXIT_FAILURE, "cannot format %s", path);
	sys_make_dirs(STATE_DIR);
	if (store_replace(path, text, false, errors) || write_ports(history, errors))
		return -1;
	history->changed = false;
	return 0;
}
