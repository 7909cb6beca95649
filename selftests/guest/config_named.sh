#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Named targets on InfiniBand: made before the adapter, discovered, kept apart,
# announced to a running srp_daemon, and many on one port.
# shellcheck source=selftests/guest/lib/config.sh
. "$(dirname "$0")/lib/config.sh"

IOC=00045381300030b2
EXT=(200601045300030b 2000020453000011)
HOST_ID=0x00000000000000000011223344550b01

# export_disk ID_EXT NAME
export_disk()
{
	backstore_ramdisk "$2" 4 && target_create "0x$1$IOC" && attribs "$TPG" ports=swib0:1 &&
		lun_add 0 "$2" && acl_add "$HOST_ID" && target_enable
}

one_controller()
{
	local text

	text=$(ibsrpdm -d "$(umad_of swib1)")
	[[ $text =~ GUID:\ +$IOC.*service\ entries:\ 2 &&
	   $text != *'controller['*'controller['* ]] || fail "ibsrpdm: $text"
}

# sees_only INDEX NAME: log in with that line of ibsrpdm's.
sees_only()
{
	srp_login "${FOUND[$1]},$SMALL" && srp_disks 1 && disk_is "$DISK" "$2"
}

disabling_one_spares_the_other()
{
	local session

	srpt_values sessions session "target=0x${EXT[0]}$IOC" && session=${VALUES[0]} &&
		target_disable && reads "$TPG/enable" 0 && reads "$TPG/state" disabled &&
		reads "$FIRST/enable" 1 && reads "$FIRST/state" online &&
		live_sessions 1 && live_sessions 1 "session=$session" &&
		discovers 1 && contains "${FOUND[0]}" "id_ext=${EXT[0]}"
}

# fill COUNT: that many more targets in the controller.
fill()
{
	local i name dirs=() dir

	for ((i = 1; i <= $1; i++)); do
		printf -v name '0x30000000%08x%s' "$i" "$IOC"
		dirs+=("$SRPT/$name/tpgt_1")
	done
	mkdir -p "${dirs[@]/%//acls/$HOST_ID}" || return
	for dir in "${dirs[@]}"; do
		attribs "$dir" ports=swib0:1 && put "$dir/enable" 1 || return
	done
	defer rmdir "${dirs[@]/%//acls/$HOST_ID}" "${dirs[@]}" "${dirs[@]%/*}"
}

# reaches_each STEP: log in to every STEPth line that was found.
reaches_each()
{
	local i ext

	for ((i = ${#FOUND[@]} - 1; i >= 0; i -= $1)); do
		ext=${FOUND[i]#id_ext=}
		srp_login "${FOUND[i]},$SMALL" && live_sessions 1 "target=0x${ext%%,*}$IOC" || return
	done
}

must target_load
must export_disk "${EXT[0]}" first
FIRST=$TPG
must export_disk "${EXT[1]}" second
check "a target without an adapter says so" reads "$TPG/state" "waiting: for an RDMA adapter"
check "and offers no login" not grep . "$TPG/login_info"

must ib_up
check "it comes online unaided" state_becomes online
must discovers 2
WAY=dgid=$(port_gid swib0),pkey=ffff
for i in 0 1; do
	check "ibsrpdm finds target $i" equal "${FOUND[i]}" \
		"id_ext=${EXT[i]},ioc_guid=$IOC,$WAY,service_id=${EXT[i]}"
done
check "they are two service entries of one controller" one_controller
check "login_info agrees with ibsrpdm" reads "$TPG/login_info" "${FOUND[1]}"
must attribs "$TPG" discoverable=0
check "a target that is not discoverable is left out" discovers 1
check "and still takes logins" admitted $HOST_ID srp_login "$(< "$TPG/login_info"),$SMALL"
must attribs "$TPG" discoverable=1
must discovers 2
check "a login to the first sees only its disk" sees_only 0 first
check "a login to the second sees only its disk" sees_only 1 second
check "disabling one leaves the other as it was" disabling_one_spares_the_other
must srp_logout_all
check "a disabled target explains its refusal" refused disabled login_by dgid

# Its next rescan by the clock is an hour away.
srp_daemon -e -c -d "$(umad_of swib1)" -f /dev/null -R 3600 &> "$TMPDIR/srp_daemon" &
DAEMON=$!
check "srp_daemon logs in to the enabled target" live_sessions 1
must export_disk 2000020453000012 third
check "and learns of a new one while it runs" live_sessions 1 "target=0x2000020453000012$IOC"
kill -KILL $DAEMON
wait $DAEMON 2> /dev/null
must srp_logout_all

must attribs "$TPG" service_id=0x1122334455667788
must named_create 0x0200000000000001aaaaaaaaaaaaaaaa ports=swib0:1
must target_export first
must discovers 4
check "a port target keeps the first slot" contains "${FOUND[0]}" "ioc_guid=$(service_guid)"
check "a service ID can be chosen" contains "${FOUND[2]}" service_id=1122334455667788
check "and takes logins" admitted $HOST_ID srp_login "${FOUND[2]},$SMALL"
check "another ioc_guid is another controller, and a reserved service ID is avoided" \
	equal "${FOUND[3]}" \
	"id_ext=0200000000000001,ioc_guid=aaaaaaaaaaaaaaaa,$WAY,service_id=8200000000000001"
must target_remove
must target_remove $SRPT/0x0200000000000001aaaaaaaaaaaaaaaa

must fill 62
check "ibsrpdm finds 64 targets on one port" discovers 64
check "and logins reach the ones that they name" reaches_each "$(scaled 21 1)"
finish
