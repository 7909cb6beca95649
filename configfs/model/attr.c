// SPDX-License-Identifier: GPL-2.0
/* Parses attribute values, and keeps an object's list of them. */
#include <inttypes.h>

#include "model/attr.h"
#include "util/size.h"
#include "util/text.h"

const struct attr_def *attr_find(const struct attr_def *table, const char *key)
{
	attr_for_each(def, table)
		if (str_eq(def->key, key))
			return def;
	return NULL;
}

static const char *const *find_word(const struct attr_def *def, const char *text)
{
	for (const char *const *word = def->words; word && *word; word++)
		if (**word && !strcasecmp(*word, text))
			return word;
	return NULL;
}

bool attr_is_word(const char *value)
{
	/* Every kind of item but a name has a digit or a colon. */
	return !strpbrk(value, DIGITS ":,");
}

static char *parse_number(const struct attr_def *def, const char *text)
{
	uint64_t value;

	if (!str_to_u64(text, &value) || value < def->min || value > def->max)
		return NULL;
	/* Digits that someone copied from a hex field must not be read as decimal. */
	if (def->kind == ATTR_HEX && value && strncasecmp(text, "0x", 2))
		return NULL;
	return xasprintf(def->kind == ATTR_HEX ? "0x%" PRIx64 : "%" PRIu64, value);
}

/* The order of a list means nothing, so it is sorted, and repeats are dropped. */
static char *sort_list(const char *text)
{
	struct strings given = {}, items = {};
	char *value;

	strings_split(&given, text, ",");
	vec_for_each(item, &given)
		if (!strings_has(&items, *item))
			strings_add(&items, *item);
	strings_sort(&items);
	value = strings_join(&items, ",");
	strings_free(&given);
	strings_free(&items);
	return value;
}

bool attr_is_size(const struct attr_def *def)
{
	return def->driver && def->driver->type == SRPT_ATTR_BYTE_RATE;
}

static char *parse_as_driver(const struct attr_def *def, const char *text)
{
	char canonical[SRPT_VALUE_BYTES], bad[SRPT_ITEM_BYTES];
	__autofree char *digits = NULL;
	union srpt_value value;
	uint64_t bytes;

	/* The driver knows no units. */
	if (attr_is_size(def) && size_parse(text, &bytes))
		digits = xasprintf("%" PRIu64, bytes);
	if (srpt_attr_parse(def->driver, digits ?: text, &value, bad))
		return NULL;
	srpt_attr_format(def->driver, &value, canonical);
	return def->kind == ATTR_LIST ? sort_list(canonical) : xstrdup(canonical);
}

static char *describe(const struct attr_def *def)
{
	struct strings choices = {};
	char *text;

	if (def->driver) {
		text = xzalloc(SRPT_DESCRIPTION_BYTES);
		srpt_attr_describe(def->driver, text, SRPT_DESCRIPTION_BYTES);
		return text;
	}
	if (def->kind == ATTR_BOOL)
		return xstrdup("true or false");
	if (def->kind == ATTR_NUMBER)
		return xasprintf("a number from %" PRIu64 " to %" PRIu64, def->min, def->max);
	if (def->kind == ATTR_HEX)
		return xasprintf("0x0 to 0x%" PRIx64, def->max);
	if (def->kind == ATTR_TEXT)
		return xasprintf("at most %" PRIu64 " bytes of printable ASCII", def->max);
	for (const char *const *word = def->words; *word; word++)
		if (**word)
			strings_add(&choices, *word);
	text = strings_join(&choices, ", or ");
	strings_free(&choices);
	return text;
}

static char *parse(const struct attr_def *def, const char *text)
{
	const char *const *word = find_word(def, text);
	bool flag;

	if (def->driver)
		return parse_as_driver(def, text);
	switch (def->kind) {
	case ATTR_BOOL:
		return srpt_flag_parse(text, &flag) ? xstrdup(flag ? "1" : "0") : NULL;
	case ATTR_NUMBER:
	case ATTR_HEX:
		return parse_number(def, text);
	case ATTR_TEXT:
		return strlen(text) <= def->max && text_is_plain_ascii(text) ? xstrdup(text) : NULL;
	default:
		return word ? xstrdup(*word) : NULL;
	}
}

char *attr_parse(const struct attr_def *def, const char *text, char **why)
{
	__autofree char *trimmed = text_trim(text);
	char *value = parse(def, trimmed);

	if (!value)
		*why = describe(def);
	return value;
}

char *attr_from_kernel(const struct attr_def *def, const char *text)
{
	uint64_t index;
	char *value;

	if (def->kind == ATTR_ENUM && str_to_u64(text, &index))
		for (size_t i = 0; def->words[i]; i++)
			if (i == index)
				return xstrdup(def->words[i]);
	/* ALUA's access type is written as a number but printed in words. */
	if (def->kind == ATTR_ENUM && strstr(text, " and "))
		return xstrdup("both");
	value = parse(def, text);
	/* Keep a value that the table does not allow, such as one from a newer kernel. */
	return value ? value : xstrdup(text);
}

char *attr_to_kernel(const struct attr_def *def, const char *value)
{
	if (def->kind == ATTR_ENUM && find_word(def, value))
		return xasprintf("%td\n", find_word(def, value) - def->words);
	/* A write of no bytes would not reach the attribute, so even empty text gets a newline. */
	return xasprintf("%s\n", value);
}

char *attr_suggest(const struct attr_def *table, const char *const *others, const char *key)
{
	struct strings keys = {};
	char *text;

	for (; others && *others; others++)
		strings_add(&keys, *others);
	for (; table && table->key; table++)
		strings_add(&keys, table->key);
	text = text_suggest(&keys, key);
	strings_free(&keys);
	return text;
}

static struct attr *attrs_find(const struct attrs *attrs, const char *key)
{
	vec_for_each(attr, attrs)
		if (str_eq(attr->def->key, key))
			return attr;
	return NULL;
}

const char *attrs_get(const struct attrs *attrs, const char *key)
{
	const struct attr *attr = attrs_find(attrs, key);

	return attr ? attr->value : NULL;
}

const char *attrs_value(const struct attrs *attrs, const struct attr_def *def)
{
	const char *value = attrs_get(attrs, def->key);

	return value ? value : def->initial;
}

void attrs_set(struct attrs *attrs, const struct attr_def *def, const char *value)
{
	char *copy = str_eq(value, def->initial) ? NULL : xstrdup(value);
	struct attr *old = attrs_find(attrs, def->key);

	if (old) {
		free(old->value);
		vec_remove(attrs, old);
	}
	if (copy)
		*vec_push(attrs) = (struct attr){ def, copy };
}

bool attrs_equal(const struct attrs *a, const struct attrs *b)
{
	vec_for_each(attr, a)
		if (!str_eq(attr->value, attrs_get(b, attr->def->key)))
			return false;
	return a->count == b->count;
}

void attrs_copy(struct attrs *copy, const struct attrs *attrs)
{
	*copy = (struct attrs){};
	vec_for_each(attr, attrs)
		*vec_push(copy) = (struct attr){ attr->def, xstrdup(attr->value) };
}

void attrs_free(struct attrs *attrs)
{
	vec_for_each(attr, attrs)
		free(attr->value);
	free(attrs->item);
	*attrs = (struct attrs){};
}
