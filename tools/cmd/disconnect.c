// SPDX-License-Identifier: GPL-2.0
/* The "disconnect" verb, which closes sessions. */
#include <errno.h>

#include "cmd/outcome.h"
#include "cmd/show.h"
#include "cmd/verbs.h"

static bool is_named(const struct session *session, const char *word)
{
	const struct record *record = session->record;
	struct host host;

	if (record_is(record, "session", word) || record_is(record, "acl", word) ||
	    (session->acl &&
	     (str_eq(acl_label(session->acl), word) || acl_in_group(session->acl, word))))
		return true;
	return host_parse(word, &host) &&
	       host_covers(&host, record_get(record, "initiator"), record_get(record, "peer"));
}

static int close_session(const struct session *session)
{
	const char *number = record_get(session->record, "session");
	__autofree char *host = session_host(session);
	int err = session_close(session);

	/* ENOENT means that the session has ended by itself meanwhile. */
	if (err && err != -ENOENT)
		return fail("cannot close session %s of %s: %s", number, host, strerror(-err));
	outcome_add(ACTION_REMOVE, "session %s of %s", number, host);
	print_line("Closed session %s of %s.", number, host);
	return EXIT_OK;
}

static int disconnect(struct view *view)
{
	const char *word = arg_operand(view->args, 0);
	int status = EXIT_OK;
	bool found = false;

	vec_for_each(session, &view->sessions.list) {
		if (!is_named(session, word))
			continue;
		found = true;
		if (close_session(session))
			status = EXIT_FAILED;
	}
	if (!found)
		tell("\"%s\" has no session; 'srptctl sessions' lists those there are", word);
	else if (!status)
		print_line("The host may log in again, as Linux does by itself; 'srptctl acl remove' keeps it out.");
	return status;
}

static int run_disconnect(const struct args *args)
{
	outcome_begin(args);
	return outcome_end(args, show_run(args, VIEW_SESSIONS | VIEW_NO_LIST, disconnect));
}

const struct verb verb_disconnect = {
	.name = "disconnect",
	.operands = "HOST|SESSION",
	.summary = "Close a host's sessions, or one by its number",
	.options = list_options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run_disconnect,
};
