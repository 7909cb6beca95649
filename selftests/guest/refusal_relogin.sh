#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The refusals that a relogin can meet while it waits for a write of its earlier
# channel, which a backend holds.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/refusal.sh
. "$(dirname "$0")/lib/refusal.sh"

# waiting_login NAME
waiting_login()
{
	login_behind "$1" && wait_for 30 srpt_count_is 1 channels state=fencing
}

superseded()
{
	waiting_login older && klog_mark && login_behind newer && answer_to older &&
		was_refused superseded 0x00010000 'a newer login'
}

closed_meanwhile()
{
	klog_mark
	put "$TPG/acls/$HOST_ID/close_sessions" 1 && answer_to newer &&
		was_refused not_ready 0x00010001 'session was being closed'
}

# The newest kernel's CM sends an MRA only once the host has repeated its REQ.
gives_up()
{
	local seconds=2

	[[ $SRPT_KERNEL != newest ]] || seconds=10
	waiting_login last && klog_mark &&
		put /sys/module/ib_srpt/parameters/srpt_relogin_wait_secs $seconds &&
		answer_to last && contains "$ANSWER" mra=1 &&
		was_refused old_channels_busy 0x00010001 'stuck in a backend'
}

must ib_up
must target_load
must gate_up
must backstore_iblock gated "$GATED"
must refusal_target gated
must gate_close
must login_behind writer then=write
must wait_for 30 gate_holds 0 1

check "a newer login takes its place" superseded
check "its session is closed" closed_meanwhile
check "the write is still held when the time is up" gives_up
must gate_open
must no_channels
check "once the write is over, the host gets in" accepts
finish
