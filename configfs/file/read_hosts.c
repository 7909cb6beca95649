// SPDX-License-Identifier: GPL-2.0
/* Reads hosts and groups, and expands each target's "acls" into an ACL for each port. */
#include <inttypes.h>

#include "file/entries.h"
#include "file/file.h"
#include "file/read_hosts.h"
#include "util/text.h"

/* Counts @values that the file implies without listing them. Returns false past the limit. */
static bool can_expand(struct reader *r, const config_setting_t *setting, size_t values)
{
	if (r->implied <= MAX_FILE_VALUES && r->implied + values > MAX_FILE_VALUES)
		read_error(r, setting, "the hosts have more than %d LUNs in all; give each a shorter \"luns\" list, or fewer targets",
			   MAX_FILE_VALUES);
	r->implied += values;
	return r->implied <= MAX_FILE_VALUES;
}

static char *suggest_name(const struct reader *r, const char *word, bool hosts, bool groups)
{
	struct strings names = {};
	char *hint;

	vec_for_each(ports, &r->hosts.hosts)
		if (hosts)
			strings_add(&names, host_name(ports));
	vec_for_each(group, &r->model->roster.groups)
		if (groups)
			strings_add(&names, acl_label(group));
	hint = text_suggest(&names, word);
	strings_free(&names);
	return hint;
}

static const struct acls *read_host_name(struct reader *r, const config_setting_t *setting)
{
	const char *name = value_text(r, setting);
	const struct acls *ports = name ? host_index_find(&r->hosts, name) : NULL;
	__autofree char *hint = name && !ports ? suggest_name(r, name, true, false) : NULL;

	if (hint)
		read_error(r, setting, "the list \"hosts\" has no \"%s\"; %s", name, hint);
	return ports;
}

static bool check_group_name(struct reader *r, const config_setting_t *setting, const char *name)
{
	__autofree char *hint = NULL;

	if (group_find(&r->model->roster, name))
		return true;
	hint = suggest_name(r, name, false, true);
	read_error(r, setting, "the list \"groups\" has no \"%s\"; %s", name, hint);
	return false;
}

/* A misspelt group must not become a new one that has no LUNs. */
static void check_groups_key(struct reader *r, const config_setting_t *setting,
			     const struct attrs *attrs)
{
	struct strings names = {};

	strings_split(&names, attrs_get(attrs, "groups") ?: "", ",");
	vec_for_each(name, &names)
		check_group_name(r, member(setting, "groups"), *name);
	strings_free(&names);
}

/* A port has either "host", or an "id" whose meaning "match" and "source" give. */
static bool read_port_name(struct reader *r, const config_setting_t *setting, const char *what,
			   struct host *host)
{
	const config_setting_t *id = member(setting, "id"), *name = setting;
	__autofree char *canonical = NULL;
	const char *text;

	if (id && member(setting, "host")) {
		read_error(r, id, "%s has either \"host\" or \"id\"; remove one", what);
		return false;
	}
	if (!id && member(setting, "match")) {
		read_error(r, setting, "\"match\" goes with \"id\"; \"host\" implies it");
		return false;
	}
	if (config_setting_is_group(setting))
		name = id ? id : value_required(r, setting, what, "host");
	text = value_text(r, name);
	if (!text)
		return false;
	*host = (struct host){ .kind = HOST_PORT_ID };
	if (!(id ? id_parse(text, &host->id) : host_parse(text, host))) {
		value_reject(r, name, id ? "32 hex digits" : HOST_EXPECTED);
		return false;
	}
	if (host->kind == HOST_SUBNET && member(setting, "source")) {
		read_error(r, setting, "a host given by address takes no \"source\"; remove it");
		return false;
	}
	canonical = id_format(host->id);
	if (id_is_group(canonical))
		value_reject(r, name, "a port's ID; this one is reserved for groups");
	return !id_is_group(canonical);
}

/* Sets those of @attrs that @setting gives, also where it gives the default. */
static void set_given(struct acl *acl, const config_setting_t *setting, const struct attrs *attrs)
{
	attr_for_each(def, acl_attrs)
		if (member(setting, def->key))
			attrs_set(&acl->attrs, def, attrs_get(attrs, def->key));
}

