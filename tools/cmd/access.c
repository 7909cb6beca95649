// SPDX-License-Identifier: GPL-2.0
/* Makes ACLs and mappings for the verbs, without giving a host more than was meant. */
#include <inttypes.h>

#include "cmd/access.h"
#include "cmd/membership.h"
#include "cmd/show.h"
#include "plan/numbers.h"
#include "util/text.h"

/* Makes the ACLs that a label has in the roster, on other targets, or only in the saved file. */
static void copy_labelled(struct edit *edit, struct target *target, const char *label)
{
	const struct model *whole = edit_whole(edit);
	const struct target *own = target_find(whole, target->id, target->tpg);
	struct acls acls = {};

	if (own)
		find_labelled(own, label, &acls);
	if (!acls.count)
		find_labelled(&whole->roster, label, &acls);
	if (!acls.count)
		vec_for_each(other, &whole->targets)
			find_labelled(other, label, &acls);
	vec_for_each(acl, &acls)
		acl_admit(target, *acl);
	free(acls.item);
}

static int allow_port(struct edit *edit, struct target *target, const struct host *host,
		      struct acl **acl)
{
	const struct target *saved = target_find(&edit->saved.kept, target->id, target->tpg);
	const struct acl *saved_acl = saved ? acl_find_host(saved, host) : NULL;
	const struct acl *known = saved_acl ?: acl_find_host(&edit_whole(edit)->roster, host);
	__autofree char *text = host_format(host);
	struct host existing;

	*acl = acl_add_host(target, host);
	/* An ACL that is saved but not running, or a named host's port, keeps its settings. */
	if (*acl && known) {
		attrs_free(&(*acl)->attrs);
		attrs_copy(&(*acl)->attrs, &known->attrs);
	}
	*acl = acl_find_host(target, host);
	/* A GUID's ACL also admits the port ID that shares its name, but not the reverse. */
	if (!acl_to_host(*acl, &existing) ||
	    (existing.kind != host->kind &&
	     (existing.kind != HOST_GUID || host->kind != HOST_PORT_ID)))
		return fail("the ACL for %s would be named %s, like one that means something else; change that one's \"match\" with 'srptctl acl set', or remove it",
			    text, (*acl)->id);
	return EXIT_OK;
}

/* The roster's hosts and groups change only through their own verbs, which see every target. */
static int check_relabelling(struct edit *edit, const struct acl *acl, const char *old_label)
{
	const struct target *roster = &edit_whole(edit)->roster;
	const struct acl *port = acl_find(roster, acl->id);
	__autofree char *text = acl_host_text(acl);
	const char *label = acl_label(acl);

	if (str_eq(label, old_label) || (port && str_eq(label, acl_label(port))))
		return EXIT_OK;
	if (port)
		return fail("%s is a port of host %s; use that name, or change it with 'srptctl host set'",
			    text, acl_label(port));
	if (group_find(roster, label))
		return fail("\"%s\" is a group; choose another label", label);
	if (first_labelled(roster, label))
		return fail("%s is not a port of host %s; 'srptctl host add' gives it one more",
			    text, label);
	return EXIT_OK;
}

static void share_settings(struct edit *edit, struct acl *acl, const struct attrs *before)
{
	bool joins = !str_eq(acl_label(acl), attrs_get(before, "label"));
	struct acls host = {};

	find_host(&edit->wanted, acl_label(acl), &host);
	vec_for_each(other, &host) {
		if (*other == acl)
			continue;
		if (joins)
			attrs_copy_host_wide(&acl->attrs, &(*other)->attrs);
		attr_for_each(def, acl_attrs) {
			const char *value = attrs_get(&acl->attrs, def->key);

			if (attr_is_host_wide(def) && !str_eq(value, attrs_get(before, def->key)))
				attrs_set(&(*other)->attrs, def, value);
		}
	}
	free(host.item);
}

int set_on_acl(struct edit *edit, struct acl *acl, const char *setting)
{
	struct attrs before;
	int status;

	if (id_is_group(acl->id))
		return fail("a group has no settings; give them to its hosts with 'srptctl host set'");
	if (str_after(setting, "groups="))
		return usage_error(edit->args, GROUPS_HAVE_VERBS);
	attrs_copy(&before, &acl->attrs);
	status = parse_setting(edit->args, setting, acl_attrs, NULL, &acl->attrs) ?:
		 check_relabelling(edit, acl, attrs_get(&before, "label"));
	if (!status)
		share_settings(edit, acl, &before);
	attrs_free(&before);
	return status;
}

static int allow_by_name(struct edit *edit, struct target *target, const char *word,
			 struct acls *acls)
{
	const struct model *whole = edit_whole(edit);

	if (!has_host(whole, word) && group_find(&whole->roster, word))
		return lookup_group(edit, word) ?: group_allow(edit, target, word, acls);
	copy_labelled(edit, target, word);
	if (find_labelled(target, word, acls))
		return EXIT_OK;
	return usage_error(edit->args, "\"%s\" is no host; expected a host's or a group's name, %s",
			   word, HOST_EXPECTED);
}

int allow_host(struct edit *edit, struct target *target, const char *word, struct acls *acls)
{
	const char *equals = strrchr(word, '=');
	__autofree char *setting = xasprintf("label=%.*s", equals ? (int)(equals - word) : 0, word);
	__autofree char *text = text_trim(equals ? equals + 1 : word);
	struct host host;
	struct acl *acl;
	int status;

	if (!host_parse(text, &host))
		return allow_by_name(edit, target, word, acls);
	status = allow_port(edit, target, &host, &acl);
	if (!status && equals)
		status = set_on_acl(edit, acl, setting);
	if (!status && !(equals && find_labelled(target, attrs_get(&acl->attrs, "label"), acls)))
		*vec_push(acls) = acl;
	return status;
}

