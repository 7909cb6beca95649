// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the administrator what went wrong: a log line, within a rate limit,
 * and a record that is still there when somebody comes to look.
 */

#include <linux/poll.h>
#include <linux/ratelimit.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "report/events.h"
#include "report/journal.h"

#define SRPT_JOURNAL_RECORDS	256
#define SRPT_TEXT_BYTES		352
#define SRPT_LOG_INTERVAL	(30 * HZ)
#define SRPT_LOG_BURST		32
#define SRPT_SUMMARY_DELAY	(10 * HZ)

struct srpt_record {
	struct list_head node;
	u64 seq;
	u64 count;
	time64_t first;
	time64_t last;
	enum srpt_cause cause;
	s64 got;
	s64 expected;
	struct srpt_endpoints ends;
	char text[SRPT_TEXT_BYTES];
};

static void srpt_summary_work(struct work_struct *work);

static DECLARE_DELAYED_WORK(srpt_summary, srpt_summary_work);
static DECLARE_WAIT_QUEUE_HEAD(srpt_journal_wait);
static DEFINE_RATELIMIT_STATE(srpt_log_limit, SRPT_LOG_INTERVAL, SRPT_LOG_BURST);

/* Covers the variables below. */
static DEFINE_MUTEX(srpt_journal_lock);
static struct srpt_record *srpt_records;
static unsigned int srpt_nr_records;
static LIST_HEAD(srpt_journal);		/* oldest first */
static u64 srpt_journal_seq;
static unsigned int srpt_unlogged;

int srpt_journal_init(void)
{
	/* Suppress the rate limiter's own summary. Ours says where to look. */
	ratelimit_set_flags(&srpt_log_limit, RATELIMIT_MSG_ON_RELEASE);
	srpt_records = kvcalloc(SRPT_JOURNAL_RECORDS, sizeof(*srpt_records), GFP_KERNEL);
	return srpt_records ? 0 : -ENOMEM;
}

void srpt_journal_exit(void)
{
	flush_delayed_work(&srpt_summary);
	kvfree(srpt_records);
}

static void srpt_summary_work(struct work_struct *work)
{
	mutex_lock(&srpt_journal_lock);
	if (srpt_unlogged)
		pr_warn("%u more refused logins or lost channels were not logged; see \"srptctl rejects\"\n",
			srpt_unlogged);
	srpt_unlogged = 0;
	mutex_unlock(&srpt_journal_lock);
}

/* Finds the record of the same event, or else starts a new one in place of the oldest. */
static struct srpt_record *srpt_record_for(const struct srpt_endpoints *ends,
					   enum srpt_cause cause, const char *text)
{
	struct srpt_record *record;

	list_for_each_entry_reverse(record, &srpt_journal, node)
		if (record->cause == cause && !memcmp(&record->ends, ends, sizeof(*ends)) &&
		    !strcmp(record->text, text))
			return record;

	if (srpt_nr_records < SRPT_JOURNAL_RECORDS)
		list_add(&srpt_records[srpt_nr_records++].node, &srpt_journal);
	record = list_first_entry(&srpt_journal, struct srpt_record, node);
	record->count = 0;
	record->first = ktime_get_real_seconds();
	record->cause = cause;
	memcpy(&record->ends, ends, sizeof(*ends));
	strscpy(record->text, text, sizeof(record->text));
	return record;
}

/**
 * srpt_report() - log and record a refused or failed login, or a lost channel
 * @ends: the connection that it happened to
 * @failure: what happened
 *
 * Context: sleeps briefly. The log and the journal need no memory.
 */
void srpt_report(const struct srpt_endpoints *ends, const struct srpt_failure *failure)
{
	enum srpt_cause_class class = srpt_causes[failure->cause].class;
	struct srpt_record *record;
	char text[SRPT_TEXT_BYTES];

	srpt_failure_describe(failure, ends, text, sizeof(text));
	srpt_event_failure(ends, failure->cause, text);

	mutex_lock(&srpt_journal_lock);
	record = srpt_record_for(ends, failure->cause, text);
	WRITE_ONCE(srpt_journal_seq, srpt_journal_seq + 1);
	record->seq = srpt_journal_seq;
	record->count++;
	record->last = ktime_get_real_seconds();
	record->got = failure->got;
	record->expected = failure->expected;
	list_move_tail(&record->node, &srpt_journal);

	if (__ratelimit(&srpt_log_limit))
		pr_warn("%s from " SRPT_ID_FMT " (%s) to " SRPT_ID_FMT " on %s: %s\n",
			srpt_cause_classes[class].log_prefix, ends->initiator.ext,
			ends->initiator.guid, ends->peer, ends->target_id.ext, ends->target_id.guid,
			ends->port, text);
	else if (!srpt_unlogged++)
		schedule_delayed_work(&srpt_summary, SRPT_SUMMARY_DELAY);
	mutex_unlock(&srpt_journal_lock);
	wake_up_interruptible(&srpt_journal_wait);
}

