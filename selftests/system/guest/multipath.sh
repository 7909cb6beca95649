#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The initiator of gateways.sh, set up as the guide says.

# shellcheck source=selftests/system/lib/gateways.sh
. "$SRPT_TOP/selftests/system/lib/gateways.sh"

PATHS=()

# written GATEWAY: sectors that have gone down its path.
written()
{
	local fields

	read -r -a fields < "/sys/block/${PATHS[$1]##*/}/stat" && echo "${fields[6]}"
}

has_written()
{
	holds "$(written "$1") > $2"
}

paths_are()
{
	equal "$(multipathd show paths raw format '%p %t' | xargs)" "$1" "priorities and states"
}

unsupported()
{
	contains "$("$@" 2>&1)" "Invalid"
}

must mount_share
must load scsi_dh_alua dm_multipath dm_service_time
for n in 1 2; do
	must plug $((n - 1)) "${NETWORKS[n]}.2"
	INITIATOR_DEV=rxe$((n - 1))
	must wait_for 60 srp_login "$(< "$SHARE/login-$n")"
	must srp_disks
	must announce "$DISK"
	PATHS[n]=$DISK
done
check "both gateways show one disk" cmp /sys/block/{"${PATHS[1]##*/}","${PATHS[2]##*/}"}/device/wwid
check "which refuses reservations" unsupported sg_raw -r 8 "$DISK" 5e 0 0 0 0 0 0 0 8 0
check "and COMPARE AND WRITE" unsupported sg_raw -s 1024 -i /dev/zero "$DISK" 89 0 0 0 0 0 0 0 0 0 0 0 0 1 0 0

must run_multipathd
check "multipathd joins the paths, and ranks them by ALUA" wait_for 120 paths_are "50 active 10 active"
must dmsetup mknodes mpatha

fio_verify /dev/mapper/mpatha --size=8m --bsrange=4k-32k --iodepth=8 --rate_iops=20 &
fio_pid=$!
must wait_for 120 has_written 1 2048
check "I/O takes the optimized path" equal "$(written 2)" 0
: > "$SHARE/kill-1"
check "the job finishes and verifies although that gateway is killed" wait "$fio_pid"
check "the rest went through the other" has_written 2 2048
check "and the first path has failed" contains "$(multipathd show paths raw format %t | xargs)" "failed active"
finish
