// SPDX-License-Identifier: GPL-2.0
/*
 * Judges a resource by the driver's states and by a note of its last start. Its file
 * plays no part, or editing that would make the cluster manager fence the machine.
 */
#include <dirent.h>
#include <unistd.h>

#include "cmd/health.h"
#include "file/store.h"
#include "kernel/cluster.h"
#include "model/resource.h"
#include "model/sharing.h"
#include "util/sys.h"

/* It has a line for the folder of each target and shared disk that was enabled. */
#define NOTE_FILE		RUN_DIR "/resource.%s"
#define MAX_ABANDONED_SECS	60

int health_note_start(const char *resource, const struct model *model, struct strings *errors)
{
	__autofree char *path = sys_path(NOTE_FILE, resource);
	__autofree char *text = xstrdup("");

	vec_for_each(target, &model->targets)
		if (target->enabled)
			str_append(&text, FABRIC_DIR "/%s/%s\n", target->id, target->tpg);
	vec_for_each(b, &model->backstores)
		if (sharing_has_gate(b))
			str_append(&text, CLUSTER_DIR "/%s/%s\n", resource, b->serial);
	return store_replace(path, text, false, errors);
}

void health_note_stop(const char *resource)
{
	__autofree char *path = sys_path(NOTE_FILE, resource);

	unlink(path);
}

bool health_is_noted(const char *resource)
{
	return sys_exists(NOTE_FILE, resource);
}

static bool has_leftovers(const char *resource)
{
	bool found = cluster_has(resource, NULL);

	for (enum backstore_type type = 0; type < BACKSTORE_EXTERNAL; type++)
		found |= sys_exists(CORE_DIR "/%s%u", backstore_plugin(type),
				    resource_hba(resource));
	return found;
}

static bool all_are_enabled(const char *note, struct strings *reasons)
{
	size_t reasons_before = reasons->count;
	struct strings dirs = {};

	strings_split(&dirs, note, "\n");
	vec_for_each(dir, &dirs) {
		__autofree char *enable = sys_read("%s/enable", *dir);

		if (!str_eq(enable, "1"))
			error_add(reasons, "another program has disabled or removed %s", *dir);
	}
	strings_free(&dirs);
	return reasons->count == reasons_before;
}

static bool has_other_gateway(const char *resource, const char *serial)
{
	__autofree char *node = cluster_read(resource, NULL, "node_name");
	struct records ports;
	bool found = false;

	cluster_read_ports(resource, serial, &ports);
	vec_for_each(port, &ports)
		found |= !record_is(port, "node", node) && !record_is(port, "state", "unavailable");
	records_free(&ports);
	return found;
}

static bool disk_is_sound(const char *resource, const char *serial, struct strings *reasons)
{
	__autofree char *state = cluster_read(resource, serial, "state");
	__autofree char *age = cluster_read(resource, serial, "abandoned_write_secs");

	/* A start that drops the disk from a running resource is removing it. */
	if (!state || !age)
		return true;
	if (!str_eq(state, "online"))
		error_add(reasons, "disk %s: %s", serial, state);
	/* The other gateways wait for that write, and only a fence can end it. */
	if (strtoul(age, NULL, 10) >= MAX_ABANDONED_SECS && has_other_gateway(resource, serial)) {
		error_add(reasons, "disk %s: a write that its host has given up is still in the backend after %s s",
			  serial, age);
		return false;
	}
	return !str_after(state, "failed");
}

enum health health_of(const char *resource, struct strings *reasons)
{
	__autofree char *note = sys_read(NOTE_FILE, resource);
	struct strings serials = {};
	bool sound;

	if (!has_leftovers(resource))
		return HEALTH_STOPPED;
	if (!note) {
		error_add(reasons, "a start or a stop has not finished");
		return HEALTH_FAILED;
	}
	sound = all_are_enabled(note, reasons);
	cluster_list_disks(resource, &serials);
	vec_for_each(serial, &serials)
		sound &= disk_is_sound(resource, *serial, reasons);
	strings_free(&serials);
	return sound ? HEALTH_RUNNING : HEALTH_FAILED;
}
