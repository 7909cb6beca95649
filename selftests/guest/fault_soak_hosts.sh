#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Three hosts on three disks meet stalls, remappings, resets, preemptions and racing
# COMPARE AND WRITEs, and no write lands late or on another disk. The faults and the
# checker are in selftests/initiator/srp_soak.c.
# lab: parallel numa

# shellcheck source=selftests/guest/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=selftests/guest/lib/conformance.sh
. "$(dirname "$0")/lib/conformance.sh"
# shellcheck source=selftests/guest/lib/soak.sh
. "$(dirname "$0")/lib/soak.sh"

# slice INDEX DEVICE: set SLICE to a device that is those 4 MiB of it.
slice()
{
	local all

	dmsetup create --noudevsync "slice$1" --table "0 8192 linear $2 $((8192 * $1))" || return
	all=(/sys/block/dm-*)
	SLICE=/dev/${all[-1]##*/}
}

# A block device and a file whose submission sleeps, both behind the gate, and one without.
three_disks()
{
	gate_up && load target_core_file &&
		slice 0 "$GATED" && backstore_iblock block "$SLICE" &&
		slice 1 "$GATED" && backstore_create fileio_0 file "fd_dev_name=$SLICE" &&
		slice 2 /dev/ram0 && backstore_iblock free "$SLICE"
}

three_hosts()
{
	export TPG
	named_target 2000020453000011 && lun_add 0 block && lun_add 1 file && lun_add 2 free &&
		acl_add "$(initiator_id)" && acl_add "$(initiator_id 1 c)" && target_enable &&
		wait_for 30 scripted_path && second_target block file free
}

must soak_options 60
must ib_up
must target_load
must three_disks
must three_hosts
must quiet_console

check "no write is late, misplaced or lost in $faults faults" srp_soak "$faults" "$seed" ||
	note "$(dmesg -t | grep '^soak: ' | tail -n 1)"
finish
