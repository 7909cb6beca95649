// SPDX-License-Identifier: GPL-2.0
/* The steps of one port's test. Each is checked at the initiator and in the driver's lists. */
#include <errno.h>

#include "initiator.h"
#include "trial.h"
#include "util/record.h"

/* The first completion of an idle channel may belong to its last command. */
#define IDLE_COMPLETIONS	2
#define IDLE_POLL_MS		500

/* What the job keeps to itself. */
struct run {
	struct trial *trial;
	char *address;		/* NULL on InfiniBand */
	struct scratch scratch;
	struct initiator initiator;
	struct disk *disk;
	struct strings errors;
};

/* The driver's records of the scratch target's session. */
struct session_view {
	struct records sessions, all_channels;
	const struct record *session;
	const struct record *channels[INITIATOR_CHANNELS];
	size_t nr_channels;	/* that are live */
};

static const char *const negotiated_keys[NR_NEGOTIATED] = {
	"channels", "queue_depth", "max_it_iu", "max_ti_iu", "immediate",
	"read_depth", "sq_size", "max_sge", "max_inline",
};

const char *trial_negotiated_name(size_t index)
{
	return negotiated_keys[index];
}

static void view_read(struct session_view *view, const struct run *run)
{
	*view = (struct session_view){};
	records_read(&view->sessions, "sessions");
	vec_for_each(session, &view->sessions)
		if (record_is(session, "target", run->scratch.id))
			view->session = session;
	if (view->session)
		records_read(&view->all_channels, "channels");
	vec_for_each(channel, &view->all_channels)
		if (record_is(channel, "session", record_get(view->session, "session")) &&
		    record_is(channel, "state", "live") && view->nr_channels < INITIATOR_CHANNELS)
			view->channels[view->nr_channels++] = channel;
}

static void view_free(struct session_view *view)
{
	records_free(&view->sessions);
	records_free(&view->all_channels);
}

static bool has_session(const struct run *run)
{
	struct session_view view;
	bool found;

	view_read(&view, run);
	found = view.session;
	view_free(&view);
	return found;
}

/* Reads the counter @key of each channel. Fails if one has been lost. */
static int read_counters(struct run *run, const char *key, uint64_t values[INITIATOR_CHANNELS])
{
	struct session_view view;
	size_t live;

	view_read(&view, run);
	live = view.nr_channels;
	for (size_t i = 0; i < INITIATOR_CHANNELS; i++)
		values[i] = i < live ? record_u64(view.channels[i], key) : 0;
	view_free(&view);
	if (live < INITIATOR_CHANNELS)
		return error_add(&run->errors, "the target has lost %zu of its %d channels",
				 INITIATOR_CHANNELS - live, INITIATOR_CHANNELS);
	return 0;
}

static void keep_lines(char text[TRIAL_TEXT_BYTES], const struct strings *lines)
{
	__autofree char *joined = strings_join(lines, "\n");

	snprintf(text, TRIAL_TEXT_BYTES, "%s", joined);
}

/* Copies what the driver's journal has on our logins, and returns whether it has any. */
static bool read_journal(struct run *run)
{
	__autofree char *us = id_format((struct id128){ run->scratch.initiator_ext,
							run->trial->port->guid });
	struct records journal = {};
	struct strings lines = {};

	if (run->scratch.id)
		records_read(&journal, "journal");
	vec_for_each(record, &journal)
		if (record_is(record, "initiator", us))
			*vec_push(&lines) = xasprintf("%s [%s]", record_get(record, "text") ?: "",
						      record_get(record, "cause") ?: "");
	keep_lines(run->trial->journal, &lines);
	strings_free(&lines);
	records_free(&journal);
	return *run->trial->journal;
}

static int set_up(struct run *run)
{
	const struct rdma_port *port = run->trial->port;

	adapter_describe(&run->trial->adapter, port);
	if (port->link != LINK_INFINIBAND) {
		run->address = adapter_address(port);
		if (!run->address) {
			run->trial->verdict = VERDICT_NO_ADDRESS;
			return -1;
		}
	}
	return scratch_make(&run->scratch, run->trial->index, port, run->address, &run->errors);
}

static bool got_no_answer(struct probe probe)
{
	return probe.stage == PROBE_REQUEST && probe.error == ETIMEDOUT;
}

