// SPDX-License-Identifier: GPL-2.0
/* The metrics of disks that several gateways serve. */
#include "kernel/cluster.h"
#include "watch/cluster_metrics.h"
#include "watch/exposition.h"

static uint64_t is_online(const char *resource, const char *serial)
{
	__autofree char *state = cluster_read(resource, serial, "state");

	return str_eq(state, "online");
}

static uint64_t count_lost_ports(const char *resource, const char *serial)
{
	struct records ports;
	uint64_t count = 0;

	cluster_read_ports(resource, serial, &ports);
	vec_for_each(port, &ports)
		count += record_is(port, "state", "unavailable");
	records_free(&ports);
	return count;
}

static void print_each_disk(FILE *out, const char *name, const char *help,
			    uint64_t (*measure)(const char *resource, const char *serial))
{
	struct strings resources = {};

	metric_declare(out, name, help);
	cluster_list_resources(&resources);
	vec_for_each(resource, &resources) {
		struct strings serials = {};

		cluster_list_disks(*resource, &serials);
		vec_for_each(serial, &serials) {
			char *labels = labels_of_one("resource", *resource);

			labels_add(&labels, "serial", *serial);
			metric_sample(out, name, labels, measure(*resource, *serial));
		}
		strings_free(&serials);
	}
	strings_free(&resources);
}

void print_cluster_metrics(FILE *out)
{
	print_each_disk(out, "shared_disk_online", "Whether the disk is neither paused nor refused.",
			is_online);
	print_each_disk(out, "shared_disk_unavailable_ports", "Its ports whose gateway is away.",
			count_lost_ports);
}
