#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl while a host is logged in over soft-RoCE.
# shellcheck disable=SC2317,SC2154
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"

channels()
{
	srpt_values channels channel && echo "${VALUES[*]}"
}

has_written_more_than()
{
	holds "$(srpt_sum sessions writes) > $1"
}

verify_until_told()
{
	until [[ -e $TMPDIR/stop ]]; do
		fio_verify "$1" --size=1m --bsrange=16k-32k --rate_iops=40 || return
	done
}

json_holds()
{
	ctl "${@:2}" --json && quietly jq -e "$1" <<< "$OUT"
}

is_reserved()
{
	contains "$(sg_persist --in --read-reservation "$DISK" 2>&1)" "Key=0xabcd"
}

must ctl_begin
must rxe_up
must modprobe brd rd_nr=1 rd_size=8192
must load sd_mod sg

check "on RoCE, export says which --listen it needs" \
	ctl_refuses "add --listen $TARGET_IP:5555" export /dev/ram0 --allow "$INITIATOR_IP"
check "a subnet is allowed with a warning" ctl_says "share one ACL" \
	export /dev/ram0 --listen "$TARGET_IP:5555" --allow 192.0.2.0/24 --dry-run
# Or a login from this same machine would come from the target's address.
must ip route replace local "$TARGET_IP" dev lab0 table local src "$INITIATOR_IP"
must ctl export /dev/ram0 --listen "$TARGET_IP:5555" --allow "web \"1\"=$INITIATOR_IP" --save
check "the printed lines log in" paste_commands
must one_login
must srp_disks
must capture before channels

verify_until_told "$DISK" &
writer=$!
must wait_for 60 has_written_more_than 0
must sed -i -e 's|^backstores = (|& { name = "extra"; type = "ramdisk"; size = 4M; },|' \
	-e 's|backstore = "ram0"; }|&, { lun = 7; backstore = "extra"; }|' \
	-e 's|luns = ( 0 );|luns = ( 0, 7 );|' -e 's|acls = (|& "198.51.100.1",|' $CONF
check "a LUN and a host are added by file under I/O" ctl_says "LUN 7 is extra" apply
check "the printed rescan runs" paste_commands
check "and finds the LUN" srp_disks 2
check "the I/O goes on" wait_for 60 has_written_more_than "$(srpt_sum sessions writes)"
: > "$TMPDIR/stop"
check "and verifies" wait $writer
check "no channel was dropped" equal "$(channels)" "$before"
check "a second apply does nothing" ctl_says "Nothing to change" apply

check "sessions names the host" ctl_says 'web "1"' sessions
check "so does the JSON, with its counters" json_holds '.sessions | length == 1 and (.[0] |
	.label == "web \"1\"" and .cm == "rdma" and .luns == 2 and .write_bytes >= 1048576)' status
check "and the metrics" ctl_says 'host="web \"1\""' metrics
check "which count as the driver does" said "} $(srpt_sum sessions write_bytes)"$'\n' "srpt_up 1"

check "a verb does not take a disk from under its host" \
	ctl_refuses "hosts are using it" backstore set ram0 vendor_id=OTHER
must eval "sed 's|name = \"ram0\";|& vendor_id = \"OTHER\";|' $CONF > $TMPDIR/other"
check "a dry run of apply says that it would" ctl_says "rebuilds the LUNs of disk ram0" apply --dry-run "$TMPDIR/other"

test_unit_ready "$DISK" &> /dev/null
must quietly sg_persist --out --register --param-sark=abcd --param-aptpl "$DISK"
must quietly sg_persist --out --reserve --param-rk=abcd --prout-type=1 "$DISK"
must capture session srpt_get sessions session
check "disconnect takes a label" ctl_says "Closed session $session" disconnect 'web "1"'
check "and the session goes" wait_for 30 srpt_count_is 0 sessions "session=$session"
must srp_logout

must ctl clear --yes
must ctl apply
must ctl target login
check "target login prints the lines again" paste_commands
must one_login
must srp_disks 2
check "a persistent reservation outlives clear and apply" wait_for 10 is_reserved
defer rm -f "$(< $LIO/dbroot)/pr/aptpl_$(serial_of ram0)"
finish
