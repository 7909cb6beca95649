// SPDX-License-Identifier: GPL-2.0
/*
 * Tells one story for each host: the first cause, what followed from it, and
 * whether the host recovered. The finding that begins a story "leads". Those
 * that follow from it, and those that a recovery ended, become notes.
 */
#include "evidence.h"

/*
 * A cause on another host, or on none, explains only what is this many lines
 * away. One that is only a note by itself, such as a link that is down, must be
 * closer.
 */
#define NEAR_LINES		200
#define NEAR_LINES_FOR_NOTE	12
/* Of hosts that share a story, of what followed a cause, and of a finding's stories. */
#define MAX_LISTED		6

#define for_each_fault(pos, evidence) \
	for (struct event *pos = next_fault(evidence, (evidence)->events); pos; \
	     pos = next_fault(evidence, pos + 1))

/* How good a reason there is to take one event for the cause of another. */
enum link {
	LINK_NONE,
	LINK_EARLIER_CONSEQUENCE,
	LINK_EXPLAINS_NEARBY,
	LINK_CAUSE_ON_HOST,
	LINK_EXPLAINS_ON_HOST,
};

/* Hosts with the same story share it. */
struct story {
	struct finding *finding;
	char *ending;
	struct strings hosts;
};

struct stories {
	struct story *item;
	size_t count;
};

/* Returns the first cause or consequence from @event on, or NULL. */
static struct event *next_fault(struct evidence *evidence, struct event *event)
{
	for (; event < evidence->events + evidence->nr_events; event++)
		if (event->rule->role <= ROLE_CONSEQUENCE)
			return event;
	return NULL;
}

static struct event *first_cause(struct event *event)
{
	while (event->cause)
		event = event->cause;
	return event;
}

static bool is_near(const struct event *cause, const struct event *effect)
{
	size_t lines = cause->rule->level == LEVEL_NOTE ? NEAR_LINES_FOR_NOTE : NEAR_LINES;

	return effect->first + lines >= cause->first && effect->first <= cause->last + lines;
}

static enum link link_between(const struct event *cause, const struct event *effect)
{
	bool on_host = effect->on_scsi_host && str_eq(cause->host, effect->host);
	bool earlier = cause->first < effect->first;

	if (cause->replaced || cause->finding == effect->finding ||
	    (cause->recovery && !effect->recovery) ||
	    (!on_host && cause->on_scsi_host && effect->on_scsi_host))
		return LINK_NONE;
	if (rule_is_in(effect->rule, cause->rule->field[RULE_EXPLAINS])) {
		if (on_host)
			return LINK_EXPLAINS_ON_HOST;
		return is_near(cause, effect) ? LINK_EXPLAINS_NEARBY : LINK_NONE;
	}
	/* What began after a recovery did not cause what came before it. */
	if (!on_host || (effect->recovery && cause->first > effect->recovery->last))
		return LINK_NONE;
	if (cause->rule->role == ROLE_CONSEQUENCE)
		return earlier && effect->rule->role == ROLE_CONSEQUENCE ?
		       LINK_EARLIER_CONSEQUENCE : LINK_NONE;
	if (effect->rule->role == ROLE_CONSEQUENCE ||
	    (earlier && rule_is_in(effect->rule, cause->rule->field[RULE_ABOUT])))
		return LINK_CAUSE_ON_HOST;
	return LINK_NONE;
}

static void find_cause(struct evidence *evidence, struct event *effect)
{
	enum link best_link = LINK_NONE;
	struct event *best = NULL;

	for_each_fault(cause, evidence) {
		enum link link = link_between(cause, effect);

		if (link && first_cause(cause) != effect &&
		    (link > best_link || (link == best_link && cause->first < best->first))) {
			best = cause;
			best_link = link;
		}
	}
	effect->cause = best;
}

/*
 * A target does not log that a host is back. What it logged about a lost
 * channel is over if every SCSI host that it affected recovered afterwards.
 */
static void share_recovery(struct evidence *evidence, struct event *lead)
{
	const struct event *recovery = NULL;

	if (lead->cause || lead->on_scsi_host || lead->recovery ||
	    !rule_is_in(lead->rule, "channel"))
		return;
	for_each_fault(event, evidence) {
		if (!event->on_scsi_host || first_cause(event) != lead)
			continue;
		if (!event->recovery)
			return;
		if (event->recovery->last > lead->last)
			recovery = event->recovery;
	}
	lead->recovery = recovery;
}

