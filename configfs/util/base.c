// SPDX-License-Identifier: GPL-2.0
/* Allocation that cannot fail, growing arrays, lists of strings and lists of errors. */
#include <err.h>
#include <stdio.h>

#include "srpt_text.h"
#include "util/base.h"

static void *must(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *xzalloc(size_t bytes)
{
	return must(calloc(1, bytes ? bytes : 1));
}

char *xstrdup(const char *text)
{
	return text ? must(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t len)
{
	return must(strndup(text, len));
}

char *xvasprintf(const char *fmt, va_list ap)
{
	char *text;

	return must(vasprintf(&text, fmt, ap) < 0 ? NULL : text);
}

char *xasprintf(const char *fmt, ...)
{
	va_list ap;
	char *text;

	va_start(ap, fmt);
	text = xvasprintf(fmt, ap);
	va_end(ap);
	return text;
}

void str_append(char **text, const char *fmt, ...)
{
	size_t len = *text ? strlen(*text) : 0;
	va_list ap;
	char *tail;

	va_start(ap, fmt);
	tail = xvasprintf(fmt, ap);
	va_end(ap);
	*text = must(realloc(*text, len + strlen(tail) + 1));
	memcpy(*text + len, tail, strlen(tail) + 1);
	free(tail);
}

void str_set(char **text, const char *value)
{
	char *copy = xstrdup(value);

	free(*text);
	*text = copy;
}

bool str_eq(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

const char *str_after(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) ? NULL : text + len;
}

bool str_to_u64(const char *text, uint64_t *value)
{
	u64 number;

	if (!srpt_number_parse(text, &number))
		return false;
	*value = number;
	return true;
}

void *vec_grow(void *items, size_t *count, size_t size)
{
	size_t used = (*count)++;
	char *array;

	memcpy(&array, items, sizeof(array));
	/* No capacity is stored: the array doubles whenever its count reaches a power of two. */
	if (!(used & (used - 1)))
		array = must(reallocarray(array, used ? used * 2 : 1, size));
	memcpy(items, &array, sizeof(array));
	return memset(array + used * size, 0, size);
}

void vec_cut(void *items, size_t *count, size_t size, void *item)
{
	char *end = (char *)items + (*count)-- * size;
	char *next = (char *)item + size;

	memmove(item, next, end - next);
}

void strings_add(struct strings *list, const char *text)
{
	*vec_push(list) = xstrdup(text);
}

void strings_extend(struct strings *list, const struct strings *more)
{
	vec_for_each(item, more)
		strings_add(list, *item);
}

bool strings_has(const struct strings *list, const char *text)
{
	vec_for_each(item, list)
		if (!strcmp(*item, text))
			return true;
	return false;
}

void strings_split(struct strings *list, const char *text, const char *separators)
{
	for (;;) {
		size_t len;

		text += strspn(text, separators);
		len = strcspn(text, separators);
		if (!len)
			return;
		*vec_push(list) = xstrndup(text, len);
		text += len;
	}
}

char *strings_join(const struct strings *list, const char *separator)
{
	size_t bytes = 1;
	char *text, *end;

	vec_for_each(item, list)
		bytes += strlen(*item) + strlen(separator);
	text = xzalloc(bytes);
	end = text;
	vec_for_each(item, list) {
		if (item != list->item)
			end = stpcpy(end, separator);
		end = stpcpy(end, *item);
	}
	return text;
}

static int compare_strings(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(struct strings *list)
{
	vec_sort(list, compare_strings);
}

void strings_free(struct strings *list)
{
	vec_for_each(item, list)
		free(*item);
	free(list->item);
	*list = (struct strings){};
}

int error_add(struct strings *errors, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	*vec_push(errors) = xvasprintf(fmt, ap);
	va_end(ap);
	return -1;
}
