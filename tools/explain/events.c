// SPDX-License-Identifier: GPL-2.0
/* Turns each message that a rule knows into a finding, and records on which host it happened. */
#include "evidence.h"

#define MAX_QUOTES 4

static void say_field(struct finding *finding, enum part part, const char *text,
		      const struct values *values)
{
	__autofree char *filled = text ? values_fill(values, text) : NULL;

	if (filled)
		finding_say(finding, part, "%s", filled);
}

static void add_quote(struct finding *finding, const char *quote)
{
	if (finding && quote && finding->parts[PART_EVIDENCE].count < MAX_QUOTES &&
	    !strings_has(&finding->parts[PART_EVIDENCE], quote))
		say_evidence(finding, "%s", quote);
}

/* Returns the finding, whether it is new or a repeat; or NULL if the report has no room. */
static struct finding *add_finding(struct report *report, const struct rule *rule,
				   const struct values *values)
{
	__autofree char *title = values_fill(values, rule->field[RULE_TITLE]);
	struct finding *finding = report_add(report, rule->level, rule->id, "%s", title);

	if (!finding)
		return report_find(report, rule->id, title);
	finding->role = role_names[rule->role];
	say_field(finding, PART_CERTAIN, rule->field[RULE_CERTAIN], values);
	say_field(finding, PART_LIKELY, rule->field[RULE_LIKELY], values);
	say_field(finding, PART_NEXT, rule->field[RULE_NEXT], values);
	return finding;
}

/* Returns the event that @new repeats, or a copy of @new; or NULL if there is no room. */
static struct event *record(struct evidence *evidence, const struct event *new)
{
	for (size_t i = evidence->nr_events; i--;) {
		struct event *event = &evidence->events[i];

		if (event->rule == new->rule && event->finding == new->finding &&
		    str_eq(event->host, new->host))
			return event;
	}
	if (evidence->nr_events < MAX_EVENTS)
		return memcpy(&evidence->events[evidence->nr_events++], new, sizeof(*new));
	/* Nothing can be said of what caused or ended this one, so it keeps its level. */
	if (new->finding && new->rule->role <= ROLE_CONSEQUENCE)
		new->finding->leads = true;
	return NULL;
}

static void name_host(struct event *event, const struct values *values)
{
	const char *machine = values->of[VALUE_MACHINE];
	const char *name = values->of[*values->of[VALUE_HOST] ? VALUE_HOST : VALUE_LINK];

	event->on_scsi_host = *values->of[VALUE_HOST];
	snprintf(event->host, sizeof(event->host), "%.60s%s%s%.30s", machine,
		 *machine && *name ? " " : "", event->on_scsi_host ? "host" : "", name);
}

static bool ends(const struct event *recovery, const struct event *event)
{
	return !event->recovery && str_eq(event->host, recovery->host) &&
	       rule_is_in(event->rule, recovery->rule->field[RULE_ENDS]);
}

/* A recovery is recorded only if it ends something. */
static struct event *recover(struct evidence *evidence, const struct event *new)
{
	struct event *recovery = NULL;

	for (size_t i = 0; i < evidence->nr_events; i++) {
		if (ends(new, &evidence->events[i])) {
			recovery = recovery ?: record(evidence, new);
			evidence->events[i].recovery = recovery;
		}
	}
	return recovery;
}

/* A line counts as unknown only if no rule knows any part of it. */
static void count_unknown(struct evidence *evidence, enum role role, size_t line)
{
	if (role == ROLE_UNKNOWN && line != evidence->last_known_line &&
	    line != evidence->last_unknown) {
		if (!evidence->nr_unknown++)
			evidence->first_unknown = line;
		evidence->last_unknown = line;
	} else if (role < ROLE_CONTEXT) {
		if (line == evidence->last_unknown) {
			evidence->nr_unknown--;
			evidence->last_unknown = 0;
		}
		evidence->last_known_line = line;
	}
}

