// SPDX-License-Identifier: GPL-2.0
/* SCST's SRP target is called ib_srpt too. This finds that module, and the options left for it. */
#include <libkmod.h>
#include <sys/utsname.h>

#include "doctor.h"
#include "kernel/driver.h"
#include "kernel/modprobe.h"
#include "util/sys.h"

#define GUIDE "The manual's page \"Upgrading from SCST\" has the steps."

/* SCST's parameters that our module lacks. The others mean the same to both. */
static const struct scst_option {
	const char *name;
	const char *attr;		/* the setting of a target that does the same */
	const char *advice;		/* if there is none */
} scst_options[] = {
	{ "srp_max_rdma_size", "srp_max_rdma_size", NULL },
	{ "srp_max_rsp_size", "srp_max_rsp_size", NULL },
	{ "srpt_sq_size", "srp_sq_size", NULL },
	{ "use_srq", "use_srq", NULL },
	{ "rdma_cm_port", NULL,
	  "Here it is rdma_cm_port in /etc/srpt-ng.conf, which 'srptctl import' sets." },
	{ "trace_flag", NULL, "Here 'srptctl debug on' does that." },
	{ "thread", NULL, "Nothing is needed: the driver chooses its own threads." },
	{ "one_target_per_port", NULL,
	  "Here a target's id names one port, and ports = \"all\" spans them." },
	{ "use_node_guid_in_target_name", NULL, "Here a target is named by its id and label." },
	{ "use_port_guid_in_session_name", NULL,
	  "Here an ACL can name a host by its port GUID or by its port ID." },
};

static bool needs_scst(struct kmod_module *module)
{
	struct kmod_list *list = NULL, *entry;
	struct strings depends = {};
	bool found;

	kmod_module_get_info(module, &list);
	kmod_list_foreach(entry, list)
		if (str_eq(kmod_module_info_get_key(entry), "depends"))
			strings_split(&depends, kmod_module_info_get_value(entry), ",");
	found = strings_has(&depends, "scst");
	strings_free(&depends);
	kmod_module_info_free_list(list);
	return found;
}

/* Returns the path of the ib_srpt that modprobe would load, if that is SCST's. */
static char *find_installed(void)
{
	__autofree char *test_dir = NULL;
	struct kmod_module *module = NULL;
	struct utsname system;
	struct kmod_ctx *ctx;
	char *path = NULL;

	if (*sys_root() && !uname(&system))
		test_dir = sys_path("/lib/modules/%s", system.release);
	ctx = kmod_new(test_dir, NULL);
	if (ctx && !kmod_module_new_from_name(ctx, "ib_srpt", &module) && needs_scst(module))
		path = xstrdup(kmod_module_get_path(module));
	kmod_module_unref(module);
	kmod_unref(ctx);
	return path;
}

static void report_loaded(struct report *report)
{
	struct finding *finding = report_add(report, LEVEL_ERROR, "driver-scst",
					     "the loaded ib_srpt is SCST's");

	say_evidence(finding, SCST_HOLDER " exists");
	say_next(finding, "Convert its configuration, then stop SCST, which closes every session.");
	say_next(finding, GUIDE);
	say_command(finding, "srptctl import /etc/scst.conf");
}

static void report_installed(const struct machine *machine, const char *path)
{
	bool serving = machine->live.driver == DRIVER_OURS;
	struct finding *finding = report_add(machine->report, serving ? LEVEL_WARNING : LEVEL_ERROR,
					     "scst-installed", "modprobe would load SCST's ib_srpt");
	__autofree char *word = shell_word(path);

	say_evidence(finding, "%s depends on scst", path);
	say_certain(finding, "srpt-ng's module is not installed for this kernel, or this one comes first.");
	say_next(finding, "Remove SCST's package, or rename its module. " GUIDE);
	say_command(finding, "mv %s %s.scst && depmod", word, word);
}

static void say_setting(struct finding *finding, const char *attr, const char *text)
{
	/* The kernel also takes Y, N or no value at all for a flag. */
	const char *flag = !text || !strcasecmp(text, "y") ? "1" :
			   !strcasecmp(text, "n") ? "0" : text;
	__autofree char *expected = NULL;
	__autofree char *value = attr_parse(attr_find(target_attrs, attr), flag, &expected);

	if (!value) {
		say_next(finding, "Here it is each target's %s, which must be %s.", attr, expected);
		return;
	}
	say_next(finding, "Here it is each target's %s.", attr);
	say_command(finding, "srptctl target set all %s=%s --save", attr, value);
}

static void check_option(struct report *report, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(scst_options); i++) {
		const struct scst_option *option = &scst_options[i];
		const char *rest = str_after(text, option->name);
		struct finding *finding;

		if (!rest || (*rest && *rest != '='))
			continue;
		finding = report_add(report, LEVEL_WARNING, "scst-option",
				     "%s is an option of SCST's ib_srpt, and srpt-ng's ignores it",
				     text);
		say_evidence(finding, "modprobe passes it, from modprobe.d or the kernel's command line");
		if (option->attr)
			say_setting(finding, option->attr, *rest ? rest + 1 : NULL);
		else
			say_next(finding, "%s", option->advice);
		say_next(finding, "Then remove the option; 'grep -r ib.srpt /etc/modprobe.d' finds it.");
	}
}

bool check_scst(const struct machine *machine)
{
	__autofree char *installed = find_installed();
	bool loaded = sys_exists(SCST_HOLDER);
	struct strings options = {};

	if (loaded)
		report_loaded(machine->report);
	if (installed)
		report_installed(machine, installed);
	modprobe_options(&options);
	vec_for_each(option, &options)
		check_option(machine->report, *option);
	strings_free(&options);
	return loaded || installed;
}
