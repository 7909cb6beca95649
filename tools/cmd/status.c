// SPDX-License-Identifier: GPL-2.0
/* The "status" verb, which draws each target as a tree. */
#include <inttypes.h>
#include <unistd.h>

#include "cmd/saved.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "kernel/tree.h"

/*
 * One line of a target's tree. All are collected before any is printed, since the
 * last child of a node is drawn differently.
 */
struct node {
	unsigned int depth;
	char *text;
	const char *alert;
};

struct nodes {
	struct node *item;
	size_t count;
};

static __printf(3, 4) struct node *add_node(struct nodes *nodes, unsigned int depth,
					    const char *fmt, ...)
{
	struct node *node = vec_push(nodes);
	va_list ap;

	node->depth = depth;
	va_start(ap, fmt);
	node->text = xvasprintf(fmt, ap);
	va_end(ap);
	return node;
}

static bool more_follow(const struct nodes *nodes, const struct node *node, unsigned int depth)
{
	while (++node < nodes->item + nodes->count && node->depth >= depth)
		if (node->depth == depth)
			return true;
	return false;
}

static void print_and_free_tree(struct nodes *nodes)
{
	vec_for_each(node, nodes) {
		__autofree char *text = printable(node->text);

		if (node->depth)
			fputs(more_follow(nodes, node, 0) ? "|  " : "   ", stdout);
		printf("%s %s", more_follow(nodes, node, node->depth) ? "|-" : "`-", text);
		if (node->alert)
			print_coloured(COLOUR_YELLOW, node->alert);
		putchar('\n');
		free(node->text);
	}
	free(nodes->item);
}

static char *describe_backstore(const struct backstore *b)
{
	__autofree char *size = show_bytes(backstore_bytes(b));

	if (b->type == BACKSTORE_EXTERNAL)
		return xasprintf("%s, %s", b->name, b->dir);
	return xasprintf("%s, %s%s%s, %s%s", b->name, backstore_type_name(b->type),
			 b->path ? " " : "", b->path ? b->path : "", size,
			 b->read_only ? ", read-only" : "");
}

static const char *or_dash(const char *text)
{
	return text ? text : "-";
}

static void add_sessions(struct nodes *nodes, const struct view *view, const struct target *target,
			 const struct acl *acl)
{
	vec_for_each(session, &view->sessions.list) {
		const struct record *record = session->record;
		__autofree char *age = show_seconds(record_u64(record, "age_s"));
		uint64_t channels = record_u64(record, "channels");
		struct node *node;

		if (session->target != target || session->acl != acl)
			continue;
		node = add_node(nodes, 1, "session %" PRIu64 ": %s from %s on %s, %" PRIu64 " channel%s, %s",
				record_u64(record, "session"),
				or_dash(record_get(record, "initiator")),
				or_dash(record_get(record, "peer")),
				or_dash(record_get(record, "port")),
				channels, channels == 1 ? "" : "s", age);
		if (record_is(record, "state", "closing"))
			node->alert = ", closing";
		else if (!record_u64(record, "luns"))
			node->alert = ", sees no disk";
	}
}

static void add_hosts(struct nodes *nodes, const struct view *view, const struct target *target)
{
	vec_for_each(group, &target->groups) {
		__autofree char *luns = show_mappings(target, group);

		add_node(nodes, 0, "group %s: %s", acl_label(group), luns ?: "no LUNs");
	}
	vec_for_each(acl, &target->acls) {
		const char *label = attrs_get(&acl->attrs, "label");
		__autofree char *host = acl_host_text(acl);
		__autofree char *name = label ? xasprintf("%s (%s)", label, host) : xstrdup(host);
		__autofree char *luns = show_mappings(target, acl);
		struct node *node = add_node(nodes, 0, "host %s: %s", name, luns ? luns : "");

		if (!luns)
			node->alert = "no LUNs; give it one with 'srptctl lun map'";
		add_sessions(nodes, view, target, acl);
	}
	if (target_is_open(target))
		add_node(nodes, 0, "any other host: ")->alert =
			attrs_get(&target->attrs, "demo_mode_write_protect") ?
			"every LUN, read-write" : "every LUN, read-only";
	else if (!target->acls.count)
		add_node(nodes, 0, "no hosts: ")->alert = "allow one with 'srptctl acl add'";
	add_sessions(nodes, view, target, NULL);
}

static enum colour state_colour(const char *state)
{
	if (str_eq(state, "online"))
		return COLOUR_GREEN;
	return str_after(state, "failed") ? COLOUR_RED : COLOUR_YELLOW;
}

static void print_target(const struct view *view, const struct target *target)
{
	static const char *const reach[] = { "ports", "portals", "pkeys" };
	__autofree char *title = target_title(target);
	__autofree char *safe_title = printable(title);
	__autofree char *state = printable(target_state(target));
	struct nodes nodes = {};

	fputs("\ntarget ", stdout);
	print_coloured(COLOUR_BOLD, safe_title);
	if (attrs_get(&target->attrs, "label"))
		printf(" (%s)", target->id);
	fputs(": ", stdout);
	print_coloured(state_colour(state), state);
	putchar('\n');
	for (size_t i = 0; i < ARRAY_SIZE(reach); i++)
		if (attrs_get(&target->attrs, reach[i]))
			add_node(&nodes, 0, "%s: %s", reach[i],
				 attrs_get(&target->attrs, reach[i]));
	vec_for_each(lun, &target->luns) {
		const struct backstore *b = backstore_find(&view->model, lun->backstore);
		__autofree char *text = describe_backstore(b);
		struct node *node = add_node(&nodes, 0, "LUN %" PRIu64 ": %s", lun->number, text);

		if (b->stale)
			node->alert = "; the file was deleted or replaced, see 'srptctl doctor'";
	}
	if (!target->luns.count)
		add_node(&nodes, 0, "no LUNs: ")->alert = "add one with 'srptctl lun add'";
	add_hosts(&nodes, view, target);
	print_and_free_tree(&nodes);
}

