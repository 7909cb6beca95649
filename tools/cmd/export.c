// SPDX-License-Identifier: GPL-2.0
/* The "export" verb, which makes a backstore, targets, LUNs and ACLs in one step. */
#include <ctype.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <netdb.h>

#include "cmd/access.h"
#include "cmd/login_lines.h"
#include "cmd/newdisk.h"
#include "cmd/sharing.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "kernel/tree.h"
#include "model/derive.h"
#include "plan/numbers.h"
#include "util/text.h"

struct export {
	struct edit *edit;
	const char *path;
	struct strings hosts, ports, portals, settings;
	struct strings targets;		/* each as ID/TPG, since pointers into the model move */
	struct rdma_ports hardware;
	char *backstore;
};

static void choose(struct export *e, const struct target *target)
{
	__autofree char *name = xasprintf("%s/%s", target->id, target->tpg);

	if (!strings_has(&e->targets, name))
		strings_add(&e->targets, name);
}

static int find_chosen(const struct export *e, const struct model *model, struct targets *targets)
{
	vec_for_each(name, &e->targets)
		if (lookup_targets(model, *name, targets))
			return EXIT_FAILED;
	return EXIT_OK;
}

static struct target *make_target(struct export *e, const char *id, const char *label)
{
	struct target *target = target_add(&e->edit->wanted, id, DEFAULT_TPG);
	const struct target *saved = target_find(&e->edit->saved.kept, id, DEFAULT_TPG);

	if (!target)
		return target_find(&e->edit->wanted, id, DEFAULT_TPG);
	/* A target that is saved but not running starts with its saved settings. */
	target->enabled = !saved || saved->enabled;
	if (saved)
		attrs_copy(&target->attrs, &saved->attrs);
	else
		attrs_set(&target->attrs, attr_find(target_attrs, "label"), label);
	return target;
}

/* An existing port target may be named after any subnet prefix. */
static void choose_port_target(struct export *e, uint64_t guid, const char *label)
{
	__autofree char *id = id_format((struct id128){ DEFAULT_SUBNET_PREFIX, guid });
	struct id128 other;

	vec_for_each(target, &e->edit->wanted.targets) {
		if (!attrs_get(&target->attrs, "ports") && id_parse(target->id, &other) &&
		    other.low == guid) {
			choose(e, target);
			return;
		}
	}
	choose(e, make_target(e, id, label));
}

static char *first_address(const char *netdev)
{
	char *best = NULL, host[NI_MAXHOST];
	struct ifaddrs *all;

	if (!netdev || getifaddrs(&all))
		return NULL;
	for (const struct ifaddrs *a = all; a; a = a->ifa_next) {
		if (!a->ifa_addr || !str_eq(a->ifa_name, netdev) ||
		    getnameinfo(a->ifa_addr, sizeof(struct sockaddr_in6), host, sizeof(host),
				NULL, 0, NI_NUMERICHOST))
			continue;
		/* IPv4 addresses come first; one with a % is link-local. */
		if (!best && !strchr(host, '%'))
			best = xasprintf(strchr(host, ':') ? "[%s]" : "%s", host);
	}
	freeifaddrs(all);
	return best;
}

static int need_listen(const struct rdma_port *port)
{
	__autofree char *address = first_address(port->netdev);
	const char *link = port->link == LINK_ROCE ? "RoCE" : "iWARP";

	if (address)
		return fail("%s is %s, where initiators connect to an address; add --listen %s:5555",
			    port->name, link, address);
	return fail("%s is %s, where initiators connect to an address; give %s one, then add --listen ADDRESS:5555",
		    port->name, link, port->netdev ? port->netdev : "its network interface");
}

static int choose_named_port(struct export *e, const char *word)
{
	struct srpt_port_ref ref;

	vec_for_each(port, &e->hardware) {
		if (!rdma_port_matches(port, word))
			continue;
		if (port->link != LINK_INFINIBAND)
			return need_listen(port);
		choose_port_target(e, port->guid, port->name);
		return EXIT_OK;
	}
	if (!srpt_port_ref_parse(word, &ref) || ref.num)
		return fail("no port \"%s\"; 'srptctl ports' lists them, and one that is absent can be given by GUID",
			    word);
	choose_port_target(e, ref.guid, NULL);
	return EXIT_OK;
}

