#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A disk that claims to have no write cache gets no flushes, so each write must be durable.
# lab: healthy

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

TRACING=/sys/kernel/tracing

# syncs_once LUN: a write to a hole in the file is durable only if ext4 syncs it.
syncs_once()
{
	local disk=${DISKS[$1]} event=$TRACING/events/ext4/ext4_sync_file_enter/enable

	file_is "/sys/block/${disk##*/}/queue/write_cache" "write through" && : > $TRACING/trace &&
		put $TRACING/tracing_on 1 && put $event 1 && round_trip "$disk" && put $event 0 &&
		equal "$(grep -c ext4_sync_file_enter $TRACING/trace)" 1 "syncs of the file"
}

# LIO would make the writes by itself, without FUA.
copy_is_refused()
{
	contains "$(sg_xcopy --on_src "if=$(sg_of "${DISKS[0]}")" "of=$(sg_of "${DISKS[1]}")" \
		    bs=512 count=8 list_id=0 id_usage=disable 2>&1)" "Invalid opcode"
}

must ib_up
must target_load
must scratch_fs
must backstore_fileio plain "$SCRATCH/plain" 1
must backstore_fileio async "$SCRATCH/async" 1 fd_async_io=1
must target_export plain async
must initiator_load cmd_sg_entries=255
must srp_login_ib ch_count=1
must srp_disks 2
check "a write to a file is synced, once" syncs_once 0
if [[ $SRPT_KERNEL == newest ]]; then
	skip "asynchronous fileio" "on this kernel it also fails through tcm_loop, without SRP"
else
	check "and so is one to an asynchronous file" syncs_once 1
	check "EXTENDED COPY cannot write to it" copy_is_refused
fi
finish
