#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The target's adapter goes and returns under I/O, and every attribute is written
# while it is away. Nobody touches the target to bring it back.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

declare -A OTHER=(
	[srp_max_rdma_size]=131072 [srp_max_rsp_size]=128 [srp_sq_size]=64 [use_srq]=1 [cpus]=0-1
	[queue_depth]=32 [max_channels]=8 [poll_usecs]=50 [peer_timeout_secs]=60 [label]=away [pkeys]=0xffff
	[generate_node_acls]=1 [demo_mode_write_protect]=0 [cache_dynamic_acls]=1
	[ports]=swib0:1 [portals]=192.0.2.1:5555 [service_id]=0x200601045300030b
	[match]=guid [source]=fe80::/64 [discoverable]=0
	[max_iops]=1000000 [max_bytes_per_sec]=10000000000 [groups]=pool [port_number]=7
	# With 1, the I/O that runs meanwhile would fail.
	[drained]=0
	# With a resource that does not exist, the target could not be enabled.
	[resource]=none
)

# Each round changes every attribute, to the other value or back.
write_everything()
{
	local file old values=()

	for file in "${FILES[@]}"; do
		read -r old < "$file" && values+=("$old") || return
		put "$file" "${NEXT[${#values[@]} - 1]}" || return
	done
	NEXT=("${values[@]}")
	target_disable && target_enable && rdma_cm_listen $((6000 + round)) &&
		put "$ACL/close_sessions" 1
}

one_round()
{
	io_flows && put "$SWIB/swib0/present" 0 &&
		reads "$TPG/state" "waiting: for *" && reads "$TPG/enable" 1 &&
		srpt_count_is 0 sessions && write_everything &&
		adapter_returns && state_becomes online
}

must ib_up
must initiator_load "${PATIENT[@]}"
must target_load
must backstore_ramdisk disk 4
must named_create 0x200601045300030b00045381300030b2 ports=0x0011223344550a01
must lun_add 0 disk
ACL=$TPG/acls/$(initiator_id)
must acl_add "${ACL##*/}"
FILES=("$TPG"/attrib/* "$ACL"/attrib/*) NEXT=()
for file in "${FILES[@]}"; do
	NEXT+=("${OTHER[${file##*/}]}")
done

must login_by dgid ch_count=2
must srp_disks
must io_start "$DISK"
for ((round = 1; round <= $(scaled 2 50); round++)); do
	check "round $round" one_round || finish
done
check "I/O resumes" io_flows
check "and all of it is verified" io_stop
check "the target is discovered again" discovers 1
finish
