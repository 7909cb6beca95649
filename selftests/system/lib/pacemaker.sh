# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2016
# What the guests of lib/rack.sh share, and how the initiator sets the cluster up. All
# that an administrator would type comes from Documentation/gateways.rst.

# shellcheck source=selftests/system/lib/gateways.sh
. "$SRPT_TOP/selftests/system/lib/gateways.sh"
# shellcheck source=selftests/system/lib/storage.sh
. "$SRPT_TOP/selftests/system/lib/storage.sh"
# shellcheck source=selftests/guest/lib/ctl.sh
. "$SRPT_TOP/selftests/guest/lib/ctl.sh"
# shellcheck source=selftests/guest/lib/multipath.sh
. "$SRPT_TOP/selftests/guest/lib/multipath.sh"

INITIATOR_DEV=rxe0 INITIATOR_IP=192.0.2.2
RESOURCE=/etc/srpt-ng.d/san.conf
mapfile -t GATEWAYS < <(seq "$SRPT_GATEWAYS")
if [[ $SRPT_STORAGE == drbd ]]; then
	SHARING=failover NR_PATHS=1
else
	SHARING=cluster NR_PATHS=$SRPT_GATEWAYS
fi

ask()
{
	rm -f "$SHARE/status-$1"
	echo "$2" > "$SHARE/draft" && mv "$SHARE/draft" "$SHARE/ask-$1"
}

answer()
{
	wait_for 600 test -e "$SHARE/status-$1" -o ! -e "$SHARE/powered-$1" || return
	OUT=$(< "$SHARE/output-$1")
	equal "$(< "$SHARE/status-$1")" 0 "on gw$1: $OUT"
}

# on GATEWAY COMMAND: sets OUT to what it printed there.
on()
{
	ask "$@" && answer "$1"
}

on_all()
{
	local n

	for n in "${GATEWAYS[@]}"; do
		ask "$n" "$1" || return
	done
	for n in "${GATEWAYS[@]}"; do
		answer "$n" || return
	done
}

switch_on()
{
	: > "$SHARE/wanted-$1"
}

switch_off()
{
	rm -f "$SHARE/wanted-$1" && wait_for 60 test ! -e "$SHARE/powered-$1"
}

# resource_file [SED-SCRIPT]: the guide's, with a third gateway if there is one.
resource_file()
{
	local third=

	((SRPT_GATEWAYS < 3)) || third='/^targets/a { label = "gw3"; node = "gw3"; port_number = 3; portals = "192.0.2.13:5555"; luns = "data"; acls = "192.0.2.2"; },'
	example "resource-$SHARING" | sed -e "$third" | sed -e "${1-}" > "$SHARE/san.conf"
}

# boot_rack: until every gateway has its storage, and the state device is formatted.
boot_rack()
{
	local n

	mount_share && plug 0 $INITIATOR_IP && "${SRPT_STORAGE}_provide" || return
	for n in "${GATEWAYS[@]}"; do
		switch_on "$n"
	done
	for n in "${GATEWAYS[@]}"; do
		wait_for 600 test -e "$SHARE/ready-$n" || return
	done
	"${SRPT_STORAGE}_format"
}

# The guide's. Under emulation one run of a stock agent takes seconds, so all get ten times as
# long, and theirs are called a tenth as often.
pcs_commands()
{
	example "pacemaker-$SHARING" | sed '$d' &&
		echo "sed -i 's/timeout=.[0-9]*/&0/; /id=.san-/!s/interval=.[1-9][0-9]*/&0/' san.xml" &&
		example "pacemaker-$SHARING" | tail -n 1
}

# From now on a gateway joins the cluster when it boots. An emulated guest always looks
# overloaded, so Pacemaker is told not to slow down for that.
start_cluster()
{
	quietly corosync-keygen --key-file="$SHARE/authkey" && on_all join_cluster &&
		: > "$SHARE/configured" &&
		on 1 "wait_for 300 quietly crmadmin --dc_lookup --timeout 2s" &&
		on 1 "crm_attribute --name load-threshold --update 0%" &&
		on 1 "pcs stonith create power fence_lab pcmk_host_list='${GATEWAYS[*]/#/gw}' \
			pcmk_reboot_timeout=180" &&
		on 1 "cd /run && bash -e <(pcs_commands)"
}

# serves GATEWAY: sets OUT to the line that logs in there.
serves()
{
	on "$1" "ctl resource status san && grep -q -x online $SRPT/*/*/state && cat $SRPT/*/*/login_info"
}

# Sets ACTIVE to a gateway that serves the disk.
find_active()
{
	for ACTIVE in "${GATEWAYS[@]}"; do
		[[ -e $SHARE/ready-$ACTIVE ]] && serves "$ACTIVE" &> /dev/null && return
	done
	return 1
}

# slowly SECONDS COMMAND...: as wait_for, but it leaves the guests more of the CPU.
slowly()
{
	local deadline=$((SECONDS + $1 * SRPT_TEST_SLOWDOWN))

	until "${@:2}" &> /dev/null; do
		((SECONDS < deadline)) || { "${@:2}"; return; }
		pause 2
	done
}

log_in()
{
	srp_login "${OUT%%$'\n'*},src=$INITIATOR_IP" && srp_disks && announce "$DISK" && PATHS+=("$DISK")
}

# Logs in to every gateway that serves, and makes MAP. PATHS are the disks under it.
connect()
{
	local n

	PATHS=()
	initiator_load reconnect_delay=16 dev_loss_tmo=off &&
		load scsi_dh_alua dm_multipath dm_service_time || return
	if [[ $SHARING == failover ]]; then
		slowly 600 find_active && log_in || return
	else
		for n in "${GATEWAYS[@]}"; do
			slowly 600 serves "$n" && log_in || return
		done
	fi
	run_multipathd && wait_for 120 active_paths "$NR_PATHS" && dmsetup mknodes mpatha
}
