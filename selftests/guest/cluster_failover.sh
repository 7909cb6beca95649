#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A disk with sharing = "failover": its reservations against LIO's, a move under I/O, and
# what is refused. One guest plays both gateways in turn, under two names.
# lab: timeout=900
# shellcheck disable=SC2317,SC2154,SC2016
. "$(dirname "$0")/lib/config.sh"
. "$(dirname "$0")/lib/io.sh"
. "$(dirname "$0")/lib/conformance.sh"
. "$(dirname "$0")/lib/ctl.sh"
. "$(dirname "$0")/lib/cluster.sh"

PLAIN=(--port 0x0011223344550a01 --allow 0x0011223344550b01)

# login EXTENSION: through the first target, with the stock initiator. Sets DISK.
login()
{
	local line

	read -r line < "$TPG/login_info" && srp_login "$line,initiator_ext=$1,ch_count=1" && srp_disks 2
}

steady_io_leaves_the_state_device_alone()
{
	local before stat=/sys/block/${state##*/}/stat

	capture before cut -c 1-60 "$stat" && fio_verify "$holder" --size=1m &&
		equal "$(cut -c 1-60 "$stat")" "$before"
}

is_free()
{
	test ! -e "$CLUSTER/san" && dd if="$state" of=/dev/null count=0 status=none &&
		ctl_refuses "is a state device already" cluster init "$state" &&
		equal "$(dmsetup info -c --noheadings -o open gated | tr -d ' ')" 0 "openers of the disk"
}

# The initiator waits for the target to come back, as it would under multipath.
moves_under_io()
{
	total sessions writes && io_start "$holder" &&
		wait_for 30 total_above $((TOTAL + 10)) sessions writes &&
		ctl resource stop san && is_free && put /proc/sys/kernel/hostname gw2 &&
		ctl resource start san && wait_for 90 total_above 10 sessions writes && io_stop
}

# The state device goes back to what it was while gw2 served the disk, and this is gw1 again.
plays_the_standby()
{
	dd if="$state" of="$TMPDIR/served" bs=1M count=1 iflag=direct status=none &&
		ctl resource stop san && put /proc/sys/kernel/hostname gw1 &&
		dd if="$TMPDIR/served" of="$state" bs=1M conv=fsync status=none
}

# poke OFFSET HEX: into the two copies of the disk's record, which are 64 KiB each.
poke()
{
	basenc --base16 -d <<< "${2^^}" | dd of="$state" bs=1 seek=$((131072 + $1)) conv=fsync status=none
}

# damage COPY
damage()
{
	poke $(($1 * 65536 + 250)) 78
}

# One copy gets the next format's number, and the CRC for that from gzip's trailer.
make_record_newer()
{
	local len crc

	poke 16 00000002 && read -r len < <(od -An -j $((131072 + 12)) -N 4 -t u4 --endian=big "$state") &&
		read -r crc _ < <(tail -c +$((131072 + 13)) "$state" | head -c $((len - 12)) | gzip |
				  tail -c 8 | od -An -t x4) && poke 8 "$crc"
}

must ctl_begin
must ib_up
must load loop
must gate_up
must quiet_console
defer put /proc/sys/kernel/hostname "$(< /proc/sys/kernel/hostname)"
must put /proc/sys/kernel/hostname gw1
must truncate -s 64M "$TMPDIR/state"
must capture state losetup --find --show "$TMPDIR/state"
must resource_file failover "$state" "$(port_guid swib1)" "" ""
defer rm -rf "${RESOURCE%/*}"
defer quietly srptctl resource stop san
defer gate_open

check "a blank state device is refused by name" ctl_refuses "no state device" resource start san
check "which leaves nothing behind" ctl_exits 3 resource status san
check "init refuses a device that is too small" ctl_refuses "smaller than 64 MiB" cluster init "$GATED"
must quietly mkswap "$state"
check "and one that holds something" ctl_refuses "holds swap" cluster init "$state"
must ctl cluster init "$state" --force
must ctl export "$TMPDIR/plain" --size 1M "${PLAIN[@]}" --save
check "the resource starts" ctl resource start san
check "and a second start changes nothing" eval 'before=$(< "$SHARED_DISK/sequence") &&
	ctl resource start san && file_is "$SHARED_DISK/sequence" "$before"'

export TPG NR_STEPS OTHER_PATH
NR_STEPS=$(scaled 200 3000)
TPG=$(resource_tpg 2)
must wait_for 30 scripted_path
OTHER_PATH=$SRP_PATH TPG=$(resource_tpg 1)
must wait_for 30 scripted_path
cases shared "${SHARED_CASES[@]}"
must ctl reservation clear data --yes

must initiator_load reconnect_delay=1 fast_io_fail_tmo=off dev_loss_tmo=300
must login b
stranger=$DISK
must login 0
holder=$DISK
must capture identities disk_identities
check "libiscsi's reservation tests pass" libiscsi_passes "$holder" "$stranger"
skip_iscsi_only
must persist "$holder" --register --param-sark=0xabc
must persist "$holder" --reserve --param-rk=0xabc --prout-type=5
check "reservation list shows the holder" \
	eval 'ctl reservation list data && said 0xabc write-exclusive-registrants-only'
check "steady I/O leaves the state device alone" steady_io_leaves_the_state_device_alone

check "apply, save and clear leave the resource alone" eval 'ctl_says "Nothing to change" apply &&
	ctl save - && lacks "$OUT" $SERIAL && ctl clear --yes && ctl resource status san && ctl apply'
check "its disk and targets are refused to other verbs" eval \
	'ctl_refuses "in a resource" export "$GATED" --name data "${PLAIN[@]}" &&
	ctl_refuses "belongs to the resource san" target add 0x200002045300001100045381300030b2'
check "it moves under verified I/O, and leaves its devices closed in between" moves_under_io
check "the disk is the same" eval 'put "/sys/block/${holder##*/}/device/rescan" 1 &&
	equal "$(disk_identities | head -n 1)" "${identities%%$'"'\n'"'*}"'
check "a host that was shut out still is" is_shut_out "$stranger"
check "the ports are the new gateway's" ctl_says "port 11 on gw2: optimized" cluster status
check "the other export was left alone" eval 'ctl_says "Nothing to change" apply && serial_of plain > /dev/null'

BACKSTORE[data]=$(echo "$LIO"/core/iblock_*/data)
must loopback_export data
klog_mark
check "while another fabric has the disk, reservations are refused" eval \
	'not sg_persist --no-inquiry --out --register-ignore --param-sark=1 "$stranger" &> /dev/null &&
	klog_has "refuses reservations.*another fabric"'
must target_remove "$(echo "$LIO"/loopback/naa.*)"
must srp_logout_all

must sed -i "$MAKE_STRICT" $RESOURCE
check "compare_and_write does not change under a running disk" \
	ctl_refuses "another compare_and_write" resource start san
must plays_the_standby
check "a standby cannot forget a disk that the other gateway serves" \
	ctl_refuses "a gateway is serving disk" cluster forget data --yes
must damage 0
check "one damaged copy loses nothing" eval 'ctl resource start san && ctl_says 0xabc reservation list'
must ctl resource stop san
must make_record_newer
check "a record of a newer format is neither served nor forgotten" eval \
	'ctl_refuses "newer format" resource start san && ctl_refuses "cannot forget" cluster forget data --yes'
must damage 0
must damage 1
check "two are refused by name" ctl_refuses "both copies on the state device are damaged" resource start san
check "until the disk is forgotten" eval 'ctl cluster forget data --yes && ctl resource start san &&
	ctl reservation list && lacks "$OUT" 0xabc'
must wait_for 30 scripted_path
cases shared "${STRICT_CASES[@]}"
must put "$TPG/enable" 0
check "a target that was disabled makes the resource fail" ctl_refuses "has failed" resource status san
must ctl resource stop san
must cp $RESOURCE "${RESOURCE%/*}/other.conf"
check "another resource cannot have the state device" ctl_refuses "belongs to another resource" resource start other

must resource_file cluster "$state" "$(port_guid swib1)" 'node = "gw2";' 'node = "gw1";'
must mkdir -p /etc/modprobe.d
echo 'install dlm /bin/false' > /etc/modprobe.d/no-dlm.conf
check "without the DLM, a cluster disk is refused with the reason" \
	ctl_refuses "cannot load ib_srpt_dlm" resource start san
must rm /etc/modprobe.d/no-dlm.conf
if modinfo ib_srpt_dlm &> /dev/null; then
	defer modprobe -r ib_srpt_dlm
	check "and so it is without a cluster" ctl_refuses "dlm_controld is not running" resource start san
else
	skip "and so it is without a cluster" "this kernel has no DLM"
fi
check "and is never served" eval 'backstores_are plain && is_free'
must target_create 0x200002045300001100045381300030b2
must put "$TPG/attrib/resource" san
check "a resource's target that targetcli restores cannot be enabled" not target_enable
finish
