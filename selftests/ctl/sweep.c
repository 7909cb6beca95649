// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: sweep snapshot
 *        sweep fail|kill FILE OTHER-FILE STRIDE
 *
 * Runs "srptctl apply" between two files on the real kernel, striking at every
 * STRIDE-th step in turn.  After a failure, configfs must be as it was; after a
 * kill and another apply, as if there had been no kill.  srptctl is linked in,
 * because starting it afresh each time would be slow under emulation. It is
 * forced, since the two files may have different disks at one LUN number.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base.h"
#include "faults.h"
#include "mock_lio.h"
#include "snapshot.h"

/* Beside srptctl's own exit codes. */
#define STATUS_NOT_STRUCK	100
#define STATUS_KILLED		101

static FILE *output;

static int apply(char *file, enum fault fault, unsigned int step)
{
	pid_t child;
	int status;

	if (ftruncate(fileno(output), 0) || fflush(NULL))
		err(EXIT_FAILURE, "output");
	rewind(output);
	child = fork();
	if (!child) {
		dup2(fileno(output), STDOUT_FILENO);
		dup2(fileno(output), STDERR_FILENO);
		fault_arm(fault, step);
		status = __real_main(4, (char *[]){ "srptctl", "apply", "--force", file, NULL });
		_exit(!status && fault_is_pending() ? STATUS_NOT_STRUCK : status);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "fork");
	if (WIFSIGNALED(status))
		return WTERMSIG(status) == SIGKILL ? STATUS_KILLED : -WTERMSIG(status);
	return WEXITSTATUS(status);
}

static void expect(bool holds, unsigned int step, const char *complaint)
{
	char line[1024];

	if (holds)
		return;
	rewind(output);
	while (fgets(line, sizeof(line), output))
		printf("# %s", line);
	printf("# step %u: %s\n", step, complaint);
	exit(EXIT_FAILURE);
}

static void expect_tree(const char *wanted, unsigned int step)
{
	__autofree char *found = snapshot_take();
	size_t line = 0, i;

	for (i = 0; found[i] && found[i] == wanted[i]; i++)
		if (found[i] == '\n')
			line = i + 1;
	if (found[i] != wanted[i])
		printf("# found  %.*s\n# wanted %.*s\n", (int)strcspn(found + line, "\n"),
		       found + line, (int)strcspn(wanted + line, "\n"), wanted + line);
	expect(found[i] == wanted[i], step, "configfs differs");
}

static char *tree_of(char *file)
{
	expect(!apply(file, FAULT_ERROR, 0), 0, "a plain apply failed");
	return snapshot_take();
}

static unsigned int sweep_failures(char **files, unsigned int stride)
{
	__autofree char *before = tree_of(files[0]);

	for (unsigned int step = 1, struck = 0;; step += stride, struck++) {
		int status = apply(files[1], FAULT_ERROR, step);

		if (status == STATUS_NOT_STRUCK)
			return struck;
		expect(status == EXIT_FAILURE, step, "the failure was not reported");
		expect_tree(before, step);
	}
}

/* There and back, so that no apply is spent on starting over. */
static unsigned int sweep_kills(char **files, unsigned int stride)
{
	__autofree char *first = tree_of(files[0]);
	__autofree char *second = tree_of(files[1]);
	const char *trees[] = { first, second };
	unsigned int struck = 0, before = 1;

	for (unsigned int step = 1; struck != before; step += stride) {
		before = struck;
		for (size_t i = 0; i < ARRAY_SIZE(trees); i++) {
			int status = apply(files[i], FAULT_KILL, step);

			if (status != STATUS_NOT_STRUCK) {
				expect(status == STATUS_KILLED, step, "apply ended by itself");
				expect(!apply(files[i], FAULT_KILL, 0), step, "the next apply failed");
				struck++;
			}
			expect_tree(trees[i], step);
		}
	}
	return struck;
}

int __wrap_main(int argc, char **argv)
{
	unsigned int struck;
	uint64_t stride;

	if (argc == 2 && str_eq(argv[1], "snapshot")) {
		__autofree char *tree = snapshot_take();

		return fputs(tree, stdout) == EOF;
	}
	if (argc != 5 || !str_to_u64(argv[4], &stride) || !stride)
		errx(2, "usage: sweep snapshot | sweep fail|kill FILE OTHER-FILE STRIDE");
	output = tmpfile();
	if (!output)
		err(EXIT_FAILURE, "tmpfile");
	struck = (str_eq(argv[1], "kill") ? sweep_kills : sweep_failures)(argv + 2, stride);
	printf("# %s: struck at %u steps\n", argv[1], struck);
	return struck ? EXIT_SUCCESS : EXIT_FAILURE;
}
