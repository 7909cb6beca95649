/* SPDX-License-Identifier: GPL-2.0 */
/* The rules in the rules/ folder, which the build embeds. rules/README gives their format. */
#ifndef EXPLAIN_RULES_H
#define EXPLAIN_RULES_H

#include "finding.h"

/* The lines of the files, without comments and samples. A NULL ends the array. */
extern const char *const explain_rule_lines[];

enum role {
	ROLE_CAUSE,
	ROLE_CONSEQUENCE,
	ROLE_RECOVERY,
	ROLE_HARMLESS,
	ROLE_CONTEXT,		/* makes no finding, but other rules depend on it */
	ROLE_UNKNOWN,		/* a sign that a line matters, though no rule may know it */
	NR_ROLES
};

extern const char *const role_names[NR_ROLES];

enum rule_field {
	RULE_TITLE,
	RULE_CERTAIN,
	RULE_LIKELY,
	RULE_NEXT,
	RULE_ABOUT,
	RULE_EXPLAINS,
	RULE_ENDS,
	RULE_ACTION,
	/* A variant inherits the fields above, but not this one. */
	RULE_CODES,
	NR_RULE_FIELDS
};

struct rule {
	char *key;			/* "ID", or "ID/VARIANT" */
	char *id;
	enum role role;
	enum level level;
	const char *field[NR_RULE_FIELDS];
	struct strings when;
};

struct pattern {
	char *text;
	size_t literals;		/* how many of its characters match only themselves */
	const struct rule *rule;
};

/* Every rule, in the order of the files. A NULL ends the array. */
const struct rule *const *rules_all(void);
const struct rule *rule_named(const char *key);
/* Returns the variant of @rule that lists @code, or else @rule. */
const struct rule *rule_for_code(const struct rule *rule, long code);
/* Whether a word in @list, which may be NULL, is the key, the ID or the topic of @rule. */
bool rule_is_in(const struct rule *rule, const char *list);
/*
 * Returns the patterns that begin with these two ASCII characters, the most
 * specific first, and sets @count.
 */
const struct pattern *patterns_starting(char first, char second, size_t *count);

#endif
