/* SPDX-License-Identifier: GPL-2.0 */
/* The values that a pattern captures from a message, and their use in a rule's text. */
#ifndef EXPLAIN_VALUES_H
#define EXPLAIN_VALUES_H

#include "util/base.h"

#define VALUE_BYTES 512

enum value {
	/* These say whose lines follow, and hold until a message captures them again. */
	VALUE_MACHINE,
	VALUE_DEVICE,
	VALUE_PORT,
	NR_LASTING_VALUES,
	/* The number of a SCSI host, or the name of a link: whose story the message is in. */
	VALUE_HOST = NR_LASTING_VALUES,
	VALUE_LINK,
	/* A decimal number, which chooses among the variants of a rule. */
	VALUE_CODE,
	VALUE_NUMBER,
	VALUE_NAME,
	VALUE_PEER,
	VALUE_TEXT,
	NR_VALUES
};

/* An empty string is a value that was not captured. */
struct values {
	char of[NR_VALUES][VALUE_BYTES];
};

/* @name ends at a colon or a closing brace. */
enum value value_named(const char *name);
__printf(3, 4) void value_set(struct values *values, enum value which, const char *fmt, ...);
/* Returns a copy of @text with its {values} and [optional parts] filled in. */
char *values_fill(const struct values *values, const char *text);

#endif
