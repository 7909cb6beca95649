// SPDX-License-Identifier: GPL-2.0
#include "doctor.h"
#include "util/sys.h"
#include "kernel/tree.h"

int patient_read(struct patient *patient, struct report *report, struct strings *errors)
{
	struct model raw = {};
	int ret = tree_read_brief(&raw, errors);

	*patient = (struct patient){ .report = report };
	if (!ret) {
		tree_copy_finished(&patient->live, &raw);
		rdma_ports_read(&patient->ports);
		links_read(&patient->links, &patient->ports);
		sessions_read(&patient->sessions, &patient->live);
		records_read(&patient->journal, "journal");
	}
	model_free(&raw);
	return ret;
}

void patient_free(struct patient *patient)
{
	records_free(&patient->journal);
	sessions_free(&patient->sessions);
	links_free(&patient->links);
	rdma_ports_free(&patient->ports);
	model_free(&patient->live);
}

const struct target *patient_target_on(const struct patient *patient, const struct rdma_port *port)
{
	vec_for_each(target, &patient->live.targets)
		if (target->enabled && target_serves(target, port))
			return target;
	return NULL;
}

uint64_t port_number(const struct rdma_port *port, const char *file)
{
	__autofree char *text = sys_read("%s/%s", port->dir, file);

	return text ? strtoull(text, NULL, 0) : 0;
}
