// SPDX-License-Identifier: GPL-2.0
/* Parses a verb's options and operands, and prints its help. */
#include <getopt.h>
#include <unistd.h>

#include "output.h"
#include "util/sys.h"
#include "verb.h"

/* getopt_long() returns this plus the index into the verb's options. */
#define FIRST_OPTION 256

static const struct given_option *find_given(const struct args *args, const char *option)
{
	vec_for_each(given, &args->options)
		if (str_eq(given->name, option))
			return given;
	return NULL;
}

bool arg_flag(const struct args *args, const char *option)
{
	return find_given(args, option);
}

const char *arg_value(const struct args *args, const char *option)
{
	const struct given_option *given = find_given(args, option);

	return given ? given->value : NULL;
}

const char *arg_operand(const struct args *args, size_t index)
{
	return index < args->operands.count ? args->operands.item[index] : NULL;
}

void arg_values(const struct args *args, const char *option, struct strings *values)
{
	vec_for_each(given, &args->options)
		if (str_eq(given->name, option))
			strings_add(values, given->value);
}

int usage_error(const struct args *args, const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list ap;

	va_start(ap, fmt);
	text = xvasprintf(fmt, ap);
	va_end(ap);
	fail("%s; see 'srptctl %s --help'", text, args->verb->name);
	return EXIT_USAGE;
}

void verb_print_help(const struct verb *verb)
{
	printf("Usage: srptctl %s%s%s%s\n\n%s\n", verb->name, verb->operands ? " " : "",
	       verb->operands ? verb->operands : "", verb->options ? " [OPTIONS]" : "",
	       verb->summary);
	if (verb->options)
		puts("\nOptions:");
	for (const struct verb_option *opt = verb->options; opt && opt->name; opt++) {
		__autofree char *left = xasprintf("%s %s", opt->name, opt->value ? opt->value : "");

		printf("  --%-22s %s%s\n", left, opt->help, opt->repeats ? " (may repeat)" : "");
	}
}

static struct option *getopt_table(const struct verb *verb)
{
	VEC(struct option) table = {};

	for (int i = 0; verb->options && verb->options[i].name; i++)
		*vec_push(&table) = (struct option){
			.name = verb->options[i].name,
			.has_arg = verb->options[i].value ? required_argument : no_argument,
			.val = FIRST_OPTION + i,
		};
	*vec_push(&table) = (struct option){ .name = "help", .val = 'h' };
	*vec_push(&table) = (struct option){};
	return table.item;
}

static int parse_args(struct args *args, int argc, char **argv, bool *help)
{
	__autofree struct option *table = getopt_table(args->verb);
	const struct verb_option *opt;
	int code;

	/* "-" hands us operands in place, whatever POSIXLY_CORRECT says. */
	while ((code = getopt_long(argc, argv, "-:h", table, NULL)) != -1) {
		if (code == 1) {
			strings_add(&args->operands, optarg);
			continue;
		}
		*help = code == 'h';
		if (*help)
			return EXIT_OK;
		if (code == ':')
			return usage_error(args, "%s needs a value", argv[optind - 1]);
		if (code < FIRST_OPTION && optopt && optopt < FIRST_OPTION)
			return usage_error(args, "unknown option -%c", optopt);
		if (code < FIRST_OPTION)
			return usage_error(args, "unknown option %s", argv[optind - 1]);
		opt = &args->verb->options[code - FIRST_OPTION];
		if (opt->value && !opt->repeats && arg_flag(args, opt->name))
			return usage_error(args, "--%s is given twice", opt->name);
		*vec_push(&args->options) = (struct given_option){ opt->name, optarg };
	}
	while (optind < argc)
		strings_add(&args->operands, argv[optind++]);
	return EXIT_OK;
}

bool is_root(void)
{
	return !geteuid() || *sys_root();
}

static int check_and_run(const struct args *args)
{
	const struct verb *verb = args->verb;

	if (args->operands.count < verb->min_operands)
		return usage_error(args, "%s needs %s", verb->name, verb->operands);
	if (args->operands.count > verb->max_operands)
		return usage_error(args, "unexpected argument \"%s\"",
				   arg_operand(args, verb->max_operands));
	if (!verb->unprivileged && !is_root())
		return fail("%s needs root; run it again with sudo", verb->name);
	return verb->run(args);
}

int verb_run(const struct verb *verb, int argc, char **argv)
{
	struct args args = { .verb = verb };
	bool help = false;
	int status = parse_args(&args, argc, argv, &help);

	if (help)
		verb_print_help(verb);
	else if (status == EXIT_OK)
		status = check_and_run(&args);
	strings_free(&args.operands);
	free(args.options.item);
	return status;
}