static void read_port(struct reader *r, const config_setting_t *setting,
		      const config_setting_t *owner, const char *name, const struct attrs *settings)
{
	struct target *roster = &r->model->roster;
	struct attrs attrs = {};
	struct acl *port = NULL;
	struct host host;

	if (config_setting_is_group(setting))
		value_group(r, setting, "a port", KEYS("host", "id"), acl_attrs, &attrs);
	attr_for_each(def, acl_attrs)
		if (member(setting, def->key) && !(def->driver->effects & SRPT_REDO_ACLS))
			read_error(r, setting, "a port takes no \"%s\"; that is its host's",
				   def->key);
	if (read_port_name(r, setting, "a port", &host)) {
		port = acl_add_host(roster, &host);
		if (!port)
			read_error(r, setting, "this port is also on line %u; remove one",
				   acl_find_host(roster, &host)->line);
		if (host.kind == HOST_SUBNET && member(owner, "source"))
			read_error(r, setting, "a host with an address among its ports takes no \"source\"; give that to the other ports");
	}
	if (port) {
		port->line = line_of(setting);
		set_given(port, owner, settings);
		set_given(port, setting, &attrs);
		acl_set(port, "label", name);
	}
	attrs_free(&attrs);
}

/* @names has those of the hosts before it. */
static bool check_host(struct reader *r, const config_setting_t *setting, const char *name,
		       const struct strings *names)
{
	const config_setting_t *ports = value_required(r, setting, "a host", "ports");
	size_t errors_before = r->errors->count;

	if (!host_name_is_valid(name))
		value_reject(r, member(setting, "name"), HOST_NAME_EXPECTED);
	else if (group_find(&r->model->roster, name))
		read_error(r, setting, "\"%s\" is a group, on line %u; rename one", name,
			   group_find(&r->model->roster, name)->line);
	else if (strings_has(names, name))
		read_error(r, setting, "host \"%s\" is also on line %u; merge the two", name,
			   first_labelled(&r->model->roster, name)->line);
	if (member(setting, "label") || member(setting, "match"))
		read_error(r, setting, "a host takes neither \"label\" nor \"match\"; its name and its ports imply them");
	if (ports && !value_count(ports))
		read_error(r, ports, "host \"%s\" has no port; give it one, or remove it", name);
	if (r->model->roster.acls.count + value_count(ports) > MAX_HOST_PORTS)
		read_error(r, setting, "the hosts have more than %d ports in all; allow a subnet instead",
			   MAX_HOST_PORTS);
	return r->errors->count == errors_before;
}

static void read_host(struct reader *r, const config_setting_t *setting, struct strings *names)
{
	const config_setting_t *ports = member(setting, "ports");
	size_t ports_before = r->model->roster.acls.count;
	struct attrs settings = {};
	const char *name;

	if (!value_group(r, setting, "a host", KEYS("name", "ports"), acl_attrs, &settings))
		return;
	check_groups_key(r, setting, &settings);
	name = value_text(r, value_required(r, setting, "a host", "name"));
	if (name && check_host(r, setting, name, names))
		for (unsigned int i = 0; i < value_count(ports) && !reader_gives_up(r); i++)
			read_port(r, value_item(ports, i), setting, name, &settings);
	if (r->model->roster.acls.count > ports_before)
		strings_add(names, name);
	attrs_free(&settings);
}

/* A group is its name, or has that and its members. */
static const config_setting_t *name_of_group(const config_setting_t *setting)
{
	return config_setting_is_group(setting) ? member(setting, "name") : setting;
}

static void read_group(struct reader *r, const config_setting_t *setting)
{
	const char *name = value_text(r, name_of_group(setting));
	struct target *roster = &r->model->roster;

	if (config_setting_is_group(setting)) {
		value_group(r, setting, "a group", KEYS("name", "hosts"), NULL, NULL);
		value_required(r, setting, "a group", "name");
	}
	if (!name)
		return;
	if (!group_name_is_valid(name))
		value_reject(r, name_of_group(setting), GROUP_NAME_EXPECTED);
	else if (group_find(roster, name))
		read_error(r, setting, "group \"%s\" is also on line %u; merge the two", name,
			   group_find(roster, name)->line);
	else if (roster->groups.count == MAX_GROUPS)
		read_error(r, setting, "the file has more than %d groups; merge some", MAX_GROUPS);
	else
		group_add(roster, name)->line = line_of(setting);
}

static void read_members(struct reader *r, const config_setting_t *setting)
{
	const config_setting_t *hosts = member(setting, "hosts"), *name = name_of_group(setting);
	const char *group = hosts && name ? config_setting_get_string(name) : NULL;

	if (!group_find(&r->model->roster, group))
		return;
	for (unsigned int i = 0; i < value_count(hosts) && !reader_gives_up(r); i++) {
		const struct acls *ports = read_host_name(r, value_item(hosts, i));
		bool fits = true;

		if (!ports || acl_in_group(ports->item[0], group))
			continue;
		vec_for_each(port, ports)
			fits &= acl_set_group(*port, group, true);
		if (!fits)
			read_error(r, hosts, "host \"%s\" is in more than %d groups; merge some",
				   host_name(ports), SRPT_MAX_LIST_ITEMS);
	}
}

