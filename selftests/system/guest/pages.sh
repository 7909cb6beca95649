#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: pages.sh PAGE-KIB idle|io...
# The guests' half of ppc64le.sh. It needs no installed system.

# shellcheck source=selftests/guest/lib/matrix.sh
. "$SRPT_TOP/selftests/guest/lib/matrix.sh"
# shellcheck source=selftests/guest/lib/scripted.sh
. "$SRPT_TOP/selftests/guest/lib/scripted.sh"

PAGE_KIB=$1
CHANNELS=64

# Sets FREE_KIB, with the pages that CPUs keep for themselves.
free_memory()
{
	local cache

	put /proc/sys/vm/drop_caches 2 || return
	for cache in /sys/kernel/slab/{kmalloc-*,srpt_cmd}/shrink; do
		[[ ! -e $cache ]] || put "$cache" 1 || return
	done
	put /proc/sys/vm/stat_refresh 1 &&
		FREE_KIB=$(awk -v kib="$PAGE_KIB" '$1 == "nr_free_pages" || $1 == "count:" { n += $2 }
						   END { print kib * n }' /proc/zoneinfo)
}

# Memory comes back some time after its owner has gone.
memory_has_settled()
{
	local before

	free_memory && before=$FREE_KIB && pause 2 && free_memory &&
		holds "$FREE_KIB - $before < 512 && $before - $FREE_KIB < 512"
}

# stay_idle COUNT EXTENSION: that host opens COUNT channels, and keeps its own ends for good.
stay_idle()
{
	SRP_PATH=$SRP_PATH,initiator_depth=4,initiator_ext=$2 srp_storm channels "$1" > /dev/null &
	idle_pids+=($!)
}

# idle_cost USE-SRQ: what comes back when the target closes a host's channels, the
# adapter's queues included. Another host stays, so that shared queues do too.
idle_cost()
{
	local before idle_pids=()

	target_export disk && acl_add "$(initiator_id 1 1)" && put "$TPG/attrib/use_srq" "$1" &&
		put "$TPG/attrib/max_channels" $((2 * CHANNELS)) &&
		scripted_path "id_ext=$(service_guid),ioc_guid=$(service_guid),dest=$TARGET_IP:$RDMA_PORT" &&
		stay_idle 4 1 && stay_idle $CHANNELS 0 &&
		wait_for 300 srpt_count_is $((4 + CHANNELS)) channels state=live "srq=$1" &&
		wait_for 60 memory_has_settled && before=$FREE_KIB &&
		acl_remove "$(initiator_id)" && wait_for 60 srpt_count_is 4 channels &&
		wait_for 60 memory_has_settled && kill -0 "${idle_pids[@]}" || return
	note "use_srq=$1: an idle channel holds $(((FREE_KIB - before) / CHANNELS)) KiB"
	kill "${idle_pids[@]}"
	wait "${idle_pids[@]}"
	target_remove
}

idle()
{
	must target_load
	must backstore_ramdisk disk 1
	must rdma_cm_listen
	check "idle channels are measured" idle_cost 0
	check "and so they are with use_srq" idle_cost 1
	must target_unload
}

# In place of the matrix's own, since Debian builds no scsi_debug for ppc64le.
backstores_of_every_kind()
{
	KINDS=(ramdisk iblock buffered)
	modprobe null_blk gb=1 memory_backed=1 max_sectors=16384 &&
		backstore_ramdisk ramdisk 24 && backstore_iblock iblock /dev/nullb0 &&
		backstore_fileio buffered "$TMPDIR/buffered" 24 fd_buffered_io=1
}

# Each adapter gets the two modes of the matrix that the other does not.
io()
{
	run_matrix srp_login_ip 1 1,0 0,1
	must soft_links_down
	must ib_up
	run_matrix srp_login_ib 1 1,1 0,0
}

must contains "$(< /proc/self/smaps)" "KernelPageSize: $(printf %8d "$PAGE_KIB") kB"
must rxe_up
for part in "${@:2}"; do
	"$part"
done
finish
