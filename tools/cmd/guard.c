// SPDX-License-Identifier: GPL-2.0
/* Decides which harms to logged-in hosts a verb may do, and which need consent. */
#include <unistd.h>

#include "cmd/guard.h"
#include "cmd/outcome.h"
#include "output.h"

/*
 * A file does not say what it changes, so every harm needs consent. Any other verb
 * names what it removes or changes, but not that LIO has to rebuild the LUNs for
 * it, nor that there are reservations which emulate_pr=false would end, nor that a
 * host has no path but the one that is drained.
 */
static bool needs_consent(const struct edit *edit, const struct impact *impact)
{
	const struct backstore *b = backstore_find(&edit->wanted, impact->name);

	if (edit->wanted.file || edit->cautious || impact->kind == HARM_REBUILD ||
	    impact->kind == HARM_DRAIN)
		return true;
	return impact->kind == HARM_UNRESERVE && b && attrs_get(&b->attrs, "emulate_pr");
}

static bool can_ask(const struct edit *edit)
{
	return edit->wanted.file && !str_eq(arg_operand(edit->args, 0), "-") &&
	       isatty(STDIN_FILENO);
}

int guard_check(struct edit *edit)
{
	struct strings objections = {};
	__autofree char *question = NULL;

	impacts_find(&edit->impacts, &edit->plan, &edit->live);
	vec_for_each(impact, &edit->impacts)
		if (needs_consent(edit, impact))
			*vec_push(&objections) = impact_describe(impact);
	question = strings_join(&objections, "\n");
	if (!objections.count || arg_flag(edit->args, "force") ||
	    str_eq(question, edit->question)) {
		strings_free(&objections);
		return EXIT_OK;
	}
	if (edit->wanted.file && is_dry_run(edit->args)) {
		warn_with(&objections);
		warning("so apply will ask at a terminal, and otherwise refuse without --force");
		return EXIT_OK;
	}
	fail_with(&objections);
	if (can_ask(edit)) {
		str_set(&edit->question, question);
		return GUARD_ASKS;
	}
	if (edit->wanted.file)
		return fail("nothing was changed; correct the file, keep what is running with 'srptctl save', or go ahead with --force");
	if (edit->impacts.item[0].kind == HARM_DRAIN)
		return fail("nothing was changed; if their other paths lead to another gateway, or start at a port that 'srptctl host add' has not named as theirs, add --force");
	return fail("nothing was changed, since hosts are using it; log them out, disable the target, or add --force");
}

void guard_report(const struct edit *edit)
{
	struct strings lines = {};

	vec_for_each(impact, &edit->impacts) {
		__autofree char *hosts = strings_join(&impact->hosts, ", ");
		__autofree char *line = NULL;

		if (impact->kind == HARM_UNRESERVE)
			line = xasprintf("A reservation on disk %s, in use by %s, was dropped.",
					 impact->name, hosts);
		else
			line = xasprintf("%s %s was in use by %s.",
					 impact_is_on_target(impact) ? "Target" : "Disk",
					 impact->name, hosts);
		if (!strings_has(&lines, line))
			strings_add(&lines, line);
	}
	vec_for_each(line, &lines)
		print_line("%s", *line);
	strings_free(&lines);
}

bool user_agrees(void)
{
	__autofree char *answer = NULL;
	size_t len = 0;

	fputs("Go on? [y/N] ", stderr);
	if (getline(&answer, &len, stdin) <= 0)
		return false;
	*strchrnul(answer, '\n') = '\0';
	return !strcasecmp(answer, "y") || !strcasecmp(answer, "yes");
}
