#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a host that is let in may do: read-only mappings and open access.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

# from EXTENSION
from()
{
	login_by dest "src=$INITIATOR_IP,initiator_ext=$1"
}

# sense_is WORDS COMMAND...
sense_is()
{
	local text

	! text=$("${@:2}" 2>&1) || fail "succeeded: ${*:2}" || return
	contains "$text" "$1"
}

# raw DISK BYTES CDB...: send that many bytes of noise.
raw()
{
	sg_raw -s "$2" -i "$TMPDIR/noise" "$1" "${@:3}"
}

write_block()
{
	raw "$1" 512 2a 00 00 00 00 00 00 00 01 00
}

# settled DISK: take its unit attentions.
settled()
{
	wait_for 30 quietly test_unit_ready "$1"
}

# shows_protected OFFSET CDB...: the passed-through disk's answer has the WP bit there.
shows_protected()
{
	quietly sg_raw -r 16384 -o "$TMPDIR/mode" "$(sg_of "${DISKS[2]}")" "${@:2}" &&
		holds "$(od -An -tu1 -j "$1" -N 1 "$TMPDIR/mode") & 0x80"
}

copy()
{
	sg_xcopy -v --on_src "if=$1" "of=$2" bs=512 count=8 list_id=0 id_usage=disable
}

copy_changes_it()
{
	quietly copy "$(sg_of "${DISKS[1]}")" "$(sg_of "$DISK")" &&
		not cmp -s "$TMPDIR/guarded" "$TMPDIR/original"
}

must rxe_up
must target_load
must backstore_fileio guarded "$TMPDIR/guarded" 1
must put "${BACKSTORE[guarded]}/attrib/emulate_tpu" 1
must put "${BACKSTORE[guarded]}/attrib/emulate_tpws" 1
must backstore_ramdisk scratch 1
must scsi_debug_up
must backstore_pscsi passed "$SCSI_DEBUG_DISK"
head -c 1M /dev/urandom | tee "$TMPDIR/guarded" > "$TMPDIR/original"
head -c 1024 /dev/urandom > "$TMPDIR/noise"
must named_create 0x200601045300030b00045381300030b2 "portals=$TARGET_IP:$RDMA_PORT"
must lun_add 0 guarded
must lun_add 1 scratch
must lun_add 2 passed
ID=$(initiator_id)
ACL=$TPG/acls/$ID
must acl_add "$ID" 0 1
must put "$ACL/lun_0/write_protect" 1
must from 0
must srp_disks 2
must settled "$DISK"

check "a read-only mapping says that it is" reads "/sys/block/${DISK##*/}/ro" 1
check "and can be read" cmp "$DISK" "$TMPDIR/original"
while IFS=: read -r name bytes cdb; do
	# shellcheck disable=SC2086
	check "$name is refused" sense_is "Write protected" raw "$(sg_of "$DISK")" "$bytes" $cdb
done << 'END'
WRITE(6):512:0a 00 00 00 01 00
WRITE(16):512:8a 00 00 00 00 00 00 00 00 00 00 00 00 01 00 00
WRITE AND VERIFY:512:2e 00 00 00 00 00 00 00 01 00
WRITE SAME:512:41 00 00 00 00 00 00 00 08 00
COMPARE AND WRITE:1024:89 00 00 00 00 00 00 00 00 00 00 00 00 01 00 00
UNMAP:24:42 00 00 00 00 00 00 00 18 00
END
check "so is a WRITE that claims to read" sense_is "Illegal Request" \
	sg_raw -r 512 "$(sg_of "$DISK")" 2a 00 00 00 00 00 00 00 01 00
check "and one that claims to have no data" sense_is "Illegal Request" \
	sg_raw "$(sg_of "$DISK")" 41 08 00 00 00 00 00 00 08 00
must settled "${DISKS[1]}"
check "and a copy onto it from a writable LUN" sense_is "Data protect" \
	copy "$(sg_of "${DISKS[1]}")" "$(sg_of "$DISK")"
check "nothing has changed it" cmp "$TMPDIR/guarded" "$TMPDIR/original"
must put "$ACL/lun_0/write_protect" 0
OBJECTION=
[[ $SRPT_KERNEL != debug ]] || OBJECTION="the debug kernel reports LIO's own code for this command"
check_unless "$OBJECTION" "the same copy changes it once it is writable" copy_changes_it

must mkdir "$ACL/lun_2"
must ln -s "$TPG/lun/lun_2" "$ACL/lun_2/lun"
must put "$ACL/lun_2/write_protect" 1
check "a new LUN raises a unit attention" sense_is "Reported luns data has changed" \
	sg_raw "$(sg_of "$DISK")" 00 00 00 00 00 00
if [[ -z $OBJECTION ]]; then
	must put "/sys/class/scsi_host/$SRP_HOST/scan" "- - -"
	check "and a rescan finds it" srp_disks 3
	check "FORMAT UNIT does not pass through a read-only mapping" sense_is "Write protected" \
		sg_raw "$(sg_of "${DISKS[2]}")" 04 00 00 00 00 00
	check "a long MODE SENSE(10) shows it as protected" shows_protected 3 5a 0 3f 0 0 0 0 40 0 0
	check "and so does a MODE SENSE(6) into a large buffer" shows_protected 2 1a 0 3f 0 ff 0
else
	skip "read-only passthrough, whose scan sends MODE SENSE" "$OBJECTION"
fi
must srp_logout
must acl_remove "$ID"
must remove_with_links "$TPG/lun/lun_2"

check "access is closed by default" refused no_acl from 0
must attribs "$TPG" generate_node_acls=1
check "open access admits any host" from 0
check "to every LUN" srp_disks 2
check "and is marked in the list of sessions" live_sessions 1 dynamic=1
SG=$(sg_of "$DISK")
must settled "$SG"
check "it is read-only by default" sense_is "Write protected" write_block "$SG"
must attribs "$TPG" demo_mode_write_protect=0
check "a host that is logged in can write once that is lifted" quietly write_block "$SG"
must attribs "$TPG" demo_mode_write_protect=1
check "and no longer once it is back" sense_is "Write protected" write_block "$SG"

must attribs "$TPG" cache_dynamic_acls=1
must acl_add "$ID" 1
must attribs "$TPG" generate_node_acls=0
check "ending open access closes its sessions" live_sessions 0
must srp_logout
must from 0
check "an ACL made during open access gives only its own LUNs" live_sessions 1 dynamic=0 luns=1
must srp_logout
must attribs "$TPG" generate_node_acls=1
must attribs "$ACL" source=198.51.100.1
check "open access does not override an ACL's source" refused wrong_source from 0

# register EXTENSION: as a host without an ACL, which then leaves.
register()
{
	from "$1" && srp_disks 2 && settled "$DISK" &&
		quietly sg_persist -o -G -S "$1" "$DISK" && srp_logout &&
		wait_for 60 srpt_count_is 0 sessions
}

keys_are()
{
	equal "$(grep -c Key: "${BACKSTORE[guarded]}/pr/res_pr_registered_i_pts")" "$1" keys
}

must attribs "$TPG" demo_mode_write_protect=0
must register 1
check "a cached ACL keeps its host's registration" keys_are 1
# Hosts 0 and 1 have a cached ACL each.
must put /sys/module/ib_srpt/parameters/srpt_max_channels 2
must register 2
check "no more ACLs are cached than there may be channels" keys_are 1
must put /sys/module/ib_srpt/parameters/srpt_max_channels 4096
must from 3
check "a TPG can be removed under a generated ACL's session" target_remove
check "which goes with it" srpt_count_is 0 sessions
finish
