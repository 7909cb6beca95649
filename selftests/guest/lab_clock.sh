#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An exact guest's clock does not run on while the host serves a file. The tests that
# time a program would otherwise fail on a busy host.
# lab: exact
# shellcheck disable=SC2317

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

# Each opening is several requests to the host, even for a file in the page cache.
opening_is_quick()
{
	local start i

	now_ms && start=$NOW_MS
	for ((i = 0; i < 500; i++)); do
		: < "$0" || return
	done
	now_ms
	note "$((NOW_MS - start)) ms"
	holds "$NOW_MS - $start < 500 * $SRPT_TEST_SLOWDOWN"
}

check "opening one of the host's files takes under a millisecond" opening_is_quick
finish
