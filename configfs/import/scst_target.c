// SPDX-License-Identifier: GPL-2.0
/*
 * Converts a TARGET of scst.conf. In SCST each GROUP has LUNs of its own, and the
 * TARGET's LUNs are for the hosts that are in no group. Here the target has all
 * those LUNs, and each host's ACL maps its share of them to the numbers that it knew.
 */
#include <inttypes.h>

#include "import/scst.h"
#include "model/host.h"

#define GID_TEXT_BYTES		39	/* eight groups of four digits */
#define PORT_ID_TEXT_BYTES	34	/* 0x and 32 digits */
#define EVERYONE_ID		"0xffffffffffffffffffffffffffffffff"

/* The LUNs that the hosts of one GROUP see. */
struct view {
	struct node *section;
	VEC(struct mapping) mappings;
};

struct converter {
	struct scst *scst;
	struct import *im;
	const char *name;
	struct target *target;
	struct view others;		/* for the hosts that no GROUP names */
	struct node *wildcard;		/* an "INITIATOR *" */
	struct node *unsure;		/* an INITIATOR whose hosts may match no ACL */
};

static const struct usual usual[] = {
	{ "io_grouping_type", "auto" }, { "addr_method", "PERIPHERAL" }, { "forward_dst", "0" },
	{ "forward_src", "0" }, { "forwarding", "0" }, { "HW_TARGET", NULL }, {}
};

static bool view_has(const struct view *view, uint64_t lun)
{
	vec_for_each(mapping, &view->mappings)
		if (mapping->lun == lun)
			return true;
	return false;
}

/* Finds or adds the target's LUN for @device. A host that has a disk twice needs two. */
static uint64_t target_lun(struct converter *c, const struct view *view, struct node *node,
			   const struct scst_device *device, uint64_t number)
{
	struct lun *lun;

	vec_for_each(old, &c->target->luns)
		if (str_eq(old->backstore, device->backstore) &&
		    import_goes_on(c->im, node, view->mappings.count) &&
		    !view_has(view, old->number))
			return old->number;
	import_goes_on(c->im, node, c->target->luns.count);
	if (lun_find(c->target, number))
		number = c->target->luns.item[c->target->luns.count - 1].number + 1;
	for (uint64_t unused = 0; number > MAX_LUN && unused <= MAX_LUN; unused++)
		if (!lun_find(c->target, unused))
			number = unused;
	lun = lun_add(c->target, number);
	lun->line = node->line;
	lun->backstore = xstrdup(device->backstore);
	lun->alua_group = scst_alua_group_of(c->im, device, c->name);
	return number;
}

static void read_lun(struct converter *c, struct view *view, struct node *node)
{
	const struct scst_device *device = scst_device_find(c->scst, node->second);
	struct mapping mapping = {};

	if (!node->second || !str_to_u64(node->value, &mapping.number)) {
		refuse(c->im, node, "expected LUN, a number and the name of a DEVICE");
		return;
	}
	if (!device || !device->backstore || mapping.number > MAX_LUN) {
		leave_out(c->im, node, "LUN %s %s, %s", node->value, node->second,
			  !device ? "since no HANDLER has that DEVICE" :
			  device->backstore ? "whose number is too high" : "with its DEVICE");
		return;
	}
	import_goes_on(c->im, node, view->mappings.count + c->target->luns.count);
	vec_for_each(earlier, &view->mappings)
		if (earlier->number == mapping.number)
			refuse(c->im, node, "this section has two LUNs %s; renumber one",
			       node->value);
	mapping.read_only = node_flag(c->im, node, "read_only", false) || device->read_only;
	mapping.lun = target_lun(c, view, node, device, mapping.number);
	*vec_push(&view->mappings) = mapping;
}

static void read_view(struct converter *c, struct view *view, struct node *section)
{
	bool black_hole = node_number(c->im, section, "black_hole", UINT32_MAX, 0);

	*view = (struct view){ .section = section };
	node_for_each(c->im, lun, section, "LUN") {
		if (black_hole)
			leave_out(c->im, lun, "this LUN, whose commands black_hole drops");
		else
			read_lun(c, view, lun);
	}
	node_skip_usual(section, usual);
}

static void fill_acl(struct converter *c, struct acl *acl, const struct node *node,
		     const struct view *view, const char *label)
{
	acl->line = node->line;
	import_goes_on(c->im, node, c->target->acls.count);
	import_label(&acl->attrs, acl_attrs, label);
	vec_for_each(mapping, &view->mappings)
		import_mapping(c->im, node, acl, mapping);
}

static struct acl *add_source_acl(struct converter *c, const struct node *node, const char *id,
				  const char *sources)
{
	struct acl *acl = acl_add(c->target, id);

	if (acl) {
		import_attr(c->im, node, &acl->attrs, attr_find(acl_attrs, "match"), "source");
		import_attr(c->im, node, &acl->attrs, attr_find(acl_attrs, "source"), sources);
	}
	return acl;
}

/*
 * SCST knows a host by the GID or address that it comes from, which the network
 * enforces, and not by the port ID that it claims. So the ACL matches by source.
 * Only SCST 2 went by the port ID.
 */
