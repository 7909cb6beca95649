#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# libiscsi's SCSI tests fail nothing over SRP that they pass over tcm_loop, which
# has the same LIO behind it and no transport.

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

# run_family NAME DISK: leave a sorted line "SUITE.TEST passed|FAILED" for each in a file.
run_family()
{
	(cd "$TMPDIR" && iscsi-test-cu --dataloss --xml --test SCSI "$(sg_of "$2")" &> "/run/lab/$1.log")
	awk -F '[<> ]+' '/<SUITE_NAME>/ { suite = $3 }
		/<CUNIT_RUN_TEST_(SUCCESS|FAILURE)>/ { result = /SUCCESS/ ? "passed" : "FAILED" }
		/<TEST_NAME>/ { print suite "." $3, result }' "$TMPDIR/CUnitAutomated-Results.xml" |
		sort -u > "$TMPDIR/$1"
	note "$1: $(grep -c passed "$TMPDIR/$1") passed, $(grep -c FAILED "$TMPDIR/$1") failed"
	holds "$(grep -c passed "$TMPDIR/$1") > 150"
}

must ib_up
must target_load
must backstore_ramdisk local 16
must backstore_ramdisk remote 16
must target_export remote
must quiet_console
must loopback_export local
must run_family tcm_loop "$DISK"
must initiator_load indirect_sg_entries=2048
must srp_login_ib "ch_count=1,$(large_commands 8)"
must srp_disks
must run_family srp "$DISK"
check "whatever passes over tcm_loop passes over SRP" \
	equal "$(grep passed "$TMPDIR/tcm_loop" | comm -23 - "$TMPDIR/srp")" "" "tests that do not"
check "the channel lasted" srpt_count_is 1 channels channel=1
finish
