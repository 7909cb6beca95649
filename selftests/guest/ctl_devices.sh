#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Devices that are busy, missing or no longer the same, and disks' identifiers.
# lab: healthy
# shellcheck disable=SC2317,SC2016,SC2154
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"

TO=(--port 0x0011223344550a01 --allow host=0x0011223344550b01)

# attach FILE FILE: as loop0 and loop1, with nothing exported, as after a boot.
attach()
{
	ctl clear --yes && losetup -D && wait_for 30 test ! -e /sys/block/loop0/loop -a \
		! -e /sys/block/loop1/loop && losetup /dev/loop0 "$1" &&
		{ [[ -z ${2-} ]] || losetup /dev/loop1 "$2"; }
}

# serves BACKSTORE DEVICE SERIAL
serves()
{
	local info=("$LIO"/core/*/"$1"/info)

	contains "$(< "${info[0]}")" "iBlock device: $2 " && equal "$(serial_of "$1")" "$3"
}

must ctl_begin
must load loop ext4
cd "$TMPDIR" || exit
must truncate -s 4M a b c
must attach a b

must mkfs.ext4 -q /dev/loop0
must mkdir mnt
must mount /dev/loop0 mnt
check "a mounted device is refused" ctl_refuses "mounted on $TMPDIR/mnt" export /dev/loop0 "${TO[@]}"
must umount mnt
if [[ -e /proc/swaps ]]; then
	must quietly mkswap /dev/loop1
	must swapon /dev/loop1
	check "so is swap" ctl_refuses "in use as swap" export /dev/loop1 "${TO[@]}"
	must swapoff /dev/loop1
else
	skip "so is swap" "this kernel has no swap"
fi
check "and a file behind a loop device" ctl_refuses "attached to /dev/loop0" export a "${TO[@]}"
must eval 'ln c linked && loop=$(losetup --find --show linked) && rm linked'
check "also under a name that is gone" ctl_refuses "attached to $loop" export c "${TO[@]}"
must losetup --sector-size 4096 "$loop"
check "a block size below the device's is refused" \
	ctl_refuses "below the device's 4096" backstore add c "$loop" block_size=512
must losetup --sector-size 512 "$loop"
check "none of that loaded the driver" test ! -e /sys/module/ib_srpt
check "not being root has its own message" \
	contains "$(setpriv --reuid 65534 "/proc/self/fd/3" status 2>&1 3< "$(type -P srptctl)")" "needs root"

# A file written by hand gives neither serials nor device IDs.
cat > hand <<- END
	version = 1;
	backstores = ({ name = "a"; path = "/dev/loop0"; }, { name = "b"; path = "/dev/loop1"; });
	targets = ({ id = "0x0011223344550a01"; luns = ("a", "b");
	             acls = ({ host = "0x0011223344550b01"; label = "host"; }); });
END
must ctl apply hand
serial_a=$(serial_of a) serial_b=$(serial_of b)
check "derived serials differ by name" differs "$serial_a" "$serial_b"
must ctl save

must attach b a
check "disks that swapped names are refused from the saved file" \
	ctl_refuses "/dev/loop0 is not the disk that it was" apply
check "with the line and the fix" said "$CONF:5: " "that one is /dev/loop1 now"
check "and from the hand-written one" ctl_refuses "/dev/loop1 is not the disk that it was" apply hand
check "--skip-missing leaves both out" ctl_exits 3 apply --skip-missing
check "so neither was ever served" backstores_are
must sed -e s/loop0/loopX/ -e s/loop1/loop0/ -e s/loopX/loop1/ -i hand
check "with the paths corrected, they are served" ctl apply hand
check "each under its own serial" eval "serves a loop1 $serial_a && serves b loop0 $serial_b"

must mkdir -p /dev/disk/by-id
defer rm -rf /dev/disk
must ln -s ../../loop1 /dev/disk/by-id/wwn-a
must ln -s ../../loop0 /dev/disk/by-id/wwn-b
must ctl save
check "save prefers a stable path" contains "$(< $CONF)" 'path = "/dev/disk/by-id/wwn-a"'

# A boot at which the names have swapped again, and b is absent.
must attach a
must ln -sf ../../loop0 /dev/disk/by-id/wwn-a
must rm /dev/disk/by-id/wwn-b
check "a missing disk fails a plain apply" ctl_refuses "wwn-b does not exist" apply
check "--skip-missing serves the rest" ctl_exits 3 apply --skip-missing
check "through the stable path" eval "backstores_are a && serves a loop0 $serial_a"
check "another disk can be exported and saved meanwhile" ctl export c "${TO[@]}" --save
check "which keeps the missing one" said '"b" is not running, but stays'
must losetup /dev/loop1 b
must ln -s ../../loop1 /dev/disk/by-id/wwn-b
check "so that it returns with the next apply" ctl_says "host host: LUN 1 is b, read-write" apply
check "as the same disk" serves b loop1 "$serial_b"

must attach b a
must put /etc/machine-id fedcba9876543210fedcba9876543210
must ctl apply hand
check "another machine derives other serials" differs "$(serial_of a)" "$serial_a"
finish
