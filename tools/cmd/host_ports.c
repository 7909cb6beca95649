// SPDX-License-Identifier: GPL-2.0
/* Adds and replaces a host's ports, in the roster and on every target. */
#include "cmd/access.h"
#include "cmd/host_ports.h"
#include "cmd/membership.h"
#include "output.h"

struct port_change {
	struct edit *edit;
	const char *name;
	struct strings before;		/* the IDs of the host's ports */
	struct strings given;		/* those of the ports that were named */
	VEC(struct host) fresh;		/* named ports that have no ACL anywhere */
};

static bool names_old_port(const struct port_change *c, const char *source)
{
	struct host port;
	struct id128 id;

	if (!host_parse(source, &port) || port.kind != HOST_GUID)
		return false;
	vec_for_each(old, &c->before)
		if (id_parse(*old, &id) && id.low == port.id.low)
			return true;
	return false;
}

/* Where @model is tied to the GUIDs of the host's ports, the new port is tied to its own. */
static void inherit_source(const struct port_change *c, struct acl *acl, const struct host *port,
			   const struct acl *model)
{
	const struct attr_def *def = attr_find(acl_attrs, "source");
	__autofree char *guid = guid_format(port->id.low);
	__autofree char *expected = NULL;
	__autofree char *value = NULL;
	__autofree char *text = NULL;
	struct strings sources = {};
	struct host old;

	if (port->kind == HOST_SUBNET || (acl_to_host(model, &old) && old.kind == HOST_SUBNET))
		return;
	strings_split(&sources, attrs_get(&model->attrs, def->key) ?: "", ",");
	vec_for_each(source, &sources)
		str_append(&text, "%s,", names_old_port(c, *source) ? guid : *source);
	value = text ? attr_parse(def, text, &expected) : NULL;
	attrs_set(&acl->attrs, def, value);
	strings_free(&sources);
}

/* Gives @port an ACL like that of @like, or if that is NULL of any of the host's ports. */
static void copy_port(const struct port_change *c, struct target *target, const struct host *port,
		      const char *like)
{
	const struct acl *model = like ? acl_find(target, like) : first_labelled(target, c->name);
	__autofree char *id = model ? xstrdup(model->id) : NULL;
	struct acl *acl;

	if (!model || !str_eq(acl_label(model), c->name))
		return;
	acl = acl_add_host(target, port);
	model = acl_find(target, id);
	acl_set(acl, "label", c->name);
	attrs_copy_host_wide(&acl->attrs, &model->attrs);
	inherit_source(c, acl, port, model);
	vec_for_each(mapping, &model->mappings)
		mapping_add(acl, mapping->number, mapping->lun, mapping->read_only);
}

static void add_fresh_port(const struct port_change *c, const struct host *port, const char *like)
{
	struct model *model = &c->edit->wanted;

	vec_for_each(target, &model->targets)
		copy_port(c, target, port, like);
	if (first_labelled(&model->roster, c->name))
		copy_port(c, &model->roster, port, like);
	else
		acl_set(acl_add_host(&model->roster, port), "label", c->name);
}

/* A port that has ACLs without a label keeps its LUNs, and gains those of the host's groups. */
static int adopt_port(const struct port_change *c, const struct acls *acls)
{
	struct target *roster = &c->edit->wanted.roster;
	const struct acl *sibling = first_labelled(roster, c->name), *port;
	struct strings groups = {};
	int status = EXIT_OK;

	vec_for_each(acl, acls) {
		acl_set(*acl, "label", c->name);
		if (sibling)
			attrs_copy_host_wide(&(*acl)->attrs, &sibling->attrs);
	}
	port = acl_admit(roster, acls->item[0]);
	acl_groups(port, &groups);
	vec_for_each(group, &groups)
		status = status ?: group_admit_port(c->edit, *group, port);
	strings_free(&groups);
	return status;
}

static int check_owner(const struct port_change *c, const struct acl *acl, const char *word)
{
	if (!acl || !acl_label(acl) || str_eq(acl_label(acl), c->name))
		return EXIT_OK;
	return fail("%s is a port of host %s; take it from that one first, with 'srptctl host set' or 'srptctl host remove'",
		    word, acl_label(acl));
}

static int take_port(struct port_change *c, const char *word)
{
	struct model *model = &c->edit->wanted;
	__autofree char *id = NULL;
	struct acls acls = {};
	struct host port;
	bool known;
	int status;

	id = host_parse(word, &port) ? id_format(port.id) : NULL;
	if (!id || id_is_group(id))
		return usage_error(c->edit->args, "\"%s\" is no port; expected " HOST_EXPECTED,
				   word);
	known = strings_has(&c->before, id) || strings_has(&c->given, id);
	strings_add(&c->given, id);
	if (known)
		return EXIT_OK;
	warn_if_shared(word);
	status = check_owner(c, acl_find(&edit_whole(c->edit)->roster, id), word);
	vec_for_each(target, &model->targets) {
		if (acl_find(target, id))
			*vec_push(&acls) = acl_find(target, id);
		status = status ?: check_owner(c, acl_find(target, id), word);
	}
	if (!status && acls.count)
		status = adopt_port(c, &acls);
	else if (!status)
		*vec_push(&c->fresh) = port;
	free(acls.item);
	return status;
}

static void remove_port(struct target *target, const char *name, const char *id)
{
	struct acl *acl = acl_find(target, id);

	if (acl && str_eq(acl_label(acl), name))
		acl_remove(target, acl);
}

static void exchange_ports(const struct port_change *c, bool only)
{
	struct model *model = &c->edit->wanted;
	struct strings leaving = {};

	vec_for_each(id, &c->before)
		if (only && !strings_has(&c->given, *id))
			strings_add(&leaving, *id);
	for (size_t i = 0; i < c->fresh.count; i++)
		add_fresh_port(c, &c->fresh.item[i], i < leaving.count ? leaving.item[i] : NULL);
	vec_for_each(id, &leaving) {
		vec_for_each(target, &model->targets)
			remove_port(target, c->name, *id);
		remove_port(&model->roster, c->name, *id);
	}
	strings_free(&leaving);
}

int set_host_ports(struct edit *edit, const char *name, const struct strings *words, bool only)
{
	struct port_change c = { .edit = edit, .name = name };
	int status = EXIT_OK;

	vec_for_each(port, &edit->wanted.roster.acls)
		if (str_eq(acl_label(port), name))
			strings_add(&c.before, port->id);
	vec_for_each(word, words)
		status = status ?: take_port(&c, *word);
	if (!status && c.fresh.count)
		status = check_nothing_pending(edit, name);
	if (!status)
		exchange_ports(&c, only);
	/* Now, since the same command may go on to rename the host. */
	history_inherit(&edit->history, &edit->wanted);
	strings_free(&c.before);
	strings_free(&c.given);
	free(c.fresh.item);
	return status;
}
