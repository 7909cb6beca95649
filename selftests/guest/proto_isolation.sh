#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# No read returns what belongs to another host or to the kernel, and nothing
# writes through a read-only mapping: selftests/initiator/srp_cases_isolation.c.

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/conformance.sh
. "$(dirname "$0")/lib/conformance.sh"

odd_luns()
{
	local name lun=4 failing

	modprobe null_blk gb=1 irqmode=0 && scsi_debug_up dev_size_mb=1 lbpws=1 &&
		dmsetup create --noudevsync failing --table '0 4096 error' || return
	failing=(/sys/block/dm-*)
	backstore_ramdisk null_ram 2 rd_nullio=1 && backstore_iblock null_blk /dev/nullb0 &&
		backstore_fileio short "$TMPDIR/short" 2 && truncate -s 512 "$TMPDIR/short" &&
		backstore_iblock failing "/dev/${failing[-1]##*/}" &&
		backstore_pscsi passed "$SCSI_DEBUG_DISK" || return
	for name in null_ram null_blk short failing passed; do
		lun_add $((lun++)) "$name" || return
	done
	map_lun 0 8 && map_lun b 4 5 6 7 8
}

read_only_host()
{
	local acl lun

	acl=$(initiator_id 1 c)
	acl_add "$acl" 0 1 3 8 || return
	for lun in 0 1 8; do
		put "$TPG/acls/$acl/lun_$lun/write_protect" 1 || return
	done
}

must contains "$(< /proc/cmdline)" init_on_alloc=0
must ib_up
must conformance_target
must odd_luns
must read_only_host
must quiet_console

cases isolation
finish
