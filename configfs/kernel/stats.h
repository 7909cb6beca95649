/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's figures, under the names that the rest of srptctl uses for disks and hosts. */
#ifndef CONFIGFS_KERNEL_STATS_H
#define CONFIGFS_KERNEL_STATS_H

#include "model/model.h"
#include "srpt_stats.h"

/* What one host has done on one backstore, or a sum of such. */
struct traffic {
	char *backstore, *host;
	uint64_t in_flight, held, in_backend;
	struct srpt_figures figures;
};

/* An exported backstore, or a host that the driver remembers. */
struct stats_entry {
	char *name;
	uint64_t sessions;		/* of a host */
	struct srpt_rates limits;
};

struct stats_list {
	struct stats_entry *item;
	size_t count;
};

/* Each list is sorted by name, and has no name twice. */
struct stats {
	VEC(struct traffic) traffic;
	struct stats_list backstores, hosts;
	size_t unknown;			/* how many of their names the model did not have */
};

/* Returns 0, or a negative errno with @stats empty: -ENOENT if the driver keeps no figures. */
int stats_read(struct stats *stats, const struct model *live);
void stats_free(struct stats *stats);
const struct traffic *stats_find(const struct stats *stats, const struct traffic *like);
struct stats_entry *stats_list_find(const struct stats_list *list, const char *name);

/* Adds all but the names. */
void traffic_add(struct traffic *sum, const struct traffic *more);
uint64_t histogram_count(const struct srpt_histogram *histogram);

/* These turn the driver's word for a disk, and for a host or an ACL, into ours. */
char *stats_backstore_name(const struct model *live, const char *word);
char *stats_host_name(const struct model *live, const char *word);

#endif
