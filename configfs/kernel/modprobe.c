// SPDX-License-Identifier: GPL-2.0
/* Asks libkmod for the module's options, from modprobe.d and the kernel's command line. */
#include <libkmod.h>

#include "kernel/modprobe.h"
#include "util/sys.h"

void modprobe_options(struct strings *options)
{
	__autofree char *test_dir = sys_path("/etc/modprobe.d");
	const char *const test_dirs[] = { test_dir, NULL };
	struct kmod_ctx *ctx = kmod_new(NULL, *sys_root() ? test_dirs : NULL);
	struct kmod_module *module = NULL;

	if (ctx && !kmod_module_new_from_name(ctx, "ib_srpt", &module))
		strings_split(options, kmod_module_get_options(module) ?: "", " \t");
	kmod_module_unref(module);
	kmod_unref(ctx);
	/* The kernel takes a dash in a name for an underscore. */
	vec_for_each(option, options)
		for (char *c = *option; *c && *c != '='; c++)
			if (*c == '-')
				*c = '_';
}
