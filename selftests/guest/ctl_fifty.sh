#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Fifty hosts with two ports each, on four LUNs of two targets. One of them is logged
# in and doing I/O while another is added.
# shellcheck disable=SC2317,SC2154
. "$(dirname "$0")/lib/config.sh"
. "$(dirname "$0")/lib/ctl.sh"

# has_four_luns PORT-GUID: on both targets.
has_four_luns()
{
	local links=("$SRPT"/0x*/tpgt_1/acls/0x0000000000000000"$1"/lun_[0-3]/lun/backstore)

	equal ${#links[@]} 8 "mappings"
}

must ctl_begin
must rxe_up
must ip route replace local "$TARGET_IP" dev lab0 table local src "$INITIATOR_IP"
must truncate -s 2M "$TMPDIR"/{a,b,c,d}
"$SRPT_TOP/selftests/ctl/fifty" "$TMPDIR" "$INITIATOR_IP" "$TARGET_IP" > $CONF
check "the file applies" ctl apply
check "each port has its own ACL" has_four_luns 0011223344559002
tpgs=("$SRPT"/0x*/tpgt_1)
TPG=${tpgs[0]}
must login_by dest=
check "a member logs in, and sees the group's LUNs" srp_disks 4 || finish
must capture session srpt_get sessions session
must io_start "$DISK"
must io_flows
check "one command adds a host" ctl host add n60 0x0011223344560001 0x0011223344560002 \
	--group compute --save
check "with the group's LUNs" has_four_luns 0011223344560002
check "the I/O goes on, verified" eval 'io_flows && io_stop'
check "in the same session" srpt_count_is 1 sessions state=live "session=$session"
check "the saved file has under 80 lines" holds "$(wc -l < $CONF) < 80"
note "it has $(wc -l < $CONF)"
finish