static int choose_portal_target(struct export *e, const char *word)
{
	const struct args *args = e->edit->args;
	__autofree char *portal = portal_item_parse(word);
	__autofree char *id = portal ? derive_target_id(portal) : NULL;
	__autofree char *ports = strings_join(&e->ports, ",");
	__autofree char *setting = xasprintf("ports=%s", *ports ? ports : "all");
	struct target *target;

	if (!portal)
		return usage_error(args, "--listen takes 192.0.2.1:5555 or [2001:db8::1]:5555, not \"%s\"",
				   word);
	if (!id)
		return fail("the target for %s has no ID, and " NO_MACHINE_ID, portal);
	target = make_target(e, id, portal);
	choose(e, target);
	if (target->dir || target_find(&e->edit->saved.kept, id, DEFAULT_TPG))
		return EXIT_OK;
	attrs_set(&target->attrs, attr_find(target_attrs, "portals"), portal);
	return parse_setting(args, setting, target_attrs, NULL, &target->attrs);
}

/*
 * Chooses a target for each InfiniBand port or, if there is none, those that
 * --listen made earlier.
 */
static int choose_default_targets(struct export *e)
{
	vec_for_each(port, &e->hardware)
		if (port->link == LINK_INFINIBAND)
			choose_port_target(e, port->guid, port->name);
	if (e->targets.count)
		return EXIT_OK;
	vec_for_each(target, &edit_whole(e->edit)->targets) {
		const char *portals = attrs_get(&target->attrs, "portals");

		if (!portals || !str_eq(portals, attrs_get(&target->attrs, "label")))
			continue;
		if (target->dir)
			choose(e, target);
		else if (str_eq(target->tpg, DEFAULT_TPG))
			choose(e, make_target(e, target->id, NULL));
	}
	if (e->targets.count)
		return EXIT_OK;
	vec_for_each(port, &e->hardware)
		need_listen(port);
	if (!e->hardware.count)
		fail("this machine has no RDMA port; load the adapter's driver, or name the one to wait for with --port GUID or --listen ADDRESS:PORT");
	return EXIT_FAILED;
}

static int choose_existing(struct export *e)
{
	struct targets targets = {};
	struct strings words = {};
	int status = EXIT_OK;

	arg_values(e->edit->args, "target", &words);
	for (size_t i = 0; !status && i < words.count; i++)
		status = lookup_targets(&e->edit->wanted, words.item[i], &targets);
	vec_for_each(target, &targets)
		choose(e, *target);
	free(targets.item);
	strings_free(&words);
	return status;
}

static int choose_targets(struct export *e)
{
	int status = choose_existing(e);

	for (size_t i = 0; !status && i < e->portals.count; i++)
		status = choose_portal_target(e, e->portals.item[i]);
	for (size_t i = 0; !status && !e->portals.count && i < e->ports.count; i++)
		status = choose_named_port(e, e->ports.item[i]);
	return status || e->targets.count ? status : choose_default_targets(e);
}

static char *default_name(const char *path)
{
	const char *start = basename(path);
	char *name;

	while (*start && !isalnum((unsigned char)*start))
		start++;
	name = xstrdup(*start ? start : "disk");
	for (char *c = name; *c; c++)
		if (!strchr(ALNUM "_.-", *c))
			*c = '_';
	return name;
}

