// SPDX-License-Identifier: GPL-2.0
/* Dynamic debug, by area. Each of the driver's messages starts with its area's tag. */
#include <errno.h>
#include <strings.h>

#include "cmd/outcome.h"
#include "cmd/verbs.h"
#include "kernel/driver.h"
#include "output.h"
#include "util/sys.h"

/* Kernel lockdown blocks the file of the same name in debugfs, but not this one. */
#define CONTROL "/proc/dynamic_debug/control"

static const char *const areas[] = { "cm", "login", "discovery", "tmf" };

static const char *find_area(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(areas); i++)
		if (!strcasecmp(word, areas[i]))
			return areas[i];
	return NULL;
}

static int check_loaded(const char *area)
{
	__autofree char *version = NULL;

	switch (driver_identify(&version)) {
	case DRIVER_ABSENT:
		if (area)
			return fail("ib_srpt is not loaded; to load it with debugging on, run: modprobe ib_srpt 'dyndbg=\"format [%s] +p\"'",
				    area);
		return fail("ib_srpt is not loaded; to load it with debugging on, run: modprobe ib_srpt dyndbg=+p");
	case DRIVER_IN_TREE:
		if (area)
			return fail("the kernel's own ib_srpt is loaded, and has no areas; leave the area out");
		return EXIT_OK;
	default:
		return EXIT_OK;
	}
}

/* Returns the driver's lines of the control file, which show each message's flags. */
static char *read_flags(void)
{
	__autofree char *path = sys_path(CONTROL);
	__autofree char *line = NULL;
	FILE *stream = fopen(path, "re");
	char *flags = NULL;
	size_t size = 0;

	while (stream && getline(&line, &size, stream) > 0)
		if (strstr(line, " [ib_srpt]"))
			str_append(&flags, "%s", line);
	if (stream)
		fclose(stream);
	return flags;
}

static int set_debug(const struct args *args, bool on)
{
	const char *word = arg_operand(args, 0);
	const char *area = word ? find_area(word) : NULL;
	__autofree char *query = xstrdup("module ib_srpt");
	__autofree char *before = NULL;
	__autofree char *after = NULL;
	int error;

	if (word && !area && !str_eq(word, "all"))
		return usage_error(args, "no area \"%s\"; there are cm, login, discovery, tmf and all",
				   word);
	if (check_loaded(area))
		return EXIT_FAILED;
	if (area)
		str_append(&query, " format [%s]", area);
	str_append(&query, " %cp\n", on ? '+' : '-');
	before = arg_flag(args, "json") ? read_flags() : NULL;
	error = sys_write(query, CONTROL);
	if (error == -ENOENT && !sys_exists(CONTROL))
		return fail("this kernel has no dynamic debug (CONFIG_DYNAMIC_DEBUG); 'srptctl rejects' works without it");
	if (error)
		return fail("cannot write to " CONTROL ": %s", strerror(-error));
	after = before ? read_flags() : NULL;
	outcome_begin(args);
	if (!str_eq(before, after))
		outcome_add(ACTION_CHANGE, "debugging of %s: %s", area ?: "all", on ? "on" : "off");
	print_line("Debugging is %s for %s.%s", on ? "on" : "off", area ?: "all areas",
		   on ? " Watch it with 'dmesg --follow'." : "");
	return outcome_end(args, EXIT_OK);
}

static int run_on(const struct args *args)
{
	return set_debug(args, true);
}

static int run_off(const struct args *args)
{
	return set_debug(args, false);
}

const struct verb verb_debug_on = {
	.name = "debug on",
	.operands = "[AREA]",
	.summary = "Log details of cm, login, discovery, tmf, or all",
	.options = (const struct verb_option[]){ OPTION_JSON, {} },
	.max_operands = 1,
	.run = run_on,
};

const struct verb verb_debug_off = {
	.name = "debug off",
	.operands = "[AREA]",
	.summary = "Stop logging them",
	.options = (const struct verb_option[]){ OPTION_JSON, {} },
	.max_operands = 1,
	.run = run_off,
};
