# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Comparing a load through the target with the same load run locally, on a device that
# takes 10 ms. It needs a guest in which an instruction takes a nanosecond.

# shellcheck source=selftests/bench/rig.sh
. "$SRPT_TOP/selftests/bench/rig.sh"

# No round reads this much, so none finds a block in the page cache.
SPAN_MIB=384
SPAN_FIO=(--output-format=json --thread --clocksource=clock_gettime --allow_file_create=0
	  --disk_util=0 --gtod_reduce=1 --ramp_time=50ms --runtime=700ms --new_group
	  --group_reporting)

# slow_device NAME [SETTING=VALUE...]: sets NULL_DEVICE.
slow_device()
{
	null_device "$1" size=512 irqmode=2 completion_nsec=10000000 hw_queue_depth=256 "${@:2}"
}

# serve_one BACKSTORE: with default settings, through one channel. Sets DISK.
serve_one()
{
	target_export "$1" && srp_login_ib ch_count=1,max_sect=2048,queue_size=128,max_cmd_per_lun=127 &&
		srp_disks && plain_queue "$DISK"
}

stop_serving()
{
	log_out && target_remove_all && mkdir "$SRPT"
}

# job queued|threads PATH LOAD read|write: sets JOB to fio's options for it. A write is durable.
job()
{
	local depth=${3#*-}

	JOB=("--name=$2" "--filename=$2" "--bs=${3%-*}" "--rw=rand$4" --sync=dsync)
	if [[ $1 == queued ]]; then
		JOB+=(--ioengine=libaio --direct=1 "--iodepth=$depth" "--size=${SPAN_MIB}m")
	else
		JOB+=(--ioengine=psync "--numjobs=$depth" "--size=$((SPAN_MIB / depth))m"
		      "--offset_increment=$((SPAN_MIB / depth))m")
	fi
}

# rates FIO-OPTION...: sets RATES to the IOPS of each job.
rates()
{
	put /proc/sys/vm/drop_caches 1 && fio "${SPAN_FIO[@]}" "$@" > "$TMPDIR/fio.json" &&
		mapfile -t RATES < <(jq '.jobs[] | .read.iops + .write.iops + .trim.iops | round' \
			"$TMPDIR/fio.json") && ((RATES[0]))
}

# rounds CASE LOAD DIRECTION local|ours FIO-OPTION...: record the first job's rate.
rounds()
{
	local seen=() least=$ROUNDS

	# Small requests either spread out or travel in a convoy, and stay so for a whole round.
	[[ $2 != 4k-* || $4 == local ]] || least=$((2 * ROUNDS))
	until enough $least "${seen[@]}"; do
		rates "--randseed=$((${#seen[@]} + 1))" "${@:5}" || return
		seen+=("${RATES[0]}")
		record slow "case=$1" "load=$2" "direction=$3" "side=$4" "iops=${RATES[0]}"
	done
}

# four_loads CASE local|ours queued|threads PATH [FIO-OPTION...]
four_loads()
{
	local load direction

	for load in 4k-32 512k-8; do
		for direction in read write; do
			job "$3" "$4" $load $direction &&
				rounds "$1" $load $direction "$2" "${JOB[@]}" "${@:5}" || return
		done
	done
}
