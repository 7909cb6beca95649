// SPDX-License-Identifier: GPL-2.0
/* The "reservation" verbs, for the disks whose reservations are on a state device. */
#include "cmd/shared_disk.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "kernel/cluster.h"

static void add_json(struct view *view, const char *disk, const struct record *record)
{
	struct json_object *object = json_add_object(view->array, NULL);

	json_add_text(object, "disk", disk);
	json_add_text(object, "serial", record_get(record, "serial"));
	json_add_text(object, "resource", record_get(record, "resource"));
	json_add_text(object, "key", record_get(record, "key"));
	json_add_text(object, "initiator", record_get(record, "initiator"));
	json_add_u64(object, "port_number", record_u64(record, "port"));
	json_add_text(object, "holds", record_get(record, "holds"));
}

static void add_row(struct table *table, const char *disk, const struct record *record)
{
	table_text(table, disk);
	table_text(table, record_get(record, "key"));
	table_text(table, record_get(record, "initiator"));
	table_text(table, record_get(record, "port"));
	table_text(table, record_get(record, "holds"));
}

static int list(struct view *view)
{
	const char *word = arg_operand(view->args, 0), *serial = NULL;
	__autofree char *resource = word ? shared_disk_find(&view->model, word, &serial) : NULL;
	struct records records = {};

	if (word && !resource)
		return EXIT_FAILED;
	records_read(&records, "reservations");
	view_list(view, "reservations", "DISK KEY INITIATOR PORT HOLDS");
	vec_for_each(record, &records) {
		const char *disk = shared_disk_name(&view->model, record_get(record, "serial"));

		if (serial && !record_is(record, "serial", serial))
			continue;
		if (view->json)
			add_json(view, disk, record);
		else
			add_row(&view->table, disk, record);
	}
	records_free(&records);
	return EXIT_OK;
}

static int run_list(const struct args *args)
{
	return show_run(args, 0, list);
}

const struct verb verb_reservation_list = {
	.name = "reservation list",
	.operands = "[DISK]",
	.summary = "List the keys and holders of the shared disks",
	.options = list_options,
	.max_operands = 1,
	.run = run_list,
};

static int clear(struct view *view)
{
	const char *word = arg_operand(view->args, 0), *serial;
	__autofree char *resource = shared_disk_find(&view->model, word, &serial);
	int err;

	if (!resource)
		return EXIT_FAILED;
	if (!arg_flag(view->args, "yes"))
		return usage_error(view->args, "hosts that were fenced could write to %s again; add --yes to confirm",
				   word);
	err = cluster_write(resource, serial, "clear", "1");
	if (err)
		return shared_disk_refused(resource, serial, err);
	print_line("Disk %s has no registration or reservation now.", word);
	return EXIT_OK;
}

static int run_clear(const struct args *args)
{
	return show_run(args, 0, clear);
}

const struct verb verb_reservation_clear = {
	.name = "reservation clear",
	.operands = "DISK --yes",
	.summary = "Remove a shared disk's registrations and reservation",
	.options = (const struct verb_option[]){ { "yes", NULL, "confirm it", false }, {} },
	.min_operands = 1,
	.max_operands = 1,
	.run = run_clear,
};
