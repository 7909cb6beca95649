// SPDX-License-Identifier: GPL-2.0
/* Identifies and loads the module, and makes the fabric's folder in configfs. */
#include <errno.h>
#include <libkmod.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/driver.h"
#include "util/sys.h"

#define MODULE		"ib_srpt"
#define CONFIGFS_DIR	"/sys/kernel/config"
#define RTSLIB_DBROOT	"/etc/rtslib-fb-target"

enum driver driver_identify(char **version)
{
	__autofree char *fabric = sys_read(FABRIC_DIR "/version");

	/* Only our driver has a version, in configfs and in sysfs. */
	if (fabric)
		*version = xstrdup(str_after(fabric, "srpt-ng "));
	else
		*version = sys_exists(PROC_DIR) ? sys_read("/sys/module/" MODULE "/version") : NULL;
	if (*version)
		return DRIVER_OURS;
	return fabric || sys_exists("/sys/module/" MODULE) ? DRIVER_IN_TREE : DRIVER_ABSENT;
}

int module_load(const char *name, const char *if_missing, struct strings *errors)
{
	struct kmod_ctx *ctx = kmod_new(NULL, NULL);
	struct kmod_module *module = NULL;
	int err = ctx ? kmod_module_new_from_name(ctx, name, &module) : -ENOMEM;
	bool installed = !err && kmod_module_get_path(module);

	if (installed)
		err = kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL);
	kmod_module_unref(module);
	kmod_unref(ctx);
	if (!installed)
		return error_add(errors, "no %s module is installed for this kernel; %s", name,
				 if_missing);
	if (err == -ENOKEY || err == -EKEYREJECTED)
		return error_add(errors, "the kernel wants %s signed; enrol the DKMS key with mokutil",
				 name);
	if (err)
		return error_add(errors, "cannot load %s: %s; 'dmesg' has the reason", name,
				 strerror(abs(err)));
	return 0;
}

static int mount_configfs(struct strings *errors)
{
	__autofree char *mount_point = sys_path(CONFIGFS_DIR);

	if (!sys_exists(LIO_DIR) &&
	    mount("configfs", mount_point, "configfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL))
		return error_add(errors, "cannot mount configfs on " CONFIGFS_DIR ": %s",
				 strerror(errno));
	return 0;
}

static int register_fabric(struct strings *errors)
{
	__autofree char *fabric = sys_path(FABRIC_DIR);

	if (mount_configfs(errors))
		return -1;
	if (mkdir(fabric, 0755) && errno != EEXIST)
		return error_add(errors, "cannot make " FABRIC_DIR ": %s; 'dmesg' has the reason",
				 strerror(errno));
	return 0;
}

/*
 * LIO refuses reservations unless it can store them under its "dbroot".  That
 * can be moved only while there are no backstores, and targetcli insists on its
 * own, so we agree with it where it is installed.
 */
static void prepare_dbroot(const struct model *live)
{
	__autofree char *dbroot = NULL;

	if (!live->backstores.count && sys_exists(RTSLIB_DBROOT))
		sys_write(RTSLIB_DBROOT "\n", LIO_DIR "/dbroot");
	dbroot = sys_read(LIO_DIR "/dbroot");
	if (dbroot && *dbroot == '/') {
		sys_make_dirs("%s/pr", dbroot);
		sys_make_dirs("%s/alua", dbroot);
	}
}

/* Linux 5.10 and 5.15 move the "dbroot" only while no fabric's module is loaded. */
static int load_driver(const struct model *live, struct strings *errors)
{
	struct strings ignored = {};

	/* LIO may be built in. If it cannot be loaded, neither can ours, which says why. */
	module_load("target_core_mod", "", &ignored);
	strings_free(&ignored);
	if (sys_exists("/sys/module/target_core_mod")) {
		if (mount_configfs(errors))
			return -1;
		prepare_dbroot(live);
	}
	return module_load(MODULE, "'dkms status' shows whether srpt-ng was built for it", errors);
}

int driver_start(const struct model *live, struct strings *errors)
{
	__autofree char *version = NULL;

	/* A test's tree must not make us load anything into the real kernel. */
	if (live->driver == DRIVER_ABSENT && *sys_root())
		return error_add(errors, "no driver under %s", sys_root());
	if (live->driver == DRIVER_ABSENT && load_driver(live, errors))
		return -1;
	if (sys_exists(SCST_HOLDER))
		return error_add(errors, "SCST's ib_srpt is loaded, not srpt-ng's; 'srptctl doctor' says how to exchange it");
	if (driver_identify(&version) != DRIVER_OURS)
		return error_add(errors, "the kernel's own ib_srpt is loaded, not srpt-ng's; install srpt-ng, then run 'srptctl save', 'srptctl clear', 'modprobe -r ib_srpt' and 'srptctl apply'");
	if (!live->registered && register_fabric(errors))
		return -1;
	prepare_dbroot(live);
	return 0;
}

void driver_release(void)
{
	__autofree char *fabric = sys_path(FABRIC_DIR);

	rmdir(fabric);
}
