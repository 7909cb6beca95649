// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: agree TPG-FOLDER ACL-FOLDER SEED ROUNDS
 *
 * Gives random values, good, bad and nearly good, both to srptctl's reader of
 * attributes and to the running driver. They must accept the same values, and
 * give them the same meaning. The two share their rules but not the library
 * calls under them, nor the way from a rule to a configfs file.
 */
#include <err.h>
#include <errno.h>
#include <stdio.h>

#include "model/attr.h"
#include "util/sys.h"
#include "util/text.h"

#define ONE_OF(...) ({					\
	const char *choices_[] = { __VA_ARGS__ };	\
							\
	choices_[pick(ARRAY_SIZE(choices_))];		\
})

static unsigned int random_state;

static unsigned int pick(unsigned int count)
{
	return (rand_r(&random_state) >> 4) % count;
}

static void add_number(char **text, uint64_t min, uint64_t max)
{
	const uint64_t edges[] = { 0, min, max, min + pick(max - min + 1), 1ULL << 32, 1ULL << 63 };
	unsigned long long number = edges[pick(ARRAY_SIZE(edges))];

	if (!pick(3))
		number += pick(2) ? 1 : -1;
	str_append(text, ONE_OF("%llu", "%llu", "%llu", "0x%llx", "0X%llX", "0%llu", "+%llu"),
		   number);
}

static void add_hex(char **text, unsigned int digits)
{
	const char *start = ONE_OF("", "", "fe80", "02", "0000000001", "00000000000000000000ffff",
				   "0000000000000000", "ff");
	const char *separator = ONE_OF(":", ":", "-");
	unsigned int group = 1U << pick(6);

	str_append(text, "%s", ONE_OF("", "", "0x", "0x", "ib."));
	for (unsigned int i = 0; i < digits; i++)
		str_append(text, "%s%c", i && !(i % group) ? separator : "",
			   *start ? *start++ : HEX_DIGITS[pick(sizeof(HEX_DIGITS) - 1)]);
}

static void add_ipv4(char **text)
{
	if (!pick(8)) {
		str_append(text, "0.0.0.0");
		return;
	}
	for (unsigned int i = 0; i < 4; i++)
		str_append(text, "%s%s", i ? "." : "",
			   pick(12) ? ONE_OF("0", "1", "192", "224", "255") :
				      ONE_OF("256", "01", "00", ""));
}

static void add_ipv6(char **text)
{
	bool dotted = !pick(4), gap = pick(3);
	unsigned int groups = (dotted ? 6 : 8) - (gap ? pick(7) : !pick(8));
	unsigned int gap_at = gap ? pick(groups + 1) : ~0U;

	for (unsigned int i = 0; i < groups + dotted; i++) {
		str_append(text, "%s", i == gap_at ? "::" : i ? ":" : "");
		if (i == groups)
			add_ipv4(text);
		else
			str_append(text, "%s", ONE_OF("0", "0", "1", "11", "fe80", "2001", "DB8",
						      "ffff", "5efe", pick(4) ? "0000" : "00001"));
	}
	if (gap_at == groups + dotted)
		str_append(text, "::");
}

static void add_address(char **text, bool brackets)
{
	if (pick(2)) {
		add_ipv4(text);
		return;
	}
	str_append(text, "%s", brackets ? "[" : "");
	add_ipv6(text);
	str_append(text, "%s", brackets ? "]" : "");
}

/* UTF-8 at the edges of each length, controls, surrogates, overlong forms and stray bytes. */
static void add_text(char **text, unsigned int characters)
{
	while (characters--)
		str_append(text, "%s", pick(24) ?
			   ONE_OF("a", "Z", " ", "\"", "none", "\xc2\x80", "\xc2\x85", "\xc2\xa0",
				  "\xc3\xbc", "\xdf\xbf", "\xe0\xa0\x80", "\xed\x9f\xbf",
				  "\xee\x80\x80", "\xef\xbf\xbf", "\xf0\x90\x80\x80",
				  "\xf4\x8f\xbf\xbf") :
			   ONE_OF("\t", "\n", "\x7f", "\x85", "\xc0\x80", "\xc3", "\xe0\x9f\xbf",
				  "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80"));
}

static void add_item(char **text, enum srpt_attr_type type)
{
	if (type == SRPT_ATTR_PKEYS) {
		str_append(text, ONE_OF("%x", "0x%04X"),
			   pick(4) ? pick(0x10000) : 0x8000 * pick(3));
	} else if (type == SRPT_ATTR_CPUS) {
		add_number(text, 0, 3);
		if (pick(2)) {
			str_append(text, "-");
			add_number(text, 2, 65535);
		}
	} else if (type == SRPT_ATTR_GROUPS) {
		str_append(text, "%s%0*d", ONE_OF("web", "Z_.-", "none", "", "_"),
			   pick(2) ? 1 : 27 + pick(3), pick(10));
	} else if (type == SRPT_ATTR_PORTALS) {
		add_address(text, pick(8));
		str_append(text, ":%s", ONE_OF("5555", "5555", "1", "65535", "0x50", "65536", "0"));
	} else if (!pick(3)) {
		add_hex(text, pick(2) ? 16 : 32);
	} else if (type == SRPT_ATTR_PORTS && pick(3)) {
		add_text(text, pick(8) ? 1 + pick(2) : 28);
		str_append(text, ":");
		add_number(text, 1, 255);
	} else {
		add_address(text, !pick(8));
		if (pick(2))
			str_append(text, "/%s",
				   ONE_OF("0", "8", "32", "33", "64", "100", "128", "129"));
	}
}

