/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's kselftest_harness.h, with a longer time limit. Include it after the
 * project's own headers, which define ARRAY_SIZE() unconditionally.
 *
 * An ASSERT_*() or EXPECT_*() is two statements, so it needs braces under an "if"
 * or a loop. Run a program with -h to see how to select tests.
 */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include <signal.h>

#include <kselftest_harness.h>

/* The kernel's 30 seconds are too few for an emulated guest on a slow machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#endif
