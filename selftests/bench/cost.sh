#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Instructions and events per I/O, for each driver and load. It needs a guest in
# which an instruction takes a nanosecond.

# shellcheck source=selftests/bench/rig.sh
. "$(dirname "$0")/rig.sh"

TRACING=/sys/kernel/tracing
SAMPLE_IOS=256

# snapshot ARRAY: the target adapter's counters, context switches and I/Os so far.
# shellcheck disable=SC2034
snapshot()
{
	local -n counts=$1
	local line fields

	while IFS= read -r line; do
		counts[${line%=*}]=${line#*=}
	done <<< "$(< "$SWIB/swib0/counters")"
	[[ $(< /proc/stat) =~ ctxt\ ([0-9]+) ]] && counts["switches"]=${BASH_REMATCH[1]} &&
		read -r -a fields < "/sys/block/${DISK##*/}/stat" &&
		counts["ios"]=$((fields[0] + fields[4]))
}

# count_allocations LOAD DIRECTION IOS: in the whole kernel. Sets ALLOCATIONS.
count_allocations()
{
	: > $TRACING/trace && put $TRACING/tracing_on 1 &&
		run_load "$1" "$2" 0 60 "--number_ios=$3" && put $TRACING/tracing_on 0 &&
		ALLOCATIONS=$(awk '/^(entries|overrun):/ { sum += $2 } END { print sum }' \
			$TRACING/per_cpu/cpu0/stats)
}

# trace_allocations 0|1
trace_allocations()
{
	local event

	for event in kmalloc kmem_cache_alloc mm_page_alloc; do
		put $TRACING/events/kmem/$event/enable "$1" || return
	done
}

# measure DRIVER LOAD DIRECTION
measure()
{
	local -A before after
	local key pairs=() costs=() fewer least=$ROUNDS

	# Large requests come in batches of a size that can stay the same for a whole round.
	[[ $2 == 4k-* || $1 == floor ]] || least=$((3 * ROUNDS))
	snapshot before || return
	until enough $least "${costs[@]}"; do
		run_load "$2" "$3" 40ms 200ms || return
		costs+=($((1000000000 / IOPS)))
		pairs+=("round${#costs[@]}=${costs[-1]}")
	done
	snapshot after || return
	for key in ios send_posts recv_posts send_completions interrupts switches; do
		pairs+=("$key=$((after[$key] - before[$key]))")
	done
	# The difference of two runs leaves out what starting fio takes.
	trace_allocations 1 && count_allocations "$2" "$3" $SAMPLE_IOS && fewer=$ALLOCATIONS &&
		count_allocations "$2" "$3" $((5 * SAMPLE_IOS)) && trace_allocations 0 || return
	record cost "init_on_alloc=$zeroing" "driver=$1" "load=$2" "direction=$3" "${pairs[@]}" \
		"allocations=$((ALLOCATIONS - fewer))" "sampled=$((4 * SAMPLE_IOS))"
}

zeroing=$(sed 's/.*init_on_alloc=\(.\).*/\1/' /proc/cmdline)
must quiet_fabric
must adapter_yields
for driver in ours in-tree floor; do
	must serve $driver srp_login_ib
	for load in "${LOADS[@]}"; do
		must measure $driver "$load" read
		must measure $driver "$load" write
	done
done