static void read_initiator(struct converter *c, struct node *node, const struct view *view)
{
	const char *name = scst_name(c->im, node);
	bool is_port_id = strlen(name) == PORT_ID_TEXT_BYTES && str_after(name, "0x");
	struct host host = { .kind = HOST_PORT_ID };
	struct acl *acl;

	if (is_port_id && id_parse(name, &host.id)) {
		acl = acl_add_host(c->target, &host);
	} else if (strlen(name) == GID_TEXT_BYTES && id_parse(name, &host.id) &&
		   id_is_gid(host.id)) {
		__autofree char *id = id_format((struct id128){ .low = host.id.low });

		acl = add_source_acl(c, node, id, name);
	} else if (!strchr(name, '/') && host_parse(name, &host) && host.kind == HOST_SUBNET) {
		acl = acl_add_host(c->target, &host);
		c->unsure = node;
		remark(c->im, REMARK_NOTE, node, "%s must be the host's address; SCST also takes the target's own here, so replace it if it is that",
		       name);
	} else {
		leave_out(c->im, node, "INITIATOR %s, which is not one GID, port ID or address; add an ACL for each host, or for their subnet",
			  name);
		c->unsure = node;
		return;
	}
	if (acl)
		fill_acl(c, acl, node, view, view->section->value ?: "");
	else
		refuse(c->im, node, "this target names the host %s twice; remove one", name);
}

static void read_group(struct converter *c, struct node *group)
{
	bool for_others = false;
	struct view view;

	read_view(c, &view, group);
	if (!node_next(c->im, group, "INITIATOR", NULL))
		remark(c->im, REMARK_NOT_CARRIED, group, "GROUP %s has no INITIATOR, so it becomes no ACL",
		       scst_name(c->im, group));
	node_for_each(c->im, node, group, "INITIATOR") {
		if (!str_eq(node->value, "*")) {
			read_initiator(c, node, &view);
			continue;
		}
		if (c->wildcard)
			refuse(c->im, node, "INITIATOR * is also on line %u; remove one",
			       c->wildcard->line);
		c->wildcard = node;
		for_others = true;
	}
	free(for_others ? c->others.mappings.item : view.mappings.item);
	if (for_others)
		c->others = view;
}

/* Open access gives every LUN under the target's number, and all read-only or none. */
static bool open_access_fits(const struct converter *c)
{
	vec_for_each(mapping, &c->others.mappings)
		if (mapping->number != mapping->lun ||
		    mapping->read_only != c->others.mappings.item->read_only)
			return false;
	return c->others.mappings.count == c->target->luns.count;
}

static void admit_others(struct converter *c)
{
	struct node *node = c->others.section;
	struct attrs *attrs = &c->target->attrs;
	struct acl *acl;

	if (!c->others.mappings.count)
		return;
	if (c->unsure) {
		remark(c->im, REMARK_LEFT_OUT, node, "access for the hosts that no GROUP names, since those of line %u could get it too; add an ACL for each",
		       c->unsure->line);
	} else if (open_access_fits(c)) {
		attrs_set(attrs, attr_find(target_attrs, "generate_node_acls"), "1");
		attrs_set(attrs, attr_find(target_attrs, "demo_mode_write_protect"),
			  c->others.mappings.item->read_only ? "1" : "0");
		remark(c->im, REMARK_NOTE, node, "as under SCST, any host may use this target's LUNs");
	} else {
		acl = add_source_acl(c, node, EVERYONE_ID, "0.0.0.0/0,::/0");
		if (acl)
			fill_acl(c, acl, node, &c->others, "everyone-else");
		else
			refuse(c->im, node, "no host can have the port ID " EVERYONE_ID "; remove it");
		remark(c->im, REMARK_NOTE, node, "the hosts that no GROUP names share the ACL \"everyone-else\"; give any that use reservations their own");
	}
}

/* Older releases of SCST had one target for each adapter, whose name does not give its ports. */
static struct target *add_target(struct converter *c, struct node *node)
{
	struct id128 gid;
	bool is_port = strchr(c->name, ':') && id_parse(c->name, &gid);
	__autofree char *id = NULL;
	struct target *target;

	if (!is_port)
		gid = (struct id128){ DEFAULT_SUBNET_PREFIX, c->im->model.targets.count + 1 };
	id = id_format(gid);
	target = target_add(&c->im->model, id, DEFAULT_TPG);
	if (!target) {
		refuse(c->im, node, "this target is also on line %u; merge the two",
		       target_find(&c->im->model, id, DEFAULT_TPG)->line);
		return NULL;
	}
	import_goes_on(c->im, node, c->im->model.targets.count);
	target->line = node->line;
	target->enabled = node_flag(c->im, node, "enabled", false) && is_port;
	if (!is_port) {
		import_label(&target->attrs, target_attrs, c->name);
		remark(c->im, REMARK_LEFT_OUT, node, "the port of TARGET %s, whose name is no GID; set its id to a GUID from 'srptctl ports', and enable it",
		       c->name);
	} else if (!target->enabled) {
		remark(c->im, REMARK_NOTE, node, "this target is disabled, as it is under SCST");
	}
	return target;
}

void scst_target_convert(struct scst *scst, struct node *node)
{
	struct converter c = { .scst = scst, .im = scst->im, .name = scst_name(scst->im, node) };

	c.target = add_target(&c, node);
	if (!c.target)
		return;
	read_view(&c, &c.others, node);
	node_for_each(c.im, group, node, "GROUP")
		read_group(&c, group);
	admit_others(&c);
	free(c.others.mappings.item);
}
