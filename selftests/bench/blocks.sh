#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Block backstores on a slow device: a deep queue, a submission that sleeps, reads beside
# commands that LIO runs synchronously, and eight hosts at once.

# shellcheck source=selftests/bench/slow.sh
. "$(dirname "$0")/slow.sh"

HOSTS=8

# deep local|ours DEVICE
deep()
{
	local direction

	for direction in read write; do
		job queued "$2" 4k-127 $direction && rounds block 4k-127 $direction "$1" "${JOB[@]}" ||
			return
	done
}

# beside COMMAND local|ours DEVICE FIO-OPTION...: reads, beside four streams of that.
beside()
{
	job queued "$3" 4k-32 read &&
		rounds "beside/$1" 4k-32 read "$2" "${JOB[@]}" --name=other "--filename=$3" \
			"--offset=${SPAN_MIB}m" --bs=64k --numjobs=4 --time_based "${@:4}" &&
		holds "RATES[1] > 0"
}

# The host's block layer would send one discard at a time, so these go through sg.
mixes()
{
	local local=(local "$1" --ioengine=psync --direct=1) ours=(ours "$DISK" --ioengine=sg)

	beside unmap "${local[@]}" --rw=randtrim && beside unmap "${ours[@]}" --rw=randtrim &&
		beside write_same "${local[@]}" --rw=randwrite &&
		beside write_same "${ours[@]}" --rw=randwrite --sg_write_mode=write_same &&
		beside sync_cache "${local[@]}" --rw=randwrite --fsync=1 &&
		beside sync_cache "${ours[@]}" --rw=randwrite --fsync=1
}

# shares CASE: of the hosts, which together ask for more than the backstore "disk" takes.
shares()
{
	local host jobs=() rate

	target_export disk || return
	for ((host = 1; host <= HOSTS; host++)); do
		acl_add "$(initiator_id 1 $host)" && srp_login_ib "ch_count=1,max_sect=2048,initiator_ext=$host" &&
			srp_disks && plain_queue "$DISK" && job queued "$DISK" 4k-32 read || return
		jobs+=("${JOB[@]}" --ramp_time=500ms --runtime=3s)
	done
	rates "${jobs[@]}" || return
	for rate in "${RATES[@]}"; do
		record share "case=$1" "iops=$rate"
	done
	stop_serving
}

must quiet_fabric
must use_driver ours

must slow_device plain
must backstore_iblock disk "$NULL_DEVICE"
must serve_one disk
must deep local "$NULL_DEVICE"
must deep ours "$DISK"
must stop_serving

must slow_device cached memory_backed=1 discard=1 cache_size=16
must backstore_iblock disk "$NULL_DEVICE"
must put "${BACKSTORE[disk]}/attrib/emulate_tpu" 1
must serve_one disk
must mixes "$NULL_DEVICE"
must stop_serving

must null_device fast size=512
must backstore_busy disk "$NULL_DEVICE" sleep 10000
must serve_one disk
must four_loads sleeping local threads "$BUSY_DEVICE" --direct=1
must four_loads sleeping ours queued "$DISK"
must log_out
must target_remove
must shares sleeping

must slow_device narrow hw_queue_depth=32
must backstore_iblock disk "$NULL_DEVICE"
must shares block
