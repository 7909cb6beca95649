# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of the log, the journal and the doctor.

# matches TEXT REGEX
matches()
{
	[[ $1 =~ $2 ]] || fail "nothing matches '$2' in: ${1//$'\n'/$'\n# '}"
}

# lacks TEXT PART
lacks()
{
	[[ $1 != *"$2"* ]] || fail "'$2' is in: ${1//$'\n'/$'\n# '}"
}

# refused LOGIN-COMMAND...
refused()
{
	not "$@" 2> /dev/null || fail "this got in: $*"
}

# driver_log [PART]: set LOG to the driver's lines since klog_mark that have PART.
driver_log()
{
	local line lines

	LOG=()
	mapfile -t lines <<< "$(klog)"
	for line in "${lines[@]}"; do
		[[ $line != "ib_srpt: "*"${1-}"* ]] || LOG+=("$line")
	done
}

# logged COUNT [PART]
logged()
{
	driver_log "${2-}"
	((${#LOG[@]} == $1)) ||
		fail "${#LOG[@]} lines with '${2-}', not $1:$(printf '\n# %s' "${LOG[@]}")"
}

# last_command TEXT: set COMMAND to what follows the last "Run:".
last_command()
{
	contains "$1" "  Run:      " || return
	COMMAND=${1##*  Run:      }
	COMMAND=${COMMAND%%$'\n'*}
}

# sample NAME TEXT: keep output with the run's logs, for the manual to quote.
sample()
{
	echo "$2" > "/run/lab/sample-$1.txt"
}