/*
 * The position in the file is a sequence number, so a reader that needs several
 * reads misses nothing while records move.
 */
static void *srpt_journal_at(loff_t *pos)
{
	struct srpt_record *record;

	list_for_each_entry(record, &srpt_journal, node) {
		if (record->seq >= *pos) {
			*pos = record->seq;
			return record;
		}
	}
	return NULL;
}

static void *srpt_journal_start(struct seq_file *file, loff_t *pos)
{
	mutex_lock(&srpt_journal_lock);
	return srpt_journal_at(pos);
}

static void *srpt_journal_next(struct seq_file *file, void *record, loff_t *pos)
{
	++*pos;
	return srpt_journal_at(pos);
}

static void srpt_journal_stop(struct seq_file *file, void *record)
{
	mutex_unlock(&srpt_journal_lock);
}

static void srpt_journal_show_number(struct seq_file *file, const char *key, s64 number)
{
	if (number < 0)
		seq_printf(file, " %s=-", key);
	else
		seq_printf(file, " %s=%lld", key, number);
}

static int srpt_journal_show(struct seq_file *file, void *item)
{
	const struct srpt_record *record = item;
	const struct srpt_cause_info *info = &srpt_causes[record->cause];
	const struct srpt_endpoints *ends = &record->ends;

	seq_printf(file, "seq=%llu time=%lld first=%lld count=%llu event=%s cause=%s", record->seq,
		   record->last, record->first, record->count,
		   srpt_cause_classes[info->class].key, info->key);
	if (info->rej_code)
		seq_printf(file, " code=0x%08x", info->rej_code);
	else
		seq_puts(file, " code=-");
	seq_printf(file, " initiator=" SRPT_ID_FMT " peer=%s port=%s target_id=" SRPT_ID_FMT,
		   ends->initiator.ext, ends->initiator.guid, ends->peer, ends->port,
		   ends->target_id.ext, ends->target_id.guid);
	seq_printf(file, " target=%s tpg=%s acl=%s", *ends->target ? ends->target : "-",
		   *ends->tpg ? ends->tpg : "-", *ends->acl ? ends->acl : "-");
	srpt_journal_show_number(file, "got", record->got);
	srpt_journal_show_number(file, "expected", record->expected);
	seq_printf(file, " text=%s\n", record->text);
	return 0;
}

static const struct seq_operations srpt_journal_seq_ops = {
	.start = srpt_journal_start,
	.next = srpt_journal_next,
	.stop = srpt_journal_stop,
	.show = srpt_journal_show,
};

static int srpt_journal_open(struct inode *inode, struct file *file)
{
	u64 *seen = __seq_open_private(file, &srpt_journal_seq_ops, sizeof(*seen));

	if (!seen)
		return -ENOMEM;
	*seen = READ_ONCE(srpt_journal_seq);
	/* procfs cannot take a poller off our wait queue, so an open file pins the module. */
	if (!try_module_get(THIS_MODULE)) {
		seq_release_private(inode, file);
		return -ENOENT;
	}
	return 0;
}

static int srpt_journal_release(struct inode *inode, struct file *file)
{
	module_put(THIS_MODULE);
	return seq_release_private(inode, file);
}

/* Reports each change once: the file is ready if the journal changed since the last report. */
static __poll_t srpt_journal_poll(struct file *file, poll_table *table)
{
	u64 *seen = ((struct seq_file *)file->private_data)->private;
	u64 seq;

	poll_wait(file, &srpt_journal_wait, table);
	seq = READ_ONCE(srpt_journal_seq);
	if (seq == *seen)
		return 0;
	*seen = seq;
	return EPOLLIN | EPOLLRDNORM | EPOLLPRI;
}

const struct proc_ops srpt_journal_proc_ops = {
	.proc_open = srpt_journal_open,
	.proc_read_iter = seq_read_iter,
	.proc_lseek = seq_lseek,
	.proc_poll = srpt_journal_poll,
	.proc_release = srpt_journal_release,
};
