// SPDX-License-Identifier: GPL-2.0
/* The live view of "top", which gives up columns and rows until it fits the terminal. */
#include <curses.h>
#include <locale.h>
#include <sys/param.h>
#include <time.h>
#include <wchar.h>

#include "output.h"
#include "verb.h"
#include "watch/columns.h"
#include "watch/screen.h"

/* Columns are given up sooner than cut a name to less than this. */
#define MIN_NAME_WIDTH	12
/* The first table comes no later than this, however long the interval is. */
#define FIRST_SECONDS	1.0
#define KEYS		"q quit  d disks  h hosts  b both  < > sort  r reverse"

struct screen {
	struct rows rows[NR_BY];
	int widths[NR_COLUMNS];		/* 0 for a column that is left out */
};

/* The caller frees the result. */
static wchar_t *wide_text(const char *text)
{
	__autofree char *safe = printable(text);
	wchar_t *wide = xzalloc((strlen(safe) + 1) * sizeof(*wide));

	mbstowcs(wide, safe, strlen(safe));
	for (wchar_t *c = wide; *c; c++)
		if (wcwidth(*c) < 0)
			*c = L'?';
	return wide;
}

static int wide_width(const wchar_t *wide)
{
	return wcswidth(wide, wcslen(wide));
}

static int widest_cell(const struct screen *screen, enum column column)
{
	int widest = (int)strlen(column_heading(column, BY_DISK));

	for (enum by by = 0; by < NR_BY; by++) {
		vec_for_each(row, &screen->rows[by]) {
			__autofree char *text = column_cell(column, row);
			__autofree wchar_t *wide = wide_text(text);

			widest = MAX(widest, wide_width(wide));
		}
	}
	return widest;
}

static bool any_limit(const struct screen *screen)
{
	for (enum by by = 0; by < NR_BY; by++)
		vec_for_each(row, &screen->rows[by])
			if (row->entry->limits.max_iops || row->entry->limits.max_bytes_per_sec)
				return true;
	return false;
}

static bool is_sorted_by(const struct top_view *view, enum column column)
{
	return (view->shown[BY_DISK] && view->sort[BY_DISK] == column) ||
	       (view->shown[BY_HOST] && view->sort[BY_HOST] == column);
}

static int room_for_names(const struct screen *screen)
{
	int room = COLS;

	for (enum column column = COLUMN_NAME + 1; column < NR_COLUMNS; column++)
		room -= screen->widths[column] + !!screen->widths[column];
	return room;
}

/* Both tables get the same columns. One that a table is sorted by goes last. */
static void fit_columns(struct screen *screen, const struct top_view *view)
{
	int names = widest_cell(screen, COLUMN_NAME), needed = MIN(names, MIN_NAME_WIDTH);

	for (enum column column = COLUMN_NAME + 1; column < NR_COLUMNS; column++)
		screen->widths[column] = MAX(top_columns[column].width,
					     widest_cell(screen, column));
	if (!any_limit(screen) && !is_sorted_by(view, COLUMN_LIMIT))
		screen->widths[COLUMN_LIMIT] = 0;
	for (int rank = NR_COLUMNS; rank >= 0 && room_for_names(screen) < needed; rank--)
		for (enum column column = COLUMN_NAME + 1; column < NR_COLUMNS; column++)
			if (rank == (is_sorted_by(view, column) ? 0 : top_columns[column].rank))
				screen->widths[column] = 0;
	screen->widths[COLUMN_NAME] = MIN(names, room_for_names(screen));
}

/* A name that is too long loses its start, since IDs and numbered names differ at the end. */
static void draw_name(int y, int width, const char *name)
{
	__autofree wchar_t *wide = wide_text(name);
	const wchar_t *rest = wide;
	bool cut = wide_width(wide) > width;

	while (*rest && wide_width(rest) > width - cut)
		rest++;
	mvprintw(y, 0, "%s%ls", cut ? "~" : "", rest);
}

/* Draws the headings if @row is NULL. */
static void draw_row(const struct screen *screen, const struct top_view *view, enum by by, int y,
		     const struct row *row)
{
	int x = 0;

	if (!row)
		mvhline(y, 0, ' ' | A_REVERSE, COLS);
	for (enum column column = 0; column < NR_COLUMNS; column++) {
		__autofree char *text = row ? column_cell(column, row) :
					      xstrdup(column_heading(column, by));
		int width = screen->widths[column];

		if (!width)
			continue;
		attrset((row ? 0 : A_REVERSE) | (column == view->sort[by] ? A_BOLD : 0));
		if (column == COLUMN_NAME)
			draw_name(y, width, text);
		else
			mvprintw(y, x, "%*s", width, text);
		x += width + 1;
	}
	attrset(A_NORMAL);
}

static void draw_line(int y, const char *text)
{
	__autofree wchar_t *wide = wide_text(text);

	for (size_t len = wcslen(wide); len && wide_width(wide) > COLS;)
		wide[--len] = L'\0';
	mvprintw(y, 0, "%ls", wide);
}

