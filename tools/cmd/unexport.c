// SPDX-License-Identifier: GPL-2.0
/* The "unexport" verb, which undoes "export". */
#include "cmd/membership.h"
#include "cmd/newdisk.h"
#include "cmd/verbs.h"
#include "output.h"

static bool has_only(const struct acl *acl, const struct lun *lun)
{
	return acl->mappings.count == 1 && mapping_find_lun(acl, lun->number);
}

static void remove_lone_users(struct target *target, const struct lun *lun)
{
	/* On an open target, an empty ACL is what keeps its host from the rest. */
	if (target->luns.count > 1 && target_is_open(target))
		return;
	for (size_t i = target->groups.count; i--;)
		if (has_only(&target->groups.item[i], lun))
			acl_remove(target, &target->groups.item[i]);
	for (size_t i = target->acls.count; i--;)
		if (has_only(&target->acls.item[i], lun) &&
		    !giving_group(target, &target->acls.item[i], NULL))
			acl_remove(target, &target->acls.item[i]);
}

/* With @prune, hosts and a target go too if this disk was all that they had. */
static void unexport_from(struct model *model, struct target *target, const char *backstore,
			  bool prune)
{
	struct lun *lun = lun_find_backstore(target, backstore);

	if (!lun)
		return;
	for (; lun; lun = lun_find_backstore(target, backstore)) {
		if (prune)
			remove_lone_users(target, lun);
		lun_remove(target, lun);
	}
	if (prune && !target->luns.count && !target->acls.count && !target->groups.count)
		target_remove(model, target);
}

static void note_ramdisk(struct edit *edit)
{
	__autofree char *name = shell_word(arg_operand(edit->args, 0));

	print_line("The ramdisk keeps its data; 'srptctl backstore remove %s' frees it.", name);
}

/* Finds a disk by name or by path, even if that path no longer exists. */
static struct backstore *find_disk(const struct model *model, const char *word)
{
	struct backstore *b = backstore_find(model, word);

	if (!b)
		b = backstore_at(model, word);
	vec_for_each(other, &model->backstores)
		if (!b && str_eq(other->path, word))
			b = other;
	return b && (!b->dir || backstore_is_ours(b)) ? b : NULL;
}

static void note_forgotten(struct edit *edit)
{
	const struct backstore *b = find_disk(&edit->saved.kept, arg_operand(edit->args, 0));

	print_line("Disk %s was not running; the next save drops it.", b->name);
	saved_note_removal(&edit->saved, b->name);
}

static int unexport(struct edit *edit)
{
	const char *word = arg_operand(edit->args, 0);
	struct model *model = &edit->wanted;
	struct backstore *b = find_disk(model, word);
	/* A host that has no other disk now may be waiting for one that is saved. */
	bool prune = !saved_has_pending(&edit->saved);

	if (!b && find_disk(&edit->saved.kept, word)) {
		edit->done = note_forgotten;
		return EXIT_OK;
	}
	if (!b) {
		tell("\"%s\" is not exported; 'srptctl backstore list' shows what is", word);
		return EXIT_OK;
	}
	for (size_t i = model->targets.count; i--;)
		unexport_from(model, &model->targets.item[i], b->name, prune);
	if (b->type == BACKSTORE_RAMDISK)
		edit->done = note_ramdisk;
	else
		backstore_remove(model, b);
	return EXIT_OK;
}

static int run_unexport(const struct args *args)
{
	return edit_run(args, unexport, NULL);
}

const struct verb verb_unexport = {
	.name = "unexport",
	.operands = "DEVICE|FILE|NAME",
	.summary = "Stop serving a disk; its data stays",
	.options = edit_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_unexport,
};
