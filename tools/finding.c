// SPDX-License-Identifier: GPL-2.0
#include "finding.h"

#define LABEL_COLUMNS	12
#define TEXT_COLUMNS	(80 - LABEL_COLUMNS)

static const struct {
	const char *name;
	enum colour colour;
} levels[] = {
	[LEVEL_ERROR]	= { "error", COLOUR_RED },
	[LEVEL_WARNING]	= { "warning", COLOUR_YELLOW },
	[LEVEL_NOTE]	= { "note", COLOUR_BOLD },
};

static const struct {
	const char *label;
	const char *key;
} parts[NR_PARTS] = {
	[PART_STORY]	= { "Story:", "story" },
	[PART_EVIDENCE]	= { "Evidence:", "evidence" },
	[PART_CERTAIN]	= { "Certain:", "certain" },
	[PART_LIKELY]	= { "Likely:", "likely" },
	[PART_NEXT]	= { "Next:", "next" },
	[PART_COMMAND]	= { "Run:", "commands" },
};

struct finding *report_add(struct report *report, enum level level, const char *id,
			   const char *fmt, ...)
{
	__autofree char *title = NULL;
	struct finding *finding;
	size_t same_id = 0;
	va_list ap;

	va_start(ap, fmt);
	title = xvasprintf(fmt, ap);
	va_end(ap);

	vec_for_each(old, &report->findings) {
		if (strcmp((*old)->id, id) != 0)
			continue;
		if (str_eq((*old)->title, title)) {
			(*old)->count++;
			return NULL;
		}
		same_id++;
	}
	if (same_id >= REPORT_MAX_PER_ID) {
		report->omitted++;
		return NULL;
	}

	finding = xzalloc(sizeof(*finding));
	*finding = (struct finding){
		.id = id,
		.level = level,
		.title = xstrdup(title),
		.line = report->line,
		.count = 1,
	};
	*vec_push(&report->findings) = finding;
	return finding;
}

void finding_say(struct finding *finding, enum part part, const char *fmt, ...)
{
	va_list ap;

	if (!finding)
		return;
	va_start(ap, fmt);
	*vec_push(&finding->parts[part]) = xvasprintf(fmt, ap);
	va_end(ap);
}

void finding_field(struct finding *finding, const char *name, const char *fmt, ...)
{
	va_list ap;

	if (!finding)
		return;
	strings_add(&finding->field_names, name);
	va_start(ap, fmt);
	*vec_push(&finding->field_values) = xvasprintf(fmt, ap);
	va_end(ap);
}

void finding_advise(struct finding *finding, const struct advice *advice)
{
	if (advice->certain)
		say_certain(finding, "%s", advice->certain);
	if (advice->likely)
		say_likely(finding, "%s", advice->likely);
	if (advice->next)
		say_next(finding, "%s", advice->next);
}

struct finding *report_find(const struct report *report, const char *id, const char *title)
{
	vec_for_each(finding, &report->findings)
		if (str_eq((*finding)->id, id) && str_eq((*finding)->title, title))
			return *finding;
	return NULL;
}

bool report_has(const struct report *report, const char *id)
{
	vec_for_each(finding, &report->findings)
		if (str_eq((*finding)->id, id))
			return true;
	return false;
}

size_t report_problems(const struct report *report)
{
	size_t count = 0;

	vec_for_each(finding, &report->findings)
		count += (*finding)->level != LEVEL_NOTE;
	return count;
}

/* How much of @text goes on one line. A word is never broken. */
static size_t fold_at(const char *text)
{
	const char *space;

	if (strlen(text) <= TEXT_COLUMNS)
		return strlen(text);
	space = memrchr(text, ' ', TEXT_COLUMNS + 1);
	return space ? (size_t)(space - text) : strcspn(text, " ");
}

void print_labelled(const char *label, const char *text, bool fold)
{
	__autofree char *safe = printable(text);

	for (const char *rest = safe; *rest; rest += strspn(rest, " ")) {
		size_t len = fold ? fold_at(rest) : strlen(rest);

		printf("  %-*s%.*s\n", LABEL_COLUMNS - 2, label, (int)len, rest);
		label = "";
		rest += len;
	}
}

