// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "explain/explain.h"
#include "cmd/verbs.h"

static int print_result(const struct report *report, bool json, bool has_nul)
{
	if (json) {
		struct json_object *document = json_document();

		json_add_text(document, "conclusion", report->conclusion);
		report_to_json(report, document);
		json_print_and_free(document);
	} else {
		report_print(report);
	}
	if (report->conclusion)
		return EXIT_OK;
	if (has_nul)
		return fail("the input has NUL bytes, so it is not UTF-8 text; %s",
			    "convert UTF-16 with 'iconv -f UTF-16 -t UTF-8', unpack a compressed log with 'zcat', or dump a binary message with 'xxd'");
	return fail("nothing recognised; explain knows %s, and %s",
		    "messages of ib_srp, SRP targets, LIO, srp_daemon, opensm and the RDMA test tools",
		    "port listings and counters, and hex dumps of MADs, SRP IUs and error CQEs");
}

static int run_explain(const struct args *args)
{
	const char *path = arg_operand(args, 0);
	FILE *input = !path || str_eq(path, "-") ? stdin : fopen(path, "re");
	struct report report = { .brief = !arg_flag(args, "verbose") };
	bool has_nul;
	int status;

	if (input == stdin && isatty(STDIN_FILENO))
		fputs("Paste log lines or hex dumps, then press Ctrl-D.\n", stderr);
	has_nul = input && explain_stream(input, &report);
	/* With nothing recognised, the note about a dump is all that there is to say. */
	report.brief &= !!report.conclusion;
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
	.options = (const struct verb_option[]){
		{ "verbose", NULL, "also show the notes and the decoded fields", false },
		OPTION_JSON,
		{}
	},
	.max_operands = 1,
	.unprivileged = true,
	.run = run_explain,
};
