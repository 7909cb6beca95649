// SPDX-License-Identifier: GPL-2.0
/* Lines gather in a window, and the patterns are tried at the start of each word in it. */
#include <assert.h>

#include "paste.h"
#include "pattern.h"
#include "scan.h"

/* No match is longer than this, so a word is tried once this much follows it. */
#define LOOKAHEAD_BYTES		4096
/* The window keeps this much of what it has scanned, for the name of a machine. */
#define LOOKBEHIND_BYTES	64

static_assert(LOOKBEHIND_BYTES + PASTE_LINE_BYTES + LOOKAHEAD_BYTES < WINDOW_BYTES,
	      "a line must fit");

/* Syslog puts the machine's name just before "kernel:", which is at @at. */
static void take_machine(struct scan *scan, size_t at)
{
	size_t start = at ? at - 1 : 0;

	while (start && at - start < LOOKBEHIND_BYTES && !isspace(scan->text[start - 1]))
		start--;
	if (at && scan->text[at - 1] == ' ' && isalpha((unsigned char)scan->text[start]))
		value_set(&scan->values, VALUE_MACHINE, "%.*s", (int)(at - 1 - start),
			  scan->text + start);
}

/* Makes the values of the pattern that matched the current ones. */
static void keep_values(struct scan *scan, const struct rule *rule)
{
	/* At most one word, and "ib_srp:", stand between a SCSI host's name and its message. */
	bool keep_host = scan->host_pending && scan->words_since_match <= 1;

	for (enum value i = 0; i < NR_VALUES; i++) {
		bool lasts = i < NR_LASTING_VALUES || (i == VALUE_HOST && keep_host);

		if (*scan->attempt.of[i] || !lasts)
			memcpy(scan->values.of[i], scan->attempt.of[i],
			       strlen(scan->attempt.of[i]) + 1);
	}
	scan->host_pending = rule->role == ROLE_UNKNOWN ? keep_host :
			     rule->role == ROLE_CONTEXT && *scan->attempt.of[VALUE_HOST];
	scan->words_since_match = 0;
}

static void take_match(struct scan *scan, const struct rule *rule, size_t at, size_t len)
{
	__autofree char *quote = xstrndup(scan->text + at, len);
	const char *action = rule->field[RULE_ACTION];
	struct evidence *evidence = scan->evidence;
	struct values *values = &scan->values;

	for (char *c = quote; (c = strchr(c, '\n')); c++)
		*c = ' ';
	evidence->report->line = scan->line[at];
	keep_values(scan, rule);

	if (str_eq(action, "machine"))
		take_machine(scan, at);
	else if (str_eq(action, "gids"))
		fabric_saw_gid_values(evidence, values);
	else if (str_eq(action, "join-state"))
		fabric_saw_join_state(evidence, strtol(values->of[VALUE_CODE], NULL, 10));
	else if (str_eq(action, "syndrome"))
		cqe_report_syndrome(evidence, strtol(values->of[VALUE_CODE], NULL, 10), quote);
	event_add(evidence, rule, values, quote);
}

/* Returns how many bytes at @at need no further look. */
static size_t try_word(struct scan *scan, size_t at)
{
	const char *start = scan->text + at, *end = start + 1;
	const struct pattern *pattern;
	size_t count;

	if (!is_word(*start))
		return 1;
	pattern = patterns_starting((char)tolower(start[0]),
				    (char)tolower(start[1 + (start[1] == '\n')]), &count);
	for (; count--; pattern++) {
		const char *matched = pattern_match(pattern->text, start, &scan->attempt);

		if (matched) {
			take_match(scan, pattern->rule, at, matched - start);
			return matched - start;
		}
	}
	scan->words_since_match++;
	while (is_word(*end))
		end++;
	return end - start;
}

/* Tries each word that starts before @limit, and drops it from the window. */
static void scan_until(struct scan *scan, size_t limit)
{
	size_t dropped;

	scan->text[scan->len] = '\0';
	while (scan->next < limit)
		scan->next += try_word(scan, scan->next);
	dropped = scan->next > LOOKBEHIND_BYTES ? scan->next - LOOKBEHIND_BYTES : 0;
	scan->next -= dropped;
	scan->len -= dropped;
	memmove(scan->text, scan->text + dropped, scan->len);
	memmove(scan->line, scan->line + dropped, scan->len * sizeof(*scan->line));
}

void scan_line(struct scan *scan, const char *text, size_t number)
{
	size_t len = strlen(text);

	if (!len)
		return;
	if (scan->len + len + 1 > WINDOW_BYTES)
		scan_until(scan, scan->len - LOOKAHEAD_BYTES);
	memcpy(scan->text + scan->len, text, len);
	scan->text[scan->len + len] = '\n';
	for (size_t i = 0; i <= len; i++)
		scan->line[scan->len++] = number;
}

void scan_end(struct scan *scan)
{
	scan_until(scan, scan->len);
}
