// SPDX-License-Identifier: GPL-2.0
/* The "cluster" verbs that change something: init, prefer and forget. */
#include <errno.h>

#include "cmd/resource_file.h"
#include "cmd/shared_disk.h"
#include "cmd/show.h"
#include "cmd/verbs.h"
#include "kernel/cluster.h"
#include "kernel/driver.h"
#include "kernel/state_device.h"
#include "model/sharing.h"

#define FORGET_TIMEOUT_SECS 60

static int run_init(const struct args *args)
{
	const char *path = arg_operand(args, 0);
	char uuid[STATE_UUID_TEXT_BYTES];
	struct strings errors = {};

	if (state_device_format(path, arg_flag(args, "force"), uuid, &errors))
		return fail_with(&errors);
	print_line("%s is a state device now, with the UUID %s.", path, uuid);
	return EXIT_OK;
}

const struct verb verb_cluster_init = {
	.name = "cluster init",
	.operands = "DEVICE",
	.summary = "Format a shared device of 64 MiB to keep reservations on",
	.options = (const struct verb_option[]){
		{ "force", NULL, "overwrite what the device holds", false },
		{}
	},
	.min_operands = 1,
	.max_operands = 1,
	.run = run_init,
};

static int prefer(struct view *view)
{
	const char *word = arg_operand(view->args, 0), *node = arg_operand(view->args, 1), *serial;
	__autofree char *resource = shared_disk_find(&view->model, word, &serial);
	int err;

	if (!resource)
		return EXIT_FAILED;
	err = cluster_write(resource, serial, "preferred", node ?: "none");
	if (err == -ENOENT || err == -EINVAL)
		return fail("disk %s has no port on \"%s\"; 'srptctl cluster status' lists its gateways",
			    word, node);
	if (err)
		return shared_disk_refused(resource, serial, err);
	print_line("Hosts will use disk %s through %s.", word, node ?: "every gateway");
	return EXIT_OK;
}

static int run_prefer(const struct args *args)
{
	bool has_node = args->operands.count == 2;

	if (arg_flag(args, "none") == has_node)
		return usage_error(args, "give either a NODE or --none");
	return show_run(args, 0, prefer);
}

const struct verb verb_cluster_prefer = {
	.name = "cluster prefer",
	.operands = "DISK [NODE]",
	.summary = "Have hosts use a disk through one gateway, by ALUA",
	.options = (const struct verb_option[]){
		{ "none", NULL, "make all gateways equal", false },
		{}
	},
	.min_operands = 1,
	.max_operands = 2,
	.run = run_prefer,
};

static int forget_disk(const char *resource, const char *serial, struct strings *errors)
{
	int err = cluster_write(resource, NULL, "forget_disk", serial);

	if (err == -ENOENT || err == -EINVAL)
		return error_add(errors, "resource %s knows no disk \"%s\", and no such gateway that is away",
				 resource, serial);
	if (err == -EBUSY)
		return error_add(errors, "a gateway is serving disk %s; stop resource %s everywhere first. If that gateway has crashed, start and stop the resource here",
				 serial, resource);
	if (err)
		return error_add(errors, "cannot forget disk %s: %s; 'dmesg' has the reason",
				 serial, strerror(-err));
	print_line("The state device has forgotten disk %s.", serial);
	return 0;
}

/* Returns how many disks had ports on @node, or -1. */
static int forget_node(const struct resource *resource, const char *node, struct strings *errors)
{
	int count = 0, err;

	vec_for_each(b, &resource->file.backstores) {
		if (!sharing_has_gate(b))
			continue;
		err = cluster_write(resource->name, b->serial, "forget_node", node);
		if (err && err != -ENOENT && err != -EINVAL)
			return error_add(errors, "cannot change disk %s: %s; see 'srptctl cluster status'",
					 b->name, strerror(-err));
		count += !err;
	}
	if (count)
		print_line("The ports of gateway %s are forgotten.", node);
	return count;
}

/* A word that is neither a disk of the file nor a gateway may be the serial of a former disk. */
static int forget(const struct resource *resource, const char *word, time_t deadline,
		  struct strings *errors)
{
	bool clustered = false;
	int count;

	vec_for_each(b, &resource->file.backstores) {
		if (str_eq(b->name, word) || str_eq(b->serial, word))
			return forget_disk(resource->name, b->serial, errors);
		clustered |= str_eq(sharing_of(b), SHARING_CLUSTER);
	}
	/* To start a failover disk here would take it from the gateway that serves it. */
	if (!clustered)
		return forget_disk(resource->name, word, errors);
	if (cluster_start_disks(resource->name, &resource->file, deadline, errors))
		return -1;
	count = forget_node(resource, word, errors);
	if (count)
		return count < 0 ? -1 : 0;
	return forget_disk(resource->name, word, errors);
}

/* A resource may be unable to start until this is done, so it is attached just for that. */
static int forget_attached(const struct resource *resource, const char *word,
			   struct strings *errors)
{
	time_t deadline = cluster_deadline(FORGET_TIMEOUT_SECS);
	bool running = cluster_has(resource->name, NULL);
	__autofree char *version = NULL;
	struct model live = { .driver = driver_identify(&version) };
	int err;

	if (!resource->file.state_device)
		return error_add(errors, "resource %s has no state device", resource->name);
	if (running)
		return forget(resource, word, deadline, errors);
	err = driver_start(&live, errors) ?:
	      cluster_attach(resource->name, &resource->file, resource->node, deadline, errors) ?:
	      forget(resource, word, deadline, errors);
	return cluster_detach(resource->name, cluster_deadline(FORGET_TIMEOUT_SECS), errors) ?: err;
}

static int run_forget(const struct args *args)
{
	const char *name = arg_value(args, "resource");
	struct strings names = {}, errors = {};
	struct resource resource = {};
	int status;

	resource_list_files(&names);
	if (!name && names.count == 1)
		name = names.item[0];
	if (!name)
		status = usage_error(args, "say which file of " RESOURCE_FILES " with --resource");
	else if (!arg_flag(args, "yes"))
		status = usage_error(args, "a disk that is forgotten loses its reservations; add --yes to confirm");
	else
		status = resource_check_name(args, name);
	if (!status && (resource_read(&resource, name, &errors) ||
			forget_attached(&resource, arg_operand(args, 0), &errors)))
		status = fail_with(&errors);
	resource_free(&resource);
	strings_free(&names);
	return status;
}

const struct verb verb_cluster_forget = {
	.name = "cluster forget",
	.operands = "DISK|NODE --yes",
	.summary = "Drop a disk's record, or the ports of a gateway that is gone",
	.options = (const struct verb_option[]){
		{ "resource", "RESOURCE", "needed if there are several", false },
		{ "yes", NULL, "confirm it", false },
		{}
	},
	.min_operands = 1,
	.max_operands = 1,
	.run = run_forget,
};
