#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl's safeguards, as the stock initiator meets them while it is logged in.
# The host test ctl_safety has the cases that need no kernel.
# shellcheck disable=SC2317,SC2154,SC2016
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"

# give FILE
give()
{
	ctl export "$1" --size 1M --listen "$TARGET_IP:5555" --allow "web=$INITIATOR_IP" "${@:2}"
}

# doctor_has ID PART
doctor_has()
{
	ctl_exits 3 doctor --json && said "\"$1\"" "$2"
}

mend_spellings()
{
	local cure names

	capture cure grep -m 1 -o 'srptctl save [^"]*' <<< "$OUT" && quietly eval "$cure" &&
		names=("$SRPT"/0*) && equal "${names[*]##*/}" 0xfe800000000000000011223344550a01
}

is_reserved()
{
	contains "$(sg_persist --in --read-reservation "$DISK" 2>&1)" "Key=0xabcd"
}

must ctl_begin
must rxe_up
must ip route replace local "$TARGET_IP" dev lab0 table local src "$INITIATOR_IP"
must load sd_mod sg loop
cd "$TMPDIR" || exit
must mkdir small
must mount -t tmpfs -o size=512k none small
defer umount --lazy "$TMPDIR/small"

must modprobe ib_srpt srp_max_req_size=4200
must ctl target add 0x0011223344550a01
must mkdir -p "$SRPT"/{0011:2233:4455:0a01,0xFE800000000000000011223344550A01}/tpgt_1
check "doctor finds three spellings of one port" doctor_has name-spelling 0011:2233:4455:0a01
check "and its command leaves one" mend_spellings
must ctl clear --yes --save

must give old --save
check "the printed login works under a small srp_max_req_size" paste_commands || {
	must srp_login "$(head -n 1 "$SRPT"/0x*/tpgt_1/login_info),max_it_iu_size=4200"
}
must one_login
must srp_disks
check "and carries writes" fio_verify "$DISK" --size=64k --bsrange=4k-16k

test_unit_ready "$DISK" &> /dev/null
must quietly sg_persist --out --register --param-sark=abcd "$DISK"
must quietly sg_persist --out --reserve --param-rk=abcd --prout-type=1 "$DISK"
must ctl backstore set old size=2M
must wait_for 30 quietly test_unit_ready "$DISK"
must sed -i 's|name = "old";|& vendor_id = "OTHER";|' $CONF
check "the unit's reload refuses to harm the host, and names it" \
	ctl_refuses "shrink disk old, which is in use by web" apply --skip-missing
check "with each harm" said "rebuilds the LUNs of disk old" "drop a reservation on disk old"
check "so the reservation stands" is_reserved

must give small/keep
check "unexport says who was using the disk" ctl_says "Disk old was in use by web" unexport old
must give new
check "a write to the disk that has gone fails" \
	not dd if=/dev/urandom of="$DISK" bs=4k count=1 oflag=direct status=none 2> /dev/null
check "and does not land in the new one" cmp -n 1M new /dev/zero

# What doctor can find only on a real kernel.
must eval 'truncate -s 1M other && mv other new'
must not dd if=/dev/zero of=small/filler bs=64k status=none 2> /dev/null
must truncate -s 1M sectors
must eval 'loop=$(losetup --find --show --sector-size 4096 sectors)'
must ctl backstore add wide "$loop"
must put "$LIO"/core/*/wide/attrib/block_size 512
check "doctor finds a file that was replaced" doctor_has file-replaced "$TMPDIR/new"
check "a full file system" said '"filesystem-full"' small/keep
check "and a block size below the device's" said '"false-setting"' "below the device's 4096"
finish
