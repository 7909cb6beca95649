// SPDX-License-Identifier: GPL-2.0
/*
 * The file discovery_auth/backstore_limits, which takes "INDEX KEY=VALUE...". A fabric
 * cannot add attributes to a backstore, and rtslib takes any other name in the fabric's
 * own directory, even a file's, for a target.
 */

#include <linux/slab.h>

#include "srpt.h"
#include "srpt_text.h"
#include "configfs/configfs.h"
#include "engine/disk.h"

#define SRPT_BLANKS	" \t\n"

#define SRPT_LIMIT_KEY(name, type, initial, ...) \
	{ SRPT_OTHER_ATTR(name, type, initial, 0), offsetof(struct srpt_rates, name) },

static const struct srpt_limit_key {
	struct srpt_attr attr;
	size_t offset;
} srpt_limit_keys[] = { SRPT_LIMIT_ATTRS(SRPT_LIMIT_KEY) };

static char *srpt_next_word(char **text)
{
	if (!*text)
		return NULL;
	*text += strspn(*text, SRPT_BLANKS);
	return **text ? strsep(text, SRPT_BLANKS) : NULL;
}

static int srpt_limit_parse(char *setting, struct srpt_rates *limits)
{
	char bad[SRPT_ITEM_BYTES], wanted[SRPT_DESCRIPTION_BYTES];
	const char *name = strsep(&setting, "=");
	const struct srpt_limit_key *key;

	for (key = srpt_limit_keys; key < srpt_limit_keys + ARRAY_SIZE(srpt_limit_keys); key++) {
		if (!setting || strcmp(name, key->attr.name))
			continue;
		if (!srpt_attr_parse(&key->attr, setting, (void *)limits + key->offset, bad))
			return 0;
		srpt_attr_describe(&key->attr, wanted, sizeof(wanted));
		srpt_cfg_warn("backstore_limits: the value of %s is refused; write %s", name,
			      wanted);
		return -EINVAL;
	}
	srpt_cfg_warn("backstore_limits: a setting is refused; write max_iops=N or max_bytes_per_sec=N");
	return -EINVAL;
}

static int srpt_limits_change(char *text)
{
	const char *first = srpt_next_word(&text);
	char *setting = srpt_next_word(&text);
	struct srpt_rates limits;
	int ret = 0;
	u64 id;

	if (!setting || !srpt_number_parse(first, &id) || id > INT_MAX) {
		srpt_cfg_warn("backstore_limits: the line is refused; write the number in the backstore's statistics/scsi_dev/indx, and then the limits");
		return -EINVAL;
	}
	limits = srpt_disk_limits_get(id);
	for (; setting && !ret; setting = srpt_next_word(&text))
		ret = srpt_limit_parse(setting, &limits);
	return ret ?: srpt_disk_limits_set(id, &limits);
}

ssize_t srpt_discovery_backstore_limits_store(struct config_item *item, const char *page,
					      size_t count)
{
	char *text = kstrdup(page, GFP_KERNEL);
	int ret;

	if (!text)
		return -ENOMEM;
	mutex_lock(&srpt_mutex);
	ret = srpt_limits_change(text);
	mutex_unlock(&srpt_mutex);
	kfree(text);
	return ret ?: (ssize_t)count;
}
