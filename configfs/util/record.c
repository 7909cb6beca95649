// SPDX-License-Identifier: GPL-2.0
/* Parses the key=value lines of the driver's files in /proc. */
#include <errno.h>

#include "util/record.h"
#include "util/sys.h"

static void parse_line(struct record *record, const char *line)
{
	while (*line) {
		/* "text" alone may hold spaces, and comes last. */
		size_t len = str_after(line, "text=") ? strlen(line) : strcspn(line, " ");
		const char *equals = memchr(line, '=', len);

		if (equals) {
			struct field *field = vec_push(record);

			field->key = xstrndup(line, equals - line);
			field->value = xstrndup(equals + 1, line + len - equals - 1);
			if (str_eq(field->value, "-"))
				str_set(&field->value, NULL);
		}
		line += len;
		line += strspn(line, " ");
	}
}

void records_parse(struct records *records, const char *text)
{
	struct strings lines = {};

	strings_split(&lines, text, "\n");
	vec_for_each(line, &lines)
		parse_line(vec_push(records), *line);
	strings_free(&lines);
}

int records_read(struct records *records, const char *name)
{
	__autofree char *text = sys_read(PROC_DIR "/%s", name);

	if (!text)
		return -errno;
	records_parse(records, text);
	return 0;
}

void records_free(struct records *records)
{
	vec_for_each(record, records) {
		vec_for_each(field, record) {
			free(field->key);
			free(field->value);
		}
		free(record->item);
	}
	free(records->item);
	*records = (struct records){};
}

const char *record_get(const struct record *record, const char *key)
{
	vec_for_each(field, record)
		if (str_eq(field->key, key))
			return field->value;
	return NULL;
}

uint64_t record_u64(const struct record *record, const char *key)
{
	const char *text = record_get(record, key);
	uint64_t value;

	return text && str_to_u64(text, &value) ? value : 0;
}

bool record_is(const struct record *record, const char *key, const char *value)
{
	return str_eq(record_get(record, key), value);
}