static void print_finding(const struct finding *finding, bool brief)
{
	__autofree char *title = printable(finding->title);

	print_coloured(levels[finding->level].colour, levels[finding->level].name);
	printf(": %s [%s]\n", title, finding->id);
	if (finding->line && finding->count > 1)
		printf("  Line:     %zu, and %zu more like it\n", finding->line,
		       finding->count - 1);
	else if (finding->line)
		printf("  Line:     %zu\n", finding->line);

	for (int part = 0; part < NR_PARTS; part++)
		vec_for_each(text, &finding->parts[part])
			print_labelled(parts[part].label, *text, part != PART_COMMAND);
	for (size_t i = 0; !brief && i < finding->field_names.count; i++)
		printf("    %-27s %s\n", finding->field_names.item[i],
		       finding->field_values.item[i]);
}

static bool precedes(const struct finding *a, const struct finding *b)
{
	return a->level != b->level ? a->level < b->level : a->line < b->line;
}

const struct finding *report_gravest(const struct report *report)
{
	const struct finding *gravest = NULL;

	vec_for_each(finding, &report->findings)
		if (!gravest || precedes(*finding, gravest))
			gravest = *finding;
	return gravest;
}

/* Sorts by level, then by line. Equal findings keep their order, which qsort() does not promise. */
static struct finding **in_order(const struct report *report)
{
	struct finding **order = xzalloc((report->findings.count + 1) * sizeof(void *));

	for (size_t i = 0; i < report->findings.count; i++) {
		size_t at = i;

		for (; at && precedes(report->findings.item[i], order[at - 1]); at--)
			order[at] = order[at - 1];
		order[at] = report->findings.item[i];
	}
	return order;
}

void report_print(const struct report *report)
{
	__autofree struct finding **order = in_order(report);
	size_t shown = 0, hidden = 0;

	if (report->conclusion && !report_problems(report))
		shown = puts(report->conclusion) >= 0;
	for (size_t i = 0; order[i]; i++) {
		if (report->brief && order[i]->level == LEVEL_NOTE && !order[i]->leads) {
			hidden++;
			continue;
		}
		if (shown++)
			putchar('\n');
		print_finding(order[i], report->brief);
	}
	if (hidden)
		printf("\n--verbose shows %zu more note%s, and the decoded fields.\n", hidden,
		       hidden == 1 ? "" : "s");
	if (report->omitted)
		printf("\n%zu more are not shown: at most %d of each kind are.\n", report->omitted,
		       REPORT_MAX_PER_ID);
}

static void finding_to_json(const struct finding *finding, struct json_object *object)
{
	struct json_object *fields;

	json_add_text(object, "id", finding->id);
	json_add_text(object, "level", levels[finding->level].name);
	json_add_text(object, "title", finding->title);
	if (finding->line) {
		json_add_u64(object, "line", finding->line);
		json_add_u64(object, "count", finding->count);
		json_add_text(object, "role", finding->role);
		json_add_text(object, "follows", finding->follows);
		json_add_bool(object, "recovered", finding->recovered);
	}
	for (int part = finding->line ? PART_STORY : PART_EVIDENCE; part < NR_PARTS; part++)
		json_add_strings(object, parts[part].key, &finding->parts[part]);
	fields = json_add_object(object, "fields");
	for (size_t i = 0; i < finding->field_names.count; i++)
		json_add_text(fields, finding->field_names.item[i], finding->field_values.item[i]);
}

void report_to_json(const struct report *report, struct json_object *document)
{
	struct json_object *array = json_add_array(document, "findings");
	__autofree struct finding **order = in_order(report);

	for (size_t i = 0; order[i]; i++)
		finding_to_json(order[i], json_add_object(array, NULL));
	json_add_u64(document, "omitted", report->omitted);
}

void report_free(struct report *report)
{
	vec_for_each(finding, &report->findings) {
		for (int part = 0; part < NR_PARTS; part++)
			strings_free(&(*finding)->parts[part]);
		strings_free(&(*finding)->field_names);
		strings_free(&(*finding)->field_values);
		free((*finding)->title);
		free(*finding);
	}
	free(report->findings.item);
	free(report->conclusion);
	*report = (struct report){};
}
