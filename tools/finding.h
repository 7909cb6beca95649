/* SPDX-License-Identifier: GPL-2.0 */
/* What explain and doctor have to say, and its two printers. */
#ifndef TOOLS_FINDING_H
#define TOOLS_FINDING_H

#include "output.h"

enum level {
	LEVEL_ERROR,		/* something does not work */
	LEVEL_WARNING,		/* something may not work */
	LEVEL_NOTE,		/* nothing to act on */
};

/* In the order in which they are printed. */
enum part {
	PART_STORY,		/* from explain: what followed, and on which host */
	PART_EVIDENCE,
	PART_CERTAIN,		/* follows from the evidence */
	PART_LIKELY,		/* the usual cause; the evidence does not prove it */
	PART_NEXT,
	PART_COMMAND,		/* ready for a shell */
	NR_PARTS
};

struct finding {
	const char *id;		/* stable, for scripts */
	enum level level;
	char *title;
	size_t line;		/* where it first shows in the input, or 0 */
	size_t count;
	struct strings parts[NR_PARTS];
	struct strings field_names, field_values;
	/* The rest is for explain. */
	const char *role;	/* such as "cause"; NULL for what was decoded from a dump */
	const char *follows;	/* the ID of the finding that this is a consequence of */
	bool leads;		/* it begins a story, so it is shown even if it is a note */
	bool recovered;
};

#define REPORT_MAX_PER_ID 32

struct report {
	struct {
		struct finding **item;
		size_t count;
	} findings;
	size_t line;		/* given to each new finding */
	size_t omitted;
	char *conclusion;	/* from explain */
	bool brief;		/* print no fields, and only the notes that lead */
};

/*
 * Returns NULL for a repeat of an ID and title, which is only counted, and
 * past REPORT_MAX_PER_ID titles, so that no input makes a report grow without
 * bound. The functions that fill a finding take NULL and do nothing.
 */
__printf(4, 5) struct finding *report_add(struct report *report, enum level level, const char *id,
					  const char *fmt, ...);
__printf(3, 4) void finding_say(struct finding *finding, enum part part, const char *fmt, ...);
__printf(3, 4) void finding_field(struct finding *finding, const char *name, const char *fmt, ...);

#define say_evidence(finding, ...)	finding_say(finding, PART_EVIDENCE, __VA_ARGS__)
#define say_certain(finding, ...)	finding_say(finding, PART_CERTAIN, __VA_ARGS__)
#define say_likely(finding, ...)	finding_say(finding, PART_LIKELY, __VA_ARGS__)
#define say_next(finding, ...)		finding_say(finding, PART_NEXT, __VA_ARGS__)
#define say_command(finding, ...)	finding_say(finding, PART_COMMAND, __VA_ARGS__)

/* A fixed explanation. Any member may be NULL. */
struct advice {
	const char *certain;
	const char *likely;
	const char *next;
};

void finding_advise(struct finding *finding, const struct advice *advice);

struct finding *report_find(const struct report *report, const char *id, const char *title);
/* Returns the finding that is printed first, or NULL if there is none. */
const struct finding *report_gravest(const struct report *report);
bool report_has(const struct report *report, const char *id);
/* How many findings are errors or warnings. */
size_t report_problems(const struct report *report);
/* Both put the gravest findings first. */
void report_print(const struct report *report);
void report_to_json(const struct report *report, struct json_object *document);
void report_free(struct report *report);

/* Prints "  Label:    text", folded to the width of a terminal if @fold is set. */
void print_labelled(const char *label, const char *text, bool fold);

#endif
