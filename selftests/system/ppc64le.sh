#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A machine with pages of 64 KiB: verified I/O, and what an idle channel costs there
# beside one with pages of 4 KiB. Both run guest/pages.sh, on the same Linux.

# shellcheck source=selftests/system/lib/host.sh
. "$(dirname "$0")/lib/host.sh"
# shellcheck source=selftests/host/common.sh
. selftests/host/common.sh

# in_guest KERNEL PAGE-KIB PART...: the output stays in WORK/KERNEL.
in_guest()
{
	"$LAB/run" -k "$1" --no-slub-debug -t 3000 -- selftests/system/guest/pages.sh "${@:2}" \
		&> "$WORK/$1" || fail "$(tail -n 40 "$WORK/$1")"
}

# idle_kib KERNEL USE-SRQ
idle_kib()
{
	sed -n "s/^# use_srq=$2: an idle channel holds \([1-9][0-9]*\) KiB$/\1/p" "$WORK/$1"
}

costs_at_most_double()
{
	local small large

	capture small idle_kib 6.12 "$1" && capture large idle_kib ppc64le "$1" || return
	note "$large KiB with pages of 64 KiB, and $small KiB with pages of 4 KiB"
	holds "$large <= 2 * $small"
}

check "ppc64le with pages of 64 KiB serves verified I/O through both CMs" in_guest ppc64le 64 idle io
must in_guest 6.12 4 idle
check "an idle channel costs at most twice as much there" costs_at_most_double 0
check "with use_srq too" costs_at_most_double 1
finish
