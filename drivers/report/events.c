// SPDX-License-Identifier: GPL-2.0
/*
 * The latest logins, logouts, failures and changes of state, in order. Unlike the
 * journal, this merges no repeats.
 *
 * The position in the file is a sequence number, so a reader at the end gets new events
 * by reading again. There is no poll(), for which an open file would have to pin the
 * module, and a logger would then keep it from being upgraded.
 */

#include <linux/slab.h>
#include <linux/string_helpers.h>
#include <linux/timekeeping.h>

#include "report/events.h"
#include "report/proc.h"

#define SRPT_NR_EVENTS		1024

/* Covers the variables below. Nothing is taken under it. */
static DEFINE_MUTEX(srpt_events_lock);
/* Each is its line without the number, or NULL if memory was short. */
static char *srpt_events[SRPT_NR_EVENTS];
static u64 srpt_next_event = 1;

static atomic64_t srpt_cause_counts[SRPT_NR_CAUSES];

static char **srpt_event_slot(u64 seq)
{
	return &srpt_events[seq & (SRPT_NR_EVENTS - 1)];
}

void srpt_events_exit(void)
{
	int i;

	for (i = 0; i < SRPT_NR_EVENTS; i++)
		kfree(srpt_events[i]);
}

static const char *srpt_or_dash(const char *text)
{
	return text && *text ? text : "-";
}

static char *srpt_event_format(const struct srpt_event *event)
{
	char host[4 * SRPT_LABEL_BYTES], initiator[SRPT_ID_BYTES] = "-", session[24] = "-";
	struct timespec64 now;

	host[string_escape_str(srpt_or_dash(event->host), host, sizeof(host), ESCAPE_OCTAL,
			       SRPT_PROC_ESCAPES)] = '\0';
	if (event->initiator)
		snprintf(initiator, sizeof(initiator), SRPT_ID_FMT, event->initiator->ext,
			 event->initiator->guid);
	if (event->session)
		snprintf(session, sizeof(session), "%llu", event->session);
	ktime_get_real_ts64(&now);

	return kasprintf(GFP_NOIO | __GFP_NORETRY | __GFP_NOWARN,
			 "time=%lld.%06ld event=%s state=%s cause=%s session=%s host=%s initiator=%s peer=%s port=%s target=%s tpg=%s acl=%s disk=%s text=%s",
			 now.tv_sec, now.tv_nsec / NSEC_PER_USEC, event->kind,
			 srpt_or_dash(event->state), srpt_or_dash(event->cause), session, host,
			 initiator, srpt_or_dash(event->peer), srpt_or_dash(event->port),
			 srpt_or_dash(event->target), srpt_or_dash(event->tpg),
			 srpt_or_dash(event->acl), srpt_or_dash(event->disk),
			 srpt_or_dash(event->text));
}

/* Sleeps briefly. If memory is short, the event leaves only a gap in the numbers. */
void srpt_event_record(const struct srpt_event *event)
{
	char *line = srpt_event_format(event), **slot;

	mutex_lock(&srpt_events_lock);
	slot = srpt_event_slot(srpt_next_event++);
	swap(line, *slot);
	mutex_unlock(&srpt_events_lock);
	kfree(line);
}

void srpt_event_disk(const char *name, const char *state)
{
	srpt_event_record(&(struct srpt_event){ .kind = "disk", .state = state, .disk = name });
}

/* Records and counts a refused or failed login, or a lost channel. */
void srpt_event_failure(const struct srpt_endpoints *ends, enum srpt_cause cause, const char *text)
{
	atomic64_inc(&srpt_cause_counts[cause]);
	srpt_event_record(&(struct srpt_event){
		.kind = srpt_cause_classes[srpt_causes[cause].class].key,
		.cause = srpt_causes[cause].key,
		.initiator = &ends->initiator,
		.peer = ends->peer,
		.port = ends->port,
		.target = ends->target,
		.tpg = ends->tpg,
		.acl = ends->acl,
		.text = text,
	});
}

void srpt_show_causes(struct seq_file *file)
{
	enum srpt_cause cause;

	for (cause = SRPT_CAUSE_NONE + 1; cause < SRPT_NR_CAUSES; cause++)
		seq_printf(file, "cause=%s event=%s count=%lld\n", srpt_causes[cause].key,
			   srpt_cause_classes[srpt_causes[cause].class].key,
			   atomic64_read(&srpt_cause_counts[cause]));
}

/* Moves @pos to the first event from there on that is still kept. */
static void *srpt_events_at(loff_t *pos)
{
	u64 oldest = srpt_next_event - min_t(u64, srpt_next_event - 1, SRPT_NR_EVENTS);

	for (*pos = max_t(u64, *pos, oldest); *pos < srpt_next_event; ++*pos)
		if (*srpt_event_slot(*pos))
			return pos;
	return NULL;
}

static void *srpt_events_start(struct seq_file *file, loff_t *pos)
{
	mutex_lock(&srpt_events_lock);
	return srpt_events_at(pos);
}

static void *srpt_events_next(struct seq_file *file, void *item, loff_t *pos)
{
	++*pos;
	return srpt_events_at(pos);
}

static void srpt_events_stop(struct seq_file *file, void *item)
{
	mutex_unlock(&srpt_events_lock);
}

static int srpt_events_show(struct seq_file *file, void *item)
{
	const loff_t *seq = item;

	seq_printf(file, "seq=%lld %s\n", *seq, *srpt_event_slot(*seq));
	return 0;
}

const struct seq_operations srpt_events_seq_ops = {
	.start = srpt_events_start,
	.next = srpt_events_next,
	.stop = srpt_events_stop,
	.show = srpt_events_show,
};