static void index_members(struct reader *r)
{
	const struct target *roster = &r->model->roster;

	r->members = xzalloc(roster->groups.count * sizeof(*r->members));
	vec_for_each(port, &roster->acls) {
		struct strings names = {};

		acl_groups(port, &names);
		vec_for_each(name, &names) {
			const struct acl *group = group_find(roster, *name);

			if (group)
				*vec_push(&r->members[group - roster->groups.item]) = port;
		}
		strings_free(&names);
	}
}

void read_roster(struct reader *r, const config_setting_t *root)
{
	const config_setting_t *hosts = member(root, "hosts"), *groups = member(root, "groups");
	struct strings names = {};

	for (unsigned int i = 0; i < value_count(groups) && !reader_gives_up(r); i++)
		read_group(r, value_item(groups, i));
	for (unsigned int i = 0; i < value_count(hosts) && !reader_gives_up(r); i++)
		read_host(r, value_item(hosts, i), &names);
	strings_free(&names);
	host_index_make(&r->hosts, &r->model->roster);
	for (unsigned int i = 0; i < value_count(groups) && !reader_gives_up(r); i++)
		read_members(r, value_item(groups, i));
	index_members(r);
}

void free_roster_indexes(struct reader *r)
{
	for (size_t i = 0; i < r->model->roster.groups.count; i++)
		free(r->members[i].item);
	free(r->members);
	host_index_free(&r->hosts);
}

/* A mapping is a group, or just the target's number for the LUN. */
static void read_mapping(struct reader *r, const config_setting_t *setting, bool read_only,
			 const struct target *target, struct acl *acl)
{
	const config_setting_t *lun_setting = setting, *as = NULL;
	uint64_t lun, number;

	if (config_setting_is_group(setting)) {
		value_group(r, setting, "a mapping", KEYS("lun", "as", "read_only"), NULL, NULL);
		lun_setting = value_required(r, setting, "a mapping", "lun");
		as = member(setting, "as");
		read_only = value_bool(r, member(setting, "read_only"), read_only);
	}
	lun = value_number(r, lun_setting, MAX_LUN, NO_NUMBER);
	number = value_number(r, as, MAX_LUN, lun);
	if (lun == NO_NUMBER)
		return;
	if (!lun_find(target, lun))
		read_error(r, setting, "this target has no LUN %" PRIu64 "; add it to its luns",
			   lun);
	else if (!mapping_add(acl, number, lun, read_only))
		read_error(r, setting, "the host already has a LUN %" PRIu64 "; remove one",
			   number);
}

/* Without a list, the host sees every LUN. */
static void read_mappings(struct reader *r, const config_setting_t *group,
			  const struct target *target, struct acl *acl)
{
	const config_setting_t *luns = member(group, "luns");
	bool read_only = value_bool(r, member(group, "read_only"), false);

	acl->line = line_of(group);
	acl->all_luns = !luns;
	if (!luns && can_expand(r, group, target->luns.count))
		vec_for_each(lun, &target->luns)
			mapping_add(acl, lun->number, lun->number, read_only);
	for (unsigned int i = 0; i < value_count(luns) && !reader_gives_up(r); i++)
		read_mapping(r, value_item(luns, i), read_only, target, acl);
}

static void reject_twin(struct reader *r, const config_setting_t *setting, const struct acl *twin)
{
	read_error(r, setting, "this %s is also on line %u; merge the two", acl_kind(twin),
		   twin->line);
}

/* A port of a named host starts with that host's settings. */
static void read_port_acl(struct reader *r, const config_setting_t *setting, struct target *target)
{
	const struct acl *port = NULL;
	struct attrs attrs = {};
	struct acl *acl = NULL;
	struct host host;

	if (config_setting_is_group(setting))
		value_group(r, setting, "an ACL", KEYS("host", "group", "id", "luns", "read_only"),
			    acl_attrs, &attrs);
	check_groups_key(r, setting, &attrs);
	if (read_port_name(r, setting, "an ACL", &host)) {
		port = acl_find_host(&r->model->roster, &host);
		acl = acl_add_host(target, &host);
		if (!acl)
			reject_twin(r, setting, acl_find_host(target, &host));
	}
	if (acl && port) {
		acl_set(acl, "label", acl_label(port));
		attrs_copy_host_wide(&acl->attrs, &port->attrs);
		if (host.kind != HOST_SUBNET)
			acl_set(acl, "source", attrs_get(&port->attrs, "source"));
	}
	if (acl) {
		set_given(acl, setting, &attrs);
		read_mappings(r, setting, target, acl);
	}
	attrs_free(&attrs);
}

