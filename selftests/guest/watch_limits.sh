#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Rate limits, and what "srptctl top" says about loads whose rates and times are known.
#
#   web1 -- both ports --+-- LUN 0, fast: answers at once
#   db1  -- port 1 ------+-- LUN 1, slow: one command at a time, for 1 ms
#
# lab: exact
# shellcheck disable=SC2317,SC2016

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/ctl.sh
. "$(dirname "$0")/lib/ctl.sh"

# export_null NAME [SETTING=VALUE...]
export_null()
{
	local dir=/sys/kernel/config/nullb/$1 device=/dev/$1 pair

	mkdir "$dir" && defer rmdir "$dir" || return
	for pair in size=64 "${@:2}" power=1; do
		put "$dir/${pair%=*}" "${pair#*=}" || return
	done
	[[ -b $device ]] || device=/dev/nullb$(< "$dir/index")
	ctl export "$device" --name "$1" --allow "db1=$(initiator_id 1 1)" \
		--allow "web1=$(initiator_id 1 2)" --allow "web1=$(initiator_id 2 2)"
}

# log_in ARRAY PORT EXTENSION: sets ARRAY to the disks.
log_in()
{
	local -n disks=$1
	local disk

	srp_login_ib "initiator_ext=$3" "$2" && srp_disks 2 && disks=("${DISKS[@]}") || return
	for disk in "${disks[@]##*/}"; do
		put "/sys/block/$disk/queue/scheduler" none &&
			put "/sys/block/$disk/queue/nomerges" 2 || return
	done
}

# limit SETTING...: for web1.
limit()
{
	ctl host set web1 "$@"
}

# run_fio DEPTH DISK... [--OPTION...]: reads from each. Prints one line of results.
run_fio()
{
	local word jobs=() options=()

	for word in "${@:2}"; do
		if [[ $word == --* ]]; then
			options+=("$word")
		else
			jobs+=(--name=job "--filename=$word")
		fi
	done
	exec fio --thread --clocksource=clock_gettime --ioengine=libaio --direct=1 --rw=randread \
		--bs=4k --norandommap --allow_file_create=0 --time_based --runtime=2 "--iodepth=$1" \
		--group_reporting --output-format=terse --terse-version=3 "${options[@]}" "${jobs[@]}"
}

# measure DEPTH DISK... [--OPTION...]: sets IOPS and KIB, of both directions, and READ_US.
measure()
{
	local fields

	IFS=';' read -r -a fields < <(run_fio "$@")
	equal "${fields[4]-}" 0 "fio's error" || return
	IOPS=$((fields[7] + fields[48])) KIB=$((fields[6] + fields[47])) READ_US=${fields[39]%.*}
}

# near GOT EXPECTED: within 10%.
near()
{
	note "$1, for $2"
	holds "10 * $1 >= 9 * $2 && 10 * $1 <= 11 * $2"
}

# gets_iops EXPECTED MEASURE-ARGUMENT...
gets_iops()
{
	measure "${@:2}" && near "$IOPS" "$1"
}

gets_kib()
{
	measure "${@:2}" && near "$KIB" "$1"
}

