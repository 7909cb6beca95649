#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One channel on CPUs that run at the same time: a backend that computes, and polling.
# lab: parallel

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/devices.sh
. "$(dirname "$0")/lib/devices.sh"

IOS=300

# computes_on CPUS-ATTRIBUTE COUNT: so many CPUs are in the backend at once.
computes_on()
{
	put "$TPG/attrib/cpus" "$1" && srp_login_ib ch_count=1 && srp_disks 2 &&
		put "/sys/block/${DISKS[1]##*/}/queue/nomerges" 2 &&
		fio_verify "${DISKS[1]}" --bsrange=4k-4k --size=1m && log_out &&
		most_held spinning && equal "$MOST_HELD" "$2" "CPUs in the backend"
}

# interrupts CONDITION: of the target's adapter, in IOS reads at depth 1.
interrupts()
{
	put "$SWIB/swib0/counters" 0 &&
		taskset -c 0 dd "if=$DISK" of=/dev/null iflag=direct bs=4k count=$IOS status=none &&
		echo "# $(swib_counter swib0 interrupts) interrupts" &&
		holds "$(swib_counter swib0 interrupts) $1"
}

# A channel that polls runs its work thousands of times a second.
engine_rests()
{
	local dir=/sys/kernel/tracing event=events/workqueue/workqueue_execute_start

	: > $dir/trace && put $dir/tracing_on 1 && put $dir/$event/enable 1 && pause 1 &&
		put $dir/$event/enable 0 && grep -q workqueue_execute_start $dir/trace &&
		holds "$(grep -c srpt_engine_work $dir/trace) <= 2"
}

must ib_up
must target_load
must backstore_ramdisk ram 8
must modprobe brd rd_nr=1 rd_size=4096
must backstore_busy spinning /dev/ram0 spin 2000
must target_export ram spinning
check "a backend that computes keeps to the CPUs of its target" computes_on 1 1
check "and otherwise gets more than one for one channel" computes_on auto 2

must put "$TPG/attrib/cpus" 1
must srp_login_ib ch_count=1
must srp_disks 2
check "each command interrupts by default" interrupts ">= $IOS * 9 / 10"
must put "$TPG/attrib/poll_usecs" 100000
check "with poll_usecs, an open channel takes under a tenth of that" \
	wait_for 60 interrupts "< $IOS / 10"
check "its I/O is verified" fio_verify "$DISK" --size=1m
check "and once it is idle it uses no CPU" wait_for 30 engine_rests
start_load 4 "$DISK"
must wait_for 60 total_above 200 sessions writes
check "a channel that is polling is closed" target_disable
must stop_load
check "the module unloads" unloads_cleanly
finish
