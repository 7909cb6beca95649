#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# As in a confidential guest, the adapter and the disk share one pool of bounce buffers.
# lab: parallel append=swiotlb=force qemu=-device qemu=nvme,drive=disk,serial=1
# lab: qemu=-drive qemu=if=none,id=disk,driver=null-co,size=64M,snapshot=on,throttling.bps-total=30000000

# shellcheck source=selftests/guest/lib/dma.sh
. "$(dirname "$0")/lib/dma.sh"

# Together they ask for more at once than the 64 MiB of bounce buffers.
three_hosts_read()
{
	local host cpu jobs=()

	for host in 1 2 3; do
		acl_add "$(initiator_id 1 $host)" && srp_login_ib ch_count=2,initiator_ext=$host &&
			srp_disks || return
		for cpu in 0 1; do
			jobs+=("--name=$host-$cpu" "--filename=$DISK" "--cpus_allowed=$cpu")
		done
	done
	quietly timeout $((60 * SRPT_TEST_SLOWDOWN)) fio --thread --clocksource=clock_gettime \
		--ioengine=libaio --direct=1 --rw=read --bs=252k --iodepth=62 --size=32m \
		--allow_file_create=0 "${jobs[@]}" && total_is 0 sessions errors &&
		total_is 0 sessions aborts
}

# A missing sync corrupts data here only if it would have copied. On caches that are not
# coherent each one matters, so check that every buffer goes to the CPU and back in turn.
syncs_take_turns()
{
	local dir=/sys/kernel/tracing side symbol status

	: > $dir/trace
	for side in cpu device; do
		symbol=$(grep -m 1 -o -w -E "(__)?dma_sync_single_for_$side" /proc/kallsyms) &&
			echo "p:sync/$side $symbol address=%si" >> $dir/kprobe_events || return
	done
	put $dir/tracing_on 1 && put $dir/events/sync/enable 1 && dma_verifies 0 &&
		awk '/ address=/ {
			side = / cpu: / ? "cpu" : "device"
			if (side == ($NF in owner ? owner[$NF] : "device"))
				wrong = $NF " went to the " side " twice"
			owner[$NF] = side
			count++
		     }
		     END {
			for (address in owner)
				if (owner[address] == "cpu")
					wrong = address " stayed with the cpu"
			print "# " count " syncs; " wrong
			exit count < 100 || wrong != ""
		     }' $dir/trace
	status=$?
	put $dir/events/sync/enable 0 && : > $dir/kprobe_events && return $status
}

must dma_target
check_dma
if [[ -e /sys/kernel/tracing/kprobe_events ]]; then
	check "each buffer is synced for the CPU and for the adapter in turn" syncs_take_turns
else
	skip "each buffer is synced for the CPU and for the adapter in turn" "this kernel has no kprobes"
fi
check "three hosts do not take the bounce buffers that their disk needs" three_hosts_read
check "the module unloads" unloads_cleanly
finish
