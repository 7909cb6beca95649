// SPDX-License-Identifier: GPL-2.0
/* Reads the driver's lists of figures, disks and hosts. */
#include "kernel/stats.h"
#include "kernel/tree_reader.h"
#include "model/host.h"
#include "util/record.h"

char *stats_backstore_name(const struct model *live, const char *word)
{
	const struct backstore *b = tree_linked_backstore(live, word);

	return xstrdup(b ? b->name : basename(word));
}

/* The driver writes a space or a backslash as a backslash and three octal digits. */
static char *unescape(const char *word)
{
	char *name = xstrdup(word), *end = name;

	while (*word) {
		if (*word == '\\' && strspn(word + 1, "01234567") >= 3) {
			char digits[] = { word[1], word[2], word[3], '\0' };

			*end++ = (char)strtoul(digits, NULL, 8);
			word += strlen("\\040");
		} else {
			*end++ = *word++;
		}
	}
	*end = '\0';
	return name;
}

static const struct acl *find_acl(const struct model *live, const char *dir)
{
	vec_for_each(target, &live->targets)
		vec_for_each(acl, &target->acls)
			if (str_eq(acl->dir, dir))
				return acl;
	return NULL;
}

/* A label of "-" reads as no value. */
char *stats_host_name(const struct model *live, const char *word)
{
	const struct acl *acl = find_acl(live, word ?: "-");

	return acl ? acl_title(acl) : unescape(word ?: "-");
}

uint64_t histogram_count(const struct srpt_histogram *histogram)
{
	uint64_t count = 0;

	for (size_t i = 0; i < SRPT_NR_BUCKETS; i++)
		count += histogram->buckets[i];
	return count;
}

static void parse_histogram(struct srpt_histogram *histogram, const struct record *record,
			    const char *stage)
{
	__autofree char *sum_key = xasprintf("%s_ns", stage);
	__autofree char *buckets_key = xasprintf("%s_buckets", stage);
	const char *text = record_get(record, buckets_key) ?: "";
	char *end;

	histogram->sum_ns = record_u64(record, sum_key);
	for (size_t i = 0; i < SRPT_NR_BUCKETS; i++, text = end + (*end == ','))
		histogram->buckets[i] = strtoull(text, &end, 10);
}

static void parse_traffic(struct traffic *traffic, const struct record *record,
			  const struct model *live)
{
	traffic->backstore = stats_backstore_name(live, record_get(record, "disk") ?: "-");
	traffic->host = stats_host_name(live, record_get(record, "host"));
	traffic->in_flight = record_u64(record, "in_flight");
	traffic->held = record_u64(record, "held");
	traffic->in_backend = record_u64(record, "in_backend");
	for (size_t i = 0; i < SRPT_NR_STATS; i++)
		traffic->figures.counters[i] = record_u64(record, srpt_stat_keys[i]);
	for (size_t i = 0; i < SRPT_NR_STAGES; i++)
		parse_histogram(&traffic->figures.stages[i], record, srpt_stage_keys[i]);
}

void traffic_add(struct traffic *sum, const struct traffic *more)
{
	sum->in_flight += more->in_flight;
	sum->held += more->held;
	sum->in_backend += more->in_backend;
	srpt_figures_add(&sum->figures, &more->figures);
}

static int compare_traffic(const void *left, const void *right)
{
	const struct traffic *a = left, *b = right;

	return strverscmp(a->backstore, b->backstore) ?: strverscmp(a->host, b->host);
}

const struct traffic *stats_find(const struct stats *stats, const struct traffic *like)
{
	return stats->traffic.count ? bsearch(like, stats->traffic.item, stats->traffic.count,
					      sizeof(*like), compare_traffic) : NULL;
}

/* Two of the driver's hosts are one of ours when an ACL has been given a label. */
static void merge_traffic(struct stats *stats)
{
	size_t kept = 0;

	vec_sort(&stats->traffic, compare_traffic);
	vec_for_each(traffic, &stats->traffic) {
		if (!kept || compare_traffic(&stats->traffic.item[kept - 1], traffic)) {
			stats->traffic.item[kept++] = *traffic;
			continue;
		}
		traffic_add(&stats->traffic.item[kept - 1], traffic);
		free(traffic->backstore);
		free(traffic->host);
	}
	stats->traffic.count = kept;
}

struct stats_entry *stats_list_find(const struct stats_list *list, const char *name)
{
	vec_for_each(entry, list)
		if (str_eq(entry->name, name))
			return entry;
	return NULL;
}

static int compare_entries(const void *a, const void *b)
{
	const struct stats_entry *left = a, *right = b;

	return strverscmp(left->name, right->name);
}

/* Frees @name. Of two hosts with one name, the one that is logged in has the limits. */
static void add_entry(struct stats_list *list, char *name, const struct record *record)
{
	struct stats_entry *entry = stats_list_find(list, name) ?: vec_push(list);

	if (!entry->sessions)
		entry->limits = (struct srpt_rates){ record_u64(record, "max_iops"),
						     record_u64(record, "max_bytes_per_sec") };
	entry->sessions += record_u64(record, "sessions");
	free(entry->name);
	entry->name = name;
}

static void add_entries(struct stats *stats, const struct records *disks,
			const struct records *hosts, const struct model *live)
{
	vec_for_each(record, disks) {
		const char *word = record_get(record, "disk") ?: "-";

		add_entry(&stats->backstores, stats_backstore_name(live, word), record);
		stats->unknown += !tree_linked_backstore(live, word);
	}
	vec_for_each(record, hosts) {
		const char *word = record_get(record, "host");

		add_entry(&stats->hosts, stats_host_name(live, word), record);
		stats->unknown += word && !find_acl(live, word);
	}
	vec_sort(&stats->backstores, compare_entries);
	vec_sort(&stats->hosts, compare_entries);
}

int stats_read(struct stats *stats, const struct model *live)
{
	struct records figures = {}, disks = {}, hosts = {};
	int err = records_read(&figures, "stats") ?: records_read(&disks, "disks") ?:
		  records_read(&hosts, "hosts");

	*stats = (struct stats){};
	if (!err) {
		vec_for_each(record, &figures)
			parse_traffic(vec_push(&stats->traffic), record, live);
		merge_traffic(stats);
		add_entries(stats, &disks, &hosts, live);
	}
	records_free(&figures);
	records_free(&disks);
	records_free(&hosts);
	return err;
}

static void list_free(struct stats_list *list)
{
	vec_for_each(entry, list)
		free(entry->name);
	free(list->item);
}

void stats_free(struct stats *stats)
{
	vec_for_each(traffic, &stats->traffic) {
		free(traffic->backstore);
		free(traffic->host);
	}
	free(stats->traffic.item);
	list_free(&stats->backstores);
	list_free(&stats->hosts);
	*stats = (struct stats){};
}
