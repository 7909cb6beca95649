#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl doctor on InfiniBand: the guest is broken in one way at a time.

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"
# shellcheck source=selftests/guest/lib/diag.sh
. "$(dirname "$0")/lib/diag.sh"
# shellcheck source=selftests/guest/lib/scripted.sh
. "$(dirname "$0")/lib/scripted.sh"

# repartition TEXT
repartition()
{
	echo "$1" > "$TMPDIR/partitions" && opensm_sweep
}

healthy()
{
	wait_for 60 doctor_finds ''
}

# Requests for a service that nobody listens on.
stray_requests()
{
	srp_script "$SRP_PATH" service_id=1234 "count=$1" > /dev/null
}

flood_is_found()
{
	local pid status

	while stray_requests 256; do :; done &
	pid=$!
	wait_for 90 doctor_says cm_rx_msgs/req 'cm-rejects mad-flood'
	status=$?
	kill "$pid"
	return "$status"
}

must target_load
check "no adapter and no target" doctor_finds 'no-adapter no-targets'
check "a GID cannot be reached without InfiniBand" doctor_finds peer-no-rdma fe80::1
must load ib_umad ib_uverbs swib
TARGET_DEV=swib0 INITIATOR_DEV=swib1 PEER=$(port_guid swib1)
check "no subnet manager" doctor_says "port swib0:1" 'no-subnet-manager no-targets'
sample doctor-no-sm "$(srptctl doctor)"
must put "$TMPDIR/partitions" 'Default=0x7fff, ipoib : ALL=full;'
must opensm_start 1 -P "$TMPDIR/partitions"

must backstore_ramdisk disk 4
must target_create
check "a disabled target with no LUNs and no ACLs" doctor_finds 'no-acls no-luns target-disabled'
must lun_add 0 disk
must mkdir "$TPG/acls/$(initiator_id)"
must doctor_finds target-disabled
check "its command enables the target, and a healthy guest gets no finding" \
	doctor_cures target-disabled
check "which is said in words" contains "$(srptctl doctor)" "Nothing is wrong"
must srp_login_ib ch_count=1
check "a session with nothing mapped" doctor_finds session-no-luns
check "its command maps a LUN" doctor_cures session-no-luns
must log_out

must refused srp_login_ib ch_count=1,initiator_ext=7
check "a refused login" doctor_says "no ACL admits this host" login-failed
sample doctor-login "$(srptctl doctor)"
check "its command lets the host in" doctor_cures login-failed
must mkdir "$TPG/acls/192.0.2.9"
check "an ACL by address on a target without a portal" doctor_finds acl-admits-nobody
must rmdir "$TPG/acls/192.0.2.9"

must mount -t tmpfs none /etc/libibverbs.d
check "a peer is not tried without a userspace driver" \
	doctor_says ibverbs-providers 'no-subnet-manager peer-untested' "$PEER"
must umount /etc/libibverbs.d
check "a peer is reached by its GID" doctor_says swib0:1 peer-reachable "fe80::11:2233:4455:b01"
check "and by its GUID" doctor_finds peer-reachable "0x$PEER"
sample doctor-peer "$(srptctl doctor fe80::11:2233:4455:b01)"
check "one that is not there is not" \
	doctor_says "gave no path" 'no-subnet-manager peer-unreachable' fe80::99
check "nor one with another prefix" \
	doctor_finds 'no-subnet-manager prefix-mismatch' fe80:0:0:1:11:2233:4455:b01
must put "$SWIB/swib0/present" 0
must put "$SWIB/swib0/limits" dm_bit=0
must put "$SWIB/swib0/present" 1
must opensm_sweep
must ports_active
check "a Device Management bit that does not stick" \
	doctor_says "add_target: $(< "$TPG/login_info")" not-discoverable
must swib_replace swib0
must opensm_sweep
must healthy

must put "$SWIB/cable1" 0
check "a pulled cable" doctor_says "swib0:1 has no link" 'no-subnet-manager port-down target-offline'
must put "$SWIB/cable1" 1
must opensm_sweep
must healthy

must put "$TPG/attrib/pkeys" 0x8001
check "a partition that the port is not in" doctor_says 0x8001 'partition-missing target-offline'
must repartition 'Default=0x7fff, ipoib : ALL=full; one=0x1 : ALL=limited;'
check "and one that it is a limited member of" wait_for 60 doctor_finds partition-limited
must put "$TPG/attrib/pkeys" all

must load ib_ipoib
LINK=$(ipoib_link swib0)
must ip address add "$TARGET_IP/24" dev "$LINK"
check "an IPoIB interface that is down" doctor_finds ipoib-down
check "its command brings it up" doctor_cures ipoib-down
must ip link add link "$LINK" name child type ipoib pkey 0x8001
must ip address add 198.51.100.1/24 dev child
must ip link set child up
check "an IPoIB interface whose partition has no broadcast group" doctor_says child ipoib-no-group
must rmmod ib_ipoib

must scripted_path
must stray_requests 1
check "a request that the CM rejected" doctor_says "sent 1 REJs" cm-rejects
check "a flood of requests" flood_is_found

must opensm_stop
must put "$SWIB/cable1" 0
must put "$SWIB/cable1" 1
must put "$TMPDIR/opensm.conf" 'subnet_prefix 0xfe80000000000001'
must opensm_start 1 -F "$TMPDIR/opensm.conf"
check "an unusual subnet prefix" doctor_says fe80:0:0:1::/64 'cm-rejects unusual-prefix'
finish
