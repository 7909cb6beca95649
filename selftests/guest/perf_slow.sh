#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What lets a slow disk run at its own speed, as counts. "make bench" has the rates.
# lab: exact
# lab: not 5.10: its null_blk takes no request of 512 KiB

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/devices.sh
. "$(dirname "$0")/lib/devices.sh"

IOS=200
WAKING=/sys/kernel/tracing/events/sched/sched_waking

# wakes_two_threads if|of: one for the command's arrival and one for its completion. The
# rest is for signalled sends and for the kernel's own timers. A thread that dd wakes is the
# initiator's: on Linux 6.1 its block layer hands each write to one.
wakes_two_threads()
{
	local wakes other=of=/dev/null

	[[ $1 == if ]] || other=if=/dev/zero
	: > /sys/kernel/tracing/trace && put $WAKING/filter 'comm ~ "kworker/0*"' &&
		put /sys/kernel/tracing/tracing_on 1 && put $WAKING/enable 1 &&
		dd "$1=${DISKS[0]}" "$other" "${1}lag=direct" bs=4k count=$IOS status=none
	put $WAKING/enable 0 &&
		wakes=$(grep -v '^ *dd-' /sys/kernel/tracing/trace | grep -c sched_waking) &&
		holds "$wakes >= $IOS && $wakes <= 2 * $IOS + $IOS / 5"
}

# Each chunk is one scatter entry, and the pool has none of that size yet.
large_read_takes_few_entries()
{
	local before

	total pool allocations && before=$TOTAL && total_is 0 sessions buffer_waits &&
		dd "if=${DISKS[0]}" of=/dev/null iflag=direct bs=512k count=1 status=none &&
		total pool allocations && holds "$TOTAL > $before && $TOTAL <= $before + 3"
}

# The initiator divides its tags among the disks that it has used lately, so the other goes.
all_sleep_at_once()
{
	put "/sys/block/${DISKS[0]##*/}/device/delete" 1 || return
	quietly fio --name=deep "--filename=${DISKS[1]}" --allow_file_create=0 --thread \
		--clocksource=clock_gettime --ioengine=libaio --direct=1 --rw=randread --bs=4k \
		--iodepth=127 --iodepth_batch_submit=127 --number_ios=127 &&
		most_held sleeping && equal "$MOST_HELD" 127 "commands in the backend"
}

must ib_up
must target_load
must null_device slow size=16 irqmode=2 completion_nsec=1000000
must backstore_iblock slow "$NULL_DEVICE"
must null_device fast size=16
must backstore_busy sleeping "$NULL_DEVICE" sleep 900000
must target_export slow sleeping
must initiator_load cmd_sg_entries=255
must srp_login_ib max_sect=2048,queue_size=128,max_cmd_per_lun=127
must srp_disks 2
must plain_queue "${DISKS[0]}"
must plain_queue "${DISKS[1]}"
check "a read at depth 1 wakes two threads" wakes_two_threads if
check "and so does a write" wakes_two_threads of
check "512 KiB take at most three scatter entries" large_read_takes_few_entries
check "with default settings, one channel has 127 commands in a backend that sleeps" all_sleep_at_once
finish
