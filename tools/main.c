// SPDX-License-Identifier: GPL-2.0
/* srptctl: finds the verb and runs it. */
#include <errno.h>

#include "cmd/verbs.h"
#include "output.h"
#include "util/sys.h"

/* In the order of the help.  The first is what runs when none is named. */
static const struct verb *const verbs[] = {
	&verb_status,
	&verb_export,
	&verb_unexport,
	&verb_sessions,
	&verb_top,
	&verb_events,
	&verb_disconnect,
	&verb_save,
	&verb_apply,
	&verb_check,
	&verb_import,
	&verb_clear,
	&verb_host_add,
	&verb_host_set,
	&verb_host_remove,
	&verb_host_list,
	&verb_group_add,
	&verb_group_remove,
	&verb_group_list,
	&verb_backstore_add,
	&verb_backstore_set,
	&verb_backstore_resize,
	&verb_backstore_rename,
	&verb_backstore_remove,
	&verb_backstore_list,
	&verb_target_add,
	&verb_target_set,
	&verb_target_enable,
	&verb_target_disable,
	&verb_target_drain,
	&verb_target_resume,
	&verb_target_remove,
	&verb_target_list,
	&verb_target_login,
	&verb_lun_add,
	&verb_lun_set,
	&verb_lun_map,
	&verb_lun_unmap,
	&verb_lun_remove,
	&verb_lun_list,
	&verb_acl_add,
	&verb_acl_set,
	&verb_acl_remove,
	&verb_acl_list,
	&verb_alua_add,
	&verb_alua_set,
	&verb_alua_remove,
	&verb_alua_list,
	&verb_resource_start,
	&verb_resource_stop,
	&verb_resource_status,
	&verb_cluster_init,
	&verb_cluster_status,
	&verb_cluster_prefer,
	&verb_cluster_forget,
	&verb_reservation_list,
	&verb_reservation_clear,
	&verb_ports,
	&verb_metrics,
	&verb_doctor,
	&verb_selftest,
	&verb_rejects,
	&verb_explain,
	&verb_debug_on,
	&verb_debug_off,
};

/* Whether @word is the verb's name, or the first word of it. */
static bool begins_with(const struct verb *verb, const char *word)
{
	const char *rest = str_after(verb->name, word);

	return rest && (!*rest || *rest == ' ');
}

/* Lists the verbs that begin with @word, or all of them. */
static void print_verbs(FILE *stream, const char *word)
{
	fputs("Usage: srptctl [VERB] [ARGUMENTS] [OPTIONS]\n\n", stream);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!word || begins_with(verbs[i], word))
			fprintf(stream, "  %-17s %s\n", verbs[i]->name, verbs[i]->summary);
	fputs("\nSee 'srptctl VERB --help' and srptctl(8).\n", stream);
}

static bool is_help(const char *word)
{
	return str_eq(word, "help") || str_eq(word, "--help") || str_eq(word, "-h");
}

/* Runs, or with @help describes, the verb that @argv starts with. */
static int dispatch(int argc, char **argv, bool help)
{
	bool known = false;

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		const char *second = strchr(verbs[i]->name, ' ');
		int skip = second ? 1 : 0;

		if (!begins_with(verbs[i], argv[0]))
			continue;
		known = true;
		if (second && !str_eq(second + 1, argv[1]))
			continue;
		if (!help)
			return verb_run(verbs[i], argc - skip, argv + skip);
		verb_print_help(verbs[i]);
		return EXIT_OK;
	}
	if (!known) {
		fail("unknown verb \"%s\"; see 'srptctl help'", argv[0]);
		return EXIT_USAGE;
	}
	help = help || is_help(argv[1]);
	print_verbs(help ? stdout : stderr, argv[0]);
	return help ? EXIT_OK : EXIT_USAGE;
}

static int run(int argc, char **argv)
{
	if (str_eq(argv[1], "--version")) {
		puts("srptctl " SRPT_VERSION);
		return EXIT_OK;
	}
	if (is_help(argv[1]) && argc > 2)
		return dispatch(argc - 2, argv + 2, true);
	if (is_help(argv[1])) {
		print_verbs(stdout, NULL);
		return EXIT_OK;
	}
	if (argc < 2 || argv[1][0] == '-')
		return verb_run(verbs[0], argc, argv);
	return dispatch(argc - 1, argv + 1, false);
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 1)
		return EXIT_USAGE;
	sys_set_root(secure_getenv("SRPTCTL_ROOT"));
	status = run(argc, argv);
	if (fflush(stdout) || ferror(stdout))
		return fail("cannot write the output: %s", strerror(errno));
	return status;
}
