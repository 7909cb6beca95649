// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/driver/ib_srpt/stats. It has a line for each host on each disk, which can be
 * many, so it is made a line at a time. The position in the file is a line's index.
 */

#include "engine/stats.h"
#include "report/proc.h"

static void *srpt_stats_start(struct seq_file *file, loff_t *pos)
{
	unsigned long index = *pos;

	if (!srpt_stats_read(&index, file->private))
		return NULL;
	*pos = index;
	return file->private;
}

static void *srpt_stats_next(struct seq_file *file, void *info, loff_t *pos)
{
	++*pos;
	return srpt_stats_start(file, pos);
}

static void srpt_stats_stop(struct seq_file *file, void *info)
{
}

static int srpt_stats_show(struct seq_file *file, void *item)
{
	const struct srpt_stats_info *info = item;
	const struct srpt_histogram *histogram;
	int i, stage;

	seq_printf(file, "disk=%s host=", info->disk);
	seq_escape(file, info->host, SRPT_PROC_ESCAPES);
	seq_printf(file, " in_flight=%u held=%u in_backend=%u", info->nr_in_flight, info->nr_held,
		   info->nr_in_backend);
	for (i = 0; i < SRPT_NR_STATS; i++)
		seq_printf(file, " %s=%llu", srpt_stat_keys[i], info->figures.counters[i]);
	for (stage = 0; stage < SRPT_NR_STAGES; stage++) {
		histogram = &info->figures.stages[stage];
		seq_printf(file, " %s_ns=%llu %s_buckets=", srpt_stage_keys[stage],
			   histogram->sum_ns, srpt_stage_keys[stage]);
		for (i = 0; i < SRPT_NR_BUCKETS; i++)
			seq_put_decimal_ull(file, i ? "," : "", histogram->buckets[i]);
	}
	seq_putc(file, '\n');
	return 0;
}

const struct seq_operations srpt_stats_seq_ops = {
	.start = srpt_stats_start,
	.next = srpt_stats_next,
	.stop = srpt_stats_stop,
	.show = srpt_stats_show,
};
