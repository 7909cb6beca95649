#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What 255 idle sessions cost a busy one and a login, and what a slow LUN costs its
# neighbour. It needs a guest in which an instruction takes a nanosecond.

# shellcheck source=selftests/bench/rig.sh
. "$(dirname "$0")/rig.sh"

# A whole second, so that every idle channel has its tick.
busy_cost()
{
	run_load 4k-32 read 40ms 1s && record sessions "sessions=$1" "instructions=$((1000000000 / IOPS))"
}

median()
{
	printf '%s\n' "$@" | sort -n | sed -n "$(($# / 2 + 1))p"
}

# latency NEIGHBOUR [FIO-OPTION...]: of the first LUN's reads at depth 8.
latency()
{
	local ns

	ns=$(fio --output-format=json --thread --clocksource=clock_gettime --ioengine=libaio --direct=1 \
		--rw=randread --norandommap --bs=4k --iodepth=8 --time_based --runtime=300ms \
		--allow_file_create=0 --name=fast "--filename=${DISKS[0]}" "${@:2}" |
	     jq -e '.jobs[0].read.lat_ns.mean | round') && record neighbour "neighbour=$1" "latency_ns=$ns"
}

must quiet_fabric
must adapter_yields
must serve ours srp_login_ib
must busy_cost 1
must put "$TPG/acls/$(initiator_id)/attrib/match" guid
must put "$TPG/attrib/max_channels" 1024
must scripted_path
must stay_idle sessions 255
record login sessions=1 "instructions=$(median "${LOGIN_NS[@]:0:15}")"
record login sessions=256 "instructions=$(median "${LOGIN_NS[@]: -15}")"
must busy_cost 256
must kill "$IDLE_PID"

# Each takes 10 ms. The second has one tag, so that submitting to it sleeps.
must use_driver ours
must null_disk fast
must null_disk slow irqmode=2 completion_nsec=10000000
must null_disk blocking irqmode=2 completion_nsec=10000000 hw_queue_depth=1
must target_export fast slow blocking
must srp_login_ib ch_count=1
must srp_disks 3
for disk in "${DISKS[@]}"; do
	must put "/sys/block/${disk##*/}/queue/scheduler" none
done
must latency none
must latency slow --name=slow "--filename=${DISKS[1]}"
must latency blocking --name=blocking "--filename=${DISKS[2]}"
