# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What tests, the demo and the lab share in a guest: waiting, the kernel log and
# the driver's lists. It brings in fabric.sh, target.sh and initiator.sh.
#
# Helpers return non-zero, after saying why, when they fail. Starting a process
# is slow under emulation, so they prefer builtins, and hand results back in
# variables.

[[ ${SRPT_KERNEL-} ]] || {
	echo "This changes the kernel's state, so it runs only in a guest: selftests/lab/run $0" >&2
	exit 1
}

set -u
shopt -s nullglob

# shellcheck source=selftests/lib/assert.sh
. "$SRPT_TOP/selftests/lib/assert.sh"

deferred=()

# defer COMMAND...: run it when the test exits, latest first. The runner itself
# removes processes, mounts, logins, targets, backstores, links and modules.
defer()
{
	deferred=("${*@Q}" "${deferred[@]}")
	trap run_deferred EXIT
}

run_deferred()
{
	local step failed=0

	for step in "${deferred[@]}"; do
		eval "$step" || { note "cleaning up failed: $step"; failed=1; }
	done
	((failed == 0)) || exit 1
}

# put FILE VALUE: write an attribute.
put()
{
	echo "$2" > "$1" || fail "could not write '$2' to $1"
}

# scaled DEFAULT FULL: print the count for this run.
scaled()
{
	if [[ ${SRPT_TEST_SCALE-} == full ]]; then
		echo "$2"
	else
		echo "$1"
	fi
}

# now_ms: set NOW_MS.
now_ms()
{
	NOW_MS=$((${EPOCHREALTIME/./} / 1000))
}

# pause SECONDS: sleep, without starting a process.
pause()
{
	[[ ${pause_fd-} ]] || exec {pause_fd}<> <(:)
	read -r -t "$1" -u "$pause_fd" _ || true
}

# wait_for SECONDS COMMAND...: until COMMAND succeeds. Only the last attempt
# may complain. The debug kernel gets longer.
wait_for()
{
	local wait_seconds=$(($1 * SRPT_TEST_SLOWDOWN))
	local wait_deadline=$((SECONDS + wait_seconds)) wait_pauses=(0.02 0.05 0.1) wait_tries=0

	shift
	while ((SECONDS <= wait_deadline)); do
		"$@" 2> /dev/null && return
		pause "${wait_pauses[wait_tries++]:-0.2}"
	done
	"$@" || fail "still failing after $wait_seconds s: $*"
}

# load MODULE...: modprobe those that are missing.
load()
{
	local module missing=()

	for module; do
		[[ -d /sys/module/$module ]] || missing+=("$module")
	done
	((${#missing[@]} == 0)) || modprobe -a "${missing[@]}"
}

# True when the kernel's own ib_srpt is the one under test.
in_tree()
{
	((SRPT_IN_TREE))
}

# quiet_console: for tests that fail many requests. Each is logged, and the
# console is slow. The kernel log still has it all.
quiet_console()
{
	local level

	read -r level _ <<< "$(< /proc/sys/kernel/printk)" &&
		defer put /proc/sys/kernel/printk "$level" && put /proc/sys/kernel/printk 3
}

# klog_mark, then klog: print the mark and what the kernel has logged since. It
# prints nothing if the log has wrapped past the mark.
klog_mark()
{
	klog_marker="lab: mark $$-$RANDOM$RANDOM"
	echo "<7>$klog_marker" > /dev/kmsg
}

klog()
{
	dmesg -t | sed -n "${klog_marker:+/^$klog_marker\$/,\$}p"
}

# klog_has REGEX
klog_has()
{
	klog | grep -E -e "$1" > /dev/null || fail "nothing in the kernel log matches: $1"
}

# srpt_records LIST [KEY=VALUE...]: set RECORDS to the lines of
# /proc/driver/ib_srpt/LIST that have all of these pairs. An unknown KEY fails, or
# a check that there are no such lines could never do so.
srpt_records()
{
	local line pair lines

	RECORDS=()
	mapfile -t lines < "/proc/driver/ib_srpt/$1" || return
	for pair in "${@:2}"; do
		[[ ${#lines[@]} == 0 || " ${lines[0]}" == *" ${pair%%=*}="* ]] ||
			fail "no ${pair%%=*} in $1: ${lines[0]}" || return
	done
	for line in "${lines[@]}"; do
		for pair in "${@:2}"; do
			[[ " $line " == *" $pair "* ]] || continue 2
		done
		RECORDS+=("$line")
	done
}

# srpt_values LIST KEY [KEY=VALUE...]: set VALUES to KEY's value in each such
# line. Fail if there is none.
srpt_values()
{
	local line

	VALUES=()
	srpt_records "$1" "${@:3}" || return
	for line in "${RECORDS[@]/#/ }"; do
		[[ $line == *" $2="* ]] || fail "no $2 in $1:$line" || return
		line=${line#*" $2="}
		[[ $2 == text ]] || line=${line%% *}
		VALUES+=("$line")
	done
	((${#VALUES[@]})) || fail "no record in $1${3:+ with ${*:3}}"
}

# srpt_get LIST KEY [KEY=VALUE...]: print KEY's value in the last such line.
srpt_get()
{
	srpt_values "$@" && echo "${VALUES[-1]}"
}

# srpt_sum LIST KEY [KEY=VALUE...]: print its sum over all such lines.
srpt_sum()
{
	srpt_values "$@" && echo $((${VALUES[*]/#/+}))
}

# srpt_count_is COUNT LIST [KEY=VALUE...]
srpt_count_is()
{
	srpt_records "${@:2}" && equal "${#RECORDS[@]}" "$1" "records in ${*:2}"
}

# shellcheck source=selftests/guest/lib/fabric.sh
. "$SRPT_TOP/selftests/guest/lib/fabric.sh"
# shellcheck source=selftests/guest/lib/target.sh
. "$SRPT_TOP/selftests/guest/lib/target.sh"
# shellcheck source=selftests/guest/lib/initiator.sh
. "$SRPT_TOP/selftests/guest/lib/initiator.sh"
