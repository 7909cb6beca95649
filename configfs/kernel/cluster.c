// SPDX-License-Identifier: GPL-2.0
/* Starts and stops resources and their disks. The driver does that in the background. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/cluster.h"
#include "model/sharing.h"
#include "util/sys.h"

#define POLL_USECS 20000

static char *folder(const char *resource, const char *serial)
{
	return xasprintf(CLUSTER_DIR "/%s%s%s", resource, serial ? "/" : "", serial ?: "");
}

void cluster_list_resources(struct strings *names)
{
	sys_list(names, DT_DIR, CLUSTER_DIR);
}

void cluster_list_disks(const char *resource, struct strings *serials)
{
	sys_list(serials, DT_DIR, CLUSTER_DIR "/%s", resource);
}

bool cluster_has(const char *resource, const char *serial)
{
	__autofree char *dir = folder(resource, serial);

	return sys_exists("%s", dir);
}

char *cluster_read(const char *resource, const char *serial, const char *file)
{
	__autofree char *dir = folder(resource, serial);

	return sys_read("%s/%s", dir, file);
}

int cluster_write(const char *resource, const char *serial, const char *file, const char *value)
{
	__autofree char *dir = folder(resource, serial);

	return sys_write(value, "%s/%s", dir, file);
}

void cluster_read_ports(const char *resource, const char *serial, struct records *ports)
{
	__autofree char *text = cluster_read(resource, serial, "ports");

	*ports = (struct records){};
	records_parse(ports, text ?: "");
}

time_t cluster_deadline(unsigned int seconds)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + seconds;
}

bool cluster_pause(time_t deadline)
{
	if (cluster_deadline(0) > deadline)
		return false;
	usleep(POLL_USECS);
	return true;
}

static int complain(const char *resource, const char *serial, const char *text,
		    struct strings *errors)
{
	return error_add(errors, "resource %s%s%s: %s", resource, serial ? ", disk " : "",
			 serial ?: "", text);
}

static int await(const char *resource, const char *serial, const char *wanted, time_t deadline,
		 struct strings *errors)
{
	__autofree char *state = NULL;
	__autofree char *text = NULL;

	do {
		free(state);
		state = cluster_read(resource, serial, "state");
		if (!state)
			return complain(resource, serial, "another program has removed it", errors);
		if (str_eq(state, wanted))
			return 0;
		if (str_after(state, "failed: "))
			return complain(resource, serial, str_after(state, "failed: "), errors);
	} while (cluster_pause(deadline));
	text = xasprintf("it is not %s in time, but %s; see 'srptctl cluster status'%s", wanted,
			 state, serial ? "" : " and 'dlm_tool status'");
	return complain(resource, serial, text, errors);
}

static int make_folder(const char *resource, const char *serial, struct strings *errors)
{
	__autofree char *dir = folder(resource, serial);
	__autofree char *path = sys_path("%s", dir);

	if (!mkdir(path, 0755) || errno == EEXIST)
		return 0;
	if (errno == ENOENT)
		return error_add(errors, "the loaded ib_srpt is too old for resources; 'srptctl doctor' says how to exchange it");
	if (errno != EBUSY)
		return complain(resource, serial, strerror(errno), errors);
	return complain(resource, serial,
			"a disk with that serial is exported, or in another resource; remove it there first",
			errors);
}

static int remove_folder(const char *resource, const char *serial, struct strings *errors)
{
	__autofree char *dir = folder(resource, serial);
	__autofree char *path = sys_path("%s", dir);

	if (!rmdir(path) || errno == ENOENT)
		return 0;
	return complain(resource, serial, strerror(errno), errors);
}

static int set(const char *resource, const char *serial, const char *file, const char *value,
	       struct strings *errors)
{
	int err = cluster_write(resource, serial, file, value);

	if (err == -EBUSY)
		return error_add(errors, "resource %s is running with another %s; stop it first",
				 resource, file);
	if (err)
		return error_add(errors, "resource %s: cannot set %s to %s: %s", resource, file,
				 value, strerror(-err));
	return 0;
}

/* A start that fails at once leaves its reason in "state", as one does that fails later. */
static int enable(const char *resource, const char *serial, time_t deadline,
		  struct strings *errors)
{
	int err;

	while ((err = cluster_write(resource, serial, "enable", "1")) == -EAGAIN || err == -EBUSY) {
		if (err == -EAGAIN && await(resource, NULL, "online", deadline, errors))
			return -1;
		if (!cluster_pause(deadline))
			return complain(resource, serial, "it is still stopping; see 'srptctl cluster status'",
					errors);
	}
	return !err || err == -EINVAL ? 0 : complain(resource, serial, strerror(-err), errors);
}

int cluster_attach(const char *resource, const struct model *file, const char *node,
		   time_t deadline, struct strings *errors)
{
	const char *mode = NULL;

	vec_for_each(b, &file->backstores)
		if (sharing_has_gate(b))
			mode = sharing_of(b);
	if (make_folder(resource, NULL, errors))
		return -1;
	if (!mode)
		return 0;
	return set(resource, NULL, "state_device", file->state_device, errors) ?:
	       set(resource, NULL, "node_name", node, errors) ?:
	       set(resource, NULL, "cluster_name",
		   str_eq(mode, SHARING_CLUSTER) ? file->cluster_name : "none", errors) ?:
	       enable(resource, NULL, deadline, errors) ?:
	       await(resource, NULL, "online", deadline, errors);
}

int cluster_start_disks(const char *resource, const struct model *file, time_t deadline,
			struct strings *errors)
{
	vec_for_each(b, &file->backstores)
		if (sharing_has_gate(b) &&
		    (make_folder(resource, b->serial, errors) ||
		     set(resource, b->serial, "compare_and_write",
			 b->strict_compare ? "strict" : "normal", errors) ||
		     enable(resource, b->serial, deadline, errors)))
			return -1;
	vec_for_each(b, &file->backstores)
		if (sharing_has_gate(b) && await(resource, b->serial, "online", deadline, errors))
			return -1;
	return 0;
}

static bool has_disk(const struct model *file, const char *serial)
{
	vec_for_each(b, &file->backstores)
		if (sharing_has_gate(b) && str_eq(b->serial, serial))
			return true;
	return false;
}

static int stop(const char *resource, const char *serial, time_t deadline, struct strings *errors)
{
	__autofree char *state = NULL;

	/* A start that was under way may yet fail. The next write forgets that. */
	do {
		cluster_write(resource, serial, "enable", "0");
		free(state);
		state = cluster_read(resource, serial, "state");
	} while (state && !str_eq(state, "stopped") && cluster_pause(deadline));
	if (!state)
		return 0;
	return await(resource, serial, "stopped", deadline, errors) ?:
	       remove_folder(resource, serial, errors);
}

int cluster_stop_disks(const char *resource, const struct model *file, time_t deadline,
		       struct strings *errors)
{
	struct strings serials = {};
	int err = 0;

	/* All are told first, so that they stop side by side. */
	cluster_list_disks(resource, &serials);
	vec_for_each(serial, &serials)
		if (!has_disk(file, *serial))
			cluster_write(resource, *serial, "enable", "0");
	vec_for_each(serial, &serials)
		if (!err && !has_disk(file, *serial))
			err = stop(resource, *serial, deadline, errors);
	strings_free(&serials);
	return err;
}

int cluster_detach(const char *resource, time_t deadline, struct strings *errors)
{
	return cluster_stop_disks(resource, &(struct model){}, deadline, errors) ?:
	       stop(resource, NULL, deadline, errors);
}