static void print_status(const struct view *view, const struct rdma_ports *ports)
{
	const struct model *model = &view->model;
	const char *gap = "\n";

	if (model->driver == DRIVER_OURS)
		print_line("driver: srpt-ng %s", model->driver_version);
	else if (model->driver == DRIVER_IN_TREE)
		puts("driver: the kernel's own ib_srpt; srptctl can only list, save and clear it");
	else
		puts("driver: not loaded; 'srptctl export' and 'srptctl apply' load it");
	if (model->rdma_cm_port)
		printf("port targets listen on RDMA CM port %" PRIu64 "\n", model->rdma_cm_port);
	putchar('\n');
	print_ports(ports);
	vec_for_each(target, &model->targets)
		print_target(view, target);
	if (!model->targets.count)
		puts("\nNo targets; start with 'srptctl export DEVICE --allow HOST'.");
	vec_for_each(backstore, &model->backstores) {
		__autofree char *text = NULL;

		if (!backstore_is_ours(backstore) || backstore->exported)
			continue;
		text = describe_backstore(backstore);
		fputs(gap, stdout);
		print_line("not exported: %s", text);
		gap = "";
	}
}

static void print_alert(const char *word, const char *text)
{
	print_coloured(COLOUR_YELLOW, word);
	print_line(": %s", text);
}

static void print_saved(const struct saved *saved, const struct model *live)
{
	bool unsaved = saved_differs(saved, live), pending = saved_has_pending(saved);

	if (unsaved || pending || saved->errors.count)
		putchar('\n');
	vec_for_each(b, &saved->kept.backstores) {
		__autofree char *text = NULL;

		if (!saved_is_missing(b, live))
			continue;
		text = xasprintf("%s%s%s is saved but not running; 'srptctl doctor' says why",
				 b->name, b->path ? ", " : "", b->path ?: "");
		print_alert("missing", text);
		pending = false;
	}
	if (pending)
		print_alert("not applied", "the saved file has more; see 'srptctl apply --dry-run'");
	if (saved->errors.count)
		print_alert("invalid", "the saved file has errors; 'srptctl check' lists them");
	else if (unsaved)
		print_alert("unsaved changes", "a reboot loses them, unless you run 'srptctl save'");
}

static void json_saved(struct json_object *document, const struct saved *saved,
		       const struct model *live)
{
	struct json_object *array = json_add_array(document, "missing_disks");

	vec_for_each(b, &saved->kept.backstores)
		if (saved_is_missing(b, live))
			json_add_text(array, NULL, b->name);
	json_add_bool(document, "unsaved_changes", saved_differs(saved, live));
}

static void json_status(const struct view *view, const struct rdma_ports *ports)
{
	static const char *const drivers[] = {
		[DRIVER_ABSENT] = NULL,
		[DRIVER_IN_TREE] = "in-tree",
		[DRIVER_OURS] = "srpt-ng",
	};
	struct json_object *array;

	json_add_text(view->json, "driver", drivers[view->model.driver]);
	json_add_text(view->json, "driver_version", view->model.driver_version);
	json_add_u64(view->json, "rdma_cm_port", view->model.rdma_cm_port);
	array = json_add_array(view->json, "ports");
	vec_for_each(port, ports)
		json_add_port(array, port);
	array = json_add_array(view->json, "backstores");
	vec_for_each(backstore, &view->model.backstores)
		if (backstore_is_ours(backstore))
			json_add_backstore(array, backstore);
	array = json_add_array(view->json, "targets");
	vec_for_each(target, &view->model.targets)
		json_add_target(array, target);
	array = json_add_array(view->json, "sessions");
	vec_for_each(session, &view->sessions.list)
		json_add_session(array, session);
}

static int show_status(struct view *view)
{
	struct rdma_ports ports = {};
	struct model plain;
	struct saved saved;

	rdma_ports_read(&ports);
	tree_copy_plain(&plain, &view->model);
	saved_read(&saved, &plain);
	if (view->json) {
		json_status(view, &ports);
		json_saved(view->json, &saved, &plain);
	} else {
		print_status(view, &ports);
		print_saved(&saved, &plain);
	}
	saved_free(&saved);
	model_free(&plain);
	rdma_ports_free(&ports);
	return EXIT_OK;
}

static int run_status(const struct args *args)
{
	__autofree char *path = saved_path(NULL);

	/* The backstores' settings are needed only to compare them with the file. */
	return show_run(args, access(path, F_OK) ? 0 : VIEW_SETTINGS, show_status);
}

const struct verb verb_status = {
	.name = "status",
	.summary = "Show ports, targets, LUNs, hosts and sessions (the default)",
	.options = list_options,
	.run = run_status,
};
