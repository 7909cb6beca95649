// SPDX-License-Identifier: GPL-2.0
/* The "sessions" verb, which lists who is logged in. */
#include "cmd/show.h"
#include "cmd/verbs.h"

static void add_row(struct table *table, const struct session *session)
{
	const struct record *record = session->record;

	table_text(table, record_get(record, "session"));
	table_take(table, session_host(session));
	table_text(table, record_get(record, "peer"));
	table_take(table, session->target ? target_title(session->target) : NULL);
	table_text(table, record_get(record, "port"));
	table_text(table, record_get(record, "state"));
	table_text(table, record_get(record, "channels"));
	table_text(table, record_get(record, "luns"));
	table_take(table, show_seconds(record_u64(record, "age_s")));
	table_take(table, show_bytes(record_u64(record, "read_bytes")));
	table_take(table, show_bytes(record_u64(record, "write_bytes")));
	table_text(table, record_get(record, "errors"));
}

static int show_sessions(struct view *view)
{
	view_list(view, "sessions",
		  "SESSION HOST PEER TARGET PORT STATE CHANNELS LUNS AGE READ WRITTEN ERRORS");
	vec_for_each(session, &view->sessions.list) {
		if (view->json)
			json_add_session(view->array, session);
		else
			add_row(&view->table, session);
	}
	return EXIT_OK;
}

static int run_sessions(const struct args *args)
{
	return show_run(args, VIEW_SESSIONS, show_sessions);
}

const struct verb verb_sessions = {
	.name = "sessions",
	.summary = "List who is logged in",
	.options = list_options,
	.run = run_sessions,
};