struct finding *event_add(struct evidence *evidence, const struct rule *rule,
			  const struct values *values, const char *quote)
{
	size_t line = evidence->report->line;
	struct event new = { .first = line }, *event;

	if (*values->of[VALUE_CODE])
		rule = rule_for_code(rule, strtol(values->of[VALUE_CODE], NULL, 10));
	new.rule = rule;
	count_unknown(evidence, rule->role, line);
	if (rule->role < ROLE_CONTEXT) {
		new.finding = add_finding(evidence->report, rule, values);
		if (!new.finding)
			return NULL;
		add_quote(new.finding, quote);
	}
	if (rule->role < ROLE_HARMLESS)
		name_host(&new, values);

	event = rule->role == ROLE_RECOVERY ? recover(evidence, &new) : record(evidence, &new);
	if (event) {
		event->first = event->recovery ? line : event->first;
		event->last = line;
		event->count++;
		event->recovery = NULL;
	}
	return new.finding;
}

struct finding *event_add_code(struct evidence *evidence, const char *key, long code,
			       const char *quote)
{
	struct values values = {};

	value_set(&values, VALUE_CODE, "%ld", code);
	return event_add(evidence, rule_named(key), &values, quote);
}

struct finding *event_add_numbers(struct evidence *evidence, const char *key, u64 code, u64 number)
{
	struct values values = {};

	value_set(&values, VALUE_CODE, "%llu", code);
	value_set(&values, VALUE_NUMBER, "%llu", number);
	return event_add(evidence, rule_named(key), &values, NULL);
}

struct finding *event_add_words(struct evidence *evidence, const char *key, const char *name,
				const char *text)
{
	struct values values = {};

	value_set(&values, VALUE_NAME, "%s", name);
	value_set(&values, VALUE_TEXT, "%s", text);
	return event_add(evidence, rule_named(key), &values, NULL);
}

size_t events_last_line(const struct evidence *evidence, const char *list)
{
	size_t line = 0;

	for (size_t i = 0; i < evidence->nr_events; i++)
		if (evidence->events[i].last > line && rule_is_in(evidence->events[i].rule, list))
			line = evidence->events[i].last;
	return line;
}

/* Whether one @term of a "when" line, without its "!", holds on the host of @event. */
static bool term_holds(const struct evidence *evidence, const struct event *event, const char *term)
{
	if (str_eq(term, "recovered"))
		return event->recovery;
	if (str_eq(term, "repeated"))
		return event->count >= 3;
	for (size_t i = 0; i < evidence->nr_events; i++) {
		const struct event *other = &evidence->events[i];

		if ((!other->on_scsi_host || str_eq(other->host, event->host)) &&
		    rule_is_in(other->rule, term))
			return true;
	}
	return false;
}

static bool terms_hold(const struct evidence *evidence, const struct event *event,
		       const struct strings *terms)
{
	if (event->replaced || !rule_is_in(event->rule, terms->item[0]))
		return false;
	for (size_t i = 1; i < terms->count; i++) {
		bool negated = terms->item[i][0] == '!';

		if (term_holds(evidence, event, terms->item[i] + negated) == negated)
			return false;
	}
	return true;
}

/* Puts an event of @rule in the place of @old, whose title it may use as {text}. */
static void replace(struct evidence *evidence, struct event *old, const struct rule *rule)
{
	struct values values = {};
	struct event new = *old, *successor;

	value_set(&values, VALUE_TEXT, "%s", old->finding ? old->finding->title : "");
	evidence->report->line = old->first;
	new.rule = rule;
	new.finding = add_finding(evidence->report, rule, &values);
	if (!new.finding)
		return;
	if (old->finding)
		vec_for_each(quote, &old->finding->parts[PART_EVIDENCE])
			add_quote(new.finding, *quote);
	successor = record(evidence, &new);
	/* Events must not replace each other in a circle. */
	if (successor && successor != old && !successor->replaced) {
		old->cause = successor;
		old->replaced = true;
	}
}

void events_combine(struct evidence *evidence)
{
	for (const struct rule *const *rule = rules_all(); *rule; rule++) {
		vec_for_each(when, &(*rule)->when) {
			struct strings terms = {};

			strings_split(&terms, *when, " ");
			for (size_t i = 0, count = evidence->nr_events; i < count; i++)
				if (terms_hold(evidence, &evidence->events[i], &terms))
					replace(evidence, &evidence->events[i], *rule);
			strings_free(&terms);
		}
	}
}