static void read_host_acls(struct reader *r, const config_setting_t *setting,
			   const struct acls *ports, struct target *target)
{
	struct acl luns = {};

	if (config_setting_is_group(setting))
		value_group(r, setting, "a named host's ACL", KEYS("host", "luns", "read_only"),
			    NULL, NULL);
	read_mappings(r, setting, target, &luns);
	vec_for_each(port, ports) {
		struct acl *acl = acl_find(target, (*port)->id);

		if (acl)
			reject_twin(r, setting, acl);
		if (acl || !can_expand(r, setting, ACL_COST + luns.mappings.count))
			break;
		acl = acl_admit(target, *port);
		acl->line = luns.line;
		acl->all_luns = luns.all_luns;
		vec_for_each(mapping, &luns.mappings)
			mapping_add(acl, mapping->number, mapping->lun, mapping->read_only);
	}
	free(luns.mappings.item);
}

/* Returns false if the port's host has another LUN at one of the group's numbers. */
static bool give_member(struct reader *r, const config_setting_t *setting, struct target *target,
			const struct acl *group, const struct acl *port)
{
	struct acl *acl = acl_find(target, port->id);

	if (!acl) {
		acl = acl_admit(target, port);
		acl->line = group->line;
		acl->by_group = true;
	}
	vec_for_each(mapping, &group->mappings) {
		if (mapping_inherit(acl, mapping))
			continue;
		read_error(r, setting, "host \"%s\" has another LUN %" PRIu64 " than group \"%s\", from line %u; renumber one with \"as\"",
			   acl_label(port), mapping->number, acl_label(group), acl->line);
		return false;
	}
	return true;
}

static void give_members(struct reader *r, const config_setting_t *setting, struct target *target,
			 const struct acl *group)
{
	const struct target *roster = &r->model->roster;
	const struct acls *members = &r->members[acl_find(roster, group->id) - roster->groups.item];
	const config_setting_t *except = member(setting, "except");
	__autofree bool *left_out = xzalloc(r->hosts.hosts.count * sizeof(*left_out));

	for (unsigned int i = 0; i < value_count(except) && !reader_gives_up(r); i++) {
		const struct acls *ports = read_host_name(r, value_item(except, i));

		if (ports)
			left_out[ports - r->hosts.hosts.item] = true;
	}
	if (!can_expand(r, setting, members->count * (ACL_COST + group->mappings.count)))
		return;
	vec_for_each(port, members)
		if (!left_out[host_index_find(&r->hosts, acl_label(*port)) - r->hosts.hosts.item] &&
		    !give_member(r, setting, target, group, *port))
			return;
}

static void read_group_acls(struct reader *r, const config_setting_t *setting,
			    struct target *target)
{
	bool is_name = !config_setting_is_group(setting);
	const char *name = value_text(r, is_name ? setting : member(setting, "group"));
	struct acl *group;

	if (!is_name)
		value_group(r, setting, "a group's ACL",
			    KEYS("group", "luns", "read_only", "except"), NULL, NULL);
	if (!name || !check_group_name(r, setting, name))
		return;
	if (group_find(target, name)) {
		reject_twin(r, setting, group_find(target, name));
		return;
	}
	group = group_add(target, name);
	read_mappings(r, setting, target, group);
	give_members(r, setting, target, group);
}

/* The text of an item of "acls", or of its key "host"; or NULL. */
static const char *word_of(const config_setting_t *setting)
{
	const config_setting_t *word = config_setting_is_group(setting) ? member(setting, "host") :
									  setting;

	return word ? config_setting_get_string(word) : NULL;
}

static bool names_group(const struct reader *r, const config_setting_t *setting)
{
	if (config_setting_is_group(setting))
		return member(setting, "group");
	return group_find(&r->model->roster, word_of(setting));
}

static void read_own_acls(struct reader *r, const config_setting_t *setting, struct target *target)
{
	const char *word = word_of(setting);
	const struct acls *ports = word ? host_index_find(&r->hosts, word) : NULL;
	__autofree char *hint = NULL;

	if (ports) {
		read_host_acls(r, setting, ports, target);
	} else if (group_find(&r->model->roster, word)) {
		read_error(r, setting, "\"%s\" is a group; write \"group\" in place of \"host\"",
			   word);
	} else if (word && !roster_is_empty(r->model) && host_name_is_valid(word)) {
		hint = suggest_name(r, word, true, true);
		read_error(r, setting, "no host or group is called \"%s\"; %s", word, hint);
	} else {
		read_port_acl(r, setting, target);
	}
}

/* Groups come last, since they add to what their members have by themselves. */
void read_acls(struct reader *r, const config_setting_t *list, struct target *target)
{
	for (unsigned int i = 0; i < value_count(list) && !reader_gives_up(r); i++)
		if (!names_group(r, value_item(list, i)))
			read_own_acls(r, value_item(list, i), target);
	for (unsigned int i = 0; i < value_count(list) && !reader_gives_up(r); i++)
		if (names_group(r, value_item(list, i)))
			read_group_acls(r, value_item(list, i), target);
}
