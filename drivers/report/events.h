/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_EVENTS_H
#define SRPT_EVENTS_H

#include <linux/seq_file.h>

#include "report/failure.h"

/* One line of /proc/driver/ib_srpt/events. What does not apply is NULL, empty or 0. */
struct srpt_event {
	const char *kind;
	const char *state;
	const char *cause;
	u64 session;
	const char *host;
	const struct srpt_port_id *initiator;
	const char *peer;
	const char *port;
	const char *target;
	const char *tpg;
	const char *acl;
	const char *disk;
	const char *text;
};

extern const struct seq_operations srpt_events_seq_ops;

void srpt_events_exit(void);
void srpt_event_record(const struct srpt_event *event);
void srpt_event_disk(const char *name, const char *state);
void srpt_event_failure(const struct srpt_endpoints *ends, enum srpt_cause cause, const char *text);
void srpt_show_causes(struct seq_file *file);

#endif /* SRPT_EVENTS_H */
