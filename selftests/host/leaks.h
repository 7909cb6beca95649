/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The harness ends each test with _exit(), so LeakSanitizer never looks by itself.
 * A fixture's teardown calls expect_no_leaks() instead.
 */
#ifndef SELFTESTS_LEAKS_H
#define SELFTESTS_LEAKS_H

#include "../lib/harness.h"

/* From <sanitizer/lsan_interface.h>, which not every compiler's package has. */
int __lsan_do_recoverable_leak_check(void);

static inline void expect_no_leaks(struct __test_metadata *_metadata)
{
	/* A test that stopped at an assertion had no chance to free its memory. */
	if (_metadata->exit_code != KSFT_PASS)
		return;
	EXPECT_EQ(__lsan_do_recoverable_leak_check(), 0);
}

#endif
