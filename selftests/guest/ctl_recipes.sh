#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The recipes of Documentation/operations.rst, with LVM and the stock initiator.
# ctl_drain has the one for maintenance.
# shellcheck disable=SC2317,SC2154,SC2016,SC2034,SC2153
. "$(dirname "$0")/lib/config.sh"
. "$(dirname "$0")/lib/ctl.sh"
. "$(dirname "$0")/lib/manual.sh"

# The guest has no udev.
lvm_up()
{
	cat > /etc/lvm/lvm.conf <<- END
		devices { obtain_device_list_from_udev = 0 filter = [ "a|^/dev/ram0$|", "r|.*|" ] }
		activation { udev_sync = 0 udev_rules = 0 monitoring = 0 }
		global { thin_check_executable = "" }
		backup { backup = 0 archive = 0 }
	END
	modprobe brd rd_nr=1 rd_size=65536 && load dm_thin_pool &&
		quietly vgcreate vg0 /dev/ram0 && defer quietly vgremove --force vg0 &&
		quietly lvcreate --thinpool pool --size 40M --poolmetadataspare n --zero n vg0
}

volume_kib()
{
	local sectors

	read -r _ _ _ sectors _ <<< "$(dmsetup status vg0-data)" && echo $((sectors / 2))
}

file_kib()
{
	echo $(($(stat -c %b /srv/scratch.img) / 2))
}

# trim_frees DISK MEASURE: of 4 MiB that were written and deleted. It stays mounted. ext4
# must not zero its inode tables meanwhile, which would take new space.
trim_frees()
{
	local full

	quietly mkfs.ext4 -q -b 4096 -O ^has_journal "$1" && mount -o noinit_itable "$1" /mnt &&
		dd if=/dev/zero of=/mnt/big bs=1M count=4 conv=fsync status=none && rm /mnt/big && sync &&
		capture full "$2" && follow operations "Freeing space" &&
		note "$full KiB before fstrim, and $("$2") after" && holds "$("$2") <= $full - 3900"
}

rescan()
{
	put "/sys/class/scsi_host/$SRP_HOST/scan" "- - -" && srp_disks "$1"
}

must ctl_begin
must ib_up
must load sd_mod ext4
must mkdir -p /srv /mnt
defer rm -f /srv/scratch.img
must lvm_up
defer quietly srptctl clear --yes
defer srp_logout_all
defer eval 'umount /mnt 2> /dev/null || true'

check "many hosts" follow operations "Many hosts"
TPG=$SRPT/0x$(port_gid swib0)/tpgt_1
check "a host's new adapter is refused" refused no_acl login_by dgid
check "replacing an adapter" follow operations "Replacing an adapter"
check "lets it in, to the host's disk" eval 'login_by dgid && srp_disks' || finish
check "whose model is its name" reads "/sys/block/${DISK##*/}/device/model" scratch.img
check "fstrim shrinks a sparse file" trim_frees "$DISK" file_kib
must umount /mnt

must capture identity disk_identities
must io_start "$DISK"
must io_flows
check "a disk is renamed under I/O" ctl backstore rename scratch.img fast --save
check "which goes on, verified" eval 'io_flows && io_stop'
check "and is what was saved" ctl apply --check
must put "/sys/block/${DISK##*/}/device/rescan" 1
check "with the same identity" equal "$(disk_identities)" "$identity"

check "thin volumes" follow operations "Thin volumes and snapshots"
must rescan 2
DISK=${DISKS[1]}
check "fstrim shrinks a thin LV" trim_frees "$DISK" volume_kib
if [[ $SRPT_KERNEL == debug ]]; then
	skip "snapshots" "LVM asks for dm-snapshot, which this kernel lacks"
else
	must put /mnt/proof before
	check "snapshots" follow operations "Taking a snapshot" || fsfreeze --unfreeze /mnt
	must put /mnt/proof after
	check "one holds what was written before it" \
		equal "$(debugfs -R 'cat proof' /dev/vg0/monday 2> /dev/null)" before
	check "and is a disk of its own" differs "$(serial_of monday)" "$(serial_of data)"
	check "removing it" follow operations "Removing a snapshot"
fi

klog_mark
check "growing a disk" follow operations "Growing a disk"
check "the host was told" klog_has "Capacity data has changed"
check "and its file system has grown" holds "$(stat -f -c %b /mnt) * 4 > 48 * 1024"
check "telling it again changes nothing" ctl_says "Nothing to change" backstore resize data
finish
