#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# targetcli lists, saves and restores srptctl's hosts and groups.
# lab: not debug: targetcli needs LIO's iSCSI module, which that kernel lacks
# shellcheck disable=SC2317,SC2016
. "$(dirname "$0")/lib/config.sh"
. "$(dirname "$0")/lib/ctl.sh"

lists()
{
	srptctl host list && srptctl group list && srptctl acl list
}

must ctl_begin
must rxe_up
must ip route replace local "$TARGET_IP" dev lab0 table local src "$INITIATOR_IP"
must rtslib_up
must ctl host add web 0x0011223344550b01 0x0011223344550b02 max_iops=500
must ctl group add pool web
# targetcli's file has no room for a model.
must ctl export "$TMPDIR/a" product_id= --size 1M --listen "$TARGET_IP:5555" --allow pool
must ctl export "$TMPDIR/b" product_id= --size 1M --allow web
must ctl lun map all pool a --as 3 --read-only --save
must capture before lists
tpgs=("$SRPT"/0x*/tpgt_1)
TPG=${tpgs[0]}
check "the group's own ACL admits nobody" refused no_acl login_by dest=

must targetcli_run <<< $'ls /srpt\n'"saveconfig $TMPDIR/saved.json"
check "targetcli lists each port" contains "$OUTPUT" ib.00000000000000000011223344550b02
must ctl clear --yes
must rm -r /run/srpt-ng
check "targetctl restores them" quietly targetctl restore "$TMPDIR/saved.json"
check "with every host, group and LUN" equal "$(lists)" "$before"
check "as srptctl's file has them" ctl apply --check
check "import keeps the group" ctl_says 'group = "pool"' import "$TMPDIR/saved.json"
must ctl host add here "$INITIATOR_IP" --group pool
must login_by dest=
check "a new member gets its LUN" eval 'srp_disks && equal "${!DISKS[*]}" 3 "LUN"'
check "read-only" reads "/sys/block/${DISK##*/}/ro" 1
finish
