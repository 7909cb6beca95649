// SPDX-License-Identifier: GPL-2.0
/* Reads and writes the limits of backstores, which the driver knows by LIO's index. */
#include <errno.h>

#include "kernel/limits.h"
#include "util/record.h"
#include "util/sys.h"

#define INDEX_FILE "statistics/scsi_dev/indx"

static void take_limits(struct backstore *b, const struct record *record)
{
	attr_for_each(def, backstore_attrs)
		if (def->flags & ATTR_LIMIT)
			attrs_set(&b->attrs, def, record_get(record, def->key));
}

void limits_read(struct tree_reader *r)
{
	__autofree char *text = tree_file(r, PROC_DIR, "limits");
	struct records records = {};

	records_parse(&records, text ?: "");
	vec_for_each(b, &r->model->backstores) {
		__autofree char *dir = NULL;
		__autofree char *index = NULL;

		if (!records.count || b->incomplete || b->type == BACKSTORE_EXTERNAL)
			continue;
		dir = xasprintf(CORE_DIR "/%s", b->dir);
		index = tree_file(r, dir, INDEX_FILE);
		vec_for_each(record, &records)
			if (record_is(record, "index", index))
				take_limits(b, record);
	}
	records_free(&records);
}

int limits_write(const char *dir, const char *setting)
{
	__autofree char *index = sys_read("%s/" INDEX_FILE, dir);
	__autofree char *line = NULL;

	if (!index)
		return -errno;
	line = xasprintf("%s %s\n", index, setting);
	return sys_write(line, FABRIC_DIR "/discovery_auth/backstore_limits");
}