/* Draws the headings and as many rows as fit into @height lines from @y on. */
static void draw_table(const struct screen *screen, const struct top_view *view, enum by by, int y,
		       int height)
{
	const struct rows *rows = &screen->rows[by];
	int count = MIN((int)rows->count, height - 1);
	__autofree char *more = NULL;

	if (height < 1)
		return;
	draw_row(screen, view, by, y, NULL);
	if (count < (int)rows->count && count > 1) {
		more = xasprintf("(%d more)", (int)rows->count - --count);
		draw_line(y + height - 1, more);
	}
	for (int i = 0; i < count; i++)
		draw_row(screen, view, by, y + 1 + i, &rows->item[i]);
}

/* Each table may have half of the lines, and also those that the other does not need. */
static void draw_tables(const struct screen *screen, const struct top_view *view)
{
	int lines = LINES - 2, disks = 0;

	if (view->shown[BY_DISK] && view->shown[BY_HOST]) {
		int hosts = (int)screen->rows[BY_HOST].count + 1, gap = lines > 6;

		disks = MIN((int)screen->rows[BY_DISK].count + 1,
			    MAX((lines - gap + 1) / 2, lines - gap - hosts));
		draw_table(screen, view, BY_DISK, 1, disks);
		disks += gap;
	}
	draw_table(screen, view, view->shown[BY_HOST] ? BY_HOST : BY_DISK, 1 + disks,
		   lines - disks);
}

static void draw_title(const struct top_view *view)
{
	time_t now = time(NULL);
	__autofree char *title = NULL;
	char clock[16] = "";
	struct tm local;

	if (localtime_r(&now, &local))
		strftime(clock, sizeof(clock), "%T", &local);
	title = xasprintf("%s, every %g s", clock, view->interval);
	for (enum by by = 0; by < NR_BY; by++) {
		if (view->shown[by])
			str_append(&title, ", %s by %s", by == BY_DISK ? "disks" : "hosts",
				   top_columns[view->sort[by]].key);
	}
	str_append(&title, "%s", view->reverse ? ", reversed" : "");
	for (enum by by = 0; by < NR_BY; by++)
		if (view->only[by])
			str_append(&title, ", only %s", view->only[by]);
	draw_line(0, title);
}

static void draw(const struct readings *readings, const struct top_view *view, bool measured)
{
	struct screen screen = {};

	erase();
	draw_line(LINES - 1, KEYS);
	move(0, 0);
	clrtoeol();
	draw_title(view);
	for (enum by by = 0; measured && by < NR_BY; by++)
		if (view->shown[by])
			screen.rows[by] = rows_make(readings, view, by);
	fit_columns(&screen, view);
	draw_tables(&screen, view);
	refresh();
	for (enum by by = 0; by < NR_BY; by++)
		free(screen.rows[by].item);
}

/* The tables that are shown get the column next to the first one's. */
static void move_sort(struct top_view *view, int step)
{
	enum column next = (view->sort[view->shown[BY_DISK] ? BY_DISK : BY_HOST] + NR_COLUMNS +
			    step) % NR_COLUMNS;

	for (enum by by = 0; by < NR_BY; by++)
		if (view->shown[by])
			view->sort[by] = next;
}

static void obey(struct top_view *view, int key)
{
	if (key == 'd' || key == 'h' || key == 'b') {
		view->shown[BY_DISK] = key != 'h';
		view->shown[BY_HOST] = key != 'd';
	} else if (key == '<' || key == KEY_LEFT) {
		move_sort(view, -1);
	} else if (key == '>' || key == KEY_RIGHT) {
		move_sort(view, 1);
	} else if (key == 'r') {
		view->reverse = !view->reverse;
	}
}

/* A new size of the terminal comes as a key, and needs only the drawing that follows any. */
static void loop(struct readings *readings, struct top_view *view, struct strings *errors)
{
	bool measured = false;
	int key = ERR;

	while (key != 'q' && !errors->count) {
		double wait = measured ? view->interval : MIN(view->interval, FIRST_SECONDS);

		draw(readings, view, measured);
		timeout((int)(MAX(readings->taken + wait - monotonic_seconds(), 0) * 1000) + 1);
		key = getch();
		obey(view, key);
		if (monotonic_seconds() >= readings->taken + wait)
			measured = !readings_take(readings, errors);
	}
}

int screen_run(struct readings *readings, struct top_view *view)
{
	struct strings errors = {};
	SCREEN *terminal;

	/* Our text is UTF-8, whatever the user's locale is. */
	setlocale(LC_CTYPE, "C.UTF-8");
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal)
		return fail("the terminal \"%s\" is not known; set TERM, or use --once",
			    getenv("TERM") ?: "");
	cbreak();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	loop(readings, view, &errors);
	endwin();
	delscreen(terminal);
	return errors.count ? fail_with(&errors) : EXIT_OK;
}
