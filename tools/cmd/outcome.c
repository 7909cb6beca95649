// SPDX-License-Identifier: GPL-2.0
/* Gathers the changes that a verb makes and the lines that it prints into one JSON document. */
#include "cmd/outcome.h"
#include "output.h"

static VEC(struct change) changes;
static struct strings messages;

bool is_dry_run(const struct args *args)
{
	return arg_flag(args, "dry-run") || arg_flag(args, "check");
}

void outcome_begin(const struct args *args)
{
	if (arg_flag(args, "json"))
		collect_lines(&messages);
}

void outcome_add(enum action action, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	*vec_push(&changes) = (struct change){ .action = action, .text = xvasprintf(fmt, ap) };
	va_end(ap);
}

static void print_document(const struct args *args)
{
	static const char *const actions[] = {
		[ACTION_ADD] = "add",
		[ACTION_CHANGE] = "change",
		[ACTION_REMOVE] = "remove",
	};
	struct json_object *document = json_document(), *array;

	json_add_bool(document, "changed", changes.count && !is_dry_run(args));
	json_add_bool(document, "dry_run", is_dry_run(args));
	array = json_add_array(document, "changes");
	vec_for_each(change, &changes) {
		struct json_object *object = json_add_object(array, NULL);

		json_add_text(object, "action", actions[change->action]);
		json_add_text(object, "text", change->text);
	}
	json_add_strings(document, "messages", &messages);
	json_print_and_free(document);
}

int outcome_end(const struct args *args, int status)
{
	collect_lines(NULL);
	if (arg_flag(args, "json") && (status == EXIT_OK || status == EXIT_FINDINGS))
		print_document(args);
	vec_for_each(change, &changes)
		free(change->text);
	free(changes.item);
	memset(&changes, 0, sizeof(changes));
	strings_free(&messages);
	return status;
}
