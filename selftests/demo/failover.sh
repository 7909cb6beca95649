#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The initiator of "make demo-cluster".

# shellcheck source=selftests/system/lib/pacemaker.sh
. "$SRPT_TOP/selftests/system/lib/pacemaker.sh"
# shellcheck source=selftests/demo/steps.sh
. "$SRPT_TOP/selftests/demo/steps.sh"

# show_on GATEWAY COMMAND
show_on()
{
	echo "gw$1\$ $2"
	on "$@"
	echo "$OUT"
}

step "Booting two gateways that share a disk and a state device"
boot_rack
resource_file
show "cat $SHARE/san.conf"

step "Starting corosync and Pacemaker, which takes a few minutes under emulation"
example pacemaker-cluster
start_cluster

step "On the initiator: log in to both, and reserve the disk"
connect
show "mpathpersist --out --register --param-sark=0xabc $MAP"
show "mpathpersist --out --reserve --param-rk=0xabc --prout-type=5 $MAP"
show "multipath -ll" 2> /dev/null
show_on 2 "srptctl cluster status"

step "Switching gw1 off under a job that writes and verifies"
fio_verify $MAP --size=4m --bsrange=8k-8k --iodepth=4 --rate_iops=20 &
writer=$!
pause 5
switch_off 1
slowly 120 on 2 'ctl_says "lost one is fenced" cluster status || ctl_says unavailable cluster status'
show_on 2 "srptctl cluster status"
wait $writer
show "multipath -ll" 2> /dev/null
show_on 2 "srptctl reservation list"

step "The job has verified all its data, with no error, and the reservation has stayed"
