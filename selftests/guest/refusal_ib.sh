#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Refused and failed logins through the IB CM.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/swib.sh
. "$(dirname "$0")/lib/swib.sh"
# shellcheck source=selftests/guest/lib/refusal.sh
. "$(dirname "$0")/lib/refusal.sh"

# The CM's own refusals carry no SRP code, and never reach the driver's journal.
cm_refuses()
{
	scripted_login "$1" && contains "$ANSWER" "answer=rej cm_reason=$2 code=0x00000000"
}

# Another target keeps the service ID open on the port.
wrong_port()
{
	local first=$TPG

	target_create 0x00000000000000a100112233445566b2 && put "$TPG/attrib/ports" all &&
		target_enable && TPG=$first &&
		with "$TPG/attrib/ports" swib0:2 refuses '' wrong_port 0x00010003 'not served on this port'
}

# Logins pile up while the driver's mutex is held.
too_many_logins()
{
	local address

	read -r address _ <<< "$(grep -w srpt_mutex /proc/kallsyms)"
	modprobe hold_mutex "address=0x$address" && klog_mark || return
	login_behind crowd initiator_ext=beef count=257
	wait_for 60 srpt_count_is 1 journal cause=too_many_logins count=1 &&
		reported refused too_many_logins code=0x00010001 expected=256 '256 logins'
	local status=$?

	rmmod hold_mutex && answer_to crowd && ((status == 0)) &&
		equal "$(grep -c code=0x00010001 <<< "$ANSWER") $(grep -c code=0x00010003 <<< "$ANSWER")" \
			"1 256" "answers of each kind"
}

must ib_up
must target_load
must backstore_ramdisk disk 1
must refusal_target disk
must quiet_console

check_common_refusals
check_handshake_failures
check "not served on this port" wrong_port
check "not served in this partition" with "$TPG/attrib/pkeys" 0x8001 \
	refuses '' wrong_partition 0x00010003 got=65535 'P_Key 0xffff'
check "no listener for the service ID" cm_refuses service_id=1234 8
check "a transport other than RC" cm_refuses unreliable=1 9

must swib_replace swib0 enomem_above_wr=0
must opensm_sweep
must ports_active
check "no memory for a queue" refuses '' no_resources 0x00010001 'error -12'
check "too many logins at once" too_many_logins
finish
