# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For the config_* tests: named targets, attributes, and logins that are made
# only to see whether they get in. Helpers that take no TPG work on $TPG.

# shellcheck source=selftests/guest/lib/common.sh
. "$SRPT_TOP/selftests/guest/lib/common.sh"
# shellcheck source=selftests/guest/lib/swib.sh
. "$SRPT_TOP/selftests/guest/lib/swib.sh"

# The cheapest login that ib_srp can make.
SMALL=ch_count=1,queue_size=16,max_cmd_per_lun=8
# Makes ib_srp hold I/O while it has no connection, and try again each second.
PATIENT=(reconnect_delay=1 fast_io_fail_tmo=off dev_loss_tmo=600)

# reads FILE PATTERN: its first line matches the glob.
reads()
{
	local line

	read -r line < "$1" || fail "nothing in $1" || return
	# shellcheck disable=SC2053
	[[ $line == $2 ]] || fail "${1#"$SRPT"/}: got '$line', expected '$2'"
}

# state_becomes PATTERN [TPG]
state_becomes()
{
	wait_for 60 reads "${2:-$TPG}/state" "$1"
}

# attribs DIR [NAME=VALUE...]
attribs()
{
	local pair

	for pair in "${@:2}"; do
		put "$1/attrib/${pair%%=*}" "${pair#*=}" || return
	done
}

# named_create NAME [ATTRIBUTE=VALUE...]: an enabled target. Sets TPG. By default
# it is on all ports, which on InfiniBand includes the initiator's.
named_create()
{
	target_create "$1" && attribs "$TPG" ports=all "${@:2}" && target_enable
}

# fails_with MESSAGE COMMAND...
fails_with()
{
	local text

	! "${@:2}" 2> "$TMPDIR/error" || fail "no error from: ${*:2}" || return
	read -r -d '' text < "$TMPDIR/error"
	contains "$text" "$1"
}

# refuses FILE VALUE [MESSAGE]: the write fails, and the file reads as before.
refuses()
{
	local before after

	read -r before < "$1" || return
	fails_with "${3:-Invalid argument}" put "$1" "$2" || return
	read -r after < "$1"
	equal "$after" "$before" "${1#"$SRPT"/} after '$2'"
}

# login_by PART [OPTIONS [PORT]]: use the line of login_info that contains PART.
login_by()
{
	local line lines

	mapfile -t lines < "$TPG/login_info"
	for line in "${lines[@]}"; do
		[[ $line == *"$1"* ]] || continue
		srp_login "$line,$SMALL${2:+,$2}" "${3:-1}"
		return
	done
	fail "no '$1' in login_info: ${lines[*]}"
}

# admitted ACL LOGIN-COMMAND...: the login gets in through that ACL, and leaves.
admitted()
{
	"${@:2}" && srpt_values sessions acl state=live &&
		equal "${VALUES[-1]}" "$1" ACL && srp_logout
}

# refused CAUSE LOGIN-COMMAND...: the login fails, and the journal says why.
refused()
{
	local before=0

	! srpt_values journal seq 2> /dev/null || before=${VALUES[-1]}
	! "${@:2}" 2> /dev/null || { srp_logout; fail "got in: ${*:2}"; } || return
	srpt_values journal seq && holds "${VALUES[-1]} > $before" &&
		srpt_values journal cause && equal "${VALUES[-1]}" "$1" cause
}

# live_sessions COUNT [KEY=VALUE...]: wait until there are that many.
live_sessions()
{
	wait_for 60 srpt_count_is "$1" sessions state=live "${@:2}"
}

# disk_is DISK BACKSTORE-NAME: by its serial number.
disk_is()
{
	local serial

	read -r _ _ _ _ _ serial < "${BACKSTORE[$2]}/wwn/vpd_unit_serial"
	contains "$(tr -cd '[:graph:]' < "/sys/block/${1##*/}/device/vpd_pg80")" "${serial:?}"
}

# discover [PORT]: set FOUND to the lines that "ibsrpdm -c" prints.
discover()
{
	local text

	FOUND=()
	# Without the class scsi_host in sysfs, it prints nothing.
	load ib_srp && text=$(ibsrpdm -c -d "$(umad_of swib1 "${1:-1}")") || fail "ibsrpdm failed" || return
	[[ -z $text ]] || mapfile -t FOUND <<< "$text"
}

# discovers COUNT [PORT]
discovers()
{
	discover "${2:-1}" && equal ${#FOUND[@]} "$1" "number of targets in '${FOUND[*]:0:4}'"
}

# adapter_returns: put swib0 back, and have the subnet manager notice.
adapter_returns()
{
	put "$SWIB/swib0/present" 1 && opensm_sweep 1 && ports_active 1
}

# io_start DISK: write and verify it, slowly, again and again until io_stop.
io_start()
{
	rm -f "$TMPDIR/io-stop"
	(
		until [[ -e $TMPDIR/io-stop ]]; do
			fio_verify "$1" --size=2m --bsrange=4k-32k --iodepth=8 --rate_iops=40 || exit
		done
	) &
	io_pid=$!
}

io_stop()
{
	: > "$TMPDIR/io-stop"
	wait "$io_pid"
}

# io_flows [KEY=VALUE...]: wait until such a session has moved more data.
io_flows()
{
	wait_for 90 srpt_values sessions session state=live "$@" && moved_data "${VALUES[-1]}" &&
		wait_for 90 moved_data "${VALUES[-1]}" $((moved + 65536))
}

# moved_data SESSION [BYTES]: at least that much. Sets "moved".
moved_data()
{
	local VALUES

	srpt_values sessions read_bytes "session=$1" && moved=${VALUES[0]} &&
		srpt_values sessions write_bytes "session=$1" &&
		holds "(moved += ${VALUES[0]}) >= ${2:-0}"
}

# rtslib_up: what targetcli and targetctl expect of a system.
rtslib_up()
{
	local root

	load target_core_mod && read -r root < $LIO/dbroot &&
		mkdir -p /run/dbus /etc/rtslib-fb-target/pr "$root" || return
	# They move LIO's database, and the next test must find it where it was.
	defer move_dbroot "$root"
	defer target_unload
	defer srp_logout_all
	rm -f /run/dbus/system_bus_socket && dbus-daemon --system --fork --nopidfile --nosyslog
}

# targetcli_run: one run for all the commands on standard input. Sets OUTPUT.
targetcli_run()
{
	OUTPUT=$({ echo 'set global auto_save_on_exit=false color_mode=false'; cat; echo exit; } |
		targetcli 2>&1) && [[ $OUTPUT != *Traceback* ]] && return
	fail "targetcli: $OUTPUT"
}
