// SPDX-License-Identifier: GPL-2.0
/* The "ports" verb, which lists the RDMA ports. */
#include "cmd/show.h"
#include "cmd/verbs.h"

static int run_ports(const struct args *args)
{
	struct rdma_ports ports = {};

	rdma_ports_read(&ports);
	if (arg_flag(args, "json")) {
		struct json_object *document = json_document();
		struct json_object *array = json_add_array(document, "ports");

		vec_for_each(port, &ports)
			json_add_port(array, port);
		json_print_and_free(document);
	} else {
		print_ports(&ports);
	}
	rdma_ports_free(&ports);
	return EXIT_OK;
}

const struct verb verb_ports = {
	.name = "ports",
	.summary = "List this machine's RDMA ports and their GUIDs",
	.options = list_options,
	.unprivileged = true,
	.run = run_ports,
};