static int choose_backstore(struct export *e)
{
	const char *name = arg_value(e->edit->args, "name");
	struct backstore *b = backstore_at(&e->edit->wanted, e->path) ?:
			      revive_disk(e->edit, e->path);
	const char *size = arg_value(e->edit->args, "size");
	uint64_t bytes = 0;

	if (b && b->dir && !backstore_is_ours(b) && !str_eq(name, b->name))
		return fail("%s is busy: it is LIO's backstore \"%s\"%s%s; to share that, add --name %s",
			    e->path, b->name, b->other_fabric ? ", used by " : "",
			    b->other_fabric ? b->other_fabric : "", b->name);
	if (b && name && !str_eq(name, b->name))
		return fail("%s is backstore \"%s\" already; leave out --name", e->path, b->name);
	if (b && b->dir && size && parse_size(e->edit->args, size, &bytes))
		return EXIT_USAGE;
	/* The command that made the file still holds once the file has grown. */
	if (b && bytes > b->size_bytes)
		return fail("%s is backstore \"%s\" already, and not a file of that size; leave out --size, or use 'srptctl backstore set'",
			    e->path, b->name);
	e->backstore = b || name ? xstrdup(b ? b->name : name) : default_name(e->path);
	if (b)
		return EXIT_OK;
	if (backstore_find(&e->edit->wanted, e->backstore))
		return fail("another disk is called \"%s\"; choose a name with --name",
			    e->backstore);
	return new_disk(e->edit, e->backstore, e->path, &b);
}

static int set_up_backstore(const struct export *e)
{
	const struct args *args = e->edit->args;
	struct backstore *b = backstore_find(&e->edit->wanted, e->backstore);
	int status = EXIT_OK;

	b->buffered |= arg_flag(args, "buffered");
	b->async |= arg_flag(args, "async");
	if ((b->buffered || b->async) && b->type != BACKSTORE_FILE)
		return usage_error(args, "--buffered and --async are for a file");
	vec_for_each(setting, &e->settings)
		status = status ?: set_on_disk(args, b, *setting);
	return status ?: choose_sharing(args, b);
}

static void warn_of_reach(const struct export *e, const struct target *target,
			  const struct acl *acl)
{
	const char *source = attrs_get(&acl->attrs, "source");
	__autofree char *title = target_title(target);

	if (source && strchr(source, '.') && !strchr(source, ',') &&
	    !attrs_get(&target->attrs, "portals") && !e->edit->wanted.rdma_cm_port)
		warning("%s cannot reach target %s: an IP address matches only with --listen; on InfiniBand, allow the port's GUID",
			source, title);
}

static int give_to_host(const struct export *e, struct target *target, const char *word,
			const struct lun *lun)
{
	struct acls acls = {};
	int status = allow_host(e->edit, target, word, &acls);

	if (!status && lun) {
		status = give_lun(e->edit, target, &acls, lun,
				  arg_flag(e->edit->args, "lun") ? lun->number : NO_NUMBER);
		vec_for_each(acl, &acls)
			warn_of_reach(e, target, *acl);
	}
	free(acls.item);
	return status;
}

static int export_on(const struct export *e, struct target *target, uint64_t number)
{
	struct lun *lun = lun_find_backstore(target, e->backstore);
	int status = lun ? EXIT_OK : check_not_open(e->edit, target);
	const struct lun *other = lun ?: lun_find(target, number);
	__autofree char *title = target_title(target);

	if (arg_flag(e->edit->args, "lun") && other && (other != lun || lun->number != number))
		return fail("target %s has %s as LUN %" PRIu64 "; choose another number, or leave out --lun",
			    title, other->backstore, other->number);
	if (!lun) {
		lun = lun_add(target, number);
		lun->backstore = xstrdup(e->backstore);
	}
	/* All the ACLs come first, so that a label stands for each port that is given with it. */
	for (size_t i = 0; !status && i < e->hosts.count; i++)
		status = give_to_host(e, target, e->hosts.item[i], NULL);
	for (size_t i = 0; !status && i < e->hosts.count; i++)
		status = give_to_host(e, target, e->hosts.item[i], lun);
	return status;
}

static void print_next_steps(struct edit *edit)
{
	const struct export *e = edit->context;
	struct targets targets = {};
	struct strings errors = {};
	struct model now;

	print_line("%s", "");
	if (tree_read_brief(&now, &errors))
		warn_with(&errors);
	else if (!find_chosen(e, &now, &targets))
		print_login(&targets, e->backstore);
	free(targets.item);
	model_free(&now);
}

