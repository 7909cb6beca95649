// SPDX-License-Identifier: GPL-2.0
/* Reads one typed value from a libconfig setting, or reports what is wrong with it. */
#include <inttypes.h>

#include "file/value.h"
#include "util/text.h"

static const char *key_of(const config_setting_t *setting)
{
	while (!config_setting_name(setting) && config_setting_parent(setting))
		setting = config_setting_parent(setting);
	return config_setting_name(setting);
}

static const char *scalar(const config_setting_t *setting)
{
	if (config_setting_type(setting) == CONFIG_TYPE_BOOL)
		return config_setting_get_bool(setting) ? "true" : "false";
	return config_setting_get_string(setting);
}

void value_reject(struct reader *r, const config_setting_t *setting, const char *expected)
{
	if (scalar(setting))
		read_error(r, setting, "%s: \"%s\" is not valid; expected %s", key_of(setting),
			   scalar(setting), expected);
	else
		read_error(r, setting, "%s: expected %s", key_of(setting), expected);
}

const char *value_text(struct reader *r, const config_setting_t *setting)
{
	if (setting && !scalar(setting))
		value_reject(r, setting, "one value, without brackets");
	return setting ? scalar(setting) : NULL;
}

bool value_bool(struct reader *r, const config_setting_t *setting, bool absent)
{
	const char *text = value_text(r, setting);
	bool value = absent;

	if (text && !srpt_flag_parse(text, &value))
		value_reject(r, setting, "true or false");
	return value;
}

uint64_t value_number(struct reader *r, const config_setting_t *setting, uint64_t max,
		      uint64_t absent)
{
	const char *text = value_text(r, setting);
	__autofree char *expected = NULL;
	uint64_t value;

	if (!text)
		return absent;
	if (str_to_u64(text, &value) && value <= max)
		return value;
	expected = xasprintf("a number from 0 to %" PRIu64, max);
	value_reject(r, setting, expected);
	return absent;
}

static bool is_list(const config_setting_t *setting)
{
	return config_setting_is_list(setting) || config_setting_is_array(setting);
}

unsigned int value_count(const config_setting_t *setting)
{
	if (!setting)
		return 0;
	return is_list(setting) ? config_setting_length(setting) : 1;
}

const config_setting_t *value_item(const config_setting_t *setting, unsigned int index)
{
	return is_list(setting) ? config_setting_get_elem(setting, index) : setting;
}

/* A list attribute is parsed from its items joined by commas. */
static char *attr_text(struct reader *r, const config_setting_t *setting,
		       const struct attr_def *def)
{
	struct strings items = {};
	char *text;

	if (def->kind != ATTR_LIST)
		return xstrdup(value_text(r, setting));
	/*
	 * An empty list is allowed only where it means "none". For the others it
	 * would mean "all".
	 */
	if (!value_count(setting) && str_eq(def->initial, "none"))
		return xstrdup("none");
	for (unsigned int i = 0; i < value_count(setting) && !reader_gives_up(r); i++) {
		const char *item = value_text(r, value_item(setting, i));

		if (item)
			strings_add(&items, item);
	}
	text = strings_join(&items, ",");
	strings_free(&items);
	return text;
}

static void read_attr(struct reader *r, const config_setting_t *setting,
		      const struct attr_def *def, struct attrs *attrs)
{
	__autofree char *text = attr_text(r, setting, def);
	__autofree char *expected = NULL;
	__autofree char *value = text ? attr_parse(def, text, &expected) : NULL;

	if (value)
		attrs_set(attrs, def, value);
	else if (text)
		read_error(r, setting, "%s: \"%s\" is not valid; expected %s", def->key, text,
			   expected);
}

static bool is_listed(const char *const *keys, const char *key)
{
	for (; *keys; keys++)
		if (str_eq(*keys, key))
			return true;
	return false;
}

bool value_group(struct reader *r, const config_setting_t *group, const char *what,
		 const char *const *keys, const struct attr_def *table, struct attrs *attrs)
{
	if (!config_setting_is_group(group)) {
		value_reject(r, group, "settings between { and }");
		return false;
	}
	for (int i = 0; i < config_setting_length(group) && !reader_gives_up(r); i++) {
		const config_setting_t *setting = config_setting_get_elem(group, i);
		const char *key = config_setting_name(setting);
		const struct attr_def *def = table ? attr_find(table, key) : NULL;
		__autofree char *hint = NULL;

		if (def) {
			read_attr(r, setting, def, attrs);
		} else if (!is_listed(keys, key)) {
			hint = attr_suggest(table, keys, key);
			read_error(r, setting, "%s has no key \"%s\"; %s", what, key, hint);
		}
	}
	return true;
}

const config_setting_t *value_required(struct reader *r, const config_setting_t *group,
				       const char *what, const char *key)
{
	if (!member(group, key))
		read_error(r, group, "%s needs \"%s\"; add %s = ...;", what, key, key);
	return member(group, key);
}
