// SPDX-License-Identifier: GPL-2.0
/* The "events" verb, which prints logins, logouts, refusals and changes of state. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "cmd/verbs.h"
#include "kernel/driver.h"
#include "kernel/stats.h"
#include "kernel/tree.h"
#include "output.h"
#include "util/record.h"
#include "util/sys.h"

#define MAX_EVENTS_BYTES	(16 << 20)
/* The driver's list cannot be polled; drivers/report/events.c says why. */
#define FOLLOW_PAUSE_MS		100

struct feed {
	int fd;				/* -1 while the driver is not loaded */
	bool json, follow;
	struct json_object *array;	/* for --json without --follow */
	uint64_t next_seq;		/* 0 if any may come next */
	struct model live;		/* for the names */
};

/* An event's objects, by the names that the other verbs use. Each may be NULL. */
struct names {
	char *host, *backstore, *target, *label;
};

static const struct target *find_target(const struct model *live, const struct record *event)
{
	__autofree char *dir = xasprintf("%s/%s", record_get(event, "target") ?: "",
					 record_get(event, "tpg") ?: "");

	vec_for_each(target, &live->targets)
		if (str_eq(target->dir, dir))
			return target;
	return NULL;
}

static struct names find_names(const struct model *live, const struct record *event)
{
	const char *host = record_get(event, "host") ?: record_get(event, "acl");
	const struct target *target = find_target(live, event);
	const char *disk = record_get(event, "disk");

	return (struct names){
		.host = host ? stats_host_name(live, host) : NULL,
		.backstore = disk ? stats_backstore_name(live, disk) : NULL,
		.target = xstrdup(target ? target->id : record_get(event, "target")),
		.label = xstrdup(target ? attrs_get(&target->attrs, "label") : NULL),
	};
}

