/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the hosts that are logged in a plan would hurt, and how. */
#ifndef CONFIGFS_PLAN_HARM_H
#define CONFIGFS_PLAN_HARM_H

#include "plan/plan.h"

/* One kind of harm to one disk or target. */
struct impact {
	enum harm_kind kind;
	char *name;			/* the disk's, or if there is none the target's */
	struct strings hosts;		/* never empty */
};

struct impacts {
	struct impact *item;
	size_t count;
};

/* Joins the harms of a plan made from @live with the sessions and reservations of this moment. */
void impacts_find(struct impacts *impacts, const struct plan *plan, const struct model *live);
/* "this would shrink disk data, which is in use by web1, web2" */
char *impact_describe(const struct impact *impact);
/* Whether @impact->name is a target's. */
bool impact_is_on_target(const struct impact *impact);
void impacts_free(struct impacts *impacts);

#endif
