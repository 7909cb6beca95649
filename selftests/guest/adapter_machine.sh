#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Channels on a machine with isolated CPUs and many vectors, and an adapter that fails.
# lab: cpus=4 append=isolcpus=1

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/scripted.sh
. "$(dirname "$0")/lib/scripted.sh"

# channels_run_on CPUS-ATTRIBUTE CPUS: those of four channels, sorted.
channels_run_on()
{
	local found

	put "$TPG/attrib/cpus" "$1" && srp_login_ib ch_count=4 && srpt_values channels cpu || return
	found=$(printf '%s\n' "${VALUES[@]}" | sort | paste -s -d ' ')
	log_out && equal "$found" "$2" CPUs
}

shared_queue_leaves_credits()
{
	put "$TPG/attrib/use_srq" 1 && srp_login_ib ch_count=4 && srp_disks &&
		srpt_count_is 4 channels srq=1 queue_depth=128
}

# A read in the backend keeps the failed queue's last channel, and so that queue, in being.
failed_shared_queue_is_replaced()
{
	rport_set reconnect_delay=off && gate_close || return
	dd if="$DISK" of=/dev/null bs=4k count=1 iflag=direct status=none 2> /dev/null &
	wait_for 30 gate_holds 1 0 && put "$SWIB/swib0/break" srqs &&
		wait_for 30 srpt_count_is 0 channels state=live &&
		srp_login_ib ch_count=1,initiator_ext=2 && srp_disks && round_trip && gate_open &&
		stop_load && sessions_end
}

adapter_dies_and_returns()
{
	put "$TPG/attrib/use_srq" 0 && srp_login_ib ch_count=2 && srp_disks && round_trip &&
		cp "$TMPDIR/block" "$TMPDIR/before" || return
	fio_verify "$DISK" --offset=1m --size=8m --time_based --runtime=600 2> /dev/null &
	wait_for 60 total_above 100 sessions writes && put "$SWIB/swib0/break" all &&
		sessions_end && make_initiator_give_up && stop_load &&
		swib_replace swib0 && opensm_sweep && ports_active &&
		wait_for 30 srp_login_ib ch_count=2 && srp_disks && holds_block "$TMPDIR/before" &&
		fio_verify "$DISK" --size=1m
}

must load ib_umad ib_uverbs swib
must swib_replace swib0 comp_vectors=256
must ib_up
# Divided among the four CPUs' vectors, these would be fewer than a channel's credits.
must target_load srpt_srq_size=256
must gate_up
must backstore_iblock gated "$GATED"
must backstore_ramdisk ram 1
must target_export gated
must lun_add 1 ram
must mkdir -p "$TPG/acls/$(initiator_id 1 2)/lun_0"
must ln -s "$TPG/lun/lun_1" "$TPG/acls/$(initiator_id 1 2)/lun_0/lun"
must quiet_console

check "channels keep off an isolated CPU" channels_run_on auto "0 0 2 3"
check "cpus chooses theirs, even that one" channels_run_on 1,3-9 "1 1 3 3"
check "if none of those exists, they run as by default" channels_run_on 8-9 "0 0 2 3"
check "a shared queue leaves each channel its credits" shared_queue_leaves_credits
check "a shared queue that has failed gets no new channel" failed_shared_queue_is_replaced
check "an adapter dies in mid-I/O, and serves the same data when it returns" adapter_dies_and_returns
finish
