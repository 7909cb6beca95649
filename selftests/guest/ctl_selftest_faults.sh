#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "srptctl selftest" on broken adapters. It must name the step, and leave nothing behind.
# lab: exact timeout=3600
# shellcheck disable=SC2317

# shellcheck source=selftests/guest/lib/selftest.sh
. "$(dirname "$0")/lib/selftest.sh"

# fails_at STEP PART [LIMIT...]
fails_at()
{
	swib_replace swib0 "${@:3}" && opensm_sweep && ports_active &&
		selftest_exits 3 --port swib0:1 && echo "$OUT" > "/run/lab/sample-selftest-$1.txt" &&
		said "swib0:1 (infiniband): failed at $1" "$2" "0 of 1 active port passed"
}

hangs_in_mid_io()
{
	swib_replace swib0 && opensm_sweep && ports_active && selftest_start swib0:1 &&
		put "$SWIB/swib0/stall" all && selftest_ends 3 && put "$SWIB/swib0/stall" none &&
		said "failed at io" && scratch_count_is 0
}

hangs_from_the_start()
{
	put "$SWIB/swib0/stall" rdma && fails_at scan peer_timeout && put "$SWIB/swib0/stall" none
}

cannot_reach_itself()
{
	put "$SWIB/swib0/drop/req" 1000 && selftest_exits 3 && put "$SWIB/swib0/drop/req" 0 &&
		said "port swib0:1 cannot reach itself" "swib1:1 (infiniband): passed"
}

must ctl_begin
must ib_up
must quiet_console
check "queue pairs that cannot send fail the login" fails_at login "could not log in" rts_fails=1
# The modules are loaded now. Some of these faults show only as a timeout.
PATIENCE=--timeout=60
# The step gives up while ib_srp still waits for its first INQUIRY.
PATIENCE=--timeout=15 check "inline sends without data fail the scan" \
	fails_at scan "not answered in 15 s" inline_habit=3
check "long transfers that lose their tail fail the I/O" \
	fails_at io "returned wrong data" truncates_above=32768
check "a refused probe fails the idle step" fails_at idle "driver's journal" empty_write_fails=1
# As mlx5, swib also gets that userspace driver, which cannot work on it.
check "responses that lose their tail fail the reset" \
	fails_at reset "LOGICAL UNIT RESET" driver_id=1 inline_habit=4
check "an adapter that hangs in mid-I/O is reported" hangs_in_mid_io
check "so is one that hangs during the scan" hangs_from_the_start
check "a port that cannot reach itself is told from a broken one" cannot_reach_itself
finish
