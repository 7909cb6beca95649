#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the driver reports about a refused login, and that a slow reader of a
# target's state holds up no login.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/swib.sh
. "$(dirname "$0")/lib/swib.sh"
# shellcheck source=selftests/guest/lib/refusal.sh
. "$(dirname "$0")/lib/refusal.sh"

SERVED=id_ext=00000000000000a1,ioc_guid=00112233445566a2

# more_targets PORTS IOC_GUID...
more_targets()
{
	local TPG guid

	for guid in "${@:2}"; do
		target_create "0x00000000000000a1$guid" && put "$TPG/attrib/ports" "$1" || return
	done
}

is_blocked()
{
	[[ $(< "/proc/$1/stat") == *') D '* ]]
}

# Soft-RoCE takes RTNL to say whether its port is active.
login_passes_a_blocked_reader()
{
	local address reader status

	read -r address _ <<< "$(grep -w -m 1 rtnl_mutex /proc/kallsyms)"
	modprobe hold_mutex "address=0x$address" || return
	cat "$1" > "$TMPDIR/state" &
	reader=$!
	wait_for 30 is_blocked $reader && scripted_login && contains "$ANSWER" answer=rep &&
		is_blocked $reader
	status=$?
	rmmod hold_mutex && wait $reader && ((status == 0)) && equal "$(< "$TMPDIR/state")" online
}

with_a_roce_target()
{
	local TARGET_DEV INITIATOR_DEV TPG

	rxe_up && target_create && put "$TPG/attrib/portals" "$TARGET_IP:$RDMA_PORT" &&
		target_enable && "$1" "$TPG/state"
}

counts_one_reject()
{
	refuses '' no_resources 0x00010001 'error -5' && no_channels &&
		srpt_count_is 1 ports port=swib0:1 rejects=1
}

must ib_up
must target_load
must backstore_ramdisk disk 1
must refusal_target disk

must more_targets swib0:2 00112233445566b0
check "an unknown target is logged with what the port does serve" \
	refuses id_ext=a3 unknown_target 0x00010003 acl=- "this port serves $SERVED; copy"
must more_targets all 00112233445566b{1..3}
check "a long list of targets is cut" \
	refuses id_ext=a3 unknown_target 0x00010003 "b2 and more; copy both from a target's login_info"
check "the journal names the ACL that was meant for a host" \
	with "$TPG/acls/$HOST_ID/attrib/source" 192.0.2.99 \
	refuses '' wrong_source 0x00010003 "acl=$HOST_ID"
check "a login does not wait for a reader of state" with_a_roce_target login_passes_a_blocked_reader

must swib_replace swib0 rts_fails=1
must opensm_sweep
must ports_active
check "a refusal after the queues were made counts as one REJ" counts_one_reject
finish