static int login_failed(struct run *run, struct probe probe)
{
	int error = run->initiator.pid ? ETIMEDOUT : run->initiator.error;
	bool no_path = error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH ||
		       probe.stage == PROBE_ROUTE;

	if (no_path && probe.stage != PROBE_ANSWERED && !read_journal(run) && !has_session(run))
		run->trial->verdict = VERDICT_UNREACHABLE;
	if (run->initiator.pid)
		return error_add(&run->errors, "ib_srp had not logged in after %u s",
				 jobs_timeout_secs());
	if (error)
		return error_add(&run->errors, "ib_srp could not log in: %s", strerror(error));
	return error_add(&run->errors, "ib_srp logged in, and lost the connection at once");
}

/* Returns how many channels are live. */
static size_t note_negotiated(struct run *run)
{
	struct session_view view;
	size_t live;

	view_read(&view, run);
	live = view.nr_channels;
	for (size_t i = 0; live && i < NR_NEGOTIATED; i++) {
		const char *key = negotiated_keys[i];

		run->trial->negotiated[i] = record_u64(record_get(view.session, key) ?
						       view.session : view.channels[0], key);
	}
	run->trial->logged_in |= live > 0;
	view_free(&view);
	return live;
}

static int log_in(struct run *run)
{
	struct initiator *initiator = &run->initiator;
	struct probe probe;
	size_t live;
	bool busy;

	/* Without an answer ib_srp would repeat its request for over a minute, so ask first. */
	do
		probe = adapter_probe_self(run->trial->port, run->address, run->scratch.login_line);
	while (got_no_answer(probe) && job_wait(JOB_POLL_MS) && !job_stopped());
	if (job_stopped())
		return 0;
	if (got_no_answer(probe)) {
		run->trial->verdict = VERDICT_UNREACHABLE;
		return error_add(&run->errors, "its own connection manager did not answer a request in %u s",
				 jobs_timeout_secs());
	}

	job_progress();
	initiator_start(initiator, run->trial->port, run->address, &run->scratch);
	do
		busy = initiator_is_logging_in(initiator);
	while (!initiator_attach(initiator, run->scratch.id) && busy && job_wait(JOB_POLL_MS));
	if (!initiator->attached)
		return login_failed(run, probe);

	/* The target may learn a moment later that the last channel is established. */
	while ((live = note_negotiated(run)) < INITIATOR_CHANNELS)
		if (read_journal(run) || !job_wait(JOB_POLL_MS))
			return error_add(&run->errors, "the target has %zu of the %d channels that ib_srp asked for",
					 live, INITIATOR_CHANNELS);
	return 0;
}

static int scan(struct run *run)
{
	__autofree char *name = NULL;

	while (initiator_is_logging_in(&run->initiator))
		if (!job_wait(JOB_POLL_MS))
			return error_add(&run->errors, "ib_srp's first commands were not answered in %u s",
					 jobs_timeout_secs());
	name = initiator_find_disk(&run->initiator);
	if (!name)
		return error_add(&run->errors, "ib_srp's scan found no disk");
	return disk_open(&run->disk, name, run->scratch.serial, &run->errors);
}

static int exercise(struct run *run)
{
	uint64_t commands[INITIATOR_CHANNELS];

	return disk_exercise(run->disk, &run->trial->io, &run->errors) ?:
	       read_counters(run, "commands", commands);
}

/* Waits until the target has probed each channel, and has had an answer. */
static int idle(struct run *run)
{
	uint64_t before[INITIATOR_CHANNELS], now[INITIATOR_CHANNELS], least = 0;

	if (read_counters(run, "send_completions", before))
		return -1;
	while (least < IDLE_COMPLETIONS && !job_stopped()) {
		uint64_t earlier = least;

		if (!job_wait(IDLE_POLL_MS))
			return error_add(&run->errors, "no probe of an idle channel completed in %u s",
					 jobs_timeout_secs());
		if (read_counters(run, "send_completions", now))
			return -1;
		least = UINT64_MAX;
		for (size_t i = 0; i < INITIATOR_CHANNELS; i++)
			least = now[i] - before[i] < least ? now[i] - before[i] : least;
		if (least > earlier)
			job_progress();
	}
	return disk_spot_check(run->disk, &run->errors);
}

