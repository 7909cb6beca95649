// SPDX-License-Identifier: GPL-2.0
/* Reading, showing and refusing the kinds of value that several configfs files have. */

#include "srpt.h"
#include "configfs/configfs.h"

#define SRPT_QUOTE_BYTES	64

static __printf(2, 3) void srpt_complain_at(const struct srpt_place *place, const char *fmt, ...)
{
	struct va_format vaf = { .fmt = fmt };
	va_list args;

	va_start(args, fmt);
	vaf.va = &args;
	srpt_cfg_warn("%s/%s/%s%s%s%s: %pV", place->target->wwn->name, place->target->tpg_name,
		      place->acl ? "acls/" : "", place->acl ?: "", place->acl ? "/" : "",
		      place->file, &vaf);
	va_end(args);
}

/* Logs the refusal, and returns -EINVAL. */
int srpt_bad_value(const struct srpt_place *place, const char *value, const char *wanted)
{
	int len = min_t(size_t, strcspn(value, "\n"), SRPT_QUOTE_BYTES);

	srpt_complain_at(place, "\"%*pE\" is refused; write %s", len, value, wanted);
	return -EINVAL;
}

/* Returns the number of items, or an error that has been logged. */
int srpt_list_store(const struct srpt_place *place, const struct srpt_list_type *type,
		    const char *page, void *items)
{
	char bad[SRPT_QUOTE_BYTES];
	int count;

	memset(items, 0, SRPT_MAX_LIST_ITEMS * type->item_size);
	count = srpt_list_parse(page, type->empty, items, type->item_size, type->parse, bad,
				sizeof(bad));
	if (count == -EINVAL)
		srpt_bad_value(place, bad, type->wanted);
	else if (count == -E2BIG)
		srpt_complain_at(place, "the list is too long; write %u items at most",
				 SRPT_MAX_LIST_ITEMS);
	return count;
}

ssize_t srpt_list_show(const struct srpt_list_type *type, const void *items, u32 count,
		       char *page)
{
	size_t len = 0;
	u32 i;

	if (!count)
		return sysfs_emit(page, "%s\n", type->empty);
	for (i = 0; i < count; i++) {
		len += type->format(page + len, PAGE_SIZE - len, items + i * type->item_size);
		len += sysfs_emit_at(page, len, "%c", i + 1 < count ? ',' : '\n');
	}
	return len;
}

int srpt_label_store(const struct srpt_place *place, const char *page, char *label)
{
	if (!srpt_label_parse(page, label))
		return srpt_bad_value(place, page, "one line of UTF-8, 63 bytes at most, or none");
	return 0;
}

ssize_t srpt_label_show(const char *label, char *page)
{
	return sysfs_emit(page, "%s\n", *label ? label : "none");
}
