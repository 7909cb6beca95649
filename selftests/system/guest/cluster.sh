#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The first gateway of cluster.sh, and the initiator of both.
# shellcheck disable=SC2317,SC2016,SC2154

# shellcheck source=selftests/system/lib/cluster.sh
. "$SRPT_TOP/selftests/system/lib/cluster.sh"
# shellcheck source=selftests/guest/lib/multipath.sh
. "$SRPT_TOP/selftests/guest/lib/multipath.sh"

INITIATOR_DEV=rxe0 INITIATOR_IP=192.0.2.1
asked=0

# on_gw2 COMMAND: sets OUT to what it printed there.
on_gw2()
{
	echo "$1" > "$SHARE/ask" && mv "$SHARE/ask" "$SHARE/ask-$((++asked))" &&
		wait_for 200 test -e "$SHARE/status-$asked" || return
	OUT=$(< "$SHARE/output-$asked")
	equal "$(< "$SHARE/status-$asked")" 0 "on gw2, $1: $OUT"
}

# gw2_refuses PART SED-SCRIPT: to start with its file edited so.
gw2_refuses()
{
	on_gw2 "sed '$2' $SHARE/file > $RESOURCE && ctl_refuses '$1' resource start san &&
		ctl_exits 3 resource status san; status=\$?; cp $SHARE/file $RESOURCE; ((!status))" &&
		wait_for 60 is_online
}

is_online()
{
	equal "$(< "$SHARED_DISK/state")" online
}

# login LINE EXTENSION LUNS: with the stock initiator. Sets DISK.
login()
{
	srp_login "$1,src=$INITIATOR_IP,initiator_ext=$2,ch_count=1" && srp_disks "$3"
}

# groups_are STATE STATE: of ports 10 and 11, as each gateway reports them.
groups_are()
{
	local disk

	for disk in "$a_here" "$a_there"; do
		equal "$(sg_rtpg "$disk" 2> /dev/null | sed -n 's/.*access state : 0x0//p' | xargs)" "$*" ||
			return
	done
}

priorities_are()
{
	equal "$(multipath -ll 2> /dev/null | grep -o 'prio=[0-9]*' | xargs)" "$1"
}

dlm_traffic()
{
	ss -Htin '( sport = :21064 or dport = :21064 )' | grep -o 'data_segs_out:[0-9]*' | xargs &&
		cut -c 1-60 /sys/block/vda/stat
}

steady_io_is_quiet()
{
	local before

	pause 3
	capture before dlm_traffic && contains "$before" data_segs_out &&
		fio_verify "$a_here" "$a_there,offset=4m" --size=512k --bsrange=4k-16k &&
		equal "$(dlm_traffic)" "$before"
}

agent_passes()
{
	local agent=$TMPDIR/target

	sed 's|@SBINDIR@|/usr/sbin|' "$SRPT_TOP/tools/target.ocf.in" > "$agent" && chmod +x "$agent" &&
		quietly ocf-tester -n san -o name=san "$agent"
}

write_block_through()
{
	sg_raw --timeout=100 --send=512 --infile=/dev/zero "$1" 2a 0 0 0 0 0 0 0 1 0 &> /dev/null
}

multi_persist()
{
	quietly mpathpersist --out "$@" $MAP
}

# Linux repeats a write that gets BUSY, so these neither end nor land.
holds_writes_back()
{
	local count='awk "{ print \$5 }" /sys/block/vdb/stat' here there disk writers=()

	on_gw2 "$count" && there=$OUT && capture here eval "$count" || return
	for disk; do
		write_block_through "$disk" &
		writers+=($!)
	done
	pause 12
	kill -0 "${writers[0]}" && kill -0 "${writers[1]}" && on_gw2 "$count" &&
		equal "$(eval "$count") $OUT" "$here $there" "writes to the disk"
}

must join_cluster 1
must ctl cluster init /dev/vda
must resource_file cluster /dev/vda "$(port_guid rxe0)" 'node = "gw1"; portals = "192.0.2.1:5555";' \
	'node = "gw2"; portals = "192.0.2.2:5555";'
must cp $RESOURCE "$SHARE/file"
must on_gw2 "mkdir -p ${RESOURCE%/*} && load loop && truncate -s 64M /run/other && losetup /dev/loop0 /run/other"
check "the agent passes ocf-tester" agent_passes
must dd if=/dev/vda of="$SHARE/copy" bs=64k count=4 iflag=direct status=none
must ctl resource start san

must on_gw2 "ctl cluster init /dev/loop0"
check "a gateway with another state device is refused" gw2_refuses "use another state device" s,/dev/vda,/dev/loop0,
must on_gw2 "dd if=$SHARE/copy of=/dev/loop0 bs=64k conv=fsync status=none"
check "so is one with a copy" gw2_refuses "it is a copy" s,/dev/vda,/dev/loop0,
check "and one with a port number that is taken" gw2_refuses "port_number 10 is that of gateway gw1" \
	's/number = 10/number = 12/; s/number = 11/number = 10/'
