// SPDX-License-Identifier: GPL-2.0
/* Reads the fabric's part of configfs. */
#include <dirent.h>
#include <errno.h>

#include "file/file.h"
#include "kernel/driver.h"
#include "kernel/tree.h"
#include "kernel/tree_reader.h"
#include "model/resource.h"
#include "model/roster.h"
#include "model/scratch.h"
#include "util/sys.h"

bool tree_includes(const struct tree_reader *r, const char *name)
{
	return r->only ? strings_has(r->only, name) : !is_scratch_folder(name);
}

static const char *scope;

void tree_set_scope(const char *resource)
{
	scope = resource;
}

const char *tree_scope(void)
{
	return scope;
}

char *tree_file(struct tree_reader *r, const char *dir, const char *file)
{
	char *text = sys_read("%s/%s", dir, file);

	if (!text && errno != ENOENT && errno != ENODEV)
		error_add(r->errors, "cannot read %s/%s: %s", dir, file, strerror(errno));
	return text;
}

void tree_list(struct tree_reader *r, struct strings *names, int type, const char *fmt, ...)
{
	__autofree char *dir = NULL;
	va_list ap;
	int err;

	va_start(ap, fmt);
	dir = xvasprintf(fmt, ap);
	va_end(ap);
	err = sys_list(names, type, "%s", dir);
	if (err && err != -ENOENT)
		error_add(r->errors, "cannot list %s: %s", dir, strerror(-err));
}

void tree_attrs(struct tree_reader *r, const char *dir, const struct attr_def *table,
		struct attrs *attrs)
{
	attr_for_each(def, table) {
		__autofree char *value = NULL;
		__autofree char *text = NULL;

		if (def->flags & (ATTR_NOTED | ATTR_LIMIT))
			continue;
		text = tree_file(r, dir, def->file);
		value = text ? attr_from_kernel(def, text) : NULL;
		attrs_set(attrs, def, value);
	}
}

/* Returns the text of the one link in @dir, and its name in @name. */
static char *read_link(struct tree_reader *r, const char *dir, char **name)
{
	struct strings links = {};
	char *text = NULL;

	tree_list(r, &links, DT_LNK, "%s", dir);
	if (links.count) {
		text = sys_readlink("%s/%s", dir, links.item[0]);
		str_set(name, links.item[0]);
	}
	strings_free(&links);
	return text;
}

/* LIO reads the number in lun_N as C does, so lun_010 is 8. */
static uint64_t lun_number(const char *name)
{
	const char *digits = str_after(name, "lun_");

	return digits ? strtoull(digits, NULL, 0) : NO_NUMBER;
}

static void read_lun(struct tree_reader *r, const char *tpg_dir, const char *name,
		     struct target *target)
{
	__autofree char *dir = xasprintf("%s/lun/%s", tpg_dir, name);
	struct lun *lun = lun_add(target, lun_number(name));
	__autofree char *link = lun ? read_link(r, dir, &lun->link) : NULL;
	struct backstore *backstore = link ? tree_linked_backstore(r->model, link) : NULL;
	__autofree char *info = NULL;
	const char *group;

	if (lun)
		lun->dir = xstrdup(name);
	if (!backstore)
		return;
	backstore->exported = true;
	lun->backstore = xstrdup(backstore->name);
	if (backstore->groups.count == 1)
		return;
	info = tree_file(r, dir, "alua_tg_pt_gp");
	group = info ? str_after(info, "TG Port Alias: ") : NULL;
	if (group && !str_after(group, DEFAULT_ALUA_GROUP "\n"))
		lun->alua_group = xstrndup(group, strcspn(group, "\n"));
}

static void read_mapping(struct tree_reader *r, const char *acl_dir, const char *name,
			 struct acl *acl)
{
	__autofree char *dir = xasprintf("%s/%s", acl_dir, name);
	__autofree char *protect = tree_file(r, dir, "write_protect");
	struct mapping *mapping = mapping_add(acl, lun_number(name), NO_NUMBER,
					      str_eq(protect, "1"));
	__autofree char *link = mapping ? read_link(r, dir, &mapping->link) : NULL;

	if (mapping)
		mapping->dir = xstrdup(name);
	if (link)
		mapping->lun = lun_number(basename(link));
}

/*
 * An ACL whose folder is named by the peer's GUID or address is modelled as an ACL
 * with a port ID for a name and match=source. That means the same, and targetcli
 * can list it.
 */
static struct acl *add_acl(struct target *target, const char *name, char **source)
{
	struct host host = { .kind = HOST_PORT_ID };
	struct srpt_port_id id;
	struct srpt_source peer;
	struct acl *acl;

	if (srpt_port_id_name_parse(name, &id)) {
		host.id = (struct id128){ id.ext, id.guid };
	} else if (srpt_peer_name_parse(name, &peer)) {
		host.id = peer.is_guid ? (struct id128){ 0, peer.guid } : id_from_addr(&peer.addr);
		*source = source_format(&peer);
	} else {
		return NULL;
	}
	while (!(acl = acl_add_host(target, &host)) && *source)
		host.id.high++;
	return acl;
}

