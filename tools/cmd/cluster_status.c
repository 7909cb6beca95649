// SPDX-License-Identifier: GPL-2.0
/* The "cluster status" verb: the running resources, their disks, and each disk's ports. */
#include "cmd/shared_disk.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "kernel/cluster.h"

/* A file of a resource or a disk, where "none" and "" are no value. */
static char *value_of(const char *resource, const char *serial, const char *file)
{
	char *text = cluster_read(resource, serial, file);

	if (str_eq(text, "none") || str_eq(text, ""))
		str_set(&text, NULL);
	return text;
}

static uint64_t number_of(const char *resource, const char *serial, const char *file)
{
	__autofree char *text = cluster_read(resource, serial, file);

	return text ? strtoull(text, NULL, 10) : 0;
}

static void show_ports(struct json_object *disk, const char *resource, const char *serial)
{
	struct json_object *array = disk ? json_add_array(disk, "ports") : NULL, *object;
	struct records ports;

	cluster_read_ports(resource, serial, &ports);
	vec_for_each(port, &ports) {
		if (!array) {
			print_line("    port %s on %s: %s", record_get(port, "port"),
				   record_get(port, "node"), record_get(port, "state"));
			continue;
		}
		object = json_add_object(array, NULL);
		json_add_u64(object, "port_number", record_u64(port, "port"));
		json_add_text(object, "node", record_get(port, "node"));
		json_add_text(object, "state", record_get(port, "state"));
	}
	records_free(&ports);
}

static void show_disk(const struct view *view, struct json_object *array, const char *resource,
		      const char *serial)
{
	__autofree char *preferred = value_of(resource, serial, "preferred");
	__autofree char *sharing = value_of(resource, serial, "sharing");
	__autofree char *state = value_of(resource, serial, "state");
	struct json_object *object = array ? json_add_object(array, NULL) : NULL;
	uint64_t oldest = number_of(resource, serial, "oldest_write_secs");
	const char *name = shared_disk_name(&view->model, serial);

	if (object) {
		json_add_text(object, "name", name);
		json_add_text(object, "serial", serial);
		json_add_text(object, "sharing", sharing);
		json_add_text(object, "state", state);
		json_add_text(object, "preferred", preferred);
		json_add_u64(object, "sequence", number_of(resource, serial, "sequence"));
		json_add_u64(object, "oldest_write_secs", oldest);
	} else {
		print_line("  disk %s (%s): %s", name, sharing ?: "gone", state ?: "gone");
		if (preferred)
			print_line("    preferred gateway: %s", preferred);
		if (oldest)
			print_line("    a write has been in this machine's backend for %llu s",
				   (unsigned long long)oldest);
	}
	show_ports(object, resource, serial);
}

static void show_resource(const struct view *view, const char *resource)
{
	__autofree char *cluster = value_of(resource, NULL, "cluster_name");
	__autofree char *device = value_of(resource, NULL, "state_device");
	__autofree char *state = value_of(resource, NULL, "state");
	__autofree char *lines = value_of(resource, NULL, "members");
	struct json_object *object, *disks = NULL;
	struct strings serials = {}, members = {};
	__autofree char *ids = NULL;

	strings_split(&members, lines ?: "", "\n");
	ids = strings_join(&members, ", ");
	if (view->json) {
		object = json_add_object(view->array, NULL);
		json_add_text(object, "name", resource);
		json_add_text(object, "state", device ? state : NULL);
		json_add_text(object, "state_device", device);
		json_add_text(object, "cluster", cluster);
		json_add_strings(object, "members", &members);
		disks = json_add_array(object, "disks");
	} else if (!device) {
		print_line("resource %s: no shared disk", resource);
	} else {
		print_line("resource %s: %s", resource, state ?: "gone");
		print_line("  state device %s", device);
		if (cluster)
			print_line("  cluster %s, with the node IDs %s", cluster,
				   *ids ? ids : "unknown");
	}
	cluster_list_disks(resource, &serials);
	vec_for_each(serial, &serials)
		show_disk(view, disks, resource, *serial);
	strings_free(&serials);
	strings_free(&members);
}

static int show(struct view *view)
{
	struct strings resources = {};

	cluster_list_resources(&resources);
	if (view->json)
		view->array = json_add_array(view->json, "resources");
	else if (!resources.count)
		puts("No resource is running on this machine.");
	vec_for_each(resource, &resources)
		show_resource(view, *resource);
	strings_free(&resources);
	return EXIT_OK;
}

static int run_status(const struct args *args)
{
	return show_run(args, 0, show);
}

const struct verb verb_cluster_status = {
	.name = "cluster status",
	.summary = "Show the shared disks, their gateways, and what they wait for",
	.options = list_options,
	.run = run_status,
};
