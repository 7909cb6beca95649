// SPDX-License-Identifier: GPL-2.0
/* Builds and removes scratch targets, by plans between models that hold nothing else. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#include "file/store.h"
#include "kernel/tree.h"
#include "model/host.h"
#include "plan/plan.h"
#include "scratch.h"
#include "util/sys.h"

#define LOCK_FILE	RUN_DIR "/selftest.lock"
#define NAME		"selftest"
/* Above the ports that Linux hands out by default. */
#define FIRST_PORTAL	61000

int scratch_lock_open(struct strings *errors)
{
	__autofree char *path = sys_path(LOCK_FILE);
	int fd;

	sys_make_dirs(RUN_DIR);
	fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	return fd >= 0 ? fd : error_add(errors, "cannot open %s: %s", path, strerror(errno));
}

bool scratch_lock(int fd)
{
	return !flock(fd, LOCK_EX | LOCK_NB);
}

static int change(const struct model *from, const struct model *to, struct strings *errors)
{
	struct plan plan;
	int ret = plan_make(&plan, from, to, errors) ?: plan_run_no_rollback(&plan, errors);

	plan_free(&plan);
	return ret;
}

static void set(struct attrs *attrs, const struct attr_def *table, const char *key,
		const char *value)
{
	attrs_set(attrs, attr_find(table, key), value);
}

static const char *add_ramdisk(struct model *model, const struct scratch *scratch)
{
	/* targetcli wants the names of all ramdisks to differ. */
	__autofree char *name = xasprintf(NAME "-%s", str_after(scratch->hba, SCRATCH_HBA_PREFIX));
	struct backstore *ramdisk = backstore_add(model, name);

	ramdisk->type = BACKSTORE_RAMDISK;
	ramdisk->size_bytes = SCRATCH_BYTES;
	ramdisk->serial = xstrdup(scratch->serial);
	ramdisk->dir = xasprintf("%s/%s", scratch->hba, name);
	set(&ramdisk->attrs, backstore_attrs, "product_id", NAME);
	/* Or it could be named as the source or the destination of a copy between disks. */
	set(&ramdisk->attrs, backstore_attrs, "emulate_3pc", "0");
	return ramdisk->name;
}

static void add_host(struct target *target, const struct scratch *scratch,
		     const struct rdma_port *port, const char *address)
{
	__autofree char *guid = guid_format(port->guid);
	struct host host = { .kind = HOST_PORT_ID, .id = { scratch->initiator_ext, port->guid } };
	struct acl *acl = acl_add_host(target, &host);

	set(&acl->attrs, acl_attrs, "source", address ?: guid);
	mapping_add(acl, SCRATCH_LUN, 0, false);
}

static void add_portal(struct target *target, const char *address, uint64_t random)
{
	unsigned int number = FIRST_PORTAL + random % (UINT16_MAX + 1 - FIRST_PORTAL);
	__autofree char *portal = strchr(address, ':') ? xasprintf("[%s]:%u", address, number) :
							 xasprintf("%s:%u", address, number);

	set(&target->attrs, target_attrs, "portals", portal);
}

static int read_login_line(struct scratch *scratch, struct strings *errors)
{
	__autofree char *state = sys_read(FABRIC_DIR "/%s/" DEFAULT_TPG "/state", scratch->id);
	__autofree char *info = sys_read(FABRIC_DIR "/%s/" DEFAULT_TPG "/login_info", scratch->id);

	if (!str_eq(state, "online") || !info || !*info)
		return error_add(errors, "the scratch target is %s", state ?: "gone");
	scratch->login_line = xstrndup(info, strcspn(info, "\n"));
	return 0;
}

int scratch_make(struct scratch *scratch, unsigned int index, const struct rdma_port *port,
		 const char *address, struct strings *errors)
{
	struct { uint64_t id_ext, initiator_ext, serial[2], portal; } random;
	struct model nothing = { .driver = DRIVER_OURS }, wanted = {};
	struct target *target;
	int ret;

	if (getrandom(&random, sizeof(random), 0) != sizeof(random))
		return error_add(errors, "cannot get random numbers: %s", strerror(errno));
	/* This top byte makes it neither a GID nor a service ID that the CMs reserve. */
	scratch->id = xasprintf("0x5e%014" PRIx64 SCRATCH_IOC_GUID, random.id_ext >> 8);
	scratch->hba = xasprintf(SCRATCH_HBA_PREFIX "%06u", index);
	scratch->serial = xasprintf("%016" PRIx64 "%016" PRIx64, random.serial[0],
				    random.serial[1]);
	scratch->initiator_ext = random.initiator_ext;

	target = target_add(&wanted, scratch->id, DEFAULT_TPG);
	target->enabled = true;
	set(&target->attrs, target_attrs, "label", NAME);
	set(&target->attrs, target_attrs, "ports", port->name);
	set(&target->attrs, target_attrs, "discoverable", "0");
	set(&target->attrs, target_attrs, "peer_timeout_secs", SCRATCH_PEER_TIMEOUT);
	if (address)
		add_portal(target, address, random.portal);
	lun_add(target, 0)->backstore = xstrdup(add_ramdisk(&wanted, scratch));
	add_host(target, scratch, port, address);

	ret = change(&nothing, &wanted, errors) ?: read_login_line(scratch, errors);
	model_free(&wanted);
	return ret;
}

static int remove_folders(const struct strings *names, struct strings *errors)
{
	struct model live;
	int ret = tree_read_folders(&live, names, errors) ?:
		  change(&live, &(struct model){}, errors);

	model_free(&live);
	return ret;
}

int scratch_remove(const struct scratch *scratch, struct strings *errors)
{
	char *names[] = { scratch->id, scratch->hba };

	return scratch->id ? remove_folders(&(struct strings){ names, ARRAY_SIZE(names) }, errors) :
			     0;
}

void scratch_free(struct scratch *scratch)
{
	free(scratch->id);
	free(scratch->hba);
	free(scratch->serial);
	free(scratch->login_line);
}

static void find_folders(struct strings *found)
{
	struct strings names = {};

	sys_list(&names, DT_DIR, FABRIC_DIR);
	sys_list(&names, DT_DIR, CORE_DIR);
	vec_for_each(name, &names)
		if (is_scratch_folder(*name))
			strings_add(found, *name);
	strings_free(&names);
}

int scratch_remove_leftovers(struct strings *errors)
{
	struct strings found = {};
	int ret = 0;

	find_folders(&found);
	if (found.count)
		ret = remove_folders(&found, errors) ?: (int)found.count;
	strings_free(&found);
	return ret;
}

void scratch_clear(struct strings *errors)
{
	struct strings found = {};
	int fd;

	find_folders(&found);
	fd = found.count ? scratch_lock_open(errors) : -1;
	if (fd >= 0) {
		if (scratch_lock(fd))
			scratch_remove_leftovers(errors);
		else
			error_add(errors, "a selftest is running, and holds the module until it ends");
		close(fd);
	}
	strings_free(&found);
}
