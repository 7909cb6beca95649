// SPDX-License-Identifier: GPL-2.0
/* The "rejects" verb, which prints the driver's journal with a fix for each record. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "cmd/remedy.h"
#include "cmd/verbs.h"
#include "finding.h"
#include "kernel/driver.h"
#include "kernel/tree.h"
#include "util/sys.h"

#define MAX_JOURNAL_BYTES	(16 << 20)
/* The pause between two reads lets the driver merge a burst of repeats into one record. */
#define FOLLOW_PAUSE_MS		500

struct time_text {
	char text[32];
};

static struct time_text format_time(const struct record *record, const char *key)
{
	time_t when = (time_t)record_u64(record, key);
	struct time_text out = {};
	struct tm local;

	if (localtime_r(&when, &local))
		strftime(out.text, sizeof(out.text), "%F %T", &local);
	return out;
}

static const char *text_of(const struct record *record, const char *key)
{
	return record_get(record, key) ?: "-";
}

static const char *event_words(const struct record *record)
{
	if (record_is(record, "event", "refused"))
		return "refused login";
	return record_is(record, "event", "failed") ? "login failed" : "lost channel";
}

static void print_record(const struct record *record, const struct remedy *remedy)
{
	__autofree char *title = remedy->target ? target_title(remedy->target) : NULL;

	print_line("%s %s [%s]", format_time(record, "time").text, event_words(record),
		   text_of(record, "cause"));
	print_line("  From:     %s (%s)", text_of(record, "initiator"), text_of(record, "peer"));
	print_line("  To:       %s on %s", title ?: text_of(record, "target_id"),
		   text_of(record, "port"));
	if (record_u64(record, "count") > 1)
		print_line("  Count:    %" PRIu64 " since %s", record_u64(record, "count"),
			   format_time(record, "first").text);
	print_labelled("Cause:", text_of(record, "text"), true);
	if (remedy->fixed)
		print_labelled("Fixed:", "the configuration has changed since; log in again", true);
	else if (record_get(record, "target") && !remedy->target)
		print_labelled("Note:", "that target has been removed since", true);
	if (remedy->command) {
		print_labelled("Run:", remedy->command, false);
		print_labelled("Effect:", remedy->effect, true);
	}
}

static void json_add_record(struct json_object *array, const struct record *record,
			    const struct remedy *remedy)
{
	static const char *const numbers[] = { "seq", "time", "first", "count", "got", "expected" };
	static const char *const texts[] = {
		"event", "cause", "code", "initiator", "peer", "port", "target_id", "target", "tpg",
		"text",
	};
	struct json_object *object = json_add_object(array, NULL);

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (record_get(record, numbers[i]))
			json_add_u64(object, numbers[i], record_u64(record, numbers[i]));
		else
			json_add_text(object, numbers[i], NULL);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		json_add_text(object, texts[i], record_get(record, texts[i]));
	json_add_bool(object, "fixed", remedy->fixed);
	json_add_text(object, "command", remedy->command);
	json_add_text(object, "effect", remedy->effect);
}

struct listing {
	int fd;
	bool json, follow;
	size_t printed;
};

static void print_records(struct listing *listing, const struct records *records,
			  const struct model *live)
{
	struct json_object *document = json_document();
	struct json_object *array = json_add_array(document, "rejects");

	vec_for_each(record, records) {
		struct remedy remedy;

		remedy_find(&remedy, record, live);
		if (listing->json) {
			json_add_record(array, record, &remedy);
		} else {
			if (listing->printed++)
				putchar('\n');
			print_record(record, &remedy);
		}
		remedy_free(&remedy);
	}
	if (listing->json && !listing->follow) {
		json_print_and_free(document);
		return;
	}
	if (listing->json && records->count)
		puts(json_object_to_json_string_ext(document, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(document);
}

/* The file's position is a sequence number, so each call gets only what is new. */
static int print_new_records(struct listing *listing)
{
	struct strings errors = {};
	struct records records = {};
	struct model live = {};
	size_t len;
	__autofree char *text = read_all(listing->fd, MAX_JOURNAL_BYTES, &len);

	if (!text)
		return fail("cannot read " PROC_DIR "/journal: %s", strerror(errno));
	records_parse(&records, text);
	/* The causes are worth having even without their commands. */
	if (records.count && tree_read_brief(&live, &errors))
		warn_with(&errors);
	print_records(listing, &records, &live);
	model_free(&live);
	records_free(&records);
	return EXIT_OK;
}

static int follow(struct listing *listing)
{
	struct pollfd journal = { .fd = listing->fd, .events = POLLPRI };
	int status = EXIT_OK;

	/* main() reports output that cannot be written. */
	while (!status && !fflush(stdout)) {
		poll(NULL, 0, FOLLOW_PAUSE_MS);
		if (TEMP_FAILURE_RETRY(poll(&journal, 1, -1)) < 0)
			return fail("cannot wait for the journal: %s", strerror(errno));
		status = print_new_records(listing);
	}
	return status;
}

static int fail_to_open(int error)
{
	__autofree char *version = NULL;

	switch (driver_identify(&version)) {
	case DRIVER_ABSENT:
		return fail("ib_srpt is not loaded, so there is no journal; 'srptctl export' and 'srptctl apply' load it");
	case DRIVER_IN_TREE:
		return fail("the kernel's own ib_srpt is loaded, and keeps no journal; try 'dmesg | srptctl explain'");
	default:
		return fail("cannot open " PROC_DIR "/journal: %s", strerror(error));
	}
}

static int run_rejects(const struct args *args)
{
	__autofree char *path = sys_path(PROC_DIR "/journal");
	struct listing listing = {
		.json = arg_flag(args, "json"),
		.follow = arg_flag(args, "follow"),
		.fd = open(path, O_RDONLY | O_CLOEXEC),
	};
	int status;

	if (listing.fd < 0)
		return fail_to_open(errno);
	tzset();
	status = print_new_records(&listing);
	if (!status && listing.follow)
		status = follow(&listing);
	else if (!status && !listing.json && !listing.printed)
		puts("No login has failed and no channel has been lost since ib_srpt was loaded.");
	close(listing.fd);
	return status;
}

const struct verb verb_rejects = {
	.name = "rejects",
	.summary = "List failed logins and lost channels, each with its fix",
	.options = (const struct verb_option[]){
		{ "follow", NULL, "go on printing new ones", false },
		OPTION_JSON,
		{}
	},
	.run = run_rejects,
};
