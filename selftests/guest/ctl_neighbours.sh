#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# srptctl beside another srptctl, another fabric, targetcli and the kernel's own
# ib_srpt.
# lab: not debug: targetcli needs LIO's iSCSI module, which that kernel lacks
# shellcheck disable=SC2317,SC2154
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"

LOOPBACK=$LIO/loopback/naa.5001405000000001/tpgt_1

export_together()
{
	local lock i pids=()

	exec {lock}> /run/srpt-ng/lock && flock "$lock" || return
	for i in 1 2 3; do
		srptctl export "disk$i" --size 1M --target all --allow 0x0011223344550b01 \
			&> "log$i" {lock}>&- &
		pids+=($!)
	done
	for i in 1 2 3; do
		wait_for 60 eval "[[ \$(< log$i) == *'waiting for another srptctl'* ]]" || return
	done
	backstores_are || return
	exec {lock}>&-
	for i in "${pids[@]}"; do
		wait "$i" || fail "$(cat log?)" || return
	done
}

# run_targetcli COMMAND...: sets OUT.
run_targetcli()
{
	OUT=$(printf '%s\n' "set global auto_save_on_exit=false" "$@" exit |
		HOME=$TMPDIR targetcli 2>&1) || fail "targetcli: $OUT"
}

must ctl_begin
must load tcm_loop
cd "$TMPDIR" || exit

must ctl target add store
check "three runs at once wait for the lock" export_together
must ctl lun list
check "and each adds a LUN of its own" \
	equal "$(grep -c -E '^store +[012] +disk[123] ' <<< "$OUT")" 3

must backstore_fileio theirs "$TMPDIR/theirs" 1
must backstore_ramdisk unused 1
must mkdir -p $LOOPBACK/lun/lun_0
must ln -s "${BACKSTORE[theirs]}" $LOOPBACK/lun/lun_0/link
check "another fabric's disk is not exported by accident" \
	ctl_refuses 'used by loopback' export theirs --target all --allow 0x0011223344550b01
check "it can be shared" ctl lun add store theirs
check "but not changed" ctl_refuses "not ours to change" backstore set theirs emulate_tpu=true

# targetcli shows the fabric only on a machine that has an adapter.
must rxe_up
GID=$(port_gid rxe0)
must mkdir -p /run/dbus
must dbus-daemon --system --fork --nopidfile
must run_targetcli "/backstores/ramdisk create made 1M" "/srpt create $GID" \
	"/srpt/ib.$GID/luns create /backstores/ramdisk/made" \
	"/srpt/ib.$GID/acls create 00000000000000000011223344550b02" "ls /"
check "targetcli lists what srptctl made, and the rest" said "[fileio/disk3 (" "[fileio/theirs (" \
	"ib.00000000000000000011223344550b01" "naa.5001405000000001"
check "without an error" not grep -E 'Traceback|Error' <<< "$OUT"
must capture serial serial_of made
must ctl save
check "save captures what targetcli made" contains "$(< $CONF)" "serial = \"$serial\""
check "but no backstore that SRP does not use" not grep unused $CONF
check "apply finds nothing to change in it" ctl_says "Nothing to change" apply
must ctl clear --yes
check "clear leaves the others' backstores" backstores_are theirs unused
check "and the other fabric's LUN" test -e $LOOPBACK/lun/lun_0/link
must ctl apply
check "apply brings targetcli's disk back, with its serial" equal "$(serial_of made)" "$serial"
check "and its host" test -e "$SRPT/0x$GID/tpgt_1/acls/0x00000000000000000011223344550b02/lun_0/lun"
must ctl clear --yes

# The way from the kernel's own driver that srptctl's message gives.
must wait_for 30 rmmod ib_srpt
must insmod "/lib/modules/$(uname -r)"/kernel/drivers/infiniband/ulp/srpt/ib_srpt.ko*
must mkdir $SRPT
must backstore_ramdisk old 1
must target_export old
must rdma_cm_listen
must capture serial serial_of old
check "under the kernel's own driver, a change is refused with the way out" \
	ctl_refuses "the kernel's own ib_srpt is loaded" target add new
check "save works" ctl save
check "and clear" ctl clear --yes
must wait_for 30 rmmod ib_srpt
check "apply then loads ours" ctl apply
check "which serves the same disk to the same host" eval 'srp_login_ip && srp_disks'
check "with its serial" contains "$(disk_identities)" "$serial"
finish