static int modify(struct edit *edit)
{
	struct export *e = edit->context;
	struct targets targets = {};
	uint64_t number = 0;
	int status;

	e->edit = edit;
	edit->done = print_next_steps;
	status = choose_targets(e);
	if (!status)
		status = choose_backstore(e);
	if (!status)
		status = set_up_backstore(e);
	if (!status)
		status = find_chosen(e, &edit->wanted, &targets);
	/* A disk gets the same number on every target, as some initiators' multipath requires. */
	if (!status && arg_flag(edit->args, "lun"))
		status = parse_number(edit->args, "--lun", arg_value(edit->args, "lun"), MAX_LUN,
				      &number);
	else if (!status)
		number = history_lun_number(&edit->history, targets.item, targets.count,
					    backstore_find(&edit->wanted, e->backstore));
	if (!status && number == NO_NUMBER)
		status = fail(NO_NUMBER_LEFT);
	for (size_t i = 0; !status && i < targets.count; i++)
		status = export_on(e, targets.item[i], number);
	free(targets.item);
	return status;
}

static const char *port_in(const char *word)
{
	return strrchr(word, '=') ? strrchr(word, '=') + 1 : word;
}

/* Whatever is not LABEL=HOST is taken for a setting, so that a misspelt key gets a hint. */
static bool is_setting(const char *word)
{
	struct host host;

	return is_disk_setting(word) || (strchr(word, '=') && !host_parse(port_in(word), &host));
}

/* "--allow A B" leaves B among the operands, on either side of the path, and so are settings. */
static void sort_operands(const struct args *args, struct export *e)
{
	size_t path = 0;
	struct host host;

	for (; path + 1 < args->operands.count; path++)
		if (!host_parse(port_in(arg_operand(args, path)), &host) &&
		    !is_disk_setting(arg_operand(args, path)))
			break;
	e->path = arg_operand(args, path);
	for (size_t i = 0; i < args->operands.count; i++)
		if (i != path)
			strings_add(is_setting(arg_operand(args, i)) ? &e->settings : &e->hosts,
				    arg_operand(args, i));
	if (arg_flag(args, "serial"))
		*vec_push(&e->settings) = xasprintf("serial=%s", arg_value(args, "serial"));
}

static int run_export(const struct args *args)
{
	struct export e = {};
	int status;

	if (!arg_flag(args, "allow"))
		return usage_error(args, "say who may log in with --allow HOST; 'ibstat -p' on the initiator prints its GUIDs");
	arg_values(args, "allow", &e.hosts);
	arg_values(args, "port", &e.ports);
	arg_values(args, "listen", &e.portals);
	sort_operands(args, &e);
	vec_for_each(host, &e.hosts)
		warn_if_shared(*host);
	rdma_ports_read(&e.hardware);
	status = edit_run(args, modify, &e);
	rdma_ports_free(&e.hardware);
	strings_free(&e.hosts);
	strings_free(&e.ports);
	strings_free(&e.portals);
	strings_free(&e.settings);
	strings_free(&e.targets);
	free(e.backstore);
	return status;
}

const struct verb verb_export = {
	.name = "export",
	.operands = "DEVICE|FILE [KEY=VALUE...] --allow HOST...",
	.summary = "Serve a disk to some hosts, and print what to type on them",
	.options = (const struct verb_option[]){
		{ "allow", "[LABEL=]HOST", "a host, a group, or a GUID, address or subnet", true },
		{ "name", "NAME", "the disk's name; by default the path's last part", false },
		{ "port", "PORT", "use this port instead of every InfiniBand port", true },
		{ "listen", "ADDRESS:PORT", "use the RDMA CM, as RoCE and iWARP need", true },
		{ "target", "TARGET", "use this existing target", true },
		{ "read-only", NULL, "these hosts may not write", false },
		OPTION_WRITABLE,
		{ "lun", "NUMBER", "its number; by default one that no other disk has had", false },
		OPTION_SIZE,
		OPTIONS_OF_A_DISK,
		OPTION_SHARING,
		EDIT_OPTIONS
	},
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run_export,
};
