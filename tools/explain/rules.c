// SPDX-License-Identifier: GPL-2.0
/* The rules are part of the program, so a mistake in them fails an assertion. */
#include <assert.h>

#include "rules.h"

#define ASCII 128

const char *const role_names[NR_ROLES] = {
	"cause", "consequence", "recovery", "harmless", "context", "unknown",
};

static const char *const field_names[NR_RULE_FIELDS] = {
	"title", "certain", "likely", "next", "about", "explains", "ends", "action", "codes",
};

static VEC(struct rule *) rules;
static VEC(struct pattern) patterns;
static struct {
	uint16_t start, count;
} by_start[ASCII][ASCII];

static size_t index_of(const char *word, const char *const *names, size_t count)
{
	size_t index = 0;

	while (index < count && !str_eq(word, names[index]))
		index++;
	assert(index < count);
	return index;
}

static struct rule *find_rule(const char *key)
{
	vec_for_each(rule, &rules)
		if (*rule && str_eq((*rule)->key, key))
			return *rule;
	return NULL;
}

/* A heading is a key, then perhaps a role and a level. It may reopen an earlier rule. */
static struct rule *open_rule(const char *heading)
{
	static const char *const levels[] = { "error", "warning", "note" };
	struct strings words = {};
	struct rule *rule;

	strings_split(&words, heading, " ");
	rule = find_rule(words.item[0]);
	if (!rule) {
		char *id = xstrndup(heading, strcspn(heading, "/ "));
		const struct rule *base = find_rule(id);

		assert(base || words.count > 1);
		rule = xzalloc(sizeof(*rule));
		*rule = base ? *base : (struct rule){};
		rule->key = xstrdup(words.item[0]);
		rule->id = id;
		rule->field[RULE_CODES] = NULL;
		rule->when = (struct strings){};
		*vec_push(&rules) = rule;
	}
	if (words.count > 1) {
		rule->role = index_of(words.item[1], role_names, NR_ROLES);
		rule->level = index_of(words.count > 2 ? words.item[2] : "note", levels,
				       ARRAY_SIZE(levels));
	}
	strings_free(&words);
	return rule;
}

static size_t count_literals(const char *text)
{
	size_t count = 0;

	for (; *text; text++) {
		if (*text == '%')
			text += text[1] == '{' ? strcspn(text, "}") + 1 : 1;
		else
			count += *text != ' ';
	}
	return count;
}

/* Adds a pattern for each way to choose among the <alternatives|in|brackets>. */
static void add_patterns(const struct rule *rule, const char *text) /* NOLINT(misc-no-recursion) */
{
	const char *open = strchr(text, '<'), *close = strchr(text, '>');

	if (!open) {
		struct pattern pattern = { xstrdup(text), count_literals(text), rule };

		*vec_push(&patterns) = pattern;
		return;
	}
	assert(close > open);
	for (const char *mark = open; mark < close; mark += 1 + strcspn(mark + 1, "|>")) {
		__autofree char *choice = xasprintf("%.*s%.*s%s", (int)(open - text), text,
						    (int)strcspn(mark + 1, "|>"), mark + 1,
						    close + 1);

		add_patterns(rule, choice);
	}
}

static void add_field(struct rule *rule, const char *line)
{
	__autofree char *name = xstrndup(line, strcspn(line, "\t"));
	const char *value = line + strlen(name) + strspn(line + strlen(name), "\t");

	assert(rule);
	if (str_eq(name, "match"))
		add_patterns(rule, value);
	else if (str_eq(name, "when"))
		strings_add(&rule->when, value);
	else
		rule->field[index_of(name, field_names, NR_RULE_FIELDS)] =
			str_eq(value, "-") ? NULL : value;
}

static int compare_patterns(const void *left, const void *right)
{
	const struct pattern *a = left, *b = right;

	return strncmp(a->text, b->text, 2) ?: (int)b->literals - (int)a->literals ?:
	       strcmp(b->text, a->text);
}

static void load_rules(void)
{
	struct rule *rule = NULL;

	if (rules.count)
		return;
	for (const char *const *line = explain_rule_lines; *line; line++) {
		if (**line == '\t')
			add_field(rule, *line + 1);
		else
			rule = open_rule(*line);
	}
	*vec_push(&rules) = NULL;

	vec_sort(&patterns, compare_patterns);
	for (size_t i = patterns.count; i--;) {
		const unsigned char *text = (const unsigned char *)patterns.item[i].text;

		assert(text[0] < ASCII && text[1] < ASCII && strcspn((char *)text, " %") >= 2);
		by_start[text[0]][text[1]].start = i;
		by_start[text[0]][text[1]].count++;
	}
}

const struct rule *const *rules_all(void)
{
	load_rules();
	return (const struct rule *const *)rules.item;
}

const struct rule *rule_named(const char *key)
{
	const struct rule *rule;

	load_rules();
	rule = find_rule(key);
	assert(rule);
	return rule;
}

const struct pattern *patterns_starting(char first, char second, size_t *count)
{
	load_rules();
	*count = by_start[(unsigned char)first][(unsigned char)second].count;
	return patterns.item + by_start[(unsigned char)first][(unsigned char)second].start;
}

/* @list holds numbers and ranges, such as "-104 1-3". */
static bool lists_code(const char *list, long code)
{
	for (char *end; *list; list = end) {
		long first = strtol(list, &end, 0);
		long last = *end == '-' ? strtol(end + 1, &end, 0) : first;

		assert(end > list);
		if (code >= first && code <= last)
			return true;
	}
	return false;
}

const struct rule *rule_for_code(const struct rule *rule, long code)
{
	for (const struct rule *const *other = rules_all(); *other; other++)
		if ((*other)->field[RULE_CODES] && str_eq((*other)->id, rule->id) &&
		    lists_code((*other)->field[RULE_CODES], code))
			return *other;
	return rule;
}

bool rule_is_in(const struct rule *rule, const char *list)
{
	const char *names[] = { rule->key, rule->id, rule->field[RULE_ABOUT] ?: "" };

	while (list && *list) {
		size_t len = strcspn(list, " ");

		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			if (!strncmp(list, names[i], len) && !names[i][len])
				return true;
		list += len + strspn(list + len, " ");
	}
	return false;
}
