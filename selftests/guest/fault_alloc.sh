#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each allocation that a login, its I/O and its logout make, in the driver or in
# what it calls, fails in turn: selftests/initiator/srp_starve.c.
# lab: only debug: stock kernels cannot inject failed allocations

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/scripted.sh
. "$(dirname "$0")/lib/scripted.sh"

# Only allocations with the driver's code on their stack count.
aim_at_driver()
{
	local code dir

	mapfile -t code < <(awk '$4 == "[ib_srpt]" && $2 ~ /[tT]/ { print $1 }' /proc/kallsyms | sort)
	for dir in /sys/kernel/debug/{failslab,fail_page_alloc}; do
		put "$dir/require-start" "0x${code[0]}" && put "$dir/require-end" "0x${code[-1]}" &&
			put "$dir/stacktrace-depth" 32 && put "$dir/ignore-gfp-wait" N &&
			put "$dir/verbose" 0 || return
	done
	put /sys/kernel/debug/fail_page_alloc/min-order 0
}

must ib_up
must target_load srpt_srq_size=16
must backstore_ramdisk disk 4
must target_export disk
must put "$TPG/attrib/queue_depth" 3
must scripted_path
must aim_at_driver
must quiet_console

check "each slab allocation fails in turn" srp_starve failslab
check "each page allocation fails in turn" srp_starve fail_page_alloc
must put "$TPG/attrib/use_srq" 1
check "each slab allocation, with a shared receive queue" srp_starve failslab
check "each page allocation, with a shared receive queue" srp_starve fail_page_alloc
check "the module unloads" target_unload
finish
