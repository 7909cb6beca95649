// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "explain/explain.h"
#include "cmd/verbs.h"

static int print_result(const struct report *report, bool json, bool has_nul)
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
	if (has_nul)
		return fail("the input has NUL bytes, so it is not UTF-8 text; %s",
			    "convert UTF-16 with 'iconv -f UTF-16 -t UTF-8', unpack a compressed log with 'zcat', or dump a binary message with 'xxd'");
	return fail("nothing recognised; explain knows %s, and %s",
		    "messages of ib_srp, SRP targets, srp_daemon, rping, the pingpong tools and opensm",
		    "saquery member lists and hex dumps of MADs and SRP IUs");
}

static int run_explain(const struct args *args)
{
	const char *path = arg_operand(args, 0);
	FILE *input = !path || str_eq(path, "-") ? stdin : fopen(path, "re");
	struct report report = {};
	bool has_nul;
	int status;

	if (input == stdin && isatty(STDIN_FILENO))
		fputs("Paste log lines or hex dumps, then press Ctrl-D.\n", stderr);
	has_nul = input && explain_stream(input, &report);
	if (!input || ferror(input))
		status = fail("cannot read %s: %s; name a text file, or pipe the text in",
			      path ?: "standard input", strerror(errno));
	else
		status = print_result(&report, arg_flag(args, "json"), has_nul);
	if (input)
		fclose(input);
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
