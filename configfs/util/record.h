/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's lists in /proc/driver/ib_srpt: a record of key=value a line. */
#ifndef CONFIGFS_UTIL_RECORD_H
#define CONFIGFS_UTIL_RECORD_H

#include "util/base.h"

struct field {
	char *key;
	char *value;			/* NULL where the driver wrote "-" */
};

struct record {
	struct field *item;
	size_t count;
};

struct records {
	struct record *item;
	size_t count;
};

void records_parse(struct records *records, const char *text);
/* Reads the list @name, such as "sessions".  Returns 0 or a negative errno. */
int records_read(struct records *records, const char *name);
void records_free(struct records *records);

/* These return NULL or 0 if the key is missing or has no value. */
const char *record_get(const struct record *record, const char *key);
uint64_t record_u64(const struct record *record, const char *key);
bool record_is(const struct record *record, const char *key, const char *value);

#endif
