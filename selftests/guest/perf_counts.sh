#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What makes the data path cheap, as counts that no timing changes.
# lab: healthy

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

IOS=$(scaled 1024 16384)

# Whole batches of 32, so that the depth does not depend on who is faster.
batches()
{
	quietly fio --name=batches "--filename=$DISK" --allow_file_create=0 --thread --ioengine=libaio \
		--clocksource=clock_gettime --direct=1 "--rw=rand$1" --norandommap "--bs=${2:-4k}" \
		--iodepth=32 --iodepth_batch_submit=32 --iodepth_batch_complete_min=32 \
		--io_size=1t "--number_ios=${3:-$IOS}"
}

# at_most_a_quarter DIRECTION
at_most_a_quarter()
{
	put "$SWIB/swib0/counters" 0 && batches "$1" &&
		holds "$(swib_counter swib0 recv_completions) >= $IOS" &&
		holds "4 * $(swib_counter swib0 send_completions) <= $IOS" &&
		holds "4 * $(swib_counter swib0 recv_posts) <= $IOS"
}

# Once it is warm, a channel that stays busy allocates nothing.
allocates_nothing()
{
	local before

	start_load 16 "$DISK"
	wait_for 60 total_above 1000 sessions writes && wait_for 60 a_thousand_more_are_free
}

a_thousand_more_are_free()
{
	total sessions allocations && before=$TOTAL && total sessions writes &&
		wait_for 60 total_above $((TOTAL + 1000)) sessions writes &&
		total_is "$before" sessions allocations
}

# uses COUNTER [FIO-OPTION...]: the adapter sees it used, and data verifies meanwhile.
uses()
{
	put "$SWIB/swib0/counters" 0 && fio_verify "$DISK" --bsrange=4k-4k --size=2m "${@:2}" &&
		holds "$(swib_counter swib0 "$1") > 0"
}

# while_crowded COMMAND...: with 32 commands waiting in LUN 1's backend. A load alone
# does not keep so many open, because a ramdisk answers them as they come.
while_crowded()
{
	local crowd status

	put "/sys/block/${DISKS[1]##*/}/device/timeout" 600 && dm suspend slow || return
	fio_verify "${DISKS[1]}" --bsrange=4k-4k --iodepth=32 --size=1m &
	crowd=$!
	wait_for 60 credits_out 32 && "$@"
	status=$?
	dm resume slow && wait "$crowd" && return "$status"
}

credits_out()
{
	total channels queue_depth && total_is $((TOTAL - $1)) channels credits
}

# One command at a time, so that no batch is large enough to interrupt at once.
interrupts_are_held()
{
	uses held_interrupts --iodepth=1
}

no_interrupt_is_held()
{
	uses interrupts --iodepth=1 && equal "$(swib_counter swib0 held_interrupts)" 0 "held interrupts"
}

# The channel looks at its load once a second.
manages_without()
{
	pause 2 && no_interrupt_is_held && equal "$(swib_counter swib0 inline_sends)" 0 "inline sends"
}

log_in()
{
	local disk

	srp_login_ib ch_count=1 && srp_disks 2 || return
	for disk in "${DISKS[@]##*/}"; do
		put "/sys/block/$disk/queue/scheduler" none &&
			put "/sys/block/$disk/queue/nomerges" 2 || return
	done
}

pool_is_idle()
{
	total pool bytes && total_is "$TOTAL" pool idle_bytes
}

buffers_go_back()
{
	batches read 32k 256 && wait_for 30 pool_is_idle && total_above 0 pool bytes &&
		put /proc/sys/vm/drop_caches 2 && total_is 0 pool bytes
}

must ib_up
must target_load
must backstore_ramdisk disk 8
must backstore_mapped slow
must target_export disk slow
must log_in
check "at most 0.25 send completions and receive posts per read" at_most_a_quarter read
check "and per write" at_most_a_quarter write
check "responses go inline" uses inline_sends
check "completions are moderated while many commands are open" \
	while_crowded wait_for 30 interrupts_are_held
check "and no longer when they have ended" wait_for 30 no_interrupt_is_held
check "an idle channel gives its buffers back, and the pool frees them on demand" buffers_go_back
check "warm writes allocate nothing" allocates_nothing
must stop_load

must swib_replace swib0 max_inline=0 cq_moderation=0
must opensm_sweep
must ports_active
must log_in
check "an adapter with neither verifies, and uses neither" while_crowded manages_without
finish