# start_noise DEPTH DISK...: returns once the target has that many of each.
start_noise()
{
	run_fio "$@" --runtime=600 > /dev/null &
	noise=$!
	wait_for 30 total_above $(($1 * ($# - 1) - 3)) stats in_flight
}

stop_noise()
{
	kill "$noise" && { wait "$noise" || true; } && wait_for 30 total_is 0 stats in_flight
}

# top_shows JQ-CONDITION: of the last sample.
top_shows()
{
	jq -e "$1" <<< "$OUT" > /dev/null || fail "not $1: $(jq -c '.disks[], .hosts[]' <<< "$OUT")"
}

# takes_less MILLISECONDS COMMAND...
takes_less()
{
	local start

	now_ms && start=$NOW_MS && "${@:2}" && now_ms && holds "$NOW_MS - $start < $1"
}

# The read waits behind many seconds of others, so the host aborts it after its one second.
abort_is_prompt()
{
	takes_less 3000 not sg_raw -t 1 -r 512 "$(sg_of "${WEB[0]}")" 28 0 0 0 0 0 0 0 1 0 &> /dev/null &&
		total_is 1 hosts aborts && total_is 0 hosts resets
}

# The adapter sits on a read's data for half a second.
slow_link_is_transfer()
{
	local reader

	put "$SWIB/swib0/stall" rdma || return
	{ pause 0.3 && dd "if=${DB[0]}" of=/dev/null bs=64k count=1 iflag=direct status=none; } &
	reader=$!
	{ wait_for 30 swib_holding swib0 && pause 0.5 && put "$SWIB/swib0/stall" none; } &
	ctl top --json --interval 2 --by host --host db1 && wait "$reader" $! &&
		top_shows '.hosts[0] | .transfer_s > 0.5 and .backend_s < 0.01 and .wait_s < 0.01'
}

must ctl_begin
must ib_up
must opensm_start 2
must modprobe null_blk nr_devices=0
must export_null fast
must export_null slow irqmode=2 completion_nsec=1000000 hw_queue_depth=1
must log_in DB 1 1
must log_in WEB 1 2
must log_in WEB2 2 2

must measure 1 "${DB[1]}" --runtime=500ms
alone_us=$READ_US
must start_noise 16 "${WEB[1]}" "${WEB2[1]}"
must measure 1 "${DB[1]}" --runtime=500ms
note "db1's latency: $alone_us us alone, $READ_US us beside web1"
check "a noisy host makes another's latency five times its own alone" holds "$READ_US > 5 * $alone_us"
run_fio 1 "${DB[0]}" --rate_iops=100 --runtime=3 > /dev/null &
must pause 0.5
must ctl top --json
must wait $!
if [[ $SRPT_KERNEL == debug ]]; then
	skip "top's figures for that load" "the sanitizers add 0.6 ms to each command"
else
	check "top puts the slow disk first, and its time is the backend's" top_shows \
		'.disks | .[0].name == "slow" and .[0].backend_s > 0.001 and .[1].backend_s < 0.0002 and
		 .[0].backend_s + .[0].wait_s > 0.028 and .[0].backend_s > 10 * .[0].wait_s'
	check "and the noisy host, with its rate and its depth" top_shows \
		'.hosts | .[0].name == "web1" and .[0].iops > 850 and .[0].iops < 1000 and
		 .[0].in_flight > 28 and .[1].iops > 90 and .[1].iops < 110'
fi

must limit max_iops=100
must measure 1 "${DB[1]}" --runtime=1
note "db1's latency: $READ_US us beside web1 at 100 IOPS"
check "with a limit on that host, it is back within 20%" holds "10 * $READ_US <= 12 * $alone_us"
must ctl top --json --by host
check "top then shows the limit, and the time as waiting" top_shows \
	'.hosts[0] | .max_iops == 100 and .wait_s > 0.28 and .backend_s < 0.002 and .throttled_per_sec > 90'

must limit max_iops=1
check "a path check does not wait behind a limit" takes_less 200 quietly test_unit_ready "${WEB[1]}"
check "nor does a reservation command" takes_less 200 quietly sg_persist -k "${WEB[1]}"
check "lifting a limit frees the waiting commands" \
	eval 'limit max_iops=0 && takes_less 1500 wait_for 30 total_is 0 stats held'
must stop_noise

for iops in 50 2000; do
	must limit max_iops=$iops
	check "$iops IOPS hold over two ports and two disks" gets_iops $iops 16 "${WEB[1]}" "${WEB2[0]}"
done
must limit max_iops=500
check "500 hold at depth 1" gets_iops 500 1 "${WEB[0]}"
must limit max_bytes_per_sec=4M
check "the lower of two limits holds, for reads and writes of many sizes" \
	gets_kib 4096 8 "${WEB[0]}" "${WEB2[0]}" --rw=randrw --bsrange=4k-128k
must limit max_iops=0 max_bytes_per_sec=0

must ctl backstore set fast max_iops=300
check "a backstore's limit holds for two hosts together" gets_iops 300 8 "${WEB[0]}" "${DB[0]}"
check "and spares their other disk" eval 'measure 1 "${DB[1]}" --runtime=200ms && holds "$IOPS > 450"'
must limit max_iops=50
must start_noise 16 "${WEB[0]}"
check "a limited host leaves the rest of it to the other" gets_iops 250 8 "${DB[0]}"
must stop_noise
must ctl backstore set fast max_iops=0 max_bytes_per_sec=2M
check "a backstore's bytes are limited too" gets_kib 2048 4 "${DB[0]}" --rw=randwrite --bs=32k
must ctl backstore set fast max_bytes_per_sec=0

must limit max_iops=1
check "a limit gives way before a deep queue times out" \
	takes_less 25000 measure 48 "${WEB[0]}" --number_ios=48 --time_based=0 --runtime=0
check "no limit has caused an error or an abort" \
	eval 'total_is 0 hosts errors && total_is 0 hosts aborts'
must start_noise 10 "${WEB[0]}"
check "an abort does not wait behind a limit" abort_is_prompt
must limit max_iops=0
must stop_noise

check "a slow link shows as transfer" slow_link_is_transfer
must srp_logout_all
must ctl clear --yes
finish
