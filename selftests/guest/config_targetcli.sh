#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Unmodified targetcli and targetctl: they set up, list, save, restore and clear
# our targets, and restore what was saved under the kernel's own ib_srpt.
# lab: not debug: targetcli needs LIO's iSCSI module, which that kernel lacks

# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

NAMED=200601045300030b00045381300030b2
SAVED=$TMPDIR/saveconfig.json

reload()
{
	target_remove_all && wait_for 30 rmmod ib_srpt && modprobe ib_srpt
}

# Python is slow to start, so only one of the reloads clears through targetctl.
targetctl_clears()
{
	quietly targetctl clear && { [[ ! -d $SRPT ]] || rmdir "$SRPT"; } &&
		not compgen -G "$LIO/core/*_[0-9]*/*/enable" && reload
}

settings()
{
	grep -r '' /dev/null "$SRPT"/0x*/tpgt_1/{enable,attrib,acls/*/attrib,acls/*/lun_*/write_protect} | sort
}

works()
{
	login_by dest= "src=$INITIATOR_IP" && srp_disks && fio_verify "$DISK" --size=1m
}

# What multipath and reservations go by: the disk's and the port's identifiers.
identifiers()
{
	srp_login_ib ch_count=1 && srp_disks &&
		IDENTIFIERS=$(od -An -tx1 "/sys/block/${DISK##*/}"/device/vpd_pg8[03])
}

# reserves KEY OLD-KEY: with APTPL, so that LIO keeps it in a file.
reserves()
{
	quietly sg_persist -n --out --register "--param-rk=$2" "--param-sark=$1" --param-aptpl "$DISK" &&
		quietly sg_persist -n --out --reserve "--param-rk=$1" --prout-type=1 "$DISK"
}

# holds_reservation KEY: and the host, as its holder, may write.
holds_reservation()
{
	contains "$(sg_persist -n --read-reservation "$DISK")" "Key=0x$1" && fio_verify "$DISK" --size=256k
}

load_in_tree()
{
	target_remove_all && wait_for 30 rmmod ib_srpt &&
		insmod "/lib/modules/$(uname -r)"/kernel/drivers/infiniband/ulp/srpt/ib_srpt.ko*
}

must rxe_up
must rtslib_up
must truncate -s 4M "$TMPDIR/disk"
GID=$(port_gid rxe0) HOST=$(initiator_id)
check "targetcli sets up a port target and a named one" targetcli_run << END
/backstores/fileio create disk $TMPDIR/disk
/srpt create $GID
/srpt/ib.$GID/luns create /backstores/fileio/disk
/srpt/ib.$GID/acls create ${HOST#0x}
/srpt/ib.$GID set attribute portals=$TARGET_IP:$RDMA_PORT queue_depth=100 label=rack4
/srpt/ib.$GID/acls/ib.${HOST#0x} set attribute match=guid source=192.0.2.0/24 label=db1 max_bytes_per_sec=5368709120
END
TPG=$SRPT/0x$GID/tpgt_1
must named_create 0x$NAMED "portals=$TARGET_IP:6000" pkeys=8001 service_id=1234
TPG=$SRPT/0x$GID/tpgt_1
check "which takes logins" works
must targetcli_run << END
sessions detail
ls /srpt
saveconfig $SAVED
END
check "sessions detail shows the host" contains "$OUTPUT" "address: $INITIATOR_IP"
check "and its LUN" contains "$OUTPUT" "mapped-lun: 0 backstore: fileio/disk mode: rw"
check "both targets are listed" contains "$OUTPUT" "ib.$NAMED"
must capture before settings
must srp_logout
must soft_links_down
check "targetctl clears them, and the module reloads" targetctl_clears
check "it restores them before the adapter exists" quietly targetctl restore "$SAVED"
check "with every setting" equal "$(settings)" "$before"
check "the target waits" reads "$TPG/state" "waiting: *"
must rxe_up
check "and takes logins once the adapter is there" wait_for 30 works
must srp_logout
must soft_links_down

must ib_up
must load_in_tree
GID=$(port_gid swib0) HOST=$(initiator_id)
must targetcli_run << END
/backstores/fileio create disk $TMPDIR/disk
/srpt create $GID
/srpt/ib.$GID/luns create /backstores/fileio/disk
/srpt/ib.$GID/acls create ${HOST#0x}
saveconfig $SAVED
END
must identifiers
before=$IDENTIFIERS
must reserves a1 0
must srp_logout
must reload
check "a file saved under the kernel's own driver restores" quietly targetctl restore "$SAVED"
check "under ours" reads $SRPT/version "srpt-ng *"
check "the same login works" identifiers
check "and shows the same disk and port identifiers" equal "$IDENTIFIERS" "$before"
check "and the reservation" holds_reservation a1
must reserves b2 a1
must srp_logout
must load_in_tree
must quietly targetctl restore "$SAVED"
must identifiers
check "a reservation made under ours holds under the kernel's own" holds_reservation b2
finish
