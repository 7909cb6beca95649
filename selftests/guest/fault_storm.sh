#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Mutated IUs and refused logins, while a good host's verified job runs on. At
# full scale there are 100,000 and 10,000. SRPT_STORM_SEED chooses other mutations.
# lab: track

# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"
# shellcheck source=selftests/guest/lib/scripted.sh
. "$(dirname "$0")/lib/scripted.sh"

# slub_debug knows where each live object was allocated. One is kept on purpose for each
# listed event, and for each host's figures on a disk.
count_objects()
{
	put /proc/sys/vm/drop_caches 2 && wait_for 30 srpt_count_is 0 channels &&
		OBJECTS=$(awk '/^ *[0-9]+ / { count = $1 } /\[ib_srpt\]/ { sum += count; count = 0 }
			       END { print sum + 0 }' /sys/kernel/debug/slab/{kmalloc-*,srpt_cmd}/alloc_traces) &&
		OBJECTS=$((OBJECTS - $(cat /proc/driver/ib_srpt/{events,stats} | wc -l)))
}

# The two hosts outlive their sessions, with their counters.
memory_is_back()
{
	count_objects && srpt_count_is 2 hosts && holds "$OBJECTS <= $objects_before + 2" &&
		equal "$(srpt_sum pool bytes)" 0 "bytes in the pools"
}

# 32 lines in 30 s, and a summary every 10 s.
log_is_bounded()
{
	local lines

	lines=$(wc -l < "$TMPDIR/log")
	note "$lines lines in $((SECONDS - start)) s"
	holds "$lines > 0 && $lines <= 35 * (($SECONDS - $start) / 30 + 2)"
}

must ib_up
must target_load
must backstore_ramdisk good 4
must backstore_ramdisk scratch 4
must target_export good
must lun_add 1 scratch
must mkdir -p "$TPG/acls/$(initiator_id 1 b)/lun_0"
must ln -s "$TPG/lun/lun_1" "$TPG/acls/$(initiator_id 1 b)/lun_0/lun"
must put "$TPG/attrib/queue_depth" 16
must scripted_path
must quiet_console
must put "$SWIB/log_misuse" 0
untracked=
if [[ $SRPT_KERNEL == 5.10 ]]; then
	untracked="this kernel's slub_debug does not list the stacks of allocations"
elif [[ $(< /sys/kernel/slab/kmalloc-64/store_user) == 1 ]]; then
	must count_objects
	must holds "$OBJECTS > 0"
else
	untracked="slub_debug does not track allocations in this guest"
fi
objects_before=${OBJECTS-}

# LIO logs each command that it refuses, enough to wrap the kernel's buffer.
dmesg --follow-new | grep --line-buffered 'ib_srpt: ' > "$TMPDIR/log" &
start=$SECONDS
must login_by dgid
must srp_disks
must io_start "$DISK"
must io_flows

check "mutated IUs are each answered, or end their channel" \
	srp_storm ius "$(scaled 1000 100000)" "${SRPT_STORM_SEED:-1}"
check "bad logins are each refused" srp_storm logins "$(scaled 300 10000)" "${SRPT_STORM_SEED:-1}"
check "the good host's job ran on" io_flows session=1
check "and verified" io_stop
check "our log lines stayed within their limit" log_is_bounded
must srp_logout
check_unless "$untracked" "the driver holds no more memory than before" wait_for 90 memory_is_back
finish
