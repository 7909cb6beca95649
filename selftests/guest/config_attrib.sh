#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every attribute with good and bad values, before there is an adapter and with
# a host logged in, and what the good ones do.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

HOST_ID=0x00000000000000000011223344550b01
printf -v LONG '%064d' 0
printf -v MANY '%x,' {1..17}

# FILE|DEFAULT|GOOD[=>AS READ BACK];...|BAD;... Good values keep the host's way in.
TABLE=(
	"srp_max_rdma_size|65536|16777216;0x20000=>131072|65535;16777217;-1;64k"
	"srp_max_rsp_size|256|40;1024|39;1025"
	"srp_sq_size|4096|16;65535|15;65536"
	"drained|0|1|2"
	"use_srq|0|yes=>1;1|2;maybe"
	"queue_depth|128|3;1024|2;1025;4294967360"
	"max_channels|32|1;1024|0;1025"
	"port_number|0|1;65535|65536;-1"
	"resource|none|san|$LONG"
	"peer_timeout_secs|30|3600|2;3601"
	"discoverable|1|0|2"
	"poll_usecs|0|100000|100001;-1"
	"generate_node_acls|0|1|2"
	"demo_mode_write_protect|1|0|2"
	"cache_dynamic_acls|0|1|2; "
	"label|none|  rack 4 =>rack 4;Zürich;${LONG:1}|$LONG;a"$'\t'"b;Z"$'\xfc'"rich"
	"service_id|auto|ABCD=>0x000000000000abcd|0;0x0200000000000001;0x0000000001060001;none"
	"cpus|auto|0 2-3=>0,2-3;1-1=>1;65535|3-2;-1;1-;0-65536;all;1,auto"
	"pkeys|all|8001 0xFFFF=>0x8001,0xffff;7fff=>0x7fff|0;0x8000;10000;ffff,all"
	"portals|none|0.0.0.0:1 [2001:DB8:0::1]:65535=>0.0.0.0:1,[2001:db8::1]:65535|192.0.2.1"
	"portals|none|[::]:5555|192.0.2.1:0;192.0.2.1:65536;2001:db8::1:5555;192.0.2.1:1,host:1"
	"ports|all|later0:2,swib0:1;0011:2233:4455:0A01=>0x0011223344550a01|swib0;swib0:0;192.0.2.1"
	"ports|all|fe80::11:2233:4455:a01=>fe80:0000:0000:0000:0011:2233:4455:0a01|all,swib0:1;"$'\xfc:1'
	"acl/match|port_id|guid|any;guids"
	"acl/source|any|192.0.2.0/24 0011:2233:4455:0b01=>192.0.2.0/24,0x0011223344550b01|192.0.2.0/33"
	"acl/source|any|fe80::/64|fe80::/129;0.0.0.0;host1;192.0.2.1,any;192.0.2.0/"
	"acl/label|none|db1|$LONG"
	"acl/max_iops|0|10000000|10000001;-1"
	"acl/max_bytes_per_sec|0|1099511627776|65535;1099511627777"
	"acl/groups|none|web db.2=>web,db.2|2nd;a/b;$LONG"
	"acl/groups|none|web rack_4.a-1=>web,rack_4.a-1|007;web,none;a:b;g${LONG::31}"
)

# try_row ROW: counts the refusals, and ends at the default.
try_row()
{
	local name default good bad file value values

	IFS='|' read -r name default good bad <<< "$1"
	file=$TPG/attrib/$name
	[[ $name != acl/* ]] || file=$ACL/attrib/${name#acl/}
	reads "$file" "$default" || return
	IFS=';' read -ra values <<< "$good"
	for value in "${values[@]}"; do
		put "$file" "${value%=>*}" && read -r good < "$file" &&
			equal "$good" "${value#*=>}" && put "$file" "$good" || return
	done
	IFS=';' read -ra values <<< "$bad"
	for value in "${values[@]}"; do
		refuses "$file" "$value" && ((++refusals)) || return
	done
	put "$file" "$default"
}

try_table()
{
	local row refusals=0

	# The driver logs 100 complaints in 5 s at most.
	pause 5
	klog_mark
	for row in "${TABLE[@]}"; do
		# Draining fails the I/O of a host that has no other path, as it should.
		[[ $1 == "under I/O" && $row == drained* ]] && continue
		check "${row%%|*} takes good values and refuses bad ones $1" try_row "$row"
	done
	check "each refusal is logged with what to write instead" \
		equal "$(klog | grep -c 'attrib/.* is refused; write ')" $refusals
	check "a list holds 16 items at most" refuses "$TPG/attrib/pkeys" "$MANY" "too long"
}

table_is_whole()
{
	local file

	for file in "$TPG"/attrib/* "$ACL"/attrib/*; do
		[[ $file == "$ACL"/* ]] && file=acl/${file##*/} || file=${file##*/}
		contains " ${TABLE[*]}" " $file|" || return
	done
}

# bad_parameter NAME=VALUE
bad_parameter()
{
	fails_with "Invalid argument" modprobe ib_srpt "$1" && klog_has "${1%=*}"
}

klog_mark
for parameter in srp_max_req_size=995 srpt_srq_size=3 srpt_service_guid=nonsense; do
	check "the module refuses $parameter" bad_parameter $parameter
done
must target_load srpt_service_guid=0011:2233:4455:6677
check "and takes a service GUID with colons" equal "$(service_guid)" 0011223344556677

must backstore_ramdisk disk 4
must named_create 0x200601045300030b00045381300030b2
must lun_add 0 disk
must acl_add $HOST_ID
ACL=$TPG/acls/$HOST_ID
check "the table has every attribute" table_is_whole
try_table "with no adapter"

must ib_up
must login_by dgid
must srp_disks
must io_start "$DISK"
must io_flows
try_table "under I/O"
check "the I/O is verified" io_stop
check "and its session never closed" live_sessions 1 session=1

must attribs "$TPG" queue_depth=7 srp_sq_size=20 srp_max_rsp_size=512 use_srq=1 label=shelf \
	srp_max_rdma_size=1048576
check "a channel keeps the sizes of its login" srpt_count_is 1 channels queue_depth=128 srq=0
must srp_logout
must login_by dgid
check "the next gets the new ones" srpt_count_is 1 channels state=live queue_depth=7 sq_size=20 srq=1
check "and the new response size" live_sessions 1 max_ti_iu=512
check "the label is what discovery shows" contains "$(ibsrpdm -d "$(umad_of swib1)")" shelf
must attribs "$TPG" ports=auto
check "a target that changes its identity closes its sessions" live_sessions 0
must srp_logout

PORT_FILE=$SRPT/discovery_auth/rdma_cm_port
must rdma_cm_listen
check "rdma_cm_port refuses a number that is no port" refuses "$PORT_FILE" 65536
finish
