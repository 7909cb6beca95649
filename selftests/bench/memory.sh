#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What an idle channel holds over soft-RoCE: the memory that comes back when the
# target closes a host's channels. The scripted initiator keeps its own ends.

# shellcheck source=selftests/bench/rig.sh
. "$(dirname "$0")/rig.sh"

CHANNELS=32

# Sets FREE_KIB, with the pages that CPUs keep for themselves.
free_memory()
{
	pause 4
	put /proc/sys/vm/drop_caches 2 && put /proc/sys/vm/stat_refresh 1 &&
		FREE_KIB=$(awk '$1 == "nr_free_pages" || $1 == "count:" { pages += $2 }
				END { print 4 * pages }' /proc/zoneinfo)
}

# measure DRIVER USE-SRQ: another host stays, so that shared queues do too.
measure()
{
	local guid before pids

	use_driver "$1" && null_disk fast && target_create && put "$TPG/attrib/use_srq" "$2" &&
		target_export fast && acl_add "$(initiator_id 1 1)" && rdma_cm_listen &&
		guid=$(service_guid) || return
	[[ $1 != ours ]] || put "$TPG/attrib/max_channels" $((2 * CHANNELS)) || return
	scripted_path "id_ext=$guid,ioc_guid=$guid,dest=$TARGET_IP:$RDMA_PORT,initiator_depth=4" &&
		stay_idle channels 4 initiator_ext=1 && pids=("$IDLE_PID") &&
		stay_idle channels $CHANNELS && pids+=("$IDLE_PID") &&
		free_memory && before=$FREE_KIB && acl_remove "$(initiator_id)" && free_memory || return
	record memory "driver=$1" "use_srq=$2" "channel_kib=$(((FREE_KIB - before) / CHANNELS))"
	kill "${pids[@]}"
}

must rxe_up
must measure ours 0
must measure ours 1
must measure in-tree 0
