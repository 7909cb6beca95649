// SPDX-License-Identifier: GPL-2.0
/* Answers questions about how a target is named and reached. */
#include "cmd/target_query.h"
#include "output.h"

char *target_operand(const struct model *model, const struct target *target)
{
	__autofree char *name = NULL;
	const char *label = attrs_get(&target->attrs, "label");
	size_t same_label = 0;

	vec_for_each(other, &model->targets)
		same_label += str_eq(attrs_get(&other->attrs, "label"), label);
	if (label && *label != '-' && same_label == 1)
		return shell_word(label);
	if (!*target->tpg || str_eq(target->tpg, DEFAULT_TPG))
		return xstrdup(target->id);
	name = xasprintf("%s/%s", target->id, target->tpg);
	return shell_word(name);
}

const char *target_setting(const struct target *target, const char *key)
{
	return attrs_value(&target->attrs, attr_find(target_attrs, key));
}

bool target_serves(const struct target *target, const struct rdma_port *port)
{
	const char *ports = target_setting(target, "ports");
	struct strings items = {};
	struct id128 id;
	bool listed;

	if (str_eq(ports, "auto"))
		return id_parse(target->id, &id) && id.low == port->guid;
	strings_split(&items, ports, ",");
	listed = str_eq(ports, "all");
	vec_for_each(item, &items)
		listed |= rdma_port_matches(port, *item);
	strings_free(&items);
	return listed;
}

bool target_has_portal(const struct model *model, const struct target *target)
{
	return attrs_get(&target->attrs, "portals") ||
	       (model->rdma_cm_port && str_eq(target_setting(target, "ports"), "auto"));
}
