#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From a block device to a disk on the initiator in one command, over
# InfiniBand; then saving it, clearing it and bringing it back.
# shellcheck disable=SC2317,SC2154
. "$(dirname "$0")/lib/common.sh"
. "$(dirname "$0")/lib/ctl.sh"

data_is_there()
{
	fio_verify "$DISK" --size=1m && cmp -n 1M "$DISK" /dev/ram0
}

# The initiator's port is also one of this machine's, so it finds two targets.
# Sets PATHS to the identifiers seen through each, and keeps the second login.
log_in()
{
	PATHS=()
	quietly srp_daemon -e -o -n -i swib1 -p 1 && srp_hosts &&
		equal ${#SRP_HOSTS[@]} 2 logins || return
	for SRP_HOST in "${SRP_HOSTS[@]}"; do
		srp_disks "$1" && PATHS+=("$(disk_identities)") || return
	done
	srp_logout "${SRP_HOSTS[0]}"
}

must ctl_begin
must ib_up
must modprobe brd rd_nr=2 rd_size=8192
must load sd_mod ib_srp
must move_dbroot /var/target
must mkdir -p /etc/rtslib-fb-target
guid=0x$(port_guid swib1)

check "status works without the driver" ctl_says "driver: not loaded" status
check "export loads the driver and serves a device" ctl export /dev/ram0 --allow "client=$guid"
check "it prints the initiator's command, and that nothing is saved" \
	said "  srp_daemon -e -o -n" "Not saved"
check "reservations are stored where targetcli stores them" \
	equal "$(< $LIO/dbroot)" /etc/rtslib-fb-target
targets=("$SRPT"/0x*)
check "each InfiniBand port has a target" equal ${#targets[@]} 4
must log_in 1
check "srp_daemon -n gives a working disk" data_is_there
check "which has one identity on both paths" equal "${PATHS[0]}" "${PATHS[1]}"

must ctl
check "status draws ports, targets, LUNs, hosts and sessions" said "swib0:1  infiniband  active" \
	"target swib0:1 (0x$(port_gid swib0)): online" "waiting: for a subnet manager" \
	"LUN 0: ram0, block /dev/ram0, 8M" "host client ($guid): 0=ram0" "session 2: "

must ctl export "$TMPDIR/file.img" --size 4M --allow client --read-only
check "a second export adds a LUN" said "LUN 1 is file.img, read-only"
OUT=${OUT#*logged in already}
must paste_commands
check "the printed rescan finds it" srp_disks 2
check "it is read-only" equal "$(< "/sys/block/${DISKS[1]##*/}/ro")" 1

must capture identities disk_identities
check "save" ctl_says "Saved in $CONF" save
check "apply then does nothing" ctl_says "Nothing to change" apply
start=$SECONDS
check "clear works with a host logged in" ctl clear --yes
check "promptly" holds "$SECONDS - $start <= 8 * $SRPT_TEST_SLOWDOWN"
must srp_logout
check "and lets the module go" wait_for 30 rmmod ib_srpt
check "save does not then empty the file" ctl_refuses "nothing is configured" save
check "apply brings it back" ctl_says "configuration saved in $CONF" apply
must log_in 2
check "with the same identifiers" equal "$(disk_identities)" "$identities"
check "and the same data" cmp -n 1M "$DISK" /dev/ram0

check "unexport" ctl unexport "$TMPDIR/file.img"
check "leaves the file" test -s "$TMPDIR/file.img"
check "and the last one leaves no target" ctl unexport /dev/ram0
targets=("$SRPT"/0x* "$LIO"/core/*_[0-9]*)
check "nor backstore" equal "${targets[*]}" ""
finish