static const char *logout_reason(const char *cause)
{
	static const char *const reasons[][2] = {
		{ "host", "the host ended the session" },
		{ "relogin", "the host logged in again" },
		{ "disabled", "the target was disabled" },
		{ "access", "the target no longer admits it" },
		{ "disconnected", "the administrator closed the session" },
		{ "adapter", "the adapter was removed" },
		{ "error", "its channel was lost" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (str_eq(cause, reasons[i][0]))
			return reasons[i][1];
	return cause;
}

static const char *event_text(const struct record *event)
{
	return record_is(event, "event", "logout") ? logout_reason(record_get(event, "cause")) :
						     record_get(event, "text");
}

/* Appends @value between two other texts, if there is one. */
static void add_part(char **line, const char *before, const char *value, const char *after)
{
	if (value)
		str_append(line, "%s%s%s", before, value, after);
}

static void print_text(const struct record *event, const struct names *names)
{
	time_t when = (time_t)strtoll(record_get(event, "time") ?: "0", NULL, 10);
	const char *initiator = record_get(event, "initiator");
	__autofree char *line = NULL;
	char clock[32] = "";
	struct tm local;

	if (localtime_r(&when, &local))
		strftime(clock, sizeof(clock), "%F %T", &local);
	line = xasprintf("%s %-7s", clock, record_get(event, "event") ?: "-");
	add_part(&line, " ", names->host ?: initiator, "");
	add_part(&line, " (", record_get(event, "peer"), ")");
	add_part(&line, initiator ? " to " : " ", names->label ?: names->target, "");
	add_part(&line, initiator ? " on " : " ", record_get(event, "port"), "");
	add_part(&line, ", session ", record_get(event, "session"), "");
	add_part(&line, " ", names->backstore, "");
	add_part(&line, " is ", record_get(event, "state"), "");
	add_part(&line, " [", record_get(event, "cause"), "]");
	add_part(&line, " ", record_get(event, "count"), " events that the driver no longer has");
	add_part(&line, ": ", event_text(event), "");
	print_line("%s", line);
}

static void json_fill(struct json_object *object, const struct record *event,
		      const struct names *names)
{
	static const char *const numbers[] = { "seq", "session", "count" };
	static const char *const texts[] = {
		"event", "state", "cause", "initiator", "peer", "port", "tpg",
	};
	const char *when = record_get(event, "time") ?: "0";

	json_object_object_add(object, "time", json_object_new_double_s(strtod(when, NULL), when));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		json_add_text(object, texts[i], record_get(event, texts[i]));
	json_add_text(object, "host", names->host);
	json_add_text(object, "target", names->target);
	json_add_text(object, "target_label", names->label);
	json_add_text(object, "backstore", names->backstore);
	json_add_text(object, "text", event_text(event));
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (record_get(event, numbers[i]))
			json_add_u64(object, numbers[i], record_u64(event, numbers[i]));
		else
			json_add_text(object, numbers[i], NULL);
}

static void print_event(struct feed *feed, const struct record *event)
{
	struct names names = find_names(&feed->live, event);
	struct json_object *document;

	if (feed->array) {
		json_fill(json_add_object(feed->array, NULL), event, &names);
	} else if (feed->json) {
		document = json_document();
		json_fill(document, event, &names);
		puts(json_object_to_json_string_ext(document, JSON_C_TO_STRING_NOSLASHESCAPE));
		json_object_put(document);
	} else {
		print_text(event, &names);
	}
	free(names.host);
	free(names.backstore);
	free(names.target);
	free(names.label);
}

/* Prints an event that the driver cannot report itself, given as a line of its list. */
static __printf(2, 3) void print_own_event(struct feed *feed, const char *fmt, ...)
{
	struct records events = {};
	__autofree char *line = NULL;
	va_list ap;

	va_start(ap, fmt);
	line = xvasprintf(fmt, ap);
	va_end(ap);
	records_parse(&events, line);
	print_event(feed, events.item);
	records_free(&events);
}

static void print_events(struct feed *feed, const char *text)
{
	struct strings ignored = {};
	struct records events = {};

	/* A tree that is being changed may read with errors, and still gives the names. */
	model_free(&feed->live);
	tree_read_brief(&feed->live, &ignored);
	strings_free(&ignored);
	records_parse(&events, text);
	vec_for_each(event, &events) {
		uint64_t seq = record_u64(event, "seq");

		if (feed->next_seq && seq > feed->next_seq)
			print_own_event(feed, "time=%s event=missed count=%" PRIu64,
					record_get(event, "time") ?: "0", seq - feed->next_seq);
		feed->next_seq = seq + 1;
		print_event(feed, event);
	}
	records_free(&events);
}

/* Each call prints only what is new. Returns 0 or an errno. */
static int read_events(struct feed *feed)
{
	size_t len;
	__autofree char *text = read_all(feed->fd, MAX_EVENTS_BYTES, &len);

	if (!text)
		return errno;
	if (len)
		print_events(feed, text);
	return 0;
}

static int open_events(void)
{
	__autofree char *path = sys_path(PROC_DIR "/events");

	return open(path, O_RDONLY | O_CLOEXEC);
}

static void note_driver(struct feed *feed)
{
	print_own_event(feed, "time=%lld event=driver state=%s", (long long)time(NULL),
			feed->fd < 0 ? "unloaded" : "loaded");
	feed->next_seq = 1;
}

/* Goes on across a reload of the driver, until the output cannot be written. */
static int follow(struct feed *feed)
{
	int err = 0;

	while (!err && !fflush(stdout)) {
		poll(NULL, 0, FOLLOW_PAUSE_MS);
		if (feed->fd < 0) {
			feed->fd = open_events();
			if (feed->fd < 0)
				continue;
			note_driver(feed);
		}
		err = read_events(feed);
		if (err == EIO) {
			close(feed->fd);
			feed->fd = -1;
			note_driver(feed);
			err = 0;
		}
	}
	return err;
}

static int fail_to_open(int err)
{
	__autofree char *version = NULL;

	if (err != ENOENT)
		return fail("cannot open " PROC_DIR "/events: %s", strerror(err));
	if (driver_identify(&version) == DRIVER_ABSENT)
		return fail("ib_srpt is not loaded, so there are no events; 'srptctl export' and 'srptctl apply' load it");
	return fail("the loaded ib_srpt keeps no events; 'srptctl doctor' says how to exchange it");
}

static int run_events(const struct args *args)
{
	struct feed feed = { .json = arg_flag(args, "json"), .follow = arg_flag(args, "follow") };
	struct json_object *document = NULL;
	int err;

	feed.fd = open_events();
	if (feed.fd < 0)
		return fail_to_open(errno);
	tzset();
	if (feed.json && !feed.follow) {
		document = json_document();
		feed.array = json_add_array(document, "events");
	}
	err = read_events(&feed);
	if (!err && feed.follow)
		err = follow(&feed);
	if (!err && document)
		json_print_and_free(document);
	else
		json_object_put(document);
	if (feed.fd >= 0)
		close(feed.fd);
	model_free(&feed.live);
	return err ? fail("cannot read " PROC_DIR "/events: %s", strerror(err)) : EXIT_OK;
}

const struct verb verb_events = {
	.name = "events",
	.summary = "List logins, logouts, refusals and changes of state",
	.options = (const struct verb_option[]){
		{ "follow", NULL, "go on printing new ones", false },
		OPTION_JSON,
		{}
	},
	.run = run_events,
};
