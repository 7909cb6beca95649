// SPDX-License-Identifier: GPL-2.0
/* Reads once what all the checks need to know about this machine. */
#include "doctor.h"
#include "kernel/tree.h"
#include "util/sys.h"

int machine_read(struct machine *machine, struct report *report, struct strings *errors)
{
	struct model raw = {};
	int ret = tree_read(&raw, errors);

	*machine = (struct machine){ .report = report };
	if (!ret) {
		tree_copy_finished(&machine->live, &raw);
		rdma_ports_read(&machine->ports);
		links_read(&machine->links, &machine->ports);
		sessions_read(&machine->sessions, &machine->live);
		records_read(&machine->journal, "journal");
	}
	model_free(&raw);
	return ret;
}

void machine_free(struct machine *machine)
{
	records_free(&machine->journal);
	sessions_free(&machine->sessions);
	links_free(&machine->links);
	rdma_ports_free(&machine->ports);
	model_free(&machine->live);
}

const struct target *machine_target_on(const struct machine *machine, const struct rdma_port *port)
{
	vec_for_each(target, &machine->live.targets)
		if (target->enabled && target_serves(target, port))
			return target;
	return NULL;
}

uint64_t port_number(const struct rdma_port *port, const char *file)
{
	__autofree char *text = sys_read("%s/%s", port->dir, file);

	return text ? strtoull(text, NULL, 0) : 0;
}
