// SPDX-License-Identifier: GPL-2.0
/* The "import" verb, which prints our configuration for SCST's or targetcli's. */
#include <inttypes.h>

#include "cmd/verbs.h"
#include "file/file.h"
#include "import/import.h"
#include "kernel/modprobe.h"
#include "output.h"

/* SCST has the port as a module parameter, so it is not in scst.conf. */
static uint64_t port_from_modprobe(void)
{
	struct strings options = {};
	uint64_t port = 0;

	modprobe_options(&options);
	vec_for_each(option, &options) {
		const char *value = str_after(*option, "rdma_cm_port=");

		if (value && (!str_to_u64(value, &port) || port > UINT16_MAX))
			port = 0;
	}
	strings_free(&options);
	return port;
}

static void tell_port(const struct import *im)
{
	bool listens = im->model.rdma_cm_port;

	vec_for_each(target, &im->model.targets)
		listens |= !!attrs_get(&target->attrs, "portals");
	if (im->model.rdma_cm_port)
		tell("rdma_cm_port = %" PRIu64 " comes from this machine's modprobe.d; --rdma-cm-port overrides it.",
		     im->model.rdma_cm_port);
	if (!listens)
		tell("This format has no RDMA CM port. If hosts use RoCE or iWARP, give --rdma-cm-port.");
}

/* Returns the exit code. */
static int tell_remarks(const struct import *im)
{
	static const char *const kinds[] = {
		[REMARK_LEFT_OUT] = "left out",
		[REMARK_NOT_CARRIED] = "not carried",
		[REMARK_NOTE] = "note",
	};
	int status = EXIT_OK;

	vec_for_each(item, &im->remarks) {
		tell("%s:%u: %s: %s", im->model.file, item->line, kinds[item->kind], item->text);
		if (item->kind == REMARK_LEFT_OUT)
			status = EXIT_FINDINGS;
	}
	if (im->new_wwids)
		tell("On each host, stop using these disks and log out before the change. Put the new WWIDs into multipath's configuration and into whatever names /dev/disk/by-id. File system UUIDs and LVM are not affected; ESXi must resignature its datastores.");
	if (im->kind == FILE_SCST)
		tell("Persistent reservations are not carried over; hosts must register again.");
	return status;
}

static int run_import(const struct args *args)
{
	const char *path = arg_operand(args, 0), *port_text = arg_value(args, "rdma-cm-port");
	__autofree char *data = NULL;
	__autofree char *text = NULL;
	struct strings errors = {};
	uint64_t port = 0;
	struct import im;
	size_t len;
	int status;

	if (port_text && (!str_to_u64(port_text, &port) || port > UINT16_MAX))
		return usage_error(args, "--rdma-cm-port takes a number from 0 to 65535");
	data = file_load(path, "give the path of an scst.conf or a saveconfig.json", &len, &errors);
	if (!data)
		return fail_with(&errors);
	if (import_parse(&im, str_eq(path, "-") ? "<stdin>" : path, data, len)) {
		status = fail_with(&im.errors);
	} else {
		if (!port_text && im.kind == FILE_SCST)
			port = port_from_modprobe();
		im.model.rdma_cm_port = port;
		text = file_format(&im.model);
		fputs(text, stdout);
		status = tell_remarks(&im);
		if (!port_text)
			tell_port(&im);
	}
	import_free(&im);
	return status;
}

const struct verb verb_import = {
	.name = "import",
	.operands = "FILE|-",
	.summary = "Print the configuration for an scst.conf or a saveconfig.json",
	.options = (const struct verb_option[]){
		{ "rdma-cm-port", "NUMBER", "accept RDMA CM logins on this port", false },
		{}
	},
	.min_operands = 1,
	.max_operands = 1,
	.unprivileged = true,
	.run = run_import,
};