static void read_acl(struct tree_reader *r, const char *tpg_dir, const char *name,
		     struct target *target)
{
	__autofree char *dir = xasprintf("%s/acls/%s", tpg_dir, name);
	__autofree char *source = NULL;
	struct acl *acl = add_acl(target, name, &source);
	struct strings names = {};

	if (!acl) {
		error_add(r->errors, "%s is no port ID, GUID or address, or repeats one; remove it",
			  dir);
		return;
	}
	acl->dir = xstrdup(name);
	tree_attrs(r, dir, acl_attrs, &acl->attrs);
	if (source) {
		attrs_set(&acl->attrs, attr_find(acl_attrs, "match"), "source");
		attrs_set(&acl->attrs, attr_find(acl_attrs, "source"), source);
	}
	tree_list(r, &names, DT_DIR, "%s", dir);
	vec_for_each(entry, &names)
		if (lun_number(*entry) != NO_NUMBER)
			read_mapping(r, dir, *entry, acl);
	strings_free(&names);
}

static void read_resized(struct tree_reader *r, const char *tpg_dir, struct target *target)
{
	__autofree char *text = tree_file(r, tpg_dir, "resized_luns");
	struct strings numbers = {};

	target->lists_resized = text;
	strings_split(&numbers, text ?: "", "\n");
	vec_for_each(number, &numbers) {
		struct lun *lun = lun_find(target, strtoull(*number, NULL, 10));

		if (lun)
			lun->resized = true;
	}
	strings_free(&numbers);
}

static void read_tpg(struct tree_reader *r, struct target *target)
{
	__autofree char *dir = xasprintf(FABRIC_DIR "/%s", target->dir);
	__autofree char *enable = tree_file(r, dir, "enable");
	__autofree char *login_info = tree_file(r, dir, "login_info");
	struct strings names = {};

	target->enabled = str_eq(enable, "1");
	target->state = tree_file(r, dir, "state");
	strings_split(&target->login_info, login_info ? login_info : "", "\n");
	tree_attrs(r, dir, target_attrs, &target->attrs);
	tree_list(r, &names, DT_DIR, "%s/lun", dir);
	vec_for_each(name, &names)
		read_lun(r, dir, *name, target);
	strings_free(&names);
	read_resized(r, dir, target);
	tree_list(r, &names, DT_DIR, "%s/acls", dir);
	vec_for_each(name, &names)
		read_acl(r, dir, *name, target);
	strings_free(&names);
}

/*
 * One port may have folders under several spellings of its name. The model has one
 * ID for them all, so their TPGs get different numbers.
 */
static struct target *add_target(struct model *model, const char *id, const char *name,
				 const char *tpg)
{
	struct target *target = target_add(model, id, tpg);

	for (unsigned int tag = 2; !target; tag++) {
		__autofree char *other = xasprintf("tpgt_%u", tag);

		target = target_add(model, id, other);
	}
	target->dir = xasprintf("%s/%s", name, tpg);
	return target;
}

static bool is_tpg(const char *name)
{
	return !str_eq(name, "fabric_statistics") && !str_eq(name, "param");
}

static void read_target(struct tree_reader *r, const char *name)
{
	__autofree char *id = target_id_parse(name);
	struct strings tpgs = {};
	bool empty = true;

	if (!id) {
		error_add(r->errors, FABRIC_DIR "/%s is no target ID, GID or GUID; remove it",
			  name);
		return;
	}
	tree_list(r, &tpgs, DT_DIR, FABRIC_DIR "/%s", name);
	vec_for_each(tpg, &tpgs) {
		if (is_tpg(*tpg)) {
			read_tpg(r, add_target(r->model, id, name, *tpg));
			empty = false;
		}
	}
	if (empty && !target_find(r->model, id, ""))
		add_target(r->model, id, name, "");
	strings_free(&tpgs);
}

static void read_fabric(struct tree_reader *r)
{
	__autofree char *port = tree_file(r, FABRIC_DIR, "discovery_auth/rdma_cm_port");
	struct strings names = {};

	if (port && !r->only)
		str_to_u64(port, &r->model->rdma_cm_port);
	tree_list(r, &names, DT_DIR, FABRIC_DIR);
	vec_for_each(name, &names)
		if (!str_eq(*name, "discovery_auth") && tree_includes(r, *name))
			read_target(r, *name);
	strings_free(&names);
}

/* Another fabric's LUNs lie at FABRIC/TARGET/TPG/lun/LUN, as ours do. */
static void note_other_users(struct tree_reader *r, const char *fabric, const char *tpg_dir)
{
	struct strings luns = {};

	tree_list(r, &luns, DT_DIR, "%s/lun", tpg_dir);
	vec_for_each(lun, &luns) {
		__autofree char *dir = xasprintf("%s/lun/%s", tpg_dir, *lun);
		__autofree char *name = NULL;
		__autofree char *link = read_link(r, dir, &name);
		struct backstore *backstore = link ? tree_linked_backstore(r->model, link) : NULL;

		if (backstore)
			str_set(&backstore->other_fabric, fabric);
	}
	strings_free(&luns);
}

