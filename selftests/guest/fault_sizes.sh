#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Logins fit what the host and the adapter can give, and the defaults do not cap
# the initiator's tuning.

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

# with_adapter LIMIT=VALUE...: the target's is exchanged, and the target returns.
with_adapter()
{
	log_out && swib_replace swib0 "$@" && opensm_sweep && ports_active &&
		wait_for 30 file_is "$TPG/state" online && put "$SWIB/swib0/counters" 0
}

verifies_within_the_rules()
{
	fio_verify "$DISK" --size=4m --iodepth=64 && equal "$(swib_counter swib0 misuses)" 0 misuses
}

defaults_take_a_tuned_initiator()
{
	srp_login_ib ch_count=1,cmd_sg_entries=255 && srp_disks &&
		srpt_count_is 1 sessions immediate=1 && put "/sys/block/${DISK##*/}/queue/nomerges" 2 &&
		fio_verify "$DISK" --size=256k --bsrange=8k-8k &&
		total_above 0 sessions immediate_writes && total_is 32 sessions writes
}

refusal_gives_both_sizes()
{
	local limit=/sys/module/ib_srp/parameters/max_imm_data

	log_out && klog_mark && put "$limit" 16384 && not srp_login_ib ch_count=1 2> /dev/null &&
		put "$limit" 8192 && klog_has 'IUs of 164[0-9][0-9] bytes and the limit is 8276'
}

queues_shrink_when_memory_is_short()
{
	with_adapter enomem_above_wr=40 && srp_login_ib ch_count=1 && srp_disks &&
		holds "$(srpt_get channels sq_size) <= 40" &&
		holds "$(srpt_get channels queue_depth) < 40" && verifies_within_the_rules
}

no_queue_at_all_is_refused()
{
	with_adapter enomem_above_wr=2 && not srp_login_ib ch_count=1 2> /dev/null &&
		srpt_count_is 1 journal cause=no_resources && sessions_end
}

# Large writes, so that each RDMA READ would like many entries.
reads_keep_to_their_own_limit()
{
	with_adapter max_send_sge=30 max_sge_rd=2 && srp_login_ib ch_count=1 && srp_disks &&
		holds "$(srpt_get channels max_sge) > 2" &&
		fio_verify "$DISK" --size=4m --bsrange=256k-512k &&
		equal "$(swib_counter swib0 misuses)" 0 misuses
}

# 4 MiB of commands at once, against a pool of 1 MiB.
small_pool_only_slows()
{
	local errors

	errors=$(srpt_get sessions errors) && fio_verify "$DISK" --size=8m --bsrange=512k-512k --iodepth=8 &&
		total_above 0 sessions buffer_waits && total_is "$errors" sessions errors
}

must ib_up
must target_load srpt_pool_mib=1
must backstore_ramdisk disk 8
must target_export disk
must initiator_load cmd_sg_entries=255
check "the defaults take cmd_sg_entries=255 and 8 KiB of immediate data" defaults_take_a_tuned_initiator
check "commands wait for buffers when the pool is used up" small_pool_only_slows
check "a refusal for the IU's size gives both sizes" refusal_gives_both_sizes
check "a login gets smaller queues when large ones cannot be had" queues_shrink_when_memory_is_short
check "a login is refused when no queue can be had" no_queue_at_all_is_refused
check "RDMA READs keep to their own scatter limit" reads_keep_to_their_own_limit
finish
