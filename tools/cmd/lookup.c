// SPDX-License-Identifier: GPL-2.0
/* Finds the targets, backstores, LUNs and hosts that the command line names. */
#include <inttypes.h>

#include "cmd/lookup.h"
#include "output.h"
#include "util/text.h"

/* Frees @choices. */
static int fail_unknown(const char *what, const char *word, struct strings *choices)
{
	__autofree char *hint = text_suggest(choices, word);

	strings_free(choices);
	return fail("%s \"%s\"; %s", what, word, hint);
}

static void find_by_id(const struct model *model, const char *word, struct targets *targets)
{
	const char *slash = strchrnul(word, '/');
	__autofree char *name = xstrndup(word, slash - word);
	__autofree char *id = target_id_parse(name);
	struct target *exact = id ? target_find(model, id, *slash ? slash + 1 : DEFAULT_TPG) : NULL;

	vec_for_each(target, &model->targets)
		if (exact ? target == exact : !*slash && str_eq(target->id, id))
			*vec_push(targets) = target;
}

int lookup_targets(const struct model *model, const char *word, struct targets *targets)
{
	size_t before = targets->count;
	struct strings choices = {};

	vec_for_each(target, &model->targets)
		if (str_eq(attrs_get(&target->attrs, "label"), word))
			*vec_push(targets) = target;
	if (targets->count == before)
		find_by_id(model, word, targets);
	if (targets->count > before + 1)
		return fail("several targets are called \"%s\"; give the ID and TPG, as in %s/%s",
			    word, targets->item[before]->id, targets->item[before]->tpg);
	if (targets->count == before && str_eq(word, "all"))
		vec_for_each(target, &model->targets)
			*vec_push(targets) = target;
	if (targets->count > before)
		return EXIT_OK;
	vec_for_each(target, &model->targets)
		*vec_push(&choices) = target_title(target);
	return fail_unknown("no target", word, &choices);
}

struct target_edit {
	int (*fn)(struct edit *edit, struct target *target);
	bool removes;
};

static int modify_targets(struct edit *edit)
{
	const struct target_edit *how = edit->context;
	struct targets targets = {};
	int status = lookup_targets(&edit->wanted, arg_operand(edit->args, 0), &targets);

	if (how->removes && !targets.count)
		return EXIT_OK;
	/* Backwards, so that removing one does not move those still to come. */
	for (size_t i = targets.count; !status && i--;)
		status = how->fn(edit, targets.item[i]);
	free(targets.item);
	return status;
}

int edit_targets(const struct args *args, int (*fn)(struct edit *edit, struct target *target))
{
	return edit_run(args, modify_targets, &(struct target_edit){ fn, false });
}

int prune_targets(const struct args *args, int (*fn)(struct edit *edit, struct target *target))
{
	return edit_run(args, modify_targets, &(struct target_edit){ fn, true });
}

struct backstore *lookup_backstore(const struct model *model, const char *name, bool any)
{
	struct backstore *backstore = backstore_find(model, name);
	struct strings choices = {};

	if (backstore && (any || backstore_is_ours(backstore)))
		return backstore;
	if (backstore) {
		fail("backstore \"%s\" is not ours, for no SRP target uses it; change it with targetcli",
		     name);
		return NULL;
	}
	vec_for_each(other, &model->backstores)
		if (any || backstore_is_ours(other))
			strings_add(&choices, other->name);
	fail_unknown("no backstore", name, &choices);
	return NULL;
}

static void fail_in_target(const struct target *target, const char *kind, const char *word,
			   struct strings *choices)
{
	__autofree char *title = target_title(target);
	__autofree char *what = xasprintf("target %s has no %s", title, kind);

	fail_unknown(what, word, choices);
}

struct lun *lookup_lun(const struct target *target, const char *word)
{
	struct strings choices = {};
	uint64_t number;
	struct lun *lun = str_to_u64(word, &number) ? lun_find(target, number) :
						      lun_find_backstore(target, word);

	if (lun)
		return lun;
	vec_for_each(other, &target->luns)
		*vec_push(&choices) = xasprintf("%" PRIu64 " (%s)", other->number,
						other->backstore);
	fail_in_target(target, "LUN", word, &choices);
	return NULL;
}

