// SPDX-License-Identifier: GPL-2.0
/* Prints messages and JSON, with untrusted text made safe for a terminal. */
#include <unistd.h>

#include "output.h"
#include "util/text.h"
#include "verb.h"

#define JSON_FORMAT_VERSION 1

static __printf(2, 0) void diagnose(const char *kind, const char *fmt, va_list ap)
{
	__autofree char *text = xvasprintf(fmt, ap);
	__autofree char *safe = printable(text);

	/* Keep the two streams in order when they share a pipe. */
	fflush(stdout);
	fprintf(stderr, "srptctl: %s%s\n", kind, safe);
}

int fail(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	diagnose("", fmt, ap);
	va_end(ap);
	return EXIT_FAILED;
}

int fail_with(struct strings *errors)
{
	vec_for_each(line, errors)
		fail("%s", *line);
	strings_free(errors);
	return EXIT_FAILED;
}

void tell(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	diagnose("", fmt, ap);
	va_end(ap);
}

void warning(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	diagnose("warning: ", fmt, ap);
	va_end(ap);
}

void warn_with(struct strings *errors)
{
	vec_for_each(line, errors)
		warning("%s", *line);
	strings_free(errors);
}

static struct strings *collected;

void collect_lines(struct strings *lines)
{
	collected = lines;
}

void print_line(const char *fmt, ...)
{
	__autofree char *text = NULL;
	__autofree char *safe = NULL;
	va_list ap;

	va_start(ap, fmt);
	text = xvasprintf(fmt, ap);
	va_end(ap);
	safe = printable(text);
	if (!collected)
		puts(safe);
	else if (*text)
		strings_add(collected, text);
}

char *printable(const char *text)
{
	return text_escape(text, "");
}

char *shell_word(const char *text)
{
	static const char plain[] = ALNUM "%+,-./:=@_";
	char *word;

	if (*text && !text[strspn(text, plain)])
		return xstrdup(text);
	if (!text_is_printable(text)) {
		__autofree char *escaped = text_escape(text, "\\'");

		return xasprintf("$'%s'", escaped);
	}
	word = xstrdup("'");
	for (; *text; text++)
		if (*text == '\'')
			str_append(&word, "'\\''");
		else
			str_append(&word, "%c", *text);
	str_append(&word, "'");
	return word;
}

void print_coloured(enum colour colour, const char *text)
{
	const char *no_colour = getenv("NO_COLOR");

	if (colour && !(no_colour && *no_colour) && !str_eq(getenv("TERM"), "dumb") &&
	    isatty(STDOUT_FILENO))
		printf("\033[%dm%s\033[0m", colour, text);
	else
		fputs(text, stdout);
}

struct json_object *json_document(void)
{
	struct json_object *document = json_object_new_object();

	json_add_u64(document, "version", JSON_FORMAT_VERSION);
	return document;
}

void json_print_and_free(struct json_object *document)
{
	puts(json_object_to_json_string_ext(document, JSON_C_TO_STRING_PRETTY |
					    JSON_C_TO_STRING_SPACED |
					    JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(document);
}

static struct json_object *json_add(struct json_object *parent, const char *key,
				    struct json_object *value)
{
	if (key)
		json_object_object_add(parent, key, value);
	else
		json_object_array_add(parent, value);
	return value;
}

void json_add_text(struct json_object *parent, const char *key, const char *text)
{
	/* JSON is UTF-8, and a path need not be. */
	__autofree char *valid = !text || text_is_utf8(text) ? xstrdup(text) : printable(text);

	json_add(parent, key, valid ? json_object_new_string(valid) : NULL);
}

void json_add_u64(struct json_object *parent, const char *key, uint64_t value)
{
	json_add(parent, key, json_object_new_uint64(value));
}

void json_add_bool(struct json_object *parent, const char *key, bool value)
{
	json_add(parent, key, json_object_new_boolean(value));
}

void json_add_strings(struct json_object *parent, const char *key, const struct strings *list)
{
	struct json_object *array = json_add_array(parent, key);

	vec_for_each(text, list)
		json_add_text(array, NULL, *text);
}

struct json_object *json_add_object(struct json_object *parent, const char *key)
{
	return json_add(parent, key, json_object_new_object());
}

struct json_object *json_add_array(struct json_object *parent, const char *key)
{
	return json_add(parent, key, json_object_new_array());
}