/* Repeats make a long list that has a fair chance of being valid. */
static void add_list(char **text, enum srpt_attr_type type)
{
	unsigned int count = pick(6) ? 1 + !pick(4) : SRPT_MAX_LIST_ITEMS + pick(2);
	__autofree char *item = NULL;

	for (unsigned int i = 0; i < count; i++) {
		if (i < 2) {
			str_set(&item, "");
			add_item(&item, type);
		}
		str_append(text, "%s%s", i ? ONE_OF(",", ", ", " ", "\n", ",,") : "", item);
	}
}

static char *random_value(const struct srpt_attr *attr)
{
	char *text = xstrdup(ONE_OF("", "", "", " ", "\t"));

	if (!pick(attr->type == SRPT_ATTR_MATCH ? 1 : 10))
		str_append(&text, "%s", ONE_OF(attr->initial, "ALL", "auto", "any", "none", "",
					       "guid", "Source", "yes", "false"));
	else if (attr->type == SRPT_ATTR_NUMBER)
		add_number(&text, attr->min, attr->max);
	else if (attr->type == SRPT_ATTR_IOPS)
		add_number(&text, 0, SRPT_MAX_IOPS);
	else if (attr->type == SRPT_ATTR_BYTE_RATE)
		add_number(&text, SRPT_MIN_BYTE_RATE, SRPT_MAX_BYTE_RATE);
	else if (attr->type == SRPT_ATTR_LABEL)
		add_text(&text, pick(2) ? pick(4) : 24 + pick(8));
	else if (attr->type == SRPT_ATTR_SERVICE_ID)
		str_append(&text, "%s%s%06x", ONE_OF("", "0x"),
			   ONE_OF("", "01", "02", "0200000000", "0300000000", "10000000000"),
			   pick(4) ? pick(1 << 24) : 0);
	else
		add_list(&text, attr->type);
	if (*text && !pick(8))
		text[pick(strlen(text))] = ":./,-[]0fx "[pick(11)];
	str_append(&text, "\n");
	return text;
}

static char *driver_value(const char *path)
{
	char *text = sys_read("%s", path);

	if (!text)
		err(EXIT_FAILURE, "%s", path);
	return text;
}

/*
 * Returns what is wrong, or NULL. The two libraries print a few rare IPv6
 * addresses differently, one with a dotted tail, so those are compared by value.
 */
static const char *compare(const struct attr_def *def, const char *path, const char *text,
			   const char *canonical)
{
	__autofree char *before = driver_value(path);
	int error = sys_write(text, "%s", path);
	__autofree char *after = driver_value(path);
	__autofree char *understood = attr_from_kernel(def, after);
	__autofree char *written = canonical ? attr_to_kernel(def, canonical) : NULL;
	__autofree char *again = NULL;
	bool mixed;

	if (!canonical && error != -EINVAL && error != -E2BIG)
		return "only the driver accepts it";
	if (!canonical)
		return str_eq(before, after) ? NULL : "the refused write changed the value";
	if (error)
		return "only srptctl accepts it";
	if (!str_eq(understood, canonical))
		return "the driver reads it as another value";
	if (sys_write(written, "%s", path))
		return "the driver refuses srptctl's spelling";
	again = driver_value(path);
	mixed = def->kind == ATTR_LIST && strchr(text, ':') &&
		(strchr(again, '.') || strchr(canonical, '.'));
	free(understood);
	understood = attr_from_kernel(def, again);
	return str_eq(mixed ? understood : again, canonical) ? NULL : "the spellings differ";
}

/* Returns whether they agreed, on values of which some were accepted and some refused. */
static bool try_attr(const struct attr_def *def, const char *dir, unsigned int rounds)
{
	__autofree char *path = xasprintf("%s/%s", dir, def->file);
	__autofree char *initial = driver_value(path);
	unsigned int accepted = 0, wrong = !str_eq(initial, def->initial);

	if (wrong)
		printf("# %s: the default is %s, not %s\n", def->key, initial, def->initial);
	/* Lists and labels have far more spellings than numbers. */
	rounds *= def->kind == ATTR_LIST || def->kind == ATTR_TEXT ? 10 : 1;
	for (unsigned int i = 0; i < rounds && wrong < 10; i++) {
		__autofree char *text = random_value(def->driver);
		__autofree char *expected = NULL;
		__autofree char *canonical = attr_parse(def, text, &expected);
		__autofree char *shown = text_escape(text, "\\");
		const char *fault = compare(def, path, text, canonical);

		if (fault)
			printf("# %s = \"%s\": %s\n", def->key, shown, fault);
		accepted += !!canonical;
		wrong += !!fault;
	}
	printf("# %s: %u of %u accepted\n", def->key, accepted, rounds);
	return !sys_write(def->initial, "%s", path) && !wrong && accepted && accepted < rounds;
}

int main(int argc, char **argv)
{
	uint64_t seed, rounds;
	bool agreed = true;

	if (argc != 5 || !str_to_u64(argv[3], &seed) || !str_to_u64(argv[4], &rounds))
		errx(2, "usage: agree TPG-FOLDER ACL-FOLDER SEED ROUNDS");
	random_state = seed;
	attr_for_each(def, target_attrs)
		agreed &= try_attr(def, argv[1], rounds);
	attr_for_each(def, acl_attrs)
		agreed &= try_attr(def, argv[2], rounds);
	return agreed ? EXIT_SUCCESS : EXIT_FAILURE;
}
