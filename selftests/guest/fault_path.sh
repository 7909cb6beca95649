#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An initiator that goes without a word: its session is freed in time, and each
# channel logs one line.
# lab: parallel numa

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/diag.sh
. "$(dirname "$0")/lib/diag.sh"

TIMEOUT=4

# A disk opens before its probe is over, and rmmod waits for every probe in the kernel.
log_in()
{
	klog_mark && srp_login_ib ch_count=2 && srp_disks &&
		wait_for 60 klog_has 'Attached SCSI disk' && klog_mark
}

# The bound has two seconds to spare for the test's own polling.
ends_in_time()
{
	local start

	now_ms && start=$NOW_MS && sessions_end && now_ms &&
		holds "$NOW_MS - $start < ($TIMEOUT + 2 * $SRPT_TEST_SLOWDOWN) * 1000"
}

recover()
{
	make_initiator_give_up && put "$SWIB/swib0/stall" none && stop_load &&
		put "$SWIB/cable1" 1 && opensm_sweep && ports_active
}

idle_host_is_kept()
{
	log_in && pause $((TIMEOUT + 2)) && srpt_count_is 2 channels state=live && logged 0
}

idle_host_dies()
{
	put "$SWIB/cable1" 0 && ends_in_time && logged 2 && logged 2 "lost channel from $(initiator_id)"
}

# With its RDMA held, each channel has many work requests when the cable goes.
host_dies_in_mid_write()
{
	log_in && put "$SWIB/swib0/stall" rdma && start_load 16 "$DISK" &&
		wait_for 60 file_is "$SWIB/swib0/stalled" 2 && put "$SWIB/cable1" 0 &&
		put "$SWIB/swib0/stall" none && ends_in_time && logged 2 &&
		logged 2 "status 12 (transport retry counter exceeded)" && sample lost "${LOG[0]}"
}

# No error ever comes: the adapter just never finishes.
transfer_hangs()
{
	log_in && put "$SWIB/swib0/stall" rdma && start_load 16 "$DISK" &&
		wait_for 60 file_is "$SWIB/swib0/stalled" 2 && put "$SWIB/cable1" 0 && ends_in_time &&
		logged 2 && logged 2 "has not answered"
}

unload_is_prompt()
{
	local start

	put "$TPG/attrib/peer_timeout_secs" 3600 && log_in && put "$SWIB/cable1" 0 && now_ms &&
		start=$NOW_MS && target_unload && now_ms &&
		holds "$NOW_MS - $start < 10000 * $SRPT_TEST_SLOWDOWN"
}

must ib_up
must target_load
must backstore_ramdisk disk 4
must target_export disk
must put "$TPG/attrib/peer_timeout_secs" $TIMEOUT
must quiet_console

check "an idle host keeps its session" idle_host_is_kept
check "an idle host dies" idle_host_dies
must recover
check "a host dies in mid-write: one line a channel, with the first error" host_dies_in_mid_write
check "the doctor lists the loss" contains "$(srptctl doctor)" "[channel-lost]"
must recover
check "a transfer never ends" transfer_hangs
must recover
check "unloading does not wait for a dead host" unload_is_prompt
must recover
finish
