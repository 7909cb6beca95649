#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One disk behind a port target on each of two ports, under multipathd.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"
# shellcheck source=selftests/guest/lib/multipath.sh
. "$(dirname "$0")/lib/multipath.sh"

PATHS=()

# survives_pull CABLE
survives_pull()
{
	io_flows "port=swib0:$1" && put "$SWIB/cable$1" 0 && wait_for 90 active_paths 1 &&
		io_flows "port=swib0:$((3 - $1))" &&
		put "$SWIB/cable$1" 1 && opensm_sweep "$1" && ports_active "$1" &&
		wait_for 120 active_paths 2
}

write_block()
{
	sg_raw -s 512 -i /dev/zero "$1" 2a 00 00 00 00 00 00 00 01 00 2>&1
}

must ib_up
must opensm_start 2
must initiator_load reconnect_delay=1 fast_io_fail_tmo=1 dev_loss_tmo=600
must target_load
must backstore_ramdisk disk 4
for port in 1 2; do
	must target_create "0x$(port_gid swib0 $port)"
	must lun_add 0 disk
	must acl_add "$(initiator_id $port)"
	must target_enable
	must login_by dgid "" $port
	must srp_disks
	must announce "$DISK"
	PATHS+=("$DISK")
done

check "multipathd groups the two paths" multipath_start queue || finish
check "which are distinct target ports" not cmp -s "/sys/block/${PATHS[0]##*/}/device/vpd_pg83" \
	"/sys/block/${PATHS[1]##*/}/device/vpd_pg83"

check "mpathpersist registers" quietly mpathpersist --out --register --param-sark=0xabc $MAP
check "on both paths" equal "$(sg_persist -n -k "${PATHS[0]}" | grep -c '^ *0xabc$')" 2 keys
check "and reserves" quietly mpathpersist --out --reserve --param-rk=0xabc --prout-type=5 $MAP

must io_start $MAP
check "I/O goes on through a pull of cable 1" survives_pull 1
check "and of cable 2" survives_pull 2
check "and is verified" io_stop

must acl_add "$(initiator_id 2 1)"
must login_by dgid initiator_ext=1 2
must srp_disks
must wait_for 30 quietly test_unit_ready "$DISK"
check "the reservation fences another host" contains "$(write_block "$DISK")" "Reservation Conflict"
must quietly mpathpersist --out --release --param-rk=0xabc --prout-type=5 $MAP
check "until it is released" wait_for 30 quietly write_block "$DISK"
finish