/* What @lead led to on the host of @member, and how that ended; each after a space. */
static char *ending_of(struct evidence *evidence, struct event *lead, const struct event *member)
{
	__autofree char *followed = NULL;
	const struct event *last = member;
	struct strings titles = {};
	char *ending = NULL;

	for_each_fault(event, evidence) {
		if (event->replaced || first_cause(event) != lead ||
		    !str_eq(event->host, member->host))
			continue;
		if (event->last > last->last)
			last = event;
		if (event != lead && titles.count < MAX_LISTED &&
		    !strings_has(&titles, event->finding->title))
			strings_add(&titles, event->finding->title);
	}
	followed = strings_join(&titles, "; ");
	if (titles.count)
		str_append(&ending, " It led to: %s.", followed);
	if (last->recovery)
		str_append(&ending, " It recovered: %s.", last->recovery->finding->title);
	else if (last->on_scsi_host)
		str_append(&ending, " The paste shows no lasting recovery.");
	strings_free(&titles);
	return ending;
}

static void add_story(struct stories *stories, struct finding *finding, const char *host,
		      const char *ending)
{
	struct story *story = NULL;

	vec_for_each(old, stories)
		if (old->finding == finding && str_eq(old->ending, ending))
			story = old;
	if (!story) {
		story = vec_push(stories);
		*story = (struct story){ finding, xstrdup(ending), {} };
	}
	if (*host && !strings_has(&story->hosts, host))
		strings_add(&story->hosts, host);
}

static void say_and_free(struct story *story)
{
	size_t count = story->hosts.count;
	struct strings listed = { story->hosts.item, count < MAX_LISTED ? count : MAX_LISTED };
	__autofree char *hosts = strings_join(&listed, ", ");

	if (count > listed.count)
		str_append(&hosts, " and %zu more", count - listed.count);
	if (story->finding->parts[PART_STORY].count < REPORT_MAX_PER_ID)
		finding_say(story->finding, PART_STORY, "%s%s%s%s", count ? "On " : "",
			    count ? hosts : "", count ? "." : "", story->ending + !count);
	strings_free(&story->hosts);
	free(story->ending);
}

/* A story is as grave as the gravest of its events that is not over. */
static void add_to_lead(struct evidence *evidence, struct stories *stories, struct event *event)
{
	struct event *lead = first_cause(event);
	__autofree char *ending = ending_of(evidence, lead, event);

	/* A note that is over, and led to nothing, is not worth a story. */
	if (!event->recovery || event->rule->level != LEVEL_NOTE)
		lead->finding->leads = true;
	if (!event->recovery && event->rule->level < lead->finding->level)
		lead->finding->level = event->rule->level;
	if (ending)
		add_story(stories, lead->finding, event->host, ending);
}

/* Advice is written for a message that stands alone, and misleads once more is known. */
static void correct_advice(struct event *event)
{
	const struct finding *lead = first_cause(event)->finding;
	struct finding *finding = event->finding;

	if (finding->recovered)
		strings_free(&finding->parts[PART_NEXT]);
	if (finding->leads || finding == lead || finding->follows)
		return;
	finding->follows = lead->id;
	finding->role = role_names[ROLE_CONSEQUENCE];
	strings_free(&finding->parts[PART_LIKELY]);
	strings_free(&finding->parts[PART_NEXT]);
	say_likely(finding, "It belongs to this story: %s.", lead->title);
}

static char *conclusion(const struct evidence *evidence)
{
	const struct finding *gravest = report_gravest(evidence->report);
	bool recovered = false, recognised = false;
	char *text;

	if (gravest && gravest->level != LEVEL_NOTE)
		return xstrdup(gravest->title);
	vec_for_each(finding, &evidence->report->findings) {
		recovered |= (*finding)->leads && (*finding)->recovered;
		recognised |= !str_eq((*finding)->id, "unknown-dump");
	}
	if (!recognised)
		return NULL;
	text = xstrdup(recovered ? "Nothing is left to fix: what failed has recovered." :
				   "Nothing is wrong in the lines that explain knows.");
	if (evidence->nr_unknown)
		str_append(&text, "\nIt does not know line %zu, which may matter (%zu such in all).",
			   evidence->first_unknown, evidence->nr_unknown);
	return text;
}

void story_tell(struct evidence *evidence)
{
	struct stories stories = {};

	for_each_fault(event, evidence) {
		if (!event->replaced)
			find_cause(evidence, event);
		if (!event->finding->leads) {
			event->finding->level = LEVEL_NOTE;
			event->finding->recovered = true;
		}
	}
	for_each_fault(event, evidence)
		share_recovery(evidence, event);
	for_each_fault(event, evidence) {
		event->finding->recovered &= !!event->recovery;
		if (!event->replaced)
			add_to_lead(evidence, &stories, event);
	}
	for_each_fault(event, evidence)
		correct_advice(event);
	vec_for_each(story, &stories)
		say_and_free(story);
	free(stories.item);
	evidence->report->conclusion = conclusion(evidence);
}
