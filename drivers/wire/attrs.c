// SPDX-License-Identifier: GPL-2.0
/* Reads, writes and describes the value of each type of attribute. */

#include "helpers.h"
#include "srpt_attrs.h"
#include "srpt_text.h"

#define SRPT_SPACES	" \t\n\v\f\r"
#define SRPT_SEPARATORS	"," SRPT_SPACES
#define SRPT_ALL_PORTS	"all"
#define SRPT_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const char *const srpt_match_names[] = {
	[SRPT_MATCH_PORT_ID] = "port_id",
	[SRPT_MATCH_GUID] = "guid",
	[SRPT_MATCH_SOURCE] = "source",
};

/* Copies @len bytes as a string. Returns false if they had to be cut short. */
static bool srpt_word_copy(char word[SRPT_ITEM_BYTES], const char *text, size_t len)
{
	size_t kept = len < SRPT_ITEM_BYTES ? len : SRPT_ITEM_BYTES - 1;

	memcpy(word, text, kept);
	word[kept] = '\0';
	return kept == len;
}

/* A number, or two with a hyphen. The CPUs need not exist, since a file outlives its machine. */
static bool srpt_cpu_range_parse(const char *word, struct srpt_cpu_range *range)
{
	size_t len = strcspn(word, "-");
	char first_word[SRPT_ITEM_BYTES];
	u64 first, last;

	srpt_word_copy(first_word, word, len);
	if (!srpt_number_parse(first_word, &first) ||
	    !srpt_number_parse(word[len] ? word + len + 1 : word, &last))
		return false;
	*range = (struct srpt_cpu_range){ first, last };
	return first <= last && last == range->last;
}

static void srpt_cpu_range_format(char word[SRPT_ITEM_BYTES], const struct srpt_cpu_range *range)
{
	if (range->first == range->last)
		snprintf(word, SRPT_ITEM_BYTES, "%u", range->first);
	else
		snprintf(word, SRPT_ITEM_BYTES, "%u-%u", range->first, range->last);
}

/* It starts with a letter, since targetcli would save a name such as 007 as a number. */
static bool srpt_group_name_parse(const char *word, char name[SRPT_GROUP_NAME_BYTES])
{
	size_t len = strspn(word, SRPT_LETTERS SRPT_DIGITS "_.-");

	if (word[len] || len >= SRPT_GROUP_NAME_BYTES || !strspn(word, SRPT_LETTERS) ||
	    !strcasecmp(word, "none"))
		return false;
	memcpy(name, word, len + 1);
	return true;
}

static bool srpt_item_parse(enum srpt_attr_type type, const char *word, void *value, u32 index)
{
	struct srpt_groups *groups = value;
	struct srpt_sources *sources = value;
	struct srpt_access *access = value;
	struct srpt_pkeys *pkeys = value;
	struct srpt_cpus *cpus = value;

	switch (type) {
	case SRPT_ATTR_PORTS:
		access->ports_mode = SRPT_PORTS_LISTED;
		access->nr_ports++;
		return srpt_port_ref_parse(word, &access->ports[index]);
	case SRPT_ATTR_PORTALS:
		access->nr_portals++;
		return srpt_portal_parse(word, &access->portals[index]);
	case SRPT_ATTR_PKEYS:
		pkeys->count++;
		return srpt_pkey_parse(word, &pkeys->keys[index]);
	case SRPT_ATTR_CPUS:
		cpus->count++;
		return srpt_cpu_range_parse(word, &cpus->list[index]);
	case SRPT_ATTR_GROUPS:
		groups->count++;
		return srpt_group_name_parse(word, groups->names[index]);
	default:
		sources->count++;
		return srpt_source_parse(word, &sources->list[index]);
	}
}

/* Returns false past the end of the list. */
static bool srpt_item_format(enum srpt_attr_type type, const void *value, u32 index,
			     char word[SRPT_ITEM_BYTES])
{
	const struct srpt_groups *groups = value;
	const struct srpt_sources *sources = value;
	const struct srpt_access *access = value;
	const struct srpt_pkeys *pkeys = value;
	const struct srpt_cpus *cpus = value;

	if (type == SRPT_ATTR_PORTS && index < access->nr_ports)
		srpt_port_ref_format(word, SRPT_ITEM_BYTES, &access->ports[index]);
	else if (type == SRPT_ATTR_PORTALS && index < access->nr_portals)
		srpt_portal_format(word, SRPT_ITEM_BYTES, &access->portals[index]);
	else if (type == SRPT_ATTR_PKEYS && index < pkeys->count)
		srpt_pkey_format(word, SRPT_ITEM_BYTES, pkeys->keys[index]);
	else if (type == SRPT_ATTR_SOURCES && index < sources->count)
		srpt_source_format(word, SRPT_ITEM_BYTES, &sources->list[index]);
	else if (type == SRPT_ATTR_CPUS && index < cpus->count)
		srpt_cpu_range_format(word, &cpus->list[index]);
	else if (type == SRPT_ATTR_GROUPS && index < groups->count)
		snprintf(word, SRPT_ITEM_BYTES, "%s", groups->names[index]);
	else
		return false;
	return true;
}

