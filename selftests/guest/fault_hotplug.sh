#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# CPUs on two NUMA nodes go offline and return, under verified I/O, logins and teardown.
# lab: cpus=4 parallel numa

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

CPUS=/sys/devices/system/cpu
NODES=/sys/devices/system/node

hosts=0 regions=()

# set_online 0|1 CPU...
set_online()
{
	local cpu

	for cpu in "${@:2}"; do
		put "$CPUS/cpu$cpu/online" "$1" || return
	done
}

has_two_nodes()
{
	file_is "$NODES/node0/cpulist" 0-1 && file_is "$NODES/node1/cpulist" 2-3 &&
		file_is "$NODES/has_memory" 0-1
}

# The initiator stops using a channel when its own CPU for it goes offline. A host with
# one channel goes on sending, whichever CPU the target serves it on. Each host gets its
# own MiB of both LUNs.
add_host()
{
	local disk

	srp_login_ib "ch_count=1,queue_size=16,max_cmd_per_lun=8,initiator_ext=$((++hosts))" &&
		srp_disks 2 || return
	for disk in "${DISKS[@]}"; do
		regions+=("$disk,offset=${hosts}m")
	done
}

channels_are_on()
{
	srpt_values channels cpu && equal "${VALUES[*]}" "$1" "the channels' CPUs"
}

regions_verify()
{
	fio_verify "${regions[@]}" --size=512k --bsrange=512-64k --iodepth=4 "$@"
}

start_verifying()
{
	rm -f "$TMPDIR/stop"
	until [[ -e $TMPDIR/stop ]]; do
		regions_verify || exit
	done &
	verifier=$!
}

stop_verifying()
{
	: > "$TMPDIR/stop"
	wait "$verifier"
}

# wrote_since COUNT...: each channel has had more writes than its count.
wrote_since()
{
	local count i=0

	srpt_values channels writes && equal ${#VALUES[@]} $# channels || return
	for count; do
		holds "${VALUES[i++]} > $count" || return
	done
}

every_channel_moves()
{
	srpt_values channels writes && wait_for 60 wrote_since "${VALUES[@]}"
}

# survives_without CPU...
survives_without()
{
	set_online 0 "$@" && every_channel_moves && set_online 1 "$@" && every_channel_moves
}

no_channel_was_lost()
{
	srpt_values channels channel state=live && equal "${VALUES[*]}" "$1" channels && journal_is_empty
}

logs_in_on_first_node()
{
	regions=()
	add_host && add_host && add_host && add_host && srpt_count_is 0 channels cpu=2 &&
		srpt_count_is 0 channels cpu=3 && regions_verify
}

# The adapter's resources are sized when the module is loaded.
reloads_and_grows()
{
	set_up && add_host && set_online 1 1 2 3 && add_host && add_host && regions_verify
}

set_up()
{
	hosts=0 regions=()
	target_load && backstore_ramdisk ramdisk 8 && backstore_iblock block /dev/ram0 &&
		target_export ramdisk block && put "$TPG/acls/$(initiator_id)/attrib/match" guid
}

disables_under_load()
{
	start_load 4 "${regions[@]%,*}" && every_channel_moves && set_online 0 "$@" &&
		target_disable && srpt_count_is 0 channels && stop_load
}

defer set_online 1 1 2 3
check "the guest has two nodes, each with two CPUs and memory" has_two_nodes
must ib_up
must modprobe brd rd_nr=1 rd_size=8192
must set_up
must quiet_console
for _ in 0 1 2 3; do
	must add_host
done
check "four channels spread over both nodes" channels_are_on "0 1 2 3"

must srpt_values channels channel
channels=${VALUES[*]}
must start_verifying
must every_channel_moves
for ((round = $(scaled 1 20); round; round--)); do
	check "every channel works while a CPU of each node goes and returns" survives_without 1 3
	check "and while the second node has no CPU" survives_without 2 3
done
check "all data verified meanwhile" stop_verifying
check "and no channel was lost" no_channel_was_lost "$channels"

must set_online 0 2 3
check "channels whose CPUs are offline log out" log_out
hosts=0
check "new channels get CPUs that are online, and verify" logs_in_on_first_node
must set_online 0 1
check "the module unloads with one CPU left" unloads_cleanly
check "loaded with one CPU, it serves hosts when the others return" reloads_and_grows
check "a busy target is disabled just after CPUs have gone" disables_under_load 2 3
finish
