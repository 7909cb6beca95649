#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A target follows its InfiniBand port, and "state" says what it waits for.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

OWN=0011223344550a01
HOST_ID=0x00000000000000000011223344550b01

# The line that ibsrpdm prints first has this in it, and works.
found_with()
{
	discover && contains "${FOUND[0]-}" "$1" && admitted "$HOST_ID" srp_login "${FOUND[0]},$SMALL"
}

must target_load
must target_create 0xfe80000000000000$OWN
must acl_add $HOST_ID
check "a new TPG is disabled" reads "$TPG/state" disabled
must target_enable
PORT_TPG=$TPG
must named_create 0x200601045300030b00045381300030b2 ports=later0:1
must acl_add $HOST_ID
must target_create 0xfe800000000000000011223344559901
must target_enable

TARGET_DEV=swib0 INITIATOR_DEV=swib1
must load ib_umad ib_uverbs swib
check "a port target names the GUID that it waits for" \
	reads "$TPG/state" "waiting: for an adapter with port GUID 0x0011223344559901*"
NAMED_TPG=$SRPT/0x200601045300030b00045381300030b2/tpgt_1
check "a named one points to its ports" reads "$NAMED_TPG/state" "waiting: *attrib/ports"
TPG=$PORT_TPG
check "with no subnet manager it waits for one" reads "$TPG/state" "waiting: *subnet manager*swib0:1"
must put "$SWIB/cable1" 0
check "with no cable it waits for the link" state_becomes "waiting: *link of port swib0:1*"
must put "$SWIB/cable1" 1
must opensm_start 1
check "then it is online" state_becomes online
check "and found" found_with "dgid=fe80000000000000$OWN"

must opensm_stop
printf '0x%s 0x0021 0x0021\n\n0x0011223344550b01 0x0022 0x0022\n\n' $OWN > "$TMPDIR/opensm-1/guid2lid"
must opensm_start 1 --subnet_prefix 0xfec0000000000007
must wait_for 60 reads /sys/class/infiniband/swib0/ports/1/lid 0x21
must wait_for 60 reads /sys/class/infiniband/swib1/ports/1/gids/0 'fec0:*'
check "a new subnet manager's LIDs and prefix need no change" \
	wait_for 60 found_with "dgid=fec0000000000007$OWN"
check "login_info has the new prefix" reads "$TPG/login_info" "*dgid=fec0000000000007$OWN*"
must target_disable

TPG=$NAMED_TPG
must attribs "$TPG" ports=swib0:1 pkeys=0x8001
check "a target waits for its partition" reads "$TPG/state" "waiting: *partition*"
check "is not discovered in another" discovers 0
check "and refuses logins from there" refused wrong_partition srp_login \
	"id_ext=200601045300030b,ioc_guid=00045381300030b2,dgid=$(port_gid swib0),pkey=ffff,service_id=200601045300030b"
must opensm_stop
printf '%s\n' "Default=0x7fff: ALL=limited, SELF=full;" "storage=0x8001: ALL=full;" > "$TMPDIR/partitions"
must opensm_start 1 -P "$TMPDIR/partitions"
check "it comes online when the port joins" state_becomes online
check "and is found there" wait_for 60 found_with pkey=8001
must attribs "$TPG" pkeys=all
check "login_info prefers a partition that the port is a full member of" \
	admitted $HOST_ID login_by pkey=8001

# IPoIB listens on a service ID of its own while its interface is up.
must opensm_stop
must opensm_start 1
must load ib_ipoib
LINK=$(ipoib_link swib0)
must ip link set "$LINK" up
if [[ ! -e /sys/class/net/$LINK/mode ]]; then
	skip "a service ID that is taken" "this kernel's IPoIB has no connected mode, which would take one"
	finish
fi
IFS=: read -r _ a b c _ < "/sys/class/net/$LINK/address"
TAKEN=0x1000000000$a$b$c
must wait_for 60 login_by dgid
check "a service ID that is taken is refused" refuses "$TPG/attrib/service_id" "$TAKEN" busy
check "and the session stays" live_sessions 1
must srp_logout
must attribs "$TPG" ports=later0:1 "service_id=$TAKEN"
must rdma dev set swib0 name later0
check "a conflict that comes with the adapter shows as a failure" \
	state_becomes "failed: cannot listen on service ID $TAKEN*"
must ip link set "$LINK" down
check "which ends unaided once the ID is free" state_becomes online
finish
