// SPDX-License-Identifier: GPL-2.0
/* The "doctor" verb, which runs the checks in doctor/ and prints their findings. */
#include "cmd/verbs.h"
#include "doctor/doctor.h"

/* The lowest layers are checked first, so that causes are listed before their effects. */
static void check_host(const struct machine *machine)
{
	if (!check_scst(machine))
		check_driver(machine);
	check_ports(machine);
	check_links(machine);
	check_portals(machine);
	check_counters(machine);
	check_disks(machine);
	check_shared_disks(machine);
	check_cluster(machine);
	check_saved(machine);
	check_names(machine);
	check_targets(machine);
	check_logins(machine);
}

static int print_result(const struct report *report, bool json)
{
	if (json) {
		struct json_object *document = json_document();

		report_to_json(report, document);
		json_print_and_free(document);
	} else if (report->findings.count) {
		report_print(report);
	} else {
		puts("Nothing is wrong with the driver, the ports, the disks, the targets, the saved file or recent logins.");
	}
	return report_problems(report) ? EXIT_FINDINGS : EXIT_OK;
}

static int run_doctor(const struct args *args)
{
	const char *address = arg_operand(args, 0);
	struct strings errors = {};
	struct report report = {};
	struct machine machine;
	int status = EXIT_OK;

	if (machine_read(&machine, &report, &errors))
		status = fail_with(&errors);
	else if (!address)
		check_host(&machine);
	else if (!check_peer(&machine, address))
		status = usage_error(args, "\"%s\" is not an IP address, a GID or a port GUID",
				     address);
	if (!status)
		status = print_result(&report, arg_flag(args, "json"));
	machine_free(&machine);
	report_free(&report);
	return status;
}

const struct verb verb_doctor = {
	.name = "doctor",
	.operands = "[ADDRESS]",
	.summary = "Check this host, or the path to a peer, and say what to fix",
	.options = (const struct verb_option[]){ OPTION_JSON, {} },
	.max_operands = 1,
	.run = run_doctor,
};
