#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest's CPUs offer no instruction that the emulator is known to get wrong, and
# have working timers. Every other test would otherwise fail now and then, or crawl.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

timers_work()
{
	equal "$(grep -c 'event_handler: *hrtimer_interrupt' /proc/timer_list)" "$(nproc)" \
		"CPUs with high-resolution timers"
}

check "each CPU has a one-shot timer" timers_work
check "CMPXCHG16B is absent, or keeps the flags" cpu-flags
finish
