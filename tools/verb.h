/* SPDX-License-Identifier: GPL-2.0 */
/* Each verb is one struct verb, from which its dispatch, option parsing and help are made. */
#ifndef TOOLS_VERB_H
#define TOOLS_VERB_H

#include "util/base.h"

/* The exit codes, as srptctl(8) promises them. */
enum {
	EXIT_OK = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,
	EXIT_FINDINGS = 3,	/* the command worked, and found something to act on */
};

struct verb_option {
	const char *name;		/* without the dashes */
	const char *value;		/* its name in help, or NULL for a flag */
	const char *help;
	bool repeats;
};

#define OPTION_JSON { "json", NULL, "print one JSON document", false }

struct given_option {
	const char *name;
	const char *value;
};

struct args {
	const struct verb *verb;
	struct strings operands;
	VEC(struct given_option) options;
};

#define ANY_NUMBER SIZE_MAX

struct verb {
	const char *name;		/* one word, or two: "lun add" */
	const char *operands;		/* for help: "DEVICE [LUN]" */
	const char *summary;
	const struct verb_option *options;	/* ends with an empty entry */
	size_t min_operands, max_operands;
	bool unprivileged;		/* runs without root */
	int (*run)(const struct args *args);	/* returns the exit code */
};

bool arg_flag(const struct args *args, const char *option);
/* These return NULL for what was not given. */
const char *arg_value(const struct args *args, const char *option);
const char *arg_operand(const struct args *args, size_t index);
/* Adds every value of an option that repeats. */
void arg_values(const struct args *args, const char *option, struct strings *values);

/* Reports bad usage, points at the verb's help, and returns EXIT_USAGE. */
__printf(2, 3) int usage_error(const struct args *args, const char *fmt, ...);

/* Whether we may change the kernel. Anybody may change the mock that a test points us at. */
bool is_root(void);

void verb_print_help(const struct verb *verb);
/* Parses what follows the verb's name, argv[0], and runs it. */
int verb_run(const struct verb *verb, int argc, char **argv);

#endif
