// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "explain/explain.h"
#include "cmd/verbs.h"

/* Returns 0 or a negative errno. */
static int explain_fd(int fd, struct report *report)
{
	struct explain *explain = explain_begin(report);
	char buffer[65536];
	ssize_t len;

	while ((len = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof(buffer)))) > 0)
		explain_feed(explain, buffer, len);
	len = len ? -errno : 0;
	explain_end(explain);
	return (int)len;
}

static int explain_path(const char *path, struct report *report)
{
	int fd, error;

	if (!path || str_eq(path, "-")) {
		if (isatty(STDIN_FILENO))
			fputs("Paste log lines or hex dumps, then press Ctrl-D.\n", stderr);
		return explain_fd(STDIN_FILENO, report);
	}
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	error = explain_fd(fd, report);
	close(fd);
	return error;
}

static int print_result(const struct report *report, bool json)
{
	if (json) {
		struct json_object *document = json_document();

		report_to_json(report, document);
		json_print_and_free(document);
	} else {
		report_print(report);
	}
	if (report->findings.count > report_has(report, "unknown-dump"))
		return EXIT_OK;
	return fail("nothing recognised; explain knows %s, and %s, all as uncompressed text",
		    "messages of ib_srp, SRP targets, srp_daemon, rping, the pingpong tools and opensm",
		    "saquery member lists and hex dumps of MADs and SRP IUs");
}

static int run_explain(const struct args *args)
{
	const char *path = arg_operand(args, 0);
	struct report report = {};
	int status, error;

	error = explain_path(path, &report);
	if (error)
		status = fail("cannot read %s: %s; name a text file, or pipe the text in",
			      path ?: "standard input", strerror(-error));
	else
		status = print_result(&report, arg_flag(args, "json"));
	report_free(&report);
	return status;
}

const struct verb verb_explain = {
	.name = "explain",
	.operands = "[FILE]",
	.summary = "Explain pasted log lines and hex dumps",
	.options = (const struct verb_option[]){ OPTION_JSON, {} },
	.max_operands = 1,
	.unprivileged = true,
	.run = run_explain,
};
