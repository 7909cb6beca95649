#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A backend that blocks: it stalls only its own commands, a relogin waits until
# its old writes cannot land any more, and disabling does not wait for good.
#
#   LUN 0  a ramdisk
#   LUN 1  buffered fileio; on a frozen file system a write sleeps in the backend
# lab: not 5.10: its fileio does not wait for a frozen file system

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

# block_a_write FILE: sets writer.
block_a_write()
{
	wait_for 30 credits_are_home && fsfreeze --freeze "$SCRATCH" || return
	write_block "$1" "${DISKS[1]}" 2> /dev/null &
	writer=$!
	wait_for 30 backend_sleeps
}

backend_sleeps()
{
	grep -qs fd_execute_rw /proc/[0-9]*/stack
}

thaw()
{
	fsfreeze --unfreeze "$SCRATCH"
}

other_lun_goes_on()
{
	fio_verify "${DISKS[0]}" --size=2m && backend_sleeps && kill -0 "$writer"
}

other_host_gets_in()
{
	local SRP_HOST DISK DISKS

	srp_login_ib ch_count=1,initiator_ext=2 && srp_disks && round_trip && srp_logout && backend_sleeps
}

blocked_write_ends()
{
	thaw && wait "$writer" && holds_block "$TMPDIR/old" "${DISKS[1]}"
}

mra_was_sent()
{
	holds "$(< /sys/class/infiniband/swib0/ports/1/cm_tx_msgs/mra) > 0"
}

# The initiator repeats the old write on the new channel, and then sends a newer.
relogin_waits_for_the_old_write()
{
	local reset

	new_block "$TMPDIR/old" && block_a_write "$TMPDIR/old" || return
	sg_reset --no-esc --host "${DISKS[0]}" &
	reset=$!
	wait_for 30 srpt_count_is 1 channels state=fencing && wait_for 30 mra_was_sent &&
		srpt_count_is 0 channels state=live
	local waited=$?

	thaw && wait "$reset" && wait "$writer" && ((waited == 0)) && round_trip "${DISKS[1]}" &&
		wait_for 30 srpt_count_is 1 channels && holds_block "$TMPDIR/block" "$SCRATCH/file"
}

disable_returns()
{
	local start

	block_a_write "$TMPDIR/old" && now_ms && start=$NOW_MS && target_disable && now_ms &&
		holds "$NOW_MS - $start < 10000 * $SRPT_TEST_SLOWDOWN" &&
		srpt_count_is 1 sessions state=closing
	local returned=$?

	thaw && sessions_end && ((returned == 0))
}

must ib_up
must target_load
must scratch_fs
must backstore_ramdisk ram 4
must backstore_fileio file "$SCRATCH/file" 4 fd_buffered_io=1
must target_export ram file
must acl_add "$(initiator_id 1 2)" 0
must srp_login_ib ch_count=1
must srp_disks 2
must put "/sys/block/${DISKS[1]##*/}/device/timeout" 600

must new_block "$TMPDIR/old"
must block_a_write "$TMPDIR/old"
check "another LUN on the same channel goes on" other_lun_goes_on
check "another host logs in, works and logs out" other_host_gets_in
check "the blocked write ends with the backend" blocked_write_ends
check "a relogin is put off with an MRA until the old write is over" relogin_waits_for_the_old_write
check "disabling returns, and the session goes with the backend" disable_returns
finish