int lookup_acls(const struct target *target, const char *word, struct acls *acls)
{
	struct strings choices = {};
	struct acl *found = NULL;
	struct host host;

	if (find_labelled(target, word, acls))
		return EXIT_OK;
	if (group_find(target, word)) {
		*vec_push(acls) = group_find(target, word);
		find_members(target, word, acls);
		return EXIT_OK;
	}
	vec_for_each(acl, &target->acls)
		if (str_eq(acl->dir, word))
			found = acl;
	if (!found && host_parse(word, &host))
		found = acl_find_host(target, &host);
	if (!found && id_parse(word, &host.id))
		found = acl_find_host(target, &host);
	if (found && !id_is_group(found->id)) {
		*vec_push(acls) = found;
		return EXIT_OK;
	}
	group_and_acl_for_each(acl, target) {
		__autofree char *title = acl_title(acl);

		if (!strings_has(&choices, title))
			strings_add(&choices, title);
	}
	fail_in_target(target, "host", word, &choices);
	return EXIT_FAILED;
}

static int fail_pending(const char *kind, const char *name)
{
	return fail("%s %s is saved but not running; run 'srptctl apply' first", kind, name);
}

int lookup_host(struct edit *edit, const char *name)
{
	struct strings choices = {};
	struct host port;

	if (has_host(&edit->wanted, name))
		return EXIT_OK;
	if (host_parse(name, &port))
		return usage_error(edit->args, "%s is a port; give its host's name, which 'srptctl host list' shows and 'srptctl host add' makes",
				   name);
	if (has_host(edit_whole(edit), name))
		return fail_pending("host", name);
	for (size_t i = 0; i <= edit->wanted.targets.count; i++) {
		const struct target *target = i ? &edit->wanted.targets.item[i - 1] :
						  &edit->wanted.roster;

		vec_for_each(acl, &target->acls)
			if (acl_label(acl) && !strings_has(&choices, acl_label(acl)))
				strings_add(&choices, acl_label(acl));
	}
	return fail_unknown("no host", name, &choices);
}

int lookup_group(struct edit *edit, const char *name)
{
	struct strings choices = {};

	if (group_find(&edit->wanted.roster, name))
		return EXIT_OK;
	if (group_find(&edit_whole(edit)->roster, name))
		return fail_pending("group", name);
	vec_for_each(group, &edit->wanted.roster.groups)
		strings_add(&choices, acl_label(group));
	return fail_unknown("no group", name, &choices);
}

int declare_host(struct edit *edit, const char *name)
{
	if (!host_name_is_valid(name) || group_find(&edit->wanted.roster, name))
		return fail("the label \"%s\" could be taken for a port or a group; first give the host another with 'srptctl host set HOST name=NAME'",
			    name);
	roster_adopt(&edit->wanted, name);
	if (!first_labelled(&edit->wanted.roster, name))
		return fail("the ports that have the label \"%s\" belong to other hosts; see 'srptctl host list'",
			    name);
	return EXIT_OK;
}

int parse_number(const struct args *args, const char *what, const char *text, uint64_t max,
		 uint64_t *value)
{
	if (str_to_u64(text, value) && *value <= max)
		return EXIT_OK;
	return usage_error(args, "%s: \"%s\" is not a number from 0 to %" PRIu64, what, text, max);
}

static int set_attr(const struct args *args, const struct attr_def *def, const char *text,
		    struct attrs *attrs)
{
	__autofree char *expected = NULL;
	__autofree char *value = *text ? attr_parse(def, text, &expected) : NULL;

	if (expected)
		return usage_error(args, "%s: \"%s\" is not valid; expected %s", def->key, text,
				   expected);
	attrs_set(attrs, def, value);
	return EXIT_OK;
}

int parse_setting(const struct args *args, const char *setting, const struct attr_def *table,
		  const char *const *other_keys, struct attrs *attrs)
{
	const char *equals = strchrnul(setting, '=');
	__autofree char *key = xstrndup(setting, equals - setting);
	const struct attr_def *def = attr_find(table, key);
	__autofree char *hint = NULL;

	if (!*equals)
		return usage_error(args, "\"%s\" is not of the form KEY=VALUE", setting);
	if (def)
		return set_attr(args, def, equals + 1, attrs);
	hint = attr_suggest(table, other_keys, key);
	return usage_error(args, "no setting \"%s\"; %s", key, hint);
}

int parse_settings(const struct args *args, size_t first, const struct attr_def *table,
		   struct attrs *attrs)
{
	int status = EXIT_OK;

	for (size_t i = first; !status && i < args->operands.count; i++)
		status = parse_setting(args, arg_operand(args, i), table, NULL, attrs);
	return status;
}