void warn_if_shared(const char *word)
{
	const char *equals = strrchr(word, '=');
	const char *text = equals ? equals + 1 : word;
	struct host host;

	if (host_parse(text, &host) && host.kind == HOST_SUBNET && host.subnet.prefix_len < 128)
		warning("the hosts in %s share one ACL, so their reservation commands are refused; in a cluster, allow each by its address",
			text);
}

bool take_lun(struct acl *acl, const struct lun *lun)
{
	size_t before = acl->mappings.count;
	struct mapping *mapping;

	while ((mapping = mapping_find_lun(acl, lun->number)))
		mapping_remove(acl, mapping);
	return acl->mappings.count < before;
}

bool is_reader(const struct model *model, const struct acl *acl, const char *backstore)
{
	const char *label = acl_label(acl);

	vec_for_each(target, &model->targets) {
		const struct lun *lun = lun_find_backstore(target, backstore);

		if (!lun)
			continue;
		group_and_acl_for_each(other, target) {
			const struct mapping *mapping = NULL;

			if (str_eq(other->id, acl->id) ||
			    (label && str_eq(acl_label(other), label)))
				mapping = mapping_find_lun(other, lun->number);
			if (mapping && mapping->read_only)
				return true;
		}
	}
	return false;
}

bool all_have_lun(const struct args *args, const struct acls *acls, const struct lun *lun)
{
	vec_for_each(acl, acls) {
		const struct mapping *mapping = mapping_find_lun(*acl, lun->number);

		if (!mapping || (arg_flag(args, "read-only") && !mapping->read_only))
			return false;
	}
	return true;
}

static bool choose_read_only(struct edit *edit, const struct acl *acl, const struct lun *lun)
{
	const struct mapping *mapping = mapping_find_lun(acl, lun->number);

	if (arg_flag(edit->args, "read-only") || arg_flag(edit->args, "writable"))
		return arg_flag(edit->args, "read-only");
	return mapping ? mapping->read_only : is_reader(edit_whole(edit), acl, lun->backstore);
}

int give_lun(struct edit *edit, const struct target *target, const struct acls *acls,
	     const struct lun *lun, uint64_t number)
{
	bool chosen = number == NO_NUMBER, group_reads = false;

	if (arg_flag(edit->args, "read-only") && arg_flag(edit->args, "writable"))
		return usage_error(edit->args, "--read-only and --writable contradict each other");
	if (chosen)
		number = history_host_number(&edit->history, target, acls->item, acls->count, lun,
					     backstore_find(&edit->wanted, lun->backstore));
	if (number == NO_NUMBER)
		return fail(NO_NUMBER_LEFT);
	vec_for_each(acl, acls) {
		struct mapping *mapping = mapping_find_lun(*acl, lun->number);
		bool read_only = choose_read_only(edit, *acl, lun) || (group_reads && !mapping);

		group_reads |= read_only && id_is_group((*acl)->id);
		if (mapping && chosen) {
			mapping->read_only = read_only;
			continue;
		}
		take_lun(*acl, lun);
		if (!mapping_add(*acl, number, lun->number, read_only))
			return fail("the host has another disk as LUN %" PRIu64 "; choose another number",
				    number);
	}
	return EXIT_OK;
}

int check_not_open(const struct edit *edit, const struct target *target)
{
	__autofree char *title = target_title(target);

	if (!target_is_open(target) || arg_flag(edit->args, "force"))
		return EXIT_OK;
	return fail("target %s has generate_node_acls set, so every host without an ACL would get this disk too; use another target, or add --force",
		    title);
}

bool everyone_has(const struct model *model, const struct target *target,
		  const struct acl *newcomer, const struct lun *lun, bool writable)
{
	/* Nobody can write to a read-only device. */
	writable &= !backstore_find(model, lun->backstore)->read_only;
	/* The setting is stored only when it is off. */
	if (writable && target_is_open(target) &&
	    !attrs_get(&target->attrs, "demo_mode_write_protect"))
		return false;
	group_and_acl_for_each(acl, target) {
		const struct mapping *mapping = mapping_find_lun(acl, lun->number);

		if (!(newcomer && str_eq(acl->id, newcomer->id)) &&
		    (!mapping || (writable && mapping->read_only)))
			return false;
	}
	return true;
}

bool everyone_has_all(const struct model *model, const struct target *target,
		      const struct acl *newcomer, bool writable)
{
	vec_for_each(lun, &target->luns)
		if (lun->backstore && !everyone_has(model, target, newcomer, lun, writable))
			return false;
	return true;
}

char *lun_operand(const struct lun *lun)
{
	uint64_t number;

	if (*lun->backstore == '-' || str_to_u64(lun->backstore, &number))
		return xasprintf("%" PRIu64, lun->number);
	return shell_word(lun->backstore);
}

void list_access(const struct target *target)
{
	struct strings lines = {};

	group_and_acl_for_each(acl, target) {
		__autofree char *host = acl_title(acl);
		__autofree char *luns = show_mappings(target, acl);
		__autofree char *line = xasprintf("%s %s has %s", acl_kind(acl), host,
						  luns ?: "nothing");

		if (!strings_has(&lines, line))
			strings_add(&lines, line);
	}
	if (target_is_open(target))
		strings_add(&lines, attrs_get(&target->attrs, "demo_mode_write_protect") ?
			    "any other host has every LUN" : "any other host may read every LUN");
	fail_with(&lines);
}