static void read_other_fabric(struct tree_reader *r, const char *fabric)
{
	struct strings targets = {}, tpgs = {};

	tree_list(r, &targets, DT_DIR, LIO_DIR "/%s", fabric);
	vec_for_each(target, &targets) {
		tree_list(r, &tpgs, DT_DIR, LIO_DIR "/%s/%s", fabric, *target);
		vec_for_each(tpg, &tpgs) {
			__autofree char *dir = xasprintf(LIO_DIR "/%s/%s/%s", fabric, *target,
							 *tpg);

			note_other_users(r, fabric, dir);
		}
		strings_free(&tpgs);
	}
	strings_free(&targets);
}

static void read_stored_roster(struct tree_reader *r)
{
	__autofree char *text = tree_file(r, RUN_DIR, basename(ROSTER_FILE));
	struct model stored;

	if (!text)
		return;
	if (file_parse(&stored, ROSTER_FILE, text, strlen(text), r->errors))
		error_add(r->errors, "remove " ROSTER_FILE "; that forgets only hosts and groups that are neither saved nor on a target");
	r->model->stored_roster = file_format_roster(&stored);
	r->model->roster = stored.roster;
	stored.roster = (struct target){};
	model_free(&stored);
}

static int read_tree(struct model *model, bool brief, struct strings *errors)
{
	struct tree_reader reader = { model, errors, brief, NULL };
	size_t errors_before = errors->count;
	struct strings fabrics = {};

	*model = (struct model){ .registered = sys_exists(FABRIC_DIR) };
	model->driver = driver_identify(&model->driver_version);
	tree_read_backstores(&reader);
	read_fabric(&reader);
	if (scope)
		resource_narrow(model, scope);
	read_stored_roster(&reader);
	roster_settle(model);
	tree_list(&reader, &fabrics, DT_DIR, LIO_DIR);
	vec_for_each(fabric, &fabrics)
		if (!str_eq(*fabric, "core") && !str_eq(*fabric, "srpt"))
			read_other_fabric(&reader, *fabric);
	strings_free(&fabrics);
	return errors->count > errors_before ? -1 : 0;
}

int tree_read(struct model *model, struct strings *errors)
{
	return read_tree(model, false, errors);
}

int tree_read_brief(struct model *model, struct strings *errors)
{
	return read_tree(model, true, errors);
}

int tree_read_folders(struct model *model, const struct strings *names, struct strings *errors)
{
	struct tree_reader reader = { model, errors, true, names };
	size_t errors_before = errors->count;

	*model = (struct model){};
	tree_read_backstores(&reader);
	read_fabric(&reader);
	return errors->count > errors_before ? -1 : 0;
}

static void drop_unfinished(struct target *target)
{
	struct mapping *mapping;
	struct lun *lun;

	while ((lun = lun_find_backstore(target, NULL)))
		lun_remove(target, lun);
	for (size_t i = target->groups.count; i--;)
		if (!group_is_whole(&target->groups.item[i]))
			acl_remove(target, &target->groups.item[i]);
	group_and_acl_for_each(acl, target)
		while ((mapping = mapping_find_lun(acl, NO_NUMBER)))
			mapping_remove(acl, mapping);
}

void tree_copy_finished(struct model *copy, const struct model *live)
{
	model_copy(copy, live);
	for (size_t i = copy->targets.count; i--;) {
		drop_unfinished(&copy->targets.item[i]);
		if (!*copy->targets.item[i].tpg)
			target_remove(copy, &copy->targets.item[i]);
	}
	for (size_t i = copy->backstores.count; i--;) {
		struct backstore *backstore = &copy->backstores.item[i];

		if (!backstore_is_ours(backstore))
			continue;
		for (size_t j = backstore->groups.count; j--;)
			if (backstore->groups.item[j].id == NO_NUMBER)
				alua_remove(copy, backstore, &backstore->groups.item[j]);
		if (backstore->incomplete)
			backstore_remove(copy, backstore);
	}
}

void tree_copy_plain(struct model *plain, const struct model *live)
{
	const char *earlier = scope;
	struct strings errors = {};
	struct model narrow;

	model_copy(plain, live);
	resource_narrow(plain, NO_RESOURCE);
	if (plain->targets.count == live->targets.count)
		return;
	/* The roster has taken in the resources' hosts and groups too. */
	scope = NO_RESOURCE;
	if (!tree_read(&narrow, &errors)) {
		model_free(plain);
		tree_copy_finished(plain, &narrow);
	}
	scope = earlier;
	model_free(&narrow);
	strings_free(&errors);
}
