#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Targets, the module and the adapter go away under load and under logins.
# lab: parallel numa

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/scripted.sh
. "$(dirname "$0")/lib/scripted.sh"

set_up()
{
	target_load && backstore_ramdisk disk 4 && target_export disk
}

all_busy()
{
	srpt_count_is "$1" channels state=live && every_channel_has writes
}

# within_ten_seconds COMMAND...: and by then every channel has gone.
within_ten_seconds()
{
	local start

	now_ms && start=$NOW_MS && "$@" && srpt_count_is 0 channels && now_ms || return
	note "$1 took $((NOW_MS - start)) ms"
	holds "$NOW_MS - $start < 10000 * $SRPT_TEST_SLOWDOWN"
}

# under_128_channels COMMAND...
under_128_channels()
{
	put "$TPG/attrib/max_channels" 128 && put "$TPG/attrib/queue_depth" 8 && target_enable || return
	srp_storm busy 128 &
	wait_for 120 all_busy 128 && within_ten_seconds "$@" && wait $!
}

under_stock_hosts()
{
	local i disks=() hosts

	hosts=$(scaled 2 64)
	put "$TPG/acls/$(initiator_id)/attrib/match" guid && put "$TPG/attrib/max_channels" 128 || return
	for ((i = 1; i <= hosts; i++)); do
		srp_login_ib "ch_count=2,queue_size=16,max_cmd_per_lun=8,initiator_ext=$i" && srp_disks &&
			disks+=("$DISK") || return
	done
	start_load 2 "${disks[@]}" && wait_for 120 all_busy $((2 * hosts)) &&
		within_ten_seconds target_disable && stop_load
}

adapter_bounces()
{
	put "$SWIB/swib0/present" 0 && put "$SWIB/swib0/present" 1 && opensm_sweep && ports_active
}

module_bounces()
{
	target_unload && set_up
}

# under_logins COMMAND...: several times, while a host logs in and out without a pause.
under_logins()
{
	local i pid

	srp_storm churn 0 &
	pid=$!
	for ((i = $(scaled 2 30); i; i--)); do
		wait_for 60 total_above 0 sessions channels && "$@" || return
	done
	wait_for 60 total_above 0 sessions channels && kill "$pid" && sessions_end
}

must ib_up
must set_up
must scripted_path
must quiet_console
check "disabling a target with 128 busy channels takes under 10 s" under_128_channels target_disable
check "and so does removing it" under_128_channels target_remove
must target_export disk
check "and disabling one under the stock initiator's I/O" under_stock_hosts
must target_enable
check "logins race with the module's unloading and loading" under_logins module_bounces
check "and with the adapter's going and coming" under_logins adapter_bounces
finish