static int reset(struct run *run)
{
	uint64_t resets[INITIATOR_CHANNELS], total = 0;

	if (disk_reset(run->disk, &run->errors) || read_counters(run, "resets", resets))
		return -1;
	for (size_t i = 0; i < INITIATOR_CHANNELS; i++)
		total += resets[i];
	if (!total)
		return error_add(&run->errors, "the target counted no reset");
	return disk_spot_check(run->disk, &run->errors);
}

static void close_disk(struct run *run)
{
	disk_close(run->disk);
	run->disk = NULL;
}

static int log_out(struct run *run)
{
	close_disk(run);
	initiator_log_out(&run->initiator);
	while (!initiator_is_gone(&run->initiator) || has_session(run))
		if (!job_wait(JOB_POLL_MS))
			return error_add(&run->errors, "%s was still there after %u s",
					 has_session(run) ? "the target's session" :
							    "ib_srp's SCSI host",
					 jobs_timeout_secs());
	if (read_journal(run))
		return error_add(&run->errors, "the target saw a channel fail, not a logout");
	return 0;
}

static int clean_up(struct run *run)
{
	/* A logout waits for open commands. They fail once the target has closed the session. */
	bool target_first = disk_is_busy(run->disk) || initiator_is_logging_in(&run->initiator);
	int ret;

	close_disk(run);
	if (!run->scratch.id)
		return 0;
	if (!target_first)
		initiator_finish(&run->initiator, run->scratch.id);
	job_progress();
	ret = scratch_remove(&run->scratch, &run->errors);
	job_progress();
	initiator_finish(&run->initiator, run->scratch.id);
	return ret;
}

static const struct {
	const char *name;
	int (*run)(struct run *run);
} steps[NR_TRIAL_STEPS] = {
	[TRIAL_SETUP] = { "setup", set_up },
	[TRIAL_LOGIN] = { "login", log_in },
	[TRIAL_SCAN] = { "scan", scan },
	[TRIAL_IO] = { "io", exercise },
	[TRIAL_IDLE] = { "idle", idle },
	[TRIAL_RESET] = { "reset", reset },
	[TRIAL_LOGOUT] = { "logout", log_out },
	[TRIAL_CLEANUP] = { "cleanup", clean_up },
};

const char *trial_step_name(enum trial_step step)
{
	return steps[step].name;
}

/* Returns whether the step passed. @errors_text gets the reason if it failed. */
static bool run_step(struct run *run, enum trial_step step, char errors_text[TRIAL_TEXT_BYTES])
{
	struct trial *trial = run->trial;
	uint64_t start_ms = now_ms();
	int ret;

	job_doing("testing port %s, at the step \"%s\"", trial->port->name, steps[step].name);
	ret = steps[step].run(run);
	trial->step_ms[step] = now_ms() - start_ms;
	/* A step may return early when the job is stopped. */
	trial->passed[step] = !ret && (step == TRIAL_CLEANUP || !job_stopped());
	keep_lines(errors_text, &run->errors);
	strings_free(&run->errors);
	if (ret && !trial->verdict) {
		trial->step = step;
		trial->verdict = VERDICT_FAILED;
	}
	return trial->passed[step];
}

void trial_run(void *context)
{
	struct trial *trial = context;
	struct run run = { .trial = trial };

	while (trial->step < TRIAL_CLEANUP && !job_stopped() &&
	       run_step(&run, trial->step, trial->reason))
		trial->step++;
	/* It is read twice, since the cleanup may get stuck, and a record may come late. */
	read_journal(&run);
	if (run_step(&run, TRIAL_CLEANUP, trial->cleanup_errors) && trial->step == TRIAL_CLEANUP)
		trial->verdict = VERDICT_PASSED;
	read_journal(&run);
	scratch_free(&run.scratch);
	free(run.address);
}

void trial_abandon(struct trial *trial, const struct job *job)
{
	__autofree char *fate = job_fate(job);

	snprintf(trial->cleanup_errors, sizeof(trial->cleanup_errors), "%s", fate);
	if (!trial->verdict || trial->verdict == VERDICT_PASSED)
		trial->verdict = VERDICT_FAILED;
}
