#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stalled disk or a greedy host stops nobody else, and buffers have a ceiling. The
# cases are in selftests/initiator/srp_cases_stalls.c.
# lab: exact

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/conformance.sh
. "$(dirname "$0")/lib/conformance.sh"

# LUN 20 is a buffered file. From 21 on, eight more files have three numbers each.
stalling_luns()
{
	local i

	backstore_create fileio_0 buffered "fd_dev_name=$GATED,fd_buffered_io=1" &&
		lun_add 20 buffered || return
	for ((i = 0; i < 24; i++)); do
		((i >= 8)) || backstore_create fileio_0 "file$i" "fd_dev_name=$GATED" || return
		lun_add $((21 + i)) "file$((i % 8))" || return
	done
	map_lun 0 {20..44}
}

reload_with_tiny_pool()
{
	target_remove_all && wait_for 30 rmmod ib_srpt && target_load srpt_pool_mib=1 &&
		backstore_ramdisk ram 17 && backstore_iblock gated "$GATED" &&
		named_target 2000020453000011 && lun_add 0 ram && lun_add 1 gated &&
		acl_add "$(initiator_id)" && acl_add "$(initiator_id 1 b)" && target_enable
}

must ib_up
must conformance_target
must stalling_luns
must quiet_console

cases stalls reads_of_8_MiB_from_stalled_disks_stay_under_the_ceiling and_so_do_many_of_512_KiB \
	a_thousand_sleeping_commands_and_waiting_aborts_cost_others_under_twice \
	waiting_aborts_delay_no_login_and_no_timeout \
	commands_asleep_on_many_channels_and_disks_delay_no_other_disk \
	a_flush_that_was_answered_early_delays_no_other_disk_and_no_logout
must reload_with_tiny_pool
cases stalls commands_of_every_size_share_a_tiny_pool
finish
