#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Seeing sessions, closing them, and the limits on their channels.
# lab: not 5.10: it closes more channels at once than that soft-RoCE handles reliably
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

NAME=0x200601045300030b00045381300030b2
OTHER_IP=192.0.2.3

# from ADDRESS EXTENSION CHANNELS
from()
{
	login_by dest "src=$1,initiator_ext=$2,ch_count=$3"
}

# grows KEY BY COMMAND...: the first session's counter does, by exactly that.
grows()
{
	local before

	srpt_values sessions "$1" session=1 && before=${VALUES[0]} || return
	"${@:3}" &> /dev/null
	srpt_values sessions "$1" session=1 && equal $((VALUES[0] - before)) "$2" "growth of $1"
}

older_than()
{
	srpt_values sessions age_s session=1 && holds "${VALUES[0]} > $1"
}

must rxe_up
must ip address add $OTHER_IP/24 dev lab0
must initiator_load "${PATIENT[@]}"
must target_load
must backstore_ramdisk disk 4
must named_create $NAME "portals=$TARGET_IP:$RDMA_PORT" max_channels=6
must lun_add 0 disk
ID=$(initiator_id)
ACL=$TPG/acls/$ID
must acl_add "$ID"
must attribs "$ACL" label=db1
must mkdir "$TPG/acls"/{$INITIATOR_IP,$OTHER_IP}
check "an idle ACL says so" reads "$ACL/info" "No active*"

check "a host that asks for 44 channels gets in" from $INITIATOR_IP 0 44
must srp_disks
check "with as many as max_channels" live_sessions 1 channels=6
check "and the limit is named" srpt_count_is 1 journal cause=host_channel_limit expected=6
check "another port ID does not get it more" refused host_channel_limit from $INITIATOR_IP 5 1
check "the next host gets in too" from $OTHER_IP 1 2

check "a session shows who is where" live_sessions 1 target=$NAME tpg=tpgt_1 "acl=$ID" \
	"initiator=$ID" peer=$INITIATOR_IP port=rxe0:1 cm=rdma luns=1
check "and what was negotiated" live_sessions 1 session=1 queue_depth=128 max_it_iu=8260 immediate=1
check "one that sees no disk stands out" live_sessions 1 peer=$OTHER_IP channels=2 luns=0
check "its channels are listed" srpt_count_is 6 channels session=1
check "it ages" wait_for 30 older_than 1
check "reads are counted" grows read_bytes 65536 dd "if=$DISK" of=/dev/null bs=16k count=4 iflag=direct
check "and writes" grows writes 3 dd if=/dev/zero "of=$DISK" bs=4k count=3 oflag=direct
check "the host's probing is no error" srpt_count_is 1 sessions session=1 errors=0
check "nor is a command that the disk does not know" grows errors 0 sg_raw "$DISK" c7 00 00 00 00 00
check "a read past the end is" grows errors 1 sg_raw -r 512 "$DISK" 28 00 7f ff ff ff 00 00 01 00
INFO=$(< "$ACL/info")
check "its ACL shows the label" contains "$INFO" "InitiatorAlias: db1"
check "and the address" contains "$INFO" "Address $INITIATOR_IP RDMA"

check "close_session refuses an unknown number" fails_with "No such file" put "$TPG/close_session" 99
check "close_sessions takes only 1" fails_with "Invalid argument" put "$ACL/close_sessions" 0
must live_sessions 2
must put "$ACL/close_sessions" 1
check "close_sessions closes the ACL's session" live_sessions 0 session=1
check "and no other" live_sessions 1 session=2
check "the ACL stays, so its host returns" live_sessions 1 "acl=$ID" channels=6
must put "$TPG/close_session" 2
check "close_session closes by number" live_sessions 0 session=2
must live_sessions 1 peer=$OTHER_IP channels=2

must put /sys/module/ib_srpt/parameters/srpt_max_channels 8
check "srpt_max_channels bounds all hosts together" refused channel_limit from $OTHER_IP 2 1
finish
