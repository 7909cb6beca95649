#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the driver logs and when it keeps quiet, dynamic debug, and tracepoints.

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/diag.sh
. "$(dirname "$0")/lib/diag.sh"
# shellcheck source=selftests/guest/lib/scripted.sh
. "$(dirname "$0")/lib/scripted.sh"

TRACING=/sys/kernel/tracing

visit()
{
	srp_login_ib ch_count=1 && srp_disks && round_trip && sg_reset --no-esc --device "$DISK" &&
		ibsrpdm -c -d "$(umad_of swib1)" > /dev/null && log_out
}

healthy_use_is_silent()
{
	klog_mark
	visit && logged 0
}

# area_logs AREA PART...: with only that area on, a visit logs these and no other area's.
area_logs()
{
	local all part

	quietly srptctl debug on "$1" && klog_mark && visit && quietly srptctl debug off "$1" || return
	driver_log
	all=${#LOG[@]}
	sample "debug-$1" "$(printf '%s\n' "${LOG[@]}")"
	logged "$all" "[$1] " || return
	for part in "${@:2}"; do
		contains "${LOG[*]}" "$part" || return
	done
}

rejects_are_decoded()
{
	quietly srptctl debug on && klog_mark && scripted_login initiator_ext=5 &&
		scripted_login then=reject && sessions_end && quietly srptctl debug off &&
		logged 1 "REJ sent: reason 28 (consumer" && contains "${LOG[0]}" 0x00010003 &&
		logged 1 "REJ received: reason 28"
}

command_is_traced()
{
	local events

	srp_login_ib ch_count=1 && srp_disks && wait_for 30 credits_are_home && : > "$TRACING"/trace &&
		put "$TRACING"/events/srpt/enable 1 &&
		dd if=/dev/zero of="$DISK" bs=16k count=1 oflag=direct status=none &&
		wait_for 30 credits_are_home && put "$TRACING"/events/srpt/enable 0 && log_out || return
	events=$(grep -o 'srpt_.*' "$TRACING"/trace)
	sample trace "$events"
	fits "$events" 'srpt_cmd_receive.*fetching_data.*srpt_post_send.*srpt_wc_send.*executing.*srpt_cmd_respond.*srpt_post_send.*srpt_wc_send.*done'
}

ten_refusals_appear()
{
	klog_mark
	srp_script "$SRP_PATH" initiator_ext=10 count=10 > /dev/null && logged 10 "refused login" &&
		srpt_count_is 1 journal count=10
}

all_accounted_for()
{
	local line unlogged=0

	driver_log "were not logged"
	for line in "${LOG[@]#ib_srpt: }"; do
		((unlogged += ${line%% *}))
	done
	driver_log "refused login from"
	equal $((${#LOG[@]} + unlogged)) 200 "refusals logged or summarised" && holds "${#LOG[@]} <= 64"
}

storm_is_summarised()
{
	klog_mark
	srp_script "$SRP_PATH" initiator_ext=11 count=200 > /dev/null && wait_for 30 all_accounted_for &&
		srpt_count_is 1 journal count=200
}

# The message is the way to debug a load.
advice_without_module_works()
{
	local text

	text=$(srptctl debug on cm 2>&1)
	equal $? 1 "exit code" && eval "${text#*run: }" &&
		text=$(grep 'ib_srpt.* =p ' /proc/dynamic_debug/control) &&
		contains "$text" "[cm]" && equal "$(grep -c -v -F '[cm]' <<< "$text")" 0 "other areas" &&
		rmmod ib_srpt
}

check "debugging can be turned on at modprobe time" advice_without_module_works
must ib_up
must target_load
must backstore_ramdisk disk 4
must target_export disk
must scripted_path
must quiet_console
check "logging in, I/O, a reset, discovery and logging out log nothing" healthy_use_is_silent
check "area cm shows each message with its fields" area_logs cm "IB CM REQ from" \
	"responder resources 4" "REP sent" "RTU received" "DREQ received" "DREP sent"
check "area login shows the ACL and the states" area_logs login "admits it by ACL" "now live"
check "area discovery shows the queries" area_logs discovery "asks for attribute"
check "area tmf shows the reset and its answer" area_logs tmf "LOGICAL UNIT RESET" "code 0"
check "a REJ is decoded in both directions" rejects_are_decoded
check "with debugging off again, all is quiet" healthy_use_is_silent
check "tracepoints follow a write from receive to completion" command_is_traced
check "ten refusals in a row all appear, and fold in the journal" ten_refusals_appear
check "a storm is summarised" storm_is_summarised
finish