/* Unused items are zeroed too, so that two equal lists compare equal with memcmp(). */
static void srpt_list_clear(enum srpt_attr_type type, void *value)
{
	struct srpt_access *access = value;

	if (type == SRPT_ATTR_PORTS) {
		access->ports_mode = SRPT_PORTS_AUTO;
		access->nr_ports = 0;
		memset(access->ports, 0, sizeof(access->ports));
	} else if (type == SRPT_ATTR_PORTALS) {
		access->nr_portals = 0;
		memset(access->portals, 0, sizeof(access->portals));
	} else if (type == SRPT_ATTR_PKEYS) {
		memset(value, 0, sizeof(struct srpt_pkeys));
	} else if (type == SRPT_ATTR_CPUS) {
		memset(value, 0, sizeof(struct srpt_cpus));
	} else if (type == SRPT_ATTR_GROUPS) {
		memset(value, 0, sizeof(struct srpt_groups));
	} else {
		memset(value, 0, sizeof(struct srpt_sources));
	}
}

/* A list is a word such as "all", or items between commas or white space. */
static int srpt_list_parse(const struct srpt_attr *attr, const char *text, void *value,
			   char word[SRPT_ITEM_BYTES])
{
	u32 count = 0;
	size_t len;

	srpt_list_clear(attr->type, value);
	if (!strcasecmp(word, attr->initial))
		return 0;
	if (attr->type == SRPT_ATTR_PORTS && !strcasecmp(word, SRPT_ALL_PORTS)) {
		((struct srpt_access *)value)->ports_mode = SRPT_PORTS_ALL;
		return 0;
	}
	for (;; text += len) {
		text += strspn(text, SRPT_SEPARATORS);
		len = strcspn(text, SRPT_SEPARATORS);
		if (!len)
			return count ? 0 : -EINVAL;
		if (count == SRPT_MAX_LIST_ITEMS)
			return -E2BIG;
		if (!srpt_word_copy(word, text, len) ||
		    !srpt_item_parse(attr->type, word, value, count++))
			return -EINVAL;
	}
}

static void srpt_list_format(const struct srpt_attr *attr, const void *value, char *buf)
{
	const struct srpt_access *access = value;
	char word[SRPT_ITEM_BYTES];
	size_t len = 0;
	u32 i;

	if (attr->type == SRPT_ATTR_PORTS && access->ports_mode == SRPT_PORTS_ALL)
		snprintf(buf, SRPT_VALUE_BYTES, SRPT_ALL_PORTS);
	for (i = 0; srpt_item_format(attr->type, value, i, word); i++)
		len += snprintf(buf + len, SRPT_VALUE_BYTES - len, "%s%s", i ? "," : "", word);
}

static bool srpt_ranged_parse(const struct srpt_attr *attr, const char *word, u32 *value)
{
	u64 number;
	bool flag;

	if (attr->max == 1 && srpt_flag_parse(word, &flag))
		number = flag;
	else if (!srpt_number_parse(word, &number))
		return false;
	*value = number;
	return number >= attr->min && number <= attr->max;
}

static bool srpt_rate_parse(const char *word, u64 *rate, u64 min, u64 max)
{
	return srpt_number_parse(word, rate) && (!*rate || (*rate >= min && *rate <= max));
}

static bool srpt_label_parse(const struct srpt_attr *attr, const char *word, char *label)
{
	size_t len = strlen(word);

	if (len >= SRPT_LABEL_BYTES || !srpt_text_is_clean(word, len))
		return false;
	memset(label, 0, SRPT_LABEL_BYTES);
	if (strcmp(word, attr->initial))
		memcpy(label, word, len + 1);
	return true;
}

static bool srpt_service_id_parse(const struct srpt_attr *attr, const char *word, u64 *id)
{
	*id = 0;
	return !strcasecmp(word, attr->initial) ||
	       (srpt_hex_parse(word, id) && srpt_service_id_usable(*id));
}

static bool srpt_match_parse(const char *word, enum srpt_match *match)
{
	for (*match = 0; *match < ARRAY_SIZE(srpt_match_names); (*match)++)
		if (!strcasecmp(word, srpt_match_names[*match]))
			return true;
	return false;
}

