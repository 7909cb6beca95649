#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Sense data, residuals, external descriptor tables, resets and aborts, as the
# stock initiator sees them.

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

# raw_says TEXT SG_RAW-ARGUMENT...
raw_says()
{
	contains "$(sg_raw -o /dev/null "${@:2}" 2>&1)" "$1"
}

# With no registration each page has a descriptor, and the IU holds four. A read
# makes the target issue an RDMA READ only to fetch the rest. The unused write size
# spaces fio's buffers out, so that their pages do not merge.
external_tables_are_fetched()
{
	fio_verify "$DISK" --size=4m --bsrange=16k-1m && put "$SWIB/swib0/counters" 0 &&
		quietly fio --clocksource=clock_gettime --name=scattered --filename="$DISK" --rw=read \
			--ioengine=vsync --direct=1 --bs=4k,8k --size=256k --iodepth=32 --iodepth_batch=32 &&
		holds "$(swib_counter swib0 rdma_reads) >= 1"
}

initiator_has_all_credits()
{
	credits_are_home &&
		equal "$(< "/sys/class/scsi_host/$SRP_HOST/req_lim")" "$TOTAL" "the initiator's credits"
}

# same_channel_works: nothing has made the initiator log in again.
same_channel_works()
{
	round_trip && wait_for 30 initiator_has_all_credits &&
		srpt_count_is 1 channels "channel=$channel" && journal_is_empty
}

lun_resets_succeed()
{
	local i

	for i in 1 2 3; do
		quietly sg_reset --no-esc --device "$DISK" && total_is "$i" sessions resets || return
	done
	same_channel_works
}

# The write is in the backend when it times out, and is repeated afterwards.
timed_out_write_is_aborted()
{
	local writer timeout=/sys/block/${DISK##*/}/queue/io_timeout

	new_block "$TMPDIR/new" && dm suspend mapped && put "$timeout" 500 || return
	write_block "$TMPDIR/new" &
	writer=$!
	wait_for 30 total_above 0 sessions aborts
	put "$timeout" 30000 && dm resume mapped && wait "$writer" && total_above 0 sessions aborts &&
		holds_block "$TMPDIR/new" && same_channel_works
}

host_reset_logs_in_again()
{
	quietly sg_reset --no-esc --host "$DISK" && round_trip &&
		wait_for 30 srpt_count_is 0 channels "channel=$channel" && srpt_count_is 1 channels
}

must ib_up
must target_load
must backstore_mapped mapped
# Sector 0x1234 of this one has a medium error.
must scsi_debug_up opts=2
must backstore_pscsi passed "$SCSI_DEBUG_DISK"
must target_export mapped passed
must initiator_load never_register=1 register_always=0 indirect_sg_entries=256
must srp_login_ib ch_count=1,allow_ext_sg=1,cmd_sg_entries=4,max_sect=2048
must srp_disks 2
channel=$(srpt_get channels channel)

check "sense: a block beyond the end" \
	raw_says "Logical block address out of range" -r 512 "$DISK" 28 0 0 ff 0 0 0 0 1 0
check "sense: an unknown opcode" raw_says "Invalid command operation code" "$DISK" c7 0 0 0 0 0
check "sense: a passed-through medium error" \
	raw_says "Unrecovered read error" -r 512 "${DISKS[1]}" 28 0 0 0 12 34 0 0 1 0
check "residual: a short answer" raw_says "Writing 8 bytes" -r 512 "$DISK" 25 0 0 0 0 0 0 0 0 0
check "residual: one block into a buffer for four" \
	raw_says "Writing 512 bytes" -r 2048 "$DISK" 28 0 0 0 0 0 0 0 1 0
check "residual: four blocks into a buffer for one" \
	raw_says "Writing 512 bytes" -r 512 "$DISK" 28 0 0 0 0 0 0 0 4 0
check "allow_ext_sg=1: tables are fetched and the data verifies" external_tables_are_fetched
check "LUN resets succeed and cost no credit" lun_resets_succeed
check "a write that times out is aborted and costs no credit" timed_out_write_is_aborted
check "a host reset logs in again" host_reset_logs_in_again
finish
