#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A warm 512 KiB read allocates and maps no data pages, and takes one post.
# lab: healthy

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

READS=64
TRACING=/sys/kernel/tracing

read_disk()
{
	dd if="$DISK" of=/dev/null bs=512k count="$READS" iflag=direct status=none
}

# The pool is the only place where the driver maps data pages.
snapshot()
{
	local key

	for key in reads read_bytes allocations; do
		total sessions "$key" && printf -v "$1[$key]" %s "$TOTAL" || return
	done
	total pool allocations && printf -v "$1[mapped]" %s "$TOTAL"
}

# The posts are the adapter's count, and the pages the whole kernel's.
warm_reads_are_free()
{
	local -A before after

	read_disk && : > "$TRACING"/trace && snapshot before && put "$SWIB/swib0/counters" 0 &&
		put "$TRACING"/events/kmem/mm_page_alloc/enable 1 && read_disk &&
		put "$TRACING"/events/kmem/mm_page_alloc/enable 0 &&
		posts=$(swib_counter swib0 send_posts) && snapshot after || return
	# The reader's own allocations show that the trace works.
	grep -q mm_page_alloc "$TRACING"/trace || fail "no allocation was traced" || return
	pages=$(grep -c 'kworker.*mm_page_alloc' "$TRACING"/trace)

	equal $((after[reads] - before[reads])) "$READS" commands &&
		equal $((after[read_bytes] - before[read_bytes])) $((READS << 19)) bytes &&
		equal "${after[allocations]}" "${before[allocations]}" allocations &&
		equal "${after[mapped]}" "${before[mapped]}" "chunks mapped" &&
		equal "$posts" "$READS" posts && holds "$pages < $READS"
}

must ib_up
must target_load
must backstore_ramdisk disk 32
must target_export disk
must initiator_load cmd_sg_entries=255
must srp_login_ib ch_count=1
must srp_disks
# A channel that idles for a second, as on a busy host, posts a probe and gives
# memory back. So one undisturbed round is enough.
check "a warm 512 KiB read allocates nothing and takes one post" wait_for 60 warm_reads_are_free
note "$READS reads: ${posts-no} posts, ${pages-no} page allocations by all kernel workers"
finish
