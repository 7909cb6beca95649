// SPDX-License-Identifier: GPL-2.0
/*
 * A plan has three parts.  First it frees the names, numbers and devices that
 * are needed again.  Then it builds.  Only then does it remove the rest, because
 * a rollback can bring back an ACL or a ramdisk, but not its sessions or data.
 */
#include <inttypes.h>

#include "plan/planner.h"
#include "util/sys.h"

void plan_change(struct planner *p, enum action kind, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	*vec_push(&p->plan->changes) = (struct change){ kind, xvasprintf(fmt, ap),
							xstrdup(p->disk) };
	va_end(ap);
}

struct step *plan_step(struct planner *p, enum step_op op, const char *value, const char *fmt, ...)
{
	struct step *step = vec_push(&p->plan->steps);
	va_list ap;

	step->op = op;
	step->value = xstrdup(value);
	step->change = p->plan->changes.count - 1;
	va_start(ap, fmt);
	step->path = xvasprintf(fmt, ap);
	va_end(ap);
	return step;
}

void plan_attr(struct planner *p, const char *title, const char *dir, const struct attr_def *def,
	       const char *value)
{
	__autofree char *text = attr_to_kernel(def, value);

	if (title)
		plan_change(p, ACTION_CHANGE, "%s: %s = %s", title, def->key, value);
	if (def->flags & ATTR_LIMIT)
		plan_step(p, STEP_LIMIT, NULL, "%s", dir)->value =
			xasprintf("%s=%s", def->key, value);
	else
		plan_step(p, STEP_WRITE, text, "%s/%s", dir, def->file);
}

void plan_attrs(struct planner *p, const char *title, const char *dir,
		const struct attr_def *table, const struct attrs *from, const struct attrs *to)
{
	attr_for_each(def, table)
		if (!str_eq(attrs_value(from, def), attrs_value(to, def)))
			plan_attr(p, title, dir, def, attrs_value(to, def));
}

static void plan_rdma_cm_port(struct planner *p)
{
	__autofree char *port = xasprintf("%" PRIu64, p->to->rdma_cm_port);

	if (p->from->rdma_cm_port == p->to->rdma_cm_port)
		return;
	plan_change(p, ACTION_CHANGE, "rdma_cm_port = %s", port);
	plan_step(p, STEP_WRITE, port, FABRIC_DIR "/discovery_auth/rdma_cm_port");
	vec_for_each(target, &p->from->targets)
		if (p->from->rdma_cm_port && !attrs_get(&target->attrs, "ports"))
			plan_harm(p, HARM_LOG_OUT, .target = target, .all_hosts = true);
}

static int plan_phases(struct planner *p, struct strings *errors)
{
	if (plan_decide_fates(p, errors))
		return -1;
	plan_adopt_backstores(p);
	plan_free_luns(p);
	plan_free_backstores(p);
	plan_build_backstores(p);
	if (p->to->rdma_cm_port)
		plan_rdma_cm_port(p);
	plan_build_targets(p);
	plan_prune_targets(p);
	if (!p->to->rdma_cm_port)
		plan_rdma_cm_port(p);
	plan_prune_backstores(p);
	plan_roster(p);
	return 0;
}

int plan_make(struct plan *plan, const struct model *from, const struct model *to,
	      struct strings *errors)
{
	__autofree enum fate *fates = xzalloc(from->backstores.count * sizeof(*fates));
	struct planner planner = { plan, from, to, fates, NULL };
	struct model renamed = {};
	int err;

	*plan = (struct plan){};
	plan_renames(&planner, &renamed);
	err = plan_phases(&planner, errors);
	if (planner.from == &renamed)
		plan_move_harms(plan, &renamed, from);
	model_free(&renamed);
	return err;
}

void plan_free(struct plan *plan)
{
	vec_for_each(step, &plan->steps) {
		free(step->path);
		free(step->value);
	}
	vec_for_each(change, &plan->changes) {
		free(change->text);
		free(change->disk);
	}
	free(plan->harms.item);
	free(plan->steps.item);
	free(plan->changes.item);
	*plan = (struct plan){};
}
