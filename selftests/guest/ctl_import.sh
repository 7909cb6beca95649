#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What srptctl import prints, served to the stock initiator: an scst.conf whose two
# groups hold one port of swib1 each, and a saveconfig.json that targetcli wrote.
# lab: not debug: targetcli needs LIO's iSCSI module, which that kernel lacks
# shellcheck disable=SC2317,SC2154

# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"
# shellcheck source=selftests/guest/lib/ctl.sh
. "$(dirname "$0")/lib/ctl.sh"

# scst_gid DEVICE PORT
scst_gid()
{
	cat "/sys/class/infiniband/$1/ports/$2/gids/0"
}

# serve FILE: import it as nobody, and apply the result.
serve()
{
	local status=0

	setpriv --reuid=65534 srptctl import - < "$1" > $CONF 2> remarks || status=$?
	[[ $status == [03] ]] || fail "$(< remarks)" || return
	ctl apply && ctl_says "Nothing to change" apply
}

# sees PORT DISK...: that port logs in, and has just these, as LUN:serial:read-only:block size.
sees()
{
	local lun sys found=()

	srp_login_ib "$SMALL" "$1" && srp_disks $(($# - 1)) || return
	for lun in "${!DISKS[@]}"; do
		sys=/sys/block/${DISKS[lun]##*/}
		found+=("$lun:$(tail -c +5 "$sys/device/vpd_pg80" | tr -d '\0'):$(< "$sys/ro"):$(<\
			"$sys/queue/logical_block_size")")
	done
	equal "${found[*]}" "${*:2}"
}

identifiers()
{
	local disk

	srp_login_ib "$SMALL" && srp_disks 2 || return
	IDENTIFIERS=
	for disk in "${DISKS[@]}"; do
		IDENTIFIERS+=$(cd "/sys/block/${disk##*/}" && od -An -tx1 device/{inquiry,vpd_pg8[03]} &&
			cat ro size) || return
	done
	srp_logout
}

must ctl_begin
must ib_up
must opensm_start 2
cd "$TMPDIR" || exit
must truncate -s 4M db 'web #1.img' iso.img
must load loop
must capture loop losetup --find --show db
defer losetup -d "$loop"

# The fixture's target, on both ports.
sed -e "s|/dev/vg0/db|$loop|; s|/srv|$TMPDIR|; s/fe80.*0b01/$(scst_gid swib1 1)/" \
	-e "s/fe80.*0b02/$(scst_gid swib1 2)/" "$SRPT_TOP/selftests/fixtures/scst.conf" > one
{
	sed '/^\tTARGET fe80/,$d' one
	for port in 1 2; do
		sed -n "/^\tTARGET fe80/,/^\t}/ { s/fe80.*0a01/$(scst_gid swib0 $port)/; p }" one
	done
	sed -n "/^DEVICE_GROUP/,$ { s/^DEVICE_GROUP/}\n&/; s/fe80.*0a01/$(scst_gid swib0 1)/; p }" one
} > scst.conf

must serve scst.conf
check "the first host has its own LUNs" sees 1 0:5e1a0001:0:512 1:1236801ada:1:4096
check "and can write to one" fio_verify "$DISK" --size=256k
check "with SCST's vendor and product" contains "$(sg_inq "$DISK" | tr -d '\n')" "ACME     Product identification: Fast disk"
check "the WWID that import announced" \
	contains "$(< remarks)" "to 3$(cut -d . -f 2 "/sys/block/${DISK##*/}/device/wwid")"
check "and its ALUA group" contains "$(sg_vpd -p di "$DISK")" "Target port group: 0x1"
check "the second has others" sees 2 0:1236801ada:0:4096 5:128cca6bfd:1:512
must srp_logout_all
must sed -i '/INITIATOR/s/fe80/fec0/' scst.conf
must serve scst.conf
check "a host in no group has only the target's own LUN" sees 1 0:128cca6bfd:1:512
must srp_logout_all
must ctl clear --yes

must rtslib_up
GID=$(port_gid swib0) HOST=$(initiator_id)
must targetcli_run << END
/backstores/block create a-name-past-sixteen-bytes $loop
/backstores/fileio create iso $TMPDIR/iso.img
/srpt create $GID
/srpt/ib.$GID/luns create /backstores/block/a-name-past-sixteen-bytes
/srpt/ib.$GID/luns create /backstores/fileio/iso
/srpt/ib.$GID/acls create ${HOST#0x} add_mapped_luns=false
/srpt/ib.$GID/acls/ib.${HOST#0x} create 0 0
/srpt/ib.$GID/acls/ib.${HOST#0x} create 4 1 write_protect=true
saveconfig $TMPDIR/saveconfig.json
END
must quietly targetctl restore saveconfig.json
must identifiers
restored=$IDENTIFIERS
must ctl clear --yes
must backstores_are
must ctl_forget
must serve saveconfig.json
check "all of targetcli's file is carried" not grep -E 'left out|not carried' remarks
must identifiers
check "and hosts see the same identifiers as after targetctl restore" equal "$IDENTIFIERS" "$restored"
finish
