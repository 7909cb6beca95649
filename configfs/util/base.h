/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory, growing arrays and error lists for the library and its callers.
 *
 * Allocation never fails: it ends the process instead.  That is safe because
 * a change that stops anywhere is completed by running it again.
 */
#ifndef CONFIGFS_UTIL_BASE_H
#define CONFIGFS_UTIL_BASE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))
#endif
#ifndef __printf
#define __printf(f, a) __attribute__((__format__(__printf__, f, a)))
#endif

/* Frees a variable when it leaves scope: __autofree char *path = ...; */
#define __autofree __attribute__((__cleanup__(free_indirect)))

static inline void free_indirect(void *variable)
{
	free(*(void **)variable);
}

__attribute__((__returns_nonnull__)) void *xzalloc(size_t bytes);
char *xstrdup(const char *text);	/* returns NULL for NULL */
char *xstrndup(const char *text, size_t len);
__printf(1, 2) char *xasprintf(const char *fmt, ...);
__printf(1, 0) char *xvasprintf(const char *fmt, va_list ap);

/* Appends to a heap string, which may start as NULL. */
__printf(2, 3) void str_append(char **text, const char *fmt, ...);
/* Replaces a heap string with a copy of @value. */
void str_set(char **text, const char *value);
/* Compares two strings, either of which may be NULL. */
bool str_eq(const char *a, const char *b);
/* Returns what follows @prefix in @text, or NULL. */
const char *str_after(const char *text, const char *prefix);
/* Parses a whole string as decimal or 0x hexadecimal. */
bool str_to_u64(const char *text, uint64_t *value);

/* A growing array.  All zeroes is empty; a push may move the items. */
#define VEC(type) struct { typeof(type) *item; size_t count; }

void *vec_grow(void *items, size_t *count, size_t size);
void vec_cut(void *items, size_t *count, size_t size, void *item);

/* Adds a zeroed item and returns its address. */
#define vec_push(v) \
	((typeof((v)->item))vec_grow(&(v)->item, &(v)->count, sizeof(*(v)->item)))
#define vec_remove(v, pos) vec_cut((v)->item, &(v)->count, sizeof(*(v)->item), pos)
#define vec_for_each(pos, v) \
	for (typeof(*(v)->item) *pos = (v)->item; pos && pos < (v)->item + (v)->count; pos++)
#define vec_sort(v, cmp) \
	((v)->count ? qsort((v)->item, (v)->count, sizeof(*(v)->item), cmp) : (void)0)

/* A list that owns its strings. */
struct strings {
	char **item;
	size_t count;
};

void strings_add(struct strings *list, const char *text);
void strings_extend(struct strings *list, const struct strings *more);
bool strings_has(const struct strings *list, const char *text);
/* Adds each non-empty piece of @text between any of @separators. */
void strings_split(struct strings *list, const char *text, const char *separators);
char *strings_join(const struct strings *list, const char *separator);
/* Orders numbers by value, so that lun_2 precedes lun_10. */
void strings_sort(struct strings *list);
void strings_free(struct strings *list);

/*
 * The library does not print.  A function that can fail for a reason that the
 * user must read takes a list, adds a line naming cause and fix, and returns
 * -1, which is also what this returns.
 */
__printf(2, 3) int error_add(struct strings *errors, const char *fmt, ...);

#endif
