#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# IPv6 logins over soft-RoCE, on a machine whose other adapter cannot listen on IPv6.
# That one is a model of erdma.
# lab: not 5.10: that kernel has no erdma

# shellcheck source=selftests/guest/lib/io.sh
. "$(dirname "$0")/lib/io.sh"

OTHER_IP6=2001:db8::3

# serves ADDRESS [SOURCE]
serves()
{
	wait_for 30 srp_login_ip ch_count=1 "$1" "${2:-[$INITIATOR_IP6]}" && srp_disks && round_trip &&
		log_out
}

add_erdma()
{
	swib_replace swib0 driver_id=19 iwarp=1
}

new_address_is_served()
{
	ip address add $OTHER_IP6/64 dev lab0 nodad && serves "[$OTHER_IP6]"
}

portal_is_served()
{
	rdma_cm_listen 0 && put "$TPG/attrib/portals" "[$TARGET_IP6]:$RDMA_PORT" &&
		file_is "$TPG/state" online && serves "[$TARGET_IP6]"
}

outlives_its_adapter()
{
	rdma link delete rxe0 && rdma link add rxe0 type rxe netdev lab0 && serves "[$TARGET_IP6]"
}

late_arrival_is_named()
{
	swib_replace swib0 && target_unload && serve && add_erdma &&
		contains "$(dmesg)" "swib0 came while we listened on IPv6" && serves "[$TARGET_IP6]" &&
		dmesg -c > /dev/null && add_erdma && serves "[$TARGET_IP6]" &&
		equal "$(dmesg | grep -c cma_listen_on_dev)" 0 "refusals after its driver was reloaded"
}

serve()
{
	target_load && backstore_ramdisk disk 1 && target_export disk && rdma_cm_listen
}

must load swib
must add_erdma
must rxe_up
must serve
check "the shared port serves IPv4" serves $TARGET_IP $INITIATOR_IP
check "and IPv6" serves "[$TARGET_IP6]" || finish
check "also at an address that comes later" new_address_is_served
check "an IPv6 portal is served" portal_is_served
check "also when its adapter has gone and come back" outlives_its_adapter
check "such an adapter that comes later is named, and works once reloaded" late_arrival_is_named
check "the module unloads" unloads_cleanly
finish
