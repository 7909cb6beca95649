// SPDX-License-Identifier: GPL-2.0
/* Which ib_srpt is loaded, and which one modprobe would load. */
#include <libkmod.h>

#include "doctor.h"
#include "file/file.h"
#include "util/sys.h"

#define MODULE "ib_srpt"

struct installed {
	char *path;		/* NULL if there is none */
	char *version;		/* the in-tree module has none */
	char *srcversion;
	char *conflict;		/* why it cannot load beside the installed RDMA modules */
};

static char *module_info(struct kmod_module *module, const char *key)
{
	struct kmod_list *list = NULL, *entry;
	char *value = NULL;

	kmod_module_get_info(module, &list);
	kmod_list_foreach(entry, list)
		if (str_eq(kmod_module_info_get_key(entry), key))
			str_set(&value, kmod_module_info_get_value(entry));
	kmod_module_info_free_list(list);
	return value;
}

/* The comparison of symbol versions that the kernel makes when it loads a module. */
static char *find_conflict(struct kmod_list *wanted, struct kmod_module *provider)
{
	struct kmod_list *offered = NULL, *offer, *want;
	char *conflict = NULL;

	kmod_module_get_symbols(provider, &offered);
	kmod_list_foreach(offer, offered) {
		const char *symbol = kmod_module_symbol_get_symbol(offer);
		uint32_t crc = kmod_module_symbol_get_crc(offer);

		kmod_list_foreach(want, wanted)
			if (!conflict && crc &&
			    str_eq(kmod_module_version_get_symbol(want), symbol) &&
			    (uint32_t)kmod_module_version_get_crc(want) != crc)
				conflict = xasprintf("%s has another version of %s",
						     kmod_module_get_path(provider), symbol);
	}
	kmod_module_symbols_free_list(offered);
	return conflict;
}

static char *find_conflicts(struct kmod_module *module)
{
	struct kmod_list *providers = kmod_module_get_dependencies(module);
	struct kmod_list *wanted = NULL, *entry;
	char *conflict = NULL;

	kmod_module_get_versions(module, &wanted);
	kmod_list_foreach(entry, providers) {
		struct kmod_module *provider = kmod_module_get_module(entry);

		conflict = conflict ?: find_conflict(wanted, provider);
		kmod_module_unref(provider);
	}
	kmod_module_versions_free_list(wanted);
	kmod_module_unref_list(providers);
	return conflict;
}

static void read_installed(struct installed *installed, bool loaded)
{
	struct kmod_ctx *ctx = kmod_new(NULL, NULL);
	struct kmod_module *module = NULL;

	if (ctx && !kmod_module_new_from_name(ctx, MODULE, &module)) {
		installed->path = xstrdup(kmod_module_get_path(module));
		installed->version = module_info(module, "version");
		installed->srcversion = module_info(module, "srcversion");
		if (!loaded)
			installed->conflict = find_conflicts(module);
	}
	kmod_module_unref(module);
	kmod_unref(ctx);
}

static void say_install(struct finding *finding)
{
	say_next(finding, "Install srpt-ng for this kernel. If it is installed, see whether its build failed or the kernel's headers are missing.");
	say_command(finding, "dkms status srpt-ng");
}

static void say_reload(struct finding *finding)
{
	say_next(finding, "Reboot, or exchange the module. That closes every session, and ramdisks lose their data.");
	if (sys_exists(FABRIC_DIR))
		say_command(finding, "srptctl save && srptctl clear --yes && modprobe -r " MODULE " && srptctl apply");
	else
		say_command(finding, "modprobe -r " MODULE " && modprobe " MODULE);
}

static void check_absent(struct report *report, const struct installed *installed)
{
	struct finding *finding;

	if (!installed->version) {
		finding = report_add(report, LEVEL_ERROR, "driver-not-installed",
				     "srpt-ng's module is not installed for the running kernel");
		say_evidence(finding, "modprobe would load %s", installed->path ?: "nothing");
		say_install(finding);
	} else if (installed->conflict) {
		finding = report_add(report, LEVEL_ERROR, "ofed-mismatch",
				     MODULE " was built against other RDMA modules than are installed");
		say_evidence(finding, "%s", installed->conflict);
		say_likely(finding, "A vendor's OFED was installed, upgraded or removed since.");
		say_next(finding, "Build the module again.");
		say_command(finding, "dkms remove srpt-ng/%s && dkms install srpt-ng/%s",
			    installed->version, installed->version);
	} else {
		finding = report_add(report, LEVEL_ERROR, "driver-not-loaded",
				     MODULE " is not loaded");
		say_evidence(finding, "srpt-ng %s is installed as %s", installed->version,
			     installed->path);
		say_next(finding, "Apply the saved configuration, or make one with 'srptctl export'. Both load it.");
		if (sys_exists(DEFAULT_FILE))
			say_command(finding, "srptctl apply");
	}
}

static void check_in_tree(struct report *report, const struct installed *installed)
{
	struct finding *finding = report_add(report, LEVEL_ERROR, "driver-in-tree",
					     "the loaded " MODULE " is not srpt-ng's");

	say_evidence(finding, "It has no " PROC_DIR "; modprobe would now load %s",
		     installed->path ?: "nothing");
	if (installed->version)
		say_reload(finding);
	else
		say_install(finding);
}

static void check_ours(struct report *report, const struct installed *installed, const char *loaded)
{
	__autofree char *srcversion = sys_read("/sys/module/" MODULE "/srcversion");
	struct finding *finding;

	if (!installed->version) {
		finding = report_add(report, LEVEL_WARNING, "driver-not-installed",
				     "srpt-ng is loaded, but will not be after a reboot");
		say_evidence(finding, "modprobe would load %s", installed->path ?: "nothing");
		say_install(finding);
	} else if (!str_eq(installed->version, loaded) ||
		   !str_eq(installed->srcversion, srcversion)) {
		finding = report_add(report, LEVEL_WARNING, "driver-outdated",
				     "the loaded " MODULE " is not the installed one");
		say_evidence(finding, "Loaded: %s (%s). %s: %s (%s).", loaded, srcversion ?: "-",
			     installed->path, installed->version, installed->srcversion ?: "-");
		say_reload(finding);
	}
}

void check_driver(const struct machine *machine)
{
	struct installed installed = {};

	/* This machine's modules have nothing to do with a test's tree. */
	if (*sys_root())
		return;
	read_installed(&installed, machine->live.driver != DRIVER_ABSENT);
	if (machine->live.driver == DRIVER_ABSENT)
		check_absent(machine->report, &installed);
	else if (machine->live.driver == DRIVER_IN_TREE)
		check_in_tree(machine->report, &installed);
	else
		check_ours(machine->report, &installed, machine->live.driver_version);
	free(installed.path);
	free(installed.version);
	free(installed.srcversion);
	free(installed.conflict);
}