must on_gw2 "ctl resource start san && wait_for 30 grep -q online $(resource_tpg 2)/state &&
	cat $(resource_tpg 2)/login_info"
line_there=$OUT

export TPG NR_STEPS=${NR_STEPS:-200} OTHER_PATH
TPG=$(resource_tpg 1)
must scripted_path "$line_there"
OTHER_PATH=$SRP_PATH
must wait_for 30 scripted_path
line_here=$(< "$TPG/login_info")
cases shared "${SHARED_CASES[@]}" an_abandoned_write_cannot_overwrite_a_later_one
must ctl reservation clear data --yes

must initiator_load reconnect_delay=off fast_io_fail_tmo=5
must load scsi_dh_alua dm_multipath dm_service_time
must login "$line_here" 0 2
a_here=$DISK
must login "$line_there" 0 1
a_there=$DISK
check "libiscsi's reservation and multipath tests pass across the two" libiscsi_passes "$a_here" "$a_there"
skip_iscsi_only
check "steady I/O causes no DLM traffic and no state I/O" steady_io_is_quiet

must announce "$a_here"
must announce "$a_there"
example gateway-multipath > /etc/multipath.conf
must ctl cluster prefer data gw2
check "cluster prefer shows on both gateways" wait_for 30 groups_are 1 0
must quietly multipath "$a_here"
check "and in multipath's priorities" priorities_are "prio=50 prio=10"
must ctl cluster prefer data --none
check "which are equal again without it" wait_for 30 priorities_are "prio=50 prio=50"
must quietly multipath -F

must multipath_start fail
must login "$line_here" c 2
c_here=$DISK
must login "$line_there" c 1
c_there=$DISK
must persist "$c_here" --register --param-sark=0xc
must persist "$c_there" --register --param-sark=0xc
check "mpathpersist registers through both gateways" eval \
	'multi_persist --register --param-sark=0xabc && ctl reservation list data &&
	equal "$(grep -c 0xabc <<< "$OUT")" 2 keys'
must multi_persist --reserve --param-rk=0xabc --prout-type=5
must wait_for 30 write_block_through "$c_there"
must multi_persist --preempt-abort --param-rk=0xabc --param-sark=0xc --prout-type=5
check "and fences another host through both" eval 'is_shut_out "$c_here" && is_shut_out "$c_there"'
check "while its own paths go on" fio_verify $MAP --size=256k --bsrange=4k-16k
must quietly multipathd shutdown
must wait_for 30 dmsetup remove --noudevsync mpatha
must ctl reservation clear data --yes

must login "$line_there" b 1
must persist "$DISK" --register --param-sark=0xb
must persist "$a_here" --register --param-sark=0xa
must persist "$a_here" --reserve --param-rk=0xa --prout-type=5
must srp_logout_all
must on_gw2 "ctl resource stop san"
check "a gateway that has stopped is unavailable" wait_for 30 ctl_says "port 11 on gw2: unavailable" cluster status
must login "$line_here" 0 2
must wait_for 60 is_online
must persist "$DISK" --preempt-abort --param-rk=0xa --param-sark=0xb --prout-type=5
must srp_logout_all
must ctl resource stop san
must sed -i "$MAKE_STRICT" $RESOURCE
must on_gw2 "sed -i '$MAKE_STRICT' $RESOURCE && ctl resource start san"
must ctl resource start san
must wait_for 30 login "$line_there" b 1
b_there=$DISK
check "a host that was preempted meanwhile stays shut out when all restart" is_shut_out "$b_there"
must srp_logout_all
cases shared "${STRICT_CASES[@]}"

must login "$line_there" b 1
b_there=$DISK
must login "$line_here" 0 2
a_here=$DISK
must wait_for 30 quietly sg_persist --no-inquiry --read-keys "$a_here"
must wait_for 30 quietly sg_persist --no-inquiry --read-keys "$b_there"
must quietly sg_raw "$b_there" 16 0 0 0 0 0
# Only the cluster's network is cut, so the initiator still reaches both.
must on_gw2 "ip neigh replace 198.51.100.1 lladdr $NOBODY dev eth0"
must ip neigh replace 198.51.100.2 lladdr $NOBODY dev eth0
check "when a gateway is cut off, cluster status says what is waited for" \
	wait_for 90 ctl_says "any lost one is fenced" cluster status
check "on that gateway too" on_gw2 'wait_for 60 ctl_says "any lost one is fenced" cluster status'
check "neither admits a write meanwhile" holds_writes_back "$a_here" "$b_there"
check "and the monitor does not fail" ctl resource status san
: > "$SHARE/may-fence"
must wait_for 120 test -e "$SHARE/is-off"
check "after the fence, its RESERVE(6) has ended and writes go on" wait_for 90 write_block_through "$a_here"
wait
check "its ports can be forgotten" eval 'ctl cluster forget gw2 --yes && ctl cluster status && lacks "$OUT" gw2'
must srp_logout_all
check "the survivor stops, and the modules unload" eval 'ctl resource stop san && target_unload && rmmod ib_srpt_dlm'
finish
