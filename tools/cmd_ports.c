// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "output.h"
#include "ports.h"
#include "verbs.h"

static int run_ports(const struct args *args)
{
	struct table table = { .columns = 4 };
	struct rdma_ports ports = {};

	(void)args;
	rdma_ports_read(&ports);
	strings_split(&table.cells, "PORT LINK STATE GUID", " ");
	vec_for_each(port, &ports) {
		table_text(&table, port->name);
		table_text(&table, rdma_link_name(port->link));
		table_text(&table, port->state);
		table_cell(&table, "0x%016" PRIx64, port->guid);
	}
	table_print_and_free(&table);
	rdma_ports_free(&ports);
	return EXIT_OK;
}

const struct verb verb_ports = {
	.name = "ports",
	.summary = "List this machine's RDMA ports",
	.unprivileged = true,
	.run = run_ports,
};
