/* SPDX-License-Identifier: GPL-2.0 */
/* What the input has shown so far, for conclusions that need several parts of it. */
#ifndef EXPLAIN_EVIDENCE_H
#define EXPLAIN_EVIDENCE_H

#include "rules.h"
#include "srpt_wire.h"
#include "values.h"

#define MAD_BYTES	256
#define MAX_EXCHANGES	64
#define MAX_PREFIXES	8
#define MAX_EVENTS	1024

/* Bytes past @len are zero, but were not in the input. */
struct mad {
	u8 bytes[MAD_BYTES];
	size_t len;			/* 0: not seen */
	size_t line;
};

/* The CM messages of one attempt to connect. */
struct exchange {
	u32 comm_id;			/* of the side that sent the REQ */
	struct mad req, rep, rej;
};

/* A subnet prefix, and the GIDs that have it. */
struct prefix {
	u8 first_gid[16];
	size_t count;
	size_t line;
};

/* One finding on one host, with all its repeats. */
struct event {
	const struct rule *rule;
	struct finding *finding;	/* NULL for context */
	char host[96];			/* such as "db1 host7" or "ib0"; may be empty */
	bool on_scsi_host;
	size_t first, last;		/* lines; @first is the first since a recovery */
	size_t count;
	const struct event *recovery;	/* what ended it, unless it came back afterwards */
	struct event *cause;
	bool replaced;			/* by @cause, which a "when" rule made of it */
};

struct evidence {
	struct report *report;
	struct exchange exchanges[MAX_EXCHANGES];	/* a ring */
	size_t nr_exchanges;
	struct prefix prefixes[MAX_PREFIXES];
	size_t nr_prefixes;
	struct event events[MAX_EVENTS];
	size_t nr_events;
	size_t last_known_line;
	/* The lines that no rule knows, if they come from an SRP program or speak of a failure. */
	size_t nr_unknown, first_unknown, last_unknown;
};

/* events.c. These report what a rule says about the current line. They may return NULL. */

struct finding *event_add(struct evidence *evidence, const struct rule *rule,
			  const struct values *values, const char *quote);
struct finding *event_add_code(struct evidence *evidence, const char *key, long code,
			       const char *quote);
struct finding *event_add_numbers(struct evidence *evidence, const char *key, u64 code, u64 number);
struct finding *event_add_words(struct evidence *evidence, const char *key, const char *name,
				const char *text);
#define event_add_plain(evidence, key) event_add_words(evidence, key, "", "")

/* Returns the last line on which a rule in @list matched, or 0. */
size_t events_last_line(const struct evidence *evidence, const char *list);
/* Applies the "when" rules. */
void events_combine(struct evidence *evidence);

/* story.c: links consequences to their causes, and writes the conclusion. */
void story_tell(struct evidence *evidence);

/* fabric.c: subnet prefixes and multicast groups. */

void fabric_saw_gid(struct evidence *evidence, const u8 gid[16]);
void fabric_saw_gid_values(struct evidence *evidence, const struct values *values);
void fabric_saw_join_request(struct evidence *evidence, u8 scope_state);
/* For a ScopeState in text, which may belong to a request or to a list of members. */
void fabric_saw_join_state(struct evidence *evidence, u8 scope_state);
/* Such as "full member, scope 2". */
char *fabric_join_state(u8 scope_state);
void fabric_conclude(struct evidence *evidence);

/* cqe.c: the error completions of Mellanox adapters. */

void cqe_report_syndrome(struct evidence *evidence, u8 syndrome, const char *quote);
/* Returns false if these bytes are no error CQE. @label is the text that introduces them. */
bool cqe_decode(struct evidence *evidence, const u8 *bytes, size_t len, const char *label);

/* mad.c, cm.c and iu.c take bytes in wire order. @form says how they were pasted. */

#define MAD_HEADER_BYTES 24

/* Whether these MAD_HEADER_BYTES start a MAD that mad_decode() knows. */
bool mad_recognise(const u8 *header);
void mad_decode(struct evidence *evidence, const struct mad *mad, const char *form);
/* Decodes an MCMemberRecord that came without its MAD, if that is what this is. */
bool member_record_decode(struct evidence *evidence, const u8 *bytes, size_t len, const char *form);

/* Returns NULL for an attribute that is no CM message. */
const char *cm_message_name(u16 attr);
void cm_decode(struct evidence *evidence, const struct mad *mad, struct finding *listing);
void cm_conclude(struct evidence *evidence);

/*
 * How long the IU that starts with these bytes must be, which may be more than
 * @len; or 0 if they do not look like one.
 */
size_t iu_expected_len(const u8 *bytes, size_t len);
/* Whether the fields of such an IU agree with each other too well to be chance. */
bool iu_is_evident(const u8 *bytes, size_t len);
void iu_decode(struct evidence *evidence, const u8 *bytes, size_t len, const char *form);
/* These list an IU that a CM message carries, and report what is wrong with it. */
void iu_login_req(struct evidence *evidence, struct finding *listing, const u8 *bytes,
		  bool rdma_cm);
void iu_login_rsp(struct evidence *evidence, struct finding *listing, const u8 *bytes);
void iu_login_rej(struct evidence *evidence, struct finding *listing, const u8 *bytes);

#endif
