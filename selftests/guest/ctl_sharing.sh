#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A disk on real DRBD offers no reservations and no COMPARE AND WRITE, unless the
# administrator says that it is not shared.
# lab: not debug: that kernel has no DRBD
# shellcheck disable=SC2317,SC2154
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"
. "$(dirname "$0")/lib/drbd.sh"

# both_say STATUS: sg3_utils exits with 9 for an opcode that the disk lacks.
both_say()
{
	sg_persist --no-inquiry --out --register-ignore --param-sark=0 "$DISK" &> /dev/null
	equal $? "$1" "PERSISTENT RESERVE OUT" || return
	sg_compare_and_write --in=/dev/zero --lba=0 "$DISK" &> /dev/null
	equal $? "$1" "COMPARE AND WRITE"
}

must ctl_begin
must ib_up
must load dm_mod
must modprobe brd rd_nr=1 rd_size=8192
must drbd_up /dev/ram0
must dmsetup create --noudevsync volume --table '0 4096 linear /dev/drbd0 0'
volume=(/sys/block/dm-*)

check "export finds DRBD beneath a mapped device" ctl_says "it is on drbd0" \
	export "/dev/${volume[0]##*/}" --name data --port swib0:1 --allow "0x$(port_guid swib1)" --save
must srp_login_ib
must srp_disks
check "a host's reservations and COMPARE AND WRITE are refused" both_say 9
check "the saved file is what runs" ctl_says "Nothing to change" apply
must sed -i /sharing/d $CONF
must ctl apply
check "a single gateway's file, which lacks the key, has both" both_say 0
check "and doctor asks about it" eval 'ctl_exits 3 doctor && said "[sharing-unknown]" drbd0'
finish
