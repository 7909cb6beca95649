#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each run-time control of the software adapter does what it says.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/swib.sh
. "$(dirname "$0")/lib/swib.sh"

guids_are_fixed()
{
	equal "$(port_guid swib0 1) $(port_guid swib0 2) $(port_guid swib1 1) $(port_guid swib1 2)" \
		"0011223344550a01 0011223344550a02 0011223344550b01 0011223344550b02"
}

cable_goes_and_returns()
{
	put "$SWIB/cable2" 0 && wait_for 10 port_is swib0 2 DOWN && port_is swib1 2 DOWN &&
		port_is swib0 1 ACTIVE && put "$SWIB/cable2" 1 && ports_active 2
}

adapter_goes_and_returns()
{
	put "$SWIB/swib0/present" 0 && test ! -e /sys/class/infiniband/swib0 &&
		port_is swib1 1 DOWN && put "$SWIB/swib0/present" 1 && ports_active 1 && ports_active 2
}

bad_limits_change_nothing()
{
	local before text

	before=$(< "$SWIB/swib0/limits") || return
	for text in "max_srq=0 max_send_sge=33" "max_srq=0 no_such_limit=1" max_srq; do
		not put "$SWIB/swib0/limits" "$text" 2> /dev/null || return
	done
	equal "$(< "$SWIB/swib0/limits")" "$before"
}

# The first command stands in for the RTU.
rtu_is_lost()
{
	put "$SWIB/swib1/drop/rtu" 1 && srp_login_ib ch_count=1 && srp_disks &&
		equal "$(< "$SWIB/swib1/drop/rtu")" 0 "RTUs still to lose" &&
		equal "$(< /sys/class/infiniband/swib1/ports/1/cm_tx_msgs/rtu)" 1 "RTUs sent" &&
		equal "$(< /sys/class/infiniband/swib0/ports/1/cm_rx_msgs/rtu)" 0 "RTUs received"
}

write_from()
{
	dd if="$1" of="$DISK" bs=64k count=1 oflag=direct status=none
}

disk_holds()
{
	dd if="$DISK" bs=64k count=1 iflag=direct status=none | cmp -s - "$1"
}

disk_differs_from()
{
	dd if="$DISK" of="$TMPDIR/read" bs=64k count=1 iflag=direct status=none &&
		not cmp -s "$TMPDIR/read" "$1"
}

stall_holds_a_transfer()
{
	local writer

	put "$SWIB/swib0/counters" 0 && put "$SWIB/swib0/stall" rdma || return
	write_from "$TMPDIR/old" &
	writer=$!
	wait_for 30 swib_holding swib0 && equal "$(swib_counter swib0 rdma_reads)" 0 READs &&
		put "$SWIB/swib0/stall" none && wait "$writer" && disk_holds "$TMPDIR/old"
}

counters_follow_io()
{
	put "$SWIB/swib0/counters" 0 && put "$SWIB/swib1/counters" 0 && write_from "$TMPDIR/old" ||
		return
	equal "$(swib_counter swib0 recv_completions)" "$(swib_counter swib1 recv_completions)" \
		"commands against responses" &&
		holds "$(swib_counter swib0 recv_completions) >= 1" &&
		holds "$(swib_counter swib0 rdma_reads) >= 1" &&
		holds "$(swib_counter swib0 send_wrs) >= $(swib_counter swib0 send_posts)" &&
		holds "$(swib_counter swib0 send_posts) >= 2" &&
		holds "$(swib_counter swib0 interrupts) >= 1"
}

payload_is_not_copied()
{
	put "$SWIB/copy_payload" 0 && write_from "$TMPDIR/new" && put "$SWIB/copy_payload" 1 &&
		disk_differs_from "$TMPDIR/new" && write_from "$TMPDIR/new" && disk_holds "$TMPDIR/new"
}

must ib_up
check "both cables are active together" opensm_start 2
check "the GUIDs are the documented ones" guids_are_fixed
check "one cable is pulled and plugged" cable_goes_and_returns
check "one adapter is removed and added" adapter_goes_and_returns
check "a bad limit changes nothing" bad_limits_change_nothing

must target_load
must backstore_ramdisk disk 4
must target_export disk
head -c 65536 /dev/urandom > "$TMPDIR/old"
head -c 65536 /dev/urandom > "$TMPDIR/new"
check "a CM message is lost on request" rtu_is_lost || finish
check "a stall holds a transfer until it is lifted" stall_holds_a_transfer
check "the counters follow the I/O" counters_follow_io
check "payload copies can be turned off" payload_is_not_copied
finish
