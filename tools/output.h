/* SPDX-License-Identifier: GPL-2.0 */
/* Results go to standard output and diagnostics to standard error. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <json.h>
#include <stdio.h>

#include "util/base.h"

/* Prints "srptctl: ..." and returns EXIT_FAILED. */
__printf(1, 2) int fail(const char *fmt, ...);
/* Prints and frees a list from the library, and returns EXIT_FAILED. */
int fail_with(struct strings *errors);
/* Prints "srptctl: ..." on standard error, for what is neither a failure nor a result. */
__printf(1, 2) void tell(const char *fmt, ...);
__printf(1, 2) void warning(const char *fmt, ...);
void warn_with(struct strings *errors);
/* Prints a line of results, made printable(). */
__printf(1, 2) void print_line(const char *fmt, ...);
/* Has print_line() add its lines to @lines, or with NULL print them again. */
void collect_lines(struct strings *lines);

/* A copy that is safe to display: controls and bad UTF-8 become \xNN. */
char *printable(const char *text);
/* A copy that a shell reads as this one word; quoted only if need be. */
char *shell_word(const char *text);

enum colour {
	COLOUR_OFF = 0,
	COLOUR_BOLD = 1,
	COLOUR_RED = 31,
	COLOUR_GREEN = 32,
	COLOUR_YELLOW = 33,
};

/* Prints in colour on a terminal, unless NO_COLOR is set. */
void print_coloured(enum colour colour, const char *text);

/* A document is an object that starts with the format's version. */
struct json_object *json_document(void);
void json_print_and_free(struct json_object *document);
/*
 * These add to an object under @key, or to an array if @key is NULL.  NULL
 * text becomes null.  A new object or array is returned, to be filled.
 */
void json_add_text(struct json_object *parent, const char *key, const char *text);
void json_add_u64(struct json_object *parent, const char *key, uint64_t value);
void json_add_bool(struct json_object *parent, const char *key, bool value);
void json_add_strings(struct json_object *parent, const char *key, const struct strings *list);
struct json_object *json_add_object(struct json_object *parent, const char *key);
struct json_object *json_add_array(struct json_object *parent, const char *key);

#endif
