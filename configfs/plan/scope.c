// SPDX-License-Identifier: GPL-2.0
/* Checks that a wanted model asks only for what its owner may change. */
#include "model/resource.h"
#include "model/sharing.h"
#include "plan/scope.h"
#include "util/sys.h"

#define USE_A_RESOURCE \
	"needs a resource: put it in " RESOURCE_FILES "/NAME.conf, and run 'srptctl resource start NAME'"

static bool has_lun(const struct model *model, const struct backstore *b)
{
	vec_for_each(target, &model->targets)
		if (lun_find_backstore(target, b->name))
			return true;
	return false;
}

static void check_backstore(const struct model *wanted, const struct model *live,
			    const struct backstore *b, const char *resource, struct strings *errors)
{
	const struct backstore *running = backstore_find(live, b->name);

	/* A verb's model has a copy of every backstore, which does no harm while it is unused. */
	if (running && !backstore_is_in(running, resource)) {
		if (!b->dir || has_lun(wanted, b))
			model_error(wanted, b->line, errors,
				    "a backstore \"%s\" is running already, %s; use another name or disk",
				    b->name, *resource ? "outside this resource" : "in a resource");
	} else if (!*resource && sharing_has_gate(b)) {
		model_error(wanted, b->line, errors,
			    "backstore \"%s\": sharing \"%s\" " USE_A_RESOURCE, b->name,
			    sharing_of(b));
	}
}

static void check_target(const struct model *wanted, const struct model *live,
			 const struct target *target, const char *resource, struct strings *errors)
{
	const struct target *running = target_find(live, target->id, target->tpg);
	__autofree char *owner = NULL;

	if (!running)
		owner = sys_read(FABRIC_DIR "/%s/%s/attrib/resource", target->id, target->tpg);
	if (owner && !str_eq(owner, "none"))
		model_error(wanted, target->line, errors,
			    "target %s belongs to the resource %s; change that one's file",
			    target->id, owner);
	else if (!running && *resource && sys_exists(FABRIC_DIR "/%s/%s", target->id, target->tpg))
		model_error(wanted, target->line, errors,
			    "target %s is running already, outside this resource; remove it with 'srptctl target remove'",
			    target->id);
	else if (!*resource && attrs_get(&target->attrs, "resource"))
		model_error(wanted, target->line, errors, "such a target " USE_A_RESOURCE);
	else if (running && *resource && running->luns.count &&
		 !str_eq(attrs_get(&running->attrs, "port_number"),
			 attrs_get(&target->attrs, "port_number")))
		model_error(wanted, target->line, errors,
			    "a running target's port_number cannot change; stop the resource first");
}

int scope_check(const struct model *wanted, const struct model *live, const char *resource,
		struct strings *errors)
{
	size_t errors_before = errors->count;

	if (!*resource && resource_keys_are_used(wanted))
		return model_error(wanted, wanted->cluster_line, errors,
				   "a file with \"cluster\" or \"node\" " USE_A_RESOURCE);
	if (*resource && wanted->rdma_cm_port)
		return model_error(wanted, 0, errors,
				   "rdma_cm_port is for the whole machine; give the resource's targets portals");
	vec_for_each(b, &wanted->backstores)
		check_backstore(wanted, live, b, resource, errors);
	vec_for_each(target, &wanted->targets)
		check_target(wanted, live, target, resource, errors);
	return errors->count > errors_before ? -1 : 0;
}
