// SPDX-License-Identifier: GPL-2.0
/* What the verbs that list things share: reading the kernel, and formatting values. */
#include <inttypes.h>

#include "cmd/show.h"
#include "kernel/storage.h"
#include "kernel/tree.h"

const struct verb_option list_options[] = { OPTION_JSON, {} };

void view_list(struct view *view, const char *key, const char *headings)
{
	if (view->json)
		view->array = json_add_array(view->json, key);
	else
		view->table = table_with(headings);
}

size_t view_sessions_of(const struct view *view, const struct target *target, const struct acl *acl)
{
	size_t count = 0;

	vec_for_each(session, &view->sessions.list)
		count += session->target == target && (!acl || session->acl == acl);
	return count;
}

static int fill_view(struct view *view, unsigned int flags)
{
	const char *word = flags & VIEW_TARGET_OPERAND ? arg_operand(view->args, 0) : NULL;
	bool brief = !view->json && !(flags & VIEW_SETTINGS);
	struct strings errors = {};
	struct model live;

	if (!(brief ? tree_read_brief(&live, &errors) : tree_read(&live, &errors)))
		tree_copy_finished(&view->model, &live);
	model_free(&live);
	if (errors.count)
		return fail_with(&errors);
	if (flags & VIEW_SESSIONS && view->model.driver == DRIVER_IN_TREE)
		return fail("the kernel's own ib_srpt is loaded, and it does not list its sessions");
	sessions_read(&view->sessions, &view->model);
	if (word)
		return lookup_targets(&view->model, word, &view->targets);
	vec_for_each(target, &view->model.targets)
		*vec_push(&view->targets) = target;
	return EXIT_OK;
}

int show_run(const struct args *args, unsigned int flags, int (*show)(struct view *view))
{
	struct view view = {
		.args = args,
		.json = arg_flag(args, "json") && !(flags & VIEW_NO_LIST) ? json_document() : NULL,
	};
	int status = fill_view(&view, flags);

	if (!status)
		status = show(&view);
	if (!status && view.json)
		json_print_and_free(view.json);
	else
		json_object_put(view.json);
	if (view.table.columns)
		table_print_and_free(&view.table);
	free(view.targets.item);
	sessions_free(&view.sessions);
	model_free(&view.model);
	return status;
}

static void add_disks(const struct target *target, const struct acl *acl, struct strings *disks)
{
	vec_for_each(mapping, &acl->mappings) {
		const char *disk = lun_find(target, mapping->lun)->backstore;

		if (!strings_has(disks, disk))
			strings_add(disks, disk);
	}
}

void list_disks_of(const struct model *model, const char *name, struct strings *disks)
{
	vec_for_each(target, &model->targets)
		group_and_acl_for_each(acl, target)
			if (str_eq(acl_label(acl), name))
				add_disks(target, acl, disks);
}

void print_ports(const struct rdma_ports *ports)
{
	struct table table = table_with("PORT LINK STATE GUID NETDEV");

	vec_for_each(port, ports) {
		table_text(&table, port->name);
		table_text(&table, rdma_link_name(port->link));
		table_text(&table, port->state);
		table_take(&table, guid_format(port->guid));
		table_text(&table, port->netdev);
	}
	if (ports->count)
		table_print_and_free(&table);
	else
		puts("No RDMA ports: load the adapter's driver, or add a software one with 'rdma link add'.");
	strings_free(&table.cells);
}

uint64_t backstore_bytes(const struct backstore *backstore)
{
	__autofree char *sectors = NULL;

	if (backstore->storage.dev && !backstore->storage.inode)
		sectors = device_read(backstore->storage.dev, "size");
	return sectors ? strtoull(sectors, NULL, 10) * SECTOR_BYTES : backstore->size_bytes;
}

const char *target_state(const struct target *target)
{
	if (target->state)
		return target->state;
	return target->enabled ? "online" : "disabled";
}

char *show_bytes(uint64_t bytes)
{
	const char *unit = "BKMGTPE";
	double value = (double)bytes;

	for (; value >= 1024; unit++)
		value /= 1024;
	return xasprintf("%.*f%c", value != (double)(uint64_t)value, value, *unit);
}

char *show_seconds(uint64_t seconds)
{
	uint64_t minutes = seconds / 60, hours = minutes / 60;

	if (hours >= 24)
		return xasprintf("%" PRIu64 "d%" PRIu64 "h", hours / 24, hours % 24);
	if (hours)
		return xasprintf("%" PRIu64 "h%" PRIu64 "m", hours, minutes % 60);
	if (minutes)
		return xasprintf("%" PRIu64 "m%" PRIu64 "s", minutes, seconds % 60);
	return xasprintf("%" PRIu64 "s", seconds);
}

char *show_mappings(const struct target *target, const struct acl *acl)
{
	char *text = NULL;

	vec_for_each(mapping, &acl->mappings) {
		const struct lun *lun = lun_find(target, mapping->lun);

		str_append(&text, "%s%" PRIu64 "=%s%s", text ? ", " : "", mapping->number,
			   lun ? lun->backstore : "?", mapping->read_only ? " (read-only)" : "");
	}
	return text;
}
