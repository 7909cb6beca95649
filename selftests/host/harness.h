/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A TAP harness for test programs of one source file. It supplies main().
 *
 *	TEST(sum_wraps)
 *	{
 *		EXPECT_EQ(sum(255, 1), 0);
 *	}
 *
 * Each test runs in a process of its own, so a crash or a sanitizer's report
 * fails that test alone. A failed expectation ends its test, and a test that
 * expects nothing fails. Arguments select tests by name.
 */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define HARNESS_TIMEOUT_S 300

struct harness_test {
	const char *name;
	void (*run)(void);
	struct harness_test *next;
};

static struct harness_test *harness_tests, **harness_tail = &harness_tests;
static bool harness_expected;

#define TEST(name)								\
	static void test_##name(void);						\
	static void __attribute__((constructor)) register_##name(void)		\
	{									\
		static struct harness_test test = { #name, test_##name, NULL };	\
										\
		*harness_tail = &test;						\
		harness_tail = &test.next;					\
	}									\
	static void test_##name(void)

/* EXPECT_MSG(condition, format, ...) says more than the condition's text. */
#define EXPECT_MSG(condition, ...) \
	(harness_expected = true, \
	 (condition) ? (void)0 : harness_fail(__FILE__, __LINE__, __VA_ARGS__))
#define EXPECT(condition) EXPECT_MSG(condition, "not true: %s", #condition)
#define EXPECT_EQ(got, want) harness_equal(__FILE__, __LINE__, #got, got, want)
#define EXPECT_STREQ(got, want) harness_string(__FILE__, __LINE__, #got, got, want)
#define EXPECT_MEMEQ(got, want, size) harness_memory(__FILE__, __LINE__, #got, got, want, size)

static inline __attribute__((noreturn, format(printf, 3, 4)))
void harness_fail(const char *file, int line, const char *format, ...)
{
	va_list args;

	printf("# %s:%d: ", file, line);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	/* Not exit(): what the test had no chance to free is no leak. */
	_exit(EXIT_FAILURE);
}

static inline void harness_equal(const char *file, int line, const char *text,
				 unsigned long long got, unsigned long long want)
{
	harness_expected = true;
	if (got != want)
		harness_fail(file, line, "%s is %lld (%#llx), expected %lld (%#llx)", text,
			     (long long)got, got, (long long)want, want);
}

static inline void harness_string(const char *file, int line, const char *text,
				  const char *got, const char *want)
{
	harness_expected = true;
	if (!got || strcmp(got, want) != 0)
		harness_fail(file, line, "%s is \"%s\", expected \"%s\"", text,
			     got ? got : "(null)", want);
}

static inline void harness_memory(const char *file, int line, const char *text,
				  const void *got, const void *want, size_t size)
{
	const unsigned char *a = got, *b = want;
	size_t i;

	harness_expected = true;
	for (i = 0; i < size; i++)
		if (a[i] != b[i])
			harness_fail(file, line, "byte %zu of %s is %#04x, expected %#04x",
				     i, text, a[i], b[i]);
}

static bool harness_passes(const struct harness_test *test)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		alarm(HARNESS_TIMEOUT_S);
		test->run();
		if (!harness_expected)
			puts("# the test expected nothing");
		exit(harness_expected ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0) {
		perror("# running the test");
		return false;
	}
	if (WIFSIGNALED(status))
		printf("# %s\n", strsignal(WTERMSIG(status)));
	return status == 0;
}

static bool harness_selected(const struct harness_test *test, int argc, char **argv)
{
	int i;

	for (i = 1; i < argc; i++)
		if (strcmp(argv[i], test->name) == 0)
			return true;
	return argc == 1;
}

int main(int argc, char **argv)
{
	const struct harness_test *test;
	int count = 0, failures = 0;

	setvbuf(stdout, NULL, _IOLBF, 0);
	puts("TAP version 13");
	for (test = harness_tests; test; test = test->next) {
		bool passed;

		if (!harness_selected(test, argc, argv))
			continue;
		passed = harness_passes(test);
		failures += !passed;
		printf("%s %d %s\n", passed ? "ok" : "not ok", ++count, test->name);
	}
	printf("1..%d\n", count);
	return failures || !count ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