int srpt_attr_parse(const struct srpt_attr *attr, const char *text, void *value,
		    char bad[SRPT_ITEM_BYTES])
{
	size_t len;
	bool valid;

	text += strspn(text, SRPT_SPACES);
	for (len = strlen(text); len && strchr(SRPT_SPACES, text[len - 1]);)
		len--;
	valid = srpt_word_copy(bad, text, len);

	switch (attr->type) {
	case SRPT_ATTR_NUMBER:
		valid = valid && srpt_ranged_parse(attr, bad, value);
		break;
	case SRPT_ATTR_LABEL:
		valid = valid && srpt_label_parse(attr, bad, value);
		break;
	case SRPT_ATTR_SERVICE_ID:
		valid = valid && srpt_service_id_parse(attr, bad, value);
		break;
	case SRPT_ATTR_MATCH:
		valid = valid && srpt_match_parse(bad, value);
		break;
	case SRPT_ATTR_IOPS:
		valid = valid && srpt_rate_parse(bad, value, 1, SRPT_MAX_IOPS);
		break;
	case SRPT_ATTR_BYTE_RATE:
		valid = valid &&
			srpt_rate_parse(bad, value, SRPT_MIN_BYTE_RATE, SRPT_MAX_BYTE_RATE);
		break;
	default:
		return srpt_list_parse(attr, text, value, bad);
	}
	return valid ? 0 : -EINVAL;
}

void srpt_attr_format(const struct srpt_attr *attr, const void *value, char *buf)
{
	snprintf(buf, SRPT_VALUE_BYTES, "%s", attr->initial);
	switch (attr->type) {
	case SRPT_ATTR_NUMBER:
		snprintf(buf, SRPT_VALUE_BYTES, "%u", *(const u32 *)value);
		break;
	case SRPT_ATTR_LABEL:
		if (*(const char *)value)
			snprintf(buf, SRPT_VALUE_BYTES, "%s", (const char *)value);
		break;
	case SRPT_ATTR_SERVICE_ID:
		if (*(const u64 *)value)
			snprintf(buf, SRPT_VALUE_BYTES, "0x%016llx", *(const u64 *)value);
		break;
	case SRPT_ATTR_MATCH:
		snprintf(buf, SRPT_VALUE_BYTES, "%s",
			 srpt_match_names[*(const enum srpt_match *)value]);
		break;
	case SRPT_ATTR_IOPS:
	case SRPT_ATTR_BYTE_RATE:
		snprintf(buf, SRPT_VALUE_BYTES, "%llu", *(const u64 *)value);
		break;
	default:
		srpt_list_format(attr, value, buf);
	}
}

void srpt_attr_describe(const struct srpt_attr *attr, char *buf, size_t size)
{
	static const char *const items[] = {
		[SRPT_ATTR_PORTS] = "port GUIDs, GIDs or names such as mlx5_0:1",
		[SRPT_ATTR_PORTALS] = "portals such as 192.0.2.1:5555 or [2001:db8::1]:5555",
		[SRPT_ATTR_PKEYS] = "P_Keys in hex, such as 0xffff",
		[SRPT_ATTR_SOURCES] =
			"port GUIDs, GIDs, addresses of hosts or subnets such as 192.0.2.0/24",
		[SRPT_ATTR_CPUS] = "CPUs or ranges of them, such as 2 or 8-15",
		[SRPT_ATTR_GROUPS] = "names of a letter and up to 30 more letters, digits and _.-",
	};

	switch (attr->type) {
	case SRPT_ATTR_NUMBER:
		if (attr->max == 1)
			snprintf(buf, size, "true or false, or 1 or 0");
		else
			snprintf(buf, size, "a number from %u to %u", attr->min, attr->max);
		break;
	case SRPT_ATTR_LABEL:
		snprintf(buf, size, "at most %d bytes of printable UTF-8, or %s",
			 SRPT_LABEL_BYTES - 1, attr->initial);
		break;
	case SRPT_ATTR_SERVICE_ID:
		snprintf(buf, size,
			 "%s, or 16 hex digits that are not 0 and begin with neither 02 nor 0000000001, which the CMs reserve",
			 attr->initial);
		break;
	case SRPT_ATTR_MATCH:
		snprintf(buf, size, "%s, %s or %s", srpt_match_names[SRPT_MATCH_PORT_ID],
			 srpt_match_names[SRPT_MATCH_GUID], srpt_match_names[SRPT_MATCH_SOURCE]);
		break;
	case SRPT_ATTR_IOPS:
		snprintf(buf, size, "0 for no limit, or a number up to %llu", SRPT_MAX_IOPS);
		break;
	case SRPT_ATTR_BYTE_RATE:
		snprintf(buf, size, "0 for no limit, or bytes from %llu (64K) to %llu (1T)",
			 SRPT_MIN_BYTE_RATE, SRPT_MAX_BYTE_RATE);
		break;
	default:
		snprintf(buf, size, "%s, %sor 1 to %d %s", attr->initial,
			 attr->type == SRPT_ATTR_PORTS ? SRPT_ALL_PORTS ", " : "",
			 SRPT_MAX_LIST_ITEMS, items[attr->type]);
	}
}
