// SPDX-License-Identifier: GPL-2.0
/* Moves an attribute's value between a configfs page and memory, and logs why one is refused. */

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

/* Returns 0, or an error that has been logged. A failure may leave @value half written. */
int srpt_value_store(const struct srpt_place *place, const struct srpt_attr *attr,
		     const char *page, void *value)
{
	char bad[SRPT_ITEM_BYTES], wanted[SRPT_DESCRIPTION_BYTES];
	int ret = srpt_attr_parse(attr, page, value, bad);

	if (ret == -E2BIG) {
		srpt_complain_at(place, "the list is too long; write %u items at most",
				 SRPT_MAX_LIST_ITEMS);
	} else if (ret) {
		srpt_attr_describe(attr, wanted, sizeof(wanted));
		srpt_bad_value(place, bad, wanted);
	}
	return ret;
}

static_assert(SRPT_VALUE_BYTES < PAGE_SIZE);

ssize_t srpt_value_show(const struct srpt_attr *attr, const void *value, char *page)
{
	size_t len;

	mutex_lock(&srpt_mutex);
	srpt_attr_format(attr, value, page);
	mutex_unlock(&srpt_mutex);
	len = strlen(page);
	return len + sysfs_emit_at(page, len, "\n");
}
