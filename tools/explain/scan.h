/* SPDX-License-Identifier: GPL-2.0 */
/* Finds known messages in running text, wherever its lines were broken. */
#ifndef EXPLAIN_SCAN_H
#define EXPLAIN_SCAN_H

#include "evidence.h"

#define MAX_CAPTURES	5
#define CAPTURE_BYTES	320
#define MAX_RULES	160
#define WINDOW_BYTES	32768

struct match {
	struct evidence *evidence;
	struct report *report;
	const struct rule *rule;
	char capture[MAX_CAPTURES][CAPTURE_BYTES];
};

/*
 * A pattern starts at the start of a word, with a letter, and ignores case. A
 * space stands for any white space or none, and a line may break anywhere.
 *
 *   %d  a decimal number, perhaps negative
 *   %x  a hexadecimal number, with or without 0x
 *   %a  an address: hexadecimal digits, colons and dots
 *   %w  a word: anything up to white space, or to what the pattern has next
 *   %t  the rest of the line
 *   %*  a few words, perhaps none; not captured
 *   %.  the dots, colon or equals sign between a field's name and value; not captured
 *
 * Of the rules that match at one place, the first in the table wins.
 */
struct rule {
	const char *pattern;
	/* Returns the new finding, if there is one, to be given the text as evidence. */
	struct finding *(*handle)(const struct match *match);
	/* The rest is for the handler. */
	const char *id;
	const char *title;
	struct advice advice;
	unsigned int number;
};

/* Ends with a NULL pattern. */
extern const struct rule log_rules[];

struct scan {
	struct evidence *evidence;
	/* Chains of the rules that share a first letter; NULL ends one. */
	const struct rule *first[26];
	const struct rule *next[MAX_RULES];
	size_t len;
	char text[WINDOW_BYTES + 1];
	size_t line[WINDOW_BYTES];	/* of each byte of @text */
};

void scan_begin(struct scan *scan, struct evidence *evidence);
void scan_line(struct scan *scan, const char *text, size_t number);
void scan_end(struct scan *scan);

#endif
