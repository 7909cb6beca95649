#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# libiscsi's SCSI tests fail nothing over SRP that they pass over tcm_loop, which
# has the same LIO behind it and no transport.
# lab: not debug: it sends EXTENDED COPY, for which the debug kernel reports LIO's own code

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

# run_tests NAME DISK TESTS: leave a sorted line "SCSI.SUITE.TEST passed|skipped|failed"
# for each in a file. CUnit says "passed" of a test that libiscsi has skipped.
run_tests()
{
	local log=/run/lab/$1.log

	iscsi-test-cu --dataloss --test "$3" "$(sg_of "$2")" &> "$TMPDIR/log"
	cp "$TMPDIR/log" "$log"
	grep -q '^Run Summary:' "$log" || fail "libiscsi stopped early: $(tail "$log")" || return
	awk '/^Suite: / { suite = $2 }
	     /^  Test: / { name = "SCSI." suite "." $2; skipped = 0 }
	     /\[SKIPPED\]/ { skipped = 1 }
	     name && /(^|\.\.\.)(passed|FAILED)/ {
		print name, /(^|\.\.\.)FAILED/ ? "failed" : skipped ? "skipped" : "passed"
		name = ""
	     }' "$TMPDIR/log" | sort > "$TMPDIR/$1"
	equal "$(wc -l < "$TMPDIR/$1")" "$(awk '$1 == "tests" { print $3 }' "$TMPDIR/log")" "results"
}

# count RESULT: print how many tests had it over SRP.
count()
{
	grep -c " $1\$" "$TMPDIR/srp"
}

must ib_up
must target_load
must backstore_ramdisk local 16
must backstore_ramdisk remote 16
must target_export remote
must quiet_console
must initiator_load indirect_sg_entries=2048
must srp_login_ib "ch_count=1,$(large_commands 8)"
must srp_disks
# Where libiscsi has the suite ReportLUNs, that runs only over iSCSI.
suites=''
must capture suites iscsi-test-cu --list
must run_tests srp "$DISK" "$(grep -x 'SCSI\.[^.]*' <<< "$suites" | grep -v ReportLUNs | paste -s -d ,)"
[[ $suites != *ReportLUNs* ]] || skip "libiscsi's ReportLUNs" "it does not run on a SCSI generic device"
# An older LIO passes fewer by itself, as the control below shows.
[[ $SRPT_KERNEL == 5.10 ]] && least=87 || least=90
check "$(count passed) of libiscsi's tests pass over SRP" holds "$(count passed) >= $least"
check "the channel lasted" srpt_count_is 1 channels channel=1

# Only what did not pass needs the control.
grep -v ' passed$' "$TMPDIR/srp" > "$TMPDIR/others"
must loopback_export local
must run_tests tcm_loop "$DISK" "$(cut -d ' ' -f 1 "$TMPDIR/others" | paste -s -d ,)"
check "the others end in the same way over tcm_loop" quietly diff "$TMPDIR/others" "$TMPDIR/tcm_loop"
skip "$(count skipped) of libiscsi's tests" "they need iSCSI, a second path or what LIO's ramdisk lacks"
skip "$(count failed) of libiscsi's tests" "LIO itself fails them, over tcm_loop too"
finish
